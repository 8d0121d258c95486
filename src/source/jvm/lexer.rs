//! Words and punctuation outside comments and literals. It accepts any text, as files are often half-written.

use memchr::{memchr, memchr2};

use crate::source::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// A Kotlin name in backticks, which is never a keyword. The token leaves the backticks out.
    Quoted,
    Dot,
    DoubleColon,
    Literal,
    Symbol(u8),
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy)]
struct Quote {
    is_triple: bool,
    /// How many `$` open a template in it.
    dollars: usize,
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    is_kotlin: bool,
    /// The strings whose `${` we are inside, each with the braces opened since.
    templates: Vec<(Quote, usize)>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, language: Language) -> Self {
        Self { text, at: 0, is_kotlin: language == Language::Kotlin, templates: Vec::new() }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        let count = self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        self.at += count;
        count
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            self.skip_while(|byte| byte <= b' ');
            match self.rest() {
                rest @ [b'/', b'/', ..] => self.at += memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', ..] => self.skip_block_comment(),
                // A byte order mark, and a no-break space.
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [0xc2, 0xa0, ..] => self.at += 2,
                _ => return,
            }
        }
    }

    fn skip_block_comment(&mut self) {
        self.at += 2;
        let mut depth = 1;
        while depth > 0 {
            let rest = self.rest();
            let Some(slash) = memchr(b'/', rest) else {
                self.at = self.text.len();
                return;
            };
            self.at += slash + 1;
            if rest[..slash].ends_with(b"*") {
                depth -= 1;
            } else if self.is_kotlin && rest.get(slash + 1) == Some(&b'*') {
                depth += 1;
                self.at += 1;
            }
        }
    }

    fn open_string(&mut self) {
        let is_triple = self.rest().starts_with(b"\"\"\"");
        let dollars = self.text.as_bytes()[..self.at].iter().rev().take_while(|&&byte| byte == b'$').count().max(1);
        self.at += if is_triple { 3 } else { 1 };
        self.skip_string(Quote { is_triple, dollars });
    }

    /// Stops after the closing quote, after a template's `${`, or at the end of the line if the quote is missing.
    fn skip_string(&mut self, quote: Quote) {
        let has_escapes = !(self.is_kotlin && quote.is_triple);
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'$' | b'\n' | b'\r'));
            match self.rest() {
                [] => return,
                [b'"' | b'\n' | b'\r', ..] if !quote.is_triple => {
                    self.at += 1;
                    return;
                }
                [b'"', b'"', b'"', ..] => {
                    self.at += 3;
                    // In Kotlin the last three of a run of quotes close the string.
                    if self.is_kotlin {
                        self.skip_while(|byte| byte == b'"');
                    }
                    return;
                }
                [b'\\', b'"' | b'\\' | b'$', ..] if has_escapes => self.at += 2,
                [b'$', ..] if self.is_kotlin => {
                    if self.skip_while(|byte| byte == b'$') >= quote.dollars && self.rest().starts_with(b"{") {
                        self.at += 1;
                        self.templates.push((quote, 0));
                        return;
                    }
                }
                _ => self.at += 1,
            }
        }
    }

    fn skip_character(&mut self) {
        self.at += if matches!(self.rest(), [_, b'\\', b'\'' | b'\\', ..]) { 3 } else { 1 };
        self.skip_while(|byte| !matches!(byte, b'\'' | b'\n' | b'\r'));
        self.at += usize::from(self.rest().starts_with(b"'"));
    }

    fn brace(&mut self, brace: u8) -> TokenKind {
        self.at += 1;
        match (self.templates.last_mut(), brace) {
            (None, _) => {}
            (Some((_, open)), b'{') => *open += 1,
            (Some(&mut (quote, 0)), _) => {
                self.templates.pop();
                self.skip_string(quote);
                return TokenKind::Literal;
            }
            (Some((_, open)), _) => *open -= 1,
        }
        TokenKind::Symbol(brace)
    }

    fn backticked(&mut self) -> Token {
        self.at += 1;
        let start = self.at;
        let end = start + self.skip_while(|byte| !matches!(byte, b'`' | b'\n' | b'\r'));
        self.at += usize::from(self.rest().starts_with(b"`"));
        Token { kind: TokenKind::Quoted, start, end }
    }
}

/// Outside comments and literals, whatever is not ASCII belongs to a name: that includes undecodable bytes.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        self.skip_blanks_and_comments();
        let start = self.at;
        let kind = match *self.rest().first()? {
            first if is_in_word(first) => {
                self.skip_while(is_in_word);
                if first.is_ascii_digit() { TokenKind::Literal } else { TokenKind::Word }
            }
            b'"' => {
                self.open_string();
                TokenKind::Literal
            }
            b'\'' => {
                self.skip_character();
                TokenKind::Literal
            }
            b'`' if self.is_kotlin => return Some(self.backticked()),
            b'.' => match self.skip_while(|byte| byte == b'.') {
                1 => TokenKind::Dot,
                _ => TokenKind::Symbol(b'.'),
            },
            b':' if self.rest().starts_with(b"::") => {
                self.at += 2;
                TokenKind::DoubleColon
            }
            brace @ (b'{' | b'}') => self.brace(brace),
            symbol => {
                self.at += 1;
                TokenKind::Symbol(symbol)
            }
        };
        Some(Token { kind, start, end: self.at })
    }
}
