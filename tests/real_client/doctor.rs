//! What `doctor` calls off really is off.

use serde_json::json;

use crate::rig::Session;
use crate::rig::script::{agent, bash, write};
use crate::support::breakage::{HARMLESS, UNGUARDED, change_settings, healthy};
use crate::support::{INVOICE, SERVICE, Scratch};

pub fn lets_it_through(shop: &Scratch) -> bool {
    Session::new(&shop.root).turn("Add invoices", [write(INVOICE, SERVICE)]).run();
    shop.path(INVOICE).exists()
}

#[test]
fn a_running_session_keeps_its_hooks_when_the_settings_are_spoilt() {
    let shop = healthy();
    let heard = r#"{"hooks": {"ConfigChange": [{"hooks": [{"type": "command", "command": "touch ../heard"}]}]}}"#;
    shop.write(".claude/settings.local.json", heard);
    // The client starts to watch late, and notices a change only once the file has been still for a while.
    let spoil = r#"#!/bin/sh
sed -i '1s/{/{"statusLine": {},/' .claude/settings.json
for _ in $(seq 12); do sleep 4; [ -e ../heard ] && break; echo >> .claude/settings.json; done
sleep 1
"#;
    shop.write("../spoil", spoil);
    let steps = [bash("../spoil"), write(INVOICE, SERVICE), bash("git checkout .claude/settings.json")];
    let outcome = Session::new(&shop.root).turn("Add invoices", steps).run();
    shop.archhook(&["log"]).prints("settings-change");
    outcome.calls[1].refused();
}

#[test]
fn each_breakage_lets_a_forbidden_write_through() {
    assert!(!lets_it_through(&healthy()));
    for breakage in UNGUARDED {
        let shop = healthy();
        (breakage.apply)(&shop);
        assert!(lets_it_through(&shop), "the guard still works after: {}", breakage.cause);
    }
}

#[test]
fn what_leaves_the_gate_green_leaves_the_guard_on() {
    let shop = healthy();
    HARMLESS.iter().for_each(|apply| apply(&shop));
    assert!(!lets_it_through(&shop));
}

#[test]
fn events_without_a_tool_are_held_to_their_matchers() {
    let rows = [
        ("SessionStart", "startup"),
        ("UserPromptExpansion", "design"),
        ("PostToolUseFailure", "Bash"),
        ("SubagentStart", "general-purpose"),
        ("SubagentStop", "general-purpose"),
        ("ConfigChange", "local_settings"),
    ];
    let shop = Scratch::shop(crate::support::CLASSES);
    shop.write(crate::support::SETTINGS, "{}");
    shop.write(".claude/settings.local.json", "{}");
    // The client starts to watch late.
    let change = r#"#!/bin/sh
for n in $(seq 12); do echo "{\"later\": $n}" > .claude/settings.local.json; sleep 4; [ -e ConfigChange-local_settings ] && break; done
exit 3
"#;
    shop.write("../change", change);
    for (event, subject) in rows {
        let group =
            |it| json!({"matcher": it, "hooks": [{"type": "command", "command": format!("touch {event}-{it}")}]});
        change_settings(&shop, |settings| settings["hooks"][event] = json!([group(subject), group("other")]));
    }
    Session::new(&shop.root).turn("/design", [bash("../change"), agent("general-purpose", "Look")]).run();
    for (event, subject) in rows {
        assert_eq!([subject, "other"].map(|it| shop.path(&format!("{event}-{it}")).exists()), [true, false], "{event}");
    }
}
