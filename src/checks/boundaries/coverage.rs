//! Whether each rule is about anything: a misspelt package switches a rule off without a sound.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::scan;
use crate::checks::boundaries::{self, Rule, Rules};
use crate::report::{Check, Finding, Position, Severity};
use crate::source::{self, packages};
use crate::workspace::Root;

static IDLE: Check = Check {
    code: "idle-rule",
    severity: Severity::Warning,
    summary: "A rule selects no file, or bans a package of the project that does not exist.",
    page: "docs/rules.md",
};

/// A name this close to one of the project's is taken for a misspelling of it, not for a library.
const TYPO_DISTANCE: usize = 1;

pub struct Coverage {
    pub file: &'static str,
    pub line: usize,
    /// Selector and name as written.
    pub rule: String,
    pub selects_a_file: bool,
    /// If it selects none, the real package or folder that is most like its selector.
    pub nearest_selector: Option<String>,
    pub missing: Option<Missing>,
    pub optional: bool,
}

/// A banned package that would be the project's own, but does not exist.
pub struct Missing {
    pub package: String,
    pub nearest: String,
}

impl Coverage {
    pub fn warning(&self) -> Option<Finding> {
        let fault = match (self.selects_a_file, &self.nearest_selector, &self.missing) {
            _ if self.optional => return None,
            (false, Some(nearest), _) => format!("selects no file; the nearest real name is `{nearest}`"),
            (false, None, _) => "selects no file".to_owned(),
            (_, _, Some(Missing { package, nearest })) => {
                format!("bans `{package}`, which does not exist; the nearest real name is `{nearest}`")
            }
            _ => return None,
        };
        Some(IDLE.at(self.file, Position::line(self.line), format!("`{}` {fault}", self.rule)))
    }
}

/// One for each rule. `files` are sorted.
pub fn coverage(root: &Root, rules: &Rules, files: &[String]) -> Vec<Coverage> {
    let with_package = |file: &'_ String| {
        let package = scan::read(root, file, |text| Ok(source::package_of(file, text)));
        Some((file.clone(), package.ok()??))
    };
    let all: Vec<&String> = files.iter().filter(|file| source::is_source(file)).collect();
    // The compilers' conventions keep a folder's files in one package, so one or two speak for it.
    let folder = |file: &str| file.rfind('/').map(|end| file[..end].to_owned());
    let samples: Vec<_> =
        all.chunk_by(|a, b| folder(a) == folder(b)).flat_map(|files| [files[0], files[files.len() - 1]]).collect();
    let sources: Vec<_> = samples.into_par_iter().filter_map(with_package).collect();
    let is_main = |(file, package): &&(String, String)| !package.is_empty() && boundaries::has_production_package(file);
    let main: Vec<&str> = sources.iter().filter(is_main).map(|(_, package)| package.as_str()).collect();
    let bases = packages::bases(&main);
    let real: BTreeSet<&str> = sources.iter().flat_map(|(_, package)| packages::with_parents(package)).collect();
    let folders: BTreeSet<&str> =
        sources.iter().flat_map(|(file, _)| file.match_indices('/').map(|(end, _)| &file[..end])).collect();

    let mut selections = BTreeMap::new();
    let cover = |rule: Rule| {
        let select = || {
            let selects = sources.iter().any(|(file, package)| rule.selects(file, package))
                || all.iter().any(|file| !rule.selector().contains("..") && rule.selects(file, ""));
            let names = if rule.selector().contains("..") { &real } else { &folders };
            (selects, (!selects).then(|| nearest(rule.selector().trim_end_matches('.'), names)).flatten())
        };
        let (selects_a_file, nearest_selector) =
            selections.entry(rule.selector().to_owned()).or_insert_with(select).clone();
        let missing = missing(&rule, &bases, &real);
        let Rule { file, line, optional, .. } = rule;
        Coverage { file, line, rule: rule.text.to_owned(), selects_a_file, nearest_selector, missing, optional }
    };
    rules.iter().map(cover).collect()
}

fn missing(rule: &Rule, bases: &[String], real: &BTreeSet<&str>) -> Option<Missing> {
    let is_plain = |segment: &&str| segment.starts_with(char::is_lowercase) && !segment.contains('{');
    let segments: Vec<&str> = rule.name.split('.').take_while(is_plain).collect();
    let package = segments.join(".");
    let is_own = |base: &String| {
        let start = segments[..base.split('.').count().min(segments.len())].join(".");
        start == *base || (base.contains('.') && strsim::osa_distance(&start, base) <= TYPO_DISTANCE)
    };
    if rule.allows || real.contains(package.as_str()) || !bases.iter().any(is_own) {
        return None;
    }
    Some(Missing { nearest: nearest(&package, real)?, package })
}

/// A pattern that starts with `..` is compared with the ends of the names.
fn nearest(wanted: &str, real: &BTreeSet<&str>) -> Option<String> {
    let distance = |name: &&&str| match wanted.strip_prefix("..") {
        Some(end) => name.match_indices('.').map(|(dot, _)| strsim::osa_distance(end, &name[dot + 1..])).min(),
        None => {
            // `com.acme.infra` means `com.acme.infrastructure`, though `com.acme.web` is fewer letters away.
            let lengthens = name.strip_prefix(wanted).is_some_and(|rest| !rest.contains(['.', '/']));
            Some(if lengthens { 1 } else { strsim::osa_distance(wanted, name) })
        }
    };
    real.iter().min_by_key(|name| distance(name).unwrap_or(usize::MAX)).map(ToString::to_string)
}
