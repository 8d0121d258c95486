//! Submodules, hidden files, links, worktrees, build output and moves.

use super::{COMPOSE, ORDER, RED_TEST, quietly, shop};
use crate::support::{RULES, Scratch};

#[test]
fn a_submodule_is_swept_tested_and_restored() {
    let shop = shop(&[]);
    let add = "git init -q ../lib && cd ../lib && echo 'class A {}' > A.java && echo a > a.yml && git add -A && \
               git commit -qm lib && cd - && git -c protocol.file.allow=always submodule -q add \"$HOME/lib\" src/lib";
    shop.sh(&format!("{add} && git commit -qm lib && append mine src/lib/notes.txt")).succeeds();
    let host = shop.host();
    host.prompt("/design");
    host.bash(quietly(&shop, "cd src/lib && echo '// RED' >> A.java && git commit -qam red")).passes();
    host.stop().refuses("src/lib/A.java (changed)").says(RED_TEST).never_says("notes.txt");
    host.bash("archhook guard restore").passes();
    assert_eq!(shop.read("src/lib/A.java"), "class A {}\n");
}

#[test]
fn a_file_that_git_is_told_not_to_look_at_is_looked_at() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let shop = shop(&[]);
        shop.sh(&format!("git update-index {flag} {COMPOSE} && append '# mine' {COMPOSE}")).succeeds();
        shop.host().prompt("/design");
        shop.host().bash(quietly(&shop, &format!("echo '# x' >> {COMPOSE}"))).passes();
        shop.host().stop().refuses(COMPOSE);
        shop.archhook(&["guard", "restore"]).succeeds();
        assert_eq!(shop.read(COMPOSE), "services: {}\n# mine\n");
    }
}

#[test]
fn guard_files_are_guarded_behind_any_link() {
    for link in [
        format!("git mv {RULES} docs/layers.rules && ln -s ../docs/layers.rules {RULES}"),
        format!("mv {RULES} ../layers.rules && ln -s ../../layers.rules {RULES}"),
        "git mv .claude agent && ln -s agent .claude".into(),
        "mv .claude ../agent && ln -s ../agent .claude".into(),
    ] {
        let shop = shop(&[]);
        shop.sh(&format!("{link} && git add -A && git commit -qm link")).succeeds();
        let host = shop.host();
        host.prompt("Loosen it");
        host.write(RULES, "").asks(RULES);
        host.propose_bash(&format!("echo > {RULES}")).asks(RULES);
        host.propose_bash("rm -rf .claude").asks(".claude/");
        host.bash(quietly(&shop, &format!("echo > {RULES}"))).passes();
        host.stop().refuses("only a person may change");
    }
}

#[test]
fn sources_behind_a_link_out_of_the_project_are_judged() {
    let shop = shop(&[]);
    let money = "src/main/java/com/acme/domain/shared/Money.java";
    shop.write("../shared/Money.java", "package com.acme.domain.shared;\nclass Money {}\n");
    shop.sh("ln -s \"$HOME/shared\" src/main/java/com/acme/domain/shared && git add -A && git commit -qm link")
        .succeeds();
    let host = shop.host();
    host.prompt("Change it");
    host.edit(money, "class", "import org.springframework.A;\nclass").refuses("Money.java:2");
    host.bash(quietly(&shop, &format!("spring {money} && append '// RED' {money}"))).passes();
    host.stop().refuses("Money.java:2").says(RED_TEST);
}

#[test]
fn work_from_a_worktree_is_judged_where_it_was_merged() {
    let shop = shop(&[]);
    let (host, inside) = (shop.host(), shop.host().in_folder(".claude/worktrees/w"));
    host.prompt("Work apart");
    host.bash("git worktree add -q .claude/worktrees/w").passes();
    inside.bash(quietly(&shop, &format!("spring {ORDER} && append '// RED' {ORDER} && git commit -qam w"))).passes();
    host.bash("git merge -q w && git worktree remove .claude/worktrees/w").passes();
    host.stop().refuses("Order.java:2").says(RED_TEST);
}

#[test]
fn build_output_is_nobodys_even_where_git_does_not_ignore_it() {
    let shop = shop(&[(".gitignore", ""), ("build/release.sh", "a\n")]);
    let host = shop.host();
    host.prompt("/design");
    host.bash("mkdir -p target && ./mvnw test > target/test.log").passes();
    host.stop().is_silent();
    host.bash("mkdir src/target && append x build/release.sh src/target/a.yml").passes();
    host.stop().refuses("build/release.sh").says("src/target/a.yml");
}

const OLD: &str = "src/main/java/com/acme/domain/Old.java";
const LEGACY: &str = "package com.acme.domain;\n\nimport com.acme.infra.Repo;\n\nclass Old {\n  Repo repo;\n  int count;\n  String name;\n}\n";

/// With an old violation, which a baseline accepts or does not.
fn legacy_shops() -> [Scratch; 2] {
    let shops = [shop(&[(OLD, LEGACY)]), shop(&[(OLD, LEGACY)])];
    shops[1].sh("archhook baseline && git add -A && git commit -qm accepted").succeeds();
    shops
}

#[test]
fn a_move_or_a_rename_is_no_new_violation() {
    for (folder, name) in [("legacy/", "Old"), ("", "Older")] {
        let (new, text) = (OLD.replace("Old", &format!("{folder}{name}")), LEGACY.replace("Old", name));
        for order in [["write", "rm"], ["rm", "write"], ["mv", "edit"]] {
            for shop in legacy_shops() {
                let host = shop.host();
                host.prompt("Move it");
                for step in order {
                    match step {
                        "write" => host.write(&new, &text),
                        "rm" => host.bash(&format!("git rm -q {OLD}")),
                        "mv" => host.bash(&format!("mkdir -p $(dirname {new}) && git mv {OLD} {new}")),
                        _ => host.edit(&new, "class Old", &format!("final class {name}")),
                    }
                    .passes();
                }
                host.stop().is_silent();
            }
        }
    }
}

#[test]
fn a_copy_is_a_new_violation_and_so_is_a_move_into_the_rules() {
    for shop in legacy_shops() {
        shop.write("src/main/java/com/acme/infra/Web.java", "package com.acme.infra;\nimport org.springframework.A;\n");
        let host = shop.host();
        host.prompt("Copy it");
        host.write(&OLD.replace("Old", "Other"), "package com.acme.domain;\nimport com.acme.infra.Repo;\n")
            .refuses("Repo");
        host.write(&OLD.replace("Old", "Twin"), &LEGACY.replace("Old", "Twin"));
        host.bash("cd src/main/java/com/acme && mv infra/Web.java domain && sed -i s/infra/domain/ domain/Web.java");
        host.stop().refuses("Twin.java:3").says("Web.java:2");
    }
}

#[test]
fn a_worktree_is_watched_when_one_command_makes_it_or_goes_into_it() {
    let (make, work) = ("git worktree add -q ../w", format!("cd ../w && spring {ORDER} && git commit -qam w"));
    for commands in [vec![format!("{make} && {work}")], vec![make.into(), work.clone()]] {
        let shop = shop(&[]);
        shop.host().prompt("Work apart");
        commands.iter().for_each(|command| _ = shop.host().bash(command).passes());
        shop.host().bash("git merge -q w && git worktree remove ../w").passes();
        shop.host().stop().refuses("Order.java:2");
    }
}
