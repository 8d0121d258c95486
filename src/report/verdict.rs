//! What the checks have to say about one event.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use super::{Finding, Grant, Subject, words};

const MOST_IN_BRIEF: usize = 5;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// Reasons to refuse the action, or to keep the agent working.
    pub refusals: Vec<Refusal>,
    /// Reasons to let the person decide. Any refusal outranks them.
    pub questions: Vec<String>,
    /// What those are about.
    pub asked_about: Vec<Subject>,
    /// What a yes to those allows.
    pub grants: Vec<Grant>,
    /// Told to the model without stopping it.
    pub for_model: Vec<String>,
    /// Told to the person alone.
    pub for_person: Vec<String>,
    /// As `for_person`, but once a turn however often the agent stops.
    pub once_for_person: Vec<String>,
    /// What could not be checked, each with its cause.
    pub unchecked: Vec<String>,
    /// For the audit trail: how the tests ended, if this event ran them.
    pub test_outcome: Option<String>,
    /// For the audit trail: the agent may stop, though it has not repaired what held it.
    pub is_still_red: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub subjects: Vec<Subject>,
    pub build_log: Option<PathBuf>,
    /// What the model reads.
    pub reason: String,
    /// What the person reads, where nobody is held for it.
    pub brief: Option<String>,
    /// What `guard restore` would put right.
    pub undo: Vec<Undo>,
    /// It is void if the person has allowed this.
    pub unless: Option<Grant>,
}

/// Some writers' part of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Undo {
    pub target: PathBuf,
    /// Indexes into the change's origins.
    pub origins: Vec<usize>,
}

impl Refusal {
    pub fn new(rule: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::about([Subject::new(rule)], reason)
    }

    pub fn about(subjects: impl IntoIterator<Item = Subject>, reason: impl Into<String>) -> Self {
        Self { subjects: subjects.into_iter().collect(), reason: reason.into(), ..Self::default() }
    }

    /// One rule, in each of `files`.
    pub fn in_files<T: Into<String>>(rule: &str, files: impl IntoIterator<Item = T>, reason: String) -> Self {
        Self::about(files.into_iter().map(|file| Subject::new(rule).in_file(file)), reason)
    }

    pub fn of_findings(findings: &[Finding], reason: impl Into<String>) -> Self {
        Self::about(findings.iter().map(Subject::of), reason).in_brief(words::lines(findings, MOST_IN_BRIEF))
    }

    /// Each once.
    pub fn rules(&self) -> Vec<String> {
        let mut rules = Vec::new();
        self.subjects.iter().for_each(|subject| add(&mut rules, subject.rule.clone()));
        rules
    }

    #[must_use]
    pub fn in_brief(self, brief: String) -> Self {
        Self { brief: Some(brief), ..self }
    }
}

impl Verdict {
    pub fn refuse(&mut self, refusal: Refusal) {
        add(&mut self.refusals, refusal);
    }

    pub fn ask(&mut self, subject: Subject, reason: impl Into<String>) {
        add(&mut self.asked_about, subject);
        add(&mut self.questions, reason.into());
    }

    pub fn tell_model(&mut self, text: impl Into<String>) {
        add(&mut self.for_model, text.into());
    }

    pub fn tell_person(&mut self, text: impl Into<String>) {
        add(&mut self.for_person, text.into());
    }

    pub fn tell_once(&mut self, text: impl Into<String>) {
        add(&mut self.once_for_person, text.into());
    }

    pub fn reasons(&self) -> Vec<String> {
        self.refusals.iter().map(|refusal| refusal.reason.clone()).collect()
    }

    /// Does `work` on `subject`. If it fails or panics, that blocks nothing and silences nothing else.
    pub fn contain<T>(&mut self, subject: &str, work: impl FnOnce(&mut Self) -> anyhow::Result<T>) -> Option<T> {
        let cause = match panic::catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(done)) => return Some(done),
            Ok(Err(cause)) => format!("{cause:#}"),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                format!("a bug in archhook: {}", message.unwrap_or("no details"))
            }
        };
        self.unchecked.push(format!("{subject}: {cause}"));
        None
    }
}

/// Two checks may trip over the same thing, such as a missing git.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
