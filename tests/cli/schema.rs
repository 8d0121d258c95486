//! `schema`

use crate::support::{CLASSES, POLICY, SETTINGS, Scratch};

const SKILL: &str = ".claude/skills/deploy/SKILL.md";
const AGENT: &str = ".claude/agents/reviewer.md";
const MCP: &str = ".mcp.json";
const DESCRIPTION: &str = "description: Ships the service to production. Use when asked to deploy.";

fn with_fields(fields: &str) -> String {
    format!("---\n{DESCRIPTION}\n{fields}\n---\nText\n")
}

/// The codes, with `!` after those of errors.
fn codes(file: &str, content: &str) -> String {
    let project = Scratch::empty();
    project.write(file, content);
    let report = project.archhook(&["schema", ".", "--format", "json"]).json();
    let code = |it: &serde_json::Value| {
        format!("{}{}", it["code"].as_str().unwrap(), if it["severity"] == "error" { "!" } else { "" })
    };
    report["findings"].as_array().unwrap().iter().map(code).collect::<Vec<_>>().join(" ")
}

fn hook(event: &str, matcher: &str, handler: &str) -> String {
    format!(r#"{{"hooks": {{"{event}": [{{"matcher": "{matcher}", "hooks": [{{"type": "command", {handler}}}]}}]}}}}"#)
}

#[test]
fn each_fault_has_its_code_and_severity() {
    let rows = [
        (SKILL, with_fields("allowed-tools: [Read, Bash(git *)]"), ""),
        (SKILL, format!("\u{feff}{}", with_fields("model: sonnet").replace('\n', "\r\n")), ""),
        (SKILL, with_fields("disable-model-invokation: true"), "key-near-miss!"),
        (SKILL, with_fields("disableModelInvocation: true"), "key-near-miss!"),
        (SKILL, with_fields("owner-team: payments"), "key-unknown"),
        (SKILL, with_fields("context: frok"), "value-wrong!"),
        (SKILL, with_fields("argument-hint: [a] [b]"), "yaml-lenient"),
        (SKILL, format!("\n{}", with_fields("model: sonnet")), "frontmatter-lost!"),
        (SKILL, "---\ndescription: Deploy\n---\n".into(), "description-weak"),
        (AGENT, with_fields("name: reviewer\nallowed-tools: Read"), "key-near-miss!"),
        (AGENT, with_fields("tools: Read"), "key-missing!"),
        (".claude/rules/java.md", "---\nglobs: '**/*.java'\n---\n".into(), "rule-without-paths key-near-miss!"),
        (SETTINGS, hook("PreToolUse", "Bash", r#""command": "x", "timeout": "5""#), "value-wrong!"),
        (SETTINGS, hook("PreToolUse", "bash", r#""command": "x""#), "hook-never-fires!"),
        (SETTINGS, hook("Stop", "", r#""command": "$HOME/x", "args": []"#), "variable-not-expanded!"),
        (SETTINGS, hook("PostToolUse", "Bash", r#""command": "x", "shell": "sh""#), "hook-shape!"),
        (SETTINGS, hook("Stop", "", r#""command": "${CLAUDE_PROJECT_DIR}/gone.sh", "args": []"#), "script-missing"),
        (SETTINGS, hook("Stop", "", r#""command": "[ -f a.sh ] && ./a.sh; /opt/b.sh; ~/c.sh""#), ""),
        (SETTINGS, hook("Stop", "", r#""command": "ls $CLAUDE_PROJECT_DIR""#), "path-unquoted"),
        (SETTINGS, hook("Stop", "", r#""command": "x", "type": "script""#), "key-repeated value-unknown"),
        (SETTINGS, r#"{"attribution": false, "promptCacheTtl": "1h", "env": {"A": 1}}"#.into(), ""),
        (SETTINGS, r#"{"statusLine": {"command": "pwd"}}"#.into(), "key-missing!"),
        (SETTINGS, r#"{"effortLevel": "most", "sandbox": {"later": 1}}"#.into(), "value-ignored key-unknown"),
        (SETTINGS, r#"{"permisions": {}, "statusline": {}}"#.into(), "key-near-miss! key-unknown"),
        (SETTINGS, r#"{"PreToolUse": [{"hooks": []}]}"#.into(), "value-wrong!"),
        (SETTINGS, r#"{"permissions": {"deny": ["Write(db/**)"]}}"#.into(), "permission-ineffective"),
        (SETTINGS, r#"{"permissions": {"deny": ["Write(db/**)", "Edit(db/**)", "mcp__*", "Later(x)"]}}"#.into(), ""),
        (".claude/hooks.json", hook("Stop", "", r#""command": "x""#), "hooks-not-read"),
        (".claude/settings.jsonc", format!("// Ours\n{}", hook("Stop", "", r#""command": "x","#)), "hooks-not-read"),
        (".claude/hooks/lint.json", hook("Stop", "", r#""command": "x""#), "hooks-not-read"),
        ("hooks.json", hook("Stop", "", r#""command": "x""#), "hooks-not-read"),
        (".claude/hooks/sounds.json", r#"{"Stop": "done.wav"}"#.into(), ""),
        (".claude/agents/a.yaml", "name: a\ndescription: b\n".into(), "cannot-start!"),
        (".claude/agents/.DS_Store", "\0".into(), ""),
        (".claude/skills/java/deploy/skill.md", with_fields(""), "cannot-start!"),
        (".claude/skills/deploy/notes/skill.md", "Notes".into(), ""),
        (".claude/commands/ship.md", with_fields("globs: a"), "key-unknown"),
        (".claude/config.json", "{ some other tool's".into(), ""),
        (".claude/skills/java/deploy/SKILL.md", with_fields(""), "cannot-start!"),
        (".claude/skills/_old/deploy/SKILL.md", with_fields(""), ""),
        (SKILL, with_fields("user-invocable: false\ndisable-model-invocation: true"), "nobody-may-start"),
        (SKILL, with_fields("context: fork\nagent: codre"), "agent-missing"),
        (SKILL, with_fields("context: fork\nagent: Explore"), ""),
        (AGENT, with_fields("name: team:reviewer"), "cannot-start!"),
        (AGENT, with_fields("name: reviewer\ntools: read"), "cannot-start! value-unknown"),
        (AGENT, with_fields("name: reviewer\ntools: LaterTool"), "value-unknown"),
        (MCP, r#"{"mcpServers": {"a": {"type": "http"}}}"#.into(), "key-missing!"),
        (POLICY, r#"{"skil_classes": {}}"#.into(), "key-near-miss!"),
        (SKILL, "\0\u{1}binary".into(), "file-unreadable!"),
    ];
    let wrong: Vec<_> = rows
        .iter()
        .map(|(file, text, wanted)| (codes(file, text), wanted, text))
        .filter(|(found, wanted, _)| found != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_script_that_is_gone_is_found_behind_its_runner() {
    let gone = [
        r#"java -Xmx64m -jar "$CLAUDE_PROJECT_DIR/a.jar""#,
        "java A.java",
        "uv run a.py",
        "uv run python a.py",
        "npx -y tsx a.ts",
        "bun run a.ts",
        "/usr/bin/env A=b bash -e a.sh",
        "python3 -u a.py",
        "./a.sh || exit 2",
    ];
    let fine = [
        "./a.sh 2>/dev/null || true",
        "./node_modules/.bin/prettier .",
        "java -jar target/a.jar",
        "java com.acme.Main",
        "java -cp a.jar Main",
        "bun run lint.fix",
        "uv run ruff check a.py",
        "npx prettier@3.1 a.ts",
        "python3 -m a.b",
        "bash -c a.sh",
    ];
    for (commands, expected) in [(&gone[..], "script-missing"), (&fine[..], "")] {
        for command in commands {
            assert_eq!(codes(SETTINGS, &hook("Stop", "", &format!("\"command\": {command:?}"))), expected, "{command}");
        }
    }
}

#[test]
fn a_warning_that_a_command_earns_is_told_once() {
    let shop = Scratch::shop(&[(SKILL, &with_fields("owner: old"))]);
    let host = shop.host();
    host.prompt("Rank the skill");
    host.edit(SKILL, "owner: old", "owner: old\nedited: yes").says("`edited`");
    let sed = host.bash(&format!("sed -i '2a priority: high' {SKILL}"));
    sed.passes().says("`priority`").never_says("`owner`").never_says("`edited`");
    let script = host.script(|| shop.write(SKILL, &shop.read(SKILL).replacen('\n', "\nrank: 1\n", 1)));
    script.says("`rank`").never_says("`priority`");
    host.bash(&format!("echo More >> {SKILL}")).is_silent();
    host.stop().passes().never_says("advises");
}

#[test]
fn a_skill_inside_another_or_named_by_a_manifest_is_no_fault() {
    let skill = with_fields("");
    let project = Scratch::with(&[
        (SKILL, &skill),
        (".claude/skills/deploy/samples/one/SKILL.md", &skill),
        ("kit/.claude-plugin/plugin.json", r#"{"name": "kit", "skills": ["./skills/java"]}"#),
        ("kit/skills/java/one/SKILL.md", &skill),
        ("shelf/.claude-plugin/marketplace.json", "{}"),
        ("shelf/skills/java/one/SKILL.md", &skill),
    ]);
    project.archhook(&["schema", "."]).succeeds().prints("4 files").prints("0 warnings");
}

#[test]
fn an_alias_bomb_and_deep_nesting_get_a_finding() {
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    for fields in [format!("a0: &a0 x\n{}", levels.collect::<String>()), format!("metadata: {}", "[".repeat(50_000))] {
        assert!(codes(SKILL, &with_fields(&fields)).contains('!'));
    }
}

#[test]
fn no_format_prints_a_secret() {
    let server = r#"{"mcpServers": {"a": {"type": "http", "url": "https://example.com/?token=s3cr3tvalue99", "haeders": 1,
        "headers": {"Authorization": "Bearer ${TOKEN:-s3cr3tvalue99}"}}}}"#;
    let shop = Scratch::shop(&[(MCP, server)]);
    for format in ["text", "json", "sarif", "github"] {
        shop.archhook(&["schema", ".", "--format", format]).exits(2).prints("secret").never_prints("s3cr3tvalue99");
    }
}

#[test]
fn only_a_new_error_is_refused_so_a_repair_passes() {
    let shop = Scratch::shop(&[(SKILL, &with_fields("efort: low\nmodle: sonnet"))]);
    let host = shop.host();
    host.edit(SKILL, "modle", "model").is_silent();
    host.edit(SKILL, "model", "contxt").refuses("`context`").never_says("efort");
}

#[test]
fn a_file_that_a_script_broke_is_found_at_stop() {
    let shop = Scratch::shop(&[]);
    shop.host().prompt("Add a skill");
    shop.host().script(|| shop.write(SKILL, &with_fields("modle: sonnet")));
    shop.host().stop().refuses("SKILL.md:3");
}

#[test]
fn where_there_are_classes_every_skill_needs_one() {
    let shop = Scratch::shop(CLASSES);
    shop.archhook(&["schema", "."]).succeeds().prints("0 warnings");
    shop.write(SKILL, &with_fields("model: sonnet"));
    shop.archhook(&["schema", "."]).exits(2).prints("deploy").prints("class");
}
