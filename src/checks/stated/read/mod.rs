//! Finds the rules that a project's tests check, by reading the tests as JUnit would run them.

mod calls;
mod machine;
mod names;
mod value;

use std::cell::OnceCell;
use std::collections::BTreeSet;

pub use self::machine::Machine;
use self::machine::{Checked, step};
use self::names::{Holder, only};
pub use self::value::{Frame, Step, Value, spaced};
use crate::build::is_test;
use crate::source::compiled::{Ty, World};
use crate::source::index::FileId;
use crate::source::script::{Function, Mark, Script};
use crate::source::summary::TypeKind;

const TESTS: [&str; 5] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "ArchTest"];
const SETUPS: [&str; 4] = ["BeforeAll", "BeforeClass", "BeforeEach", "Before"];
const DEEPEST_SUITE: usize = 8;

/// Each file is parsed when it is first needed.
pub struct Scripts<'s> {
    world: &'s World<'s>,
    read: Vec<OnceCell<Script>>,
}

impl<'s> Scripts<'s> {
    pub fn new(world: &'s World<'s>) -> Self {
        Self { world, read: world.index.files().iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn of(&self, file: FileId) -> &Script {
        self.read[file].get_or_init(|| Script::read(self.world.path(file), &self.world.text(file)))
    }

    /// Those that have been needed.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.read.len()).filter(|file| self.read[*file].get().is_some())
    }
}

/// A rule, as a test checks it.
#[derive(Clone)]
pub struct Found<'s> {
    pub rule: Value<'s>,
    pub classes: Value<'s>,
    /// Where it is written.
    pub file: FileId,
    pub line: u32,
    pub name: String,
    /// The file of the class that runs it, whose classpath counts.
    pub runner: FileId,
    pub doubt: Option<&'static str>,
}

/// With the classes of libraries that the tests name.
pub fn find<'s>(world: &'s World<'s>, scripts: &'s Scripts<'s>) -> (Vec<Found<'s>>, BTreeSet<String>) {
    let (mut found, mut classes) = (Vec::new(), BTreeSet::new());
    for file in candidates(world) {
        let types = world.index.summary(file).types.iter().enumerate();
        let runs = types.filter(|(_, it)| it.kind == TypeKind::Class && !it.modifiers.has("abstract"));
        for ty in runs.map(|(at, _)| world.own(file, at)) {
            let mut run =
                Run { machine: Machine::new(world, scripts, Some(ty.clone())), runner: file, found: Vec::new() };
            run.test_class(&ty);
            found.extend(run.found.into_iter().flat_map(parts));
            classes.extend(run.machine.classes);
        }
    }
    (found, classes)
}

/// The rules of a `CompositeArchRule`, or else the one.
fn parts(found: Found<'_>) -> Vec<Found<'_>> {
    let Some(steps) = found.rule.steps().filter(|steps| steps[0].name == "of") else { return vec![found] };
    let (rules, remarks): (Vec<_>, Vec<_>) =
        steps.iter().cloned().partition(|step| ["of", "and"].contains(&&*step.name));
    let all = rules.iter().flat_map(|step| step.arguments.iter().flat_map(Value::items));
    all.map(|rule| Found {
        rule: rule.steps().map_or(Value::Unknown, |own| Value::Chain([own, &remarks].concat())),
        ..found.clone()
    })
    .collect()
}

/// The tests that use one of the tools, and those that use one of these.
fn candidates(world: &World<'_>) -> BTreeSet<FileId> {
    let index = world.index;
    let direct =
        (0..index.files().len()).filter(|file| index.files()[*file].head.may_state_rules && is_test(world.path(*file)));
    let direct: Vec<FileId> = direct.filter(|file| !index.summary(*file).words.has("SpringBootApplication")).collect();
    let users =
        direct.iter().flat_map(|file| index.users_of(index.summary(*file))).filter(|file| is_test(world.path(*file)));
    users.chain(direct.iter().copied()).collect()
}

fn has(marks: &[Mark], names: &[&str]) -> bool {
    marks.iter().any(|mark| names.contains(&&*mark.name))
}

fn switched_off(marks: &[Mark]) -> Option<&'static str> {
    let may_skip = |mark: &Mark| mark.name.starts_with("Disabled") || mark.name.starts_with("Enabled");
    if has(marks, &["Disabled", "Ignore", "ArchIgnore"]) {
        Some("it is disabled")
    } else {
        marks.iter().any(may_skip).then_some(machine::CONDITIONAL)
    }
}

struct Run<'s> {
    machine: Machine<'s>,
    runner: FileId,
    found: Vec<Found<'s>>,
}

impl<'s> Run<'s> {
    fn test_class(&mut self, ty: &Ty) {
        let world = self.machine.world;
        let outer = std::iter::successors(Some(ty.name.as_str()), |name| Some(name.rsplit_once('$')?.0)).skip(1);
        let outer: Vec<Holder<'s>> =
            outer.flat_map(|name| self.machine.holders(&world.named(name, Some(self.runner)))).collect();
        let own = self.machine.holders(ty);
        let Some((_, class)) = own.first() else { return };
        let doubt = own.iter().take(1).chain(&outer).find_map(|it| self.switched_off(*it, &it.1.marks));
        let is_run = outer.is_empty() || has(&class.marks, &["Nested", "AnalyzeClasses"]);
        if !is_run {
            return;
        }
        for (file, holder) in own.iter().chain(&outer).rev() {
            for setup in holder.functions.iter().filter(|it| has(&it.marks, &SETUPS)) {
                self.machine.call((*file, &holder.name, setup), Vec::new());
            }
        }
        let doubt = doubt.or(self.machine.doubt);
        let analyzed = own.iter().find_map(|holder| self.analyzed(*holder, ty, 0));
        self.tests(&own, analyzed.as_ref(), doubt, 0);
    }

    /// Also through an annotation of the project's.
    fn switched_off(&self, (file, holder): Holder<'s>, marks: &[Mark]) -> Option<&'static str> {
        let own = marks
            .iter()
            .flat_map(|mark| self.machine.holders(&self.machine.world.resolve(file, &holder.name, &mark.name)));
        switched_off(marks).or_else(|| own.into_iter().find_map(|(_, annotation)| switched_off(&annotation.marks)))
    }

    /// What `@AnalyzeClasses` imports, also through an annotation of the project's, as the importer's calls.
    fn analyzed(&mut self, (file, holder): Holder<'s>, test: &Ty, depth: usize) -> Option<Value<'s>> {
        let mut frame = Frame { file, scope: &holder.name, variables: Vec::new() };
        let Some(mark) = holder.marks.iter().find(|mark| mark.name == "AnalyzeClasses") else {
            let marks = holder
                .marks
                .iter()
                .filter(|_| depth == 0)
                .map(|it| self.machine.world.resolve(file, &holder.name, &it.name));
            let holders: Vec<_> = marks.filter_map(|ty| self.machine.holders(&ty).first().copied()).collect();
            return holders.into_iter().find_map(|holder| self.analyzed(holder, test, depth + 1));
        };
        let mut steps = vec![step("ClassFileImporter", Vec::new(), &frame, mark.line)];
        for (key, value) in mark.arguments.iter().filter(|(key, _)| key != "cacheMode") {
            let name = match key.as_str() {
                "packages" => "importPackages",
                "packagesOf" => "importPackagesOf",
                "importOptions" => "withImportOption",
                other => other,
            };
            steps.push(step(name, vec![self.machine.evaluate(value, &mut frame)], &frame, mark.line));
        }
        if steps.iter().all(|step| !step.name.starts_with("import")) {
            steps.push(step("importPackagesOf", vec![Value::Class(test.name.clone())], &frame, mark.line));
        }
        Some(Value::Chain(steps))
    }

    /// The first of `holders` is the class itself. Inside a suite, only `@ArchTest` counts.
    fn tests(
        &mut self,
        holders: &[Holder<'s>],
        analyzed: Option<&Value<'s>>,
        doubt: Option<&'static str>,
        depth: usize,
    ) {
        let mut seen = BTreeSet::new();
        for (file, holder) in holders {
            let name = |member: &str| format!("{}.{member}", holder.name.trim_end_matches(".Companion"));
            for field in holder.fields.iter().filter(|it| has(&it.marks, &["ArchTest"])) {
                let (Some(classes), doubt) = (analyzed, doubt.or(switched_off(&field.marks))) else { continue };
                let rule =
                    self.machine.name(&field.name, &Frame { file: *file, scope: &holder.name, variables: Vec::new() });
                match rule.steps().filter(|steps| steps[0].name == "in").map(|steps| &steps[0].arguments[..]) {
                    Some([Value::Class(suite)]) if depth < DEEPEST_SUITE => {
                        let inner = self.machine.holders(&self.machine.world.named(suite, Some(*file)));
                        self.tests(
                            &inner,
                            analyzed,
                            doubt.or(inner.first().and_then(|it| switched_off(&it.1.marks))),
                            depth + 1,
                        );
                    }
                    _ => self.found.push(Found {
                        rule,
                        classes: classes.clone(),
                        file: *file,
                        line: field.line,
                        name: name(&field.name),
                        runner: self.runner,
                        doubt,
                    }),
                }
            }
            for function in holder.functions.iter().filter(|it| seen.insert(&it.name) && has(&it.marks, &TESTS)) {
                let is_arch_test = has(&function.marks, &["ArchTest"]);
                if if is_arch_test { analyzed.is_none() } else { depth > 0 } {
                    continue;
                }
                let given = if is_arch_test {
                    analyzed.into_iter().cloned().collect()
                } else {
                    self.arguments((*file, holder), function)
                };
                // JUnit makes a new instance for each test.
                let fields = self.machine.fields.clone();
                for argument in given {
                    (self.machine.doubt, self.machine.line) = (None, function.marks[0].line);
                    self.machine.call((*file, &holder.name, function), vec![argument]);
                }
                self.machine.fields = fields;
                let expects_failure = function.marks.iter().any(|mark| mark.argument("expected").is_some());
                let doubt = doubt
                    .or(self.switched_off((*file, holder), &function.marks))
                    .or(expects_failure.then_some(machine::CONDITIONAL));
                self.take(*file, function, &name(&function.name), doubt);
            }
        }
    }

    /// One for each run of the test.
    fn arguments(&mut self, (file, holder): Holder<'s>, function: &'s Function) -> Vec<Value<'s>> {
        let mut frame = Frame { file, scope: &holder.name, variables: Vec::new() };
        let Some(source) = function.marks.iter().find(|mark| mark.name.ends_with("Source")) else {
            return vec![Value::Unknown];
        };
        let given = source.arguments.first().map(|(_, value)| self.machine.evaluate(value, &mut frame));
        let values = match source.name.as_str() {
            "ValueSource" => given,
            "MethodSource" if function.parameters.len() == 1 => {
                let name = given.as_ref().map_or(Some(&*function.name), Value::text).unwrap_or_default();
                only(&self.machine.bare_functions(name, 0, &frame)).map(|source| self.machine.call(source, Vec::new()))
            }
            _ => None,
        };
        values.unwrap_or(Value::Unknown).items()
    }

    fn take(&mut self, file: FileId, function: &Function, name: &str, doubt: Option<&'static str>) {
        for Checked { rule, classes, line, doubt: own } in std::mem::take(&mut self.machine.checked) {
            // Where the rule is built in the test itself, that line says more than the one that checks it.
            let start = rule
                .steps()
                .map(|steps| &steps[0])
                .filter(|it| it.file == file && (function.marks[0].line..=line).contains(&it.line));
            let line = start.map_or(line, |step| step.line);
            self.found.push(Found {
                rule,
                classes,
                file,
                line,
                name: name.to_owned(),
                runner: self.runner,
                doubt: doubt.or(own),
            });
        }
    }
}
