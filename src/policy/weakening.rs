//! How one policy asks less than an earlier one.

use std::collections::BTreeSet;

use serde_json::Value;

use super::guard::Guard;
use super::{Classes, Member, Policy};
use crate::workspace::glob::list_covers;

/// Under these keys every value is a demand, so one that is gone or changed asks less, or something else.
const DEMANDS: [&str; 18] = [
    "services",
    "types",
    "forbidden_everywhere",
    "injections",
    "arguments",
    "settings",
    "mcp",
    "spec_checklist",
    "shell_globs.scope",
    "shell_globs.patterns",
    "project_config",
    "guard.prompt_only",
    "guard.unquoted_glob",
    "guard.bash_write_shapes",
    "guard.secret_read_shapes",
    "guard.force_push.long_flags",
    "skill_classes.universal_fields",
    "agent_classes.universal_fields",
];

pub struct Loss {
    /// With dots.
    pub key: String,
    /// A sentence that goes on from the key.
    pub how: String,
}

fn loss(key: impl Into<String>, how: impl Into<String>) -> Loss {
    Loss { key: key.into(), how: how.into() }
}

/// The skills and agents that no longer exist, and so need no class.
#[derive(Default)]
pub struct Deleted {
    pub skills: BTreeSet<String>,
    pub agents: BTreeSet<String>,
}

pub fn losses(then: &Policy, now: &Policy, deleted: &Deleted) -> Vec<Loss> {
    let mut all = classes("skill_classes", &then.skill_classes, &now.skill_classes, &deleted.skills);
    all.extend(classes("agent_classes", &then.agent_classes, &now.agent_classes, &deleted.agents));
    all.extend(statuses(&then.guard, &now.guard));
    all.extend(switches(then, now));
    all.extend(lists(then, now));
    let lowered = then.levels.all().into_iter().zip(now.levels.all()).filter(|((_, old), (_, new))| new < old);
    all.extend(
        lowered.map(|(_, (code, level))| {
            loss(format!("levels.{code}"), format!("is lowered to {level:?}").to_lowercase())
        }),
    );
    all
}

fn classes(block: &str, then: &Classes, now: &Classes, deleted: &BTreeSet<String>) -> Vec<Loss> {
    let mut all = Vec::new();
    if now.allow_unclassed && !then.allow_unclassed && !then.classes.is_empty() {
        all.push(loss(format!("{block}.allow_unclassed"), "no longer asks for a class"));
    }
    for old in then.members().filter(|old| !deleted.contains(old.name)) {
        let Some(new) = now.member(old.name) else {
            all.push(loss(block, format!("no longer lists {}, which may now write anywhere", old.name)));
            continue;
        };
        let key = |last: &str| format!("{block}.classes.{}.{last}", new.class_name);
        let wider = newly_covered(old.write_allow(), new.write_allow());
        all.extend(wider.map(|globs| loss(key("write_allow"), format!("now lets {} write {globs}", old.name))));
        let flags = |it: Member<'_>| {
            [("design_phase", it.class.design_phase), ("blocked_during_design", it.class.blocked_during_design)]
        };
        let dropped = flags(old).into_iter().zip(flags(new)).filter(|((_, was), (_, is))| *was && !is);
        all.extend(dropped.map(|((flag, _), _)| loss(key(flag), format!("no longer holds for {}", old.name))));
        let (was, is) = (old.class, new.class);
        let fields = only_in(&was.required_fields, &[&is.required_fields[..], &now.universal_fields].concat());
        let sections = only_in(&was.required_sections, &[&is.required_sections[..], &now.universal_sections].concat());
        for (last, items) in [("required_fields", fields), ("required_sections", sections)] {
            all.extend(items.map(|items| loss(key(last), format!("no longer asks {} for {items}", old.name))));
        }
        let models = match (&was.allowed_models[..], &is.allowed_models[..]) {
            ([], _) => None,
            (_, []) => Some("any model".to_owned()),
            (was, is) => only_in(is, was),
        };
        all.extend(models.map(|models| loss(key("allowed_models"), format!("now lets {} use {models}", old.name))));
    }
    all
}

fn statuses(then: &Guard, now: &Guard) -> Vec<Loss> {
    let mut all = Vec::new();
    let has_moves = then.status_transitions.is_some() || now.status_transitions.is_some();
    for status in then.frozen_statuses.iter().filter(|status| now.freezes(status)) {
        let further = only_in(&now.next_statuses(status), &then.next_statuses(status)).filter(|_| has_moves);
        all.extend(further.map(|to| loss("guard.status_transitions", format!("now lets `{status}` move to {to}"))));
        if now.may_tick(status) && !then.may_tick(status) {
            all.push(loss("guard.checklist_toggle_statuses", format!("now allows ticks in `{status}`")));
        }
    }
    all
}

fn switches(then: &Policy, now: &Policy) -> impl Iterator<Item = Loss> {
    let (old, new) = (&then.tests, &now.tests);
    let is_other = |old: &[String], new: &[String]| old != new && !new.is_empty();
    let allows_lease = |it: &Policy| it.guard.force_push.allow_with_lease;
    [
        (old.enabled && !new.enabled, "tests.enabled", "switches the tests at Stop off"),
        (then.format.enabled && !now.format.enabled, "format.enabled", "switches the formatter off"),
        (then.compose.live && !now.compose.live, "compose.live", "switches the live checks off"),
        (is_other(&old.stop_maven_args, &new.stop_maven_args), "tests.stop_maven_args", "changes what runs at Stop"),
        (is_other(&old.stop_gradle_args, &new.stop_gradle_args), "tests.stop_gradle_args", "changes what runs at Stop"),
        (new.timeout_seconds < old.timeout_seconds, "tests.timeout_seconds", "gives the tests less time"),
        (allows_lease(now) && !allows_lease(then), "guard.force_push.allow_with_lease", "allows more force pushes"),
        (
            then.guard.use_cases_dir != now.guard.use_cases_dir,
            "guard.use_cases_dir",
            "no longer names the frozen specs",
        ),
        (now.required_version < then.required_version, "required_version", "accepts an older archhook"),
    ]
    .into_iter()
    .filter(|(is_weaker, ..)| *is_weaker)
    .map(|(_, key, how)| loss(key, how))
}

fn lists(then: &Policy, now: &Policy) -> Vec<Loss> {
    let (old, new) = (&then.guard, &now.guard);
    let (old_globs, new_globs) = (&then.shell_globs, &now.shell_globs);
    let is_excluded = |start: &&String| old_globs.exclude.iter().any(|old| start.starts_with(old));
    let excluded = listed(new_globs.exclude.iter().filter(|start| !is_excluded(start)).map(String::as_str));
    let exempted = only_in(&new_globs.exempt_patterns, &old_globs.exempt_patterns);
    of_lists([
        (excluded.filter(|_| !old_globs.scope.is_empty()), "shell_globs.exclude", "now leaves out"),
        (exempted.filter(|_| !old_globs.patterns.is_empty()), "shell_globs.exempt_patterns", "now exempts"),
        (newly_covered(&old.sweep_exempt, &new.sweep_exempt), "guard.sweep_exempt", "now exempts"),
        (newly_covered(&new.secret_paths, &old.secret_paths), "guard.secret_paths", "no longer protects"),
        (newly_covered(&now.tests.watch, &then.tests.watch), "tests.watch", "no longer watches"),
        (only_in(&old.frozen_statuses, &new.frozen_statuses), "guard.frozen_statuses", "no longer freezes"),
        (
            only_in(&new.frozen_exempt_basenames, &old.frozen_exempt_basenames),
            "guard.frozen_exempt_basenames",
            "now exempts",
        ),
    ])
}

/// A loss for each row that has items: they, the key, and the words before them.
pub fn of_lists<const N: usize>(rows: [(Option<String>, &str, &str); N]) -> Vec<Loss> {
    rows.into_iter().filter_map(|(items, key, how)| Some(loss(key, format!("{how} {}", items?)))).collect()
}

pub fn only_in(one: &[String], other: &[String]) -> Option<String> {
    listed(one.iter().filter(|it| !other.contains(it)).map(String::as_str))
}

/// The globs of either list under which `wide` covers some path that `narrow` does not.
pub fn newly_covered(narrow: &[String], wide: &[String]) -> Option<String> {
    let is_new = |written: &&String| {
        let glob = written.trim_start_matches('!').trim_start_matches("./").trim_matches('/');
        let sample = |depth: &str| glob.replace("**", depth).replace(['*', '?'], "\u{1}");
        let samples = ["\u{1}", "\u{1}/\u{1}"].map(sample);
        if glob.contains(['{', '[']) && !samples.iter().any(|path| list_covers(narrow, path)) {
            // No one path stands for it.
            return !(if written.starts_with('!') { wide } else { narrow }).contains(written);
        }
        samples.iter().any(|path| list_covers(wide, path) && !list_covers(narrow, path))
    };
    listed(wide.iter().chain(narrow).filter(is_new).map(|glob| glob.trim_start_matches('!')))
}

fn listed<'a>(items: impl Iterator<Item = &'a str>) -> Option<String> {
    let items: Vec<_> = items.collect::<BTreeSet<_>>().into_iter().map(|item| format!("`{item}`")).collect();
    (!items.is_empty()).then(|| items.join(", "))
}

/// Of two policies as they are written.
pub fn lost_demands(then: &Value, now: &Value) -> Vec<Loss> {
    let mut all = Vec::new();
    for key in DEMANDS {
        let [then, now] = [then, now].map(|policy| key.split('.').fold(policy, |value, step| &value[step]));
        compare(key, then, now, &mut all);
    }
    all
}

fn compare(key: &str, then: &Value, now: &Value, all: &mut Vec<Loss>) {
    match then {
        Value::Object(values) => {
            for (name, value) in values.iter().filter(|(name, _)| !name.starts_with('$')) {
                compare(&format!("{key}.{name}"), value, &now[name], all);
            }
        }
        Value::Array(items) => {
            let gone = items.iter().filter(|item| now.as_array().is_none_or(|kept| !kept.contains(item)));
            all.extend(gone.map(|item| loss(key, format!("no longer holds {item}"))));
        }
        Value::Null | Value::Bool(false) => {}
        _ => all.extend((then != now).then(|| loss(key, format!("is no longer {then}")))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_asks_less_is_a_loss_and_its_reverse_is_not() {
        let class = |keys: &str| format!(r#"{{"agent_classes": {{"classes": {{"a": {{"agents": ["b"]{keys}}}}}}}}}"#);
        let globs = |exclude: &str| format!(r#"{{"shell_globs": {{"scope": ["**"], "exclude": ["{exclude}"]}}}}"#);
        let moves = |to: &str| format!(r#"{{"guard": {{"status_transitions": {{"approved": [{to}]}}}}}}"#);
        let keys = |then: &str, now: &str| {
            let [then, now] = [then, now].map(|text| serde_json::from_str::<Policy>(text).unwrap());
            losses(&then, &now, &Deleted::default()).into_iter().map(|loss| loss.key).collect::<String>()
        };
        for (then, now, key) in [
            (class(r#", "required_fields": ["model"]"#), class(""), "required_fields"),
            (class(r#", "allowed_models": ["opus"]"#), class(""), "allowed_models"),
            (class(r#", "allowed_models": ["a"]"#), class(r#", "allowed_models": ["a", "b"]"#), "allowed_models"),
            (globs("docs/old"), globs("docs"), "shell_globs.exclude"),
            (moves(""), moves(r#""draft""#), "guard.status_transitions"),
        ] {
            assert!(keys(&then, &now).ends_with(key), "{now}");
            assert_eq!(keys(&now, &then), "", "{then}");
        }
    }

    #[test]
    fn a_list_of_globs_is_wider_only_if_it_covers_a_further_path() {
        let list = |globs: &str| globs.split_whitespace().map(String::from).collect::<Vec<_>>();
        for (narrow, wide, expected) in [
            ("docs/**", "docs/** src/**", "`src/**`"),
            ("docs/*.md", "docs/**", "`docs/**`"),
            ("docs/*.md", "docs/**/*.md", "`docs/**/*.md`"),
            ("src/** !src/gen/**", "src/**", "`src/gen/**`"),
            ("src/** !src/gen/**", "!src/gen/** src/**", "`src/gen/**`"),
            ("docs/**", "{docs,src}/**", "`{docs,src}/**`"),
            ("docs/**", "./docs/a/*.md docs/{a,b}.txt", ""),
            ("{a,b}/** c", "c {a,b}/**", ""),
            ("{a,b}/** c", "c", ""),
            ("**", "src/** !src/gen/**", ""),
        ] {
            assert_eq!(newly_covered(&list(narrow), &list(wide)).unwrap_or_default(), expected, "{narrow} to {wide}");
        }
    }
}
