//! What `doctor` calls off really is off.

use crate::rig::Session;
use crate::rig::script::{bash, write};
use crate::support::breakage::{UNGUARDED, healthy};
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
