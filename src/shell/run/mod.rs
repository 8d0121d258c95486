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

use brush_parser::ast::{AndOr, AndOrList, Command, CompoundList, FunctionBody, Pipeline, SeparatorOperator};

use super::limits::{self, Budget, Limited};
use super::programs::Table;
use super::syntax::{Script, Words};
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
    pub words: Words,
    /// What is left to read on standard input.
    pub input: String,
    /// What was printed, if something will read it.
    output: Option<String>,
    functions: BTreeMap<String, Rc<FunctionBody>>,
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
    pub fn new(guard: &'a Guard) -> Self {
        let wants_reads = !guard.secret_paths.is_empty();
        Self {
            guard,
            world: World::new(wants_reads),
            table: Table::new(guard),
            budget: Budget::default(),
            words: Words::default(),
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
        let script = self.words.parse(text, self.depth)?;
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
        self.output.iter_mut().for_each(|output| output.push(UNKNOWN));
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
        let flow = self.lists(&script.lines, state)?;
        if script.is_whole {
            return Ok(flow);
        }
        self.world.lose_track();
        self.print_unknown();
        Ok(Flow::unsure(flow.either()))
    }

    fn list(&mut self, list: &CompoundList, state: Option<State>) -> Limited<Flow> {
        state.map_or_else(|| Ok(Flow::default()), |state| self.lists(std::slice::from_ref(list), state))
    }

    fn lists(&mut self, lists: &[CompoundList], state: State) -> Limited<Flow> {
        let mut flow = Flow::ok(state);
        for item in lists.iter().flat_map(|list| &list.0) {
            let Some(state) = flow.either() else { return Ok(Flow::default()) };
            flow = if matches!(item.1, SeparatorOperator::Async) {
                let before = self.world.activity();
                self.subshell(|shell| shell.and_or(&item.0, state.clone()))?;
                self.jobs += usize::from(self.world.activity() > before);
                Flow::ok(state)
            } else {
                self.and_or(&item.0, state)?
            };
        }
        Ok(flow)
    }

    fn and_or(&mut self, list: &AndOrList, state: State) -> Limited<Flow> {
        let mut flow = self.pipeline(&list.first, state)?;
        for next in &list.additional {
            self.fork(&flow);
            let (pipeline, state) = match next {
                AndOr::And(pipeline) => (pipeline, flow.ok.take()),
                AndOr::Or(pipeline) => (pipeline, flow.failed.take()),
            };
            if let Some(state) = state {
                flow = flow.or(self.pipeline(pipeline, state)?);
            }
        }
        Ok(flow)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, state: State) -> Limited<Flow> {
        let flow = match &pipeline.seq[..] {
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
        Ok(if pipeline.bang { Flow { ok: flow.failed, failed: flow.ok } } else { flow })
    }

    fn command(&mut self, command: &Command, state: State) -> Limited<Flow> {
        self.budget.steps(1)?;
        match command {
            Command::Simple(simple) => self.simple(simple, state),
            Command::Compound(compound, redirects) => self.compound(compound, redirects.as_ref(), state),
            Command::Function(function) => {
                if let Some(name) = self.words.get(&function.fname).bare() {
                    // The copy is work too, where a loop defines a long function again and again.
                    self.budget.steps(function.body.0.to_string().len() / 8)?;
                    self.functions.insert(name.into(), Rc::new(function.body.clone()));
                }
                Ok(Flow::ok(state))
            }
            // The lexer hands `[[ … ]]` over as a simple command.
            Command::ExtendedTest(..) => Ok(Flow::new(state, None)),
        }
    }

    fn jump(to: &mut Option<State>, state: State) -> Flow {
        *to = merge(to.take(), Some(state));
        Flow::default()
    }
}
