//! Follows a script as bash would. Where a command's status is not known, both ways are followed.

mod builtins;
mod compound;
mod expand;
mod folders;
mod parameters;
mod redirect;
mod simple;
mod state;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::limits::{self, Budget, Limited};
use super::programs::Table;
use super::syntax::{self, Chain, Command, Form, Pipeline, Script, Seen};
use super::text::{UNKNOWN, unknown};
use super::world::World;
use crate::policy::guard::Guard;
use state::{Flow, merge};
pub use state::{State, Status};

pub struct Shell<'a> {
    pub guard: &'a Guard,
    pub world: World,
    pub table: Table<'a>,
    pub budget: Budget,
    pub seen: Seen,
    /// What is left to read on standard input.
    pub input: String,
    /// What was printed, if something will read it.
    output: Option<String>,
    functions: BTreeMap<String, Rc<Command>>,
    jumps: Jumps,
    /// The variables that the running functions have made local.
    locals: Vec<String>,
    /// The background jobs of this shell that may write, and that nothing has waited for.
    jobs: usize,
    /// `set -C` was met, after which `>` may refuse to replace a file.
    keeps_files: bool,
    depth: usize,
}

/// The states in which each jump was taken, until its loop or function picks them up.
#[derive(Default)]
struct Jumps {
    broke: Option<State>,
    continued: Option<State>,
    returned: Option<State>,
    /// An `exit` was met whose status may be a failure.
    may_have_failed: bool,
}

impl<'a> Shell<'a> {
    pub fn new(guard: &'a Guard, wants_reads: bool) -> Self {
        Self {
            guard,
            world: World::new(wants_reads),
            table: Table::new(guard),
            budget: Budget::default(),
            seen: Seen::default(),
            input: unknown(),
            output: None,
            functions: BTreeMap::new(),
            jumps: Jumps::default(),
            locals: Vec::new(),
            jobs: 0,
            keeps_files: false,
            depth: 0,
        }
    }

    pub fn text(&mut self, text: &str, state: State) -> Limited<Flow> {
        self.budget.text(text.len())?;
        let script = syntax::parse(text, self.depth, &mut self.seen)?;
        self.script(&script, state)
    }

    /// Runs `text` in a new shell, whose `$0` is the first of `arguments`.
    pub fn child_shell(&mut self, text: &str, arguments: &[String], state: &State) -> Limited<Status> {
        let mut child = state.exported();
        child.set_all(state::ARGUMENTS, arguments.get(1..).unwrap_or_default().to_vec());
        child.set("0", arguments.first().cloned().unwrap_or_else(unknown));
        self.subshell(|shell| shell.text(text, child))
    }

    pub fn is_heard(&self) -> bool {
        self.output.is_some()
    }

    pub fn print(&mut self, text: &str) -> Limited<()> {
        let Some(output) = &mut self.output else { return Ok(()) };
        output.push_str(text);
        self.budget.text(text.len())
    }

    pub fn print_unknown(&mut self) {
        if let Some(output) = &mut self.output {
            output.push(UNKNOWN);
        }
    }

    pub fn take_input(&mut self) -> String {
        std::mem::replace(&mut self.input, unknown())
    }

    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Limited<T>) -> Limited<T> {
        self.depth += 1;
        limits::NESTING.check(self.depth)?;
        let result = run(self);
        self.depth -= 1;
        result
    }

    fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Limited<Flow>) -> Limited<Status> {
        let outer = (std::mem::take(&mut self.jumps), std::mem::take(&mut self.jobs));
        let flow = run(self)?;
        self.abandon_jobs();
        let succeeds = flow.status() == Some(true) && !self.jumps.may_have_failed;
        (self.jumps, self.jobs) = outer;
        Ok(succeeds.then_some(true))
    }

    /// From here on, no `wait` reaches the jobs that were started.
    pub fn abandon_jobs(&mut self) {
        self.world.effects.leaves_running |= std::mem::take(&mut self.jobs) > 0;
    }

    /// What `run` prints. Unless `is_heard`, nothing is kept.
    fn capture<T>(&mut self, is_heard: bool, run: impl FnOnce(&mut Self) -> Limited<T>) -> Limited<(T, String)> {
        let outer = std::mem::replace(&mut self.output, is_heard.then(String::new));
        let result = run(self)?;
        Ok((result, std::mem::replace(&mut self.output, outer).unwrap_or_else(unknown)))
    }

    /// Where both ways are followed, the output is that of neither.
    fn fork(&mut self, flow: &Flow) {
        if flow.ok.is_some() && flow.failed.is_some() {
            self.print_unknown();
        }
    }

    fn script(&mut self, script: &Script, state: State) -> Limited<Flow> {
        let flow = self.list(&script.list, Some(state))?;
        if script.is_whole {
            return Ok(flow);
        }
        self.world.lose_track();
        self.print_unknown();
        Ok(Flow::unsure(flow.either()))
    }

    /// Without a `state`, the list is never reached.
    fn list(&mut self, list: &[Chain], state: Option<State>) -> Limited<Flow> {
        let mut flow = Flow { ok: state, failed: None };
        for chain in list {
            let Some(state) = flow.either() else { return Ok(Flow::default()) };
            flow = if chain.in_background { self.background(chain, state)? } else { self.chain(chain, state)? };
        }
        Ok(flow)
    }

    fn background(&mut self, chain: &Chain, state: State) -> Limited<Flow> {
        let before = self.world.activity();
        self.subshell(|shell| shell.chain(chain, state.clone()))?;
        self.jobs += usize::from(self.world.activity() > before);
        Ok(Flow::ok(state))
    }

    fn chain(&mut self, chain: &Chain, state: State) -> Limited<Flow> {
        let mut flow = self.pipeline(&chain.first, state)?;
        for (when, pipeline) in &chain.rest {
            self.fork(&flow);
            if let Some(state) = flow.take(*when) {
                flow = flow.or(self.pipeline(pipeline, state)?);
            }
        }
        Ok(flow)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, state: State) -> Limited<Flow> {
        let flow = match &pipeline.commands[..] {
            [] => Flow::ok(state),
            [only] => self.command(only, state)?,
            [earlier @ .., last] => {
                let outer = self.take_input();
                for command in earlier {
                    let run = |shell: &mut Self| shell.subshell(|shell| shell.command(command, state.clone()));
                    self.input = self.capture(true, run)?.1;
                }
                self.subshell(|shell| shell.command(last, state.clone()))?;
                self.input = outer;
                Flow::new(state, None)
            }
        };
        Ok(if pipeline.is_negated { Flow { ok: flow.failed, failed: flow.ok } } else { flow })
    }

    fn command(&mut self, command: &Command, state: State) -> Limited<Flow> {
        self.budget.steps(1)?;
        match &command.form {
            Form::Simple(words) => self.simple(words, &command.redirects, state),
            Form::Compound(compound) => self.redirected(&command.redirects, state, |shell, state| {
                shell.nested(|shell| shell.compound(compound, state))
            }),
            Form::Function { name, body } => {
                if let Some(name) = name.bare() {
                    self.functions.insert(name.into(), Rc::clone(body));
                }
                Ok(Flow::ok(state))
            }
        }
    }

    fn jump(to: &mut Option<State>, state: State) -> Flow {
        *to = merge(to.take(), Some(state));
        Flow::default()
    }
}
