//! Settings that the client would skip, at each checkpoint.

use serde_json::json;

use crate::support::breakage::{change_settings, healthy, set_in_handler};
use crate::support::{SETTINGS, Scratch};

const LOCAL: &str = ".claude/settings.local.json";
const SOUND: &str = r#"{"statusLine": {"type": "command", "command": "pwd"}}"#;
const SKIPPED: &str = r#"{"statusLine": {"command": "s3cr3t"}}"#;

#[test]
fn init_names_the_setting_and_leaves_it() {
    let shop = Scratch::shop(&[(SETTINGS, SKIPPED)]);
    shop.archhook(&["init"]).succeeds().prints("nothing is enforced").prints("`statusLine` needs `type`");
    assert!(shop.read(SETTINGS).contains("s3cr3t"));
    shop.archhook(&["doctor", "gate"]).exits(1).never_prints("s3cr3t").never_prints("not registered");
}

#[test]
fn the_write_is_refused_and_one_beside_an_old_fault_is_not() {
    let shop = Scratch::shop(&[(SETTINGS, SOUND), (LOCAL, SKIPPED)]);
    shop.host().edit(SETTINGS, r#""type": "command", "#, "").refuses("statusLine");
    shop.host().edit(LOCAL, "{\"status", "{\n\"later\": 1, \"status").asks("only a person");
}

#[test]
fn a_session_does_not_load_a_file_that_has_become_one_to_skip() {
    let shop = healthy();
    let host = shop.host();
    let change = |file: &str, content: &str| {
        shop.write(file, content);
        host.send("ConfigChange", &json!({"file_path": shop.path(file)}))
    };
    shop.write("../.claude/settings.json", SKIPPED);
    host.start();
    change(LOCAL, r#"{"later": 1, "theme": 3}"#).is_silent();
    change(LOCAL, SKIPPED).refuses("statusLine");
    change(SETTINGS, &shop.read(SETTINGS).replacen('{', r#"{"cleanupPeriodDays": 0,"#, 1)).refuses("cleanupPeriodDays");
    change("../.claude/settings.json", r#"{"model": 3}"#).is_silent();
    change(".claude/skills/design/SKILL.md", "---\ndescription: Designs.\n---\n").is_silent();
}

#[test]
fn what_costs_only_another_hook_or_a_skill_leaves_the_gate_green() {
    let shop = healthy();
    let other = json!({"hooks": [{"type": "command", "command": "true", "shell": "sh"}]});
    change_settings(&shop, |settings| settings["hooks"]["Stop"].as_array_mut().unwrap().push(other));
    shop.write(".claude/skills/java/design/SKILL.md", &shop.read(".claude/skills/design/SKILL.md"));
    shop.archhook(&["schema", "."]).exits(2);
    shop.archhook(&["doctor", "gate"]).succeeds().prints("shell").prints("java/design");

    set_in_handler(&shop, "Stop", "shell", "sh");
    shop.archhook(&["doctor", "gate"]).exits(1).prints("drops a hook of archhook's");
}
