//! A broker sends its clients on to the address that it advertises, so a published port alone is not enough.

use super::address::{self, Address};
use super::app::App;
use super::checks::{ADVERTISED, Fault};
use super::dial::Dial;
use super::module::Module;
use super::service::Service;
use super::setup::Setup;
use super::survey::Survey;
use super::variables::is_known;
use super::vocabulary::mentions;

pub fn check(survey: &Survey<'_>, setup: &Setup, services: &[Service], apps: &[App<'_>]) -> Vec<Fault> {
    let settings = survey.settings;
    let mut faults = Vec::new();
    for service in services.iter().filter(|service| !service.has_hidden_ports()) {
        for (name, setting) in &service.environment {
            let is_plain = is_known(&setting.value) && !setting.value.is_empty() && !setting.value.contains(['$', '{']);
            if !is_plain || !settings.advertised_suffixes.iter().any(|suffix| name.ends_with(suffix)) {
                continue;
            }
            let advertised = address::all_in(&setting.value);
            // Any other name may lead to this machine.
            let is_for_containers = |it: &Address| settings.is_host(&it.host) || service.answers_to(&it.host);
            let ports = client_ports(service, &advertised);
            if advertised.iter().all(|it| is_for_containers(it) && !service.is_reached_from_host(it, settings))
                && !ports.is_empty()
                && has_client_on_host(survey, setup, service, &ports, (services, apps))
            {
                let message = format!(
                    "{name} of the service {} lists no address that works from the host. The service {}: add localhost \
                     with such a port.",
                    service.name,
                    service.ports_in_words()
                );
                faults.push(Fault::new(&ADVERTISED, &setting.place, &format!("{} {name}", service.name), message));
            }
        }
    }
    faults
}

/// The ports of the host that lead to a listener, unlike one for metrics.
fn client_ports(service: &Service, advertised: &[Address]) -> Vec<u16> {
    let is_listener = |inside: u16| {
        let mut lists = service.environment.iter().filter(|(name, _)| name.ends_with("_LISTENERS"));
        advertised.iter().any(|it| it.port == Some(inside))
            || lists.any(|(_, list)| mentions(&list.value, &inside.to_string()))
    };
    service.port_pairs().filter(|(_, inside)| is_listener(*inside)).filter_map(|(outside, _)| outside).collect()
}

/// Whether the application dials it from the host, or else no container does, so that only the host can be meant.
fn has_client_on_host(
    survey: &Survey<'_>,
    setup: &Setup,
    broker: &Service,
    ports: &[u16],
    (services, apps): (&[Service], &[App<'_>]),
) -> bool {
    let from_host = |dial: &Dial| {
        dial.addresses
            .iter()
            .any(|it| survey.settings.is_host(&it.host) && it.port.is_some_and(|it| ports.contains(&it)))
    };
    let by_name = |address: &Address| address.port.is_some() && broker.answers_to(&address.host);
    let on_host = |module: &Module| module.known_runs().flat_map(|run| &run.dials).any(from_host);
    let served = || survey.served(setup);
    let configured = served().flat_map(|it| &it.on_host).flat_map(|run| &run.dials);
    let mut dialled = configured.chain(apps.iter().flat_map(|app| &app.dials)).flat_map(|dial| &dial.addresses);
    let others = services.iter().filter(|other| other.name != broker.name);
    let mut given = others.flat_map(|other| other.environment.values()).flat_map(|it| address::all_in(&it.value));
    served().any(on_host) || !(dialled.any(by_name) || given.any(|address| by_name(&address)))
}
