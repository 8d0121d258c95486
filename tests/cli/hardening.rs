//! Crowds, damage, odd names and huge inputs.

use serde_json::json;

use crate::support::{CLASSES, INVOICE, SERVICE, Scratch};

#[test]
fn fifty_hooks_at_once_lose_no_admission() {
    let shop = Scratch::shop(CLASSES);
    shop.archhook(&["audit", "enable"]).succeeds();
    let host = shop.host();
    host.prompt("/design");
    let tester = host.agent("tester");
    tester.start();
    std::thread::scope(|scope| {
        for number in 0..50 {
            let tester = &tester;
            scope.spawn(move || tester.write(&format!("src/test/{number}.txt"), "t").is_silent());
        }
    });
    tester.stop().is_silent();
    host.stop().is_silent();
    host.send("SessionEnd", &json!({})).is_silent();
    assert!(shop.read(".claude/audit-usage/history.jsonl").contains(r#""files":"50""#));
}

#[test]
fn damaged_state_is_told_and_never_blocks() {
    let shop = Scratch::shop(CLASSES);
    let host = shop.host();
    host.prompt("/design");
    shop.sh("find .git/archhook -name '*.json' -exec truncate -s 9 {} +").succeeds();
    host.write("docs/b.md", "b").passes().tells_person("damaged");
    host.stop().passes();
    host.prompt("/design");
    host.write("pom.xml", "x").refuses("territory");
}

#[test]
fn a_held_index_lock_is_neither_waited_for_nor_taken() {
    let shop = Scratch::shop(CLASSES);
    shop.write(".git/index.lock", "held");
    let host = shop.host();
    host.prompt("/design");
    host.bash("awk 'BEGIN { print 1 > \"stray.txt\" }'");
    host.stop().refuses("stray.txt");
    assert_eq!(shop.read(".git/index.lock"), "held");
}

#[test]
fn an_id_is_never_a_path() {
    let shop = Scratch::shop(CLASSES);
    shop.archhook(&["audit", "enable"]).succeeds();
    let host = shop.host().session("../../../escaped");
    host.prompt("/design");
    host.agent("../../../escaped").start().is_silent();
    host.write("pom.xml", "x").refuses("territory");
    assert_eq!(shop.sh("find .. -name '*escaped*'").stdout, "");
}

#[test]
fn odd_names_and_a_submodule_are_swept_and_restored() {
    let shop = Scratch::shop(CLASSES);
    let add = "git init -q ../lib && git -C ../lib commit -q --allow-empty -m l && \
               git -c protocol.file.allow=always submodule -q add \"$HOME/lib\" lib && git commit -qm lib";
    shop.sh(add).succeeds();
    let host = shop.host();
    host.prompt("/design");
    host.bash("ls").passes();
    host.stop().is_silent();
    let names = ["größe.txt", "a \"b\".txt", "-rf", "new\nline", "*"];
    host.script(|| names.iter().for_each(|name| shop.write(name, "x")));
    host.stop().refuses("größe.txt");
    host.bash("archhook guard restore").passes();
    assert!(names.iter().all(|name| !shop.path(name).exists()) && shop.path("docker-compose.yml").exists());
}

#[test]
fn large_ordinary_inputs_are_judged_and_absurd_ones_name_their_limit() {
    let shop = Scratch::shop(&[]);
    let host = shop.host();
    host.write(INVOICE, &format!("{SERVICE}{}", "class Generated { int field = 1; }\n".repeat(150_000))).refuses(":3");
    host.propose_bash(&format!("cat > docs/b.md <<'END'\n{}END", "it's (prose) `here`\n".repeat(5000))).is_silent();
    for absurd in ["$(".repeat(50_000), format!("echo {}", "{a,b}".repeat(40)), "{ ".repeat(50_000)] {
        host.propose_bash(&absurd).refuses("limit");
    }
}
