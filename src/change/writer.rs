//! Which of the acts that were open wrote a file.

use std::time::SystemTime;

use super::look::{Between, Look};
use super::{Origin, Way};
use crate::state::{Act, Reach};

pub enum Writer {
    /// The session that is told of it or answers for it, and as whom.
    Known(String, Origin),
    /// A call that waits for permission, which may have been given. Its end will tell.
    Unconfirmed,
    /// Git, or the person.
    Other,
}

impl Look<'_> {
    /// `exists` is false for a deletion, whose time is only that of its folder.
    pub fn writer(&self, file: &str, written: SystemTime, exists: bool) -> Writer {
        let may_have = |act: &&Act| match act.reach {
            _ if act.files.contains(file) => true,
            Reach::Nothing => false,
            Reach::Build => exists && written >= act.began,
            Reach::Git | Reach::Script => written >= act.began,
        };
        // Of several at once: one that has named the file, that is likeliest to write any, that may write it.
        let likelihood = |act: &&Act| {
            let may_write = act.origin.territory.as_ref().is_none_or(|territory| territory.covers(file));
            let is_sure = !act.is_waiting && act.origin.way != Way::Background;
            (act.files.contains(file), is_sure, act.reach, may_write, act.began)
        };
        let open = self.acts.iter().filter(|act| !(act.is_waiting && self.is_abandoned(act)));
        let Some(act) = open.filter(may_have).max_by_key(likelihood) else {
            return match self.between {
                Between::Calls { session, origin } => Writer::Known((*session).to_owned(), (*origin).clone()),
                Between::Turns(_) => Writer::Other,
            };
        };
        let way = match act.origin.way {
            _ if act.is_waiting => return Writer::Unconfirmed,
            _ if act.reach == Reach::Git && !act.files.contains(file) => return Writer::Other,
            _ if self.is_abandoned(act) => Way::Doubtful,
            Way::Command if !act.files.contains(file) => Way::Script,
            way => way,
        };
        Writer::Known(act.session.clone(), Origin { way, ..act.origin.clone() })
    }

    fn is_abandoned(&self, act: &Act) -> bool {
        let is_at_rest = matches!(self.between, Between::Turns(Some(session)) if *session == act.session);
        self.has_read_memos && is_at_rest && act.origin.agent_id.is_none()
    }
}
