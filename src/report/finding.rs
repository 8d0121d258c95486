//! The one shape in which every check says that something is wrong.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

/// A kind of finding. Each check keeps a table of these.
#[derive(Debug, PartialEq, Eq)]
pub struct Check {
    /// Stable: people filter on it.
    pub code: &'static str,
    pub severity: Severity,
    /// One sentence, for SARIF viewers and the manual.
    pub summary: &'static str,
    /// The page of the manual that explains it, such as `docs/rules.md`.
    pub page: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Both count from 1; the column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub check: &'static Check,
    /// Relative to the root, with `/`.
    pub path: String,
    pub position: Position,
    pub message: String,
    /// Left out where the line may hold a secret.
    pub excerpt: Option<Excerpt>,
    /// The project's own rule, where one check serves many.
    pub rule: Option<String>,
    /// What breaks it, if that is a name in the code.
    pub name: Option<String>,
}

/// The source line of a finding, and how many characters of it to underline.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    pub line: String,
    pub width: usize,
}

impl Position {
    pub const START: Self = Self::line(1);

    pub const fn line(line: usize) -> Self {
        Self { line, column: 1 }
    }

    /// Where the byte at `offset` stands in `text`.
    pub fn of_offset(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            line: memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}

impl Check {
    pub fn at(&'static self, path: &str, position: Position, message: impl Into<String>) -> Finding {
        let (excerpt, rule, name) = Default::default();
        Finding { check: self, path: path.to_owned(), position, message: message.into(), excerpt, rule, name }
    }
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.check.severity == Severity::Error
    }

    #[must_use]
    pub fn with_excerpt(self, line: &str, width: usize) -> Self {
        Self { excerpt: Some(Excerpt { line: line.to_owned(), width }), ..self }
    }

    /// All of `line`, unless that is too long to help.
    #[must_use]
    pub fn underlining(self, line: &str) -> Self {
        let position =
            Position { column: line.chars().take_while(|it| it.is_whitespace()).count() + 1, ..self.position };
        if line.len() < 400 { Self { position, ..self }.with_excerpt(line, line.trim().chars().count()) } else { self }
    }

    #[must_use]
    pub fn under(self, rule: &str, name: &str) -> Self {
        Self { rule: Some(rule.to_owned()), name: Some(name.to_owned()), ..self }
    }

    fn sort_key(&self) -> (&str, Position, &str, &str) {
        (&self.path, self.position, self.check.code, &self.message)
    }

    /// The order of every report: by place, then by code.
    pub fn by_place(a: &Self, b: &Self) -> Ordering {
        a.sort_key().cmp(&b.sort_key())
    }
}

/// The one-line form, as a model reads it.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.position.line, self.message)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}
