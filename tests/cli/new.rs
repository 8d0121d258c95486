//! `new`. The real builds are in `tests/real_build`.

use serde_json::json;

use crate::support::{BLUEPRINTS, RULES, Run, Scratch, workflow};

fn new(scratch: &Scratch, blueprint: &str, more: &[&str]) -> Run {
    scratch.archhook(&[&["new", ".", "--blueprint", blueprint, "--package", "com.acme.shop"], more].concat())
}

#[test]
fn the_gate_is_green_before_the_first_domain_class_exists() {
    for (at, blueprint) in BLUEPRINTS.into_iter().enumerate() {
        let project = Scratch::with(&[]);
        new(&project, blueprint, if at % 2 == 0 { &["--java", "21"] } else { &["--java", "21", "--gradle"] })
            .succeeds();
        let gate = project.archhook(&["doctor", "gate"]);
        gate.succeeds().prints("refused a forbidden import").prints("Spring Boot 4.").never_prints("selects no file");
        gate.prints("Virtual threads ...... ✅").never_prints("does not exist");
        assert_eq!(
            project.sh("grep --exclude-dir .git -rlE '\\{\\{[#/a-z_]+\\}\\}' .").stdout,
            "./.claude/audit-usage/GENESIS.md\n"
        );
    }
}

#[test]
fn it_follows_an_export_or_an_init_into_the_empty_folder() {
    for before in [
        "archhook export .",
        "archhook export . --blueprint onion",
        "archhook init && echo '# Ours' > .claude/forbidden-imports.txt",
    ] {
        let project = Scratch::with(&[("README.md", "Ours\n"), (".gitignore", "\u{feff}notes\r\n")]);
        project.sh(before).succeeds();
        project.host().propose_bash("archhook new . --blueprint layered --package com.acme.shop").asks("archhook new");
        new(&project, "layered", &[]).succeeds().prints("Kept the README.md");
        project.archhook(&["doctor", "gate"]).succeeds();
        assert!(project.read(RULES).contains("com.acme.shop.controller..|"), "{before}");
        assert_eq!(project.read(RULES).contains("# Ours"), before.contains("Ours"));
        assert_eq!(project.read("README.md"), "Ours\n");
        assert!(
            project.read(".gitignore").starts_with("\u{feff}notes\r\n")
                && project.read(".gitignore").contains("target/\r\n")
        );
    }
}

#[test]
fn genesis_fills_the_record() {
    let project = Scratch::with(&[]);
    new(&project, "layered", &[]).succeeds();
    let typed = json!({"timestamp": "2026-01-02T00:00:00Z", "message": {"content": "<command-name>/init-project</command-name>"}});
    project.write("../.claude/projects/p/s1.jsonl", &format!("{typed}\n"));
    project.archhook(&["audit", "genesis", ".", "s1"]).succeeds();
    let record = project.read(".claude/audit-usage/GENESIS.md");
    assert!(record.contains("| Started | 2026-01-02T") && !record.contains("{{"), "{record}");
}

#[test]
fn bad_answers_and_existing_projects_are_refused_with_nothing_written() {
    let project = Scratch::with(&[]);
    for (flags, cause) in [
        (["--name", "a<b"], "--name takes"),
        (["--java", "11"], "Java 17 or later"),
        (["--spring-boot", "3.5.6"], "from 4.0"),
        (["--spring-boot", "4.1"], "--spring-boot takes"),
        (["--spring-boot", "4.1.0'"], "--spring-boot takes"),
        (["--release", "https://me:secret@example.com/v1"], "no login"),
        (["--release", "https://example.com/${{ x }}"], "plain https"),
    ] {
        new(&project, "layered", &flags).exits(2).prints(cause);
    }
    for package in ["com.acme.new", "com.my-shop", "com.$x", ""] {
        project
            .archhook(&["new", ".", "--blueprint", "layered", "--package", package])
            .exits(2)
            .prints("not a package");
    }
    new(&project, "layered", &["--dry-run"]).succeeds().prints("Created pom.xml");
    assert_eq!(project.sh("ls -A").stdout, ".git\n");
    for file in [("pom.xml", "<project/>"), ("api/build.gradle", ""), ("src/main/kotlin/A.kt", "")] {
        new(&Scratch::with(&[file]), "layered", &[]).exits(2).prints("archhook export");
    }
    let astray = "build: {layout: multi-module}\nmodules: [{id: a, path: ../a, contains_main: true}]\n";
    new(&Scratch::with(&[(".claude/blueprints/mine/mine.yaml", astray)]), "mine", &[]).exits(2).prints("no folder");
}

#[test]
fn a_given_release_is_written_into_the_workflow() {
    let project = Scratch::with(&[]);
    new(&project, "layered", &["--release", "https://example.com/v1/"]).succeeds().never_prints("ARCHHOOK_RELEASE");
    assert!(project.read(workflow::FILE).contains("ARCHHOOK_RELEASE: https://example.com/v1\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_workflow_installs_archhook_and_its_gate_fails_a_pull_request_with_a_violation() {
    let machine = crate::dist::release_of(&format!("#!/bin/sh\nexec '{}' \"$@\"\n", crate::support::ARCHHOOK));
    let project = Scratch::with(&[]);
    new(&project, "layered", &[]).succeeds();
    project
        .sh(&format!("cp -r '{}' ../release && git add -A && git commit -qm new", machine.path("out").display()))
        .succeeds();
    let [install, gate] = &workflow::scripts(&project, "architecture")[..] else { panic!("two scripts") };
    let install = |release: &str| {
        project.sh(&format!("RUNNER_TEMP=~/tmp GITHUB_PATH=~/path ARCHHOOK_RELEASE={release}\n{install}"))
    };
    install("").exits(1).prints("::error::Set the repository variable");
    assert_ne!(install("file://$HOME/nowhere").code, Some(0));
    install("file://$HOME/release").succeeds();

    let in_a_clone = |base: &str| {
        let runner = "rm -rf ~/clone && git clone -q . ~/clone && cd ~/clone && PATH=$(cat ~/path):/usr/bin:/bin";
        project.sh(&format!("{runner} GITHUB_BASE_REF={base}\n{gate}"))
    };
    in_a_clone("").succeeds();
    let file = "src/main/java/com/acme/shop/service/Pay.java";
    project.write(file, "package com.acme.shop.service;\n\nimport com.acme.shop.controller.Api;\n");
    project.sh("git add -A && git commit -qm pay").succeeds();
    in_a_clone("main").exits(1).prints(&format!("::error file={file}"));
}
