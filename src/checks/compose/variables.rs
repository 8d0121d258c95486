//! Compose's variables: `${NAME:-default}` in a value, and the `.env` format.

use std::collections::BTreeMap;

use crate::source::Place;

/// Stands where a value cannot be told from here. No check judges what holds it.
pub const UNKNOWN: char = '\0';

/// Defaults inside defaults. What lies deeper is unknown.
pub const MAX_NESTING: usize = 16;

pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, Clone)]
pub struct Setting {
    pub value: String,
    pub place: Place,
}

pub type Environment = BTreeMap<String, Setting>;

pub fn is_known(text: &str) -> bool {
    !text.contains(UNKNOWN)
}

pub fn interpolate(text: &str, lookup: Lookup<'_>) -> String {
    expand(text, lookup, MAX_NESTING)
}

fn expand(mut text: &str, lookup: Lookup<'_>, depth_left: usize) -> String {
    let mut result = String::new();
    while let Some((before, after)) = text.split_once('$') {
        result.push_str(before);
        let (value, rest) = if let Some(rest) = after.strip_prefix('$') {
            (Some("$".to_owned()), rest)
        } else if let Some(opened) = after.strip_prefix('{') {
            let (inside, rest) = split_at_closing_brace(opened).unwrap_or_default();
            (depth_left.checked_sub(1).and_then(|depth_left| braced(inside, lookup, depth_left)), rest)
        } else if after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            let (name, rest) = split_name(after);
            (lookup(name), rest)
        } else {
            (Some("$".to_owned()), after)
        };
        result.push_str(&value.unwrap_or_else(|| UNKNOWN.into()));
        text = rest;
    }
    result + text
}

fn braced(inside: &str, lookup: Lookup<'_>, depth_left: usize) -> Option<String> {
    let (name, modifier) = split_name(inside);
    let (empty_is_unset, modifier) = modifier.strip_prefix(':').map_or((false, modifier), |rest| (true, rest));
    let value = lookup(name).filter(|value| !(empty_is_unset && value.is_empty()));
    match modifier.split_at_checked(1) {
        Some(("-", default)) => value.or_else(|| Some(expand(default, lookup, depth_left))),
        Some(("+", other)) => Some(value.map(|_| expand(other, lookup, depth_left)).unwrap_or_default()),
        _ => value,
    }
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// Given the text after a `{`: what stands before its `}`, and what after.
pub fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut open = 1_usize;
    let (end, _) = text.match_indices(['{', '}']).find(|(_, brace)| {
        open = if *brace == "{" { open + 1 } else { open - 1 };
        open == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

/// Reads a `.env` file. `outer` gives the variables that its values may use besides its own.
pub fn parse_env_file(file: &str, text: &str, outer: Lookup<'_>) -> Environment {
    // Each line may double the one before it.
    const MAX_VALUE_BYTES: usize = 16 << 10;
    let mut variables = Environment::new();
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let line = line.trim_start();
        let line = line.strip_prefix("export ").unwrap_or(line);
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let lookup = |name: &str| outer(name).or_else(|| Some(variables.get(name)?.value.clone()));
        let (name, value) = match line.split_once(['=', ':']) {
            Some((name, value)) => {
                let later_lines = lines.by_ref().map(|(line, _)| line);
                (name.trim(), Some(env_value(value.trim_start(), later_lines, &lookup)))
            }
            None => (line.trim(), outer(line.trim())),
        };
        let value = value.filter(|value| value.len() <= MAX_VALUE_BYTES).unwrap_or_else(|| UNKNOWN.into());
        variables.insert(name.to_owned(), Setting { value, place: Place::line(file, number) });
    }
    variables
}

/// A quoted value may go on in `later_lines`.
fn env_value<'a>(start: &'a str, later_lines: impl Iterator<Item = &'a str>, lookup: Lookup<'_>) -> String {
    let Some(quote) = start.chars().next().filter(|first| ['"', '\''].contains(first)) else {
        return interpolate(start.split(" #").next().unwrap_or_default().trim_end(), lookup);
    };
    let mut chars = start[1..].chars().chain(later_lines.flat_map(|line| std::iter::once('\n').chain(line.chars())));
    let mut value = String::new();
    while let Some(c) = chars.next() {
        match c {
            '\'' if quote == '\'' => return value,
            '"' if quote == '"' => return interpolate(&value, lookup),
            '\\' => match (quote, chars.next().unwrap_or(c)) {
                (_, escaped) if escaped == quote => value.push(quote),
                ('"', 'n') => value.push('\n'),
                ('"', 't') => value.push('\t'),
                ('"', '\\') => value.push('\\'),
                ('"', '$') => value.push_str("$$"),
                (_, other) => value.extend([c, other]),
            },
            _ => value.push(c),
        }
    }
    UNKNOWN.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lookup(name: &str) -> Option<String> {
        [("SET", "v"), ("EMPTY", "")].iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
    }

    #[test]
    fn values_are_interpolated_as_compose_does() {
        for (text, expected) in [
            ("$SET/${SET}x", "v/vx"),
            ("${NO:-a}${NO-b}${EMPTY:-c}${EMPTY-d}${SET:-e}", "abcv"),
            ("${SET:+a}${EMPTY:+b}${EMPTY+c}${NO+d}", "ac"),
            ("${NO:-${OTHER:-${SET}}}:1", "v:1"),
            ("$$SET costs 5$ or $5", "$SET costs 5$ or $5"),
            ("a${NO}b${NO:?needed}c${SET:?needed}", "a\0b\0cv"),
            ("a${SET", "a\0"),
        ] {
            assert_eq!(interpolate(text, &lookup), expected, "{text}");
        }
    }

    #[test]
    fn endless_nesting_and_growth_end_as_unknown() {
        assert_eq!(interpolate(&format!("{}x{}", "${A:-".repeat(20_000), "}".repeat(20_000)), &lookup), "\0");
        let doubling = format!("A=x\n{}", "A=$A$A\n".repeat(70));
        assert!(!is_known(&parse_env_file(".env", &doubling, &lookup)["A"].value));
    }

    #[test]
    fn an_env_file_is_read_as_people_write_it() {
        let text = "# note\r\n\r\nexport A = a # note\r\nB: \"x\\n$A\\$\" # note\nC='$A\n2'\nD=a#b\nSET\nE=\n";
        let variables = parse_env_file(".env", text, &lookup);
        let values: Vec<_> = variables.iter().map(|(name, setting)| format!("{name}={}", setting.value)).collect();
        assert_eq!(values, ["A=a", "B=x\na$", "C=$A\n2", "D=a#b", "E=", "SET=v"]);
        assert_eq!(variables["D"].place.position.line, 7);
    }
}
