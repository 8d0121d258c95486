//! What the scripted model answers. A relative `file_path` starts at the project.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One reply of the model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Calls(Vec<(String, Value)>),
    Say(String),
}

impl Step {
    pub(super) fn rooted_at(mut self, project: &Path) -> Self {
        if let Self::Calls(calls) = &mut self {
            for (_, input) in calls {
                if let Some(Value::String(path)) = input.get_mut("file_path") {
                    *path = project.join(&path).display().to_string();
                }
            }
        }
        self
    }
}

/// Ends the turn, unless a Stop hook objects.
pub fn say(text: &str) -> Step {
    Step::Say(text.into())
}

pub fn tool(name: &str, input: Value) -> Step {
    Step::Calls(vec![(name.into(), input)])
}

/// Several calls in one reply.
pub fn batch(steps: impl IntoIterator<Item = Step>) -> Step {
    let calls = steps.into_iter().flat_map(|step| match step {
        Step::Calls(calls) => calls,
        Step::Say(text) => panic!("a batch holds only tool calls, not {text:?}"),
    });
    Step::Calls(calls.collect())
}

pub fn read(path: &str) -> Step {
    tool("Read", json!({"file_path": path}))
}

pub fn write(path: &str, content: &str) -> Step {
    tool("Write", json!({"file_path": path, "content": content}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Step {
    tool("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
}

pub fn bash(command: &str) -> Step {
    tool("Bash", json!({"command": command}))
}

pub fn skill(name: &str) -> Step {
    tool("Skill", json!({"skill": name}))
}

/// Starts a subagent that goes on in the background. `task` holds the marker of its script.
pub fn background_agent(agent_type: &str, task: &str) -> Step {
    tool(
        "Agent",
        json!({"subagent_type": agent_type, "description": "Task", "prompt": task, "run_in_background": true}),
    )
}

/// Starts a subagent and waits for it. `task` holds the marker of its script.
pub fn agent(agent_type: &str, task: &str) -> Step {
    let input = json!({"subagent_type": agent_type, "description": "Task", "prompt": task, "run_in_background": false});
    tool("Agent", input)
}
