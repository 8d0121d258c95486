//! What the path of a file says about its part in the checks.

use super::stack::{FILES, folder_of};
use super::vocabulary::{WORDS, words};
use crate::build::is_test;

const SOURCE_FOLDERS: [&str; 5] = ["java", "kotlin", "groovy", "scala", "resources"];

pub fn name_of(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

pub fn has_extension(file: &str, extensions: &[&str]) -> bool {
    name_of(file).rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// The folder of the build module that holds `file`, its source set, and the folder in that: `java` or `resources`.
fn source_folder(file: &str) -> Option<(&str, &str, &str)> {
    file.match_indices("src/").filter(|(at, _)| *at == 0 || file[..*at].ends_with('/')).find_map(|(at, _)| {
        let mut below = file[at..].split('/').skip(1);
        let (set, kind) = (below.next()?, below.next()?);
        SOURCE_FOLDERS.contains(&kind).then(|| (file[..at].trim_end_matches('/'), set, kind))
    })
}

pub fn module_of(file: &str) -> &str {
    source_folder(file).map_or("", |(module, ..)| module)
}

/// A test's source or its configuration.
pub fn is_of_tests(file: &str) -> bool {
    let is_resource = || source_folder(file).is_some_and(|(_, set, kind)| set != "main" && kind == "resources");
    is_test(file) || (is_settings(file) && is_resource())
}

pub fn is_settings(file: &str) -> bool {
    is_yaml(file) || has_extension(file, &["properties"])
}

pub fn is_application_file(file: &str) -> bool {
    name_of(file).starts_with("application") && is_settings(file)
}

/// For a file such as `orders/config/application.yml`, the folder from which a run on the host reads it.
pub fn started_in(file: &str) -> Option<&str> {
    let is_beside = is_application_file(file) && name_of(folder_of(file)) == "config" && source_folder(file).is_none();
    is_beside.then(|| folder_of(folder_of(file)))
}

pub fn is_yaml(file: &str) -> bool {
    has_extension(file, &["yml", "yaml"])
}

pub fn has_usual_name(file: &str) -> bool {
    FILES.contains(&name_of(file))
}

/// Such as `docker-compose.dev.yml` or `docker/infra.yml`.
pub fn may_be_compose(file: &str) -> bool {
    let says = |text: &str, wanted: &[&str]| words(text).any(|word| wanted.contains(&&*word.to_lowercase()));
    is_yaml(file)
        && !file.contains("node_modules/")
        && (says(name_of(file), &["compose"]) || says(name_of(folder_of(file)), &["compose", "docker"]))
}

/// Whether the YAML `text` has a key of a compose file at its top.
pub fn looks_like_compose(text: &str) -> bool {
    let keys = text.lines().filter_map(|line| line.split_once(':'));
    keys.into_iter().any(|(key, _)| ["services", "include"].contains(&key.trim_end().trim_matches(['"', '\''])))
}

pub fn is_env_file(file: &str) -> bool {
    name_of(file).split('.').any(|part| part == "env") && !is_test(file)
}

pub fn is_dockerfile(file: &str) -> bool {
    name_of(file).split(['.', '-', '_']).any(|part| ["dockerfile", "containerfile"].contains(&&*part.to_lowercase()))
}

pub fn is_project_file(file: &str) -> bool {
    WORDS.project_files.iter().any(|name| name == name_of(file))
}

/// What the image of a database may run at its first start.
pub fn may_be_init_script(file: &str) -> bool {
    has_extension(file, &["sql", "sh", "js", "gz", "xz", "zst"])
}
