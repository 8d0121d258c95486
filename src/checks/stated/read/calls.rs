//! The calls in a test: to ArchUnit, to the project's helpers, and to the little of the JDK and JUnit that rules use.

use std::rc::Rc;

use super::machine::{CONDITIONAL, Checked, Machine, step};
use super::names::{is_tools, of_class, only};
use super::value::{Frame, Step, Value};
use crate::source::compiled::Ty;
use crate::source::is_capitalized;
use crate::source::script::Call;
use crate::source::summary::simple_name;

const LISTS: [&str; 9] = [
    "listOf",
    "setOf",
    "arrayOf",
    "mutableListOf",
    "mutableSetOf",
    "sequenceOf",
    "asList",
    "singletonList",
    "emptyList",
];
const COLLECTIONS: [&str; 10] = [
    "List",
    "Set",
    "Stream",
    "ArrayList",
    "LinkedList",
    "HashSet",
    "LinkedHashSet",
    "TreeSet",
    "ImmutableList",
    "ImmutableSet",
];
/// On a list, these give its items again.
const SAME_ITEMS: [&str; 12] = [
    "stream",
    "toList",
    "toSet",
    "toArray",
    "toTypedArray",
    "toMutableList",
    "asSequence",
    "collect",
    "sorted",
    "distinct",
    "copyOf",
    "iterator",
];
/// These run a lambda, and fail if it does.
const RUNNERS: [&str; 6] = ["assertAll", "assertDoesNotThrow", "dynamicTest", "lazy", "run", "assertTimeout"];
const MOST_ITEMS: usize = 10_000;

const HANDLED: &str = "the test handles its result itself";
const ASSUMED: &str = "it runs only under an assumption";

impl<'s> Machine<'s> {
    pub fn invoke(&mut self, call: &'s Call, frame: &mut Frame<'s>) -> Value<'s> {
        let receiver = call.on.as_ref().map(|on| self.evaluate(on, frame));
        let (name, arguments) = (call.name.as_str(), self.evaluate_all(&call.arguments, frame));
        if name.starts_with("assume") {
            self.doubt = Some(ASSUMED);
        }
        match receiver {
            None => self.bare(call, arguments, frame),
            Some(Value::Type(ty)) if ty.file().is_some() => {
                match only(&Self::functions(&self.holders(&ty), name, arguments.len())) {
                    Some(function) => self.call(function, arguments),
                    None if is_capitalized(name) => Value::Custom,
                    None => self.unknown(name, &arguments),
                }
            }
            Some(Value::Type(ty)) if is_tools(&ty.name) => {
                let name = if ty.simple() == "ApplicationModules" { "ApplicationModules" } else { name };
                Value::Chain(vec![step(name, arguments, frame, call.line)])
            }
            Some(Value::Type(ty)) => self.of_library(ty.simple(), name, arguments),
            Some(receiver) => self.on_value(receiver, call, arguments, frame),
        }
    }

    fn bare(&mut self, call: &'s Call, arguments: Vec<Value<'s>>, frame: &Frame<'s>) -> Value<'s> {
        let name = call.name.as_str();
        let functions = self.bare_functions(name, arguments.len(), frame);
        if !functions.is_empty() {
            return only(&functions).map_or(Value::Unknown, |function| self.call(function, arguments));
        }
        if is_capitalized(name) {
            return self.create(&self.world.resolve(frame.file, frame.scope, name), call, arguments, frame);
        }
        let is_others =
            LISTS.contains(&name) || RUNNERS.contains(&name) || name.starts_with("assert") || name == "format";
        match self.tools_word(name, frame).filter(|_| !is_others) {
            Some(word) => Value::Chain(vec![step(word, arguments, frame, call.line)]),
            None => self.of_library("", name, arguments),
        }
    }

    pub fn create(&mut self, ty: &Ty, call: &'s Call, arguments: Vec<Value<'s>>, frame: &Frame<'s>) -> Value<'s> {
        let name = simple_name(&call.name);
        match &arguments[..] {
            [] | [Value::List(_)] if COLLECTIONS.contains(&name) => {
                Value::list(arguments.iter().flat_map(Value::items).collect())
            }
            [] if ty.file().is_some() && self.world.lineage(ty).iter().all(|it| it.file().is_some()) => {
                Value::Type(ty.clone())
            }
            _ if is_tools(&ty.name) || (!ty.has_name() && self.tools_word(name, frame).is_some()) => {
                Value::Chain(vec![step(name, arguments, frame, call.line)])
            }
            _ if ty.file().is_some() => Value::Custom,
            _ => self.unknown(name, &arguments),
        }
    }

    fn of_library(&mut self, owner: &str, name: &str, arguments: Vec<Value<'s>>) -> Value<'s> {
        match (name, &arguments[..]) {
            ("of" | "asList" | "stream" | "copyOf", [list @ Value::List(_)]) => Value::list(list.items()),
            _ if LISTS.contains(&name) || (name == "of" && COLLECTIONS.contains(&owner)) => Value::list(arguments),
            ("concat", [Value::List(_), Value::List(_)]) => {
                Value::list(arguments.iter().flat_map(Value::items).collect())
            }
            ("joining" | "groupingBy" | "toMap" | "mapping" | "collectingAndThen", _) => Value::Custom,
            ("format", [Value::Text(template), rest @ ..]) => formatted(template, rest),
            ("stream", [over @ Value::List(_), _, test]) if owner == "DynamicTest" => self.map(over, test),
            // Its assertion comes next, and tells whether the code must fail.
            ("assertThatCode", [code]) => {
                Value::Chain(vec![Rc::new(Step { name: name.into(), arguments: vec![code.clone()], file: 0, line: 0 })])
            }
            _ if RUNNERS.contains(&name) => {
                let results: Vec<_> =
                    arguments.iter().flat_map(Value::items).map(|it| self.apply(&it, Vec::new())).collect();
                results.into_iter().last().filter(|_| name != "dynamicTest").unwrap_or(Value::Null)
            }
            _ => self.unknown(name, &arguments),
        }
    }

    fn on_value(
        &mut self,
        receiver: Value<'s>,
        call: &'s Call,
        arguments: Vec<Value<'s>>,
        frame: &Frame<'s>,
    ) -> Value<'s> {
        let name = call.name.as_str();
        let extension = self
            .world
            .is_kotlin(frame.file)
            .then(|| only(&self.bare_functions(name, arguments.len() + 1, frame)))
            .flatten();
        if let Some(function) = extension.filter(|(.., it)| it.parameters.first().is_some_and(|first| first == "this"))
        {
            return self.call(function, [vec![receiver], arguments].concat());
        }
        let is_modules = receiver.starts_with("ApplicationModules");
        match (&receiver, name, &arguments[..]) {
            (_, "let" | "also", [lambda]) => {
                Some(self.apply(lambda, vec![receiver.clone()])).filter(|_| name == "let").unwrap_or(receiver)
            }
            (Value::Chain(steps), _, _) if steps[0].name == "assertThatCode" => match name {
                "doesNotThrowAnyException" => self.apply(&steps[0].arguments[0], Vec::new()),
                _ => self.unknown(name, &steps[0].arguments),
            },
            (_, "check" | "evaluate", [classes]) if receiver.steps().is_some() || classes.steps().is_some() => {
                self.note(receiver.clone(), classes.clone(), (name == "evaluate").then_some(HANDLED));
                Value::Unknown
            }
            (Value::Chain(steps), "detectViolations", []) if is_modules => {
                self.note(receiver.clone(), Value::Null, Some(HANDLED));
                Value::Chain(vec![steps[0].clone(), step(name, arguments, frame, call.line)])
            }
            (_, "verify" | "throwIfPresent", _) if is_modules => {
                self.note(receiver.clone(), Value::Null, (!arguments.is_empty()).then_some(HANDLED));
                receiver
            }
            (Value::Chain(_), ..) if is_modules => Value::Unknown,
            (Value::Chain(steps), ..) if steps.len() < MOST_ITEMS => {
                let longer = Value::Chain([&steps[..], &[step(name, arguments, frame, call.line)]].concat());
                self.revise(&receiver, name, &longer);
                longer
            }
            (Value::Text(text), ..) => on_text(text, name, &arguments),
            (Value::Class(class), _, []) => of_class(class, name),
            (Value::List(_), ..) => self.on_list(&receiver, name, &arguments),
            (Value::Lambda(_), "apply" | "accept" | "get" | "run" | "execute" | "invoke", _) => {
                self.apply(&receiver, arguments)
            }
            _ => self.unknown(name, &arguments),
        }
    }

    fn note(&mut self, rule: Value<'s>, classes: Value<'s>, doubt: Option<&'static str>) {
        self.checked.push(Checked { rule, classes, line: self.line, doubt: self.doubt.or(doubt) });
    }

    fn on_list(&mut self, list: &Value<'s>, name: &str, arguments: &[Value<'s>]) -> Value<'s> {
        let Value::List(items) = list else { return Value::Unknown };
        match (name, arguments) {
            ("collect", [Value::Custom]) => Value::Unknown,
            _ if SAME_ITEMS.contains(&name) => Value::list(list.items()),
            ("forEach" | "map", [lambda]) => self.map(list, lambda),
            ("flatMap", [lambda]) => {
                Value::list(self.map(list, lambda).items().iter().flat_map(Value::items).take(MOST_ITEMS).collect())
            }
            ("filter" | "filterNot", [lambda]) => {
                let kept =
                    list.items().into_iter().zip(self.map(list, lambda).items()).filter_map(|(item, is_kept)| {
                        match is_kept {
                            Value::Bool(is_kept) => (is_kept == (name == "filter")).then_some(item),
                            _ => Some(Value::Unknown),
                        }
                    });
                Value::list(kept.collect())
            }
            ("add" | "addAll", [more]) if self.doubt.is_none() && items.borrow().len() < MOST_ITEMS => {
                let more = more.items();
                items.borrow_mut().extend(more);
                Value::Unknown
            }
            ("contains" | "size" | "isEmpty" | "get", _) => Value::Unknown,
            // It may have changed the list.
            _ => {
                list.spoil();
                self.unknown(name, arguments)
            }
        }
    }

    fn map(&mut self, list: &Value<'s>, lambda: &Value<'s>) -> Value<'s> {
        let one = |item: Value<'s>| match item {
            Value::Unknown => self.unknown("", std::slice::from_ref(lambda)),
            item => self.apply(lambda, vec![item]),
        };
        Value::list(list.items().into_iter().map(one).collect())
    }

    /// A call that we do not know may run its lambdas, and may change its lists.
    fn unknown(&mut self, name: &str, arguments: &[Value<'s>]) -> Value<'s> {
        for argument in arguments {
            match argument {
                Value::Lambda(_) => _ = self.in_doubt(CONDITIONAL, |this| this.apply(argument, vec![Value::Unknown])),
                Value::List(_) if name == "addAll" => argument.spoil(),
                _ => {}
            }
        }
        Value::Unknown
    }
}

fn on_text<'s>(text: &str, name: &str, arguments: &[Value<'s>]) -> Value<'s> {
    match (name, arguments) {
        ("formatted" | "format", _) => formatted(text, arguments),
        ("concat" | "plus", [Value::Text(more)]) => Value::Text(format!("{text}{more}")),
        ("replace", [Value::Text(old), Value::Text(new)]) => Value::Text(text.replace(old, new)),
        ("equals", [Value::Text(other)]) => Value::Bool(text == other),
        ("toLowerCase" | "lowercase", _) => Value::Text(text.to_lowercase()),
        ("trim" | "trimIndent" | "strip" | "getName" | "toString", []) => Value::Text(text.trim().to_owned()),
        _ => Value::Unknown,
    }
}

/// With `%s` alone.
fn formatted<'s>(template: &str, arguments: &[Value<'s>]) -> Value<'s> {
    let mut pieces = template.split("%s");
    let start = pieces.next().map(str::to_owned);
    let text = pieces.enumerate().fold(start, |all, (at, piece)| Some(all? + arguments.get(at)?.text()? + piece));
    text.filter(|text| !text.contains('%')).map_or(Value::Unknown, Value::Text)
}
