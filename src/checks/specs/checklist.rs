//! The checklist that a spec must have to be approved.

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::spec;
use crate::policy::Policy;
use crate::policy::guard::SpecChecklist;
use crate::report::Refusal;

/// Refuses a change that freezes the spec `file` without a sound checklist.
pub fn at_approval(file: &str, before: Option<&str>, after: &str, policy: &Policy) -> Result<Option<Refusal>> {
    let status = |spec: &str| spec::frozen_status(spec, &policy.guard);
    let Some(rules) = policy.spec_checklist.as_ref().filter(|rules| !rules.checklist_heading.is_empty()) else {
        return Ok(None);
    };
    let Some(status) = status(after).filter(|_| before.and_then(status).is_none()) else { return Ok(None) };
    let faults = faults(after, rules)?;
    Ok((!faults.is_empty()).then(|| {
        let reason = format!(
            "guard: {file} cannot become {status}: its checklist does not match its sections.\n{}\n\
             Correct the checklist while the spec is a draft, then approve it.",
            faults.join("\n")
        );
        Refusal::in_files("spec-checklist", [file], reason)
    }))
}

fn faults(spec: &str, rules: &SpecChecklist) -> Result<Vec<String>> {
    let lines = prose(spec);
    let Some(section) = after_heading(&lines, &rules.checklist_heading)? else {
        return Ok(vec![format!("No heading matches {}", rules.checklist_heading)]);
    };
    let item = regex(&rules.item_pattern)?;
    let id = |line: &&str| Some(item.captures(&line.replacen("[X]", "[x]", 1))?.get(1)?.as_str().to_owned());
    let found: Vec<String> = section.iter().take_while(|line| !line.starts_with("## ")).filter_map(id).collect();
    let expected = expected_ids(spec, &lines, rules)?;
    let repeated = found.iter().enumerate().filter(|(at, id)| found[..*at].contains(id)).map(|(_, id)| id);
    let kinds: [(&str, Vec<&String>); 3] = [
        ("Missing items", expected.iter().filter(|id| !found.contains(id)).collect()),
        ("Extra items, which no section calls for", found.iter().filter(|id| !expected.contains(id)).collect()),
        ("Duplicate items", repeated.collect()),
    ];
    let line = |(kind, ids): (&str, Vec<&String>)| {
        (!ids.is_empty()).then(|| format!("{kind}: {}", ids.into_iter().cloned().collect::<Vec<_>>().join(", ")))
    };
    Ok(kinds.into_iter().filter_map(line).collect())
}

fn expected_ids(spec: &str, lines: &[&str], rules: &SpecChecklist) -> Result<Vec<String>> {
    if !rules.short_items.is_empty() && spec::field(spec, "path").is_some_and(|(_, path)| path == "short") {
        return Ok(rules.short_items.clone());
    }
    // "None" says the same as "none".
    let absent = rules.absent_marker.as_ref().map(|marker| regex(&format!("(?i){marker}"))).transpose()?;
    let mut ids = rules.core.clone();
    for block in &rules.blocks {
        let Some(body) = after_heading(lines, &block.heading)? else { continue };
        let first = body.iter().map(|line| line.trim()).find(|line| !line.is_empty()).unwrap_or_default();
        if absent.as_ref().is_none_or(|marker| !marker.is_match(first)) {
            let new: Vec<_> = block.items.iter().filter(|id| !ids.contains(id)).cloned().collect();
            ids.extend(new);
        }
    }
    Ok(ids)
}

/// The lines outside code fences. A fence stays as its two markers, since it is a section's content too.
fn prose(spec: &str) -> Vec<&str> {
    let mut fenced = false;
    let keep = |line: &&str| {
        let is_marker = ["```", "~~~"].iter().any(|marker| line.trim_start().starts_with(marker));
        fenced ^= is_marker;
        is_marker || !fenced
    };
    spec.lines().filter(keep).collect()
}

fn after_heading<'a>(lines: &'a [&'a str], pattern: &str) -> Result<Option<&'a [&'a str]>> {
    let heading = regex(pattern)?;
    Ok(lines.iter().position(|line| heading.is_match(line)).map(|at| &lines[at + 1..]))
}

fn regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).with_context(|| format!("spec_checklist holds the pattern {pattern}, which cannot be read"))
}
