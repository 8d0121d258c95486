//! The package dependency graph: the rules that it already obeys, and pictures of it.

mod code;
mod cycles;
mod dependencies;
mod html;
mod infer;
mod kinds;
mod layers;
mod layout;
mod outline;
mod render;
mod tree;
mod view;

use anyhow::{Result, anyhow, bail};

use self::code::Code;
use self::dependencies::Dependencies;
pub use self::infer::architecture_tests;
pub use self::outline::{Outline, outline};
use self::tree::Tree;
use self::view::View;
use crate::build;
use crate::checks::boundaries::Rules;
use crate::checks::boundaries::baseline::Baseline;
use crate::checks::boundaries::scan;
use crate::checks::stated::Source;
use crate::project::Project;
use crate::report::words;
use crate::workspace::Root;

pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Mermaid,
    Dot,
    /// One self-contained page: modules that open into packages, a dependency matrix, and where to cut each cycle
    Html,
}

/// What `init` writes and prints.
pub struct Adoption {
    /// The text of the rules file.
    pub rules: String,
    /// What was recognised, and the graph's short text form.
    pub summary: String,
}

/// `given` is the text of the rules that `init` keeps or took from a blueprint; `None` infers them.
pub fn adopt(root: &Root, files: &[String], given: Option<&str>, progress: Progress) -> Result<Adoption> {
    let code = Code::read(root, files, progress);
    let layers = layers::find(&code);
    let (text, mut summary) = match given {
        Some(text) => (text.to_owned(), String::new()),
        None => infer::rules(root, files, &code, &layers),
    };
    let rules = parse(&text)?;
    if !code.files.is_empty() {
        let all = Dependencies::of(&Project::new(root.clone()), &code, &layers, &rules)?;
        summary += &render::short(&View::of(&all, None));
    }
    Ok(Adoption { rules: text, summary })
}

/// The baseline that accepts all in `files` that breaks `rules` today.
pub fn baseline(project: &Project, mut files: Vec<String>, rules: &str) -> Result<Baseline> {
    let (root, stated) = (&project.root, project.stated(&[])?);
    let rules = parse(rules)?;
    files.retain(|file| rules.may_cover(file) || stated.is_some_and(|(_, stated)| stated.covers(file)));
    let offenders = scan::survey(project, &rules, &files).offenders;
    Ok(scan::compare(root, &Baseline::default(), &offenders).accepting_all())
}

pub fn parse(rules: &str) -> Result<Rules> {
    Rules::parse(rules).map_err(|faults| anyhow!("{}", words::lines(&faults, 10)))
}

/// `depth` groups packages by that many segments below the base package, instead of by layer.
pub fn draw(
    project: &Project,
    rules: &Rules,
    depth: Option<usize>,
    format: Format,
    progress: Progress,
) -> Result<String> {
    let root = &project.root;
    let code = Code::read(root, &scan::own_files(root)?, progress);
    if code.files.is_empty() {
        let services: Vec<&str> = project.own_services().map(|(folder, _)| folder).collect();
        if services.is_empty() {
            bail!("{} has no Java or Kotlin main sources", root.dir.display());
        }
        bail!("each service has its own rules and its own graph: run `archhook graph` in {}", services.join(" or "));
    }
    let layers = layers::find(&code);
    let all = Dependencies::of(project, &code, &layers, rules)?;
    Ok(match format {
        Format::Text => render::whole(&View::of(&all, depth)),
        Format::Mermaid => render::mermaid(&View::of(&all, depth)),
        Format::Dot => render::dot(&View::of(&all, depth)),
        Format::Html => {
            let tree = Tree::of(&all, &build::declared_modules(project), depth.is_none());
            html::page(&code, &tree, depth.unwrap_or(1), &caveats(project)?)
        }
    })
}

/// What a reader would wrongly take the page to have checked.
fn caveats(project: &Project) -> Result<Vec<String>> {
    let rules = project.stated(&[])?.into_iter().flat_map(|(_, stated)| &stated.rules);
    let unread = rules.filter(|rule| rule.source == Source::Modulith).find_map(|rule| rule.body.as_ref().err());
    let modulith = unread.map(|why| format!("Spring Modulith's modules show as plain packages: {why}."));
    let no_rules = project.has_no_rules().then(|| "There are no rules to break yet: run archhook init.".to_owned());
    Ok(no_rules.into_iter().chain(modulith).collect())
}
