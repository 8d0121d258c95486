//! A handler that loads by an id for anyone, where the project's other handlers ask whose the thing is.

use super::queries::repository;
use super::remotes::named;
use super::sites::{Body, Site};
use super::unit::{Method, Unit, is_marked};
use super::vocabulary::WORDS;
use crate::checks::levelled::{Fault, Kind};
use crate::source::script::Expr;
use crate::source::summary::simple_name;

static NO_OWNER: Kind =
    Kind::new("no-ownership-check", "A handler loads by id with no sight of its caller.", |it| it.no_ownership_check);

const LOADING: [&str; 6] = ["findById", "findByIdOrNull", "getById", "getReferenceById", "deleteById", "findOne"];
const MOST_CONTROLLERS: usize = 60;

pub fn find<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    if !unit.text.contains("PathVariable") || !LOADING.iter().any(|name| unit.text.contains(name)) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for handler in handlers(unit).filter(|handler| !may_see_caller(*handler)) {
        let body = handler.body();
        let loads = |site: &&Site<'a>| LOADING.contains(&site.call.name.as_str()) && takes_parameter(handler, site);
        let Some(site) = body.sites.iter().find(loads) else { continue };
        // A service may check for itself.
        let Some(store) = repository(handler, &body, site.call) else { continue };
        if let Some(other) = checking_handler(unit, store) {
            let message = format!(
                "`{}` loads by an id with no sight of the caller, while `{other}` checks whose it is. Load by id and owner, or compare the two.",
                handler.name()
            );
            faults.push(NO_OWNER.at(site.line(), &format!("{}.{}", handler.name(), named(site.call)), message));
        }
    }
    faults
}

/// Those that take a part of the path.
fn handlers<'a>(unit: &'a Unit<'a>) -> impl Iterator<Item = Method<'a>> {
    unit.methods()
        .filter(|it| is_marked(&it.signature().annotations, WORDS.handlers) && it.source().contains("PathVariable"))
}

fn takes_parameter(handler: Method<'_>, site: &Site<'_>) -> bool {
    let is_parameter = |it: &Expr| matches!(it, Expr::Name(name) if handler.function().is_some_and(|own| own.parameters.contains(name)));
    site.call.arguments.iter().any(is_parameter)
}

fn may_see_caller(handler: Method<'_>) -> bool {
    let source = handler.source().to_lowercase();
    let of_class = format!(
        "{} {}",
        handler.class.name,
        handler.class.annotations.iter().map(|it| it.name.as_str()).collect::<String>()
    );
    let checks = ["admin", "public", "auth", "owner", "permission", "access", "check", "verify"]
        .iter()
        .any(|it| source.contains(it));
    let calls_helper = || {
        handler.body().sites.iter().any(|site| {
            site.is_on_this()
                && handler.siblings().any(|it| it.name() == site.call.name && WORDS.caller.occur_in(&it.source()))
        })
    };
    checks
        || of_class.contains("Admin")
        || WORDS.caller.occur_in(&of_class)
        || WORDS.caller.iter().any(|it| source.contains(&it.to_lowercase()))
        || calls_helper()
}

/// A handler, here or in another controller, that knows its caller and gives `store` an id.
fn checking_handler<'a>(unit: &'a Unit<'a>, store: &str) -> Option<String> {
    let in_other = |file: String| {
        let text = unit.around.read(&file).filter(|text| text.contains(store))?;
        checking_in(&Unit::new(&file, &text, unit.around), store)
    };
    let others = || unit.around.saying("PathVariable").filter(|file| file != unit.path).take(MOST_CONTROLLERS);
    checking_in(unit, store).or_else(|| others().find_map(in_other))
}

fn checking_in<'a>(unit: &'a Unit<'a>, store: &str) -> Option<String> {
    let checks = |handler: &Method<'a>| {
        let body = handler.body();
        let sees = WORDS.caller.occur_in(&handler.source());
        sees && body.sites.iter().any(|site| {
            repository(*handler, &body, site.call) == Some(store)
                && takes_parameter(*handler, site)
                && asks_whose(site, &body)
        })
    };
    handlers(unit).find(checks).map(|handler| format!("{}.{}", simple_name(&handler.class.name), handler.name()))
}

/// The query names an owner, or the handler reads one from what it has loaded.
fn asks_whose(site: &Site<'_>, body: &Body<'_>) -> bool {
    const OWNERS: [&str; 7] = ["Owner", "User", "Customer", "Author", "Account", "Member", "CreatedBy"];
    let names_one = |name: &str| OWNERS.iter().any(|owner| name.contains(owner));
    let compares = || {
        body.sites.iter().any(|it| it.call.name == "equals")
            && body.sites.iter().any(|it| it.call.name.starts_with("get") && names_one(&it.call.name))
    };
    (site.call.name.contains("And") && names_one(&site.call.name))
        || (LOADING.contains(&site.call.name.as_str()) && compares())
}
