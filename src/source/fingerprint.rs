//! Recognises a file under a new name without git, by short hashes of its longest statements.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::workspace::store::digest;

const MARKS: usize = 8;
const MARK_LEN: usize = 4;

/// Unrelated files share a licence and their imports, and a move changes the package.
const COMMENTS: [&str; 3] = ["//", "/*", "*"];
const HEADERS: [&str; 3] = ["package ", "import ", "use "];

/// How like a vanished file a new one must be to count as that file renamed, in percent.
pub const RENAMED: usize = 50;
/// Among files that share a trait, each is compared with about this many.
const NEIGHBOURS: usize = 16;

/// A file as a rename would show it.
pub struct Traits<'a> {
    pub path: &'a str,
    /// The forbidden names that it uses, sorted.
    names: Vec<&'a str>,
    pub fingerprint: String,
    /// Of all its statements, or for a file that is gone, of those in its fingerprint.
    marks: HashSet<String>,
}

impl<'a> Traits<'a> {
    pub fn of_text(path: &'a str, text: &str, mut names: Vec<&'a str>) -> Self {
        let mut statements = statements(path, text);
        statements.sort_by_key(|statement| Reverse(statement.len()));
        let marks: Vec<String> = statements.iter().map(|statement| mark(statement)).collect();
        names.sort_unstable();
        Self { path, names, fingerprint: marks[..marks.len().min(MARKS)].concat(), marks: marks.into_iter().collect() }
    }

    pub fn of_fingerprint(path: &'a str, fingerprint: &str, names: Vec<&'a str>) -> Self {
        Self {
            path,
            names,
            fingerprint: fingerprint.to_owned(),
            marks: marks_in(fingerprint).map(Into::into).collect(),
        }
    }

    /// How much of `fingerprint` is still in this file, in percent.
    pub fn likeness(&self, fingerprint: &str) -> usize {
        let present = marks_in(fingerprint).filter(|mark| self.marks.contains(*mark)).count();
        present * 100 / fingerprint.len().div_ceil(MARK_LEN).max(1)
    }

    pub fn statements(&self) -> usize {
        self.marks.len()
    }

    fn content(&self) -> String {
        format!("{} {}", self.fingerprint, self.names.join(" "))
    }
}

fn marks_in(fingerprint: &str) -> impl Iterator<Item = &str> {
    (0..fingerprint.len()).step_by(MARK_LEN).filter_map(|at| fingerprint.get(at..at + MARK_LEN))
}

/// What two files must have in common to be compared at all. The surest comes first.
const CLUES: [fn(&Traits<'_>) -> Vec<String>; 4] = [
    |file| vec![format!("{} {}", stem(file.path), file.content())],
    |file| vec![stem(file.path).to_owned(), format!("{} {}", stem(file.path), file.names.join(" "))],
    |file| vec![file.content()],
    |file| file.marks.iter().cloned().chain(file.names.iter().map(|name| (*name).to_owned())).collect(),
];

/// For each file of `new`, the index of the one of `gone` that it was: each once, the likest first.
/// `shared` counts the violations of a new file that a gone file's entries accept.
pub fn pair(new: &[Traits<'_>], gone: &[Traits<'_>], shared: impl Fn(usize, usize) -> usize) -> Vec<Option<usize>> {
    let (mut former, mut is_taken) = (vec![None; new.len()], vec![false; gone.len()]);
    for clues in CLUES {
        let mut groups: HashMap<String, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for old in (0..gone.len()).filter(|old| !is_taken[*old]) {
            clues(&gone[old]).into_iter().for_each(|clue| groups.entry(clue).or_default().1.push(old));
        }
        for file in (0..new.len()).filter(|file| former[*file].is_none()) {
            for clue in clues(&new[file]) {
                if let Some((files, _)) = groups.get_mut(&clue) {
                    files.push(file);
                }
            }
        }
        let mut pairs = Vec::new();
        for (file, old) in candidates(groups.values()) {
            let same_name = stem(new[file].path) == stem(gone[old].path);
            let likeness = new[file].likeness(&gone[old].fingerprint);
            let shared = if same_name || likeness >= RENAMED { shared(file, old) } else { 0 };
            if shared > 0 {
                pairs.push((Reverse((same_name, likeness, shared)), new[file].path, old, file));
            }
        }
        pairs.sort_unstable();
        for (.., old, file) in pairs {
            if former[file].is_none() && !is_taken[old] {
                (former[file], is_taken[old]) = (Some(old), true);
            }
        }
    }
    former
}

/// Comparing all with all takes minutes when a tree moves. Such a move keeps the order of the paths, so in a large
/// group only files of about the same rank meet.
fn candidates<'g>(groups: impl Iterator<Item = &'g (Vec<usize>, Vec<usize>)>) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (new, gone) in groups {
        let is_small = new.len().min(gone.len()) <= NEIGHBOURS;
        for (rank, file) in new.iter().enumerate() {
            let centre = rank * gone.len() / new.len();
            let near =
                if is_small { 0..gone.len() } else { centre.saturating_sub(NEIGHBOURS / 2)..centre + NEIGHBOURS / 2 };
            pairs.extend(near.filter_map(|at| Some((*file, *gone.get(at)?))));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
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
