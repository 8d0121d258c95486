//! The services that the rules at the top of a monorepo are not about.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::checks::boundaries::{Rule, Rules};
use crate::source::{self, packages};
use crate::workspace::{RULES_FILE, Root, path, text};

/// Those of `folders` in which `rules` ban nothing, nor would in code that is yet to come. `sources` are those of all.
pub fn beyond<'a>(root: &Root, rules: &Rules, sources: &[String], mut folders: Vec<&'a str>) -> Vec<&'a str> {
    if folders.is_empty() {
        return folders;
    }
    let with_package = |file: &'_ String| {
        let package = source::package_of(file, &text::read(&root.dir.join(file)).ok()??);
        (!package.is_empty()).then(|| (file.clone(), package))
    };
    let sources: Vec<(String, String)> = sources.par_iter().filter_map(with_package).collect();
    let all: BTreeSet<&str> = sources.iter().map(|(_, package)| package.as_str()).collect();
    folders.retain(|folder| {
        let inside = sources.iter().filter(|(file, _)| path::is_within(file, folder));
        let own: BTreeSet<&str> = inside.map(|(_, package)| package.as_str()).collect();
        !own.is_empty() && rules.iter().all(|rule| rule.allows || is_for_others(&rule, folder, &own, &all))
    });
    folders
}

pub fn warning(folder: &str) -> String {
    format!(
        "The rules in {RULES_FILE} ban nothing in {folder}. Add some for it; or, if it is a build of its own, take it \
         out of `services` in the policy and run `archhook init` to infer them."
    )
}

/// Whether `rule` spells out other code than the `own` packages in `folder`.
fn is_for_others(rule: &Rule<'_>, folder: &str, own: &BTreeSet<&str>, all: &BTreeSet<&str>) -> bool {
    let touches = |start: &str, among: &BTreeSet<&str>| {
        start.is_empty() || among.iter().any(|it| packages::is_within(it, start) || packages::is_within(start, it))
    };
    let selector = rule.selector();
    if selector.contains("..") {
        return !touches(&plain_start(selector, "."), own);
    }
    let start = plain_start(selector, "/");
    if !start.is_empty() {
        return !path::is_within(&start, folder) && !path::is_within(folder, &start);
    }
    // An inferred rule about kinds of class selects by file name, and names its package on the other side.
    let banned = plain_start(rule.name, ".");
    rule.name.contains("..*") && touches(&banned, all) && !touches(&banned, own)
}

/// What `pattern` spells before its first wildcard.
fn plain_start(pattern: &str, separator: &str) -> String {
    let is_plain = |part: &&str| !matches!(*part, "" | ".") && !part.contains(['*', '?', '[', '{']);
    pattern.split(separator).take_while(is_plain).collect::<Vec<_>>().join(separator)
}
