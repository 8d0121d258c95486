//! Whether a script for `sed` or `awk` only prints.

use std::str::Chars;

use super::call::Call;
use super::table::Language;
use crate::shell::text::known;

pub fn only_prints(call: &Call) -> bool {
    let Some(language) = call.shape.language else { return false };
    if call.has_any(&["-f", "--file", "-i", "--include"]) {
        return false;
    }
    let mut scripts: Vec<_> = call.values(&call.shape.script).collect();
    if scripts.is_empty() {
        scripts.extend(call.operands.first());
    }
    let Some(script) = known(scripts.join("\n")) else { return false };
    match language {
        Language::Sed => sed_only_prints(&script),
        Language::Awk => awk_only_prints(&script),
    }
}

/// `w` and `W` write a file, and `e` runs a command, also as flags of `s`.
fn sed_only_prints(script: &str) -> bool {
    let mut chars = script.chars();
    while let Some(command) = chars.next() {
        match command {
            'w' | 'W' | 'e' => return false,
            '/' => skip_past('/', &mut chars),
            '\\' if let Some(delimiter) = chars.next() => skip_past(delimiter, &mut chars),
            's' | 'y' if let Some(delimiter) = chars.next() => {
                skip_past(delimiter, &mut chars);
                skip_past(delimiter, &mut chars);
                chars = chars.as_str().trim_start_matches(|flag| "gpiImM0123456789".contains(flag)).chars();
            }
            'a' | 'i' | 'c' | 'r' | 'R' | '#' => skip_past('\n', &mut chars),
            _ => {}
        }
    }
    true
}

fn skip_past(end: char, chars: &mut Chars) {
    while let Some(c) = chars.next() {
        if c == end {
            return;
        }
        if c == '\\' {
            chars.next();
        }
    }
}

/// A `>` redirects only after a `print`; before one it compares.
fn awk_only_prints(script: &str) -> bool {
    let redirects = script.split_once("print").is_some_and(|(_, rest)| rest.contains('>'));
    let pipes = script.replace("||", "").contains('|');
    !redirects && !pipes && !script.contains("system")
}
