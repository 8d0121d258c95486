//! References in Rust: `use` trees, and paths wherever they stand. Working on tokens covers macro arguments,
//! and files that do not parse yet.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use syn::UseTree;

use super::is_capitalized;
use super::{Evidence, Found, Mention, TooComplex};

pub const MAX_DEPTH: usize = 128;
pub const MAX_REPAIRS: usize = 64;

const PRIMITIVES: [&str; 17] = [
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128",
    "usize",
];

/// The module that Cargo's usual layout puts at `path`.
pub fn module_of(path: &str) -> String {
    let file = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let folders: Vec<&str> = file.split('/').collect();
    let inside = match folders.iter().rposition(|folder| *folder == "src").map(|src| &folders[src + 1..]) {
        Some(["bin", _, inside @ ..] | inside) => inside,
        None => match folders.iter().position(|folder| matches!(*folder, "tests" | "benches" | "examples")) {
            Some(targets) => folders.get(targets + 2..).unwrap_or_default(),
            None => &[],
        },
    };
    let modules = match inside {
        ["lib" | "main"] => &[],
        [modules @ .., "mod"] | modules => modules,
    };
    [&["crate"], modules].concat().join("::")
}

/// A path as it is written.
struct Path {
    /// The index of the module that it stands in.
    module: usize,
    segments: Vec<String>,
    span: Range<usize>,
    is_use: bool,
}

#[derive(Default)]
struct Module {
    path: Vec<String>,
    /// What the names that `use` and `mod` bring in stand for, as written. Nothing, for a type declared here.
    names: HashMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
}

#[derive(Default)]
struct Outline {
    modules: Vec<Module>,
    paths: Vec<Path>,
    types: Vec<String>,
}

pub fn find<T>(text: &str, module: &str, mut judge: impl FnMut(Mention) -> Option<T>) -> Result<Found<T>, TooComplex> {
    let mut outline = Outline::default();
    outline.modules.push(Module { path: module.split("::").map(str::to_owned).collect(), ..Module::default() });
    let read = tokenize(text).and_then(|tokens| outline.read(tokens, 0, 0));
    // Otherwise the thread keeps the text of every file it has seen.
    proc_macro2::extra::invalidate_current_thread_spans();
    read?;

    let mut picked = Vec::new();
    for path in &outline.paths {
        for (segments, evidence) in outline.modules[path.module].readings(path) {
            let package_len =
                segments.iter().take_while(|segment| **segment != "*" && !is_capitalized(segment)).count();
            let name_len = if path.is_use { segments.len() } else { segments.len().min(package_len + 1) };
            let verdict = judge(Mention { segments: &segments, package_len, name_len, evidence });
            picked.extend(verdict.map(|verdict| (path.span.clone(), verdict)));
        }
    }
    Ok(Found { picked, types: outline.types })
}

/// The words, literals and punctuation, without comments and closing brackets. None for a text past the limits.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut open: Vec<_> = tokenize(text).into_iter().map(TokenStream::into_iter).collect();
    while let Some(level) = open.last_mut() {
        match level.next() {
            Some(TokenTree::Group(group)) => {
                spans.push(group.span_open().byte_range());
                open.push(group.stream().into_iter());
            }
            Some(token) => spans.push(token.span().byte_range()),
            None => drop(open.pop()),
        }
    }
    proc_macro2::extra::invalidate_current_thread_spans();
    // The tokens that stand for a doc comment all lie within it.
    spans.dedup_by(|next, last| next.start < last.end);
    spans.into_iter().filter_map(|span| text.get(span)).collect()
}

/// Blanks out one unmatched bracket or quote after another, until the text has tokens.
fn tokenize(text: &str) -> Result<TokenStream, TooComplex> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..=MAX_REPAIRS {
        let start = match text.parse::<TokenStream>() {
            Ok(tokens) => return Ok(tokens),
            Err(error) => text.floor_char_boundary(error.span().byte_range().start),
        };
        let end = if text[start..].starts_with("/*") { text.len() } else { text.ceil_char_boundary(start + 1) };
        text.to_mut().replace_range(start..end, &" ".repeat(end - start));
    }
    Err(TooComplex::RustUnbalanced)
}

impl Module {
    /// The full names that `path` may stand for.
    fn readings<'a>(&'a self, path: &'a Path) -> Vec<(Vec<&'a str>, Evidence)> {
        let written = &path.segments;
        let Some((head, rest)) = written.split_first() else { return Vec::new() };
        let below = |owner: &'a [String], rest: &'a [String]| {
            let mut full = self.absolute(owner);
            let supplied = full.len();
            full.extend(rest.iter().map(String::as_str));
            (full, supplied)
        };
        if matches!(head.as_str(), "crate" | "self" | "super") {
            return vec![(self.absolute(written), Evidence::Written)];
        }
        if let Some(target) = self.names.get(head).filter(|target| target.first() != Some(head)) {
            if target.is_empty() {
                return Vec::new();
            }
            let (full, supplied) = below(target, rest);
            let is_child_module = target.len() == 2 && target[0] == "self";
            return vec![(full, if is_child_module { Evidence::Written } else { Evidence::Imported(supplied) })];
        }
        let guesses = self.globs.iter().map(|glob| below(glob, written));
        let mut readings: Vec<_> = guesses.map(|(full, supplied)| (full, Evidence::Guessed(supplied))).collect();
        if !is_capitalized(head) && !PRIMITIVES.contains(&head.as_str()) && (path.is_use || !rest.is_empty()) {
            readings.push((self.absolute(written), Evidence::Written));
        }
        readings
    }

    fn absolute<'a>(&'a self, written: &'a [String]) -> Vec<&'a str> {
        let relative = written.iter().take_while(|segment| matches!(segment.as_str(), "self" | "super")).count();
        let up = written[..relative].iter().filter(|segment| *segment == "super").count();
        let base = if relative == 0 { &[] } else { &self.path[..self.path.len().saturating_sub(up).max(1)] };
        base.iter().chain(&written[relative..]).map(String::as_str).collect()
    }
}

impl Outline {
    fn read(&mut self, stream: TokenStream, module: usize, depth: usize) -> Result<(), TooComplex> {
        if depth > MAX_DEPTH {
            return Err(TooComplex::RustNesting);
        }
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut at = 0;
        while at < tokens.len() {
            at += match &tokens[at..] {
                [TokenTree::Ident(word), TokenTree::Ident(name), rest @ ..] if word == "mod" => {
                    self.modules[module].names.insert(spelled(name), vec!["self".to_owned(), spelled(name)]);
                    if let Some(TokenTree::Group(body)) = rest.first() {
                        let path = [self.modules[module].path.as_slice(), &[spelled(name)]].concat();
                        self.modules.push(Module { path, ..Module::default() });
                        self.read(body.stream(), self.modules.len() - 1, depth + 1)?;
                    }
                    2 + usize::from(!rest.is_empty())
                }
                [TokenTree::Ident(word), TokenTree::Ident(name), ..] if declares_type(word) => {
                    self.types.extend((depth == 0).then(|| spelled(name)));
                    self.modules[module].names.insert(spelled(name), Vec::new());
                    2
                }
                [TokenTree::Ident(word), rest @ ..] if word == "use" => 1 + self.read_use(rest, module)?,
                [TokenTree::Ident(word), TokenTree::Ident(second), rest @ ..]
                    if word == "extern" && second == "crate" =>
                {
                    2 + self.read_use(rest, module)?
                }
                [TokenTree::Ident(_), ..] => self.read_path(&tokens, at, module),
                [TokenTree::Group(group), ..] => {
                    self.read(group.stream(), module, depth + 1)?;
                    1
                }
                _ => 1,
            };
        }
        Ok(())
    }

    /// Returns how many tokens the path at `first` takes.
    fn read_path(&mut self, tokens: &[TokenTree], first: usize, module: usize) -> usize {
        let mut last = first;
        while is_separator(&tokens[last + 1..])
            && !is_keyword(&tokens[last])
            && matches!(tokens.get(last + 3), Some(TokenTree::Ident(_)))
        {
            last += 3;
        }
        let is_associated = first >= 3
            && is_separator(&tokens[first - 2..])
            && is_punct(&tokens[first - 3], '>')
            && !(first >= 4 && (is_punct(&tokens[first - 4], '-') || is_punct(&tokens[first - 4], '=')));
        let words = tokens[first..=last].iter().filter_map(|token| match token {
            TokenTree::Ident(word) => Some(spelled(word)),
            _ => None,
        });
        let segments: Vec<String> = words.collect();
        if !is_associated && (segments.len() > 1 || is_capitalized(&segments[0])) {
            let span = tokens[first].span().byte_range().start..tokens[last].span().byte_range().end;
            self.paths.push(Path { module, segments, span, is_use: false });
        }
        last + 1 - first
    }

    /// Returns how many tokens the tree takes: none if it is no tree, so that they are read as paths.
    fn read_use(&mut self, tokens: &[TokenTree], module: usize) -> Result<usize, TooComplex> {
        let skipped = if is_separator(tokens) { 2 } else { 0 };
        let in_tree = |token: &&TokenTree| match token {
            TokenTree::Ident(word) => word != "use",
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            _ => is_punct(token, ':') || is_punct(token, '*'),
        };
        let tree: Vec<TokenTree> = tokens[skipped..].iter().take_while(in_tree).cloned().collect();
        let len = skipped + tree.len();
        check_use_depth(tree.iter().cloned(), 0)?;
        let Ok(tree) = syn::parse2::<UseTree>(tree.into_iter().collect()) else { return Ok(0) };
        self.add_use(&tree, &[], None, module);
        Ok(len)
    }

    /// `start` is where the branch began, in the innermost braces.
    fn add_use(&mut self, tree: &UseTree, prefix: &[String], start: Option<usize>, module: usize) {
        let (word, span, alias) = match tree {
            UseTree::Path(path) => {
                let start = start.unwrap_or(path.ident.span().byte_range().start);
                return self.add_use(&path.tree, &[prefix, &[spelled(&path.ident)]].concat(), Some(start), module);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(item, prefix, None, module));
            }
            UseTree::Name(name) => (spelled(&name.ident), name.ident.span(), None),
            UseTree::Rename(rename) => (spelled(&rename.ident), rename.ident.span(), Some(spelled(&rename.rename))),
            UseTree::Glob(glob) => ("*".to_owned(), glob.star_token.spans[0], None),
        };
        let mut segments = prefix.to_vec();
        if word == "*" {
            self.modules[module].globs.push(segments.clone());
        }
        if word != "self" || prefix.is_empty() {
            segments.push(word);
        }
        if let Some(name) = alias.or_else(|| segments.last().cloned()).filter(|name| name != "*") {
            self.modules[module].names.insert(name, segments.clone());
        }
        let span = span.byte_range();
        self.paths.push(Path { module, segments, span: start.unwrap_or(span.start)..span.end, is_use: true });
    }
}

/// `syn` recurses once for each segment and each brace of a `use` tree.
fn check_use_depth(tokens: impl Iterator<Item = TokenTree>, outer: usize) -> Result<(), TooComplex> {
    let mut depth = outer;
    for token in tokens {
        match token {
            _ if depth > MAX_DEPTH => return Err(TooComplex::RustNesting),
            TokenTree::Group(group) => check_use_depth(group.stream().into_iter(), depth + 1)?,
            TokenTree::Ident(_) => depth += 1,
            _ if is_punct(&token, ',') => depth = outer,
            _ => {}
        }
    }
    Ok(())
}

fn spelled(word: &Ident) -> String {
    word.to_string().trim_start_matches("r#").to_owned()
}

fn declares_type(word: &Ident) -> bool {
    ["struct", "enum", "trait", "type", "union"].iter().any(|keyword| word == keyword)
}

/// The keywords that can stand before a path that starts with `::`.
fn is_keyword(token: &TokenTree) -> bool {
    const KEYWORDS: [&str; 11] = ["as", "dyn", "for", "if", "impl", "in", "let", "match", "mut", "return", "where"];
    matches!(token, TokenTree::Ident(word) if KEYWORDS.iter().any(|keyword| word == keyword))
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), second, ..]
        if first.as_char() == ':' && first.spacing() == Spacing::Joint && is_punct(second, ':'))
}
