//! `export`

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{POLICY, RULES, Run, Scratch};

const STAMP: &str = ".claude/.arch-provenance.json";
const SETTINGS: &str = ".claude/settings.json";
const REST_RULE: &str = ".claude/rules/rest.md";
const APP: (&str, &str) =
    ("src/main/java/com/acme/App.java", "package com.acme;\n\n@SpringBootApplication\nclass App {}\n");

const OWN_BLUEPRINT: (&str, &str) = (
    ".claude/blueprints/mine/mine.yaml",
    "id: mine\nname: 'A | <b>B</b>'\nbuild: { layout: single-module }\narchitecture_paths: ['**/*.java']\n\
     modules: [{ id: app, path: ., contains_main: true }]\n\
     packages: { map: { domain: core, adapter.persistence: store.sql } }\n\
     dependency_rules: { forbidden: [{ from: domain, to: [adapter] }] }\n",
);

fn pom(spring_boot: &str) -> String {
    format!(
        "<project><parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent\
         </artifactId><version>{spring_boot}</version></parent><artifactId>shop</artifactId></project>\n"
    )
}

fn export(scratch: &Scratch, more: &[&str]) -> Run {
    scratch.archhook(&[&["export", ".", "--blueprint", "layered"], more].concat())
}

fn exported() -> Scratch {
    let scratch = Scratch::with(&[APP]);
    export(&scratch, &[]).succeeds();
    scratch
}

fn tree(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let name = |path: &Path| path.strip_prefix(folder).unwrap().display().to_string();
    entries
        .map(Result::unwrap)
        .map(|entry| (name(entry.path()), std::fs::read(entry.path()).unwrap_or_default()))
        .collect()
}

fn json_of(scratch: &Scratch, file: &str) -> Value {
    serde_json::from_str(&scratch.read(file)).unwrap()
}

fn change_json(scratch: &Scratch, file: &str, change: impl FnOnce(&mut Value)) {
    let mut value = json_of(scratch, file);
    change(&mut value);
    scratch.write(file, &format!("{value:#}\n"));
}

/// As if an older archhook had exported `content` as `file`.
fn plant_older(scratch: &Scratch, file: &str, content: &str) {
    use sha2::Digest;
    let digest = u64::from_be_bytes(sha2::Sha256::digest(content)[..8].try_into().unwrap());
    scratch.write(file, content);
    change_json(scratch, STAMP, |stamp| stamp["files"][file] = format!("{digest:016x}").into());
}

fn schema_findings(scratch: &Scratch, folder: &str) -> Value {
    scratch.archhook(&["schema", folder, "--format", "json"]).json()["findings"].clone()
}

#[track_caller]
fn assert_refused(scratch: &Scratch, args: &[&str], cause: &str) {
    let before = tree(&scratch.root);
    scratch.archhook(&[&["export"], args].concat()).exits(2).prints(cause).prints("Nothing was written");
    assert!(tree(&scratch.root) == before);
}

#[test]
fn every_blueprint_exports_the_same_twice_and_passes_our_own_checks() {
    for id in crate::support::BLUEPRINTS {
        let scratch = Scratch::empty();
        for dest in ["one", "deeper/two"] {
            scratch.archhook(&["export", dest, "--blueprint", id]).succeeds().prints("assume the package");
        }
        assert!(tree(&scratch.path("one")) == tree(&scratch.path("deeper/two")), "{id}");
        assert_eq!(schema_findings(&scratch, "one"), json!([]), "{id}");
        scratch.sh(r#"grep -r '\.java"$' one/.claude/rules"#).exits(1);
    }
}

#[test]
fn an_export_enforces_the_blueprint_and_the_territories() {
    let scratch = exported();
    let host = scratch.host();
    let order = "src/main/java/com/acme/domain/Order.java";
    host.write(order, "package com.acme.domain;\nimport org.springframework.stereotype.Service;\n")
        .refuses("org.springframework");
    host.prompt("/new-feature pay");
    host.write(order, "package com.acme.domain;\n").refuses("is outside its territory");
    assert!(scratch.read(".claude/rules/architecture.md").contains("`com.acme.repository`"));
    assert!(json_of(&scratch, SETTINGS)["hooks"]["SubagentStart"].is_array());
    assert_eq!(json_of(&scratch, POLICY).get("doctor"), None, "the exported gate must include Hooks");
}

#[test]
fn a_dry_run_lists_the_files_and_writes_none() {
    let scratch = Scratch::empty();
    scratch.archhook(&["export", "new", "--blueprint", "onion", "--dry-run"]).succeeds().prints(REST_RULE);
    assert!(!scratch.path("new").exists());
}

#[test]
fn a_second_export_updates_untouched_files_and_keeps_edited_ones() {
    let scratch = exported();
    export(&scratch, &[]).succeeds().prints("is up to date");
    let (current, testing) = (scratch.read(REST_RULE), ".claude/rules/testing.md");
    plant_older(&scratch, REST_RULE, "older\n");
    scratch.write(REST_RULE, "\u{feff}older\r\n");
    plant_older(&scratch, ".claude/skills/gone/notes.md", "older\n");
    plant_older(&scratch, ".claude/catalog/gone.md", "older\n");
    scratch.write(".claude/catalog/gone.md", "ours now\n");
    scratch.write(testing, "our tests\n");
    scratch.write("CLAUDE.md", "ours\n");

    let run = export(&scratch, &[]);
    run.succeeds().prints(&format!("Updated {REST_RULE}")).prints(&format!("Kept {testing} (edited)"));
    run.prints("Kept .claude/catalog/gone.md (edited, and no longer exported)");
    assert_eq!(scratch.read(REST_RULE).trim_start_matches('\u{feff}'), current);
    assert!(!scratch.path(".claude/skills/gone").exists());
    export(&scratch, &[]).succeeds().prints(&format!("Kept {testing} (edited)"));
    assert_eq!([testing, "CLAUDE.md"].map(|file| scratch.read(file)), ["our tests\n", "ours\n"]);
}

#[test]
fn a_deleted_guide_is_reported_and_comes_back_unless_it_is_skipped() {
    let scratch = exported();
    scratch.sh(&format!("rm {REST_RULE}")).succeeds();
    assert_eq!(schema_findings(&scratch, ".")[0]["code"], "export-file-missing");
    export(&scratch, &[]).succeeds().prints(&format!("Created {REST_RULE}"));

    change_json(&scratch, POLICY, |policy| policy["export"] = json!({"skip": [".claude/skills/ai-architect"]}));
    export(&scratch, &[]).succeeds().prints("Removed .claude/skills/ai-architect/SKILL.md");
    assert_eq!(schema_findings(&scratch, "."), json!([]));
}

#[test]
fn a_given_package_is_remembered_and_an_assumed_one_is_not() {
    let scratch = Scratch::with(&[]);
    export(&scratch, &[]).succeeds();
    scratch.write(APP.0, APP.1);
    export(&scratch, &[]).succeeds().never_prints("assume");
    assert!(scratch.read(RULES).contains("# package: com.acme\n"));
    export(&scratch, &["--package", "org.other", "--ref", "spring", "--commit", "abc1234"]).succeeds();
    assert_eq!(["ref", "commit"].map(|key| json_of(&scratch, STAMP)[key].clone()), ["spring", "abc1234"]);
    export(&scratch, &[]).succeeds();
    assert!(scratch.read(RULES).contains("# package: org.other\n"));
}

#[test]
fn what_a_project_has_stays_and_its_policy_gains_the_classes() {
    let policy = "{\r\n  \"$comment\": \"ours\",\r\n  \"skill_classes\": {\"classes\": {\"design\": \
                  {\"skills\": [\"sketch\"], \"write_allow\": [\"docs/a.md\"]}}}\r\n}\r\n";
    let unclassed = "---\nname: ship\ndescription: Ships a release. Use when asked to.\n---\n";
    let scratch = Scratch::shop(&[
        (POLICY, policy),
        (SETTINGS, "{\"model\": \"opus\"}"),
        (".gitignore", "target/"),
        (".claude/CLAUDE.md", "ours\n"),
        (".claude/skills/ship/SKILL.md", unclassed),
    ]);
    let rules = scratch.read(RULES);
    export(&scratch, &[]).succeeds().prints("the blueprint was not applied").prints("skills/ship/SKILL.md");

    assert_eq!(scratch.read(RULES), rules);
    assert_eq!(json_of(&scratch, SETTINGS)["model"], "opus");
    assert!(scratch.read(".gitignore").starts_with("target/\n.claude/"));
    assert!(!scratch.path("CLAUDE.md").exists());
    assert!(scratch.read(POLICY).starts_with("{\r\n  \"$comment\": \"ours\",\r\n"));
    let host = scratch.host();
    for (skill, allowed, refused) in [
        ("/sketch", "docs/a.md", "docs/use-cases/BACKLOG.md"),
        ("/domain-modeling", "docs/use-cases/BACKLOG.md", "docs/a.md"),
        ("/docker-architect", "Dockerfile", "CLAUDE.md"),
    ] {
        host.prompt(skill);
        host.write(allowed, "x\n").passes();
        host.write(refused, "x\n").refuses("is outside its territory");
    }

    change_json(&scratch, POLICY, |policy| drop(policy.as_object_mut().unwrap().remove("spec_checklist").unwrap()));
    export(&scratch, &[]).succeeds().prints("is up to date");
}

#[test]
fn hooks_that_one_person_registered_are_not_registered_again() {
    let scratch = Scratch::shop(&[]);
    scratch.archhook(&["init", "--local"]).succeeds();
    export(&scratch, &[]).succeeds();
    assert!(!scratch.path(SETTINGS).exists());
}

#[test]
fn a_blueprint_of_ones_own_travels_along_and_fits_the_rules() {
    let scratch = Scratch::with(&[OWN_BLUEPRINT]);
    scratch.archhook(&["export", "shop", "--blueprint", "mine", "--package", "com.acme"]).succeeds();
    assert!(scratch.read("shop/.claude/rules/persistence.md").contains("  - \"**/store/sql/**/*.{java,kt}\"\n"));
    assert!(scratch.read("shop/.claude/rules/architecture.md").contains(r"A \| \<b>B\</b>"));
    scratch.sh("rm -r .claude && cd shop && archhook export . --blueprint mine").succeeds();
    assert_eq!(scratch.read(&format!("shop/{}", OWN_BLUEPRINT.0)), OWN_BLUEPRINT.1);
}

#[test]
fn spring_boot_below_the_floor_is_refused() {
    let args = [".", "--blueprint", "layered"];
    for version in ["3.5.9", "2.1.6.RELEASE"] {
        assert_refused(&Scratch::with(&[APP, ("pom.xml", &pom(version))]), &args, version);
    }
    let gradle = ("build.gradle.kts", "plugins {\n    id(\"org.springframework.boot\") version \"3.4.1\"\n}\n");
    assert_refused(&Scratch::with(&[APP, gradle]), &args, "3.4.1");
    for version in ["4.0.0-M3", "4.1.2", "10.0.0"] {
        export(&Scratch::with(&[APP, ("pom.xml", &pom(version))]), &[]).succeeds().never_prints("Spring Boot");
    }
    assert_refused(&Scratch::with(&[APP, ("pom.xml", &pom("3.5.9"))]), &["."], "export.min_spring_boot");
    export(&Scratch::with(&[APP, ("pom.xml", "<project/>")]), &[]).succeeds().prints("states no Spring Boot version");
    let lowered = (POLICY, r#"{"export": {"min_spring_boot": "3.5"}}"#);
    export(&Scratch::with(&[APP, ("pom.xml", &pom("3.5.9")), lowered]), &[]).succeeds();
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let scratch = Scratch::with(&[APP, (OWN_BLUEPRINT.0, &OWN_BLUEPRINT.1.replace("single-module", "singel"))]);
    assert_refused(&scratch, &[".", "--blueprint", "layerd"], "there is no blueprint");
    assert_refused(&scratch, &[".", "--blueprint", "mine"], "singel");
    assert_refused(&scratch, &[".", "--blueprint", "onion", "--package", "com/acme"], "not a package name");
    assert_refused(&scratch, &[".", "--blueprint", "onion", "--commit", "main"], "hexadecimal");
    assert_refused(&scratch, &[APP.0, "--blueprint", "onion"], "is not a folder");
    assert_refused(&scratch, &["..", "--blueprint", "onion"], "personal Claude Code settings");
    for (file, content, cause) in [
        (SETTINGS, "{\"hooks\": ", "not valid JSON"),
        (POLICY, "{,}", "repair this first"),
        (POLICY, r#"{"export": {"ships": ["a"]}}"#, "where the kit comes from"),
        (STAMP, "<<<<<<< HEAD", STAMP),
        (STAMP, r#"{"format": 2}"#, "a newer archhook"),
        (STAMP, r#"{"format": 1, "files": {".claude/../../a": "0"}}"#, "not a path inside the project"),
        (STAMP, r#"{"exported_at": "2026-01-01", "files": {}}"#, "Nerviz's guides"),
        (APP.0, "package com.acme;\nclass App {}\n", "--package"),
    ] {
        assert_refused(&Scratch::with(&[APP, (file, content)]), &[".", "--blueprint", "onion"], cause);
    }
}

#[test]
fn a_write_that_fails_leaves_the_project_as_it_was() {
    let scratch = Scratch::with(&[APP, (".claude/skills", "a file where a folder must go")]);
    let before = tree(&scratch.root);
    export(&scratch, &[]).exits(1).prints("Nothing was changed");
    assert!(tree(&scratch.root) == before);
}

#[test]
fn the_manifest_is_held_to_the_disk() {
    let policy = (POLICY, r#"{"export": {"ships": [".claude/catalog/absent.md", ".claude/catalog/listed.md"]}}"#);
    let scratch = Scratch::with(&[policy, (".claude/catalog/listed.md", ""), (".claude/catalog/unlisted.md", "")]);
    scratch.archhook(&["schema", "."]).exits(2).prints("absent.md").prints("unlisted.md").prints("2 errors");
}
