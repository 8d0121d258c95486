//! The violations that some changes add, in their own files and in others.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::answer::Asker;
use super::judge::{Judge, Violation};
use super::rule::{Clause, Stated, Subject};
use crate::source::compiled::{Truth, Ty, World};
use crate::source::index::{FileId, Index, imported_as};
use crate::source::summary::{Summary, Type};

/// Past this many users of a changed type, a write leaves the rest to the sweep.
const MOST_USERS_AT_A_WRITE: usize = 20;

/// A changed source, by its root-relative path.
pub struct Edit<'a> {
    pub path: &'a str,
    /// Where it was before, if it is new here.
    pub former: Option<String>,
}

pub struct Sides<'a> {
    pub stated: &'a Stated,
    pub before: &'a World<'a>,
    pub after: &'a World<'a>,
    /// More changes may follow.
    pub is_proposed: bool,
}

impl Sides<'_> {
    pub fn added(&self, edits: &[Edit<'_>]) -> Vec<Violation> {
        let (now, then) = (Judge::new(self.stated, self.after), Judge::new(self.stated, self.before));
        let formers: HashMap<&str, &str> =
            edits.iter().filter_map(|edit| Some((edit.path, edit.former.as_deref()?))).collect();
        let changed = edits.iter().filter_map(|edit| self.after.index.find(edit.path));
        let files: Vec<FileId> = changed.chain(self.users(edits)).collect::<BTreeSet<_>>().into_iter().collect();
        let in_file = |file: &FileId| {
            let (path, mut found) = (self.after.path(*file), now.violations(*file));
            if found.is_empty() || self.after.compile(*file).is_broken {
                return Vec::new();
            }
            let earlier = self.before.index.find(formers.get(path).unwrap_or(&path));
            let mut old: Vec<_> =
                earlier.into_iter().flat_map(|file| then.violations(file)).map(|it| self.key(&it)).collect();
            let is_frozen =
                |it: &Violation| self.stated.rules[it.rule].body.as_ref().is_ok_and(|body| body.frozen.is_some());
            found.retain(|it| match old.iter().position(|key| *key == self.key(it)) {
                // The store counts each.
                Some(at) if is_frozen(it) => {
                    old.swap_remove(at);
                    false
                }
                known => known.is_none() && !then.has_cycle_of(it),
            });
            found
        };
        let mut found: Vec<Violation> = match &files[..] {
            [only] => in_file(only),
            _ => files.par_iter().flat_map_iter(in_file).collect(),
        };
        found.extend(self.emptied(&now, &then, edits));
        found
    }

    /// What stays the same when code moves within its file, or the file is renamed.
    fn key(&self, violation: &Violation) -> (usize, String, String) {
        let is_frozen = self.stated.rules[violation.rule].body.as_ref().is_ok_and(|body| body.frozen.is_some());
        let nested = violation.class.split_once('$').map_or("", |(_, nested)| nested.trim_matches(char::is_numeric));
        let place = if violation.target.is_empty() || is_frozen {
            format!("{nested}.{}", violation.member)
        } else {
            String::new()
        };
        (violation.rule, place, violation.target.clone())
    }

    /// The other files for which a type of `edits` is now another thing: new, or with other annotations or supertypes.
    fn users(&self, edits: &[Edit<'_>]) -> Vec<FileId> {
        let bodies = || self.stated.rules.iter().filter_map(|rule| rule.body.as_ref().ok());
        if !bodies().flat_map(|body| &body.clauses).any(|it| it.fault.looks_further() || it.that.looks_further()) {
            return Vec::new();
        }
        let (index, mut found) = (self.after.index, BTreeSet::new());
        let is_reshaped = |edit: &&Edit<'_>| headers(self.before.index, edit.path) != headers(index, edit.path);
        let mut open: Vec<FileId> = edits.iter().filter(is_reshaped).filter_map(|edit| index.find(edit.path)).collect();
        let most = if self.is_proposed { MOST_USERS_AT_A_WRITE } else { usize::MAX };
        while let Some(file) = open.pop().filter(|_| found.len() < most) {
            let summary = index.summary(file);
            for user in index.users_of(summary).into_iter().filter(|user| *user != file).take(most) {
                open.extend((found.insert(user) && builds_on(index.summary(user), summary)).then_some(user));
            }
        }
        found.into_iter().collect()
    }

    /// The rules whose last class the edits take away.
    fn emptied(&self, now: &Judge<'_>, then: &Judge<'_>, edits: &[Edit<'_>]) -> Vec<Violation> {
        // A file may be deleted before the one that replaces it is written.
        let counts = |edit: &&Edit<'_>| !self.is_proposed || self.after.index.find(edit.path).is_some();
        let is_reshaped =
            |edit: &&Edit<'_>| headers(self.before.index, edit.path) != headers(self.after.index, edit.path);
        let reshaped: Vec<FileId> =
            edits.iter().filter(counts).filter(is_reshaped).filter_map(|it| self.before.index.find(it.path)).collect();
        let mut found = Vec::new();
        for ((rule, after, clause), (_, before, _)) in now.needing_subjects().zip(then.needing_subjects()) {
            let Some(last) = reshaped.iter().find(|file| selects(before, clause, **file) == Truth::Yes) else {
                continue;
            };
            let (path, index) = (self.before.path(*last), self.after.index);
            let files = index.find(path).into_iter().chain(0..index.files().len());
            if Truth::any(files.map(|file| selects(after, clause, file))) == Truth::No {
                let (class, member, target, edge) = Default::default();
                let what = "taking away the last class that it selects".into();
                found.push(Violation {
                    rule,
                    path: path.to_owned(),
                    line: 1,
                    class,
                    member,
                    target,
                    what,
                    says: clause.says.clone(),
                    edge,
                });
            }
        }
        found
    }
}

fn selects(asker: Asker<'_>, clause: &Clause, file: FileId) -> Truth {
    let world = asker.world;
    if !asker.body.covers(world.path(file)) {
        return Truth::No;
    }
    let summary = world.index.summary(file);
    // Members may be generated.
    if clause.subject != Subject::Classes || summary.is_broken {
        return Truth::Unknown;
    }
    // Some builds make a class of a `package-info`, and Kotlin one of a file's functions.
    if summary.types.is_empty() {
        let is_selected = asker.of_type(&clause.that, &world.named(&summary.full_name("Unnamed"), None)) == Truth::Yes;
        return Truth::from(is_selected).min(Truth::Unknown);
    }
    let types = (0..summary.types.len()).map(|at| world.own(file, at));
    let is_selected = |ty: Ty| asker.is_imported(&ty).min(asker.of_type(&clause.that, &ty));
    let may_have_anonymous = summary.words.has("new") || summary.words.has("object");
    let anonymous = may_have_anonymous.then(|| is_selected(world.anonymous_in(file)).min(Truth::Unknown));
    Truth::any(types.map(is_selected).chain(anonymous))
}

/// What other files can see of the types of a file, but for their members.
fn headers(index: &Index, path: &str) -> String {
    let Some(summary) = index.find(path).map(|file| index.summary(file)) else { return String::new() };
    let full = |name: &str| imported_as(summary, name).unwrap_or(name).to_owned();
    let header = |it: &Type| {
        let names: Vec<String> = it
            .annotations
            .iter()
            .map(|it| full(&it.name))
            .chain(it.supertypes.iter().map(|it| full(&it.name)))
            .collect();
        format!("{} {:?}", summary.package, (&it.name, it.kind, it.modifiers, names))
    };
    summary.types.iter().map(header).collect()
}

/// Whether a type of `user` extends one of `base`, or is annotated with one.
fn builds_on(user: &Summary, base: &Summary) -> bool {
    let mut names = user
        .types
        .iter()
        .flat_map(|it| it.supertypes.iter().map(|it| &it.name).chain(it.annotations.iter().map(|it| &it.name)));
    names.any(|name| name.split('.').any(|part| base.top_level.iter().any(|top| top == part)))
}
