//! What an expression in a test comes to.

use std::cell::RefCell;
use std::rc::Rc;

use crate::source::compiled::Ty;
use crate::source::index::FileId;
use crate::source::script::Statement;
use crate::source::summary::simple_name;

#[derive(Clone)]
pub enum Value<'s> {
    Text(String),
    Bool(bool),
    Null,
    /// A class literal, by the name that the JVM has for it.
    Class(String),
    /// A type, or an instance of one of the project's.
    Type(Ty),
    Package(String),
    /// Also an array, a set or a stream.
    List(Rc<RefCell<Vec<Value<'s>>>>),
    Lambda(Rc<Closure<'s>>),
    /// Calls into ArchUnit or Modulith, which are recorded and not made.
    Chain(Vec<Rc<Step<'s>>>),
    /// Code of the team's own, such as a condition.
    Custom,
    Unknown,
}

pub struct Step<'s> {
    pub name: String,
    pub arguments: Vec<Value<'s>>,
    pub file: FileId,
    pub line: u32,
}

pub struct Closure<'s> {
    pub parameters: &'s [String],
    pub body: &'s [Statement],
    pub frame: Frame<'s>,
}

/// Where some code stands, and its variables.
#[derive(Clone)]
pub struct Frame<'s> {
    pub file: FileId,
    /// The type around it; empty at Kotlin's top level.
    pub scope: &'s str,
    pub variables: Vec<(&'s str, Value<'s>)>,
}

impl<'s> Value<'s> {
    pub fn list(items: Vec<Self>) -> Self {
        Self::List(Rc::new(RefCell::new(items)))
    }

    /// The items of a list, or else the value alone.
    pub fn items(&self) -> Vec<Self> {
        if let Self::List(items) = self { items.borrow().clone() } else { vec![self.clone()] }
    }

    /// For a list that has been changed in a way that we do not follow.
    pub fn spoil(&self) {
        if let Self::List(items) = self {
            *items.borrow_mut() = vec![Self::Unknown];
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn steps(&self) -> Option<&[Rc<Step<'s>>]> {
        if let Self::Chain(steps) = self { Some(steps) } else { None }
    }

    pub fn starts_with(&self, name: &str) -> bool {
        self.steps().is_some_and(|steps| steps[0].name == name)
    }

    /// For a person, much as ArchUnit describes a rule.
    pub fn words(&self, depth: usize) -> String {
        match self {
            _ if depth > 6 => "...".into(),
            Self::Text(text) => format!("'{text}'"),
            Self::Bool(value) => value.to_string(),
            Self::Class(name) => simple_name(name).to_owned(),
            Self::List(items) => items.borrow().iter().map(|item| item.words(depth + 1)).collect::<Vec<_>>().join(", "),
            Self::Chain(steps) => {
                let shown = steps.iter().filter(|step| !["because", "as", "allowEmptyShould"].contains(&&*step.name));
                let with_arguments = |step: &Rc<Step<'_>>| {
                    let arguments = Value::list(step.arguments.clone()).words(depth);
                    format!("{} {arguments}", spaced(&step.name)).trim_end().to_owned()
                };
                shown.map(with_arguments).collect::<Vec<_>>().join(" ")
            }
            _ => "<code>".into(),
        }
    }
}

/// `no classes`, for `noClasses` or `NO_CLASSES`.
pub fn spaced(name: &str) -> String {
    if !name.contains(char::is_lowercase) {
        return name.to_lowercase().replace('_', " ");
    }
    let letters =
        name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase()));
    letters.collect::<String>().replace('_', " ").trim_start().to_owned()
}
