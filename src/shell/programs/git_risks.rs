//! The git commands that may destroy work, skip a hook or publish.

use super::call::Call;
use super::git::branch;
use super::table::{Names, Shape};
use crate::shell::GitRisk;
use crate::shell::run::{Shell, State};
use crate::shell::text::known;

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
        let shape = Shape {
            values: Names::of(values(command)),
            attached: Names::of(if command == "commit" { "-u -S" } else { "" }),
            ..Shape::default()
        };
        let call = Call::new(&shape, args, state);
        let Some(dir) = call.dir().and_then(|dir| self.world.disk.resolve(dir)) else { return };
        if call.has_any(&["--help", "-h", "--dry-run"]) {
            return;
        }
        let mut risks: Vec<GitRisk> =
            self.world.earlier_git.follow(command, &call, args).into_iter().map(GitRisk::Discard).collect();
        let hooks: &[&str] = match command {
            "commit" => &["pre-commit", "commit-msg"],
            "merge" => &["pre-merge-commit", "commit-msg"],
            "push" => &["pre-push"],
            _ => &[],
        };
        let is_told_to =
            call.options.iter().any(|(name, _)| name.starts_with("--no-veri") && "--no-verify".starts_with(name));
        let has_switch = state.exported_names().any(|name| match (name, state.get(name)) {
            ("HUSKY" | "LEFTHOOK", Some("0" | "false")) => true,
            ("SKIP", Some(hooks)) => !hooks.is_empty(),
            _ => false,
        });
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
}
