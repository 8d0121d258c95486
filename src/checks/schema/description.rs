//! Whether Claude can tell from a description when to use the skill or agent.

use super::checks::{DESCRIPTION, VALUE_CUT};
use super::instruction::Instruction;
use super::kind::Piece;
use super::sheet::Sheet;
use crate::claude::frontmatter::{self, tree::Entry};
use crate::report::Position;

/// The client cuts a listing off here.
const MOST_CHARACTERS: usize = 1536;
const FEWEST_WORDS: usize = 5;
const WORDS_FOR_WHEN: [&str; 16] = [
    "when",
    "whenever",
    "use",
    "used",
    "if",
    "after",
    "before",
    "once",
    "trigger",
    "triggers",
    "proactively",
    "invoke",
    "quando",
    "cuando",
    "quand",
    "wenn",
];

pub fn check(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>, text: &str) {
    let Instruction { piece, fields, .. } = *instruction;
    for entry in ["description", "when_to_use"].iter().filter_map(|key| fields.entry(key)) {
        check_cut(sheet, entry, text);
    }
    let scalar = |key: &str| fields.get(key).and_then(|node| node.scalar()).unwrap_or_default().trim();
    // A person picks these from a menu, where a caption does well.
    let is_typed = piece == Piece::Command || frontmatter::flag(scalar("disable-model-invocation")) == Some(true);
    let (description, when) = (scalar("description"), scalar("when_to_use"));
    let length = description.chars().count() + when.chars().count();
    let words = || description.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let says_when = || words().any(|word| WORDS_FOR_WHEN.iter().any(|known| known.eq_ignore_ascii_case(word)));
    let advice = if description.is_empty() {
        (piece != Piece::Agent).then(|| "there is no description: say what it does, and when to use it".to_owned())
    } else if length > MOST_CHARACTERS && piece != Piece::Agent {
        Some(format!("the description has {length} characters, and Claude sees only {MOST_CHARACTERS}"))
    } else if is_typed || !when.is_empty() || !description.chars().any(|c| c.is_ascii_alphabetic()) {
        None
    } else if words().count() < FEWEST_WORDS {
        Some("the description is a bare caption: say what it does, and when to use it".to_owned())
    } else {
        (!says_when()).then(|| "the description does not say when to use it: add \"Use when ...\"".to_owned())
    };
    if let Some(advice) = advice {
        sheet.add(&DESCRIPTION, fields.entry("description").map_or(Position::START, |entry| entry.position), advice);
    }
}

/// `# a note` is a comment that someone meant. `#12` and `#channel` are text.
fn check_cut(sheet: &mut Sheet<'_>, entry: &Entry, text: &str) {
    let line = text.lines().nth(entry.position.line - 1).unwrap_or_default();
    let Some((typed, read)) = line.split_once(':').zip(entry.node.scalar()) else { return };
    let lost = typed.1.trim().strip_prefix(read).and_then(|rest| rest.trim_start().strip_prefix('#'));
    if lost.is_some_and(|lost| lost.starts_with(|c: char| !c.is_whitespace())) {
        let message = format!("Claude Code reads `{}` only up to the ` #`: put it in quotes", entry.key);
        sheet.add(&VALUE_CUT, entry.position, message);
    }
}
