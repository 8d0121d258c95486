//! Each address works from where it is used: on the host, and in a container.

use super::address::{self, Address};
use super::checks::{ADVERTISED, Fault, HOST_DEFAULT, UNSET_ADDRESS};
use super::service::Service;
use super::settings::Settings;
use super::spring::{Property, Resolved, View};
use super::stack::{folder_of, resolve};
use super::variables::{Environment, is_known};
use super::yaml::Node;
use crate::workspace::path;

/// A broker sends its clients on to the address that it advertises, so a published port alone is not enough.
pub fn advertised(service: &Service, settings: &Settings<'_>) -> Vec<Fault> {
    if service.host_ports().next().is_none() {
        return Vec::new();
    }
    let unreachable = service.environment.iter().filter(|(name, setting)| {
        settings.advertised_suffixes.iter().any(|suffix| name.ends_with(suffix))
            && is_known(&setting.value)
            && !setting.value.contains(['$', '{'])
            && !setting.value.is_empty()
            && !address::all_in(&setting.value).iter().any(|address| leads_to(address, service, settings))
    });
    let fault = |(name, setting): (&String, &super::variables::Setting)| {
        let message = format!(
            "{name} of the service {} lists no address that works from the host. The service {}: add localhost with \
             such a port.",
            service.name,
            service.ports_in_words()
        );
        Fault::new(&ADVERTISED, &setting.place, &format!("{} {name}", service.name), message)
    };
    unreachable.map(fault).collect()
}

/// Whether a program on the host may reach `service` at `address`.
fn leads_to(address: &Address, service: &Service, settings: &Settings<'_>) -> bool {
    let on_port = |port| service.publishes(port);
    settings.is_host(&address.host)
        && (service.has_hidden_ports() || address.port.map_or(service.host_ports().next().is_some(), on_port))
}

pub struct Wiring<'a> {
    pub services: &'a [Service],
    pub properties: &'a [Property],
    pub settings: &'a Settings<'a>,
}

impl<'a> Wiring<'a> {
    pub fn check(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for property in self.properties.iter().filter(|property| property.value.contains("${")) {
            let on_host = self.view(property, &Environment::new()).own_value();
            if on_host.defaulted.is_empty() || !is_known(&on_host.text) {
                continue;
            }
            faults.extend(self.apps().find_map(|app| self.host_default(property, &on_host, app)));
            // Where several services are built from one folder, any of them may be the one that reads this file.
            let unset: Option<Vec<_>> = self.builders(property).map(|app| self.unset_address(property, app)).collect();
            faults.extend(unset.into_iter().flatten().next());
        }
        faults
    }

    pub fn view<'v>(&'v self, from: &'v Property, environment: &'v Environment) -> View<'v> {
        View { all: self.properties, environment, from }
    }

    fn apps(&self) -> impl Iterator<Item = &'a Service> {
        self.services.iter().filter(|service| service.node.get(self.settings.app_key).is_some())
    }

    /// The applications that are built from the folder that holds `property`.
    pub fn builders(&self, property: &Property) -> impl Iterator<Item = &'a Service> {
        self.apps().filter(|app| self.sources(app).is_some_and(|folder| path::is_within(&property.place.file, &folder)))
    }

    /// The folder of its Dockerfile or else its build context, whichever first holds a configuration file.
    fn sources(&self, app: &Service) -> Option<String> {
        let build = |key| app.node.get("build").and_then(|build| build.text_at(key)).unwrap_or_default();
        let dockerfile = resolve(build("context"), build("dockerfile"));
        let beside_dockerfile = Some(folder_of(&dockerfile)).filter(|_| !build("dockerfile").is_empty());
        let holds_config = |folder: &&str| self.properties.iter().any(|one| path::is_within(&one.place.file, folder));
        beside_dockerfile.into_iter().chain([build("context")]).find(holds_config).map(str::to_owned)
    }

    /// In its container `app` reaches a service by name. The default must reach the same one from the host.
    fn host_default(&self, property: &Property, on_host: &Resolved, app: &Service) -> Option<Fault> {
        if self.sources(app).is_some_and(|folder| !path::is_within(&property.place.file, &folder)) {
            return None;
        }
        let inside = self.view(property, &app.environment).own_value();
        let by_name = |address: &Address| self.services.iter().find(|service| service.answers_to(&address.host));
        let used = address::all_in(&inside.text);
        let targets: Vec<_> = used.iter().filter(|address| address.port.is_some()).filter_map(by_name).collect();
        let defaults = address::all_in(&on_host.text);
        let (target, default) = (targets.first()?, defaults.first()?);
        // A profile's default may well be meant for a container or a server.
        let is_for_elsewhere = property.profile.is_some() && !self.settings.is_host(&default.host);
        let reaches = |service: &&Service| defaults.iter().any(|address| leads_to(address, service, self.settings));
        if inside.supplied.is_empty() || is_for_elsewhere || targets.iter().any(reaches) {
            return None;
        }
        let (names, service) = (on_host.defaulted.join(" and "), &target.name);
        let message = format!(
            "the default of {names} in {} leads to {default}, but the service {service} {}. A run on the host will not \
             reach it: default to localhost and a port that it publishes.",
            property.name,
            target.ports_in_words()
        );
        Some(Fault::new(&HOST_DEFAULT, &property.place, &format!("{} {service} {default}", property.name), message))
    }

    /// A default that is right on the host leads nowhere in the container of `app`.
    fn unset_address(&self, property: &Property, app: &Service) -> Option<Fault> {
        let name = property.name.to_lowercase();
        let is_for_browser = self.settings.browser_properties.iter().any(|part| name.contains(&part.to_lowercase()));
        if is_for_browser || app.shares_network() || may_be_set_otherwise(property, app) || !is_active(property, app) {
            return None;
        }
        let inside = self.view(property, &app.environment).own_value();
        let is_default = |address: &Address| !inside.supplied.iter().any(|value| value.contains(&address.host));
        let others = || self.services.iter().filter(|service| service.name != app.name);
        let (address, target) = (address::all_in(&inside.text).into_iter())
            .filter(|address| address.is_loopback() && is_default(address))
            .find_map(|address| {
                Some((address.clone(), others().find(|it| address.port.is_some_and(|port| it.publishes(port)))?))
            })?;
        let names_target = |other: &Property| {
            let value = self.view(other, &Environment::new()).own_value().text;
            address::all_in(&value).iter().any(|address| address.port.is_some() && target.answers_to(&address.host))
        };
        if self.properties.iter().any(names_target) {
            return None;
        }
        let (variable, app, target) = (inside.defaulted.first()?, &app.name, &target.name);
        let message = format!(
            "the service {app} does not set {variable}, so in its container {} leads to {address}, which is that \
             container itself. Set {variable} in its environment, with the host {target}.",
            property.name
        );
        Some(Fault::new(&UNSET_ADDRESS, &property.place, &format!("{} {target}", property.name), message))
    }
}

/// Whether the container of `app` runs with the profile that `property` needs.
pub fn is_active(property: &Property, app: &Service) -> bool {
    let active = app.variable("SPRING_PROFILES_ACTIVE").unwrap_or("default");
    property.profile.as_ref().is_none_or(|profile| active.split(',').any(|name| name.trim() == profile))
}

/// By a file that is not here, by JSON, or by an argument such as `-Dspring.datasource.url=…`.
fn may_be_set_otherwise(property: &Property, app: &Service) -> bool {
    let arguments = ["command", "entrypoint"].into_iter().flat_map(|key| app.node.items_at(key)).filter_map(Node::text);
    let mut texts = arguments.chain(app.environment.values().map(|setting| setting.value.as_str()));
    app.has_hidden_variables
        || app.variable("SPRING_APPLICATION_JSON").is_some()
        || texts.any(|text| text.contains(&format!("{}=", property.name)))
}
