//! The client's tools, by what they can do to a project.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::detail::lenient;
use super::edit::{Replacement, replay};
use super::event::field;

const READING_VERBS: [&str; 8] = ["get", "read", "list", "search", "find", "open", "view", "query"];

#[derive(Debug)]
pub struct ToolCall {
    pub name: String,
    pub id: Option<String>,
    pub tool: Tool,
    /// Whether a command goes on after the call has returned.
    pub is_in_background: bool,
    /// Kept where `tool` does not already hold what it says.
    pub(super) input: Option<Box<RawValue>>,
    pub(super) response: Option<Box<RawValue>>,
}

#[derive(Debug)]
pub enum Tool {
    Change {
        path: PathBuf,
        change: FileChange,
    },
    Read(PathBuf),
    Bash(String),
    /// A shell whose commands we do not read.
    PowerShell,
    Skill(String),
    /// Starts a subagent of this type.
    Agent(String),
    Other,
}

#[derive(Debug, Clone)]
pub enum FileChange {
    Write(String),
    Edit(Vec<Replacement>),
    /// A notebook cell, or a payload that names only the file.
    Opaque,
}

impl Tool {
    fn is_shell(&self) -> bool {
        matches!(self, Self::Bash(_) | Self::PowerShell)
    }
}

impl FileChange {
    /// The whole file that this change would leave; `None` if the client will reject it, or we cannot tell.
    pub fn apply(&self, before: Option<&str>) -> Option<Cow<'_, str>> {
        match self {
            Self::Write(content) => Some(content.strip_prefix('\u{feff}').unwrap_or(content).into()),
            Self::Edit(edits) => replay(before, edits).map(Cow::Owned),
            Self::Opaque => None,
        }
    }
}

impl ToolCall {
    /// For a tool of an MCP server that is not plainly a reader: the strings in its input, which may name files.
    pub fn possible_writes(&self) -> Vec<String> {
        let verb = self.name.strip_prefix("mcp__").and_then(|rest| rest.rsplit("__").next()).map(str::to_lowercase);
        if verb.is_none_or(|verb| READING_VERBS.iter().any(|reading| verb.starts_with(reading))) {
            return Vec::new();
        }
        let input: serde_json::Map<String, Value> = lenient(self.input.as_deref()).unwrap_or_default();
        let values =
            input.values().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        values.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// After a Write or Edit: the file as it was before.
    pub fn original_file(&self) -> Option<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Response {
            original_file: Option<String>,
        }
        serde_json::from_str::<Response>(self.response.as_ref()?.get()).ok()?.original_file
    }
}

#[derive(Deserialize)]
pub(super) struct WireCall<'a> {
    pub tool_name: Option<String>,
    pub tool_use_id: Option<String>,
    #[serde(borrow)]
    pub tool_input: Option<&'a RawValue>,
    pub tool_response: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Input {
    #[serde(alias = "notebook_path", alias = "path")]
    file_path: Option<PathBuf>,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
    edits: Option<Vec<Replacement>>,
    command: Option<String>,
    skill: Option<String>,
    subagent_type: Option<String>,
}

/// The model may ask for it, and the client also moves a command there that takes too long.
#[derive(Deserialize)]
struct Background {
    run_in_background: Option<bool>,
    #[serde(rename = "backgroundTaskId")]
    task: Option<String>,
}

impl Background {
    fn is_so(&self) -> bool {
        self.run_in_background == Some(true) || self.task.is_some()
    }
}

impl WireCall<'_> {
    pub fn parse(self) -> serde_json::Result<ToolCall> {
        let name = self.tool_name.unwrap_or_default();
        let input = || field::<Input>(self.tool_input);
        let tool = match name.as_str() {
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => input()?.change(),
            "Read" | "Grep" => input()?.file_path.map(Tool::Read),
            "Bash" => input()?.command.map(Tool::Bash),
            "PowerShell" => Some(Tool::PowerShell),
            "Skill" => input()?.skill.map(Tool::Skill),
            "Agent" | "Task" => Some(Tool::Agent(input()?.subagent_type.unwrap_or_else(|| "general-purpose".into()))),
            // Scripts that feed a single mode often leave the tool's name out.
            "" => {
                let mut input = input()?;
                input.command.take().map(Tool::Bash).or(input.skill.take().map(Tool::Skill)).or_else(|| input.change())
            }
            _ => None,
        };
        let tool = tool.unwrap_or(Tool::Other);
        let is_change = matches!(tool, Tool::Change { .. });
        let input = self.tool_input.filter(|_| !is_change && !matches!(tool, Tool::Bash(_))).map(RawValue::to_owned);
        let response = self.tool_response.filter(|_| is_change || name == "AskUserQuestion").map(RawValue::to_owned);
        let mut sides = [self.tool_input, self.tool_response].into_iter().filter(|_| tool.is_shell());
        let is_in_background = sides.any(|side| lenient::<Background>(side).is_some_and(|it| it.is_so()));
        Ok(ToolCall { name, id: self.tool_use_id, tool, is_in_background, input, response })
    }
}

impl Input {
    fn change(self) -> Option<Tool> {
        let change = match (self.content, self.edits, self.old_string.zip(self.new_string)) {
            (Some(content), _, _) => FileChange::Write(content),
            (_, Some(edits), _) => FileChange::Edit(edits),
            (_, _, Some((old_string, new_string))) => FileChange::Edit(vec![Replacement {
                old_string,
                new_string,
                replace_all: self.replace_all == Some(true),
            }]),
            _ => FileChange::Opaque,
        };
        Some(Tool::Change { path: self.file_path?, change })
    }
}
