//! From text to a syntax tree, by recursive descent.
//!
//! What a token is depends on where it stands, so the grammar reads the text directly: `lexer` has
//! the operators and heredocs, `words` the inside of a word, `commands` and `compound` the rest.

mod commands;
mod compound;
mod lexer;
mod tree;
mod words;

use std::rc::Rc;

use super::TooComplex;
use super::limits::Limited;
use lexer::Parser;
pub use tree::*;

/// What all the scripts of one command add up to.
#[derive(Default)]
pub struct Seen {
    tokens: usize,
    /// The first words that hold no quote and no expansion.
    pub bare_words: Vec<Rc<str>>,
}

enum Error {
    Syntax,
    Limit(TooComplex),
}

impl From<TooComplex> for Error {
    fn from(limit: TooComplex) -> Self {
        Self::Limit(limit)
    }
}

type Parsed<T> = Result<T, Error>;

/// `depth` is the nesting at which the text was met.
pub fn parse(text: &str, depth: usize, seen: &mut Seen) -> Limited<Script> {
    let mut list = List::new();
    match Parser::new(text, depth, seen).whole_lines(&mut list) {
        Ok(()) => Ok(Script { list, is_whole: true }),
        Err(Error::Syntax) => Ok(Script { list, is_whole: false }),
        Err(Error::Limit(limit)) => Err(limit),
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}
