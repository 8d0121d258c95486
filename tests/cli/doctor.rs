//! `doctor` and `doctor gate`

use serde_json::json;

use crate::support::breakage::{
    HARMLESS, SKIPPED_WITH_OUR_NAME, UNGUARDED, change_settings, healthy, set_in_handler, set_matcher,
};
use crate::support::{INVOICE, POLICY, RULES, SERVICE, SETTINGS, Scratch};

/// The label of the line that turns red, what it must say, and how the project is broken.
type Row = (&'static str, &'static str, fn(&Scratch));

const OTHERS: &[Row] = &[
    ("Hooks", "not registered", |shop| shop.write(SETTINGS, "{}")),
    ("Hooks", "test budget", |shop| set_in_handler(shop, "Stop", "timeout", 60)),
    // In the real client this is a race, which the hook nearly always loses.
    ("Hooks", "\"timeout\" silences", |shop| set_in_handler(shop, "PreToolUse", "timeout", 0.001)),
    ("Hooks", "git ignores", |shop| drop(shop.sh("echo .claude >> .gitignore && git rm -rq --cached .claude"))),
    ("Hooks", "leaves out Bash", |shop| set_matcher(shop, "PreToolUse", "Write|Edit|NotebookEdit")),
    ("Hooks", "leaves out project_settings", |shop| set_matcher(shop, "ConfigChange", "skills")),
    ("Hooks", "leaves out general-purpose", |shop| set_matcher(shop, "SubagentStop", "nobody")),
    ("Hooks", "skips .claude/settings.local.json", |shop| {
        shop.write(".claude/settings.local.json", &format!("// Mine\n{}", shop.read(SETTINGS)));
        shop.write(SETTINGS, "{}");
    }),
    ("Hooks", "twice", |shop| {
        let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "archhook hook"}]}]}});
        shop.write("../.claude/settings.json", &hooks.to_string());
    }),
    ("Version", "99.0.0", |shop| shop.write(POLICY, r#"{"required_version": "99.0.0"}"#)),
    ("Boundaries", "no rule", |shop| shop.write(RULES, "# Later\n")),
    ("Boundaries", "No rule selects", |shop| shop.write(RULES, "com.acme.domian..|lombok.\n")),
    ("Boundaries", "no `|`", |shop| shop.write(RULES, "domain lombok.\n")),
    ("Boundary violations", "Invoice.java", |shop| shop.write(INVOICE, SERVICE)),
    ("Schema", "model", |shop| shop.write(".claude/skills/design/SKILL.md", "---\nmodle: opus\n---\n")),
    ("MCP", "url", |shop| shop.write(".mcp.json", r#"{"mcpServers": {"a": {"type": "http"}}}"#)),
    ("Personal overrides", "archhook.local.json", |shop| shop.write(".claude/archhook.local.json", "{")),
    ("Gate", "no line", |shop| shop.write(POLICY, r#"{"doctor": {"gate": {"labels": []}}}"#)),
    ("Gate", "\"Hooks\"", |shop| shop.write(POLICY, r#"{"doctor": {"gate": {"labels": ["Hoks"]}}}"#)),
    ("Audit overrides", "nobody", |shop| {
        shop.write(".claude/audit-usage/audited.json", r#"{"skills": {"nobody": true}}"#);
    }),
];

const NOT_GATING: &[Row] = &[
    ("Skill shadowing", "design", |shop| shop.write("../.claude/skills/design/SKILL.md", "Mine")),
    ("Compose", "docker-compose.yml", |shop| shop.write("docker-compose.yml", "services: [\n")),
    ("git HEAD", "git init", |shop| drop(shop.sh("rm -rf .git"))),
];

#[track_caller]
fn assert_red((label, cause, apply): Row, gate_code: i32) {
    let shop = healthy();
    apply(&shop);
    let report = shop.archhook(&["doctor"]);
    report.succeeds().prints(cause).never_prints("Enforcement is on");
    let is_red = |line: &str| line.trim_start().starts_with(&format!("{label} .")) && line.contains('❌');
    assert!(report.stdout.lines().any(is_red), "{label}, {cause}:\n{}", report.stdout);
    shop.archhook(&["doctor", "gate"]).exits(gate_code);
}

#[test]
fn each_way_to_lose_the_hook_turns_its_line_red() {
    UNGUARDED.iter().for_each(|breakage| assert_red(("Hooks", breakage.cause, breakage.apply), 1));
}

#[test]
fn each_other_fault_turns_its_line_red() {
    OTHERS.iter().for_each(|row| assert_red(*row, 1));
    NOT_GATING.iter().for_each(|row| assert_red(*row, 0));
}

#[test]
fn what_leaves_the_guard_on_leaves_the_gate_green() {
    let shop = healthy();
    HARMLESS.iter().for_each(|apply| apply(&shop));
    shop.write("../.claude/settings.json", SKIPPED_WITH_OUR_NAME);
    set_in_handler(&shop, "PreToolUse", "timeout", 0.5);
    shop.archhook(&["doctor", "gate"]).succeeds().prints("settings.local.json").prints("timeout of 0.5 s");
    shop.write("../.claude/settings.json", &format!("{},", shop.read(SETTINGS)));
    shop.archhook(&["doctor", "gate"]).succeeds().prints("not valid JSON");
}

#[test]
fn a_session_does_not_load_a_silenced_handler_and_init_repairs_it() {
    let silencers: [fn(&Scratch); 3] = [
        |shop| set_in_handler(shop, "PreToolUse", "asyncRewake", true),
        |shop| set_in_handler(shop, "PreToolUse", "timeout", 0.001),
        |shop| set_matcher(shop, "ConfigChange", "skills"),
    ];
    for silence in silencers {
        let shop = healthy();
        shop.host().start();
        silence(&shop);
        shop.host().send("ConfigChange", &json!({"file_path": shop.path(SETTINGS)})).refuses("removes archhook's hook");
        shop.sh("archhook init && archhook doctor gate").succeeds();
    }
}

#[test]
fn a_clone_and_a_worktree_are_green_and_stay_untouched() {
    let shop = healthy();
    shop.sh("git clone -q . ../clone && git worktree add -q ../tree").succeeds();
    for folder in ["clone", "tree"] {
        let run = shop.sh(&format!("cd ../{folder} && archhook doctor gate && git status --porcelain --ignored"));
        assert!(run.succeeds().stdout.ends_with("Enforcement is on.\n"), "{}", run.stdout);
    }
    assert!(!shop.path("../clone/.git/archhook").exists());
}

#[test]
fn other_hooks_are_never_run() {
    let shop = healthy();
    let other = json!({"hooks": [{"type": "command", "command": "touch ran"}]});
    change_settings(&shop, |settings| settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(other));
    shop.archhook(&["doctor", "gate"]).succeeds();
    assert!(!shop.path("ran").exists());
}

#[test]
fn one_idle_rule_is_a_warning_with_the_nearest_name() {
    let shop = healthy();
    shop.write(RULES, &format!("{}com.acme.domian..|lombok.\n", shop.read(RULES)));
    shop.archhook(&["doctor", "gate"]).succeeds().prints("`com.acme.domain`");
    assert_eq!(shop.archhook(&["doctor", "--format", "json"]).findings(), [format!("idle-rule {RULES}:3")]);
}

#[test]
fn a_session_starts_in_silence_unless_something_is_off() {
    let shop = healthy();
    assert_eq!(shop.host().start().to_person, "");
    set_in_handler(&shop, "Stop", "timeout", 60);
    assert_eq!(shop.host().start().tells_person("doctor").to_person.lines().count(), 1);
}

#[test]
fn only_an_application_without_a_web_server_is_advised_to_keep_alive() {
    for (starter, more, is_advised) in [
        ("webmvc", "", false),
        ("webflux", "spring.main.web-application-type=NONE", true),
        ("batch", "", true),
        ("batch", "spring.main.keepAlive=true", false),
    ] {
        let pom = format!(
            "<project><artifactId>a</artifactId><properties><java.version>21</java.version></properties><dependencies>\
             <dependency><artifactId>spring-boot-starter-{starter}</artifactId></dependency></dependencies></project>"
        );
        let config = format!("spring.threads.virtual.enabled=true\n{more}");
        let shop = Scratch::with(&[("pom.xml", &pom), ("src/main/resources/application.properties", &config)]);
        let doctor = shop.archhook(&["doctor"]);
        assert_eq!(doctor.prints("Virtual threads").stdout.contains("keep-alive"), is_advised, "{starter} {more}");
    }
}
