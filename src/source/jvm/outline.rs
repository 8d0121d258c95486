//! What the tokens alone show: the package, the imports, the top-level types and every run of dotted words.

use std::ops::Range;

use super::lexer::{Lexer, Token, TokenKind};
use crate::source::Language;
use crate::source::is_capitalized;

/// How many tokens the annotations in the middle of a name, or the type arguments of a call, may take.
const MAX_LOOKAHEAD: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImportKind {
    Plain,
    Static,
    Module,
}

pub struct Import<'a> {
    pub kind: ImportKind,
    /// A wildcard or a module ends in `*`.
    pub segments: Vec<&'a str>,
    pub alias: Option<&'a str>,
    pub span: Range<usize>,
}

/// `a.b.C.d`, or a word on its own.
pub struct Chain {
    words: Range<usize>,
    pub span: Range<usize>,
    /// The tokens around it leave no doubt that it names a type.
    pub is_type: bool,
    pub is_call: bool,
    /// It is followed by `.` or `::`, and then something that is not a name.
    pub is_qualifier: bool,
}

impl Chain {
    pub fn is_single(&self) -> bool {
        self.words.len() == 1
    }
}

#[derive(Default)]
pub struct Outline<'a> {
    pub imports: Vec<Import<'a>>,
    pub types: Vec<&'a str>,
    pub chains: Vec<Chain>,
    /// The brackets that are still open at the end.
    pub unclosed: Vec<u8>,
    words: Vec<&'a str>,
}

pub fn package(text: &str, language: Language) -> String {
    let is = |token: &Token, word: &str| token.kind == TokenKind::Word && &text[token.start..token.end] == word;
    let mut lexer = Lexer::new(text, language).skip_while(|token| !is(token, "package") && !is(token, "import"));
    if !lexer.next().is_some_and(|token| is(&token, "package")) {
        return String::new();
    }
    let mut wants_name = false;
    let alternating = lexer.take_while(|token| {
        wants_name = !wants_name;
        if wants_name {
            matches!(token.kind, TokenKind::Word | TokenKind::Quoted)
        } else {
            token.kind == TokenKind::Dot
        }
    });
    let tokens: Vec<Token> = alternating.collect();
    Tokens { text, all: &tokens, is_java: language == Language::Java }.dotted(0).0.join(".")
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a str, all: &[Token], language: Language) -> Self {
        let tokens = Tokens { text, all, is_java: language == Language::Java };
        let mut outline = Self::default();
        // Words that a chain has taken from beyond annotations or type arguments.
        let mut taken = Vec::new();
        let mut at = 0;
        while let Some(token) = all.get(at) {
            match token.kind {
                TokenKind::Symbol(bracket @ (b'{' | b'(')) => outline.unclosed.push(bracket),
                TokenKind::Symbol(b'}' | b')') => _ = outline.unclosed.pop(),
                _ if taken.pop_if(|word| *word == at).is_some() => {}
                TokenKind::Word | TokenKind::Quoted if !tokens.is_member(at) => {
                    at = outline.read_at(&tokens, at, &mut taken);
                    continue;
                }
                _ => {}
            }
            at += 1;
        }
        outline
    }

    pub fn words(&self, chain: &Chain) -> &[&'a str] {
        &self.words[chain.words.clone()]
    }

    pub fn head(&self, chain: &Chain) -> &'a str {
        self.words[chain.words.start]
    }

    /// Reads what starts with the word at `at`, and returns where to go on.
    fn read_at(&mut self, tokens: &Tokens<'a, '_>, at: usize, taken: &mut Vec<usize>) -> usize {
        let is_top_level = self.unclosed.is_empty();
        match tokens.keyword(at) {
            "package" => return tokens.dotted(at + 1).1,
            "import" if tokens.is_java || (is_top_level && tokens.name(at + 1).is_some()) => {
                return self.read_import(tokens, at + 1);
            }
            "class" | "interface" | "enum" | "record" | "object" | "typealias" if is_top_level => {
                self.types.extend(tokens.name(at + 1).filter(|_| tokens.keyword(at + 1) != "class"));
            }
            _ => {}
        }
        if tokens.name(at).is_some() { self.read_chain(tokens, at, taken) } else { at + 1 }
    }

    fn read_import(&mut self, tokens: &Tokens<'a, '_>, at: usize) -> usize {
        let (kind, first) = match tokens.keyword(at) {
            "static" if tokens.is_java => (ImportKind::Static, at + 1),
            "module" if tokens.is_java && tokens.name(at + 1).is_some() => (ImportKind::Module, at + 1),
            _ => (ImportKind::Plain, at),
        };
        let (mut segments, mut next) = tokens.dotted(first);
        if segments.is_empty() {
            return first;
        }
        // A line that breaks off after the dot has named a package, just as a wildcard has.
        if tokens.kind(next) == Some(TokenKind::Dot) {
            segments.push("*");
            next += 1 + usize::from(tokens.kind(next + 1) == Some(TokenKind::Symbol(b'*')));
        } else if kind == ImportKind::Module {
            segments.push("*");
        }
        let span = tokens.all[first].start..tokens.all[next - 1].end;
        let alias = tokens.name(next + 1).filter(|_| tokens.keyword(next) == "as");
        self.imports.push(Import { kind, segments, alias, span });
        if alias.is_some() { next + 2 } else { next }
    }

    fn read_chain(&mut self, tokens: &Tokens<'a, '_>, first: usize, taken: &mut Vec<usize>) -> usize {
        let start = self.words.len();
        self.words.extend(tokens.name(first));
        let (mut last, mut resume, mut is_annotated) = (first, None, false);
        while let Some(TokenKind::Dot | TokenKind::DoubleColon) = tokens.kind(last + 1) {
            let next = if resume.is_none() { tokens.skip_interlude(last + 2) } else { last + 2 };
            let Some(word) = tokens.name(next) else { break };
            if next > last + 2 {
                resume = Some(last + 2);
                is_annotated = tokens.kind(last + 2) == Some(TokenKind::Symbol(b'@'));
                taken.push(next);
            }
            self.words.push(word);
            last = next;
        }
        self.chains.push(Chain {
            words: start..self.words.len(),
            span: tokens.all[first].start..tokens.all[last].end,
            is_type: is_annotated || tokens.surround_a_type(first, last),
            is_call: matches!(tokens.kind(last + 1), Some(TokenKind::Symbol(b'(')))
                || (!tokens.is_java && matches!(tokens.kind(last + 1), Some(TokenKind::Symbol(b'{' | b'<')))),
            is_qualifier: matches!(tokens.kind(last + 1), Some(TokenKind::Dot | TokenKind::DoubleColon)),
        });
        resume.unwrap_or(last + 1)
    }
}

struct Tokens<'a, 't> {
    text: &'a str,
    all: &'t [Token],
    is_java: bool,
}

impl<'a> Tokens<'a, '_> {
    fn kind(&self, at: usize) -> Option<TokenKind> {
        self.all.get(at).map(|token| token.kind)
    }

    /// The word at `at` if it could be a keyword, or else nothing.
    fn keyword(&self, at: usize) -> &'a str {
        self.all
            .get(at)
            .filter(|token| token.kind == TokenKind::Word)
            .map_or("", |token| &self.text[token.start..token.end])
    }

    /// Only those keywords are told from names that can follow a dot, if only in a half-written line.
    fn name(&self, at: usize) -> Option<&'a str> {
        let token = self.all.get(at).filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::Quoted))?;
        let word = &self.text[token.start..token.end];
        let is_reserved = match word {
            "class" | "this" | "super" | "package" | "interface" | "return" => token.kind == TokenKind::Word,
            "new" | "import" | "instanceof" | "public" | "private" | "protected" | "final" | "static" => self.is_java,
            _ => false,
        };
        (!is_reserved).then_some(word)
    }

    /// Whether the word at `at` is looked up in what stands before it. Kotlin's `::Date` has nothing there.
    fn is_member(&self, at: usize) -> bool {
        match self.kind(at.wrapping_sub(1)) {
            Some(TokenKind::Dot) => !(self.is_java && self.keyword(at) == "import"),
            Some(TokenKind::DoubleColon) => self.is_java || !is_capitalized(self.keyword(at)),
            _ => false,
        }
    }

    /// The plain dotted name at `first`, and the token after it.
    fn dotted(&self, first: usize) -> (Vec<&'a str>, usize) {
        let mut segments = Vec::from_iter(self.name(first));
        let mut next = first + segments.len();
        while !segments.is_empty()
            && self.kind(next) == Some(TokenKind::Dot)
            && let Some(name) = self.name(next + 1)
        {
            segments.push(name);
            next += 2;
        }
        (segments, next)
    }

    /// Skips what Java lets stand between a dot and a name: `java.util.@NonNull List`, `List.<String>of()`.
    fn skip_interlude(&self, mut at: usize) -> usize {
        if self.is_java && self.kind(at) == Some(TokenKind::Symbol(b'<')) {
            return self.skip_brackets(at, b'<', b'>');
        }
        let limit = at + MAX_LOOKAHEAD;
        while self.is_java && at < limit && self.kind(at) == Some(TokenKind::Symbol(b'@')) {
            at = self.dotted(at + 1).1;
            if self.kind(at) == Some(TokenKind::Symbol(b'(')) {
                at = self.skip_brackets(at, b'(', b')');
            }
        }
        at
    }

    /// The token after the bracket that closes the one at `at`, or `at` if none is near.
    fn skip_brackets(&self, at: usize, open: u8, close: u8) -> usize {
        let mut depth = 0;
        let closing = self.all[at..].iter().take(MAX_LOOKAHEAD).position(|token| {
            depth +=
                i32::from(token.kind == TokenKind::Symbol(open)) - i32::from(token.kind == TokenKind::Symbol(close));
            depth == 0
        });
        closing.map_or(at, |closing| at + closing + 1)
    }

    fn surround_a_type(&self, first: usize, last: usize) -> bool {
        let before = first.wrapping_sub(1);
        if self.kind(before) == Some(TokenKind::Symbol(b'@')) {
            // Kotlin also has labels, as in `this@apply.total`.
            return self.is_java || !matches!(self.keyword(first.wrapping_sub(2)), "this" | "super" | "return");
        }
        if !self.is_java {
            return matches!(self.keyword(before), "is" | "as");
        }
        let is_qualifier = matches!(self.kind(last + 1), Some(TokenKind::Dot | TokenKind::DoubleColon));
        // A name on the next line may be the next statement, after one that is half-written.
        let declares = self.name(last + 1).is_some_and(|name| name != "when")
            && !self.text[self.all[last].end..self.all[last + 1].start].contains('\n');
        declares
            || matches!(self.keyword(before), "new" | "extends" | "implements" | "throws" | "instanceof")
            || (is_qualifier && self.keyword(last + 2) == "class")
            || (self.kind(last + 1) == Some(TokenKind::DoubleColon) && self.keyword(last + 2) == "new")
    }
}
