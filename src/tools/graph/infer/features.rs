//! Rules that need no layers: what is apart today stays apart.

use std::collections::BTreeSet;

use super::{Claim, Draft, Proposal};
use crate::source::packages;
use crate::tools::graph::code::{Code, File};
use crate::tools::graph::layers::{Layer, is_shared, is_wiring, last_segment};

/// With more rules than this between pairs, nobody would review them.
const MOST_PAIRS: usize = 24;
const MOST_UNUSED: usize = 12;

/// Which children of `base` refer to which.
fn uses<'a>(code: &'a Code, base: &'a str) -> BTreeSet<(&'a str, &'a str)> {
    let of_file = |file: &'a File| {
        let from = packages::child_toward(&file.facts.package, base);
        let references = file.facts.references.iter().filter(|reference| code.packages.contains(&reference.package));
        references.filter_map(move |reference| Some((from?, packages::child_toward(&reference.package, base)?)))
    };
    code.within(base).flat_map(of_file).filter(|(from, to)| from != to).collect()
}

/// Which of `parts` lie in a build module that depends on the module of which.
fn declared_uses<'a>(draft: &Draft, parts: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let modules = |part: &'a str| draft.code.within(part).map(|file| file.module().to_owned()).collect::<BTreeSet<_>>();
    let placed: Vec<_> = parts.iter().map(|part| (*part, modules(part))).collect();
    let mut uses = Vec::new();
    for (from, users) in &placed {
        let is_needed = |used: &String| users.iter().any(|user| draft.stated.declares(user, used));
        uses.extend(
            placed.iter().filter(|(to, used)| to != from && used.iter().any(is_needed)).map(|(to, _)| (*from, *to)),
        );
    }
    uses
}

/// If `to` uses `from`, this is the ban that keeps them out of a cycle.
fn no_cycle(from: &str, to: &str) -> String {
    let (own, other) = (last_segment(from), last_segment(to));
    format!("{from}..|{to}.|`{other}` depends on `{own}`, so this would be a cycle. Use an event or an interface")
}

fn offer_pairs(draft: &mut Draft, heading: &str, pairs: Vec<String>) -> bool {
    let are_few = pairs.len() <= MOST_PAIRS;
    for line in pairs.into_iter().filter(|_| are_few) {
        draft.offer(Proposal { heading: heading.to_owned(), lines: vec![line], claim: Claim::Chance });
    }
    are_few
}

pub fn propose_independence(draft: &mut Draft, layers: &[Layer]) {
    let code = draft.code;
    for base in &code.bases {
        let is_layer = |child: &str| layers.iter().any(|layer| layer.package() == Some(child));
        let parts: Vec<&str> = code.children(base).into_iter().filter(|it| !is_layer(it) && !is_wiring(it)).collect();
        let has_layers =
            |child: &str| layers.iter().filter_map(Layer::package).any(|it| packages::is_within(it, child));
        let is_feature =
            |child: &&str| !is_shared(child) && (has_layers(child) || code.within(child).any(File::is_controller));
        let features: Vec<&str> = parts.iter().copied().filter(is_feature).collect();
        let mut uses = uses(code, base);
        uses.extend(declared_uses(draft, &parts));

        let ban = |from: &str, to: &str| match (uses.contains(&(from, to)), uses.contains(&(to, from))) {
            (false, true) if features.contains(&to) => Some(no_cycle(from, to)),
            (false, false) if from != to && features.contains(&from) && features.contains(&to) => Some(format!(
                "{from}..|{to}.|`{}` and `{}` are independent. Move what both need to a shared package",
                last_segment(from),
                last_segment(to)
            )),
            _ => None,
        };
        let pairs = parts.iter().flat_map(|from| parts.iter().filter_map(|to| ban(from, to))).collect();
        let heading = "Features that are independent stay so";
        if offer_pairs(draft, heading, pairs) {
            continue;
        }
        for feature in features.iter().filter(|feature| uses.iter().all(|(_, to)| to != *feature)).take(MOST_UNUSED) {
            let reason =
                format!("No other feature uses `{}`. Move what both need to a shared package", last_segment(feature));
            let lines = vec![format!("{base}.*..|{feature}.|{reason}"), format!("{feature}..|!{feature}.")];
            draft.offer(Proposal { heading: heading.to_owned(), lines, claim: Claim::Chance });
        }
    }
}

/// For a project in which nothing else refuses, so that the hook can be seen to work.
pub fn propose_no_test_code(draft: &mut Draft) {
    let code = draft.code;
    for base in &code.bases {
        for library in ["org.junit", "org.mockito"].into_iter().filter(|library| !code.refers_to(library)) {
            let line = format!("{base}..|{library}.|Production code does not use test libraries");
            let heading = "Test libraries".to_owned();
            draft.offer(Proposal { heading, lines: vec![line], claim: Claim::Meant });
        }
    }
}
