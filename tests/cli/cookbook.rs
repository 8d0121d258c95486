//! The recipes in the manual, as they are written there.

use crate::support::{RULES, Scratch};

const MANUAL: &str = include_str!("../../docs/rules.md");

/// Each case is a source set and a path below `com/acme`, an import, and whether the recipe allows it there.
#[track_caller]
fn assert_recipe(title: &str, cases: &[(&str, &str, &str, bool)]) {
    let recipe = MANUAL.split_once(&format!("### {title}")).unwrap().1.split("```").nth(1).unwrap();
    let project = Scratch::with(&[(RULES, recipe)]);
    project.archhook(&["check", "."]).succeeds().prints("0 warnings");
    for (set, file, import, is_allowed) in cases {
        let package = file.rsplit_once('/').unwrap().0.replace('/', ".");
        let content = format!("package com.acme.{package};\nimport {import};\n");
        let answer = project.host().write(&format!("shop/src/{set}/java/com/acme/{file}"), &content);
        assert_eq!(answer.decision.is_empty(), *is_allowed, "{set}: {file} imports {import}");
    }
}

#[test]
fn one_class_has_an_exception() {
    let repo = "com.acme.infra.Repo";
    let cases = [("main", "domain/LegacyImporter.java", repo, true), ("main", "domain/Order.java", repo, false)];
    assert_recipe("One class's exception", &cases);
}

#[test]
fn a_rule_goes_by_file_name() {
    let repo = "com.acme.stock.ItemRepository";
    assert_recipe(
        "A rule by file name",
        &[
            ("main", "cart/CartController.java", repo, false),
            ("main", "cart/CartController.kt", repo, false),
            ("main", "cart/CartService.java", repo, true),
            ("test", "cart/FakeController.java", repo, true),
        ],
    );
}

#[test]
fn tests_have_rules_of_their_own() {
    let context = "org.springframework.boot.test.context.SpringBootTest";
    assert_recipe(
        "Rules for tests",
        &[
            ("test", "web/CartTest.java", "static org.junit.Assert.fail", false),
            ("test", "web/CartTest.java", context, true),
            ("test", "domain/OrderTest.java", context, false),
            ("main", "domain/Order.java", context, true),
        ],
    );
}

#[test]
fn only_services_may_use_a_library() {
    let transactional = "org.springframework.transaction.annotation.Transactional";
    let cases = [("cart/service/Checkout.java", true), ("cart/CartService.kt", true), ("cart/Cart.java", false)];
    assert_recipe(
        "Only services may use X",
        &cases.map(|(file, is_allowed)| ("main", file, transactional, is_allowed)),
    );
}
