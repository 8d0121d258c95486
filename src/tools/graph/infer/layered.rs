//! Rules between layers.

use std::collections::{BTreeMap, BTreeSet};

use super::{Claim, Draft, Proposal};
use crate::source::packages;
use crate::tools::graph::code::Code;
use crate::tools::graph::layers::{Layer, Place, Role, VOCABULARY, is_shared, last_segment};

/// Where no pattern fits a role's packages, only the largest get rules, so that the file stays short.
const MOST_UNPATTERNED: usize = 3;

/// Layers of one role that one pattern describes.
pub struct Group<'a> {
    role: &'static Role,
    selector: String,
    /// Without the final dot. A build module may have no package of its own.
    name: Option<String>,
    layers: Vec<&'a Layer>,
}

impl Group<'_> {
    fn packages(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().filter_map(|layer| layer.package())
    }

    fn lies_in(&self, other: &Self) -> bool {
        let is_inside = |own: &str| other.packages().any(|outer| packages::is_within(own, outer));
        self.selector == other.selector || (self.name.is_some() && self.packages().all(is_inside))
    }

    fn overlaps(&self, other: &Self) -> bool {
        let nested = |a: &str, b: &str| packages::is_within(a, b) || packages::is_within(b, a);
        self.packages().any(|own| other.packages().any(|theirs| nested(own, theirs)))
    }
}

enum Target<'a> {
    Layers(&'a Group<'a>),
    Library(&'static str),
}

impl Target<'_> {
    fn lies_in(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Layers(own), Self::Layers(other)) => own.lies_in(other),
            (Self::Library(own), Self::Library(other)) => packages::is_within(own, other),
            _ => false,
        }
    }
}

pub fn names(layers: &[Layer]) -> Vec<&str> {
    let ids = VOCABULARY.roles.iter().map(|role| role.id.as_str());
    ids.filter(|id| layers.iter().any(|layer| layer.role.id == *id)).collect()
}

pub fn propose(draft: &mut Draft, layers: &[Layer], groups: &[Group]) {
    let present = names(layers);
    let mut enforced: Vec<(&Group, Target)> = Vec::new();
    for from in groups {
        for (avoided, claim) in avoided_by(from.role, &present) {
            for (target, name, title) in targets(draft.code, groups, from, avoided) {
                if enforced.iter().any(|(wider, banned)| from.lies_in(wider) && target.lies_in(banned)) {
                    continue;
                }
                let Role { title: subject, advice, .. } = from.role;
                let line = format!("{}|{name}.|{subject} does not depend on {title}. {advice}", from.selector);
                if draft.offer(Proposal { heading: subject.clone(), lines: vec![line], claim }) {
                    enforced.push((from, target));
                }
            }
        }
    }
}

fn avoided_by(role: &'static Role, present: &[&str]) -> Vec<(&'static str, Claim)> {
    let has_services = present.contains(&"service") || present.contains(&"application");
    let lists = [
        (&role.avoids, Claim::Conventional, true),
        (&role.avoids_behind_services, Claim::Conventional, has_services),
        (&role.avoids_behind_ports, Claim::Observed, present.contains(&"port")),
        (&role.happens_to_avoid, Claim::Observed, true),
    ];
    let applying = lists.into_iter().filter(|(.., applies)| *applies);
    applying.flat_map(|(list, claim, _)| list.iter().map(move |name| (name.as_str(), claim))).collect()
}

/// Each with its name in a rule, and in a sentence.
fn targets<'a>(code: &Code, groups: &'a [Group], from: &Group, avoided: &str) -> Vec<(Target<'a>, String, String)> {
    if let Some(library) = VOCABULARY.libraries.get(avoided) {
        let names = library.always.iter().chain(library.if_used.iter().filter(|name| code.refers_to(name)));
        let foreign = names.filter(|name| code.bases.iter().all(|base| base != *name));
        return foreign.map(|name| (Target::Library(name), name.clone(), library.title.clone())).collect();
    }
    // Persistence may well implement the interface of a service that lies in the domain.
    let is_inner = |to: &Group| groups.iter().any(|outer| outer.role.id != to.role.id && to.lies_in(outer));
    let is_inverted = |to: &Group| from.role.id == "persistence" && avoided == "service" && is_inner(to);
    let apart = groups.iter().filter(|to| to.role.id == avoided && !to.overlaps(from) && !is_inverted(to));
    apart.filter_map(|to| Some((Target::Layers(to), to.name.clone()?, to.role.title.to_lowercase()))).collect()
}

/// Where each slice has layers of its own, its outer ones are private to it.
pub fn propose_slices(draft: &mut Draft, groups: &[Group]) {
    let code = draft.code;
    for group in groups {
        let Some((base, layer)) = group.name.as_ref().and_then(|name| name.split_once(".*.")) else { continue };
        if layer.contains('.') || !matches!(group.role.id.as_str(), "adapter" | "infrastructure" | "persistence") {
            continue;
        }
        let selector = format!("{base}.{{module}}..");
        let mut lines = vec![
            format!("{selector}|{base}.*.{layer}.|A slice's `{layer}` is its own. Go through that slice's services"),
            format!("{selector}|!{base}.{{module}}."),
        ];
        let has_layer = |child: &&str| group.packages().any(|package| packages::is_within(package, child));
        let shared = code.children(base).into_iter().filter(|child| is_shared(child)).filter(has_layer);
        lines.extend(shared.map(|child| format!("{selector}|!{child}.")));
        draft.offer(Proposal { heading: "Slices".to_owned(), lines, claim: Claim::Conventional });
    }
}

pub fn groups<'a>(code: &Code, layers: &'a [Layer]) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    for role in &VOCABULARY.roles {
        let mut namesakes = BTreeMap::<(&str, &str), Vec<&Layer>>::new();
        for layer in layers.iter().filter(|layer| layer.role.id == role.id) {
            match &layer.place {
                Place::Package(package) => {
                    let key = (code.base_of(package).unwrap_or_default(), last_segment(package));
                    namesakes.entry(key).or_default().push(layer);
                }
                Place::Module { folder, package } => {
                    let selector = format!("{folder}/src/main");
                    groups.push(Group { role, selector, name: package.clone(), layers: vec![layer] });
                }
            }
        }
        for ((base, word), layers) in namesakes {
            let described = describe(code, base, word, layers).into_iter();
            groups.extend(described.map(|(name, layers)| Group {
                role,
                selector: format!("{name}.."),
                name: Some(name),
                layers,
            }));
        }
    }
    groups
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
