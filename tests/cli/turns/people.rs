//! The person and other windows are never blamed.

use serde_json::json;

use super::{COMPOSE, ORDER, RED_TEST, built, quietly, shop};
use crate::support::RULES;

#[test]
fn a_question_is_not_held_and_builds_nothing_whatever_others_do() {
    let shop = shop(&[]);
    let (host, other) = (shop.host(), shop.host().session("other"));
    other.prompt("Change it");
    host.prompt("What does it do?");
    shop.sh(&format!("spring {ORDER}")).succeeds();
    host.bash(quietly(&shop, "true")).passes();
    other.edit(ORDER, "lines;", "lines; // RED").passes();
    host.stop().passes().tells_person("Order.java:2");
    assert!(!built(&shop));
    other.stop().refuses(RED_TEST).never_says("springframework");
}

#[test]
fn the_persons_lines_are_not_the_agents_in_a_file_that_both_change() {
    let shop = shop(&[]);
    let host = shop.host();
    for change in ["sed -i s/lines/rows/", "append '// more'"] {
        host.prompt("Change it");
        shop.sh(&format!("git checkout -q . && spring {ORDER}")).succeeds();
        host.bash(&format!("{change} {ORDER}")).passes();
        host.edit(ORDER, "public class", "final class").passes();
        shop.sh(&format!("sed -i '1a import com.acme.infra.Repo;' {ORDER}")).succeeds();
        host.stop().passes();
    }
}

#[test]
fn the_persons_edit_during_a_skill_is_told_once_and_not_held() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/design");
    host.write("docs/b.md", "b").passes();
    shop.sh(&format!("append '# mine' {COMPOSE} {RULES}")).succeeds();
    host.stop().passes().tells_person(COMPOSE).tells_person("forbidden-imports.txt changed");
    host.stop().is_silent();
}

#[test]
fn a_call_that_the_person_denied_claims_nothing() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("Change it");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": format!("sed -i s/a/b/ {ORDER}; ./migrate")}});
    host.send("PreToolUse", &call).is_silent();
    host.send("PermissionRequest", &call).is_silent();
    shop.sh(&format!("spring {ORDER}")).succeeds();
    host.prompt("I did it myself");
    host.stop().is_silent();
}

#[test]
fn a_background_command_is_judged_once_it_has_ended_and_a_server_claims_nothing() {
    for (status, is_held) in [("completed", true), ("running", false)] {
        let shop = shop(&[]);
        let host = shop.host();
        host.prompt("Run it");
        host.tool("Bash", &json!({"command": "./run", "run_in_background": true}), || true).passes();
        shop.sh(&format!("spring {ORDER}")).succeeds();
        let answer = host.send("Stop", &json!({"background_tasks": [{"id": "b", "type": "shell", "status": status}]}));
        assert_eq!(answer.decision == "deny", is_held, "{answer:?}");
    }
}

#[test]
fn an_mcp_tool_answers_for_the_file_that_it_names_unless_it_reads() {
    for (tool, is_held) in [("mcp__ide__replace_text", true), ("mcp__ide__get_file_text", false)] {
        let shop = shop(&[]);
        shop.host().prompt("Change it");
        shop.sh(&format!("append '// RED' {ORDER}")).succeeds();
        shop.host().send("PostToolBatch", &json!({"tool_calls": [{"tool_name": tool, "tool_input": {"path": ORDER}}]}));
        assert_eq!(shop.host().stop().to_model.contains(RED_TEST), is_held, "{tool}");
    }
}

#[test]
fn the_agents_fault_stays_its_own_when_the_person_sorts_edits_or_moves_it() {
    let moved = ORDER.replace("Order", "Purchase");
    for (person, file) in [
        (format!("sed -i -e '2{{h;d}}' -e '/util.List/G' {ORDER}"), "Order.java"),
        (format!("sed -i '2s|$| // why?|' {ORDER}"), "Order.java"),
        (format!("mv {ORDER} {moved}"), "Purchase.java"),
    ] {
        let shop = shop(&[]);
        shop.host().prompt("Change it");
        shop.host().bash(&format!("spring {ORDER}")).passes();
        shop.sh(&person).succeeds();
        shop.host().stop().refuses("stereotype.Service").says(file);
    }
}

#[test]
fn another_windows_prompt_or_git_hides_no_write_of_a_running_script() {
    let shop = shop(&[]);
    let (host, other) = (shop.host(), shop.host().session("other"));
    host.prompt("Generate it");
    host.script(|| {
        host.send("PermissionRequest", &json!({"tool_name": "Bash", "tool_input": {"command": "./helper"}}));
        shop.sh(&format!("spring {ORDER}")).succeeds();
        other.prompt("Fetch");
        other.bash("git fetch; git stash list").passes();
    });
    other.stop().passes();
    host.stop().refuses("Order.java:2");
}

#[test]
fn a_call_whose_end_was_never_heard_is_told_and_not_held() {
    let shop = shop(&[]);
    shop.host().prompt("Generate it");
    shop.host().propose_bash("./generate").passes();
    shop.sh(&format!("spring {ORDER}")).succeeds();
    shop.host().prompt("What does it do?");
    shop.host().stop().passes().tells_person("Order.java:2");
}
