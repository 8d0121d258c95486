//! What a program would do with its arguments.

mod call;
mod find;
mod git;
mod patch;
mod scripts;
mod table;
mod transfer;
mod wrappers;

use super::How;
use super::disk::Entry;
use super::limits::{self, Limited};
use super::run::{Shell, State, Status};
use super::text::{self, UNKNOWN, basename, known, unknown};
use call::Call;
use table::Action;
pub use table::Table;

impl Shell<'_> {
    pub fn program(&mut self, path: &str, args: &[String], state: &State) -> Limited<Status> {
        self.budget.steps(args.len())?;
        let name = basename(path).trim_end_matches(".exe");
        // `./install` is the project's own script.
        let is_standard = !path.contains('/') || path.contains("bin/") || name == "archhook";
        let shape = self.table.shape(name, args).filter(|shape| is_standard || shape.runs);
        let Some(shape) = shape else { return Ok(self.unlisted(name, args, state)) };
        let call = Call::new(&shape, args, state);
        let asks_for_help = call.has_any(&["--help", "--version"]) && !matches!(shape.does, Action::Own | Action::Git);
        if call.has(&shape.not_with) || asks_for_help {
            self.lose_track_to(name);
            return Ok(self.inspect());
        }
        let only_looks = call.only_looks();
        let does = if only_looks || call.is_idle() { Action::Inspect } else { shape.does };
        let mut read = if shape.reads && does != Action::Edit { call.files() } else { Vec::new() };
        if let Some(prefix) = shape.reads_prefixed {
            read.extend(call.prefixed(prefix));
        }
        for file in read {
            self.world.read(call.dir(), file);
        }
        for file in call.values(&shape.outputs).filter(|file| *file != "-" && !file.contains('#')) {
            self.write_operand(&call, file, How::Replace(None));
        }
        let known_writes = self.world.effects.writes.len();
        let status = self.act(does, &call, args)?;
        self.budget.steps(self.world.effects.writes.len() - known_writes)?;
        if shape.runs && !only_looks {
            self.lose_track_to(name);
        }
        self.world.effects.leaves_running |= shape.detaches;
        Ok(status)
    }

    fn unlisted(&mut self, name: &str, args: &[String], state: &State) -> Status {
        if !git::is_subcommand(name) {
            self.world.note_operands(state.dir(), args);
        }
        self.lose_track_to(name);
        self.inspect()
    }

    fn lose_track_to(&mut self, name: &str) {
        if git::is_subcommand(name) {
            self.world.lose_track_to_git();
        } else {
            self.world.lose_track();
        }
    }

    fn unknown_program(&mut self) -> Status {
        self.world.lose_track();
        self.inspect()
    }

    fn inspect(&mut self) -> Status {
        self.print_unknown();
        None
    }

    fn act(&mut self, does: Action, call: &Call, args: &[String]) -> Limited<Status> {
        match does {
            Action::Inspect => return Ok(self.inspect()),
            Action::Prefix => return self.nested(|shell| shell.prefix(call)),
            Action::Shell => return self.nested(|shell| shell.new_shell(call)),
            Action::Xargs => return self.nested(|shell| shell.xargs(call)),
            Action::Find => return self.nested(|shell| shell.find(args, call.state)),
            Action::Git => return self.nested(|shell| shell.git(call)),
            Action::TopFolder => return self.top_folder(call),
            Action::Push => return Ok(self.push(call)),
            Action::Own => {
                self.world.effects.own_commands.push(args.iter().map(|arg| arg.replace(UNKNOWN, "?")).collect());
                return Ok(self.inspect());
            }
            Action::Restore => self.restore(call),
            Action::Patch | Action::Apply => self.patch(call),
            Action::Copy | Action::Move | Action::Link | Action::Sync => self.transfer(call),
            Action::Replace => self.write_operands(call, &How::Replace(None)),
            Action::Touch => self.write_operands(call, &How::Touch),
            Action::MakeFolder => self.write_operands(call, &How::MakeFolder),
            Action::Edit | Action::Remove => self.change_entries(call),
            Action::Tee => self.tee(call)?,
            Action::Cat => return self.cat(call),
            Action::Echo => self.print(&text::echo(args))?,
            Action::Printf => self.print(&text::printf(args, limits::BYTES.limit))?,
            Action::Basename | Action::Dirname => self.print(&(path_part(call).unwrap_or_else(unknown) + "\n"))?,
        }
        let is_verbose = call.shape.runs || call.has_any(&["-v", "--verbose"]);
        Ok(if is_verbose { self.inspect() } else { Some(true) })
    }

    fn write_operand(&mut self, call: &Call, file: &str, how: How) {
        let Some(path) = self.world.target(call.dir(), file) else { return };
        if !call.has(&call.shape.spares_missing) || self.world.disk.entry(&path) != Entry::Missing {
            self.world.write(path, how);
        }
    }

    fn write_operands(&mut self, call: &Call, how: &How) {
        call.files().iter().for_each(|file| self.write_operand(call, file, how.clone()));
    }

    /// `rm` and `sed -i` act on a link, not on the file behind it.
    fn change_entries(&mut self, call: &Call) {
        for file in call.files() {
            let follows = call.has(&call.shape.follows_links);
            let path =
                if follows { self.world.target(call.dir(), file) } else { self.world.target_entry(call.dir(), file) };
            match (path, call.shape.does) {
                (None, _) => {}
                (Some(path), Action::Remove) if call.has(&call.shape.recursive) => self.world.remove_all(path),
                (Some(path), Action::Remove) => drop(self.world.write(path, How::Remove)),
                (Some(path), _) => drop(self.world.write(path, How::Edit)),
            }
        }
    }

    fn tee(&mut self, call: &Call) -> Limited<()> {
        let input = self.take_input();
        self.budget.text(input.len() * call.operands.len())?;
        self.print(&input)?;
        let how = if call.has(&call.shape.appends) { How::Append } else { How::Replace };
        self.write_operands(call, &how(known(input)));
        Ok(())
    }

    fn cat(&mut self, call: &Call) -> Limited<Status> {
        if !call.options.is_empty() || !self.is_heard() {
            return Ok(self.inspect());
        }
        let mut status = Some(true);
        for file in if call.operands.is_empty() { &["-"] } else { &call.operands[..] } {
            let text = if *file == "-" { Some(self.take_input()) } else { self.world.text(call.dir(), file) };
            status = status.filter(|_| text.is_some());
            self.print(&text.unwrap_or_else(unknown))?;
        }
        Ok(status)
    }
}

fn path_part(call: &Call) -> Option<String> {
    let path = known(*call.operands.first()?).filter(|_| call.options.is_empty())?.trim_end_matches('/');
    let part = match (call.shape.does, &call.operands[1..]) {
        (_, _) if path.is_empty() => return None,
        (Action::Basename, []) => basename(path),
        (Action::Basename, [suffix]) => basename(path).strip_suffix(known(suffix)?).unwrap_or(basename(path)),
        (_, []) => path.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder }),
        _ => return None,
    };
    Some(part.into())
}
