//! Calls that leave the process: inside a transaction, or by a client that would wait for ever.

use super::calls::Calls;
use super::proxies::{is_read_only, propagation};
use super::sites::{self, Body, Site, chain, last_name};
use super::unit::{Method, Unit};
use super::vocabulary::WORDS;
use crate::checks::levelled::{Fault, Kind};
use crate::source::script::{Call, Expr};
use crate::source::summary::simple_name;

static IN_TRANSACTION: Kind =
    Kind::new("remote-call-in-transaction", "A broker or a server is called inside a transaction.", |it| {
        it.remote_call_in_transaction
    });
static NO_TIMEOUT: Kind = Kind::new("http-no-timeout", "An HTTP client has no timeout.", |it| it.http_no_timeout);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remote {
    Broker,
    Http,
}

/// What `site` calls, if that is outside the process.
pub fn remote<'a>(method: Method<'a>, body: &Body<'a>, site: &Site<'a>) -> Option<Remote> {
    let written = method.type_of(site.call.on.as_deref()?, body)?;
    let (name, own_source) = (simple_name(written), || method.unit.source_of(written).map(|(_, text)| text));
    match WORDS.remotes.iter().find(|remote| remote.types.has(name)) {
        Some(known)
            if known.methods.begin(&site.call.name)
                && known.only_with.is_none_or(|word| method.source().contains(word))
                && !site.call.name.ends_with("Async")
                && own_source().is_none() =>
        {
            Some(if known.is_broker { Remote::Broker } else { Remote::Http })
        }
        None if WORDS.declared_client_names.end(name) && WORDS.declared_clients.occur_in(&own_source()?) => {
            Some(Remote::Http)
        }
        _ => None,
    }
}

pub fn may_call_remote(text: &str) -> bool {
    WORDS.declared_client_names.occur_in(text) || WORDS.remotes.iter().any(|remote| remote.types.occur_in(text))
}

pub fn in_transactions<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    if !unit.text.contains("Transactional") || !may_call_remote(unit.text) || unit.summary().is_broken {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for class in &unit.summary().types {
        let calls = Calls::of(unit.methods_of(class));
        for (method, body) in &calls.methods {
            for site in body.sites.iter().filter(|site| site.is_direct()) {
                let Some(kind) =
                    remote(*method, body, site).filter(|kind| *kind == Remote::Http || !is_safe_send(*method))
                else {
                    continue;
                };
                let Some(entry) = calls.entries(*method).into_iter().find(|entry| is_harmed(*entry, kind)) else {
                    continue;
                };
                let harm = match kind {
                    Remote::Broker => {
                        "the message goes out even if that rolls back. Store it in an outbox table, or send after the commit"
                    }
                    Remote::Http => {
                        "a database connection is held while it waits. Make the call before or after the transaction"
                    }
                };
                let name = named(site.call);
                let message = format!("`{name}` runs inside the transaction of `{}`, so {harm}.", entry.name());
                faults.push(IN_TRANSACTION.at(site.line(), &name, message));
            }
        }
    }
    faults
}

/// Sending what it has stored is what an outbox's relay is for, and a transacted sender commits with the database.
fn is_safe_send(method: Method<'_>) -> bool {
    let (unit, source) = (method.unit, method.source());
    let is_transacted = |name: &String| name.ends_with("transactionidprefix") || name.ends_with("transacted");
    ["Outbox", "Relay"].iter().any(|word| method.class.name.contains(word))
        || (method.signature().annotations.iter().any(|it| it.simple_name() == "Scheduled") && source.contains("utbox"))
        || unit.around.properties_beside(unit.path).iter().any(is_transacted)
}

fn is_harmed(entry: Method<'_>, kind: Remote) -> bool {
    let Some(mark) = entry.transaction() else { return false };
    // A manager that is named may be the broker's own. A listener of this kind runs after the commit.
    let has_own_manager =
        ["value", "transactionManager"].iter().any(|key| matches!(mark.argument(key), Some(Expr::Text(_))));
    let is_after_commit =
        entry.signature().annotations.iter().any(|it| it.simple_name() == "TransactionalEventListener");
    matches!(propagation(mark), Some("REQUIRED" | "REQUIRES_NEW" | "MANDATORY" | "NESTED"))
        && (kind == Remote::Http || !(is_read_only(mark) || has_own_manager || is_after_commit))
}

/// As in `kafka.send`.
pub fn named(call: &Call) -> String {
    call.on.as_deref().and_then(last_name).map_or_else(|| call.name.clone(), |on| format!("{on}.{}", call.name))
}

pub fn without_timeout<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    const CLIENTS: [&str; 4] = ["RestTemplate", "RestClient", "WebClient", "HttpClient"];
    const MAY_SET_ONE: [&str; 6] =
        ["imeout", "IMEOUT", "RequestFactory", "requestFactory", "clientConnector", "ustomizer"];
    let holds = |words: &[&str]| words.iter().any(|word| unit.text.contains(word));
    if !holds(&CLIENTS) || holds(&MAY_SET_ONE) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for method in unit.methods() {
        let (body, is_bean) =
            (method.body(), method.signature().annotations.iter().any(|it| it.simple_name() == "Bean"));
        let of_site = |site: &Site<'a>| {
            Some((site.line(), client_made(unit, site.call, is_bean, |it| method.type_of(it, &body))?))
        };
        found.extend(body.sites.iter().filter_map(of_site));
    }
    for class in &unit.script().types {
        let fields = class.fields.iter().filter_map(|field| field.value.as_ref()).map(sites::of_value);
        // The parameters of a constructor have no type here, so a builder is known by its file.
        let builder = ["RestClient.Builder", "RestTemplateBuilder"].into_iter().find(|name| unit.text.contains(name));
        let type_of = |it: &Expr| {
            let (builder, name) = (builder?, last_name(it)?);
            [format!("{builder} {name}"), format!("{name}: {builder}")]
                .iter()
                .any(|it| unit.text.contains(it))
                .then_some(builder)
        };
        for site in fields.chain([sites::of(&class.initializers)]).flat_map(|body| body.sites) {
            found.extend(client_made(unit, site.call, false, type_of).map(|client| (site.line(), client)));
        }
    }
    let is_timeout = |name: &String| {
        name.contains("timeout")
            && ["http", "rest", "client"].iter().any(|it| name.contains(it))
            && !name.starts_with("server.")
            && !name.contains("feign")
    };
    let is_customized =
        || ["RestClientCustomizer", "RestTemplateCustomizer"].iter().any(|it| unit.around.saying(it).next().is_some());
    if found.is_empty() || unit.around.properties_beside(unit.path).iter().any(is_timeout) || is_customized() {
        return Vec::new();
    }
    let fault = |(line, client): (usize, &str)| {
        let message = format!(
            "This `{client}` has no timeout, so a server that hangs holds its caller for ever. Give it a connect and a read timeout."
        );
        NO_TIMEOUT.at(line, client, message)
    };
    found.into_iter().map(fault).collect()
}

/// The kind of client that `call` finishes making. Those that take a timeout with each request count only if
/// they stay in this file.
fn client_made<'a>(
    unit: &Unit<'_>,
    call: &'a Call,
    is_bean: bool,
    type_of: impl Fn(&'a Expr) -> Option<&'a str>,
) -> Option<&'static str> {
    const REST_TEMPLATE: &str = "org.springframework.web.client.RestTemplate";
    if call.on.is_none() {
        return (call.arguments.is_empty() && unit.means(&call.name, REST_TEMPLATE)).then_some("RestTemplate");
    }
    let on = call.on.as_deref()?;
    let first = chain(on).last().unwrap_or(call);
    let start = first.on.as_deref();
    let (class, object) = (start.and_then(last_name).unwrap_or_default(), start.and_then(type_of).unwrap_or_default());
    match (call.name.as_str(), first.name.as_str()) {
        ("build", _) if object.ends_with("RestTemplateBuilder") => Some("RestTemplate"),
        ("build", _) if object.ends_with("RestClient.Builder") => Some("RestClient"),
        ("create", "create") | ("build", "builder")
            if unit.means(class, "org.springframework.web.client.RestClient") =>
        {
            // It may be made from a RestTemplate that has one.
            (first.arguments.is_empty() || !unit.text.contains("RestTemplate")).then_some("RestClient")
        }
        ("create", "create") | ("build", "builder")
            if !is_bean && unit.means(class, "org.springframework.web.reactive.function.client.WebClient") =>
        {
            Some("WebClient")
        }
        ("newHttpClient", _) | ("build", "newBuilder") if !is_bean && unit.means(class, "java.net.http.HttpClient") => {
            Some("HttpClient")
        }
        _ => None,
    }
}
