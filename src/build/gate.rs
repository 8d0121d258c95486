//! The build gate: formats, compiles or tests what a change can affect, and nothing twice.

use std::collections::BTreeSet;

use anyhow::Result;

use super::answer::Answer;
use super::blame::Stride;
use super::formatter::Formatter;
use super::junit::{Failure, TestId};
use super::ledger::{Extent, Ledger, Subject, Turn};
use super::model::{Presence, Scope};
use super::outcome::Outcome;
use super::runner::{Budget, Runner};
use super::selection::{Reader, Selection, is_output, is_source};
use super::tool::Build;
use super::tree::Tree;
use crate::workspace::{path, store, text};

const TEST: &str = "run the tests";
const COMPILE: &str = "compile";

pub struct Gate<'a> {
    reader: Reader<'a>,
    turn: &'a Turn,
}

/// A file's text before the agent's changes; `None` if it had none, or that is not known.
type Before<'a> = &'a dyn Fn(&str) -> Option<String>;

impl<'a> Gate<'a> {
    pub fn new(build: &'a Build<'a>, turn: &'a Turn) -> Self {
        Self { reader: Reader::new(build), turn }
    }

    /// Tests what the agent's changed `files` can affect; `None` if the build reads none of them.
    pub fn at_stop(&self, files: &[String], before: Before<'_>) -> Result<Option<Answer>> {
        let Some(selection) = self.reader.affected_by(files, before) else { return Ok(None) };
        let judge = |runner: &Runner<'_>, ledger: &mut Ledger| self.judge(runner, ledger, &selection, files, before);
        self.locked(TEST, self.test_budget(), judge).map(Some)
    }

    /// For a person: tests what `files` can affect afresh, and counts old failures too.
    pub fn test(&self, files: &[String]) -> Result<Option<Answer>> {
        let Some(selection) = self.reader.affected_by(files, &|_| None) else { return Ok(None) };
        let answer = self.locked(TEST, self.test_budget(), |runner, ledger| {
            let build = self.reader.build;
            let tree = Tree::of(build.root, &[])?;
            let (subject, step) = (self.subject(&tree), Stride::of(build, &tree, &[], &|_| None));
            let (outcome, passed) = self.run_tests(runner, ledger, &subject, &selection)?;
            // Whose fault a failure is, only the next Stop can tell.
            if outcome.is_green() {
                ledger.note_step(step, &subject.command, &outcome, &self.extent(&selection, &passed), self.turn);
            }
            Ok(Answer::new(TEST, &outcome, |_| false))
        });
        answer.map(Some)
    }

    /// Formats the sources among `files`, but for those that are as the formatter left them.
    /// `None` if the build has no formatter, or reads no source among `files`.
    pub fn format(&self, files: &[String]) -> Result<Option<Answer>> {
        let sources = self.sources(files);
        if sources.is_empty() {
            return Ok(None);
        }
        let Some(formatter) = Formatter::of(self.reader.build) else { return Ok(None) };
        let budget = self.format_budget().within(self.test_budget());
        let answer = self.locked("format", budget, |runner, ledger| {
            let as_one = |marks: &[u64]| store::digest(format!("{marks:?}").as_bytes());
            let marks = self.marks(&sources);
            let untidy = sources.iter().zip(&marks).filter(|(_, mark)| !ledger.tidy.contains(mark));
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
            Ok(Answer { red: None, is_incomplete: formatting.has_failed, for_person: formatting.for_person })
        });
        answer.map(Some)
    }

    /// Compiles the modules that hold `files`.
    pub fn compile(&self, files: &[String]) -> Result<Option<Answer>> {
        let Some(Selection { scope, .. }) = self.reader.holding(files) else { return Ok(None) };
        let build = self.reader.build;
        let budget = self.budget(build.policy.build.compile_timeout_seconds, "build.compile_timeout_seconds");
        let answer = self.locked(COMPILE, budget, |runner, _| {
            let ran = runner.run("compile", &build.compile_arguments(&scope), budget, false)?;
            Ok(Answer::new(COMPILE, &ran.outcome, |_| false))
        });
        answer.map(Some)
    }

    fn locked(
        &self,
        job: &str,
        budget: Budget,
        work: impl FnOnce(&Runner<'_>, &mut Ledger) -> Result<Answer>,
    ) -> Result<Answer> {
        let runner = match Runner::wait(self.reader.build, budget)? {
            Ok(runner) => runner,
            Err(kept_waiting) => return Ok(Answer::new(job, &kept_waiting, |_| false)),
        };
        let mut ledger = Ledger::open(&runner);
        let answer = work(&runner, &mut ledger)?;
        // On a full disk the verdict still counts; only the next Stop builds again.
        ledger.save(&runner).ok();
        Ok(answer)
    }

    fn judge(
        &self,
        runner: &Runner<'_>,
        ledger: &mut Ledger,
        selection: &Selection,
        files: &[String],
        before: Before<'_>,
    ) -> Result<Answer> {
        let (build, turn) = (self.reader.build, self.turn);
        let tree = Tree::of(build.root, files)?;
        let subject = self.subject(&tree);
        let known = match ledger.verdict_on(&subject, &selection.scope, turn) {
            // Where no prompt is heard, the same dirty files come up at every Stop.
            Some(judged) if turn.since.is_none() && turn.follows(&judged.moment) => return Ok(Answer::default()),
            judged => judged.map(|judged| judged.outcome.clone()),
        };
        let step = Stride::of(build, &tree, files, before);
        let (outcome, passed) = match known {
            Some(outcome) => (outcome, BTreeSet::new()),
            None => {
                ledger.note_reports_before(runner, turn);
                self.run_tests(runner, ledger, &subject, selection)?
            }
        };
        ledger.note_step(step, &subject.command, &outcome, &self.extent(selection, &passed), turn);
        let is_old = |failure: &Failure| {
            let is_beside = selection.unaffected.contains(&failure.test.module) && !ledger.red.is_agents(failure);
            is_beside || ledger.red.is_old(failure, turn)
        };
        let mut answer = Answer::new(TEST, &outcome, is_old);
        answer.for_person.extend(selection.left_out.iter().map(|(module, profile)| {
            format!("archhook did not test {module}: only the profile {profile} builds it. Add -P{profile} to tests.stop_maven_args.")
        }));
        Ok(answer)
    }

    /// Also gives the tests that passed.
    fn run_tests(
        &self,
        runner: &Runner<'_>,
        ledger: &mut Ledger,
        subject: &Subject,
        selection: &Selection,
    ) -> Result<(Outcome, BTreeSet<TestId>)> {
        let arguments = self.reader.build.test_arguments(&selection.scope);
        let ran = runner.run("tests", &arguments, self.test_budget(), selection.build_changed)?;
        ledger.note_run(&ran.outcome, &ran.results.passed, self.turn);
        ledger.add(subject.clone(), &selection.scope, &ran.outcome, self.turn);
        Ok((ran.outcome, ran.results.passed))
    }

    fn extent<'e>(&self, selection: &'e Selection, passed: &'e BTreeSet<TestId>) -> Extent<'e> {
        let Reader { build, model } = &self.reader;
        let built = model.modules.iter().filter(|module| module.presence == Presence::Built);
        let modules = built.map(|module| path::join(&build.folder, &module.folder).trim_end_matches('/').to_owned());
        Extent { modules: modules.collect(), unaffected: &selection.unaffected, passed }
    }

    /// Each stands for a file as it is now.
    fn marks(&self, files: &[String]) -> Vec<u64> {
        let mark = |file: &String| {
            let text = text::read(&self.reader.build.root.dir.join(file)).ok().flatten().unwrap_or_default();
            store::short_digest(&format!("{file}\0{text}"))
        };
        files.iter().map(mark).collect()
    }

    fn sources(&self, files: &[String]) -> Vec<String> {
        let build = self.reader.build;
        let is_wanted = |file: &&String| {
            is_source(file) && !is_output(file) && self.reader.is_input(file) && build.root.dir.join(file).is_file()
        };
        files.iter().filter(is_wanted).cloned().collect()
    }

    fn subject(&self, tree: &Tree) -> Subject {
        let build = self.reader.build;
        Subject {
            command: build.command_line(&build.test_arguments(&Scope::Whole)),
            inputs: tree.digest(|file| self.reader.is_input(file)),
            tree: tree.digest(|_| true),
        }
    }

    fn test_budget(&self) -> Budget {
        self.budget(self.reader.build.policy.tests.timeout_seconds, "tests.timeout_seconds")
    }

    fn format_budget(&self) -> Budget {
        self.budget(self.reader.build.policy.format.timeout_seconds, "format.timeout_seconds")
    }

    fn budget(&self, seconds: u32, key: &'static str) -> Budget {
        Budget::new(self.turn.started, seconds, key)
    }
}
