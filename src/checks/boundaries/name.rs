//! The dotted patterns of a rule: its name, and a selector that goes by package.

use crate::source::is_capitalized;

pub const MODULE: &str = "{module}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part<'a> {
    Word(&'a str),
    /// `*Controller`: a type whose name ends so.
    Ending(&'a str),
    /// `*`: one package segment.
    One,
    /// `..`: any number of segments.
    Gap,
}

/// Why `pattern` cannot be read. This runs for every rule on every write, so it allocates nothing.
pub fn fault(pattern: &str) -> Option<String> {
    if pattern.is_empty() {
        return Some("the name is missing".to_owned());
    }
    let bytes = pattern.as_bytes();
    let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b'.' | b':'));
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'`' => 1,
            b'.' if bytes[at..].starts_with(b"...") => return Some(format!("`{pattern}` has three dots in a row")),
            b'.' if at == 0 && !pattern.starts_with("..") => return Some(format!("`{pattern}` starts with one dot")),
            b'.' => 1,
            b':' if at > 0 && bytes[at..].starts_with(b"::") => 2,
            b'*' if is_edge(bytes[..at].last()) && is_edge(bytes.get(at + 1)) => 1,
            b'*' if is_edge(bytes[..at].last()) && is_capitalized(&pattern[at + 1..]) => 1,
            b'*' => return Some(format!("`*` stands for a whole segment, and in `{pattern}` it is part of one")),
            b'{' if bytes[at..].starts_with(MODULE.as_bytes()) => MODULE.len(),
            b'{' => return Some(format!("`{pattern}` has a placeholder other than `{MODULE}`")),
            _ => match pattern[at..].chars().next()? {
                letter if letter.is_alphanumeric() => letter.len_utf8(),
                space if space.is_whitespace() => {
                    return Some(format!("`{pattern}` holds a space; a reason goes after a second `|`"));
                }
                other => return Some(format!("`{pattern}` holds `{}`, which no name can", other.escape_debug())),
            },
        };
    }
    None
}

pub fn parts(pattern: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for (index, run) in pattern.split("..").enumerate() {
        if index > 0 {
            parts.push(Part::Gap);
        }
        let segments = run.split(['.', ':']).map(|segment| segment.trim_matches('`')).filter(|s| !s.is_empty());
        parts.extend(segments.map(|segment| match segment.strip_prefix('*') {
            Some("") => Part::One,
            Some(ending) => Part::Ending(ending),
            None => Part::Word(segment),
        }));
    }
    parts
}

/// What a rule bans or allows: a name and all below it. Without parts, everything.
#[derive(Debug, Clone)]
pub struct Name<'a>(Vec<Part<'a>>);

impl<'a> Name<'a> {
    pub fn new(pattern: &'a str) -> Self {
        let mut parts = if pattern == "*" { Vec::new() } else { parts(pattern) };
        parts.pop_if(|part| *part == Part::Gap);
        Self(parts)
    }

    pub fn parts(&self) -> &[Part<'a>] {
        &self.0
    }

    /// A word that is written somewhere in any Java or Kotlin file that refers to this name.
    pub fn last_word(&self) -> Option<&'a str> {
        self.0
            .iter()
            .rev()
            .find_map(|part| if let Part::Word(word) | Part::Ending(word) = part { Some(*word) } else { None })
    }

    pub fn has_ending(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Ending(_)))
    }

    pub fn starts_with_word(&self) -> bool {
        matches!(self.0.first(), Some(Part::Word(_)))
    }

    /// If this covers `segments`, of which the first `package_len` are the package: how many it spells out.
    pub fn depth_in(&self, segments: &[&str], package_len: usize) -> Option<usize> {
        let fits = |run: &[Part], start: usize| {
            start + run.len() <= segments.len()
                && run.iter().zip(start..).all(|(part, at)| match part {
                    Part::Word(word) => *word == segments[at],
                    Part::Ending(ending) => at == package_len && segments[at].ends_with(ending),
                    _ => at < package_len,
                })
        };
        let mut runs = self.0.split(|part| *part == Part::Gap);
        let first = runs.next().filter(|first| fits(first, 0))?;
        runs.try_fold(first.len(), |depth, run| {
            // `..internal` means a package, not a field that happens to have that name.
            let seeks_type = matches!(run.first(), Some(Part::Word(word)) if is_capitalized(word))
                || matches!(run.first(), Some(Part::Ending(_)));
            let end = if seeks_type { segments.len() } else { package_len };
            (depth..end).find(|&start| fits(run, start)).map(|start| start + run.len())
        })
    }

    /// Whether this name begins with `ban`. None begins with a lone `*`, or any `!` would open every closed layer.
    pub fn begins_with(&self, ban: &Self) -> bool {
        let segments: Vec<&str> = self
            .0
            .iter()
            .map(|part| if let Part::Word(word) | Part::Ending(word) = part { word } else { "*" })
            .collect();
        let package_len = segments.iter().take_while(|segment| !is_capitalized(segment)).count();
        if ban.0.is_empty() { self.0.is_empty() } else { ban.depth_in(&segments, package_len).is_some() }
    }
}

/// False only if no name lies under both patterns, whatever `{module}` stands for.
pub fn may_overlap(a: &[Part], b: &[Part]) -> bool {
    a.iter().zip(b).take_while(|(a, b)| **a != Part::Gap && **b != Part::Gap).all(|pair| match pair {
        (Part::Word(a), Part::Word(b)) => a == b || a.contains(MODULE) || b.contains(MODULE),
        _ => true,
    })
}
