//! What the checks need to know about a service.

use std::ops::RangeInclusive;

use super::address::{self, Address};
use super::images::Image;
use super::settings::Settings;
use super::variables::{Environment, Setting, is_known};
use super::vocabulary::{WORDS, mentions};
use crate::source::Place;
use crate::source::yaml::{Node, Value};

#[derive(Debug)]
pub struct Service {
    pub name: String,
    /// Its definition, after overrides and `extends`.
    pub node: Node,
    pub environment: Environment,
    /// Whether an `env_file` is missing here, so that any variable may be set after all.
    pub has_hidden_variables: bool,
    /// Whether `docker compose up` starts it, with the profiles in `COMPOSE_PROFILES`.
    pub is_started: bool,
}

/// A port of the host that leads to a container.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HostPort {
    /// Empty for every interface.
    pub interface: String,
    pub numbers: RangeInclusive<u16>,
    pub protocol: String,
}

impl HostPort {
    /// `binding` is `5432`, `8000-8002` or `127.0.0.1:5432`.
    pub fn parse(binding: &str, protocol: &str) -> Option<Self> {
        let (interface, numbers) = binding.rsplit_once(':').unwrap_or(("", binding));
        let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
        let interface = interface.trim_matches(['[', ']']);
        Some(Self {
            interface: if ["0.0.0.0", "::"].contains(&interface) { "" } else { interface }.to_owned(),
            numbers: first.trim().parse().ok().filter(|first| *first > 0)?..=last.trim().parse().ok()?,
            protocol: protocol.to_lowercase(),
        })
    }

    /// The lowest port that both want.
    pub fn clash(&self, other: &Self) -> Option<u16> {
        let share_interface =
            self.interface == other.interface || self.interface.is_empty() || other.interface.is_empty();
        let first = *self.numbers.start().max(other.numbers.start());
        let overlap = self.numbers.contains(&first) && other.numbers.contains(&first);
        (share_interface && overlap && self.protocol == other.protocol).then_some(first)
    }
}

impl Service {
    /// The fixed ports that it has on the host.
    pub fn host_ports(&self) -> impl Iterator<Item = (HostPort, &Place)> {
        self.node.items_at("ports").iter().filter_map(|entry| {
            let (binding, protocol) = binding(entry)?;
            Some((HostPort::parse(&binding, protocol)?, &entry.place))
        })
    }

    pub fn publishes(&self, port: u16) -> bool {
        self.host_ports().any(|(published, _)| published.numbers.contains(&port))
    }

    /// Each port of the container that is listed, after the port of the host that leads to it, if that is fixed.
    pub fn port_pairs(&self) -> impl Iterator<Item = (Option<u16>, u16)> {
        self.node.items_at("ports").iter().flat_map(|entry| {
            let outside = binding(entry).and_then(|(binding, protocol)| HostPort::parse(&binding, protocol));
            let mut outside = outside.into_iter().flat_map(|port| port.numbers);
            let inside = entry.text_at("target").or_else(|| entry.text()?.split('/').next()?.rsplit(':').next());
            let inside = inside.and_then(|numbers| HostPort::parse(numbers, "")).into_iter().flat_map(|it| it.numbers);
            inside.map(move |port| (outside.next(), port))
        })
    }

    /// Whether its container has a server on `port`, by the file or by its image.
    pub fn listens_on(&self, port: u16) -> bool {
        let is_usual = |image: Image<'_>| WORDS.servers.iter().any(|it| it.port == port && image.is_one_of(&it.images));
        self.port_pairs().any(|(_, inside)| inside == port)
            || self.says("expose", &port.to_string())
            || self.image().is_some_and(is_usual)
    }

    /// Whether a program on the host may reach it at `address`.
    pub fn is_reached_from_host(&self, address: &Address, settings: &Settings<'_>) -> bool {
        let on_port = address.port.map_or(self.host_ports().next().is_some(), |port| self.publishes(port));
        settings.is_host(&address.host) && (on_port || self.has_hidden_ports())
    }

    /// Whether it may be reached on a port of the host that cannot be told from here.
    pub fn has_hidden_ports(&self) -> bool {
        let mut bindings = self.node.items_at("ports").iter().filter_map(binding);
        self.shares_network() || bindings.any(|(binding, _)| !is_known(binding.rsplit(':').next().unwrap_or_default()))
    }

    /// Whether its `localhost` is that of the host or of another container.
    pub fn shares_network(&self) -> bool {
        self.node.text_at("network_mode").is_some_and(|mode| mode != "bridge")
    }

    /// Such as "publishes 5432, 9092".
    pub fn ports_in_words(&self) -> String {
        let mut numbers: Vec<_> = self.host_ports().map(|(port, _)| port.numbers.into_inner()).collect();
        numbers.sort_unstable();
        numbers.dedup_by(|next, range| {
            let joins = next.0 <= range.1.saturating_add(1);
            range.1 = if joins { range.1.max(next.1) } else { range.1 };
            joins
        });
        let words =
            |(first, last): &(u16, u16)| if first == last { first.to_string() } else { format!("{first}-{last}") };
        let list = numbers.iter().map(words).collect::<Vec<_>>().join(", ");
        format!("publishes {}", if list.is_empty() { "no fixed port" } else { &list })
    }

    /// Whether other containers reach it by the name `host`.
    pub fn answers_to(&self, host: &str) -> bool {
        let networks = self.node.get("networks").map_or(&[][..], Node::entries);
        let aliases = networks.iter().flat_map(|(_, network)| network.items_at("aliases")).filter_map(Node::text);
        let names = ["container_name", "hostname"].into_iter().filter_map(|key| self.node.text_at(key));
        names.chain(aliases).chain([self.name.as_str()]).any(|name| name.eq_ignore_ascii_case(host))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(|setting| setting.value.as_str())
    }

    pub fn image(&self) -> Option<Image<'_>> {
        self.node.text_at("image").map(Image::parse)
    }

    /// Whether it only adds to a service that another file defines.
    pub fn is_incomplete(&self) -> bool {
        ["image", "build", "provider"].iter().all(|key| self.node.get(key).is_none())
    }

    /// Whether one of its variables holds an address of `other`, or its name as a host.
    pub fn is_client_of(&self, other: &Self) -> bool {
        let names_it = |(name, setting): (&String, &Setting)| {
            let is_host = name.contains("HOST") || name.contains("ADDR");
            address::all_in(&setting.value)
                .iter()
                .any(|it| (is_host || it.port.is_some() || setting.value.contains("://")) && other.answers_to(&it.host))
        };
        self.name != other.name && self.environment.iter().any(names_it)
    }

    /// Whether it has the image of a server only for a client in it, as a job that seeds another service has.
    pub fn borrows_its_image(&self) -> bool {
        let runs_client = || WORDS.clients.iter().any(|client| self.says("command", client));
        self.node.get("depends_on").is_some()
            && self.node.items_at("ports").is_empty()
            && (self.node.get("entrypoint").is_some() || runs_client())
    }

    pub fn depends_on(&self, other: &Self) -> bool {
        self.node.get("depends_on").is_some_and(|on| on.get(&other.name).is_some())
    }

    /// The source of each volume, as a root-relative path if it is one, and its place in the container.
    pub fn mounts(&self) -> impl Iterator<Item = (&str, &str)> {
        let volumes = self.node.items_at("volumes").iter();
        volumes.filter_map(|volume| Some((volume.text_at("source")?, volume.text_at("target")?)))
    }

    /// Whether `word` stands anywhere under `key`.
    pub fn says(&self, key: &str, word: &str) -> bool {
        fn holds(node: &Node, word: &str) -> bool {
            match &node.value {
                Value::Null => false,
                Value::Text(text) => mentions(text, word),
                Value::List(items) => items.iter().any(|item| holds(item, word)),
                Value::Map(entries) => entries.iter().any(|(_, entry)| holds(entry, word)),
            }
        }
        self.node.get(key).is_some_and(|node| holds(node, word))
    }

    /// Whether it is started when Boot's own Compose support asks for `profiles`, which may be none.
    pub fn is_started_with(&self, profiles: &[String]) -> bool {
        if profiles.is_empty() { self.is_started } else { is_in_profiles(&self.node, profiles) }
    }

    pub fn is_ignored_by_boot(&self) -> bool {
        self.node.get("labels").is_some_and(|labels| labels.get("org.springframework.boot.ignore").is_some())
    }
}

/// Whether Compose starts `service` with the profiles `active`. With none, the empty name is active.
pub fn is_in_profiles(service: &Node, active: &[String]) -> bool {
    let own = service.items_at("profiles");
    let is_active =
        |name: &str| active.iter().any(|it| it == name || it == "*") || (active.is_empty() && name.is_empty());
    own.is_empty() || own.iter().filter_map(Node::text).any(is_active)
}

/// The host's side of an entry of `ports`, in either syntax, and its protocol.
fn binding(entry: &Node) -> Option<(String, &str)> {
    let Value::Text(short) = &entry.value else {
        let interface = entry.text_at("host_ip").unwrap_or_default();
        let binding = format!("{interface}:{}", entry.text_at("published")?);
        return Some((binding, entry.text_at("protocol").unwrap_or("tcp")));
    };
    let (mapping, protocol) = short.split_once('/').unwrap_or((short, "tcp"));
    let binding = mapping.rsplit_once(':').map(|(binding, _)| binding);
    // A variable alone may hold both sides.
    Some((binding.or((!is_known(mapping)).then_some(mapping))?.to_owned(), protocol))
}
