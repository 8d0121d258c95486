//! Remembers what the person has allowed, so that Stop can tell it from what was slipped in beside it.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Context, Mode, acts};
use crate::claude::{EventKind, ToolCall};
use crate::report::{Grant, Verdict};
use crate::state::{Session, record};

const FILE: &str = "grants.json";
const MOST_KEPT: usize = 500;

#[derive(Serialize, Deserialize)]
struct Request {
    call: Option<String>,
    grant: Grant,
    /// The call has run, which it does only after a yes.
    is_approved: bool,
}

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    match &context.event.kind {
        EventKind::BeforeTool(call) if !verdict.grants.is_empty() && verdict.refusals.is_empty() => {
            // A named mode never hears a call end.
            let (call, is_approved) = (id(context, call), context.mode != Mode::Hook);
            let new = verdict.grants.drain(..).map(|grant| Request { call: call.clone(), grant, is_approved });
            record::update(&file(context)?, |all: &mut Vec<Request>| {
                all.extend(new);
                all.drain(..all.len().saturating_sub(MOST_KEPT));
            })?;
        }
        EventKind::AfterTool(call) | EventKind::ToolFailed(call) => {
            let (Ok(file), call) = (file(context), id(context, call)) else { return Ok(()) };
            let is_answered = |request: &Request| !request.is_approved && request.call == call;
            if record::read::<Vec<Request>>(&file).is_ok_and(|all| all.iter().any(is_answered)) {
                record::update(&file, |all: &mut Vec<Request>| {
                    all.iter_mut().for_each(|request| request.is_approved |= is_answered(request));
                })?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Drops the refusals of what the person has allowed: in that file, or in one that has since been moved.
pub fn honour(context: &Context<'_>, verdict: &mut Verdict) {
    if verdict.refusals.iter().all(|refusal| refusal.unless.is_none()) {
        return;
    }
    let all = verdict.contain("new exemptions", |_| Ok(of_all_sessions(context)?));
    let allows = |wanted: &Grant, Request { grant, is_approved, .. }: &Request| {
        *is_approved && grant.includes(wanted) && (grant.file == wanted.file || !grant.target.exists())
    };
    let is_void = |wanted: &Grant| all.as_ref().is_none_or(|all| all.iter().any(|request| allows(wanted, request)));
    verdict.refusals.retain(|refusal| !refusal.unless.as_ref().is_some_and(is_void));
}

/// Work stays owed across `/clear`, which starts another session. A record that is damaged allows nothing.
fn of_all_sessions(context: &Context<'_>) -> io::Result<Vec<Request>> {
    let read = |session: &Session| record::read::<Vec<Request>>(&session.file(FILE)).unwrap_or_default();
    Ok(Session::all(&context.home.root)?.iter().flat_map(read).collect())
}

fn id(context: &Context<'_>, call: &ToolCall) -> Option<String> {
    call.id.clone().or_else(|| acts::id(context, call))
}

fn file(context: &Context<'_>) -> io::Result<PathBuf> {
    Ok(context.session()?.file(FILE))
}
