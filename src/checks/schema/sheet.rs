//! The findings about one file, as they are collected.

use std::path::PathBuf;

use super::checks::{FRONTMATTER_CUT, FRONTMATTER_LOST, SECRET};
use super::kind;
use super::roster::Roster;
use crate::policy::Policy;
use crate::report::{Check, Finding, Position};
use crate::workspace::Root;

/// A file with more than this is not read finding by finding.
const MOST_FINDINGS: usize = 200;

pub struct Sheet<'a> {
    pub root: &'a Root,
    pub policy: &'a Policy,
    pub file: &'a str,
    pub roster: &'a Roster,
    findings: Vec<Finding>,
}

impl<'a> Sheet<'a> {
    pub fn new(root: &'a Root, policy: &'a Policy, file: &'a str, roster: &'a Roster) -> Self {
        Self { root, policy, file, roster, findings: Vec::new() }
    }

    pub fn add(&mut self, check: &'static Check, position: Position, message: impl Into<String>) {
        let is_flood = self.findings.len() >= MOST_FINDINGS && self.findings.iter().any(|known| known.check == check);
        if !is_flood {
            self.findings.push(check.at(self.file, position, message));
        }
    }

    /// House rules are about the project's own files, not those of a plugin or of a package inside it.
    pub fn is_projects_own(&self) -> bool {
        self.file.starts_with(".claude/")
    }

    /// The folder of the project or plugin that the file belongs to.
    pub fn base(&self) -> PathBuf {
        self.root.dir.join(kind::split_at_base(self.root, self.file).map_or("", |(base, _)| base))
    }

    /// The file's path from its `.claude` folder, or from its plugin's.
    pub fn within_base(&self) -> Option<&'a str> {
        kind::split_at_base(self.root, self.file).map(|(_, rest)| rest.strip_prefix(".claude/").unwrap_or(rest))
    }

    pub fn is_in_plugin(&self) -> bool {
        kind::split_at_base(self.root, self.file).is_some_and(|(_, rest)| !rest.starts_with(".claude/"))
    }

    /// Lines of `text` are shown only where none can be a secret's.
    pub fn finish(self, text: Option<&str>) -> Vec<Finding> {
        let is_risky = |finding: &Finding| [&SECRET, &FRONTMATTER_LOST, &FRONTMATTER_CUT].contains(&finding.check);
        let Some(text) = text.filter(|_| !self.findings.iter().any(is_risky)) else { return self.findings };
        let with_line = |finding: Finding| {
            let Position { line, column } = finding.position;
            match text.lines().nth(line - 1).filter(|source| line > 1 && !super::secrets::may_hold_one(source)) {
                Some(source) => {
                    let word = source.chars().skip(column - 1).take_while(|c| !matches!(c, ':' | ' ' | ','));
                    finding.with_excerpt(source, word.count().max(1))
                }
                None => finding,
            }
        };
        self.findings.into_iter().map(with_line).collect()
    }
}
