//! Nerviz's `boundary-extensions.json`: bans that a project adds to a generated map, as `{"<folder>": ["<name>"]}`.

use serde_json::{Map, Value};

use super::rules::UNREADABLE;
use crate::report::{Finding, Position};
use crate::workspace::EXTENSIONS_FILE;

const SHAPE: &str = r#"the file has the form {"<folder>": ["<forbidden name>", ...]}"#;

/// The bans as lines of a rules file, and the line of `json` that each comes from.
pub fn as_rules(json: &str) -> Result<(String, Vec<usize>), Finding> {
    let fault = |line, cause| UNREADABLE.at(EXTENSIONS_FILE, Position::line(line), format!("{cause}; {SHAPE}"));
    let (mut text, mut numbers) = (String::new(), Vec::new());
    if json.trim().is_empty() {
        return Ok((text, numbers));
    }
    let folders: Map<String, Value> =
        serde_json::from_str(json).map_err(|cause| fault(cause.line().max(1), cause.to_string()))?;
    let mut offset = 0;
    let mut line_of = |string: &str| {
        offset += json[offset..].find(&Value::from(string).to_string()).unwrap_or(0);
        Position::of_offset(json, offset).line
    };
    for (folder, names) in folders.iter().filter(|(key, _)| !key.starts_with('$')) {
        let line = line_of(folder);
        let wrong_shape = || fault(line, format!("`{}` does not hold a list of names", folder.escape_debug()));
        for name in names.as_array().ok_or_else(wrong_shape)? {
            let name = name.as_str().ok_or_else(wrong_shape)?;
            text += &format!("{folder}|{name}").replace('\n', " ");
            text.push('\n');
            numbers.push(line_of(name));
        }
    }
    Ok((text, numbers))
}
