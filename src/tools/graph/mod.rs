//! The package dependency graph: the rules that it already obeys, and pictures of it.

mod code;
mod html;
mod infer;
mod kinds;
mod layers;
mod render;
mod view;

use anyhow::{Result, anyhow};

use self::code::Code;
pub use self::render::Format;
use self::view::View;
use crate::checks::boundaries::Rules;
use crate::checks::boundaries::baseline::Baseline;
use crate::checks::boundaries::scan;
use crate::project::Project;
use crate::report::words;
use crate::workspace::Root;

pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What `init` writes and prints.
pub struct Adoption {
    /// The text of the rules file.
    pub rules: String,
    /// What was recognised, and the graph's short text form.
    pub summary: String,
}

/// `given` is the text of the rules that `init` keeps or took from a blueprint; `None` infers them.
pub fn adopt(root: &Root, given: Option<&str>, progress: Progress) -> Result<Adoption> {
    let files = scan::own_files(root)?;
    let code = Code::read(root, &files, progress);
    let layers = layers::find(&code);
    let (text, mut summary) = match given {
        Some(text) => (text.to_owned(), String::new()),
        None => infer::rules(root, &files, &code, &layers),
    };
    let rules = parse(&text)?;
    if !code.files.is_empty() {
        summary += &render::short(&View::of(&code, &layers, &rules, None));
    }
    Ok(Adoption { rules: text, summary })
}

/// The baseline that accepts all that breaks `rules` today.
pub fn baseline(project: &Project, rules: &str) -> Result<Baseline> {
    let (root, stated) = (&project.root, project.stated(&[])?);
    let (rules, mut files) = (parse(rules)?, scan::own_files(root)?);
    files.retain(|file| rules.may_cover(file) || stated.is_some_and(|(_, stated)| stated.covers(file)));
    let offenders = scan::survey(project, &rules, &files).offenders;
    Ok(scan::compare(root, &Baseline::default(), &offenders).accepting_all())
}

fn parse(rules: &str) -> Result<Rules> {
    Rules::parse(rules).map_err(|faults| anyhow!("{}", words::lines(&faults, 10)))
}

/// `depth` groups packages by that many segments below the base package, instead of by layer.
pub fn draw(root: &Root, rules: &Rules, depth: Option<usize>, format: Format, progress: Progress) -> Result<String> {
    let code = Code::read(root, &scan::own_files(root)?, progress);
    anyhow::ensure!(!code.files.is_empty(), "{} has no Java or Kotlin main sources", root.dir.display());
    Ok(format.render(&View::of(&code, &layers::find(&code), rules, depth)))
}
