//! Which project a path belongs to. Found from the file system alone: a `git` process would cost
//! more than all the rest of a usual event.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{GUARD_FILES, POLICY_FILE, RULES_FILE, path};

/// A project's folder in one checkout.
#[derive(Debug, Clone)]
pub struct Root {
    /// Absolute, without symlinks.
    pub dir: PathBuf,
    pub checkout: Option<Checkout>,
    /// For a worktree: the same project where the client was started, which lends the guard files
    /// that this one lacks.
    lender: Option<PathBuf>,
    linked: OnceLock<Vec<(&'static str, PathBuf)>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    /// Shared by all worktrees of a repository.
    pub common_dir: PathBuf,
}

impl Checkout {
    fn at(top: &Path) -> Option<Self> {
        let entry = top.join(".git");
        if entry.metadata().ok()?.is_dir() {
            return Some(Self { top: top.to_owned(), git_dir: entry.clone(), common_dir: entry });
        }
        let pointer = std::fs::read_to_string(entry).ok()?;
        let git_dir = path::resolve(&top.join(pointer.strip_prefix("gitdir:")?.trim()));
        let common_dir = std::fs::read_to_string(git_dir.join("commondir"))
            .map_or_else(|_| git_dir.clone(), |common| path::resolve(&git_dir.join(common.trim())));
        Some(Self { top: top.to_owned(), git_dir, common_dir })
    }

    /// The top folders of the repository's linked worktrees.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let pointer = |entry: std::fs::DirEntry| {
            let pointer = entry.path().join(std::fs::read_to_string(entry.path().join("gitdir")).ok()?.trim());
            Some(path::resolve(pointer.parent()?))
        };
        entries.filter_map(pointer).collect()
    }

    /// The checkouts above the resolved `path`, nearest first.
    pub fn all_holding(path: &Path) -> impl Iterator<Item = Self> {
        path.ancestors().filter_map(Self::at)
    }
}

impl Root {
    /// The folder `dir` taken as a root, whether or not it is set up.
    pub fn at(dir: &Path) -> Self {
        Self::at_resolved(path::resolve(dir))
    }

    fn at_resolved(dir: PathBuf) -> Self {
        let checkout = Checkout::all_holding(&dir).next();
        Self { dir, checkout, lender: None, linked: OnceLock::new() }
    }

    /// The nearest project with rules or a policy above the resolved `path`. `home` is the project
    /// where the client was started: its worktrees count as set up even without those files.
    pub fn holding(path: &Path, home: Option<&Self>) -> Option<Self> {
        let twin = home.and_then(|home| home.twin_holding(path)).filter(|twin| path.starts_with(&twin.dir));
        for dir in path.ancestors() {
            if twin.as_ref().is_some_and(|twin| twin.dir == dir) {
                return twin;
            }
            if dir.join(".claude").is_dir() && is_set_up(dir) {
                return Some(Self::at_resolved(dir.to_owned()));
            }
        }
        None
    }

    /// This same project in whichever checkout of its repository holds the resolved `path`, which
    /// may still lie beside the project's folder.
    pub fn twin_holding(&self, path: &Path) -> Option<Self> {
        let Some(own) = &self.checkout else {
            return path.starts_with(&self.dir).then(|| self.clone());
        };
        let other = Checkout::all_holding(path).find(|checkout| checkout.common_dir == own.common_dir)?;
        if other.top == own.top {
            return Some(self.clone());
        }
        let dir = other.top.components().chain(self.dir.strip_prefix(&own.top).ok()?.components()).collect();
        let lender = Some(self.lender.as_ref().unwrap_or(&self.dir).clone());
        Some(Self { dir, checkout: Some(other), lender, linked: OnceLock::new() })
    }

    /// As [`Self::twin_holding`], for a folder that was this project in some checkout. A worktree may be gone.
    pub fn twin_at(&self, dir: &Path) -> Option<Self> {
        let gone = || Self { dir: dir.to_owned(), ..self.clone() };
        if dir.exists() { self.twin_holding(dir).filter(|twin| twin.dir == dir) } else { Some(gone()) }
    }

    pub fn is_set_up(&self) -> bool {
        is_set_up(&self.dir) || self.lender.as_deref().is_some_and(is_set_up)
    }

    /// Where this project's guard file `name` is read from.
    pub fn guard_file(&self, name: &str) -> PathBuf {
        let own = self.dir.join(name);
        match &self.lender {
            Some(lender) if !own.exists() => lender.join(name),
            _ => own,
        }
    }

    /// The guard file that a change at the resolved `target` would alter: itself, or through a link.
    pub fn guard_file_at(&self, target: &Path) -> Option<&'static str> {
        let file = self.relative(target).filter(|file| !file.is_empty());
        // A link such as `.claude` is a file to git, and takes all that lies behind it along.
        let named = GUARD_FILES.into_iter().find(|name| file.as_ref().is_some_and(|file| path::is_within(name, file)));
        named.or_else(|| self.linked_guard_files().iter().find(|(_, real)| real == target).map(|(name, _)| *name))
    }

    /// The guard files that lie behind a link, each with where it really is.
    pub fn linked_guard_files(&self) -> &[(&'static str, PathBuf)] {
        self.linked.get_or_init(|| {
            let in_linked_folder = [".claude", ".claude/schemas"].iter().any(|name| self.dir.join(name).is_symlink());
            let linked = GUARD_FILES.into_iter().filter(|name| in_linked_folder || self.dir.join(name).is_symlink());
            linked.map(|name| (name, path::resolve(&self.dir.join(name)))).collect()
        })
    }

    /// The resolved `path` as reports spell it, if it is inside this project.
    pub fn relative(&self, path: &Path) -> Option<String> {
        path::relative(&self.dir, path)
    }

    /// The way from the top of the checkout down to this project: empty if they are one folder.
    pub fn prefix(&self) -> String {
        self.checkout.as_ref().and_then(|checkout| path::relative(&checkout.top, &self.dir)).unwrap_or_default()
    }
}

fn is_set_up(dir: &Path) -> bool {
    dir.join(RULES_FILE).exists() || dir.join(POLICY_FILE).exists()
}
