//! `git`: its own options, pushes, and the commands that put files back.

use super::call::{Call, owned};
use crate::shell::Runs;
use crate::shell::limits::Limited;
use crate::shell::run::{Shell, Status};
use crate::shell::text::known;
use crate::shell::{ForcePush, How};
use crate::workspace::spelling::Spelling;

/// Each with the shortest beginning that git takes for it.
const OVERWRITING: [(&str, &str); 3] = [("--force", "--force"), ("-f", "-f"), ("--mirror", "--m")];
const DELETING: [(&str, &str); 3] = [("--delete", "--de"), ("-d", "-d"), ("--prune", "--pru")];
const WITH_LEASE: (&str, &str) = ("--force-with-lease", "--force-w");

impl Shell<'_> {
    pub(super) fn git(&mut self, call: &Call) -> Limited<Status> {
        let Some((command, args)) = call.operands.split_first() else { return Ok(self.inspect()) };
        let (mut state, mut argv) = (call.state.clone(), owned(&[command]));
        for (name, value) in &call.options {
            match (name.as_str(), value) {
                ("-C", Some(folder)) if !folder.is_empty() => {
                    state.enter(self.world.locate(state.dir(), folder).as_deref());
                }
                ("--work-tree", _) => state.enter(None),
                ("-c", Some(setting)) if let Some(alias) = setting.strip_prefix(&format!("alias.{command}=")) => {
                    argv = shlex::split(alias).unwrap_or_default();
                }
                _ => {}
            }
        }
        argv.extend(owned(args));
        let Some((command, args)) = argv.split_first() else { return Ok(self.inspect()) };
        let is_hooks_path = |setting: &str| setting.to_lowercase().starts_with("core.hookspath");
        let avoids_hooks = call.options.iter().any(|(name, value)| name == "-c" && value.is_some_and(is_hooks_path));
        self.note_git_risks(command, args, &state, avoids_hooks);
        let words = argv.iter().map(|word| known(word.clone()).unwrap_or_default()).collect();
        let ran_programs = std::mem::take(&mut self.world.effects.runs);
        self.world.has_switched_branch |= matches!(command.as_str(), "switch" | "checkout");
        if runs_other_programs(command, args) {
            self.world.lose_track();
        }
        argv[0].insert_str(0, "git-");
        let status = self.run(&argv, &state)?;
        let effects = &mut self.world.effects;
        effects.git_calls.extend((effects.runs != Runs::Nothing).then_some(words));
        effects.runs = effects.runs.max(ran_programs);
        Ok(status)
    }

    pub(super) fn push(&mut self, call: &Call) -> Status {
        let added = &self.guard.force_push;
        let spells = |name: &str, (whole, least): (&str, &str)| whole.starts_with(name) && name.starts_with(least);
        let (mut is_forced, mut has_lease) = (false, false);
        for (name, _) in &call.options {
            match name.as_str() {
                "--no-force" => is_forced = false,
                "--no-force-with-lease" => has_lease = false,
                name if spells(name, WITH_LEASE) => has_lease = true,
                name => {
                    is_forced |= OVERWRITING.into_iter().any(|option| spells(name, option))
                        || added.long_flags.iter().any(|flag| flag == name)
                        || added.short_flag.as_ref().is_some_and(|letter| name.strip_prefix('-') == Some(letter));
                }
            }
        }
        let refspecs = call.operands.get(1..).unwrap_or_default();
        let added_prefix = added.refspec_prefix.as_deref().filter(|prefix| !prefix.is_empty()).unwrap_or("+");
        let overwrites = |refspec: &&str| refspec.starts_with('+') || refspec.starts_with(added_prefix);
        let deletes = call.options.iter().any(|(name, _)| DELETING.into_iter().any(|option| spells(name, option)))
            || call.operands.iter().any(|refspec| refspec.starts_with(':') && refspec.len() > 1);
        // These take in the default branch.
        let is_wide =
            call.has_any(&["--all", "--branches"]) || refspecs.iter().any(|spec| *spec == ":" || spec.contains('*'));
        let is_unknown = self.world.has_switched_branch && refspecs.iter().all(|spec| matches!(*spec, "HEAD" | "@"));
        let dir = call.dir().and_then(|dir| self.world.disk.resolve(dir));
        let push = match dir.filter(|_| !is_wide && !is_unknown) {
            _ if is_forced || call.operands.iter().any(overwrites) => Some(ForcePush::Forced),
            _ if deletes => Some(ForcePush::Deletion),
            _ if !has_lease => None,
            Some(dir) => {
                Some(ForcePush::WithLease { dir, branches: refspecs.iter().filter_map(|spec| branch(spec)).collect() })
            }
            None => Some(ForcePush::Forced),
        };
        self.world.effects.force_pushes.extend(push);
        self.inspect()
    }

    /// Only files that are named count: of a folder, git rewrites those that differ, and they are not known.
    pub(super) fn restore(&mut self, call: &Call) {
        if call.has_any(&["-S", "--staged"]) && !call.has_any(&["-W", "--worktree"]) {
            return;
        }
        for file in &call.operands {
            if let Some(path) = self.world.target_entry(call.dir(), file) {
                self.world.write(path, How::Edit);
            }
        }
    }

    pub(super) fn top_folder(&mut self, call: &Call) -> Limited<Status> {
        let is_asked = call.options.len() == 1 && call.has_any(&["--show-toplevel"]) && self.is_heard();
        let dir = call.dir().filter(|_| is_asked).and_then(|dir| self.world.disk.resolve(dir));
        match dir.as_ref().and_then(|dir| dir.ancestors().find(|above| above.join(".git").exists())) {
            Some(top) => self.print(&(Spelling::NATIVE.slashed(&top.to_string_lossy()) + "\n")).map(|()| Some(true)),
            None => Ok(self.inspect()),
        }
    }
}

/// The table holds `git push` as `git-push`.
pub fn is_subcommand(name: &str) -> bool {
    name.starts_with("git-")
}

/// Whether git is told to run a command, whose writes are then not git's.
fn runs_other_programs(command: &str, args: &[String]) -> bool {
    match command {
        "rebase" => args.iter().any(|arg| arg.starts_with("-x") || arg.starts_with("--exec")),
        "bisect" => args.iter().any(|arg| arg == "run"),
        "submodule" => args.iter().any(|arg| arg == "foreach"),
        "filter-branch" | "mergetool" | "difftool" => true,
        alias => alias.starts_with('!'),
    }
}

/// The branch that a refspec writes, unless it is the current one or not known.
pub(super) fn branch(refspec: &str) -> Option<String> {
    let destination = known(refspec.rsplit(':').next()?)?;
    let name = destination.strip_prefix("refs/").unwrap_or(destination);
    (!matches!(name, "HEAD" | "@")).then(|| name.strip_prefix("heads/").unwrap_or(name).into())
}
