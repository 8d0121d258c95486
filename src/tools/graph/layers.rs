//! Layers, recognised by their usual names wherever they sit, and by what their classes are.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::code::{Code, File};
use super::kinds::Kind;
use crate::source::packages;

pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("layers.json")).expect("layers.json is read by the tests"));

#[derive(Deserialize)]
pub struct Vocabulary {
    /// Packages that are there for all others to use.
    shared: Vec<String>,
    pub libraries: BTreeMap<String, Library>,
    /// A role comes before those that it holds.
    pub roles: Vec<Role>,
}

#[derive(Deserialize)]
pub struct Library {
    pub title: String,
    pub always: Vec<String>,
    pub if_used: Vec<String>,
    /// A layer with such classes is built on the library, whatever it imports today.
    pub needed_by: Vec<Kind>,
    /// Parts of the names by which a build file asks for it.
    pub artifacts: Vec<String>,
}

/// The lists of what a role avoids name other roles and libraries.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    pub id: String,
    pub title: String,
    pub advice: String,
    words: Vec<String>,
    /// The classes that are at home in it.
    pub kind: Option<Kind>,
    /// Names that mean this role only on a package with such classes in it.
    words_with_kind: Vec<String>,
    /// The roles that count inside this one: `web.model` is no model, but `application.domain` is a domain.
    holds: Vec<String>,
    only_inside: bool,
    /// A package named like an inner layer that holds an outer one merely groups features.
    pub outer: bool,
    pub avoids: Vec<String>,
    pub avoids_behind_services: Vec<String>,
    pub avoids_behind_ports: Vec<String>,
    /// Not part of every such architecture, so a warning, and only where no file disagrees.
    pub happens_to_avoid: Vec<String>,
}

pub struct Layer {
    pub role: &'static Role,
    pub place: Place,
    pub files: usize,
}

pub enum Place {
    Package(String),
    /// A build module whose packages do not name its role, with the package that is its alone.
    Module {
        folder: String,
        package: Option<String>,
    },
}

impl Layer {
    pub fn package(&self) -> Option<&str> {
        match &self.place {
            Place::Package(package) => Some(package),
            Place::Module { package, .. } => package.as_deref(),
        }
    }

    pub fn holds(&self, file: &File) -> bool {
        match &self.place {
            Place::Package(package) => packages::is_within(&file.facts.package, package),
            Place::Module { folder, .. } => file.module() == folder,
        }
    }
}

pub fn last_segment(package: &str) -> &str {
    package.rsplit_once('.').map_or(package, |(_, last)| last)
}

pub fn is_shared(package: &str) -> bool {
    VOCABULARY.shared.iter().any(|word| word == last_segment(package))
}

pub fn is_wiring(package: &str) -> bool {
    role_named(last_segment(package), &[]).is_some_and(|role| role.id == "config")
}

/// Outer ones come before those inside them. Empty unless the names add up to an architecture.
pub fn find(code: &Code) -> Vec<Layer> {
    let mut layers = Vec::new();
    for base in &code.bases {
        descend(code, base, None, &mut layers);
    }
    drop_strays(code, &mut layers);
    let modules = by_module(code, &layers);
    layers.extend(modules);
    let roles: BTreeSet<&str> = layers.iter().map(|layer| layer.role.id.as_str()).collect();
    let telling = roles.iter().filter(|role| !matches!(**role, "config" | "core")).count();
    let is_proven = || layers.iter().any(|layer| holds_its_kind(code, layer));
    if telling >= 2 || roles.contains("domain") || is_proven() { layers } else { Vec::new() }
}

fn descend(code: &Code, parent: &str, around: Option<&Role>, layers: &mut Vec<Layer>) {
    for package in code.children(parent) {
        let fits = |role: &&Role| around.map_or(!role.only_inside, |around| around.holds.contains(&role.id));
        let files: Vec<&File> = code.within(package).collect();
        let role = role_named(last_segment(package), &files)
            .or_else(|| role_by_classes(code, package, &files))
            .filter(fits)
            .filter(|role| role.outer || role.only_inside || !is_feature(code, package, &files));
        if let Some(role) = role {
            layers.push(Layer { role, place: Place::Package(package.to_owned()), files: files.len() });
        }
        descend(code, package, role.or(around), layers);
    }
}

/// One name alone is no architecture: a layer needs another beside or inside it, the classes that its name promises, or
/// a namesake that has either.
fn drop_strays(code: &Code, layers: &mut Vec<Layer>) {
    let names: BTreeSet<String> = layers.iter().filter_map(Layer::package).map(str::to_owned).collect();
    let home = |layer: &Layer| {
        let outermost = packages::with_parents(layer.package()?).find(|step| names.contains(*step))?;
        Some(outermost.rsplit_once('.')?.0.to_owned())
    };
    let mut roles = BTreeMap::<_, BTreeSet<&str>>::new();
    for layer in layers.iter().filter(|layer| layer.role.id != "config") {
        roles.entry(home(layer)).or_default().insert(&layer.role.id);
    }
    let has_company =
        |layer: &&Layer| layer.role.id == "domain" || roles.get(&home(layer)).is_some_and(|all| all.len() > 1);
    let likeness = |layer: &Layer| layer.package().map(|name| (last_segment(name).to_owned(), name.split('.').count()));
    let confirmed: BTreeSet<_> =
        layers.iter().filter(|layer| has_company(layer) || holds_its_kind(code, layer)).map(likeness).collect();
    layers.retain(|layer| confirmed.contains(&likeness(layer)));
}

fn holds_its_kind(code: &Code, layer: &Layer) -> bool {
    layer.role.kind.is_some_and(|kind| code.files.iter().any(|file| file.is(kind) && layer.holds(file)))
}

fn count(files: &[&File], kind: Kind) -> usize {
    files.iter().filter(|file| file.is(kind)).count()
}

/// The role that `word` means on these files.
fn role_named(word: &str, files: &[&File]) -> Option<&'static Role> {
    let is_in = |words: &[String]| words.iter().any(|known| known == word);
    // A `storage` with services is a feature, and a `mapper` of converters with one DAO is no persistence.
    let has_its_kind = |role: &Role| match role.kind {
        Some(Kind::Repository) => {
            let stores = count(files, Kind::Repository);
            stores > 0 && (stores + count(files, Kind::Entity)) * 4 >= files.len() && count(files, Kind::Service) == 0
        }
        kind => kind.is_some_and(|kind| count(files, kind) > 0),
    };
    // An `api` with about as many services as controllers is a whole program.
    let is_program = |role: &&Role| {
        role.kind == Some(Kind::Controller) && count(files, Kind::Service) * 2 >= count(files, Kind::Controller).max(3)
    };
    let is_named = |role: &&Role| is_in(&role.words) || (is_in(&role.words_with_kind) && has_its_kind(role));
    VOCABULARY.roles.iter().find(is_named).filter(|role| !is_program(role))
}

/// A package of any name that holds little but controllers, or little but repositories.
fn role_by_classes(code: &Code, package: &str, files: &[&File]) -> Option<&'static Role> {
    const FEWEST: usize = 3;
    let fills_it = |kind: &Kind| count(files, *kind) >= FEWEST && count(files, *kind) * 5 >= files.len() * 4;
    let kind = [Kind::Controller, Kind::Repository].into_iter().find(fills_it)?;
    VOCABULARY.roles.iter().find(|role| role.kind == Some(kind)).filter(|_| code.children(package).is_empty())
}

/// Whether a package with the name of an inner layer is a feature, or groups some.
fn is_feature(code: &Code, package: &str, files: &[&File]) -> bool {
    // As in `order.service.domain`, where the service is a whole program.
    let is_program =
        last_segment(package) == "service" && code.children(package).iter().any(|it| it.ends_with(".domain"));
    let is_in_outer_layer = |file: &&File| {
        let mut below = file.facts.package[package.len()..].split('.');
        file.is_controller() && below.any(|word| role_named(word, &[file]).is_some_and(|role| role.outer))
    };
    // One controller among many classes has only lost its way.
    let controllers = count(files, Kind::Controller);
    is_program || controllers > 1 || controllers * 10 > files.len() || files.iter().any(is_in_outer_layer)
}

fn by_module(code: &Code, known: &[Layer]) -> Vec<Layer> {
    let mut modules = BTreeMap::<&str, Vec<&File>>::new();
    for file in &code.files {
        modules.entry(file.module()).or_default().push(file);
    }
    let layer = |(folder, files): (&&str, &Vec<&File>)| {
        let name = folder.rsplit('/').next()?;
        let role = role_named(name.rsplit(['-', '_', '.']).next()?, files)?;
        // `order-service` is a whole program, not the service layer of one.
        let is_program = !role.outer && files.iter().any(|file| file.is_controller());
        if is_program || role.only_inside || files.iter().any(|file| known.iter().any(|layer| layer.holds(file))) {
            return None;
        }
        let own: Vec<&str> = files.iter().map(|file| file.facts.package.as_str()).collect();
        let package = packages::bases(&own).pop().filter(|package| code.within(package).count() == files.len());
        Some(Layer { role, place: Place::Module { folder: (*folder).to_owned(), package }, files: files.len() })
    };
    modules.iter().filter_map(layer).collect()
}

#[cfg(test)]
mod tests {
    use super::VOCABULARY;

    #[test]
    fn the_vocabulary_names_only_its_own_roles_and_libraries() {
        for role in &VOCABULARY.roles {
            let lists = [
                &role.holds,
                &role.avoids,
                &role.avoids_behind_ports,
                &role.avoids_behind_services,
                &role.happens_to_avoid,
            ];
            for name in lists.into_iter().flatten() {
                let is_role = VOCABULARY.roles.iter().any(|role| role.id == *name);
                assert!(is_role || VOCABULARY.libraries.contains_key(name), "{}: {name}", role.id);
            }
        }
    }
}
