//! Refuses a write that would add a forbidden reference.

use anyhow::{Result, bail};

use super::{Context, Mode};
use crate::claude::Kind;
use crate::project::scan;
use crate::report::{Finding, Refusal, Verdict, words};

const MOST_SHOWN: usize = 8;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let written = match &context.event.kind {
        Kind::BeforeTool(_) => None,
        // `hook` has judged the write already; `check` on its own may hear of it only now.
        Kind::AfterTool(call) if context.mode == Mode::Check => Some(call),
        _ => return Ok(()),
    };
    let Some(write) = context.file_write() else { return Ok(()) };
    if !write.project.rules().is_ok_and(|rules| rules.may_cover(&write.file)) {
        return Ok(());
    }
    let on_disk = match write.on_disk() {
        Ok(text) => text,
        Err(cause) if cause.kind() == std::io::ErrorKind::FileTooLarge => {
            verdict.refuse(Refusal::new("limit", scan::unchecked(&write.file, cause).to_string()));
            return Ok(());
        }
        Err(cause) => bail!("{}: {cause}", write.file),
    };
    let original = written.map(crate::claude::ToolCall::original_file);
    let (before, after, heading) = match &original {
        None => (on_disk, write.outcome(), "archhook refused this write"),
        Some(original) => (original.as_deref(), on_disk, "archhook: the file just written must be corrected"),
    };
    let findings = after.map(|after| scan::added(&write.project, &write.file, before, after)).unwrap_or_default();
    if !findings.is_empty() {
        verdict.refuse(refusal(heading, &findings));
    }
    Ok(())
}

pub fn refusal(heading: &str, findings: &[Finding]) -> Refusal {
    let reason = format!(
        "{heading}:\n{}\nRetrying, or writing it another way, will not help. Move this code to a layer that may use it, \
         or depend on an interface of this layer. If the rule is wrong, tell the person.",
        words::lines(findings, MOST_SHOWN)
    );
    Refusal::of_findings(findings, reason)
}
