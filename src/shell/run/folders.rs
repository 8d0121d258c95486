//! `cd`, `pushd` and `popd`.

use super::Shell;
use super::state::{FOLDER_STACK, Flow, State};
use crate::shell::Runs;
use crate::shell::disk::Entry;
use crate::shell::text::unknown;
use crate::shell::world::{absolute, logical};
use crate::workspace::path;

const MAX_STACK: usize = 32;

impl Shell<'_> {
    pub(super) fn cd(&mut self, args: &[String], state: State) -> Flow {
        let operand = match args.iter().find(|arg| !matches!(arg.as_str(), "-P" | "-L" | "-e" | "--")) {
            None => state.get("HOME"),
            Some(operand) if operand == "-" => state.get("OLDPWD"),
            Some(operand) if operand.is_empty() => Some("."),
            Some(operand) => Some(operand.as_str()),
        };
        let path = operand.and_then(|operand| absolute(state.dir(), operand));
        let path = match path {
            Some(path) if args.iter().any(|arg| arg == "-P") => self.world.disk.resolve(&path),
            path => path.as_deref().map(logical),
        };
        let resolved = path.as_ref().and_then(|path| self.world.disk.resolve(path));
        let found = resolved.map(|path| self.world.disk.entry(&path));
        match found {
            // An earlier program may have made the folder.
            Some(Entry::Missing) if self.world.effects.runs != Runs::Nothing => {}
            Some(Entry::Missing | Entry::File) => return Flow::new(state, Some(false)),
            _ => {}
        }
        let mut inside = state.clone();
        inside.set("OLDPWD", here(&state));
        inside.enter(path.as_deref().filter(|path| path.as_os_str().len() <= 4096));
        Flow::ok(inside)
    }

    pub(super) fn pushd(&mut self, args: &[String], state: State) -> Flow {
        self.print_unknown();
        let stack = state.get_all(FOLDER_STACK).filter(|stack| stack.len() < MAX_STACK);
        let (Some(stack), [folder]) = (stack, args) else { return lost(state) };
        if folder.starts_with(['+', '-']) {
            return lost(state);
        }
        let stack = [stack, &[here(&state)]].concat();
        let mut flow = self.cd(args, state);
        if let Some(inside) = &mut flow.ok {
            inside.set_all(FOLDER_STACK, stack);
        }
        flow
    }

    pub(super) fn popd(&mut self, args: &[String], mut state: State) -> Flow {
        self.print_unknown();
        let Some(mut stack) = state.get_all(FOLDER_STACK).filter(|_| args.is_empty()).map(<[String]>::to_vec) else {
            return lost(state);
        };
        let Some(folder) = stack.pop() else { return Flow::new(state, Some(false)) };
        state.set_all(FOLDER_STACK, stack);
        self.cd(&[folder], state)
    }
}

pub fn here(state: &State) -> String {
    state.dir().map_or_else(unknown, path::for_shell)
}

fn lost(mut state: State) -> Flow {
    state.enter(None);
    state.forget(FOLDER_STACK);
    state.forget("OLDPWD");
    Flow::new(state, None)
}
