//! `export` into a project that has an architecture, skills and tests of its own.

use serde_json::json;

use crate::support::{Answer, Host, POLICY, RULES, Scratch};

const PAGE: &str = ".claude/rules/architecture.md";
const DEVELOPER: &str = "java-spring-boot-developer";
const TEST: &str = "src/test/kotlin/com/acme/HouseTest.kt";
const SKILL: &str = "---\ndescription: Ships a release. Use when asked to.\n---\n";

/// Its web layer is called `api`, and its entities lie in `domain`.
const LAYERED: &[(&str, &str)] = &[
    ("src/main/java/com/acme/App.java", "package com.acme;\n\n@SpringBootApplication\nclass App {}\n"),
    (
        "src/main/java/com/acme/api/Orders.java",
        "package com.acme.api;\nimport com.acme.service.Checkout;\n@RestController\npublic class Orders {}\n",
    ),
    (
        "src/main/kotlin/com/acme/service/Checkout.kt",
        "package com.acme.service\nimport com.acme.domain.Order\n@Service\nclass Checkout\n",
    ),
    (
        "src/main/java/com/acme/domain/Order.java",
        "package com.acme.domain;\nimport jakarta.persistence.Entity;\n@Entity\npublic class Order {}\n",
    ),
];

fn exported(files: &[(&str, &str)]) -> Scratch {
    let project = Scratch::with(&[LAYERED, files].concat());
    project.archhook(&["export", "."]).succeeds();
    project
}

fn agent_file(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Reviews code. Use when asked to.\n---\n")
}

fn start(host: &Host<'_>, agent: &str) -> Answer {
    host.propose("Agent", &json!({"subagent_type": agent}))
}

#[test]
fn rules_are_inferred_as_init_would_and_described() {
    let (project, twin) = (exported(&[]), Scratch::with(LAYERED));
    twin.archhook(&["init"]).succeeds();
    assert_eq!(project.read(RULES), twin.read(RULES));
    project.archhook(&["doctor", "gate"]).succeeds();
    project
        .host()
        .write("src/main/java/com/acme/domain/Bad.java", "package com.acme.domain;\nimport com.acme.api.Orders;\n")
        .refuses("com.acme.api");

    let page = project.read(PAGE);
    assert!(page.contains("| The web layer | `com.acme.api` |") && page.contains("may not use com.acme."), "{page}");
    assert!(project.read(".claude/rules/rest.md").contains("\"**/api/**/*.{java,kt}\""));
    assert!(project.read(".claude/rules/persistence.md").contains("\"**/domain/**/*.{java,kt}\""));
    project.archhook(&["export", "."]).succeeds().prints("is up to date");
}

#[test]
fn rules_that_exist_are_kept_and_described_even_if_a_blueprint_is_named() {
    let rules = "\u{feff}..domain..|org.apache.poi.\r\n";
    let project = exported(&[(RULES, rules)]);
    project.archhook(&["export", ".", "--blueprint", "onion"]).succeeds().prints("blueprint was not applied");
    assert_eq!(project.read(RULES), rules);
    assert!(project.read(PAGE).contains("`..domain.. may not use org.apache.poi.`"));
}

#[test]
fn a_project_can_go_from_a_blueprint_to_its_own_rules_and_back() {
    let project = Scratch::with(LAYERED);
    project.archhook(&["export", ".", "--blueprint", "onion-single-module"]).succeeds();
    project.archhook(&["export", "."]).succeeds().prints("is up to date");

    project.sh(&format!("rm {RULES} && archhook init && archhook export . && archhook doctor gate")).succeeds();
    assert!(!project.read(PAGE).contains("onion") && project.read(RULES).starts_with("# Inferred"));
    project.sh("archhook boundary-map . --blueprint layered && archhook export .").succeeds();
    assert!(project.read(PAGE).contains("The blueprint is `layered`"));
}

#[test]
fn the_teams_skills_and_agents_stay_free_and_the_gate_green() {
    let project =
        exported(&[(".claude/skills/ship/SKILL.md", SKILL), (".claude/agents/critic.md", &agent_file("critic"))]);
    let host = project.host();
    host.prompt("/ship");
    host.write(".claude/skills/later/SKILL.md", SKILL).passes();
    host.agent("critic").write("notes.md", "x\n").passes();
    host.stop().passes();
    project.archhook(&["doctor", "gate"]).succeeds();
}

#[test]
fn an_agent_that_was_broken_before_only_warns_until_it_is_edited() {
    let file = ".claude/agents/helper.md";
    let project = exported(&[(file, "Helps.\n")]);
    project.sh("archhook export . && archhook doctor gate").succeeds().prints(file);
    project.archhook(&["schema", "."]).succeeds().prints(file);
    project.write(file, "Helps more.\n");
    project.archhook(&["schema", "."]).exits(2);
    project.sh("archhook export . && archhook doctor gate").exits(1).prints(file);
}

#[test]
fn a_name_that_the_team_uses_stays_the_teams() {
    let project = exported(&[
        (".claude/skills/new-feature/SKILL.md", SKILL),
        (".claude/commands/git-publish.md", SKILL),
        (".claude/agents/team/checker.md", &agent_file("spec-verifier")),
    ]);
    for file in ["skills/new-feature/spec-template.md", "skills/git-publish", "agents/spec-verifier.md"] {
        assert!(!project.path(&format!(".claude/{file}")).exists(), "{file}");
    }
    let host = project.host();
    for skill in ["/new-feature", "/git-publish"] {
        host.prompt(skill);
        host.write("CHANGELOG.md", skill).passes();
    }
    host.agent("spec-verifier").write("review.md", "x\n").passes();
    project.archhook(&["doctor", "gate"]).succeeds();
}

#[test]
fn an_architecture_test_of_any_name_is_named_and_kept_from_the_developer() {
    let project =
        exported(&[(TEST, "package com.acme\nimport com.tngtech.archunit.junit.AnalyzeClasses\nclass HouseTest\n")]);
    assert!(project.read(PAGE).contains(TEST));
    let developer = project.host().agent(DEVELOPER);
    developer.write(TEST, "package com.acme\n").refuses("outside its territory");
    developer.write("src/test/kotlin/com/acme/OrderTest.kt", "package com.acme\n").passes();
}

#[test]
fn its_rules_hold_where_neither_its_name_nor_a_build_file_gives_it_away() {
    let test = "package com.acme;\nimport com.tngtech.archunit.junit.*;\nimport com.tngtech.archunit.lang.ArchRule;\n\
        import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;\n\
        @AnalyzeClasses(packages = \"com.acme\")\nclass HouseTest {\n  @ArchTest static final ArchRule names = \
        classes().that().resideInAPackage(\"..job..\").should().haveSimpleNameEndingWith(\"Job\");\n}\n";
    let project = exported(&[("src/test/java/com/acme/HouseTest.java", test)]);
    project
        .host()
        .write("src/main/java/com/acme/job/Mail.java", "package com.acme.job;\nclass Mail {}\n")
        .refuses("HouseTest");
}

#[test]
fn a_design_run_starts_no_build_agent() {
    // The team's own `executor` is another kind of class.
    let own = r#"{"agent_classes": {"classes": {"executor": {"agents": ["ours"], "write_allow": ["src/**"]}}}}"#;
    for project in [exported(&[]), exported(&[(POLICY, own)])] {
        let host = project.host();
        host.prompt("/new-feature pay");
        for agent in [DEVELOPER, "archunit-installer", "project-initializer"] {
            start(&host, agent).refuses("cannot start in the design run");
        }
        for agent in ["spec-verifier", "Explore", "ours"] {
            start(&host, agent).passes();
        }
        let helper = host.agent("general-purpose");
        helper.start();
        start(&helper, DEVELOPER).refuses("cannot start in the design run");
        host.prompt("/new-feature-implement UC-001");
        start(&host, DEVELOPER).passes();
    }
}

#[test]
fn an_upgrade_gives_an_edited_policy_the_switches_that_it_lacks_once() {
    let project = exported(&[(".claude/skills/ship/SKILL.md", SKILL)]);
    let drop_switches =
        format!("sed -i -e 's/\"allow_unclassed\"/\"$comment\"/' -e '/\"blocked_during_design\"/d' {POLICY}");
    project.sh(&format!("{drop_switches} && archhook export . && archhook doctor gate")).exits(1).prints("in no class");
    project.sh("sed -i 's/\"manifest_digest\": \"/&0/' .claude/.arch-provenance.json").succeeds();
    project.sh("archhook export . && archhook doctor gate").succeeds();
    project.host().prompt("/new-feature pay");
    start(&project.host(), DEVELOPER).refuses("design run");
}

#[test]
fn a_small_change_needs_no_spec_and_still_keeps_the_rules() {
    let project = exported(&[]);
    let (host, file) = (project.host(), "src/main/java/com/acme/domain/Tax.java");
    host.prompt("/small-change round the tax");
    host.write(file, "package com.acme.domain;\nimport com.acme.api.Orders;\n").refuses("com.acme.api");
    host.write(file, "package com.acme.domain;\n").passes();
    host.prompt("/new-feature pay");
    host.skill("small-change").refuses("design run");
}

#[test]
fn a_new_claude_md_imports_the_teams_agents_md() {
    assert!(exported(&[("AGENTS.md", "Ours\n")]).read("CLAUDE.md").ends_with("\n@AGENTS.md\n"));
    assert!(!exported(&[]).read("CLAUDE.md").contains("AGENTS"));
}

#[test]
fn a_rule_that_is_appended_to_inferred_ones_refuses() {
    // Without an entity, it may be by chance that the domain uses no framework.
    let project =
        exported(&[("src/main/java/com/acme/domain/Order.java", "package com.acme.domain;\nclass Order {}\n")]);
    assert!(project.read(RULES).contains("\n# warn\n"));
    project.write(RULES, &(project.read(RULES) + "com.acme.domain..|lombok.\n"));
    let content = "package com.acme.domain;\nimport lombok.Data;\n";
    project.host().write("src/main/java/com/acme/domain/Bad.java", content).refuses("lombok");
}
