//! What a build declares: its versions, dependencies and plugins.

use std::collections::HashSet;

use super::maven::Reactor;
use super::pom::{Pom, Role};
use super::tool::Build;
use super::{Tool, gradle};
use crate::source::tokens;
use crate::workspace::text;

const BOOT_GROUP: &str = "org.springframework.boot";
const BOOT_ARTIFACTS: [&str; 3] =
    ["spring-boot-starter-parent", "spring-boot-dependencies", "spring-boot-gradle-plugin"];
const JAVA_PROPERTIES: [&str; 4] =
    ["maven.compiler.release", "java.version", "maven.compiler.source", "maven.compiler.target"];

pub enum Facts {
    Maven(Reactor),
    /// The name and text of each script, version catalog and properties file.
    Gradle(Vec<(String, String)>),
}

impl Facts {
    pub fn of(build: &Build<'_>) -> Self {
        let dir = build.dir();
        let read = |file: &str| text::read(&dir.join(file)).ok().flatten();
        if build.tool == Tool::Maven {
            return Self::Maven(Reactor::read(&read, &[]));
        }
        let model = gradle::model(&dir);
        let shared = gradle::shared_scripts(&dir, &model);
        let files = model.modules.into_iter().flat_map(|module| module.scripts).chain(shared);
        Self::Gradle(
            files.chain(["gradle.properties".into()]).filter_map(|file| Some((file.clone(), read(&file)?))).collect(),
        )
    }

    /// Each once. There are several if the modules differ.
    pub fn spring_boot_versions(&self) -> Vec<String> {
        let is_version = |text: &String| text.starts_with(|first: char| first.is_ascii_digit());
        let of_member = |reactor: &Reactor, at: usize| {
            let member = &reactor.members[at];
            let artifacts = member.pom.parent.iter().chain(member.pom.references.iter().map(|(_, it)| it));
            let of_boot = artifacts.filter(|artifact| artifact.group.as_deref() == Some(BOOT_GROUP));
            of_boot.filter_map(|boot| Some(reactor.expand(member, boot.version.as_ref()?))).find(is_version)
        };
        let mut all: Vec<String> = match self {
            Self::Maven(reactor) => (0..reactor.members.len()).filter_map(|at| of_member(reactor, at)).collect(),
            Self::Gradle(files) => in_scripts(files, boot_version_at).filter(is_version).collect(),
        };
        if let (Self::Gradle(files), true) = (self, all.is_empty()) {
            all.extend(settings(files, &["springbootversion", "springboot", "bootversion", "boot"]).find(is_version));
        }
        let mut seen = HashSet::new();
        all.retain(|version| seen.insert(version.clone()));
        all
    }

    pub fn java_version(&self) -> Option<u32> {
        match self {
            Self::Maven(reactor) => reactor.members.iter().find_map(|member| {
                let properties = JAVA_PROPERTIES.iter().filter_map(|key| reactor.property(member, key));
                let mut given = member.pom.compiler_release.clone().into_iter().chain(properties);
                given.find_map(|text| feature_release(&reactor.expand(member, &text)))
            }),
            Self::Gradle(files) => in_scripts(files, java_version_at)
                .next()
                .or_else(|| settings(files, &["javaversion", "java"]).find_map(|text| feature_release(&text))),
        }
    }

    /// Whether some dependency's `group:artifact` holds `name`.
    pub fn has_dependency(&self, name: &str) -> bool {
        match self {
            Self::Maven(reactor) => reactor.members.iter().any(|member| {
                let mut dependencies = member.pom.references.iter().filter(|(role, _)| *role == Role::Dependency);
                dependencies.any(|(_, it)| {
                    let id = format!("{}:{}", it.group.as_deref().unwrap_or_default(), it.name);
                    reactor.expand(member, &id).contains(name)
                })
            }),
            Self::Gradle(files) => {
                let catalogs = files.iter().filter(|(file, _)| file.ends_with(".versions.toml"));
                let mut lines = catalogs.flat_map(|(_, text)| text.lines()).filter(|it| !it.trim().starts_with('#'));
                lines.any(|line| line.contains(name)) || in_scripts(files, declared_at).any(|it| it.contains(name))
            }
        }
    }

    pub fn has_toolchain(&self) -> bool {
        match self {
            Self::Maven(_) => self.has_plugin("toolchains"),
            Self::Gradle(files) => {
                let names =
                    |tokens: &[&str]| ["JavaLanguageVersion", "jvmToolchain"].contains(&tokens[0]).then_some(());
                in_scripts(files, names).next().is_some()
            }
        }
    }

    /// Whether `holds` for some POM.
    pub fn in_some_pom(&self, holds: impl Fn(&Pom) -> bool) -> bool {
        matches!(self, Self::Maven(reactor) if reactor.members.iter().any(|member| holds(&member.pom)))
    }

    /// Whether the build names a plugin whose id holds `name`.
    pub fn has_plugin(&self, name: &str) -> bool {
        match self {
            Self::Maven(reactor) => reactor.members.iter().any(|member| reactor.has_plugin(member, name)),
            Self::Gradle(files) => in_scripts(files, plugin_at).any(|id| id.contains(name)),
        }
    }
}

/// The part of one build file that may name the application's dependencies: no comment, and nothing that only tests
/// have or a POM only manages.
pub fn dependency_text(file: &str, text: &str) -> String {
    if gradle::is_script(file) {
        let is_for_tests =
            |line: &&str| ["testImplementation", "testRuntimeOnly"].iter().any(|it| line.trim().starts_with(it));
        return tokens(file, &text.lines().filter(|line| !is_for_tests(line)).collect::<Vec<_>>().join("\n")).concat();
    }
    let references = Pom::parse(text).map(|pom| pom.references).unwrap_or_default();
    references
        .into_iter()
        .filter(|(role, it)| *role == Role::Dependency && !it.is_for_tests)
        .map(|(_, it)| it.name + " ")
        .collect()
}

/// What `read` finds, when tried at each token of each script.
fn in_scripts<T>(files: &[(String, String)], read: impl Fn(&[&str]) -> Option<T>) -> impl Iterator<Item = T> {
    files.iter().filter(|(file, _)| gradle::is_script(file)).flat_map(move |(file, script)| {
        let tokens = tokens(file, script);
        (0..tokens.len()).filter_map(|at| read(&tokens[at..])).collect::<Vec<_>>()
    })
}

/// The versions on `key = value` lines whose key ends in one of `names`, whatever its case and separators.
fn settings(files: &[(String, String)], names: &[&str]) -> impl Iterator<Item = String> {
    files.iter().flat_map(|(_, text)| text.lines()).filter_map(move |line| {
        let (key, value) = line.split_once('=').filter(|_| !line.trim_start().starts_with(['#', '/']))?;
        let key = key.split_whitespace().last()?.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_lowercase();
        let words = value.split(|c: char| c.is_whitespace() || "\"',".contains(c));
        let version = words.into_iter().find(|word| word.starts_with(|first: char| first.is_ascii_digit()))?;
        names.contains(&key.trim_start_matches("ext")).then(|| version.to_owned())
    })
}

fn boot_version_at(tokens: &[&str]) -> Option<String> {
    let rest = gradle::plain(tokens.first()?)?.strip_prefix(BOOT_GROUP)?;
    let version = match (rest, tokens[1..].strip_prefix(&[")"]).unwrap_or(&tokens[1..])) {
        ("", ["version", "(", version, ..] | ["version", version, ..]) => gradle::plain(version)?,
        _ => rest.strip_prefix(':')?.split_once(':').filter(|(artifact, _)| BOOT_ARTIFACTS.contains(artifact))?.1,
    };
    Some(version.to_owned())
}

fn java_version_at(tokens: &[&str]) -> Option<u32> {
    match tokens {
        ["sourceCompatibility", "=", "1" | "JavaVersion", ".", version, ..]
        | ["JavaLanguageVersion", ".", "of", "(", version, ..]
        | ["jvmToolchain", "(", version, ..]
        | ["sourceCompatibility" | "release", "=", version, ..] => {
            feature_release(gradle::plain(version).unwrap_or(version).trim_start_matches("VERSION_"))
        }
        _ => None,
    }
}

/// `1.8` is Java 8.
pub fn feature_release(version: &str) -> Option<u32> {
    let mut numbers = version.split(['.', '_', '-']).map_while(|number| number.parse().ok());
    numbers.next().and_then(|first| if first == 1 { numbers.next() } else { Some(first) })
}

/// `"group:artifact"`, or `group: "group", name: "artifact"`. An `exclude` has a `module`, not a `name`.
fn declared_at(tokens: &[&str]) -> Option<String> {
    match tokens {
        ["group", ":" | "=", group, ",", "name", ":" | "=", name, ..] => {
            Some(format!("{}:{}", gradle::plain(group)?, gradle::plain(name)?))
        }
        [literal, ..] if literal.starts_with(['"', '\'']) && literal.contains(':') => Some((*literal).to_owned()),
        _ => None,
    }
}

fn plugin_at(tokens: &[&str]) -> Option<String> {
    match tokens {
        ["id" | "plugin", "(" | ":" | "=", id, ..] | ["id", id, ..] => gradle::plain(id).map(str::to_owned),
        ["alias", "(", rest @ ..] => Some(rest.iter().copied().take_while(|token| *token != ")").collect()),
        _ => None,
    }
}
