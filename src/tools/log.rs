//! The log as a person reads it: each incident, and a summary by rule.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::report::words;
use crate::state::log::{self, Incident, Outcome};
use crate::workspace::Root;

const MOST_SHOWN: usize = 50;

pub struct Log {
    incidents: Vec<Incident>,
    pub damaged_lines: usize,
}

/// How often a rule refused, asked and held.
type Counts = [usize; 3];

impl Log {
    pub fn read(root: &Root, within: Option<Duration>) -> Result<Self> {
        let (mut incidents, damaged_lines) = log::read(root)?;
        let (now, mut seen) = (Timestamp::now().as_second(), HashSet::new());
        incidents.retain(|it| within.is_none_or(|within| now.abs_diff(it.time) <= within.as_secs()));
        incidents.retain(|it| it.call.is_none() || seen.insert((it.call.clone(), it.subject.clone())));
        Ok(Self { incidents, damaged_lines })
    }

    /// The busiest first.
    fn by_rule(&self) -> Vec<(&str, Counts)> {
        let mut counts = BTreeMap::<&str, Counts>::new();
        self.incidents.iter().for_each(|it| counts.entry(&it.subject.rule).or_default()[it.outcome as usize] += 1);
        let mut rules: Vec<_> = counts.into_iter().collect();
        rules.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.iter().sum::<usize>()));
        rules
    }

    pub fn json(&self) -> Value {
        let entry = |it: &Incident| {
            json!({
                "time": time(it).to_string(), "outcome": it.outcome, "branch": it.branch, "agent": it.agent,
                "rule": it.subject.rule, "file": it.subject.file, "line": it.subject.line, "name": it.subject.name,
                "build_log": it.build_log,
            })
        };
        let rule = |(rule, [refused, asked, held]): (&str, Counts)| json!({"rule": rule, "refused": refused, "asked": asked, "held": held});
        let (entries, rules) = (self.incidents.iter().map(entry), self.by_rule().into_iter().map(rule));
        json!({"entries": entries.collect::<Value>(), "by_rule": rules.collect::<Value>()})
    }

    pub fn text(&self) -> String {
        if self.incidents.is_empty() {
            return "Nothing was refused, asked or held.\n".into();
        }
        let (earlier, shown) = self.incidents.split_at(self.incidents.len().saturating_sub(MOST_SHOWN));
        let mut text = match earlier.len() {
            0 => String::new(),
            left_out => format!("Not shown: {}. --format json has all.\n", words::count(left_out, "earlier incident")),
        };
        text.extend(shown.iter().map(describe));
        text += "\nRefused  Asked   Held  Rule\n";
        for (rule, [refused, asked, held]) in self.by_rule() {
            text += &format!("{refused:>7}{asked:>7}{held:>7}  {}\n", printable(rule));
        }
        text
    }
}

fn time(incident: &Incident) -> Timestamp {
    Timestamp::from_second(incident.time).unwrap_or_default()
}

fn describe(incident: &Incident) -> String {
    let Incident { outcome, branch, agent, subject, build_log, .. } = incident;
    let verb = match outcome {
        Outcome::Refused => "refused",
        Outcome::Asked => "asked about",
        Outcome::Held => "held",
    };
    let on = branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let (when, who) = (time(incident).strftime("%F %R UTC"), agent.as_deref().unwrap_or("Claude"));
    let line = subject.line.map(|line| format!(":{line}")).unwrap_or_default();
    let what: Vec<_> = subject.file.iter().map(|file| format!("{file}{line}")).chain(subject.name.clone()).collect();
    let log =
        build_log.as_ref().map(|log| format!("{}{}", log.display(), if log.exists() { "" } else { " (removed)" }));
    let details = (!what.is_empty()).then(|| what.join(": ")).into_iter().chain(log);
    printable(&format!("{when}  {verb} {who}{on}: {}", subject.rule))
        + &details.map(|detail| format!("\n    {}", printable(&detail))).collect::<String>()
        + "\n"
}

/// A file's name may hold a line break, or a terminal's escape code.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
