//! The properties that a Spring Boot has removed, from the metadata in the jars that a build has downloaded.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::facts::Facts;
use super::{Build, Tool};
use crate::project::Project;
use crate::source::spring::canonical;
use crate::state::index::{Shelf, checksum};
use crate::workspace::{env, text};

const METADATA: &str = "META-INF/spring-configuration-metadata.json";

#[derive(Serialize, Deserialize)]
pub struct Removed {
    /// Canonical.
    pub name: String,
    pub is_map: bool,
    pub replacement: Option<String>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    r#type: Option<String>,
    deprecation: Option<Deprecation>,
}

#[derive(Deserialize)]
struct Deprecation {
    level: Option<String>,
    replacement: Option<String>,
}

/// What one version has removed.
pub struct Removals {
    pub version: String,
    pub properties: Vec<Removed>,
}

/// By the folder of each build that has been asked about.
#[derive(Default)]
pub struct Catalog(Mutex<HashMap<PathBuf, Option<Arc<Removals>>>>);

impl Catalog {
    /// For the build that holds `file`. `None` where its version is not certain, or old names still work.
    pub fn removals(&self, project: &Project, file: &str) -> Option<Arc<Removals>> {
        let builds = Build::all(&project.root, project.policy_in_force());
        let build = builds.iter().find(|build| build.own(file).is_some())?;
        self.0.lock().ok()?.entry(build.dir()).or_insert_with(|| removals(build).map(Arc::new)).clone()
    }
}

fn removals(build: &Build<'_>) -> Option<Removals> {
    let facts = Facts::of(build);
    let [version] = <[String; 1]>::try_from(facts.spring_boot_versions()).ok()?;
    let jars = jars(build, &version);
    if jars.is_empty() || facts.has_dependency("spring-boot-properties-migrator") {
        return None;
    }
    let name = format!("removed-{:x}", checksum(&version));
    let (shelf, kept) = Shelf::open::<(Vec<PathBuf>, Vec<Removed>)>(build.root, &name).ok()?;
    let (_, properties) = kept.filter(|(known, _)| *known == jars).unwrap_or_else(|| {
        let fresh = (jars.clone(), read(&jars));
        shelf.replace(&fresh, &[]).ok();
        fresh
    });
    Some(Removals { version, properties })
}

/// Sorted.
fn jars(build: &Build<'_>, version: &str) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let group = match build.tool {
        Tool::Maven => maven_repository(build, &home).join("org/springframework/boot"),
        Tool::Gradle => env::var("GRADLE_USER_HOME")
            .map_or(home.join(".gradle"), PathBuf::from)
            .join("caches/modules-2/files-2.1/org.springframework.boot"),
    };
    let artifacts = std::fs::read_dir(group).into_iter().flatten().flatten();
    let files = artifacts.flat_map(|artifact| walkdir::WalkDir::new(artifact.path().join(version))).flatten();
    let ending = format!("-{version}.jar");
    let mut jars: Vec<PathBuf> =
        files.filter(|it| it.file_name().to_string_lossy().ends_with(&ending)).map(|it| it.into_path()).collect();
    jars.sort();
    jars
}

fn maven_repository(build: &Build<'_>, home: &Path) -> PathBuf {
    let read = |file: PathBuf| text::read(&file).ok().flatten();
    let options = [read(build.dir().join(".mvn/maven.config")), env::var("MAVEN_ARGS"), env::var("MAVEN_OPTS")];
    let mut words = options.iter().flatten().flat_map(|line| shlex::split(line).unwrap_or_default());
    let in_settings = || {
        let settings = read(home.join(".m2/settings.xml"))?;
        let settings = roxmltree::Document::parse(&settings).ok()?;
        let folder = settings.descendants().find(|node| node.tag_name().name() == "localRepository")?.text()?;
        Some(folder.trim().replace("${user.home}", &home.to_string_lossy()))
    };
    let given = words.find_map(|word| word.strip_prefix("-Dmaven.repo.local=").map(str::to_owned)).or_else(in_settings);
    given.map_or_else(|| home.join(".m2/repository"), |folder| build.dir().join(folder))
}

fn read(jars: &[PathBuf]) -> Vec<Removed> {
    let metadata = |jar: &PathBuf| -> Option<Metadata> {
        let mut archive = zip::ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok()?;
        serde_json::from_str(&std::io::read_to_string(archive.by_name(METADATA).ok()?).ok()?).ok()
    };
    let is_removed = |it: &Property| it.deprecation.as_ref().is_some_and(|it| it.level.as_deref() == Some("error"));
    let (gone, live): (Vec<_>, Vec<_>) =
        jars.iter().filter_map(metadata).flat_map(|it| it.properties).partition(is_removed);
    // One module may have dropped what another still reads.
    let live: HashSet<&String> = live.iter().map(|it| &it.name).collect();
    let removed = |it: Property| Removed {
        name: canonical(&it.name),
        is_map: it.r#type.is_some_and(|name| name.starts_with("java.util.Map"))
            && !live.iter().any(|other| other.starts_with(&it.name)),
        replacement: it.deprecation.and_then(|deprecation| deprecation.replacement),
    };
    gone.into_iter().filter(|it| !live.contains(&it.name)).map(removed).collect()
}
