//! `init`: works out the changes, makes them, and proves that the hook refuses.

use std::path::Path;

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::{Value, json};

use super::probe::{self, SampleWrite};
use super::{Plan, advice, editor, ignores, migration, reach, rules, services};
use crate::build;
use crate::claude::registration::{self, Registration};
use crate::policy::Version;
use crate::project::Project;
use crate::report::words;
use crate::tools::graph::Progress;
use crate::workspace::{
    Checkout, LOCAL_FILE, LOCAL_SETTINGS_FILE, POLICY_FILE, RULES_FILE, Root, SETTINGS_FILE, env, path,
};

const PROGRAM: &str = "archhook";
const ROOT_MARKERS: [&str; 6] =
    [".claude", "pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

#[derive(Default)]
pub struct Options {
    pub blueprint: Option<String>,
    pub package: Option<String>,
    /// Registers this binary's own path, for one person.
    pub local: bool,
    pub fail_closed: bool,
    /// An export is about to write classes, so none are suggested.
    pub brings_classes: bool,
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
    /// The root-relative folders of the services.
    pub services: Vec<String>,
}

/// The folder that a person in `cwd` means: the nearest one of the checkout that looks like a project's top.
pub fn project_root(cwd: &Path) -> Root {
    let cwd = path::resolve(cwd);
    let top = Checkout::all_holding(&cwd).next().map_or_else(|| cwd.clone(), |checkout| checkout.top);
    let mut inside = cwd.ancestors().take_while(|dir| dir.starts_with(&top));
    root_for(inside.find(|dir| ROOT_MARKERS.iter().any(|marker| dir.join(marker).exists())).unwrap_or(&cwd))
}

/// Where the rules for `dir` are written. Rules of its own would take a service out of those that it shares.
pub fn root_for(dir: &Path) -> Root {
    let root = Root::at(dir);
    let shares = |above: &Root| Project::new(above.clone()).services().iter().any(|(_, it)| it.root.dir == root.dir);
    Root::holding(&root.dir, None).filter(shares).unwrap_or(root)
}

/// Reads the project and writes nothing.
pub fn prepare(root: &Root, options: &Options, progress: Progress<'_>) -> Result<Setup> {
    let (found, project) = (services::find(root)?, Project::new(root.clone()));
    let has_rules = root.dir.join(RULES_FILE).exists();
    let mut folders: Vec<String> = project.services().iter().map(|it| it.0.clone()).collect();
    let listed = folders.len();
    for folder in found.folders() {
        folders.extend((!folders.contains(folder)).then(|| folder.clone()));
    }
    let root_of = |folder: &str| Root::at(&root.dir.join(folder));
    let existing = || folders.iter().map(String::as_str).filter(|folder| root.dir.join(folder).is_dir());
    let sharing = existing().filter(|folder| has_rules && !root_of(folder).is_set_up()).collect();
    let unruled = reach::beyond(root, project.rules_in_force(), &found.sources, sharing);
    // Rules that the top has go on holding wherever they ban anything, and its policy for whatever it lists.
    let gets_own = |folder: &str| {
        let is_free = !has_rules || (unruled.contains(&folder) && !folders[..listed].iter().any(|it| it == folder));
        is_free && found.builds.iter().any(|it| it == folder) && (found.has_top_build || found.builds.len() > 1)
    };
    let apart: Vec<&str> = existing().filter(|folder| gets_own(folder) || root_of(folder).is_set_up()).collect();
    let is_at_top = |file: &str| !apart.iter().any(|folder| path::is_within(file, folder));
    let has_code = found.has_top_build && found.sources.iter().any(|file| is_at_top(file));
    let is_only_top = !has_rules && !has_code && !apart.is_empty() && apart.len() == existing().count();

    let mut setup = for_project(root, options, &apart, (!is_only_top).then_some(progress))?;
    for folder in existing() {
        let service = root_of(folder);
        let inner = if apart.contains(&folder) {
            for_project(&service, options, &[], Some(progress))
        } else {
            let is_unruled = unruled.contains(&folder) && !project.rules_in_force().is_empty();
            setup.warnings.extend(is_unruled.then(|| reach::warning(folder)));
            for_start(&service, options)
        };
        setup.absorb(folder, inner.with_context(|| format!("in {folder}"))?);
    }
    if folders.len() > listed {
        setup.edit_policy(|policy| match policy.get("services") {
            Some(list) => list.set_value(registration::cst_input(&json!(folders))),
            None => _ = policy.append("services", registration::cst_input(&json!(folders))),
        })?;
    }
    if !options.local {
        setup.notes.extend(advice::install_command(root));
    }
    if !setup.services.is_empty() {
        setup.notes.push(format!("Claude Code is guarded if it starts here, or in {}.", setup.services.join(", ")));
    } else if !root.prefix().is_empty() {
        let hint = "To guard a start at the top of the repository too, run `archhook init` there";
        setup
            .notes
            .push(format!("Start Claude Code in {}: it loads these hooks only there. {hint}.", root.dir.display()));
    }
    Ok(setup)
}

/// A folder that needs nothing but the registrations.
fn for_start(root: &Root, options: &Options) -> Result<Setup> {
    let mut setup = Setup::new(root, options)?;
    setup.register(options)?;
    Ok(setup)
}

/// Without `progress`, the project has no code of its own, and gets no rules. The folders `apart` have their own.
fn for_project(root: &Root, options: &Options, apart: &[&str], progress: Option<Progress<'_>>) -> Result<Setup> {
    if env::client_dir().is_some_and(|client| path::resolve(&client) == root.dir.join(".claude")) {
        bail!("{} holds your personal Claude Code settings: run this in a project", root.dir.display());
    }
    let project = Project::new(root.clone());
    let (Ok(policy), Ok(_)) = (project.policy(), project.rules()) else {
        bail!("repair this first; nothing was changed:\n{}", words::lines(&project.faults(), 10));
    };
    let mut setup = Setup::new(root, options)?;
    if let Some(progress) = progress {
        rules::choose(&mut setup, options, policy, apart, progress)?;
        setup.notes.extend(advice::stop_command(&project));
    }
    if !root.dir.join(POLICY_FILE).exists() {
        setup.plan.set(POLICY_FILE, Some(new_policy(root)))?;
    }
    if let Some(build) = build::describe(&project).filter(|build| build.both_exist && progress.is_some()) {
        setup.state_in_policy("build", "tool", &build.tool.id().into())?;
    }
    if !options.local {
        ignores::for_every_clone(&mut setup.plan)?;
    }
    // The settings come last: an open session reloads them at once, and must find the rules in place.
    setup.register(options)?;
    advice::add(&mut setup, &project);
    setup.notes.extend(advice::territories(&project).filter(|_| !options.brings_classes));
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

fn own_path() -> Result<String> {
    Ok(std::env::current_exe().context("this binary's path is unknown")?.to_string_lossy().into_owned())
}

fn command(options: &Options) -> Result<String> {
    if options.local { own_path() } else { Ok(PROGRAM.to_owned()) }
}

impl Setup {
    fn new(root: &Root, options: &Options) -> Result<Self> {
        let is_installed = options.local || which::which(PROGRAM).is_ok();
        let program = if is_installed { command(options)? } else { own_path()? };
        let warnings =
            (!is_installed).then(|| advice::not_on_path(&program, options.fail_closed)).into_iter().collect();
        let (summary, notes, services) = Default::default();
        Ok(Self { plan: Plan::new(root), summary, notes, warnings, program, services })
    }

    fn register(&mut self, options: &Options) -> Result<()> {
        let file = if options.local { LOCAL_SETTINGS_FILE } else { SETTINGS_FILE };
        let stop_seconds = migration::from_nerviz(self, options.local)?;
        let settings = self.plan.read(file)?.unwrap_or_default();
        let install_command = Project::new(self.plan.root.clone()).install_command();
        let wanted = Registration {
            command: command(options)?,
            fail_closed: options.fail_closed,
            stop_seconds,
            install_command,
        };
        let registered = registration::register(&settings, &wanted)
            .with_context(|| format!("{file} cannot be edited, so nothing was changed"))?;
        for line in registration::lookalikes(&registered) {
            if line.split_whitespace().any(|word| word == "hook") {
                self.warnings
                    .push(format!("Left `{line}` in {file}. If it runs archhook, remove it, or all runs twice."));
            }
        }
        self.plan.set(file, Some(registered))?;
        Ok(())
    }

    fn absorb(&mut self, folder: &str, inner: Self) {
        let placed = |text: &String| format!("{folder}: {text}");
        self.plan.absorb(folder, inner.plan);
        self.notes.extend(inner.notes.iter().map(placed));
        self.warnings
            .extend(inner.warnings.iter().filter(|it| !self.warnings.contains(it)).map(placed).collect::<Vec<_>>());
        if !inner.summary.is_empty() {
            self.summary += &format!("{folder}:\n{}\n\n", inner.summary.trim_end());
        }
        self.services.push(folder.to_owned());
    }

    fn edit_policy<T>(&mut self, edit: impl FnOnce(&CstObject) -> T) -> Result<T> {
        let policy = self.plan.read(POLICY_FILE)?.unwrap_or_default();
        let document = CstRootNode::parse(&policy, &ParseOptions::default())
            .with_context(|| format!("{POLICY_FILE} cannot be edited"))?;
        let result = edit(&document.object_value_or_set());
        self.plan.set(POLICY_FILE, Some(document.to_string()))?;
        Ok(result)
    }

    /// Whether it did: a key that the policy already has is the team's choice.
    pub(super) fn state_in_policy(&mut self, block: &str, key: &str, value: &Value) -> Result<bool> {
        self.edit_policy(|policy| {
            let settings = policy.object_value_or_set(block);
            settings.get(key).is_none().then(|| settings.append(key, registration::cst_input(value))).is_some()
        })
    }

    /// Returns the write that the hook was seen to refuse; `None` if none could be made up.
    pub fn carry_out(&mut self) -> Result<Option<SampleWrite>> {
        let refused = self.plan.carry_out(|| self.prove())?;
        let root = &self.plan.root;
        if let Err(cause) = editor::refresh_editor_schema(root) {
            self.warnings.push(format!("Editors cannot complete the policy: {cause:#}"));
        }
        if let Err(cause) = ignores::for_this_clone(root) {
            self.warnings.push(format!("Add {LOCAL_SETTINGS_FILE} and {LOCAL_FILE} to .gitignore: {cause:#}"));
        }
        Ok(refused)
    }

    /// Whether any rule of the project or of a service refuses anything.
    pub fn has_bans(&self) -> bool {
        let top = Project::new(self.plan.root.clone());
        top.with_own_services().any(|(_, it)| it.rules_in_force().iter().any(|rule| !rule.allows && !rule.warns))
    }

    /// From a start at the top, and from one in each service.
    fn prove(&self) -> Result<Option<SampleWrite>> {
        let top = Project::new(self.plan.root.clone());
        let mut refused = self.prove_from(&top.root, &top)?;
        for (_, service) in top.services().iter().filter(|(_, service)| service.root.dir.is_dir()) {
            let project = if service.root.is_set_up() { service } else { &top };
            self.prove_from(&service.root, project)?;
            refused = refused.or(self.prove_from(&top.root, project)?);
        }
        Ok(refused)
    }

    fn prove_from(&self, start: &Root, project: &Project) -> Result<Option<SampleWrite>> {
        let (root, Ok(rules)) = (&project.root, project.rules()) else {
            bail!("the rules cannot be read:\n{}", words::lines(&project.faults(), 10));
        };
        let Some(write) = probe::forbidden_write(root, rules) else { return Ok(None) };
        let handler = json!({"command": self.program, "args": ["hook"]});
        let verdict = probe::run_as_registered(start, &handler, &write.payload(root))?;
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
