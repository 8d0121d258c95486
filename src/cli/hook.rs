//! `hook`, and the named modes when they are registered as hooks.

use std::panic;

use anyhow::{Context, Result, anyhow};

use super::{Exit, output, stdin};
use crate::claude::{Event, EventName, MAX_PAYLOAD_BYTES, answer};
use crate::hook::{self, Mode};
use crate::report::{Refusal, Verdict};
use crate::workspace::text;

/// `hook`: one JSON answer, or silence.
pub fn answer() -> Exit {
    match stdin::read().context("this event: stdin cannot be read") {
        Ok(payload) => answer_to(&payload),
        Err(cause) => give_up(&cause),
    }
}

/// No arguments, and an event on stdin. Copilot CLI runs the registrations so, and takes any exit but 0 for a refusal.
pub fn answer_unasked() -> Option<Exit> {
    answer_to(&stdin::payload().ok()??);
    Some(Exit::Fine)
}

fn answer_to(payload: &[u8]) -> Exit {
    match judge(payload, Mode::Hook, None) {
        Ok((event, verdict)) => {
            print_answer(event, &verdict);
            Exit::Fine
        }
        Err(cause) => give_up(&cause),
    }
}

/// A named mode: a refusal is exit 2 and stderr. `assumed` is the event that the mode is made for.
pub fn answer_as(mode: Mode, payload: &[u8], assumed: EventName) -> Exit {
    match judge(payload, mode, Some(assumed)) {
        Ok((event, verdict)) if verdict.refusals.is_empty() => {
            print_answer(event, &verdict);
            Exit::Fine
        }
        Ok((_, verdict)) => {
            output::error(&format!("{}\n", [verdict.reasons(), verdict.for_model].concat().join("\n\n")));
            if !verdict.for_person.is_empty() {
                output::data(&format!("{}\n", answer::notice(&verdict.for_person.join("\n"))));
            }
            Exit::Refused
        }
        Err(cause) => give_up(&cause),
    }
}

fn print_answer(event: EventName, verdict: &Verdict) {
    if let Some(json) = answer::render(event, verdict) {
        output::data(&format!("{json}\n"));
    }
}

fn judge(payload: &[u8], mode: Mode, assumed: Option<EventName>) -> Result<(EventName, Verdict)> {
    if payload.len() as u64 > MAX_PAYLOAD_BYTES {
        return Ok(too_large(payload));
    }
    // The person gets one line about a bug of ours, not a backtrace.
    panic::set_hook(Box::new(|_| {}));
    let mut outer = Verdict::default();
    let judged = outer.contain("this event", |_| {
        let event = Event::parse(&text::decode(payload), assumed).context("it cannot be read")?;
        Ok((event.name, hook::judge(&event, mode)))
    });
    judged.ok_or_else(|| anyhow!(outer.unchecked.concat()))
}

fn too_large(payload: &[u8]) -> (EventName, Verdict) {
    let mut verdict = Verdict::default();
    let limit = format!("archhook cannot check an event past its limit of {} MiB.", MAX_PAYLOAD_BYTES >> 20);
    if Event::is_cut_off_tool_call(payload) {
        verdict.refuse(Refusal::new("limit", format!("{limit} Do this in smaller steps.")));
        (EventName::PreToolUse, verdict)
    } else {
        verdict.tell_person(limit);
        (EventName::Unknown, verdict)
    }
}

/// The action goes on, and the person learns that it was not checked.
fn give_up(cause: &anyhow::Error) -> Exit {
    let line = format!("archhook did not check {cause:#}").replace('\n', " ");
    output::data(&format!("{}\n", answer::notice(&line)));
    output::error(&format!("{line}\n"));
    Exit::CouldNotRun
}
