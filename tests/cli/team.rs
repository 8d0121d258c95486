//! The briefing, the words of a refusal, `pause` and `log`.

use serde_json::json;

use crate::support::breakage::healthy;
use crate::support::{CLASSES, INVOICE, RULES, SERVICE, Scratch};

#[test]
fn whoever_writes_code_is_told_the_rules_first() {
    let agent = |name: &str, more: &str| format!("---\nname: {name}\ndescription: Use it.\n{more}\n---\n");
    let (reader, writer) = (agent("reader", "tools: Read, Grep"), agent("writer", "tools:\n  - Read\n  - Edit"));
    let shop =
        Scratch::shop(&[CLASSES, &[(".claude/agents/a.md", &reader), (".claude/agents/b.md", &writer)]].concat());
    let host = shop.host();
    host.start().says("..domain.. may not use org.springframework. com.acme.infra.").says("archhook rules");
    host.send("SessionStart", &json!({"source": "compact"})).says("com.acme.infra.");
    host.agent("writer").start().says("com.acme.infra.");
    host.agent("general-purpose").start().says("com.acme.infra.");
    host.agent("tester").start().says("It may write: src/test/**");
    host.agent("reader").start().is_silent();
    host.agent("Explore").start().is_silent();
}

#[test]
fn a_refusal_states_a_rule_once_and_advises_by_its_kind() {
    let shop = Scratch::shop(&[]);
    let refusal =
        |imports: &str| shop.host().write(INVOICE, &format!("package com.acme.domain;\n{imports}class Invoice {{}}\n"));
    let of_library = refusal("import org.springframework.a.A;\nimport org.springframework.b.B;\n");
    of_library.refuses("Invoice.java:2").says("Invoice.java:3").says("Do without it").never_says("Reach that class");
    assert_eq!(of_library.to_model.matches("The domain is framework-free").count(), 1);
    refusal("import com.acme.infra.Repo;\n").refuses("Reach that class").never_says("Do without it");
    shop.write(RULES, "# Spring Modulith: no cycles\ncom.acme.domain..|com.acme.infra.\n");
    refusal("import com.acme.infra.Repo;\n").refuses("other module exposes").never_says("Reach that class");
}

#[test]
fn a_pause_holds_in_one_checkout_for_the_hooks_alone_and_is_announced() {
    let shop = healthy();
    shop.sh("git worktree add -q ../tree && archhook pause 30m && test -z \"$(git status --porcelain)\"").succeeds();
    let host = shop.host();
    host.start().tells_person("paused for another 30 min");
    host.prompt("/design it");
    host.write(INVOICE, SERVICE).passes();
    host.stop().passes().tells_person("paused");
    shop.archhook(&["check"]).exits(2);
    let elsewhere = shop.host().session("other").env("CLAUDE_PROJECT_DIR", &shop.path("../tree").to_string_lossy());
    let write = json!({"file_path": shop.path("../tree").join(INVOICE), "content": SERVICE});
    elsewhere.in_folder("../tree").propose("Write", &write).refuses("springframework");
    std::fs::remove_file(shop.path(INVOICE)).unwrap();
    shop.archhook(&["doctor", "gate"]).succeeds().prints("paused here");

    // The prompt that ends the design run is heard all the same.
    host.prompt("Now build");
    shop.archhook(&["resume"]).succeeds().prints("on again");
    host.write("pom.xml", "<project/>").passes();
    host.write(INVOICE, SERVICE).refuses("springframework");
}

#[test]
fn a_pause_ends_by_itself_and_nobody_is_held_for_what_it_let_through() {
    let shop = healthy();
    let host = shop.host();
    host.prompt("Go");
    host.script(|| _ = shop.archhook(&["pause", "5m"]).succeeds());
    host.write(INVOICE, SERVICE).passes();
    shop.archhook(&["pause", "1ms"]).succeeds();
    std::thread::sleep(std::time::Duration::from_millis(30));
    host.write(&INVOICE.replace("Invoice", "Bill"), &SERVICE.replace("Invoice", "Bill { int a; int b; } class C"))
        .refuses("Bill");
    host.stop().passes();
    host.propose_bash("archhook pause 5m").asks("archhook pause");
    host.propose_bash("archhook resume").passes();
    for (wrong, cause) in [("5", "90s"), ("0s", "90s"), ("8d", "a week")] {
        shop.archhook(&["pause", wrong]).exits(1).prints(cause);
    }
}

#[test]
fn a_pause_does_not_reach_into_another_checkout() {
    let shop = healthy();
    shop.sh("git worktree add -q ../tree -b side && git clone -q . ../clone && archhook pause").succeeds();
    let host = shop.host();
    host.prompt("Go");
    for other in ["../tree", "../clone"] {
        host.write(&format!("{other}/{INVOICE}"), SERVICE).refuses("springframework");
        host.propose_bash(&format!("echo '{SERVICE}' > {other}/{INVOICE}")).refuses("springframework");
    }
    assert_eq!(shop.archhook(&["log", "--format", "json"]).json()["entries"][0]["branch"], "side");
    host.write(INVOICE, SERVICE).passes();
    host.in_folder("../tree").script(|| shop.write(&format!("../tree/{INVOICE}"), SERVICE));
    assert_eq!(host.stop().refuses("Invoice.java").to_model.matches("Invoice.java").count(), 1);

    shop.sh(&format!("rm {INVOICE} && archhook resume && cd ../tree && archhook pause")).succeeds();
    host.in_folder("../tree").write(INVOICE, SERVICE).refuses("springframework");
    host.write(&format!("../tree/{}", INVOICE.replace("Invoice", "Bill")), SERVICE).passes();
    host.stop().passes();
}

#[test]
fn the_agent_asks_before_it_loosens_the_guard_by_any_name_and_in_a_pause_too() {
    let shop = healthy();
    let host = shop.host();
    for program in [
        "$(which archhook)",
        "\"$(command -v archhook)\"",
        "npx -y archhook@latest",
        "npm exec archhook --",
        "npm exec -- archhook",
        "./archhook-0.1.0",
    ] {
        host.propose_bash(&format!("{program} pause")).asks("archhook pause");
        host.propose_bash(&format!("{program} doctor")).passes();
    }
    shop.archhook(&["pause"]).succeeds();
    host.propose_bash("archhook pause 168h").asks("archhook pause");
    host.propose_bash("archhook uninstall").asks("archhook uninstall");
    host.propose_bash("archhook resume; git push -f").passes();
    shop.archhook(&["log"]).prints("archhook uninstall");
}

#[test]
fn a_key_that_is_not_one_persons_to_set_is_reported() {
    let shop = healthy();
    shop.write(".claude/archhook.local.json", r#"{"$schema": "x", "guard": {}, "tests": {}}"#);
    shop.archhook(&["schema", "."]).succeeds().prints("ignores `guard` here").prints("1 warning");
    shop.host().start().tells_person("archhook pause");
    shop.write(".claude/archhook.local.json", r#"{"tests": {"enabled": true, "skip": true, "$comment": "x"}}"#);
    shop.archhook(&["schema", "."]).succeeds().prints("ignores `skip`").prints("1 warning");
    shop.host().start().tells_person("`tests` takes only enabled");
}

#[test]
fn the_log_has_each_refusal_question_and_hold_and_no_secret() {
    let shop = Scratch::shop(CLASSES);
    let host = shop.host();
    host.prompt("Go");
    host.write("docs/b.md", "b").passes();
    shop.archhook(&["log"]).succeeds().prints("Nothing was refused");
    host.write(INVOICE, SERVICE).refuses("Invoice");
    host.agent("tester").write("docs/\u{1b}c.md", "c").refuses("territory");
    host.propose_bash("git push -f https://me:hunter2@example.com/a.git").refuses("force");
    host.propose_bash("archhook baseline").asks("baseline");
    host.script(|| shop.write(INVOICE, SERVICE));
    host.stop().refuses("Invoice");

    let log = shop.archhook(&["log", "--since", "1h", "--format", "json"]).succeeds().never_prints("hunter2").json();
    let field = |name: &str| log["entries"].as_array().unwrap().iter().map(|it| it[name].clone()).collect::<Vec<_>>();
    assert_eq!(field("outcome"), ["refused", "refused", "refused", "asked", "held"]);
    assert_eq!(
        (&field("agent")[1], &field("branch")[0], &field("file")[4]),
        (&json!("tester"), &json!("main"), &json!(INVOICE))
    );
    assert_eq!(field("name")[0], "org.springframework.stereotype.Service");
    let rule = "forbidden-import: ..domain..|org.springframework.";
    assert_eq!(log["by_rule"][0], json!({"rule": rule, "refused": 1, "asked": 0, "held": 1}));
    shop.archhook(&["log"]).succeeds().prints("refused tester on main: territory: testing").prints("docs/\u{fffd}c.md");
}

#[test]
fn the_log_is_bounded_and_outlasts_damage() {
    let shop = Scratch::shop(&[]);
    let old = format!("\n{}", json!({"time": 1, "outcome": "held", "rule": "tests"}));
    for _ in 0..3 {
        shop.write(".git/archhook/log.jsonl", &format!("{}\n{{\"ti", old.repeat((1 << 20) / old.len())));
        shop.host().write(INVOICE, SERVICE).refuses("Invoice");
    }
    assert!(
        shop.read(".git/archhook/log.jsonl").len() < 1000 && shop.read(".git/archhook/log.old.jsonl").len() < 2 << 20
    );
    shop.archhook(&["log", "--since", "7d"])
        .succeeds()
        .prints("Invoice.java")
        .prints("1 line of the log")
        .never_prints("tests");
}
