//! Proof that a registration works: a made-up write under one of the project's own rules, sent through it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::checks::boundaries::{self, Rule, Rules};
use crate::claude::answer;
use crate::claude::sample::Sample;
use crate::report::{Refusal, Verdict};
use crate::source;
use crate::workspace::{Root, files, path, process, text};

const TIME_LIMIT: Duration = Duration::from_secs(20);
const CLASS: &str = "ArchhookProbe";
/// Stands in for the wildcards of a selector; `OTHER` for those of a name, which must differ.
const OWN: &str = "sample";
const OTHER: &str = "other";

/// A write that is only ever proposed.
pub struct SampleWrite {
    pub file: String,
    pub content: String,
    /// The name that it imports, and the rule (selector and name) that forbids that.
    pub name: String,
    pub rule: String,
}

impl SampleWrite {
    /// The PreToolUse event, marked to leave no trace.
    pub fn payload(&self, root: &Root) -> String {
        Sample::write(&root.dir, &self.file, &self.content).probe(&[]).payload()
    }

    /// The same file without the import.
    pub fn clean_write(&self) -> Self {
        let content = self.content.split_inclusive('\n').filter(|line| !line.contains(&self.name)).collect();
        Self { file: self.file.clone(), content, name: self.name.clone(), rule: self.rule.clone() }
    }
}

/// A new file that breaks one of `rules`; `None` if none can be made up.
pub fn forbidden_write(root: &Root, rules: &Rules) -> Option<SampleWrite> {
    let bans = || rules.iter().filter(|rule| !rule.allows);
    bans().find_map(|rule| breaking(rules, &rule, &made_up_place(&rule))).or_else(|| {
        // No path can be made up for some globs, but a file that they select shows one.
        let sources = files::list(root, "", |file| rules.may_cover(file)).ok()?;
        sources.iter().find_map(|file| {
            let package = source::facts(file, &text::read(&root.dir.join(file)).ok()??).ok()?.package;
            let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
            let (stem, extension) = name.rsplit_once('.')?;
            let classes = [CLASS.to_owned(), format!("{CLASS}{stem}"), format!("{stem}{CLASS}")];
            classes.into_iter().find_map(|class| {
                let place =
                    Place { folder: folder.into(), package: package.clone(), class, is_kotlin: extension == "kt" };
                bans().find_map(|rule| breaking(rules, &rule, &place))
            })
        })
    })
}

struct Place {
    folder: String,
    package: String,
    class: String,
    is_kotlin: bool,
}

fn made_up_place(rule: &Rule) -> Place {
    let selector = rule.text.split('|').next().unwrap_or_default().trim().replace("{module}", OWN);
    if selector.contains("..") {
        let package = dotted(&selector.replace('*', OWN));
        let folder = format!("src/main/java/{}", package.replace('.', "/"));
        return Place { folder, package, class: CLASS.into(), is_kotlin: false };
    }
    let mut segments: Vec<_> = selector.split(['/', '\\']).filter(|it| !matches!(*it, "" | "." | "**")).collect();
    // Such as `*Controller.*`.
    let file = segments.pop_if(|last| last.contains('*') && last.contains('.')).and_then(|last| last.split_once('.'));
    let (stem, extension) = file.unwrap_or(("*", ""));
    let folder = segments.join("/").replace('*', OWN);
    let package = folder.split_once("src/main/java/").map_or(OWN.to_owned(), |(_, below)| below.replace('/', "."));
    Place { folder, package, class: stem.replace('*', CLASS), is_kotlin: extension == "kt" }
}

fn dotted(pattern: &str) -> String {
    pattern.split('.').filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join(".")
}

fn breaking(rules: &Rules, rule: &Rule, Place { folder, package, class, is_kotlin }: &Place) -> Option<SampleWrite> {
    let name = rule.name.replace("{module}", OWN);
    // In `*Controller`, the wildcard is the start of a type's name.
    let name = match name.rsplit_once('*').filter(|(_, ending)| source::is_capitalized(ending)) {
        Some((start, ending)) => format!("{}Other{ending}", start.replace("..", "..*.")),
        None => name,
    };
    let name = name.replace('*', OTHER);
    let (file, content) = if name.contains("::") {
        ("archhook_probe.rs".to_owned(), format!("use {}::Sample;\n", name.trim_end_matches(':')))
    } else {
        let name = dotted(&if name.starts_with("..") { format!("{OTHER}{name}") } else { name });
        let names_type = name.split('.').any(|segment| segment.starts_with(char::is_uppercase));
        let import = if names_type { name } else { format!("{name}.Sample") };
        let header = if package.is_empty() { String::new() } else { format!("package {package};\n\n") };
        let extension = if *is_kotlin { "kt" } else { "java" };
        (format!("{class}.{extension}"), format!("{header}import {import};\n\nclass {class} {{}}\n"))
    };
    let file = path::join(folder, &file);
    let broken = boundaries::violations(rules, &file, &content).ok()?.into_iter().next()?;
    Some(SampleWrite { file, content, name: broken.name, rule: broken.rule_text })
}

/// Git for Windows puts `git` on `PATH`, and not its shell.
fn shell() -> PathBuf {
    let beside_git = || Some(which::which("git").ok()?.parent()?.with_file_name("bin").join("sh.exe"));
    which::which("sh").ok().or_else(|| beside_git().filter(|it| it.is_file())).unwrap_or_else(|| "sh".into())
}

/// Runs a settings file's `handler` as the client would, and reads its answer to `payload`.
pub fn run_as_registered(root: &Root, handler: &Value, payload: &str) -> Result<Verdict> {
    run_with_variables(root, handler, &[], payload)
}

/// The same, with the `env` of the settings.
pub fn run_with_variables(root: &Root, handler: &Value, env: &[(&str, String)], payload: &str) -> Result<Verdict> {
    let program = handler["command"].as_str().context("the registration has no command")?;
    let expand = |word: &str| word.replace("${CLAUDE_PROJECT_DIR}", &root.dir.to_string_lossy());
    let mut command = if let Some(arguments) = handler["args"].as_array() {
        let mut command = Command::new(Path::new(&expand(program)));
        command.args(arguments.iter().filter_map(Value::as_str).map(expand));
        command
    } else {
        let mut command = Command::new(shell());
        command.args(["-c", program]);
        command
    };
    command.current_dir(&root.dir).envs(env.iter().cloned()).env("CLAUDE_PROJECT_DIR", &root.dir);
    let done = process::capture(&mut command, payload.as_bytes(), TIME_LIMIT)
        .with_context(|| format!("`{program}` could not be run"))?;
    let mut verdict = answer::read(&done.stdout);
    let stderr = text::decode(&done.stderr);
    match done.status.code() {
        Some(0) => {}
        Some(2) => verdict.refuse(Refusal { reason: stderr.trim().to_owned(), ..Refusal::default() }),
        _ => bail!("`{program}` ended with {}: {}", done.status, stderr.lines().next().unwrap_or("no reason given")),
    }
    Ok(verdict)
}
