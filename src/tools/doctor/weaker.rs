//! What a branch has made weaker than it is on its base.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::label::WEAKENED;
use super::{Line, gate};
use crate::change::{Change, Content, since};
use crate::checks::boundaries::Rules;
use crate::checks::boundaries::baseline::Baseline;
use crate::checks::boundaries::weakening::{self as rules, Loss};
use crate::checks::{compose, exemptions, stated};
use crate::claude::frontmatter;
use crate::policy::{self, Policy, weakening};
use crate::project::Project;
use crate::report::{Finding, Position, words};
use crate::workspace::{BASELINE_FILE, EXTENSIONS_FILE, POLICY_FILE, RULES_FILE, path, text};

struct Comparison<'a> {
    project: &'a Project,
    changes: Vec<Change>,
    found: Vec<(String, usize, String)>,
}

/// Also says whether the line gates: a branch cannot take that away from its base.
pub fn line(project: &Project, policy: &Policy, base: &str) -> Result<(Line, bool)> {
    let commit = since::fork_point(&project.root, base)?;
    let mut comparison = Comparison { project, changes: since::changes(&project.root, &commit)?, found: Vec::new() };
    // One that could not be read enforced the defaults at most.
    let earlier: Policy = policy::parse(POLICY_FILE, &comparison.then(POLICY_FILE)).unwrap_or_default();
    let is_adoption = [RULES_FILE, POLICY_FILE].iter().all(|file| comparison.then(file).is_empty());
    if !is_adoption {
        comparison.policy(&earlier);
        comparison.rules();
        comparison.baseline();
        comparison.nested_projects();
    }
    // A service is compared on its own line.
    comparison.changes.retain(|it| !project.own_services().any(|(folder, _)| path::is_within(&it.path, folder)));
    comparison.sources()?;
    let gates = [&earlier, policy].iter().any(|policy| gate::labels(policy).contains(&&WEAKENED));
    let finding = |(file, line, message): (String, usize, String)| {
        let finding = if gates { WEAKENED.error(&file, message) } else { WEAKENED.warning(&file, message) };
        Finding { position: Position::line(line), ..finding }
    };
    let count = comparison.found.len();
    let text = if count == 0 { "nothing".into() } else { words::count(count, "thing") };
    Ok((
        Line::of(&WEAKENED, comparison.found.into_iter().map(finding).collect(), format!("{text} since {base}")),
        gates,
    ))
}

impl Comparison<'_> {
    fn add(&mut self, file: &str, line: usize, message: String) {
        self.found.push((file.to_owned(), line, message));
    }

    /// Empty where there is no file.
    fn now(&self, file: &str) -> String {
        text::read(&self.project.root.guard_file(file)).ok().flatten().unwrap_or_default()
    }

    fn then(&self, file: &str) -> String {
        let real = self.project.root.linked_guard_files().iter().find(|(name, _)| *name == file).map(|(_, real)| real);
        let change = self.changes.iter().find(|it| real.map_or(it.path == file, |real| it.target == *real));
        match change.map(Change::before) {
            Some(Content::Text(text)) => text.clone(),
            Some(_) => String::new(),
            None => self.now(file),
        }
    }

    fn policy(&mut self, then: &Policy) {
        let Ok(now) = self.project.policy() else { return };
        let (old_text, new_text) = (self.then(POLICY_FILE), self.now(POLICY_FILE));
        let [old, new] =
            [&old_text, &new_text].map(|text| policy::parse::<Value>(POLICY_FILE, text).unwrap_or_default());
        let kept = gate::labels(now);
        let ungated = gate::labels(then).into_iter().filter(|label| !kept.contains(label)).map(|label| {
            weakening::Loss { key: "doctor.gate.labels".into(), how: format!("no longer gates on {}", label.name) }
        });
        let mut losses = weakening::losses(then, now, &self.deleted());
        losses.extend(compose::weakening::losses(&then.compose, &now.compose));
        for loss in losses.into_iter().chain(weakening::lost_demands(&old, &new)).chain(ungated) {
            let find = |from: usize, key: &str| from + new_text[from..].find(&format!("\"{key}\"")).unwrap_or(0);
            let line = Position::of_offset(&new_text, loss.key.split('.').fold(0, find)).line;
            self.add(POLICY_FILE, line, format!("{} {}.", loss.key, loss.how));
        }
    }

    /// One that is still in its file under another name is not: it has slipped out of its class.
    fn deleted(&self) -> weakening::Deleted {
        let ours = || self.changes.iter().filter(|change| change.path.starts_with(".claude/"));
        let gone = |name_of: fn(&str, &str) -> Option<String>| {
            let name = |change: &Change, side: &Content| name_of(&change.path, side.text().ok()??);
            let kept: Vec<_> = ours().filter_map(|it| name(it, it.after())).collect();
            let removed = ours().filter(|it| !it.exists).filter_map(|it| name(it, it.before()));
            removed.filter(|name| !kept.contains(name)).collect()
        };
        weakening::Deleted { skills: gone(skill_name), agents: gone(agent_name) }
    }

    fn rules(&mut self) {
        let then = Rules::parse(&self.then(RULES_FILE)).and_then(|rules| rules.extended(&self.then(EXTENSIONS_FILE)));
        // Rules that cannot be read now are red on their own line.
        let (Ok(then), Ok(now)) = (&then, self.project.rules()) else { return };
        let mut told = BTreeSet::new();
        for loss in rules::losses(then, now) {
            match loss {
                Loss::Deleted(rule) => {
                    let line = rule.line.min(self.now(rule.file).lines().count()).max(1);
                    self.add(rule.file, line, format!("The rule `{}` is deleted, or changed.", rule.text));
                }
                Loss::OnlyWarns(rule) => self.add(rule.file, rule.line, format!("`{}` now only warns.", rule.text)),
                Loss::Lifted { ban, by } if told.insert(by.line) => {
                    self.add(by.file, by.line, format!("`{}` is a new exception to `{}`.", by.text, ban.text));
                }
                Loss::Lifted { .. } => {}
            }
        }
    }

    fn baseline(&mut self) {
        let [then, now] = [self.then(BASELINE_FILE), self.now(BASELINE_FILE)].map(|text| Baseline::parse_merged(&text));
        let (then, Ok(now)) = (then.unwrap_or_default(), now) else { return };
        let root = &self.project.root;
        for entry in now.grown_from(&then, |file| root.dir.join(file).exists()) {
            self.add(
                BASELINE_FILE,
                entry.line,
                format!("The baseline now accepts `{}` in {}.", entry.name, entry.file),
            );
        }
    }

    fn nested_projects(&mut self) {
        let folder = |change: &Change| {
            let within = [RULES_FILE, POLICY_FILE].iter().find_map(|file| change.path.strip_suffix(file))?;
            let is_new = change.exists && !change.existed && within.ends_with('/');
            is_new.then(|| {
                (change.path.clone(), 1, format!("{within} now has rules of its own, and these no longer hold there."))
            })
        };
        self.found.extend(self.changes.iter().filter_map(folder));
    }

    fn sources(&mut self) -> Result<()> {
        for change in &self.changes {
            let exempts = |(line, reason)| (change.path.clone(), line, format!("A new exemption: \"{reason}\""));
            self.found.extend(exemptions::new_in(change).into_iter().map(exempts));
        }
        let losses = stated::weakening::losses(self.project, &self.changes)?;
        self.found.extend(losses.into_iter().map(|loss| (loss.path, loss.line, format!("This branch {}.", loss.what))));
        Ok(())
    }
}

fn skill_name(file: &str, _text: &str) -> Option<String> {
    let command = || file.strip_prefix(".claude/commands/")?.strip_suffix(".md");
    let skill = file.strip_prefix(".claude/skills/").and_then(|rest| rest.strip_suffix("/SKILL.md"));
    Some(skill.or_else(command)?.replace('/', ":"))
}

fn agent_name(file: &str, text: &str) -> Option<String> {
    file.starts_with(".claude/agents/").then(|| frontmatter::field(text, "name"))?
}
