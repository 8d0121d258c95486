//! Cuts a word into its quoted, unquoted and expanded pieces.

use super::lexer::{Parser, ends_word, require};
use super::{Error, Expansion, Parsed, Piece, Script, Word, is_name, parse};
use crate::shell::text::{UNKNOWN, unescape};

const PARAMETER_OPERATORS: [&str; 10] = [":-", ":=", ":?", "-", "##", "#", "%%", "%", "//", "/"];

/// How far `((` is followed to tell arithmetic from two subshells.
const ARITHMETIC_LOOKAHEAD: usize = 1024;

const MAX_BARE_WORDS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    WordEnd,
    DoubleQuote,
    HeredocEnd,
    Brace,
    /// The `)` that matches one already read.
    Paren,
}

impl<'a> Parser<'a> {
    pub fn word(&mut self) -> Parsed<Word> {
        require(self.at_word())?;
        self.count()?;
        let before = self.rest;
        let mut word = Word { pieces: self.pieces(Until::WordEnd)?, glob: None };
        let written = self.since(before);
        if written.ends_with('=') && word.assigns().is_some() && self.eat("(") {
            word.pieces.push(Piece::Array(self.nested(Self::array)?.into()));
        }
        let is_glob = |piece: &Piece| matches!(piece, Piece::Bare(text) if text.contains(['*', '?', '[']));
        if word.pieces.iter().any(is_glob) && !matches!(written, "[" | "[[") {
            word.glob = Some(written.into());
        }
        if let [Piece::Bare(text)] = &word.pieces[..]
            && self.seen.bare_words.len() < MAX_BARE_WORDS
        {
            self.seen.bare_words.push(text.clone());
        }
        Ok(word)
    }

    fn array(&mut self) -> Parsed<Vec<Word>> {
        let mut elements = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                return Ok(elements);
            }
            elements.push(self.word()?);
        }
    }

    fn pieces(&mut self, until: Until) -> Parsed<Vec<Piece>> {
        let mut pieces = Vec::new();
        self.add_pieces(until, &mut pieces)?;
        Ok(pieces)
    }

    pub fn add_pieces(&mut self, until: Until, pieces: &mut Vec<Piece>) -> Parsed<()> {
        let quoted = matches!(until, Until::DoubleQuote | Until::HeredocEnd);
        let text = |text: &str| if quoted { Piece::Quoted(text.into()) } else { Piece::Bare(text.into()) };
        loop {
            let plain = self.take(self.rest.find(|c| is_special(c, quoted)).unwrap_or(self.rest.len()));
            if !plain.is_empty() {
                pieces.push(text(plain));
            }
            let Some(next) = self.rest.chars().next() else {
                return require(matches!(until, Until::WordEnd | Until::HeredocEnd));
            };
            match (next, until) {
                ('"', Until::DoubleQuote) | ('}', Until::Brace) | (')', Until::Paren) => {
                    self.take(1);
                    return Ok(());
                }
                ('<' | '>', Until::WordEnd) if self.at_process_substitution() => {
                    self.take(2);
                    pieces.push(Expansion::Process(self.nested(Self::substitution)?).into_piece(quoted));
                }
                ('(', _) if until == Until::Paren || (until == Until::WordEnd && opens_extglob(plain)) => {
                    self.take(1);
                    let inner = self.nested(|parser| parser.pieces(Until::Paren))?;
                    pieces.push(Expansion::Opaque(inner).into_piece(quoted));
                }
                (_, Until::WordEnd) if ends_word(next) => return Ok(()),
                ('\\', _) => pieces.extend(self.escape(until)),
                ('\'', _) => pieces.push(Piece::Quoted(self.delimited('\'', false)?.into())),
                ('"', _) if !quoted => {
                    self.take(1);
                    let before = pieces.len();
                    self.add_pieces(Until::DoubleQuote, pieces)?;
                    if pieces.len() == before {
                        pieces.push(Piece::Quoted("".into()));
                    }
                }
                ('`', _) => pieces.push(self.backquotes()?.into_piece(quoted)),
                ('$', _) => {
                    self.take(1);
                    if !quoted && self.rest.starts_with('\'') {
                        pieces.push(Piece::Quoted(unescape(self.delimited('\'', true)?).into()));
                    } else if quoted || !self.rest.starts_with('"') {
                        let expansion = self.nested(Self::dollar)?;
                        pieces.push(expansion.map_or_else(|| text("$"), |of| of.into_piece(quoted)));
                    }
                }
                _ => pieces.push(text(self.take(1))),
            }
            self.count()?;
        }
    }

    /// Reads past the `)` that closes it. The heredocs announced before it start only after that.
    fn substitution(&mut self) -> Parsed<Script> {
        let outer_heredocs = std::mem::take(&mut self.heredocs);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let list = self.list()?;
        require(self.eat(")"))?;
        self.in_substitution = was_inside;
        let unread = std::mem::replace(&mut self.heredocs, outer_heredocs);
        self.heredocs.extend(unread);
        Ok(Script { list, is_whole: true })
    }

    fn escape(&mut self, until: Until) -> Option<Piece> {
        self.take(1);
        let escaped = self.rest.chars().next().filter(|c| match until {
            Until::DoubleQuote => "$`\\\n\"".contains(*c),
            Until::HeredocEnd => "$`\\\n".contains(*c),
            _ => true,
        });
        let text = escaped.map_or("\\", |c| self.take(c.len_utf8()));
        (text != "\n").then(|| Piece::Quoted(text.into()))
    }

    /// The text between the quote that comes next and its partner.
    fn delimited(&mut self, quote: char, has_escapes: bool) -> Parsed<&'a str> {
        self.take(1);
        let mut is_escaped = false;
        let end = self.rest.find(|c| {
            let ends = c == quote && !is_escaped;
            is_escaped = has_escapes && c == '\\' && !is_escaped;
            ends
        });
        let text = self.take(end.ok_or(Error::Syntax)?);
        self.take(1);
        Ok(text)
    }

    fn backquotes(&mut self) -> Parsed<Expansion> {
        let parts = self.delimited('`', true)?.split("\\\\");
        let parts: Vec<_> = parts.map(|part| part.replace("\\`", "`").replace("\\$", "$")).collect();
        let script = self.nested(|parser| Ok(parse(&parts.join("\\"), parser.depth, parser.seen)?))?;
        Ok(Expansion::Command(script))
    }

    /// What follows a `$`, unless it stands for itself.
    fn dollar(&mut self) -> Parsed<Option<Expansion>> {
        if self.at_arithmetic() {
            return self.arithmetic().map(Some);
        }
        if self.eat("(") {
            return Ok(Some(Expansion::Command(self.substitution()?)));
        }
        if self.eat("{") {
            return self.braced_parameter().map(Some);
        }
        if self.eat("[") {
            return Ok(Some(Expansion::Opaque(Vec::new())));
        }
        let name = self.parameter_name();
        if name.is_empty() {
            return Ok(None);
        }
        Ok(Some(Expansion::Parameter { name: name.into(), operator: "", operand: Vec::new() }))
    }

    fn parameter_name(&mut self) -> &'a str {
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || "@*#?-$!".contains(c) || c == UNKNOWN) {
            return self.take(self.rest.chars().next().map_or(0, char::len_utf8));
        }
        self.name_here()
    }

    /// The name of a variable that comes next, or "".
    pub fn name(&mut self) -> &'a str {
        self.skip_blanks();
        self.name_here()
    }

    fn name_here(&mut self) -> &'a str {
        self.take(self.rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count())
    }

    fn braced_parameter(&mut self) -> Parsed<Expansion> {
        let name = self.parameter_name();
        let operator = if is_name(name) && self.eat("[@]") {
            "[@]"
        } else {
            PARAMETER_OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default()
        };
        let operand = self.pieces(Until::Brace)?;
        Ok(if matches!(operator, "" | "[@]") && !operand.is_empty() {
            Expansion::Opaque(operand)
        } else {
            Expansion::Parameter { name: name.into(), operator, operand }
        })
    }

    /// As bash has it: `((` is arithmetic if its inner `(` closes right before another `)`.
    pub fn at_arithmetic(&self) -> bool {
        let Some(inner) = self.rest.strip_prefix("((") else { return false };
        let mut open = 1;
        let end = inner.bytes().take(ARITHMETIC_LOOKAHEAD).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        end.is_none_or(|end| inner[end..].starts_with("))"))
    }

    pub fn arithmetic(&mut self) -> Parsed<Expansion> {
        self.take(2);
        let pieces = self.pieces(Until::Paren)?;
        require(self.eat(")"))?;
        Ok(Expansion::Opaque(pieces))
    }
}

fn is_special(c: char, quoted: bool) -> bool {
    matches!(c, '\\' | '$' | '`' | '"') || (!quoted && (ends_word(c) || matches!(c, '\'' | '{' | ',' | '}')))
}

/// `!(…)` alone is more likely a negated subshell.
fn opens_extglob(before: &str) -> bool {
    before.ends_with(['@', '!', '?', '+', '*']) && before != "!"
}
