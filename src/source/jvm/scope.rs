//! What only the syntax tree can tell: where a name is declared, how far that reaches, and whether a type or a
//! value stands at a place. A part that does not parse decides nothing.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::outline::{Chain, Outline};
use super::resolve::Reading;
use super::{java, kotlin};
use crate::source::{Language, TooComplex};

pub const MAX_PARSE_SECONDS: u64 = 10;

/// A Kotlin lambda declares it without a word.
pub const IMPLICIT_PARAMETER: &str = "it";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Value,
    Type,
    Function,
}

/// What a word is doing at its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    /// It is declared here, for these bytes.
    Declares(Namespace, Range<usize>),
    /// A label, or the name of an argument.
    Label,
    Type,
    Expression,
    Unknown,
}

pub struct Scopes<'a> {
    is_java: bool,
    /// By the offset of the word.
    roles: HashMap<usize, Role>,
    /// For each name and namespace, sorted ranges that do not touch.
    reach: HashMap<&'a str, [Vec<Range<usize>>; 3]>,
}

impl<'a> Scopes<'a> {
    /// Learns about `names`, and nothing else.
    pub fn read(
        text: &str,
        language: Language,
        outline: &Outline<'a>,
        names: &HashSet<&str>,
    ) -> Result<Self, TooComplex> {
        let chains = outline.chains.iter().filter(|chain| names.contains(outline.head(chain)));
        let watched: Vec<&Chain> = chains.collect();
        let mut scopes = Self { is_java: language == Language::Java, roles: HashMap::new(), reach: HashMap::new() };
        let tree = parse(&repaired(text, &outline.unclosed), language)?;
        let mut cursor = tree.walk();
        // From the root down to the parent of the cursor's node.
        let mut ancestors: Vec<Node> = Vec::new();
        let mut pending = watched.into_iter().peekable();
        'walk: while let Some(chain) = pending.peek() {
            let node = cursor.node();
            if node.end_byte() > chain.span.start {
                if node.kind() == "lambda_literal" && kotlin::has_implicit_parameter(node) {
                    scopes.declare(IMPLICIT_PARAMETER, Namespace::Value, node.byte_range());
                }
                // Kotlin's soft keywords, such as `data`, are names with a child.
                let is_name = matches!(node.kind(), "identifier" | "simple_identifier" | "type_identifier");
                if !is_name && cursor.goto_first_child() {
                    ancestors.push(node);
                    continue;
                }
                let role = if scopes.is_java {
                    java::role(node, cursor.field_name(), &ancestors)
                } else {
                    kotlin::role(node, &ancestors)
                };
                scopes.note(outline.head(chain), chain, role);
                pending.next();
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'walk;
                }
                ancestors.pop();
            }
        }
        scopes.reach.values_mut().flatten().for_each(merge);
        Ok(scopes)
    }

    fn note(&mut self, name: &'a str, chain: &Chain, role: Role) {
        let role = match role {
            // Recovery from an error can make a declaration of `a` in `a.b`.
            Role::Declares(..) | Role::Label if !chain.is_single() => Role::Unknown,
            role => role,
        };
        if let Role::Declares(namespace, range) = &role {
            self.declare(name, *namespace, range.clone());
        }
        self.roles.insert(chain.span.start, role);
    }

    fn declare(&mut self, name: &'a str, namespace: Namespace, range: Range<usize>) {
        self.reach.entry(name).or_default()[namespace as usize].push(range);
    }

    /// Whether the chain, whose first word is `head`, can be read that way.
    pub fn confirms(&self, head: &str, chain: &Chain, reading: Reading) -> bool {
        let at = chain.span.start;
        let is_hidden_by = |namespace: Namespace| {
            self.reach.get(head).is_some_and(|reach| {
                let ranges = &reach[namespace as usize];
                ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at))
            })
        };
        let role = self.roles.get(&at).unwrap_or(&Role::Unknown);
        let stands_alone = chain.is_single() && !chain.is_qualifier;
        match role {
            Role::Declares(..) | Role::Label => false,
            _ if is_hidden_by(Namespace::Type) => false,
            _ if chain.is_type || *role == Role::Type => true,
            Role::Expression if stands_alone && reading == Reading::Type => false,
            _ if stands_alone && chain.is_call => {
                !is_hidden_by(Namespace::Function) && (self.is_java || !is_hidden_by(Namespace::Value))
            }
            _ => !is_hidden_by(Namespace::Value),
        }
    }
}

fn merge(ranges: &mut Vec<Range<usize>>) {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

/// The text with the same offsets, less two things that cost the tree its scopes: undecodable bytes in names,
/// and a missing end.
fn repaired(text: &str, unclosed: &[u8]) -> String {
    let mut text = text.replace(char::REPLACEMENT_CHARACTER, "xxx") + "\n";
    text.extend(unclosed.iter().rev().map(|bracket| if *bracket == b'(' { ")" } else { ";}" }));
    text
}

pub fn parse(text: &str, language: Language) -> Result<Tree, TooComplex> {
    let grammar =
        if language == Language::Java { tree_sitter_java_orchard::LANGUAGE } else { tree_sitter_kotlin_sg::LANGUAGE };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).expect("the grammar is built for this tree-sitter");
    let deadline = Instant::now() + Duration::from_secs(MAX_PARSE_SECONDS);
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options)).ok_or(TooComplex::ParseTime)
}

/// How far a declaration reaches: through the nearest ancestor of a kind in `whole`, or from the word to the
/// end of the nearest in `onward`.
pub fn reach(word: Node, ancestors: &[Node], whole: &[&str], onward: &[&str]) -> Range<usize> {
    let scope = ancestors.iter().rev().find(|node| whole.contains(&node.kind()) || onward.contains(&node.kind()));
    match scope {
        Some(scope) if whole.contains(&scope.kind()) => scope.byte_range(),
        Some(scope) => word.start_byte()..scope.end_byte(),
        None => 0..usize::MAX,
    }
}
