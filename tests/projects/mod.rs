//! Small Spring Boot projects that both Maven and Gradle can build, for the suites that run the real tools.
//!
//! `single` is one module. In `modules`, `app` depends on `domain`, and `adapters/mail` stands alone.

#![allow(dead_code, reason = "each suite uses a part of it")]

pub mod features;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Host, POLICY, Run, Scratch};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Maven,
    Gradle,
}

impl Tool {
    /// Fails the test if it is not on `PATH`.
    pub fn program(self) -> PathBuf {
        let name = if self == Self::Maven { "mvn" } else { "gradle" };
        which::which(name).unwrap_or_else(|_| panic!("this suite needs `{name}` on PATH: see .ci/run"))
    }

    fn reads(self, file: &str) -> bool {
        if self == Self::Maven { !file.contains(".gradle") } else { !file.ends_with("pom.xml") }
    }
}

/// The sample `name` with `tool`'s build files alone and an empty policy, and `files` on top, committed.
pub fn sample(name: &str, tool: Tool, files: &[(&str, &str)]) -> Scratch {
    with_files(&files_of(name, tool), files)
}

fn files_of(name: &str, tool: Tool) -> Vec<(String, String)> {
    tool.program();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/projects").join(name);
    let entries = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
    (entries.filter(|entry| entry.file_type().is_file()))
        .map(|entry| {
            let file = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap();
            (file.to_owned(), std::fs::read_to_string(entry.path()).unwrap())
        })
        .filter(|(file, _)| tool.reads(file))
        .collect()
}

fn with_files(own: &[(String, String)], on_top: &[(&str, &str)]) -> Scratch {
    let own: Vec<(&str, &str)> = own.iter().map(|(file, text)| (file.as_str(), text.as_str())).collect();
    Scratch::with(&[&own[..], &[(".gitignore", "target/\nbuild/\n.gradle/\n"), (POLICY, "{}\n")], on_top].concat())
}

/// What a build in a scratch home needs: the JDK, and the download caches of whoever runs the suite.
/// No Gradle daemon stays: a build in the client's network namespace could not ask it to give up its locks.
pub fn environment() -> Vec<(&'static str, String)> {
    let home = std::env::home_dir().unwrap();
    let gradle_home = std::env::var_os("GRADLE_USER_HOME").map_or_else(|| home.join(".gradle"), PathBuf::from);
    let mut variables = vec![
        ("MAVEN_OPTS", format!("-Duser.home={} -XX:TieredStopAtLevel=1", home.display())),
        ("GRADLE_USER_HOME", gradle_home.display().to_string()),
        ("GRADLE_OPTS", "-Dorg.gradle.daemon=false".into()),
    ];
    variables.extend(std::env::var("JAVA_HOME").map(|jdk| ("JAVA_HOME", jdk)));
    variables
}

/// A Claude Code session whose hooks can run the real tools.
pub fn host(scratch: &Scratch) -> Host<'_> {
    environment().iter().fold(scratch.host(), |host, (name, value)| host.env(name, value))
}

/// What a person types in a shell that can run the real tools.
pub fn sh(scratch: &Scratch, script: &str) -> Run {
    let mut shell: Command = scratch.command("bash");
    Scratch::run(shell.args(["-c", script]).envs(environment()), "")
}

pub const ORDER: &str = "src/main/java/com/acme/domain/Order.java";

/// Builds once, so that a session without a network finds every dependency.
pub fn warm_up(scratch: &Scratch) {
    sh(scratch, "archhook tests .").succeeds().prints("The tests pass");
}
