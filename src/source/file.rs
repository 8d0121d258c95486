//! A source file in any of the known languages, and the names it mentions.

use std::fmt;
use std::ops::Range;

use super::{jvm, rust};
use crate::report::Position;

const MAX_MEGABYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Java,
    Kotlin,
    Rust,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let known = [("java", Self::Java), ("kt", Self::Kotlin), ("kts", Self::Kotlin), ("rs", Self::Rust)];
        known.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, language)| language)
    }

    pub fn separator(self) -> &'static str {
        if self == Self::Rust { "::" } else { "." }
    }
}

/// The limit that a file is past.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TooComplex {
    Size,
    ParseTime,
    RustNesting,
    RustUnbalanced,
}

impl fmt::Display for TooComplex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => write!(f, "the file is larger than the limit of {MAX_MEGABYTES} MB"),
            Self::ParseTime => write!(f, "parsing takes longer than the limit of {} seconds", jvm::MAX_PARSE_SECONDS),
            Self::RustNesting => write!(f, "brackets or paths nest deeper than the limit of {}", rust::MAX_DEPTH),
            Self::RustUnbalanced => {
                write!(f, "more brackets or quotes are unmatched than the limit of {}", rust::MAX_REPAIRS)
            }
        }
    }
}

impl std::error::Error for TooComplex {}

/// How sure it is, from this file alone, that a mention means the full name it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// The whole name is in the text.
    Written,
    /// An import supplies this many segments. Only a ban that reaches past them counts: a shorter one is
    /// broken by the import itself, and under a wildcard only the ban shows that such a name exists.
    Imported(usize),
    /// As `Imported`, but so loose a guess that the ban must also spell out how the name starts.
    Guessed(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Mention<'a> {
    /// The full name, with any members that follow it. A wildcard import ends in `*`.
    pub segments: &'a [&'a str],
    /// How many of the segments are the package.
    pub package_len: usize,
    /// How many of them name the thing itself.
    pub name_len: usize,
    pub evidence: Evidence,
}

/// The folder of the build module that holds the root-relative `file`, and the path from its `src` on.
pub fn split_at_sources(file: &str) -> (&str, &str) {
    file.find("/src/").filter(|_| !file.starts_with("src/")).map_or(("", file), |at| (&file[..at], &file[at + 1..]))
}

pub fn is_capitalized(segment: &str) -> bool {
    segment.starts_with(char::is_uppercase)
}

/// The package ends at the first type or, without one, before the last segment.
pub fn package_len(segments: &[&str]) -> usize {
    segments.iter().position(|segment| is_capitalized(segment)).unwrap_or(segments.len().saturating_sub(1))
}

/// How much work may be left out. None of it changes an answer.
#[derive(Debug, Clone, Copy)]
pub enum Effort<'a> {
    /// Mentions other than `Written` matter only if they hold one of these words.
    Seeking(&'a [&'a str]),
    /// What the shortcuts are tested against.
    #[cfg(test)]
    Exhaustive,
}

impl Effort<'_> {
    pub fn wants(self, segments: &[&str]) -> bool {
        match self {
            Self::Seeking(words) => segments.iter().any(|segment| words.contains(segment)),
            #[cfg(test)]
            Self::Exhaustive => true,
        }
    }

    pub fn takes_shortcuts(self) -> bool {
        matches!(self, Self::Seeking(_))
    }
}

pub struct Found<T> {
    /// What the judge picked, with its bytes in the original text, in the order of the text.
    pub picked: Vec<(Range<usize>, T)>,
    /// The types declared at the top level.
    pub types: Vec<String>,
}

pub struct Source<'a> {
    pub language: Language,
    /// In Rust, the module's path. Empty if there is none.
    pub package: String,
    body: Body<'a>,
}

enum Body<'a> {
    Jvm(jvm::File<'a>),
    Rust(&'a str),
}

impl<'a> Source<'a> {
    /// Reads no further than the package line. `None` for a language that we do not know.
    pub fn open(path: &str, text: &'a str) -> Option<Self> {
        let language = Language::of(path)?;
        if language == Language::Rust {
            return Some(Self { language, package: rust::module_of(path), body: Body::Rust(text) });
        }
        let file = jvm::File::new(language, path, text);
        Some(Self { language, package: file.package(), body: Body::Jvm(file) })
    }

    /// False only if `word` is not the last word of any ban that the file breaks.
    pub fn may_hold(&self, word: &str) -> bool {
        match &self.body {
            Body::Jvm(file) => memchr::memmem::find(file.text().as_bytes(), word.as_bytes()).is_some(),
            // `super::` refers to modules without spelling them.
            Body::Rust(_) => true,
        }
    }

    /// The mentions that `judge` picks, less those that turn out to be a variable or a type of this file.
    pub fn find<T>(&self, effort: Effort, judge: impl FnMut(Mention) -> Option<T>) -> Result<Found<T>, TooComplex> {
        let mut found = match &self.body {
            Body::Jvm(file) if file.text().len() <= MAX_MEGABYTES << 20 => file.find(&self.package, effort, judge)?,
            Body::Rust(text) if text.len() <= MAX_MEGABYTES << 20 => rust::find(text, &self.package, judge)?,
            _ => return Err(TooComplex::Size),
        };
        found.picked.sort_by_key(|(span, _)| span.start);
        Ok(found)
    }
}

/// Turns rising offsets into positions in one pass, where `Position::of_offset` would start over for each.
pub struct Positions<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: Position::START }
    }

    pub fn advance_to(&mut self, offset: usize) -> Position {
        let step = Position::of_offset(&self.text[self.offset..], offset - self.offset);
        let column = if step.line == 1 { self.position.column + step.column - 1 } else { step.column };
        self.position = Position { line: self.position.line + step.line - 1, column };
        self.offset = offset;
        self.position
    }
}
