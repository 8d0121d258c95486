//! A file less its comments and the bodies of its methods, on the same lines. It parses in a fifth of the time.

use super::super::lexer::{Token, TokenKind};
use crate::source::Language;

pub fn of(text: &str, tokens: &[Token], language: Language) -> String {
    let is_java = language == Language::Java;
    let word = |at: usize| tokens.get(at).and_then(|token| text.get(token.start..token.end)).unwrap_or_default();
    let mut skeleton = Skeleton { text, kept: String::new(), end: 0 };
    let (mut at, mut opens_type, mut parentheses) = (0, false, 0_usize);
    while let Some(token) = tokens.get(at) {
        let mut next = at + 1;
        match (token.kind, word(at)) {
            (TokenKind::Word, "import") if is_java => {
                at = (next..tokens.len()).find(|at| word(*at) == ";").map_or(next, |end| end + 1);
                continue;
            }
            (TokenKind::Word, "class" | "interface" | "enum") if parentheses == 0 => {
                opens_type |= !matches!(word(at.wrapping_sub(1)), "." | "::");
            }
            (TokenKind::Word, "record") if is_java && parentheses == 0 => {
                opens_type |= matches!(word(at + 2), "(" | "<");
            }
            (TokenKind::Word, "object") if !is_java && parentheses == 0 => opens_type = true,
            (TokenKind::Word, "fun" | "val" | "var" | "init") if !is_java && parentheses == 0 => opens_type = false,
            (TokenKind::Symbol(b'('), _) => parentheses += 1,
            (TokenKind::Symbol(b')'), _) => parentheses = parentheses.saturating_sub(1),
            (TokenKind::Symbol(b'{'), _) if opens_type && parentheses == 0 => opens_type = false,
            (TokenKind::Symbol(b'{'), _) => next = closing(tokens, at),
            _ => {}
        }
        match token.kind {
            TokenKind::Literal if is_java && word(at).starts_with('"') => {
                skeleton.push(token.start, token.start, "null");
            }
            // The grammar wants the last member of a class ended, also where the brace is on its line.
            TokenKind::Symbol(b'}') if !is_java && skeleton.is_mid_member(token.start) => {
                skeleton.push(token.start, token.end, ";}");
            }
            TokenKind::Quoted => skeleton.push(token.start - 1, token.end + 1, &format!("`{}`", word(at))),
            _ => skeleton.push(token.start, token.end, word(at)),
        }
        at = next;
    }
    skeleton.kept + "\n"
}

/// The brace that closes the one at `open`. Where there is none, the end.
fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.kind == TokenKind::Symbol(b'{')) - i32::from(token.kind == TokenKind::Symbol(b'}'));
        depth == 0
    };
    tokens[open..].iter().position(closes).map_or(tokens.len(), |offset| open + offset)
}

struct Skeleton<'a> {
    text: &'a str,
    kept: String,
    /// How much of `text` is behind.
    end: usize,
}

impl Skeleton<'_> {
    fn is_mid_member(&self, at: usize) -> bool {
        !self.kept.ends_with(['{', ';']) && !self.text.get(self.end..at).unwrap_or_default().contains('\n')
    }

    fn push(&mut self, start: usize, end: usize, piece: &str) {
        let gap = self.text.as_bytes().get(self.end..start).unwrap_or_default();
        match memchr::memchr_iter(b'\n', gap).count() {
            0 if gap.is_empty() => {}
            0 => self.kept.push(' '),
            breaks => self.kept.extend(std::iter::repeat_n('\n', breaks)),
        }
        self.kept.push_str(piece);
        self.end = end;
    }
}
