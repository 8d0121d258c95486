//! What the checks know of Spring Boot, Testcontainers and the usual images.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub static WORDS: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("vocabulary.json")).expect("the tests read this file"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// In a path or a profile, these say that it is not for a developer's machine.
    elsewhere: Vec<String>,
    /// A folder with one of these is a project of its own.
    pub project_files: Vec<String>,
    /// Programs that start the application with the environment that they were given.
    pub launchers: Vec<String>,
    /// Programs that only start the one that follows them.
    pub before_launcher: Vec<String>,
    /// What a line may begin with, and still show all that the application is given.
    pub shell_commands: Vec<String>,
    /// The launchers that start the application only when they are told to run it.
    pub build_tools: Vec<String>,
    /// Programs for which a job borrows the image of a server.
    pub clients: Vec<String>,
    /// Parts of the names of images that run a JVM.
    pub jvm_images: Vec<String>,
    /// Properties that bring in configuration which is not read here.
    pub outside_configuration: Vec<String>,
    pub outside_configuration_libraries: Vec<String>,
    pub boot_support_libraries: Vec<String>,
    /// Parts of the names of the properties that may go into a connection.
    pub wiring_words: Vec<String>,
    pub servers: Vec<Server>,
    pub connections: Vec<Connection>,
    /// The images that may be behind each `jdbc:tc:NAME`.
    pub testcontainers_drivers: BTreeMap<String, Vec<String>>,
    /// What stands before the digits in a part of a tag that is a version, and no flavour.
    pub version_prefixes: Vec<String>,
    pub built_in_databases: Vec<String>,
}

/// A kind of server, and the port on which it listens unless it is told otherwise.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    pub port: u16,
    pub schemes: Vec<String>,
    pub images: Vec<String>,
}

/// A server to which the application itself surely connects.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// Any one of them may give its address.
    pub properties: Vec<String>,
    pub port: Option<u16>,
    /// The property that switches it off.
    pub switch: Option<String>,
    /// Whether Boot's own Compose support overrules those properties.
    #[serde(default)]
    pub is_supplied_by_boot: bool,
}

pub fn is_for_elsewhere(name: &str) -> bool {
    words(name).any(|word| WORDS.elsewhere.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `text` holds `name`, and not just as a part of a longer name.
pub fn mentions(text: &str, name: &str) -> bool {
    let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '_';
    !name.is_empty()
        && text
            .match_indices(name)
            .any(|(at, _)| !text[..at].ends_with(goes_on) && !text[at + name.len()..].starts_with(goes_on))
}
