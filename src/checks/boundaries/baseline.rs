//! Accepted legacy violations. An entry is a file and a name, with no line and no rule, so that neither an edit
//! nor a reworded rule unsettles it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Violation;
use super::fingerprint::{self, stem};
use crate::report::{Check, Finding, Position, Severity};
use crate::workspace::BASELINE_FILE;

const VERSION: u32 = 1;
const PAGE: &str = "docs/adopt.md";

/// How like a vanished file a new one must be to count as that file renamed, in percent.
const RENAMED: usize = 50;
/// A fingerprint is renewed only below this, so that most edits leave the baseline as it is.
const FRESH: usize = 75;

static UNREADABLE: Check = Check {
    code: "unreadable-baseline",
    severity: Severity::Error,
    summary: "The baseline of accepted violations cannot be read.",
    page: PAGE,
};

static STALE: Check = Check {
    code: "stale-baseline-entry",
    severity: Severity::Warning,
    summary: "The baseline accepts a violation that is gone.",
    page: PAGE,
};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub file: String,
    pub name: String,
    #[serde(default)]
    fingerprint: String,
}

#[derive(Debug, Default)]
pub struct Baseline {
    files: BTreeMap<String, Vec<Entry>>,
}

/// A file, and all that it breaks.
pub struct Offender {
    pub path: String,
    pub text: String,
    pub violations: Vec<Violation>,
}

/// Today's violations, set against the baseline.
#[derive(Default)]
pub struct Comparison<'a> {
    pub new: Vec<(&'a Offender, &'a Violation)>,
    pub accepted: Vec<(&'a Offender, &'a Violation)>,
    /// The entries that accept nothing.
    pub unused: Vec<&'a Entry>,
    /// The other entries, under today's paths and names.
    pub kept: Vec<Entry>,
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, Vec<Finding>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        #[derive(Deserialize)]
        struct Stored {
            accepted: Vec<Entry>,
        }
        let fault = |line: usize, cause: String| vec![UNREADABLE.at(BASELINE_FILE, Position::line(line.max(1)), cause)];
        let unreadable = |cause: serde_json::Error| fault(cause.line(), format!("cannot be read: {cause}"));
        if let Some(line) = text.lines().position(is_conflict_marker) {
            return Err(fault(line + 1, "holds a merge conflict: `archhook baseline` resolves it".to_owned()));
        }
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        match serde_json::from_str::<Versioned>(text).map_err(unreadable)?.version {
            VERSION => Ok(Self::of(serde_json::from_str::<Stored>(text).map_err(unreadable)?.accepted)),
            other => Err(fault(1, format!("has format version {other}, and this archhook reads only {VERSION}"))),
        }
    }

    /// The entries on both sides, if `text` holds a merge conflict.
    pub fn of_conflict(text: &str) -> Option<Self> {
        let entry = |line: &str| serde_json::from_str(line.trim().trim_end_matches(',')).ok();
        text.lines().any(is_conflict_marker).then(|| Self::of(text.lines().filter_map(entry).collect()))
    }

    pub fn of(mut entries: Vec<Entry>) -> Self {
        entries.sort();
        entries.dedup_by(|a, b| (&a.file, &a.name) == (&b.file, &b.name));
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            files.entry(entry.file.clone()).or_default().push(entry);
        }
        Self { files }
    }

    pub fn len(&self) -> usize {
        self.files.values().map(Vec::len).sum()
    }

    /// One entry a line, sorted, and no totals: two branches touch the same line only for neighbouring entries.
    pub fn to_json(&self) -> String {
        let line = |entry| format!("\n    {}", serde_json::json!(entry));
        let lines: Vec<String> = self.files.values().flatten().map(line).collect();
        format!("{{\n  \"version\": {VERSION},\n  \"accepted\": [{}\n  ]\n}}\n", lines.join(","))
    }

    /// `exists` says whether a file of the baseline is still there.
    pub fn compare<'a>(&'a self, offenders: &'a [Offender], exists: impl Fn(&str) -> bool) -> Comparison<'a> {
        let former_paths = self.former_paths(offenders, exists);
        let mut comparison = Comparison::default();
        let mut used = BTreeSet::new();
        for offender in offenders {
            let path = former_paths.get(&*offender.path).copied().unwrap_or(&offender.path);
            let entries = self.files.get(path).map_or(&[][..], Vec::as_slice);
            let print = entries.first().map(|entry| offender.fingerprint(&entry.fingerprint)).unwrap_or_default();
            for (violation, entry) in offender.violations.iter().zip(offender.accepting(entries)) {
                let Some(entry) = entry else {
                    comparison.new.push((offender, violation));
                    continue;
                };
                used.insert(entry);
                let name = if violation.is_same_as(&entry.name) { &entry.name } else { &violation.name };
                let (file, fingerprint) = (offender.path.clone(), print.clone());
                comparison.kept.push(Entry { file, name: name.clone(), fingerprint });
                comparison.accepted.push((offender, violation));
            }
        }
        comparison.unused = self.files.values().flatten().filter(|entry| !used.contains(entry)).collect();
        comparison
    }

    /// Pairs offenders that the baseline does not know with files of it that are gone: each once, the likest first.
    fn former_paths<'a>(
        &'a self,
        offenders: &'a [Offender],
        exists: impl Fn(&str) -> bool,
    ) -> BTreeMap<&'a str, &'a str> {
        let unknown: Vec<_> = offenders.iter().filter(|offender| !self.files.contains_key(&offender.path)).collect();
        let mut pairs = Vec::new();
        for (old, entries) in self.files.iter().filter(|(old, _)| !unknown.is_empty() && !exists(old)) {
            // When a whole tree moves, comparing every file with every other would take minutes.
            let (namesakes, others): (Vec<&Offender>, Vec<_>) =
                unknown.iter().partition(|offender| stem(old) == stem(&offender.path));
            let same_name = !namesakes.is_empty();
            for offender in if same_name { namesakes } else { others } {
                let shared = offender.accepting(entries).iter().flatten().count();
                if shared == 0 {
                    continue;
                }
                let likeness = fingerprint::likeness(&entries[0].fingerprint, &offender.path, &offender.text);
                if same_name || likeness >= RENAMED {
                    pairs.push((Reverse((same_name, likeness, shared)), &*offender.path, old.as_str()));
                }
            }
        }
        pairs.sort();
        let (mut former, mut taken) = (BTreeMap::new(), BTreeSet::new());
        for (_, new, old) in pairs {
            if !former.contains_key(new) && taken.insert(old) {
                former.insert(new, old);
            }
        }
        former
    }
}

impl Comparison<'_> {
    /// The baseline that accepts all of today's violations.
    pub fn accepting_all(&self) -> Baseline {
        let mut entries = self.kept.clone();
        for group in self.new.chunk_by(|a, b| a.0.path == b.0.path) {
            let Offender { path, text, .. } = group[0].0;
            let fingerprint = fingerprint::of(path, text);
            entries.extend(group.iter().map(|(_, violation)| Entry {
                file: path.clone(),
                name: violation.name.clone(),
                fingerprint: fingerprint.clone(),
            }));
        }
        Baseline::of(entries)
    }
}

impl Offender {
    fn fingerprint(&self, known: &str) -> String {
        let is_fresh = fingerprint::likeness(known, &self.path, &self.text) >= FRESH;
        if is_fresh { known.to_owned() } else { fingerprint::of(&self.path, &self.text) }
    }

    /// For each violation, the entry that accepts it. An entry whose name has left the file passes to what took its
    /// place: the imports that a wildcard was expanded into, or the same type in another package.
    fn accepting<'e>(&self, entries: &'e [Entry]) -> Vec<Option<&'e Entry>> {
        let is_in_use = |entry: &&Entry| self.violations.iter().any(|violation| violation.is_same_as(&entry.name));
        let vacant: Vec<&Entry> = entries.iter().filter(|entry| !is_in_use(entry)).collect();
        let accept = |violation: &Violation| {
            let local_name = &violation.name[violation.package().len()..];
            let replaces = |entry: &&Entry| match entry.name.strip_suffix(".*") {
                Some(package) => package == violation.package(),
                None => entry.name.ends_with(local_name),
            };
            let same = entries.iter().find(|entry| entry.name == violation.name);
            same.or_else(|| entries.iter().find(|entry| violation.is_same_as(&entry.name)))
                .or_else(|| vacant.iter().copied().find(replaces))
        };
        self.violations.iter().map(accept).collect()
    }
}

impl Entry {
    /// `stored` is the text of the baseline, for the entry's line.
    pub fn stale(&self, stored: &str) -> Finding {
        let Self { file, name, .. } = self;
        let (quoted_file, quoted_name) = (format!("\"{file}\""), format!("\"{name}\""));
        let line = stored.lines().position(|line| line.contains(&quoted_file) && line.contains(&quoted_name));
        let message = format!("{file} no longer breaks a rule with `{name}`: `archhook baseline` removes the entry");
        STALE.at(BASELINE_FILE, Position::line(line.unwrap_or(0) + 1), message)
    }
}

fn is_conflict_marker(line: &str) -> bool {
    line.starts_with("<<<<<<<")
}
