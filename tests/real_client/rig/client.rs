//! The client's process: its environment, its prompts and its end.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::isolation::Job;

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// Why this was not a clean exit.
    pub failure: Option<String>,
    pub stream: Vec<Value>,
    pub stderr: String,
}

pub fn run(job: &Job, model: SocketAddr) -> Run {
    let deadline = Instant::now() + job.session.timeout;
    let mut command = command(job, model);
    let log = job.home.join("stderr");
    command.stderr(File::create(&log).unwrap());
    // In a dialogue, the test itself is at the other end of this process's streams.
    let has_turns = !job.session.prompts.is_empty();
    if has_turns {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
    }
    let mut client = command.spawn().unwrap_or_else(|error| panic!("cannot start {}: {error}", job.client.display()));

    let stream = if has_turns { converse(&mut client, &job.session.prompts, deadline) } else { Vec::new() };
    let failure = if let Some(status) = wait_until(&mut client, deadline) {
        (!status.success()).then(|| format!("the client ended with {status}"))
    } else {
        end(&mut client);
        Some(format!("the client was still running after {:?}", job.session.timeout))
    };
    Run { failure, stream, stderr: String::from_utf8_lossy(&fs::read(log).unwrap()).into_owned() }
}

fn command(job: &Job, model: SocketAddr) -> Command {
    let Job { session, client, home } = job;
    let temporary = home.join("tmp");
    fs::create_dir_all(&temporary).unwrap();
    let mut command = Command::new(client);
    command
        .current_dir(&session.project)
        .args(["--print", "--input-format=stream-json", "--output-format=stream-json"])
        .args(["--verbose", "--include-hook-events"])
        .args(&session.permissions)
        .args(&session.args)
        .env_clear()
        .envs([("LANG", "C.UTF-8"), ("SHELL", "/bin/bash")])
        .envs(&session.env)
        .env("PATH", std::env::join_paths(&session.path).unwrap())
        .env("HOME", home)
        .env("CLAUDE_CONFIG_DIR", home.join(".claude"))
        .envs(["CLAUDE_CODE_TMPDIR", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, &temporary)))
        .env("ANTHROPIC_BASE_URL", format!("http://{model}"))
        .env("ANTHROPIC_API_KEY", "not-a-real-key")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    command
}

/// Types the prompts turn by turn, and collects what the client prints until it ends or time is up.
fn converse(client: &mut Child, prompts: &[String], deadline: Instant) -> Vec<Value> {
    let (mut stdin, stdout) = (client.stdin.take().unwrap(), client.stdout.take().unwrap());
    let (sender, printed) = mpsc::channel();
    thread::spawn(move || BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut events = std::iter::from_fn(|| {
        let line = printed.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()?;
        Some(serde_json::from_str(&line).unwrap_or(Value::String(line)))
    });

    let mut stream = Vec::new();
    for prompt in prompts {
        if writeln!(stdin, "{}", json!({"type": "user", "message": {"role": "user", "content": prompt}})).is_err() {
            break; // The client is gone, and its exit status will say why.
        }
        for event in events.by_ref() {
            let ends_turn = event["type"] == "result";
            stream.push(event);
            if ends_turn {
                break;
            }
        }
    }
    drop(stdin);
    stream.extend(events);
    stream
}

fn wait_until(client: &mut Child, deadline: Instant) -> Option<ExitStatus> {
    loop {
        let status = client.try_wait().unwrap();
        if status.is_some() || Instant::now() >= deadline {
            return status;
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// Asks first, since only the client knows which shells and hooks it has to take along.
fn end(client: &mut Child) {
    kill_process(Pid::from_child(client), Signal::TERM).unwrap();
    if wait_until(client, Instant::now() + Duration::from_secs(5)).is_none() {
        client.kill().unwrap();
        client.wait().unwrap();
    }
}
