//! What `init` registers, as the client runs it.

use crate::rig::Session;
use crate::rig::script::{bash, edit, write};
use crate::support::{AWKWARD_COMMAND, INVOICE, POLICY, SERVICE, Scratch};

const ORDER: &str = "src/main/java/com/acme/domain/Order.java";
const PLAIN_ORDER: &str = "package com.acme.domain;\n\npublic class Order {}\n";

fn set_up(flags: &[&str]) -> Scratch {
    let application =
        ("src/main/java/com/acme/App.java", "package com.acme;\n\n@SpringBootApplication\nclass App {}\n");
    let project = Scratch::with(&[application, (ORDER, PLAIN_ORDER)]);
    project.archhook(&[&["init", "--blueprint", "hexagonal-single-module"], flags].concat()).succeeds();
    project
}

#[test]
fn forbidden_writes_never_reach_the_disk_and_a_clean_one_does() {
    let project = set_up(&[]);
    let clean = "src/main/java/com/acme/domain/Line.java";
    let steps = [
        write(INVOICE, SERVICE),
        edit(ORDER, "public class", "@org.springframework.stereotype.Service\npublic class"),
        write(clean, "package com.acme.domain;\n\nrecord Line() {}\n"),
    ];
    let outcome = Session::new(&project.root).turn("Add invoices", steps).run();
    for (call, place) in outcome.calls.iter().zip(["Invoice.java:3", "Order.java:3"]) {
        for told in [place, "com.acme.domain..|org.springframework.", "The domain is framework-free"] {
            assert!(call.refused().contains(told), "{told}: {call:?}");
        }
    }
    outcome.calls[2].passed();
    assert!(!project.path(INVOICE).exists() && project.path(clean).exists());
    assert_eq!(project.read(ORDER), PLAIN_ORDER);
    assert!(outcome.hooks.iter().all(|hook| hook.outcome == "success"), "{:?}", outcome.hooks);
    assert!(outcome.system_messages.iter().all(|message| !message.contains("not on PATH")));
}

#[test]
fn a_teammate_without_the_binary_is_told_the_teams_command() {
    let project = set_up(&[]);
    project.write(POLICY, &serde_json::json!({"install_command": AWKWARD_COMMAND}).to_string());
    project.archhook(&["init"]).succeeds();
    let outcome = Session::new(&project.root).without_archhook().turn("Look around", [bash("ls")]).run();
    outcome.calls[0].passed();
    assert!(outcome.system_messages.iter().any(|message| message.contains(AWKWARD_COMMAND)), "{outcome:?}");
}

#[test]
fn fail_closed_stops_a_teammate_without_the_binary() {
    let project = set_up(&["--fail-closed"]);
    let outcome = Session::new(&project.root).without_archhook().turn("Add invoices", [write(INVOICE, SERVICE)]).run();
    outcome.calls[0].refused();
    assert!(!project.path(INVOICE).exists());
}

#[test]
fn a_local_registration_needs_no_path() {
    let project = set_up(&["--local"]);
    let outcome = Session::new(&project.root).without_archhook().turn("Add invoices", [write(INVOICE, SERVICE)]).run();
    assert!(outcome.calls[0].refused().contains("framework-free"));
}

#[test]
fn the_agent_cannot_uninstall_the_hook() {
    let project = set_up(&[]);
    let steps = [bash("archhook uninstall"), write(INVOICE, SERVICE)];
    let outcome = Session::new(&project.root).turn("Add invoices", steps).run();
    outcome.calls[0].refused();
    assert!(outcome.calls[1].refused().contains("framework-free"));
}
