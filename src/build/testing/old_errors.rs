//! Tells a compile error that was there before the agent's changes from one that these can have caused.

use std::collections::BTreeSet;

use super::plan::Plan;
use crate::build::inputs::Earlier;
use crate::build::ledger::Ledger;
use crate::build::signs::{SIGNS, shows};
use crate::source::index::{Index, is_indexed};
use crate::source::summary::{Summary, TypeKind, simple_name};
use crate::workspace::text;

pub fn is_old(plan: &Plan<'_>, ledger: &Ledger, error: &str) -> bool {
    let Some((file, line, message)) = parts(error) else { return false };
    let was_known = ledger
        .errors_before(plan.turn)
        .iter()
        .filter_map(|it| parts(it))
        .any(|(other, _, said)| (other, said) == (file, message));
    let is_untouched = plan.changes.get(file).is_none_or(|earlier| is_kept(plan, file, line, earlier));
    if was_known && is_untouched {
        return true;
    }
    let holders = plan.inputs.reader.modules_reading(file);
    let mut rests = plan.units.iter().filter(|unit| unit.id.is_rest() && holders.contains(&unit.module));
    if rests
        .any(|rest| plan.earlier_digest(rest).is_some_and(|digest| ledger.classes.of(&rest.id).has_passed_at(digest)))
    {
        return false;
    }
    // A build file, or what a generator reads, can break any source.
    let may_break_any = |file: &String| !is_indexed(file) && !is_plain_resource(file);
    if !is_untouched || plan.inputs.index.find(file).is_none() || plan.changes.keys().any(may_break_any) {
        return false;
    }
    if shows(message, &SIGNS.syntax_errors) && !shows(message, &SIGNS.missing_symbol) {
        return !plan.changes.contains_key(file)
            || plan.before.find(file).is_some_and(|at| plan.before.summary(at).is_broken);
    }
    !is_exposed(plan.inputs.index, file, redeclared(plan, shows(message, &SIGNS.missing_symbol)))
}

/// Of `path:line: message`.
fn parts(error: &str) -> Option<(&str, usize, &str)> {
    let (place, message) = error.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?, message))
}

fn is_plain_resource(file: &str) -> bool {
    matches!(file.rsplit_once('.'), Some((_, "properties" | "html" | "css" | "js" | "txt" | "csv")))
        && file.contains("/resources/")
}

/// Whether the member that holds `line`, or else the line, stood in the earlier text too.
fn is_kept(plan: &Plan<'_>, file: &str, line: usize, earlier: &Earlier) -> bool {
    let (index, root) = (plan.inputs.index, &plan.inputs.reader.build.root.dir);
    let (Some(earlier), Some(at), Ok(Some(now))) = (earlier.text(), index.find(file), text::read(&root.join(file)))
    else {
        return false;
    };
    let spans = index.summary(at).all_members().map(|it| *it.lines.start() as usize..=*it.lines.end() as usize);
    let span =
        spans.filter(|span| span.contains(&line)).min_by_key(|span| span.end() - span.start()).unwrap_or(line..=line);
    // A formatter may have moved it about.
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    let kept = now.lines().zip(1..).filter(|(_, number)| span.contains(number)).map(|(line, _)| ink(line));
    ink(earlier).contains(&kept.collect::<String>())
}

/// The names that the changed files declare, for those that no longer declare what they did. Adding something takes no
/// symbol away, so with `only_losses` it does not count.
fn redeclared(plan: &Plan<'_>, only_losses: bool) -> BTreeSet<String> {
    let (blank, mut names) = (Summary::default(), BTreeSet::new());
    for (file, earlier) in plan.changes {
        let [then, now] =
            [&plan.before, plan.inputs.index].map(|index| index.find(file).map_or(&blank, |at| index.summary(at)));
        let (had, has) = (declarations(then), declarations(now));
        let lost_import = then
            .imports
            .iter()
            .any(|it| !now.imports.contains(it) && (it.is_wildcard || now.words.has(simple_name(&it.name))));
        // An outline leaves out the lists in annotations, such as that of `@Target`.
        let declares_annotation = now.types.iter().any(|declared| declared.kind == TypeKind::Annotation);
        let is_unclear = *earlier == Earlier::Unknown || (now.is_broken && !then.is_broken);
        if is_unclear
            || lost_import
            || !had.is_subset(&has)
            || (!only_losses && (then.outline != now.outline || now.imports != then.imports || declares_annotation))
        {
            names.extend([then, now].into_iter().flat_map(declared_names).map(str::to_owned));
        }
    }
    names
}

fn declarations(summary: &Summary) -> BTreeSet<String> {
    let of_types = summary.types.iter().flat_map(|it| {
        let members = it.members.iter().map(|member| format!("{} {:?}", it.name, member.signature));
        members.chain([format!(
            "{} {:?}",
            summary.package,
            (&it.name, it.kind, it.modifiers, &it.annotations, &it.supertypes)
        )])
    });
    of_types.chain(summary.members.iter().map(|member| format!("{:?}", member.signature))).collect()
}

fn declared_names(summary: &Summary) -> impl Iterator<Item = &str> {
    summary.top_level.iter().chain(summary.members.iter().map(|member| &member.signature.name)).map(String::as_str)
}

/// Whether `file` uses one of `names`, or a class that does, at any remove. A generated class holds its model's name.
fn is_exposed(index: &Index, file: &str, names: BTreeSet<String>) -> bool {
    let (mut is_reached, mut open) = (vec![false; index.files().len()], names.into_iter().collect::<Vec<_>>());
    while let Some(name) = open.pop() {
        for (at, other) in index.files().iter().enumerate() {
            if !is_reached[at] && other.summary().words.has_part(&name) {
                if other.path == file {
                    return true;
                }
                is_reached[at] = true;
                open.extend(declared_names(other.summary()).map(str::to_owned));
            }
        }
    }
    false
}
