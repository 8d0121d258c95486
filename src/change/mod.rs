//! What changed, and who changed it. Changes come from four sources: a file tool and a shell command before they act
//! (`proposed`), the tree at Stop (`owed`), and the files in CI (`since`, `Change::on_disk`).

mod contents;
pub mod discard;
mod git_part;
pub mod history;
mod lines;
pub mod look;
pub mod moves;
pub mod owed;
pub mod proposed;
pub mod restore;
pub mod since;
mod status;
mod traces;
pub mod upgrade;
mod writer;

use std::cell::LazyCell;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::report::Undo;
pub use crate::state::{Origin, Way};
use crate::workspace::{Root, text};

/// Worked out when a check first asks.
type Lazy<T> = Rc<LazyCell<T, Box<dyn FnOnce() -> T>>>;

fn lazy<T: 'static>(work_out: impl FnOnce() -> T + 'static) -> Lazy<T> {
    Rc::new(LazyCell::new(Box::new(work_out)))
}

#[derive(Clone)]
pub struct Change {
    /// Relative to its project, or absolute outside any.
    pub path: String,
    /// Absolute.
    pub target: PathBuf,
    pub existed: bool,
    pub exists: bool,
    /// The writers whose work shows in the file. What git or anyone else did is part of `before`.
    pub origins: Vec<Origin>,
    before: Lazy<Content>,
    after: Lazy<Content>,
    moved_from: Lazy<Option<Former>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Absent,
    Text(String),
    /// Only running the command will tell, so the sweep decides.
    Pending,
    /// Changed for sure, in a way that cannot be told beforehand.
    Opaque,
    /// With the cause.
    Unreadable(String),
}

/// A file under its old path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Former {
    pub target: PathBuf,
    pub text: String,
}

impl Change {
    /// A file taken as new, since nothing is known of its past.
    pub fn on_disk(root: &Root, file: &str) -> Self {
        let target = root.dir.join(file);
        Self {
            path: file.to_owned(),
            existed: false,
            exists: true,
            origins: Vec::new(),
            before: lazy(|| Content::Absent),
            after: Content::later(&target),
            moved_from: lazy(|| None),
            target,
        }
    }

    pub fn before(&self) -> &Content {
        &self.before
    }

    pub fn after(&self) -> &Content {
        &self.after
    }

    /// For a new file: the one that it is, or is about to be, under another path.
    pub fn moved_from(&self) -> Option<&Former> {
        (**self.moved_from).as_ref()
    }

    pub fn is_in_project(&self) -> bool {
        Path::new(&self.path).is_relative()
    }

    /// The part of this change that the `chosen` writers made, if any.
    pub fn undoing(&self, chosen: impl Fn(&Origin) -> bool) -> Option<Undo> {
        let origins: Vec<usize> = (0..self.origins.len()).filter(|at| chosen(&self.origins[*at])).collect();
        (!origins.is_empty()).then(|| Undo { target: self.target.clone(), origins })
    }

    /// The same change, as a project nested in the one that it was found in names it.
    pub fn seen_from(&self, root: &Root) -> Self {
        Self { path: root.relative(&self.target).unwrap_or_else(|| self.path.clone()), ..self.clone() }
    }

    /// A change made of texts, for a check's tests.
    #[cfg(test)]
    pub fn of_texts(root: &Root, file: &str, before: Option<&str>, after: Option<&str>) -> Self {
        let content = |text: Option<&str>| {
            let content = text.map_or(Content::Absent, |text| Content::Text(text.to_owned()));
            lazy(|| content)
        };
        let (existed, exists) = (before.is_some(), after.is_some());
        Self { existed, exists, before: content(before), after: content(after), ..Self::on_disk(root, file) }
    }

    #[cfg(test)]
    pub fn with_former(self, former: Former) -> Self {
        Self { moved_from: lazy(|| Some(former)), ..self }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = match (self.existed, self.exists) {
            (true, true) => "changed",
            (true, false) => "deleted",
            (false, _) => "new",
        };
        write!(f, "{} ({how})", self.path)
    }
}

impl Content {
    fn of(read: Result<Option<Vec<u8>>, impl fmt::Display>) -> Self {
        match read {
            Ok(Some(bytes)) => Self::Text(text::decode(&bytes).into_owned()),
            Ok(None) => Self::Absent,
            Err(cause) => Self::Unreadable(cause.to_string()),
        }
    }

    fn later(file: &Path) -> Lazy<Self> {
        let file = file.to_owned();
        lazy(move || match text::read_bytes(&file) {
            Ok(None) if file.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) => {
                Self::Unreadable("its name is not UTF-8".into())
            }
            read => Self::of(read),
        })
    }

    /// `None` where there is no text, or none yet.
    pub fn text(&self) -> io::Result<Option<&str>> {
        match self {
            Self::Text(text) => Ok(Some(text)),
            Self::Absent | Self::Pending | Self::Opaque => Ok(None),
            Self::Unreadable(cause) => Err(io::Error::other(cause.clone())),
        }
    }
}
