//! In the application's container, `localhost` is that container itself.

use super::address::Address;
use super::app::App;
use super::checks::{Fault, UNSET_ADDRESS, UNSURE};
use super::dial::Dial;
use super::run::key;
use super::service::Service;
use super::survey::Survey;
use crate::source::spring::Property;

pub fn check(survey: &Survey<'_>, app: &App<'_>, services: &[Service]) -> Vec<Fault> {
    if app.doubt.is_some() {
        return Vec::new();
    }
    // What it depends on may stand in a second file, which is started with this one.
    let needed = survey.all_for(&app.module.folder).filter(|other| app.service.depends_on(other));
    let services: Vec<_> = services.iter().chain(needed).collect();
    app.dials.iter().filter_map(|dial| stray(app, dial, &services)).collect()
}

fn stray(app: &App<'_>, dial: &Dial, services: &[&Service]) -> Option<Fault> {
    let address = dial.addresses.first().filter(|_| dial.addresses.iter().all(Address::is_loopback))?;
    let port = address.port.filter(|port| !is_own_port(app, *port))?;
    let serves = |it: &Service| it.listens_on(port) || dial.usual_port.is_some_and(|usual| it.listens_on(usual));
    let is_meant = |it: &&Service| it.publishes(port) || (dial.connection.is_some() && serves(it));
    let others = services.iter().copied().filter(|it| it.name != app.service.name).filter(is_meant);
    let target = others.min_by_key(|it| (!app.service.depends_on(it), !it.publishes(port)))?;
    let supplier = dial.supplied.iter().find(|variable| variable.value.contains(&address.host));
    let check = match dial.connection {
        // Another of its properties may be the one that counts.
        Some(connection) if app.dials.iter().any(|it| it.is_of(connection) && !it.addresses[0].is_loopback()) => {
            return None;
        }
        Some(_) => &UNSET_ADDRESS,
        // Only a default says that a property of the project's own is meant to be set, and it may go unused.
        None if dial.defaulted.is_empty() || supplier.is_some() || reaches(app, target) => return None,
        None if app.service.depends_on(target) => &UNSET_ADDRESS,
        None => &UNSURE,
    };
    let (service, property, target) = (&app.service.name, &dial.property, &target.name);
    let (cause, variable) = match (supplier, dial.defaulted.first()) {
        (Some(Property { name, .. }), _) => (format!("sets {name} for the host"), name.clone()),
        (None, Some(name)) => (format!("does not set {name}"), name.clone()),
        (None, None) => {
            ("keeps this address".into(), property.to_uppercase().replace(['.', '['], "_").replace(['-', ']'], ""))
        }
    };
    let message = format!(
        "the service {service} {cause}, so in its container {property} leads to {address}, which is that container \
         itself. Set {variable} in its environment, with the name of a service, such as {target}, as the host."
    );
    let place = supplier.map_or(&dial.place, |variable| &variable.place);
    Some(Fault::new(check, place, &format!("{} {target}", key(property)), message))
}

fn is_own_port(app: &App<'_>, port: u16) -> bool {
    let own = app.run.text("server.port").map_or(Some(8080), |text| text.parse().ok());
    own == Some(port) || app.service.listens_on(port)
}

fn reaches(app: &App<'_>, target: &Service) -> bool {
    app.dials.iter().flat_map(|dial| &dial.addresses).any(|address| target.answers_to(&address.host))
}
