//! Notes each event for the audit trail, and what was said to it.

use std::cell::OnceCell;

use anyhow::Result;
use serde_json::Value;

use super::{Context, Mode};
use crate::checks::skills;
use crate::claude::{EventKind, Tool, ToolCall, typed_command};
use crate::report::Verdict;
use crate::tools::audit::{self, Entry, Note, Opening, Pause, PieceKind, Recorder, Redactor, Trail};
use crate::workspace::{LOCAL_SETTINGS_FILE, git, text};

struct Scribe<'a, 'event> {
    context: &'a Context<'event>,
    trail: &'a Trail,
    recorder: Recorder<'a>,
    redactor: OnceCell<Redactor>,
}

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let Some(trail) = Trail::of(&context.home.root) else { return Ok(()) };
    let scribe = Scribe {
        context,
        trail: &trail,
        recorder: trail.recorder(&context.event.session_id),
        redactor: OnceCell::new(),
    };
    scribe.note_verdict(verdict)?;
    // A mode that is registered on its own adds its refusals; the events reach the trail through `audit`.
    if matches!(context.mode, Mode::Hook | Mode::Audit) { scribe.note_event(verdict) } else { Ok(()) }
}

impl Scribe<'_, '_> {
    fn note_verdict(&self, verdict: &Verdict) -> Result<()> {
        if let Some(outcome) = &verdict.test_outcome {
            self.note(|| Note::Tested(self.clean(outcome)))?;
        }
        for refusal in &verdict.refusals {
            self.trail
                .count_refusal(&refusal.rules(), self.context.event.kind.call().and_then(|call| call.id.as_deref()))?;
            self.note(|| Note::Refused { rules: refusal.rules(), reason: self.clean(&refusal.reason) })?;
        }
        Ok(())
    }

    fn note_event(&self, verdict: &Verdict) -> Result<()> {
        let detail = &self.context.event.detail;
        let (cause, duration_ms) = (detail.cause.as_deref().unwrap_or_default(), detail.duration_ms);
        match &self.context.event.kind {
            EventKind::SessionStart => Ok(self.trail.recover()?),
            EventKind::Prompt(text) => self.on_prompt(text, typed_command(text)),
            EventKind::CommandTyped(name) => {
                self.on_prompt(&format!("/{name} {}", detail.arguments.as_deref().unwrap_or_default()), Some(name))
            }
            EventKind::BeforeTool(call) if verdict.refusals.is_empty() => match &call.tool {
                Tool::Skill(name) => self.on_call(call, PieceKind::Skill, &self.real_name(name)),
                Tool::Agent(name) => self.on_call(call, PieceKind::Agent, name),
                _ if call.asks_person() => self.note(|| Note::Asked),
                _ => Ok(()),
            },
            EventKind::AfterTool(call) if call.asks_person() => self.note(|| {
                let clean =
                    |(asked, answer): (String, Option<String>)| (self.clean(&asked), answer.map(|it| self.clean(&it)));
                Note::Answered(call.questions().into_iter().map(clean).collect())
            }),
            EventKind::AfterTool(_) => {
                self.note(|| Note::ToolDone { duration_ms, file: self.context.file_write().map(|it| it.file.clone()) })
            }
            EventKind::ToolFailed(call) => self.note(|| {
                let detail = format!("{}: {}", self.purpose(call), self.clean(cause));
                Note::ToolFailed { tool: call.name.clone(), detail, duration_ms }
            }),
            EventKind::PermissionAsked(call) if !call.asks_person() => {
                self.note(|| Note::PermissionAsked { tool: call.name.clone(), detail: self.purpose(call) })
            }
            EventKind::PermissionDenied(call) => {
                self.note(|| Note::PermissionDenied { tool: call.name.clone(), detail: self.purpose(call) })
            }
            EventKind::SubagentStart => self.note(|| Note::AgentStarted),
            EventKind::SubagentStop => self.note(|| Note::AgentStopped),
            EventKind::Compacting => self.note(|| Note::Compacted),
            EventKind::Stop(_) => self.report(|| Note::Paused(self.pause(verdict))),
            EventKind::StopFailed => self.report(|| Note::ApiFailed(self.clean(cause))),
            EventKind::SessionEnd => Ok(self.recorder.end_session()?),
            _ => Ok(()),
        }
    }

    /// A typed skill is announced twice, in either order.
    fn on_prompt(&self, text: &str, command: Option<&str>) -> Result<()> {
        let event = self.context.event;
        let patterns = &self.context.home.policy_in_force().audit.harness_prompts;
        if patterns.iter().any(|pattern| regex_lite::Regex::new(pattern).is_ok_and(|it| it.is_match(text))) {
            return Ok(());
        }
        let name = command.map(|name| self.real_name(name)).filter(|name| self.opens_run(PieceKind::Skill, name));
        let is_echo = |open: &Opening| match &event.prompt_id {
            Some(_) => open.prompt_id == event.prompt_id,
            None => matches!(event.kind, EventKind::CommandTyped(_)) && Some(&open.name) == name.as_ref(),
        };
        if name.is_some() || self.recorder.is_open() {
            self.recorder.turn_over(is_echo, || Some(self.opening(PieceKind::Skill, name.as_ref()?, text)))?;
        }
        Ok(())
    }

    fn on_call(&self, call: &ToolCall, kind: PieceKind, name: &str) -> Result<()> {
        if !self.recorder.is_open() && self.opens_run(kind, name) {
            let command = format!("{name} {}", call.purpose().unwrap_or_default());
            self.recorder.turn_over(|_| true, || Some(self.opening(kind, name, &command)))?;
        }
        // Also for the call that opened the run, as another may have been quicker. Its id keeps it from counting twice.
        if call.id.is_some() || self.recorder.opening()?.is_some_and(|open| open.is_typed || open.name != name) {
            self.note(|| Note::Called { kind, name: name.to_owned(), detail: self.purpose(call) })?;
        }
        Ok(())
    }

    fn opening(&self, kind: PieceKind, name: &str, command: &str) -> Entry {
        let event = self.context.event;
        self.entry(Note::Opened(Opening {
            kind,
            name: name.to_owned(),
            is_typed: self.context.event.kind.call().is_none(),
            command: self.clean(command),
            prompt_id: event.prompt_id.clone(),
            transcript: event.transcript.clone(),
            head: self.git(&["rev-parse", "HEAD"]).pop(),
            allowed: self.allowed(),
        }))
    }

    fn pause(&self, verdict: &Verdict) -> Pause {
        let head = self.recorder.opening().ok().flatten().and_then(|opening| opening.head);
        let commits =
            head.map(|head| self.git(&["log", "-50", "--reverse", "--format=%h %s", &format!("{head}..HEAD")]));
        Pause {
            transcript: self.context.event.transcript.clone(),
            changed: self.context.changed.get().cloned().unwrap_or_default(),
            commits: commits.unwrap_or_default().iter().map(|commit| self.clean(commit)).collect(),
            allowed: self.allowed(),
            is_red: verdict.is_still_red || !verdict.refusals.is_empty(),
        }
    }

    fn allowed(&self) -> Vec<String> {
        let settings = text::read(&self.context.home.root.dir.join(LOCAL_SETTINGS_FILE)).ok().flatten();
        let settings: Value = serde_json::from_str(&settings.unwrap_or_default()).unwrap_or_default();
        let rules = settings["permissions"]["allow"].as_array().into_iter().flatten().filter_map(Value::as_str);
        rules.map(|rule| self.clean(rule)).collect()
    }

    /// Without git or a first commit, the report just has no commits.
    fn git(&self, args: &[&str]) -> Vec<String> {
        let output = git::output(&self.context.working_project().root.dir, args).unwrap_or_default();
        text::decode(&output).lines().map(str::to_owned).collect()
    }

    fn note(&self, note: impl FnOnce() -> Note) -> Result<()> {
        if self.recorder.is_open() {
            self.recorder.note(&self.entry(note()))?;
        }
        Ok(())
    }

    fn report(&self, note: impl FnOnce() -> Note) -> Result<()> {
        self.note(note)?;
        if self.recorder.is_open() {
            self.recorder.report()?;
        }
        Ok(())
    }

    fn entry(&self, note: Note) -> Entry {
        Entry::new(
            note,
            self.context.event.agent.id.clone(),
            self.context.event.kind.call().and_then(|call| call.id.clone()),
        )
    }

    fn purpose(&self, call: &ToolCall) -> String {
        self.clean(&match &call.tool {
            Tool::Bash(command) => command.clone(),
            Tool::Change { path, .. } | Tool::Read(path) => {
                self.context.home.root.relative(path).unwrap_or_else(|| path.display().to_string())
            }
            _ => call.purpose().unwrap_or_default(),
        })
    }

    fn clean(&self, text: &str) -> String {
        let own = &self.context.home.policy_in_force().audit.redact;
        self.redactor.get_or_init(|| Redactor::new(own)).clean(text)
    }

    fn real_name(&self, skill: &str) -> String {
        let home = &self.context.home;
        skills::real_name(skill, &home.root, home.policy_in_force())
    }

    fn opens_run(&self, kind: PieceKind, name: &str) -> bool {
        audit::opens_run(self.trail, &self.context.home, kind, name)
    }
}
