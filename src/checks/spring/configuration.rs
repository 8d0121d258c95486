//! Properties that the project's Spring Boot no longer reads.

use rayon::prelude::*;

use super::surroundings::{Surroundings, is_main_source};
use crate::build::removed::{Removals, Removed};
use crate::checks::levelled::{Fault, Kind};
use crate::source::spring::{self, Property, canonical};

static REMOVED: Kind =
    Kind::new("property-removed", "Spring Boot no longer reads a property.", |it| it.property_removed);

pub fn find(file: &str, text: &str, around: &Surroundings<'_>) -> Vec<Fault> {
    let Some(removals) = around.catalog.removals(around.project, file) else { return Vec::new() };
    let Removals { version, properties: removed } = &*removals;
    let properties: Vec<Property> =
        spring::parse(file, text).into_iter().flatten().flat_map(|it| it.properties).collect();
    let entry = |property: &Property| {
        let name = canonical(property.list_name());
        removed.iter().find(|it| {
            name.strip_prefix(&it.name).is_some_and(|key| key.is_empty() || (it.is_map && key.starts_with(['.', '['])))
        })
    };
    let mut found: Vec<(&Property, &Removed)> = properties.iter().filter_map(|it| Some((it, entry(it)?))).collect();
    found.dedup_by_key(|(property, _)| property.list_name());
    let read = if found.is_empty() { Vec::new() } else { names_read(around, text) };
    let is_read = |name: String| {
        read.iter().any(|start| name.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    };
    found.retain(|(property, _)| !is_read(canonical(property.list_name())));
    let fault = |(property, entry): (&Property, &Removed)| {
        let name = property.list_name();
        let remedy = entry
            .replacement
            .as_ref()
            .map_or_else(|| "Boot names no replacement".to_owned(), |new| format!("Use `{new}`"));
        REMOVED.at(
            property.place.position.line,
            &canonical(name),
            format!("Spring Boot {version} no longer reads `{name}`. {remedy}."),
        )
    };
    found.into_iter().map(fault).collect()
}

/// What the project may read by itself: each dotted name in a placeholder, or at the start of a string in code.
fn names_read(around: &Surroundings<'_>, own_text: &str) -> Vec<String> {
    let after = |text: &str, opening: &str| -> Vec<String> {
        let is_prefix = opening.len() > 2;
        let name = |rest: &str| {
            canonical(rest.split(|it: char| !it.is_alphanumeric() && !".-_".contains(it)).next().unwrap_or_default())
        };
        text.split(opening)
            .skip(1)
            .map(name)
            .filter(|name| name.contains('.') || (is_prefix && !name.is_empty()))
            .map(|name| name.trim_end_matches('.').to_owned())
            .collect()
    };
    let may_read = |file: &str| {
        is_main_source(file)
            || (file.contains("src/main/resources/")
                && ["xml", "properties", "yml", "yaml"].contains(&file.rsplit('.').next().unwrap_or_default()))
    };
    let in_file = |file: &String| {
        let text = around.read(file).unwrap_or_default();
        let is_log_setup = file.contains("/logback");
        let openings = ["${", "\"", "prefix = \"", "prefix=\"", "ConfigurationProperties(\""];
        let used = if is_main_source(file) || is_log_setup { &openings[..] } else { &openings[..1] };
        used.iter().flat_map(|opening| after(&text, opening)).collect::<Vec<_>>()
    };
    let files = around.project.files("", may_read).unwrap_or_default();
    files.par_iter().flat_map_iter(in_file).chain(after(own_text, "${")).collect()
}
