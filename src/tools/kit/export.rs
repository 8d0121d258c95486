//! Works out what an export changes in a project.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};

use super::architecture::{self, Architecture, Inputs};
use super::classes::{self, Additions, Occasion};
use super::stamp::{self, STAMP_FILE, Stamp};
use super::{clashes, embedded, inherited, layout, target};
use crate::claude::registration::{self, Registration};
use crate::policy::{Policy, Version};
use crate::project::Project;
use crate::report::words;
use crate::tools::graph::Progress;
use crate::tools::setup::{self, Plan};
use crate::workspace::{LOCAL_FILE, LOCAL_SETTINGS_FILE, POLICY_FILE, RULES_FILE, Root, SETTINGS_FILE, glob, text};

#[derive(Default)]
pub struct Request {
    /// Without one, the project's own rules are kept, or inferred.
    pub blueprint: Option<String>,
    pub package: Option<String>,
    /// These two are only written into the stamp.
    pub label: Option<String>,
    pub commit: Option<String>,
}

pub struct Export {
    pub plan: Plan,
    /// The files that differ from the kit's and stay, each with the reason.
    pub kept: Vec<(String, &'static str)>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// The files that are the kit's for the first time.
    arriving: Vec<String>,
    retired: Vec<String>,
    stamp: Stamp,
}

/// Files by their path from the root.
type Files = BTreeMap<String, String>;

/// Reads the project and writes nothing. `source` is the project whose own blueprints count.
pub fn prepare(root: &Root, source: &Root, request: &Request, progress: Progress<'_>) -> Result<Export> {
    target::check_folder(root)?;
    let project = Project::new(root.clone());
    let policy = project.policy().map_err(|faults| anyhow!("repair this first: {}", words::lines(faults, 3)))?;
    if !policy.export.ships.is_empty() {
        bail!("{} is where the kit comes from: export into a project", root.dir.display());
    }
    let previous = Stamp::read(root)?;
    target::check_not_nerviz(root, previous.as_ref())?;
    let floor = policy.export.min_spring_boot.map_or_else(embedded::spring_boot_floor, Ok)?;
    let mut warnings: Vec<String> = target::check_spring_boot(&project, floor)?.into_iter().collect();

    let local = text::read(&root.dir.join(LOCAL_SETTINGS_FILE))?.unwrap_or_default();
    let is_local = registration::unregister(&local).is_ok_and(|without| without != local);
    let previous = previous.as_ref();
    let architecture =
        architecture::choose(&Inputs { project: &project, source, request, previous, is_local, progress })?;

    let mut files = guides(&architecture)?;
    files.retain(|file, _| !glob::list_covers(&policy.export.skip, file));
    let rivals: Files = files.keys().filter_map(|it| Some((it.clone(), clashes::rival(root, previous, it)?))).collect();
    files.retain(|file, _| !rivals.contains_key(file));
    warnings
        .extend(rivals.iter().map(|(file, own)| format!("Left out {file}, since the project's {own} has that name.")));
    let own_blueprint = architecture.blueprint.as_ref().map(|id| format!(".claude/blueprints/{id}/{id}.yaml"));
    if let Some(file) = own_blueprint.as_ref().filter(|_| source.dir != root.dir) {
        files.extend(text::read(&source.dir.join(file))?.map(|text| (file.clone(), text)));
    }

    let stamp = Stamp { inherited: inherited::find(&project, previous)?, ..new_stamp(request, &architecture)? };
    let Architecture { plan, rules, tests, notes, warnings: more, .. } = architecture;
    files.extend(rules.map(|text| (RULES_FILE.into(), text)));
    warnings.extend(more);
    let (kept, arriving, retired) = Default::default();
    let mut export = Export { plan, kept, notes, warnings, arriving, retired, stamp };
    let exported = previous.map(|stamp| stamp.files.clone()).unwrap_or_default();
    for (file, content) in &files {
        export.offer(file, content, exported.get(file))?;
    }
    let stays =
        |file: &String| [RULES_FILE, POLICY_FILE].contains(&file.as_str()) || Some(file) == own_blueprint.as_ref();
    for (file, digest) in exported.iter().filter(|(file, _)| !files.contains_key(*file) && !stays(file)) {
        export.retire(file, digest)?;
    }
    export.settle_policy(policy, &tests, previous)?;
    export.add_companions()?;
    export.plan.set(STAMP_FILE, Some(serde_json::to_string_pretty(&export.stamp)? + "\n"))?;
    // After `init --local`, a second registration would run every check twice.
    if !is_local {
        // Last: an open session reloads the settings at once, and must find the rest in place.
        export.register()?;
    }
    Ok(export)
}

fn guides(architecture: &Architecture) -> Result<Files> {
    let mut files = Files::from([(layout::PAGE.into(), architecture.page.clone())]);
    for file in embedded::policy()?.export.ships {
        let text = embedded::guide(&file)?;
        let is_rule = file.starts_with(".claude/rules/");
        files.insert(file, if is_rule { layout::with_paths_of(&architecture.places, &text) } else { text });
    }
    Ok(files)
}

fn new_stamp(request: &Request, architecture: &Architecture) -> Result<Stamp> {
    let is_commit = |text: &str| (7..=40).contains(&text.len()) && text.chars().all(|digit| digit.is_ascii_hexdigit());
    if let Some(commit) = request.commit.as_deref().filter(|commit| !is_commit(commit)) {
        bail!("--commit takes 7 to 40 hexadecimal digits, not `{commit}`");
    }
    Ok(Stamp {
        format: Some(stamp::FORMAT),
        source: format!("archhook {}", Version::current()),
        r#ref: request.label.clone().unwrap_or_else(|| format!("v{}", Version::current())),
        commit: request.commit.clone().unwrap_or_else(|| "unknown".into()),
        blueprint: architecture.blueprint.clone().unwrap_or_default(),
        package: architecture.package.clone(),
        manifest_digest: stamp::digest(embedded::POLICY),
        ..Stamp::default()
    })
}

impl Export {
    /// Makes all the changes, or none.
    pub fn carry_out(&self) -> Result<()> {
        self.plan.carry_out(|| Ok(()))?;
        for (folder, _) in self.retired.iter().filter_map(|file| file.rsplit_once('/')) {
            // Fails, as it should, while the folder holds anything else.
            std::fs::remove_dir(self.plan.root.dir.join(folder)).ok();
        }
        Ok(())
    }

    /// Writes `content` unless that would undo a person's work. `exported` is the digest from the last export.
    fn offer(&mut self, file: &str, content: &str, exported: Option<&String>) -> Result<()> {
        let digest = stamp::digest(content);
        match stamp::digest_on_disk(&self.plan.root, file)? {
            Some(now) if now == digest => {}
            Some(now) if Some(&now) != exported => {
                self.kept.push((file.into(), if exported.is_some() { "edited" } else { "the project's own" }));
                self.stamp.files.extend(exported.map(|digest| (file.into(), digest.clone())));
                return Ok(());
            }
            _ => self.plan.set(file, Some(content.into()))?,
        }
        if exported.is_none() {
            self.arriving.push(file.into());
        }
        self.stamp.files.insert(file.into(), digest);
        Ok(())
    }

    /// Removes a file that an earlier export wrote and this one does not.
    fn retire(&mut self, file: &str, exported: &str) -> Result<()> {
        match stamp::digest_on_disk(&self.plan.root, file)? {
            Some(now) if now == exported && file.starts_with(".claude/") => {
                self.plan.set(file, None)?;
                self.retired.push(file.into());
            }
            Some(_) => self.kept.push((file.into(), "edited, and no longer exported")),
            None => {}
        }
        Ok(())
    }

    /// A guide without a class could write anywhere, so even a policy that is kept gains theirs.
    fn settle_policy(&mut self, own: &Policy, architecture_tests: &[String], previous: Option<&Stamp>) -> Result<()> {
        // One that `init` has just written to is the project's own.
        if !self.plan.changes(POLICY_FILE) {
            let files = self.stamp.files.keys().map(String::as_str).collect();
            let schema = setup::editor_schema_reference(&self.plan.root);
            let new =
                classes::new_policy(&schema, &Additions { files, architecture_tests, occasion: Occasion::First })?;
            self.offer(POLICY_FILE, &new, previous.and_then(|stamp| stamp.files.get(POLICY_FILE)))?;
            if self.kept.iter().all(|(file, _)| file != POLICY_FILE) {
                return Ok(());
            }
        }
        let occasion = match previous {
            None => Occasion::First,
            Some(stamp) if stamp.manifest_digest != self.stamp.manifest_digest => Occasion::Upgrade,
            Some(_) => Occasion::Again,
        };
        let text = self.plan.read(POLICY_FILE)?.unwrap_or_default();
        let files = self.arriving.iter().map(String::as_str).collect();
        let joined = classes::add_to(&text, own, &Additions { files, architecture_tests, occasion });
        let joined = joined.with_context(|| format!("{POLICY_FILE} cannot be edited"))?;
        if joined != text {
            self.kept.retain(|(file, _)| file != POLICY_FILE);
        }
        self.plan.set(POLICY_FILE, Some(joined))
    }

    /// These are the project's from the start, so the stamp leaves them out.
    fn add_companions(&mut self) -> Result<()> {
        let dir = self.plan.root.dir.clone();
        if ["CLAUDE.md", ".claude/CLAUDE.md"].iter().all(|file| dir.join(file).symlink_metadata().is_err()) {
            // A new CLAUDE.md must not take the place of the team's own instructions.
            let import = if dir.join("AGENTS.md").is_file() { "\n@AGENTS.md\n" } else { "" };
            self.plan.set("CLAUDE.md", Some(embedded::CLAUDE_MD.replace("\r\n", "\n") + import))?;
        }
        self.add_lines(".gitignore", &[LOCAL_SETTINGS_FILE, LOCAL_FILE])
    }

    /// Those of `lines` that the list in `file` lacks.
    pub fn add_lines(&mut self, file: &str, lines: &[&str]) -> Result<()> {
        let mut list = self.plan.read(file)?.unwrap_or_default();
        let newline = if list.contains("\r\n") { "\r\n" } else { "\n" };
        for wanted in lines {
            if !list.lines().any(|line| line.trim_end().trim_start_matches("**").trim_start_matches('/') == *wanted) {
                let gap = if list.is_empty() || list.ends_with('\n') { "" } else { newline };
                list += &format!("{gap}{wanted}{newline}");
            }
        }
        self.plan.set(file, Some(list))
    }

    fn register(&mut self) -> Result<()> {
        let settings = self.plan.read(SETTINGS_FILE)?.unwrap_or_default();
        let registered = registration::register(
            &settings,
            &Registration {
                install_command: Project::new(self.plan.root.clone()).install_command(),
                ..Registration::default()
            },
        );
        self.plan.set(SETTINGS_FILE, Some(registered.with_context(|| format!("{SETTINGS_FILE} cannot be edited"))?))
    }
}
