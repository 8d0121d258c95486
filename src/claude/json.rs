//! JSON as strict as the client's, with the place of every key.

use jsonc_parser::ast::{self, ObjectPropName};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::frontmatter::tree::{Entry, Node, Value};
use crate::report::Position;

pub struct NotJson {
    pub position: Position,
    pub cause: String,
}

/// The object in `text`. A blank file is an empty one.
pub fn parse_object(text: &str) -> Result<Node, NotJson> {
    let at_start = |cause: &str| NotJson { position: Position::START, cause: cause.into() };
    if text.trim().is_empty() {
        return Ok(Node { position: Position::START, value: Value::Map(Vec::new()) });
    }
    // Strict, and with a limit on nesting, which the parser that knows places has not.
    let strict = serde_json::from_str::<serde_json::Value>(text).map_err(|error| NotJson {
        position: Position { line: error.line().max(1), column: error.column().max(1) },
        cause: error.to_string().split(" at line ").next().unwrap_or_default().into(),
    })?;
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let object = parsed.ok().and_then(|parsed| parsed.value).filter(|_| strict.is_object());
    let object = object.ok_or_else(|| at_start("it is not an object"))?;
    Ok(Cursor { text, offset: 0, position: Position::START }.node(&object))
}

/// Moves forward only, so that a long file is walked once.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl Cursor<'_> {
    fn advance(&mut self, offset: usize) -> Position {
        for passed in self.text.get(self.offset..offset).unwrap_or_default().chars() {
            let Position { line, column } = self.position;
            self.position =
                if passed == '\n' { Position::line(line + 1) } else { Position { line, column: column + 1 } };
        }
        self.offset = offset;
        self.position
    }

    fn node(&mut self, value: &ast::Value<'_>) -> Node {
        let position = self.advance(value.start());
        let value = match value {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(flag) => Value::Boolean(flag.value.to_string()),
            ast::Value::NumberLit(number) => Value::Number(number.value.to_owned()),
            ast::Value::StringLit(text) => Value::Text(text.value.to_string()),
            ast::Value::Array(list) => Value::List(list.elements.iter().map(|item| self.node(item)).collect()),
            ast::Value::Object(map) => {
                Value::Map(map.properties.iter().map(|property| self.entry(&property.name, &property.value)).collect())
            }
        };
        Node { position, value }
    }

    fn entry(&mut self, name: &ObjectPropName<'_>, value: &ast::Value<'_>) -> Entry {
        Entry { key: name.as_str().to_owned(), position: self.advance(name.start()), node: self.node(value) }
    }
}
