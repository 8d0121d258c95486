//! Git's part is never the agent's, and hides none of the agent's.

use super::{COMPOSE, ORDER, RED_TEST, built, quietly, shop, teammate};
use crate::support::Scratch;

const WAYS_TO_BRING: [&str; 9] = [
    "git pull -q --rebase --autostash . theirs",
    "git commit -qam mine && git merge -q --no-edit theirs",
    "git commit -qam mine && git merge -q --no-commit theirs",
    "git commit -qam mine && git merge -q --squash theirs && git commit -qm squashed",
    "git commit -qam mine && git rebase -q theirs",
    "git commit -qam mine && git cherry-pick theirs",
    "git commit -qam mine && git cherry-pick -n theirs",
    "git stash -q && git merge -q theirs && git stash pop -q",
    "git stash -qu && git checkout -q --detach theirs",
];

/// The teammate adds a forbidden import and a line outside the territory, and the person has edits in both files.
fn dirty_with_news() -> Scratch {
    let shop = shop(&[(COMPOSE, "services: {}\n\n\n")]);
    teammate(&shop, &format!("sed -i '1a import com.acme.infra.Repo;' {ORDER} && sed -i '1i # theirs' {COMPOSE}"));
    shop.sh(&format!("append '# mine' {COMPOSE} && append '// mine' {ORDER}")).succeeds();
    shop
}

#[test]
fn what_git_brings_is_not_blamed_or_built_with_or_without_a_program_beside_it() {
    for command in WAYS_TO_BRING.iter().flat_map(|git| [(*git).to_owned(), format!("{git} && append note docs/a.md")]) {
        let shop = dirty_with_news();
        let host = shop.host();
        host.prompt("/design");
        host.bash(&command).passes();
        assert!(shop.read(COMPOSE).contains("theirs") && shop.read(ORDER).contains("Repo"), "{command}");
        let answer = host.stop();
        assert!(answer.to_model.is_empty() && answer.to_person.is_empty() && !built(&shop), "{command}: {answer:?}");
    }
}

#[test]
fn the_agents_lines_are_judged_before_after_and_amid_it() {
    let write =
        format!("sed -i -e '/util.List/a import org.springframework.Bean;' -e 's/lines;/lines; \\/\\/ RED/' {ORDER}");
    for git in &WAYS_TO_BRING[..8] {
        for commands in [vec!["quietly", git], vec![git, "quietly"], vec![&format!("{git} && quietly")]] {
            let shop = dirty_with_news();
            quietly(&shop, &write);
            let host = shop.host();
            host.prompt("/implement");
            commands.iter().for_each(|command| drop(host.bash(command)));
            let answer = host.stop();
            let says = |text| answer.to_model.contains(text);
            assert!(says("springframework.Bean") && says(RED_TEST), "{commands:?}: {answer:?}");
            assert!(!says("infra.Repo") && !says(COMPOSE), "{commands:?}: {answer:?}");
        }
    }
}

#[test]
fn a_conflict_is_gits_and_its_resolution_the_agents() {
    for style in ["merge", "diff3"] {
        let shop = shop(&[]);
        teammate(&shop, &format!("sed -i 's/lines/items/' {ORDER}"));
        shop.sh(&format!(
            "git config merge.conflictStyle {style} && sed -i s/lines/rows/ {ORDER} && git commit -qam ours"
        ));
        let host = shop.host();
        host.prompt("/design");
        host.bash("git merge theirs; append note docs/a.md");
        host.stop().is_silent();
        host.prompt("/implement");
        let resolve = format!("sed -i -e '/^[<=>|]/d' -e '/items\\|lines/d' -e 's/rows;/rows; \\/\\/ RED/' {ORDER}");
        host.bash(&format!("{} && git commit -qa --no-edit", quietly(&shop, &resolve))).passes();
        host.stop().refuses(RED_TEST);
    }
}

#[test]
fn a_merge_that_is_given_up_is_nobodys() {
    let shop = shop(&[]);
    teammate(&shop, &format!("append '# theirs' {COMPOSE}"));
    shop.sh("git merge -q --no-ff --no-commit theirs").succeeds();
    shop.host().prompt("/design");
    shop.host().bash("git merge --abort && append note docs/a.md").passes();
    shop.host().stop().is_silent();
}

#[test]
fn work_that_was_put_aside_is_judged_when_it_comes_back() {
    for (away, back) in [
        ("git stash -q", "git stash pop"),
        ("git switch -qc w && git commit -qam w && git switch -q main", "git merge w"),
    ] {
        let shop = shop(&[]);
        let host = shop.host();
        host.prompt("Change it, and put it aside");
        host.bash(&format!("spring {ORDER}")).passes();
        host.bash(away).passes();
        host.stop().is_silent();
        host.prompt("Bring it back");
        host.bash(back).passes();
        host.stop().refuses("Order.java:2");
    }
}

#[test]
fn an_edit_follows_a_teammates_rename() {
    let shop = shop(&[]);
    teammate(&shop, &format!("git mv {ORDER} src/main/java/com/acme/domain/Purchase.java"));
    let host = shop.host();
    host.prompt("Change it and pull");
    host.edit(ORDER, "lines;", "lines; // RED").passes();
    host.bash("git commit -qam mine && git pull -q --rebase . theirs").passes();
    host.stop().refuses(RED_TEST);
}

#[test]
fn discarding_the_persons_edit_is_a_write_that_can_be_undone() {
    let shop = shop(&[]);
    shop.sh(&format!("append '# mine' {COMPOSE}")).succeeds();
    let host = shop.host();
    host.prompt("/design");
    host.approving().bash("git reset -q --hard").asks(COMPOSE);
    host.stop().refuses(COMPOSE);
    host.bash("archhook guard restore").passes();
    assert!(shop.read(COMPOSE).contains("# mine"));
}

#[test]
fn without_a_reflog_a_commit_still_hides_nothing() {
    let shop = shop(&[]);
    shop.sh("git config core.logAllRefUpdates false && rm -r .git/logs").succeeds();
    shop.host().prompt("/design");
    shop.host().bash(quietly(&shop, &format!("echo '# x' >> {COMPOSE} && git commit -qam x"))).passes();
    shop.host().stop().refuses(COMPOSE);
}

#[test]
fn squashing_commits_changes_nothing_and_blames_nobody() {
    let shop = shop(&[]);
    shop.sh(&format!("spring {ORDER} && append '# mine' {COMPOSE} && git commit -qam mine")).succeeds();
    shop.host().prompt("/design");
    shop.host().bash("git reset -q --soft HEAD^ && git commit -qm squashed").passes();
    shop.host().stop().is_silent();
}

#[test]
fn what_a_commit_hook_writes_is_the_agents() {
    let shop = shop(&[]);
    shop.write(".git/hooks/pre-commit", &format!("#!/bin/sh\necho '# x' >> {COMPOSE}\n"));
    shop.host().prompt("/design");
    shop.host().bash("git commit -q --allow-empty -m docs").passes();
    shop.host().stop().refuses(COMPOSE);
}
