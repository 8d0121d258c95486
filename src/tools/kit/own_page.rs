//! The page on where code goes, for a project that follows no blueprint.

use std::collections::BTreeSet;

use super::layout::{Place, code};
use crate::tools::briefing;
use crate::tools::graph::Outline;

/// The page is in every conversation that touches the sources.
const MOST_PLACES: usize = 12;
const ROOM_FOR_RULES: usize = 3_000;

const OPENING: &str = "---\npaths:\n  - \"**/src/main/**/*.{java,kt}\"\n---\n\n# Where code goes\n\n\
    Put a new class beside those that do the same job. Where another rule in this folder differs from a convention that\n\
    the code keeps, follow the code.\n";

/// `rules` are as [`briefing::lines_of`] gives them.
pub fn page(outline: &Outline, rules: &[Vec<String>], tests: &[String]) -> String {
    let mut page = OPENING.to_owned();
    if !outline.bases.is_empty() {
        page += &format!("\nThe code is in {}.\n", some(&outline.bases));
    }
    let mut titles: Vec<&str> = Vec::new();
    for part in &outline.parts {
        titles.extend((!titles.contains(&part.title)).then_some(part.title));
    }
    let row = |title: &&str| {
        let places = outline.parts.iter().filter(|part| part.title == *title).map(|part| part.place.clone());
        format!("| {title} | {} |\n", some(&places.collect::<Vec<_>>()))
    };
    let others = (!outline.others.is_empty()).then(|| format!("| Other packages | {} |\n", some(&outline.others)));
    let rows: String = titles.iter().map(row).chain(others).collect();
    if !rows.is_empty() {
        page += &format!("\n| Part | Where |\n|---|---|\n{rows}");
    }

    page += "\n## The rules\n\n`archhook rules FILE` lists those in force for a file, and outranks this page.\n";
    let (lines, left_out) = briefing::fit(rules, ROOM_FOR_RULES);
    if !lines.is_empty() {
        page += "In a name, `..` is any packages.\n\n";
        page.extend(lines.iter().map(|line| format!("- {}\n", code(line))));
        page.extend((left_out > 0).then(|| format!("- and {left_out} more\n")));
    }
    if !tests.is_empty() {
        page += &format!("\nRules are stated in {}. When one fails, change the code and not the test.\n", some(tests));
    }
    page
}

fn some(names: &[String]) -> String {
    let shown: Vec<String> = names.iter().take(MOST_PLACES).map(|name| code(name)).collect();
    let rest = (names.len() > MOST_PLACES).then(|| format!(" and {} more", names.len() - MOST_PLACES));
    shown.join(", ") + &rest.unwrap_or_default()
}

/// By their last names, so that the same layer of a new feature counts too.
pub fn places(outline: &Outline) -> Vec<Place> {
    let mut found = BTreeSet::new();
    for part in &outline.parts {
        let name = part.place.trim_end_matches('/').rsplit(['.', '/']).next().unwrap_or_default();
        found.insert((part.role, name));
        found.extend(part.has_entities.then_some(("entity", name)));
    }
    found.into_iter().map(|(role, name)| Place { role: role.into(), package: name.into() }).collect()
}
