//! Annotations that do nothing until another one enables them.

use super::unit::Unit;
use super::vocabulary::{Switch, WORDS};
use crate::checks::levelled::{Fault, Kind};
use crate::source::summary::simple_name;

static NOT_ENABLED: Kind =
    Kind::new("not-enabled", "Nothing in the project enables an annotation.", |it| it.not_enabled);

/// One for each annotation, whose simple name it has.
pub fn find<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    let fault = |switch: &Switch| {
        let (name, otherwise) = (simple_name(switch.annotation), switch.otherwise?);
        let (summary, around) =
            (unit.text.contains(switch.annotation.rsplit_once('.')?.0).then(|| unit.summary())?, unit.around);
        let on_members = summary.all_members().map(|it| (&it.signature.annotations, &it.lines));
        let mut places = on_members.chain(summary.types.iter().map(|it| (&it.annotations, &it.lines)));
        let (_, lines) = places.find(|(all, _)| all.iter().any(|it| unit.means(&it.name, switch.annotation)))?;
        let in_xml = |file: &String| {
            around
                .read(file)
                .is_some_and(|xml| ["annotation-driven", "method-security"].iter().any(|it| xml.contains(it)))
        };
        if around.is_said(switch.enablers)
            || around.is_in_build(switch.libraries)
            || around.xml_beside(unit.path).iter().any(in_xml)
        {
            return None;
        }
        let message = format!(
            "No source of the project enables `@{name}`, so it {otherwise}. Add `@{}` to a configuration class, unless a library does that.",
            switch.enablers.iter().next()?
        );
        let first = *lines.start() as usize;
        let below = unit.text.lines().skip(first - 1).position(|line| line.contains(name));
        Some(Fault { other_lines: vec![first], ..NOT_ENABLED.at(first + below.unwrap_or_default(), name, message) })
    };
    WORDS.switches.iter().filter_map(fault).collect()
}
