//! Which files the client reads, and as what.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use crate::claude::vocabulary::CLIENT;
use crate::project::Project;
use crate::workspace::{LOCAL_FILE, LOCAL_SETTINGS_FILE, POLICY_FILE, Root, SETTINGS_FILE, glob, path};

pub const SKILL_FILE: &str = "SKILL.md";

const OTHER_AGENT_ENDINGS: [&str; 6] = ["", "yaml", "yml", "json", "txt", "markdown"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Instruction(Piece),
    /// Meant as a skill, under a name that the client does not look for.
    StraySkill,
    /// Meant as one of these, in a folder whose name lacks its `s`.
    Misfiled(Piece),
    /// May be meant as an agent, in a file that is not Markdown.
    StrayAgent,
    Settings,
    /// Has a name under which people expect hooks to be read.
    StrayHooks,
    PluginHooks,
    Mcp,
    Policy,
    /// Markdown that only the policy's `shell_globs` is about.
    Prose,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Skill,
    Command,
    Agent,
    Rule,
}

impl FileRole {
    pub fn of(project: &Project, file: &str) -> Option<Self> {
        let extension = Path::new(file).extension().unwrap_or_default().to_ascii_lowercase();
        let covers = |globs: &[String]| glob::list_covers(globs, file);
        if extension == "md" {
            let is_prose = || covers(&project.policy_in_force().shell_globs.scope);
            markdown(&project.root, file).or_else(|| misfiled(file)).or_else(|| is_prose().then_some(Self::Prose))
        } else if extension == "json" {
            json(&project.root, file).or_else(|| {
                let policy = project.policy_in_force();
                let settings = covers(&policy.settings.r#match).then_some(Self::Settings);
                let mcp = covers(&policy.mcp.r#match).then_some(Self::Mcp);
                settings.or(mcp).or_else(|| stray(&project.root, file))
            })
        } else {
            stray(&project.root, file)
        }
    }

    /// Whether the file may as well be another tool's, so that only what it is taken for can be a fault.
    pub fn is_guess(self) -> bool {
        matches!(self, Self::StrayAgent | Self::StrayHooks)
    }
}

impl Piece {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Agent => "agent",
            Self::Rule => "rule",
        }
    }
}

pub fn is_settings(file: &str) -> bool {
    [SETTINGS_FILE, LOCAL_SETTINGS_FILE].iter().any(|name| Path::new(file).ends_with(name))
}

fn json(root: &Root, file: &str) -> Option<FileRole> {
    let segments: Vec<_> = file.split('/').collect();
    match segments.as_slice() {
        _ if file == POLICY_FILE || file == LOCAL_FILE => Some(FileRole::Policy),
        _ if is_settings(file) => Some(FileRole::Settings),
        [.., ".mcp.json"] => Some(FileRole::Mcp),
        [base @ .., "hooks", "hooks.json"] if is_plugin(root, base) => Some(FileRole::PluginHooks),
        _ => None,
    }
}

fn markdown(root: &Root, file: &str) -> Option<FileRole> {
    let segments: Vec<_> = file.split('/').collect();
    let (name, folders) = segments.split_last()?;
    // The first such folder decides: a skill may keep an `agents` folder of its own notes.
    let at = (0..folders.len()).find(|&at| {
        let is_client_folder = folders[..at].last() == Some(&".claude");
        match folders[at] {
            "rules" => is_client_folder,
            "skills" | "commands" | "agents" => is_client_folder || is_plugin(root, &folders[..at]),
            _ => false,
        }
    })?;
    match (folders[at], folders.len() - at - 1) {
        ("skills", 1..) if *name == SKILL_FILE => Some(FileRole::Instruction(Piece::Skill)),
        ("skills", 0) => Some(FileRole::StraySkill),
        ("skills", 1) if super::spelling::nearest(name, [SKILL_FILE]).is_some() => {
            (!root.dir.join(file).with_file_name(SKILL_FILE).exists()).then_some(FileRole::StraySkill)
        }
        ("skills", _) => name.eq_ignore_ascii_case(SKILL_FILE).then_some(FileRole::StraySkill),
        _ if name.eq_ignore_ascii_case("README.md") => None,
        ("commands", _) => Some(FileRole::Instruction(Piece::Command)),
        ("agents", _) => Some(FileRole::Instruction(Piece::Agent)),
        _ => Some(FileRole::Instruction(Piece::Rule)),
    }
}

fn misfiled(file: &str) -> Option<FileRole> {
    let segments: Vec<_> = file.split('/').collect();
    let piece = match segments.as_slice() {
        [.., ".claude", "skill", _, SKILL_FILE] => Piece::Skill,
        [.., ".claude", "agent", _] => Piece::Agent,
        [.., ".claude", "command", _] => Piece::Command,
        _ => return None,
    };
    Some(FileRole::Misfiled(piece))
}

fn stray(root: &Root, file: &str) -> Option<FileRole> {
    if file != "hooks.json" && !file.contains(".claude/") {
        return None;
    }
    let segments: Vec<_> = file.split('/').collect();
    let ending = Path::new(file).extension().and_then(|ending| ending.to_str()).unwrap_or_default();
    let is_json = matches!(ending, "json" | "jsonc" | "json5");
    let is_expected = |name| super::spelling::nearest(name, CLIENT.unread_hook_files.iter().copied()).is_some();
    let base = match segments.as_slice() {
        [.., ".claude", "agents", _] => {
            // The agent may be made from it.
            let is_source = || root.dir.join(file).with_extension("md").exists();
            return (OTHER_AGENT_ENDINGS.contains(&ending) && !is_source()).then_some(FileRole::StrayAgent);
        }
        [base @ .., ".claude", name] if is_json && is_expected(name) => base,
        [base @ .., ".claude", "hooks", _] if is_json => base,
        ["hooks.json"] => &[],
        _ => return None,
    };
    (!is_plugin(root, base) && !is_plugin(root, &[base, &[".claude"]].concat())).then_some(FileRole::StrayHooks)
}

/// Splits `file` after the folder of the nearest project or plugin whose client files hold it.
pub fn split_at_base<'a>(root: &Root, file: &'a str) -> Option<(&'a str, &'a str)> {
    let starts = [0].into_iter().chain(file.match_indices('/').map(|(at, _)| at + 1));
    starts.map(|at| file.split_at(at)).rfind(|(base, rest)| {
        let is_of_plugin = ["skills/", "commands/", "agents/", "hooks/"].iter().any(|folder| rest.starts_with(folder));
        rest.starts_with(".claude/")
            || (is_of_plugin && is_plugin(root, &base.split_terminator('/').collect::<Vec<_>>()))
    })
}

/// A marketplace's plugins need no manifest of their own.
fn is_plugin(root: &Root, folder: &[&str]) -> bool {
    let is_listed = folder.len() == 2 && folder[0].ends_with("plugins");
    root.dir.join(folder.join("/")).join(".claude-plugin").is_dir()
        || (is_listed && root.dir.join(".claude-plugin/marketplace.json").is_file())
}

/// The files to check among `paths`, sorted.
pub fn list(project: &Project, paths: &[String]) -> Result<Vec<(String, FileRole)>> {
    let root = &project.root;
    let mut found = BTreeMap::new();
    for given in paths {
        if root.dir.join(given).is_file() {
            let by_name = given.ends_with(SKILL_FILE).then_some(FileRole::Instruction(Piece::Skill));
            found.extend(FileRole::of(project, given).or(by_name).map(|kind| (given.clone(), kind)));
            continue;
        }
        let mut candidates = project.files(given, |file| FileRole::of(project, file).is_some())?;
        candidates.extend(even_if_ignored(root).filter(|file| path::is_within(file, given)));
        found.extend(candidates.into_iter().filter_map(|file| FileRole::of(project, &file).map(|kind| (file, kind))));
    }
    Ok(found.into_iter().collect())
}

/// The client loads these whatever git thinks of them, and through links.
fn even_if_ignored(root: &Root) -> impl Iterator<Item = String> {
    let is_ours = |entry: &walkdir::DirEntry| {
        !matches!(entry.file_name().to_str(), Some("worktrees" | "audit-usage" | "node_modules" | ".git"))
    };
    let entries = WalkDir::new(root.dir.join(".claude")).follow_links(true).into_iter().filter_entry(is_ours);
    let paths = entries.flatten().map(walkdir::DirEntry::into_path).chain([root.dir.join(".mcp.json")]);
    paths.filter(|path| path.is_file()).filter_map(|path| root.relative(&path))
}
