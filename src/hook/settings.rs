//! Keeps a running client from reloading settings that switch archhook off.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Context, pauses};
use crate::claude::EventKind;
use crate::claude::registered::Hearing;
use crate::claude::settings;
use crate::report::{Refusal, Verdict};
use crate::state::{approvals, record};
use crate::workspace::{LOCAL_SETTINGS_FILE, SETTINGS_FILE, env, path, text};

const RECORD: &str = "settings.json";

/// What the client has loaded from one file. The file itself may say otherwise, after a block.
#[derive(Serialize, Deserialize)]
struct Loaded {
    hearing: Hearing,
    at: SystemTime,
}

type InForce = BTreeMap<PathBuf, Loaded>;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    match &context.event.kind {
        EventKind::SessionStart => note_all(context),
        EventKind::Prompt(_) if !context.session()?.file(RECORD).exists() => note_all(context),
        EventKind::SettingsChanged(file) => judge(context, &path::resolve_entry(&context.cwd.join(file)), verdict),
        _ => Ok(()),
    }
}

fn note_all(context: &Context<'_>) -> Result<()> {
    // In a monorepo, the client may have started in a service that shares the project's rules.
    let start = env::project_dir().map(|dir| path::resolve(&dir)).filter(|dir| dir.starts_with(&context.home.root.dir));
    let start = start.unwrap_or_else(|| context.home.root.dir.clone());
    let of_project = [SETTINGS_FILE, LOCAL_SETTINGS_FILE].map(|name| start.join(name));
    let of_user = env::client_dir().map(|dir| dir.join("settings.json"));
    let mut in_force = InForce::new();
    for file in of_project.into_iter().chain(of_user) {
        let hearing = Hearing::of(&settings::decode(&text::read_bytes(&file)?.unwrap_or_default()));
        in_force.insert(path::resolve_entry(&file), Loaded { hearing, at: context.started });
    }
    Ok(record::write(&context.session()?.file(RECORD), &in_force)?)
}

fn judge(context: &Context<'_>, file: &Path, verdict: &mut Verdict) -> Result<()> {
    let (root, session) = (&context.home.root, context.session()?);
    let content = text::read_bytes(file)?.unwrap_or_default();
    let is_settings = file.ends_with("settings.json") || file.ends_with("settings.local.json");
    let read = if is_settings { Hearing::of } else { Hearing::of_other_file };
    let hearing = read(&settings::decode(&content));
    let name = root.relative(file).unwrap_or_else(|| file.display().to_string());
    let lost = record::update(&session.file(RECORD), |in_force: &mut InForce| {
        let never_loaded = Loaded { hearing: Hearing::default(), at: context.started };
        let loaded = in_force.entry(file.to_owned()).or_insert(never_loaded);
        let is_ours = || approvals::approved_since(root, &name, &content, loaded.at).unwrap_or(false);
        let lost = loaded.hearing.lost_by(&hearing).filter(|_| !pauses::covers(context, &context.home) && !is_ours());
        if lost.is_none() {
            loaded.hearing = hearing;
        }
        lost
    })?;
    if let Some(lost) = lost {
        let reason = format!(
            "guard: a change to {name} {lost}, so this session keeps its old settings. The file itself is changed, and \
             the next session would load it: put it back. For an hour without hooks, run `archhook pause`."
        );
        verdict.refuse(Refusal::in_files("settings-change", [name], reason.clone()));
        session.tell_at_stop(&reason)?;
    }
    Ok(())
}
