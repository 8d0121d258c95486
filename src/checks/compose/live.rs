//! The project's containers are up and healthy, and nobody else holds their ports.

use super::checks::{DOWN, NOT_UP, PORT_BUSY, PORT_TAKEN, UNCHECKED, finding};
use super::docker::{self, Container, Running};
use super::service::Service;
use super::settings::{self, Exited};
use super::stack::Stack;
use crate::project::Project;
use crate::report::Finding;
use crate::source::Place;

/// What Docker says of `stacks`. That it cannot be asked is a warning.
pub fn check(project: &Project, stacks: &[&Stack]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for stack in stacks {
        let (Ok(services), Some(file)) = (&stack.services, stack.files.first()) else { continue };
        let (root, top) = (&project.root.dir, Place::line(file, 1));
        let unchecked = |what: &str, cause| finding(&UNCHECKED, &top, format!("{what} were not checked: {cause:#}"));
        let containers = match &stack.folder {
            Some(folder) => docker::project_containers(&root.join(folder), &[]),
            None => docker::project_containers(root, &stack.files),
        };
        let containers = match containers {
            Ok(containers) => containers,
            Err(cause) => {
                findings.push(unchecked("containers and ports", cause));
                break;
            }
        };
        let exited = settings::exited(project);
        findings.extend(states(services, &containers, exited.as_ref().copied().unwrap_or_default(), &top));
        findings.extend(exited.err().into_iter().flatten().map(|fault| {
            UNCHECKED.at(&fault.path, fault.position, format!("{}, so an exited container blocks", fault.message))
        }));
        // Of several stacks, one that is down is an alternative to the others, which may hold its ports.
        if services.iter().any(|it| it.host_ports().next().is_some()) && (stacks.len() == 1 || is_started(&containers))
        {
            match docker::running_containers(root) {
                Ok(running) => findings.extend(ports(services, &containers, &running)),
                Err(cause) => findings.push(unchecked("ports", cause)),
            }
        }
    }
    findings
}

/// `top` is where a finding stands whose service is not in the file.
fn states(services: &[Service], containers: &[Container], exited: Exited, top: &Place) -> Vec<Finding> {
    let mut findings = Vec::new();
    for container in containers.iter().filter(|container| !container.is_one_off()) {
        let service = services.iter().find(|service| service.name == container.service);
        let (check, state) = match (container.state.as_str(), container.health.as_deref()) {
            ("running", Some("unhealthy")) => (&DOWN, "is unhealthy".to_owned()),
            ("running", Some("starting")) => (&NOT_UP, "is not healthy yet".to_owned()),
            ("running", _) => continue,
            ("exited", _) if container.exit_code == Some(0) && service.is_none_or(|it| is_job(it, services)) => {
                continue;
            }
            (state, _) => {
                let check = if container.has_ended() && exited == Exited::Warn { &NOT_UP } else { &DOWN };
                let code = container.exit_code.filter(|_| state == "exited");
                (check, code.map_or_else(|| format!("is {state}"), |code| format!("has exited with code {code}")))
            }
        };
        let (name, of) = (&container.name, &container.service);
        let message = format!(
            "the container {name} of the service {of} {state}. See `docker compose logs {of}`, then run \
             `docker compose up -d {of}`."
        );
        findings.push(finding(check, service.map_or(top, |service| &service.node.place), message));
    }
    if is_started(containers) {
        let has_none = |service: &&Service| !containers.iter().any(|container| container.service == service.name);
        for service in services.iter().filter(has_none).filter(|it| it.is_started && !is_job(it, services)) {
            let message = format!("the service {} has no container, although others run.", service.name);
            findings.push(finding(&NOT_UP, &service.node.place, message));
        }
    }
    findings
}

/// A database that was stopped exits with 0 too, so the file must show that a service is meant to end.
fn is_job(service: &Service, all: &[Service]) -> bool {
    let awaits_its_end = |other: &Service| {
        let dependency = other.node.get("depends_on").and_then(|on| on.get(&service.name));
        dependency.and_then(|on| on.text_at("condition")) == Some("service_completed_successfully")
    };
    let serves = ["ports", "expose", "healthcheck"].iter().any(|key| !service.node.items_at(key).is_empty())
        || matches!(service.node.text_at("restart"), Some("always" | "unless-stopped"));
    !serves || all.iter().any(awaits_its_end)
}

fn is_started(containers: &[Container]) -> bool {
    containers.iter().any(|container| !container.has_ended())
}

fn ports(services: &[Service], containers: &[Container], running: &[Running]) -> Vec<Finding> {
    let is_ours = |other: &Running| other.names.split(',').any(|name| containers.iter().any(|own| own.name == name));
    let check = if is_started(containers) { &PORT_TAKEN } else { &PORT_BUSY };
    let mut findings = Vec::new();
    for service in services {
        let own: Vec<_> = containers.iter().filter(|container| container.service == service.name).collect();
        if !service.is_started && own.is_empty() {
            continue;
        }
        let runs = own.iter().any(|container| container.state == "running");
        // From a range Docker picks a port that is free.
        for (wanted, place) in service.host_ports().filter(|(port, _)| !runs || port.numbers.len() == 1) {
            for other in running.iter().filter(|other| !is_ours(other)) {
                if let Some(port) = other.host_ports().find_map(|held| held.clash(&wanted)) {
                    let message = format!(
                        "the container {}, which is not of this project, holds port {port} of the service {}. Publish \
                         another port, or ask the person whether that container may be stopped.",
                        other.names, service.name
                    );
                    findings.push(finding(check, place, message));
                }
            }
        }
    }
    findings
}
