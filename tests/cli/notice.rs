//! What a teammate without the binary is told.

use serde_json::{Value, json};

use crate::support::{AWKWARD_COMMAND, POLICY, SETTINGS, Scratch};

const FIRST_SETTINGS: &str = include_str!("../stored/version-1/claude/settings.json");

fn policy(install_command: &str) -> String {
    json!({"install_command": install_command}).to_string()
}

/// What the one notice in `file` prints in `shell`, with nothing on `PATH`.
fn told_in(shell: &[&str], project: &Scratch, file: &str) -> String {
    let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    let handlers = settings["hooks"]["SessionStart"].as_array().unwrap().iter().map(|group| &group["hooks"][0]);
    let notices: Vec<&Value> = handlers.filter(|handler| handler["args"].is_null()).collect();
    assert_eq!(notices.len(), 1, "{settings}");
    let script = format!("PATH=/nowhere; {}", notices[0]["command"].as_str().unwrap());
    let run = Scratch::run(project.command(shell[0]).args(&shell[1..]).args(["-c", &script]), "");
    assert_eq!(run.stderr, "");
    run.succeeds().json()["systemMessage"].as_str().unwrap().to_owned()
}

fn told(project: &Scratch, file: &str) -> String {
    told_in(&["sh"], project, file)
}

#[test]
fn the_teams_command_is_shown_as_it_was_written() {
    let project = Scratch::shop(&[(POLICY, &policy(AWKWARD_COMMAND))]);
    project.archhook(&["init"]).succeeds().never_prints("warning");
    for shell in [&["sh"][..], &["bash"]] {
        assert!(told_in(shell, &project, SETTINGS).ends_with(&format!(": {AWKWARD_COMMAND}")));
    }
    project.archhook(&["init"]).succeeds().prints("Nothing to change");
    project.archhook(&["schema", "."]).succeeds().prints("0 errors, 0 warnings");
    project.archhook(&["uninstall"]).succeeds();
    assert!(!project.path(SETTINGS).exists());
}

#[test]
fn the_notice_of_the_first_release_is_replaced_or_removed() {
    let project = Scratch::shop(&[(SETTINGS, FIRST_SETTINGS)]);
    assert!(told(&project, SETTINGS).contains("cargo install"));
    project.archhook(&["uninstall"]).succeeds();
    assert!(!project.path(SETTINGS).exists());
    project.write(SETTINGS, FIRST_SETTINGS);
    project.archhook(&["init"]).succeeds();
    assert!(told(&project, SETTINGS).ends_with(": npm install --global ./archhook-*.tgz"));
}

#[test]
fn doctor_says_when_the_policy_has_a_newer_command() {
    let project = Scratch::shop(&[(POLICY, &policy("make old"))]);
    project.archhook(&["init"]).succeeds();
    project.write(POLICY, &policy("make new"));
    project.archhook(&["doctor", "gate"]).succeeds().prints("not yet told install_command");
    project.archhook(&["init"]).succeeds();
    project.archhook(&["doctor"]).never_prints("install_command");
    assert!(told(&project, SETTINGS).ends_with("make new"));
}

#[test]
fn a_service_gives_the_command_of_the_top() {
    let project = Scratch::with(&[(POLICY, &policy("make tools"))]);
    for service in ["mail", "shop"] {
        project.write(&format!("{service}/pom.xml"), "<project/>");
        project.write(&format!("{service}/src/main/java/app/App.java"), "package app;\nclass App {}\n");
    }
    project.archhook(&["init"]).succeeds();
    project.archhook(&["init", "mail"]).succeeds().prints("Nothing to change");
    assert!(told(&project, &format!("mail/{SETTINGS}")).ends_with("make tools"));
}
