//! The place in the text, and what lies between words: blanks, operators, reserved words and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::words::Until;
use super::{Error, Expansion, Parsed, Piece, Script, Seen, Target};
use crate::shell::limits;

/// Each stands before those that it begins with.
const OPERATORS: [&str; 24] = [
    "\n", "&&", "&>>", "&>", "&", "||", "|&", "|", ";;&", ";;", ";&", ";", "(", ")", "<<<", "<<-", "<<", "<&", "<>",
    "<", ">>", ">&", ">|", ">",
];

/// A heredoc whose body starts on the next line.
pub struct Heredoc {
    body: Rc<OnceCell<Vec<Piece>>>,
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    pub seen: &'a mut Seen,
    pub depth: usize,
    pub heredocs: Vec<Heredoc>,
    pub in_substitution: bool,
}

pub fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

pub fn require(holds: bool) -> Parsed<()> {
    if holds { Ok(()) } else { Err(Error::Syntax) }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, depth: usize, seen: &'a mut Seen) -> Self {
        Self { rest: text, seen, depth, heredocs: Vec::new(), in_substitution: false }
    }

    pub fn count(&mut self) -> Parsed<()> {
        self.seen.tokens += 1;
        Ok(limits::TOKENS.check(self.seen.tokens)?)
    }

    /// Every recursion comes through here, which bounds the stack.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth)?;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// The operator that comes next, or "" if there is none.
    pub fn peek_operator(&mut self) -> &'static str {
        self.skip_blanks();
        if !self.rest.starts_with(ends_word) || self.at_process_substitution() {
            return "";
        }
        OPERATORS.into_iter().find(|operator| self.rest.starts_with(operator)).unwrap_or_default()
    }

    pub fn eat_operator(&mut self, operator: &str) -> bool {
        self.peek_operator() == operator && self.eat(operator)
    }

    /// The next word as written, if it is short enough to be a reserved one.
    pub fn peek_keyword(&mut self) -> &'a str {
        self.skip_blanks();
        let length = self.rest.bytes().take("function".len() + 1).take_while(|byte| !ends_word((*byte).into())).count();
        self.rest.get(..length).unwrap_or_default()
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_keyword() == keyword && self.eat(keyword)
    }

    pub fn at_word(&mut self) -> bool {
        self.peek_operator().is_empty() && !self.rest.is_empty()
    }

    pub fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    /// Skips a comment too, but not the newline after it.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    /// Skips newlines, and reads the heredocs that start behind them.
    pub fn skip_lines(&mut self) -> Parsed<()> {
        while self.eat_operator("\n") {
            self.count()?;
            for heredoc in std::mem::take(&mut self.heredocs) {
                let body = self.heredoc_body(&heredoc);
                let pieces = if heredoc.expands { self.expanded(&body)? } else { vec![Piece::Quoted(body.into())] };
                heredoc.body.get_or_init(|| pieces);
            }
        }
        Ok(())
    }

    pub fn announce_heredoc(&mut self, strips_tabs: bool) -> Parsed<Target> {
        self.skip_blanks();
        let before = self.rest;
        self.word()?;
        let written = self.since(before);
        let delimiter = written.replace(['\'', '"', '\\'], "");
        let expands = delimiter == written;
        let body = Rc::default();
        self.heredocs.push(Heredoc { body: Rc::clone(&body), delimiter, expands, strips_tabs });
        Ok(Target::Heredoc(body))
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc) -> String {
        let mut body = String::new();
        while !self.rest.is_empty() {
            if heredoc.strips_tabs {
                self.rest = self.rest.trim_start_matches('\t');
            }
            if let Some(after) = self.rest.strip_prefix(&heredoc.delimiter)
                && (after.is_empty() || after.starts_with('\n') || (self.in_substitution && after.starts_with(')')))
            {
                self.rest = after.strip_prefix('\n').unwrap_or(after);
                break;
            }
            body.push_str(self.take(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1)));
        }
        body
    }

    /// Bash reads a heredoc's substitutions only as it runs, so a broken one spoils just the text.
    fn expanded(&mut self, body: &str) -> Parsed<Vec<Piece>> {
        let mut pieces = Vec::new();
        match Parser::new(body, self.depth, self.seen).add_pieces(Until::HeredocEnd, &mut pieces) {
            Err(Error::Syntax) => pieces.push(Expansion::Command(Script::default()).into_piece(true)),
            result => result?,
        }
        Ok(pieces)
    }

    /// What was read since `before` was the rest.
    pub fn since(&self, before: &'a str) -> &'a str {
        &before[..before.len() - self.rest.len()]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }
}
