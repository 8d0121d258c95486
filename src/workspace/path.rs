//! Paths as the file system sees them, and as reports spell them.

use std::path::{Component, Path, PathBuf};

use super::glob::IGNORE_CASE;

/// The number of symlinks at which Linux gives up.
const MAX_LINKS: usize = 40;

/// The absolute `path` after `..` and symlinks. It need not exist, and its last link may dangle.
pub fn resolve(path: &Path) -> PathBuf {
    let mut links_left = MAX_LINKS;
    dunce::canonicalize(path).unwrap_or_else(|_| resolve_from(PathBuf::new(), path, &mut links_left))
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

/// How a platform spells paths. A value, so that every platform's rules are tested on any.
#[derive(Clone, Copy)]
struct Spelling {
    backslash_separates: bool,
    ignore_case: bool,
}

impl Spelling {
    const NATIVE: Self = Self { backslash_separates: cfg!(windows), ignore_case: IGNORE_CASE };

    fn segments(self, path: &str) -> impl Iterator<Item = &str> {
        let path = if self.backslash_separates { path.trim_start_matches(r"\\?\") } else { path };
        path.split(move |c| c == '/' || (c == '\\' && self.backslash_separates)).filter(|segment| !segment.is_empty())
    }

    fn same(self, a: &str, b: &str) -> bool {
        a == b || (self.ignore_case && a.to_lowercase() == b.to_lowercase())
    }

    fn relative(self, base: &str, path: &str) -> Option<String> {
        let mut rest = self.segments(path);
        self.segments(base)
            .all(|expected| rest.next().is_some_and(|segment| self.same(segment, expected)))
            .then(|| rest.collect::<Vec<_>>().join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINUX: Spelling = Spelling { backslash_separates: false, ignore_case: false };
    const MACOS: Spelling = Spelling { backslash_separates: false, ignore_case: true };
    const WINDOWS: Spelling = Spelling { backslash_separates: true, ignore_case: true };

    #[test]
    fn each_platform_spells_paths_its_own_way() {
        for (spelling, base, path, expected) in [
            (LINUX, "/shop", "/shop/src/A.java", Some("src/A.java")),
            (LINUX, "/shop", "/shop", Some("")),
            (LINUX, "/shop", "/shop2/A.java", None),
            (LINUX, "/shop", "/Shop/A.java", None),
            (LINUX, "/shop", r"/shop/a\b", Some(r"a\b")),
            (MACOS, "/Users/Ä/shop", "/users/ä/Shop/Src", Some("Src")),
            (WINDOWS, r"C:\Shop", r"c:/shop\src\A.java", Some("src/A.java")),
            (WINDOWS, r"C:\shop", r"\\?\C:\shop\a", Some("a")),
            (WINDOWS, r"C:\shop", r"D:\shop\a", None),
        ] {
            assert_eq!(spelling.relative(base, path).as_deref(), expected, "{path} from {base}");
        }
    }

    #[cfg(unix)]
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
    }
}
