//! Git commands that skip the project's own hooks, or push to its default branch.

use std::path::Path;

use super::levelled::Kind;
use super::{Action, Scene};
use crate::policy::levels::Level;
use crate::report::{Subject, Verdict};
use crate::shell::GitRisk;
use crate::workspace::{branches, git};

/// Whose work a command discards only the book can tell, so `hook` applies this one.
pub static DISCARD: Kind = Kind::new("git-discard", "A git command discards someone else's work.", |it| it.git_discard);
static SKIP_HOOK: Kind = Kind::new("git-skip-hook", "A git command skips a hook.", |it| it.git_skip_hook);
static PUSH: Kind = Kind::new("push-to-default", "A push goes to the default branch.", |it| it.push_to_default);

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let Action::Run { effects, .. } = scene.action else { return };
    let levels = &scene.home.policy_in_force().levels;
    for (dir, risk) in effects.git_risks.iter().filter(|(dir, _)| scene.home.root.twin_holding(dir).is_some()) {
        match risk {
            GitRisk::SkipHooks(names) => {
                if let Some(name) = names.iter().find(|name| has_hook(dir, name)) {
                    let subject = Subject::new(SKIP_HOOK.code()).naming(*name);
                    SKIP_HOOK.apply(
                        levels,
                        vec![subject],
                        &format!("this skips the repository's {name} hook."),
                        verdict,
                    );
                }
            }
            GitRisk::Push(named) if levels.push_to_default != Level::Off && !branches::spare_default(dir, named) => {
                let message = "this pushes to the default branch, where the team wants a branch and a pull request.";
                PUSH.apply(levels, vec![Subject::new(PUSH.code())], message, verdict);
            }
            _ => {}
        }
    }
}

fn has_hook(dir: &Path, name: &str) -> bool {
    let Ok(place) = git::output(dir, &["rev-parse", "--git-path", &format!("hooks/{name}")]) else { return false };
    let hook = dir.join(String::from_utf8_lossy(&place).trim());
    // Husky has a stub for every hook, which runs the one above it if there is one.
    let is_stub =
        hook.parent().is_some_and(|folder| folder.ends_with(".husky/_") && !folder.with_file_name(name).exists());
    !is_stub && if cfg!(unix) { which::which(&hook).is_ok() } else { hook.is_file() }
}
