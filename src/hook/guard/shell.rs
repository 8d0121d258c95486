//! Judges a command before it runs, and notes for the sweep who ran it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::{territory, writes};
use crate::claude::Tool;
use crate::guard::protected::{self, Outcome};
use crate::guard::{Territory, command};
use crate::hook::{Context, boundaries, readiness};
use crate::policy::Policy;
use crate::project::{self, Project};
use crate::report::{Refusal, Verdict};
use crate::shell::{self, Effects, How, Write};
use crate::turn::{self, ShellRun};
use crate::workspace::{GUARD_FILES, text};

/// A model learns no more from the next one.
const MOST_REFUSALS: usize = 3;

pub fn before(context: &Context<'_>, text: &str, verdict: &mut Verdict) -> Result<()> {
    let (project, defaults) = (context.working_project(), Policy::default());
    let policy = project.policy().unwrap_or(&defaults);
    let effects = match shell::analyze(text, &context.cwd, &policy.guard) {
        Ok(effects) => effects,
        Err(limit) => {
            verdict.refuse(Refusal::new("limit", format!("guard: {limit}, so it cannot be checked. Split it up.")));
            return Ok(());
        }
    };
    let secret = effects.reads.iter().find_map(|file| command::secret_read(&project.root, &policy.guard, file));
    command::force_push(&effects, &policy.guard).into_iter().chain(secret).for_each(|refusal| verdict.refuse(refusal));
    if let Some(name) = command::loosening(&effects) {
        verdict
            .ask(format!("guard: `archhook {name}` changes what archhook enforces, so only a person may approve it."));
    }
    if may_write(&effects) {
        let territory = territory(context, verdict);
        judge_writes(context, &effects, territory.as_ref(), verdict)?;
        if verdict.refusals.is_empty() {
            note_run(context, territory)?;
        }
    }
    command::unquoted_glob(text, &effects, policy)?.into_iter().for_each(|refusal| verdict.refuse(refusal));
    if writes::admits_in_advance(context, verdict) {
        guard_files(&project, &effects).try_for_each(|file| turn::admit_in_advance(&project.root, file))?;
    }
    Ok(())
}

/// The command may have outlasted a prompt, and the person has approved whatever it was asked about.
pub fn after(context: &Context<'_>, tool: &Tool, verdict: &mut Verdict) -> Result<()> {
    if let Tool::Bash(text) = tool {
        let (project, defaults) = (context.working_project(), Policy::default());
        let effects = shell::analyze(text, &context.cwd, &project.policy().unwrap_or(&defaults).guard)?;
        guard_files(&project, &effects).try_for_each(|file| turn::admit(&project.root, file))?;
        if !may_write(&effects) {
            return Ok(());
        }
    } else if !matches!(tool, Tool::PowerShell) {
        return Ok(());
    }
    note_run(context, territory(context, verdict))
}

fn may_write(effects: &Effects) -> bool {
    effects.runs_programs || !effects.writes.is_empty() || !effects.own_commands.is_empty()
}

fn guard_files<'a>(project: &'a Project, effects: &'a Effects) -> impl Iterator<Item = &'static str> + 'a {
    let by_us = command::loosening(effects).map(|_| GUARD_FILES).into_iter().flatten();
    by_us.chain(effects.writes.iter().filter_map(|write| protected::guard_file(&project.root, &write.path)))
}

pub fn note_run(context: &Context<'_>, territory: Option<Territory>) -> Result<()> {
    if context.event.probe.is_none() {
        let (agent_id, root) = (context.event.agent.id.clone(), context.working_project().root.dir.clone());
        context.session()?.note_shell(&ShellRun { agent_id, root, territory })?;
    }
    Ok(())
}

fn judge_writes(
    context: &Context<'_>,
    effects: &Effects,
    territory: Option<&Territory>,
    verdict: &mut Verdict,
) -> Result<()> {
    // An empty folder is nothing to git.
    let files = || effects.writes.iter().filter(|write| write.how != How::MakeFolder);
    writes::hold_to(territory, context, files().map(|write| write.path.as_path()), verdict);
    let mut seen = HashSet::<&Path>::new();
    let repeated: HashSet<_> = files().map(|write| write.path.as_path()).filter(|path| !seen.insert(path)).collect();
    for write in files() {
        if verdict.refusals.len() >= MOST_REFUSALS {
            break;
        }
        // What several writes leave in one file is for the sweep to judge.
        let outcome = || if repeated.contains(write.path.as_path()) { Outcome::Later } else { outcome(write) };
        let project = context.project_holding(&write.path);
        writes::protect(context, project.as_deref(), &write.path, outcome, verdict)?;
        let Some((project, file)) = project.as_ref().and_then(|it| Some((it, it.root.relative(&write.path)?))) else {
            continue;
        };
        readiness::judge_write(project, &file, verdict);
        if project.rules().is_ok_and(|rules| rules.may_cover(&file))
            && let Outcome::Text(after) = outcome()
        {
            let findings = project::scan::added(project, &file, text::read(&write.path)?.as_deref(), &after);
            if !findings.is_empty() {
                verdict.refuse(boundaries::refusal("archhook refused this command", &findings));
            }
        }
    }
    Ok(())
}

fn outcome(write: &Write) -> Outcome {
    match &write.how {
        How::Replace(Some(content)) => Outcome::Text(content.clone()),
        How::Append(Some(more)) => {
            text::read(&write.path).map_or(Outcome::Later, |before| Outcome::Text(before.unwrap_or_default() + more))
        }
        How::Replace(None) | How::Edit | How::Touch => Outcome::Later,
        How::Append(None) | How::Remove | How::MakeFolder => Outcome::Other,
    }
}
