//! What a git command would discard, given what the git commands before it on the same line have done.

use super::call::Call;
use crate::shell::Discard;
use crate::shell::text::known;

/// What an earlier command has done to the uncommitted work.
#[derive(PartialEq)]
enum Step {
    StagedTracked,
    StagedUntracked,
    Unstaged,
    /// All changes to tracked files.
    Committed,
    Stashed(Vec<Discard>),
    /// It has printed the names of changed files, which a later command may be given.
    Listed,
}

#[derive(Default)]
pub struct Earlier(Vec<Step>);

const TREE: Discard = Discard::Tree { target: None };
const EVERYWHERE: &str = ":/";

fn all_untracked() -> Discard {
    Discard::Untracked(vec!["-d".into(), EVERYWHERE.into()])
}

impl Earlier {
    /// What the command discards. It then counts among the earlier ones.
    pub fn follow(&mut self, command: &str, call: &Call<'_>, args: &[String]) -> Vec<Discard> {
        let discards = match command {
            "stash" => self.of_stash(call),
            "clean" => self.of_clean(call, args),
            _ if self.has_saved_tracked() || call.has_any(&["-p", "--patch", "--pathspec-from-file"]) => Vec::new(),
            _ => self.of_tracked(command, call, args),
        };
        let steps = self.steps(command, call);
        self.0.extend(steps);
        discards
    }

    fn steps(&self, command: &str, call: &Call<'_>) -> Vec<Step> {
        let is_top = call.dir().is_some_and(|dir| dir.join(".git").exists());
        let names_all = call.operands.iter().any(|it| *it == EVERYWHERE || (*it == "." && is_top));
        let is_whole = |options: &[&str]| names_all || (call.operands.is_empty() && call.has_any(options));
        match command {
            "add" if is_whole(&["-A", "--all"]) && !call.has_any(&["-u", "--update"]) => {
                vec![Step::StagedTracked, Step::StagedUntracked]
            }
            "add" if is_whole(&["-u", "--update"]) => vec![Step::StagedTracked],
            "commit" if call.has_any(&["-a", "--all"]) || self.0.contains(&Step::StagedTracked) => {
                vec![Step::Committed]
            }
            "reset" if !call.has_any(&["--hard", "--soft"]) => vec![Step::Unstaged],
            "restore" if call.has_any(&["-S", "--staged"]) => vec![Step::Unstaged],
            "diff" | "status" | "ls-files" => vec![Step::Listed],
            _ => Vec::new(),
        }
    }

    fn stashed(&self) -> impl Iterator<Item = &Discard> {
        self.0.iter().filter_map(|step| if let Step::Stashed(held) = step { Some(held) } else { None }).flatten()
    }

    fn has_saved_tracked(&self) -> bool {
        self.0.contains(&Step::Committed) || self.stashed().any(|it| *it == TREE)
    }

    fn take_stash(&mut self) -> Option<Vec<Discard>> {
        let last = self.0.iter().rposition(|step| matches!(step, Step::Stashed(_)))?;
        if let Step::Stashed(held) = self.0.remove(last) { Some(held) } else { None }
    }

    fn of_stash(&mut self, call: &Call<'_>) -> Vec<Discard> {
        let has_stashed = self.0.iter().any(|step| matches!(step, Step::Stashed(_)));
        let mut push = |paths: &[&str]| {
            let with_untracked = call.has_any(&["-u", "--include-untracked", "-a", "--all"]);
            let held = match paths {
                [] => [TREE].into_iter().chain(with_untracked.then(all_untracked)).collect(),
                _ => known_paths(paths).map(|paths| Discard::Paths { paths, keeps_index: false }).into_iter().collect(),
            };
            self.0.push(Step::Stashed(held));
            Vec::new()
        };
        match &call.operands[..] {
            ["push", paths @ ..] => push(paths),
            ["save", ..] => push(&[]),
            ["clear"] => self.stashed().cloned().chain([Discard::Stash(None)]).collect(),
            ["drop"] if has_stashed => self.take_stash().unwrap_or_default(),
            // The numbers have moved.
            ["drop", ..] if has_stashed => Vec::new(),
            ["drop", named @ ..] => known((*named.first().unwrap_or(&"0")).to_owned())
                .map(|it| Discard::Stash(Some(it)))
                .into_iter()
                .collect(),
            // What is back in the tree is not lost with its stash.
            ["pop" | "apply" | "branch", ..] => {
                self.take_stash();
                self.0.extend((call.operands[0] == "apply").then(|| Step::Stashed(Vec::new())));
                Vec::new()
            }
            ["list" | "show" | "create" | "store", ..] => Vec::new(),
            paths => push(paths),
        }
    }

    fn of_clean(&self, call: &Call<'_>, args: &[String]) -> Vec<Discard> {
        let is_safe = self.0.contains(&Step::StagedUntracked) || self.stashed().any(|it| *it == all_untracked());
        if is_safe || !call.has_any(&["-f", "--force"]) || call.has_any(&["-n", "-i", "--interactive"]) {
            return Vec::new();
        }
        let untracked = args.iter().map(|it| known(it.clone())).collect::<Option<_>>().map(Discard::Untracked);
        let takes_added = self.0.contains(&Step::Unstaged) && call.operands.is_empty();
        untracked.into_iter().chain(takes_added.then_some(Discard::Added)).collect()
    }

    fn of_tracked(&self, command: &str, call: &Call<'_>, args: &[String]) -> Vec<Discard> {
        let tree = |target| {
            [Discard::Tree { target }]
                .into_iter()
                .chain(self.0.contains(&Step::StagedUntracked).then(all_untracked))
                .collect()
        };
        let of_paths = |named: &[&str], keeps_index: bool| {
            let listed = || self.0.contains(&Step::Listed).then(|| vec![".".to_owned()]);
            let keeps_index = keeps_index && !self.0.contains(&Step::Unstaged);
            known_paths(named).or_else(listed).map(|paths| Discard::Paths { paths, keeps_index }).into_iter().collect()
        };
        let is_forced = call.has_any(&["-f", "--force", "--discard-changes"]);
        let is_staged = call.has_any(&["-S", "--staged"]);
        match (command, &call.operands[..]) {
            ("reset", target) if call.has_any(&["--hard"]) => {
                tree(target.first().and_then(|it| known((*it).to_owned())))
            }
            ("restore", _) if is_staged && !call.has_any(&["-W", "--worktree"]) => Vec::new(),
            ("restore", named) => of_paths(named, !is_staged),
            ("checkout", [first, rest @ ..]) if !call.has_any(&["-b", "-B", "--orphan"]) => {
                let dashes = args.iter().position(|it| it == "--");
                let is_path = match dashes {
                    Some(at) => args.len() - at - 1 == call.operands.len(),
                    None => first.contains(['*', ':']) || call.dir().is_some_and(|dir| dir.join(first).exists()),
                };
                match (is_path, rest) {
                    (false, []) if is_forced => tree(None),
                    (false, []) => Vec::new(),
                    (true, []) if dashes.is_none() && !is_forced => {
                        let discards: Vec<Discard> = of_paths(&call.operands, true);
                        discards
                            .into_iter()
                            .map(|it| Discard::UnlessBranch((*first).to_owned(), Box::new(it)))
                            .collect()
                    }
                    (true, _) => of_paths(&call.operands, true),
                    (false, _) => of_paths(rest, false),
                }
            }
            ("checkout" | "switch", _) if is_forced => tree(None),
            _ => Vec::new(),
        }
    }
}

fn known_paths(words: &[&str]) -> Option<Vec<String>> {
    Some(words.iter().filter_map(|it| known((*it).to_owned())).collect()).filter(|all: &Vec<_>| !all.is_empty())
}
