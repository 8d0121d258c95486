//! One running client, which is asked about one settings file after another.

use std::time::Duration;

use serde_json::Value;

use crate::rig::{Dialogue, Session};
use crate::support::{SETTINGS, Scratch};

pub struct Oracle {
    // First, so that it ends before its folder goes.
    client: Dialogue,
    project: Scratch,
}

impl Oracle {
    pub fn start() -> Self {
        let project = Scratch::with(&[(SETTINGS, "{}")]);
        // Without archhook, which would keep the client from loading some of them.
        let mut client = Session::new(&project.root).without_archhook().timeout(Duration::from_mins(30)).consult();
        // The first file must not be there while it starts.
        client.ask("get_settings");
        Self { client, project }
    }

    /// What the client takes from a file with this content; `None` if it skips the file, or that is empty.
    pub fn load(&mut self, content: &[u8]) -> Option<Value> {
        std::fs::write(self.project.path(SETTINGS), content).unwrap();
        // This request reads the files anew.
        let answer = self.client.ask("get_settings");
        let source = answer["sources"].as_array().unwrap().iter().find(|source| source["source"] == "projectSettings");
        source.map(|source| source["settings"].clone())
    }

    /// The hooks of the last file, as `/hooks` lists them, and the events that there are.
    pub fn listing(&mut self) -> Value {
        self.client.ask("get_hooks_listing")
    }
}
