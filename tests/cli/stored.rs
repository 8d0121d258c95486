//! Files that a release wrote open whole in this one. `tests/stored/version-1` is the output of 0.1.0, with `.claude`
//! as `claude`, the provenance cut to two files, and placeholders for the project's folder and commit.

use std::path::Path;

use crate::support::{SERVICE, Scratch};

const OLD: &str = "src/main/java/com/acme/domain/model/Old.java";
const OLD_TEXT: &str =
    "package com.acme.domain.model;\n\nimport org.springframework.stereotype.Service;\n\n@Service\nclass Old {}\n";
const SESSION: &str = ".git/archhook/sessions/session-1";

fn copy(shop: &Scratch, from: &str, to: &str, fill: impl Fn(String) -> String) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/version-1").join(from);
    for entry in walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
        let file = Path::new(to).join(entry.path().strip_prefix(&folder).unwrap());
        shop.write(file.to_str().unwrap(), &fill(std::fs::read_to_string(entry.path()).unwrap()));
    }
}

fn project() -> Scratch {
    let shop = Scratch::with(&[(OLD, OLD_TEXT), (".gitignore", ".env\n"), ("docker-compose.yml", "services: {}\n")]);
    copy(&shop, "claude", ".claude", |text| text);
    shop.sh("git add -A && git commit -qm stored").succeeds();
    shop
}

/// The person had an edit and an `.env` at the prompt, a script added a line, and the sweep has held the turn once.
fn in_mid_turn() -> Scratch {
    let shop = project();
    shop.write(".env", "PASSWORD=made-up\n");
    shop.write("docker-compose.yml", "services: {}\n# mine\n# stray\n");
    let (root, head) = (shop.root.to_str().unwrap(), shop.sh("git rev-parse HEAD").stdout);
    copy(&shop, "session", SESSION, |text| text.replace("@ROOT@", root).replace("@HEAD@", head.trim()));
    shop
}

#[test]
fn rules_policy_and_baseline_are_enforced() {
    let shop = project();
    shop.archhook(&["check", "."]).succeeds().prints("1 violation in the baseline");
    let host = shop.host();
    let invoice = SERVICE.replace("domain;", "domain.model;");
    host.write("src/main/java/com/acme/domain/model/Invoice.java", &invoice).refuses("stereotype.Service");
    host.prompt("/new-feature");
    host.write("docker-compose.yml", "x").refuses("outside its territory");
}

#[test]
fn provenance_tells_an_edited_file_and_the_trail_is_summed_up() {
    let shop = project();
    shop.archhook(&["doctor"]).prints("2 files as exported");
    shop.write(".claude/rules/caching.md", "Ours\n");
    shop.archhook(&["doctor"]).prints("caching.md");
    shop.archhook(&["audit", "summary"]).succeeds().prints("1 run").prints("| territory: orchestrator | 1 |");
}

#[test]
fn a_turn_goes_on_across_the_upgrade() {
    let shop = in_mid_turn();
    let host = shop.host();
    host.write("pom.xml", "x").refuses("/new-feature");
    host.stop().refuses("docker-compose.yml (changed)").never_says(".env");
    host.bash("archhook guard restore").passes();
    assert_eq!(shop.read("docker-compose.yml"), "services: {}\n# mine\n");
    host.stop().is_silent();
    shop.sh("grep -rl made-up .git").exits(1);
}

#[test]
fn a_stray_that_was_reported_can_be_undone_after_the_next_prompt() {
    let shop = in_mid_turn();
    shop.host().prompt("Undo that").is_silent();
    shop.archhook(&["guard", "restore"]).succeeds().prints("Restored docker-compose.yml");
    assert_eq!(shop.read("docker-compose.yml"), "services: {}\n# mine\n");
}

#[test]
fn a_session_that_is_never_resumed_loses_its_copies_of_secrets() {
    let shop = in_mid_turn();
    shop.host().session("new").prompt("Hello").is_silent();
    shop.sh("grep -rl made-up .git").exits(1);
}

#[test]
fn tests_that_were_put_off_are_still_owed() {
    use sha2::{Digest, Sha256};
    let shop = in_mid_turn();
    shop.write("pom.xml", "<project><artifactId>shop</artifactId></project>");
    shop.write("mvnw", "#!/bin/sh\necho '[ERROR] OldTest broke'; exit 1\n");
    let key: String =
        Sha256::digest(shop.root.to_str().unwrap())[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    shop.write(
        &format!("{SESSION}/debts/{key}"),
        &format!(r#"{{"version":1,"state":{{"files":["{OLD}"],"tree":{{}}}}}}"#),
    );
    shop.host().prompt("Is it done?");
    shop.host().stop().refuses("OldTest broke");
}
