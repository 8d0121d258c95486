//! A run, worked out from its journal and its meter.

use std::collections::BTreeSet;
use std::ops::Range;

use super::journal::{Entry, Note, Opening, Pause};
use super::meter::{Meter, Owner, Spend};
use super::pieces::PieceKind;

pub struct Run<'a> {
    pub opening: &'a Opening,
    pub entries: &'a [Entry],
    pub span: Range<u64>,
    /// The piece that opened the run comes first.
    pub steps: Vec<Step>,
    waits: Vec<Range<u64>>,
}

pub struct Step {
    pub kind: PieceKind,
    pub name: String,
    pub detail: String,
    pub parent: usize,
    pub span: Range<u64>,
    pub spend: Spend,
    call: Option<String>,
    /// The subagent that started it, and the one that it is.
    caller: Option<String>,
    agent: Option<String>,
}

impl Step {
    fn new(kind: PieceKind, name: &str, detail: &str, span: Range<u64>) -> Self {
        let (name, detail, spend) = (name.to_owned(), detail.to_owned(), Spend::default());
        Self { kind, name, detail, parent: 0, span, spend, call: None, caller: None, agent: None }
    }
}

impl<'a> Run<'a> {
    /// Brings `meter` up to date. `None` for a journal without a start.
    pub fn of(entries: &'a [Entry], meter: &mut Meter) -> Option<Self> {
        let Entry { t: start, note: Note::Opened(opening), .. } = entries.first()? else { return None };
        let span = *start..entries.iter().map(|entry| entry.t).max()?;
        let mut run = Self { opening, entries, steps: steps(entries, &span), waits: waits(entries), span };
        let moved = run.pauses().filter_map(|pause| pause.transcript.as_ref());
        for transcript in opening.transcript.iter().chain(moved).collect::<BTreeSet<_>>() {
            meter.read(transcript, *start, |millis| run.step_at(millis));
        }
        for (owner, spend) in meter.spends() {
            run.credit(owner, &spend);
        }
        for step in 1..run.steps.len() {
            let caller = &run.steps[step].caller;
            let parent = run.steps.iter().position(|other| caller.is_some() && other.agent == *caller);
            run.steps[step].parent = parent.unwrap_or(0);
        }
        Some(run)
    }

    /// The main thread works for the latest piece that it started, if that is a skill.
    fn step_at(&self, millis: u64) -> usize {
        let latest = self.steps.iter().rposition(|step| step.caller.is_none() && step.span.start < millis);
        latest.filter(|&step| self.steps[step].kind == PieceKind::Skill).unwrap_or(0)
    }

    fn credit(&mut self, owner: Owner, spend: &Spend) {
        let step = match owner {
            Owner::Step(step) => step,
            Owner::Subagent { id, name, call } => self.subagent_step(&id, name.as_deref(), call.as_ref(), spend),
        };
        if let Some(step) = self.steps.get_mut(step) {
            step.spend.add(spend);
        }
    }

    fn subagent_step(&mut self, id: &str, name: Option<&str>, call: Option<&String>, spend: &Spend) -> usize {
        let times = || self.entries.iter().filter(|entry| entry.agent.as_deref() == Some(id)).map(|entry| entry.t);
        let end = times().max().unwrap_or(spend.last_millis).min(self.span.end);
        let called = self.steps.iter().position(|step| call.is_some() && step.call.as_ref() == call);
        // A forked skill is a subagent that no call started.
        let index = called.unwrap_or_else(|| {
            let span = times().min().unwrap_or(end)..end;
            self.steps.push(Step::new(PieceKind::Agent, name.unwrap_or("subagent"), "", span));
            self.steps.len() - 1
        });
        let step = &mut self.steps[index];
        step.agent = Some(id.to_owned());
        if index > 0 {
            step.span.end = end;
        }
        index
    }

    pub fn pauses(&self) -> impl DoubleEndedIterator<Item = &'a Pause> + use<'a> {
        self.entries.iter().filter_map(|entry| if let Note::Paused(pause) = &entry.note { Some(pause) } else { None })
    }

    pub fn waiting_ms(&self, span: &Range<u64>) -> u64 {
        self.waits.iter().map(|wait| wait.end.min(span.end).saturating_sub(wait.start.max(span.start))).sum()
    }

    pub fn active_ms(&self, span: &Range<u64>) -> u64 {
        span.end.saturating_sub(span.start).saturating_sub(self.waiting_ms(span))
    }

    pub fn total(&self) -> Spend {
        let mut total = Spend::default();
        self.steps.iter().for_each(|step| total.add(&step.spend));
        total
    }

    pub fn files(&self) -> BTreeSet<&'a String> {
        let by_tool = self.entries.iter().filter_map(|entry| match &entry.note {
            Note::ToolDone { file, .. } => file.as_ref(),
            _ => None,
        });
        by_tool.chain(self.pauses().flat_map(|pause| &pause.changed)).collect()
    }

    pub fn count(&self, wanted: impl Fn(&Note) -> bool) -> usize {
        self.entries.iter().filter(|entry| wanted(&entry.note)).count()
    }

    pub fn failures(&self) -> usize {
        self.count(|note| matches!(note, Note::ToolFailed { .. } | Note::ApiFailed(_)))
    }

    pub fn refusals(&self) -> usize {
        self.count(|note| matches!(note, Note::Refused { .. }))
    }

    /// Other tools go by the first character.
    pub fn status(&self) -> &'static str {
        let is_ending = |note: &&Note| matches!(note, Note::Paused(_) | Note::ApiFailed(_));
        match self.entries.iter().map(|entry| &entry.note).rfind(is_ending) {
            None => "❌ error (the turn has not ended, or was cut off)",
            Some(Note::ApiFailed(_) | Note::Paused(Pause { is_red: true, .. })) => "❌ error",
            _ if self.failures() + self.refusals() > 0 => "⚠️ success with recovered failures",
            _ => "✅ success",
        }
    }
}

/// No event marks the end of a skill, so it lasts until its thread starts the next piece.
fn steps(entries: &[Entry], run: &Range<u64>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for entry in entries {
        let (kind, name, detail) = match &entry.note {
            Note::Opened(opening) => (opening.kind, &opening.name, ""),
            Note::Called { kind, name, detail } => (*kind, name, detail.as_str()),
            _ => continue,
        };
        if entry.call.is_some() && steps.iter().any(|step| step.call == entry.call) {
            continue;
        }
        let previous = steps.iter_mut().skip(1).rfind(|step| step.caller == entry.agent);
        if let Some(skill) = previous.filter(|step| step.kind == PieceKind::Skill) {
            skill.span.end = entry.t;
        }
        let step = Step::new(kind, name, detail, entry.t..run.end);
        steps.push(Step { call: entry.call.clone(), caller: entry.agent.clone(), ..step });
    }
    steps
}

/// When the person was asked something and had not answered yet. The spans do not overlap.
fn waits(entries: &[Entry]) -> Vec<Range<u64>> {
    let mut waits: Vec<Range<u64>> = Vec::new();
    for (at, asking) in entries.iter().enumerate() {
        if !matches!(asking.note, Note::Asked | Note::PermissionAsked { .. }) {
            continue;
        }
        let answered = |entry: &Entry| match entry.note {
            Note::Asked | Note::PermissionAsked { .. } => None,
            // The client's figure leaves the prompt out.
            Note::ToolDone { duration_ms, .. } | Note::ToolFailed { duration_ms, .. } => {
                Some(entry.t.saturating_sub(duration_ms.unwrap_or(0)))
            }
            _ => Some(entry.t),
        };
        let end = entries[at..].iter().filter(|entry| entry.agent == asking.agent).find_map(answered);
        let start = asking.t.max(waits.last().map_or(0, |earlier| earlier.end));
        waits.extend(end.filter(|end| *end > start).map(|end| start..end));
    }
    waits
}
