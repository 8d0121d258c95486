//! The script that a hook starts: whether it is there, and whether the shell would find it.

use std::path::{Path, PathBuf};

use super::checks::{PATH_UNQUOTED, SCRIPT_MISSING};
use super::runners::{self, Runner};
use super::sheet::Sheet;
use crate::claude::frontmatter::tree::Node;
use crate::shell::{self, Part};

const PROJECT: &str = "CLAUDE_PROJECT_DIR";
const PLUGIN: &str = "CLAUDE_PLUGIN_ROOT";

/// Folders that an install or a build makes, and that a fresh checkout lacks.
const MADE_LATER: [&str; 6] = ["node_modules", ".venv", "venv", "target", "build", "dist"];

pub fn check(sheet: &mut Sheet<'_>, handler: &Node, command: &Node) {
    let Some(text) = command.text() else { return };
    let mut commands = match handler.get("args") {
        Some(args) => {
            vec![[text].into_iter().chain(args.items().iter().filter_map(Node::text)).map(exec_word).collect()]
        }
        None if handler.get("shell").and_then(Node::text).is_some_and(|shell| shell != "bash") => return,
        None => shell::outline(text),
    };
    let is_bare = |part: &Part| matches!(part, Part::Variable { name, is_quoted: false } if name == PROJECT);
    if sheet.base().to_string_lossy().contains(' ') && commands.iter().flatten().flatten().any(is_bare) {
        let message = format!("the project's path holds a space, and the shell splits it there: write \"${PROJECT}\"");
        sheet.add(&PATH_UNQUOTED, command.position, message);
    }
    // Hooks start there anyway.
    commands.retain(|words| !matches!(&words[..], [cd, to] if literal(cd) == Some("cd") && is_project(to)));
    if handler.get("args").is_none() && text.contains("||") && !commands.last().is_some_and(|it| is_failure(it)) {
        return;
    }
    // A later command may depend on an earlier one, which perhaps looks whether the script is there.
    if let Some(fault) = commands.first().and_then(|words| fault(sheet, words)) {
        sheet.add(&SCRIPT_MISSING, command.position, format!("this hook fails each time: {fault}"));
    }
}

fn is_failure(words: &[Vec<Part>]) -> bool {
    matches!(words, [exit, code] if literal(exit) == Some("exit") && literal(code) != Some("0"))
}

fn fault(sheet: &Sheet<'_>, words: &[Vec<Part>]) -> Option<String> {
    let (script, runner) = script_in(words)?;
    let (shown, file) = locate(sheet, script).filter(|(shown, _)| runner.is_some() || shown.contains('/'))?;
    if file.exists() {
        return (runner.is_none() && which::which(&file).is_err() && cfg!(unix))
            .then(|| format!("{shown} is not executable: run `chmod +x` on it"));
    }
    let is_script =
        runner.is_none_or(|it| file.extension().is_some_and(|end| it.takes_as_script(&end.to_string_lossy())));
    let is_unmade = |folder: &Path| MADE_LATER.iter().any(|name| folder.ends_with(name)) && !folder.exists();
    (is_script && !file.ancestors().any(is_unmade)).then(|| format!("{shown} does not exist"))
}

/// The word that names the script, and what runs it, unless it runs by itself.
fn script_in(words: &[Vec<Part>]) -> Option<(&[Part], Option<&'static Runner>)> {
    let (mut found, mut runner): (_, Option<&Runner>) = (None, None);
    for word in words {
        let text = literal(word);
        if runner.zip(text).is_some_and(|(runner, text)| runner.skips(text)) {
            continue;
        }
        found = Some((&word[..], runner));
        let Some(next) = text.and_then(runners::named).filter(|_| runner.is_none_or(|it| it.starts_programs)) else {
            break;
        };
        runner = Some(next);
    }
    found
}

/// `None` outside the project or plugin, where another machine has other files.
fn locate(sheet: &Sheet<'_>, word: &[Part]) -> Option<(String, PathBuf)> {
    let own_folder = if sheet.is_in_plugin() { PLUGIN } else { PROJECT };
    let inside = match word {
        [Part::Variable { name, .. }, Part::Text(rest)] if name == own_folder => format!(".{rest}"),
        [Part::Text(path)] if !sheet.is_in_plugin() && !path.starts_with(['/', '~', '-']) => path.clone(),
        _ => return None,
    };
    let is_plain = !inside.contains(['\\', ':', '*', '$']) && !Path::new(&inside).starts_with("..");
    is_plain.then(|| (inside.clone(), sheet.base().join(inside)))
}

/// In exec form, the client fills in a variable in braces.
fn exec_word(word: &str) -> Vec<Part> {
    match word.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        Some((name, rest)) => vec![Part::Variable { name: name.into(), is_quoted: true }, Part::Text(rest.into())],
        None => vec![Part::Text(word.into())],
    }
}

fn literal(word: &[Part]) -> Option<&str> {
    if let [Part::Text(text)] = word { Some(text) } else { None }
}

fn is_project(word: &[Part]) -> bool {
    matches!(word, [Part::Variable { name, .. }] if name == PROJECT)
}
