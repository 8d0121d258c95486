//! Runs one stage with the project's own build, and again in another way where the build asks for that.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use super::narrow::{self, Freedom};
use super::plan::Plan;
use super::stage::Stage;
use crate::build::Tool;
use crate::build::junit;
use crate::build::ledger::Ledger;
use crate::build::model::{Presence, Scope};
use crate::build::reach::Unit;
use crate::build::runner::{Decisive, Job, Ran, Runner};
use crate::build::signs::SIGNS;
use crate::build::standing::Standing;
use crate::workspace::path;

pub struct Engine<'a> {
    runner: &'a Runner<'a>,
    plan: &'a Plan<'a>,
    pub freedom: Freedom,
    needs_all_tests: bool,
    needs_packaging: bool,
    is_quick: bool,
    /// The Gradle projects that turned out to have no such task.
    pub without_task: BTreeSet<usize>,
}

impl<'a> Engine<'a> {
    pub fn new(runner: &'a Runner<'a>, plan: &'a Plan<'a>, ledger: &Ledger) -> Self {
        let scripts = Some(plan.inputs.scripts_digest());
        let needs_all_tests = ledger.needs_all_tests == scripts;
        let is_free = plan.selects_classes() && !needs_all_tests;
        let freedom = if is_free { Freedom::in_build(runner.build) } else { Freedom::default() };
        let needs_packaging = ledger.needs_packaging == scripts;
        Self { runner, plan, freedom, needs_all_tests, needs_packaging, is_quick: true, without_task: BTreeSet::new() }
    }

    /// Keeps what the build has asked for, until its files change.
    pub fn remember(&self, ledger: &mut Ledger) {
        let scripts = self.plan.inputs.scripts_digest();
        ledger.needs_all_tests = self.needs_all_tests.then(|| scripts.clone());
        ledger.needs_packaging = self.needs_packaging.then_some(scripts);
    }

    /// `None` if no module of the stage has a task to run. With `decisive`, the run ends at the first such failure.
    pub fn run(
        &mut self,
        standing: &Standing,
        stage: &Stage<'_>,
        decisive: Option<Decisive<'_>>,
    ) -> io::Result<Option<Ran>> {
        let (runner, plan) = (self.runner, self.plan);
        let (build, model) = (runner.build, &plan.inputs.reader.model);
        let modules: BTreeSet<usize> = stage.units.iter().map(|unit| unit.module).collect();
        let modules = &modules - &self.without_task;
        if modules.is_empty() {
            return Ok(None);
        }
        let scope = model.scope(&modules);
        let packages = self.needs_packaging || model.packages(&modules);
        let mut job = Job::new(build, "tests", build.test_arguments(&scope, packages), plan.budget);
        job.build_changed = plan.selection.build_changed;
        // A JVM that a test starts would inherit the flags, and print that it has.
        let starts_programs =
            |unit: &&Unit| unit.file.is_some_and(|it| plan.inputs.index.summary(it).words.has("ProcessBuilder"));
        job.jvm_flags = job.jvm_flags.filter(|_| !stage.units.iter().any(starts_programs));
        let left = if self.freedom.to_leave_out { narrow::left_out(plan, standing, stage) } else { Vec::new() };
        let folder = |at: &usize, reports: &str| build.root.dir.join(path::join(plan.inputs.folder(*at), reports));
        let watched: Vec<PathBuf> = modules.iter().map(|at| folder(at, "target/surefire-reports")).collect();
        match build.tool {
            _ if !plan.selects_classes() => {}
            Tool::Maven => {
                job.unshown = narrow::maven(runner, stage, &left)?;
                job.watch = decisive.map(|decisive| (&watched[..], decisive));
            }
            Tool::Gradle => job.unshown = narrow::gradle(runner, &left, decisive.is_some(), self.is_quick)?,
        }
        let mut ran = runner.run(&job)?;
        if ran.outcome.is_broken() && self.adapts(&ran, &scope, !left.is_empty(), &modules) {
            return self.run(standing, stage, decisive);
        }
        if build.tool == Tool::Gradle {
            ran.is_whole &= decisive.is_none() || ran.outcome.failures.is_empty();
            for at in modules.iter().filter(|at| ran.log.is_up_to_date(&model.modules[**at].name)) {
                let kept = junit::find_in(&folder(at, "build/test-results/test"));
                ran.results.0.extend(junit::read(build.root, kept.keys()).0);
            }
        }
        Ok(Some(ran))
    }

    /// Whether the run broke on something that we can do differently. Each remedy is tried once.
    fn adapts(&mut self, ran: &Ran, scope: &Scope, is_narrowed: bool, modules: &BTreeSet<usize>) -> bool {
        let (build, model) = (self.runner.build, &self.plan.inputs.reader.model);
        if let Some(task) = ran.log.missing_task().filter(|_| build.tool == Tool::Gradle) {
            let project = task.rsplit_once(':').map(|(project, _)| project);
            let lacks = |at: &usize| {
                let module = &model.modules[*at];
                *scope == Scope::Whole
                    || module.presence != Presence::Built
                    || Some(module.name.trim_end_matches(':')) == project
            };
            let lacking: Vec<usize> = modules.iter().copied().filter(lacks).collect();
            // The agent may have removed the task, or the plugin that brings it.
            let is_ours = project.is_some() || !self.plan.selection.build_changed;
            self.without_task.extend(lacking.iter().filter(|_| is_ours));
            return is_ours && !lacking.is_empty();
        }
        if is_narrowed && ran.log.shows(&SIGNS.needs_all_tests) {
            (self.needs_all_tests, self.freedom) = (true, Freedom::default());
            return true;
        }
        if ran.log.shows(&SIGNS.needs_packaging) && build.policy_goals().is_empty() {
            return !std::mem::replace(&mut self.needs_packaging, true);
        }
        build.tool == Tool::Gradle && ran.log.shows(&SIGNS.flags_clash) && std::mem::take(&mut self.is_quick)
    }
}
