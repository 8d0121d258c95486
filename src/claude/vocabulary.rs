//! The names that the client knows, and how it matches them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

type Names = Vec<&'static str>;
pub type Fields = BTreeMap<&'static str, Field>;
pub type Keys = BTreeMap<&'static str, JsonType>;

pub static CLIENT: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("vocabulary.json")).expect("vocabulary.json is sound"));

#[derive(Deserialize)]
pub struct Vocabulary {
    pub client_version: &'static str,
    pub events: Names,
    /// The events whose matcher, and whose `if`, is about a tool.
    pub tool_events: Names,
    pub events_without_matcher: Names,
    pub matcher_values: BTreeMap<&'static str, Names>,
    pub tools: Names,
    pub models: Names,
    pub commands: Names,
    /// Keys that people mean as they are, however close to a real one.
    pub ordinary_words: Names,
    pub skill: Fields,
    pub not_in_commands: Names,
    pub agent: Fields,
    pub rule: Fields,
    /// The agents that the client brings.
    pub agents: Names,
    /// Settings whose keys are the person's own names, so that the client looks for no stray hooks there.
    pub settings_with_free_names: Names,
    /// Files in `.claude`, or in its `hooks`, that people put hooks in and the client does not read.
    pub unread_hook_files: Names,
    /// Tools whose permission rules take a path, each with the tool whose rules the client asks instead.
    pub path_rules: BTreeMap<&'static str, &'static str>,
    /// All that the exec form expands.
    pub exec_variables: Names,
    pub server: Keys,
    pub server_types: BTreeMap<&'static str, Names>,
}

/// A field of the frontmatter.
#[derive(Deserialize)]
pub struct Field {
    pub r#type: FieldType,
    #[cfg_attr(not(test), expect(dead_code, reason = "for the published JSON Schemas"))]
    pub about: &'static str,
    #[serde(default)]
    pub values: Names,
    /// Little is lost with a wrong value.
    #[serde(default)]
    pub advisory: bool,
    #[serde(default)]
    pub required: bool,
    /// Its name in other kinds of file, or in other tools.
    #[serde(default)]
    pub spelt_elsewhere: Names,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    Any,
    Text,
    Scalar,
    Flag,
    Count,
    Model,
    List,
    Tools,
    Globs,
    Hooks,
    Servers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JsonType {
    Text,
    Texts,
    Map,
    Boolean,
    Positive,
}

/// Whether a hook group with this `matcher` hears of the tool `tool_name`.
pub fn matcher_fires(matcher: &str, tool_name: &str) -> bool {
    let names = if tool_name == "Agent" { &["Agent", "Task"][..] } else { &[tool_name] };
    match Matcher::of(matcher) {
        Matcher::All => true,
        Matcher::Names(listed) => listed.iter().any(|name| names.contains(name)),
        Matcher::Pattern(pattern) => names.iter().any(|name| pattern.is_match(name)),
        Matcher::Invalid => false,
    }
}

pub enum Matcher<'a> {
    All,
    /// Exact, and with their letter case.
    Names(Vec<&'a str>),
    /// Not anchored.
    Pattern(Regex),
    Invalid,
}

impl<'a> Matcher<'a> {
    pub fn of(matcher: &'a str) -> Self {
        if matches!(matcher, "" | "*") {
            Self::All
        } else if matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
            Self::Names(matcher.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect())
        } else {
            Regex::new(matcher).map_or(Self::Invalid, Self::Pattern)
        }
    }
}
