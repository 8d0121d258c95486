//! From the recorded calls of a predicate or a condition to the question that they ask.

use std::rc::Rc;

use super::vocabulary::{Aspect, Meaning, On, VOCABULARY};
use crate::checks::stated::pattern::{How, Packages, Text};
use crate::checks::stated::read::{Step, Value};
use crate::checks::stated::rule::Test;
use crate::source::compiled::Way;

/// Or why it cannot be read.
pub type Read<T> = Result<T, String>;

/// The steps that are still to be read.
pub struct Steps<'a, 's>(pub &'a [Rc<Step<'s>>]);

/// A condition on a class.
pub enum Condition {
    Own(Test),
    /// It may be used in these ways only by the classes that fit.
    UsedBy(Vec<Way>, Test),
}

impl<'a, 's> Steps<'a, 's> {
    pub fn peek(&self) -> &'a str {
        self.0.first().map_or("", |step| &step.name)
    }

    pub fn next(&mut self) -> Read<&'a Step<'s>> {
        let (first, rest) = self.0.split_first().ok_or("it ends too soon")?;
        self.0 = rest;
        Ok(first)
    }

    /// The argument of `step` if it has one, and else the next word.
    pub fn argument_or_next(&mut self, step: &Step<'s>) -> Read<Condition> {
        match &step.arguments[..] {
            [] => self.word(),
            [argument] => condition(argument),
            _ => Err(unknown(step)),
        }
    }

    fn word(&mut self) -> Read<Condition> {
        let step = self.next()?;
        let (meaning, is_negated) = VOCABULARY.meaning(&step.name).ok_or_else(|| unknown(step))?;
        let test = match (meaning, &step.arguments[..]) {
            (Meaning::UsedBy(ways), _) if !is_negated => {
                let by = if step.name == "onlyBeAccessed" { self.next()? } else { step };
                let fits = if by.name.ends_with("Package") {
                    packages(&by.arguments)?
                } else {
                    self.argument_or_next(by)?.own()?
                };
                return Ok(Condition::UsedBy(ways.clone(), fits));
            }
            (Meaning::About(aspect), []) => about(*aspect, self.word()?.own()?),
            (Meaning::Uses { ways, only, on }, arguments) => {
                let fits = match on {
                    On::Class => self.argument_or_next(step)?.own()?.owner(),
                    On::Packages => packages(arguments)?.owner(),
                    On::Use => self.argument_or_next(step)?.own()?,
                };
                let uses = |test: Test| Test::Uses(ways.clone(), Box::new(test));
                if *only { uses(fits.negated()).negated() } else { uses(fits) }
            }
            (meaning, arguments) => with_arguments(meaning, arguments)?.ok_or_else(|| unknown(step))?,
        };
        Ok(Condition::Own(if is_negated { test.negated() } else { test }))
    }
}

impl Condition {
    pub fn own(self) -> Read<Test> {
        match self {
            Self::Own(test) => Ok(test),
            Self::UsedBy(..) => Err("it joins who may use a class with another condition".into()),
        }
    }
}

pub fn unknown(step: &Step<'_>) -> String {
    match step.arguments.iter().flat_map(Value::items).find(|it| matches!(it, Value::Custom | Value::Lambda(_))) {
        Some(value) => unreadable(&value),
        None => format!("archhook does not know `{}`", step.name),
    }
}

pub fn unreadable(value: &Value<'_>) -> String {
    match value {
        Value::Custom | Value::Lambda(_) | Value::Type(_) => "a part of it is code of the project's own".into(),
        _ => "a part of it is worked out when the test runs".into(),
    }
}

fn with_arguments(meaning: &Meaning, arguments: &[Value<'_>]) -> Read<Option<Test>> {
    let all = || arguments.iter().flat_map(Value::items).map(|it| class(&it)).collect::<Read<Vec<Test>>>();
    let text = |how: How, value: &Value<'_>| {
        let text = value.text().ok_or_else(|| unreadable(value))?;
        Text::new(how, text).ok_or_else(|| format!("archhook cannot read the regular expression `{text}`"))
    };
    Ok(Some(match (meaning, arguments) {
        (Meaning::Is(test), []) => test.clone(),
        (Meaning::Same, [one]) => class(one)?,
        (Meaning::Not, [one]) => class(one)?.negated(),
        (Meaning::All, _) => Test::All(all()?),
        (Meaning::Any, _) => Test::Any(all()?),
        (Meaning::Package, _) => packages(arguments)?,
        (Meaning::OutsidePackage, _) => packages(arguments)?.negated(),
        (Meaning::Name(how), [one]) => Test::Name(text(*how, one)?),
        (Meaning::SimpleName(how), [one]) => Test::SimpleName(text(*how, one)?),
        (Meaning::Modifier, [Value::Chain(steps)]) => Test::Modifier(steps[0].name.to_lowercase()),
        (Meaning::Parameters, _) => Test::Parameters(names(arguments)?),
        (Meaning::AssignableFrom, [Value::Class(name) | Value::Text(name)]) => Test::AssignableFrom(name.clone()),
        (Meaning::About(aspect), _) => about(*aspect, Test::Any(all()?)),
        (Meaning::Has(subject), [one]) => Test::Has(*subject, Box::new(class(one)?)),
        (Meaning::Reaches(ways), [owner, rest @ ..]) => {
            let (mut parts, mut rest) = (vec![class(owner)?.owner()], names(rest)?);
            if !ways.contains(&Way::Creates) && !rest.is_empty() {
                parts.push(Test::Name(Text::equals(&rest.remove(0))));
            }
            parts.extend(
                ways.iter().any(|way| matches!(way, Way::Calls | Way::Creates)).then_some(Test::Parameters(rest)),
            );
            Test::Uses(ways.clone(), Box::new(Test::All(parts)))
        }
        _ => return Ok(None),
    }))
}

fn about(aspect: Aspect, test: Test) -> Test {
    let wrap = match aspect {
        Aspect::Itself => return test,
        Aspect::Annotated => Test::Annotated,
        Aspect::MetaAnnotated => Test::MetaAnnotated,
        Aspect::Implements => Test::Implements,
        Aspect::AssignableTo => Test::AssignableTo,
        Aspect::BelongsTo => Test::BelongsTo,
        Aspect::Owner => Test::Owner,
        Aspect::Origin => Test::Origin,
        Aspect::RawType => Test::RawType,
        Aspect::Throws => Test::Throws,
    };
    wrap(Box::new(test))
}

fn condition(value: &Value<'_>) -> Read<Condition> {
    let mut steps = Steps(value.steps().ok_or_else(|| unreadable(value))?);
    let mut all = steps.word()?;
    while let Ok(step) = steps.next() {
        all = match (step.name.as_str(), &step.arguments[..]) {
            ("as" | "forSubtype" | "describeEventsBy", _) => all,
            ("and", [other]) => Condition::Own(Test::All(vec![all.own()?, class(other)?])),
            ("or", [other]) => Condition::Own(Test::Any(vec![all.own()?, class(other)?])),
            ("negate", []) => Condition::Own(all.own()?.negated()),
            _ => return Err(unknown(step)),
        };
    }
    Ok(all)
}

/// A class, the name of one, or a predicate.
pub fn class(value: &Value<'_>) -> Read<Test> {
    match value {
        Value::Class(name) | Value::Text(name) => Ok(Test::Name(Text::equals(name))),
        _ => condition(value)?.own(),
    }
}

/// Of classes, or as they are given.
pub fn names(arguments: &[Value<'_>]) -> Read<Vec<String>> {
    let name = |value: Value<'_>| match value {
        Value::Class(name) | Value::Text(name) => Ok(name),
        other => Err(unreadable(&other)),
    };
    arguments.iter().flat_map(Value::items).map(name).collect()
}

pub fn pattern(text: String) -> Read<Packages> {
    let fault = format!("archhook cannot read the pattern `{text}`");
    Some(Packages::from(text)).filter(Packages::is_valid).ok_or(fault)
}

/// Patterns, or one predicate.
pub fn packages(arguments: &[Value<'_>]) -> Read<Test> {
    match arguments {
        [predicate @ Value::Chain(_)] => class(predicate),
        _ => names(arguments)?
            .into_iter()
            .map(|text| pattern(text).map(Test::Package))
            .collect::<Read<_>>()
            .map(Test::Any),
    }
}

/// The arguments of `ignoreDependency`, as a question about a use.
pub fn dependency(step: &Step<'_>) -> Read<Test> {
    let [origin, target] = &step.arguments[..] else { return Err(unknown(step)) };
    Ok(Test::All(vec![class(origin)?.origin(), class(target)?.owner()]))
}
