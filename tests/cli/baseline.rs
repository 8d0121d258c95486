//! `baseline`

use crate::support::{INVOICE, SERVICE, Scratch};

const BASELINE: &str = ".claude/boundary-baseline.json";
const RECEIPT: &str = "src/main/java/com/acme/domain/Receipt.java";

fn accepted() -> Scratch {
    let shop = Scratch::shop(&[(INVOICE, &SERVICE.replace("{}", "{\n  int net;\n  int tax;\n  int gross;\n}"))]);
    shop.archhook(&["baseline"]).succeeds().prints("1 violation");
    shop
}

#[test]
fn an_entry_survives_edits_and_a_move() {
    let shop = accepted();
    shop.write(INVOICE, &format!("// Moved down\n{}", shop.read(INVOICE)));
    shop.archhook(&["check", "."]).succeeds().prints("1 violation in the baseline");
    shop.sh(&format!("mkdir -p billing && git mv {INVOICE} billing/")).succeeds();
    shop.archhook(&["check", "."]).succeeds();
    shop.archhook(&["check", ".", "--accepted"]).succeeds().prints("billing/Invoice.java:4");
}

#[test]
fn a_new_violation_fails_and_takes_a_flag_to_accept() {
    let shop = accepted();
    shop.write(RECEIPT, &SERVICE.replace("Invoice", "Receipt"));
    assert_eq!(
        shop.archhook(&["check", ".", "--format", "json"]).findings(),
        [format!("forbidden-import {RECEIPT}:3")]
    );
    shop.archhook(&["baseline"]).exits(2).prints("--grow");
    assert!(!shop.read(BASELINE).contains("Receipt"));
    shop.archhook(&["baseline", "--grow"]).succeeds();
    shop.archhook(&["check", "."]).succeeds();
}

#[test]
fn a_fixed_violation_is_reported_as_stale_and_then_dropped() {
    let shop = accepted();
    shop.write(INVOICE, "package com.acme.domain;\n\nclass Invoice {}\n");
    shop.archhook(&["check", "."]).succeeds().prints("1 warning").prints(BASELINE);
    shop.archhook(&["baseline"]).succeeds().prints("1 removed");
    shop.host().write(INVOICE, SERVICE).refuses("framework-free");
}

#[test]
fn entries_outside_a_sparse_checkout_stay_and_pass_to_no_namesake() {
    let shop = accepted();
    let stored = shop.read(BASELINE);
    shop.sh("git add -A && git commit -qm accepted && git sparse-checkout set .claude docs").succeeds();
    shop.archhook(&["baseline"]).succeeds().prints("0 removed").prints("Kept 1 violation");
    shop.write("docs/Invoice.java", SERVICE);
    shop.archhook(&["baseline"]).exits(2);
    assert_eq!(shop.read(BASELINE), stored);
}

#[test]
fn entries_in_a_submodule_stay_while_it_is_not_initialised() {
    let shop = Scratch::shop(&[]);
    shop.write("../lib/Invoice.java", SERVICE);
    shop.sh("cd ../lib && git init -q && git add -A && git commit -qm lib").succeeds();
    shop.sh("git -c protocol.file.allow=always submodule add -q ~/lib lib && git commit -qm lib").succeeds();
    shop.sh("archhook baseline && git submodule deinit -q lib && archhook baseline").prints("Kept 1 violation");
    assert!(shop.read(BASELINE).contains("lib/Invoice.java"));
    shop.sh("git submodule update -q --init && rm lib/Invoice.java && archhook baseline").prints("1 removed");
}

#[test]
fn a_file_that_cannot_be_read_keeps_its_entry_while_others_are_dropped() {
    let shop = accepted();
    shop.write(RECEIPT, &SERVICE.replace("Invoice", "Receipt"));
    shop.sh(&format!("archhook baseline --grow && rm {RECEIPT} && truncate -s 65M {INVOICE}")).succeeds();
    shop.archhook(&["baseline"]).exits(1).prints("1 removed").prints("cannot be checked");
    assert!(shop.read(BASELINE).contains("Invoice") && !shop.read(BASELINE).contains("Receipt"));
}

#[test]
fn a_conflict_is_resolved_in_any_layout_unless_a_side_cannot_be_read() {
    let shop = accepted();
    let stored = shop.read(BASELINE);
    let spread = format!("{:#}\n", serde_json::from_str::<serde_json::Value>(&stored).unwrap());
    let conflict = |theirs: &str| format!("<<<<<<< HEAD\n{spread}||||||| base\n=======\n{theirs}\n>>>>>>> theirs\n");
    shop.write(BASELINE, &conflict("{\"version\": "));
    shop.archhook(&["baseline"]).exits(1).prints("nothing was changed");
    assert_eq!(shop.read(BASELINE), conflict("{\"version\": "));
    shop.write(BASELINE, &conflict(r#"{"version": 1, "accepted": []}"#));
    shop.archhook(&["baseline"]).succeeds();
    assert_eq!(shop.read(BASELINE), stored);
}
