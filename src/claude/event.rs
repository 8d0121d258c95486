//! The events that the client sends to a hook.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::detail::{Detail, lenient};
use super::tool::{ToolCall, WireCall};

/// Well above the 10 MB that the client sends for an edit of a large file.
pub const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

const MESSAGE_TAGS: [&str; 5] =
    ["task-notification", "agent-message", "teammate-message", "cross-session-message", "channel"];
const MESSAGE_SOURCES: [&str; 4] = ["system", "loop_wakeup", "schedule_wakeup", "poll_event"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventName {
    SessionStart,
    SessionEnd,
    UserPromptSubmit,
    UserPromptExpansion,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    PermissionRequest,
    PermissionDenied,
    SubagentStart,
    SubagentStop,
    Stop,
    StopFailure,
    PreCompact,
    ConfigChange,
    #[serde(other)]
    Unknown,
}

#[derive(Debug)]
pub struct Event {
    pub name: EventName,
    pub session_id: String,
    pub prompt_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// At SubagentStop: the subagent's own transcript.
    pub agent_transcript: Option<PathBuf>,
    pub agent: Agent,
    /// At Stop and SubagentStop: whether a hook has blocked one before in this turn.
    pub continued: bool,
    /// Set by `init` and `doctor`: the event is made up, so nothing may be stored or built for it.
    pub probe: Option<Probe>,
    pub kind: EventKind,
    pub detail: Detail,
}

/// Who acts. A subagent has both fields; the main thread has no `id`, and a `name` only under `--agent`.
#[derive(Debug, Default)]
pub struct Agent {
    pub id: Option<String>,
    pub name: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Probe {
    /// The skills to take as running.
    pub phase: Vec<String>,
}

#[derive(Debug)]
pub enum EventKind {
    SessionStart,
    SessionEnd,
    /// What a person typed.
    Prompt(String),
    /// What the client delivers as if it were a prompt: a background task's report, or another agent's words.
    Message,
    /// The name that a typed `/command` resolved to.
    CommandTyped(String),
    BeforeTool(ToolCall),
    AfterTool(ToolCall),
    ToolFailed(ToolCall),
    AfterBatch(Vec<ToolCall>),
    PermissionAsked(ToolCall),
    PermissionDenied(ToolCall),
    SubagentStart,
    SubagentStop,
    /// `None` from a client that does not say what runs.
    Stop(Option<Running>),
    StopFailed,
    Compacting,
    SettingsChanged(PathBuf),
    Other,
}

/// What is still at work in the background.
#[derive(Debug, Default)]
pub struct Running {
    pub subagents: Vec<Agent>,
    /// A workflow starts subagents of its own.
    pub has_workflow: bool,
    pub has_shell: bool,
}

/// Fields that only some events have stay raw until one needs them: a later client may give an event
/// that we do not know a field of the same name and another type.
#[derive(Deserialize)]
struct Wire<'a> {
    hook_event_name: Option<EventName>,
    session_id: Option<String>,
    prompt_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    agent_transcript_path: Option<PathBuf>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    archhook_probe: Option<Probe>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    tool_response: Option<&'a RawValue>,
    tool_calls: Option<&'a RawValue>,
    prompt: Option<&'a RawValue>,
    source: Option<&'a RawValue>,
    command_name: Option<&'a RawValue>,
    file_path: Option<&'a RawValue>,
    background_tasks: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    reason: Option<&'a RawValue>,
    command_args: Option<&'a RawValue>,
    duration_ms: Option<&'a RawValue>,
    stop_hook_active: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct WireTask {
    id: Option<String>,
    r#type: Option<String>,
    status: Option<String>,
    agent_type: Option<String>,
}

impl EventKind {
    /// The tool call that is about to be made, or has been.
    pub fn call(&self) -> Option<&ToolCall> {
        match self {
            Self::BeforeTool(call) | Self::AfterTool(call) | Self::ToolFailed(call) => Some(call),
            _ => None,
        }
    }
}

impl Event {
    /// `assumed` names the event for a payload that does not: the one its mode is registered on.
    pub fn parse(payload: &str, assumed: Option<EventName>) -> serde_json::Result<Self> {
        let wire: Wire<'_> = serde_json::from_str(payload)?;
        let name =
            wire.hook_event_name.or(assumed).ok_or_else(|| serde::de::Error::missing_field("hook_event_name"))?;
        let kind = wire.kind(name)?;
        let detail = Detail {
            cause: lenient(wire.error).or_else(|| lenient(wire.reason)),
            arguments: lenient(wire.command_args),
            duration_ms: lenient(wire.duration_ms),
        };
        Ok(Self {
            name,
            session_id: wire.session_id.unwrap_or_default(),
            prompt_id: wire.prompt_id,
            cwd: wire.cwd,
            transcript: wire.transcript_path,
            agent: Agent { id: wire.agent_id, name: wire.agent_type.filter(|name| !name.is_empty()) },
            agent_transcript: wire.agent_transcript_path,
            continued: lenient(wire.stop_hook_active) == Some(true),
            probe: wire.archhook_probe,
            kind,
            detail,
        })
    }

    /// The transcript of whoever acts, where the event names it.
    pub fn own_transcript(&self) -> Option<&PathBuf> {
        if self.agent.id.is_some() { self.agent_transcript.as_ref() } else { self.transcript.as_ref() }
    }

    /// Whether the start of a payload that is too long to parse announces a tool call.
    pub fn is_cut_off_tool_call(start: &[u8]) -> bool {
        memchr::memmem::find(start, br#""PreToolUse""#).is_some()
    }
}

impl Wire<'_> {
    fn kind(&self, name: EventName) -> serde_json::Result<EventKind> {
        Ok(match name {
            EventName::SessionStart => EventKind::SessionStart,
            EventName::SessionEnd => EventKind::SessionEnd,
            EventName::UserPromptSubmit => {
                let text: String = field(self.prompt)?;
                let is_persons = is_persons(&text, lenient::<String>(self.source).as_deref());
                if is_persons { EventKind::Prompt(text) } else { EventKind::Message }
            }
            EventName::UserPromptExpansion => EventKind::CommandTyped(field(self.command_name)?),
            EventName::PreToolUse => EventKind::BeforeTool(self.call()?),
            EventName::PostToolUse => EventKind::AfterTool(self.call()?),
            EventName::PostToolUseFailure => EventKind::ToolFailed(self.call()?),
            EventName::PostToolBatch => {
                // A batch also lists calls that the client rejected as malformed.
                let calls: Vec<WireCall<'_>> = field(self.tool_calls)?;
                EventKind::AfterBatch(calls.into_iter().filter_map(|call| call.parse().ok()).collect())
            }
            EventName::PermissionRequest => EventKind::PermissionAsked(self.call()?),
            EventName::PermissionDenied => EventKind::PermissionDenied(self.call()?),
            EventName::SubagentStart => EventKind::SubagentStart,
            EventName::SubagentStop => EventKind::SubagentStop,
            EventName::Stop => {
                let tasks: Option<Vec<WireTask>> = field(self.background_tasks)?;
                EventKind::Stop(tasks.map(still_running))
            }
            EventName::StopFailure => EventKind::StopFailed,
            EventName::PreCompact => EventKind::Compacting,
            EventName::ConfigChange => {
                field::<Option<PathBuf>>(self.file_path)?.map_or(EventKind::Other, EventKind::SettingsChanged)
            }
            EventName::Unknown => EventKind::Other,
        })
    }

    fn call(&self) -> serde_json::Result<ToolCall> {
        WireCall {
            tool_name: self.tool_name.clone(),
            tool_use_id: self.tool_use_id.clone(),
            tool_input: self.tool_input,
            tool_response: self.tool_response,
        }
        .parse()
    }
}

/// The client says where a prompt came from only at times. Its own messages start with a tag.
fn is_persons(prompt: &str, source: Option<&str>) -> bool {
    let tag = prompt.trim_start().strip_prefix('<').and_then(|rest| rest.split([' ', '>', '\n']).next());
    match source {
        Some("user") => true,
        Some(other) if MESSAGE_SOURCES.contains(&other) => false,
        _ => tag.is_none_or(|tag| !MESSAGE_TAGS.contains(&tag)),
    }
}

fn still_running(tasks: Vec<WireTask>) -> Running {
    let mut running = Running::default();
    for task in tasks.into_iter().filter(|task| matches!(task.status.as_deref(), None | Some("running" | "pending"))) {
        match task.r#type.as_deref() {
            Some("subagent") => running.subagents.push(Agent { id: task.id, name: task.agent_type }),
            Some("workflow") => running.has_workflow = true,
            _ => running.has_shell = true,
        }
    }
    running
}

/// The name in a prompt that starts with `/name`.
pub fn typed_command(prompt: &str) -> Option<&str> {
    prompt.trim_start().strip_prefix('/')?.split(char::is_whitespace).next().filter(|name| !name.contains('/'))
}

pub(super) fn field<'a, T: Deserialize<'a> + Default>(raw: Option<&'a RawValue>) -> serde_json::Result<T> {
    raw.map_or_else(|| Ok(T::default()), |raw| serde_json::from_str(raw.get()))
}
