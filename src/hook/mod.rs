//! The one way from an event to an answer: changes, then checks, then the books. State is stored, blocks are counted
//! and failures are contained here, and nowhere else.

mod acts;
mod audit;
mod books;
mod briefing;
mod builds;
mod call;
mod catalog;
mod context;
mod discards;
mod grants;
mod health;
mod hold;
mod log;
mod outside;
mod pauses;
mod phases;
mod restore;
mod settings;
mod stop;
mod sweep;
mod table;
mod work;

use crate::claude::{Event, EventKind};
use crate::report::{Verdict, words};
use context::Context;
pub use restore::restore;

const MOST_UNCHECKED_SHOWN: usize = 5;

/// How the binary was registered: as `hook`, or as one of the named modes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Hook,
    Check,
    Schema,
    Guard,
    Tests,
    Format,
    Compose,
    Context,
    Audit,
}

impl Mode {
    /// `hook` does the work of every named mode.
    fn runs(self, named: &[Self]) -> bool {
        self == Self::Hook || named.contains(&self)
    }
}

pub fn judge(event: &Event, mode: Mode) -> Verdict {
    let mut verdict = Verdict::default();
    let Some(context) = Context::new(event, mode) else { return verdict };
    if event.probe.is_some() {
        // A made-up event gets the same verdict, and leaves no trace.
        call::judge(&context, &mut verdict);
        health::answer_probe(&context, &mut verdict);
    } else {
        judge_and_record(&context, &mut verdict);
    }
    tell_unchecked(&mut verdict);
    verdict
}

fn judge_and_record(context: &Context<'_>, verdict: &mut Verdict) {
    books::catch_up(context, verdict);
    let is_paused = pauses::covers_event(context);
    match &context.event.kind {
        _ if is_paused => call::judge_in_pause(context, verdict),
        EventKind::Stop(running) => stop::of_main_thread(context, running.as_ref(), verdict),
        EventKind::SubagentStop => stop::of_subagent(context, verdict),
        _ => call::judge(context, verdict),
    }
    for duty in table::DUTIES.iter().filter(|duty| context.mode.runs(duty.modes) && (duty.in_pause || !is_paused)) {
        verdict.contain(duty.name, |verdict| (duty.work)(context, verdict));
    }
}

fn tell_unchecked(verdict: &mut Verdict) {
    let unchecked = std::mem::take(&mut verdict.unchecked);
    if !unchecked.is_empty() {
        let gap = if unchecked.len() == 1 { " " } else { "\n" };
        verdict.tell_person(format!("archhook could not check{gap}{}", words::lines(&unchecked, MOST_UNCHECKED_SHOWN)));
    }
}
