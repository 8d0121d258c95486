//! A file's summary. Its references come from the tokens, and its declarations from a syntax tree.

mod java;
mod kotlin;
mod skeleton;

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::File;
use super::lexer::{Lexer, Token, TokenKind};
use super::outline::{self, ImportKind, Outline};
use super::scope::parse;
use crate::source::summary::{Import, Summary, Words};
use crate::source::{Language, is_capitalized};
use crate::workspace::store::short_digest;

/// Generated code aside, no source is larger. Such a file is taken as one that does not parse.
const LARGEST_SKELETON: usize = 2 << 20;
/// No real type nests deeper, and the stack is finite.
const DEEPEST: usize = 32;

impl File<'_> {
    pub fn summary(&self) -> Summary {
        let text = self.text();
        let tokens: Vec<Token> = Lexer::new(text, self.language).collect();
        let outline = Outline::read(text, &tokens, self.language);
        let mut summary = Summary {
            package: self.package(),
            imports: outline.imports.iter().map(import).collect(),
            top_level: outline.types.iter().map(|name| (*name).to_owned()).collect(),
            words: words(text, &tokens, self.language),
            qualified: qualified(text, &tokens, &outline, self.language),
            is_broken: true,
            ..Summary::default()
        };
        let skeleton = skeleton::of(text, &tokens, self.language);
        summary.outline = short_digest(&skeleton.split_whitespace().collect::<String>());
        if skeleton.len() <= LARGEST_SKELETON
            && let Ok(tree) = parse(&skeleton, self.language)
        {
            summary.is_broken = tree.root_node().has_error() || !outline.unclosed.is_empty();
            let read = if self.language == Language::Java { java::read } else { kotlin::read };
            read(tree.root_node(), &skeleton, &mut summary);
        }
        summary
    }
}

fn import(written: &outline::Import<'_>) -> Import {
    let owner = written.segments.strip_suffix(&["*"]);
    Import {
        name: owner.unwrap_or(&written.segments).join("."),
        is_wildcard: owner.is_some(),
        is_static: written.kind == ImportKind::Static,
        alias: written.alias.map(str::to_owned),
    }
}

fn words(text: &str, tokens: &[Token], language: Language) -> Words {
    let mut words = HashSet::with_capacity(256);
    for token in tokens {
        let written = text.get(token.start..token.end).unwrap_or_default();
        match token.kind {
            TokenKind::Word | TokenKind::Quoted => _ = words.insert(written),
            // A template without braces, as in "$total".
            TokenKind::Literal if language == Language::Kotlin => {
                words.extend(written.split('$').skip(1).filter_map(|rest| rest.split(|c| !is_in_name(c)).next()));
            }
            _ => {}
        }
    }
    Words::of(words)
}

fn qualified(text: &str, tokens: &[Token], outline: &Outline<'_>, language: Language) -> Vec<String> {
    let chains = outline.chains.iter().map(|chain| outline.words(chain));
    let is_qualified = |words: &&[&str]| {
        // Kotlin's functions have full names too.
        let may_be_function = language == Language::Kotlin && words.len() > 2;
        !is_capitalized(words[0]) && (may_be_function || words.iter().any(|word| is_capitalized(word)))
    };
    let in_code = chains.filter(is_qualified).map(|words| words.join("."));
    let literals = tokens.iter().filter(|token| token.kind == TokenKind::Literal);
    let in_strings = literals.flat_map(|token| class_names(text.get(token.start..token.end).unwrap_or_default()));
    in_code.chain(in_strings.map(str::to_owned)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// What looks like `com.acme.Order` in any text.
pub fn class_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| letter != '.' && !is_in_name(letter)).filter_map(|run| {
        let class = run.match_indices('.').map(|(dot, _)| dot + 1).find(|at| is_capitalized(&run[*at..]))?;
        let is_package = run.starts_with(char::is_lowercase) && !run[..class].contains(char::is_uppercase);
        is_package.then(|| &run[..run[class..].find('.').map_or(run.len(), |end| class + end)])
    })
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.named_children(&mut node.walk()).find(|child| child.kind() == kind)
}

pub fn written<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

pub fn lines(node: Node<'_>) -> RangeInclusive<u32> {
    let line = |row: usize| u32::try_from(row + 1).unwrap_or(u32::MAX);
    line(node.start_position().row)..=line(node.end_position().row)
}

fn nested(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}

#[cfg(test)]
mod tests;
