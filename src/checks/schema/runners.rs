//! The programs that a hook hands its script to.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

static RUNNERS: LazyLock<Vec<Runner>> =
    LazyLock::new(|| serde_json::from_str(include_str!("runners.json")).expect("the tests read this file"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runner {
    names: Vec<String>,
    /// A pattern for the words that may stand before the script. Any other option may change what follows it.
    skips: Option<String>,
    /// Those of a script, where the operand may also be a class, a package or a task.
    endings: Option<Vec<String>>,
    /// Whether its operand may be another runner.
    #[serde(default)]
    pub starts_programs: bool,
    /// Whether it makes something of a `$` in its arguments.
    #[serde(default)]
    pub expands_variables: bool,
}

/// `program` may be a path.
pub fn named(program: &str) -> Option<&'static Runner> {
    let name = program.rsplit('/').next()?;
    RUNNERS.iter().find(|runner| runner.names.iter().any(|known| known == name))
}

impl Runner {
    pub fn skips(&self, word: &str) -> bool {
        let pattern = self.skips.as_ref().and_then(|skips| Regex::new(&format!("^(?:{skips})$")).ok());
        pattern.is_some_and(|pattern| pattern.is_match(word))
    }

    /// Node completes a name without an ending, and the others may be given a folder.
    pub fn takes_as_script(&self, ending: &str) -> bool {
        self.endings.as_ref().is_none_or(|endings| endings.iter().any(|known| known == ending))
    }
}
