//! A project in a temporary folder, with a home and an environment of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{ARCHHOOK, DIST, Host, POLICY, RULES, Run};

const SHOP: &[(&str, &str)] = &[
    (".gitignore", "target/\n.claude/worktrees/\n"),
    ("docker-compose.yml", "services: {}\n"),
    ("docs/a.md", "a\n"),
    ("src/main/java/com/acme/App.java", "package com.acme;\n\n@SpringBootApplication\nclass App {}\n"),
    (
        "src/main/java/com/acme/domain/Order.java",
        "package com.acme.domain;\n\nimport java.util.List;\n\npublic class Order {\n    List<String> lines;\n}\n",
    ),
    ("src/main/java/com/acme/infra/Repo.java", "package com.acme.infra;\n\npublic class Repo {}\n"),
    (RULES, "..domain..|org.springframework.|The domain is framework-free\n..domain..|com.acme.infra.\n"),
    (POLICY, "{}\n"),
];

pub struct Scratch {
    /// Holds the project, and serves as the home folder. Its `bin` comes first on `PATH`.
    pub home: PathBuf,
    pub root: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    /// An empty folder, with a space in its name.
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        let root = home.join("my shop");
        for name in ["my shop", "bin", "tmp"] {
            std::fs::create_dir(home.join(name)).unwrap();
        }
        Self { home, root, _folder: folder }
    }

    /// A git repository with `files` committed.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::empty();
        for (path, content) in files {
            scratch.write(path, content);
        }
        scratch.sh("git init -qb main && git add -A && git commit -q --allow-empty -m start").succeeds();
        scratch
    }

    /// A small application with two rules and an empty policy but no build, and `files` on top, committed.
    pub fn shop(files: &[(&str, &str)]) -> Self {
        Self::with(&[SHOP, files].concat())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// Content that starts with `#!` is made executable.
    pub fn write(&self, file: &str, content: &str) {
        let path = self.path(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        #[cfg(unix)]
        if content.starts_with("#!") {
            std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        }
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    /// Runs in the root, with the archhook under test on `PATH` and nothing of the person's own setup.
    pub fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let first = [self.home.join("bin"), Path::new(ARCHHOOK).parent().unwrap().to_owned()];
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        command.env("PATH", std::env::join_paths(first.into_iter().chain(std::env::split_paths(&inherited))).unwrap());
        command.env("HOME", &self.home).env("TMPDIR", self.home.join("tmp")).env("SHELL", "/bin/bash");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn archhook(&self, args: &[&str]) -> Run {
        Self::run(self.command(ARCHHOOK).args(args), "")
    }

    /// What a person types in a shell.
    pub fn sh(&self, script: &str) -> Run {
        Self::run(self.command("bash").args(["-c", script]), "")
    }

    /// Packs `binary` for this machine.
    pub fn release(&self, binary: &str, flags: &str) -> Run {
        self.release_for(&format!("{}-unknown-linux-gnu", std::env::consts::ARCH), binary, flags)
    }

    /// `rustc` is a stand-in, since the real one needs the person's own home folder.
    pub fn release_for(&self, target: &str, binary: &str, flags: &str) -> Run {
        self.write("../bin/rustc", &format!("#!/bin/sh\necho {target}\n"));
        self.sh(&format!("'{DIST}/release' --binary '{binary}' {flags}"))
    }

    pub fn run(command: &mut Command, stdin: &str) -> Run {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command is free not to read its input.
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).ok();
        Run::from(child.wait_with_output().unwrap())
    }

    /// The main thread of a Claude Code session in this project.
    pub fn host(&self) -> Host<'_> {
        Host::new(self)
    }
}
