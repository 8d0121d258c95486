//! The modules of an application, from its annotations and its settings.

use std::collections::BTreeMap;

use super::{Demand, Interface, Module, Modules};
use crate::build::is_test;
use crate::checks::stated::read::{Found, Frame, Machine, Scripts, Value};
use crate::checks::stated::rule::{Body, Rule, Scope, Source, Test};
use crate::checks::stated::{Ground, archunit};
use crate::source::compiled::World;
use crate::source::index::FileId;
use crate::source::packages;
use crate::source::script::{Expr, Mark, Type};
use crate::source::summary::{TypeKind, simple_name};
use crate::workspace::{RULES_FILE, path};

const APPLICATIONS: [&str; 3] = ["Modulith", "Modulithic", "SpringBootApplication"];
const STARTERS: [&str; 3] = ["spring-modulith-starter-core", "spring-modulith-core", "spring-modulith-starter-test"];
/// This many files may break modules that a team does follow.
const MOST_SLIPS: usize = 3;
/// How the headings of the copy start that `init` wrote in the first release.
pub const COPY_HEADING: &str = "# Spring Modulith:";

/// An annotation in the main sources, with the type that it is on; a package's has an empty name.
#[derive(Clone, Copy)]
struct Marked<'s> {
    file: FileId,
    on: &'s Type,
    mark: &'s Mark,
}

struct Reader<'s> {
    world: &'s World<'s>,
    ground: &'s Ground<'s>,
    machine: Machine<'s>,
    marks: Vec<Marked<'s>>,
}

/// `verified` are the verifications that tests make.
pub fn rules<'s>(
    world: &'s World<'s>,
    scripts: &'s Scripts<'s>,
    ground: &'s Ground<'s>,
    verified: &[Found<'s>],
) -> Vec<Rule> {
    if verified.is_empty() && !ground.names("modulith") {
        return Vec::new();
    }
    let is_main = |file: &FileId| world.index.files()[*file].head.may_state_rules && !is_test(world.path(*file));
    let mut marks = Vec::new();
    for file in (0..world.index.files().len()).filter(is_main) {
        marks.extend(
            scripts.of(file).types.iter().flat_map(|on| on.marks.iter().map(move |mark| Marked { file, on, mark })),
        );
    }
    let mut reader = Reader { world, ground, machine: Machine::new(world, scripts, None), marks };
    let mut applications: Vec<Marked<'s>> = APPLICATIONS.iter().flat_map(|name| reader.called(name)).collect();
    applications.sort_by_key(|it| it.file);
    applications.dedup_by_key(|it| it.file);
    applications.into_iter().flat_map(|application| reader.application(application, verified)).collect()
}

impl<'s> Reader<'s> {
    fn called(&self, name: &str) -> Vec<Marked<'s>> {
        self.marks.iter().copied().filter(|it| it.mark.name == name).collect()
    }

    fn package(&self, marked: Marked<'s>) -> &'s str {
        &self.world.index.summary(marked.file).package
    }

    /// `Err` if the argument is there and cannot be read.
    fn texts(&mut self, marked: Marked<'s>, key: &str) -> Result<Option<Vec<String>>, String> {
        let Some(given) = marked.mark.argument(key) else { return Ok(None) };
        let value = self
            .machine
            .evaluate(given, &mut Frame { file: marked.file, scope: &marked.on.name, variables: Vec::new() });
        let texts: Option<Vec<String>> = value.items().iter().map(|it| it.text().map(str::to_owned)).collect();
        texts.map(Some).ok_or_else(|| format!("archhook cannot read `{key}` in {}", self.world.path(marked.file)))
    }

    fn application(&mut self, application: Marked<'s>, verified: &[Found<'s>]) -> Vec<Rule> {
        let (world, root) = (self.world, self.package(application));
        let is_its = |found: &&Found<'s>| match found.rule.steps().and_then(|steps| steps[0].arguments.first()) {
            Some(Value::Class(class)) => world.named(class, Some(found.runner)).file() == Some(application.file),
            Some(Value::Text(package)) => package == root,
            _ => false,
        };
        let test = verified.iter().filter(is_its).min_by_key(|found| found.doubt.is_some());
        let (path, line) = test.map_or((application.file, application.mark.line), |test| (test.file, test.line));
        let name = test.map_or("Spring Modulith".to_owned(), |test| test.name.clone());
        let rule = |(file, line): (FileId, u32), text: String, body| Rule {
            source: Source::Modulith,
            path: world.path(file).to_owned(),
            line,
            name: name.clone(),
            text,
            because: None,
            body,
        };
        let (modules, scope) = match self.modules(application, test) {
            Ok(read) => read,
            Err(why) => {
                return vec![rule((path, line), format!("the modules of {root} keep to their boundaries"), Err(why))];
            }
        };
        let release = self.ground.archunit.max((1, 1));
        let body = |demand| {
            Ok(Body {
                scope: scope.clone(),
                modules: Some(Modules { demand, ..modules.clone() }),
                release,
                ..Body::default()
            })
        };
        let mut rules = vec![
            rule(
                (path, line),
                format!("the modules of {root} use only each other's top packages and named interfaces"),
                body(Demand::Internals),
            ),
            rule((path, line), format!("the modules of {root} form no cycle"), body(Demand::NoCycles)),
        ];
        for marked in self.called("ApplicationModule") {
            let Some(Module { package, id, allowed: Some(allowed), .. }) =
                modules.modules.iter().find(|it| it.package == self.package(marked))
            else {
                continue;
            };
            let text = format!("the module {id} has the allowedDependencies [{}]", allowed.join(", "));
            rules.push(Rule {
                name: "allowedDependencies".into(),
                ..rule((marked.file, marked.mark.line), text, body(Demand::Allowed(package.clone())))
            });
        }
        rules
    }

    fn modules(&mut self, application: Marked<'s>, test: Option<&Found<'s>>) -> Result<(Modules, Scope), String> {
        let (world, ground) = (self.world, self.ground);
        let is_declared = self
            .marks
            .iter()
            .any(|it| ["ApplicationModule", "NamedInterface", "Modulith", "Modulithic"].contains(&&*it.mark.name));
        match test {
            Some(Found { doubt: Some(doubt), .. }) => return Err((*doubt).to_owned()),
            None if !is_declared && !STARTERS.iter().any(|it| ground.names(it)) => {
                return Err("no test verifies them, and no annotation declares one".into());
            }
            None if ground.read(RULES_FILE).is_some_and(|it| it.contains(COPY_HEADING)) => {
                return Err(format!("no test verifies them, and {RULES_FILE} holds a copy"));
            }
            None if !is_declared && self.is_widely_broken(self.package(application)) => {
                return Err(
                    "no test verifies them, no annotation declares one, and much of the code ignores them".into()
                );
            }
            _ => {}
        }
        let mut roots = vec![self.package(application).to_owned()];
        roots.extend(self.texts(application, "additionalPackages")?.unwrap_or_default());
        let shared = self.texts(application, "sharedModules")?.unwrap_or_default();
        let classpath = ground.classpath_of(world.path(test.map_or(application.file, |test| test.runner)));
        let release = ground.release_of("modulith");
        let mut modules = Modules {
            takes_children: self.takes_children(&classpath.module)?,
            checks_roots: release.is_some_and(|release| release >= (1, 2)),
            modules: Vec::new(),
            demand: Demand::Internals,
            roots,
            shared,
        };
        modules.modules = self.declared(&modules, release.is_some_and(|release| release < (1, 3)))?;
        self.add_interfaces(&mut modules, release.is_none_or(|release| release >= (2, 0)))?;

        let mut tests =
            vec![Test::Any(modules.roots.iter().map(|root| Test::Package(format!("{root}..").into())).collect())];
        for ignored in test.and_then(|test| test.rule.steps()).map_or(&[][..], |steps| &steps[0].arguments[1..]) {
            tests.push(archunit::predicate(ignored)?.negated());
        }
        let folders = classpath.needed.iter().chain([&classpath.module]).map(|module| path::join(module, "src/main"));
        Ok((modules, Scope { folders: folders.collect(), test: Test::All(tests) }))
    }

    /// A starter may be there for its events alone. Then many of the files that use another module reach into it.
    fn is_widely_broken(&self, root: &str) -> bool {
        let (index, mut crossing, mut reaching_in) = (self.world.index, 0, 0);
        for summary in index.files().iter().filter(|file| !is_test(&file.path)).map(|file| file.summary()) {
            let Some(own) = packages::child_toward(&summary.package, root) else { continue };
            let packages = summary.imports.iter().filter_map(|it| Some(&it.name[..index.declaring(&it.name)?.1]));
            let is_internal =
                |used: &str| packages::child_toward(used, root).filter(|it| *it != own).map(|top| top != used);
            let most = packages.filter_map(is_internal).max();
            crossing += usize::from(most.is_some());
            reaching_in += usize::from(most == Some(true));
        }
        reaching_in > MOST_SLIPS && reaching_in * 5 > crossing
    }

    fn takes_children(&self, module: &str) -> Result<bool, String> {
        const SETTINGS: [&str; 4] =
            ["application.properties", "application.yml", "application.yaml", "META-INF/spring.factories"];
        let files = ["main", "test"]
            .iter()
            .flat_map(|set| SETTINGS.map(|name| path::join(module, &format!("src/{set}/resources/{name}"))));
        let text: String = files.filter_map(|file| self.ground.read(&file)).map(|text| text + "\n").collect();
        let is_about_it = |line: &&str| {
            let line = line.to_lowercase().replace('-', "");
            !line.trim_start().starts_with('#')
                && (line.contains("detectionstrategy") || line.contains("applicationmodulesourcefactory"))
        };
        match text.lines().rfind(is_about_it) {
            Some(line) if line.contains("explicitly-annotated") => Ok(false),
            Some(line) if !line.contains("direct-sub-packages") => {
                Err("code of the project's own finds the modules".into())
            }
            _ => Ok(true),
        }
    }

    /// Before 1.3, no module lies inside another.
    fn declared(&mut self, all: &Modules, is_flat: bool) -> Result<Vec<Module>, String> {
        if self.ground.names("jmolecules") && !all.takes_children {
            return Err("jMolecules may declare modules too".into());
        }
        let mut found = BTreeMap::new();
        for marked in self.called("ApplicationModule") {
            let package = self.package(marked);
            let Some(root) = all.roots.iter().find(|root| packages::child_toward(package, root).is_some()) else {
                continue;
            };
            if self.is_annotation(marked) {
                return Err("an annotation of the project's own declares modules".into());
            }
            if is_flat && all.takes_children && packages::child_toward(package, root) != Some(package) {
                continue;
            }
            let id = self
                .texts(marked, "id")?
                .and_then(|mut it| it.pop())
                .unwrap_or_else(|| package[root.len() + 1..].to_owned());
            let is_open =
                matches!(marked.mark.argument("type"), Some(Expr::Name(word) | Expr::Field(_, word)) if word == "OPEN");
            // Before 1.1, an empty list was the default, and allowed everything.
            let is_early = self.ground.release_of("modulith").is_some_and(|release| release < (1, 1));
            let allowed =
                self.texts(marked, "allowedDependencies")?.filter(|allowed| !(is_early && allowed.is_empty()));
            found.insert(package, Module { package: package.to_owned(), id, is_open, allowed, interfaces: Vec::new() });
        }
        Ok(found.into_values().collect())
    }

    fn is_annotation(&self, marked: Marked<'s>) -> bool {
        self.world
            .index
            .summary(marked.file)
            .types
            .iter()
            .any(|it| it.name == marked.on.name && it.kind == TypeKind::Annotation)
    }

    fn add_interfaces(&mut self, all: &mut Modules, may_propagate: bool) -> Result<(), String> {
        for marked in self.called("NamedInterface") {
            if self.is_annotation(marked) {
                return Err("an annotation of the project's own declares named interfaces".into());
            }
            let package = self.package(marked);
            let Some(module) = all.holding(package) else { continue };
            let names = self.texts(marked, "value").and_then(|value| Ok(value.or(self.texts(marked, "name")?)));
            let names =
                names.map(|given| given.unwrap_or_else(|| vec![simple_name(package).to_owned()])).unwrap_or_default();
            let is_on_package = marked.on.name.is_empty() || marked.on.marks.iter().any(|it| it.name == "PackageInfo");
            let interface = Interface {
                names,
                propagates: may_propagate
                    && !is_on_package
                    && !matches!(marked.mark.argument("propagate"), Some(Expr::Bool(false))),
                marked: if is_on_package {
                    package.to_owned()
                } else {
                    format!("{package}.{}", marked.on.name.replace('.', "$"))
                },
            };
            let at = all.modules.binary_search_by(|it| it.package.cmp(&module.package)).unwrap_or_else(|at| {
                all.modules.insert(at, module);
                at
            });
            all.modules[at].interfaces.push(interface);
        }
        Ok(())
    }
}
