//! Which methods of a class call which.

use super::kin;
use super::sites::{Body, Site};
use super::unit::{Method, is_marked};
use super::vocabulary::WORDS;
use crate::source::index::imported_as;
use crate::source::summary::simple_name;

/// The methods of one class with their bodies.
pub struct Calls<'a> {
    pub methods: Vec<(Method<'a>, Body<'a>)>,
}

impl<'a> Calls<'a> {
    pub fn of(methods: impl Iterator<Item = Method<'a>>) -> Self {
        Self { methods: methods.map(|method| (method, method.body())).collect() }
    }

    /// The method of the class that a call in `caller` surely means.
    pub fn callee(&self, caller: Method<'a>, body: &Body<'a>, site: &Site<'a>) -> Option<Method<'a>> {
        let call = site.call;
        let namesakes = || self.methods.iter().map(|(method, _)| *method).filter(|method| method.name() == call.name);
        if !site.is_on_this()
            || (caller.unit.is_kotlin() && may_mean_other(caller, body, &call.name, namesakes().count()))
        {
            return None;
        }
        let given: Vec<Option<&str>> =
            call.arguments.iter().map(|it| caller.type_of(it, body).map(simple_name)).collect();
        let takes_them = |method: &Method<'_>| {
            let wanted = method.signature().parameters.len();
            // Kotlin has default values.
            let may_differ =
                (caller.unit.is_kotlin() && given.len() < wanted) || method.function().is_some_and(|it| it.is_variadic);
            given.len() == wanted || may_differ
        };
        let fits_exactly = |method: &Method<'_>| {
            let wanted = method.signature().parameters.iter().map(|it| Some(simple_name(&it.name)));
            wanted.eq(given.iter().copied())
        };
        let candidates: Vec<Method<'a>> = namesakes().filter(takes_them).collect();
        match candidates[..] {
            [only] if fits_exactly(&only) || !kin::may_overload(only) => Some(only),
            _ => candidates.into_iter().find(fits_exactly),
        }
    }

    /// The methods by which other classes reach `method`, as far as the class tells.
    pub fn entries(&self, method: Method<'a>) -> Vec<Method<'a>> {
        let (mut seen, mut entries, mut at) = (vec![method], Vec::new(), 0);
        while let Some(&inner) = seen.get(at) {
            let mut is_called = false;
            // An annotation says in what setting a method is meant to run, whoever calls it.
            let annotations = &inner.signature().annotations;
            let is_open = !inner.is("private") || is_marked(annotations, WORDS.called_by_spring);
            let is_set = is_open && !annotations.iter().all(|it| WORDS.inert.has(it.simple_name()));
            for (caller, body) in self.methods.iter().filter(|(caller, _)| !is_set && !caller.is_same(inner)) {
                let named = body.sites.iter().filter(|site| site.call.name == inner.name());
                for site in named.filter(|site| self.callee(*caller, body, site).is_some_and(|it| it.is_same(inner))) {
                    is_called = true;
                    seen.extend((site.is_direct() && !seen.iter().any(|it| it.is_same(*caller))).then_some(*caller));
                }
            }
            entries.extend((!is_called && is_open).then_some(inner));
            at += 1;
        }
        entries
    }
}

/// In Kotlin, a bare name may also be a variable, a function outside the class, or a method of an extension's receiver.
fn may_mean_other(caller: Method<'_>, body: &Body<'_>, name: &str, namesakes: usize) -> bool {
    let (unit, parameters) = (caller.unit, caller.function().map_or(&[][..], |it| &it.parameters));
    let declares = |line: &&str| line.split_once(&format!("{name}(")).is_some_and(|(start, _)| is_function_head(start));
    body.locals.iter().any(|(local, _)| *local == name)
        || parameters.iter().any(|it| it == name || it == "this")
        || imported_as(unit.summary(), name).is_some()
        || unit.text.lines().filter(declares).count() > namesakes
}

fn is_function_head(start: &str) -> bool {
    start.rsplit_once("fun ").is_some_and(|(_, rest)| !rest.contains('(') && !rest.ends_with(char::is_alphanumeric))
}
