//! `cp`, `install`, `mv`, `ln` and `rsync`: from sources to a file or into a folder.

use std::path::Path;

use super::call::Call;
use super::table::Action;
use crate::shell::How;
use crate::shell::disk::Entry;
use crate::shell::run::Shell;
use crate::shell::text::{basename, known, unknown};
use crate::shell::world::absolute;

impl Shell<'_> {
    /// Says whether it surely succeeds.
    pub(super) fn transfer(&mut self, call: &Call) -> bool {
        let does = call.shape.does;
        let given = call.values(&call.shape.into).last();
        let (target, sources) = match (given, &call.operands[..]) {
            (Some(folder), sources) => (folder, sources),
            (None, [_]) if does == Action::Link => (".", &call.operands[..]),
            (None, [sources @ .., last]) => (*last, sources),
            (None, []) => return false,
        };
        if does == Action::Sync && is_remote(target) {
            return false;
        }
        let keeps_link = does == Action::Link && call.has_any(&["-n", "-h", "--no-dereference"]);
        let onto_link = keeps_link && self.is_link(call, target);
        let is_folder = given.is_some() || sources.len() > 1 || self.world.is_folder(call.dir(), target);
        let is_into = is_folder && !onto_link && !call.has(&call.shape.onto);
        let mut succeeds = !sources.is_empty();
        for source in sources {
            let of_folder = self.world.is_folder(call.dir(), source);
            let name = match does {
                Action::Sync if source.ends_with('/') => Some("."),
                Action::Sync if of_folder => Some(basename(source)),
                _ => (is_into || (target.ends_with('/') && !of_folder)).then(|| basename(source)),
            };
            let target = match name {
                None => target.into(),
                Some("..") => format!("{target}/."),
                Some(name) => format!("{target}/{name}"),
            };
            succeeds &= self.can_transfer(call, source, &target);
            self.transfer_one(call, source, &target);
        }
        succeeds
    }

    fn can_transfer(&self, call: &Call, source: &str, target: &str) -> bool {
        let (does, disk) = (call.shape.does, &self.world.disk);
        let Some(to) = self.world.locate(call.dir(), target) else { return false };
        if does == Action::Link {
            let is_free = disk.entry(&to) == Entry::Missing || call.has(&call.shape.forgives);
            let has_source = call.has_any(&["-s", "--symbolic"]) || self.world.can_read(call.dir(), source);
            return is_free && has_source && disk.can_change_entry(&to);
        }
        let Some(from) = self.world.locate(call.dir(), source) else { return false };
        if to.starts_with(&from) || self.is_spared(call, &to) {
            return false;
        }
        match (disk.entry(&from), disk.entry(&to)) {
            (Entry::Missing, _) | (Entry::Folder, Entry::File) => false,
            (Entry::Folder, _) if does != Action::Move && !call.has(&call.shape.recursive) => false,
            (Entry::Folder, Entry::Folder) => does != Action::Move,
            _ => disk.can_write(&to),
        }
    }

    fn transfer_one(&mut self, call: &Call, source: &str, target: &str) {
        let (does, dir) = (call.shape.does, call.dir());
        let source = &if does == Action::Sync && is_remote(source) { unknown() } else { source.into() };
        let from =
            if does == Action::Move { self.world.target_entry(dir, source) } else { self.world.locate(dir, source) };
        let content = (does != Action::Link).then(|| self.world.text(dir, source)).flatten();
        let to =
            if does == Action::Copy { self.world.target(dir, target) } else { self.world.target_entry(dir, target) };
        if from.is_some() && from == to && does != Action::Link {
            return;
        }
        if matches!(does, Action::Copy | Action::Sync) {
            self.world.read(dir, source);
        }
        let folder = from.as_ref().filter(|from| self.world.disk.entry(from) == Entry::Folder);
        let is_spared = to.as_ref().is_some_and(|to| folder.is_none() && self.is_spared(call, to));
        match (to, folder) {
            _ if is_spared => return self.world.lose_track(),
            (None, _) => {}
            (Some(to), _) if does == Action::Link => self.link(call, source, &to),
            (Some(to), Some(folder)) if does == Action::Move || call.has(&call.shape.recursive) => {
                self.copy_folder(call, folder, &to);
            }
            (Some(_), Some(_)) => {}
            (Some(to), None) => {
                let is_file = from.as_ref().is_some_and(|from| self.world.disk.entry(from) == Entry::File);
                let may_be_folder = !is_file && (does == Action::Move || call.has(&call.shape.recursive));
                if may_be_folder && self.world.disk.entry(&to) == Entry::Missing && to.extension().is_none() {
                    // Perhaps a new folder, and which files it would hold is not known.
                    self.world.disk.set(&to, Entry::Link(None));
                    self.world.lose_track();
                } else {
                    self.world.write(to, How::Replace(content));
                }
            }
        }
        if let Some(from) = from.filter(|_| does == Action::Move) {
            self.world.remove_all(from);
        }
    }

    fn is_link(&self, call: &Call, operand: &str) -> bool {
        let entry = absolute(call.dir(), operand).and_then(|path| self.world.disk.resolve_entry(&path));
        entry.is_some_and(|path| matches!(self.world.disk.entry(&path), Entry::Link(_)))
    }

    fn is_spared(&self, call: &Call, target: &Path) -> bool {
        call.has(&call.shape.spares_existing) && self.world.disk.entry(target) != Entry::Missing
    }

    fn copy_folder(&mut self, call: &Call, from: &Path, to: &Path) {
        for file in self.world.disk.files_in(from) {
            let target = self.world.disk.resolve_entry(&to.join(&file));
            if let Some(target) = target.filter(|target| !self.is_spared(call, target)) {
                self.world.write(target, How::Replace(None));
            }
        }
        self.world.lose_track();
    }

    fn link(&mut self, call: &Call, source: &str, link: &Path) {
        if self.world.write(link.into(), How::Replace(None)).is_some() && call.has_any(&["-s", "--symbolic"]) {
            let base = if call.has_any(&["-r", "--relative"]) { call.dir() } else { link.parent() };
            self.world.disk.set(link, Entry::Link(absolute(base, source)));
        }
    }
}

fn is_remote(operand: &str) -> bool {
    known(operand).is_none() || operand.split('/').next().is_some_and(|head| head.contains(':'))
}
