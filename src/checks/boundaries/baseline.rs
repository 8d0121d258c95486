//! Accepted legacy violations. An entry is a file and a name, with no line and no rule, so that neither an edit
//! nor a reworded rule unsettles it.

use std::collections::{BTreeMap, HashMap, HashSet};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::violation::{Violation, once_each};
use crate::report::{Check, Finding, Position, Severity};
use crate::source::fingerprint::{self, Traits};
use crate::workspace::BASELINE_FILE;

const VERSION: u32 = 1;
const PAGE: &str = "docs/adopt.md";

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
    /// Where it starts in the stored file.
    #[serde(skip)]
    pub line: usize,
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

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
struct Stored<T> {
    accepted: Vec<T>,
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, Vec<Finding>> {
        if let Some(line) = text.lines().position(opens_conflict) {
            return Err(fault(line + 1, "holds a merge conflict: `archhook baseline` resolves it"));
        }
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let unreadable = |cause: serde_json::Error| fault(cause.line(), &format!("cannot be read: {cause}"));
        let version = serde_json::from_str::<Versioned>(text).map_err(unreadable)?.version;
        if version != VERSION {
            return Err(fault(1, &format!("has format version {version}, and this archhook reads only {VERSION}")));
        }
        let mut entries = serde_json::from_str::<Stored<Entry>>(text).map_err(unreadable)?.accepted;
        let spans = serde_json::from_str::<Stored<&RawValue>>(text).map_err(unreadable)?.accepted;
        let (mut line, mut counted) = (1, 0);
        for (entry, span) in entries.iter_mut().zip(spans) {
            let start = span.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[counted..start].matches('\n').count();
            (entry.line, counted) = (line, start);
        }
        Ok(Self::of(entries))
    }

    /// As `parse`, but of a merge conflict it takes the entries on both sides.
    pub fn parse_merged(text: &str) -> Result<Self, Vec<Finding>> {
        let Some(first) = text.lines().position(opens_conflict) else { return Self::parse(text) };
        let unreadable = |why: &str| fault(first + 1, &format!("holds a merge conflict {why}"));
        let mut entries = Vec::new();
        for side in sides(text).ok_or_else(|| unreadable("that does not end"))? {
            // Git merges lines, so a side may have a comma too many or too few.
            let document = CstRootNode::parse(&side, &ParseOptions::default())
                .map_err(|cause| unreadable(&format!("of which one side cannot be read: {cause}")))?;
            let json = document.to_serde_value().map(|value| value.to_string()).unwrap_or_default();
            let side =
                Self::parse(&json).map_err(|faults| unreadable(&format!("of which one side {}", faults[0].message)))?;
            entries.extend(side.files.into_values().flatten());
        }
        Ok(Self::of(entries))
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

    /// The entries that `earlier` lacks, but for those that only followed a file or a type that has moved.
    pub fn grown_from(&self, earlier: &Self, exists: impl Fn(&str) -> bool) -> Vec<&Entry> {
        let mut vacant: HashMap<&str, Vec<&Entry>> = HashMap::new();
        let dropped = earlier.entries_beyond(self);
        dropped.iter().for_each(|entry| vacant.entry(last_segment(&entry.name)).or_default().push(entry));
        let wildcards = vacant.remove("*").unwrap_or_default();
        let mut grown = self.entries_beyond(earlier);
        grown.retain(|new| {
            let is_its = |old: &&Entry| old.file == new.file || !exists(&old.file);
            let taken =
                vacant.get_mut(last_segment(&new.name)).and_then(|all| Some(all.remove(all.iter().position(is_its)?)));
            let expands = |old: &&Entry| new.name.starts_with(old.name.trim_end_matches('*')) && is_its(old);
            taken.is_none() && !wildcards.iter().any(expands)
        });
        grown
    }

    fn entries_beyond(&self, other: &Self) -> Vec<&Entry> {
        let is_in_other =
            |it: &Entry| other.files.get(&it.file).is_some_and(|all| all.iter().any(|its| its.name == it.name));
        self.files.values().flatten().filter(|entry| !is_in_other(entry)).collect()
    }

    /// `exists` says whether a file of the baseline is still there.
    pub fn compare<'a>(&'a self, offenders: &'a [Offender], exists: impl Fn(&str) -> bool) -> Comparison<'a> {
        let former_paths = self.former_paths(offenders, exists);
        let mut comparison = Comparison::default();
        let mut used = HashSet::new();
        for offender in offenders {
            let path = former_paths.get(&*offender.path).copied().unwrap_or(&offender.path);
            let entries = self.files.get(path).map_or(&[][..], Vec::as_slice);
            let print = entries.first().map(|entry| offender.fingerprint(&entry.fingerprint)).unwrap_or_default();
            for (violation, entry) in offender.violations.iter().zip(offender.accepting(entries)) {
                let Some(entry) = entry else {
                    comparison.new.push((offender, violation));
                    continue;
                };
                used.insert(std::ptr::from_ref(entry));
                let name = if violation.is_same_as(&entry.name) { &entry.name } else { &violation.name };
                comparison.kept.push(Entry::new(&offender.path, name, &print));
                comparison.accepted.push((offender, violation));
            }
        }
        comparison.unused =
            self.files.values().flatten().filter(|entry| !used.contains(&std::ptr::from_ref(*entry))).collect();
        comparison
    }

    /// Pairs offenders that the baseline does not know with files of it that are gone.
    fn former_paths<'a>(
        &'a self,
        offenders: &'a [Offender],
        exists: impl Fn(&str) -> bool,
    ) -> HashMap<&'a str, &'a str> {
        let mut unknown: Vec<_> =
            offenders.iter().filter(|offender| !self.files.contains_key(&offender.path)).collect();
        let gone: Vec<_> = self.files.iter().filter(|(path, _)| !unknown.is_empty() && !exists(path)).collect();
        if gone.is_empty() {
            return HashMap::new();
        }
        unknown.sort_by_key(|offender| &offender.path);
        let new: Vec<Traits<'_>> = unknown.iter().map(|offender| offender.traits()).collect();
        let mut old = Vec::new();
        for (path, entries) in &gone {
            let names = entries.iter().map(|entry| entry.name.as_str()).collect();
            old.push(Traits::of_fingerprint(path, &entries[0].fingerprint, names));
        }
        let shared = |new: usize, old: usize| unknown[new].accepting(gone[old].1).iter().flatten().count();
        let pairs = new.iter().zip(fingerprint::pair(&new, &old, shared));
        pairs.filter_map(|(file, former)| Some((file.path, old[former?].path))).collect()
    }
}

impl Comparison<'_> {
    /// The baseline that accepts all of today's violations.
    pub fn accepting_all(&self) -> Baseline {
        let mut entries = self.kept.clone();
        for group in self.new.chunk_by(|a, b| a.0.path == b.0.path) {
            let Traits { path, fingerprint, .. } = group[0].0.traits();
            entries.extend(group.iter().map(|(_, violation)| Entry::new(path, &violation.name, &fingerprint)));
        }
        Baseline::of(entries)
    }
}

impl Offender {
    /// `None` if there are no violations.
    pub(super) fn of(path: &str, text: &str, violations: Vec<Violation>) -> Option<Self> {
        let violations = once_each(violations);
        (!violations.is_empty()).then(|| Self { path: path.to_owned(), text: text.to_owned(), violations })
    }

    fn traits(&self) -> Traits<'_> {
        Traits::of_text(&self.path, &self.text, self.violations.iter().map(|it| it.name.as_str()).collect())
    }

    fn fingerprint(&self, known: &str) -> String {
        let traits = self.traits();
        if traits.likeness(known) >= FRESH { known.to_owned() } else { traits.fingerprint }
    }

    /// For each violation, the one of the sorted `entries` that accepts it. An entry whose name has left the file
    /// passes to what took its place: the imports that a wildcard was expanded into, or the same type in another package.
    fn accepting<'e>(&self, entries: &'e [Entry]) -> Vec<Option<&'e Entry>> {
        let mut in_use = HashSet::new();
        let mut accepting = Vec::new();
        for violation in &self.violations {
            let same = same_as(violation, entries);
            in_use.extend(same.iter().map(|entry| &entry.name));
            accepting.push(same.iter().find(|entry| entry.name == violation.name).or(same.first()).copied());
        }
        // By the end of the name, or for a wildcard, by the package.
        let mut vacant: HashMap<&str, Vec<&Entry>> = HashMap::new();
        for entry in entries.iter().filter(|entry| !in_use.contains(&entry.name)) {
            vacant.entry(entry.name.strip_suffix(".*").unwrap_or(last_segment(&entry.name))).or_default().push(entry);
        }
        for (violation, accepted_by) in self.violations.iter().zip(&mut accepting) {
            let local_name = &violation.name[violation.package().len()..];
            let replaces = |entry: &&Entry| match entry.name.strip_suffix(".*") {
                Some(package) => package == violation.package(),
                None => entry.name.ends_with(local_name),
            };
            let listed = [violation.package(), last_segment(&violation.name)].map(|key| vacant.get(key));
            *accepted_by = accepted_by.or_else(|| listed.into_iter().flatten().flatten().copied().find(replaces));
        }
        accepting
    }
}

/// Those of the sorted `entries` that name the same dependency: an owner of it, itself, or a member.
fn same_as<'e>(violation: &Violation, entries: &'e [Entry]) -> Vec<&'e Entry> {
    let from = |name: &str| &entries[entries.partition_point(|entry| entry.name.as_str() < name)..];
    let name = violation.name.as_str();
    let mut same = Vec::new();
    for (end, _) in name.match_indices(['.', ':']) {
        same.extend(from(&name[..end]).first().filter(|entry| entry.name == name[..end]));
    }
    same.extend(from(name).iter().take_while(|entry| entry.name.starts_with(name)));
    same.retain(|entry| violation.is_same_as(&entry.name));
    same
}

fn last_segment(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

impl Entry {
    fn new(file: &str, name: &str, fingerprint: &str) -> Self {
        Self { file: file.to_owned(), name: name.to_owned(), fingerprint: fingerprint.to_owned(), line: 1 }
    }

    pub fn stale(&self) -> Finding {
        let Self { file, name, line, .. } = self;
        let message = format!("{file} no longer breaks a rule with `{name}`: `archhook baseline` removes the entry");
        STALE.at(BASELINE_FILE, Position::line(*line), message)
    }
}

fn fault(line: usize, cause: &str) -> Vec<Finding> {
    vec![UNREADABLE.at(BASELINE_FILE, Position::line(line.max(1)), cause)]
}

fn opens_conflict(line: &str) -> bool {
    line.starts_with("<<<<<<<")
}

/// Our text and theirs, without the common ancestor that diff3 shows; `None` if a conflict does not end.
fn sides(text: &str) -> Option<[String; 2]> {
    let (mut ours, mut theirs) = (String::new(), String::new());
    // The sign of the last marker, and the length of all in this conflict. One in the ancestor has longer markers.
    let (mut part, mut width) = ('>', 0);
    for line in text.split_inclusive('\n') {
        let sign = line.chars().next()?;
        let length = line.chars().take_while(|letter| *letter == sign).count();
        match part {
            '>' if opens_conflict(line) => (part, width) = (sign, length),
            '<' | '|' | '=' if length == width && "|=>".contains(sign) => part = sign,
            '<' => ours += line,
            '=' => theirs += line,
            '|' => {}
            _ => {
                ours += line;
                theirs += line;
            }
        }
    }
    (part == '>').then_some([ours, theirs])
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::checks::boundaries::{Rules, new_violations};

    /// `path` and `body` are templates with `#` for the file's number.
    fn offenders(count: usize, path: &str, body: &str) -> Vec<Offender> {
        let rules = Rules::parse(".|b.").unwrap();
        let offender = |number: usize| {
            let [path, text] = [path, body].map(|template| template.replace('#', &number.to_string()));
            Offender { violations: new_violations(&rules, &path, None, &text).unwrap(), path, text }
        };
        (0..count).map(offender).collect()
    }

    fn accepting(offenders: &[Offender]) -> Baseline {
        Baseline::default().compare(offenders, |_| false).accepting_all()
    }

    const OWN: &str = "import b.C; class A { int a#; int b#; int c#; int d#; }";
    const EDITED: &str = "import b.C; class A { int a#; int b#; int c#; long longer#; }";
    const ALIKE: &str = "import b.C; class A { int a; int b; }";
    /// The path and body of each file before and after.
    const CHANGES: [[&str; 4]; 7] = [
        ["a/A#.java", OWN, "a/A#.java", EDITED],
        ["a/A#.java", OWN, "z/A#.java", OWN],
        ["a/A#.java", OWN, "a/B#.java", EDITED],
        ["a/A#.java", ALIKE, "a/B#.java", ALIKE],
        ["a/A#.java", ALIKE, "a/B#.java", "import b.C; class A { int a; int b; int c#; }"],
        ["a/#/Info.java", OWN, "z/#/Info.java", EDITED],
        ["a/A#.java", "import b.C#; class A { int a; }", "#/B.java", "import b.C#; class A { int a; int b; }"],
    ];

    #[test]
    fn every_file_of_a_moved_or_renamed_tree_keeps_its_entry() {
        for [old_path, old, new_path, new] in CHANGES {
            let (baseline, now) = (accepting(&offenders(200, old_path, old)), offenders(201, new_path, new));
            let comparison = baseline.compare(&now, |_| false);
            assert_eq!((comparison.new.len(), comparison.unused.len()), (1, 0), "{new_path} {new}");
        }
    }

    #[test]
    fn a_stale_entry_is_placed_in_any_layout() {
        let stored = "{\"version\": 1, \"accepted\": [\n{\"file\": \"z\", \"name\": \"b.C\"},\n\n{\"file\": \"a\",\n\"name\": \"b.C\"}]}";
        let baseline = Baseline::parse(stored).unwrap();
        assert_eq!(baseline.compare(&[], |_| true).unused.iter().map(|entry| entry.line).collect::<Vec<_>>(), [4, 2]);
    }

    #[test]
    fn a_conflict_gives_the_entries_of_both_sides_or_none() {
        let conflict = |ours: &str, end: &str| {
            let base = "||||||| base\n<<<<<<<<< older\n\"file\": \"base\",\n=========\n>>>>>>>>> other\n";
            let hunk = format!("<<<<<<< HEAD\r\n{ours}\n{base}=======\n\"file\": \"theirs\",\n{end}");
            Baseline::parse_merged(&format!("{{\"version\": 1, \"accepted\": [{{\n{hunk}\n\"name\": \"b.C\"}},]}}"))
        };
        let merged = conflict("\"file\": \"ours\",", ">>>>>>> theirs").unwrap();
        assert_eq!(merged.files.keys().collect::<Vec<_>>(), ["ours", "theirs"]);
        for (ours, end) in [("\"file\": [", ">>>>>>> theirs"), ("", ">>>>>>> theirs"), ("\"file\": \"ours\",", "")] {
            assert!(conflict(ours, end).unwrap_err()[0].message.contains("merge conflict"));
        }
    }
}
