//! Where blueprints come from: the project's own folder, then the binary.

use anyhow::{Context, Result, bail};

use super::Blueprint;
use crate::workspace::{Root, text};

const OWN_FOLDER: &str = ".claude/blueprints";

pub const TEMPLATE: &str = include_str!("../../../blueprints/template.yaml");

macro_rules! embedded {
    ($($id:literal,)*) => { &[$(($id, include_str!(concat!("../../../blueprints/", $id, ".yaml")))),*] };
}

const BUILT_IN: &[(&str, &str)] = embedded![
    "layered",
    "hexagonal-single-module",
    "clean-architecture-single-module",
    "onion-single-module",
    "vertical-slice",
    "modular-monolith",
    "hexagonal",
    "clean-architecture-multi-module",
    "onion",
];

fn own_file(id: &str) -> String {
    format!("{OWN_FOLDER}/{id}/{id}.yaml")
}

pub fn is_own(root: &Root, id: &str) -> bool {
    root.dir.join(own_file(id)).is_file()
}

/// The built-in ids, then the project's own.
pub fn ids(root: &Root) -> Vec<String> {
    let folders = std::fs::read_dir(root.dir.join(OWN_FOLDER)).into_iter().flatten().flatten();
    let mut own: Vec<String> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
    own.retain(|id| is_own(root, id) && BUILT_IN.iter().all(|(known, _)| known != id));
    own.sort();
    BUILT_IN.iter().map(|(id, _)| (*id).to_owned()).chain(own).collect()
}

/// The project's own blueprint of this id, else the built-in one.
pub fn find(root: &Root, id: &str) -> Result<Blueprint> {
    let known = ids(root);
    if !known.iter().any(|known| known == id) {
        bail!("there is no blueprint `{id}`, built in or at {}. Choose one of: {}", own_file(id), known.join(", "));
    }
    let file = own_file(id);
    let own = text::read(&root.dir.join(&file)).with_context(|| format!("{file} cannot be read"))?;
    let built_in = BUILT_IN.iter().find(|(known, _)| *known == id).map(|(_, text)| *text);
    let blueprint = Blueprint::parse(own.as_deref().or(built_in).unwrap_or_default());
    // The file's name is what people type, so it outranks an `id` left over from a copy.
    Ok(Blueprint { id: id.to_owned(), ..blueprint.with_context(|| format!("{file} cannot be read"))? })
}
