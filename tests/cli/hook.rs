//! What `hook` answers, above all when something is wrong.

use serde_json::json;

use crate::support::{INVOICE, POLICY, RULES, SERVICE, Scratch};

#[test]
fn only_what_is_new_is_refused() {
    let shop = Scratch::shop(&[(INVOICE, SERVICE)]);
    let host = shop.host();
    host.edit(INVOICE, "Invoice {}", "Invoice { int total; }").is_silent();
    host.edit(INVOICE, "int total", "com.acme.infra.Repo repo").refuses("Invoice.java:6").says("com.acme.infra.Repo");
}

#[test]
fn a_project_without_rules_or_policy_hears_nothing() {
    let plain = Scratch::with(&[]);
    plain.host().write(INVOICE, SERVICE).is_silent();
    plain.host().propose_bash("git push --force").is_silent();
}

#[test]
fn a_broken_guard_file_stops_writes_until_the_person_lets_it_be_repaired() {
    for (file, broken, repaired) in [(RULES, "\nno bar\n", "a|b\n"), (POLICY, "{\n,}", "{}")] {
        let shop = Scratch::shop(&[(file, broken)]);
        let host = shop.host();
        host.write("docs/b.md", "b").refuses(&format!("{file}:2"));
        host.propose_bash("echo b > docs/b.md").refuses(file);
        host.propose_bash("git status").passes();
        host.write(file, repaired).asks(file);
    }
}

#[test]
fn an_unreadable_payload_is_told_and_does_not_block() {
    let shop = Scratch::shop(&[]);
    let run = shop.host().send_raw("{ not json");
    assert!(run.exits(1).json()["systemMessage"].is_string() && run.stderr.lines().count() == 1);
    shop.host().send("EventOfTomorrow", &json!({"prompt": 7})).is_silent();
}

#[test]
fn an_old_binary_says_so() {
    let shop = Scratch::shop(&[(POLICY, r#"{"required_version": "99.0.0"}"#)]);
    shop.host().start().passes().tells_person("99.0.0");
}

#[test]
fn a_worktree_is_its_own_root() {
    let shop = Scratch::shop(&[]);
    shop.sh("git worktree add -q .claude/worktrees/w").succeeds();
    let host = shop.host().in_folder(".claude/worktrees/w");
    host.write(&format!(".claude/worktrees/w/{INVOICE}"), SERVICE).refuses(&format!(" {INVOICE}:3"));
}

#[test]
fn without_arguments_it_answers_an_event_and_never_fails_on_one() {
    let shop = Scratch::shop(&[]);
    let bare = shop.host().mode(&[]);
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": shop.path(INVOICE), "content": SERVICE}});
    bare.send_raw(&bare.payload("PreToolUse", &write).to_string()).succeeds().prints("\"deny\"");
    bare.send_raw(r#"{"toolName": "bash", "toolArgs": "{}"}"#).succeeds().prints("did not check");
    shop.archhook(&[]).exits(1).prints("Usage");
}
