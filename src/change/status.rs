//! The files of a root that differ from HEAD, or for which git cannot say: in its submodules too.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::history;
use crate::source;
use crate::state::{self, Blob, Listing, Mark};
use crate::workspace::{AUDIT_DIR, GUARD_FILES, Root, git, ignored, path};

/// Past this, the folders with the most new files are not watched.
const MOST_UNTRACKED: usize = 40_000;
/// How much of a folder behind a link is searched for sources.
const MOST_BEHIND_LINK: usize = 2_000;

#[derive(Debug, Default)]
pub struct Status {
    /// By root-relative folder.
    pub marks: BTreeMap<String, Mark>,
    /// By root-relative path, with what HEAD has there.
    pub dirty: BTreeMap<String, Option<Blob>>,
    /// Files and folders. Those that are no build output, such as `.env`, are among `dirty` too.
    pub ignored: BTreeSet<String>,
    /// The folders among `ignored` that git does not ignore, each with why it is there.
    pub unwatched: Vec<String>,
}

impl Status {
    /// `earlier` spares listing an index that has not changed.
    pub fn of(root: &Root, earlier: Option<&BTreeMap<String, Mark>>) -> Result<Self> {
        let mut status = Self::default();
        let mut repos = if root.checkout.is_some() { vec![String::new()] } else { Vec::new() };
        while let Some(repo) = repos.pop() {
            let known = earlier.and_then(|marks| marks.get(&repo));
            match status.add_repository(root, &repo, known.map(|mark| &mark.listing)) {
                Ok(inner) => repos.extend(inner.into_iter().filter(|folder| is_own_repository(root, folder))),
                Err(cause) if repo.is_empty() => return Err(cause),
                Err(cause) => status.give_up(repo, &format!("{cause:#}")),
            }
        }
        status.thin_out();
        status.add_guard_files(root);
        status.dirty.retain(|file, _| !path::is_within(file, AUDIT_DIR));
        Ok(status)
    }

    /// Returns the folders that may hold a repository of their own.
    fn add_repository(&mut self, root: &Root, repo: &str, known: Option<&Listing>) -> Result<Vec<String>> {
        let own = Root::at(&root.dir.join(repo));
        let options = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all \
                       --ignored=matching --ignore-submodules=all";
        let mut args: Vec<&str> = options.split_whitespace().collect();
        // Git counts these paths from the top of the checkout.
        let mut prefix = own.prefix();
        if !prefix.is_empty() {
            args.extend(["--", "."]);
            prefix.push('/');
        }
        let listing = listing(&own, repo, known)?;
        let (mut head, mut inner) = (None, listing.submodules.clone());
        for line in git::fields(&git::output(&own.dir, &args)?) {
            let columns = |count: usize| line.splitn(count, ' ').collect::<Vec<_>>();
            let (mark, file, in_head) = match (line.get(..1), &columns(9)[..], &columns(11)[..]) {
                (Some("#"), ["#", "branch.oid", id], _) => {
                    head = Some((*id).to_owned()).filter(|id| id != "(initial)");
                    continue;
                }
                (Some(mark @ "1"), [.., mode, _, _, id, _, file], _)
                | (Some(mark @ "u"), _, [.., mode, _, _, _, id, _, file]) => (mark, *file, Blob::new(repo, mode, id)),
                (Some(mark @ ("?" | "!")), ..) => (mark, line.get(2..).unwrap_or_default(), None),
                _ => continue,
            };
            let Some(file) = file.strip_prefix(&prefix).map(|file| path::join(repo, file)) else { continue };
            match (mark, file.strip_suffix('/')) {
                ("!", Some(folder)) => drop(self.ignored.insert(folder.to_owned())),
                (_, Some(folder)) => inner.push(folder.to_owned()),
                ("!", None) => self.add_ignored(file),
                ("?", None) => self.add_untracked(root, file),
                (_, None) => drop(self.dirty.insert(file, in_head)),
            }
        }
        for (file, blob) in &listing.hidden {
            self.dirty.entry(file.clone()).or_insert_with(|| Some(blob.clone()));
        }
        listing.links.iter().for_each(|link| self.add_sources_behind(root, link));
        self.marks.insert(repo.to_owned(), history::mark(&own, head, listing));
        Ok(inner)
    }

    fn add_ignored(&mut self, file: String) {
        if !ignored::is_output(&file) {
            self.dirty.entry(file.clone()).or_default();
        }
        self.ignored.insert(file);
    }

    fn add_untracked(&mut self, root: &Root, file: String) {
        if ignored::build_folder(root, &file).is_none() {
            // After `git rm --cached`, a file is listed twice.
            self.dirty.entry(file).or_default();
        }
    }

    /// The build reads these, though to git they are not part of the tree.
    fn add_sources_behind(&mut self, root: &Root, link: &str) {
        let start = root.dir.join(link);
        if !start.is_dir() || root.relative(&path::resolve(&start)).is_some() {
            return;
        }
        let found = walkdir::WalkDir::new(start).sort_by_file_name().into_iter().flatten().take(MOST_BEHIND_LINK);
        let sources = found.filter_map(|entry| root.relative(entry.path())).filter(|file| source::is_source(file));
        self.dirty.extend(sources.map(|file| (file, None)));
    }

    /// They are watched even where git ignores their folder, or they lie behind a link that leaves the root.
    fn add_guard_files(&mut self, root: &Root) {
        for name in GUARD_FILES {
            let file = guard_file_path(root, name);
            if leaves_root(root, name) {
                self.ignored.insert(file.clone());
            }
            if is_under(&self.ignored, &file) {
                self.dirty.entry(file).or_default();
            }
        }
    }

    fn thin_out(&mut self) {
        let mut crowds: Vec<_> = self.crowds().into_iter().map(|(folder, files)| (files, folder.to_owned())).collect();
        crowds.sort();
        let mut untracked: usize = crowds.iter().map(|(files, _)| files).sum();
        while let Some((files, folder)) = crowds.pop_if(|_| untracked > MOST_UNTRACKED) {
            untracked -= files;
            self.dirty.retain(|file, in_head| in_head.is_some() || top_folder(file) != folder);
            self.give_up(folder, "it holds too many files that git neither tracks nor ignores");
        }
    }

    fn give_up(&mut self, folder: String, why: &str) {
        self.unwatched.push(format!("{folder}: {why}"));
        self.ignored.insert(folder);
    }

    /// How many untracked files each folder at the top holds.
    pub fn crowds(&self) -> BTreeMap<&str, usize> {
        let mut crowds = BTreeMap::new();
        for (file, _) in self.dirty.iter().filter(|(_, in_head)| in_head.is_none()) {
            *crowds.entry(top_folder(file)).or_default() += 1;
        }
        crowds
    }
}

pub fn top_folder(file: &str) -> &str {
    file.split('/').next().unwrap_or(file)
}

/// Whether `file`, or a folder above it, is among `paths`.
pub fn is_under(paths: &BTreeSet<String>, file: &str) -> bool {
    paths.contains(file) || file.match_indices('/').any(|(end, _)| paths.contains(&file[..end]))
}

/// The root-relative path under which changes to the guard file `name` show.
pub fn guard_file_path(root: &Root, name: &str) -> String {
    let linked = root.linked_guard_files().iter().find(|(linked, _)| *linked == name);
    linked.and_then(|(_, real)| root.relative(real)).unwrap_or_else(|| name.to_owned())
}

pub fn leaves_root(root: &Root, file: &str) -> bool {
    root.linked_guard_files().iter().any(|(name, real)| *name == file && root.relative(real).is_none())
}

/// A worktree inside the project is a root of its own.
fn is_own_repository(root: &Root, folder: &str) -> bool {
    let dir = root.dir.join(folder);
    let (inner, outer) = (Root::at(&dir).checkout, root.checkout.as_ref());
    inner.zip(outer).is_some_and(|(inner, outer)| inner.top == dir && inner.common_dir != outer.common_dir)
}

fn listing(own: &Root, repo: &str, known: Option<&Listing>) -> Result<Listing> {
    let index = own.checkout.as_ref().and_then(|checkout| checkout.git_dir.join("index").metadata().ok());
    let stamp = index.as_ref().map(state::stamp).unwrap_or_default();
    if let Some(known) = known.filter(|known| known.stamp == stamp) {
        return Ok(known.clone());
    }
    let mut listing = Listing { stamp, ..Listing::default() };
    let output = git::output(&own.dir, &["ls-files", "-z", "--stage", "-v"])?;
    let unusual = output.split(|byte| *byte == 0).filter(|line| !line.starts_with(b"H 100"));
    for line in unusual.map(String::from_utf8_lossy) {
        let Some((header, name)) = line.split_once('\t') else { continue };
        let [tag, mode, id, _] = header.split(' ').collect::<Vec<_>>()[..] else { continue };
        let file = path::join(repo, name);
        match (mode, Blob::new(repo, mode, id)) {
            ("160000", _) => listing.submodules.push(file),
            ("120000", _) => listing.links.push(file),
            // A sparse checkout marks the files that it leaves out.
            (_, Some(blob)) if tag != "M" && own.dir.join(name).exists() => listing.hidden.push((file, blob)),
            _ => {}
        }
    }
    Ok(listing)
}
