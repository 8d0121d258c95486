//! The client edits a file as if it had LF endings, and puts the CRLFs back when it saves.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use similar::DiffTag;

use crate::workspace::text;

/// How many characters the client looks at to call a file CRLF.
const SAMPLE: usize = 4096;

/// A diff can take quadratic time. Cutting it short makes more lines count as changed, which can alter
/// their endings but never their text.
const DIFF_BUDGET: Duration = Duration::from_millis(100);

pub fn to_lf(text: &str) -> Cow<'_, str> {
    if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Gives `edited` the endings that it would be saved with, in a file that held `before`.
pub fn restore(before: &str, edited: String) -> String {
    if !before.contains("\r\n") {
        return edited;
    }
    let crlf_file = starts_mostly_crlf(before);
    let (old, new) = (lines(before), lines(&edited));
    let mut saved = String::with_capacity(edited.len() + new.len());
    if all_crlf(&old) == Some(true) {
        push_lines(&mut saved, &new, crlf_file);
        return saved;
    }

    // Mixed endings: an untouched line keeps its own. A new one gets LF, unless this is a CRLF file and all
    // the lines that it replaces (or else its neighbour) had CRLF.
    let before_lf = to_lf(before);
    let deadline = Some(Instant::now() + DIFF_BUDGET);
    let [from, to] =
        [&lines(&before_lf), &new].map(|lines| lines.iter().map(|line| line.as_bytes()).collect::<Vec<_>>());
    for hunk in text::diff(&from, &to, deadline) {
        let (replaced, written) = (&old[hunk.old_range()], &new[hunk.new_range()]);
        if hunk.tag() == DiffTag::Equal {
            for (was, line) in replaced.iter().zip(written) {
                push_lines(&mut saved, &[line], is_crlf(was) == Some(true));
            }
        } else {
            let neighbour = || is_crlf(old[hunk.old_range().start.saturating_sub(1)]);
            push_lines(&mut saved, written, crlf_file && all_crlf(replaced).or_else(neighbour) == Some(true));
        }
    }
    saved
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// `None` for a last line that has no ending.
fn is_crlf(line: &str) -> Option<bool> {
    line.strip_suffix('\n').map(|line| line.ends_with('\r'))
}

/// `None` if no line has an ending.
fn all_crlf(lines: &[&str]) -> Option<bool> {
    lines.iter().filter_map(|line| is_crlf(line)).reduce(|all, crlf| all && crlf)
}

fn starts_mostly_crlf(text: &str) -> bool {
    let sample: String = text.chars().take(SAMPLE).collect();
    sample.matches("\r\n").count() * 2 > sample.matches('\n').count()
}

fn push_lines(saved: &mut String, lines: &[&str], crlf: bool) {
    for line in lines {
        match line.strip_suffix('\n') {
            Some(text) if crlf && !text.ends_with('\r') => saved.extend([text, "\r\n"]),
            _ => saved.push_str(line),
        }
    }
}
