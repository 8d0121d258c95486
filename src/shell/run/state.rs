//! What is known of a shell at one point of a script, and the ways on from a command.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use crate::shell::syntax::When;
use crate::shell::text::known;
use crate::shell::world::Dir;
use crate::workspace::path;

/// Further variables stay unknown, so that copying and merging a state stay cheap.
const MAX_VARIABLES: usize = 100;

/// The working folder, under a name that no script can assign.
const CWD: &str = ".";
pub const ARGUMENTS: &str = "@";
pub const FOLDER_STACK: &str = "DIRSTACK";

#[derive(Clone, PartialEq, Eq)]
struct Variable {
    values: Rc<[String]>,
    is_exported: bool,
}

/// A variable that is not here is unknown: the agent's shell has an environment of its own.
#[derive(Clone)]
pub struct State(Rc<BTreeMap<Rc<str>, Variable>>);

impl State {
    pub fn new(cwd: &Path) -> Self {
        let mut state = Self(Rc::default());
        state.enter(Some(cwd));
        state.set_all(FOLDER_STACK, Vec::new());
        if let Some(home) = std::env::home_dir() {
            state.set("HOME", path::for_shell(&home));
            state.export("HOME");
        }
        state
    }

    pub fn dir(&self) -> Dir<'_> {
        self.get(CWD).map(Path::new)
    }

    pub fn enter(&mut self, dir: Dir) {
        for name in [CWD, "PWD"] {
            match dir.and_then(Path::to_str).and_then(known) {
                Some(dir) => self.set(name, if name == CWD { dir.into() } else { path::for_shell(Path::new(dir)) }),
                None => self.forget(name),
            }
            self.export(name);
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_all(name).map(|values| values.first().map_or("", String::as_str))
    }

    pub fn get_all(&self, name: &str) -> Option<&[String]> {
        self.0.get(name).map(|variable| &*variable.values)
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.set_all(name, vec![value]);
    }

    pub fn set_all(&mut self, name: &str, values: Vec<String>) {
        let old = self.0.get(name).map(|variable| variable.is_exported);
        if old.is_some() || self.0.len() < MAX_VARIABLES {
            let variable = Variable { values: values.into(), is_exported: old == Some(true) };
            Rc::make_mut(&mut self.0).insert(name.into(), variable);
        }
    }

    pub fn export(&mut self, name: &str) {
        if let Some(variable) = Rc::make_mut(&mut self.0).get_mut(name) {
            variable.is_exported = true;
        }
    }

    pub fn forget(&mut self, name: &str) {
        if self.0.contains_key(name) {
            Rc::make_mut(&mut self.0).remove(name);
        }
    }

    /// Gives `name` the value that it has in `earlier`.
    pub fn restore(&mut self, name: &str, earlier: &Self) {
        match earlier.0.get(name) {
            Some(variable) => drop(Rc::make_mut(&mut self.0).insert(name.into(), variable.clone())),
            None => self.forget(name),
        }
    }

    /// Whether all that `earlier` knows still holds.
    pub fn keeps(&self, earlier: &Self) -> bool {
        earlier.0.iter().all(|(name, variable)| self.0.get(name) == Some(variable))
    }

    /// What a new shell inherits.
    pub fn exported(&self) -> Self {
        let mut child = self.clone();
        Rc::make_mut(&mut child.0).retain(|_, variable| variable.is_exported);
        child.set_all(FOLDER_STACK, Vec::new());
        child
    }

    /// Those that the command has exported itself.
    pub fn exported_names(&self) -> impl Iterator<Item = &str> {
        let exported = self.0.iter().filter(|(_, variable)| variable.is_exported).map(|(name, _)| &**name);
        exported.filter(|name| ![CWD, "PWD", "HOME"].contains(name))
    }

    /// Only the working folder, as after `env -i`.
    pub fn cleared(&self) -> Self {
        let mut child = Self(Rc::default());
        child.enter(self.dir());
        child
    }
}

/// What holds whichever of two ways was taken. `None` is a way that is never taken.
pub fn merge(a: Option<State>, b: Option<State>) -> Option<State> {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            if !Rc::ptr_eq(&a.0, &b.0) {
                let same = |x: &Variable, y: &Variable| Rc::ptr_eq(&x.values, &y.values) || x == y;
                Rc::make_mut(&mut a.0).retain(|name, mine| b.0.get(name).is_some_and(|other| same(mine, other)));
            }
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

/// Whether a command succeeds, if that is known.
pub type Status = Option<bool>;

/// The state after a command if it succeeds, and if it fails. After `exit` there is neither.
#[derive(Default)]
pub struct Flow {
    pub ok: Option<State>,
    pub failed: Option<State>,
}

impl Flow {
    pub fn new(state: State, status: Status) -> Self {
        Self { ok: (status != Some(false)).then(|| state.clone()), failed: (status != Some(true)).then_some(state) }
    }

    pub fn ok(state: State) -> Self {
        Self::new(state, Some(true))
    }

    pub fn unsure(state: Option<State>) -> Self {
        Self { ok: state.clone(), failed: state }
    }

    pub fn status(&self) -> Status {
        (self.ok.is_some() != self.failed.is_some()).then_some(self.ok.is_some())
    }

    /// Takes out the state in which the command has ended that way.
    pub fn take(&mut self, when: When) -> Option<State> {
        match when {
            When::Succeeded => self.ok.take(),
            When::Failed => self.failed.take(),
        }
    }

    pub fn either(self) -> Option<State> {
        merge(self.ok, self.failed)
    }

    pub fn or(self, other: Self) -> Self {
        Self { ok: merge(self.ok, other.ok), failed: merge(self.failed, other.failed) }
    }

    pub fn restore(&mut self, name: &str, earlier: &State) {
        self.ok.iter_mut().chain(&mut self.failed).for_each(|state| state.restore(name, earlier));
    }
}
