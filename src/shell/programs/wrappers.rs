//! Programs that run another command: shells, `xargs`, and prefixes such as `env`.

use super::call::{Call, owned};
use crate::shell::limits::Limited;
use crate::shell::run::{Shell, State, Status};
use crate::shell::syntax::is_name;
use crate::shell::text::{known, unknown};

impl Shell<'_> {
    pub(super) fn run(&mut self, argv: &[String], state: &State) -> Limited<Status> {
        self.budget.text(argv.iter().map(String::len).sum())?;
        match argv.split_first() {
            Some((name, args)) => self.program(name, args, state),
            None => Ok(self.inspect()),
        }
    }

    pub(super) fn prefix(&mut self, call: &Call) -> Limited<Status> {
        let drops_variables = call.has_any(&["-i", "--ignore-environment", "-u", "--unset", "--user"]);
        let mut state = if drops_variables { call.state.cleared() } else { call.state.clone() };
        if let Some(folder) = call.values(&call.shape.into).last() {
            state.enter(self.world.locate(call.dir(), folder).as_deref());
        }
        let mut argv: Vec<_> = call.values(&call.shape.script).filter_map(shlex::split).flatten().collect();
        argv.extend(owned(&call.files()));
        let mut command = &argv[..];
        while let Some((name, value)) = command.first().and_then(|word| word.split_once('='))
            && is_name(name)
        {
            state.set(name, value.into());
            state.export(name);
            command = &command[1..];
        }
        self.run(command, &state)
    }

    pub(super) fn new_shell(&mut self, call: &Call) -> Limited<Status> {
        let added = self.guard.force_push.shell_command_flag.as_deref().unwrap_or("-c");
        let operands = owned(&call.operands);
        match operands.split_first() {
            Some((text, arguments)) if call.has_any(&["-c", added]) => self.child_shell(text, arguments, call.state),
            Some((file, _)) if file != "-" && !call.has_any(&["-s"]) => Ok(self.unknown_program()),
            _ => {
                let text = self.take_input();
                self.child_shell(&text, &[vec![unknown()], operands].concat(), call.state)
            }
        }
    }

    pub(super) fn xargs(&mut self, call: &Call) -> Limited<Status> {
        let command = if call.operands.is_empty() { owned(&["echo"]) } else { owned(&call.operands) };
        let usual_marker = call.has_any(&["-i", "--replace"]).then_some("{}");
        let marker = call.value(&["-I", "-J", "-i", "--replace"]).or(usual_marker);
        let items = items(&self.take_input(), call, marker.is_some()).unwrap_or_else(|| vec![unknown()]);
        let at_once = call.value(&["-n", "--max-args"]).and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
        for batch in items.chunks(if marker.is_some() { 1 } else { at_once.max(1) }) {
            let argv = match marker {
                Some(marker) => self.filled(&command, marker, &batch[0])?,
                None => [&command, batch].concat(),
            };
            self.run(&argv, call.state)?;
            if !self.budget.may_unroll() {
                return Ok(self.unknown_program());
            }
        }
        Ok(self.inspect())
    }

    pub(super) fn filled(&mut self, command: &[String], marker: &str, item: &str) -> Limited<Vec<String>> {
        self.budget.text(command.iter().map(|word| word.matches(marker).count() * item.len()).sum())?;
        Ok(command.iter().map(|word| word.replace(marker, item)).collect())
    }
}

fn items(input: &str, call: &Call, by_line: bool) -> Option<Vec<String>> {
    if known(input).is_none() || call.has_any(&["-a", "--arg-file", "-E", "-e", "-L", "-l"]) {
        return None;
    }
    let separators: &[char] = match call.value(&["-d", "--delimiter"]) {
        _ if call.has_any(&["-0", "--null"]) => &['\0'],
        Some("\n" | "\\n") => &['\n'],
        Some(_) => return None,
        None if input.contains(['\'', '"', '\\']) => return None,
        None if by_line => &['\n'],
        None => &[' ', '\t', '\n'],
    };
    Some(input.split(separators).filter(|item| !item.is_empty()).take(10_000).map(String::from).collect())
}
