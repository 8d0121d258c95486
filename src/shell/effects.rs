//! What a command would do.

use std::fmt;
use std::path::PathBuf;

#[derive(Debug, Default)]
pub struct Effects {
    /// In the order in which they would happen, one file each.
    pub writes: Vec<Write>,
    /// Absolute and resolved. Filled only if they were asked for.
    pub reads: Vec<PathBuf>,
    pub force_pushes: Vec<ForcePush>,
    /// Each with the folder in which git runs.
    pub git_risks: Vec<(PathBuf, GitRisk)>,
    /// The arguments of each `archhook` that is run.
    pub own_commands: Vec<Vec<String>>,
    /// The words, as written, that hold an unquoted glob character.
    pub unquoted_globs: Vec<String>,
    /// What may write beyond `writes`.
    pub runs: Runs,
    /// For each `git` that is run and may write, its subcommand and the arguments of that. An unknown word is empty.
    pub git_calls: Vec<Vec<String>>,
    /// Each Maven or Gradle that is run.
    pub build_calls: Vec<BuildCall>,
    /// Something that may write is still running when the command ends.
    pub leaves_running: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuildCall {
    /// Without its folder.
    pub program: String,
    /// `None` if that is not known.
    pub dir: Option<PathBuf>,
    /// An unknown word is empty.
    pub arguments: Vec<String>,
    /// The names of the variables that the command gives it.
    pub variables: Vec<String>,
    /// How many of the command's writes come before it.
    pub writes_before: usize,
}

/// Each may include those before it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runs {
    #[default]
    Nothing,
    Git,
    /// Maven or Gradle, with no goal that rewrites sources.
    Build,
    Anything,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    /// Absolute, after `..` and symlinks. A link at the end stays if the command acts on the link.
    pub path: PathBuf,
    pub how: How,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum How {
    /// With the whole new content, where the command spells it out.
    Replace(Option<String>),
    Append(Option<String>),
    /// In place, with a result that is not known.
    Edit,
    /// Creates the file if it is missing, and leaves its content alone.
    Touch,
    Remove,
    MakeFolder,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ForcePush {
    Forced,
    /// It only deletes branches or tags.
    Deletion,
    /// `branches` are the destinations, and empty if the command names none.
    WithLease {
        dir: PathBuf,
        branches: Vec<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GitRisk {
    Discard(Discard),
    /// With the hooks that would have run.
    SkipHooks(&'static [&'static str]),
    /// To these branches; to the current one's if there is none.
    Push(Vec<String>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Discard {
    /// Every change to a tracked file. The branch moves to `target`.
    Tree {
        target: Option<String>,
    },
    Paths {
        paths: Vec<String>,
        keeps_index: bool,
    },
    /// Unless the word names a commit as well as a path, which is then what git takes it for.
    UnlessBranch(String, Box<Self>),
    /// The new files in the index.
    Added,
    /// With the arguments of `git clean`.
    Untracked(Vec<String>),
    /// One, or all.
    Stash(Option<String>),
}

/// A command past one of the stated limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooComplex {
    pub(super) limit: usize,
    pub(super) unit: &'static str,
}

impl fmt::Display for TooComplex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the command is past the limit of {} {}", self.limit, self.unit)
    }
}

impl std::error::Error for TooComplex {}
