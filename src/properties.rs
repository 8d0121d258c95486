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
    Property {
        name: "edit",
        check: |input| _ = edit(input),
        seeds: &["a “b”\r\nc\nc¦\"b\"\nc¦'é'\n¦", "one\ntwo\n¦two¦"],
    },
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

/// The client's rules for an edit, stated a second time. Returns the rule that `input` was held to.
fn edit(input: &str) -> Option<&'static str> {
    let [before, old, new, all] = parts(input);
    let replay = |before: &str| {
        let edit = serde_json::json!([{"old_string": old, "new_string": new, "replace_all": !all.is_empty()}]);
        claude::FileChange::Edit(serde_json::from_value(edit).unwrap()).apply(Some(before)).map(String::from)
    };
    let after = replay(before);
    let text = before.replace("\r\n", "\n");
    let pieces: Vec<&str> = text.split(old).collect();
    let may_match_other_quotes = pieces.len() == 1 && old.contains(['"', '\'', '“', '”', '‘', '’']);
    if old.is_empty() || may_match_other_quotes || text.contains('\r') || new.contains('\r') {
        return None;
    }
    let ends_a_line = !old.ends_with('\n') && text.contains(&format!("{old}\n"));
    let (rule, expected) = match pieces.len() - 1 {
        _ if old == new => ("no change", None),
        0 => ("no match", None),
        2.. if all.is_empty() => ("ambiguous", None),
        _ if new.is_empty() && ends_a_line => ("deletion", Some(text.replace(&format!("{old}\n"), ""))),
        1 => ("unique", Some(pieces.join(new))),
        _ => ("everywhere", Some(pieces.join(new))),
    };
    // Whatever the line endings, the text is the same; and a file with one kind of them keeps it.
    assert_eq!(after.map(|after| after.replace("\r\n", "\n")), expected);
    assert_eq!(replay(&text), expected);
    if text.lines().next().is_some_and(|first| first.len() < text.len().min(1000)) {
        assert_eq!(replay(&text.replace('\n', "\r\n")), expected.map(|text| text.replace('\n', "\r\n")));
    }
    Some(rule)
}

/// Territories are globs over paths, so each path must have its one spelling.
fn command(input: &str) {
    for write in
        shell::analyze(input, &PROJECT, &Guard::default(), false).map(|effects| effects.writes).unwrap_or_default()
    {
        let spelled: PathBuf = write.path.components().filter(|part| *part != Component::ParentDir).collect();
        assert!(write.path.is_absolute() && spelled.as_os_str() == write.path.as_os_str(), "{}", write.path.display());
    }
}

fn instruction(input: &str) {
    assert!(input.ends_with(frontmatter::parse(input).body));
    let project = Project::new(Root::at(&PROJECT));
    for file in [".claude/skills/d/SKILL.md", ".claude/agents/t.md", ".claude/settings.json", ".mcp.json", POLICY_FILE]
    {
        schema::findings_in(&project, file, schema::FileRole::of(&project, file).unwrap(), input);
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
fn generated_edits_reach_every_rule_of_the_client() {
    use proptest::prelude::any;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, TestRng, TestRunner};

    const CASES: u32 = 2000;
    let text = |length| {
        let pieces = select(&["a", "b", "é", " ", "\t", "\n", "\n", "\r\n", "\"", "“", "$&"][..]);
        proptest::collection::vec(pieces, length)
    };
    let reached = std::cell::RefCell::new(std::collections::BTreeMap::<_, u32>::new());
    let inputs = (text(1..24), any::<Index>(), 1..4_usize, text(0..3), any::<bool>());
    let config = Config { cases: CASES, failure_persistence: None, ..Config::default() };
    let random = TestRng::deterministic_rng(config.rng_algorithm);
    let result = TestRunner::new_with_rng(config, random).run(&inputs, |(before, start, length, new, all)| {
        // A part of the file, as a model would quote it.
        let old: String = before[start.index(before.len())..].iter().take(length).copied().collect();
        let old = if length == 3 { old } else { old.replace('\r', "") };
        let input = [before.concat(), old, new.concat().replace('\r', ""), "x".repeat(all.into())].join("¦");
        *reached.borrow_mut().entry(edit(&input)).or_default() += 1;
        Ok(())
    });
    result.unwrap();
    let mut reached = reached.into_inner();
    assert!(reached.remove(&None).unwrap_or(0) < CASES / 10);
    assert!(reached.len() == 6 && reached.values().all(|count| *count >= 10), "{reached:?}");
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
