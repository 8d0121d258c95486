//! Data that remembers where it stood. Hooks and MCP servers have one shape in YAML and in JSON.

use crate::report::Position;

#[derive(Debug, Clone)]
pub struct Node {
    pub position: Position,
    pub value: Value,
}

#[derive(Debug, Clone)]
pub enum Value {
    Null,
    /// Booleans and numbers are kept as they were typed.
    Boolean(String),
    Number(String),
    Text(String),
    List(Vec<Node>),
    /// In the order of the file, repeated keys included.
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: String,
    /// Of the key.
    pub position: Position,
    pub node: Node,
}

impl Node {
    /// Of repeated keys, the last counts.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// The entries that count, in the order of the file.
    pub fn last_entries(&self) -> Vec<&Entry> {
        let mut seen = std::collections::HashSet::new();
        let mut last: Vec<_> = self.entries().iter().rev().filter(|entry| seen.insert(&entry.key)).collect();
        last.reverse();
        last
    }

    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn scalar(&self) -> Option<&str> {
        match &self.value {
            Value::Boolean(text) | Value::Number(text) | Value::Text(text) => Some(text),
            _ => None,
        }
    }
}
