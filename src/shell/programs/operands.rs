//! Programs that write or remove the files they are given. Each function says whether it surely succeeds.

use std::path::Path;

use super::call::Call;
use super::table::Action;
use crate::shell::How;
use crate::shell::disk::Entry;
use crate::shell::limits::Limited;
use crate::shell::run::Shell;
use crate::shell::text::known;

impl Shell<'_> {
    pub(super) fn write_operands(&mut self, call: &Call, how: &How) -> bool {
        let mut succeeds = call
            .shape
            .reads_prefixed
            .is_none_or(|prefix| call.prefixed(prefix).iter().all(|source| self.world.can_read(call.dir(), source)));
        for file in call.files() {
            succeeds &= match how {
                How::MakeFolder => self.can_make_folder(call, file),
                How::Touch if self.world.is_folder(call.dir(), file) => true,
                _ => self.world.can_write(call.dir(), file),
            };
            self.write_operand(call, file, how.clone());
        }
        succeeds
    }

    pub(super) fn write_operand(&mut self, call: &Call, file: &str, how: How) {
        let Some(path) = self.world.target(call.dir(), file) else { return };
        if !call.has(&call.shape.spares_missing) || self.world.disk.entry(&path) != Entry::Missing {
            self.world.write(path, how);
        }
    }

    fn can_make_folder(&self, call: &Call, folder: &str) -> bool {
        let Some(path) = self.world.locate(call.dir(), folder) else { return false };
        let disk = &self.world.disk;
        let makes_parents = call.has(&call.shape.forgives);
        match path.ancestors().take_while(|above| disk.entry(above) == Entry::Missing).last() {
            Some(first_new) => (makes_parents || first_new == path) && disk.can_change_entry(first_new),
            None => makes_parents && disk.entry(&path) == Entry::Folder,
        }
    }

    /// `rm` and `sed -i` act on a link, not on the file behind it.
    pub(super) fn change_entries(&mut self, call: &Call) -> bool {
        let mut succeeds = true;
        for file in call.files() {
            let path = if call.has(&call.shape.follows_links) {
                self.world.target(call.dir(), file)
            } else {
                self.world.target_entry(call.dir(), file)
            };
            let Some(path) = path else {
                succeeds &= call.has(&call.shape.forgives);
                continue;
            };
            succeeds &= self.can_change(call, &path);
            match call.shape.does {
                Action::Remove if call.has(&call.shape.recursive) => self.world.remove_all(path),
                Action::Remove => drop(self.world.write(path, How::Remove)),
                _ => drop(self.world.write(path, How::Edit)),
            }
        }
        succeeds
    }

    fn can_change(&self, call: &Call, path: &Path) -> bool {
        match self.world.disk.entry(path) {
            Entry::Missing => call.has(&call.shape.forgives),
            Entry::Folder if !call.has(&call.shape.recursive) => false,
            _ => self.world.disk.can_change_entry(path),
        }
    }

    pub(super) fn tee(&mut self, call: &Call) -> Limited<bool> {
        let input = self.take_input();
        self.budget.text(input.len() * call.operands.len())?;
        self.print(&input)?;
        let how = if call.has(&call.shape.appends) { How::Append } else { How::Replace };
        Ok(self.write_operands(call, &how(known(input))))
    }
}
