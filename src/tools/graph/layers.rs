//! Layers, recognised by their usual names wherever they sit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::code::{self, Code, File};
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
}

/// The lists of what a role avoids name other roles and libraries.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    pub id: String,
    pub title: String,
    pub advice: String,
    words: Vec<String>,
    /// Names that mean this role only on a package with a controller in it.
    words_with_controllers: Vec<String>,
    /// The roles that count inside this one: `web.model` is no model, but `application.domain` is a domain.
    holds: Vec<String>,
    only_inside: bool,
    /// A package named like an inner layer that holds an outer one merely groups features.
    outer: bool,
    pub avoids: Vec<String>,
    pub avoids_behind_services: Vec<String>,
    pub avoids_behind_ports: Vec<String>,
    /// Not part of every such architecture, so a rule only where no file disagrees.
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
            Place::Module { folder, .. } => code::module_of(&file.path) == Some(folder),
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
    role_named(last_segment(package), || false).is_some_and(|role| role.id == "config")
}

/// Outer ones come before those inside them. Empty unless the names add up to an architecture.
pub fn find(code: &Code) -> Vec<Layer> {
    let mut layers = Vec::new();
    for base in &code.bases {
        descend(code, base, None, &mut layers);
    }
    drop_strays(&mut layers);
    let modules = by_module(code, &layers);
    layers.extend(modules);
    let roles: BTreeSet<&str> = layers.iter().map(|layer| layer.role.id.as_str()).collect();
    let telling = roles.iter().filter(|role| !matches!(**role, "config" | "core")).count();
    if telling >= 2 || roles.contains("domain") { layers } else { Vec::new() }
}

fn descend(code: &Code, parent: &str, around: Option<&Role>, layers: &mut Vec<Layer>) {
    for package in code.children(parent) {
        let fits = |role: &&Role| around.map_or(!role.only_inside, |around| around.holds.contains(&role.id));
        let role = role_named(last_segment(package), || code.within(package).any(File::is_controller))
            .filter(fits)
            .filter(|role| role.outer || role.only_inside || !groups_features(code, package));
        if let Some(role) = role {
            layers.push(Layer { role, place: Place::Package(package.to_owned()), files: code.within(package).count() });
        }
        descend(code, package, role.or(around), layers);
    }
}

/// One name alone is no architecture: a layer needs another beside or inside it, or a namesake that has one.
fn drop_strays(layers: &mut Vec<Layer>) {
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
    let confirmed: BTreeSet<_> = layers.iter().filter(has_company).map(likeness).collect();
    layers.retain(|layer| confirmed.contains(&likeness(layer)));
}

fn role_named(word: &str, has_controller: impl Fn() -> bool) -> Option<&'static Role> {
    let is_in = |words: &[String]| words.iter().any(|known| known == word);
    VOCABULARY.roles.iter().find(|role| is_in(&role.words) || (is_in(&role.words_with_controllers) && has_controller()))
}

fn groups_features(code: &Code, package: &str) -> bool {
    // As in `order.service.domain`, where the service is a whole program.
    let is_program =
        last_segment(package) == "service" && code.children(package).iter().any(|it| it.ends_with(".domain"));
    is_program
        || code.within(package).filter(|file| file.is_controller()).any(|file| {
            let mut below = file.facts.package[package.len()..].split('.');
            below.any(|word| role_named(word, || true).is_some_and(|role| role.outer))
        })
}

fn by_module(code: &Code, known: &[Layer]) -> Vec<Layer> {
    let mut modules = BTreeMap::<&str, Vec<&File>>::new();
    for file in &code.files {
        modules.entry(code::module_of(&file.path).unwrap_or_default()).or_default().push(file);
    }
    let layer = |(folder, files): (&&str, &Vec<&File>)| {
        let name = folder.rsplit('/').next()?;
        let role = role_named(name.rsplit(['-', '_', '.']).next()?, || files.iter().any(|file| file.is_controller()))?;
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
