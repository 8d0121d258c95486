//! What runs when. To add a check, add its folder to `checks` and a row to [`CHECKS`].

use anyhow::Result;

use super::Mode::{self, Audit, Check, Compose, Format, Guard, Schema, Tests};
use super::{Context, acts, audit, briefing, builds, catalog, discards, grants, health, log, phases, settings};
use crate::checks::{self, Scene};
use crate::report::Verdict;
use crate::workspace::path;
use When::{After, Before, Paused, Stop, Sweep};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// A tool call, while it can be refused.
    Before,
    /// A command in a pause, for what would outlast the pause.
    Paused,
    /// A file tool's write, for a named mode that hears of it only afterwards.
    After,
    /// The tree, when any agent stops. What nobody is held for is told to the person.
    Sweep,
    /// The tree, when the main thread stops.
    Stop,
}

pub struct Row {
    pub name: &'static str,
    pub when: &'static [When],
    /// The named modes that run it.
    pub modes: &'static [Mode],
    pub check: fn(&Scene<'_>, &mut Verdict),
}

#[rustfmt::skip]
pub const CHECKS: &[Row] = &[
    Row { name: "the policy",   when: &[Before, After],        modes: &[Check, Guard], check: checks::configuration::check },
    Row { name: "commands",     when: &[Before],               modes: &[Guard],        check: checks::commands::check },
    Row { name: "own commands", when: &[Paused],               modes: &[Guard],        check: checks::commands::check_own },
    Row { name: "git safety",   when: &[Before],               modes: &[],             check: checks::git_safety::check },
    Row { name: "skills",       when: &[Before],               modes: &[Guard],        check: checks::skills::check },
    Row { name: "territories",  when: &[Before, Sweep],        modes: &[Guard],        check: checks::territory::check },
    Row { name: "guard files",  when: &[Before, Sweep],        modes: &[Guard],        check: checks::protected::check },
    Row { name: "specs",        when: &[Before, Sweep],        modes: &[Guard],        check: checks::specs::check },
    Row { name: "boundaries",   when: &[Before, After, Sweep], modes: &[Check, Guard], check: checks::boundaries::check },
    Row { name: "exemptions",   when: &[Before, Sweep],        modes: &[Guard],        check: checks::exemptions::check },
    Row { name: "stated rules", when: &[Before, After, Sweep], modes: &[Check, Guard], check: checks::stated::check },
    Row { name: "Spring",       when: &[Before, Sweep],        modes: &[],             check: checks::spring::check },
    Row { name: "migrations",   when: &[Before, Sweep],        modes: &[],             check: checks::migrations::check },
    Row { name: "switches",     when: &[Stop],                 modes: &[],             check: checks::spring::check_switches },
    Row { name: "schema",       when: &[Before, After, Stop],  modes: &[Schema],       check: checks::schema::check },
    Row { name: "compose",      when: &[Stop],                 modes: &[],             check: checks::compose::check },
    Row { name: "test changes", when: &[Stop],                 modes: &[Tests],        check: checks::weakening::check },
    Row { name: "rule changes", when: &[Stop],                 modes: &[Guard],        check: checks::stated::weakening::check },
];

/// Work with effects, which sees what the checks have said.
pub struct Duty {
    pub name: &'static str,
    pub modes: &'static [Mode],
    /// Whether it goes on while the person has paused the hooks. It must then refuse nothing.
    pub in_pause: bool,
    pub work: fn(&Context<'_>, &mut Verdict) -> Result<()>,
}

const ALL: &[Mode] = &[Check, Schema, Guard, Tests, Format, Compose, Mode::Context, Audit];

#[rustfmt::skip]
pub const DUTIES: &[Duty] = &[
    Duty { name: "phases",             modes: &[Guard],                in_pause: true,  work: phases::on_event },
    Duty { name: "what git discards",  modes: &[],                     in_pause: false, work: discards::on_event },
    Duty { name: "the turn's changes", modes: &[Guard],                in_pause: true,  work: acts::on_event },
    Duty { name: "approvals",          modes: &[Guard],                in_pause: false, work: grants::on_event },
    Duty { name: "settings",           modes: &[Guard],                in_pause: true,  work: settings::on_event },
    Duty { name: "the build",          modes: &[Check, Format, Tests], in_pause: false, work: builds::on_event },
    Duty { name: "the catalog",        modes: &[Mode::Context],        in_pause: true,  work: catalog::on_event },
    Duty { name: "the briefing",       modes: &[],                     in_pause: true,  work: briefing::on_event },
    Duty { name: "its own health",     modes: &[Check, Guard],         in_pause: true,  work: health::on_event },
    Duty { name: "the log",            modes: ALL,                     in_pause: true,  work: log::on_event },
    Duty { name: "the audit trail",    modes: ALL,                     in_pause: true,  work: audit::on_event },
];

pub fn rows(mode: Mode, when: When) -> impl Iterator<Item = &'static Row> {
    CHECKS.iter().filter(move |row| row.when.contains(&when) && mode.runs(row.modes))
}

impl Row {
    pub fn run(&self, scenes: &[Scene<'_>], verdict: &mut Verdict) {
        for scene in scenes {
            let (refused, asked) = (verdict.refusals.len(), verdict.asked_about.len());
            verdict.contain(self.name, |verdict| {
                (self.check)(scene, verdict);
                Ok(())
            });
            // The log is the whole repository's.
            let subjects = verdict.refusals.iter_mut().skip(refused).flat_map(|refusal| &mut refusal.subjects);
            for subject in subjects.chain(verdict.asked_about.iter_mut().skip(asked)) {
                let Some(file) = &mut subject.file else { continue };
                *file = path::below(&scene.project.root.prefix(), file);
                subject.project = Some(scene.project.root.dir.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::project::Project;
    use crate::report::Refusal;

    #[test]
    fn a_check_that_panics_or_fails_is_told_and_silences_no_other() {
        let row = |name, check| Row { name, when: &[Before], modes: &[], check };
        let rows = [
            row("first", |_, verdict| {
                verdict.refuse(Refusal::new("a", "before the bug"));
                panic!("index 7")
            }),
            row("second", |_, verdict| _ = verdict.contain::<()>("a file", |_| anyhow::bail!("no disk"))),
            row("third", |_, verdict| {
                verdict.refuse(Refusal::new("c", "after it"));
            }),
        ];
        let (project, mut verdict) = (Project::of_texts("", ""), Verdict::default());
        for row in rows {
            row.run(&[Scene { action: Action::Write, home: &project, project: &project, changes: &[] }], &mut verdict);
        }
        assert_eq!(verdict.reasons(), ["before the bug", "after it"]);
        assert_eq!(verdict.unchecked, ["first: a bug in archhook: index 7", "a file: no disk"]);
    }
}
