//! The configuration as one run of the application sees it: with its profiles and its environment.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::name_of;
use super::variables::{Environment, UNKNOWN, is_known, split_at_closing_brace};
use super::vocabulary::WORDS;
use crate::source::Place;
use crate::source::spring::{Document, Property};

/// Placeholders that one value may lead to, which is also how a cycle ends.
const MAX_PLACEHOLDERS: usize = 64;

#[derive(Clone, Copy)]
pub enum Profiles<'a> {
    /// Those that the configuration and the environment switch on.
    Configured,
    Only(&'a str),
    Unknown,
}

pub struct Run {
    /// Of each name, the one that wins.
    properties: BTreeMap<String, Property>,
    variables: BTreeMap<String, Property>,
    /// The names that a profile sets, where it is not known which profiles are active.
    doubted: BTreeSet<String>,
    profiles: Vec<String>,
}

/// A value without placeholders.
#[derive(Debug, Default)]
pub struct Resolved {
    pub text: String,
    /// The names in the placeholders that fell back on their default.
    pub defaulted: Vec<String>,
    /// The variables that went into it.
    pub supplied: Vec<Property>,
    placeholders: usize,
}

/// One spelling for `spring.kafka.bootstrap-servers` and `SPRING_KAFKA_BOOTSTRAPSERVERS`.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

impl Run {
    pub fn new(documents: &[Document], environment: &Environment, profiles: Profiles<'_>) -> Self {
        let variables = environment.iter().map(|(name, setting)| {
            (key(name), Property { name: name.clone(), value: setting.value.clone(), place: setting.place.clone() })
        });
        let (properties, doubted) = Default::default();
        let mut run = Self { properties, variables: variables.collect(), doubted, profiles: Vec::new() };
        let (plain, conditional): (Vec<_>, Vec<_>) = documents.iter().partition(|it| it.profiles().next().is_none());
        run.read(plain, &[]);
        match run.active(profiles) {
            Some(active) => run.read(documents.iter().collect(), &active),
            None => run.doubted.extend(conditional.iter().flat_map(|it| &it.properties).map(|it| key(&it.name))),
        }
        run
    }

    /// In Boot's order: a profile's file wins over a plain one, `config/` over the top, `.properties` over YAML.
    fn read(&mut self, mut documents: Vec<&Document>, active: &[String]) {
        documents.retain(|document| document.is_active(active));
        documents.sort_by_key(|document| {
            let file = document.properties.first().map_or("", |it| &it.place.file);
            let in_config = file.trim_end_matches(name_of(file)).ends_with("config/");
            let profile = active.iter().position(|name| Some(name) == document.file_profile.as_ref());
            (profile, in_config, file.ends_with(".properties"))
        });
        self.properties.clear();
        self.profiles = active.to_vec();
        for document in documents {
            // A list is replaced as a whole.
            let lists: BTreeSet<_> = document.properties.iter().map(|it| key(it.list_name())).collect();
            self.properties.retain(|_, earlier| !lists.contains(&key(earlier.list_name())));
            self.properties.extend(document.properties.iter().map(|it| (key(&it.name), it.clone())));
        }
    }

    fn active(&self, profiles: Profiles<'_>) -> Option<Vec<String>> {
        let chosen = match profiles {
            Profiles::Configured => self.list("spring.profiles.active"),
            Profiles::Only(name) => vec![name.to_owned()],
            Profiles::Unknown => return None,
        };
        let mut waiting = [self.list("spring.profiles.include"), chosen].concat();
        if waiting.is_empty() {
            waiting.push(self.text("spring.profiles.default").unwrap_or_else(|| "default".into()));
        }
        waiting.reverse();
        let mut active = Vec::new();
        while let Some(profile) = waiting.pop() {
            if !active.contains(&profile) {
                waiting.extend(self.list(&format!("spring.profiles.group.{profile}")).into_iter().rev());
                active.push(profile);
            }
        }
        active.iter().all(|profile| is_known(profile)).then_some(active)
    }

    /// Those that are known to be active.
    pub fn profiles(&self) -> &[String] {
        &self.profiles
    }

    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        self.properties.values()
    }

    /// Where `name` is written: in the configuration, or else in the environment.
    pub fn place_of(&self, name: &str) -> Option<&Place> {
        self.properties.get(&key(name)).or_else(|| self.variables.get(&key(name))).map(|it| &it.place)
    }

    pub fn value(&self, name: &str) -> Option<Resolved> {
        let mut trace = Resolved::default();
        let text = self.lookup(name, &mut trace)?;
        Some(Resolved { text, ..trace })
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.value(name).map(|value| value.text)
    }

    pub fn is_off(&self, switch: &str) -> bool {
        self.text(switch).is_some_and(|value| value.eq_ignore_ascii_case("false"))
    }

    /// The items of `name`, written as a list or with commas.
    pub fn list(&self, name: &str) -> Vec<String> {
        let indexed = || (0..).map_while(|index| self.text(&format!("{name}[{index}]"))).collect::<Vec<_>>().join(",");
        let items = self.text(name).unwrap_or_else(indexed);
        items.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// Whether it loads configuration that is not read here. A `.env` only brings variables.
    pub fn is_configured_outside(&self) -> bool {
        WORDS.outside_configuration.iter().flat_map(|name| self.list(name)).any(|source| !source.contains(".env"))
    }

    fn lookup(&self, name: &str, trace: &mut Resolved) -> Option<String> {
        let (name, property) = (key(name), self.properties.get(&key(name)));
        let of_list = || self.variables.get(&key(property?.list_name()));
        if let Some(variable) = self.variables.get(&name).or_else(of_list) {
            trace.supplied.push(variable.clone());
            return Some(self.expand(&variable.value, trace));
        }
        if self.doubted.contains(&name) {
            return Some(UNKNOWN.into());
        }
        Some(self.expand(&property?.value, trace))
    }

    fn expand(&self, mut text: &str, trace: &mut Resolved) -> String {
        let mut result = String::new();
        while let Some((before, opened)) = text.split_once("${")
            && let Some((inside, rest)) = split_at_closing_brace(opened)
        {
            trace.placeholders += 1;
            if trace.placeholders > MAX_PLACEHOLDERS {
                return UNKNOWN.into();
            }
            let (name, default) = inside.split_once(':').map_or((inside, None), |(name, rest)| (name, Some(rest)));
            let value = self.placeholder(name, trace).or_else(|| {
                let default = default?;
                trace.defaulted.push(name.to_owned());
                Some(self.expand(default, trace))
            });
            result += before;
            result += &value.unwrap_or_else(|| UNKNOWN.into());
            text = rest;
        }
        result + text
    }

    /// In `db.host=${DB_HOST:localhost}`, the placeholder names a variable and not that property.
    fn placeholder(&self, name: &str, trace: &mut Resolved) -> Option<String> {
        let is_variable = name.contains('_') || !name.contains(|c: char| c.is_lowercase());
        let is_written_so = || self.properties.get(&key(name)).is_some_and(|it| it.name == name);
        let may_be_set = !is_variable || self.variables.contains_key(&key(name)) || is_written_so();
        may_be_set.then(|| self.lookup(name, trace))?
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::spring;

    fn run(files: &[(&str, &str)], profiles: Profiles<'_>) -> Run {
        let documents: Vec<_> = files.iter().flat_map(|(file, text)| spring::parse(file, text).unwrap()).collect();
        Run::new(&documents, &Environment::new(), profiles)
    }

    #[test]
    fn a_placeholder_may_name_another_property_but_not_itself() {
        let text = "url=//${host:a}:${PORT:${p:1}}\nhost=b\nloop=${loop}${loop}\ndb.host=${DB_HOST:c}";
        let run = run(&[("application.properties", text)], Profiles::Configured);
        let url = run.value("url").unwrap();
        assert_eq!((url.text.as_str(), url.defaulted), ("//b:1", vec!["PORT".to_owned(), "p".to_owned()]));
        assert!(!is_known(&run.text("loop").unwrap()));
        assert_eq!(run.text("db.host").unwrap(), "c");
    }

    #[test]
    fn the_last_profile_wins_and_a_group_brings_its_members() {
        let files = [
            ("application-a.yml", "{x: a, y: a, list: [a]}"),
            ("application-b.yml", "x: b"),
            ("application.properties", "z=properties\nspring.profiles.active=all\nspring.profiles.group.all=b,a"),
            ("application.yml", "{x: plain, y: plain, z: yaml, list: [p, q]}"),
        ];
        let seen = |profiles| {
            let run = run(&files, profiles);
            ["x", "y", "z", "list"].map(|name| run.list(name).concat()).join(" ")
        };
        assert_eq!(seen(Profiles::Configured), "a a properties a");
        assert_eq!(seen(Profiles::Only("b")), "b plain properties pq");
        assert_eq!(seen(Profiles::Unknown), "\0 \0 properties \0q");
    }
}
