//! The build gate: formats, compiles or tests what a change can affect, and nothing twice.

use std::time::SystemTime;

use anyhow::Result;

use super::answer::Answer;
use super::formatter::Formatter;
use super::inputs::{self, Inputs};
use super::ledger::{Ledger, Turn};
use super::runner::{Budget, Job, Runner};
use super::selection::{Reader, is_output, is_source};
use super::testing::{self, Asker, Plan};
use super::tool::Build;
use crate::change::Change;
use crate::project;
use crate::shell::Effects;
use crate::state::written;
use crate::workspace::{path, store, text};

const COMPILE: &str = "compile";

pub struct Gate<'a> {
    build: &'a Build<'a>,
    turn: &'a Turn,
}

impl<'a> Gate<'a> {
    pub fn new(build: &'a Build<'a>, turn: &'a Turn) -> Self {
        Self { build, turn }
    }

    /// Tests what the agent's `changes` can affect; `None` if the build reads none of them.
    pub fn at_stop(&self, changes: &[Change]) -> Result<Option<Answer>> {
        if !inputs::may_read_any(self.build, changes)? {
            return Ok(None);
        }
        self.planned(changes, |runner, ledger, plan| testing::judge(runner, ledger, plan, Asker::Stop))
    }

    /// For a person: tests what `changes` can affect afresh, and counts old failures too.
    pub fn test(&self, changes: &[Change]) -> Result<Option<Answer>> {
        self.planned(changes, |runner, ledger, plan| testing::judge(runner, ledger, plan, Asker::Person))
    }

    /// What Stop would run for `changes`, and why.
    pub fn explain(&self, changes: &[Change]) -> Result<Option<Answer>> {
        self.planned(changes, |_, ledger, plan| {
            Ok(Answer { for_person: testing::explain(ledger, plan), ..Answer::default() })
        })
    }

    /// Reads the reports that were there before the turn, which the agent's own run is about to overwrite.
    pub fn before_own_run(&self) -> Result<()> {
        let Ok(runner) = Runner::wait(self.build, self.budget(0, ""))? else { return Ok(()) };
        let mut ledger = Ledger::open(&runner);
        let reports = ledger.reports_before(self.build, self.turn);
        if !reports.is_empty() {
            let (reader, index) = inputs::open(self.build)?;
            ledger.note_reports_before(&Inputs::read(&reader, &index, &[])?, reports, self.turn);
            ledger.save(&runner)?;
        }
        Ok(())
    }

    /// Takes in the reports of a command that `began` then, and had these `effects`. Gives what the person should hear.
    pub fn learn_from(&self, effects: &Effects, began: SystemTime) -> Result<Vec<String>> {
        let Some(coverage) = testing::Coverage::of(self.build, effects) else { return Ok(Vec::new()) };
        // Reports that are written beside another build may be that one's.
        let Ok(runner) = Runner::wait(self.build, self.budget(0, ""))? else { return Ok(Vec::new()) };
        let ((reader, index), mut ledger) = (inputs::open(self.build)?, Ledger::open(&runner));
        let notices = testing::vouch(&mut ledger, &Inputs::read(&reader, &index, &[])?, &coverage, began, self.turn);
        ledger.save(&runner)?;
        Ok(notices)
    }

    /// Formats the sources among `files`, but for those that are known to be tidy.
    /// `None` if the build has no formatter, or reads no source among `files`.
    pub fn format(&self, files: &[String]) -> Result<Option<Answer>> {
        let reader = Reader::new(self.build);
        let sources = self.sources(&reader, files);
        if sources.is_empty() {
            return Ok(None);
        }
        let Some(formatter) = Formatter::of(self.build) else { return Ok(None) };
        let budget = self.format_budget().within(self.test_budget());
        let answer = self.locked("format", budget, |runner, ledger| {
            let as_one = |marks: &[u64]| store::digest(format!("{marks:?}").as_bytes());
            let marks = self.marks(&sources);
            let is_tidy = |file: &str, mark: &u64| ledger.tidy.contains(mark) || was_checked(&reader, ledger, file);
            let untidy = sources.iter().zip(&marks).filter(|(file, mark)| !is_tidy(file, mark));
            let untidy: Vec<String> = untidy.map(|(file, _)| file.clone()).collect();
            if untidy.is_empty() || ledger.formatted == as_one(&marks) {
                return Ok(Answer::default());
            }
            let formatting = formatter.run(runner, &untidy, budget)?;
            let marks = self.marks(&sources);
            ledger.formatted = as_one(&marks);
            if !formatting.has_failed {
                ledger.tidy = marks.into_iter().collect();
            }
            Ok(Answer { is_incomplete: formatting.has_failed, for_person: formatting.for_person, ..Answer::default() })
        });
        answer.map(Some)
    }

    /// Compiles the modules that hold `files`.
    pub fn compile(&self, files: &[String]) -> Result<Option<Answer>> {
        let build = self.build;
        let Some(scope) = Reader::new(build).holding(files) else { return Ok(None) };
        let budget = self.budget(build.policy.build.compile_timeout_seconds, "build.compile_timeout_seconds");
        let answer = self.locked(COMPILE, budget, |runner, _| {
            let ran = runner.run(&Job::new(build, COMPILE, build.compile_arguments(&scope), budget))?;
            Ok(Answer::new(COMPILE, &ran.outcome, |_| false))
        });
        answer.map(Some)
    }

    fn planned(
        &self,
        all: &[Change],
        work: impl FnOnce(&Runner<'_>, &mut Ledger, &Plan<'_>) -> Result<Answer>,
    ) -> Result<Option<Answer>> {
        let (reader, index) = inputs::open(self.build)?;
        let changes = inputs::changes(&reader, all);
        let Some(selection) = reader.affected_by(&changes) else { return Ok(None) };
        let answer = self.locked(testing::JOB, self.test_budget(), |runner, ledger| {
            // Another build may have taken minutes.
            let index = if runner.has_waited { project::index::load(self.build.root)? } else { index };
            let inputs = Inputs::read(&reader, &index, &changes.keys().cloned().collect::<Vec<_>>())?;
            work(runner, ledger, &Plan::new(&inputs, &changes, &selection, self.turn, self.test_budget()))
        });
        answer.map(Some)
    }

    fn locked(
        &self,
        job: &str,
        budget: Budget,
        work: impl FnOnce(&Runner<'_>, &mut Ledger) -> Result<Answer>,
    ) -> Result<Answer> {
        let runner = match Runner::wait(self.build, budget)? {
            Ok(runner) => runner,
            Err(kept_waiting) => return Ok(Answer::new(job, &kept_waiting, |_| false)),
        };
        let mut ledger = Ledger::open(&runner);
        let answer = work(&runner, &mut ledger)?;
        // On a full disk the verdict still counts; only the next Stop builds again.
        ledger.save(&runner).ok();
        Ok(answer)
    }

    /// Each stands for a file as it is now.
    fn marks(&self, files: &[String]) -> Vec<u64> {
        let mark = |file: &String| {
            let text = text::read(&self.build.root.dir.join(file)).ok().flatten().unwrap_or_default();
            store::short_digest(&format!("{file}\0{text}"))
        };
        files.iter().map(mark).collect()
    }

    fn sources(&self, reader: &Reader<'_>, files: &[String]) -> Vec<String> {
        let is_wanted = |file: &&String| {
            is_source(file) && !is_output(file) && reader.is_input(file) && self.build.root.dir.join(file).is_file()
        };
        files.iter().filter(is_wanted).cloned().collect()
    }

    fn test_budget(&self) -> Budget {
        self.budget(self.build.policy.tests.timeout_seconds, "tests.timeout_seconds")
    }

    fn format_budget(&self) -> Budget {
        self.budget(self.build.policy.format.timeout_seconds, "format.timeout_seconds")
    }

    fn budget(&self, seconds: u32, key: &'static str) -> Budget {
        Budget::new(self.turn.started, seconds, key)
    }
}

/// Whether the agent's own build has passed the check of the formatting since `file` was written.
fn was_checked(reader: &Reader<'_>, ledger: &Ledger, file: &str) -> bool {
    let Reader { build, model } = reader;
    let holder = build.own(file).and_then(|file| model.holder(file));
    let folder = holder.map(|at| path::join(&build.folder, &model.modules[at].folder));
    let checked = folder.and_then(|folder| ledger.format_checked.get(&folder));
    checked.zip(build.root.dir.join(file).metadata().ok()).is_some_and(|(time, found)| written(&found) < *time)
}
