//! Follows the code of a test as far as constants, locals, loops over literals and helpers go. Where it cannot tell
//! whether some code runs, it goes on in doubt, so that the rules there are at least listed.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::Scripts;
use super::value::{Closure, Frame, Step, Value};
use crate::source::compiled::{Ty, World};
use crate::source::index::FileId;
use crate::source::script::{Expr, Function, Statement};

const MOST_STEPS: usize = 200_000;
const DEEPEST: usize = 600;
const LONGEST_TEXT: usize = 10_000;

pub const CONDITIONAL: &str = "it runs only under a condition, or its failure is caught";

/// A rule that a test holds some classes to, or a verification of modules.
pub struct Checked<'s> {
    pub rule: Value<'s>,
    pub classes: Value<'s>,
    /// The line of the test that was running.
    pub line: u32,
    pub doubt: Option<&'static str>,
}

pub struct Machine<'s> {
    pub world: &'s World<'s>,
    pub scripts: &'s Scripts<'s>,
    /// The class of the test, whose methods override those above it.
    pub this: Option<Ty>,
    pub fields: HashMap<(FileId, &'s str, &'s str), Value<'s>>,
    pub doubt: Option<&'static str>,
    pub checked: Vec<Checked<'s>>,
    pub classes: BTreeSet<String>,
    pub line: u32,
    revised: Vec<(Rc<Step<'s>>, Value<'s>)>,
    calls: usize,
    depth: usize,
    steps: usize,
}

enum Flow<'s> {
    Next,
    Return(Value<'s>),
    Leave,
    Skip,
    /// It may have returned.
    Unsure,
}

impl<'s> Machine<'s> {
    pub fn new(world: &'s World<'s>, scripts: &'s Scripts<'s>, this: Option<Ty>) -> Self {
        let (fields, checked, classes, revised) = Default::default();
        Self {
            world,
            scripts,
            this,
            fields,
            doubt: None,
            checked,
            classes,
            revised,
            line: 0,
            calls: 0,
            depth: 0,
            steps: 0,
        }
    }

    pub fn in_doubt<T>(&mut self, doubt: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.doubt;
        self.doubt = outside.or(Some(doubt));
        let result = work(self);
        self.doubt = outside;
        result
    }

    pub fn call(
        &mut self,
        (file, scope, function): (FileId, &'s str, &'s Function),
        mut arguments: Vec<Value<'s>>,
    ) -> Value<'s> {
        if function.is_variadic && !function.parameters.is_empty() {
            let rest = arguments.split_off((function.parameters.len() - 1).min(arguments.len()));
            arguments.push(Value::list(rest.iter().flat_map(Value::items).collect()));
        }
        let given = arguments.into_iter().chain(std::iter::repeat(Value::Unknown));
        let variables = function.parameters.iter().map(String::as_str).zip(given).collect();
        self.calls += 1;
        let result = self.run(&function.body, &mut Frame { file, scope, variables });
        self.calls -= 1;
        result
    }

    pub fn apply(&mut self, lambda: &Value<'s>, arguments: Vec<Value<'s>>) -> Value<'s> {
        let Value::Lambda(closure) = lambda else { return Value::Unknown };
        let (mut frame, given) = (closure.frame.clone(), arguments.into_iter());
        match closure.parameters {
            [] => frame.variables.extend(given.take(1).map(|value| ("it", value))),
            named => frame
                .variables
                .extend(named.iter().map(String::as_str).zip(given.chain(std::iter::repeat(Value::Unknown)))),
        }
        self.run(closure.body, &mut frame)
    }

    pub fn run(&mut self, body: &'s [Statement], frame: &mut Frame<'s>) -> Value<'s> {
        let outside = self.doubt;
        let flow = self.block(body, frame);
        // A failed assumption ends the whole test.
        self.doubt = self.doubt.filter(|doubt| *doubt != CONDITIONAL).or(outside);
        if let Flow::Return(value) = flow { value } else { Value::Unknown }
    }

    fn block(&mut self, body: &'s [Statement], frame: &mut Frame<'s>) -> Flow<'s> {
        let (outside, mut flow) = (frame.variables.len(), Flow::Next);
        for statement in body {
            match (self.statement(statement, frame), &flow) {
                (Flow::Next, _) => {}
                (Flow::Unsure, _) => (flow, self.doubt) = (Flow::Unsure, self.doubt.or(Some(CONDITIONAL))),
                (_, Flow::Unsure) => break,
                (ended, _) => {
                    flow = ended;
                    break;
                }
            }
        }
        frame.variables.truncate(outside);
        flow
    }

    fn maybe(&mut self, body: &'s [Statement], frame: &mut Frame<'s>) -> Flow<'s> {
        if matches!(self.in_doubt(CONDITIONAL, |this| this.block(body, frame)), Flow::Next) {
            Flow::Next
        } else {
            Flow::Unsure
        }
    }

    fn statement(&mut self, statement: &'s Statement, frame: &mut Frame<'s>) -> Flow<'s> {
        match statement {
            Statement::Let(name, value) => {
                let value = self.evaluate(value, frame);
                frame.variables.push((name, value));
            }
            Statement::Set(name, value) => {
                let value = Some(self.evaluate(value, frame)).filter(|_| self.doubt.is_none());
                match name.split_once('[') {
                    Some((list, _)) => self.name(list.trim(), frame).spoil(),
                    None => self.set(name, value.unwrap_or(Value::Unknown), frame),
                }
            }
            Statement::Do(expression, line) => {
                self.line = if self.calls <= 1 { *line } else { self.line };
                self.evaluate(expression, frame);
            }
            Statement::Return(value) => return Flow::Return(self.evaluate(value, frame)),
            Statement::Each(name, over, body) => return self.each(name, over, body, frame),
            Statement::If(condition, then, otherwise) => match self.evaluate(condition, frame) {
                Value::Bool(is_so) => return self.block(if is_so { then } else { otherwise }, frame),
                _ if matches!((self.maybe(then, frame), self.maybe(otherwise, frame)), (Flow::Next, Flow::Next)) => {}
                _ => return Flow::Unsure,
            },
            Statement::Maybe(body) => return self.maybe(body, frame),
            Statement::Leave => return Flow::Leave,
            Statement::Skip => return Flow::Skip,
        }
        Flow::Next
    }

    fn each(&mut self, name: &'s str, over: &'s Expr, body: &'s [Statement], frame: &mut Frame<'s>) -> Flow<'s> {
        let over = self.evaluate(over, frame);
        for item in over.items() {
            let is_known = matches!(over, Value::List(_)) && !matches!(item, Value::Unknown);
            frame.variables.push((name, if is_known { item } else { Value::Unknown }));
            let flow = if is_known { self.block(body, frame) } else { self.maybe(body, frame) };
            frame.variables.pop();
            match flow {
                Flow::Next | Flow::Skip => {}
                Flow::Return(_) => return flow,
                // Whatever the rest of the loop would have assigned is not known.
                _ => {
                    self.maybe(body, frame);
                    return Flow::Unsure;
                }
            }
        }
        Flow::Next
    }

    /// An architecture takes its layers in place, so every holder of it sees them.
    pub fn revise(&mut self, old: &Value<'s>, call: &str, new: &Value<'s>) {
        let is_onion = old.starts_with("onionArchitecture");
        let makes_a_copy = ["because", "as", "allowEmptyShould"].contains(&call)
            || (!is_onion && (call == "ignoreDependency" || call.starts_with("ensure")));
        if let Some(last) = old
            .steps()
            .and_then(<[_]>::last)
            .filter(|_| (is_onion || old.starts_with("layeredArchitecture")) && !makes_a_copy)
        {
            self.revised.push((last.clone(), if self.doubt.is_none() { new.clone() } else { Value::Unknown }));
        }
    }

    /// `value` with what has been added to it in place.
    pub fn current(&self, value: Value<'s>) -> Value<'s> {
        let is_it = |value: &Value<'s>, step: &Rc<Step<'s>>| {
            value.steps().and_then(<[_]>::last).is_some_and(|last| Rc::ptr_eq(last, step))
        };
        self.revised.iter().fold(value, |value, (last, new)| if is_it(&value, last) { new.clone() } else { value })
    }

    pub fn evaluate(&mut self, expression: &'s Expr, frame: &mut Frame<'s>) -> Value<'s> {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.depth > DEEPEST {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.value_of(expression, frame);
        self.depth -= 1;
        self.current(value)
    }

    pub fn evaluate_all(&mut self, expressions: &'s [Expr], frame: &mut Frame<'s>) -> Vec<Value<'s>> {
        let each = |expression: &'s Expr| match (expression, self.evaluate(expression, frame)) {
            (Expr::Spread(_), list) => list.items(),
            // A method reference that is given no argument.
            (Expr::Name(name), Value::Package(_)) if name == "it" => Vec::new(),
            (_, value) => vec![value],
        };
        expressions.iter().flat_map(each).collect()
    }

    fn value_of(&mut self, expression: &'s Expr, frame: &mut Frame<'s>) -> Value<'s> {
        match expression {
            Expr::Text(text) => Value::Text(text.clone()),
            Expr::Bool(value) => Value::Bool(*value),
            Expr::Null => Value::Null,
            Expr::Name(name) => self.name(name, frame),
            Expr::Field(owner, name) => {
                let owner = self.evaluate(owner, frame);
                self.member(owner, name, frame)
            }
            Expr::Class(name) => self.class(name, frame),
            Expr::Call(call) => self.invoke(call, frame),
            Expr::New(call) => {
                let (ty, arguments) = (
                    self.world.resolve(frame.file, frame.scope, &call.name),
                    self.evaluate_all(&call.arguments, frame),
                );
                self.create(&ty, call, arguments, frame)
            }
            Expr::List(items) => Value::list(self.evaluate_all(items, frame)),
            Expr::Spread(list) => self.evaluate(list, frame),
            Expr::Binary(operator, left, right) => {
                binary(operator, self.evaluate(left, frame), self.evaluate(right, frame))
            }
            Expr::Not(inner) => match self.evaluate(inner, frame) {
                Value::Bool(value) => Value::Bool(!value),
                chain @ Value::Chain(_) => Value::Chain(vec![step("not", vec![chain], frame, 0)]),
                _ => Value::Unknown,
            },
            Expr::Lambda(parameters, body) => {
                // A Kotlin lambda may assign the variables around it.
                frame
                    .variables
                    .iter_mut()
                    .filter(|(name, _)| assigns(body, name))
                    .for_each(|(_, value)| *value = Value::Unknown);
                Value::Lambda(Rc::new(Closure { parameters, body, frame: frame.clone() }))
            }
            Expr::Custom => Value::Custom,
            Expr::Other(body) => {
                if matches!(self.maybe(body, frame), Flow::Unsure) {
                    self.doubt = self.doubt.or(Some(CONDITIONAL));
                }
                Value::Unknown
            }
        }
    }
}

pub fn step<'s>(name: &str, arguments: Vec<Value<'s>>, frame: &Frame<'s>, line: u32) -> Rc<Step<'s>> {
    Rc::new(Step { name: name.to_owned(), arguments, file: frame.file, line })
}

fn assigns(body: &[Statement], name: &str) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Set(target, _) => target == name,
        Statement::If(_, then, otherwise) => assigns(then, name) || assigns(otherwise, name),
        Statement::Each(_, _, inner) | Statement::Maybe(inner) => assigns(inner, name),
        Statement::Do(Expr::Call(call), _) | Statement::Return(Expr::Call(call)) => {
            call.arguments.iter().any(|argument| matches!(argument, Expr::Lambda(_, inner) if assigns(inner, name)))
        }
        _ => false,
    })
}

fn binary<'s>(operator: &str, left: Value<'s>, right: Value<'s>) -> Value<'s> {
    match (operator, left, right) {
        ("+", Value::Text(left), Value::Text(right)) if left.len() + right.len() <= LONGEST_TEXT => {
            Value::Text(left + &right)
        }
        ("+", list @ Value::List(_), more) if list.items().len() <= LONGEST_TEXT => {
            Value::list([list.items(), more.items()].concat())
        }
        ("==" | "!=", Value::Unknown, _) | ("==" | "!=", _, Value::Unknown) => Value::Unknown,
        ("==" | "!=", Value::Text(left), Value::Text(right)) => Value::Bool((left == right) == (operator == "==")),
        ("==" | "!=", other, Value::Null) | ("==" | "!=", Value::Null, other) => {
            Value::Bool(matches!(other, Value::Null) == (operator == "=="))
        }
        ("&&", Value::Bool(left), Value::Bool(right)) => Value::Bool(left && right),
        ("||", Value::Bool(left), Value::Bool(right)) => Value::Bool(left || right),
        _ => Value::Unknown,
    }
}
