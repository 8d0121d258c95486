//! On the host, the application reaches a service only on a port that the service publishes.

use super::address::Address;
use super::app::App;
use super::checks::{Fault, HOST_DEFAULT, UNSURE};
use super::dial::Dial;
use super::module::{HostRun, Module};
use super::run::key;
use super::service::Service;
use super::survey::Survey;
use crate::report::Check;

/// An address on the host at which the application looks for a service.
struct Link<'a> {
    module: &'a Module,
    run: &'a HostRun,
    dial: &'a Dial,
}

fn links<'a>(survey: &'a Survey<'_>, module: &'a Module) -> impl Iterator<Item = Link<'a>> {
    let all = module.known_runs().flat_map(move |run| run.dials.iter().map(move |dial| Link { module, run, dial }));
    all.filter(|link| link.dial.addresses.iter().all(|address| survey.settings.is_host(&address.host)))
}

impl Link<'_> {
    fn address(&self) -> &Address {
        &self.dial.addresses[0]
    }

    fn reaches(&self, service: &Service, survey: &Survey<'_>) -> bool {
        let is_supplied =
            self.dial.connection.map_or(self.dial.property.starts_with("management."), |it| it.is_supplied_by_boot);
        (self.run.has_boot_support && is_supplied && !service.is_ignored_by_boot())
            || self.dial.addresses.iter().any(|address| service.is_reached_from_host(address, survey.settings))
    }

    /// Whether no profile and no other compose file leads this property to `target`.
    fn misses(&self, target: &Service, survey: &Survey<'_>) -> bool {
        let repository = |service: &Service| service.image().map(|image| image.repository.to_owned());
        // A second database beside it is no way to reach this one.
        let is_twin = |other: &&Service| {
            other.name == target.name
                || (other.node.place.file != target.node.place.file && repository(other) == repository(target))
        };
        let twins: Vec<_> = survey.all_for(&self.module.folder).filter(is_twin).chain([target]).collect();
        let mut same = links(survey, self.module).filter(|other| key(&other.dial.property) == key(&self.dial.property));
        !same.any(|link| twins.iter().any(|twin| link.reaches(twin, survey)))
    }

    fn fault(&self, check: &'static Check, target: &Service) -> Fault {
        let (property, address, service) = (&self.dial.property, self.address(), &target.name);
        let what = match &self.dial.defaulted[..] {
            [] => property.clone(),
            names => format!("the default of {} in {property}", names.join(" and ")),
        };
        let message = format!(
            "{what} leads to {address}, but the service {service} {}. A run on the host will not reach it: use \
             localhost and a port that it publishes.",
            target.ports_in_words()
        );
        Fault::new(check, &self.dial.place, &format!("{} {service} {address}", key(property)), message)
    }
}

/// In its container `app` reaches a service by name. If that port is published, the default is meant to lead there.
pub fn defaults(survey: &Survey<'_>, app: &App<'_>, services: &[Service]) -> Vec<Fault> {
    let fault = |link: Link<'_>| {
        let inside = app.dials.iter().find(|it| key(&it.property) == key(&link.dial.property))?;
        let is_published = |service: &&Service| {
            let mut used = inside.addresses.iter().filter(|address| service.answers_to(&address.host));
            used.any(|address| service.port_pairs().any(|(outside, it)| outside.is_some() && Some(it) == address.port))
        };
        let target = services.iter().find(is_published)?;
        let mut named =
            services.iter().filter(|it| inside.addresses.iter().any(|address| it.answers_to(&address.host)));
        (!link.dial.defaulted.is_empty() && !inside.supplied.is_empty() && named.all(|it| link.misses(it, survey)))
            .then(|| link.fault(&HOST_DEFAULT, target))
    };
    links(survey, app.module).filter_map(fault).collect()
}

/// A module that has no container can only run on the host. It may still be meant for a server outside Compose.
pub fn without_container(survey: &Survey<'_>, module: &Module) -> Vec<Fault> {
    let fault = |link: Link<'_>| {
        let port = link.dial.connection.and(link.address().port)?;
        let candidates = survey.nearest(&module.folder, |service| service.listens_on(port));
        let is_served = survey.all_for(&module.folder).any(|service| service.publishes(port));
        let [target] = candidates[..] else { return None };
        // Such as the database of an identity server.
        let is_anothers = survey.all_for(&module.folder).any(|other| other.is_client_of(target));
        (!is_served && !is_anothers && target.host_ports().next().is_some() && link.misses(target, survey))
            .then(|| link.fault(&UNSURE, target))
    };
    links(survey, module).filter_map(fault).collect()
}

/// An address that led to a service `before`, and no longer does although both are still there.
pub fn broken(now: &Survey<'_>, before: &Survey<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for module in &now.modules {
        let Some(earlier) = before.modules.iter().find(|it| it.folder == module.folder) else { continue };
        for link in links(now, module).filter(|it| it.dial.connection.is_some() || !it.dial.defaulted.is_empty()) {
            let is_same =
                |old: &Link<'_>| old.dial.property == link.dial.property && old.dial.addresses == link.dial.addresses;
            let Some(old) = links(before, earlier).find(is_same) else { continue };
            let Some(port) = link.address().port else { continue };
            let reached = before
                .nearest(&module.folder, |it| it.publishes(port) || (it.listens_on(port) && old.reaches(it, before)));
            let targets = now.nearest(&module.folder, |it| reached.iter().any(|old| old.name == it.name));
            if let Some(target) = targets.first()
                && !now
                    .all_for(&module.folder)
                    .any(|it| it.publishes(port) && it.node.place.file == target.node.place.file)
                && targets.iter().all(|it| !link.reaches(it, now))
            {
                faults.push(link.fault(&HOST_DEFAULT, target));
            }
        }
    }
    faults
}
