//! The calls in a body, each with the loops and lambdas that it stands in.

use super::vocabulary::WORDS;
use crate::source::is_capitalized;
use crate::source::script::{Call, Expr, Statement};
use crate::source::summary::simple_name;

#[derive(Default)]
pub struct Body<'a> {
    pub sites: Vec<Site<'a>>,
    /// Each with its first value; the variable of a loop or a lambda has none.
    pub locals: Vec<(&'a str, Option<&'a Expr>)>,
}

pub struct Site<'a> {
    pub call: &'a Call,
    /// The outermost first.
    pub within: Vec<Enclosure<'a>>,
    /// Two calls with the same number run together, or not at all.
    pub branch: usize,
}

#[derive(Clone, Copy)]
pub enum Enclosure<'a> {
    Loop {
        variable: &'a str,
        over: &'a Expr,
    },
    /// `given_to` is `None` for one that is kept or returned.
    Lambda {
        parameters: &'a [String],
        given_to: Option<&'a Call>,
    },
}

pub fn of(statements: &[Statement]) -> Body<'_> {
    let mut walk = Walk::default();
    walk.statements(statements);
    walk.body
}

pub fn of_value(value: &Expr) -> Body<'_> {
    let mut walk = Walk::default();
    walk.value(value, None);
    walk.body
}

pub fn is_this(value: &Expr) -> bool {
    matches!(value, Expr::Name(name) if name == "this")
}

/// The class of which `value` makes an object.
pub fn created(value: &Expr) -> Option<&str> {
    match value {
        Expr::New(call) => Some(&call.name),
        Expr::Call(call) if call.on.is_none() && is_capitalized(&call.name) => Some(&call.name),
        _ => None,
    }
}

/// `B`, for `a.B`, and `b` for `this.b`.
pub fn last_name(value: &Expr) -> Option<&str> {
    if let Expr::Name(name) | Expr::Field(_, name) = value { Some(simple_name(name)) } else { None }
}

/// The calls that lead up to `value`, the last first.
pub fn chain(value: &Expr) -> impl Iterator<Item = &Call> {
    fn call(value: &Expr) -> Option<&Call> {
        if let Expr::Call(call) = value { Some(call) } else { None }
    }
    std::iter::successors(call(value), |later| call(later.on.as_deref()?))
}

/// Whether `value` is worked out from one of the variables `names`.
pub fn mentions(value: &Expr, names: &[&str]) -> bool {
    match value {
        Expr::Name(name) => names.contains(&name.as_str()),
        Expr::Field(inner, _) | Expr::Not(inner) | Expr::Spread(inner) => mentions(inner, names),
        Expr::Call(call) | Expr::New(call) => {
            call.on.as_deref().into_iter().chain(&call.arguments).any(|it| mentions(it, names))
        }
        Expr::Binary(_, left, right) => mentions(left, names) || mentions(right, names),
        _ => false,
    }
}

impl Site<'_> {
    /// Whether it surely runs as part of its method, and on the same `this`.
    pub fn is_direct(&self) -> bool {
        self.within.iter().all(|enclosure| match enclosure {
            Enclosure::Loop { .. } => true,
            Enclosure::Lambda { given_to, .. } => {
                given_to.is_some_and(|call| WORDS.run_at_once.has(&call.name) || WORDS.iterate.has(&call.name))
            }
        })
    }

    pub fn is_on_this(&self) -> bool {
        self.call.on.as_deref().is_none_or(is_this)
    }

    pub fn line(&self) -> usize {
        self.call.line as usize
    }
}

#[derive(Default)]
struct Walk<'a> {
    body: Body<'a>,
    within: Vec<Enclosure<'a>>,
    branch: usize,
    branches: usize,
}

impl<'a> Walk<'a> {
    fn statements(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            match statement {
                Statement::Let(name, value) => {
                    self.body.locals.push((name, Some(value)));
                    self.value(value, None);
                }
                Statement::Set(_, value) | Statement::Do(value, _) | Statement::Return(value) => {
                    self.value(value, None);
                }
                Statement::Each(variable, over, inside) => {
                    self.value(over, None);
                    self.body.locals.push((variable, None));
                    self.inside(Enclosure::Loop { variable, over }, inside);
                }
                Statement::If(condition, then, otherwise) => {
                    self.value(condition, None);
                    self.branch(then);
                    self.branch(otherwise);
                }
                Statement::Maybe(inside) => self.branch(inside),
                Statement::Leave | Statement::Skip => {}
            }
        }
    }

    fn branch(&mut self, statements: &'a [Statement]) {
        self.branches += 1;
        let outer = std::mem::replace(&mut self.branch, self.branches);
        self.statements(statements);
        self.branch = outer;
    }

    fn inside(&mut self, enclosure: Enclosure<'a>, statements: &'a [Statement]) {
        self.within.push(enclosure);
        self.statements(statements);
        self.within.pop();
    }

    fn value(&mut self, value: &'a Expr, given_to: Option<&'a Call>) {
        match value {
            Expr::Call(call) | Expr::New(call) => {
                call.on.iter().for_each(|on| self.value(on, None));
                self.body.sites.push(Site { call, within: self.within.clone(), branch: self.branch });
                call.arguments.iter().for_each(|argument| self.value(argument, Some(call)));
            }
            Expr::Lambda(parameters, inside) => {
                self.body.locals.extend(parameters.iter().map(|name| (name.as_str(), None)));
                self.inside(Enclosure::Lambda { parameters, given_to }, inside);
            }
            Expr::Field(inner, _) | Expr::Not(inner) | Expr::Spread(inner) => self.value(inner, None),
            Expr::Binary(_, left, right) => [left, right].into_iter().for_each(|side| self.value(side, None)),
            Expr::List(items) => items.iter().for_each(|item| self.value(item, None)),
            Expr::Other(inside) => inside.chunks(1).for_each(|part| self.branch(part)),
            Expr::Text(_) | Expr::Bool(_) | Expr::Null | Expr::Name(_) | Expr::Class(_) | Expr::Custom => {}
        }
    }
}
