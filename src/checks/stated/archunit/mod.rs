//! From the calls that a test makes into ArchUnit to a rule that can be judged.

mod imports;
mod layers;
mod settings;
mod vocabulary;
mod words;

use std::rc::Rc;

pub use self::settings::{FILES, Settings};
use self::vocabulary::{Meaning, VOCABULARY};
pub use self::words::class as predicate;
use self::words::{Condition, Read, Steps, unknown, unreadable};
use super::Ground;
use super::read::{Found, Step, Value, spaced};
use super::rule::{Body, Clause, Rule, Slices, Source, Subject, Test};
use crate::source::compiled::World;

/// These may stand anywhere, and change no verdict.
const REMARKS: [&str; 4] = ["because", "as", "allowEmptyShould", "namingSlices"];

pub fn rule(world: &World<'_>, ground: &Ground<'_>, found: &Found<'_>) -> Rule {
    let (steps, is_frozen) = thawed(found.rule.steps().unwrap_or_default());
    let remark = |name: &str| {
        steps.iter().rfind(|step| step.name == name).and_then(|step| step.arguments.first()?.text().map(str::to_owned))
    };
    let text = if steps.is_empty() {
        "a rule that is worked out when the test runs".into()
    } else {
        Value::Chain(steps.clone()).words(0)
    };
    let body = || {
        let (runner, words) = (world.path(found.runner), &world.index.summary(found.runner).words);
        if !ground.runs(runner) {
            return Err("Surefire does not run a class of that name".into());
        }
        let settings = ground.settings_of(runner);
        let settings = if words.has("ArchConfiguration") { settings.doubted() } else { settings };
        let mut body = body(&steps, &found.rule, &settings)?;
        body.scope = imports::scope(&found.classes, &ground.classpath_of(world.path(found.runner)))?;
        if !settings.resolves && body.clauses.iter().any(|it| it.that.needs_classpath() || it.fault.needs_classpath()) {
            return Err("its settings may keep ArchUnit from following supertypes".into());
        }
        if is_frozen && body.cycles.is_some() {
            return Err("its cycles are frozen".into());
        }
        let frozen = is_frozen.then(|| settings.frozen(&steps, ground)).transpose()?;
        Ok(Body { frozen, release: ground.archunit, ignored: settings.ignored, ..body })
    };
    Rule {
        source: Source::Archunit,
        path: world.path(found.file).to_owned(),
        line: found.line,
        name: found.name.clone(),
        text,
        because: remark("because").or_else(|| remark("as")),
        body: found.doubt.map_or_else(body, |doubt| Err(doubt.into())),
    }
}

/// The steps without the `freeze` around them, and whether there was one.
fn thawed<'s>(steps: &[Rc<Step<'s>>]) -> (Vec<Rc<Step<'s>>>, bool) {
    let inner = steps.first().filter(|first| first.name == "freeze").and_then(|first| first.arguments.first()?.steps());
    inner.map_or_else(|| (steps.to_vec(), false), |inner| ([inner, &steps[1..]].concat(), true))
}

fn body(all: &[Rc<Step<'_>>], whole: &Value<'_>, settings: &Settings) -> Read<Body> {
    let kept: Vec<_> =
        all.iter().filter(|step| !REMARKS.contains(&&*step.name) && step.name != "priority").cloned().collect();
    let mut steps = Steps(&kept);
    let first = steps.next().map_err(|_| unreadable(whole))?;
    let may_be_empty = all
        .iter()
        .rfind(|step| step.name == "allowEmptyShould")
        .map(|it| !matches!(it.arguments[..], [Value::Bool(false)]));
    let mut body = Body::default();
    match first.name.as_str() {
        "slices" => return slices(steps),
        "layeredArchitecture" | "onionArchitecture" => {
            body.clauses = layers::clauses(steps, first.name.starts_with("onion"))?;
        }
        name => body.clauses = VOCABULARY.rules.get(name).map_or_else(|| clauses(first, steps), of_library)?,
    }
    let is_layered = first.name.ends_with("Architecture");
    for clause in &mut body.clauses {
        clause.needs_subject &= !may_be_empty.unwrap_or(!settings.fails_on_empty && !is_layered);
    }
    if body.clauses.iter().any(|clause| clause.that.can_prove(true) && clause.fault.can_prove(true)) {
        Ok(body)
    } else {
        Err("only bytecode shows that a class lacks a dependency or a member".into())
    }
}

fn of_library((subject, word): &(Subject, String)) -> Read<Vec<Clause>> {
    let Some((Meaning::Is(fault), _)) = VOCABULARY.meaning(word) else {
        return Err(format!("archhook does not know `{word}`"));
    };
    Ok(vec![Clause {
        subject: *subject,
        that: Test::default(),
        fault: fault.clone(),
        needs_subject: false,
        says: String::new(),
    }])
}

/// Both `that` and `should` join from the left: `a.or().b.and().c` is `(a or b) and c`.
fn clauses(first: &Step<'_>, mut steps: Steps<'_, '_>) -> Read<Vec<Clause>> {
    let name = spaced(&first.name);
    let (name, is_negated) =
        name.strip_prefix("no ").map_or((name.trim_start_matches("the "), false), |rest| (rest, true));
    let (subject, mut that) = match (name, &first.arguments[..]) {
        ("class", [class]) => (Subject::Classes, words::class(class)?),
        _ => (*VOCABULARY.subjects.get(name).ok_or_else(|| unknown(first))?, Test::default()),
    };
    while ["that", "and", "or"].contains(&steps.peek()) {
        let step = steps.next()?;
        let next = steps.argument_or_next(step)?.own()?;
        that = if step.name == "or" { Test::Any(vec![that, next]) } else { Test::All(vec![that, next]) };
    }
    let (mut should, mut clauses) = (Test::default(), Vec::new());
    let is_all = !is_negated && steps.0.iter().all(|step| step.name != "orShould") && subject == Subject::Classes;
    while let Ok(step) = steps.next() {
        if !["should", "andShould", "orShould"].contains(&&*step.name) {
            return Err(unknown(step));
        }
        match steps.argument_or_next(step)? {
            // It is the user that gains the dependency, so the clause is about that.
            Condition::UsedBy(ways, fits) if is_all => {
                let target = Test::All(vec![that.clone(), Test::Imported]).owner();
                let reaches = if ways.is_empty() { Test::default() } else { Test::ToDeclared };
                let fault = Test::Uses(ways, Box::new(Test::All(vec![target, Test::ToAnother, reaches])));
                clauses.push(Clause {
                    subject,
                    that: fits.negated(),
                    fault,
                    needs_subject: false,
                    says: String::new(),
                });
            }
            next if step.name == "orShould" => should = Test::Any(vec![should, next.own()?]),
            next => should = Test::All(vec![should, next.own()?]),
        }
    }
    let fault = if is_negated { should } else { should.negated() };
    clauses.push(Clause { subject, that, fault, needs_subject: true, says: String::new() });
    Ok(clauses)
}

fn slices(mut steps: Steps<'_, '_>) -> Read<Body> {
    let (mut pattern, mut ignored, mut demand) = (None, Vec::new(), "");
    while let Ok(step) = steps.next() {
        match step.name.as_str() {
            "matching" => pattern = words::names(&step.arguments)?.pop().map(words::pattern).transpose()?,
            "should" if step.arguments.is_empty() => {}
            "beFreeOfCycles" | "notDependOnEachOther" => demand = &step.name,
            "ignoreDependency" => ignored.push(words::dependency(step)?),
            _ => return Err(unknown(step)),
        }
    }
    let (pattern, ignored) = (pattern.filter(|_| !demand.is_empty()).ok_or("it ends too soon")?, Test::Any(ignored));
    if demand == "beFreeOfCycles" {
        return Ok(Body { cycles: Some(Slices { pattern, ignored }), ..Body::default() });
    }
    let fault = Test::All(vec![Test::Crosses(pattern), Test::Imported.owner(), ignored.negated()]).depends();
    let clause =
        Clause { subject: Subject::Classes, that: Test::default(), fault, needs_subject: false, says: String::new() };
    Ok(Body { clauses: vec![clause], ..Body::default() })
}
