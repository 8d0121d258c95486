//! Where in a file a setting stands.

use std::fmt;
use std::rc::Rc;

use crate::report::Position;

#[derive(Debug, Clone)]
pub struct Place {
    pub file: Rc<str>,
    pub position: Position,
}

/// Why a file cannot be read.
#[derive(Debug)]
pub struct Unreadable {
    pub place: Place,
    pub cause: String,
}

impl Place {
    pub fn line(file: &str, line: usize) -> Self {
        Self { file: file.into(), position: Position::line(line) }
    }

    pub fn unreadable(&self, cause: impl Into<String>) -> Unreadable {
        Unreadable { place: self.clone(), cause: cause.into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.position.line)
    }
}
