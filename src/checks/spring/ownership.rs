//! A handler that loads by an id for anyone, where the project's other handlers ask whose the thing is.

use super::queries::repository;
use super::sites::{Body, Site};
use super::unit::{Method, Unit, is_marked};
use super::vocabulary::WORDS;
use crate::checks::levelled::{Fault, Kind};
use crate::source::script::Expr;
use crate::source::summary::simple_name;

static NO_OWNER: Kind =
    Kind::new("no-ownership-check", "A handler loads by id with no sight of its caller.", |it| it.no_ownership_check);

const MOST_CONTROLLERS: usize = 60;
/// From the handler to a service, and on to its helper.
const DEEPEST: usize = 2;

/// What a handler does with the ids in its path, itself and through the methods that it gives them to.
#[derive(Default)]
struct Handling {
    /// The repositories from which it loads by id alone, and those for which it asks whose the thing is.
    loads: Vec<String>,
    checks: Vec<String>,
    sees_caller: bool,
    /// It may check in a way that we cannot follow.
    is_doubtful: bool,
}

pub fn find<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    let may_matter = || WORDS.caller.occur_in(unit.text) || WORDS.loading.occur_in(unit.text);
    if !unit.text.contains("PathVariable") || !may_matter() {
        return Vec::new();
    }
    let fault = |handler: Method<'a>| {
        let handling = Some(handling(handler)).filter(|it| !it.sees_caller && !it.is_doubtful)?;
        let other = handling.loads.iter().find_map(|store| checking_handler(handler, store))?;
        let message = format!(
            "`{}` loads by an id with no sight of the caller, while `{other}` checks whose it is. Load by id and owner, or compare the two.",
            handler.name()
        );
        Some(NO_OWNER.at(handler.function()?.line as usize, handler.name(), message))
    };
    handlers(unit).filter(|handler| !is_for_all_or_few(*handler) && !sees_caller(*handler)).filter_map(fault).collect()
}

/// Those that take a part of the path.
fn handlers<'a>(unit: &'a Unit<'a>) -> impl Iterator<Item = Method<'a>> {
    unit.methods()
        .filter(|it| is_marked(&it.signature().annotations, WORDS.handlers) && it.source().contains("PathVariable"))
}

fn is_for_all_or_few(handler: Method<'_>) -> bool {
    let class = handler.class;
    let head = handler.unit.text.split(&format!("class {}", simple_name(&class.name))).next().unwrap_or_default();
    let marks = head.lines().filter(|line| line.trim_start().starts_with('@')).collect::<String>();
    let text = format!("{} {marks} {} {}", class.name, handler.name(), handler.source()).replace("public ", "");
    WORDS.not_for_owners.occur_in(&text.to_lowercase()) || WORDS.caller.occur_in(&marks)
}

fn sees_caller(method: Method<'_>) -> bool {
    WORDS.caller.occur_in(&method.source())
}

fn handling(handler: Method<'_>) -> Handling {
    let mut handling = Handling::default();
    follow(handler, DEEPEST, &mut handling);
    handling
}

fn follow(method: Method<'_>, depth: usize, handling: &mut Handling) {
    let body = method.body();
    handling.sees_caller |= sees_caller(method);
    handling.is_doubtful |= WORDS.checking.occur_in(&method.source().to_lowercase());
    for site in &body.sites {
        let (name, has_id) = (&site.call.name, takes_parameter(method, site));
        if let Some(store) = repository(method, &body, site.call) {
            handling.checks.extend((has_id && asks_whose(site, &body)).then(|| store.to_owned()));
            handling.loads.extend((has_id && WORDS.loading.has(name)).then(|| store.to_owned()));
        } else if depth > 0 && site.is_on_this() {
            method.siblings().filter(|it| it.name() == name).for_each(|helper| follow(helper, depth - 1, handling));
        } else if depth == DEEPEST
            && has_id
            && let Some((path, text)) = service(method, &body, site)
        {
            let unit = Unit::new(&path, &text, method.unit.around);
            unit.methods().filter(|it| it.name() == name).for_each(|inner| follow(inner, depth - 1, handling));
        }
    }
}

/// The source of the class that `site` calls, or of its interface's `Impl`.
fn service<'a>(method: Method<'a>, body: &Body<'a>, site: &Site<'a>) -> Option<(String, String)> {
    let (path, text) = method.unit.source_of(method.type_of(site.call.on.as_deref()?, body)?)?;
    let ((folder, name), around) = (path.rsplit_once('/')?, method.unit.around);
    let name = name.replace('.', "Impl.");
    let implementations = [format!("{folder}/{name}"), format!("{folder}/impl/{name}")];
    implementations.into_iter().find_map(|file| around.read(&file).map(|text| (file, text))).or(Some((path, text)))
}

fn takes_parameter(method: Method<'_>, site: &Site<'_>) -> bool {
    let is_parameter = |it: &Expr| matches!(it, Expr::Name(name) if method.function().is_some_and(|own| own.parameters.contains(name)));
    site.call.arguments.iter().any(is_parameter)
}

/// A handler that knows its caller and asks `store` whose a thing is.
fn checking_handler(careless: Method<'_>, store: &str) -> Option<String> {
    let unit = careless.unit;
    let in_other = |file: String| {
        let text = unit.around.read(&file).filter(|text| text.contains(store))?;
        checking_in(&Unit::new(&file, &text, unit.around), store, only_reads(careless))
    };
    let others = || unit.around.saying("PathVariable").filter(|file| file != unit.path).take(MOST_CONTROLLERS);
    checking_in(unit, store, only_reads(careless))
        .or_else(|| unit.text.contains(store).then(|| others().find_map(in_other))?)
}

/// What only its owner may change, everyone may often read.
fn checking_in<'a>(unit: &'a Unit<'a>, store: &str, must_read: bool) -> Option<String> {
    let checks = |handler: &Method<'a>| {
        let handling = handling(*handler);
        handling.sees_caller && handling.checks.iter().any(|it| it == store)
    };
    let found = handlers(unit).filter(|handler| !must_read || only_reads(*handler)).find(checks)?;
    Some(format!("{}.{}", simple_name(&found.class.name), found.name()))
}

fn only_reads(handler: Method<'_>) -> bool {
    handler.signature().annotations.iter().any(|it| it.simple_name() == "GetMapping")
}

/// The query names an owner, or the method reads one from what it has loaded.
fn asks_whose(site: &Site<'_>, body: &Body<'_>) -> bool {
    let compares = || {
        body.sites.iter().any(|it| it.call.name == "equals")
            && body.sites.iter().any(|it| it.call.name.starts_with("get") && WORDS.owners.occur_in(&it.call.name))
    };
    (site.call.name.contains("And") && WORDS.owners.occur_in(&site.call.name))
        || (WORDS.loading.has(&site.call.name) && compares())
}
