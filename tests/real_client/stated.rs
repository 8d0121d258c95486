//! A team's ArchUnit test, before the write.

use crate::rig::Session;
use crate::rig::script::write;
use crate::support::Scratch;

const NAMING: &str =
    include_str!("../../src/tools/demo/project/src/test/java/com/acme/shop/architecture/NamingTest.java");

#[test]
fn a_write_that_breaks_a_naming_rule_never_reaches_the_disk() {
    let shop = Scratch::with(&[("src/test/java/com/acme/shop/architecture/NamingTest.java", NAMING)]);
    shop.archhook(&["init"]).succeeds();
    let file = |name: &str| format!("src/main/java/com/acme/shop/{name}.java");
    let endpoint = |name: &str| {
        write(
            &file(name),
            &format!(
                "package com.acme.shop;\n@org.springframework.web.bind.annotation.RestController class {name} {{}}\n"
            ),
        )
    };
    let outcome =
        Session::new(&shop.root).turn("Add an endpoint", [endpoint("Refunds"), endpoint("RefundController")]).run();

    assert!(outcome.calls[0].refused().contains("NamingTest.java:13"));
    assert!(!shop.path(&file("Refunds")).exists() && shop.path(&file("RefundController")).exists());
}
