//! How one set of rules asks less than an earlier one.

use super::name::Name;
use super::{Rule, Rules};

pub enum Loss<'a> {
    Deleted(Rule<'a>),
    /// The rule as it is now.
    OnlyWarns(Rule<'a>),
    Lifted {
        ban: Rule<'a>,
        by: Rule<'a>,
    },
}

pub fn losses<'a>(then: &'a Rules, now: &'a Rules) -> Vec<Loss<'a>> {
    let mut losses = Vec::new();
    for ban in then.iter().filter(|rule| !rule.allows) {
        let heirs = now.iter().filter(|rule| !rule.allows && includes(rule, &ban));
        // The last one stands after the most exceptions, which then do not lift it.
        let Some(heir) = heirs.max_by_key(|heir| (!heir.warns, heir.selector() == ban.selector())) else {
            losses.push(Loss::Deleted(ban));
            continue;
        };
        if heir.warns && !ban.warns {
            losses.push(Loss::OnlyWarns(heir));
        }
        let is_old = |by: &Rule<'_>| exceptions(then, ban).any(|old| includes(&old, by));
        // Under a widened selector, a `!` lifts what it would not lift under the old one.
        let is_widened_with = |by: &Rule<'_>| by.selector() == heir.selector() && by.selector() != ban.selector();
        let new = exceptions(now, heir).filter(|by| (by.may_lift(&ban) || is_widened_with(by)) && !is_old(by));
        losses.extend(new.map(|by| Loss::Lifted { ban, by }));
    }
    losses
}

fn exceptions<'a>(rules: &'a Rules, ban: Rule<'a>) -> impl Iterator<Item = Rule<'a>> {
    rules.iter().filter(move |rule| rule.allows && rule.follows(&ban) && rule.may_lift(&ban))
}

fn includes(wide: &Rule<'_>, narrow: &Rule<'_>) -> bool {
    wide.selects_all_of(narrow)
        && (wide.name == narrow.name || Name::new(narrow.name).begins_with(&Name::new(wide.name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost(then: &str, now: &str) -> String {
        let (then, now) = (Rules::parse(then).unwrap(), Rules::parse(now).unwrap());
        let describe = |loss: &Loss<'_>| match loss {
            Loss::Deleted(rule) => format!("-{}", rule.name),
            Loss::OnlyWarns(rule) => format!("~{}", rule.name),
            Loss::Lifted { by, .. } => format!("!{}", by.name),
        };
        losses(&then, &now).iter().map(describe).collect()
    }

    #[test]
    fn a_rule_that_is_deleted_narrowed_softened_or_lifted_is_lost() {
        for (then, now, expected) in [
            ("a..|x.\na..|y.", "a..|y.", "-x."),
            ("a..|x.", "# a..|x.", "-x."),
            ("a..|x.", "a.b..|x.", "-x."),
            ("..a..|x.", "b.a..|x.", "-x."),
            ("a..|x.", "a.*..|x.", "-x."),
            ("**/a|x.", "*/a|x.", "-x."),
            ("a|x.", "a/b|x.", "-x."),
            ("a.b..|x.y.", "a..|x.y.\na..|!x.", "!x."),
            ("a..|x.", "a..|x.y.", "-x."),
            ("a..|x.", "# warn\na..|x.", "~x."),
            ("a..|x.", "a..|x.\na.b..|!x.Y", "!x.Y"),
            ("a..|!x.Y\na..|x.", "a..|x.\na..|!x.Y", "!x.Y"),
            ("a..|x.\na..|!x.y.Z", "a..|x.\na..|!x.y.", "!x.y."),
        ] {
            assert_eq!(lost(then, now), expected, "{now}");
        }
    }

    #[test]
    fn one_that_is_moved_reworded_widened_or_hardened_is_not() {
        for (then, now) in [
            ("a..|x.|Old\na..|y.", "\u{feff}# Ours\r\n a.. | y.\r\n\r\na..|x.|New\r\n"),
            ("a..|x.y.", "a..|x.\na..|!x.Z"),
            ("# warn\na..|x.", "a..|x."),
            ("a.b..|x.", "a..|x."),
            ("a.b..|x.", "..b..|x."),
            ("src/a/b|x.", "src/a|x."),
            ("src/*/b|x.", "**/b|x."),
            ("a..|x.\na..|!x.y.", "a..|x.\na..|!x.y.Z"),
            ("a..|x.", "a..|x.\nb..|y.\nb..|!y.Z"),
        ] {
            assert_eq!(lost(then, now), "", "{now}");
        }
    }
}
