//! Which methods of a class call which.

use super::sites::{Body, Site};
use super::unit::Method;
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
        if !site.is_on_this() || (caller.unit.is_kotlin() && body.locals.iter().any(|(name, _)| *name == call.name)) {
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
        let namesakes = self.methods.iter().map(|(method, _)| *method).filter(|method| method.name() == call.name);
        let candidates: Vec<Method<'a>> = namesakes.filter(takes_them).collect();
        match candidates[..] {
            [only] if !may_inherit(caller) => Some(only),
            _ => candidates.into_iter().find(fits_exactly),
        }
    }

    /// The methods by which other classes reach `method`, as far as the class tells.
    pub fn entries(&self, method: Method<'a>) -> Vec<Method<'a>> {
        let (mut seen, mut entries, mut at) = (vec![method], Vec::new(), 0);
        while let Some(&inner) = seen.get(at) {
            let mut is_called = false;
            // An annotation says in what setting a method is meant to run, whoever calls it.
            let is_set = !inner.is("private") && !inner.signature().annotations.iter().all(|it| it.name == "Override");
            for (caller, body) in self.methods.iter().filter(|(caller, _)| !is_set && !caller.is_same(inner)) {
                let named = body.sites.iter().filter(|site| site.call.name == inner.name());
                for site in named.filter(|site| self.callee(*caller, body, site).is_some_and(|it| it.is_same(inner))) {
                    is_called = true;
                    seen.extend((site.is_direct() && !seen.iter().any(|it| it.is_same(*caller))).then_some(*caller));
                }
            }
            entries.extend((!is_called && !inner.is("private")).then_some(inner));
            at += 1;
        }
        entries
    }
}

/// A superclass may have an overload that we do not see.
fn may_inherit(method: Method<'_>) -> bool {
    let forms = |name: &str| {
        if method.unit.is_kotlin() {
            vec![format!("{name}("), format!("{name}<")]
        } else {
            vec![format!("extends {name}")]
        }
    };
    method.class.supertypes.iter().any(|parent| forms(&parent.name).iter().any(|form| method.unit.text.contains(form)))
}
