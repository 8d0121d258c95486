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
    /// The port on which such a server usually listens.
    pub usual_port: Option<u16>,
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
        let mut value = run.value(name)?;
        let usual_port = usual_port(&value.text).or(connection.and_then(|it| it.port));
        let addresses = Some(addresses(run, name, &mut value, usual_port)).filter(|found| !found.is_empty())?;
        let (place, Resolved { defaulted, supplied, .. }) = (run.place_of(name)?.clone(), value);
        Some(Dial { property: name.to_owned(), place, addresses, usual_port, defaulted, supplied, connection })
    };
    names.into_values().filter_map(dial).collect()
}

fn usual_port(url: &str) -> Option<u16> {
    let scheme = url.split_once("://")?.0.rsplit(':').next()?;
    WORDS.servers.iter().find(|server| server.schemes.iter().any(|known| known == scheme)).map(|server| server.port)
}

/// Each with its port: its own, that of the property beside a `host`, or else `port`.
fn addresses(run: &Run, name: &str, value: &mut Resolved, mut port: Option<u16>) -> Vec<Address> {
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
    addresses
}
