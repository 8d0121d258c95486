//! The design-pattern catalog, cut to what a subagent is given.

use anyhow::{Context, Result, bail};

use crate::policy::kit::SubagentContext;
use crate::workspace::{Root, path, text};

/// Past this, the client saves the text to a file and shows the agent only its start.
pub const CLIENT_LIMIT: usize = 10_000;

pub struct Catalog {
    header: String,
    sections: Vec<String>,
    pointer: String,
    /// The wanted headings that the file lacks.
    pub missing: Vec<String>,
}

impl Catalog {
    pub fn read(root: &Root, settings: &SubagentContext) -> Result<Self> {
        let file = &settings.file;
        if root.relative(&path::resolve_entry(&root.dir.join(file))).is_none() {
            bail!("the catalog {file} is outside the project");
        }
        let markdown = text::read(&root.guard_file(file)).with_context(|| format!("{file} cannot be read"))?;
        Ok(Self::cut(&markdown.with_context(|| format!("the catalog {file} does not exist"))?, settings))
    }

    fn cut(markdown: &str, settings: &SubagentContext) -> Self {
        let all = sections(markdown);
        let (mut sections, mut missing) = (Vec::new(), Vec::new());
        for wanted in &settings.sections {
            match find(&all, wanted) {
                Some(section) => sections.push(section.clone()),
                None => missing.push(wanted.clone()),
            }
        }
        if settings.sections.is_empty() {
            sections = if all.is_empty() { vec![markdown.trim().to_owned()] } else { all };
        }
        Self { header: settings.header.clone(), sections, pointer: settings.pointer.clone(), missing }
    }

    pub fn whole(&self) -> String {
        self.with_first(self.sections.len(), "")
    }

    /// As many whole sections as the client lets through, with a note on where the others are.
    pub fn shortened(&self, file: &str) -> String {
        let note = format!("Read the rest of the catalog in {file}.");
        let mut texts = (0..self.sections.len()).rev().map(|count| self.with_first(count, &note));
        texts.find(|text| length(text) <= CLIENT_LIMIT).unwrap_or(note.clone())
    }

    fn with_first(&self, count: usize, note: &str) -> String {
        let sections = self.sections.iter().take(count).map(String::as_str);
        let parts = [self.header.as_str()].into_iter().chain(sections).chain([self.pointer.as_str(), note]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

/// As the client counts, which is in UTF-16 units.
pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Each `## ` heading with what follows it. One inside a code fence starts nothing.
fn sections(markdown: &str) -> Vec<String> {
    let mut sections: Vec<Vec<&str>> = Vec::new();
    let mut open_fence: Option<&str> = None;
    for line in markdown.lines() {
        let code = line.trim();
        match open_fence {
            Some(fence) if code.starts_with(fence) && code.trim_matches(['`', '~']).is_empty() => open_fence = None,
            None if code.starts_with("```") || code.starts_with("~~~") => {
                open_fence = code.strip_suffix(code.trim_start_matches(['`', '~']));
            }
            None if line.starts_with("## ") => sections.push(Vec::new()),
            _ => {}
        }
        if let Some(section) = sections.last_mut() {
            section.push(line);
        }
    }
    sections.iter().map(|lines| lines.join("\n").trim_end().to_owned()).collect()
}

fn find<'a>(sections: &'a [String], wanted: &str) -> Option<&'a String> {
    let title = |text: &str| text.lines().next().unwrap_or_default().trim_start_matches('#').trim().to_lowercase();
    let wanted = title(wanted.trim());
    let exact = sections.iter().find(|section| title(section) == wanted);
    exact.or_else(|| sections.iter().find(|section| title(section).starts_with(&wanted)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(markdown: &str, sections: &[&str]) -> Catalog {
        let sections = sections.iter().map(ToString::to_string).collect();
        Catalog::cut(markdown, &SubagentContext { sections, ..SubagentContext::default() })
    }

    #[test]
    fn a_heading_in_a_code_fence_ends_no_section() {
        let first = "## A\n````md\n```\n## Not one\n````\n### Below\ntext";
        assert_eq!(cut(&format!("intro\n{first}\n\n## B\nb\n"), &["## A"]).whole(), first);
    }

    #[test]
    fn the_exact_heading_outranks_one_that_starts_with_it() {
        assert_eq!(cut("## State machines\n1\n## State\n2\n", &["## State"]).whole(), "## State\n2");
        assert_eq!(cut("## State machines\n1\n", &["state"]).whole(), "## State machines\n1");
    }

    #[test]
    fn without_a_choice_everything_is_given() {
        assert_eq!(cut("# Title\n## A\na\n## B\nb\n", &[]).whole(), "## A\na\n\n## B\nb");
        assert_eq!(cut("No headings.\n", &[]).whole(), "No headings.");
    }
}
