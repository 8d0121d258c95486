//! One source file as the Spring checks see it. Its declarations, and then its bodies, are parsed when first needed.

use std::cell::OnceCell;

use super::sites::{self, Body};
use super::surroundings::Surroundings;
use super::vocabulary::{Effect, Names, Proxied, WORDS};
use crate::source::Language;
use crate::source::index::{self, imported_as};
use crate::source::script::{self, Expr, Function, Mark, Script};
use crate::source::summary::{Annotation, Member, MemberKind, Signature, Summary, Type, simple_name};

pub struct Unit<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub around: &'a Surroundings<'a>,
    summary: OnceCell<Summary>,
    script: OnceCell<Script>,
}

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub unit: &'a Unit<'a>,
    pub class: &'a Type,
    pub member: &'a Member,
}

impl<'a> Unit<'a> {
    pub fn new(path: &'a str, text: &'a str, around: &'a Surroundings<'a>) -> Self {
        Self { path, text, around, summary: OnceCell::new(), script: OnceCell::new() }
    }

    pub fn is_kotlin(&self) -> bool {
        Language::of(self.path) == Some(Language::Kotlin)
    }

    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| index::summarize(self.path, self.text))
    }

    pub fn script(&self) -> &Script {
        self.script.get_or_init(|| Script::read(self.path, self.text))
    }

    /// Whether a check has tried to read it, and could not.
    pub fn was_unreadable(&self) -> bool {
        self.summary.get().is_some_and(|summary| summary.is_broken)
    }

    /// None of a file that does not parse.
    pub fn methods(&'a self) -> impl Iterator<Item = Method<'a>> {
        let summary = self.summary();
        let classes = summary.types.iter().filter(move |_| !summary.is_broken);
        classes.flat_map(move |class| self.methods_of(class))
    }

    pub fn methods_of(&'a self, class: &'a Type) -> impl Iterator<Item = Method<'a>> {
        let members = class.members.iter().filter(|member| member.signature.kind == MemberKind::Method);
        members.map(move |member| Method { unit: self, class, member })
    }

    /// Whether the name, as it is `written` here, surely stands for the library's type `full`.
    pub fn means(&self, written: &str, full: &str) -> bool {
        let (summary, Some((package, simple))) = (self.summary(), full.rsplit_once('.')) else { return false };
        if let Some(imported) = imported_as(summary, written) {
            return imported == full;
        }
        let is_own =
            || summary.types.iter().any(|own| simple_name(&own.name) == simple) || self.source_of(simple).is_some();
        written == full
            || (written == simple && summary.imports.iter().any(|it| it.is_wildcard && it.name == package) && !is_own())
    }

    /// The path and the text of the project's type that is `written` so here.
    pub fn source_of(&self, written: &str) -> Option<(String, String)> {
        let summary = self.summary();
        let full = imported_as(summary, written).map_or_else(|| summary.full_name(written), str::to_owned);
        self.around.source_of(self.path, &summary.package, &full)
    }

    /// Those of `annotations` that work through a proxy.
    pub fn proxied(&self, annotations: &'a [Annotation]) -> Vec<(&'a Annotation, &'static Proxied)> {
        let known = |annotation: &'a Annotation| {
            let is_it = |it: &&Proxied| it.annotations.iter().any(|full| self.means(&annotation.name, full));
            Some((annotation, WORDS.proxied.iter().find(is_it)?))
        };
        // Jakarta's annotations may be another container's.
        annotations.iter().filter_map(known).filter(|_| self.text.contains("org.springframework")).collect()
    }
}

pub fn is_marked(annotations: &[Annotation], names: Names) -> bool {
    annotations.iter().any(|annotation| names.has(annotation.simple_name()))
}

impl<'a> Method<'a> {
    pub fn signature(self) -> &'a Signature {
        &self.member.signature
    }

    pub fn name(self) -> &'a str {
        &self.signature().name
    }

    pub fn is(self, modifier: &str) -> bool {
        self.signature().modifiers.has(modifier)
    }

    pub fn is_same(self, other: Self) -> bool {
        std::ptr::eq(self.member, other.member)
    }

    pub fn siblings(self) -> impl Iterator<Item = Self> {
        self.unit.methods_of(self.class)
    }

    pub fn proxied(self) -> Vec<(&'a Annotation, &'static Proxied)> {
        self.unit.proxied(&self.signature().annotations)
    }

    /// Its own annotation with this effect, or else its class's.
    pub fn has(self, effect: Effect) -> bool {
        let of_class = self.unit.proxied(&self.class.annotations);
        self.proxied().iter().chain(&of_class).any(|(_, proxied)| proxied.effect == effect)
    }

    pub fn source(self) -> String {
        let (first, last) = (*self.member.lines.start() as usize, *self.member.lines.end() as usize);
        self.unit.text.lines().take(last).skip(first - 1).collect::<Vec<_>>().join("\n")
    }

    fn script_class(self) -> Option<&'a script::Type> {
        self.unit.script().get(&self.class.name)
    }

    pub fn function(self) -> Option<&'a Function> {
        let namesakes = self.siblings().filter(|other| other.name() == self.name());
        let earlier = namesakes.take_while(|other| !other.is_same(self)).count();
        self.script_class()?.functions.iter().filter(|function| function.name == self.name()).nth(earlier)
    }

    pub fn body(self) -> Body<'a> {
        sites::of(self.function().map_or(&[], |function| &function.body))
    }

    /// With its arguments and its line.
    pub fn mark(self, annotation: &Annotation) -> Option<&'a Mark> {
        self.function()?.marks.iter().find(|mark| mark.name == annotation.simple_name())
    }

    /// The `@Transactional` that holds for it: its own, or else its class's.
    pub fn transaction(self) -> Option<&'a Mark> {
        let find =
            |annotations| self.unit.proxied(annotations).into_iter().find(|it| it.1.effect == Effect::Transaction);
        if let Some((own, _)) = find(&self.signature().annotations) {
            return self.mark(own);
        }
        let (of_class, _) = find(&self.class.annotations)?;
        self.script_class()?.marks.iter().find(|mark| mark.name == of_class.simple_name())
    }

    /// The type of a field, a parameter or a new object, as it is written.
    pub fn type_of(self, value: &'a Expr, body: &Body<'a>) -> Option<&'a str> {
        match value {
            Expr::Text(_) => Some("String"),
            Expr::Field(owner, name) if sites::is_this(owner) => self.type_of_field(name),
            Expr::Name(name) => {
                if let Some((_, initial)) = body.locals.iter().find(|(local, _)| local == name) {
                    return sites::created(initial.as_ref()?);
                }
                match self.function()?.parameters.iter().filter(|it| *it != "this").position(|it| it == name) {
                    Some(at) => Some(&self.signature().parameters.get(at)?.name),
                    None => self.type_of_field(name),
                }
            }
            _ => sites::created(value),
        }
    }

    fn type_of_field(self, name: &str) -> Option<&'a str> {
        let field = self
            .class
            .members
            .iter()
            .map(|it| &it.signature)
            .find(|it| it.kind == MemberKind::Field && it.name == name)?;
        field.own_type.as_ref().map(|written| written.name.as_str()).or_else(|| sites::created(self.initial_of(name)?))
    }

    /// What a field starts as.
    pub fn initial_of(self, field: &str) -> Option<&'a Expr> {
        self.script_class()?.fields.iter().find(|it| it.name == field)?.value.as_ref()
    }
}
