//! Git commands that destroy work, skip a hook or push to the default branch.

use crate::support::{Host, POLICY, Scratch};

const ORDER: &str = "src/main/java/com/acme/domain/Order.java";

/// A command that is asked about does not run, and the client says that its batch has ended.
fn asks(host: &Host, command: &str, named: &str) {
    host.propose_bash(command).asks(named).never_says("Order.java");
    host.prompt("No");
}

#[test]
fn only_what_would_destroy_someone_elses_work_asks() {
    let shop = Scratch::shop(&[]);
    shop.sh("git branch other && git branch docs && echo mine >> docs/a.md && mkdir notes target && echo mine > 'notes/my plan.txt' && echo > target/A.class").succeeds();
    let host = shop.host();
    host.prompt("Go");
    host.edit(ORDER, "lines;", "items;").passes();
    host.write("new/B.txt", "b").passes();
    host.stop().passes();
    host.prompt("Undo it");
    for command in [
        "git reset --hard",
        "git checkout .",
        "git checkout HEAD docs",
        "cd docs && git restore a.md",
        "git -C src checkout -f other",
        "git switch --discard-changes other",
        "git stash && git stash drop",
        "git stash push src && git reset --hard",
        "cd src && git add . && git commit -m x && git reset --hard",
        "git stash && git stash pop && git reset --hard",
        "git checkout -- $(git diff --name-only)",
    ] {
        asks(&host, command, "docs/a.md");
    }
    host.propose_bash("git clean -qfdx").asks("notes/my plan.txt").never_says("B.txt").never_says("A.class");
    for command in ["git stash -u && git stash drop", "git add -A && git reset --hard"] {
        asks(&host, command, "notes/my plan.txt");
    }
    for command in [
        "git checkout other",
        "git checkout docs",
        "git add -u && git commit -m x && git reset --hard",
        "git stash && git stash apply && git stash drop",
        "git checkout -b docs",
        "git reset",
        "git restore --staged docs",
        "git restore src",
        "git clean -f",
        "git clean -nfd",
        "git clean -fd new",
        "git stash && git reset --hard",
        "git commit -qam x && git reset --hard",
        "git stash clear",
        "echo git reset --hard",
    ] {
        host.propose_bash(command).is_silent();
    }
    host.bash(&format!("git checkout -- {ORDER}")).is_silent();
}

#[test]
fn a_file_is_the_agents_only_while_nobody_else_has_touched_it() {
    let shop = Scratch::shop(&[(".gitattributes", "*.md text eol=crlf\n")]);
    shop.sh("rm docs/a.md && git checkout -q docs").succeeds();
    let host = shop.host();
    host.prompt("Go");
    host.write("docs/a.md", "first\r\n").passes();
    host.bash("git commit -qam first").passes();
    host.script(|| shop.write("docs/a.md", "second\r\n"));
    host.propose_bash("git reset --hard HEAD~").is_silent();
    host.stop();
    shop.write("docs/a.md", "second\r\nmine\r\n");
    host.prompt("More");
    host.write("docs/a.md", "third\r\nmine\r\n").passes();
    asks(&host, "git restore docs", "docs/a.md");
    shop.sh("git add docs").succeeds();
    host.write("docs/a.md", "fourth\r\nmine\r\n").passes();
    host.propose_bash("git restore docs").is_silent();
    asks(&host, "git reset --hard", "docs/a.md");
    asks(&host, "git restore --staged docs && git restore docs", "docs/a.md");
}

#[test]
fn moving_the_persons_file_does_not_make_it_the_agents() {
    let shop = Scratch::shop(&[]);
    shop.sh("echo mine > mine.txt && echo staged > staged.txt && git add staged.txt").succeeds();
    let host = shop.host();
    host.prompt("Go");
    host.write("own.txt", "own").passes();
    host.bash("mv mine.txt own.txt docs").passes();
    host.propose_bash("git clean -fd").asks("docs/mine.txt").never_says("own.txt").never_says("staged.txt");
    host.prompt("No");
    asks(&host, "git reset && git clean -fd", "staged.txt");
}

#[test]
fn a_stash_is_asked_about_unless_it_is_the_agents_or_is_in_the_tree() {
    let shop = Scratch::shop(&[]);
    shop.sh("echo mine >> docs/a.md && git stash -q").succeeds();
    let host = shop.host();
    host.prompt("Go");
    host.edit(ORDER, "lines;", "items;").passes();
    host.bash("git stash -q").passes();
    asks(&host, "git stash clear", "docs/a.md in stash@{1}");
    asks(&host, "git stash drop 1", "docs/a.md");
    host.bash("git stash drop -q").is_silent();
    host.bash("git stash apply -q").passes();
    host.bash("git stash drop -q").is_silent();
    asks(&host, "git reset --hard", "docs/a.md");
}

#[test]
fn a_reset_asks_about_commits_that_nothing_else_leads_to_and_not_about_a_merge() {
    let shop = Scratch::shop(&[]);
    shop.sh("git checkout -qb other && echo b > docs/a.md && echo n > n.txt && git add -A && git commit -qm theirs && git checkout -qb work main && echo c > docs/a.md && git commit -qam mine").succeeds();
    let host = shop.host();
    host.prompt("Go");
    asks(&host, "git reset --hard main", "the commit");
    host.bash("git merge other");
    host.bash("git reset --hard").is_silent();
}

#[cfg(unix)]
#[test]
fn skipping_a_hook_asks_only_if_there_is_one() {
    let shop = Scratch::shop(&[("hooks/commit-msg", "#!/bin/sh\n")]);
    let host = shop.host();
    host.propose_bash("git commit --no-verify -m x").is_silent();
    shop.sh("git config core.hooksPath hooks").succeeds();
    for command in [
        "git commit --no-verify",
        "git commit -anm x",
        "git -c core.hooksPath=/dev/null commit",
        "cd docs; HUSKY=0 git commit",
    ] {
        host.propose_bash(command).asks("commit-msg hook");
    }
    for command in [
        "git commit -m --no-verify",
        "git commit -uno",
        "HUSKY=1 git commit",
        "git commit -m'-n'",
        "git push --no-verify",
        "git merge -n other",
    ] {
        host.propose_bash(command).is_silent();
    }
}

#[test]
fn the_policy_can_refuse_a_push_to_the_default_branch() {
    let shop = Scratch::shop(&[]);
    let host = shop.host();
    host.propose_bash("git push origin main").is_silent();
    shop.write(POLICY, r#"{"levels": {"push-to-default": "refuse"}}"#);
    for command in ["git push", "git push origin work:main", "git push -u origin HEAD", "git push --all"] {
        host.propose_bash(command).refuses("default branch");
    }
    for command in [
        "git push origin work",
        "git push origin main:work",
        "git switch -c work && git push",
        "git push --tags",
        "git push origin $B",
    ] {
        host.propose_bash(command).is_silent();
    }
}
