//! The named modes, each registered on its own as Nerviz's were: a refusal is exit 2.

use serde_json::json;

use crate::support::{CLASSES, Host, INVOICE, SERVICE, Scratch};
use crate::turns::{ORDER, built, shop};

fn write(host: &Host<'_>, shop: &Scratch, file: &str, content: &str) -> crate::support::Answer {
    host.propose("Write", &json!({"file_path": shop.path(file), "content": content}))
}

#[test]
fn guard_holds_a_phase_from_its_prompt_to_its_sweep() {
    let shop = Scratch::shop(CLASSES);
    let mode = |action| shop.host().mode(&["guard", action]);
    mode("prompt").prompt("/design").is_silent();
    mode("call").propose("Skill", &json!({"skill": "builder"})).refuses("design run");
    write(&mode("write"), &shop, "pom.xml", "x").refuses("outside its territory");
    mode("bash").propose_bash("git push -f").refuses("force push");

    // No event follows these writes.
    write(&mode("write").agent("tester"), &shop, "src/test/a.txt", "a").is_silent();
    shop.write("src/test/a.txt", "a");
    mode("sweep").stop().is_silent();
    mode("bash").propose_bash("git fetch").is_silent();
    mode("bash").propose_bash("./helper").is_silent();
    shop.write("stray.txt", "a");
    mode("sweep").stop().refuses("stray.txt (new)").never_says("a.txt");
    shop.archhook(&["guard", "restore"]).succeeds().prints("Removed stray.txt");
    mode("sweep").stop().is_silent();
}

#[test]
fn check_and_schema_judge_a_write_before_or_after_it() {
    let shop = Scratch::shop(&[]);
    let typo = "---\ndescription: Ships it. Use when asked to.\nmodle: sonnet\n---\n";
    for (mode, file, content, fault) in
        [("check", INVOICE, SERVICE, "Invoice.java:3"), ("schema", ".claude/skills/ship/SKILL.md", typo, "modle")]
    {
        let host = shop.host().mode(&[mode]);
        write(&host, &shop, file, content).refuses(fault);
        shop.write(file, content);
        let mut call = json!({"tool_name": "Write", "tool_input": {"file_path": shop.path(file), "content": content}});
        host.send("PostToolUse", &call).refuses("just written").says(fault);
        call["tool_response"] = json!({"originalFile": content});
        host.send("PostToolUse", &call).is_silent();
    }
    shop.host().mode(&["schema"]).stop().refuses("modle");
}

#[test]
fn tests_alone_judges_what_differs_from_head_and_waits_for_a_writer() {
    let shop = shop(&[]);
    let tests = shop.host().mode(&["tests"]);
    tests.stop().is_silent();
    shop.sh(&format!("echo '// RED' >> {ORDER}")).succeeds();
    shop.host().agent("coder").mode(&["tests", "agent-start"]).start().is_silent();
    tests.send("Stop", &json!({})).passes().tells_person("subagent");
    assert!(!built(&shop));
    shop.host().agent("coder").mode(&["tests", "agent-end"]).stop().is_silent();
    tests.send("Stop", &json!({})).refuses("OrderTest.total");
}

#[test]
fn one_modes_pass_does_not_settle_what_another_holds() {
    let shop = shop(&[]);
    let mode = |args: &[&str]| shop.host().mode(args);
    mode(&["guard", "prompt"]).prompt("Change it");
    shop.sh(&format!("echo '// RED' >> {ORDER}")).succeeds();
    mode(&["guard", "sweep"]).stop().passes();
    mode(&["tests"]).stop().refuses("OrderTest.total");
    mode(&["guard", "prompt"]).prompt("Wait");
    mode(&["guard", "sweep"]).stop().passes();
    mode(&["tests"]).stop().refuses("OrderTest.total");
}

#[test]
fn format_runs_the_formatter_on_the_written_file_and_no_tests() {
    let pom = "<project><artifactId>shop</artifactId><build><plugins><plugin>\
               <artifactId>spotless-maven-plugin</artifactId></plugin></plugins></build></project>";
    let shop = shop(&[("pom.xml", pom)]);
    let call = json!({"tool_name": "Edit", "tool_input": {"file_path": shop.path(ORDER)}});
    shop.host().mode(&["format"]).send("PostToolUse", &call).is_silent();
    let builds = shop.read("../builds");
    assert!(builds.lines().count() == 1 && builds.contains("spotless:apply") && builds.contains("Order"), "{builds}");
}
