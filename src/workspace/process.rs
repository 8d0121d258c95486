//! Child processes, which cannot outlast their time limit.

use std::fs::File;
use std::io::{self, Write};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(40);

/// Runs `command` on `input` and collects what it prints. Past `limit` it is killed, and the error
/// is of kind `TimedOut`.
pub fn capture(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Output> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut pipe) = child.stdin.take() {
        let input = input.to_owned();
        // A child that does not read all of its input is no error of ours.
        thread::Builder::new().spawn(move || drop(pipe.write_all(&input)))?;
    }
    let id = child.id();
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait_with_output()))?;
    receiver.recv_timeout(limit).unwrap_or_else(|_| {
        kill(id);
        Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {} s", limit.as_secs())))
    })
}

/// How a logged command came to its end.
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// Its watcher had seen enough.
    Cut,
}

/// Runs `command` with all that it prints going to `log`. Past `limit`, or once it `has_shown_enough`, it is ended
/// together with whatever it started.
pub fn run_logged(
    command: &mut Command,
    log: File,
    limit: Duration,
    has_shown_enough: &mut dyn FnMut() -> bool,
) -> io::Result<Ending> {
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let (started, (mut child, family)) = (Instant::now(), Family::start(command)?);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;
    let mut is_enough = false;
    let ending = loop {
        match receiver.recv_timeout(POLL) {
            Ok(status) => {
                family.release();
                return status.map(Ending::Exited);
            }
            Err(_) if started.elapsed() >= limit => break Ending::TimedOut,
            // One more poll has passed, in which a build that was at its end anyway has ended well.
            Err(_) if is_enough => break Ending::Cut,
            Err(_) => is_enough = has_shown_enough(),
        }
    };
    family.end();
    receiver.recv_timeout(Duration::from_secs(2)).ok();
    Ok(ending)
}

/// A process group, led by a shell that ends the group when its input closes without a line. That
/// also happens when archhook itself is killed, which no handler of ours could see.
#[cfg(unix)]
struct Family(Child);

#[cfg(unix)]
impl Family {
    /// TERM comes first, so that a JVM's shutdown hooks can stop their containers.
    const WATCH: &str = "trap '' TERM; read -r _ || { kill -TERM 0; sleep 1; kill -KILL 0; }";

    fn start(command: &mut Command) -> io::Result<(Child, Self)> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", Self::WATCH]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let leader = leader.process_group(0).spawn()?;
        Ok((command.process_group(leader.id().cast_signed()).spawn()?, Self(leader)))
    }

    /// What the command left running, such as a build daemon, may stay.
    fn release(mut self) {
        if let Some(pipe) = &mut self.0.stdin {
            pipe.write_all(b"\n").ok();
        }
        self.0.wait().ok();
    }

    fn end(mut self) {
        drop(self.0.stdin.take());
    }
}

#[cfg(windows)]
struct Family(u32);

#[cfg(windows)]
impl Family {
    fn start(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.spawn()?;
        let id = child.id();
        Ok((child, Self(id)))
    }

    #[expect(clippy::unused_self, reason = "there is no watcher to send away")]
    fn release(self) {}

    fn end(self) {
        kill(self.0);
    }
}

#[cfg(unix)]
fn kill(id: u32) {
    use rustix::process::{Pid, Signal, kill_process};
    if let Some(pid) = Pid::from_raw(id.cast_signed()) {
        kill_process(pid, Signal::KILL).ok();
    }
}

#[cfg(windows)]
fn kill(id: u32) {
    Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output().ok();
}

#[cfg(unix)]
pub fn parent_id() -> Option<i32> {
    rustix::process::getppid().map(rustix::process::Pid::as_raw_pid)
}

#[cfg(unix)]
pub fn is_gone(id: i32) -> bool {
    let process = rustix::process::Pid::from_raw(id.max(0));
    process.is_some_and(|process| rustix::process::test_kill_process(process) == Err(rustix::io::Errno::SRCH))
}

#[cfg(windows)]
pub fn parent_id() -> Option<i32> {
    None
}

#[cfg(windows)]
pub fn is_gone(_id: i32) -> bool {
    false
}
