//! A project's files as they are, held to its rules and its baseline.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;

use super::baseline::{Baseline, Comparison, Offender};
pub use super::coverage::{Coverage, coverage};
use super::violation::{Judgement, judge, once_each};
use super::{Rules, Violation, unused};
use crate::change::Change;
use crate::checks::spring;
use crate::checks::stated::survey::{self, Broken};
use crate::project::{Loaded, Project};
use crate::report::{Check, Finding, Position, Severity};
use crate::source::{TooComplex, is_source};
use crate::workspace::unseen::Unseen;
use crate::workspace::{BASELINE_FILE, RULES_FILE, Root, files, path};

static UNCHECKED: Check = Check {
    code: "source-unchecked",
    severity: Severity::Error,
    summary: "A source file that the rules cover could not be checked.",
    page: "docs/check.md",
};

static NO_RULES: Check = Check {
    code: "no-rules",
    severity: Severity::Warning,
    summary: "The project has no boundary rules, so nothing is checked.",
    page: "docs/check.md",
};

static ACCEPTED: Check = Check {
    code: "accepted-import",
    severity: Severity::Warning,
    summary: "A source file breaks a boundary rule, and the baseline accepts it.",
    page: "docs/adopt.md",
};

pub fn baseline(project: &Project) -> Loaded<Baseline> {
    project.load(BASELINE_FILE, Baseline::parse)
}

pub fn compare<'a>(root: &Root, baseline: &'a Baseline, offenders: &'a [Offender]) -> Comparison<'a> {
    baseline.compare(offenders, |file| root.dir.join(file).is_file())
}

pub fn unchecked(file: &str, cause: &dyn std::fmt::Display) -> Finding {
    UNCHECKED.at(file, Position::START, format!("could not be checked: {cause}"))
}

#[derive(Default)]
pub struct Scan {
    pub findings: Vec<Finding>,
    /// The violations that the baseline accepts.
    pub accepted: Vec<Finding>,
    /// How many files the rules might cover.
    pub files: usize,
    /// Whether some rules or a baseline could not be read. The faults are among the findings.
    pub incomplete: bool,
}

/// Checks the root-relative files and folders in `targets`. A project nested in this one is held to
/// its own rules, as it is in the hook.
pub fn scan(project: &Project, targets: &[String]) -> Result<Scan> {
    let mut sources = list(&project.root, targets)?;
    let nested = take_nested(&mut sources);
    let mut scan = Scan::default();
    for (folder, inside) in &nested {
        scan.add(&Project::new(Root::at(&project.root.dir.join(folder))), folder, inside, true);
    }
    scan.add(project, "", &sources, targets.iter().any(String::is_empty));
    if nested.is_empty() && project.has_no_rules() {
        let message = "no rules, so nothing was checked: run `archhook init`";
        scan.findings.push(NO_RULES.at(RULES_FILE, Position::START, message));
    }
    Ok(scan)
}

/// The project's files, less those of the projects nested in it.
pub fn own_files(root: &Root) -> Result<Vec<String>> {
    files::list(root, "", |_| true).map(without_nested)
}

pub fn without_nested(mut files: Vec<String>) -> Vec<String> {
    take_nested(&mut files);
    files
}

fn list(root: &Root, targets: &[String]) -> Result<Vec<String>> {
    let mut sources = Vec::new();
    for target in targets {
        if root.dir.join(target).is_dir() {
            sources.extend(files::list(root, target, |_| true)?);
        } else {
            sources.push(target.clone());
        }
    }
    sources.sort_unstable();
    sources.dedup();
    Ok(sources)
}

/// Takes out each folder that has rules of its own, with its files relative to it.
fn take_nested(sources: &mut Vec<String>) -> Vec<(String, Vec<String>)> {
    let mut folders: Vec<String> =
        sources.iter().filter_map(|file| file.strip_suffix(RULES_FILE)?.strip_suffix('/')).map(str::to_owned).collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
    let take = |folder: String| {
        let prefix = format!("{folder}/");
        let inside = sources.extract_if(.., |file| file.starts_with(&prefix));
        (folder, inside.map(|file| file[prefix.len()..].to_owned()).collect())
    };
    folders.into_iter().map(take).collect()
}

impl Scan {
    /// `files` are all of [`own_files`].
    pub fn of_whole(project: &Project, files: &[String]) -> Self {
        let mut scan = Self::default();
        scan.add(project, "", files, true);
        scan
    }

    fn add(&mut self, project: &Project, folder: &str, sources: &[String], is_whole: bool) {
        let scan = Self::of(project, sources, is_whole).unwrap_or_else(|findings| Self {
            findings,
            incomplete: true,
            ..Self::default()
        });
        let place = |found: Finding| Finding { path: path::join(folder, &found.path), ..found };
        self.findings.extend(scan.findings.into_iter().map(place));
        self.accepted.extend(scan.accepted.into_iter().map(place));
        self.files += scan.files;
        self.incomplete |= scan.incomplete;
    }

    /// `sources` are sorted.
    fn of(project: &Project, sources: &[String], is_whole: bool) -> Loaded<Self> {
        let rules = project.rules().map_err(<[_]>::to_vec)?;
        let baseline = baseline(project)?;
        let Survey { offenders, warnings, unchecked, files } = survey(project, rules, sources);
        let comparison = compare(&project.root, &baseline, &offenders);
        let finding = |(file, violation): &(&Offender, &Violation)| violation.finding(&file.path, &file.text);
        let mut findings: Vec<_> = comparison.new.iter().map(finding).collect();

        let unreadable: HashSet<&String> = unchecked.iter().map(|fault| &fault.path).collect();
        let unseen = Unseen::in_project(&project.root);
        let was_checked = |file: &String| {
            let is_asked_for = is_whole || sources.binary_search(file).is_ok();
            is_asked_for && !unreadable.contains(file) && !unseen.holds(file)
        };
        let stale = comparison.unused.iter().filter(|entry| was_checked(&entry.file));
        findings.extend(stale.map(|entry| entry.stale()));
        findings.extend(unchecked.into_iter().chain(warnings).chain(rules.warnings()));
        let accepted = comparison.accepted.iter().map(|found| Finding { check: &ACCEPTED, ..finding(found) });
        Ok(Self { findings, accepted: accepted.collect(), files, incomplete: false })
    }
}

/// What the files break, before the baseline is asked.
#[derive(Default)]
pub struct Survey {
    pub offenders: Vec<Offender>,
    /// What fails no check, and so has no place in the baseline.
    pub warnings: Vec<Finding>,
    pub unchecked: Vec<Finding>,
    pub files: usize,
}

pub fn survey(project: &Project, rules: &Rules, sources: &[String]) -> Survey {
    let root = &project.root;
    // A file that no rule covers may still hold an exemption.
    let all: Vec<_> = sources.iter().filter(|file| is_source(file)).collect();
    let (broken, fault) = match project.stated(&[]) {
        Ok(stated) => {
            (stated.map(|(index, stated)| survey::survey(root, index, stated, &all)).unwrap_or_default(), None)
        }
        Err(cause) => (BTreeMap::new(), Some(unchecked(".", &format!("the team's own rules: {cause}")))),
    };
    let check = |file: &&String| {
        read(root, file, |text| examine(project, rules, broken.get(file.as_str()), file, text)).transpose()
    };
    let results: Vec<_> = match &all[..] {
        // Starting threads costs more than one file does.
        [only] => check(only).into_iter().collect(),
        _ => all.par_iter().filter_map(check).collect(),
    };
    let files = all.iter().filter(|file| rules.may_cover(file) || broken.contains_key(file.as_str())).count();
    let mut survey = Survey { files, unchecked: fault.into_iter().collect(), ..Survey::default() };
    for result in results {
        match result {
            Ok((offender, warnings)) => {
                survey.offenders.extend(offender);
                survey.warnings.extend(warnings);
            }
            Err(fault) => survey.unchecked.extend(rules.may_cover(&fault.path).then_some(*fault)),
        }
    }
    survey
}

fn examine(
    project: &Project,
    rules: &Rules,
    broken: Option<&Broken>,
    file: &str,
    text: &str,
) -> Result<(Option<Offender>, Vec<Finding>), TooComplex> {
    let mut judgement = if rules.may_cover(file) { judge(rules, file, text)? } else { Judgement::default() };
    if let Some(Broken { findings, exempted_lines, .. }) = broken {
        judgement.exempted_lines.extend(exempted_lines);
        judgement
            .violations
            .extend(findings.clone().into_iter().map(|(name, finding)| Violation::stated(name, finding)));
    }
    judgement.exempted_lines.extend(spring::scan::suspect_lines(project, file, text));
    let mut warnings = unused::exemptions(file, text, &judgement.exempted_lines);
    warnings.extend(once_each(judgement.advice).iter().map(|advice| advice.finding(file, text)));
    Ok((Offender::of(file, text, judgement.violations), warnings))
}

/// What `look` makes of a source file's text, or `None` if the file is gone.
pub fn read<T>(
    root: &Root,
    file: &str,
    look: impl FnOnce(&str) -> Result<T, TooComplex>,
) -> Result<Option<T>, Box<Finding>> {
    let change = Change::on_disk(root, file);
    let text = change.after().text().map_err(|cause| unchecked(file, &cause))?;
    text.map(look).transpose().map_err(|limit| unchecked(file, &limit).into())
}
