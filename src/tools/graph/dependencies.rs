//! What each file imports, what of that breaks a rule, and which Spring Modulith module it lies in.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::code::{Code, File};
use super::cycles::Weight;
use super::layers::Layer;
use crate::checks::boundaries::{Rules, forbidden_references};
use crate::checks::stated::{Membership, survey};
use crate::project::Project;
use crate::source::{Reference, packages};

pub struct Dependencies<'a> {
    pub code: &'a Code,
    pub layers: &'a [Layer],
    /// Each name once a file, in the order of the files.
    pub imports: Vec<Import<'a>>,
    /// By package.
    memberships: BTreeMap<&'a str, Membership>,
}

pub struct Import<'a> {
    /// A place in [`Code::files`].
    pub file: usize,
    pub reference: &'a Reference,
    pub is_forbidden: bool,
}

impl<'a> Dependencies<'a> {
    pub fn of(project: &Project, code: &'a Code, layers: &'a [Layer], rules: &Rules) -> Result<Self> {
        let (mut broken, mut memberships) = Default::default();
        if let Some((index, stated)) = project.stated(&[])? {
            let paths: Vec<&String> = code.files.iter().map(|file| &file.path).collect();
            broken = survey::survey(&project.root, index, stated, &paths);
            memberships = code.packages.iter().filter_map(|it| Some((it.as_str(), stated.membership(it)?))).collect();
        }
        let none = BTreeSet::new();
        let of_file = |(at, file): (usize, &'a File)| {
            imports_of(at, file, rules, broken.get(file.path.as_str()).map_or(&none, |it| &it.targets))
        };
        Ok(Self { code, layers, imports: code.files.iter().enumerate().flat_map(of_file).collect(), memberships })
    }

    pub fn membership(&self, package: &str) -> Option<&Membership> {
        self.memberships.get(package)
    }

    pub fn role(&self, package: &str) -> Option<&'static str> {
        self.layers.iter().find(|layer| layer.package() == Some(package)).map(|layer| layer.role.id.as_str())
    }
}

impl<'a> Import<'a> {
    pub fn weight(&self) -> Weight {
        Weight { allowed: usize::from(!self.is_forbidden), forbidden: usize::from(self.is_forbidden) }
    }

    /// For a name that is not the project's. A library is shown only where a rule forbids it.
    pub fn library(&self) -> Option<&'a str> {
        packages::with_parents(&self.reference.package).take(2).last().filter(|_| self.is_forbidden)
    }
}

/// `targets` are the classes whose use in `file` breaks an ArchUnit test or Spring Modulith.
fn imports_of<'a>(at: usize, file: &'a File, rules: &Rules, targets: &BTreeSet<String>) -> Vec<Import<'a>> {
    let forbidden: BTreeSet<&str> =
        forbidden_references(rules, &file.path, &file.facts).iter().map(|it| it.name.as_str()).collect();
    let brings = |reference: &Reference, target: &str| {
        let outermost = target.split('$').next().unwrap_or(target);
        let by_wildcard =
            || reference.name.strip_suffix(".*") == outermost.rsplit_once('.').map(|(package, _)| package);
        packages::is_within(&reference.name, outermost) || (reference.name.ends_with('*') && by_wildcard())
    };
    let mut seen = BTreeSet::new();
    let first_mentions = file.facts.references.iter().filter(|reference| seen.insert(&reference.name));
    let import = |reference: &'a Reference| Import {
        file: at,
        reference,
        is_forbidden: forbidden.contains(reference.name.as_str()) || targets.iter().any(|it| brings(reference, it)),
    };
    first_mentions.map(import).collect()
}
