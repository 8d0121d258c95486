//! The application and its database agree on the name, the user and whether there is a password.

use regex_lite::Regex;

use super::address;
use super::checks::{DATASOURCE, Fault, UNCHECKED};
use super::images::Image;
use super::service::Service;
use super::spring::View;
use super::variables::{Environment, is_known};
use super::wiring::{Wiring, is_active};
use super::yaml::Place;
use crate::policy::compose::{DatasourcePair, Engine, OneOrMany};
use crate::workspace::POLICY_FILE;

/// The last segment of a URL's path.
const DATABASE_PATTERN: &str = r"://[^?;]*/([^/?;@]+)(?:[?;]|$)";

pub fn check(wiring: &Wiring<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for pair in wiring.settings.datasources {
        for url in wiring.properties.iter().filter(|property| property.is(&pair.url_property)) {
            let on_host = Environment::new();
            let apps = wiring.builders(url).filter(|app| is_active(url, app) && !app.has_hidden_variables);
            let runs = apps.map(|app| (format!("in the service {}", app.name), &app.environment));
            for (run, environment) in std::iter::once(("on the host".to_owned(), &on_host)).chain(runs) {
                match disagreements(wiring, pair, &wiring.view(url, environment)) {
                    Ok(found) => faults.extend(found.into_iter().map(|disagreement| {
                        let message = format!("{run}, {disagreement}.");
                        Fault::new(&DATASOURCE, &url.place, &message, message.clone())
                    })),
                    Err(cause) => {
                        let message = format!("a pattern in compose.datasource_pairs cannot be used: {cause}");
                        faults.push(Fault::new(&UNCHECKED, &Place::line(POLICY_FILE, 1), "pattern", message));
                    }
                }
            }
        }
    }
    faults
}

fn disagreements(
    wiring: &Wiring<'_>,
    pair: &DatasourcePair,
    view: &View<'_>,
) -> Result<Vec<String>, regex_lite::Error> {
    let url = view.own_value().text;
    let Some((service, engine)) = database_at(&url, wiring, pair) else { return Ok(Vec::new()) };
    let in_url = |pattern: Option<&str>| -> Result<Option<String>, regex_lite::Error> {
        let pattern = pattern.map(Regex::new).transpose()?;
        Ok(pattern.and_then(|pattern| Some(pattern.captures(&url)?.get(1)?.as_str().to_owned())))
    };
    let property = |name: &Option<String>| view.value_of(name.as_deref()?);
    let database = in_url(pair.database_pattern.as_deref().or(Some(DATABASE_PATTERN)))?;
    let user = property(&pair.username_property).or(in_url(pair.username_pattern.as_deref())?);
    let password = property(&pair.password_property).or(in_url(pair.password_pattern.as_deref())?);
    let given = |names: &Option<OneOrMany<String>>| {
        names.as_ref()?.as_slice().iter().find_map(|name| Some((name.clone(), service.variable(name)?)))
    };

    let is_superuser = user.is_some() && user == engine.superuser;
    let mut found = Vec::new();
    for (what, ours, theirs) in [
        ("database", database, given(&engine.database_env)),
        ("user", user.filter(|_| !is_superuser), given(&engine.username_env)),
    ] {
        if let (Some(ours), Some((variable, theirs))) = (ours, theirs)
            && ours != theirs
            && is_known(&ours)
            && is_known(theirs)
        {
            found.push(format!(
                "the application asks for the {what} {ours:?}, but {variable} of the service {} is {theirs:?}",
                service.name
            ));
        }
    }
    let ours = password.unwrap_or_default();
    let theirs = given(&engine.password_env).map(|(_, value)| value).unwrap_or_default();
    let is_hidden =
        service.has_hidden_variables || service.environment.keys().any(|name| name.ends_with("PASSWORD_FILE"));
    let can_tell = engine.password_env.is_some() && !is_superuser && !is_hidden && is_known(&ours) && is_known(theirs);
    if can_tell && ours.is_empty() != theirs.is_empty() {
        let (ours, theirs) = if ours.is_empty() { ("no", "one") } else { ("a", "none") };
        found.push(format!("the application has {ours} password, but the service {} has {theirs}", service.name));
    }
    Ok(found)
}

/// The database service that `url` leads to, from the host or from a container.
fn database_at<'a>(url: &str, wiring: &Wiring<'a>, pair: &'a DatasourcePair) -> Option<(&'a Service, &'a Engine)> {
    let address = address::all_in(url).into_iter().next()?;
    let scheme = url.split("://").next()?;
    wiring.services.iter().find_map(|service| {
        let repository = Image::parse(service.node.text_at("image")?).repository;
        let runs = |image: &String| repository == image || repository.ends_with(&format!("/{image}"));
        let engine = pair.engines.iter().find(|engine| engine.images.as_slice().iter().any(runs))?;
        // Without a port, `jdbc:mysql://localhost` can only mean a MySQL.
        let speaks_scheme = || engine.images.as_slice().iter().any(|image| scheme.contains(image));
        let from_host = address.port.map_or_else(speaks_scheme, |port| service.publishes(port));
        let is_meant = service.answers_to(&address.host) || (wiring.settings.is_host(&address.host) && from_host);
        is_meant.then_some((service, engine))
    })
}
