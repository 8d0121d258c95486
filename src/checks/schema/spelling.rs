//! Whether a word is a slip for a known one.

use crate::claude::vocabulary::CLIENT;

/// The known word that `word` is most likely meant to be. Letter case, `-` and `_` count for nothing.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if CLIENT.ordinary_words.contains(&word) {
        return None;
    }
    let word = fold(word);
    let distances = known.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let most = match folded.len().max(word.len()) {
            0..4 => 0,
            4..9 => 1,
            _ => 2,
        };
        let distance = (folded.len().abs_diff(word.len()) <= most).then(|| strsim::osa_distance(&word, &folded))?;
        (distance <= most).then_some((distance, candidate))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

fn fold(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '-' | '_' | ' ')).flat_map(char::to_lowercase).collect()
}

/// To end a message with.
pub fn suggestion(nearest: Option<&str>) -> String {
    nearest.map(|word| format!("; did you mean `{word}`?")).unwrap_or_default()
}

/// A project's list that adds to one of ours.
pub fn lists(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_near_and_other_words_are_not() {
        let known = ["model", "context", "paths", "disable-model-invocation", "name"];
        for (word, expected) in [
            ("disableModelInvocation", Some("disable-model-invocation")),
            ("disable-model-invokation", Some("disable-model-invocation")),
            ("modle", Some("model")),
            ("Path", Some("paths")),
            ("mode", None),
            ("content", None),
            ("module", None),
            ("team", None),
        ] {
            assert_eq!(nearest(word, known), expected, "{word}");
        }
    }
}
