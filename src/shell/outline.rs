//! The words of a command line as they are typed, with nothing followed or expanded.

use super::syntax::{self, Expansion, Form, Piece, Seen, Word};

/// A part of a word.
#[derive(Debug, PartialEq, Eq)]
pub enum Part {
    Text(String),
    Variable { name: String, is_quoted: bool },
    Unknown,
}

/// The words of each command at the top level, without assignments. An `if`, a loop or a `[[` has none.
pub fn outline(text: &str) -> Vec<Vec<Vec<Part>>> {
    let Ok(script) = syntax::parse(text, 0, &mut Seen::default()) else { return Vec::new() };
    let pipelines = script
        .list
        .iter()
        .flat_map(|chain| [&chain.first].into_iter().chain(chain.rest.iter().map(|(_, pipeline)| pipeline)));
    let words = |form: &Form| match form {
        Form::Simple(words) if words.first().and_then(Word::bare) != Some("[[") => {
            words.iter().filter(|word| word.assigns().is_none()).map(parts).collect()
        }
        _ => Vec::new(),
    };
    pipelines.flat_map(|pipeline| &pipeline.commands).map(|command| words(&command.form)).collect()
}

fn parts(word: &Word) -> Vec<Part> {
    let mut parts = Vec::new();
    for piece in &word.pieces {
        match (piece, parts.last_mut()) {
            (Piece::Bare(text) | Piece::Quoted(text), _) if text.is_empty() => {}
            (Piece::Bare(text) | Piece::Quoted(text), Some(Part::Text(before))) => before.push_str(text),
            (Piece::Bare(text) | Piece::Quoted(text), _) => parts.push(Part::Text(text.to_string())),
            (Piece::Expansion { of, quoted }, _) => parts.push(match &**of {
                Expansion::Parameter { name, operator: "" | ":-" | "-", .. } => {
                    Part::Variable { name: name.clone(), is_quoted: *quoted }
                }
                _ => Part::Unknown,
            }),
            (Piece::Array(_), _) => parts.push(Part::Unknown),
        }
    }
    parts
}
