//! What must hold for any input. The fuzzer in `fuzz` searches for a counterexample; the tests try a seeded few.
//!
//! An input with several parts has them separated by `¦`.

#![allow(clippy::unwrap_used, clippy::missing_panics_doc, reason = "a panic is how a property fails")]

use std::path::{Component, PathBuf};
use std::sync::LazyLock;

use crate::checks::boundaries::{self, Rules};
use crate::checks::schema;
use crate::claude;
use crate::claude::{Event, answer, frontmatter};
use crate::hook::{self, Mode};
use crate::policy::guard::Guard;
use crate::project::Project;
use crate::shell;
use crate::workspace::{POLICY_FILE, RULES_FILE, Root, path, store};

pub struct Property {
    pub name: &'static str,
    pub check: fn(&str),
    /// Inputs to start from.
    pub seeds: &'static [&'static str],
}

pub const ALL: [Property; 5] = [
    Property {
        name: "rules",
        check: rules,
        seeds: &[
            "..a..|b.*.|Why\n{module}/**|c.{module}\n..a..|!b.c.D\n.|..*Impl¦package a;\nimport b.c.*;\nimport static b.c.D.e;\n@b.x.Y class A { String s = \"\"\"\nb.x.Z\"\"\"; \\u0062.x.Z z; }",
            ".|b.\n.|crate::b¦package a\nimport b.`c` as d\nval s = \"${b.C()}\" /* /* */ */ use crate::{b::c, d};",
        ],
    },
    Property { name: "edit", check: edit, seeds: &["a “b”\r\nc\nc¦\"b\"\nc¦'é'\n¦", "one\ntwo\n¦two¦"] },
    Property {
        name: "shell",
        check: command,
        seeds: &[
            "cd src && for f in {a,b}*.txt; do sed -i s/a/b/ \"$f\" 2>&1 | tee -a ../${f%.txt}; done; cp -r . ~/x",
            "f() { sh -c \"rm -rf $1\"; }; f $(echo ./a) <<'E'\ntext\nE\nln -s .. l; find . -name '*' -delete; git push +a",
            "case $x in a) eval 'mv a b';; esac; if [[ -f a ]]; then env A=1 xargs touch <<< $'a\\n'; fi; echo $((1+2))",
        ],
    },
    Property {
        name: "frontmatter",
        check: instruction,
        seeds: &[
            "\u{feff}---\r\nname: &a x\r\ndescription: >\r\n  a: b --- c #d\r\ntools: [Read, *a]\r\nhooks: {Stop: [{hooks: []}]}\r\n---\r\n!`cat a` $ARGUMENTS",
            "{\"hooks\": {\"Stop\": [{\"matcher\": \"a|b\", \"hooks\": [{\"type\": \"command\", \"if\": \"Bash(x)\"}]}]}, \"mcpServers\": {\"a\": {\"url\": \"https://a:${B:-c}@d?token=e\"}}}",
        ],
    },
    Property {
        name: "event",
        check: event,
        seeds: &[
            r#"{"hook_event_name":"PreToolUse","agent_id":"1","agent_type":"t","tool_name":"Edit","tool_input":{"file_path":"src/a.txt","old_string":"a","new_string":"b"}}"#,
            r#"{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Write","tool_input":{"file_path":"src/A.java","content":"import b.C;"}}"#,
            r#"{"hook_event_name":"PostToolBatch","tool_calls":[{"tool_name":"Bash","tool_input":{"command":"rm a"}},{"tool_name":"Skill","tool_input":{"skill":"d"}}]}"#,
            r#"{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt_id":"p","prompt":"/d x"}"#,
            r#"{"hook_event_name":"Stop","stop_hook_active":true,"background_tasks":[{"id":"1","type":"subagent"}]}"#,
        ],
    },
];

/// A project without git or a build, so that nothing is ever run.
static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = path::resolve(&std::env::temp_dir()).join("archhook-properties");
    let policy = r#"{"skill_classes": {"classes": {"c": {"skills": ["d"], "write_allow": ["docs/**"]}}},
        "agent_classes": {"classes": {"c": {"agents": ["t"], "write_allow": []}}}}"#;
    for (file, text) in [(POLICY_FILE, policy), (RULES_FILE, "src|b.\n"), ("src/a.txt", "a\n")] {
        store::write(&dir.join(file), text.as_bytes()).unwrap();
    }
    dir
});

fn parts<const N: usize>(input: &str) -> [&str; N] {
    let mut parts = input.splitn(N, '¦');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// A file that stays as it is adds no violation.
fn rules(input: &str) {
    let [text, source] = parts(input);
    let Ok(rules) = Rules::parse(text) else { return };
    rules.warnings();
    for file in ["a/A.java", "a/A.kt", "src/a.rs"] {
        for violation in boundaries::violations(&rules, file, source).unwrap_or_default() {
            violation.finding(file, source);
        }
        assert!(boundaries::new_violations(&rules, file, Some(source), source).unwrap_or_default().is_empty());
    }
}

/// Where the client has no quotes or line endings to adjust, an edit is a plain replacement.
fn edit(input: &str) {
    let [before, old, new, all] = parts(input);
    let edit = serde_json::json!([{"old_string": old, "new_string": new, "replace_all": !all.is_empty()}]);
    let change = claude::FileChange::Edit(serde_json::from_value(edit).unwrap());
    let after = change.apply(Some(before));
    let is_plain = |text: &str| !text.is_empty() && text.chars().all(char::is_alphanumeric);
    if [before, old, new].into_iter().all(is_plain) && old != new && !all.is_empty() && before.contains(old) {
        assert_eq!(after.as_deref(), Some(&*before.replace(old, new)));
    }
}

/// Territories are globs over paths, so each path must have its one spelling.
fn command(input: &str) {
    for write in shell::analyze(input, &PROJECT, &Guard::default()).map(|effects| effects.writes).unwrap_or_default() {
        let spelled: PathBuf = write.path.components().filter(|part| *part != Component::ParentDir).collect();
        assert!(write.path.is_absolute() && spelled.as_os_str() == write.path.as_os_str(), "{}", write.path.display());
    }
}

fn instruction(input: &str) {
    assert!(input.ends_with(frontmatter::parse(input).body));
    let project = Project::new(Root::at(&PROJECT));
    for file in [".claude/skills/d/SKILL.md", ".claude/agents/t.md", ".claude/settings.json", ".mcp.json", POLICY_FILE]
    {
        schema::check(&project, file, schema::Kind::of(&project, file).unwrap(), input);
    }
}

/// The answer is JSON, and never skips the person's permission prompt.
fn event(input: &str) {
    let Ok(mut event) = Event::parse(input, None) else { return };
    event.cwd = Some(PROJECT.clone());
    // Each session would leave a folder behind.
    event.session_id = (event.session_id.len() % 2).to_string();
    if let Some(answer) = answer::render(event.name, &hook::judge(&event, Mode::Hook)) {
        let answer: serde_json::Value = serde_json::from_str(&answer).unwrap();
        assert_ne!(answer["hookSpecificOutput"]["permissionDecision"], "allow");
    }
}

#[cfg(test)]
#[test]
fn each_property_holds_for_its_seeds_cut_and_spliced() {
    use proptest::prelude::any;
    use proptest::sample::Index;

    for Property { check, seeds, .. } in ALL {
        seeds.iter().for_each(|seed| check(seed));
        let spliced = |[seed, end, start]: [Index; 3]| {
            let letters: Vec<char> = seed.get(seeds).chars().collect();
            let (head, tail) = (&letters[..end.index(letters.len())], &letters[start.index(letters.len())..]);
            check(&head.iter().chain(tail).collect::<String>());
            Ok(())
        };
        proptest::test_runner::TestRunner::deterministic().run(&any::<[Index; 3]>(), spliced).unwrap();
    }
}
