//! Nothing inside uses a controller. The web layer may, as for links and paths, and so may configuration.

use std::collections::BTreeSet;

use super::groups::{Group, files_named};
use super::{Claim, Draft, Proposal};
use crate::tools::graph::code::{Code, File};
use crate::tools::graph::layers::last_segment;

pub fn propose(draft: &mut Draft, groups: &[Group]) {
    let code = draft.code;
    let web: Vec<&Group> = groups.iter().filter(|group| group.role.id == "web").collect();
    let is_in_web_layer = |file: &&File| web.iter().any(|group| group.ending.is_none() && group.holds(file));
    let inner = || groups.iter().filter(|group| !group.role.outer && group.role.avoids.iter().any(|it| it == "web"));
    for to in web.iter().filter(|group| group.ending.is_some()) {
        let Some((name, base)) = to.name.as_ref().and_then(|name| Some((name, name.split_once("..")?.0))) else {
            continue;
        };
        // A client of another program is often an `Api` too.
        let claim = if to.ending == Some("Controller") { Claim::Meant } else { Claim::Chance };
        if claim == Claim::Chance && to.files.iter().all(is_in_web_layer) {
            continue;
        }
        let ban =
            |selector: &str| format!("{selector}|{name}|Only requests call a controller. Move the logic to a service");
        let mut offer = |lines| draft.offer(Proposal { heading: "Controllers are not imported".into(), lines, claim });
        let mut lines = vec![ban(&format!("{base}.."))];
        lines.extend(outside(code, base, &web).iter().map(|selector| format!("{selector}|!{name}")));
        let holds_everywhere = offer(lines);
        // An exception lifts only earlier bans, so these also reach a service that lies among the controllers.
        for group in inner().filter(|group| !holds_everywhere || group.files.iter().any(is_in_web_layer)) {
            offer(vec![ban(&group.selector)]);
        }
    }
}

/// The selectors of what may use a controller.
fn outside(code: &Code, base: &str, web: &[&Group]) -> BTreeSet<String> {
    let mut selectors: BTreeSet<String> = web.iter().map(|group| group.selector.clone()).collect();
    let is_helper =
        |file: &File| last_segment(&file.facts.package) == "web" && !web.iter().any(|group| group.holds(file));
    selectors.extend(code.within(base).any(is_helper).then(|| format!("{base}..web..")));
    selectors.extend(code.files.iter().any(|file| file.name().contains("Config")).then(|| files_named("*Config*")));
    selectors
}
