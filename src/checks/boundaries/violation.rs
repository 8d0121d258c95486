//! Which references break a rule, and which of them an edit adds.

use std::collections::HashSet;
use std::ops::Range;

use super::bans::Bans;
use super::remedy::Remedy;
use super::rules::{PAGE, Rules};
use crate::report::{Check, Finding, Position, Severity};
use crate::source::exemptions;
use crate::source::{Effort, Evidence, Facts, Language, Mention, Positions, Reference, Source, TooComplex};

static FORBIDDEN: Check = Check {
    code: "forbidden-import",
    severity: Severity::Error,
    summary: "A source file refers to a name that a boundary rule forbids.",
    page: PAGE,
};

static DISCOURAGED: Check = Check {
    code: "discouraged-import",
    severity: Severity::Warning,
    summary: "A source file refers to a name that a rule under `# warn` advises against.",
    page: PAGE,
};

/// Generated files can have lines of megabytes, which help nobody.
const MAX_EXCERPT_REACH: usize = 400;
const MAX_ALLOWED_SHOWN: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// The full name, up to the type unless an import or the ban goes further. A wildcard ends in `*`.
    pub name: String,
    pub position: Position,
    rule_file: &'static str,
    pub rule_line: usize,
    /// Selector and name as written.
    pub rule_text: String,
    pub reason: Option<String>,
    /// What `!` rules take out of this ban.
    pub allowed: Vec<String>,
    warns: bool,
    pub(super) remedy: Remedy,
    /// For a rule of the team's own, which words its own finding.
    stated: Option<Box<Finding>>,
    span: Range<usize>,
    /// The length in bytes of the start of `name` that is its package.
    package_bytes: usize,
}

/// What the rules make of one file. Each list is in the order of the text.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Judgement {
    pub violations: Vec<Violation>,
    /// What breaks only rules under `# warn`.
    pub advice: Vec<Violation>,
    /// Where an exemption spared a reference.
    pub exempted_lines: Vec<usize>,
}

impl Violation {
    /// So that the baseline can hold it. `name` has no dot or colon, and so no owner.
    pub(super) fn stated(name: String, finding: Finding) -> Self {
        let (position, stated, (rule_text, reason, allowed)) =
            (finding.position, Some(Box::new(finding)), Default::default());
        Self {
            name,
            position,
            rule_file: "",
            rule_line: 0,
            rule_text,
            reason,
            allowed,
            warns: false,
            remedy: Remedy::Layer,
            stated,
            span: 0..0,
            package_bytes: 0,
        }
    }

    pub fn finding(&self, path: &str, source: &str) -> Finding {
        if let Some(stated) = &self.stated {
            let (finding, line) = ((**stated).clone(), source.lines().nth(self.position.line - 1));
            return if let Some(line) = line { finding.underlining(line) } else { finding };
        }
        let check = if self.warns { &DISCOURAGED } else { &FORBIDDEN };
        let finding = check.at(path, self.position, self.message()).under(&self.rule_text, &self.name);
        match self.excerpt(source) {
            Some((line, width)) => finding.with_excerpt(line, width),
            None => finding,
        }
    }

    /// Whether `name` is the same dependency: a type and its members are one, two members are two.
    pub(super) fn is_same_as(&self, name: &str) -> bool {
        [(&*self.name, name), (name, &*self.name)]
            .iter()
            .any(|(long, short)| with_owners(long, self.package_bytes).any(|owner| owner == *short))
    }

    pub fn package(&self) -> &str {
        &self.name[..self.package_bytes]
    }

    fn message(&self) -> String {
        let standing = if self.warns { "discouraged" } else { "forbidden" };
        format!("`{}` is {standing} here by {}", self.name, self.statement())
    }

    /// The rule, with its place, its reason and its exceptions.
    pub(super) fn statement(&self) -> String {
        let file = self.rule_file.trim_start_matches(".claude/");
        let mut message = format!("{file}:{} (`{}`)", self.rule_line, self.rule_text);
        if let Some(reason) = &self.reason {
            message += &format!(": {}", reason.trim_end_matches('.'));
        }
        if !self.allowed.is_empty() {
            let shown = self.allowed.len().min(MAX_ALLOWED_SHOWN);
            message += &format!(". Allowed: {}", self.allowed[..shown].join(", "));
            if self.allowed.len() > shown {
                message += &format!(" and {} more", self.allowed.len() - shown);
            }
        }
        message
    }

    fn excerpt<'s>(&self, source: &'s str) -> Option<(&'s str, usize)> {
        let (before, after) = source.split_at_checked(self.span.start)?;
        let in_line = |byte: &u8| !matches!(byte, b'\n' | b'\r');
        let back = before.bytes().rev().take(MAX_EXCERPT_REACH).take_while(in_line).count();
        let ahead = after.bytes().take(MAX_EXCERPT_REACH).take_while(in_line).count();
        if back.max(ahead) == MAX_EXCERPT_REACH {
            return None;
        }
        let width = after.get(..ahead.min(self.span.len()))?.chars().count();
        Some((&source[before.len() - back..before.len() + ahead], width))
    }
}

/// Every forbidden reference in the file at the root-relative `path`, in the order of the text.
pub fn violations(rules: &Rules, path: &str, source: &str) -> Result<Vec<Violation>, TooComplex> {
    Ok(judge(rules, path, source)?.violations)
}

pub(super) fn judge(rules: &Rules, path: &str, source: &str) -> Result<Judgement, TooComplex> {
    let Some(file) = Source::open(path, source) else { return Ok(Judgement::default()) };
    let selecting = rules.selecting(path, &file.package);
    let mut bans = Bans::new(&selecting, &file.package, file.language);
    bans.narrow_to(&file);
    if bans.is_empty() {
        return Ok(Judgement::default());
    }
    collect(&bans, &file, path, source, Effort::Seeking(&bans.last_words()))
}

/// The references among `facts` that break a rule. Without the text, a name that only a wildcard brings in is not seen.
pub fn forbidden_references<'a>(rules: &Rules, path: &str, facts: &'a Facts) -> Vec<&'a Reference> {
    let selecting = rules.selecting(path, &facts.package);
    let Some(language) = Language::of(path).filter(|_| !selecting.is_empty()) else { return Vec::new() };
    let bans = Bans::new(&selecting, &facts.package, language);
    let is_forbidden = |reference: &&Reference| {
        let segments: Vec<&str> = reference.name.split(language.separator()).collect();
        let package_len = reference.package.split_terminator(language.separator()).count();
        let mention =
            Mention { segments: &segments, package_len, name_len: segments.len(), evidence: Evidence::Written };
        bans.broken_by(mention).is_some_and(|(ban, _)| !ban.rule.warns)
    };
    facts.references.iter().filter(is_forbidden).collect()
}

pub(super) fn collect(
    bans: &Bans,
    file: &Source,
    path: &str,
    text: &str,
    effort: Effort,
) -> Result<Judgement, TooComplex> {
    let found = file.find(effort, |mention| {
        let (ban, len) = bans.broken_by(mention)?;
        Some((ban, spell(file, mention, len), mention.evidence))
    })?;
    let mut positions = Positions::new(text);
    let mut reported = HashSet::new();
    let mut judgement = Judgement::default();
    let exemptions = if found.picked.is_empty() { Vec::new() } else { exemptions::read(path, text) };
    for (span, (ban, (name, package_bytes), evidence)) in found.picked {
        let position = positions.advance_to(span.start);
        if exemptions::covering(&exemptions, position.line).is_some() {
            judgement.exempted_lines.push(position.line);
            continue;
        }
        // Like an import, a name that a wildcard brings in is one fault, however often it is used.
        if reported.insert(name.clone()) || evidence == Evidence::Written {
            let list = if ban.rule.warns { &mut judgement.advice } else { &mut judgement.violations };
            list.push(Violation {
                remedy: Remedy::of(&ban.rule, &name, &file.package),
                name,
                position,
                rule_file: ban.rule.file,
                rule_line: ban.rule.line,
                rule_text: ban.rule.text.to_owned(),
                reason: ban.rule.reason.map(str::to_owned),
                allowed: bans.allowed_despite(ban),
                warns: ban.rule.warns,
                stated: None,
                span,
                package_bytes,
            });
        }
    }
    Ok(judgement)
}

/// The first `len` segments as one name, and the length in bytes of its package.
fn spell(file: &Source, mention: Mention, len: usize) -> (String, usize) {
    let join = |len: usize| mention.segments[..len].join(file.language.separator());
    (join(len), join(mention.package_len).len())
}

/// The forbidden names in `after` that were not already forbidden references in `before`, each once.
#[cfg(any(test, fuzzing))]
pub fn new_violations(
    rules: &Rules,
    path: &str,
    before: Option<&str>,
    after: &str,
) -> Result<Vec<Violation>, TooComplex> {
    without_legacy(rules, once_each(violations(rules, path, after)?), path, before.unwrap_or_default())
}

pub(super) fn once_each(mut violations: Vec<Violation>) -> Vec<Violation> {
    let mut seen = HashSet::new();
    violations.retain(|violation| seen.insert(violation.name.clone()));
    violations
}

/// Those of `added`, which all refuse or all advise, that the text `before` did not have at `path`.
pub fn without_legacy(
    rules: &Rules,
    mut added: Vec<Violation>,
    path: &str,
    before: &str,
) -> Result<Vec<Violation>, TooComplex> {
    let Some(old) = Source::open(path, before).filter(|_| !added.is_empty()) else { return Ok(added) };
    let legacy = legacy_names(rules, path, &old, before, &added)?;
    let owners: HashSet<&str> = legacy.iter().flat_map(|(name, package)| with_owners(name, *package)).collect();
    let names: HashSet<&str> = legacy.iter().map(|(name, _)| name.as_str()).collect();
    // A type and its members are one dependency, whichever of them came first; two members are two.
    added.retain(|Violation { name, package_bytes, .. }| {
        !owners.contains(name.as_str()) && !with_owners(name, *package_bytes).any(|owner| names.contains(owner))
    });
    Ok(added)
}

/// The forbidden names in the old text, including each that a forbidden wildcard may have stood for.
fn legacy_names(
    rules: &Rules,
    path: &str,
    old: &Source,
    text: &str,
    now: &[Violation],
) -> Result<Vec<(String, usize)>, TooComplex> {
    let selecting = rules.selecting(path, &old.package);
    let bans = Bans::new(&selecting, &old.package, old.language);
    let mut words: Vec<&str> = now.iter().flat_map(|violation| violation.name.split(['.', ':'])).collect();
    words.sort_unstable();
    words.dedup();
    let is_advice = now.iter().all(|violation| violation.warns);
    let found = old.find(Effort::Seeking(&words), |mention| {
        // Whether a name under a wildcard exists is settled: the new text imports it or a ban names it.
        let (ban, len) = bans.broken_by(Mention { evidence: Evidence::Written, ..mention })?;
        let adds_to_import = match mention.evidence {
            Evidence::Written => true,
            Evidence::Imported(supplied) | Evidence::Guessed(supplied) => len > supplied,
        };
        // What was only advised against where the file was is no licence where it is forbidden.
        (adds_to_import && (is_advice || !ban.rule.warns)).then(|| spell(old, mention, len))
    })?;
    // An exempted reference was no violation, so it is a new one once its comment is gone.
    let (exemptions, mut positions) = (exemptions::read(path, text), Positions::new(text));
    let mut is_exempt = |start: usize| exemptions::covering(&exemptions, positions.advance_to(start).line).is_some();
    Ok(found.picked.into_iter().filter(|(span, _)| !is_exempt(span.start)).map(|(_, spelled)| spelled).collect())
}

/// A name, and the types that it is a member of.
fn with_owners(name: &str, package_bytes: usize) -> impl Iterator<Item = &str> {
    let ends = name.match_indices(['.', ':']).map(|(end, _)| end).filter(move |&end| end > package_bytes + 1);
    ends.map(|end| &name[..end]).chain([name])
}
