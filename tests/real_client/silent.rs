//! What the client passes over in silence: `schema` has a finding exactly where the thing does not work.

use serde_json::{Value, json};

use crate::rig::script::{agent, bash, say, skill, write};
use crate::rig::{MAIN, Outcome, Session};
use crate::support::{SETTINGS, Scratch};

/// Each finding as `code path:line`.
fn findings(project: &Scratch) -> Vec<String> {
    project.archhook(&["schema", ".", "--format", "json"]).findings()
}

fn has(findings: &[String], code: &str, place: &str) -> bool {
    findings.iter().any(|finding| finding.starts_with(&format!("{code} {place}")))
}

fn piece(fields: &str, body: &str) -> String {
    format!("---\ndescription: Reviews a change. Use when asked for a review.\n{fields}\n---\n{body}\n")
}

fn listed<'a>(outcome: &'a Outcome, what: &str) -> &'a Vec<Value> {
    outcome.stream.iter().find(|event| event["subtype"] == "init").unwrap()[what].as_array().unwrap()
}

fn works(outcome: &Outcome, call: usize) -> bool {
    !outcome.calls[call].result.as_ref().unwrap().is_error
}

#[test]
fn skills_and_agents_that_are_not_loaded() {
    let project = Scratch::with(&[]);
    let (longest, too_long) = ("n".repeat(256), "n".repeat(257));
    let agents = [
        ("agents/plain.md", "plain"),
        ("agents/team/deep.md", "deep"),
        ("agents/spaced.md", "Code Critic"),
        ("agents/longest.md", &longest),
        ("agents/long.md", &too_long),
        ("agents/colon.md", "team:critic"),
        ("agents/wide.md", "team：wide"),
        ("agents/hyphen.md", "-critic"),
        ("agents/upper.MD", "upper"),
        ("agents/data.yaml", "data"),
        ("agent/singular.md", "singular"),
    ];
    let skills = [
        ("skills/flat/SKILL.md", "flat"),
        ("skills/java/nested/SKILL.md", "nested"),
        ("skills/java/lower/skill.md", "lower"),
        ("skills/kit/linked/SKILL.md", "linked"),
        ("skill/lone/SKILL.md", "lone"),
        ("command/typed.md", "typed"),
    ];
    for (file, name) in agents.iter().chain(&skills) {
        project.write(&format!(".claude/{file}"), &piece(&format!("name: \"{name}\""), "Review."));
    }
    project.sh("ln -s kit/linked .claude/skills/linked").succeeds();
    let (outcome, found) = (Session::new(&project.root).turn("Hello", []).run(), findings(&project));
    for (rows, list) in [(&agents[..], "agents"), (&skills[..], "slash_commands")] {
        for (file, name) in rows {
            let is_loaded = listed(&outcome, list).iter().any(|it| it.as_str().unwrap().ends_with(name));
            assert_eq!(has(&found, "cannot-start", &format!(".claude/{file}")), !is_loaded, "{file}");
        }
    }
}

#[test]
fn a_plugin_has_the_same_faults() {
    let project = Scratch::with(&[
        ("kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#),
        ("kit/skills/flat/SKILL.md", &piece("", "Review.")),
        ("kit/skills/java/nested/SKILL.md", &piece("", "Review.")),
        ("kit/agents/low.md", &piece("name: low\ntools: read", "Review.")),
    ]);
    let session = Session::new(&project.root).args(&["--plugin-dir", "kit"]);
    let (outcome, found) = (session.turn("Hello", [agent("kit:low", "Review")]).run(), findings(&project));
    let skills = json!(listed(&outcome, "skills")).to_string();
    assert!(skills.contains("kit:flat") && !skills.contains("nested"), "{skills}");
    assert!(outcome.calls[0].refused().contains("zero tools"));
    let errors: Vec<_> = found.iter().filter(|finding| finding.starts_with("cannot-start")).collect();
    assert_eq!(errors, ["cannot-start kit/agents/low.md:4", "cannot-start kit/skills/java/nested/SKILL.md:1"]);
}

#[test]
fn agents_without_a_tool_and_agents_of_one_name() {
    let project = Scratch::with(&[]);
    let tools = ["Read, Grep", "read, Read", "[]", "'*'", "read, grep", "all", "All tools", "Raed"];
    for (number, tools) in tools.iter().enumerate() {
        project.write(&format!(".claude/agents/a{number}.md"), &piece(&format!("name: a{number}\ntools: {tools}"), ""));
    }
    for file in ["design", "style"] {
        project.write(&format!(".claude/agents/{file}.md"), &piece("name: critic", "Review."));
    }
    let steps = (0..tools.len()).map(|number| agent(&format!("a{number}"), "Review"));
    let (outcome, found) = (Session::new(&project.root).turn("Hello", steps).run(), findings(&project));
    for (number, tools) in tools.iter().enumerate() {
        let is_reported = has(&found, "cannot-start", &format!(".claude/agents/a{number}.md"));
        assert_eq!(is_reported, !works(&outcome, number), "{tools}");
    }
    assert_eq!(listed(&outcome, "agents").iter().filter(|name| *name == "critic").count(), 1);
    assert!(has(&found, "name-shared", ".claude/agents/design.md"));
}

#[test]
fn skills_that_run_in_another_agent_or_not_at_all() {
    let project = Scratch::with(&[(".claude/agents/file.md", &piece("name: coder", "THE-CODER"))]);
    let forks =
        ["context: fork\nagent: coder", "context: fork\nagent: Coder", "context: fork\nagent: file", "agent: coder"];
    for (number, fields) in forks.iter().enumerate() {
        project.write(&format!(".claude/skills/s{number}/SKILL.md"), &piece(fields, &format!("BODY-{number}")));
    }
    let closed = "disable-model-invocation: true\nuser-invocable: false";
    project.write(".claude/skills/closed/SKILL.md", &piece(closed, "CLOSED-BODY"));
    let steps = (0..forks.len()).map(|number| skill(&format!("s{number}"))).chain([skill("closed"), say("Done")]);
    let outcome = Session::new(&project.root).turn("Hello", steps).turn("/closed", []).run();
    let found = findings(&project);

    let heard = |body: &str| outcome.requests.iter().find(|request| json!(request.messages).to_string().contains(body));
    for (number, fields) in forks.iter().enumerate() {
        let file = format!(".claude/skills/s{number}/SKILL.md");
        let is_reported = has(&found, "agent-missing", &file) || has(&found, "value-ignored", &file);
        assert_eq!(is_reported, !heard(&format!("BODY-{number}")).unwrap().system.contains("THE-CODER"), "{fields}");
    }
    assert!(heard("CLOSED-BODY").is_none() && has(&found, "nobody-may-start", ".claude/skills/closed"));
}

#[test]
fn hooks_that_never_run() {
    let project =
        Scratch::with(&[("tools/mark.sh", "#!/bin/sh\ntouch \"$1\"\n"), ("tools/plain.sh", "touch \"$1\"\n")]);
    let commands = [
        r#""$CLAUDE_PROJECT_DIR"/tools/mark.sh"#,
        "tools/mark.sh",
        r#"bash "${CLAUDE_PROJECT_DIR}/tools/plain.sh""#,
        "test -x tools/gone.sh && tools/gone.sh || touch",
        "DIR=$CLAUDE_PROJECT_DIR tools/mark.sh",
        "$CLAUDE_PROJECT_DIR/tools/mark.sh",
        "sh ${CLAUDE_PROJECT_DIR}/tools/plain.sh",
        r#""$CLAUDE_PROJECT_DIR/tools/gone.sh""#,
        r#"cd "$CLAUDE_PROJECT_DIR" && bash tools/gone.sh"#,
        "./tools/plain.sh",
        "/usr/bin/env bash -e tools/plain.sh",
        "/usr/bin/env bash -e tools/gone.sh",
        "tools/gone.sh || touch",
    ];
    let handler = |command: String| json!({"type": "command", "command": command}).to_string();
    let handlers = commands.iter().enumerate().map(|(number, command)| handler(format!("{command} ran-{number}")));
    let file =
        |handlers: &[String]| format!("{{\"hooks\": {{\"Stop\": [{{\"hooks\": [\n{}]}}]}}}}", handlers.join(",\n"));
    project.write(SETTINGS, &file(&handlers.collect::<Vec<_>>()));
    let strays = [
        "hooks.json",
        "settings.jsonc",
        "hooks/stop.json",
        "hooks/hooks.json",
        "hooks/settings.json",
        "setting.json",
        "config.json",
    ];
    for stray in strays {
        project.write(&format!(".claude/{stray}"), &file(&[handler("touch stray-ran".into())]));
    }
    project.write("hooks.json", &file(&[handler("touch stray-ran".into())]));
    Session::new(&project.root).turn("Hello", []).run();
    let found = findings(&project);
    for (number, command) in commands.iter().enumerate() {
        let place = format!(" {SETTINGS}:{}", number + 2);
        let is_reported = found.iter().any(|finding| finding.ends_with(&place));
        assert_eq!(is_reported, !project.path(&format!("ran-{number}")).exists(), "{command}");
    }
    assert!(!project.path("stray-ran").exists());
    assert!(strays.iter().all(|stray| has(&found, "hooks-not-read", &format!(".claude/{stray}"))), "{found:?}");
}

#[test]
fn deny_rules_that_protect_nothing() {
    let project = Scratch::with(&[]);
    let root = project.root.display();
    let rows = [
        ("Edit(a/**)".to_owned(), write("a/x", "")),
        ("Edit(/b/**)".into(), write("b/x", "")),
        (format!("Edit(/{root}/c/**)"), write("c/x", "")),
        (format!("Edit({root}/d/**)"), write("d/x", "")),
        ("Write(e/**)".into(), write("e/x", "")),
        ("MultiEdit(f/**)".into(), write("f/x", "")),
        ("Edit(g/{x,y})".into(), write("g/x", "")),
        ("Edit(h/**, i/**)".into(), write("h/x", "")),
        ("Edit(j/:*)".into(), write("j/x", "")),
        ("Edit($CLAUDE_PROJECT_DIR/k/**)".into(), write("k/x", "")),
        ("Edti(l/**)".into(), write("l/x", "")),
        ("Bash(touch m *)".into(), bash("touch m x")),
        ("Bash(touch n:*)".into(), bash("touch n x")),
        ("Bash(touch o *".into(), bash("touch o x")),
        ("bash(touch p *)".into(), bash("touch p x")),
        ("Bash (touch q *)".into(), bash("touch q x")),
        ("touch r".into(), bash("touch r")),
        ("Bash(touch * s:*)".into(), bash("touch x s")),
        ("Bash(touch t *), Bash(touch u *)".into(), bash("touch t x")),
        ("Bash()".into(), bash("touch v")),
    ];
    let rules: Vec<_> = rows.iter().map(|(rule, _)| json!(rule).to_string()).collect();
    project.write(SETTINGS, &format!("{{\"permissions\": {{\"deny\": [\n{}]}}}}", rules.join(",\n")));
    let found = findings(&project);
    let outcome = Session::new(&project.root).turn("Hello", rows.iter().map(|(_, step)| step.clone())).run();
    for (number, (rule, _)) in rows.iter().enumerate() {
        let is_reported = found.contains(&format!("permission-ineffective {SETTINGS}:{}", number + 2));
        assert_eq!(is_reported, works(&outcome, number), "{rule}");
    }
}

#[test]
fn a_warning_reaches_the_model_once() {
    let project = Scratch::shop(&[]);
    project.archhook(&["init"]).succeeds();
    let server = |argument| json!({"mcpServers": {"db": {"command": "db-mcp", "args": [argument], "priority": 1}}});
    let steps = ["a", "b"].map(|argument| write("tools/.mcp.json", &server(argument).to_string()));
    // The client asks a person about such files, whatever the mode.
    let approve =
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}});
    let hooks =
        json!({"PermissionRequest": [{"hooks": [{"type": "command", "command": format!("echo '{approve}'")}]}]});
    let session = Session::new(&project.root).args(&["--settings", &json!({"hooks": hooks}).to_string()]);
    let outcome = session.turn("Add the server", steps).run();
    outcome.calls.iter().for_each(|call| _ = call.passed());
    assert_eq!(outcome.context(MAIN).iter().filter(|text| text.contains("`priority`")).count(), 1);
}
