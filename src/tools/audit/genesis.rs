//! The record of what it took to create a project.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::markdown::iso;
use super::meter::{Meter, Spend};
use crate::claude::transcript;
use crate::policy::audit::Genesis;
use crate::workspace::{AUDIT_DIR, Root, env, store, text};

const PLACEHOLDERS: [(&str, &str); 3] = [("start", "{{startIso}}"), ("end", "{{endIso}}"), ("tokens", "{{tokens}}")];

/// Returns the file that it filled.
pub fn fill(root: &Root, settings: &Genesis, session_id: &str) -> Result<PathBuf> {
    let file = match &settings.file {
        Some(file) if file.contains('/') => root.dir.join(file),
        name => root.dir.join(AUDIT_DIR).join(name.as_deref().unwrap_or("GENESIS.md")),
    };
    let record = text::read(&file)?.with_context(|| format!("there is no {}", file.display()))?;
    let marks = PLACEHOLDERS.map(|(key, usual)| settings.placeholders.get(key).map_or(usual, String::as_str));
    ensure!(marks.iter().any(|mark| record.contains(mark)), "{} is filled already", file.display());

    let transcript = env::client_dir().and_then(|client| transcript::find(&client, session_id));
    let transcript =
        transcript.with_context(|| format!("Claude Code has no transcript of the session {session_id}"))?;
    let skill = settings.command.as_deref().unwrap_or("init-project").trim_start_matches('/');
    let start =
        transcript::last_start_of(&transcript, skill)?.with_context(|| format!("that session never ran /{skill}"))?;
    let (mut meter, mut total) = (Meter::default(), Spend::default());
    meter.read(&transcript, start, |_| 0);
    meter.spends().iter().for_each(|(_, spend)| total.add(spend));

    let usage = total.usage();
    let tokens = format!(
        "{} billable ({} input, {} output, {} cache write), and {} read from the cache",
        usage.billable(),
        usage.input,
        usage.output,
        usage.cache_write,
        usage.cache_read
    );
    let values = [iso(start), iso(total.last_millis.max(start)), tokens];
    let filled = marks.iter().zip(values).fold(record, |record, (mark, value)| record.replace(mark, &value));
    store::write(&file, filled.as_bytes())?;
    Ok(file)
}
