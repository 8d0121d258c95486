//! Approved specs: which folders are frozen, and the few changes that they still take.

use std::path::Path;

use crate::policy::guard::Guard;
use crate::report::Refusal;
use crate::workspace::{Root, path};

/// A file somewhere below a use case's folder.
pub struct InUseCase<'a> {
    /// Relative to the root.
    pub folder: &'a str,
    /// Relative to that folder.
    pub rest: &'a str,
}

impl<'a> InUseCase<'a> {
    pub fn of(file: &'a str, guard: &Guard) -> Option<Self> {
        let parent = guard.use_cases_dir.trim_start_matches("./").trim_matches('/');
        let parent = if parent == "." { "" } else { parent };
        let below = file.get(parent.len()..).filter(|_| path::is_within(file, parent))?.trim_start_matches('/');
        let (name, rest) = below.split_once('/').unwrap_or((below, ""));
        let folder = file[..file.len() - rest.len()].trim_end_matches('/');
        starts_as_use_case(name).then_some(Self { folder, rest })
    }

    pub fn is_spec(&self) -> bool {
        is_spec_name(self.rest)
    }

    pub fn is_exempt(&self, guard: &Guard) -> bool {
        guard.frozen_exempt_basenames.iter().any(|name| name.eq_ignore_ascii_case(self.rest))
    }

    /// The folder's spec files, relative to the root.
    pub fn specs(&self, root: &Root) -> Vec<String> {
        let entries = std::fs::read_dir(root.dir.join(self.folder)).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| is_spec_name(name)).map(|name| path::join(self.folder, &name)).collect()
    }

    pub fn refusal(&self, status: &str, guard: &Guard) -> Refusal {
        let moves = guard.next_statuses(status);
        let allowed = [
            (!moves.is_empty()).then(|| format!("moving the spec's status to {}", moves.join(" or "))),
            guard.may_tick(status).then(|| "ticking its boxes".to_owned()),
            (!guard.frozen_exempt_basenames.is_empty())
                .then(|| format!("writing {}", guard.frozen_exempt_basenames.join(" or "))),
        ];
        let allowed: Vec<_> = allowed.into_iter().flatten().collect();
        let reason = format!(
            "guard: {} cannot change like this: {} is {status}, so its specs are immutable.\nStill allowed: {}.\n\
             Put the change in a new use case, or ask the person to reopen this one by editing its status. \
             Retrying, or writing it another way, will not help.",
            path::join(self.folder, self.rest),
            Path::new(self.folder).file_name().unwrap_or_default().display(),
            if allowed.is_empty() { "nothing".into() } else { allowed.join("; ") },
        );
        Refusal::new("frozen-spec", reason)
    }
}

fn starts_as_use_case(name: &str) -> bool {
    name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("UC-"))
}

fn is_spec_name(name: &str) -> bool {
    starts_as_use_case(name) && !name.contains('/') && name.to_ascii_lowercase().ends_with("-spec.md")
}

/// The index of the frontmatter line that sets `key`, and its value in lower case. Read by line, not as YAML: a
/// mistake elsewhere in the frontmatter must not thaw a spec.
pub fn field(spec: &str, key: &str) -> Option<(usize, String)> {
    let mut lines = spec.lines().enumerate().skip_while(|(_, line)| line.trim().is_empty());
    lines.next().filter(|(_, first)| first.trim() == "---")?;
    lines.take_while(|(_, line)| line.trim_end() != "---").find_map(|(at, line)| {
        let (name, value) = line.split_once(':')?;
        let value = value.split('#').next()?.trim().trim_matches(['"', '\'']).trim();
        name.trim_end().trim_matches(['"', '\'']).eq_ignore_ascii_case(key).then(|| (at, value.to_lowercase()))
    })
}

pub fn frozen_status(spec: &str, guard: &Guard) -> Option<String> {
    field(spec, "status").map(|(_, status)| status).filter(|status| guard.freezes(status))
}

/// How many writes may lie between two versions of a spec.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Steps {
    One,
    Any,
}

/// The statuses that a spec can have after starting from `status`, which is among them.
fn reachable(status: &str, steps: Steps, guard: &Guard) -> Vec<String> {
    let mut found = vec![status.to_owned()];
    let mut at = 0;
    while at < found.len() && (at == 0 || steps == Steps::Any) {
        let new: Vec<_> = guard.next_statuses(&found[at]).into_iter().filter(|next| !found.contains(next)).collect();
        found.extend(new);
        at += 1;
    }
    found
}

/// Whether the policy lets a spec leave the frozen statuses, so that anything may have followed.
pub fn can_reopen(status: &str, guard: &Guard) -> bool {
    reachable(status, Steps::Any, guard).iter().any(|status| !guard.freezes(status))
}

/// Whether `after` is the frozen spec `before` but for a legal status move and ticks.
pub fn is_legal_change(before: &str, after: &str, steps: Steps, guard: &Guard) -> bool {
    let Some(((status_line, from), (_, to))) = field(before, "status").zip(field(after, "status")) else {
        return false;
    };
    let ticks = guard.may_tick(&from) || guard.may_tick(&to);
    let content = |spec: &str| -> Vec<String> {
        let lines = spec.trim_end().lines().enumerate().filter(|(at, _)| *at != status_line || from == to);
        lines
            .map(|(_, line)| if ticks { line.replace("[x]", "[ ]").replace("[X]", "[ ]") } else { line.into() })
            .collect()
    };
    reachable(&from, steps, guard).contains(&to) && content(before) == content(after)
}
