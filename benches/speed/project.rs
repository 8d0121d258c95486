//! The scratch project that a row runs in.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const ARCHHOOK: &str = env!("CARGO_BIN_EXE_archhook");

const POM: &str = "<project><parent><groupId>org.springframework.boot</groupId>\
    <artifactId>spring-boot-starter-parent</artifactId><version>4.0.0</version></parent>\
    <artifactId>shop</artifactId></project>\n";
const ONE_CLASS: &str =
    r#"{"skill_classes": {"classes": {"design": {"skills": ["new-feature"], "write_allow": ["docs/**"]}}}}"#;

#[derive(Debug, Clone, Copy)]
pub enum Policy {
    Small,
    /// All that `export` writes.
    Kit,
}

/// A Spring Boot application in `com.acme`, in git, with the rules of a blueprint.
pub struct Project(TempDir);

impl Project {
    pub fn new(policy: Policy) -> Result<Self> {
        let project = Self(tempfile::tempdir()?);
        project.write("pom.xml", POM)?;
        project
            .write("src/main/java/com/acme/App.java", "package com.acme;\n\n@SpringBootApplication\nclass App {}\n")?;
        project.run("git", &["init", "--quiet"])?;
        let command = match policy {
            Policy::Small => {
                project.write(".claude/schemas/extensions.json", ONE_CLASS)?;
                "init"
            }
            Policy::Kit => "export",
        };
        project.run(ARCHHOOK, &[command, ".", "--blueprint", "hexagonal-single-module"])?;
        project.commit()?;
        Ok(project)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: &str) -> Result<()> {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap_or(self.root()))?;
        Ok(fs::write(path, content)?)
    }

    /// A command with a bare environment: Cargo's `LD_LIBRARY_PATH` alone would slow a yardstick down.
    pub fn command(&self, program: &str, args: &[&str]) -> Result<Command> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path =
            Path::new(ARCHHOOK).parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(which::which(program).with_context(|| format!("cannot find {program}"))?);
        command.args(args).env_clear().env("PATH", std::env::join_paths(path)?).env("HOME", self.root().join(".home"));
        Ok(command)
    }

    /// Runs a step of the preparation.
    pub fn run(&self, program: &str, args: &[&str]) -> Result<()> {
        let output = self.command(program, args)?.current_dir(self.root()).output()?;
        ensure!(output.status.success(), "{program} {args:?} failed: {output:?}");
        Ok(())
    }

    pub fn commit(&self) -> Result<()> {
        self.run("git", &["add", "--all"])?;
        let who = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
        self.run("git", &[&who[..], &["commit", "--quiet", "--message", "Files"]].concat())
    }

    /// To 11,000 committed files.
    pub fn grow(&self) -> Result<()> {
        for number in 0..11_000 {
            let package = format!("p{}", number / 10);
            let source = format!("package com.acme.{package};\n\nclass C{number} {{}}\n");
            self.write(&format!("src/main/java/com/acme/{package}/C{number}.java"), &source)?;
        }
        // Git reads again each file that is as young as its index.
        std::thread::sleep(std::time::Duration::from_secs(1));
        self.commit()
    }

    pub fn prompt(&self, text: &str) -> Result<()> {
        self.send("UserPromptSubmit", json!({"prompt": text}))
    }

    /// Sends an event that must get no answer.
    pub fn send(&self, name: &str, fields: Value) -> Result<()> {
        let output = self.answer(name, fields)?;
        ensure!(output.status.success() && output.stdout.is_empty(), "{name} was not taken: {output:?}");
        Ok(())
    }

    pub fn answer(&self, name: &str, fields: Value) -> Result<Output> {
        let mut event = tempfile::tempfile()?;
        event.write_all(self.event(name, fields).as_bytes())?;
        event.rewind()?;
        Ok(self.command(ARCHHOOK, &["hook"])?.current_dir(self.root()).stdin(event).output()?)
    }

    /// An event as Claude Code sends it, with `fields` added to those that all events have.
    pub fn event(&self, name: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = "00000000-0000-4000-8000-000000000001".into();
        fields["prompt_id"] = "00000000-0000-4000-8000-000000000002".into();
        fields["transcript_path"] = json!(self.root().join(".home/transcript.jsonl"));
        fields["cwd"] = json!(self.root());
        fields["permission_mode"] = "acceptEdits".into();
        fields.to_string()
    }

    pub fn pre_tool_use(&self, tool: &str, input: &Value) -> String {
        self.event("PreToolUse", json!({"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_1"}))
    }
}
