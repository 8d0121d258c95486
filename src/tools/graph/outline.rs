//! Where a project keeps which kind of code, for a page that describes it.

use super::Progress;
use super::code::Code;
use super::kinds::Kind;
use super::layers::{self, Place};
use crate::workspace::Root;

pub struct Outline {
    /// What the packages of each owner have in common; usually one.
    pub bases: Vec<String>,
    pub parts: Vec<Part>,
    /// The packages directly below a base that are no part.
    pub others: Vec<String>,
}

pub struct Part {
    /// Such as `web`.
    pub role: &'static str,
    pub title: &'static str,
    /// A package, or the folder of a build module.
    pub place: String,
    pub has_entities: bool,
}

/// `files` are all of the project's.
pub fn outline(root: &Root, files: &[String], progress: Progress) -> Outline {
    let code = Code::read(root, files, progress);
    let part = |layer: &layers::Layer| Part {
        role: &layer.role.id,
        title: &layer.role.title,
        place: match &layer.place {
            Place::Package(package) => package.clone(),
            Place::Module { folder, .. } => format!("{folder}/"),
        },
        has_entities: !layer.role.outer && code.files.iter().any(|file| file.is(Kind::Entity) && layer.holds(file)),
    };
    let parts: Vec<Part> = layers::find(&code).iter().map(part).collect();
    let below = code.bases.iter().flat_map(|base| code.children(base));
    let others = below.filter(|package| parts.iter().all(|part| part.place != *package)).map(str::to_owned).collect();
    Outline { bases: code.bases.clone(), parts, others }
}
