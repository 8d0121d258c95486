//! What each command does with its operands: `commands.json`, and what the policy adds to it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::policy::guard::Guard;
use crate::policy::shell::{Targets, WriteShape};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It writes no operand.
    #[default]
    Inspect,
    Replace,
    Tee,
    Edit,
    Touch,
    MakeFolder,
    Remove,
    Copy,
    Move,
    Link,
    Sync,
    Patch,
    Find,
    Git,
    Push,
    Restore,
    Apply,
    TopFolder,
    Shell,
    Xargs,
    /// It runs the command that its operands spell.
    Prefix,
    Own,
    Echo,
    Printf,
    Cat,
    Basename,
    Dirname,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operands<'a> {
    #[default]
    All,
    /// All but the first, which is a script unless an option gave one.
    Tail,
    Last,
    Prefixed(&'a str),
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Sed,
    Awk,
}

/// Options, with spaces between them.
#[derive(Debug, Default, Deserialize)]
pub struct Names<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Names<'a> {
    pub fn of(names: &'a str) -> Self {
        Self(names.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn has(&self, option: &str) -> bool {
        self.iter().any(|name| name == option)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
#[allow(clippy::struct_excessive_bools, reason = "each is a key of the table")]
pub struct Shape<'a> {
    pub does: Action,
    /// The operands that are files.
    pub operands: Operands<'a>,
    /// It prints the content of those files.
    pub reads: bool,
    pub reads_prefixed: Option<&'a str>,
    /// It may write more than is told here.
    pub runs: bool,
    /// It only looks if it has fewer operands than this, whatever `runs` says.
    pub looks_below: usize,
    /// It only looks with one of these as an option or as its first operand.
    pub looks_with: Names<'a>,
    /// It only looks if its script, in this language, only prints.
    pub language: Option<Language>,
    /// Where it only looks, it prints the path of the program that its operand names.
    pub locates: bool,
    /// What it starts may outlive the shell.
    pub detaches: bool,
    /// Its options end at the first operand.
    pub options_first: bool,

    /// Without one of these, it only inspects.
    pub only_with: Names<'a>,
    /// With one of these, it is not followed.
    pub not_with: Names<'a>,
    /// Options that take a value, beside `script`, `outputs` and `into`.
    pub values: Names<'a>,
    /// Options that take the rest of their word as a value, and never the next word.
    pub attached: Names<'a>,
    /// Those of them that BSD lets take the next word, as in `sed -i ''`.
    pub suffix: Names<'a>,
    pub script: Names<'a>,
    /// Options whose value is a file that it replaces.
    pub outputs: Names<'a>,
    /// Options whose value is the folder to put files into, or to run in.
    pub into: Names<'a>,
    /// Options with which the last operand is the target, even if it is a folder.
    pub onto: Names<'a>,
    pub recursive: Names<'a>,
    pub appends: Names<'a>,
    pub follows_links: Names<'a>,
    /// Options with which it does not fail on finding its work done.
    pub forgives: Names<'a>,
    pub spares_missing: Names<'a>,
    pub spares_existing: Names<'a>,
}

pub struct Table<'a> {
    /// A key holds one name or several. An entry is parsed only when its command is met.
    built_in: Vec<(&'static str, &'static RawValue)>,
    guard: &'a Guard,
}

impl<'a> Table<'a> {
    pub fn new(guard: &'a Guard) -> Self {
        let entries: BTreeMap<&str, &RawValue> =
            serde_json::from_str(include_str!("commands.json")).unwrap_or_default();
        let names = entries.into_iter().flat_map(|(names, entry)| names.split(' ').map(move |name| (name, entry)));
        Self { built_in: names.collect(), guard }
    }

    fn built_in(&self, name: &str) -> Option<Shape<'a>> {
        let (_, entry) = self.built_in.iter().find(|(known, _)| *known == name)?;
        serde_json::from_str(entry.get()).ok()
    }

    /// `args` decide whether a command of the policy writes or reads.
    pub fn shape(&self, name: &str, args: &[String]) -> Option<Shape<'a>> {
        let has_option = |prefix: &String| args.iter().any(|arg| arg.starts_with(prefix));
        let (push, reading) = (&self.guard.force_push, &self.guard.secret_read_shapes);
        let mut shape = self.built_in(name);
        if shape.is_none() && push.shell_wrappers.iter().any(|shell| shell == name) {
            shape = self.built_in("sh");
        }
        if shape.is_none() {
            let added = self.guard.bash_write_shapes.commands.iter().find(|added| added.name == name);
            shape = added.filter(|added| added.requires_flag_prefix.as_ref().is_none_or(has_option)).map(added_writer);
        }
        if reading.commands.iter().any(|reader| reader == name)
            && !reading.write_flag_prefixes.get(name).is_some_and(has_option)
        {
            shape.get_or_insert_with(|| Shape { runs: true, ..Shape::default() }).reads = true;
        }
        let mut shape = shape?;
        if shape.does == Action::Git {
            // A bare `--exec-path` prints and exits, so it does no harm in such a list.
            shape.values = Names(format!("{} {}", shape.values.0, push.git_options_with_value.join(" ")).into());
        }
        Some(shape)
    }

    pub fn changes_files(&self, name: &str) -> bool {
        use Action::{Copy, Edit, Link, Move, Remove, Replace, Shell, Tee, Touch};
        let does = self.shape(name, &[]).map(|shape| shape.does);
        matches!(does, Some(Replace | Tee | Edit | Touch | Remove | Copy | Move | Link | Shell))
    }
}

fn added_writer(added: &WriteShape) -> Shape<'_> {
    let operands = match added.targets {
        Targets::All => Operands::All,
        Targets::Tail => Operands::Tail,
        Targets::Last => Operands::Last,
        Targets::Prefixed => Operands::Prefixed(added.operand_prefix.as_deref().unwrap_or_default()),
    };
    let script = Names(added.script_flags.join(" ").into());
    Shape { does: Action::Replace, operands, script, runs: true, ..Shape::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_parses_and_no_command_has_two() {
        let guard = Guard::default();
        let table = Table::new(&guard);
        assert!(table.built_in.len() > 100);
        for (name, entry) in &table.built_in {
            assert_eq!(serde_json::from_str::<Shape>(entry.get()).err().map(|error| error.to_string()), None, "{name}");
            assert_eq!(table.built_in.iter().filter(|(other, _)| other == name).count(), 1, "{name}");
        }
    }
}
