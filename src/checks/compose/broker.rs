//! A broker sends its clients on to the address that it advertises, so a published port alone is not enough.

use super::address::{self, Address};
use super::app::App;
use super::checks::{ADVERTISED, Fault};
use super::dial::Dial;
use super::module::Module;
use super::service::Service;
use super::settings::Settings;
use super::setup::Setup;
use super::survey::Survey;
use super::variables::{Setting, is_known};
use super::vocabulary::mentions;

/// The services of one setup, which may have a file laid over them.
pub struct Brokers<'a> {
    pub survey: &'a Survey<'a>,
    pub setup: &'a Setup,
    pub services: &'a [Service],
    pub apps: &'a [App<'a>],
}

impl Brokers<'_> {
    /// `before` shows which brokers the host could use before the turn.
    pub fn check(&self, before: Option<&Survey<'_>>) -> Vec<Fault> {
        let settings = self.survey.settings;
        let mut faults = Vec::new();
        for service in self.services {
            let earlier = before.into_iter().flat_map(Survey::judged).flat_map(Setup::services);
            let mut earlier =
                earlier.filter(|it| it.name == service.name && it.node.place.file == service.node.place.file);
            let did_work = earlier.any(|it| advertising(it, settings).any(|(_, list)| is_reached(it, list, settings)));
            for (name, setting) in advertising(service, settings).filter(|(_, it)| !is_reached(service, it, settings)) {
                if !self.is_used_from_host(service, &client_ports(service, setting), did_work) {
                    continue;
                }
                let message = format!(
                    "{name} of the service {} lists no address that works from the host. The service {}: add localhost \
                     with such a port.",
                    service.name,
                    service.ports_in_words()
                );
                faults.push(Fault::new(&ADVERTISED, &setting.place, &format!("{} {name}", service.name), message));
            }
        }
        faults
    }

    /// Whether a program on the host is meant to use `broker`, on one of `ports`.
    fn is_used_from_host(&self, broker: &Service, ports: &[u16], did_work: bool) -> bool {
        let from_host =
            |it: &Address| self.survey.settings.is_host(&it.host) && it.port.is_some_and(|it| ports.contains(&it));
        let by_name = |dial: &Dial| dial.addresses.iter().any(|address| broker.answers_to(&address.host));
        let served = || self.survey.served(self.setup);
        let dials_it = |module: &&Module| {
            module.known_runs().flat_map(|run| &run.dials).any(|it| it.addresses.iter().any(from_host))
        };
        let clients: Vec<_> = served().filter(dials_it).collect();
        if clients.is_empty() {
            let configured = served().flat_map(|module| &module.on_host).flat_map(|run| &run.dials);
            let is_for_containers = configured.chain(self.apps.iter().flat_map(|app| &app.dials)).any(by_name)
                || self.services.iter().any(|other| other.is_client_of(broker));
            return !ports.is_empty() && !is_for_containers;
        }
        // A module that has a container may never be run on the host.
        let has_container = |module: &&Module| {
            let is_meant =
                |other: &Service| other.is_client_of(broker) && other.environment.keys().any(|it| module.reads(it));
            self.apps.iter().any(|app| app.module.folder == module.folder)
                || self.services.iter().any(is_meant)
                || module.on_host.iter().flat_map(|run| &run.dials).any(by_name)
        };
        did_work || !clients.iter().all(has_container)
    }
}

fn advertising<'a>(
    service: &'a Service,
    settings: &'a Settings<'_>,
) -> impl Iterator<Item = (&'a String, &'a Setting)> {
    service.environment.iter().filter(|(name, _)| settings.advertised_suffixes.iter().any(|it| name.ends_with(it)))
}

/// Whether a program on the host may reach `service` at one of the addresses in `advertised`.
fn is_reached(service: &Service, advertised: &Setting, settings: &Settings<'_>) -> bool {
    let value = &advertised.value;
    // Any other name may lead to this machine.
    let is_foreign = |it: &Address| !settings.is_host(&it.host) && !service.answers_to(&it.host);
    !is_known(value)
        || value.is_empty()
        || value.contains(['$', '{'])
        || service.shares_network()
        || address::all_in(value).iter().any(|it| is_foreign(it) || service.is_reached_from_host(it, settings))
}

/// The ports of the host that lead to a listener, unlike one for metrics. Where it advertises the host, any may be meant.
fn client_ports(service: &Service, advertised: &Setting) -> Vec<u16> {
    let is_for_host = address::all_in(&advertised.value).iter().any(Address::is_loopback);
    let is_listener = |inside: u16| {
        let lists = service.environment.iter().filter(|(name, _)| name.ends_with("_LISTENERS")).map(|(_, it)| it);
        lists.chain([advertised]).any(|list| mentions(&list.value, &inside.to_string()))
    };
    service
        .port_pairs()
        .filter(|(_, inside)| is_for_host || is_listener(*inside))
        .filter_map(|(outside, _)| outside)
        .collect()
}
