//! The rules in force, in the few lines that an agent gets before it writes.

use crate::checks::boundaries::{Rule, Rules};
use crate::policy::Territory;
use crate::project::Project;

pub const MOST_CHARACTERS: usize = 1_400;
/// So that one rule cannot crowd out the rest.
const LONGEST_LINE: usize = 330;

const BULLET: &str = "\n- ";
const CUT: &str = " [cut]";
const OPENING: &str = "archhook refuses writes that break this project's rules (`..` is any packages):";
const CLOSING: &str = "`archhook rules FILE` lists those for one file, with their reasons.";

/// `None` if there is nothing to say, or no room.
pub fn text(project: &Project, territory: Option<&Territory>, room: usize) -> Option<String> {
    let of_project = |(folder, it): (&str, &Project)| lines_of(it, it.rules_in_force(), folder);
    let mut sources: Vec<_> = project.with_own_services().flat_map(of_project).collect();
    let own = territory.map(|it| format!("You are held to a territory. {}", it.allowance()));
    sources.insert(0, own.into_iter().collect());

    let room = room.checked_sub(OPENING.len() + CLOSING.len() + "\n- and 1000 more.\n".len())?;
    let (shown, left_out) = fit(&sources, room);
    let rest = if left_out == 0 { String::new() } else { format!("{BULLET}and {left_out} more.") };
    (!shown.is_empty()).then(|| format!("{OPENING}{BULLET}{}{rest}\n{CLOSING}", shown.join(BULLET)))
}

/// The lines of `sources` that a list of `room` bytes holds, and how many it does not.
pub fn fit(sources: &[Vec<String>], mut room: usize) -> (Vec<String>, usize) {
    // The sources take turns for the room, and each keeps its lines together.
    let (mut shown, mut left_out) = (vec![Vec::new(); sources.len()], 0);
    for at in 0..sources.iter().map(Vec::len).max().unwrap_or_default() {
        for (line, shown) in sources.iter().zip(&mut shown).filter_map(|(lines, shown)| Some((lines.get(at)?, shown))) {
            let length = shortened(line, LONGEST_LINE).len();
            match room.checked_sub(BULLET.len() + length) {
                Some(rest) => {
                    room = rest;
                    shown.push((line, length));
                }
                None => left_out += 1,
            }
        }
    }
    // What room is left goes to the lines that were cut.
    let lengthen = |(line, length): (&String, usize)| {
        let longer = shortened(line, length + room);
        room = length + room - longer.len();
        longer
    };
    (shown.into_iter().flatten().map(lengthen).collect(), left_out)
}

/// Two sources of lines: `rules`, and those that the code states. `folder` is that of a service.
pub fn lines_of(project: &Project, rules: &Rules, folder: &str) -> Vec<Vec<String>> {
    let place = if folder.is_empty() { String::new() } else { format!("In {folder}/: ") };
    [bans(rules), stated(project)].map(|lines| lines.iter().map(|it| format!("{place}{it}")).collect()).into()
}

/// One line for each rule of the team's that is enforced.
fn stated(project: &Project) -> Vec<String> {
    let rules = project.stated(&[]).ok().flatten().into_iter().flat_map(|(_, stated)| &stated.rules);
    let mut lines: Vec<String> = rules.filter(|rule| rule.body.is_ok()).map(|rule| rule.text.clone()).collect();
    lines.dedup();
    lines
}

/// One line for each selector, and one for selectors that share their names.
fn bans(rules: &Rules) -> Vec<String> {
    let (mut selectors, mut lines): (Vec<&str>, Vec<(Vec<&str>, String)>) = Default::default();
    let enforced: Vec<Rule<'_>> = rules.iter().filter(|rule| !rule.warns).collect();
    for selector in enforced.iter().map(Rule::selector) {
        if selectors.contains(&selector) {
            continue;
        }
        selectors.push(selector);
        let names = |allows: bool| {
            let own = enforced.iter().filter(|rule| rule.selector() == selector && rule.allows == allows);
            own.map(|rule| rule.name).collect::<Vec<_>>()
        };
        let (banned, allowed) = (names(false), names(true).join(" "));
        let demand = match (&banned[..], allowed.is_empty()) {
            ([], _) => format!("may also use {allowed}"),
            (["*"], false) => format!("may use only {allowed}"),
            (_, true) => format!("may not use {}", banned.join(" ")),
            (_, false) => format!("may not use {}, except {allowed}", banned.join(" ")),
        };
        match lines.iter_mut().find(|(_, known)| *known == demand) {
            Some((sharing, _)) => sharing.push(selector),
            None => lines.push((vec![selector], demand)),
        }
    }
    lines.into_iter().map(|(selectors, demand)| format!("{} {demand}", selectors.join(" and "))).collect()
}

/// At most `most` bytes, which must be room enough for the mark.
fn shortened(line: &str, most: usize) -> String {
    if line.len() <= most {
        return line.to_owned();
    }
    let start = &line[..line.floor_char_boundary(most.saturating_sub(CUT.len()))];
    let ends_with_word = line[start.len()..].starts_with(' ');
    format!("{}{CUT}", start.rsplit_once(' ').filter(|_| !ends_with_word).map_or(start, |(words, _)| words))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn briefing(rules: &str) -> Option<String> {
        text(&Project::of_texts("", rules), None, MOST_CHARACTERS)
    }

    #[test]
    fn rules_are_grouped_and_advice_is_left_out() {
        let text = briefing("a..|x.\nb..|x.\nc..|y.\nc..|z.\nc..|!z.Z\n\n# warn\nd..|w.").unwrap();
        assert!(
            text.contains("\n- a.. and b.. may not use x.\n- c.. may not use y. z., except z.Z\n`archhook rules"),
            "{text}"
        );
        assert_eq!(briefing("# warn\nd..|w."), None);
    }

    #[test]
    fn a_long_rule_is_cut_only_for_want_of_room() {
        let layer =
            |names: usize| (0..names).map(|at| format!("a..|com.acme.layer{at}.")).collect::<Vec<_>>().join("\n");
        assert!(briefing(&layer(40)).unwrap().contains("com.acme.layer39.\n"));
        let text = briefing(&(layer(200) + "\nb..|x.")).unwrap();
        assert!(
            text.contains(" [cut]\n- b.. may not use x.") && (1300..=MOST_CHARACTERS).contains(&text.len()),
            "{text}"
        );
    }

    #[test]
    fn any_number_of_rules_fits_and_the_rest_is_counted() {
        let rules: String = (0..3000).map(|at| format!("ä{}..|name{at}.\n", at % 1000)).collect();
        let text = briefing(&rules).unwrap();
        let shown = text.matches("may not use").count();
        assert!(text.len() <= MOST_CHARACTERS && text.contains(&format!("and {} more", 1000 - shown)), "{text}");
    }
}
