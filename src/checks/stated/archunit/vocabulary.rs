//! The words of ArchUnit's fluent API, and what each means. The table is `vocabulary.json`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::checks::stated::pattern::How;
use crate::checks::stated::read::spaced;
use crate::checks::stated::rule::{Subject, Test};
use crate::source::compiled::Way;

/// Of a word with its arguments.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// It takes no argument.
    Is(Test),
    /// Its argument, as it is.
    Same,
    Not,
    All,
    Any,
    Package,
    OutsidePackage,
    Name(How),
    SimpleName(How),
    Modifier,
    Parameters,
    AssignableFrom,
    /// Its argument is a class, the name of one, or a predicate.
    About(Aspect),
    Has(Subject),
    /// Some use, or with `only` every one, has a target that fits.
    Uses {
        ways: Vec<Way>,
        #[serde(default)]
        only: bool,
        #[serde(default)]
        on: On,
    },
    /// Every use of the subject by another class comes from one that fits.
    UsedBy(Vec<Way>),
    /// An owner, then unless it is a constructor a name, then for a call the types of the parameters.
    Reaches(Vec<Way>),
}

/// What the argument of a use's word describes.
#[derive(Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum On {
    #[default]
    Class,
    Packages,
    Use,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Itself,
    Annotated,
    MetaAnnotated,
    Implements,
    AssignableTo,
    BelongsTo,
    Owner,
    Origin,
    RawType,
    Throws,
}

#[derive(Deserialize)]
pub struct Vocabulary {
    /// A key lists the words that share a meaning.
    words: HashMap<String, Meaning>,
    /// The library's rules that stand for "no such subject should do this", by the condition's word.
    pub rules: HashMap<String, (Subject, String)>,
    pub subjects: HashMap<String, Subject>,
}

pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("vocabulary.json")).expect("vocabulary.json is valid"));

impl Vocabulary {
    /// Also whether the word is negated. `areNotAnnotatedWith`, `notBeAnnotatedWith` and `annotatedWith` are one word.
    pub fn meaning(&self, name: &str) -> Option<(&Meaning, bool)> {
        let spaced = spaced(name);
        let mut parts: Vec<&str> = spaced.split(' ').collect();
        let is_negated = parts.len() > 1 && parts.extract_if(.., |part| *part == "not").count() == 1;
        let verbs =
            parts.iter().take(parts.len() - 1).take_while(|part| ["are", "be", "do", "have"].contains(part)).count();
        let word = parts[verbs..].join("_");
        let (_, meaning) = self.words.iter().find(|(words, _)| words.split(' ').any(|listed| listed == word))?;
        Some((meaning, is_negated))
    }
}
