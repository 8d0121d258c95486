//! What `init` tells the person and leaves for them to do.

use serde_json::json;

use super::Setup;
use crate::build;
use crate::claude::registered;
use crate::claude::settings::{Fault, Loaded};
use crate::policy::Version;
use crate::project::Project;
use crate::workspace::{LOCAL_FILE, LOCAL_SETTINGS_FILE, POLICY_FILE, Root, SETTINGS_FILE, env, git, text};

pub fn not_on_path(own_path: &str, fail_closed: bool) -> String {
    let effect = if fail_closed { "refuse every tool call" } else { "enforce nothing" };
    format!(
        "archhook is not on PATH, so Claude Code will {effect} on this machine. \
         Put {own_path} in a folder on PATH, or run `init --local`."
    )
}

pub fn add(setup: &mut Setup, project: &Project) {
    let root = &project.root;
    if let Some(required) = project.needs_newer_version() {
        setup.warnings.push(format!("The policy requires archhook {required}, and this is {}.", Version::current()));
    }
    settings_in_the_way(setup);
    let is_ignored = || git::run(&root.dir, &["check-ignore", "-q", SETTINGS_FILE], &[]);
    if root.checkout.is_some() && is_ignored().is_ok_and(|done| done.status.success()) {
        setup.warnings.push(format!("Git ignores {SETTINGS_FILE}, so your teammates will not get the hooks."));
    }
}

/// Said once, when the policy is new.
pub fn install_command(root: &Root) -> Option<String> {
    (!root.dir.join(POLICY_FILE).exists() && Project::new(root.clone()).install_command().is_none()).then(|| {
        format!("To tell teammates how to install archhook, set install_command in {POLICY_FILE}, and run this again.")
    })
}

pub fn stop_command(project: &Project) -> Option<String> {
    let build = build::describe(project).filter(|build| build.runs_at_stop)?;
    let choice = if build.both_exist {
        format!("There is a Maven and a Gradle build; build.tool in {POLICY_FILE} chooses {}.\n", build.tool.id())
    } else {
        String::new()
    };
    Some(format!(
        "{choice}A turn that changes code ends with `{}`, for the modules that it affects.\n\
         To leave slow tests out, {}, for the team in the policy or for yourself in {LOCAL_FILE}.",
        build.command, build.slow_tests
    ))
}

/// Reads the settings as `init` leaves them, the nearest file first.
fn settings_in_the_way(setup: &mut Setup) {
    let of_project = [LOCAL_SETTINGS_FILE, SETTINGS_FILE].map(|file| (file.to_owned(), setup.plan.read(file).ok()));
    let of_user = env::client_dir().map(|dir| dir.join("settings.json"));
    let of_user = of_user.map(|file| (file.display().to_string(), text::read(&file).ok()));
    let mut is_decided = false;
    for (file, content) in of_project.into_iter().chain(of_user) {
        let content = content.flatten().unwrap_or_default();
        let loaded = Loaded::of_settings(&content);
        if let Some(Fault { position, text }) = &loaded.skipped {
            let loss = if content.contains("archhook") { ", so nothing is enforced until you correct it" } else { "" };
            setup.warnings.push(format!("Claude Code skips {file}{loss}. Line {}: {text}.", position.line));
        }
        if !is_decided && registered::disables_hooks(&loaded.value) {
            setup
                .warnings
                .push(format!("{file} sets disableAllHooks, so nothing is enforced until you take that out."));
        }
        is_decided |= loaded.value["disableAllHooks"].is_boolean();
    }
}

/// An example with the project's own names, if it has skills or agents and no class for them.
pub fn territories(project: &Project) -> Option<String> {
    let policy = project.policy().ok()?;
    let mut blocks = Vec::new();
    if let Some(skill) = first_skill(&project.root).filter(|_| policy.skill_classes.classes.is_empty()) {
        let classes = json!({"classes": {"design": {"skills": [skill], "write_allow": ["docs/**"]}}});
        blocks.push(format!("  \"skill_classes\": {classes}"));
    }
    if let Some(agent) = first_agent(&project.root).filter(|_| policy.agent_classes.classes.is_empty()) {
        let classes = json!({"classes": {"executor": {"agents": [agent], "write_allow": ["src/**"]}}});
        blocks.push(format!("  \"agent_classes\": {classes}"));
    }
    (!blocks.is_empty()).then(|| {
        let heading = "Your skills and agents may write anywhere. To give them territories, add classes to";
        format!("{heading} {POLICY_FILE}:\n{}", blocks.join(",\n"))
    })
}

fn entries(root: &Root, folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    std::fs::read_dir(root.dir.join(folder)).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn first_skill(root: &Root) -> Option<String> {
    let folder = entries(root, ".claude/skills").filter(|folder| folder.join("SKILL.md").is_file()).min()?;
    Some(folder.file_name()?.to_string_lossy().into_owned())
}

fn first_agent(root: &Root) -> Option<String> {
    let file = entries(root, ".claude/agents").filter(|file| file.extension().is_some_and(|end| end == "md")).min()?;
    Some(file.file_stem()?.to_string_lossy().into_owned())
}
