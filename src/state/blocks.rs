//! How often a check has kept an agent from stopping.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Session, record};

pub const MOST_BLOCKS: u32 = 3;

/// The client starts the hooks of one event together.
const TWINS_WITHIN: Duration = Duration::from_millis(500);

/// One Stop or SubagentStop, as one process sees it.
pub struct Round<'a> {
    pub prompt_id: Option<&'a str>,
    pub agent_id: Option<&'a str>,
    /// Whether the client says that a block came before.
    pub continued: bool,
    pub started: SystemTime,
    /// The transcript grows from one round to the next.
    pub transcript_bytes: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Count {
    prompt_id: Option<String>,
    blocks: u32,
    last: Option<Counted>,
}

#[derive(Serialize, Deserialize)]
struct Counted {
    started: SystemTime,
    at: SystemTime,
    transcript_bytes: Option<u64>,
}

impl Count {
    fn add(&mut self, round: &Round<'_>, now: SystemTime) -> u32 {
        if self.last.take().is_some_and(|last| last.is_twin_of(round)) {
            return self.blocks;
        }
        if self.prompt_id.as_deref() != round.prompt_id || (round.prompt_id.is_none() && !round.continued) {
            *self = Self { prompt_id: round.prompt_id.map(str::to_owned), ..Self::default() };
        }
        self.last = Some(Counted { started: round.started, at: now, transcript_bytes: round.transcript_bytes });
        self.blocks += 1;
        self.blocks
    }
}

impl Counted {
    /// A hook that is registered twice hears each event twice, and Stop carries no id to tell by.
    fn is_twin_of(&self, round: &Round<'_>) -> bool {
        let same_transcript = self.transcript_bytes.is_some() && self.transcript_bytes == round.transcript_bytes;
        round.started < self.at || (same_transcript && round.started < self.started + TWINS_WITHIN)
    }
}

impl Session {
    /// Counts a block by `check`, and says which of this prompt it is, from 1.
    pub fn count_block(&self, check: &str, round: &Round<'_>) -> io::Result<u32> {
        record::update(&self.file("blocks.json"), |counts: &mut BTreeMap<String, Count>| {
            let key = format!("{check} {}", round.agent_id.unwrap_or_default());
            counts.entry(key).or_default().add(round, SystemTime::now())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(millis)
    }

    fn round(prompt: &str, started: u64, transcript_bytes: Option<u64>) -> Round<'_> {
        Round { prompt_id: Some(prompt), agent_id: None, continued: true, started: at(started), transcript_bytes }
    }

    #[test]
    fn an_event_that_two_processes_hear_counts_once() {
        let mut count = Count::default();
        assert_eq!(count.add(&round("p", 0, None), at(10)), 1);
        assert_eq!(count.add(&round("p", 5, None), at(15)), 1, "it ran beside the first");
        assert_eq!(count.add(&round("p", 20, Some(7)), at(30)), 2);
        assert_eq!(count.add(&round("p", 40, Some(7)), at(50)), 2, "nothing was said between them");
        assert_eq!(count.add(&round("p", 60, Some(9)), at(70)), 3);
        assert_eq!(count.add(&round("q", 80, Some(11)), at(90)), 1, "a new prompt starts over");
    }
}
