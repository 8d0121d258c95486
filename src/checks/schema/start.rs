//! Skills and agents whose frontmatter is sound, and that still do not start, or not as they are meant to.

use std::path::{Path, PathBuf};

use super::checks::{AGENT_MISSING, CANNOT_START, NAME_SHARED, NOBODY_MAY_START, VALUE_IGNORED};
use super::fields::{is_tool, tool_of, tool_rules};
use super::instruction::Instruction;
use super::kind::{Piece, SKILL_FILE};
use super::sheet::Sheet;
use super::spelling::{nearest, suggestion};
use crate::claude::frontmatter::{self, tree::Node};
use crate::claude::vocabulary::CLIENT;
use crate::report::Position;
use crate::workspace::{env, path, text};

const LONGEST_AGENT_NAME: usize = 256;

/// Where skills are put so that they are not loaded.
const SHELVES: [&str; 9] =
    ["archive", "archived", "deprecated", "disabled", "drafts", "examples", "old", "template", "templates"];

pub fn check(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>) {
    match instruction.piece {
        Piece::Skill | Piece::Command => {
            check_callers(sheet, instruction.fields);
            check_fork(sheet, instruction.fields);
        }
        Piece::Agent => {
            check_name(sheet, instruction.fields);
            check_tools(sheet, instruction.fields);
        }
        Piece::Rule => {}
    }
    if instruction.piece == Piece::Skill {
        check_depth(sheet, instruction.name);
    }
}

/// Whether `file` lies so deep that it is likelier a part of a skill that is yet to be written than in a category.
pub fn may_be_part(file: &str) -> bool {
    let folders = file.split_once("skills/").map_or(Vec::new(), |(_, inside)| inside.split('/').collect());
    folders.len() > 3 || folders.get(1).is_some_and(|folder| ["assets", "references", "scripts"].contains(folder))
}

pub fn check_depth(sheet: &mut Sheet<'_>, name: &str) {
    let Some(inside) = sheet.within_base().and_then(|inside| inside.strip_prefix("skills/")) else { return };
    let folders: Vec<_> = inside.split('/').collect();
    let [categories @ .., _, _] = &folders[..] else { return };
    let is_shelf = |folder: &&str| folder.starts_with(['_', '.']) || SHELVES.contains(folder);
    if categories.is_empty() || categories.iter().any(is_shelf) {
        return;
    }
    let file = sheet.root.dir.join(sheet.file);
    let mut above = file.ancestors().skip(2);
    // Part of another skill, or of a plugin that is kept among the skills.
    let is_part = |folder: &Path| folder.join(SKILL_FILE).exists() || folder.join(".claude-plugin").exists();
    if above.by_ref().take(categories.len()).any(is_part) || above.next().is_some_and(|top| is_linked(top, &file)) {
        return;
    }
    if !sheet.is_in_plugin() || has_default_skills(sheet) {
        let message =
            format!("Claude Code does not look into a folder of skills: move this to skills/{name}/{SKILL_FILE}");
        sheet.add(&CANNOT_START, Position::START, message);
    }
}

fn is_linked(skills: &Path, file: &Path) -> bool {
    let (entries, file) = (std::fs::read_dir(skills).into_iter().flatten().flatten(), path::resolve(file));
    entries.map(|entry| entry.path().join(SKILL_FILE)).any(|loaded| path::resolve(&loaded) == file)
}

/// A manifest may name any folder as a skill, and without one this may be a catalogue to copy from.
fn has_default_skills(sheet: &Sheet<'_>) -> bool {
    let base = sheet.base();
    let folders = base.ancestors().take_while(|folder| folder.starts_with(&sheet.root.dir));
    let manifests = folders.map(|folder| folder.join(".claude-plugin/marketplace.json"));
    let own = base.join(".claude-plugin/plugin.json");
    let lists_skills = |file: PathBuf| text::read(&file).ok().flatten().is_some_and(|it| it.contains("\"skills\""));
    own.is_file() && !manifests.chain([own]).any(lists_skills)
}

fn check_callers(sheet: &mut Sheet<'_>, fields: &Node) {
    let flag = |key| fields.get(key).and_then(Node::scalar).and_then(frontmatter::flag);
    if let Some(entry) = fields.entry("user-invocable")
        && (flag("user-invocable"), flag("disable-model-invocation")) == (Some(false), Some(true))
    {
        let message =
            "neither a person nor the model may start this: drop `user-invocable` or `disable-model-invocation`";
        sheet.add(&NOBODY_MAY_START, entry.position, message);
    }
}

fn check_fork(sheet: &mut Sheet<'_>, fields: &Node) {
    let Some((position, name)) = fields.entry("agent").and_then(|it| Some((it.position, it.node.scalar()?))) else {
        return;
    };
    if fields.get("context").is_none() {
        return sheet.add(&VALUE_IGNORED, position, "without `context: fork`, Claude Code ignores `agent`");
    }
    // Which plugins there are, only the client knows.
    if name.contains(':') || sheet.is_in_plugin() || CLIENT.agents.contains(&name) {
        return;
    }
    let base = sheet.base();
    let of_projects = base.ancestors().take_while(|folder| folder.starts_with(&sheet.root.dir));
    let folders = of_projects.map(|folder| folder.join(".claude")).chain(env::client_dir());
    let agents: Vec<_> = folders.map(|folder| sheet.roster.agents_in(&folder.join("agents"))).collect();
    let agents = || agents.iter().flat_map(|agents| agents.iter());
    if !agents().any(|agent| agent.name == name) {
        let by_file = agents().find(|agent| agent.file.file_stem().is_some_and(|stem| stem == name));
        let names = agents().map(|agent| agent.name.as_str()).chain(CLIENT.agents.iter().copied());
        let meant = suggestion(by_file.map(|agent| agent.name.as_str()).or_else(|| nearest(name, names)));
        let message =
            format!("no agent is called `{name}`, so this runs in general-purpose, with all its tools{meant}");
        sheet.add(&AGENT_MISSING, position, message);
    }
}

fn check_name(sheet: &mut Sheet<'_>, fields: &Node) {
    let Some((position, name)) = fields.entry("name").and_then(|it| Some((it.position, it.node.text()?))) else {
        return;
    };
    let fault = match name {
        _ if Path::new(sheet.file).extension().is_some_and(|end| end != "md") => "file does not end in `.md`",
        // A plugin's agents get their names another way.
        _ if sheet.is_in_plugin() => return,
        _ if name.contains([':', '：']) => "name holds a colon",
        _ if name.starts_with('-') => "name starts with a hyphen",
        _ if name.chars().count() > LONGEST_AGENT_NAME => "name is this long",
        _ => return check_twins(sheet, name, position),
    };
    sheet.add(&CANNOT_START, position, format!("Claude Code does not load an agent whose {fault}"));
}

fn check_twins(sheet: &mut Sheet<'_>, name: &str, position: Position) {
    let own = path::resolve(&sheet.root.dir.join(sheet.file));
    let agents = sheet.roster.agents_in(&sheet.base().join(".claude/agents"));
    let twin = agents.iter().find(|agent| agent.name == name && path::resolve(&agent.file) != own);
    if let Some(twin) = twin.and_then(|twin| sheet.root.relative(&twin.file)) {
        sheet.add(&NAME_SHARED, position, format!("{twin} is called `{name}` too, and Claude Code loads only one"));
    }
}

fn check_tools(sheet: &mut Sheet<'_>, fields: &Node) {
    let Some(entry) = fields.entry("tools") else { return };
    let names: Vec<_> = tool_rules(&entry.node).into_iter().map(tool_of).collect();
    // A name with a capital that is near none of ours may be a later client's tool.
    let is_no_tool = |name: &&str| {
        let is_odd = name.starts_with(char::is_lowercase) && !name.contains("__") || name.eq_ignore_ascii_case("all");
        !is_tool(name) && (is_odd || nearest(name, CLIENT.tools.iter().copied()).is_some())
    };
    if !names.is_empty() && names.iter().all(is_no_tool) {
        let message = "none of these is a tool, so Claude Code refuses to start this agent: letter case counts, and \
                       without `tools` it has them all";
        sheet.add(&CANNOT_START, entry.position, message);
    }
}
