//! What a call may not do beside writing: force a push, read a secret, loosen the guard.

use std::path::Path;

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::{Action, Scene};
use crate::policy::Policy;
use crate::policy::guard::Guard;
use crate::project::Project;
use crate::report::{Refusal, Subject, Verdict};
use crate::shell::{Effects, ForcePush};
use crate::workspace::{POLICY_FILE, branches, env, path};

/// The commands of ours that write guard files.
const LOOSENING_COMMANDS: &[&str] = &["init", "uninstall", "baseline", "boundary-map", "export", "new", "pause"];
const HARMLESS_FLAGS: &[&str] = &["--dry-run", "--help", "-h"];

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let policy = scene.home.policy_in_force();
    let refusals = match scene.action {
        Action::Read(target) => vec![secret_in_family(scene.home, target)],
        Action::Run { command, effects } => {
            check_own(scene, verdict);
            let secret = effects.reads.iter().find_map(|file| secret_in_family(scene.home, file));
            let glob = verdict.contain("shell_globs", |_| unquoted_glob(command, effects, policy));
            vec![force_push(effects, &policy.guard), secret, glob.flatten()]
        }
        _ => Vec::new(),
    };
    refusals.into_iter().flatten().for_each(|refusal| verdict.refuse(refusal));
}

/// Leaves our own commands that loosen the guard to the person.
pub fn check_own(scene: &Scene<'_>, verdict: &mut Verdict) {
    if let Action::Run { effects, .. } = scene.action
        && let Some(name) = loosening(effects)
    {
        verdict.ask(
            Subject::new("guard-command").naming(format!("archhook {name}")),
            format!("guard: `archhook {name}` changes what archhook enforces, so only a person may approve it."),
        );
    }
}

fn force_push(effects: &Effects, guard: &Guard) -> Option<Refusal> {
    let may_lease = guard.force_push.allow_with_lease;
    let is_allowed = |push: &ForcePush| match push {
        ForcePush::Forced | ForcePush::Deletion => false,
        ForcePush::WithLease { dir, branches: named } => may_lease && branches::spare_default(dir, named),
    };
    let lease = if may_lease { " --force-with-lease is allowed, but not to the default branch." } else { "" };
    let refused: Vec<_> = effects.force_pushes.iter().filter(|push| !is_allowed(push)).collect();
    (!refused.is_empty()).then(|| {
        if refused.iter().all(|push| **push == ForcePush::Deletion) {
            let reason = "guard: remote deletion blocked: the branch or tag may hold other people's commits.\n\
                          Ask the person to delete it. Another spelling will not help.";
            return Refusal::new("remote-deletion", reason);
        }
        let reason = format!(
            "guard: force push blocked: it can destroy other people's commits on the remote.{lease}\n\
             Add a commit and push normally, or ask the person to do it. Another spelling will not help."
        );
        Refusal::new("force-push", reason)
    })
}

/// The first of our own commands in `effects` that needs a person's approval.
pub fn loosening(effects: &Effects) -> Option<&str> {
    effects.own_commands.iter().find_map(|arguments| {
        let name = arguments.first().filter(|name| LOOSENING_COMMANDS.contains(&name.as_str()))?;
        (!arguments.iter().any(|argument| HARMLESS_FLAGS.contains(&argument.as_str()))).then_some(name.as_str())
    })
}

/// In a monorepo, a secret is one wherever the client started.
fn secret_in_family(home: &Project, target: &Path) -> Option<Refusal> {
    home.family().filter(|project| project.has_secrets()).find_map(|project| secret_read(project, target))
}

/// Refuses reading `target`, by the name given or by where its links lead.
fn secret_read(project: &Project, target: &Path) -> Option<Refusal> {
    let root = project.root.twin_holding(target).unwrap_or_else(|| project.root.clone());
    let names = [path::resolve_entry(target), path::resolve(target)].map(|name| root.relative(&name));
    // A search of `secrets` reads what `secrets/**` covers.
    let is_secret =
        |file: &String| project.is_secret(file) || (target.is_dir() && project.is_secret(&path::join(file, "any")));
    let file = names.into_iter().flatten().find(is_secret)?;
    let reason = format!(
        "guard: {file} is a secret (guard.secret_paths in {POLICY_FILE}), and no tool or command may read it. \
         Refer to its keys by name, or ask the person. Retrying will not help."
    );
    Some(Refusal::in_files("secret-read", [file], reason))
}

/// zsh ends a command whose glob matches nothing, as `--include=*.java` never does.
fn unquoted_glob(command: &str, effects: &Effects, policy: &Policy) -> Result<Option<Refusal>> {
    let Some(rule) = policy.guard.unquoted_glob.as_ref().filter(|_| !effects.unquoted_globs.is_empty()) else {
        return Ok(None);
    };
    let shell = if rule.shell_env.is_empty() {
        env::var("SHELL")
    } else {
        rule.shell_env.iter().find_map(|name| env::var(name))
    };
    let shell = shell.as_deref().and_then(|shell| Path::new(shell).file_stem()?.to_str());
    let Some(shell) = shell.filter(|shell| rule.shells.iter().any(|listed| listed == shell)) else { return Ok(None) };
    let compile = |patterns: &[String]| -> Result<Vec<Regex>> {
        patterns
            .iter()
            .map(|pattern| Regex::new(pattern).with_context(|| format!("shell_globs holds {pattern}")))
            .collect()
    };
    if compile(&policy.shell_globs.exempt_patterns)?.iter().any(|exempt| exempt.is_match(command)) {
        return Ok(None);
    }
    let patterns = compile(&policy.shell_globs.patterns)?;
    let word = effects.unquoted_globs.iter().find(|word| patterns.iter().any(|pattern| pattern.is_match(word)));
    Ok(word.map(|word| {
        let reason =
            format!("guard: {shell} would stop at the unquoted glob in {word}. Quote the pattern and run it again.");
        Refusal::new("unquoted-glob", reason)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::trial::Trial;

    fn judge(command: &str) -> Verdict {
        let trial = Trial::new("", "");
        let guard = &trial.project.policy_in_force().guard;
        let effects = crate::shell::analyze(command, &trial.project.root.dir, guard, false).unwrap();
        trial.judge(check, Action::Run { command, effects: &effects })
    }

    #[test]
    fn a_secret_may_not_be_read() {
        let trial = Trial::new(r#"{"guard": {"secret_paths": ["./**/.env"]}}"#, "");
        let reading = |file| trial.refusal(check, Action::Read(&trial.project.root.dir.join(file)));
        assert!(reading("config/.env").contains("config/.env is a secret"));
        assert_eq!(reading("config/a.yml"), "");
    }

    #[test]
    fn a_command_is_refused_asked_about_or_passed() {
        assert!(judge("git status; git push -f").reasons()[0].contains("force push"));
        assert!(!judge("git push origin --delete old").reasons()[0].contains("force"));
        assert!(judge("git push origin :old +new").reasons()[0].contains("force push"));
        assert!(judge("archhook baseline --grow").questions[0].contains("archhook baseline"));
        assert_eq!(judge("git push; cat pom.xml; archhook init --dry-run"), Verdict::default());
    }
}
