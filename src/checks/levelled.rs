//! The checks whose level the policy sets, and what follows from a level.

use std::collections::{HashMap, HashSet};

use super::{MOST_SHOWN, Scene};
use crate::change::Change;
use crate::policy::levels::{Level, Levels};
use crate::report::{Check, Finding, Position, Refusal, Severity, Subject, Verdict, words};
use crate::source::{exemptions, is_source};

pub struct Kind {
    error: Check,
    warning: Check,
    pub level: fn(&Levels) -> Level,
}

/// A mistake in one file.
#[derive(Clone)]
pub struct Fault {
    pub kind: &'static Kind,
    pub line: usize,
    /// Other lines on which an exemption counts, such as the first of an annotated method.
    pub other_lines: Vec<usize>,
    /// What stays the same while the code around it is edited.
    pub name: String,
    /// What is wrong, and the remedy.
    pub message: String,
}

impl Kind {
    pub const fn new(code: &'static str, summary: &'static str, level: fn(&Levels) -> Level) -> Self {
        let page = "docs/spring.md";
        let error = Check { code, severity: Severity::Error, summary, page };
        Self { warning: Check { severity: Severity::Warning, ..error }, error, level }
    }

    pub fn code(&self) -> &'static str {
        self.error.code
    }

    pub fn at(&'static self, line: usize, name: &str, message: String) -> Fault {
        Fault { kind: self, line, other_lines: Vec::new(), name: name.to_owned(), message }
    }

    /// For what is about a command, and so has no line.
    pub fn apply(&self, levels: &Levels, subjects: Vec<Subject>, message: &str, verdict: &mut Verdict) {
        let message = format!("archhook ({}): {message}", self.code());
        match (self.level)(levels) {
            Level::Refuse => verdict.refuse(Refusal::about(subjects, format!("{message} Ask the person to do it."))),
            Level::Ask => subjects.into_iter().for_each(|subject| verdict.ask(subject, &message)),
            Level::Advise => verdict.tell_model(message),
            Level::Off => {}
        }
    }
}

impl Fault {
    pub fn lines(&self) -> impl Iterator<Item = usize> {
        [self.line].into_iter().chain(self.other_lines.iter().copied())
    }

    pub fn finding(&self, path: &str, levels: &Levels) -> Finding {
        let check = if (self.kind.level)(levels) == Level::Refuse { &self.kind.error } else { &self.kind.warning };
        Finding { name: Some(self.name.clone()), ..check.at(path, Position::line(self.line), &self.message) }
    }
}

/// Less those that are switched off, or that a comment in `text` exempts.
pub fn counted(mut faults: Vec<Fault>, path: &str, text: &str, levels: &Levels) -> Vec<Fault> {
    faults.retain(|fault| (fault.kind.level)(levels) != Level::Off);
    let exemptions = if faults.is_empty() { Vec::new() } else { exemptions::read(path, text) };
    faults.retain(|fault| fault.lines().all(|line| exemptions::covering(&exemptions, line).is_none()));
    faults
}

/// The faults that `change` adds. `find` gives those of one text, or `None` if it cannot read it.
pub fn added(
    change: &Change,
    levels: &Levels,
    find: impl Fn(&str) -> Option<Vec<Fault>>,
) -> anyhow::Result<Option<Vec<Fault>>> {
    let in_text = |text: &str| Some(counted(find(text)?, &change.path, text, levels));
    let Some(after) = change.after().text()? else { return Ok(Some(Vec::new())) };
    let Some(mut new) = in_text(after) else { return Ok(None) };
    if new.is_empty() {
        return Ok(Some(new));
    }
    let Some(before) = change.before().text()?.or_else(|| Some(&change.moved_from()?.text)) else {
        return Ok(Some(new));
    };
    if is_source(&change.path) && are_surely_new(&new, before, after) {
        return Ok(Some(new));
    }
    let Some(old) = in_text(before) else {
        // As after a merge conflict: only what the old text never named is surely new.
        new.retain(|fault| !is_named_in(before, &fault.name));
        return Ok(Some(new));
    };
    let mut left: HashMap<(&str, &str), usize> = HashMap::new();
    old.iter().for_each(|fault| *left.entry((fault.kind.code(), &fault.name)).or_default() += 1);
    let take = |count: &mut usize| count.checked_sub(1).map(|rest| *count = rest).is_some();
    new.retain(|fault| !left.iter_mut().any(|(key, count)| *key == (fault.kind.code(), &*fault.name) && take(count)));
    // One whose name has left the file was renamed.
    left.retain(|(_, name), _| !is_named_in(after, name) && is_source(&change.path));
    new.retain(|fault| !left.iter_mut().any(|((code, _), count)| *code == fault.kind.code() && take(count)));
    Ok(Some(new))
}

/// The old text need not be parsed if it names none of the `faults`, and nothing in it was renamed.
fn are_surely_new(faults: &[Fault], before: &str, after: &str) -> bool {
    let is_added = |part: &str| after.contains(part) && !before.contains(part);
    // With these, a name may be several words, and a rename may keep them all.
    if before.contains(['`', '$']) || !faults.iter().all(|fault| fault.name.split('.').any(is_added)) {
        return false;
    }
    let kept: HashSet<&str> = words_of(after).collect();
    words_of(before).all(|word| kept.contains(word))
}

fn is_named_in(text: &str, name: &str) -> bool {
    name.split('.').all(|part| words_of(text).any(|word| word == part))
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// Refuses, asks or advises, as each fault's level says. The sweep only refuses.
pub fn report(scene: &Scene<'_>, faults: &[(&Change, Fault)], verdict: &mut Verdict) {
    let levels = &scene.project.policy_in_force().levels;
    let at = |level: Level| -> Vec<Finding> {
        let chosen = faults.iter().filter(|(_, fault)| (fault.kind.level)(levels) == level);
        chosen.map(|(change, fault)| fault.finding(&change.path, levels)).collect()
    };
    let listed = |findings: &[Finding]| {
        words::lines(&findings.iter().map(|it| format!("{it} ({})", it.check.code)).collect::<Vec<_>>(), MOST_SHOWN)
    };
    let refused = at(Level::Refuse);
    if !refused.is_empty() {
        let heading = scene.heading("added mistakes that fail only at run time");
        verdict.refuse(Refusal::of_findings(&refused, format!("{heading}:\n{}", listed(&refused))));
    } else if scene.is_proposed() {
        at(Level::Ask)
            .iter()
            .for_each(|it| verdict.ask(Subject::of(it), format!("archhook: {}", listed(std::slice::from_ref(it)))));
        let advice = at(Level::Advise);
        if !advice.is_empty() && verdict.refusals.is_empty() {
            verdict.tell_model(format!("archhook advises, and does not refuse:\n{}", listed(&advice)));
        }
    }
}
