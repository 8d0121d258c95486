//! Questions to a running client, as the SDK's control requests. Each takes a few milliseconds.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::isolation::{self, Job};

pub struct Dialogue {
    child: Child,
    printed: Lines<BufReader<ChildStdout>>,
    asked: usize,
    log: PathBuf,
    _scratch: TempDir,
}

impl Dialogue {
    pub(super) fn start(job: &Job, scratch: TempDir) -> Self {
        let mut command = isolation::command(job, scratch.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, printed, asked: 0, log: job.home.join("stderr"), _scratch: scratch }
    }

    /// The answer to a request of this `subtype`, such as `get_settings`.
    pub fn ask(&mut self, subtype: &str) -> Value {
        self.asked += 1;
        let id = self.asked.to_string();
        let request = json!({"type": "control_request", "request_id": id, "request": {"subtype": subtype}});
        // If the client is gone, its log says why.
        self.child.stdin.as_ref().unwrap().write_all(format!("{request}\n").as_bytes()).ok();
        // The test harness prints to the same stream, and may leave a line open.
        let events = self.printed.by_ref().map_while(Result::ok);
        let mut events = events.filter_map(|line| serde_json::from_str::<Value>(&line[line.find('{')?..]).ok());
        let Some(mut event) = events.find(|event| event["response"]["request_id"] == id) else {
            panic!("the client ended: {}", std::fs::read_to_string(&self.log).unwrap_or_default())
        };
        assert_eq!(event["response"]["subtype"], "success", "{event}");
        event["response"]["response"].take()
    }
}

impl Drop for Dialogue {
    /// The client ends with its input, which `wait` closes.
    fn drop(&mut self) {
        self.child.wait().ok();
    }
}
