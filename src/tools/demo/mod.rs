//! A throwaway project, and examples that send real events through the real hook.

mod examples;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::claude::sample::Sample;
use crate::project::Project;
use crate::tools::doctor::{self, Report};
use crate::tools::setup::{self, Options, probe};
use crate::workspace::{Root, git, store};
pub use examples::EXAMPLES;

/// Its `claude` folder gets its dot when it is unpacked, so that it is no project inside this repository.
static PROJECT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/tools/demo/project");

pub struct Demo {
    root: Root,
    handler: Value,
    _folder: TempDir,
}

pub struct Example {
    pub title: &'static str,
    /// What the person types.
    prompt: &'static str,
    /// Does what the agent does, and gives the event that follows.
    act: fn(&Path) -> Result<Sample>,
    is_refused: bool,
}

impl Demo {
    pub fn set_up() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("archhook-demo").tempdir()?;
        PROJECT.extract(folder.path())?;
        std::fs::rename(folder.path().join("claude"), folder.path().join(".claude"))?;
        let git = |args: &[&str]| git::output(folder.path(), args);
        git(&["init", "-q"])?;
        let root = Root::at(folder.path());
        setup::prepare(&root, &Options { local: true, ..Options::default() }, &|_, _| {})?.carry_out()?;
        git(&["add", "."])?;
        let author = ["-c", "user.name=archhook", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"];
        git(&[&author[..], &["commit", "-q", "--no-verify", "-m", "Start"]].concat())?;
        let program = std::env::current_exe().context("this binary's path is unknown")?;
        Ok(Self { root, handler: json!({"command": program, "args": ["hook"]}), _folder: folder })
    }

    /// The reasons for which the hook refused; none if it did not.
    pub fn play(&self, example: &Example) -> Result<Vec<String>> {
        let send = |event: Sample| probe::run_as_registered(&self.root, &self.handler, &event.payload());
        send(Sample::prompt(&self.root.dir, example.prompt))?;
        let reasons = send((example.act)(&self.root.dir)?)?.reasons();
        ensure!(reasons.is_empty() != example.is_refused, "the hook gave the wrong answer to: {}", example.title);
        git::output(&self.root.dir, &["checkout", "-q", "."])?;
        Ok(reasons)
    }

    pub fn examine(&self) -> Result<Report> {
        doctor::examine(&Project::new(self.root.clone()), None)
    }
}

fn overwrite(root: &Path, file: &str, content: &str) -> Result<()> {
    Ok(store::write(&root.join(file), content.as_bytes())?)
}
