//! The services as `docker compose` would see them: override files, `include`, `extends` and `.env` applied.

use std::collections::BTreeSet;
use std::io;

use super::service::{Service, is_in_profiles};
use super::syntax;
use super::variables::{self, Environment, Lookup, Setting, UNKNOWN, is_known};
use crate::source::yaml::{self, Node, Value};
use crate::source::{Place, Unreadable};
use crate::workspace::path;

/// In the order in which Compose looks for them.
pub const FILES: [&str; 4] = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
const OVERRIDES: [&str; 4] =
    ["compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml"];

/// Files that are included or extended in a chain, which is also how a cycle ends.
const MAX_CHAIN: usize = 16;
const MAX_READS: usize = 1000;

/// The text of a root-relative file, if there is one.
pub type Read<'a> = &'a dyn Fn(&str) -> io::Result<Option<String>>;

#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// As `docker compose` in this folder.
    In(&'a str),
    /// As `docker compose -f a -f b`.
    Files(&'a [String]),
}

pub struct Stack {
    pub services: Result<Vec<Service>, Unreadable>,
    /// The files that are laid over each other. None if the folder has no compose file.
    pub files: Vec<String>,
    /// The folder in which Compose finds those files by itself.
    pub folder: Option<String>,
    /// Every file that was looked for.
    pub looked_at: BTreeSet<String>,
}

/// `shell` gives the variables of the environment, which win over those of `.env`. A person may pass on the `.env` of
/// `scope`, so what only that one sets is unknown.
pub fn load(start: Start<'_>, scope: &str, read: Read<'_>, shell: Lookup<'_>) -> Stack {
    let mut loader = Loader { read, files: Vec::new(), looked_at: BTreeSet::new(), reads: 0 };
    let services = loader.top(start, scope, shell);
    let folder = if let Start::In(folder) = start { Some(folder.to_owned()) } else { None };
    Stack { services, files: loader.files, folder, looked_at: loader.looked_at }
}

struct Loader<'a> {
    read: Read<'a>,
    files: Vec<String>,
    looked_at: BTreeSet<String>,
    reads: usize,
}

impl Loader<'_> {
    fn text(&mut self, file: &str) -> Result<Option<String>, Unreadable> {
        let fault = |cause: String| Place::line(file, 1).unreadable(cause);
        self.looked_at.insert(file.to_owned());
        self.reads += 1;
        if self.reads > MAX_READS {
            return Err(fault(format!("the compose files refer to more than the limit of {MAX_READS} files")));
        }
        (self.read)(file).map_err(|cause| fault(cause.to_string()))
    }

    fn first_of(&mut self, folder: &str, names: &[&str]) -> Option<String> {
        names.iter().map(|name| path::join(folder, name)).find(|file| !matches!(self.text(file), Ok(None)))
    }

    fn env_file(&mut self, file: &str, outer: Lookup<'_>) -> Result<Option<Environment>, Unreadable> {
        Ok(self.text(file)?.map(|text| variables::parse_env_file(file, &text, outer)))
    }

    fn top(&mut self, start: Start<'_>, scope: &str, shell: Lookup<'_>) -> Result<Vec<Service>, Unreadable> {
        let mut variables = Environment::new();
        self.files = match start {
            Start::Files(files) => files.to_vec(),
            Start::In(folder) => {
                // So that a `.env` which cannot be read is a fault only beside a compose file.
                self.files = self.first_of(folder, &FILES).into_iter().collect();
                variables = self.env_file(&path::join(folder, ".env"), shell)?.unwrap_or_default();
                self.chosen_in(folder, &over(shell, &variables))
            }
        };
        let Some(first) = self.files.first() else { return Ok(Vec::new()) };
        let beside = self.env_file(&path::join(folder_of(first), ".env"), &over(shell, &variables))?;
        for (name, setting) in beside.into_iter().flatten() {
            variables.entry(name).or_insert(setting);
        }
        for (name, setting) in self.env_file(&path::join(scope, ".env"), shell)?.into_iter().flatten() {
            variables.entry(name).or_insert(Setting { value: UNKNOWN.into(), ..setting });
        }
        let lookup = over(shell, &variables);
        let definitions = self.project(&self.files.clone(), &lookup, MAX_CHAIN)?;
        definitions.into_iter().map(|(name, node)| self.service(name, node, &lookup)).collect()
    }

    /// The files that `COMPOSE_FILE` lists, or else the usual one and its override file.
    fn chosen_in(&mut self, folder: &str, lookup: Lookup<'_>) -> Vec<String> {
        let Some(list) = lookup("COMPOSE_FILE").filter(|list| !list.is_empty() && is_known(list)) else {
            let main = self.first_of(folder, &FILES);
            return main
                .into_iter()
                .flat_map(|main| [Some(main), self.first_of(folder, &OVERRIDES)])
                .flatten()
                .collect();
        };
        let usual = if cfg!(windows) { ";" } else { ":" };
        let separator = lookup("COMPOSE_PATH_SEPARATOR").filter(|it| !it.is_empty()).unwrap_or_else(|| usual.into());
        list.split(&separator).map(|file| resolve(folder, file)).collect()
    }

    /// The services of `files`, each file laid over those before it.
    fn project(&mut self, files: &[String], lookup: Lookup<'_>, chain_left: usize) -> Result<Entries, Unreadable> {
        let folder = files.first().map_or("", |first| folder_of(first));
        let mut services = Entries::new();
        for file in files {
            for document in self.documents(file, folder, lookup)? {
                for entry in document.items_at("include") {
                    let included = self.included(entry, folder, lookup, one_less(chain_left, entry)?)?;
                    merge_entries(&mut services, included);
                }
                let mut own = Entries::new();
                for (name, node) in document.get("services").map_or(&[][..], Node::entries) {
                    own.push((name.clone(), self.extended(node, &document, folder, lookup, MAX_CHAIN)?));
                }
                merge_entries(&mut services, own);
            }
        }
        Ok(services)
    }

    fn included(
        &mut self,
        entry: &Node,
        from: &str,
        outer: Lookup<'_>,
        chain_left: usize,
    ) -> Result<Entries, Unreadable> {
        let paths = |nodes: &[Node]| nodes.iter().filter_map(Node::text).map(|file| resolve(from, file)).collect();
        let files: Vec<String> = paths(entry.get("path").unwrap_or(entry).items());
        // One that is fetched from a repository or a registry cannot be read from here.
        let Some(first) = files.first().filter(|file| is_known(file) && !file.contains([':', '@'])) else {
            return Ok(Entries::new());
        };
        let env_files = match entry.get("env_file") {
            Some(named) => paths(named.items()),
            None => vec![path::join(folder_of(first), ".env")],
        };
        let mut own = Environment::new();
        for file in env_files {
            own.extend(self.env_file(&file, outer)?.unwrap_or_default());
        }
        self.project(&files, &over(outer, &own), chain_left)
    }

    /// Interpolated, with each service's paths counted from the root instead of from `folder`.
    fn documents(&mut self, file: &str, folder: &str, lookup: Lookup<'_>) -> Result<Vec<Node>, Unreadable> {
        let text = self.text(file)?.ok_or_else(|| Place::line(file, 1).unreadable("there is no such file"))?;
        let mut documents = yaml::parse(file, &text)?;
        for document in &mut documents {
            document.visit(&mut |node| {
                if let Value::Text(text) = &mut node.value {
                    *text = variables::interpolate(text, lookup);
                }
            });
            let Value::Map(top) = &mut document.value else {
                return Err(document.place.unreadable("a compose file must be a mapping, with the key `services`"));
            };
            for (_, services) in top.iter_mut().filter(|(key, _)| key == "services") {
                match &mut services.value {
                    Value::Map(services) => {
                        services.iter_mut().for_each(|(_, service)| syntax::normalise(service, folder));
                    }
                    Value::Null => {}
                    _ => return Err(services.place.unreadable("`services` must map each name to a service")),
                }
            }
        }
        Ok(documents)
    }

    /// `service` laid over the one that it extends.
    fn extended(
        &mut self,
        service: &Node,
        document: &Node,
        folder: &str,
        lookup: Lookup<'_>,
        chain_left: usize,
    ) -> Result<Node, Unreadable> {
        let Some(extends) = service.get("extends") else { return Ok(service.clone()) };
        let name = extends.text().or(extends.text_at("service")).unwrap_or_default();
        let file = extends.text_at("file").map(|file| resolve(folder, file));
        if !is_known(name) || file.as_deref().is_some_and(|file| !is_known(file)) {
            return Ok(service.clone());
        }
        let folder = file.as_deref().map_or(folder, folder_of);
        let other = file.as_deref().map(|file| self.documents(file, folder, lookup)).transpose()?;
        let mut candidates = other.as_deref().unwrap_or(std::slice::from_ref(document)).iter();
        let Some((document, base)) = candidates.find_map(|found| Some((found, found.get("services")?.get(name)?)))
        else {
            return Err(extends.place.unreadable(format!("it extends the service {name}, which is not defined")));
        };
        let mut base = self.extended(base, document, folder, lookup, one_less(chain_left, extends)?)?;
        merge(&mut base, service.clone());
        Ok(base)
    }

    fn service(&mut self, name: String, node: Node, lookup: Lookup<'_>) -> Result<Service, Unreadable> {
        let mut environment = Environment::new();
        let mut has_hidden_variables = false;
        for file in node.items_at("env_file").iter().filter_map(Node::text) {
            let outer = |name: &str| lookup(name).or_else(|| Some(environment.get(name)?.value.clone()));
            match if is_known(file) { self.env_file(file, &outer)? } else { None } {
                Some(variables) => environment.extend(variables),
                None => has_hidden_variables = true,
            }
        }
        for (name, entry) in node.get("environment").map_or(&[][..], Node::entries) {
            // A name without a value passes on that of whoever runs Compose.
            let value = entry.text().map(str::to_owned).or_else(|| lookup(name)).unwrap_or_else(|| UNKNOWN.into());
            environment.insert(name.clone(), Setting { value, place: entry.place.clone() });
        }
        let profiles = lookup("COMPOSE_PROFILES").unwrap_or_default();
        let profiles: Vec<_> =
            profiles.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect();
        Ok(Service { is_started: is_in_profiles(&node, &profiles), name, node, environment, has_hidden_variables })
    }
}

type Entries = Vec<(String, Node)>;

fn over<'a>(outer: Lookup<'a>, own: &'a Environment) -> impl Fn(&str) -> Option<String> + 'a {
    move |name| outer(name).or_else(|| Some(own.get(name)?.value.clone()))
}

fn one_less(chain_left: usize, link: &Node) -> Result<usize, Unreadable> {
    let cause = || format!("`include` or `extends` goes in a circle, or past the limit of {MAX_CHAIN} steps");
    chain_left.checked_sub(1).ok_or_else(|| link.place.unreadable(cause()))
}

fn merge(base: &mut Node, over: Node) {
    let replaces = over.tag.as_deref() == Some("!override");
    match (&mut base.value, over.value) {
        (Value::Map(entries), Value::Map(more)) if !replaces => merge_entries(entries, more),
        (Value::List(items), Value::List(more)) if !replaces => items.extend(more),
        (Value::Map(_) | Value::List(_), Value::Null) if !replaces => {}
        (_, value) => *base = Node { value, tag: None, place: over.place },
    }
}

fn merge_entries(entries: &mut Entries, more: Entries) {
    for (key, node) in more {
        let known = entries.iter().position(|(name, _)| *name == key);
        match (known, node.tag.as_deref() == Some("!reset")) {
            (Some(index), true) => drop(entries.remove(index)),
            // A command line is replaced, not added to.
            (Some(index), false) if ["command", "entrypoint"].contains(&key.as_str()) => entries[index].1 = node,
            (Some(index), false) => merge(&mut entries[index].1, node),
            (None, true) => {}
            (None, false) => entries.push((key, node)),
        }
    }
}

pub fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative`, which is counted from `folder`, as counted from the root.
pub fn resolve(folder: &str, relative: &str) -> String {
    if std::path::Path::new(relative).is_absolute() {
        return relative.to_owned();
    }
    let joined = path::join(folder, relative);
    let mut segments = Vec::new();
    for (index, segment) in joined.split('/').enumerate() {
        match segment {
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            "." => {}
            "" if index > 0 => {}
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}
