//! The ways in which a registration is silently off.

use super::Line;
use super::label::{HOOKS, VERSION};
use super::proof::Proof;
use super::sources::{Scope, Source, Sources};
use crate::claude::registered::Registered;
use crate::claude::registration::{SAFE_SECONDS, WANTED, archhook_arguments, handlers_in, notice};
use crate::claude::settings::Fault;
use crate::policy::Version;
use crate::project::Project;
use crate::report::Finding;
use crate::workspace::{LOCAL_FILE, POLICY_FILE, RULES_FILE, Root, SETTINGS_FILE, git};

const REGISTER: &str = "Run `archhook init`.";
/// The client's own, for Stop.
const DEFAULT_TIMEOUT: f64 = 600.0;

/// Without these, only the audit trail or an early compile is lost.
const MINOR_EVENTS: &[&str] =
    &["PostToolBatch", "PermissionRequest", "PermissionDenied", "StopFailure", "PreCompact", "SessionEnd"];
const MINOR_TOOLS: &[&str] = &["AskUserQuestion"];
/// The client has dropped the first, and has the second only on Windows.
const ABSENT_TOOLS: &[&str] = if cfg!(windows) { &["MultiEdit"] } else { &["MultiEdit", "PowerShell"] };
/// All that the named modes need.
const NAMED_MODE_EVENTS: &[&str] = &["UserPromptSubmit", "PreToolUse", "Stop"];
const NAMED_MODE_TOOLS: &[&str] = &["Write", "Edit", "NotebookEdit", "Bash", "Skill"];

pub fn line(project: &Project, sources: &Sources, proof: &Proof) -> Line {
    let mut findings = faults(project, sources);
    findings.extend(ignored_by_git(&project.root));
    findings.extend(committed_overrides(&project.root));
    findings.extend(outdated_notice(project, sources));
    findings.extend(proof.faults.iter().cloned());
    Line::of(&HOOKS, findings, proof.summary())
}

/// What the files alone show.
pub fn faults(project: &Project, sources: &Sources) -> Vec<Finding> {
    let gaps = match sources.ours().next() {
        None => vec![HOOKS.error(SETTINGS_FILE, format!("archhook is not registered. {REGISTER}"))],
        Some((first, _)) => unheard(sources, &first.file),
    };
    let is_missed = gaps.iter().any(Finding::is_error);
    let mut faults: Vec<_> = sources.0.iter().flat_map(|source| not_loaded(source, is_missed)).collect();
    let is_cause_known = faults.iter().any(Finding::is_error);
    faults.extend(
        sources
            .disabled_by()
            .map(|source| HOOKS.error(&source.file, "disableAllHooks is true, so no hook runs. Remove that key.")),
    );
    faults.extend(sources.excluded_by().map(|(source, key)| {
        HOOKS.error(&source.file, format!("{key} keeps archhook from running. Register it in this file."))
    }));
    if !is_cause_known {
        faults.extend(gaps);
    }
    faults.extend(sources.ours().filter_map(|(source, own)| has_backslashes(source, own)));
    faults.extend(sources.ours().filter_map(|(source, own)| short_timeout(project, source, own)));
    faults.extend(sources.ours().filter_map(|(source, own)| tight_timeout(source, own)));
    faults.extend(registered_twice(sources));
    faults
}

/// Registrations that are written down, and that the client does not take. A skipped file costs nothing unless its
/// registration `is_missed`.
fn not_loaded(source: &Source, is_missed: bool) -> Vec<Finding> {
    let finding = |is_error: bool, loss: &str, Fault { position, text }: &Fault| {
        let message = format!("Claude Code {loss}: {text}.");
        let finding = if is_error { HOOKS.error(&source.file, message) } else { HOOKS.warning(&source.file, message) };
        Finding { position: *position, ..finding }
    };
    let skipped = source.loaded.skipped.iter().filter(|_| source.has_our_command);
    let skipped =
        skipped.map(|fault| finding(is_missed, &format!("skips {}, with every hook in it", source.file), fault));
    // A whole group may have been dropped, and may itself be written as a handler.
    let is_ours = |hook: &serde_json::Value| {
        hook["hooks"].as_array().into_iter().flatten().chain([hook]).any(|it| archhook_arguments(it).is_some())
    };
    let dropped = source.loaded.dropped_hooks.iter().filter(|(_, hook)| is_ours(hook));
    skipped.chain(dropped.map(|(fault, _)| finding(true, "drops a hook of archhook's", fault))).collect()
}

fn unheard(sources: &Sources, file: &str) -> Vec<Finding> {
    let is_named_modes = sources.ours().all(|(_, own)| !own.runs_hook());
    let counted: Vec<_> = sources.ours().map(|(_, own)| own).filter(|own| is_named_modes || own.runs_hook()).collect();
    let hears = |event: &str, tool: Option<&str>| counted.iter().any(|own| own.hears(event, tool));
    let (mut needed, mut minor, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for wanted in WANTED.iter().filter(|wanted| !is_named_modes || NAMED_MODE_EVENTS.contains(&wanted.event)) {
        let event = wanted.event;
        if !hears(event, None) {
            let cause = counted.iter().filter(|own| own.event == event).find_map(|own| own.silenced_by());
            let name = cause.map_or(event.into(), |key| format!("{event} (its handler's {key:?} silences it)"));
            if MINOR_EVENTS.contains(&event) { &mut minor } else { &mut needed }.push(name);
            continue;
        }
        let tools = wanted.tools.iter().chain(wanted.subjects).copied().filter(|tool| !ABSENT_TOOLS.contains(tool));
        let tools = tools.filter(|tool| !is_named_modes || NAMED_MODE_TOOLS.contains(tool));
        let left_out: Vec<_> = tools.filter(|tool| !hears(event, Some(tool))).collect();
        if !left_out.is_empty() {
            let message = format!("The {event} matcher leaves out {}. {REGISTER}", left_out.join(", "));
            let is_minor = MINOR_EVENTS.contains(&event) || left_out.iter().all(|tool| MINOR_TOOLS.contains(tool));
            faults.push(if is_minor { HOOKS.warning(file, message) } else { HOOKS.error(file, message) });
        }
    }
    let message = |events: &[String]| format!("archhook is not registered for {}. {REGISTER}", events.join(", "));
    faults.extend((!needed.is_empty()).then(|| HOOKS.error(file, message(&needed))));
    faults.extend((!minor.is_empty()).then(|| HOOKS.warning(file, message(&minor))));
    faults
}

fn has_backslashes(source: &Source, own: &Registered) -> Option<Finding> {
    let command = own.handler["command"].as_str().filter(|_| own.handler["args"].is_null())?;
    // An escaped space is what a backslash is for.
    command.replace("\\ ", "").contains('\\').then(|| {
        let message = format!("The shell drops the backslashes in `{command}`. {REGISTER} It registers in exec form.");
        HOOKS.error(&source.file, message)
    })
}

fn short_timeout(project: &Project, source: &Source, own: &Registered) -> Option<Finding> {
    let tests = &project.personal_policy().ok()?.tests;
    let runs_tests = tests.enabled && own.event == "Stop" && (own.runs_hook() || own.arguments == ["tests"]);
    let (timeout, budget) = (own.handler["timeout"].as_f64().unwrap_or(DEFAULT_TIMEOUT), tests.timeout_seconds);
    (runs_tests && timeout <= f64::from(budget)).then(|| {
        let message = format!(
            "The Stop timeout of {timeout} s ends the hook before the test budget of {budget} s, and then nothing \
             blocks. Set \"timeout\": {}, or lower tests.timeout_seconds.",
            u64::from(budget) + 60
        );
        HOOKS.error(&source.file, message)
    })
}

fn tight_timeout(source: &Source, own: &Registered) -> Option<Finding> {
    let seconds = own.handler["timeout"].as_f64().filter(|it| *it < SAFE_SECONDS && own.silenced_by().is_none())?;
    let message = format!("The {} timeout of {seconds} s may end the hook before it answers. {REGISTER}", own.event);
    Some(HOOKS.warning(&source.file, message))
}

/// The client runs identical handlers of its settings once, but not a plugin's.
fn registered_twice(sources: &Sources) -> Option<Finding> {
    let all: Vec<_> = sources.ours().collect();
    let identity = |(source, own): &(&Source, &Registered)| {
        (source.scope == Scope::Plugin, own.handler["command"].clone(), own.handler["args"].clone())
    };
    let mut pairs = all.iter().enumerate().flat_map(|(at, second)| all[..at].iter().map(move |first| (first, second)));
    let ((first, own), (second, _)) =
        pairs.find(|(first, second)| first.1.overlaps(second.1) && identity(first) != identity(second))?;
    let message = format!(
        "archhook is registered twice for {}, here and in {}, so it runs and speaks twice. Remove one of them.",
        own.event, first.file
    );
    Some(HOOKS.error(&second.file, message))
}

fn outdated_notice(project: &Project, sources: &Sources) -> Option<Finding> {
    let (wanted, source) = (project.install_command()?, sources.0.iter().find(|it| it.file == SETTINGS_FILE)?);
    let mut commands = handlers_in(&source.loaded.value).filter_map(|handler| handler["command"].as_str());
    commands.any(|command| notice::is_outdated(command, Some(&wanted))).then(|| {
        HOOKS.warning(SETTINGS_FILE, format!("A teammate without archhook is not yet told install_command. {REGISTER}"))
    })
}

fn ignored_by_git(root: &Root) -> Option<Finding> {
    root.checkout.as_ref()?;
    let shared = [SETTINGS_FILE, RULES_FILE, POLICY_FILE].into_iter().filter(|file| root.dir.join(file).exists());
    let question: Vec<_> = ["check-ignore", "--"].into_iter().chain(shared).collect();
    let ignored = git::run(&root.dir, &question, b"").ok().filter(|answer| answer.status.success())?.stdout;
    let files: Vec<_> = String::from_utf8_lossy(&ignored).lines().map(str::to_owned).collect();
    let message = format!(
        "git ignores {}, so teammates, worktrees and CI get no enforcement. Take .claude out of the ignore file \
         (`git check-ignore -v {}` names it) and commit them.",
        files.join(", "),
        files.first()?
    );
    Some(HOOKS.error(".gitignore", message))
}

fn committed_overrides(root: &Root) -> Option<Finding> {
    root.checkout.as_ref().filter(|_| root.dir.join(LOCAL_FILE).exists())?;
    git::output(&root.dir, &["ls-files", "--error-unmatch", "--", LOCAL_FILE]).ok()?;
    let message = format!(
        "It is committed, so one person's overrides hold for the whole team. Run `git rm --cached {LOCAL_FILE}`, and \
         move what all should have to the policy."
    );
    Some(HOOKS.error(LOCAL_FILE, message))
}

/// `registered` are the versions that the registered commands gave.
pub fn version(project: &Project, registered: &[(String, Version)]) -> Line {
    let required = project.needs_newer_version().or_else(|| project.policy().ok()?.required_version);
    let all = registered.iter().cloned().chain([("This archhook".to_owned(), Version::current())]);
    let too_old = all.filter_map(|(who, version)| {
        let required = required.filter(|required| *required > version)?;
        Some(
            VERSION
                .error(POLICY_FILE, format!("{who} is {version}, older than required_version {required}. Upgrade it.")),
        )
    });
    let needs = required.map(|required| format!(", and the project needs {required}")).unwrap_or_default();
    Line::of(&VERSION, too_old.collect(), format!("archhook {}{needs}", Version::current()))
}
