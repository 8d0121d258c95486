//! Work that is slow where it stands: a query for each element, or a wait on a pool that all share.

use super::calls::Calls;
use super::remotes::{Remote, may_call_remote, named, remote};
use super::sites::{Body, Enclosure, Site, chain, created, last_name, mentions};
use super::unit::{Method, Unit};
use super::vocabulary::WORDS;
use crate::checks::levelled::{Fault, Kind};
use crate::source::script::{Call, Expr};
use crate::source::summary::simple_name;

static IN_LOOP: Kind =
    Kind::new("query-in-loop", "A repository is asked once for each element.", |it| it.query_in_loop);
static SHARED_POOL: Kind =
    Kind::new("blocking-on-shared-pool", "Blocking work runs on a shared or unbounded pool.", |it| {
        it.blocking_on_shared_pool
    });

/// The type of the repository that `call` is made on.
pub fn repository<'a>(method: Method<'a>, body: &Body<'a>, call: &'a Call) -> Option<&'a str> {
    method.type_of(call.on.as_deref()?, body).map(simple_name).filter(|name| WORDS.repositories.end(name))
}

pub fn in_loops<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    let may_loop = ["for (", "for(", "forEach", "tream()"].iter().any(|it| unit.text.contains(it)) || unit.is_kotlin();
    if !may_loop || !unit.text.contains("org.springframework") || !WORDS.repositories.occur_in(unit.text) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for method in unit.methods() {
        let body = method.body();
        for site in &body.sites {
            let name = &site.call.name;
            let takes_many = name.ends_with("In") || name.contains("AllById") || name.ends_with("Ids");
            if WORDS.queries.begin(name)
                && !WORDS.no_queries.begin(name)
                && !takes_many
                && repository(method, &body, site.call).is_some()
                && site.within.iter().any(|it| is_for_each(unit, it, site, &body))
            {
                let name = named(site.call);
                let message = format!(
                    "`{name}` runs one query for each element. Load all at once, as with `findAllById` or a join."
                );
                faults.push(IN_LOOP.at(site.line(), &name, message));
            }
        }
    }
    faults
}

/// Whether `enclosure` goes through data, and the call is about the element.
fn is_for_each(unit: &Unit<'_>, enclosure: &Enclosure<'_>, site: &Site<'_>, body: &Body<'_>) -> bool {
    let (mut names, over): (Vec<&str>, _) = match *enclosure {
        Enclosure::Loop { variable, over } => (vec![variable], over),
        Enclosure::Lambda { parameters, given_to: Some(call) } if WORDS.iterate.has(&call.name) => {
            let Some(over) = call.on.as_deref() else { return false };
            // An Optional and a Mono have `map` too.
            let is_stream = chain(over).any(|it| it.name == "stream")
                && !chain(over).any(|it| it.name.starts_with("findF") || it.name == "findAny");
            let is_collection = unit.is_kotlin()
                && !chain(over).any(|it| it.name == "findById")
                && !["Optional", "Mono"].iter().any(|word| unit.text.contains(word));
            if !(call.name.starts_with("forEach") || is_stream || is_collection) {
                return false;
            }
            (parameters.iter().map(String::as_str).chain(parameters.is_empty().then_some("it")).collect(), over)
        }
        Enclosure::Lambda { .. } => return false,
    };
    for (local, initial) in &body.locals {
        names.extend(initial.is_some_and(|value| mentions(value, &names)).then_some(*local));
    }
    let is_few = |call: &Call| {
        ["values", "of", "listOf", "asList", "partition", "chunked", "entries"].contains(&call.name.as_str())
            && (call.name != "values"
                || call.on.as_deref().and_then(last_name).is_some_and(|it| it.starts_with(char::is_uppercase)))
    };
    let is_constant = last_name(over).is_some_and(|name| !name.contains(char::is_lowercase));
    !is_constant && !chain(over).any(is_few) && site.call.arguments.iter().any(|argument| mentions(argument, &names))
}

pub fn on_shared_pools<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    const POOLS: [&str; 5] = ["supplyAsync", "runAsync", "parallel", "newCachedThreadPool", "SimpleAsyncTaskExecutor"];
    let may_block = || {
        may_call_remote(unit.text)
            || [WORDS.repositories, WORDS.blocking].iter().any(|it| it.occur_in(unit.text))
            || unit.text.contains("sleep")
    };
    if !POOLS.iter().any(|word| unit.text.contains(word)) || !may_block() || unit.summary().is_broken {
        return Vec::new();
    }
    let mut faults: Vec<Fault> = Vec::new();
    for class in &unit.summary().types {
        let calls = Calls::of(unit.methods_of(class));
        for (method, body) in &calls.methods {
            for site in &body.sites {
                let handed = |it: &Enclosure<'a>| match *it {
                    Enclosure::Lambda { given_to: Some(call), .. } => Some((call, pool(*method, body, call)?)),
                    _ => None,
                };
                let Some((handing, pool)) = site.within.iter().rev().find_map(handed) else { continue };
                let in_callee = || {
                    let (callee, body) = calls.callee(*method, body, site).map(|it| (it, it.body()))?;
                    body.sites
                        .iter()
                        .find(|site| site.is_direct() && blocks(callee, &body, site))
                        .map(|site| named(site.call))
                };
                let Some(name) = blocks(*method, body, site).then(|| named(site.call)).or_else(in_callee) else {
                    continue;
                };
                let message = format!(
                    "`{name}` blocks, and runs on {pool}. Hand it to a bounded executor of its own, or to virtual threads."
                );
                let line = handing.line as usize;
                faults.extend(
                    faults.last().is_none_or(|last| last.line != line).then(|| SHARED_POOL.at(line, &name, message)),
                );
            }
        }
    }
    faults
}

/// Where `call` runs its lambda, if that is the wrong place for a wait.
fn pool<'a>(method: Method<'a>, body: &Body<'a>, call: &'a Call) -> Option<&'static str> {
    let is_unbounded = |executor: &'a Expr| {
        let name = last_name(executor);
        let local = body.locals.iter().find(|(local, _)| Some(*local) == name).and_then(|(_, initial)| *initial);
        let value = local.or_else(|| method.initial_of(name?)).unwrap_or(executor);
        let is_limited = ["setConcurrencyLimit", "irtual"].iter().any(|it| method.unit.text.contains(it));
        !is_limited
            && (created(value) == Some("SimpleAsyncTaskExecutor")
                || chain(value).any(|it| it.name == "newCachedThreadPool"))
    };
    let is_parallel = || {
        call.on
            .iter()
            .flat_map(|on| chain(on))
            .any(|it| it.name == "parallelStream" || (it.name == "parallel" && method.unit.text.contains("tream")))
    };
    let executor = match (call.name.as_str(), &call.arguments[..]) {
        ("supplyAsync" | "runAsync", [_]) => return Some("the common pool, which the whole JVM shares"),
        // Inside a pool of its own, a parallel stream stays there.
        (name, _) if WORDS.iterate.has(name) && is_parallel() && !method.unit.text.contains("ForkJoinPool") => {
            return Some("the common pool, which the whole JVM shares");
        }
        ("supplyAsync" | "runAsync", [_, executor]) => executor,
        ("submit" | "execute", _) => call.on.as_deref()?,
        _ => return None,
    };
    is_unbounded(executor).then_some("an executor that starts threads without a limit")
}

fn blocks<'a>(method: Method<'a>, body: &Body<'a>, site: &Site<'a>) -> bool {
    let on = site.call.on.as_deref();
    repository(method, body, site.call).is_some()
        || remote(method, body, site) == Some(Remote::Http)
        || on.and_then(|on| method.type_of(on, body)).is_some_and(|name| WORDS.blocking.has(simple_name(name)))
        || (site.call.name == "sleep" && on.and_then(last_name) == Some("Thread"))
}
