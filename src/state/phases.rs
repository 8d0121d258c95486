//! Which skills are running, for the main thread and for each subagent.

use std::io;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Session, record};
use crate::policy::{Phase, Standing};

/// SubagentStop does not always come, so the oldest subagents are dropped instead.
const MOST_AGENTS: usize = 200;
/// How long a subagent may take to start after the call that asked for it.
const LAUNCH_TIME: Duration = Duration::from_secs(30);

/// One session's state.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Phases {
    pub main: Phase,
    /// The prompt whose command the client has resolved, which outranks our reading of its text.
    expanded: Option<String>,
    agents: Vec<(String, Standing)>,
    launches: Vec<Launch>,
}

/// A subagent's call for another. SubagentStart names no parent, so the two are matched by type.
#[derive(Debug, Serialize, Deserialize)]
struct Launch {
    agent_type: String,
    caller: Standing,
    at: SystemTime,
}

impl Session {
    pub fn phases(&self) -> io::Result<Phases> {
        record::read(&self.file("phase.json"))
    }

    pub fn update_phases(&self, change: impl FnOnce(&mut Phases)) -> io::Result<()> {
        let file = self.file("phase.json");
        record::update(&file, change).inspect_err(|cause| {
            // On a full disk, say, a phase that could not be closed would refuse writes for ever.
            if cause.kind() != io::ErrorKind::InvalidData {
                std::fs::remove_file(&file).ok();
            }
        })
    }
}

impl Phases {
    pub fn submit(&mut self, prompt_id: Option<&str>, phase: Phase) {
        if self.expanded.take().is_none_or(|expanded| Some(expanded.as_str()) != prompt_id) {
            self.main = phase;
        }
    }

    /// Comes after [`Self::submit`] for an inline skill, and before it for a forked one.
    pub fn expand(&mut self, prompt_id: Option<&str>, phase: Phase) {
        self.expanded = prompt_id.map(str::to_owned);
        self.main = phase;
    }

    /// A subagent whose start was not heard follows the main thread.
    pub fn standing(&self, agent_id: Option<&str>) -> Standing {
        let known = self.agents.iter().find(|(id, _)| Some(id.as_str()) == agent_id);
        known.map_or_else(|| Standing::Phase(self.main.clone()), |(_, standing)| standing.clone())
    }

    pub fn set_phase(&mut self, agent_id: Option<&str>, phase: Phase) {
        match agent_id {
            Some(id) => self.set_standing(id, Standing::Phase(phase)),
            None => self.main = phase,
        }
    }

    pub fn launch(&mut self, agent_type: &str, caller: Standing, now: SystemTime) {
        self.forget_launches(now);
        self.launches.push(Launch { agent_type: agent_type.to_owned(), caller, at: now });
    }

    /// The subagent keeps what applies to its caller now. A resumed one takes it anew.
    pub fn start(&mut self, id: &str, agent_type: Option<&str>, now: SystemTime) {
        self.forget_launches(now);
        let launch = self.launches.iter().position(|launch| Some(launch.agent_type.as_str()) == agent_type);
        let standing = match launch {
            Some(at) => self.launches.remove(at).caller,
            None => self.standing(None),
        };
        self.set_standing(id, standing);
    }

    fn forget_launches(&mut self, now: SystemTime) {
        self.launches.retain(|launch| launch.at + LAUNCH_TIME > now);
    }

    fn set_standing(&mut self, id: &str, standing: Standing) {
        self.agents.retain(|(known, _)| known != id);
        self.agents.push((id.to_owned(), standing));
        self.agents.drain(..self.agents.len().saturating_sub(MOST_AGENTS));
    }
}
