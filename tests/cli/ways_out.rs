//! `# warn` in the rules, and `// archhook:allow` in a source.

use crate::support::{INVOICE, RULES, SERVICE, Scratch};

const BASELINE: &str = ".claude/boundary-baseline.json";

#[test]
fn a_rule_that_warns_advises_once_and_fails_nothing() {
    let shop = Scratch::shop(&[(RULES, "# warn\n..domain..|org.springframework. # for now\n")]);
    let host = shop.host();
    host.prompt("Add invoices");
    assert_eq!(host.write(INVOICE, SERVICE).passes().to_model.matches("Invoice.java:3").count(), 1);
    host.edit(INVOICE, "{}", "{ int total; }").is_silent();
    host.stop().is_silent();
    let findings = shop.archhook(&["check", ".", "--format", "json"]).succeeds().findings();
    assert_eq!(findings, [format!("discouraged-import {INVOICE}:3")]);
    shop.archhook(&["baseline"]).succeeds();
    assert!(!shop.read(BASELINE).contains("Invoice"));
    shop.archhook(&["init"]).succeeds();
    shop.archhook(&["doctor", "gate"]).succeeds();
}
