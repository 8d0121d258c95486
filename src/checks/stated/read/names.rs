//! What a name in a test stands for: a variable, a field or a function of the project, a type, or a word of ArchUnit's.

use super::machine::{Machine, step};
use super::value::{Frame, Value};
use crate::source::compiled::{Known, Ty};
use crate::source::index::{ARCHUNIT, FileId, MODULITH, imported_as};
use crate::source::script::{Function, Type};
use crate::source::summary::simple_name;
use crate::source::{is_capitalized, packages};

/// A type of a script, or the top level of one.
pub type Holder<'s> = (FileId, &'s Type);

/// With its file, and the name of its type.
pub type Callable<'s> = (FileId, &'s str, &'s Function);

pub fn only<'s>(all: &[Callable<'s>]) -> Option<Callable<'s>> {
    all.first().copied().filter(|_| all.len() == 1)
}

pub fn is_tools(name: &str) -> bool {
    name.starts_with(ARCHUNIT) || name.starts_with(MODULITH)
}

fn is_constant(name: &str) -> bool {
    is_capitalized(name) && !name.contains(char::is_lowercase)
}

impl<'s> Machine<'s> {
    /// `ty` and all of the project's above it, each with its companion.
    pub fn holders(&self, ty: &Ty) -> Vec<Holder<'s>> {
        let declared = self.world.lineage(ty).into_iter().filter_map(|ty| self.world.declaration(&ty));
        let with_companion = |(file, declared): (FileId, &crate::source::summary::Type)| {
            let script = self.scripts.of(file);
            [declared.name.clone(), format!("{}.Companion", declared.name)].map(|name| Some((file, script.get(&name)?)))
        };
        declared.flat_map(with_companion).flatten().collect()
    }

    /// Where a bare `name` may be declared, the nearest first.
    fn around(&self, name: &str, frame: &Frame<'s>) -> Vec<Holder<'s>> {
        let (index, summary) = (self.world.index, self.world.index.summary(frame.file));
        let scopes: Vec<&str> = packages::with_parents(frame.scope).collect();
        let mut types: Vec<Ty> =
            scopes.iter().rev().filter_map(|scope| self.world.in_file(frame.file, scope)).collect();
        let is_above =
            |this: &&Ty| types.first().is_some_and(|own| self.world.lineage(this).iter().any(|it| it.name == own.name));
        types.splice(..0, self.this.iter().filter(is_above).cloned().collect::<Vec<_>>());
        let wildcards = summary.imports.iter().filter(|it| it.is_wildcard).map(|it| it.name.as_str());
        let owners: Vec<&str> = imported_as(summary, name)
            .and_then(|full| Some(full.rsplit_once('.')?.0))
            .into_iter()
            .chain(wildcards)
            .collect();
        types.extend(
            owners.iter().map(|owner| self.world.named(owner, Some(frame.file))).filter(|ty| ty.file().is_some()),
        );
        let packages = [summary.package.as_str()].into_iter().chain(owners);
        let files = packages
            .filter_map(|package| index.package(package)?.get(name))
            .flatten()
            .filter(|it| self.world.is_kotlin(**it));
        let top_levels = files.map(|file| (*file, &self.scripts.of(*file).types[0]));
        types.iter().flat_map(|ty| self.holders(ty)).chain(top_levels).collect()
    }

    fn field(&mut self, holders: &[Holder<'s>], name: &str) -> Option<Value<'s>> {
        let find =
            |(file, holder): &Holder<'s>| Some((*file, *holder, holder.fields.iter().find(|it| it.name == name)?));
        let (file, holder, field) = holders.iter().find_map(find)?;
        let key = (file, holder.name.as_str(), field.name.as_str());
        if let Some(known) = self.fields.get(&key) {
            return Some(known.clone());
        }
        // A field that needs itself comes to nothing.
        self.fields.insert(key, Value::Unknown);
        let (mut frame, doubt) = (Frame { file, scope: &holder.name, variables: Vec::new() }, self.doubt.take());
        let value = field.value.as_ref().map_or(Value::Null, |value| self.evaluate(value, &mut frame));
        self.fields.insert(key, value);
        self.initialize((file, holder));
        self.doubt = doubt;
        self.fields.get(&key).cloned()
    }

    /// Runs its initializer blocks, once.
    fn initialize(&mut self, (file, holder): Holder<'s>) {
        if self.fields.insert((file, &holder.name, ""), Value::Null).is_none() {
            self.run(&holder.initializers, &mut Frame { file, scope: &holder.name, variables: Vec::new() });
        }
    }

    pub fn set(&mut self, name: &str, value: Value<'s>, frame: &mut Frame<'s>) {
        if let Some((_, variable)) = frame.variables.iter_mut().rfind(|(known, _)| *known == name) {
            *variable = value;
            return;
        }
        let name = simple_name(name);
        let find = |(file, holder): Holder<'s>| {
            Some((file, &*holder.name, &*holder.fields.iter().find(|it| it.name == name)?.name))
        };
        self.fields.extend(self.around(name, frame).into_iter().find_map(find).map(|key| (key, value)));
    }

    /// Those of the nearest holder that has any. Of several, we cannot tell which is meant.
    pub fn functions(holders: &[Holder<'s>], name: &str, arguments: usize) -> Vec<Callable<'s>> {
        let fitting = |(file, holder): &Holder<'s>| {
            let named = || holder.functions.iter().filter(|it| it.name == name);
            let mut all: Vec<&Function> =
                named().filter(|it| !it.is_variadic && it.parameters.len() == arguments).collect();
            if all.is_empty() {
                all.extend(named().filter(|it| it.is_variadic && it.parameters.len() <= arguments + 1));
            }
            all.into_iter().map(|function| (*file, holder.name.as_str(), function)).collect::<Vec<_>>()
        };
        holders.iter().map(fitting).find(|all| !all.is_empty()).unwrap_or_default()
    }

    pub fn bare_functions(&self, name: &str, arguments: usize, frame: &Frame<'s>) -> Vec<Callable<'s>> {
        Self::functions(&self.around(name, frame), name, arguments)
    }

    /// Whether an import may bring `name` in from ArchUnit. Gives its real name.
    pub fn tools_word(&self, name: &'s str, frame: &Frame<'s>) -> Option<&'s str> {
        let summary = self.world.index.summary(frame.file);
        match imported_as(summary, name) {
            Some(full) => is_tools(full).then(|| simple_name(full)),
            None => summary.imports.iter().any(|it| it.is_wildcard && is_tools(&it.name)).then_some(name),
        }
    }

    pub fn name(&mut self, name: &'s str, frame: &Frame<'s>) -> Value<'s> {
        if let Some((_, value)) = frame.variables.iter().rfind(|(known, _)| *known == name) {
            return value.clone();
        }
        if name == "this" {
            return self.this.clone().map_or(Value::Unknown, Value::Type);
        }
        if let Some(value) = self.field(&self.around(name, frame), name) {
            return value;
        }
        match (self.world.resolve(frame.file, frame.scope, name), self.tools_word(name, frame)) {
            (_, Some(word)) if is_constant(word) => Value::Chain(vec![step(word, Vec::new(), frame, 0)]),
            (ty, _) if ty.has_name() && !is_constant(name) => Value::Type(ty),
            (_, Some(word)) if is_capitalized(word) => {
                Value::Type(self.world.named(&format!("{ARCHUNIT}.{word}"), None))
            }
            (ty, _) if is_capitalized(name) && !is_constant(name) => Value::Type(ty),
            _ if is_capitalized(name) => Value::Unknown,
            _ => Value::Package(name.to_owned()),
        }
    }

    pub fn member(&mut self, owner: Value<'s>, name: &str, frame: &Frame<'s>) -> Value<'s> {
        match owner {
            Value::Package(package) if is_capitalized(name) => {
                Value::Type(self.world.named(&format!("{package}.{name}"), Some(frame.file)))
            }
            Value::Package(package) => Value::Package(format!("{package}.{name}")),
            Value::Type(ty) if is_tools(&ty.name) && is_constant(name) => {
                Value::Chain(vec![step(name, Vec::new(), frame, 0)])
            }
            Value::Type(ty) => self.field(&self.holders(&ty), name).unwrap_or_else(|| {
                let inner = || Value::Type(self.world.named(&format!("{}.{name}", ty.name), Some(frame.file)));
                if is_capitalized(name) && !is_constant(name) { inner() } else { Value::Unknown }
            }),
            Value::Class(class) => of_class(&class, name),
            Value::Text(package) if name == "name" => Value::Text(package),
            _ => Value::Unknown,
        }
    }

    pub fn class(&mut self, name: &str, frame: &Frame<'s>) -> Value<'s> {
        let ty = self.world.resolve(frame.file, frame.scope, name);
        if !ty.has_name() {
            // ArchUnit's own, such as an import option, are known by their simple names.
            let is_tools =
                self.world.index.summary(frame.file).imports.iter().any(|it| it.is_wildcard && is_tools(&it.name));
            return if is_tools && simple_name(name).starts_with("DoNotInclude") {
                Value::Class(format!("{ARCHUNIT}.{}", simple_name(name)))
            } else {
                Value::Unknown
            };
        }
        if matches!(ty.known, Known::Named) {
            self.classes.insert(ty.name.replace('$', "."));
        }
        Value::Class(ty.name.clone())
    }
}

/// A getter of `Class`, or the Kotlin property for it. A `Package` stands as its name.
pub fn of_class<'s>(class: &str, getter: &str) -> Value<'s> {
    let text = |text: &str| Value::Text(text.to_owned());
    match getter.trim_start_matches("get").to_lowercase().as_str() {
        "java" => Value::Class(class.to_owned()),
        "name" => text(class),
        "canonicalname" | "qualifiedname" => text(&class.replace('$', ".")),
        "simplename" => text(class.rsplit(['.', '$']).next().unwrap_or_default()),
        "package" | "packagename" => text(class.rsplit_once('.').unwrap_or_default().0),
        _ => Value::Unknown,
    }
}
