//! The arguments of one command, sorted into options and operands as `getopt` would.

use super::scripts;
use super::table::{Action, Names, Operands, Shape};
use crate::shell::run::State;
use crate::shell::world::Dir;

pub struct Call<'a> {
    pub shape: &'a Shape<'a>,
    pub state: &'a State,
    pub options: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Call<'a> {
    pub fn new(shape: &'a Shape, args: &'a [String], state: &'a State) -> Self {
        let mut call = Self { shape, state, options: Vec::new(), operands: Vec::new() };
        let mut rest = args;
        while let [arg, later @ ..] = rest {
            rest = later;
            if arg == "--" {
                break;
            } else if let Some((name, value)) = arg.split_once('=').filter(|_| arg.starts_with("--")) {
                call.options.push((name.into(), Some(value)));
            } else if arg.starts_with("--") {
                call.option(arg.clone(), &mut rest);
            } else if arg.len() > 1 && arg.starts_with('-') {
                call.letters(&arg[1..], &mut rest);
            } else {
                call.operands.push(arg);
                if shape.options_first {
                    break;
                }
            }
        }
        call.operands.extend(rest.iter().map(String::as_str));
        call
    }

    fn takes_value(&self, name: &str) -> bool {
        [&self.shape.values, &self.shape.script, &self.shape.outputs, &self.shape.into]
            .iter()
            .any(|names| names.has(name))
    }

    fn letters(&mut self, letters: &'a str, rest: &mut &'a [String]) {
        // No program has more letters than this to combine.
        for (index, letter) in letters.char_indices().take(64) {
            let (name, attached) = (format!("-{letter}"), &letters[index + letter.len_utf8()..]);
            if attached.is_empty() {
                return self.option(name, rest);
            }
            if self.takes_value(&name) || self.shape.attached.has(&name) {
                return self.options.push((name, Some(attached)));
            }
            self.options.push((name, None));
        }
    }

    fn option(&mut self, name: String, rest: &mut &'a [String]) {
        let is_suffix =
            |word: &String| word.is_empty() || (word.starts_with('.') && !word.contains('/') && rest.len() > 2);
        let takes_next =
            self.takes_value(&name) || (self.shape.suffix.has(&name) && rest.first().is_some_and(is_suffix));
        let value = takes_next.then(|| rest.split_off_first()).flatten();
        self.options.push((name, value.map(String::as_str)));
    }

    pub fn dir(&self) -> Dir<'a> {
        self.state.dir()
    }

    pub fn has(&self, names: &Names) -> bool {
        self.options.iter().any(|(name, _)| names.has(name))
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| names.contains(&name.as_str()))
    }

    pub fn values(&self, names: &Names) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(|(name, _)| names.has(name)).filter_map(|(_, value)| *value)
    }

    pub fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.options.iter().rfind(|(name, _)| names.contains(&name.as_str()))?.1
    }

    /// Whether the options that make it write are missing.
    pub fn is_idle(&self) -> bool {
        self.shape.only_with.iter().next().is_some() && !self.has(&self.shape.only_with)
    }

    /// Whether this use of a command that can write is known not to.
    pub fn only_looks(&self) -> bool {
        let shape = self.shape;
        self.operands.len() < shape.looks_below
            || self.has(&shape.looks_with)
            || self.operands.first().is_some_and(|first| shape.looks_with.has(first))
            || ((shape.does == Action::Inspect || self.is_idle()) && scripts::only_prints(self))
    }

    /// The operands that name files.
    pub fn files(&self) -> Vec<&'a str> {
        let all = self.operands.iter().copied();
        match self.shape.operands {
            Operands::All => all.collect(),
            Operands::Tail => all.skip(usize::from(!self.has(&self.shape.script))).collect(),
            Operands::Last => self.operands.last().copied().into_iter().collect(),
            Operands::Prefixed(prefix) => self.prefixed(prefix),
        }
    }

    pub fn prefixed(&self, prefix: &str) -> Vec<&'a str> {
        self.operands.iter().filter_map(|operand| operand.strip_prefix(prefix)).collect()
    }
}

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}
