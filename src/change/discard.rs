//! What a git command would destroy that the agent did not write, and that git keeps nowhere else.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::history;
use crate::shell::Discard;
use crate::state::{Account, Trail};
use crate::workspace::{Root, git, ignored, path, store, text};

const MOST_REFERENCES: &str = "--count=100";
/// Of one untracked folder.
const MOST_FILES: usize = 2_000;

pub struct Discarding<'a> {
    pub root: &'a Root,
    /// The top of its checkout, from where all paths here count.
    pub top: &'a Path,
    /// Where the command runs.
    pub dir: &'a Path,
    pub account: &'a Account,
    pub session_began: SystemTime,
}

/// One content of one file.
struct Doomed {
    file: String,
    id: String,
    content: Vec<u8>,
}

impl Discarding<'_> {
    /// Files, and descriptions of commits.
    pub fn losses(&self, discard: &Discard) -> Result<Vec<String>> {
        match discard {
            Discard::Tree { target } => {
                // During a merge, what is staged is git's.
                let is_merging = history::is_unfinished(self.root);
                let files = self.differing(if is_merging { &[] } else { &["HEAD"] }, &[]);
                let commits = target.as_ref().map(|target| self.commits_beyond(target)).unwrap_or_default();
                Ok([self.of_others(&self.in_tree(&files)?, &["HEAD"], true)?, commits].concat())
            }
            Discard::Paths { paths, keeps_index } => {
                let files = self.differing(if *keeps_index { &[] } else { &["HEAD"] }, paths);
                self.of_others(&self.in_tree(&files)?, if *keeps_index { &["HEAD", ""] } else { &["HEAD"] }, true)
            }
            Discard::Untracked(arguments) => self.of_others(&self.in_tree(&self.cleaned(arguments)?)?, &["HEAD"], true),
            Discard::UnlessBranch(name, _)
                if self.lines(&["rev-parse", "--verify", "-q", &format!("{name}^{{commit}}")]).is_ok() =>
            {
                Ok(Vec::new())
            }
            Discard::UnlessBranch(_, discard) => self.losses(discard),
            Discard::Added => self.of_others(
                &self.in_tree(&self.differing(&["--diff-filter=A", "HEAD"], &[".".into()]))?,
                &["HEAD"],
                true,
            ),
            Discard::Stash(Some(named)) => self.in_stash(&git::stash_name(named)),
            Discard::Stash(None) => {
                let stashes = self.lines(&["stash", "list", "--format=%gd"])?;
                Ok(stashes.iter().map(|stash| self.in_stash(stash)).collect::<Result<Vec<_>>>()?.concat())
            }
        }
    }

    fn lines(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(text::decode(&git::output(self.dir, args)?).lines().map(str::to_owned).collect())
    }

    /// A file that is deleted, or in conflict, holds nothing of anyone's.
    fn differing(&self, against: &[&str], paths: &[String]) -> Vec<String> {
        let options = ["diff", "--raw", "-z", "--no-renames", "--no-relative", "--ignore-submodules"];
        let args: Vec<&str> =
            options.iter().chain(against).copied().chain(["--"]).chain(paths.iter().map(String::as_str)).collect();
        // It fails where the command itself would, as before the first commit.
        let changes = git::raw_changes(&git::output(self.dir, &args).unwrap_or_default());
        let conflicts: Vec<&String> = changes.iter().filter(|it| it.is_in_conflict).map(|it| &it.file).collect();
        changes.iter().map(|it| it.file.clone()).filter(|file| !conflicts.contains(&file)).collect()
    }

    fn cleaned(&self, arguments: &[String]) -> Result<Vec<String>> {
        let arguments =
            ["-c", "core.quotePath=false", "clean", "-n"].into_iter().chain(arguments.iter().map(String::as_str));
        let mut args: Vec<&str> = arguments.collect();
        args.insert(args.iter().position(|it| *it == "--").unwrap_or(args.len()), "--no-quiet");
        let (top, mut files) = (Root::at(self.top), Vec::new());
        let ignored =
            git::output(self.top, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        let ignored: Vec<String> = git::fields(&ignored).map(|it| it.trim_end_matches('/').to_owned()).collect();
        let is_output = |file: &str, is_it: fn(&str) -> bool| {
            ignored::build_folder(&top, file).is_some()
                || (is_it(file) && ignored.iter().any(|it| path::is_within(file, it)))
        };
        for name in self.lines(&args)?.iter().filter_map(|line| line.strip_prefix("Would remove ")) {
            let place = |entry: &walkdir::DirEntry| path::relative(self.top, entry.path()).unwrap_or_default();
            let is_kept = |entry: &walkdir::DirEntry| {
                !(entry.file_type().is_dir() && is_output(&place(entry), ignored::is_output_folder))
            };
            let found = walkdir::WalkDir::new(path::resolve_entry(&self.dir.join(name)))
                .into_iter()
                .filter_entry(is_kept)
                .flatten();
            files.extend(
                found.take(MOST_FILES).map(|entry| place(&entry)).filter(|file| !is_output(file, ignored::is_output)),
            );
        }
        Ok(files)
    }

    fn in_tree(&self, files: &[String]) -> Result<Vec<Doomed>> {
        let ids = git::blob_ids(&Root::at(self.top), files.iter().map(String::as_str))?;
        let doomed = |(file, id): (String, String)| Doomed {
            content: text::read_bytes(&self.top.join(&file)).ok().flatten().unwrap_or_default(),
            file,
            id,
        };
        Ok(ids.into_iter().map(doomed).collect())
    }

    fn in_stash(&self, stash: &str) -> Result<Vec<String>> {
        let args = [
            "stash",
            "show",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--no-relative",
            "--include-untracked",
            stash,
        ];
        let changes = git::raw_changes(&git::output(self.top, &args).unwrap_or_default());
        let stashed: Vec<(&String, &str)> = changes.iter().map(|it| (&it.file, it.ids[1].as_str())).collect();
        let contents = git::blobs(self.top, stashed.iter().map(|(_, id)| *id))?;
        let now = git::blob_ids(&Root::at(self.top), stashed.iter().map(|(file, _)| file.as_str()))?;
        let unapplied = stashed.into_iter().filter(|(file, id)| now.get(*file).is_none_or(|present| present != id));
        let doomed: Vec<Doomed> = unapplied
            .filter_map(|(file, id)| {
                Some(Doomed { file: file.clone(), id: id.to_owned(), content: contents.get(id)?.clone() })
            })
            .collect();
        let lost = self.of_others(&doomed, &[&format!("{stash}^1")], false)?;
        Ok(lost.into_iter().map(|file| format!("{file} in {stash}")).collect())
    }

    /// Those that the agent has not made out of what is in one of the `bases`, of which "" is the index.
    fn of_others(&self, doomed: &[Doomed], bases: &[&str], keeps_stash: bool) -> Result<Vec<String>> {
        let origins: HashMap<&String, _> = doomed.iter().filter_map(|it| Some((&it.file, self.origin(it)?))).collect();
        let kept = self.ids(origins.values().map(|(file, _)| file), bases)?;
        let contents = git::blobs(self.top, kept.values().flatten().map(String::as_str))?;
        let is_agents = |it: &&Doomed| {
            let Some((file, trail)) = origins.get(&it.file) else { return false };
            let is_base = |id: &String| {
                trail.has_been(id)
                    || contents.get(id).is_some_and(|it| spellings(it).any(|digest| trail.has_been(&digest)))
            };
            trail.has_been(Trail::NOTHING) || kept[file].iter().any(is_base)
        };
        let suspects: Vec<&Doomed> = doomed.iter().filter(|it| !is_agents(it)).collect();
        let places = ["refs/heads", "refs/remotes"].into_iter().chain(keeps_stash.then_some("refs/stash"));
        let tips = self.lines(
            &["for-each-ref", "--sort=-committerdate", MOST_REFERENCES, "--format=%(objectname)"]
                .into_iter()
                .chain(places)
                .collect::<Vec<_>>(),
        )?;
        // A large loss is asked about without this.
        let tips: Vec<&str> = tips.iter().map(String::as_str).filter(|_| suspects.len() <= MOST_FILES / 10).collect();
        let elsewhere = self.ids(suspects.iter().map(|it| &it.file), &[&tips, bases].concat())?;
        Ok(suspects.into_iter().filter(|it| !elsewhere[&it.file].contains(&it.id)).map(|it| it.file.clone()).collect())
    }

    /// Where the agent began the work that ends in `doomed`, which may be a file that it then moved.
    fn origin(&self, doomed: &Doomed) -> Option<(String, &Trail)> {
        let file = self.root.relative(&self.top.join(&doomed.file))?;
        let own =
            self.account.trail(&file).filter(|it| spellings(&doomed.content).any(|digest| it.ends_at(&digest)))?;
        let (file, trail) = self.account.trails().find(|(_, earlier)| own.continues(earlier)).unwrap_or((&file, own));
        Some((path::relative(self.top, &self.root.dir.join(file))?, trail))
    }

    /// What each file is in those of the `commits` that have it.
    fn ids<'d>(
        &self,
        files: impl Iterator<Item = &'d String>,
        commits: &[&str],
    ) -> Result<HashMap<String, Vec<String>>> {
        let files: Vec<&String> = files.collect();
        let names: String = files
            .iter()
            .flat_map(|file| commits.iter().map(move |commit| format!("{commit}:{}\n", file.replace('\n', "?"))))
            .collect();
        let answers = git::output_with_input(self.top, &["cat-file", "--batch-check=%(objectname)"], names.as_bytes())?;
        let answers = String::from_utf8_lossy(&answers);
        let mut lines = answers.lines();
        let of_file = |file: &String| {
            (
                file.clone(),
                lines.by_ref().take(commits.len()).filter(|it| !it.contains(' ')).map(str::to_owned).collect(),
            )
        };
        Ok(files.into_iter().map(of_file).collect())
    }

    /// Those from before the session that only the current branch leads to.
    fn commits_beyond(&self, target: &str) -> Vec<String> {
        let (Some(head), Some(branch)) = (&self.account.head, git::branch(self.root)) else { return Vec::new() };
        let began = self.session_began.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let base = self.lines(&["merge-base", head, "HEAD"]).unwrap_or_default().concat();
        let (until, own) = (format!("--until={began}"), format!("--exclude={branch}"));
        let args = [
            "log",
            "--format=the commit %h",
            &until,
            &base,
            "--not",
            &own,
            "--branches",
            "--remotes",
            "--tags",
            "--end-of-options",
            target,
            "--",
        ];
        self.lines(&args).unwrap_or_default()
    }
}

/// The digests of `content` as git stores it, and as a checkout with CRLF has it.
fn spellings(content: &[u8]) -> impl Iterator<Item = String> {
    let with_returns = std::iter::once_with(|| {
        store::digest(&content.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]))
    });
    [store::digest(content)].into_iter().chain(with_returns)
}
