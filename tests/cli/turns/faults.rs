//! One failure silences nothing else, and state stays whole and within its bound.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use super::{COMPOSE, ORDER, RED_TEST, quietly, shop};
use crate::support::{ARCHHOOK, POLICY, RULES, Scratch};

#[test]
fn a_file_that_cannot_be_judged_is_told_and_hides_no_other() {
    let shop = shop(&[]);
    shop.host().prompt("/implement");
    let odd = "cd src/main/java/com/acme/domain && truncate -s 65M Big.java && ln -s Loop.java Loop.java";
    shop.host().bash(quietly(&shop, &format!("spring {ORDER} && append x {COMPOSE} && {odd}"))).passes();
    let answer = shop.host().stop();
    answer
        .refuses("Order.java:2")
        .says(COMPOSE)
        .never_says("Big.java")
        .tells_person("Big.java")
        .tells_person("Loop.java");
}

#[test]
fn what_last_parsed_stands_in_for_a_broken_policy_and_rules() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/implement");
    shop.sh(&format!("append '<<<<<<< HEAD' {POLICY} {RULES} && append a token.txt")).succeeds();
    host.propose_bash("cat token.txt").refuses("is a secret");
    host.bash(quietly(&shop, &format!("spring {ORDER} && append '// RED' {ORDER} {COMPOSE}"))).passes();
    host.stop().refuses("Order.java:2").says(COMPOSE).says(RED_TEST).tells_person("last good version");
}

#[test]
fn a_hook_that_is_killed_in_mid_write_leaves_state_that_still_holds() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/design");
    host.bash(&format!("append '# stray' {COMPOSE}")).passes();
    let message = host.payload("UserPromptSubmit", &json!({"prompt": "<channel a>"})).to_string();
    for round in 0..40 {
        (0..50).for_each(|file| shop.write(&format!("docs/{file}.md"), &format!("{file} {round}")));
        let mut hook = shop.command(ARCHHOOK).arg("hook").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(message.as_bytes()).unwrap();
        std::thread::sleep(Duration::from_millis(round * 2));
        hook.kill().and_then(|()| hook.wait()).unwrap();
    }
    // What a kill leaves at worst: half a memo, and half a copy.
    let tear = r#"cd .git/archhook/trees/* && printf '\n[{"secs' >> memos.jsonl && printf ha > copies/0123"#;
    shop.sh(tear).succeeds();
    host.write("docs/b.md", "b").is_silent();
    assert_eq!(host.stop().refuses(COMPOSE).to_person, "");
    host.bash("archhook guard restore").passes();
    assert_eq!(shop.read(COMPOSE), "services: {}\n");
}

/// With a file size limit of nothing, every write to a file fails as on a full disk.
fn on_full_disk(shop: &Scratch, arguments: &str, stdin: &str) -> crate::support::Run {
    let script = format!("trap '' XFSZ; ulimit -f 0; archhook {arguments}");
    Scratch::run(shop.command("bash").args(["-c", &script]), stdin)
}

#[test]
fn a_full_disk_is_told_blocks_nothing_for_ever_and_loses_nothing() {
    let shop = shop(&[]);
    let host = shop.host();
    host.prompt("/design");
    host.bash(&format!("append '# stray' {COMPOSE}")).passes();
    let hook = |name, fields| on_full_disk(&shop, "hook", &host.payload(name, &fields).to_string());
    let writing = |file| json!({"tool_name": "Write", "tool_input": {"file_path": shop.path(file), "content": "x"}});
    hook("PreToolUse", writing("pom.xml")).succeeds().prints("outside its territory");
    hook("PreToolUse", writing("docs/b.md")).succeeds().prints("could not check").never_prints("deny");
    hook("Stop", json!({})).succeeds().prints("could not check").never_prints("\"block\"");
    on_full_disk(&shop, "guard restore", "").exits(1);
    assert_eq!(shop.read(COMPOSE), "services: {}\n# stray\n");
    host.stop().refuses(COMPOSE);
}

#[test]
fn state_stays_under_its_bound_and_a_tracked_file_keeps_its_copy() {
    let shop = shop(&[]);
    shop.sh(&format!(
        "append '# mine' {COMPOSE} && mkdir data && for n in 1 2 3 4 5 6; do truncate -s 2${{n}}M data/$n; done"
    ));
    let host = shop.host();
    host.prompt("/design");
    host.bash(quietly(&shop, &format!("append x {COMPOSE} data/6"))).passes();
    host.stop().refuses(COMPOSE).says("data/6");
    shop.archhook(&["guard", "restore"]).exits(1).prints("Restored docker-compose.yml").prints("left data/6");
    let megabytes: u32 = shop.sh("du -sm --apparent-size .git/archhook | cut -f1").stdout.trim().parse().unwrap();
    assert!(megabytes < 50, "{megabytes} MB");
}
