//! The comments with which a source exempts a reference from the rules: `// archhook:allow REASON`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Language, Positions, is_capitalized, jvm, rust};

pub const MARK: &str = "archhook:allow";
/// Put where a comment seems to start. It becomes a token only if that place is code.
const PROBE: &str = " X //";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exemption {
    /// Of the comment.
    pub line: usize,
    /// Empty if none is given: then it exempts nothing.
    pub reason: String,
    /// Its own line if code stands before it. Else the line below, past any `//` lines that continue it.
    pub covered_line: usize,
    /// What that line refers to or declares, which stays the same when it is reformatted.
    pub names: BTreeSet<String>,
}

/// The exemption that covers `line`.
pub fn covering(all: &[Exemption], line: usize) -> Option<&Exemption> {
    let from = &all[all.partition_point(|it| it.covered_line < line)..];
    from.iter().take_while(|it| it.covered_line == line).find(|it| !it.reason.is_empty())
}

/// In the order of the text. For a file that does not hold the mark, this costs one search.
pub fn read(path: &str, text: &str) -> Vec<Exemption> {
    let Some(language) = Language::of(path) else { return in_plain_file(path, text) };
    let candidates = candidates(text);
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut probed = text.to_owned();
    for opening in &candidates {
        probed.replace_range(opening.start..opening.start + PROBE.len(), PROBE);
    }
    let tokens = if language == Language::Rust { rust::tokens(&probed) } else { jvm::tokens(path, &probed) };
    let mut positions = Positions::new(&probed);
    let (mut comments, mut code) = (Vec::new(), Vec::new());
    for token in tokens {
        let start = token.as_ptr().addr() - probed.as_ptr().addr();
        let line = positions.advance_to(start).line;
        match candidates.binary_search_by_key(&start, |opening| opening.start + 1) {
            Ok(at) => comments.push((line, &candidates[at])),
            Err(_) => code.push((line, token)),
        }
    }
    let on = |line: usize| &code[code.partition_point(|it| it.0 < line)..code.partition_point(|it| it.0 <= line)];
    let exemption = |(line, opening): (usize, &Range<usize>)| {
        let rest = &text[opening.end..];
        let continued = || rest.lines().skip(1).take_while(|below| below.trim_start().starts_with("//")).count();
        let covered_line = if on(line).is_empty() { line + 1 + continued() } else { line };
        Exemption { line, reason: reason(rest), covered_line, names: names(on(covered_line)) }
    };
    comments.into_iter().map(exemption).collect()
}

/// Whether a file of this name can have any.
pub fn may_be_in(path: &str) -> bool {
    Language::of(path).is_some() || comment_sign(path).is_some()
}

/// Of Spring's configuration files, and of migrations.
fn comment_sign(path: &str) -> Option<&'static str> {
    match path.rsplit('/').next()?.rsplit_once('.')? {
        (stem, "properties" | "yml" | "yaml") if stem.starts_with("application") => Some("#"),
        (_, "sql") => Some("--"),
        _ => None,
    }
}

/// Only in YAML may the comment end a line, since a `#` in a properties file's value is text. In SQL it is about the file.
fn in_plain_file(path: &str, text: &str) -> Vec<Exemption> {
    let Some(sign) = comment_sign(path).filter(|_| text.contains(MARK)) else { return Vec::new() };
    let lines: Vec<&str> = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()).collect();
    let exemption = |(at, line): (usize, &&str)| {
        let (before, rest) = line.split_once(MARK)?;
        let (code, reason) = (before.trim_end().strip_suffix(sign)?, reason(rest));
        (code.is_empty() || (code.ends_with(' ') && sign == "#" && !path.ends_with("properties"))).then_some(())?;
        let covered = if code.is_empty() { at + 1 } else { at };
        let key = lines.get(covered).filter(|_| sign == "#").and_then(|line| line.split(['=', ':', ' ']).next());
        let covered_line = if key.is_some() { covered + 1 } else { 1 };
        Some(Exemption { line: at + 1, reason, covered_line, names: key.into_iter().map(str::to_owned).collect() })
    };
    let mut all: Vec<Exemption> = lines.iter().enumerate().filter_map(exemption).collect();
    all.sort_by_key(|it| it.covered_line);
    all
}

/// From each `//` to the end of the mark that follows it.
fn candidates(text: &str) -> Vec<Range<usize>> {
    let opening = |at: usize| {
        let before = text[..at].trim_end_matches([' ', '\t']).strip_suffix("//")?;
        let is_whole = !text[at + MARK.len()..].starts_with(|next: char| next.is_alphanumeric() || "_-".contains(next));
        (is_whole && !before.ends_with('/')).then_some(before.len()..at + MARK.len())
    };
    memchr::memmem::find_iter(text.as_bytes(), MARK).filter_map(opening).collect()
}

fn reason(after_mark: &str) -> String {
    let written = after_mark.split(['\n', '\r']).next().unwrap_or_default().trim_start_matches(':');
    let words: Vec<&str> = written.split_whitespace().collect();
    if written.contains(char::is_alphanumeric) { words.join(" ") } else { String::new() }
}

/// Types, the parts of dotted names, and what is called. Where there are none, every word.
fn names(code: &[(usize, &str)]) -> BTreeSet<String> {
    let token = |at: usize| code.get(at).map_or("", |(_, token)| token);
    let is_link = |token: &str| matches!(token, "." | "::" | ":");
    let words = || (0..code.len()).filter(|at| token(*at).starts_with(|c: char| c.is_alphabetic() || "_*".contains(c)));
    let is_name = |&at: &usize| {
        is_capitalized(token(at))
            || is_link(token(at.wrapping_sub(1)))
            || is_link(token(at + 1))
            || token(at + 1) == "("
    };
    let has_names = words().any(|at| is_name(&at));
    words().filter(|at| !has_names || is_name(at)).map(|at| token(at).to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(path: &str, text: &str) -> Vec<usize> {
        let all = read(path, text);
        (1..10).filter(|line| covering(&all, *line).is_some()).collect()
    }

    #[test]
    fn a_comment_covers_the_code_before_it_or_else_the_line_below() {
        for path in ["A.java", "A.kt", "a.rs"] {
            for (text, lines) in [
                ("// archhook:allow it's \"old\na.B;\na.C;", &[2][..]),
                ("a.B; //archhook:allow: old\na.C;", &[1]),
                ("\u{feff}  // archhook:allow old\r\n  // and wrapped\r\na.B;\r\n", &[3]),
                ("// archhook:allow old\n\na.B;", &[2]),
                ("// archhook:allow \r\na.B; // archhook:allow - \n// archhook:allowed old\na.C;", &[]),
            ] {
                assert_eq!(covered(path, text), lines, "{path}: {text}");
            }
        }
    }

    #[test]
    fn only_a_real_line_comment_counts() {
        for (path, text) in [
            ("A.java", "String s = \"// archhook:allow x\"; a.B b;"),
            ("A.java", "String s = \"\"\"\n// archhook:allow x\n\"\"\"; a.B b;"),
            ("A.java", "/*\n// archhook:allow x\n*/ a.B b;"),
            ("A.java", "// write // archhook:allow x\n/// archhook:allow x\na.B b;"),
            ("A.kt", "/* /* */\n// archhook:allow x\n*/ val s = \"${a}// archhook:allow x\""),
            ("a.rs", "//! `// archhook:allow x`\nconst S: &str = r#\"\n// archhook:allow x\n\"#;"),
            ("a.md", "// archhook:allow x\na.B"),
        ] {
            assert_eq!(read(path, text), [], "{text}");
        }
    }

    #[test]
    fn the_names_outlast_a_new_layout_and_a_renamed_variable() {
        let one = |text: &str| read("A.java", text).remove(0);
        let (old, new) = (one("a.B b; // archhook:allow  so old"), one("// archhook:allow so old\r\nfinal a . B c;"));
        assert_eq!((&old.reason, &old.names), (&new.reason, &new.names));
        assert_eq!(Vec::from_iter(old.names), ["B", "a"]);
    }
}
