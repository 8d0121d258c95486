//! A Maven reactor, read from its POMs.

use std::collections::BTreeSet;

use super::model::{self, Model, Module, Presence};
use super::pom::{Artifact, Listed, Pom, Role};
use crate::workspace::path;

/// Ends a property that refers to itself, and a POM that is its own ancestor.
const MOST_STEPS: usize = 32;

/// The text of a file of the build.
pub type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
pub struct Reactor {
    pub members: Vec<Member>,
    is_partial: bool,
}

pub struct Member {
    file: String,
    pub pom: Pom,
    presence: Presence,
}

impl Reactor {
    /// `args` are those that Maven will get, for the profiles that they activate.
    pub fn read(read: Read<'_>, args: &[String]) -> Self {
        let config = read(".mvn/maven.config").unwrap_or_default();
        let active = named_profiles(args.iter().map(String::as_str).chain(config.split_whitespace()));
        let mut reactor = Self::default();
        reactor.add("pom.xml".into(), &Presence::Built, read, &active);
        reactor
    }

    fn add(&mut self, file: String, presence: &Presence, read: Read<'_>, active: &[&str]) {
        let known = self.members.iter().find(|member| member.file == file);
        if let Some(known) = known {
            // Listed twice, and built after all: so may be what it lists in turn.
            self.is_partial |= known.presence != Presence::Built && *presence == Presence::Built;
            return;
        }
        let Some(mut pom) = read(&file).and_then(|text| Pom::parse(&text)) else {
            self.is_partial |= *presence == Presence::Built;
            return;
        };
        let mut listed = std::mem::take(&mut pom.modules);
        listed.sort_by_key(|listed| listed.profile.is_some());
        self.members.push(Member { file, pom, presence: presence.clone() });
        let index = self.members.len() - 1;
        for Listed { path, profile } in listed {
            let member = &self.members[index];
            let path = model::resolve(member.folder(), &self.expand(member, &path));
            let names_file = std::path::Path::new(&path).extension().is_some_and(|extension| extension == "xml");
            let dormant = profile.filter(|profile| !profile.may_activate_itself && !active.contains(&&*profile.id));
            let presence = dormant.map_or_else(|| presence.clone(), |profile| Presence::InProfile(profile.id));
            self.add(if names_file { path } else { path::join(&path, "pom.xml") }, &presence, read, active);
        }
    }

    /// `member`, then its ancestors in this reactor.
    fn lineage<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = &'a Member> {
        let parent = |member: &&'a Member| {
            let parent = member.pom.parent.as_ref()?;
            self.members.iter().find(|other| other.pom.id.name == parent.name && other.file != member.file)
        };
        std::iter::successors(Some(member), parent).take(MOST_STEPS)
    }

    pub fn property(&self, member: &Member, key: &str) -> Option<String> {
        let Pom { id, parent, .. } = &member.pom;
        match key.strip_prefix("project.").or_else(|| key.strip_prefix("pom.")).unwrap_or(key) {
            "groupId" => member.group().map(str::to_owned),
            "artifactId" => Some(id.name.clone()),
            "version" => id.version.clone().or_else(|| parent.as_ref()?.version.clone()),
            "parent.groupId" => parent.as_ref()?.group.clone(),
            "parent.artifactId" => Some(parent.as_ref()?.name.clone()),
            "parent.version" => parent.as_ref()?.version.clone(),
            "basedir" => Some(".".into()),
            "maven.multiModuleProjectDirectory" | "rootDirectory" | "session.rootDirectory" => {
                Some(member.folder().split_terminator('/').fold(".".to_owned(), |way, _| way + "/.."))
            }
            _ => self.lineage(member).find_map(|member| member.pom.properties.get(key).cloned()),
        }
    }

    /// `text` with its properties put in, up to the first that is unknown.
    pub fn expand(&self, member: &Member, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MOST_STEPS {
            let Some((before, rest)) = text.split_once("${") else { break };
            let Some((key, after)) = rest.split_once('}') else { break };
            let Some(value) = self.property(member, key) else { break };
            text = format!("{before}{value}{after}");
        }
        text
    }

    /// Whether `member` declares or inherits a plugin whose name holds `name`.
    pub fn has_plugin(&self, member: &Member, name: &str) -> bool {
        let mut references = self.lineage(member).flat_map(|it| &it.pom.references);
        references.any(|(role, plugin)| *role == Role::Plugin && plugin.name.contains(name))
    }

    fn module(&self, member: &Member, ids: &[Id]) -> Module {
        let poms: Vec<&Pom> = self.lineage(member).map(|member| &member.pom).collect();
        let used = poms.iter().flat_map(|pom| &pom.references).filter(|(role, _)| *role != Role::Managed);
        let mut needs = BTreeSet::new();
        for artifact in used.map(|(_, artifact)| artifact).chain(&member.pom.parent) {
            let wanted = self.id(member, artifact.group.as_deref(), artifact);
            needs.extend(ids.iter().enumerate().filter(|(_, id)| wanted.may_be(id)).map(|(index, _)| index));
        }
        let (folder, name) = model::split(&member.file);
        let folders = poms.iter().flat_map(|pom| &pom.source_folders).map(|given| self.expand(member, given));
        Module {
            folder: folder.to_owned(),
            name: match (folder, name) {
                ("", "pom.xml") => ".".into(),
                (_, "pom.xml") => folder.into(),
                _ => member.file.clone(),
            },
            scripts: vec![member.file.clone()],
            // A resource folder that is the module itself comes with a list of a few files.
            inputs: folders
                .map(|given| model::resolve(folder, &given))
                .filter(|it| !path::is_within(folder, it))
                .collect(),
            needs,
            presence: member.presence.clone(),
        }
    }

    /// Whether `member` uses a sibling in any way but through its plain classes.
    fn needs_archive(&self, member: &Member, ids: &[Id]) -> bool {
        member.pom.references.iter().any(|(role, artifact)| {
            let wanted = self.id(member, artifact.group.as_deref(), artifact);
            let mut siblings =
                self.members.iter().zip(ids).filter(|(it, id)| it.file != member.file && wanted.may_be(id));
            siblings.any(|(sibling, _)| match role {
                _ if sibling.pom.packaging.as_deref() == Some("pom") => false,
                Role::Managed => false,
                Role::Dependency => artifact.is_attachment || self.lineage(sibling).any(|it| it.pom.relocates),
                Role::Plugin | Role::Other => true,
            })
        })
    }

    fn id(&self, member: &Member, group: Option<&str>, artifact: &Artifact) -> Id {
        let known = |text: &str| Some(self.expand(member, text)).filter(|text| !text.contains("${"));
        Id { group: group.and_then(known), name: known(&artifact.name) }
    }
}

impl Member {
    fn folder(&self) -> &str {
        model::split(&self.file).0
    }

    fn group(&self) -> Option<&str> {
        self.pom.id.group.as_deref().or_else(|| self.pom.parent.as_ref()?.group.as_deref())
    }
}

/// A part that cannot be worked out is `None`, and may be anything.
struct Id {
    group: Option<String>,
    name: Option<String>,
}

impl Id {
    fn may_be(&self, other: &Self) -> bool {
        let agree = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
        agree(&self.name, &other.name) && agree(&self.group, &other.group)
    }
}

pub fn model(read: Read<'_>, args: &[String]) -> Model {
    let reactor = Reactor::read(read, args);
    let ids: Vec<Id> =
        reactor.members.iter().map(|member| reactor.id(member, member.group(), &member.pom.id)).collect();
    let mut modules: Vec<Module> = reactor.members.iter().map(|member| reactor.module(member, &ids)).collect();
    if modules.is_empty() {
        modules.push(Module { name: ".".into(), scripts: vec!["pom.xml".into()], ..Module::default() });
    }
    let needs_packaging =
        reactor.is_partial || reactor.members.iter().any(|member| reactor.needs_archive(member, &ids));
    Model { modules, shared_folders: Vec::new(), is_partial: reactor.is_partial, needs_packaging }
}

fn named_profiles<'a>(mut args: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut profiles = Vec::new();
    while let Some(arg) = args.next() {
        let list = match arg.strip_prefix("-P").or_else(|| arg.strip_prefix("--activate-profiles")) {
            Some("") => args.next().unwrap_or_default(),
            attached => attached.unwrap_or_default(),
        };
        profiles
            .extend(list.split(',').map(|id| id.trim_start_matches(['=', '+', '?', ' '])).filter(|id| !id.is_empty()));
    }
    profiles
}
