//! Works out what an export changes in a project.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};

use super::stamp::{self, STAMP_FILE, Stamp};
use super::{classes, embedded, layout, target};
use crate::claude::registration::{self, Registration};
use crate::policy::{Policy, Version};
use crate::project::Project;
use crate::report::words;
use crate::tools::blueprint::{self, Blueprint};
use crate::tools::setup::{self, Plan};
use crate::workspace::{LOCAL_FILE, LOCAL_SETTINGS_FILE, POLICY_FILE, RULES_FILE, Root, SETTINGS_FILE, glob, text};

pub struct Request {
    pub blueprint: String,
    pub package: Option<String>,
    /// These two are only written into the stamp.
    pub label: Option<String>,
    pub commit: Option<String>,
}

pub struct Export {
    pub plan: Plan,
    /// The files that differ from the kit's and stay, each with the reason.
    pub kept: Vec<(String, &'static str)>,
    pub warnings: Vec<String>,
    /// The files that are the kit's for the first time.
    arriving: Vec<String>,
    retired: Vec<String>,
    stamp: Stamp,
}

/// Files by their path from the root.
type Files = BTreeMap<String, String>;

/// Reads the project and writes nothing. `source` is the project whose own blueprints count.
pub fn prepare(root: &Root, source: &Root, request: &Request) -> Result<Export> {
    target::check_folder(root)?;
    let project = Project::new(root.clone());
    let policy = project.policy().map_err(|faults| anyhow!("repair this first: {}", words::lines(faults, 3)))?;
    if !policy.export.ships.is_empty() {
        bail!("{} is where the kit comes from: export into a project", root.dir.display());
    }
    let previous = Stamp::read(root)?;
    target::check_not_nerviz(root, previous.as_ref())?;
    let kit = embedded::policy()?.export;
    let floor = policy.export.min_spring_boot.or(kit.min_spring_boot).context("the kit states no Spring Boot floor")?;
    let mut warnings: Vec<String> = target::check_spring_boot(&project, floor)?.into_iter().collect();

    let blueprint = blueprint::find(source, &request.blueprint)?;
    let known = request.package.clone().or_else(|| previous.as_ref()?.package.clone());
    let package = known.map_or_else(|| target::base_package(root), |known| Ok(Some(known)))?;
    let base = package.as_deref().unwrap_or(target::ASSUMED_PACKAGE);
    if package.is_none() {
        warnings.push(format!(
            "There is no source yet, so the rules assume the package {base}. For another, export again with --package."
        ));
    }
    let rules = blueprint::rules(&blueprint, base, &policy.boundary_map)?;
    warnings.extend(rules.warnings);

    let mut files = guides(&kit.ships, &blueprint, base)?;
    files.retain(|file, _| !glob::list_covers(&policy.export.skip, file));
    let own_blueprint = format!(".claude/blueprints/{0}/{0}.yaml", blueprint.id);
    if source.dir != root.dir {
        files.extend(text::read(&source.dir.join(&own_blueprint))?.map(|text| (own_blueprint.clone(), text)));
    }
    files.insert(RULES_FILE.into(), rules.text);
    files.insert(POLICY_FILE.into(), classes::new_policy(&setup::editor_schema_reference(root))?);

    let stamp = new_stamp(request, package)?;
    let mut export =
        Export { plan: Plan::new(root), kept: Vec::new(), warnings, arriving: Vec::new(), retired: Vec::new(), stamp };
    let exported = previous.as_ref().map(|stamp| stamp.files.clone()).unwrap_or_default();
    for (file, content) in &files {
        export.offer(file, content, exported.get(file))?;
    }
    for (file, digest) in exported.iter().filter(|(file, _)| !files.contains_key(*file) && **file != own_blueprint) {
        export.retire(file, digest)?;
    }
    export.join_policy(policy, previous.is_none())?;
    export.add_companions()?;
    export.plan.set(STAMP_FILE, Some(serde_json::to_string_pretty(&export.stamp)? + "\n"))?;
    // Last: an open session reloads the settings at once, and must find the rest in place.
    export.register()?;
    Ok(export)
}

fn guides(manifest: &[String], blueprint: &Blueprint, base: &str) -> Result<Files> {
    let mut files = Files::from([(layout::PAGE.into(), layout::page(blueprint, base))]);
    for file in manifest {
        let text = embedded::guide(file)?;
        let is_rule = file.starts_with(".claude/rules/");
        files.insert(file.clone(), if is_rule { layout::with_paths_of(blueprint, &text) } else { text });
    }
    Ok(files)
}

fn new_stamp(request: &Request, package: Option<String>) -> Result<Stamp> {
    let is_commit = |text: &str| (7..=40).contains(&text.len()) && text.chars().all(|digit| digit.is_ascii_hexdigit());
    if let Some(commit) = request.commit.as_deref().filter(|commit| !is_commit(commit)) {
        bail!("--commit takes 7 to 40 hexadecimal digits, not `{commit}`");
    }
    Ok(Stamp {
        format: Some(stamp::FORMAT),
        source: format!("archhook {}", Version::current()),
        r#ref: request.label.clone().unwrap_or_else(|| format!("v{}", Version::current())),
        commit: request.commit.clone().unwrap_or_else(|| "unknown".into()),
        blueprint: request.blueprint.clone(),
        package,
        manifest_digest: stamp::digest(embedded::POLICY),
        files: BTreeMap::new(),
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
    fn join_policy(&mut self, policy: &Policy, first: bool) -> Result<()> {
        if self.kept.iter().all(|(file, _)| file != POLICY_FILE) {
            return Ok(());
        }
        let text = self.plan.read(POLICY_FILE)?.unwrap_or_default();
        let arriving: Vec<&str> = self.arriving.iter().map(String::as_str).collect();
        let joined = classes::add_to(&text, policy, &arriving, first);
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
            self.plan.set("CLAUDE.md", Some(embedded::CLAUDE_MD.replace("\r\n", "\n")))?;
        }
        let mut ignored = self.plan.read(".gitignore")?.unwrap_or_default();
        let newline = if ignored.contains("\r\n") { "\r\n" } else { "\n" };
        for file in [LOCAL_SETTINGS_FILE, LOCAL_FILE] {
            if !ignored.lines().any(|line| line.trim_end().ends_with(file)) {
                let gap = if ignored.is_empty() || ignored.ends_with('\n') { "" } else { newline };
                ignored += &format!("{gap}{file}{newline}");
            }
        }
        self.plan.set(".gitignore", Some(ignored))
    }

    fn register(&mut self) -> Result<()> {
        // After `init --local`, a second registration would run every check twice.
        let local = self.plan.read(LOCAL_SETTINGS_FILE)?.unwrap_or_default();
        if registration::unregister(&local).is_ok_and(|without| without != local) {
            return Ok(());
        }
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
