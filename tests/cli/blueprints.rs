//! The blueprints, `blueprints` and `boundary-map`.

use std::collections::BTreeSet;

use crate::support::{POLICY, RULES, Scratch};

const OWN: &str = ".claude/blueprints/own/own.yaml";

fn apply(project: &Scratch, id: &str) -> crate::support::Run {
    project.archhook(&["boundary-map", ".", "--blueprint", id, "--package", "com.acme"])
}

/// `~` stands for the base package, and `module:` before a package for its build module.
fn write_dependency(project: &Scratch, number: usize, from: &str, to: &str) -> String {
    let (module, package) = from.split_once(':').unwrap_or((".", from));
    let package = package.replace('~', "com.acme");
    let file = format!("{module}/src/main/java/{}/C{number}.java", package.replace('.', "/"));
    project.write(&file, &format!("package {package};\nimport {}.Thing;\nclass C {{}}\n", to.replace('~', "com.acme")));
    file.trim_start_matches("./").to_owned()
}

/// Each row is a package, what it may use, and what it may not. Every ban of the blueprint must refuse one of
/// them, so no rule goes untested.
#[track_caller]
fn holds(id: &str, rows: &[(&str, &str, &str)]) {
    let project = Scratch::with(&[]);
    apply(&project, id).succeeds().never_prints("warning");
    let mut dependencies = Vec::new();
    for (from, allowed, refused) in rows {
        for (names, is_refused) in [(allowed, false), (refused, true)] {
            for to in names.split_whitespace() {
                dependencies.push((write_dependency(&project, dependencies.len(), from, to), to, is_refused));
            }
        }
    }
    let report = project.archhook(&["check", ".", "--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["code"] == "forbidden-import"), "{report:#}");
    for (file, to, is_refused) in dependencies {
        assert_eq!(findings.iter().any(|finding| finding["path"] == file), is_refused, "{file} uses {to}");
    }
    let rules = project.read(RULES);
    let bans = rules.lines().filter(|line| line.contains('|') && !line.contains("|!"));
    let unused: BTreeSet<&str> = bans
        .map(|ban| ban.rsplit_once('|').expect("every ban has a reason").0)
        .filter(|ban| {
            !findings.iter().any(|finding| finding["message"].as_str().unwrap().contains(&format!("`{ban}`")))
        })
        .collect();
    assert!(unused.is_empty(), "nothing was refused by {unused:#?}");
}

const FRAMEWORKS: &str =
    "org.springframework.stereotype jakarta.validation com.fasterxml.jackson.core tools.jackson.core";
const PURE_DOMAIN: (&str, &str, &str) = ("~.domain", "java.util ~.domain.model", FRAMEWORKS);

#[test]
fn hexagonal_single_module() {
    let rows = [
        PURE_DOMAIN,
        ("~.domain.service", "~.domain", "~.application ~.adapter.in.rest ~.commons"),
        ("~.application.port", "~.domain ~.commons org.springframework.stereotype", "~.adapter.out.persistence"),
        ("~.adapter.in.rest", "~.application.port ~.adapter.in.rest.dto", "~.adapter.in.graphql ~.adapter.out.ai"),
        ("~.adapter.in.graphql", "~.adapter.in.rest.dto", "~.adapter.in.messaging ~.adapter.out.cache"),
        ("~.adapter.out.cache", "~.domain ~.adapter.out.cache.keys", "~.adapter.in.rest ~.adapter.out.persistence"),
        ("~.adapter.out.rest", "~.application", "~.adapter.in.rest"),
    ];
    holds("hexagonal-single-module", &rows);
}

#[test]
fn clean_architecture_single_module() {
    let rows = [
        PURE_DOMAIN,
        ("~.domain.model", "~.domain", "~.application ~.infrastructure ~.commons"),
        ("~.application", "~.domain ~.commons", "~.infrastructure.web"),
        ("~.infrastructure.web", "~.application ~.domain ~.infrastructure.jpa", ""),
    ];
    holds("clean-architecture-single-module", &rows);
}

#[test]
fn onion_single_module() {
    let rows = [
        PURE_DOMAIN,
        ("~.domain.model", "~.domain", "~.persistence ~.presentation ~.app ~.commons"),
        ("~.persistence", "~.domain ~.commons", "~.presentation ~.app"),
        ("~.presentation", "~.domain ~.commons ~.application", "~.persistence ~.app"),
        ("~.app", "~.persistence ~.presentation", ""),
    ];
    holds("onion-single-module", &rows);
}

#[test]
fn layered() {
    let (entries, lowest) = ("~.controller ~.graphql ~.scheduler", "~.repository ~.client ~.cache ~.ai ~.search");
    let above = format!("~.service {entries}");
    let mut rows = vec![
        PURE_DOMAIN,
        ("~.domain", "~.entity", "~.commons"),
        ("~.domain", "", &above),
        ("~.domain", "", lowest),
        ("~.service", lowest, entries),
        ("~.controller", "~.service ~.dto", "~.graphql"),
        ("~.graphql", "~.service ~.mapper", "~.controller"),
        ("~.cache", lowest, &above),
        ("~.config", &above, ""),
    ];
    rows.extend(entries.split(' ').map(|entry| (entry, "~.service", lowest)));
    let others = ["~.repository", "~.client", "~.ai", "~.search"].map(|own| (own, lowest.replace(own, &above)));
    rows.extend(others.iter().map(|(own, others)| (*own, "~.entity ~.domain", others.as_str())));
    holds("layered", &rows);
}

#[test]
fn vertical_slice() {
    let rows = [
        PURE_DOMAIN,
        ("~.domain", "", "~.features.pay ~.integration ~.ai ~.search"),
        ("~.features.pay", "~.domain ~.integration ~.features ~.features.pay.web", "~.features.payroll"),
        ("~.integration", "~.domain ~.ai", "~.features.pay"),
        ("~.ai", "~.domain ~.search", "~.features.pay ~.integration"),
        ("~.search", "~.domain", "~.features.pay ~.integration ~.ai"),
    ];
    holds("vertical-slice", &rows);
}

#[test]
fn modular_monolith() {
    let adapter = |name: &str| format!("~.orders.internal.adapter.{name}");
    let inbound = ["in.rest", "in.graphql", "in.messaging", "in.scheduler"].map(adapter);
    let outbound =
        ["persistence", "messaging", "client", "cache", "ai", "search"].map(|n| adapter(&format!("out.{n}")));
    let adapters = [&inbound[..], &outbound[..]].concat();
    let others: Vec<String> = adapters.iter().map(|own| adapters.join(" ").replace(own, "")).collect();
    let mut rows = vec![
        (
            "~.orders",
            "~.stock ~.stock.events ~.orders.internal.application",
            "~.stock.internal ~.stock.internal.domain",
        ),
        ("~.orders.internal.domain", "java.util ~.orders", FRAMEWORKS),
        ("~.orders.internal.domain", "", "~.orders.internal.application ~.orders.internal.adapter.in.rest"),
        ("~.orders.internal.application", "~.orders.internal.domain ~.stock", "~.orders.internal.adapter.out.ai"),
        ("~.shared.internal.domain", "", "~.shared.internal.application"),
    ];
    rows.extend(
        adapters.iter().zip(&others).map(|(own, rest)| (own.as_str(), "~.orders.internal.application", rest.as_str())),
    );
    holds("modular-monolith", &rows);
}

const DOMAIN_MODULE: (&str, &str, &str) = (
    "domain:~.domain",
    "java.time jakarta.annotation lombok",
    "org.springframework.core jakarta.persistence jakarta.validation com.fasterxml.jackson.core tools.jackson.core graphql \
     com.mongodb org.bson co.elastic.clients org.opensearch org.hibernate org.slf4j org.apache.logging.log4j ch.qos.logback \
     java.util.logging lombok.extern.slf4j org.mapstruct ~.commons",
);
const APPLICATION_MODULE: (&str, &str, &str) = (
    "application:~.application",
    "~.domain ~.commons org.springframework.transaction org.springframework.data.domain",
    "jakarta.persistence org.springframework.web org.springframework.ai org.springframework.graphql graphql com.mongodb \
     org.springframework.data.mongodb org.springframework.data.elasticsearch org.springframework.data.history org.bson \
     org.springframework.data.envers org.springframework.data.annotation co.elastic.clients org.opensearch \
     org.hibernate.envers org.hibernate.annotations org.mapstruct",
);

#[test]
fn clean_architecture_multi_module() {
    let rows = [
        DOMAIN_MODULE,
        APPLICATION_MODULE,
        ("domain:~.domain", "", "~.application ~.infrastructure"),
        ("commons:~.commons", "org.slf4j", "~.domain ~.application ~.infrastructure"),
        ("application:~.application", "", "~.infrastructure.web"),
        ("infrastructure:~.infrastructure", "~.domain ~.application ~.commons", ""),
    ];
    holds("clean-architecture-multi-module", &rows);
}

#[test]
fn hexagonal() {
    let outer =
        "~.adapter.in.rest ~.adapter.out.persistence ~.adapter.in.messaging ~.adapter.out.messaging ~.bootstrap";
    let mut rows = vec![
        DOMAIN_MODULE,
        APPLICATION_MODULE,
        ("domain:~.domain", "", "~.application"),
        ("commons:~.commons", "org.slf4j", "~.domain ~.application"),
        ("bootstrap:~.bootstrap", outer, ""),
    ];
    rows.extend(["domain:~.domain", "commons:~.commons", "application:~.application"].map(|inner| (inner, "", outer)));
    let adapters = ["in.rest", "out.persistence", "in.messaging", "out.messaging"].map(|name| {
        let package = format!("~.adapter.{name}");
        (format!("adapters/adapter-{}:{package}", name.replace('.', "-")), outer.replace(&package, ""))
    });
    rows.extend(
        adapters.iter().map(|(own, others)| (own.as_str(), "~.application ~.domain ~.commons", others.as_str())),
    );
    holds("hexagonal", &rows);
}

#[test]
fn onion() {
    let rows = [
        DOMAIN_MODULE,
        ("domain:~.domain", "", "~.persistence ~.presentation ~.app"),
        ("commons:~.commons", "org.slf4j", "~.domain ~.persistence ~.presentation ~.app"),
        ("persistence:~.persistence", "~.domain ~.commons", "~.presentation ~.app"),
        ("presentation:~.presentation", "~.domain ~.commons", "~.persistence ~.app"),
        ("app:~.app", "~.persistence ~.presentation", ""),
    ];
    holds("onion", &rows);
}

#[test]
fn the_list_explains_each_blueprint_and_the_template_works() {
    let project = Scratch::with(&[]);
    project.write(OWN, &project.archhook(&["blueprints", "--template"]).stdout);
    let list = project.archhook(&["blueprints"]);
    let ids: Vec<&str> = list.stdout.lines().map_while(|line| line.split_whitespace().next()).collect();
    assert_eq!((ids.len(), ids[9]), (10, "own"));
    for id in ids {
        project.archhook(&["blueprints", id]).succeeds().prints("Trade-offs").never_prints("warning");
    }
    apply(&project, "own").succeeds();
    assert!(project.read(RULES).contains("\n\n# optional\ncom.acme.jobs.{module}..|com.acme.jobs.*.|Jobs"));
    project.archhook(&["check", "."]).succeeds().prints("0 warnings");
}

const NERVIZ_SINGLE: &str = r#"id: own
trade_offs:
  - "Layers" exist only: on paper
build: { layout: single-module, tool: maven }
architecture_paths: ["**"]
modules:
  - { id: app, path: ".", contains_main: true }
packages:
  base: "{{groupId}}"
  module_slot: shared
  map:
    domain.model: "domain.model"
    adapter.rest: shared.web
    adapter.jpa: shared.store
dependency_rules:
  forbidden:
    - from: domain
      to:
        - "adapter.rest"
        - reporting
    - { from: adapter, to: [adapter] }
"#;

#[test]
fn a_nerviz_blueprint_is_read_as_people_save_it() {
    for text in [NERVIZ_SINGLE.to_owned(), format!("\u{feff}{}", NERVIZ_SINGLE.replace('\n', "\r\n"))] {
        let project = Scratch::with(&[(OWN, &text)]);
        project.archhook(&["blueprints", "own"]).succeeds().prints("- \"Layers\" exist only: on paper");
        apply(&project, "own").succeeds().prints("`reporting` is not in packages.map");
        let rules = project.read(RULES);
        for rule in [
            "src/main/java/com/acme/domain/model|jakarta.",
            "src/main/java/com/acme/domain|com.acme.*.web.\n",
            "src/main/java/com/acme/{module}/web|com.acme.{module}.store.\n",
        ] {
            assert!(rules.contains(rule), "{rule} in {rules}");
        }
    }
}

#[test]
fn the_policy_sets_the_source_root_and_the_frameworks() {
    let policy = r#"{"boundary_map": {"source_root": "src/main/kotlin", "framework_roots": {"domain": ["io.ktor."]}}}"#;
    let project = Scratch::with(&[(OWN, NERVIZ_SINGLE), (POLICY, policy)]);
    // The blueprint is this project's, and the rules are another's.
    project.archhook(&["boundary-map", "../new", "--blueprint", "own", "--package", "shop"]).succeeds();
    let rules = project.read(&format!("../new/{RULES}"));
    assert!(rules.contains("src/main/kotlin/shop/domain|io.ktor.") && !rules.contains("jakarta"), "{rules}");
}

#[test]
fn modules_may_use_what_they_depend_on_in_any_number_of_steps() {
    let blueprint = "build: {layout: multi-module}\nmodules:\n- {id: core, path: core, forbidden_imports: [lombok..]}\n\
                     - {id: api, path: api, depends_on: [core]}\n- {id: web, path: web, depends_on: [api]}\n\
                     packages: {map: {core.model: core.model, api: api, adapter.rest: web}}\n";
    let project = Scratch::with(&[(OWN, blueprint)]);
    apply(&project, "own").succeeds().prints("contains_main").prints("architecture_paths");
    let rules = project.read(RULES);
    let bans: Vec<String> =
        rules.lines().filter(|l| l.contains('|')).map(|l| l.split('|').take(2).collect::<Vec<_>>().join("|")).collect();
    assert_eq!(bans, ["core|lombok.", "core|com.acme.api.", "core|com.acme.web.", "api|com.acme.web."]);
}

#[test]
fn what_gives_no_sound_rules_writes_nothing() {
    let multi = |modules: &str| format!("build: {{layout: multi-module}}\nmodules: [{modules}]");
    let faulty = [
        (NERVIZ_SINGLE.replace("single-module", "single_module"), "single_module"),
        (NERVIZ_SINGLE.replace("  - { id: app", "  - { id: b, path: b }\n  - { id: app"), "2 modules"),
        (multi("{id: a, path: a, depends_on: [b]}, {id: b, path: b, depends_on: [a]}"), "cycle through a, b"),
        (multi("{id: a, path: a, depends_on: [c]}"), "`c`, which is no module"),
        (multi("{id: a, path: a}, {id: a, path: b}"), "two modules have the id"),
        (multi("{id: a, path: a, feature: ai}"), "yields no rule; the feature `ai`"),
        (multi("{id: a, path: a, forbidden_imports: [two words]}"), "holds a space"),
        ("build: [".to_owned(), "own.yaml cannot be read"),
    ];
    let project = Scratch::with(&[(RULES, "# mine\n")]);
    for (blueprint, cause) in faulty {
        project.write(OWN, &blueprint);
        apply(&project, "own").exits(2).prints(cause);
    }
    apply(&project, "../own").exits(2).prints("Choose one of: layered");
    project
        .archhook(&["boundary-map", "--blueprint", "onion", "--package", "com/acme"])
        .exits(2)
        .prints("not a package");
    assert_eq!(project.read(RULES), "# mine\n");
}

#[test]
fn doctor_takes_no_ban_on_an_optional_package_for_a_misspelling() {
    let project = Scratch::with(&[]);
    project.archhook(&["new", ".", "--blueprint", "vertical-slice", "--package", "com.acme"]).succeeds();
    project.write("src/main/java/com/acme/domain/Order.java", "package com.acme.domain;\nclass Order {}\n");
    project.write(RULES, &(project.read(RULES) + "\ncom.acme.domain..|com.acme.featurs.\n"));
    project.archhook(&["doctor"]).prints("bans `com.acme.featurs`").never_prints("bans `com.acme.integration`");
}
