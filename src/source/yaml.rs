//! YAML as a tree that remembers where each value was written.

use std::fmt;
use std::rc::Rc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{DuplicateKeyPolicy, Location, NonFiniteFloatPolicy, Spanned, Tagged};

use super::{Place, Unreadable};
use crate::report::Position;

#[derive(Debug, Clone)]
pub struct Node {
    pub value: Value,
    pub tag: Option<String>,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find_map(|(name, node)| (name == key).then_some(node))
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// A value that is not a list counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::Null => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn items_at(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// Applies `change` to this node and all below it.
    pub fn visit(&mut self, change: &mut impl FnMut(&mut Self)) {
        change(self);
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.visit(change)),
            Value::Map(entries) => entries.iter_mut().for_each(|(_, node)| node.visit(change)),
            Value::Null | Value::Text(_) => {}
        }
    }
}

/// The documents of `file`, with anchors and merge keys resolved. The parser limits size and depth.
pub fn parse(file: &str, text: &str) -> Result<Vec<Node>, Unreadable> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        duplicate_keys: DuplicateKeyPolicy::Error,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        emit_comments: false,
        // A snippet would show the lines around the fault, and they may hold a password.
        with_snippet: false,
        // Many services may share one anchor. The limit on nodes still stops an alias bomb.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    let file: Rc<str> = file.into();
    match serde_saphyr::from_str_multiple_with_options::<Node, Vec<Node>>(text, options) {
        Ok(mut documents) => {
            for document in &mut documents {
                document.visit(&mut |node| node.place.file = file.clone());
            }
            Ok(documents)
        }
        Err(error) => {
            let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let cause = message.split(" at line ").next().unwrap_or_default();
            Err(Place { file, position: error.location().map_or(Position::START, position) }.unreadable(cause))
        }
    }
}

fn position(location: Location) -> Position {
    let number = |count: u64| usize::try_from(count).unwrap_or(1).max(1);
    Position { line: number(location.line()), column: number(location.column()) }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value: Tagged(value, tag), defined, .. } = Spanned::<Tagged<Value>>::deserialize(deserializer)?;
        Ok(Self { value, tag, place: Place { file: Rc::default(), position: position(defined) } })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! as_text {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(Value::Text(scalar.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);
    as_text!(visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Map)
    }
}
