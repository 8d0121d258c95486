//! `init`: works out the changes, makes them, and proves that the hook refuses.

use std::path::Path;

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use super::probe::{self, SampleWrite};
use super::{Plan, advice, editor, migration, rules};
use crate::build;
use crate::claude::registration::{self, Registration};
use crate::policy::Version;
use crate::project::Project;
use crate::report::words;
use crate::workspace::{
    Checkout, LOCAL_FILE, LOCAL_SETTINGS_FILE, POLICY_FILE, Root, SETTINGS_FILE, env, git, path, store, text,
};

const PROGRAM: &str = "archhook";
const IGNORE_FILE: &str = ".claude/.gitignore";
const ROOT_MARKERS: [&str; 6] =
    [".claude", "pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

#[derive(Default)]
pub struct Options {
    pub blueprint: Option<String>,
    pub package: Option<String>,
    /// Registers this binary's own path, for one person.
    pub local: bool,
    pub fail_closed: bool,
}

/// What `init` is about to do, and what it has to say.
pub struct Setup {
    pub plan: Plan,
    /// The architecture that was found.
    pub summary: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// What the proof runs: the registered command, or this binary if that is not installed yet.
    program: String,
}

/// The folder that a person in `cwd` means: the nearest one of the checkout that looks like a project's top.
pub fn project_root(cwd: &Path) -> Root {
    let cwd = path::resolve(cwd);
    let top = Checkout::all_holding(&cwd).next().map_or_else(|| cwd.clone(), |checkout| checkout.top);
    let mut inside = cwd.ancestors().take_while(|dir| dir.starts_with(&top));
    Root::at(inside.find(|dir| ROOT_MARKERS.iter().any(|marker| dir.join(marker).exists())).unwrap_or(&cwd))
}

/// Reads the project and writes nothing.
pub fn prepare(root: &Root, options: &Options, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Setup> {
    if env::client_dir().is_some_and(|client| path::resolve(&client) == root.dir.join(".claude")) {
        bail!("{} holds your personal Claude Code settings: run this in a project", root.dir.display());
    }
    let project = Project::new(root.clone());
    let (Ok(policy), Ok(_)) = (project.policy(), project.rules()) else {
        bail!("repair this first; nothing was changed:\n{}", words::lines(&project.faults(), 10));
    };
    let own_path = std::env::current_exe().context("this binary's path is unknown")?.to_string_lossy().into_owned();
    let command = if options.local { own_path.clone() } else { PROGRAM.to_owned() };
    let is_installed = options.local || which::which(PROGRAM).is_ok();
    let mut setup = Setup {
        plan: Plan::new(root),
        summary: String::new(),
        notes: Vec::new(),
        warnings: Vec::new(),
        program: if is_installed { command.clone() } else { own_path },
    };
    if !is_installed {
        setup.warnings.push(advice::not_on_path(&setup.program, options.fail_closed));
    }
    rules::choose(&mut setup, options, policy, progress)?;
    if !root.dir.join(POLICY_FILE).exists() {
        setup.plan.set(POLICY_FILE, Some(new_policy(root)))?;
    }
    if let Some(build) = build::describe(&project).filter(|build| build.both_exist) {
        setup.state_in_policy("build", "tool", &build.tool.id().into())?;
    }
    if !options.local {
        ignore_for_every_clone(&mut setup.plan)?;
    }
    // The settings come last: an open session reloads them at once, and must find the rules in place.
    let file = if options.local { LOCAL_SETTINGS_FILE } else { SETTINGS_FILE };
    let stop_seconds = migration::from_nerviz(&mut setup, options.local)?;
    let settings = setup.plan.read(file)?.unwrap_or_default();
    let wanted = Registration { command, fail_closed: options.fail_closed, stop_seconds };
    let registered = registration::register(&settings, &wanted)
        .with_context(|| format!("{file} cannot be edited, so nothing was changed"))?;
    for line in registration::lookalikes(&registered) {
        if line.split_whitespace().any(|word| word == "hook") {
            setup.warnings.push(format!("Left `{line}` in {file}. If it runs archhook, remove it, or all runs twice."));
        }
    }
    setup.plan.set(file, Some(registered))?;
    advice::add(&mut setup, &project);
    Ok(setup)
}

fn new_policy(root: &Root) -> String {
    let policy = json!({
        "$schema": editor::reference(root),
        "$comment": "The policy of archhook. Every key is optional; your editor completes and explains them.",
        "required_version": Version::current().to_string(),
    });
    format!("{policy:#}\n")
}

impl Setup {
    /// Whether it did: a key that the policy already has is the team's choice.
    pub(super) fn state_in_policy(&mut self, block: &str, key: &str, value: &Value) -> Result<bool> {
        let policy = self.plan.read(POLICY_FILE)?.unwrap_or_default();
        let document = CstRootNode::parse(&policy, &ParseOptions::default())
            .with_context(|| format!("{POLICY_FILE} cannot be edited"))?;
        let settings = document.object_value_or_set().object_value_or_set(block);
        let is_new = settings.get(key).is_none();
        if is_new {
            settings.append(key, registration::cst_input(value));
            self.plan.set(POLICY_FILE, Some(document.to_string()))?;
        }
        Ok(is_new)
    }

    /// Returns the write that the hook was seen to refuse; `None` if the rules forbid nothing.
    pub fn carry_out(&mut self) -> Result<Option<SampleWrite>> {
        let refused = self.plan.carry_out(|| self.prove())?;
        let root = &self.plan.root;
        if let Err(cause) = editor::refresh_editor_schema(root) {
            self.warnings.push(format!("Editors cannot complete the policy: {cause:#}"));
        }
        if let Err(cause) = ignore_personal_files(root) {
            self.warnings.push(format!("Add {LOCAL_SETTINGS_FILE} and {LOCAL_FILE} to .gitignore: {cause:#}"));
        }
        Ok(refused)
    }

    fn prove(&self) -> Result<Option<SampleWrite>> {
        let project = Project::new(self.plan.root.clone());
        let (root, Ok(rules)) = (&project.root, project.rules()) else {
            bail!("the rules cannot be read:\n{}", words::lines(&project.faults(), 10));
        };
        let Some(write) = probe::forbidden_write(root, rules) else { return Ok(None) };
        let handler = json!({"command": self.program, "args": ["hook"]});
        let verdict = probe::run_as_registered(root, &handler, &write.payload(root))?;
        if !verdict.reasons().iter().any(|reason| reason.contains(&write.name)) {
            let program = which::which(&self.program).unwrap_or_else(|_| self.program.clone().into());
            bail!(
                "{} did not refuse a write that breaks `{}`. Replace it with this version, or use --local.",
                program.display(),
                write.rule
            );
        }
        Ok(Some(write))
    }
}

/// In a list of its own, unless one of the team's has the file already.
fn ignore_for_every_clone(plan: &mut Plan) -> Result<()> {
    let Some(checkout) = &plan.root.checkout else { return Ok(()) };
    let answer = git::run(&plan.root.dir, &["check-ignore", "-v", "--no-index", LOCAL_FILE], &[]);
    let answer = answer.map(|done| String::from_utf8_lossy(&done.stdout).into_owned()).unwrap_or_default();
    // As in `.gitignore:3:pattern`. A person's own lists have other names, or lie elsewhere.
    let is_teams = answer.split_once(".gitignore:").is_some_and(|(folder, rest)| {
        Path::new(folder).is_relative() && checkout.top.join(folder).is_dir() && !rest.contains(":!")
    });
    if !is_teams {
        let (mut list, name) = (plan.read(IGNORE_FILE)?.unwrap_or_default(), LOCAL_FILE.trim_start_matches(".claude"));
        let newline = if list.contains("\r\n") { "\r\n" } else { "\n" };
        if !list.is_empty() && !list.ends_with('\n') {
            list += newline;
        }
        if !list.lines().any(|line| line == name) {
            plan.set(IGNORE_FILE, Some(format!("{list}{name}{newline}")))?;
        }
    }
    Ok(())
}

/// What no list ignores yet goes in this clone's own.
fn ignore_personal_files(root: &Root) -> Result<()> {
    let Some(checkout) = &root.checkout else { return Ok(()) };
    let list = checkout.common_dir.join("info/exclude");
    for file in [LOCAL_SETTINGS_FILE, LOCAL_FILE] {
        if git::run(&root.dir, &["check-ignore", "-q", "--no-index", file], &[])?.status.code() == Some(1) {
            let mut patterns = text::read_bytes(&list)?.unwrap_or_default();
            let line = format!("\n**/{file}\n");
            if !text::decode(&patterns).contains(&line) {
                patterns.pop_if(|last| *last == b'\n');
                store::write(&list, &[&patterns, line.as_bytes()].concat())?;
            }
        }
    }
    Ok(())
}
