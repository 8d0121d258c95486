//! What the words of a build's output mean. The lists are in `signs.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize)]
pub struct Signs {
    obstacles: BTreeMap<Obstacle, Vec<String>>,
    /// The machine's fault in a build's own steps. In a test it is more likely the code's.
    pub out_of_memory: Vec<String>,
    pub tests_skipped: Vec<String>,
    /// The step that runs the tests has started.
    pub tests_tried: Vec<String>,
    /// The build fails because only some tests ran.
    pub needs_all_tests: Vec<String>,
    pub needs_packaging: Vec<String>,
    /// The JVM does not start with our flags beside the project's.
    pub flags_clash: Vec<String>,
    /// What a JVM that a test has started says of our flags.
    pub flags_noticed: Vec<String>,
    /// A dependency cannot be had, for a reason that may be a typing error.
    pub unresolved: Vec<String>,
    pub needs_network: Vec<String>,
    pub tests_failed: Vec<String>,
    pub fork_died: Vec<String>,
    pub compiler_failed: Vec<String>,
    pub syntax_errors: Vec<String>,
    pub missing_symbol: Vec<String>,
    pub context_failed: String,
    /// Spring does not try a context again that has failed once.
    pub context_skipped: String,
    /// Spotless says one of these for each file that it was given and has a format for.
    pub spotless_answered: Vec<String>,
    /// After these it still ends well.
    pub spotless_gave_up: Vec<String>,
    /// What `javaformat.gradle` prints.
    pub format_restricted: Vec<String>,
    pub test_annotations: Vec<String>,
    /// Elements that skip tests wherever they stand in a POM.
    pub pom_switches: Vec<String>,
    /// Those that do so inside Surefire's own element.
    pub surefire_switches: Vec<String>,
    pub option_switches: Vec<String>,
    pub gradle_switches: Vec<String>,
    /// Words that skip tests in the configuration of a test task.
    pub gradle_test_switches: Vec<String>,
}

pub static SIGNS: LazyLock<Signs> =
    LazyLock::new(|| serde_json::from_str(include_str!("signs.json")).unwrap_or_default());

/// What keeps a build from judging the code, and is no fault of the agent's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Obstacle {
    Jdk,
    Docker,
    Network,
    Resources,
    Port,
    Wrapper,
    Dependency,
    Launch,
    Timeout,
}

impl Obstacle {
    /// With the line that shows it.
    pub fn shown_by(text: &str) -> Option<(Self, &str)> {
        let line_with = |signs: &[String]| text.lines().find(|line| shows(line, signs));
        SIGNS.obstacles.iter().find_map(|(obstacle, signs)| Some((*obstacle, line_with(signs)?.trim())))
    }

    /// As [`Self::shown_by`], for the build's own output.
    pub fn in_log(text: &str) -> Option<(Self, &str)> {
        let out_of_memory =
            || Some((Self::Resources, text.lines().find(|line| shows(line, &SIGNS.out_of_memory))?.trim()));
        Self::shown_by(text).or_else(out_of_memory)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Jdk => "no suitable JDK was found",
            Self::Docker => "Docker is not available",
            Self::Network => "the network is out of reach",
            Self::Resources => "the machine could not carry the build",
            Self::Port => "a port is busy",
            Self::Wrapper => "the build's wrapper is incomplete",
            Self::Dependency => "a dependency cannot be fetched",
            Self::Launch => "the build did not start",
            Self::Timeout => "time ran out",
        }
    }
}

/// A `*` in a sign stands for a number.
pub fn shows(text: &str, signs: &[String]) -> bool {
    signs.iter().any(|sign| match sign.split_once('*') {
        Some((start, end)) => {
            text.split(start).skip(1).any(|rest| rest.trim_start_matches(char::is_numeric).starts_with(end))
        }
        None => text.contains(sign),
    })
}

/// `text` on one line of at most `most` characters.
pub fn brief(text: &str, most: usize) -> String {
    let line = text.split_whitespace().take(most).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}
