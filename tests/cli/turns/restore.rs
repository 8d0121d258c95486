//! `guard restore` loses nothing of anyone else's.

use super::{COMPOSE, quietly, shop, teammate};

#[test]
fn only_the_stray_lines_go() {
    let shop = shop(&[(COMPOSE, "services: {}\n\n\n")]);
    teammate(&shop, &format!("sed -i '1i # theirs' {COMPOSE}"));
    let host = shop.host();
    host.prompt("/dockerize");
    host.bash(&format!("append '# allowed' {COMPOSE}")).passes();
    host.skill("design");
    host.bash(&format!("append '# stray' {COMPOSE} && git commit -qam wip && git pull -q --rebase . theirs")).passes();
    shop.sh(&format!("append '# mine' {COMPOSE}")).succeeds();
    host.stop().refuses(COMPOSE);
    host.bash("archhook guard restore").passes();
    assert_eq!(shop.read(COMPOSE), "# theirs\nservices: {}\n\n\n# allowed\n# mine\n");
    host.stop().passes();
}

#[test]
fn a_file_that_has_changed_since_the_report_is_left_and_named() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/design");
    host.bash(&format!("append '# stray' {COMPOSE} new.txt")).passes();
    host.give_up().tells_person(COMPOSE);
    shop.sh(&format!("append '# mine' {COMPOSE}")).succeeds();
    host.prompt("/implement undo that");
    shop.archhook(&["guard", "restore"]).succeeds().prints("Left docker-compose.yml").prints("Removed new.txt");
    assert_eq!(shop.read(COMPOSE), "services: {}\n# stray\n# mine\n");
    host.stop().is_silent();
}

#[test]
fn the_same_change_by_a_skill_that_may_make_it_is_not_stray() {
    let shop = shop(&[]);
    let host = shop.host();
    for (skill, is_stray) in [("/design", true), ("/dockerize", false)] {
        host.prompt(skill);
        host.bash(&format!("append '# db' {COMPOSE} && git commit -qam db")).passes();
        assert_eq!(host.stop().decision == "deny", is_stray);
        host.bash("archhook guard restore").passes();
        host.stop().is_silent();
    }
    assert!(shop.read(COMPOSE).contains("# db"));
}

#[test]
fn line_endings_and_modes_come_back_as_they_were() {
    let shop = shop(&[(".gitattributes", "*.bat eol=crlf\n"), ("a.bat", "a\r\nb\r\n"), ("run", "#!/bin/sh\n")]);
    let host = shop.host();
    host.prompt("/design");
    host.bash(quietly(&shop, "rm run; sed -i s/b/x/ a.bat")).passes();
    shop.sh(r"sed -i '1i mine\r' a.bat").succeeds();
    shop.archhook(&["guard", "restore"]).succeeds();
    assert_eq!(shop.read("a.bat"), "mine\r\na\r\nb\r\n");
    shop.sh("test -x run").succeeds();
}

#[test]
fn a_secret_or_ignored_file_is_watched_never_copied_and_so_left() {
    let shop = shop(&[(".gitignore", "target/\n.env\n")]);
    shop.sh("append made-up-one .env token.txt").succeeds();
    let host = shop.host();
    host.prompt("Set it up");
    host.edit(".env", "one", "two").passes();
    shop.sh("grep -rl made-up .git").exits(1);
    host.skill("design");
    host.bash(quietly(&shop, "append made-up-three .env token.txt")).passes();
    host.stop().refuses(".env (changed)").says("token.txt (changed)");
    shop.archhook(&["guard", "restore"]).exits(1).prints("left .env as it is");
    assert_eq!(shop.read(".env"), "made-up-two\nmade-up-three\n");
    shop.sh("grep -rl made-up .git").exits(1);
}

#[test]
fn what_the_person_saved_before_the_script_stays_and_the_index_is_put_right() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/design");
    shop.sh(&format!("append '# mine' {COMPOSE} notes.txt")).succeeds();
    host.bash(quietly(&shop, &format!("append '# stray' {COMPOSE} notes.txt && git add -A"))).passes();
    host.stop().refuses("notes.txt (changed)");
    host.bash("archhook guard restore").passes();
    assert_eq!((shop.read(COMPOSE), shop.read("notes.txt")), ("services: {}\n# mine\n".into(), "# mine\n".into()));
    shop.sh("git diff --cached").never_prints("stray");
}

#[test]
fn a_stray_line_that_the_person_has_edited_is_left() {
    let shop = shop(&[]);
    shop.host().prompt("/design");
    shop.host().bash(&format!("append 'db: 1' {COMPOSE}")).passes();
    shop.sh(&format!("sed -i 's/db: 1/db: 1 # keep/' {COMPOSE}")).succeeds();
    shop.archhook(&["guard", "restore"]).succeeds().prints("Left docker-compose.yml");
    assert!(shop.read(COMPOSE).contains("# keep"));
}

#[test]
fn no_secret_is_copied_of_a_nested_project_or_under_a_policy_that_never_parsed() {
    let nested = ("api/.claude/schemas/extensions.json", r#"{"guard": {"secret_paths": ["key.txt"]}}"#);
    for policy in [nested, (crate::support::POLICY, "{,")] {
        let shop = shop(&[policy]);
        shop.write("api/key.txt", "made-up");
        shop.host().prompt("Hello");
        shop.sh("grep -rl made-up .git").exits(1);
    }
}
