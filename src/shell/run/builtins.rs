//! The commands that change the shell itself, or steer it.

use super::Shell;
use super::folders::here;
use super::state::{ARGUMENTS, Flow, State, Status};
use crate::shell::Runs;
use crate::shell::disk::Entry;
use crate::shell::limits::Limited;
use crate::shell::syntax::is_name;
use crate::shell::text::{known, unknown};

impl Shell<'_> {
    pub(super) fn builtin(&mut self, name: &str, args: &[String], mut state: State) -> Limited<Flow> {
        let mut status = Some(true);
        match (name, args) {
            ("cd", _) => return Ok(self.cd(args, state)),
            ("pushd", _) => return Ok(self.pushd(args, state)),
            ("popd", _) => return Ok(self.popd(args, state)),
            ("eval", _) => return self.nested(|shell| shell.text(&args.join(" "), state)),
            ("builtin" | "command", [name, args @ ..]) if !name.starts_with('-') => {
                return self.nested(|shell| shell.builtin(name, args, state));
            }
            ("exit", code) => {
                self.jumps.may_have_failed |= code != ["0"];
                return Ok(Flow::default());
            }
            ("return", _) => return Ok(Self::jump(&mut self.jumps.returned, state)),
            ("break", _) => return Ok(Self::jump(&mut self.jumps.broke, state)),
            ("continue", _) => return Ok(Self::jump(&mut self.jumps.continued, state)),
            (":" | "true", _) => {}
            ("false", _) => status = Some(false),
            ("wait", jobs) => {
                self.jobs = if jobs.is_empty() { 0 } else { self.jobs.saturating_sub(jobs.len()) };
                status = None;
            }
            ("disown", _) => self.abandon_jobs(),
            ("pwd", []) => self.print(&(here(&state) + "\n"))?,
            ("test", test) | ("[" | "[[", [test @ .., _]) => status = self.test(test, &state),
            ("read", _) => status = self.read(args, &mut state)?,
            ("set", [first, rest @ ..]) if first == "--" => state.set_all(ARGUMENTS, rest.to_vec()),
            ("set", [first, ..]) if first.starts_with(['-', '+']) && !args.iter().any(|arg| arg == "--") => {
                self.keeps_files |=
                    args.iter().any(|arg| arg == "noclobber" || (arg.starts_with('-') && arg.contains('C')));
            }
            ("shift", []) if let Some([_, rest @ ..]) = state.get_all(ARGUMENTS) => {
                self.budget.text(rest.iter().map(|arg| size_of::<String>() + arg.len()).sum())?;
                state.set_all(ARGUMENTS, rest.to_vec());
            }
            ("set" | "shift", _) => state.forget(ARGUMENTS),
            ("unset" | "let" | "mapfile" | "readarray" | "getopts", _) => status = forget_names(args, &mut state),
            ("printf", [option, ..]) if option == "-v" => status = forget_names(args, &mut state),
            _ => {
                status = self.program(name, args, &state)?;
                if matches!(name, "source" | ".") {
                    state = state.cleared();
                }
            }
        }
        Ok(Flow::new(state, status))
    }

    fn test(&self, args: &[String], state: &State) -> Status {
        let args = args.iter().map(|arg| known(arg.as_str())).collect::<Option<Vec<_>>>()?;
        let (is_negated, args) = args.strip_prefix(&["!"]).map_or((false, &args[..]), |rest| (true, rest));
        let holds = match *args {
            ["-z", text] => text.is_empty(),
            ["-n", text] => !text.is_empty(),
            [a, "=" | "==", b] => a == b,
            [a, "!=", b] => a != b,
            [test @ ("-e" | "-f" | "-d"), file] => {
                match self.world.disk.entry(&self.world.locate(state.dir(), file)?) {
                    Entry::Missing if self.world.effects.runs != Runs::Nothing => return None,
                    Entry::Missing => false,
                    Entry::Folder => test != "-f",
                    Entry::File | Entry::Link(_) => test != "-d",
                }
            }
            _ => return None,
        };
        Some(holds != is_negated)
    }

    /// Only the usual form is followed: one line, or one name from `find -print0`, into one variable.
    fn read(&mut self, args: &[String], state: &mut State) -> Limited<Status> {
        let words: Vec<_> = args.iter().map(String::as_str).filter(|arg| *arg != "-r").collect();
        let (end, name) = match words[..] {
            [name] => ('\n', name),
            ["-d" | "-rd", "", name] => ('\0', name),
            _ => ('\n', ""),
        };
        let input = self.take_input();
        self.budget.text(input.len() / 16)?;
        if !is_name(name) || known(&input).is_none() {
            return Ok(forget_names(args, state));
        }
        let (line, rest) = input.split_once(end).unwrap_or((&input, ""));
        let is_plain = line.trim() == line && !line.contains('\\');
        state.set(name, if is_plain { line.into() } else { unknown() });
        self.input = rest.into();
        Ok(Some(line.len() < input.len()))
    }
}

fn forget_names(args: &[String], state: &mut State) -> Status {
    let names = args.iter().flat_map(|arg| arg.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    names.for_each(|name| state.forget(name));
    None
}
