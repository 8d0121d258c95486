//! Work stays owed until it is judged, and only a person's prompt ends a phase.

use serde_json::json;

use super::{COMPOSE, ORDER, RED_TEST, built, shop};

#[test]
fn an_interrupted_turn_is_judged_at_the_next_stop_and_then_no_more() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/implement");
    host.bash(&format!("append '// RED' {ORDER} {COMPOSE}")).passes();
    shop.sh("append mine notes.txt").succeeds();
    host.prompt("Wait");
    host.stop().refuses(RED_TEST).says("/implement").says(COMPOSE).never_says("notes.txt");
    host.give_up().passes().tells_person("still red");
    host.prompt("A question");
    host.stop().is_silent();
}

#[test]
fn a_message_ends_neither_the_phase_nor_the_turn() {
    let tagged =
        ["<agent-message from=\"a\">", "<teammate-message id=\"a\">", "<cross-session-message>", "<channel a>"];
    let messages =
        tagged.iter().map(|text| json!({"prompt": text})).chain([json!({"prompt": "Go on", "source": "system"})]);
    for message in messages {
        let shop = shop(&[]);
        let host = shop.host();
        host.prompt("/implement");
        host.edit(ORDER, "lines;", "lines; // RED").passes();
        host.send("UserPromptSubmit", &message).is_silent();
        host.write(COMPOSE, "x").refuses("outside its territory");
        host.stop().refuses(RED_TEST);
    }
}

#[test]
fn a_person_may_type_what_looks_like_a_message() {
    let typed = [json!({"prompt": "<channel a> is odd", "source": "user"}), json!({"prompt": "<channels> is wrong"})];
    for prompt in typed {
        let shop = shop(&[]);
        shop.host().prompt("/design");
        shop.host().send("UserPromptSubmit", &prompt);
        shop.host().write(COMPOSE, "services: {a: {image: b}}\n").is_silent();
    }
}

#[test]
fn a_background_agents_work_between_two_prompts_is_judged() {
    let shop = shop(&[]);
    let (host, coder) = (shop.host(), shop.host().agent("coder"));
    host.prompt("Delegate");
    coder.start();
    host.send("Stop", &json!({"background_tasks": [{"id": "w", "type": "workflow", "status": "running"}]})).is_silent();
    coder.bash(&format!("append '// RED' {ORDER} {COMPOSE}")).passes();
    host.prompt("Done yet?");
    coder.stop().refuses(COMPOSE);
    coder.bash("archhook guard restore").passes();
    host.send("Stop", &json!({"background_tasks": [{"id": "w", "type": "workflow", "status": "running"}]})).passes();
    assert!(!built(&shop));
    coder.stop().is_silent();
    host.prompt("And now?");
    host.stop().refuses(RED_TEST);
}

#[test]
fn an_edit_that_was_taken_back_costs_no_build() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("Try it");
    host.edit(ORDER, "lines;", "lines; // RED").passes();
    host.bash(&format!("git checkout -q {ORDER}")).passes();
    host.stop().is_silent();
    assert!(!built(&shop));
}

#[test]
fn what_a_command_removed_by_pattern_is_tested() {
    let shop = shop(&[]);
    shop.host().prompt("Clean up");
    shop.host().bash("find src -name 'Repo*' -delete").passes();
    shop.host().stop().is_silent();
    assert!(built(&shop));
}

#[test]
fn an_interrupted_edit_is_tested_after_a_prompt_and_after_clear() {
    for session in ["session-1", "after-clear"] {
        let shop = shop(&[]);
        shop.host().prompt("Change it");
        shop.host().edit(ORDER, "lines;", "lines; // RED").passes();
        if session == "after-clear" {
            shop.host().send("SessionEnd", &json!({"reason": "clear"})).is_silent();
        }
        shop.host().session(session).prompt("Something else");
        shop.host().session(session).stop().refuses(RED_TEST);
    }
}
