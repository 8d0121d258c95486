use super::{assert_forbidden, forbidden};
use crate::checks::boundaries::{Rules, violations};
use crate::report::Position;
use crate::source::TooComplex;

const RULES: &str = "src|crate::claude\nsrc|std::process::exit\nsrc|tokio::";

#[test]
fn use_trees_and_paths_are_resolved_from_the_file() {
    assert_forbidden(
        RULES,
        "src/boundary/java.rs",
        &[
            ("use crate::{report::Finding, claude::{self, Event as E}};", "crate::claude crate::claude::Event"),
            ("use super::super::claude::*;", "crate::claude::*"),
            ("use super::claude::Event; use self::claude::X;", ""),
            ("mod tests { use super::super::claude::Event; }", ""),
            ("mod tests { use super::super::super::claude::Event; }", "crate::claude::Event"),
            ("fn f() { println!(\"{}\", crate::claude::Event::new()); }", "crate::claude::Event"),
            ("fn f() -> ::tokio::Task { a::<B>::tokio::c() }", "tokio::Task"),
            ("#[tokio::main] fn f(tokio: u8) {}", "tokio::main"),
            ("extern crate tokio;", "tokio"),
            ("use std::process as p; fn f() { p::exit(1); p::id(); }", "std::process::exit"),
            ("use crate::*; fn f(e: claude::Event) {}", "crate::claude::Event"),
            ("mod tokio {} fn f() { tokio::spawn() }", ""),
            ("/// crate::claude::X\nconst S: &str = r#\"use crate::claude;\"#; // crate::claude", ""),
            ("fn f() { g(crate::claude::read(), \"é", "crate::claude::read"),
        ],
    );
    assert_eq!(forbidden(RULES, "src/boundary/mod.rs", "use super::claude;"), "crate::claude");
    assert_eq!(forbidden("src|*", "src/a.rs", "mod tests { use super::*; struct A; fn f() { A::g(u8::MAX) } }"), "");
    assert_eq!(forbidden(RULES, "src/claude/mod.rs", "use crate::claude::Event;"), "");
}

#[test]
fn a_branch_of_a_use_tree_has_its_own_position() {
    let found = violations(&Rules::parse(RULES).unwrap(), "src/a.rs", "// é\nuse crate::{\n  b, claude::X};").unwrap();
    assert_eq!(found[0].position, Position { line: 3, column: 6 });
}

#[test]
fn nesting_is_capped() {
    let rules = Rules::parse(RULES).unwrap();
    let (open, close) = ("{".repeat(20_000), "}".repeat(20_000));
    for source in
        [format!("fn f() {open}{close}"), format!("use {open}{close};"), format!("use {}b;", "a::".repeat(20_000))]
    {
        assert_eq!(violations(&rules, "src/a.rs", &source), Err(TooComplex::RustNesting));
    }
    assert_eq!(violations(&rules, "src/a.rs", &open), Err(TooComplex::RustUnbalanced));
}
