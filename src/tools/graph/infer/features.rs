//! Rules that need no layers: what is apart today stays apart.

use std::collections::BTreeSet;

use super::{Claim, Draft, Proposal};
use crate::source::packages;
use crate::tools::graph::code::{Code, File};
use crate::tools::graph::layers::{Layer, is_shared, is_wiring, last_segment};

/// With more rules than this between pairs, nobody would review them.
const MOST_PAIRS: usize = 24;
const MOST_UNUSED: usize = 12;
const MOST_WEB_LAYERS: usize = 4;

/// Which children of `base` refer to which.
pub fn uses<'a>(code: &'a Code, base: &'a str) -> BTreeSet<(&'a str, &'a str)> {
    let of_file = |file: &'a File| {
        let from = packages::child_toward(&file.facts.package, base);
        let references = file.facts.references.iter().filter(|reference| code.packages.contains(&reference.package));
        references.filter_map(move |reference| Some((from?, packages::child_toward(&reference.package, base)?)))
    };
    code.within(base).flat_map(of_file).filter(|(from, to)| from != to).collect()
}

/// If `to` uses `from`, this is the ban that keeps them out of a cycle.
pub fn no_cycle(from: &str, to: &str) -> String {
    let (own, other) = (last_segment(from), last_segment(to));
    format!("{from}..|{to}.|`{other}` depends on `{own}`, so this would be a cycle. Use an event or an interface")
}

pub fn offer_pairs(draft: &mut Draft, heading: &str, pairs: Vec<String>) -> bool {
    let are_few = pairs.len() <= MOST_PAIRS;
    for line in pairs.into_iter().filter(|_| are_few) {
        draft.offer(Proposal { heading: heading.to_owned(), lines: vec![line], claim: Claim::Observed });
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
        let uses = uses(code, base);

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
            draft.offer(Proposal { heading: heading.to_owned(), lines, claim: Claim::Observed });
        }
    }
}

pub fn propose_controllers(draft: &mut Draft, layers: &[Layer]) {
    let code = draft.code;
    let is_in_web_layer = |file: &File| layers.iter().any(|layer| layer.role.id == "web" && layer.holds(file));
    let is_named_so = |file: &File| file.facts.types.iter().any(|name| name.ends_with("Controller"));
    for base in &code.bases {
        if code.within(base).any(|file| is_named_so(file) && !is_in_web_layer(file)) {
            let line =
                format!("{base}..|{base}..*Controller|Only requests call a controller. Move the logic to a service");
            let heading = "Controllers are not imported".to_owned();
            let web = layers.iter().filter(|layer| layer.role.id == "web").filter_map(Layer::package);
            let among_themselves = web.take(MOST_WEB_LAYERS).map(|web| format!("{web}..|!{base}..*Controller"));
            let lines = [line].into_iter().chain(among_themselves).collect();
            draft.offer(Proposal { heading, lines, claim: Claim::Conventional });
        }
    }
}

/// For a project that is too small to have any structure.
pub fn propose_no_test_code(draft: &mut Draft) {
    for base in &draft.code.bases {
        for library in ["org.junit", "org.mockito"] {
            let line = format!("{base}..|{library}.|Production code does not use test libraries");
            let heading = "No structure shows yet. `archhook blueprints` lists architectures to choose from".to_owned();
            draft.offer(Proposal { heading, lines: vec![line], claim: Claim::Observed });
        }
    }
}
