//! Plays Claude Code's part: sends its events, and acts where the hook lets it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{ARCHHOOK, Answer, Run, Scratch};

#[derive(Clone)]
pub struct Host<'a> {
    scratch: &'a Scratch,
    session: String,
    agent: Option<String>,
    cwd: PathBuf,
    mode: Vec<String>,
    env: Vec<(String, String)>,
    says_yes: bool,
    prompts: Arc<AtomicUsize>,
    calls: Arc<AtomicUsize>,
}

impl<'a> Host<'a> {
    pub(super) fn new(scratch: &'a Scratch) -> Self {
        let (prompts, calls) = Default::default();
        let (session, cwd, mode) = ("session-1".into(), scratch.root.clone(), vec!["hook".into()]);
        Self { scratch, session, agent: None, cwd, mode, env: Vec::new(), says_yes: false, prompts, calls }
    }

    /// A subagent of this type, whose id is `a-<type>`.
    pub fn agent(&self, agent_type: &str) -> Self {
        Self { agent: Some(agent_type.into()), ..self.clone() }
    }

    pub fn session(&self, id: &str) -> Self {
        Self { session: id.into(), ..self.clone() }
    }

    pub fn in_folder(&self, folder: &str) -> Self {
        Self { cwd: self.scratch.path(folder), ..self.clone() }
    }

    /// The person says yes to every question.
    pub fn approving(&self) -> Self {
        Self { says_yes: true, ..self.clone() }
    }

    /// Sends events to a named mode instead of `hook`.
    pub fn mode(&self, args: &[&str]) -> Self {
        Self { mode: args.iter().map(ToString::to_string).collect(), ..self.clone() }
    }

    pub fn env(&self, name: &str, value: &str) -> Self {
        Self { env: [&self.env[..], &[(name.into(), value.into())]].concat(), ..self.clone() }
    }

    /// The event `name` with the fields that all events have, and then `fields`.
    pub fn payload(&self, name: &str, fields: &Value) -> Value {
        let mut payload = json!({
            "hook_event_name": name,
            "session_id": self.session,
            "prompt_id": format!("prompt-{}", self.prompts.load(Ordering::SeqCst)),
            "cwd": self.cwd,
            "transcript_path": self.scratch.home.join(format!("{}.jsonl", self.session)),
        });
        if let Some(agent) = &self.agent {
            payload["agent_id"] = format!("a-{agent}").into();
            payload["agent_type"] = agent.as_str().into();
        }
        for (key, value) in fields.as_object().unwrap() {
            payload[key] = value.clone();
        }
        payload
    }

    pub fn send_raw(&self, payload: &str) -> Run {
        let mut command = self.scratch.command(ARCHHOOK);
        command.args(&self.mode).current_dir(&self.cwd).env("CLAUDE_PROJECT_DIR", &self.scratch.root);
        Scratch::run(command.envs(self.env.clone()), payload)
    }

    #[track_caller]
    pub fn send(&self, name: &str, fields: &Value) -> Answer {
        Answer::read(&self.send_raw(&self.payload(name, fields).to_string()), name, self.mode != ["hook"])
    }

    #[track_caller]
    pub fn prompt(&self, text: &str) -> Answer {
        if !text.starts_with('<') {
            self.prompts.fetch_add(1, Ordering::SeqCst);
        }
        let answer = self.send("UserPromptSubmit", &json!({"prompt": text}));
        let Some(command) = text.strip_prefix('/').and_then(|rest| rest.split(' ').next()) else { return answer };
        answer.and(&self.send("UserPromptExpansion", &json!({"command_name": command, "prompt": text})))
    }

    /// PreToolUse alone.
    #[track_caller]
    pub fn propose(&self, tool: &str, input: &Value) -> Answer {
        self.send("PreToolUse", &self.call(tool, input))
    }

    fn call(&self, tool: &str, input: &Value) -> Value {
        let id = format!("toolu_{}", self.calls.fetch_add(1, Ordering::SeqCst));
        json!({"tool_name": tool, "tool_input": input, "tool_use_id": id})
    }

    /// PreToolUse; if it passes, `act` and the events that follow. `act` says whether the tool succeeded.
    #[track_caller]
    pub fn tool(&self, tool: &str, input: &Value, act: impl FnOnce() -> bool) -> Answer {
        let call = self.call(tool, input);
        let before = self.send("PreToolUse", &call);
        let goes_on = before.decision.is_empty() || (self.says_yes && before.decision == "ask");
        if !goes_on {
            return before;
        }
        let after = self.send(if act() { "PostToolUse" } else { "PostToolUseFailure" }, &call);
        before.and(&after).and(&self.send("PostToolBatch", &json!({"tool_calls": [call]})))
    }

    #[track_caller]
    pub fn write(&self, file: &str, content: &str) -> Answer {
        self.tool("Write", &json!({"file_path": self.scratch.path(file), "content": content}), || {
            self.scratch.write(file, content);
            true
        })
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) -> Answer {
        assert!(self.scratch.read(file).contains(old), "{file} does not hold {old:?}");
        self.tool("Edit", &json!({"file_path": self.scratch.path(file), "old_string": old, "new_string": new}), || {
            self.scratch.write(file, &self.scratch.read(file).replacen(old, new, 1));
            true
        })
    }

    /// Asks about the command, and does not run it.
    #[track_caller]
    pub fn propose_bash(&self, command: &str) -> Answer {
        self.propose("Bash", &json!({"command": command}))
    }

    #[track_caller]
    pub fn bash(&self, command: &str) -> Answer {
        self.tool("Bash", &json!({"command": command}), || {
            let mut bash = self.scratch.command("bash");
            bash.args(["-c", command]).current_dir(&self.cwd).env("CLAUDE_CODE_SESSION_ID", &self.session);
            Scratch::run(bash.envs(self.env.clone()), "").code == Some(0)
        })
    }

    /// A program that no parser can see into, and that does what `run` does.
    #[track_caller]
    pub fn script(&self, run: impl FnOnce()) -> Answer {
        self.tool("Bash", &json!({"command": "./helper"}), || {
            run();
            true
        })
    }

    /// Stops until it is let go, as an agent does that cannot mend what holds it.
    #[track_caller]
    pub fn give_up(&self) -> Answer {
        (0..3).map(|_| self.stop()).find(|answer| answer.decision.is_empty()).unwrap_or_else(|| self.stop())
    }

    #[track_caller]
    pub fn skill(&self, name: &str) -> Answer {
        self.tool("Skill", &json!({"skill": name}), || true)
    }

    /// SessionStart, or a subagent's SubagentStart.
    #[track_caller]
    pub fn start(&self) -> Answer {
        self.send(if self.agent.is_some() { "SubagentStart" } else { "SessionStart" }, &json!({}))
    }

    /// Stop, or a subagent's SubagentStop.
    #[track_caller]
    pub fn stop(&self) -> Answer {
        self.send(if self.agent.is_some() { "SubagentStop" } else { "Stop" }, &json!({"background_tasks": []}))
    }
}
