//! Which rules an export leaves in force, and the page that describes them: a blueprint's, or the project's own.

use std::collections::BTreeSet;

use anyhow::Result;

use super::layout::{self, Place};
use super::stamp::{self, Stamp};
use super::{Request, own_page, target};
use crate::checks::boundaries::{Rules, scan};
use crate::project::Project;
use crate::tools::blueprint::{self, Blueprint};
use crate::tools::briefing;
use crate::tools::graph::{self, Progress};
use crate::tools::setup::{self, Plan};
use crate::workspace::{RULES_FILE, Root, path, text};

pub struct Architecture {
    /// What `init` would write, for a project that has no rules yet.
    pub plan: Plan,
    /// The id of the blueprint that the page describes.
    pub blueprint: Option<String>,
    /// The base package, unless it is only assumed.
    pub package: Option<String>,
    /// A blueprint's rules, to be offered like any guide.
    pub rules: Option<String>,
    pub page: String,
    pub places: Vec<Place>,
    /// The tests that state rules, whatever they are called.
    pub tests: Vec<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct Inputs<'a> {
    pub project: &'a Project,
    /// The project whose own blueprints count.
    pub source: &'a Root,
    pub request: &'a Request,
    pub previous: Option<&'a Stamp>,
    /// Whether the hooks are registered for one person alone.
    pub is_local: bool,
    pub progress: Progress<'a>,
}

pub fn choose(inputs: &Inputs<'_>) -> Result<Architecture> {
    let Inputs { project, source, request, previous, .. } = *inputs;
    let root = &project.root;
    let files = if root.dir.exists() { files_with_services(project)? } else { Vec::new() };
    let written = text::read(&root.dir.join(RULES_FILE))?.unwrap_or_default();
    let origin = blueprint::origin(&written);
    let is_untouched = previous.and_then(|stamp| stamp.files.get(RULES_FILE)) == Some(&stamp::digest(&written));
    let has_rules = !Rules::parse(&written).is_ok_and(|rules| rules.is_empty());

    let mut architecture = Architecture {
        plan: Plan::new(root),
        blueprint: None,
        package: request.package.clone().or_else(|| previous?.package.clone()),
        rules: None,
        page: String::new(),
        places: Vec::new(),
        tests: graph::architecture_tests(root, &files),
        notes: Vec::new(),
        warnings: Vec::new(),
    };
    let mut asked = request.blueprint.as_deref().map(|id| blueprint::find(source, id)).transpose()?;
    // A page about rules that are not in force would send the agent the wrong way.
    if let Some(Blueprint { id, .. }) = asked.take_if(|it| has_rules && !is_untouched && origin != Some(&it.id)) {
        architecture.warnings.push(setup::blueprint_not_applied(&id));
    }
    if !is_untouched && architecture.package.is_none() {
        architecture.package = blueprint::package_of(&written).map(str::to_owned);
    }
    match asked.or_else(|| blueprint::find(root, origin?).ok()) {
        Some(blueprint) => architecture.follow(&blueprint, project, (!has_rules).then_some(&written))?,
        None => architecture.describe(inputs, &files)?,
    }
    Ok(architecture)
}

/// Whether a service gets its rules from this export or had them, the page is the same.
fn files_with_services(project: &Project) -> Result<Vec<String>> {
    let mut files = BTreeSet::new();
    for (folder, holder) in project.with_own_services() {
        files.extend(scan::own_files(&holder.root)?.iter().map(|file| path::join(folder, file)));
    }
    Ok(files.into_iter().collect())
}

impl Architecture {
    /// `comments` is all that the rules file holds, if it has no rule.
    fn follow(&mut self, blueprint: &Blueprint, project: &Project, comments: Option<&String>) -> Result<()> {
        if self.package.is_none() {
            self.package = target::base_package(&project.root)?;
        }
        let base = self.package.as_deref().unwrap_or(target::ASSUMED_PACKAGE);
        if self.package.is_none() {
            self.warnings.push(format!(
                "There is no source yet, so the rules assume the package {base}. For another, export again with --package."
            ));
        }
        let rules = blueprint::rules(blueprint, base, &project.policy_in_force().boundary_map)?;
        self.warnings.extend(rules.warnings);
        match comments.filter(|_| project.root.dir.join(RULES_FILE).exists()) {
            Some(comments) => self.plan.set(RULES_FILE, Some(format!("{}\n{comments}", rules.text)))?,
            None => self.rules = Some(rules.text),
        }
        self.blueprint = Some(blueprint.id.clone());
        (self.page, self.places) = (layout::page(blueprint, base), layout::places(blueprint));
        Ok(())
    }

    fn describe(&mut self, inputs: &Inputs<'_>, files: &[String]) -> Result<()> {
        let (project, root) = (inputs.project, &inputs.project.root);
        let outline = graph::outline(root, files, inputs.progress);
        let mut services: Vec<String> = project.services().iter().map(|(folder, _)| folder.clone()).collect();
        if outline.bases.is_empty() {
            let next = "`/init-project` starts a project here, and `--blueprint` chooses rules for one";
            self.warnings
                .extend(project.has_no_rules().then(|| format!("There is no source to infer rules from. {next}.")));
        } else if !root.dir.join(RULES_FILE).exists() && (inputs.previous.is_none() || project.has_no_rules()) {
            let options = setup::Options { local: inputs.is_local, brings_classes: true, ..setup::Options::default() };
            let setup = setup::prepare(root, &options, inputs.progress)?;
            (self.plan, services) = (setup.plan, setup.services);
            let inferred =
                format!("The rules in {RULES_FILE} are inferred from the code: delete what you do not mean.");
            self.notes.extend(self.plan.changes(RULES_FILE).then_some(inferred).into_iter().chain(setup.notes));
            self.warnings.extend(setup.warnings);
        }
        let mut lines =
            briefing::lines_of(project, &graph::parse(&self.plan.read(RULES_FILE)?.unwrap_or_default())?, "");
        for folder in &services {
            let Some(rules) = self.plan.read(&path::join(folder, RULES_FILE))? else { continue };
            lines.extend(briefing::lines_of(
                &Project::new(Root::at(&root.dir.join(folder))),
                &graph::parse(&rules)?,
                folder,
            ));
        }
        self.page = own_page::page(&outline, &lines, &self.tests);
        self.places = own_page::places(&outline);
        Ok(())
    }
}
