//! The addresses that one run of the application is given.

use std::collections::BTreeMap;

use super::address::{self, Address};
use super::run::{Resolved, Run, key};
use super::settings::Settings;
use super::variables::is_known;
use super::vocabulary::{Connection, WORDS};
use crate::source::Place;
use crate::source::spring::Property;

#[derive(Debug)]
pub struct Dial {
    pub property: String,
    pub place: Place,
    /// Never empty. Those of a cluster are alternatives.
    pub addresses: Vec<Address>,
    /// The names in its placeholders that fell back on their default.
    pub defaulted: Vec<String>,
    /// The variables that went into it.
    pub supplied: Vec<Property>,
    /// `None` for a property that the application may only pass on, or not use at all.
    pub connection: Option<&'static Connection>,
}

impl Dial {
    pub fn is_of(&self, connection: &Connection) -> bool {
        self.connection.is_some_and(|own| std::ptr::eq(own, connection))
    }
}

pub fn all_of(run: &Run, settings: &Settings<'_>) -> Vec<Dial> {
    let known = WORDS.connections.iter().flat_map(|it| it.properties.iter().map(move |name| (name, it)));
    let connections: BTreeMap<_, _> = known.clone().map(|(name, connection)| (key(name), connection)).collect();
    let mut names: BTreeMap<_, _> = known.map(|(name, _)| (key(name), (name.as_str(), name.as_str()))).collect();
    names.extend(run.properties().map(|it| (key(&it.name), (it.name.as_str(), it.list_name()))));
    let dial = |(name, list_name): (&str, &str)| {
        let connection = connections.get(&key(list_name)).copied();
        let is_off = connection.is_some_and(|it| it.switch.as_ref().is_some_and(|switch| run.is_off(switch)));
        if is_off || (connection.is_none() && settings.is_for_browser(name)) {
            return None;
        }
        let (Resolved { defaulted, supplied, .. }, addresses) = addresses(run, name, connection)?;
        let place = run.place_of(name)?.clone();
        Some(Dial { property: name.to_owned(), place, addresses, defaulted, supplied, connection })
    };
    names.into_values().filter_map(dial).collect()
}

/// Each with its port, which may come from the property beside a `host`, or from the kind of server.
fn addresses(run: &Run, name: &str, connection: Option<&Connection>) -> Option<(Resolved, Vec<Address>)> {
    let mut value = run.value(name)?;
    let scheme = value.text.split_once("://").and_then(|(start, _)| start.rsplit(':').next());
    let server = WORDS.servers.iter().find(|it| it.schemes.iter().any(|known| Some(known.as_str()) == scheme));
    let mut port = server.map(|server| server.port).or(connection.and_then(|it| it.port));
    if let Some(beside) = name.strip_suffix(".host").and_then(|start| run.value(&format!("{start}.port"))) {
        port = beside.text.trim().parse().ok();
        value.defaulted.extend(beside.defaulted);
        value.supplied.extend(beside.supplied);
    }
    let mut addresses = address::all_in(&value.text);
    for address in &mut addresses {
        let has_unknown_port = value.text.to_lowercase().split(&format!("{}:", address.host)).nth(1).is_some();
        address.port = address.port.or(port.filter(|_| is_known(&value.text) || !has_unknown_port));
    }
    addresses.retain(|address| address.port.is_some());
    (!addresses.is_empty()).then_some((value, addresses))
}
