//! The parts of the code that one selector and one name can stand for.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::packages;
use crate::tools::graph::code::{Code, File};
use crate::tools::graph::kinds::{Kind, SIGNS};
use crate::tools::graph::layers::{Layer, Place, Role, VOCABULARY, last_segment};

/// Where no pattern fits a role's packages, only the largest get rules, so that the file stays short.
const MOST_UNPATTERNED: usize = 3;

/// Layers of one role that one pattern describes, or classes of one kind whose names end alike.
pub struct Group<'a> {
    pub role: &'static Role,
    pub selector: String,
    /// As a rule bans it. A build module may have no package of its own.
    pub name: Option<String>,
    pub layers: Vec<&'a Layer>,
    /// How the classes' names end, if that is what they have in common.
    pub ending: Option<&'static str>,
    pub files: Vec<&'a File>,
}

impl Group<'_> {
    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().filter_map(|layer| layer.package())
    }

    pub fn holds(&self, file: &File) -> bool {
        self.ending.is_some_and(|ending| file.name().ends_with(ending))
            || self.layers.iter().any(|layer| layer.holds(file))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let nested = |a: &str, b: &str| packages::is_within(a, b) || packages::is_within(b, a);
        self.packages().any(|own| other.packages().any(|theirs| nested(own, theirs)))
    }
}

/// Those of layers come first.
pub fn find<'a>(code: &'a Code, layers: &'a [Layer]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = VOCABULARY.roles.iter().flat_map(|role| of_layers(code, role, layers)).collect();
    groups.extend(VOCABULARY.roles.iter().flat_map(|role| of_classes(code, role)));
    groups
}

fn of_layers<'a>(code: &'a Code, role: &'static Role, layers: &'a [Layer]) -> Vec<Group<'a>> {
    let group = |selector: String, package: Option<&str>, layers: Vec<&'a Layer>| {
        let files = code.files.iter().filter(|file| layers.iter().any(|layer| layer.holds(file))).collect();
        Group { role, selector, name: package.map(|package| format!("{package}.")), layers, ending: None, files }
    };
    let (mut groups, mut namesakes) = (Vec::new(), BTreeMap::<(&str, &str), Vec<&Layer>>::new());
    for layer in layers.iter().filter(|layer| layer.role.id == role.id) {
        match &layer.place {
            Place::Package(package) => {
                let key = (code.base_of(package).unwrap_or_default(), last_segment(package));
                namesakes.entry(key).or_default().push(layer);
            }
            Place::Module { folder, .. } => {
                groups.push(group(format!("{folder}/src/main"), layer.package(), vec![layer]));
            }
        }
    }
    for ((base, word), layers) in namesakes {
        let described = describe(code, base, word, layers).into_iter();
        groups.extend(described.map(|(pattern, layers)| group(format!("{pattern}.."), Some(&pattern), layers)));
    }
    groups
}

/// An ending stands for the role's kind where nearly all classes that have it are of that kind, or its interfaces.
fn of_classes<'a>(code: &'a Code, role: &'static Role) -> Vec<Group<'a>> {
    let signs = SIGNS.iter().filter(|signs| Some(signs.kind) == role.kind);
    let group = |ending: &'static String| {
        let files: Vec<&File> = code.files.iter().filter(|file| file.name().ends_with(ending)).collect();
        let is_of_kind = |file: &&&File| file.class.kind == role.kind;
        let is_its_interface = |file: &&&File| role.kind == Some(Kind::Service) && file.class.is_interface;
        let fitting = files.iter().filter(|file| is_of_kind(file) || is_its_interface(file)).count();
        let is_used = files.iter().any(|file| is_of_kind(&file)) && fitting * 5 >= files.len() * 4;
        let largest = |base: &&String| files.iter().filter(|it| packages::is_within(&it.facts.package, base)).count();
        let name = code.bases.iter().max_by_key(largest).map(|base| format!("{base}..*{ending}"));
        let selector = files_named(&format!("*{ending}"));
        is_used.then(|| Group { role, selector, name, layers: Vec::new(), ending: Some(ending), files })
    };
    signs.flat_map(|signs| signs.endings.iter().chain(&signs.possible_endings)).filter_map(group).collect()
}

/// The selector of the main sources whose names, less the extension, match `glob`.
pub fn files_named(glob: &str) -> String {
    format!("**/src/main/**/{glob}.*")
}

/// The fewest patterns that match these layers, all called `word`, and no other package of the project.
fn describe<'a>(code: &Code, base: &str, word: &str, mut layers: Vec<&'a Layer>) -> Vec<(String, Vec<&'a Layer>)> {
    let own: BTreeSet<&str> = layers.iter().filter_map(|layer| layer.package()).collect();
    let all = code.packages.iter().flat_map(|package| packages::with_parents(package));
    let strangers: Vec<&str> = all
        .filter(|package| package.len() > base.len() && packages::is_within(package, base))
        .filter(|package| last_segment(package) == word && !own.iter().any(|own| packages::is_within(package, own)))
        .collect();
    if own.len() > 1 {
        let fits = |pattern: &String| !strangers.iter().any(|stranger| matches(pattern, stranger));
        let anywhere = || strangers.is_empty().then(|| format!("{base}..{word}"));
        if let Some(pattern) = shape(&own).filter(fits).or_else(anywhere) {
            return vec![(pattern, layers)];
        }
    }
    layers.sort_by_key(|layer| std::cmp::Reverse(layer.files));
    let largest = layers.into_iter().take(MOST_UNPATTERNED);
    largest.filter_map(|layer| Some((layer.package()?.to_owned(), vec![layer]))).collect()
}

/// For packages of one depth: their segments, with `*` where they differ.
fn shape(packages: &BTreeSet<&str>) -> Option<String> {
    let mut pattern: Vec<&str> = packages.first()?.split('.').collect();
    for package in packages {
        if package.split('.').count() != pattern.len() {
            return None;
        }
        for (common, segment) in pattern.iter_mut().zip(package.split('.')) {
            *common = if *common == segment { segment } else { "*" };
        }
    }
    Some(pattern.join("."))
}

fn matches(pattern: &str, package: &str) -> bool {
    pattern.split('.').count() == package.split('.').count()
        && pattern.split('.').zip(package.split('.')).all(|(wanted, segment)| wanted == "*" || wanted == segment)
}
