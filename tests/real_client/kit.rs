//! From a spec to tested code, in an exported project with the trail on.

use crate::projects::{self, ORDER, Tool};
use crate::rig::script::{agent, bash, edit, read, say, write};
use crate::rig::{MAIN, Session};
use crate::support::{POLICY, Scratch};

const SPEC: &str = "docs/use-cases/UC-001-discount/UC-001-spec.md";
const DRAFT: &str = "---\nid: UC-001\nstatus: draft\n---\n\n# UC-001: Discount\n\n## Use case\n\nOne is free.\n\n\
    ## Checklist\n\n- [ ] 1. Domain types\n- [ ] 2. The use case\n- [ ] 13. Tests\n";

#[test]
fn a_spec_is_written_frozen_and_implemented_and_the_trail_adds_up() {
    let project = projects::sample("single", Tool::Maven, &[]);
    let export =
        format!("rm {POLICY} && archhook export . --blueprint hexagonal-single-module && archhook audit enable");
    project.sh(&format!("{export} && git add -A && git commit -qm kit")).succeeds();
    projects::warm_up(&project);
    let design = [
        write(SPEC, DRAFT),
        write("src/main/java/com/acme/domain/Discount.java", "package com.acme.domain;\n"),
        edit(SPEC, "status: draft", "status: approved"),
        edit(SPEC, "One is free", "Two are free"),
        agent("java-spring-boot-developer", "EARLY: implement it now"),
        say("Approved."),
    ];
    let implement = [
        agent("java-spring-boot-developer", "EXECUTOR: implement UC-001"),
        say("Implemented."),
        agent("java-spring-boot-developer", "REPAIR: the test is red"),
    ];
    let outcome = crate::build::session(&project, Tool::Maven)
        .turn("/new-feature discount", design)
        .turn("/new-feature-implement UC-001", implement)
        .subagent("EXECUTOR", [read(ORDER), edit(ORDER, "price * quantity", "price * quantity - price")])
        .subagent("REPAIR", [read(ORDER), edit(ORDER, "price * quantity - price", "quantity * price")])
        .run();

    outcome.calls[0].passed();
    assert!(outcome.calls[1].refused().contains("outside its territory"));
    outcome.calls[2].passed();
    assert!(outcome.calls[3].refused().contains("approved"));
    assert!(outcome.calls[4].refused().contains("cannot start in the design run"));
    assert!(outcome.context("EXECUTOR").iter().any(|text| text.contains("Design-pattern catalog")));
    let [held] = outcome.stop_feedback(MAIN)[..] else { panic!("{:?}", outcome.hooks) };
    assert!(held.contains("OrderTest.java:10"), "{held}");

    let reports = project.sh("cat .claude/audit-usage/*.md");
    reports.prints("| territory").prints("| frozen").prints("| tests |").prints("agent java-spring-boot-developer");
    let history = project.read(".claude/audit-usage/history.jsonl");
    let billable = |line: &str| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        row["tokens_billable"].as_str().unwrap().parse::<usize>().unwrap()
    };
    let billed = outcome.billed.input + outcome.billed.output + outcome.billed.cache_creation;
    assert_eq!(
        (history.lines().count(), history.lines().map(billable).sum::<usize>()),
        (2, billed),
        "{}",
        reports.stdout
    );
}

#[test]
fn the_rules_load_for_kotlin_as_for_java() {
    let (java, kotlin) = ("src/main/java/com/acme/web/Orders.java", "src/main/kotlin/com/acme/domain/Order.kt");
    let project = Scratch::with(&[(java, "package com.acme.web;\n"), (kotlin, "package com.acme.domain\n")]);
    project.archhook(&["export", "."]).succeeds();
    let outcome = Session::new(&project.root).turn("Look", [read(kotlin), read(java)]).run();
    let context = outcome.context(MAIN).concat();
    let loaded =
        ["architecture", "kotlin", "domain", "rest", "search"].map(|it| context.contains(&format!("rules/{it}.md:")));
    assert_eq!(loaded, [true, true, true, true, false], "{context}");
}

#[test]
fn init_project_gets_the_persons_word_for_new_and_fills_the_record() {
    let new = "archhook new . --blueprint layered --package com.acme.shop";
    let project = Scratch::with(&[]);
    project.archhook(&["export", "."]).succeeds();
    let steps = [agent("project-initializer", "INITIALIZER: a shop"), say("Nobody approved.")];
    let outcome =
        Session::new(&project.root).turn("/init-project a shop", steps).subagent("INITIALIZER", [bash(new)]).run();
    assert!(outcome.calls[1].refused().contains("only a person may approve"));

    project.sh(new).succeeds();
    // The client writes its transcript a moment late, and a scripted model is quicker than that.
    let wait = r#"until grep -qs '"type":"assistant"' "$CLAUDE_CONFIG_DIR"/projects/*/*.jsonl; do sleep 0.1; done"#;
    let fill = [bash(wait), bash("archhook audit genesis . $CLAUDE_CODE_SESSION_ID"), say("Done.")];
    let outcome = Session::new(&project.root).turn("/init-project a shop", fill).run();
    assert_eq!(outcome.stop_feedback(MAIN), [""; 0]);
    assert!(project.read(".claude/audit-usage/GENESIS.md").contains(" billable ("), "{:?}", outcome.calls);
}
