//! The git commands that may destroy work, skip a hook or publish.

use super::call::Call;
use super::git::branch;
use super::table::{Names, Shape};
use crate::shell::run::{Shell, State};
use crate::shell::text::known;
use crate::shell::{Discard, GitRisk};

/// The options that take the next word, in any of these commands.
fn values(command: &str) -> &'static str {
    match command {
        "commit" => "-m --message -F --file -C -c --author --date -t --template --fixup --squash --trailer",
        "merge" => "-m -F -s -X",
        "push" => "-o --push-option --repo --receive-pack --exec",
        "checkout" | "switch" => "-b -B -c -C --orphan --conflict",
        "restore" => "-s --source --conflict",
        "clean" => "-e --exclude",
        "stash" => "-m --message",
        _ => "",
    }
}

impl Shell<'_> {
    /// `avoids_hooks` says that git itself was told to look for them elsewhere.
    pub(super) fn note_git_risks(&mut self, command: &str, args: &[String], state: &State, avoids_hooks: bool) {
        let shape = Shape { values: Names::of(values(command)), ..Shape::default() };
        let call = Call::new(&shape, args, state);
        let Some(dir) = call.dir().and_then(|dir| self.world.disk.resolve(dir)) else { return };
        if call.has_any(&["--help", "-h", "--dry-run"]) {
            return;
        }
        let mut risks: Vec<GitRisk> = self.discard(command, &call, args).map(GitRisk::Discard).into_iter().collect();
        let hooks: &[&str] = match command {
            "commit" => &["pre-commit", "commit-msg"],
            "merge" => &["pre-merge-commit", "commit-msg"],
            "push" => &["pre-push"],
            _ => &[],
        };
        let is_told_to =
            call.options.iter().any(|(name, _)| name.starts_with("--no-veri") && "--no-verify".starts_with(name));
        let has_switch = state.exported_names().any(|name| ["HUSKY", "LEFTHOOK", "SKIP"].contains(&name));
        if !hooks.is_empty()
            && (avoids_hooks || is_told_to || has_switch || (command == "commit" && call.has_any(&["-n"])))
        {
            risks.push(GitRisk::SkipHooks(hooks));
        }
        if command == "push" && !call.has_any(&["-n"]) {
            let named = call.operands.get(1..).unwrap_or_default();
            let is_of_current = named.iter().all(|it| matches!(*it, "HEAD" | "@"));
            let is_unknown =
                call.operands.iter().any(|it| known(it).is_none()) || (is_of_current && self.world.has_switched_branch);
            let branches = if call.has_any(&["--all", "--branches"]) {
                vec!["*".into()]
            } else {
                named.iter().filter_map(|it| branch(it)).collect()
            };
            let is_of_tags = named.is_empty() && call.has_any(&["--tags"]);
            risks.extend((!is_unknown && !is_of_tags).then_some(GitRisk::Push(branches)));
        }
        self.world.effects.git_risks.extend(risks.into_iter().map(|risk| (dir.clone(), risk)));
    }

    /// What an earlier part of the same command has stashed or committed is no longer in the tree.
    fn discard(&self, command: &str, call: &Call<'_>, args: &[String]) -> Option<Discard> {
        let earlier = &self.world.effects.git_calls;
        let ran = |name: &str, is_it: &dyn Fn(&[String]) -> bool| {
            earlier.iter().any(|words| words[0] == name && is_it(&words[1..]))
        };
        let has = |words: &[String], options: &[&str]| words.iter().any(|word| options.contains(&word.as_str()));
        let saves = |words: &[String]| !has(words, &["pop", "apply", "drop", "clear", "--"]);
        let has_stashed = ran("stash", &saves) && !ran("stash", &|words| has(words, &["pop", "apply"]));
        let has_added_all = ran("add", &|words| has(words, &["-A", "--all", "."]));
        let has_committed = ran("commit", &|words| has_added_all || has(words, &["-a", "-am", "--all"]));
        let paths = |words: &[&str]| -> Option<Vec<String>> {
            Some(words.iter().filter_map(|it| known((*it).to_owned())).collect()).filter(|all: &Vec<_>| !all.is_empty())
        };
        let is_forced = call.has_any(&["-f", "--force", "--discard-changes"]);
        match (command, &call.operands[..]) {
            ("stash", ["drop" | "clear", ..]) if has_stashed => Some(Discard::Tree { target: None }),
            ("stash", ["drop", ..]) if ran("stash", &|_| true) => None,
            ("stash", ["drop", named @ ..]) => {
                Some(Discard::Stash(Some(known((*named.first().unwrap_or(&"0")).to_owned())?)))
            }
            ("stash", ["clear"]) => Some(Discard::Stash(None)),
            ("clean", _)
                if has_added_all
                    || ran("stash", &|words| has(words, &["-u", "--include-untracked", "-a", "--all"])) =>
            {
                None
            }
            ("clean", _) if is_forced && !call.has_any(&["-n", "-i", "--interactive"]) => {
                args.iter().map(|it| known(it.clone())).collect::<Option<_>>().map(Discard::Untracked)
            }
            _ if has_stashed || has_committed || call.has_any(&["-p", "--patch", "--pathspec-from-file"]) => None,
            ("reset", target) if call.has_any(&["--hard"]) => {
                Some(Discard::Tree { target: target.first().and_then(|it| known((*it).to_owned())) })
            }
            ("restore", _) if call.has_any(&["-S", "--staged"]) && !call.has_any(&["-W", "--worktree"]) => None,
            ("restore", named) => {
                Some(Discard::Paths { paths: paths(named)?, keeps_index: !call.has_any(&["-S", "--staged"]) })
            }
            ("checkout", [first, rest @ ..]) if !call.has_any(&["-b", "-B", "--orphan"]) => {
                let is_path = match args.iter().position(|it| it == "--") {
                    Some(at) => args.len() - at - 1 == call.operands.len(),
                    None => first.contains(['*', ':']) || call.dir().is_some_and(|dir| dir.join(first).exists()),
                };
                match (is_path, rest) {
                    (false, []) => is_forced.then_some(Discard::Tree { target: None }),
                    _ => Some(Discard::Paths {
                        paths: paths(if is_path { &call.operands } else { rest })?,
                        keeps_index: is_path,
                    }),
                }
            }
            ("checkout" | "switch", _) => is_forced.then_some(Discard::Tree { target: None }),
            _ => None,
        }
    }
}
