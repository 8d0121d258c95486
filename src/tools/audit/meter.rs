//! Tokens and tool calls, counted from the transcripts. Each byte is read once, and each message counted once.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::claude::transcript::{self, Row, Usage};
use crate::workspace::store;

/// The rows of one message lie close together, so only this many stay open to correction.
const UNSETTLED: usize = 64;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Spend {
    pub by_model: BTreeMap<String, Usage>,
    pub calls: BTreeMap<String, u64>,
    pub peak_context: u64,
    pub last_millis: u64,
}

impl Spend {
    pub fn usage(&self) -> Usage {
        self.by_model.values().fold(Usage::default(), |sum, usage| sum.plus(*usage))
    }

    pub fn add(&mut self, other: &Self) {
        for (model, usage) in &other.by_model {
            let sum = self.by_model.entry(model.clone()).or_default();
            *sum = sum.plus(*usage);
        }
        for (tool, count) in &other.calls {
            *self.calls.entry(tool.clone()).or_default() += count;
        }
        self.peak_context = self.peak_context.max(other.peak_context);
        self.last_millis = self.last_millis.max(other.last_millis);
    }

    pub fn models(&self) -> String {
        self.by_model.keys().map(String::as_str).collect::<Vec<_>>().join(",")
    }

    /// As in `Bash:5,Read:2`, the most used first.
    pub fn tally(&self) -> String {
        let mut calls: Vec<_> = self.calls.iter().collect();
        calls.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        calls.iter().map(|(tool, count)| format!("{tool}:{count}")).collect::<Vec<_>>().join(",")
    }
}

/// Whose message it is.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Owner {
    /// The main thread, in the step with this number.
    Step(usize),
    Subagent {
        id: String,
        name: Option<String>,
        call: Option<String>,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Meter {
    offsets: BTreeMap<PathBuf, u64>,
    settled: Vec<(Owner, Spend)>,
    unsettled: VecDeque<Message>,
    /// Short digests of the ids of the messages and tool calls that were counted.
    seen: HashSet<u64>,
}

#[derive(Serialize, Deserialize)]
struct Message {
    id: String,
    owner: Owner,
    spend: Spend,
}

impl Meter {
    /// Reads what is new in a session's transcripts. `step_at` names the main thread's step at a time.
    pub fn read(&mut self, main: &Path, since: u64, step_at: impl Fn(u64) -> usize) {
        self.read_file(main, since, |millis| Owner::Step(step_at(millis)));
        for subagent in transcript::subagents(main) {
            let launch = subagent.launch();
            let owner = Owner::Subagent { id: subagent.id, name: launch.agent_type, call: launch.tool_use_id };
            self.read_file(&subagent.transcript, since, |_| owner.clone());
        }
    }

    /// A transcript that is missing, as before a session's first message, holds nothing yet.
    fn read_file(&mut self, file: &Path, since: u64, owner_at: impl Fn(u64) -> Owner) {
        let offset = self.offsets.get(file).copied().unwrap_or(0);
        let end = transcript::read(file, offset, |row| {
            let millis = row.millis.unwrap_or(since);
            if millis >= since {
                self.count(row, millis, &owner_at);
            }
        });
        self.offsets.insert(file.to_owned(), end.unwrap_or(offset));
    }

    fn count(&mut self, row: Row, millis: u64, owner_at: impl Fn(u64) -> Owner) {
        if self.seen.insert(store::short_digest(&row.id)) {
            if self.unsettled.len() == UNSETTLED
                && let Some(oldest) = self.unsettled.pop_front()
            {
                credit(&mut self.settled, &oldest);
            }
            self.unsettled.push_back(Message { id: row.id.clone(), owner: owner_at(millis), spend: Spend::default() });
        }
        let Some(Message { spend, .. }) = self.unsettled.iter_mut().rfind(|message| message.id == row.id) else {
            return;
        };
        spend.by_model = [(row.model, row.usage)].into();
        (spend.peak_context, spend.last_millis) = (row.usage.context(), millis);
        for (id, tool) in row.calls {
            if self.seen.insert(store::short_digest(&id)) {
                *spend.calls.entry(tool).or_default() += 1;
            }
        }
    }

    pub fn spends(&self) -> Vec<(Owner, Spend)> {
        let mut spends = self.settled.clone();
        self.unsettled.iter().for_each(|message| credit(&mut spends, message));
        spends
    }

    /// For the session's next run, which need not read the earlier ones.
    pub fn reset(&mut self) {
        *self = Self { offsets: std::mem::take(&mut self.offsets), ..Self::default() };
    }
}

fn credit(spends: &mut Vec<(Owner, Spend)>, message: &Message) {
    match spends.iter_mut().rfind(|(owner, _)| *owner == message.owner) {
        Some((_, spend)) => spend.add(&message.spend),
        None => spends.push((message.owner.clone(), message.spend.clone())),
    }
}
