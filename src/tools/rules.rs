//! The rules of a project, from every source, as one list.

use anyhow::{Result, anyhow};
use serde::Serialize;

use crate::checks::stated::{Source, survey};
use crate::project::Project;
use crate::report::words;
use crate::source::{self, is_source};
use crate::workspace::{files, path, text};

#[derive(Serialize)]
pub struct Listed {
    source: &'static str,
    path: String,
    line: usize,
    text: String,
    enforced: bool,
    why_not: Option<String>,
}

impl Listed {
    #[must_use]
    pub fn below(self, folder: &str) -> Self {
        Self { path: path::join(folder, &self.path), ..self }
    }
}

/// With `places`, only the rules that apply to a source among those root-relative files and folders.
pub fn list(project: &Project, places: Option<&Vec<String>>) -> Result<Vec<Listed>> {
    let root = &project.root;
    let read = |file: &str| text::read(&root.dir.join(file)).ok()?;
    let in_place = |place: &String| {
        if root.dir.join(place).is_dir() { files::list(root, place, is_source) } else { Ok(vec![place.clone()]) }
    };
    let sources = places
        .map(|places| places.iter().map(in_place).collect::<Result<Vec<_>>>())
        .transpose()?
        .map(|all| all.concat());
    let packages: Vec<(&String, String)> = sources
        .iter()
        .flatten()
        .map(|file| {
            (file, source::Source::open(file, &read(file).unwrap_or_default()).map(|it| it.package).unwrap_or_default())
        })
        .collect();

    let written = project.rules().map_err(|faults| anyhow!("{}", words::lines(faults, 3)))?;
    let selecting = written
        .iter()
        .filter(|rule| sources.is_none() || packages.iter().any(|(file, package)| rule.selects(file, package)));
    let mut all: Vec<Listed> = selecting
        .map(|rule| Listed {
            source: "file",
            path: rule.file.to_owned(),
            line: rule.line,
            text: rule.reason.map_or_else(|| rule.text.to_owned(), |reason| format!("{}|{reason}", rule.text)),
            enforced: !rule.warns,
            why_not: rule.warns.then(|| "it stands under `# warn`".into()),
        })
        .collect();

    let Some((index, stated)) = project.stated(&[])? else { return Ok(all) };
    let world = stated.world(index, &read);
    let applying = stated
        .rules
        .iter()
        .filter(|rule| sources.as_ref().is_none_or(|all| all.iter().any(|file| survey::applies(rule, &world, file))));
    all.extend(applying.map(|rule| Listed {
        source: if rule.source == Source::Archunit { "archunit" } else { "modulith" },
        path: rule.path.clone(),
        line: rule.line as usize,
        text: format!(
            "{}: {}{}",
            rule.name,
            rule.text,
            rule.because.as_ref().map(|it| format!(", because {it}")).unwrap_or_default()
        ),
        enforced: rule.body.is_ok(),
        why_not: rule.body.as_ref().err().cloned(),
    }));
    Ok(all)
}

pub fn text(all: &[Listed]) -> String {
    let line = |rule: &Listed| {
        let why_not = rule.why_not.as_ref().map(|why| format!("\n        not enforced: {why}")).unwrap_or_default();
        format!("\n{:>6}  {}{why_not}", rule.line, rule.text)
    };
    let files = all
        .chunk_by(|a, b| a.path == b.path)
        .map(|rules| rules[0].path.clone() + &rules.iter().map(line).collect::<String>());
    if all.is_empty() { "No rules.".into() } else { files.collect::<Vec<_>>().join("\n\n") }
}
