//! Annotations that work through a proxy, where no proxy stands in the way of the call.

use super::calls::Calls;
use super::kin;
use super::queries::repository;
use super::sites::{Enclosure, Site, last_name};
use super::unit::{Method, Unit, is_marked};
use super::vocabulary::{Effect, Proxied, WORDS};
use crate::checks::levelled::{Fault, Kind};
use crate::source::script::{Expr, Mark};
use crate::source::summary::{Annotation, TypeKind};

static UNREACHABLE: Kind =
    Kind::new("proxy-unreachable", "A proxy annotation stands where no proxy reaches.", |it| it.proxy_unreachable);
static SELF_CALL: Kind =
    Kind::new("proxy-self-call", "A call within a class loses an annotation's effect.", |it| it.proxy_self_call);

pub fn find<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    if !WORDS.proxied.iter().any(|it| it.annotations.occur_in(unit.text)) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for method in unit.methods() {
        for (annotation, proxied) in method.proxied() {
            match obstacle(method, proxied.effect) {
                Some(obstacle) => faults.extend(unreachable(method, annotation, obstacle)),
                None => faults.extend(self_calls(method, annotation, proxied)),
            }
        }
    }
    faults.dedup_by(|a, b| (a.kind.code(), &a.name, a.line) == (b.kind.code(), &b.name, b.line));
    if !faults.is_empty() && unit.around.has_weaving(unit.path) { Vec::new() } else { faults }
}

/// Why no proxy can stand in for `method`, and the remedy.
fn obstacle(method: Method<'_>, effect: Effect) -> Option<&'static str> {
    let class = method.class;
    // The proxy of an interface does not need to override anything.
    let needs_subclass = || class.supertypes.is_empty() || is_always_subclassed(method.unit, effect);
    let is_sealed_off = class.modifiers.has("final") || class.kind == TypeKind::Record;
    if method.is("private") {
        Some("is private. Move it to another bean, or put the annotation on the public method that leads to it")
    } else if method.is("static") {
        Some("is static. Make it a method of a bean")
    } else if method.is("final") && needs_subclass() {
        Some("is final. Take `final` off")
    } else if is_sealed_off && is_marked(&class.annotations, WORDS.stereotypes) && needs_subclass() {
        Some("is in a final class. Make the class an ordinary one")
    } else {
        None
    }
}

/// Boot's default, which the proxies for `@Async` and retries do not always follow.
fn is_always_subclassed(unit: &Unit<'_>, effect: Effect) -> bool {
    let is_changed = |name: &String| name.starts_with("spring.aop.");
    !matches!(effect, Effect::Async | Effect::Retry)
        && unit.around.is_in_build(WORDS.boot)
        && !unit.around.properties_beside(unit.path).iter().any(is_changed)
}

fn unreachable(method: Method<'_>, annotation: &Annotation, obstacle: &str) -> Option<Fault> {
    let (name, written, function) = (method.name(), annotation.simple_name(), method.function()?);
    let message =
        format!("`@{written}` has no effect on `{name}`: it works through a proxy, and the method {obstacle}.");
    let line = method.mark(annotation)?.line as usize;
    let other_lines = vec![*method.member.lines.start() as usize, function.line as usize];
    Some(Fault { other_lines, ..UNREACHABLE.at(line, name, message) })
}

fn self_calls(callee: Method<'_>, annotation: &Annotation, proxied: &Proxied) -> Vec<Fault> {
    let (unit, name, written) = (callee.unit, callee.name(), annotation.simple_name());
    // In an interface, `this` may be the proxy.
    let is_plain = callee.class.kind == TypeKind::Class && proxied.effect != Effect::Security;
    if !is_plain || !may_be_called(unit.text, name) {
        return Vec::new();
    }
    let (calls, mut faults) = (Calls::of(callee.siblings()), Vec::new());
    for (caller, body) in calls.methods.iter().filter(|(caller, _)| !caller.is_same(callee) && !caller.is("static")) {
        let named = body.sites.iter().filter(|site| site.call.name == name && site.is_direct());
        for site in named.filter(|site| calls.callee(*caller, body, site).is_some_and(|it| it.is_same(callee))) {
            let Some(loss) = calls.entries(*caller).into_iter().find_map(|entry| loss(entry, callee, proxied.effect))
            else {
                continue;
            };
            let message = format!(
                "`{}` calls `{name}` within its own class, past the proxy, so `@{written}` is ignored and {loss}. \
                 Move `{name}` to another bean, or call it through a `@Lazy` injected reference to this one.",
                caller.name()
            );
            faults.push(SELF_CALL.at(site.line(), name, message));
        }
    }
    // What nothing enables has no effect to lose.
    let switch = WORDS.switches.iter().find(|switch| proxied.annotations.has(switch.annotation));
    let is_enabled = || switch.is_none_or(|switch| unit.around.is_said(switch.enablers));
    if faults.is_empty() || is_enabled() { faults } else { Vec::new() }
}

/// The name stands twice without a receiver: in its declaration, and in a call.
fn may_be_called(text: &str, name: &str) -> bool {
    let is_bare = |at: &usize| {
        let (before, after) = (&text[..*at], &text[at + name.len()..]);
        let is_part = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        !is_part && before.strip_suffix('.').is_none_or(|receiver| receiver.trim_end().ends_with("this"))
    };
    text.match_indices(name).map(|(at, _)| at).filter(is_bare).nth(1).is_some()
}

/// What goes wrong when `callee` is reached from `entry`. `None` where the entry has the same effect already.
fn loss(entry: Method<'_>, callee: Method<'_>, effect: Effect) -> Option<&'static str> {
    match effect {
        _ if entry.is_same(callee) => None,
        Effect::Transaction if entry.transaction().is_some() => lost_transaction(entry, callee),
        Effect::Cache if entry.has(effect) && changes_other_cache(entry, callee) => Some("its cache stays as it is"),
        _ if kin::may_bring(entry, effect) => None,
        Effect::Transaction => lost_transaction(entry, callee),
        _ if entry.has(effect) => None,
        Effect::Async => Some("it runs on the caller's thread"),
        Effect::Cache => Some("the cache is passed by"),
        Effect::Retry if entry.signature().annotations.iter().any(|it| it.simple_name() == "Recover") => None,
        Effect::Retry => Some("nothing is retried"),
        Effect::Security => None,
    }
}

fn changes_other_cache<'a>(entry: Method<'a>, callee: Method<'a>) -> bool {
    // `None` unless all are spelled out.
    let caches = |method: Method<'a>, annotations: &[&str]| -> Option<Vec<&'a String>> {
        let marks = method.function()?.marks.iter().filter(|mark| annotations.contains(&mark.name.as_str()));
        let given = marks.map(|mark| mark.argument("cacheNames").or(mark.argument("value")));
        let names = given.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|it| match it {
            Expr::List(items) => &items[..],
            one => std::slice::from_ref(one),
        });
        names.map(|name| if let Expr::Text(name) = name { Some(name) } else { None }).collect()
    };
    let (own, changed) = (
        caches(entry, &["Cacheable", "CacheEvict", "CachePut", "Caching"]),
        caches(callee, &["CacheEvict", "CachePut"]),
    );
    own.zip(changed).is_some_and(|(own, changed)| !own.is_empty() && changed.iter().any(|name| !own.contains(name)))
}

fn lost_transaction(entry: Method<'_>, callee: Method<'_>) -> Option<&'static str> {
    let wanted = callee.transaction()?;
    match (entry.transaction().map(propagation), propagation(wanted)?) {
        (Some(Some("REQUIRED" | "REQUIRES_NEW")), "NOT_SUPPORTED") => Some("the transaction is not suspended"),
        (Some(None | Some("REQUIRES_NEW")), _) => None,
        (_, "REQUIRES_NEW") => Some("no transaction of its own is opened"),
        (None, "REQUIRED") if is_outside_transactions(entry) && !is_read_only(wanted) && writes_repeatedly(callee) => {
            Some("its writes share no transaction")
        }
        _ => None,
    }
}

/// `None` if it cannot be read.
pub fn propagation(mark: &Mark) -> Option<&str> {
    const ALL: [&str; 6] = ["REQUIRED", "REQUIRES_NEW", "MANDATORY", "SUPPORTS", "NOT_SUPPORTED", "NEVER"];
    // For Spring's annotation, this names the transaction manager.
    let of_jakarta = mark.argument("value").filter(|it| last_name(it).is_some_and(|name| ALL.contains(&name)));
    mark.argument("propagation").or(of_jakarta).map_or(Some("REQUIRED"), last_name)
}

pub fn is_read_only(mark: &Mark) -> bool {
    mark.argument("readOnly").is_some_and(|value| !matches!(value, Expr::Bool(false)))
}

/// Any other method may be called inside a transaction of its caller's.
fn is_outside_transactions(entry: Method<'_>) -> bool {
    let own = &entry.signature().annotations;
    let is_known =
        |it: &Annotation| [WORDS.outside_transactions, WORDS.handlers].iter().any(|names| names.has(it.simple_name()));
    // A library's annotation or superclass may bring a transaction.
    let may_bring_one = |it: &Annotation| ["Transaction", "Tx"].iter().any(|part| it.simple_name().contains(part));
    own.iter().any(is_known)
        && !kin::has_unseen_superclass(entry)
        && !own.iter().chain(&entry.class.annotations).any(may_bring_one)
}

/// One write has a transaction of the repository's.
fn writes_repeatedly(method: Method<'_>) -> bool {
    let body = method.body();
    let is_write = |it: &&Site<'_>| WORDS.writes.begin(&it.call.name);
    let writes: Vec<_> =
        body.sites.iter().filter(is_write).filter(|it| repository(method, &body, it.call).is_some()).collect();
    let in_loop = |it: &Enclosure<'_>| matches!(it, Enclosure::Loop { .. });
    let together = |site: &Site<'_>| writes.iter().filter(|other| other.branch == site.branch).count();
    writes.iter().any(|site| site.within.iter().any(in_loop) || together(site) > 1)
}
