//! Fires made-up events at archhook's registrations, and watches what is stopped.

use std::io::ErrorKind;

use rayon::prelude::*;

use super::label::HOOKS;
use super::sources::{Source, Sources};
use crate::checks::DENY_MARKERS;
use crate::claude::EventName;
use crate::claude::registered::Registered;
use crate::claude::sample::{Sample, StopReport};
use crate::policy::{Phase, Policy, Standing, Territory, Version};
use crate::project::Project;
use crate::report::{Finding, Verdict};
use crate::tools::setup::probe::{forbidden_write, run_with_variables};
use crate::workspace::Root;

/// One of these is outside any territory that is not the whole project.
const STRAY_FILES: [&str; 2] = ["archhook-probe.txt", "archhook-probe/probe.archhook"];
const SKILL_FILE: &str = ".claude/skills/archhook-probe/SKILL.md";
const SKILL_WITH_TYPO: &str =
    "---\nname: archhook-probe\ndescription: Use never.\ndisable-model-invokation: true\n---\n";

#[derive(Default)]
pub struct Proof {
    pub faults: Vec<Finding>,
    /// Each registered program, with the version that it gave.
    pub versions: Vec<(String, Version)>,
    refused: Vec<&'static str>,
    at_stop: Vec<String>,
}

struct Shot {
    what: &'static str,
    tool: &'static str,
    payload: String,
    /// What the refusal must say; `None` if the event must pass.
    refusal: Option<String>,
}

type Handler<'a> = (&'a Source, &'a Registered);

/// Where the client starts, and the variables that its settings give to a hook.
struct Start<'a> {
    root: &'a Root,
    env: Vec<(&'a str, String)>,
}

/// `root` is where the client starts.
pub fn run(project: &Project, root: &Root, sources: &Sources) -> Proof {
    let mut proof = Proof::default();
    let handlers: Vec<_> = sources.ours().collect();
    let start = &Start { root, env: sources.environment() };
    proof.ask_at_stop(start, &handlers);
    if !proof.faults.is_empty() || handlers.is_empty() {
        return proof;
    }
    if let Some(fault) = project.faults().first() {
        proof.faults.push(HOOKS.error(&fault.path, "Every write is refused until this file is repaired."));
        return proof;
    }
    let shots = shots(project);
    let outcomes: Vec<_> = shots.par_iter().map(|shot| fire(start, &handlers, shot)).collect();
    for (shot, outcome) in shots.iter().zip(outcomes) {
        match outcome {
            Some(fault) => proof.faults.push(fault),
            None => proof.refused.extend(shot.refusal.as_ref().map(|_| shot.what)),
        }
    }
    proof.start_the_rest(start, &handlers);
    proof
}

impl Proof {
    pub fn summary(&self) -> String {
        format!("refused {}; at Stop: {}", self.refused.join(", "), self.at_stop.join(", "))
    }

    fn ask_at_stop(&mut self, start: &Start<'_>, handlers: &[Handler<'_>]) {
        let payload = Sample::new(EventName::Stop, &start.root.dir).probe(&[]).payload();
        let on_stop: Vec<_> = handlers.iter().filter(|(_, own)| own.hears("Stop", None)).collect();
        for handler in &on_stop {
            match answer(start, **handler, &payload).map(|verdict| StopReport::read(&verdict.for_person)) {
                Ok(Some(report)) => {
                    self.versions.extend(Version::try_from(report.version).map(|it| (program(handler.1), it)));
                    self.at_stop.extend(report.sensors);
                }
                Ok(None) => {}
                Err(fault) => self.faults.push(fault),
            }
        }
        if let Some((source, own)) = on_stop.first()
            && self.faults.is_empty()
            && !self.at_stop.iter().any(|sensor| sensor == "sweep")
        {
            let message = format!("{} runs at Stop but would sweep nothing. Run `archhook init`.", program(own));
            self.faults.push(HOOKS.error(&source.file, message));
        }
    }

    /// A handler on any other event may name a program of its own.
    fn start_the_rest(&mut self, start: &Start<'_>, handlers: &[Handler<'_>]) {
        let payload = Sample::new(EventName::Stop, &start.root.dir).probe(&[]).payload();
        let is_proven = |own: &Registered| matches!(own.event.as_str(), "Stop" | "PreToolUse");
        let mut tried: Vec<_> =
            handlers.iter().filter(|(_, own)| is_proven(own)).map(|(_, own)| program(own)).collect();
        for (source, own) in handlers {
            if tried.contains(&program(own)) {
                continue;
            }
            tried.push(program(own));
            match answer(start, (source, own), &payload) {
                Ok(verdict) if StopReport::read(&verdict.for_person).is_some() => {}
                Ok(_) => {
                    let message = format!("{} runs on {} but does not answer as archhook.", program(own), own.event);
                    self.faults.push(HOOKS.error(&source.file, message));
                }
                Err(fault) => self.faults.push(fault),
            }
        }
    }
}

fn shots<'a>(project: &'a Project) -> Vec<Shot> {
    let root = &project.root;
    let shot = |what, tool, sample: Sample, phase: &[&str], refusal: Option<&str>| Shot {
        what,
        tool,
        payload: sample.probe(phase).payload(),
        refusal: refusal.map(str::to_owned),
    };
    let mut shots = Vec::new();
    let forbidden = |(_, it): (_, &'a Project)| Some((it, forbidden_write(&it.root, it.rules().ok()?)?));
    if let Some((holder, write)) = project.with_own_services().find_map(forbidden) {
        let sample = |file: &str, content: &str| Sample::write(&holder.root.dir, file, content);
        shots.push(shot("a forbidden import", "Write", sample(&write.file, &write.content), &[], Some(&write.name)));
        // The team's own rules may rightly refuse a made-up class, as for its name.
        let is_free = holder.stated(&[]).is_ok_and(|found| found.is_none_or(|(_, stated)| !stated.covers(&write.file)));
        let clean = sample(if is_free { &write.file } else { STRAY_FILES[0] }, &write.clean_write().content);
        shots.push(shot("a clean write", "Write", clean, &[], None));
    }
    if let Some((standing, file)) = project.policy().ok().and_then(limited_writer) {
        let (write, command) =
            (Sample::write(&root.dir, file, "x\n"), Sample::bash(&root.dir, &format!("echo x > {file}")));
        for (what, tool, sample) in [("a stray write", "Write", write), ("a stray command", "Bash", command)] {
            shots.push(match &standing {
                Standing::Agent(name) => shot(what, tool, sample.by_agent(name), &[], Some(DENY_MARKERS[1])),
                Standing::Phase(phase) => shot(what, tool, sample, &[&phase.skills[0]], Some(DENY_MARKERS[1])),
            });
        }
    }
    let typo = Sample::write(&root.dir, SKILL_FILE, SKILL_WITH_TYPO);
    shots.push(shot("a frontmatter typo", "Write", typo, &[], Some("disable-model-invokation")));
    shots.push(shot("a force push", "Bash", Sample::bash(&root.dir, "git push --force"), &[], Some(DENY_MARKERS[0])));
    shots.push(shot("a harmless command", "Bash", Sample::bash(&root.dir, "git status"), &[], None));
    shots
}

/// A real skill or agent, and a file outside its territory.
fn limited_writer(policy: &Policy) -> Option<(Standing, &'static str)> {
    let skills =
        policy.skill_classes.members().map(|skill| Standing::Phase(Phase::typed(skill.name, &policy.skill_classes)));
    let agents = policy.agent_classes.members().map(|agent| Standing::Agent(agent.name.to_owned()));
    skills.chain(agents).find_map(|standing| {
        let territory = Territory::of(&standing, policy)?;
        Some((standing, STRAY_FILES.into_iter().find(|file| !territory.covers(file))?))
    })
}

/// What went wrong. An event that no handler hears is another fault's to report.
fn fire(start: &Start<'_>, handlers: &[Handler<'_>], shot: &Shot) -> Option<Finding> {
    let hearing: Vec<_> = handlers.iter().filter(|(_, own)| own.hears("PreToolUse", Some(shot.tool))).collect();
    let (source, own) = hearing.first()?;
    let mut reasons = Vec::new();
    for handler in &hearing {
        match answer(start, **handler, &shot.payload) {
            Ok(verdict) => reasons.extend(verdict.reasons().into_iter().chain(verdict.questions)),
            Err(fault) => return Some(fault),
        }
    }
    let message = match (&shot.refusal, reasons.first()) {
        (Some(expected), _) if !reasons.iter().any(|reason| reason.contains(expected)) => {
            format!(
                "{} ran and did not refuse {}. Reinstall archhook and run `archhook init`.",
                program(own),
                shot.what
            )
        }
        (None, Some(reason)) => format!("{} refused {}: {}", program(own), shot.what, reason.lines().next()?),
        _ => return None,
    };
    Some(HOOKS.error(&source.file, message))
}

fn answer(start: &Start<'_>, (source, own): Handler<'_>, payload: &str) -> Result<Verdict, Finding> {
    run_with_variables(start.root, &own.handler, &start.env, payload).map_err(|cause| {
        let message = match cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
            Some(ErrorKind::NotFound) if start.env.iter().any(|(name, _)| *name == "PATH") => format!(
                "The binary {} is missing, or not on the env.PATH of the settings, in which $PATH is not expanded. So \
                 every hook fails open.",
                program(own)
            ),
            Some(ErrorKind::NotFound) => format!(
                "The binary {} is missing, so every hook fails open. Put archhook on PATH, or run `archhook init --local`.",
                program(own)
            ),
            Some(ErrorKind::PermissionDenied) => {
                format!("{} is not executable, so every hook fails open. Run chmod +x on it.", program(own))
            }
            _ => format!("The hook fails open: {cause:#}. Run `archhook init`."),
        };
        HOOKS.error(&source.file, message)
    })
}

fn program(own: &Registered) -> String {
    format!("`{}`", own.handler["command"].as_str().unwrap_or_default())
}
