//! Which paths count as territory at all.

use std::path::{Path, PathBuf};

use crate::change::Change;
use crate::checks::Scene;
use crate::policy::Territory;
use crate::workspace::{Checkout, LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, env, git, glob, ignored, path, text};

const SYSTEM_SCRATCH: &[&str] = &["/dev", "/proc", "/tmp", "/var/tmp", "/private/tmp", "/private/var/folders"];
/// Below the home folder.
const CACHES: &[&str] = &[".m2/repository", ".gradle/caches", ".cache"];
/// Below the client's own folder.
const CLIENT_NOTES: &[&str] = &["plans", "todos", "tasks", "agent-memory", "projects/*/memory", "CLAUDE.md"];
const CLIENT_NOTES_IN_PROJECT: &[&str] = &[".claude/plans", ".claude/agent-memory", ".claude/agent-memory-local"];

/// How to name the changed file in a refusal, if `territory` does not allow it.
pub fn outside(territory: &Territory, scene: &Scene<'_>, Change { target, .. }: &Change) -> Option<String> {
    let home = &scene.home.root;
    let root = home.twin_holding(target).or_else(|| clone_holding(home, target));
    match root.as_ref().and_then(|root| Some((root, root.relative(target)?))) {
        Some((root, file)) => (!territory.covers(&file) && !is_no_ones(scene, root, &file)).then_some(file),
        None if territory.is_boundless() || (root.is_none() && is_scratch(target)) => None,
        None => Some(target.display().to_string()),
    }
}

fn is_no_ones(scene: &Scene<'_>, root: &Root, file: &str) -> bool {
    let is_exempt = if scene.is_proposed() {
        ignored::is_untracked_output(root, file)
    } else {
        // Build output is not among the swept changes at all.
        scene.home.is_sweep_exempt(file) || scene.project.guard_file_at(&root.dir.join(file)).is_some()
    };
    is_exempt || glob::list_covers(CLIENT_NOTES_IN_PROJECT, file) || is_plan(root, file)
}

/// The client can be told to keep its plans in the project.
fn is_plan(root: &Root, file: &str) -> bool {
    let folder = |settings: PathBuf| {
        let settings: serde_json::Value = serde_json::from_str(&text::read(&settings).ok()??).ok()?;
        root.relative(&path::resolve(&root.dir.join(settings["plansDirectory"].as_str()?)))
    };
    if Path::new(file).extension().is_none_or(|extension| extension != "md") {
        return false;
    }
    let of_user = env::client_dir().map(|dir| dir.join("settings.json"));
    let mut settings =
        [LOCAL_SETTINGS_FILE, SETTINGS_FILE].map(|name| root.guard_file(name)).into_iter().chain(of_user);
    settings.find_map(folder).is_some_and(|folder| !folder.is_empty() && path::is_within(file, &folder))
}

fn is_scratch(target: &Path) -> bool {
    let below = |base: Option<PathBuf>, globs: &[&str]| {
        let inside = base.and_then(|base| path::relative(&path::resolve(&base), target));
        inside.is_some_and(|file| glob::list_covers(globs, &file))
    };
    SYSTEM_SCRATCH.iter().any(|folder| target.starts_with(folder))
        || target.starts_with(path::resolve(&std::env::temp_dir()))
        || below(env::client_dir(), CLIENT_NOTES)
        || below(std::env::home_dir(), CACHES)
}

/// `home`'s project in a clone: a repository that fetches from ours, or from where ours does.
fn clone_holding(home: &Root, target: &Path) -> Option<Root> {
    let (own, other) = (home.checkout.as_ref()?, Checkout::all_holding(target).next()?);
    let remotes = |checkout: &Checkout| git::config_values(&checkout.common_dir.join("config"), "url");
    let (ours, theirs) = (remotes(own), remotes(&other));
    let leads_to = |urls: &[String], checkout: &Checkout| {
        urls.iter().any(|url| [&checkout.top, &checkout.common_dir].contains(&&path::resolve(Path::new(url))))
    };
    let related = theirs.iter().any(|url| ours.contains(url)) || leads_to(&theirs, own) || leads_to(&ours, &other);
    related.then(|| Root::at(&other.top.join(home.prefix())))
}
