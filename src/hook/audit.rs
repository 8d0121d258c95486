//! The audit sensor: notes each event, and what the other sensors said to it.

use std::cell::OnceCell;

use anyhow::Result;
use serde_json::Value;

use super::{Context, Mode};
use crate::claude::{Kind, Tool, ToolCall};
use crate::guard::{self, skills};
use crate::policy::audit::Redact;
use crate::report::Verdict;
use crate::tools::audit::{self, Entry, Note, Opening, Pause, PieceKind, Recorder, Redactor, Trail};
use crate::workspace::{AUDIT_DIR, LOCAL_SETTINGS_FILE, git, path, text};

struct Scribe<'a, 'event> {
    context: &'a Context<'event>,
    trail: &'a Trail,
    recorder: Recorder<'a>,
    redactor: OnceCell<Redactor>,
}

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let Some(trail) = Trail::of(&context.home.root).filter(|_| context.event.probe.is_none()) else { return Ok(()) };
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
            self.trail.count_refusal(&refusal.rules, self.call().and_then(|call| call.id.as_deref()))?;
            self.note(|| Note::Refused { rules: refusal.rules.clone(), reason: self.clean(&refusal.reason) })?;
        }
        Ok(())
    }

    fn note_event(&self, verdict: &Verdict) -> Result<()> {
        let detail = &self.context.event.detail;
        let (cause, duration_ms) = (detail.cause.as_deref().unwrap_or_default(), detail.duration_ms);
        match &self.context.event.kind {
            Kind::SessionStart => Ok(self.trail.recover()?),
            Kind::Prompt(text) => self.on_prompt(text, guard::typed_command(text)),
            Kind::CommandTyped(name) => {
                self.on_prompt(&format!("/{name} {}", detail.arguments.as_deref().unwrap_or_default()), Some(name))
            }
            Kind::BeforeTool(call) if verdict.refusals.is_empty() => match &call.tool {
                Tool::Skill(name) => self.on_call(call, PieceKind::Skill, &self.real_name(name)),
                Tool::Agent(name) => self.on_call(call, PieceKind::Agent, name),
                _ if call.asks_person() => self.note(|| Note::Asked),
                _ => Ok(()),
            },
            Kind::AfterTool(call) if call.asks_person() => self.note(|| {
                let clean =
                    |(asked, answer): (String, Option<String>)| (self.clean(&asked), answer.map(|it| self.clean(&it)));
                Note::Answered(call.questions().into_iter().map(clean).collect())
            }),
            Kind::AfterTool(_) => {
                self.note(|| Note::ToolDone { duration_ms, file: self.context.file_write().map(|it| it.file.clone()) })
            }
            Kind::ToolFailed(call) => self.note(|| {
                let detail = format!("{}: {}", self.purpose(call), self.clean(cause));
                Note::ToolFailed { tool: call.name.clone(), detail, duration_ms }
            }),
            Kind::PermissionAsked(call) if !call.asks_person() => {
                self.note(|| Note::PermissionAsked { tool: call.name.clone(), detail: self.purpose(call) })
            }
            Kind::PermissionDenied(call) => {
                self.note(|| Note::PermissionDenied { tool: call.name.clone(), detail: self.purpose(call) })
            }
            Kind::SubagentStart => self.note(|| Note::AgentStarted),
            Kind::SubagentStop => self.note(|| Note::AgentStopped),
            Kind::Compacting => self.note(|| Note::Compacted),
            Kind::Stop(_) => self.report(|| Note::Paused(self.pause(verdict))),
            Kind::StopFailed => self.report(|| Note::ApiFailed(self.clean(cause))),
            Kind::SessionEnd => Ok(self.recorder.end_session()?),
            _ => Ok(()),
        }
    }

    /// A typed skill is announced twice, in either order.
    fn on_prompt(&self, text: &str, command: Option<&str>) -> Result<()> {
        let event = self.context.event;
        let patterns = self.context.home.policy().map(|policy| &policy.audit.harness_prompts[..]).unwrap_or_default();
        if patterns.iter().any(|pattern| regex_lite::Regex::new(pattern).is_ok_and(|it| it.is_match(text))) {
            return Ok(());
        }
        let name = command.map(|name| self.real_name(name)).filter(|name| self.opens_run(PieceKind::Skill, name));
        let is_echo = |open: &Opening| match &event.prompt_id {
            Some(_) => open.prompt_id == event.prompt_id,
            None => matches!(event.kind, Kind::CommandTyped(_)) && Some(&open.name) == name.as_ref(),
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
            is_typed: self.call().is_none(),
            command: self.clean(command),
            prompt_id: event.prompt_id.clone(),
            transcript: event.transcript.clone(),
            head: self.git(&["rev-parse", "HEAD"]).pop(),
            allowed: self.allowed(),
        }))
    }

    fn pause(&self, verdict: &Verdict) -> Pause {
        let changes = self.context.changes().unwrap_or_default().iter().flat_map(|changes| &changes.set.changes);
        let head = self.recorder.opening().ok().flatten().and_then(|opening| opening.head);
        let commits =
            head.map(|head| self.git(&["log", "-50", "--reverse", "--format=%h %s", &format!("{head}..HEAD")]));
        Pause {
            transcript: self.context.event.transcript.clone(),
            changed: changes.map(|it| it.path.clone()).filter(|file| !path::is_within(file, AUDIT_DIR)).collect(),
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
        Entry::new(note, self.context.event.agent.id.clone(), self.call().and_then(|call| call.id.clone()))
    }

    fn call(&self) -> Option<&ToolCall> {
        match &self.context.event.kind {
            Kind::BeforeTool(call) | Kind::AfterTool(call) | Kind::ToolFailed(call) => Some(call),
            _ => None,
        }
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
        let usual = Redact::default();
        let own = self.context.home.policy().map_or(&usual, |policy| &policy.audit.redact);
        self.redactor.get_or_init(|| Redactor::new(own)).clean(text)
    }

    fn real_name(&self, skill: &str) -> String {
        let home = &self.context.home;
        home.policy().map_or_else(|_| skill.to_owned(), |policy| skills::real_name(skill, &home.root, policy))
    }

    fn opens_run(&self, kind: PieceKind, name: &str) -> bool {
        audit::opens_run(self.trail, &self.context.home, kind, name)
    }
}
