//! Java replaces `\uXXXX` before it looks at anything else, so one can end a comment or sit in a name.

use std::borrow::Cow;

pub struct Unescaped<'a> {
    text: Cow<'a, str>,
    /// After each replacement: the offset in `text`, and the same place in the original.
    shifts: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    pub fn verbatim(text: &'a str) -> Self {
        Self { text: Cow::Borrowed(text), shifts: Vec::new() }
    }

    pub fn java(original: &'a str) -> Self {
        let mut text = String::new();
        let mut shifts = Vec::new();
        let mut copied = 0;
        for start in memchr::memmem::find_iter(original.as_bytes(), b"\\u") {
            let is_escaped = original[..start].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            let Some((letter, len)) = escape(&original[start..]).filter(|_| !is_escaped) else { continue };
            text.push_str(&original[copied..start]);
            if !(is_ignored_in_names(letter) && text.ends_with(char::is_alphanumeric)) {
                text.push(letter);
            }
            copied = start + len;
            shifts.push((text.len(), copied));
        }
        if shifts.is_empty() {
            return Self::verbatim(original);
        }
        text.push_str(&original[copied..]);
        Self { text: Cow::Owned(text), shifts }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn original(&self, offset: usize) -> usize {
        let passed = &self.shifts[..self.shifts.partition_point(|&(here, _)| here <= offset)];
        passed.last().map_or(offset, |&(here, there)| there + (offset - here))
    }
}

/// The character and the length of the escape that `text` starts with.
fn escape(text: &str) -> Option<(char, usize)> {
    let rest = text[1..].trim_start_matches('u');
    let digits = rest.get(..4).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?).unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((letter, text.len() - rest.len() + digits.len()))
}

/// The compiler drops control and formatting characters from a name.
fn is_ignored_in_names(letter: char) -> bool {
    matches!(letter, '\0'..='\u{8}' | '\u{e}'..='\u{1b}' | '\u{7f}'..='\u{9f}' | '\u{ad}' | '\u{feff}')
        || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2064}')
}
