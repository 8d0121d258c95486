//! What each setting may hold, and what a wrong value costs. `tests/real_client/settings/renew` measures both.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

use crate::claude::frontmatter::tree::{Node, Value};

pub static SHAPES: LazyLock<Shapes> =
    LazyLock::new(|| serde_json::from_str(include_str!("shapes.json")).expect("shapes.json is sound"));

#[derive(Deserialize)]
pub struct Shapes {
    #[cfg_attr(not(test), expect(dead_code, reason = "a test holds the vocabulary to it"))]
    client_version: &'static str,
    pub settings: Shape,
    shared: BTreeMap<&'static str, Shape>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "each is measured on its own")]
pub struct Shape {
    /// It is this one of `shared`.
    same_as: Option<&'static str>,
    takes: Vec<Sort>,
    /// Whether a misfit makes the client skip the file, but for the sorts in `except`.
    strict: bool,
    except: Vec<Sort>,

    /// The only texts that it takes.
    pub values: Vec<&'static str>,
    pattern: Option<String>,
    rejects: Option<String>,
    example: Option<serde_json::Value>,
    /// A text may not be empty.
    filled: bool,

    whole: bool,
    above: Option<f64>,
    least: Option<f64>,
    most: Option<f64>,

    needs_items: bool,
    pub items: Option<Box<Shape>>,

    pub keys: BTreeMap<&'static str, Shape>,
    /// For keys that are the person's own names.
    pub others: Option<Box<Shape>>,
    /// An unknown key makes the client skip the file.
    pub closed: bool,
    /// The key whose value chooses among `variants`, which hold the other keys.
    pub tag: Option<&'static str>,
    pub variants: BTreeMap<&'static str, Shape>,

    pub required: bool,
    /// Without this key beside it, the client skips the file.
    pub needs: Option<&'static str>,
    /// With this key beside it, it is not read.
    pub unless: Option<&'static str>,
}

/// A sort of value, and so of misfit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Null,
    Boolean,
    Number,
    Text,
    List,
    Object,
    /// Of a sort that is taken, but out of range.
    Value,
    Missing,
}

impl Shape {
    pub fn resolved(&'static self) -> &'static Self {
        self.same_as.and_then(|name| SHAPES.shared.get(name)).unwrap_or(self)
    }

    pub fn skips_file(&self, misfit: Sort) -> bool {
        self.strict != self.except.contains(&misfit)
    }

    /// Leaves the parts of a list or object to the caller.
    pub fn misfit(&self, node: &Node) -> Option<Sort> {
        let (sort, is_in_range) = match &node.value {
            Value::Null => (Sort::Null, true),
            Value::Boolean(_) => (Sort::Boolean, true),
            // YAML has ways to write a number that are not read here.
            Value::Number(text) => (Sort::Number, text.parse().ok().is_none_or(|number| self.has_number(number))),
            Value::Text(text) => (Sort::Text, self.has_text(text)),
            Value::List(items) => (Sort::List, !(self.needs_items && items.is_empty())),
            Value::Map(_) => (Sort::Object, true),
        };
        if self.takes.contains(&sort) { (!is_in_range).then_some(Sort::Value) } else { Some(sort) }
    }

    fn has_number(&self, number: f64) -> bool {
        const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
        (!self.whole || (number.fract() == 0.0 && number.abs() <= LARGEST_EXACT))
            && self.above.is_none_or(|bound| number > bound)
            && self.least.is_none_or(|bound| number >= bound)
            && self.most.is_none_or(|bound| number <= bound)
    }

    fn has_text(&self, text: &str) -> bool {
        let matches = |pattern: &Option<String>| Some(Regex::new(pattern.as_ref()?).ok()?.is_match(text));
        (self.values.is_empty() || self.values.contains(&text))
            && !(self.filled && text.is_empty())
            && matches(&self.pattern) != Some(false)
            && matches(&self.rejects) != Some(true)
    }

    /// To follow "must be".
    pub fn expected(&self) -> String {
        let choices: Vec<_> = self.takes.iter().filter_map(|sort| self.describe(*sort)).collect();
        choices.join(", or ")
    }

    fn describe(&self, sort: Sort) -> Option<String> {
        Some(match sort {
            Sort::Null | Sort::Value | Sort::Missing => return None,
            Sort::Boolean => "true or false, without quotes".into(),
            Sort::Number => {
                let bounds = [("above", self.above), ("from", self.least), ("up to", self.most)];
                let bounds: String =
                    bounds.iter().filter_map(|(word, bound)| Some(format!(" {word} {}", (*bound)?))).collect();
                format!("a {}number{bounds}, without quotes", if self.whole { "whole " } else { "" })
            }
            Sort::Text => match (self.values.as_slice(), &self.example) {
                ([only], _) => format!("\"{only}\""),
                ([_, ..], _) => format!("one of {}", self.values.join(", ")),
                (_, Some(example)) if self.pattern.is_some() || self.rejects.is_some() => {
                    format!("a string such as {example}")
                }
                _ if self.pattern.is_some() || self.rejects.is_some() => "a plain name".into(),
                _ if self.filled => "a string that is not empty".into(),
                _ => "a string".into(),
            },
            Sort::List => {
                let holds_texts = self.items.as_ref().is_some_and(|items| items.takes == [Sort::Text]);
                let filled = if self.needs_items { "filled " } else { "" };
                format!("a {filled}list{}", if holds_texts { " of strings" } else { "" })
            }
            Sort::Object => "an object".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claude::vocabulary::CLIENT;

    fn assert_sound(shape: &'static Shape) {
        assert!(shape.same_as.is_none_or(|name| SHAPES.shared.contains_key(name)));
        for pattern in shape.pattern.iter().chain(&shape.rejects) {
            Regex::new(pattern).unwrap();
        }
        let parts = shape.keys.values().chain(shape.variants.values());
        parts.chain(shape.items.as_deref()).chain(shape.others.as_deref()).for_each(assert_sound);
    }

    #[test]
    fn the_shapes_are_sound_and_of_the_same_client_as_the_vocabulary() {
        SHAPES.shared.values().chain([&SHAPES.settings]).for_each(assert_sound);
        assert_eq!(SHAPES.client_version, CLIENT.client_version);
        let mut events = CLIENT.events.clone();
        events.sort_unstable();
        assert!(SHAPES.settings.keys["hooks"].keys.keys().eq(&events));
    }
}
