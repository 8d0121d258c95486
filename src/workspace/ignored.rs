//! Build output, which is no one's territory. An ignored `.env` is not that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use super::glob::{self, Glob};
use super::{Checkout, Root, env, git, path, text};

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Lists {
    output_folders: Vec<&'static str>,
    kept: Vec<&'static str>,
    build_folders: BTreeMap<&'static str, Vec<&'static str>>,
}

static LISTS: LazyLock<Lists> =
    LazyLock::new(|| serde_json::from_str(include_str!("ignored.json")).unwrap_or_default());

/// Whether `file`, which git ignores, is something that a build or an editor makes.
pub fn is_output(file: &str) -> bool {
    in_output_folder(file) || !glob::list_covers(&LISTS.kept, file)
}

/// Below `src`, a folder called `out` or `build` is a package.
fn in_output_folder(file: &str) -> bool {
    let folders = file.rsplit_once('/').map_or("", |(folders, _)| folders).split('/');
    folders.take_while(|folder| *folder != "src").any(|folder| LISTS.output_folders.contains(&folder))
}

/// Whether the root-relative `folder` itself has the name of one that holds output.
pub fn is_output_folder(folder: &str) -> bool {
    let mut upwards = folder.rsplit('/');
    upwards.next().is_some_and(|name| LISTS.output_folders.contains(&name)) && !upwards.any(|above| above == "src")
}

/// The root-relative folder above `file` that Maven or Gradle writes to, whether or not git ignores it.
pub fn build_folder<'a>(root: &Root, file: &'a str) -> Option<&'a str> {
    let mut folders = file.match_indices('/').map(|(end, _)| &file[..end]);
    folders.find(|folder| {
        let (module, name) = folder.rsplit_once('/').unwrap_or(("", folder));
        let Some(scripts) = LISTS.build_folders.get(name) else { return false };
        let has_script = |module: &Path| scripts.iter().any(|script| module.join(script).is_file());
        let module = root.dir.join(module);
        // A Gradle project may be configured from the root alone.
        let is_module = has_script(&module) || (module.join("src").is_dir() && has_script(&root.dir));
        is_module && !folder.split('/').any(|above| above == "src")
    })
}

/// Whether the root-relative `file`, which need not exist, is build output that git does not track.
/// Git is asked only when the ignore files leave it open.
pub fn is_untracked_output(root: &Root, file: &str) -> bool {
    let Some(checkout) = &root.checkout else { return in_output_folder(file) };
    if !is_output(file) {
        return false;
    }
    let listed = last_match(checkout, &path::join(&root.prefix(), file));
    // Maven's folder is never tracked, but `bin` or `build` may hold scripts that are.
    let is_mavens = build_folder(root, file).is_some_and(|folder| folder.ends_with("target"));
    is_mavens
        || (listed == Some(true) && file.starts_with("target/"))
        || ((listed.is_some() || in_output_folder(file)) && check_ignore(root, file) == Some(true))
}

/// Whether git may ignore the root-relative `file`. It is asked only if a pattern says so.
pub fn may_be_ignored(root: &Root, file: &str) -> bool {
    let Some(checkout) = &root.checkout else { return true };
    last_match(checkout, &path::join(&root.prefix(), file)) == Some(true) && check_ignore(root, file) != Some(false)
}

fn check_ignore(root: &Root, file: &str) -> Option<bool> {
    let code = git::run(&root.dir, &["check-ignore", "-q", "--", file], &[]).ok()?.status.code()?;
    (code <= 1).then_some(code == 0)
}

/// Whether the last pattern that matches ignores the file, or takes it back with `!`.
fn last_match(checkout: &Checkout, from_top: &str) -> Option<bool> {
    let of_all = global_list(checkout).into_iter().chain([checkout.common_dir.join("info/exclude")]);
    let starts = std::iter::once(0).chain(from_top.match_indices('/').map(|(slash, _)| slash + 1));
    let of_folders = starts.map(|start| (checkout.top.join(&from_top[..start]).join(".gitignore"), &from_top[start..]));
    let mut found = None;
    for (list, rest) in of_all.map(|list| (list, from_top)).chain(of_folders) {
        for line in text::read(&list).ok().flatten().unwrap_or_default().lines() {
            match line.strip_prefix('!') {
                Some(pattern) if found.is_some() && may_match(pattern, rest) => found = Some(false),
                None if !line.starts_with('#') && may_match(line, rest) => found = Some(true),
                _ => {}
            }
        }
    }
    found
}

/// `core.excludesFile`, or its default.
fn global_list(checkout: &Checkout) -> Option<PathBuf> {
    let home = std::env::home_dir()?;
    let folder = env::var("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from).join("git");
    for config in [checkout.common_dir.join("config"), home.join(".gitconfig"), folder.join("config")] {
        if let Some(list) = git::config_values(&config, "excludesfile").pop() {
            return Some(home.join(list.trim_start_matches("~/")));
        }
    }
    Some(folder.join("ignore"))
}

fn may_match(pattern: &str, file: &str) -> bool {
    match pattern.trim_end().trim_end_matches('/') {
        "" => false,
        anchored if anchored.contains('/') => Glob::new(anchored).covers(file),
        name => {
            let glob = Glob::new(name);
            file.split('/').any(|segment| glob.covers(segment))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configuration_is_no_build_output_outside_an_output_folder() {
        for file in ["target/classes/application.yml", "a/build/x.properties", "spring.log", ".DS_Store", "notes/a.md"]
        {
            assert!(is_output(file), "{file}");
        }
        for file in [".env", "config/application-local.yml", "src/main/java/a/adapter/out/A.java", ".claude/a.md"] {
            assert!(!is_output(file), "{file}");
        }
    }
}
