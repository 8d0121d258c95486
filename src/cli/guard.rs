//! `guard`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::{Exit, hook, output, stdin};
use crate::change::restore::Undone;
use crate::checks::{DENY_MARKERS, skills};
use crate::claude::sample::Sample;
use crate::claude::{Event, EventName};
use crate::hook::Mode;
use crate::policy::{Classes, Policy, Territory};
use crate::project::Project;
use crate::report::words;
use crate::state::Session;
use crate::workspace::{env, path};

/// Hold skills and subagents to their territories
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook guard explain --skill write-docs pom.xml\n  archhook guard restore")]
pub struct Args {
    /// [default: write]
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say why a path or a command would be refused, without running it
    Explain(Explain),
    /// Take stray changes out of their files, and keep a copy of what that replaces
    Restore {
        /// Only these files or folders
        paths: Vec<PathBuf>,
        #[command(flatten)]
        session: SessionChoice,
    },
    /// Print the open phase as one line of JSON
    Status(SessionChoice),
    /// As a hook on UserPromptSubmit: end the phase, or open one
    Prompt,
    /// As a hook on PreToolUse: judge a Skill call
    Call,
    /// As a hook on PreToolUse: judge a file tool's write
    Write,
    /// As a hook on PreToolUse: judge a command
    Bash,
    /// As a hook on PreToolUse: refuse reading a secret
    Read,
    /// As a hook on Stop: judge all that the turn changed
    Sweep,
}

#[derive(clap::Args)]
struct SessionChoice {
    /// The Claude Code session [default: the one that runs this, else the latest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  archhook guard explain --agent tester --command 'rm -r src/main'")]
struct Explain {
    /// A file to write, or with spaces in it and no such file, a command
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    path: Option<String>,
    /// A command to run
    #[arg(long, short)]
    command: Option<String>,
    /// Judge as if this skill were running; repeat it for a chain
    #[arg(long, value_name = "NAME")]
    skill: Vec<String>,
    /// Judge as if this subagent were acting
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let assumed = match &args.action {
        Some(Action::Explain(question)) => return explain(question),
        Some(Action::Restore { paths, session }) => return put_back(paths, session),
        Some(Action::Status(session)) => return status(session),
        Some(Action::Prompt) => EventName::UserPromptSubmit,
        Some(Action::Sweep) => EventName::Stop,
        Some(Action::Call | Action::Write | Action::Bash | Action::Read) | None => EventName::PreToolUse,
    };
    let payload = stdin::payload()?.context("this mode reads a hook's event on stdin; see `archhook guard --help`")?;
    Ok(hook::answer_as(Mode::Guard, &payload, assumed))
}

fn project() -> Result<Project> {
    Ok(Project::around(&env::project_dir().map_or_else(std::env::current_dir, Ok)?))
}

fn policy(project: &Project) -> Result<&Policy> {
    project.policy().map_err(|faults| anyhow::anyhow!(words::lines(faults, 1)))
}

impl SessionChoice {
    fn find(&self, project: &Project, heard: Option<String>) -> Result<Session> {
        if let Some(id) = self.session.clone().or(heard).or_else(|| env::var("CLAUDE_CODE_SESSION_ID")) {
            return Ok(Session::new(&project.root, &id)?);
        }
        Ok(Session::all(&project.root)?.pop().map_or_else(|| Session::new(&project.root, ""), Ok)?)
    }
}

fn status(choice: &SessionChoice) -> Result<Exit> {
    let project = project()?;
    let policy = policy(&project)?;
    let payload = stdin::payload()?.map(|payload| String::from_utf8_lossy(&payload).into_owned());
    let event = payload.map(|payload| Event::parse(&payload, Some(EventName::Unknown))).transpose()?;
    let session = choice.find(&project, event.map(|event| event.session_id).filter(|id| !id.is_empty()))?;
    let phases = session.phases()?;
    let territory = Territory::of(&phases.standing(None), policy);
    let line = json!({
        "phase": phases.main.skills,
        "class": territory.as_ref().map(|territory| &territory.class),
        "write_allow": territory.as_ref().map(Territory::write_allow).unwrap_or_default(),
        "deny_markers": policy.mods.deny_markers.as_ref().map_or(json!(DENY_MARKERS), |own| json!(own)),
    });
    output::data(&format!("{line}\n"));
    Ok(Exit::Fine)
}

fn explain(question: &Explain) -> Result<Exit> {
    let (cwd, project) = (std::env::current_dir()?, project()?);
    if !project.root.is_set_up() {
        bail!("{} has no policy, so nothing is refused there; run `archhook init`", project.root.dir.display());
    }
    let policy = policy(&project)?;
    let skills = question.skill.iter().map(|name| skills::real_name(name, &project.root, policy));
    let skills: Vec<_> = skills.collect();
    skills.iter().try_for_each(|name| require_class(name, &policy.skill_classes, "skill"))?;
    question.agent.iter().try_for_each(|name| require_class(name, &policy.agent_classes, "agent"))?;
    let mut sample = match (&question.command, &question.path) {
        (None, Some(file)) if !file.contains(' ') || Path::new(file).exists() => Sample::touch(&cwd, file),
        (Some(command), _) | (_, Some(command)) => Sample::bash(&cwd, command),
        (None, None) => bail!("name a path, or a command with --command"),
    };
    if let Some(agent) = &question.agent {
        sample = sample.by_agent(agent);
    }
    let payload = sample.probe(&skills.iter().map(String::as_str).collect::<Vec<_>>()).payload();
    let verdict = crate::hook::judge(&Event::parse(&payload, None)?, Mode::Guard);
    let (heading, reasons, exit) = match (verdict.reasons(), verdict.questions) {
        (refused, _) if !refused.is_empty() => (output::paint(output::RED, "Refused"), refused, Exit::Refused),
        (_, asked) if !asked.is_empty() => (output::paint(output::YELLOW, "The person is asked"), asked, Exit::Fine),
        _ => (output::paint(output::GREEN, "Allowed"), Vec::new(), Exit::Fine),
    };
    output::line(&[vec![heading], reasons, verdict.for_person].concat().join("\n"));
    Ok(exit)
}

/// A mistyped name would be told that it may write anything.
fn require_class(name: &str, classes: &Classes, kind: &str) -> Result<()> {
    if classes.member(name).is_none() {
        let known: Vec<_> = classes.members().map(|member| member.name).collect();
        bail!("no class lists the {kind} {name}, so it has no territory of its own. With one: [{}]", known.join(", "));
    }
    Ok(())
}

fn put_back(paths: &[PathBuf], choice: &SessionChoice) -> Result<Exit> {
    let project = project()?;
    let session = choice.find(&project, None)?;
    let only: Vec<_> =
        paths.iter().map(|only| Ok(path::resolve_entry(&std::path::absolute(only)?))).collect::<Result<_>>()?;
    let is_chosen = |file: &Path| only.is_empty() || only.iter().any(|only| file.starts_with(only));
    let outcomes = crate::hook::restore(&project.root, &session, is_chosen)?;
    if outcomes.is_empty() {
        output::line("No stray change to restore.");
    }
    let mut exit = Exit::Fine;
    let kept = |copy: &PathBuf| format!("; what it held is kept in {}", copy.display());
    for (file, outcome) in outcomes {
        match outcome {
            Ok(Undone::Restored(copy)) => {
                output::line(&format!("Restored {file}{}", copy.iter().map(kept).collect::<String>()));
            }
            Ok(Undone::Removed(copy)) => output::line(&format!("Removed {file}{}", kept(&copy))),
            Ok(Undone::ChangedSince) => {
                output::line(&format!("Left {file} as it is: it has changed since it was reported."));
            }
            Err(cause) => {
                output::error(&format!("archhook left {file} as it is: {cause:#}\n"));
                exit = Exit::CouldNotRun;
            }
        }
    }
    Ok(exit)
}
