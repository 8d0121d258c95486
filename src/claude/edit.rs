//! The text that Claude Code's Edit tool would leave, worked out before the tool runs.
//!
//! Every rule here is the client's own. `tests/real_client/edit_replay.rs` compares the two byte for byte.

// The paths are spelled out so that they also hold where the real-client suite includes this file.
#[path = "edit/line_endings.rs"]
mod line_endings;
#[path = "edit/quotes.rs"]
mod quotes;

use serde::Deserialize;

/// A `replace_all` that multiplies past this is not replayed. No sensor reads so large a file, and the sweep says so.
const LONGEST_RESULT: usize = 64 << 20;

#[derive(Clone, Debug, Deserialize)]
pub struct Replacement {
    pub old_string: String,
    pub new_string: String,
    #[serde(default)]
    pub replace_all: bool,
}

/// The text after `edits`, applied in order, or `None` if the client would reject one of them.
///
/// `before` is decoded text without a BOM, or `None` for a missing file.
pub fn replay(before: Option<&str>, edits: &[Replacement]) -> Option<String> {
    let mut text = before.map(line_endings::to_lf);
    for edit in edits {
        text = Some(apply(text.as_deref(), edit)?.into());
    }
    Some(line_endings::restore(before.unwrap_or_default(), text?.into_owned()))
}

fn apply(text: Option<&str>, edit: &Replacement) -> Option<String> {
    if edit.old_string == edit.new_string {
        return None;
    }
    if edit.old_string.is_empty() {
        return text.is_none_or(is_blank).then(|| edit.new_string.clone());
    }

    let text = text?;
    let (old, new) = if text.contains(&edit.old_string) {
        (edit.old_string.as_str(), edit.new_string.clone())
    } else {
        let found = quotes::find_in_any_style(text, &edit.old_string)?;
        (found, quotes::in_style_of(found, &edit.new_string))
    };
    let matches = text.matches(old).count();
    if old == new || (matches > 1 && !edit.replace_all) || matches.saturating_mul(new.len()) > LONGEST_RESULT {
        return None;
    }

    // A deletion takes the newline behind it along. If some matches end a line, only those are deleted.
    let whole_line = format!("{old}\n");
    let takes_newline = new.is_empty() && !old.ends_with('\n') && text.contains(&whole_line);
    Some(text.replace(if takes_newline { &whole_line } else { old }, &new))
}

/// White space as JavaScript has it.
fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replacement(old: &str, new: &str) -> Replacement {
        Replacement { old_string: old.into(), new_string: new.into(), replace_all: false }
    }

    fn once(before: &str, old: &str, new: &str) -> Option<String> {
        replay(Some(before), &[replacement(old, new)])
    }

    fn everywhere(before: &str, old: &str, new: &str) -> Option<String> {
        replay(Some(before), &[Replacement { replace_all: true, ..replacement(old, new) }])
    }

    #[test]
    fn replaces_literally() {
        assert_eq!(once("a.b a-b", "a.b", "$& $1").unwrap(), "$& $1 a-b");
        assert_eq!(everywhere("a b a", "a", "aa").unwrap(), "aa b aa");
    }

    #[test]
    fn rejects_what_the_client_rejects() {
        assert_eq!(once("a", "b", "c"), None);
        assert_eq!(once("a a", "a", "b"), None);
        assert_eq!(once("a", "a", "a"), None);
        assert_eq!(once("\ta", "  a", "b"), None);
        assert_eq!(once("a\r\nb", "a\r\nb", "c"), None);
        assert_eq!(replay(None, &[replacement("a", "b")]), None);
    }

    #[test]
    fn an_empty_old_string_only_creates_or_fills() {
        assert_eq!(replay(None, &[replacement("", "a\r\nb\n")]).unwrap(), "a\r\nb\n");
        assert_eq!(once(" \r\n\r\n", "", "a\n").unwrap(), "a\r\n");
        assert_eq!(once("a", "", "b"), None);
    }

    #[test]
    fn a_deletion_takes_the_next_newline() {
        assert_eq!(once("a b\nc", " b", "").unwrap(), "ac");
        assert_eq!(once("a\n\nb", "a\n", "").unwrap(), "\nb");
        assert_eq!(everywhere("x y x\nz", "x", "").unwrap(), "x y z");
    }

    #[test]
    fn crlf_files_stay_crlf() {
        assert_eq!(once("a\r\nb\r\nc", "a\nb", "x\ny\r\nz").unwrap(), "x\r\ny\r\nz\r\nc");
    }

    #[test]
    fn mixed_files_keep_the_endings_of_untouched_lines() {
        assert_eq!(once("a\r\nb\nc\r\n", "a\nb\nc", "A\nb\nC").unwrap(), "A\r\nb\nC\r\n");
        assert_eq!(once("a\nb\r\nc\n", "b", "b\nx").unwrap(), "a\nb\r\nx\nc\n");
        assert_eq!(once("a\r\nb\nc\r\n", "b", "x\ny").unwrap(), "a\r\nx\ny\nc\r\n");
    }

    #[test]
    fn quotes_match_in_any_style_but_an_exact_match_wins() {
        assert_eq!(once("é “a” x", "\"a\"", "\"b\" 'c'").unwrap(), "é “b” 'c' x");
        assert_eq!(once("‘a’", "'a'", "it's ('b')").unwrap(), "it’s (‘b’)");
        assert_eq!(once("“a” \"a\"", "\"a\"", "\"b\"").unwrap(), "“a” \"b\"");
    }

    #[test]
    fn several_edits_apply_in_order_or_not_at_all() {
        let edits = [replacement("", "a\n"), replacement("a", "b c"), replacement("c", "d")];
        assert_eq!(replay(None, &edits).unwrap(), "b d\n");
        assert_eq!(replay(Some("a"), &[replacement("a", "b"), replacement("a", "c")]), None);
    }

    #[test]
    fn a_result_too_long_to_exist_is_not_built() {
        assert_eq!(everywhere(&"a".repeat(50_000), "a", &"b".repeat(50_000)), None);
    }

    #[test]
    fn replaces_everywhere_in_nine_megabytes() {
        let before = "int count = “a”; // and the rest of the line\r\n".repeat(180_000);
        assert!(everywhere(&before, "\"a\"", "\"b\"") == Some(before.replace("“a”", "“b”")));
    }
}
