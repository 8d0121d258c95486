//! Recognises a file under a new name without git, by short hashes of its longest statements.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::workspace::store::digest;

const MARKS: usize = 8;
const MARK_LEN: usize = 4;

/// Unrelated files share a licence and their imports, and a move changes the package.
const COMMENTS: [&str; 3] = ["//", "/*", "*"];
const HEADERS: [&str; 3] = ["package ", "import ", "use "];

pub fn of(path: &str, text: &str) -> String {
    let mut statements = statements(path, text);
    statements.sort_by_key(|statement| Reverse(statement.len()));
    statements.iter().take(MARKS).map(|statement| mark(statement)).collect()
}

/// How much of `fingerprint` is still in the file, in percent.
pub fn likeness(fingerprint: &str, path: &str, text: &str) -> usize {
    let present: HashSet<_> = statements(path, text).iter().map(|statement| mark(statement).into_bytes()).collect();
    let marks = fingerprint.as_bytes().chunks(MARK_LEN);
    let total = marks.len().max(1);
    marks.filter(|mark| present.contains(*mark)).count() * 100 / total
}

/// Without spaces, and without the file's own name, which a rename changes throughout.
fn statements(path: &str, text: &str) -> Vec<String> {
    let stem = stem(path);
    let opens_with = |code: &str, starts: &[&str]| starts.iter().any(|start| code.trim_start().starts_with(start));
    let lines = text.lines().filter(|line| !opens_with(line, &COMMENTS));
    let pieces = lines.flat_map(|line| line.split([';', '{', '}'])).filter(|piece| !opens_with(piece, &HEADERS));
    let words = |piece: &str| -> String {
        piece.split(|c: char| !c.is_alphanumeric()).map(|word| if word == stem { "_" } else { word }).collect()
    };
    let mut statements: Vec<String> = pieces.map(words).filter(|statement| !statement.is_empty()).collect();
    statements.sort_unstable();
    statements.dedup();
    statements
}

fn mark(statement: &str) -> String {
    digest(statement.as_bytes())[..MARK_LEN].to_owned()
}

/// Without the extension, so that a class converted to Kotlin is still the same file.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}
