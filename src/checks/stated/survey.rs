//! Files as they are, held to the team's own rules.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::answer::Asker;
use super::judge::{Judge, Violation};
use super::rule::{Rule, Source, Stated, Subject};
use crate::report::{Check, Finding, Position, Severity};
use crate::source::compiled::{Truth, World};
use crate::source::exemptions::{self, Exemption};
use crate::source::index::Index;
use crate::workspace::{Root, text};

const PAGE: &str = "docs/stated.md";
const LONGEST_RULE: usize = 300;

static ARCHUNIT: Check = Check {
    code: "archunit",
    severity: Severity::Error,
    summary: "A source file would fail one of the project's ArchUnit tests.",
    page: PAGE,
};

static MODULITH: Check = Check {
    code: "modulith",
    severity: Severity::Error,
    summary: "A source file would fail Spring Modulith's verification.",
    page: PAGE,
};

pub fn is_ours(finding: &Finding) -> bool {
    [&ARCHUNIT, &MODULITH].contains(&finding.check)
}

/// What one file breaks.
#[derive(Default)]
pub struct Broken {
    /// By a name that outlasts edits, for the baseline.
    pub findings: BTreeMap<String, Finding>,
    /// The classes whose use is the fault, with `$` before a nested one.
    pub targets: BTreeSet<String>,
    /// The lines whose exemption has spared something.
    pub exempted_lines: Vec<usize>,
}

/// For those of the root-relative `files` that some rule covers.
pub fn survey<'f>(root: &Root, index: &Index, stated: &Stated, files: &[&'f String]) -> BTreeMap<&'f str, Broken> {
    let read = |file: &str| text::read(&root.dir.join(file)).ok()?;
    let world = &stated.world(index, &read);
    let judge = Judge::new(stated, world);
    let of_file = |path: &&'f String| {
        let file = world.index.find(path).filter(|_| stated.covers(path))?;
        let (mut broken, violations) = (Broken::default(), judge.violations(file));
        if !violations.is_empty() && !world.compile(file).is_broken {
            let exemptions = exemptions::read(path, &world.text(file));
            for violation in violations {
                match is_exempt(&exemptions, &violation) {
                    Some(line) => broken.exempted_lines.push(line),
                    None => {
                        broken.targets.extend(Some(violation.target.clone()).filter(|it| !it.is_empty()));
                        _ = broken
                            .findings
                            .entry(name(stated, &violation))
                            .or_insert_with(|| finding(stated, &violation));
                    }
                }
            }
        }
        Some((path.as_str(), broken))
    };
    files.par_iter().filter_map(of_file).collect()
}

/// Whether `rule` may have something to say about the file at `path`.
pub fn applies(rule: &Rule, world: &World<'_>, path: &str) -> bool {
    let (Ok(body), Some(file)) = (&rule.body, world.index.find(path)) else { return false };
    let (asker, compiled) = (Asker { world, body }, world.compile(file));
    let mut classes =
        compiled.classes.iter().filter(|class| body.covers(path) && asker.is_imported(&class.ty) == Truth::Yes);
    classes.any(|class| {
        let mut clauses = body.clauses.iter().filter(|clause| clause.fault.can_prove(true));
        body.cycles.is_some()
            || body.modules.as_ref().is_some_and(|modules| modules.concern(class.ty.package()))
            || clauses.any(|it| if it.subject == Subject::Classes { asker.of_type(&it.that, &class.ty) } else { asker.of_members(&it.that, &class.ty) } != Truth::No)
    })
}

/// The line that an exemption covers: the violation's own, or the import of its target.
pub(super) fn is_exempt(all: &[Exemption], violation: &Violation) -> Option<usize> {
    let steps: BTreeSet<String> =
        violation.target.split('$').take(1).flat_map(|it| it.split('.')).map(str::to_owned).collect();
    let on_import = || all.iter().find(|it| !it.reason.is_empty() && it.names == steps && !violation.target.is_empty());
    exemptions::covering(all, violation.line as usize).or_else(on_import).map(|exemption| exemption.covered_line)
}

fn name(stated: &Stated, violation: &Violation) -> String {
    let (rule, Violation { class, member, target, .. }) = (&stated.rules[violation.rule], violation);
    let what = if target.is_empty() {
        format!("{} {member}", class.rsplit('.').next().unwrap_or_default())
    } else {
        target.clone()
    };
    let label = if rule.source == Source::Modulith { "Modulith" } else { &rule.name };
    format!("{label} {}", what.trim_end()).replace(['.', ':'], "/")
}

pub(super) fn finding(stated: &Stated, violation: &Violation) -> Finding {
    let rule = &stated.rules[violation.rule];
    let check = if rule.source == Source::Archunit { &ARCHUNIT } else { &MODULITH };
    let message = format!("{} goes against {}", violation.what, statement(rule, &violation.says));
    check
        .at(&violation.path, Position::line(violation.line as usize), message)
        .under(&rule.name, &violation.what.replace('`', ""))
}

/// `says` is the part of it that is broken, if it has several.
pub(super) fn statement(rule: &Rule, says: &str) -> String {
    let text = if says.is_empty() { &rule.text } else { says };
    let (text, more) =
        (&text[..text.floor_char_boundary(LONGEST_RULE)], if text.len() > LONGEST_RULE { "..." } else { "" });
    let because = rule.because.as_ref().map(|because| format!(", because {because}")).unwrap_or_default();
    format!("{} ({}:{}): {text}{more}{because}", rule.name, rule.path, rule.line)
}
