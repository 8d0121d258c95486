//! Rules between layers.

use std::collections::BTreeSet;

use super::groups::Group;
use super::{Claim, Draft, Proposal};
use crate::source::packages;
use crate::tools::graph::code::File;
use crate::tools::graph::kinds::Kind;
use crate::tools::graph::layers::{Layer, Library, Role, VOCABULARY, is_shared};

enum Target<'a> {
    Group(&'a Group<'a>),
    Library(&'static str),
}

/// A ban on something that a group avoids.
struct Ban<'a> {
    target: Target<'a>,
    /// In a rule, and in a sentence.
    name: String,
    title: String,
    /// The packages that the build files let it use all the same.
    allowed: Vec<&'a str>,
    claim: Claim,
}

impl Target<'_> {
    fn lies_in(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Group(own), Self::Group(other)) => own.files.iter().all(|file| other.holds(file)),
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
    let has_services = present.contains(&"service")
        || present.contains(&"application")
        || draft.code.files.iter().any(|file| file.is(Kind::Service));
    // Beside plain services, `domain` is a name for the data classes, and no promise to keep frameworks out.
    let is_anemic =
        groups.iter().any(|group| group.role.id == "service" && group.ending.is_none() && !is_inner(groups, group))
            && !["application", "port", "adapter", "infrastructure"].iter().any(|role| present.contains(role));
    let mut enforced: Vec<(&Group, Ban)> = Vec::new();
    for from in groups {
        for (avoided, claim) in avoided_by(from, has_services, present.contains(&"port")) {
            let bans = match VOCABULARY.libraries.get(avoided) {
                Some(library) if is_anemic && avoided != "http" => of_library(draft, from, library, Claim::Chance),
                Some(library) => of_library(draft, from, library, claim),
                None => of_role(draft, groups, from, avoided, claim),
            };
            for ban in bans {
                let is_as_strict = |earlier: &Ban| earlier.claim == Claim::Meant || ban.claim == Claim::Chance;
                let wider: Vec<_> = enforced
                    .iter()
                    .filter(|(_, earlier)| is_as_strict(earlier) && ban.target.lies_in(&earlier.target))
                    .collect();
                let is_said = from.files.iter().all(|file| wider.iter().any(|(group, _)| group.holds(file)));
                if !is_said && draft.offer(proposal(from, &ban)) {
                    enforced.push((from, ban));
                }
            }
        }
    }
}

fn proposal(from: &Group, Ban { target, name, title, allowed, claim }: &Ban) -> Proposal {
    let (selector, Role { title: subject, advice, .. }) = (&from.selector, from.role);
    let mut lines = vec![format!("{selector}|{name}|{subject} does not depend on {title}. {advice}")];
    lines.extend(allowed.iter().map(|package| format!("{selector}|!{package}. # the build files declare it")));
    let Some(ending) = from.ending else { return Proposal { heading: subject.clone(), lines, claim: *claim } };
    // Such a class may itself lie in the layer that it avoids.
    if let Target::Group(to @ Group { ending: None, .. }) = target
        && !from.role.outer
    {
        lines.push(format!("{}|!{name}", to.selector));
    }
    Proposal { heading: format!("Classes named *{ending}"), lines, claim: *claim }
}

fn avoided_by(from: &Group, has_services: bool, has_ports: bool) -> Vec<(&'static str, Claim)> {
    let role = from.role;
    let lists = [
        (&role.avoids, Claim::Meant, true),
        (&role.avoids_behind_services, Claim::Meant, has_services),
        (&role.avoids_behind_ports, Claim::Chance, has_ports),
        (&role.happens_to_avoid, Claim::Chance, true),
    ];
    let applying = lists.into_iter().filter(|(.., applies)| *applies);
    let all = applying.flat_map(|(list, claim, _)| list.iter().map(move |name| (name.as_str(), claim)));
    // Classes that no package keeps together are held only to what every style agrees on.
    let is_basic = |name: &str| name == "web" || (name == "persistence" && role.id == "web");
    all.filter(|(name, claim)| from.ending.is_none() || (*claim == Claim::Meant && is_basic(name))).collect()
}

fn of_library<'a>(draft: &Draft, from: &Group, library: &'static Library, claim: Claim) -> Vec<Ban<'a>> {
    let code = draft.code;
    let is_built_on_it = library.needed_by.iter().any(|kind| is_home_of(draft, from, *kind));
    if is_built_on_it || own_modules(draft, from).iter().any(|module| draft.stated.declares_library(module, library)) {
        return Vec::new();
    }
    let names = library.always.iter().chain(library.if_used.iter().filter(|name| code.refers_to(name)));
    let foreign = names.filter(|name| !code.bases.iter().any(|base| packages::is_within(base, name)));
    let ban = |name: &'static String| Ban {
        target: Target::Library(name),
        name: format!("{name}."),
        title: library.title.clone(),
        allowed: Vec::new(),
        claim,
    };
    foreign.map(ban).collect()
}

/// Whether the group holds a third of the project's classes of this kind, or half of its own are such.
fn is_home_of(draft: &Draft, group: &Group, kind: Kind) -> bool {
    let own = group.files.iter().filter(|file| file.is(kind)).count();
    let all = draft.code.files.iter().filter(|file| file.is(kind)).count();
    own > 0 && (own * 3 >= all || own * 2 >= group.files.len())
}

/// The build modules that hold nothing but the group's files.
fn own_modules<'a>(draft: &Draft, group: &Group<'a>) -> BTreeSet<&'a str> {
    let mut modules = modules_of(&group.files);
    for other in draft.code.files.iter().filter(|file| !group.holds(file)) {
        modules.remove(other.module());
    }
    modules
}

fn modules_of<'a>(files: &[&'a File]) -> BTreeSet<&'a str> {
    files.iter().map(|file| file.module()).collect()
}

/// Whether the group lies within a layer of another role.
fn is_inner(groups: &[Group], group: &Group) -> bool {
    let mut others = groups.iter().filter(|outer| outer.role.id != group.role.id);
    others.any(|outer| group.files.iter().all(|file| outer.holds(file)))
}

fn of_role<'a>(draft: &Draft, groups: &'a [Group], from: &Group, avoided: &str, claim: Claim) -> Vec<Ban<'a>> {
    // Persistence may well implement the interface of a service that lies in the domain.
    let is_inverted = |to: &Group| from.role.id == "persistence" && avoided == "service" && is_inner(groups, to);
    // A domain may declare its repositories, and controllers have a rule of their own.
    let is_apart = |to: &Group| if to.ending.is_some() { from.role.id == "web" } else { !to.overlaps(from) };
    // A module of controllers and services depends on persistence for the services' sake.
    let involves_web = from.role.id == "web" || avoided == "web";
    let users = if involves_web { own_modules(draft, from) } else { modules_of(&from.files) };
    let is_declared = |file: &&&File| users.iter().any(|user| draft.stated.declares(user, file.module()));
    let ban = |to: &'a Group| {
        let declared: Vec<&File> = to.files.iter().filter(is_declared).copied().collect();
        let is_allowed = |layer: &&&Layer| declared.iter().any(|file| layer.holds(file));
        let allowed: Vec<&str> = to.layers.iter().filter(is_allowed).filter_map(|layer| layer.package()).collect();
        let bans_any = declared.is_empty() || allowed.len() < to.layers.len();
        let (name, title) = (to.name.clone().filter(|_| bans_any)?, to.role.title.to_lowercase());
        Some(Ban { target: Target::Group(to), name, title, allowed, claim })
    };
    groups.iter().filter(|to| to.role.id == avoided && is_apart(to) && !is_inverted(to)).filter_map(ban).collect()
}

/// Where each slice has layers of its own, its outer ones are private to it.
pub fn propose_slices(draft: &mut Draft, groups: &[Group]) {
    let code = draft.code;
    for group in groups {
        let Some((base, layer)) = group.name.as_ref().and_then(|name| name.strip_suffix('.')?.split_once(".*.")) else {
            continue;
        };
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
        draft.offer(Proposal { heading: "Slices".to_owned(), lines, claim: Claim::Chance });
    }
}
