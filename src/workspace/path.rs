//! Paths as the file system sees them, and as reports spell them.

use std::path::{Component, Path, PathBuf};

use super::spelling::Spelling;

/// The number of symlinks at which Linux gives up.
const MAX_LINKS: usize = 40;

/// The absolute `path` after `..` and symlinks. It need not exist, and its last link may dangle.
pub fn resolve(path: &Path) -> PathBuf {
    let mut links_left = MAX_LINKS;
    dunce::canonicalize(path).unwrap_or_else(|_| {
        let resolved = resolve_from(PathBuf::new(), path, &mut links_left);
        if Spelling::NATIVE.ignore_case { as_on_disk(&resolved).unwrap_or(resolved) } else { resolved }
    })
}

/// With the folders that exist spelled as the disk has them. A new file in `c:\SHOP` or `C:\PROGRA~1` would otherwise
/// seem to lie in another project than its neighbours.
fn as_on_disk(path: &Path) -> Option<PathBuf> {
    path.ancestors()
        .skip(1)
        .find_map(|folder| Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?)))
}

/// What a shell means by `written`. `None` if that is not known.
pub fn from_shell(written: &str) -> Option<PathBuf> {
    Spelling::NATIVE.read_from_shell(written, || std::env::temp_dir().to_string_lossy().into()).map(PathBuf::from)
}

/// A folder that the client names, which may have the name from its shell.
pub fn from_client(folder: PathBuf) -> PathBuf {
    folder.to_str().and_then(from_shell).unwrap_or(folder)
}

/// As a shell prints the absolute `path`.
pub fn for_shell(path: &Path) -> String {
    Spelling::NATIVE.for_shell(&path.to_string_lossy())
}

/// As [`resolve`], but a symlink at the end is the entry itself, as it is to `rm` and `mv`.
pub fn resolve_entry(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => resolve(path),
    }
}

fn resolve_from(mut resolved: PathBuf, rest: &Path, links_left: &mut usize) -> PathBuf {
    for component in rest.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                if *links_left > 0
                    && let Ok(target) = resolved.read_link()
                {
                    *links_left -= 1;
                    resolved.pop();
                    resolved = resolve_from(resolved, dunce::simplified(&target), links_left);
                }
            }
        }
    }
    resolved
}

/// `path` as seen from `base`, with `/`, if it is `base` (the empty string) or lies below it.
pub fn relative(base: &Path, path: &Path) -> Option<String> {
    Spelling::NATIVE.relative(&base.to_string_lossy(), &path.to_string_lossy())
}

/// Whether the root-relative `path` is `folder` or lies below it. The root is the empty string.
pub fn is_within(path: &str, folder: &str) -> bool {
    Spelling::NATIVE.relative(folder, path).is_some()
}

/// Whether two root-relative paths name one file.
pub fn is_same(a: &str, b: &str) -> bool {
    Spelling::NATIVE.same(a, b)
}

/// Joins root-relative paths, either of which may be empty.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() { format!("{folder}{path}") } else { format!("{folder}/{path}") }
}

/// As [`join`], for a `file` that may be absolute.
pub fn below(folder: &str, file: &str) -> String {
    if Path::new(file).has_root() { file.to_owned() } else { join(folder, file) }
}

/// The relative `path`, then each folder above it.
pub fn with_parents(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn links_are_followed_before_dots_even_to_files_that_do_not_exist() {
        use std::os::unix::fs::symlink;
        let scratch = tempfile::tempdir().unwrap();
        let top = resolve(scratch.path());
        std::fs::create_dir_all(top.join("src/main")).unwrap();
        symlink("src/main", top.join("link")).unwrap();
        symlink("src/new.txt", top.join("dangling")).unwrap();
        symlink("loop", top.join("loop")).unwrap();
        assert_eq!(resolve(&top.join("link/../new/a.txt")), top.join("src/new/a.txt"));
        assert_eq!(resolve(&top.join("dangling")), top.join("src/new.txt"));
        assert_eq!(resolve_entry(&top.join("dangling")), top.join("dangling"));
        assert_eq!(resolve(&top.join("loop/a")), top.join("loop/a"));
        // Here a link stands in for another spelling of a folder.
        assert_eq!(as_on_disk(&top.join("link/new/a.txt")), Some(top.join("src/main/new/a.txt")));
    }
}
