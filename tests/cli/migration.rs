//! `init` on a project that registers Nerviz's Java hook.

use serde_json::{Value, json};

use crate::support::nerviz::{self, EXTENSIONS, JAR, handler};
use crate::support::{POLICY, RULES, SETTINGS, Scratch};

const LINE: &str = "src/main/java/com/acme/domain/Line.java";

fn importing(name: &str) -> String {
    format!("package com.acme.domain;\n\nimport {name};\n\nclass Line {{}}\n")
}

fn json(project: &Scratch, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

fn at_stop(handlers: &[Value]) -> String {
    json!({"hooks": {"Stop": [{"hooks": handlers}]}}).to_string()
}

#[test]
fn registrations_are_swapped_and_everything_else_is_kept() {
    let own = json!({"type": "command", "command": "./notify"});
    let project = nerviz::project(std::slice::from_ref(&own));
    let mut policy = json(&project, POLICY);
    project.archhook(&["init"]).succeeds().prints("Replaced 28 registrations").never_prints("warning");
    assert_eq!(
        project.sh("git status --porcelain -uall").stdout,
        format!(" M {POLICY}\n M {SETTINGS}\n?? .claude/.gitignore\n")
    );
    assert!(!project.read(SETTINGS).contains("ArchHook.jar"));
    let settings = json(&project, SETTINGS);
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"], json!([own]));
    assert_eq!(settings["permissions"]["deny"][0], "Read(./.env)");
    policy["build"] = json!({"compile": "batch"});
    policy["compose"] = json!({"live": true});
    assert_eq!(json(&project, POLICY), policy);
    project.archhook(&["init"]).succeeds().prints("Nothing to change");
}

#[test]
fn a_mode_that_we_lack_stays_and_the_person_is_told() {
    let chained = json!({"type": "command", "command": format!("java -jar \"{JAR}\" tests && ./notify")});
    let after_another = json!({"type": "command", "command": format!("java Warm.java && java -jar \"{JAR}\" tests")});
    let as_argument = json!({"type": "command", "command": "java", "args": ["-jar", "sign.jar", JAR]});
    let staying = [handler("test-diff"), handler("audit plan-usage"), chained, after_another, as_argument];
    let project = nerviz::project(&staying);
    project.archhook(&["init"]).succeeds().prints("test-diff` stays registered").prints("./notify` stays");
    assert_eq!(json(&project, SETTINGS)["hooks"]["Stop"][0]["hooks"], json!(staying));
}

#[test]
fn the_shell_form_and_the_personal_settings_are_swapped_too() {
    let in_shell = json!({"type": "command", "command": format!("java -jar \"{JAR}\" guard sweep")});
    let local = ".claude/settings.local.json";
    let project = Scratch::shop(&[(SETTINGS, &at_stop(&[in_shell])), (local, &at_stop(&[handler("tests")]))]);
    project.archhook(&["init"]).succeeds().prints("Replaced 2 registrations");
    assert!(!project.read(SETTINGS).contains("java") && !project.read(local).contains("java"));
    assert_eq!(project.read(POLICY), "{}\n");
}

#[test]
fn what_the_policy_says_is_kept_and_a_longer_time_for_the_tests_too() {
    let mut slow_tests = handler("tests");
    slow_tests["timeout"] = 1800.into();
    let settings = at_stop(&[handler("compose gate"), handler(""), slow_tests]);
    let project = Scratch::shop(&[(SETTINGS, &settings), (POLICY, r#"{"compose": {"live": false}}"#)]);
    project.archhook(&["init"]).succeeds();
    let expected =
        json!({"compose": {"live": false}, "build": {"compile": "batch"}, "tests": {"timeout_seconds": 1740}});
    assert_eq!(json(&project, POLICY), expected);
    assert_eq!(json(&project, SETTINGS)["hooks"]["Stop"][0]["hooks"][0]["timeout"], 1800);
}

#[test]
fn local_leaves_the_teams_files_alone() {
    let project = nerviz::project(&[]);
    project.archhook(&["init", "--local"]).succeeds().prints("Nerviz's hook still runs");
    assert_eq!(project.sh("git status --porcelain -uall").stdout, "");
}

#[test]
fn the_extensions_are_enforced_with_the_rules() {
    let project = nerviz::project(&[]);
    project.write(RULES, "..domain..|org.springframework.\n..domain..|!lombok.Data");
    project.host().write(LINE, &importing("org.springframework.Bean")).refuses("forbidden-imports.txt:1");
    project.host().write(LINE, &importing("lombok.Data")).refuses("by boundary-extensions.json");
    project.write(LINE, &importing("lombok.Data"));
    project.archhook(&["check", "."]).exits(2).prints("Line.java:3");
}

#[test]
fn extensions_that_cannot_be_read_are_named() {
    let project = nerviz::project(&[]);
    for broken in [r#"{"domain": "lombok."}"#, r#"{"domain": ["two words"]}"#] {
        project.write(EXTENSIONS, broken);
        project.archhook(&["check", "."]).exits(1).prints(EXTENSIONS);
        project.host().write(LINE, &importing("java.util.List")).refuses(EXTENSIONS);
    }
}
