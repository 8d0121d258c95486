//! Runs one headless Claude Code session against a scripted model, cut off from the network and from the
//! person's own configuration.

#![allow(dead_code, reason = "the rig describes a whole session, and each test reads a part of it")]

mod client;
mod dialogue;
mod isolation;
mod model;
mod outcome;
pub mod script;
mod server;
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use dialogue::Dialogue;
pub use outcome::Outcome;
use script::Step;

/// The name of the main thread, wherever a subagent goes by its marker.
pub const MAIN: &str = "main";

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const CLIENT_VARIABLE: &str = "ARCHHOOK_TEST_CLIENT";

/// What to run. The client really writes to the project, which it does not trust: the project's
/// `permissions.allow` and the hooks in its agent files are ignored.
#[derive(Serialize, Deserialize)]
#[must_use]
pub struct Session {
    project: PathBuf,
    prompts: Vec<String>,
    scripts: BTreeMap<String, Vec<Step>>,
    permissions: Vec<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    path: Vec<PathBuf>,
    archhook: Archhook,
    timeout: Duration,
}

/// Which one is on `PATH`.
#[derive(PartialEq, Serialize, Deserialize)]
enum Archhook {
    UnderTest,
    Installed,
    Missing,
}

impl Session {
    /// Edits, Bash and skills need no approval, and the archhook under test is on `PATH`.
    pub fn new(project: &Path) -> Self {
        Self {
            project: project.canonicalize().unwrap(),
            prompts: Vec::new(),
            scripts: BTreeMap::new(),
            permissions: strings(&["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Skill"]),
            args: Vec::new(),
            env: BTreeMap::new(),
            path: SYSTEM_PATH.map(PathBuf::from).into(),
            archhook: Archhook::UnderTest,
            timeout: Duration::from_mins(2),
        }
    }

    /// Types `prompt` once the previous turn has ended, and adds `steps` to the main thread's script.
    /// A turn that is followed by another must end in [`script::say`]; a script that has run out says "done".
    pub fn turn(mut self, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Self {
        self.prompts.push(prompt.into());
        self.subagent(MAIN, steps)
    }

    /// The script of the subagent or forked skill whose task holds `marker`. Keep it out of the first prompt.
    pub fn subagent(mut self, marker: &str, steps: impl IntoIterator<Item = Step>) -> Self {
        let steps = steps.into_iter().map(|step| step.rooted_at(&self.project));
        self.scripts.entry(marker.into()).or_default().extend(steps);
        self
    }

    /// Replaces the default permission flags.
    pub fn permissions(mut self, flags: &[&str]) -> Self {
        self.permissions = strings(flags);
        self
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(strings(args));
        self
    }

    /// Adds a variable, such as `JAVA_HOME`. Those that isolate the client, and `PATH`, cannot be replaced.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Puts `folder` ahead of the system's folders on `PATH`.
    pub fn on_path(mut self, folder: &Path) -> Self {
        self.path.insert(0, folder.into());
        self
    }

    /// Makes `folders` the whole of `PATH`, so that the archhook in them is the one that runs.
    pub fn only_path(mut self, folders: &[&Path]) -> Self {
        self.path = folders.iter().map(PathBuf::from).collect();
        self.archhook = Archhook::Installed;
        self
    }

    /// The machine of a teammate who has not installed archhook.
    pub fn without_archhook(mut self) -> Self {
        self.archhook = Archhook::Missing;
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Fails the test unless the client ends by itself, with exit code 0, having played every step.
    #[track_caller]
    pub fn run(self) -> Outcome {
        self.try_run().unwrap_or_else(|problem| panic!("{problem}"))
    }

    /// Starts the client to put questions to it, instead of prompts.
    pub fn consult(self) -> Dialogue {
        assert!(self.prompts.is_empty(), "a dialogue has no turns");
        let scratch = tempfile::tempdir().unwrap();
        Dialogue::start(&self.job(scratch.path()), scratch)
    }

    fn try_run(self) -> Result<Outcome, String> {
        assert!(!self.prompts.is_empty(), "a session needs at least one turn");
        let scratch = tempfile::tempdir().unwrap();
        let job = self.job(scratch.path());
        Outcome::new(isolation::run(&job, scratch.path()), &job.home)
    }

    fn job(mut self, scratch: &Path) -> isolation::Job {
        if self.archhook == Archhook::UnderTest {
            let bin = scratch.join("bin");
            std::fs::create_dir(&bin).unwrap();
            std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_archhook"), bin.join("archhook")).unwrap();
            self.path.insert(0, bin);
        } else if self.archhook == Archhook::Missing
            && let Some(folder) = self.path.iter().find(|folder| folder.join("archhook").exists())
        {
            panic!("this test needs a PATH without archhook, but {} has one", folder.display());
        }
        isolation::Job { session: self, client: client_program(), home: scratch.join("home") }
    }
}

fn client_program() -> PathBuf {
    let program = std::env::var_os(CLIENT_VARIABLE).and_then(|path| Path::new(&path).canonicalize().ok());
    program.filter(|path| path.is_file()).unwrap_or_else(|| {
        panic!(
            "{CLIENT_VARIABLE} must hold the path of Claude Code. Install a copy for the tests:\n  \
             npm install --prefix ~/.cache/archhook/client @anthropic-ai/claude-code\n  \
             export {CLIENT_VARIABLE}=~/.cache/archhook/client/node_modules/.bin/claude"
        )
    })
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}
