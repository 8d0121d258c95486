//! How a platform spells paths. It is a value, so that every platform's rules are tested on any.

use super::glob::IGNORE_CASE;

#[derive(Clone, Copy)]
pub struct Spelling {
    is_windows: bool,
    pub ignore_case: bool,
}

impl Spelling {
    pub const NATIVE: Self = Self { is_windows: cfg!(windows), ignore_case: IGNORE_CASE };
    #[cfg(test)]
    pub const WINDOWS: Self = Self { is_windows: true, ignore_case: true };

    /// With `/` between its parts.
    pub fn slashed(self, path: &str) -> String {
        if self.is_windows { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.to_owned() }
    }

    fn segments(self, path: &str) -> impl Iterator<Item = &str> {
        let path = if self.is_windows { path.trim_start_matches(r"\\?\") } else { path };
        path.split(move |c| c == '/' || (c == '\\' && self.is_windows)).filter(|segment| !segment.is_empty())
    }

    pub(super) fn same(self, a: &str, b: &str) -> bool {
        a == b || (self.ignore_case && a.to_lowercase() == b.to_lowercase())
    }

    pub(super) fn relative(self, base: &str, path: &str) -> Option<String> {
        let mut rest = self.segments(path);
        self.segments(base)
            .all(|expected| rest.next().is_some_and(|segment| self.same(segment, expected)))
            .then(|| rest.collect::<Vec<_>>().join("/"))
    }

    /// Git Bash has the drives at `/c`, and the temporary folder at `/tmp`. The rest of its `/` is wherever Git is
    /// installed.
    pub(super) fn read_from_shell(self, written: &str, temporary: impl Fn() -> String) -> Option<String> {
        let below_root = written.strip_prefix('/').filter(|rest| self.is_windows && !rest.starts_with('/'));
        let Some(below_root) = below_root else { return Some(written.to_owned()) };
        let (first, rest) = below_root.split_once('/').unwrap_or((below_root, ""));
        let start = match first.as_bytes() {
            [drive] if drive.is_ascii_alphabetic() => format!("{}:", first.to_uppercase()),
            b"tmp" => temporary().trim_end_matches('\\').to_owned(),
            _ => return None,
        };
        Some(format!(r"{start}\{}", rest.replace('/', r"\")))
    }

    pub(super) fn for_shell(self, path: &str) -> String {
        let path = self.slashed(path);
        match path.split_once(':').filter(|(drive, _)| self.is_windows && drive.len() == 1) {
            Some((drive, rest)) => format!("/{}{}", drive.to_lowercase(), rest.trim_end_matches('/')),
            None => path,
        }
    }

    /// How a build's output may start the path of a file in `folder`, the longest way first.
    pub fn in_logs(self, folder: &str) -> Vec<String> {
        let slashed = self.slashed(folder) + "/";
        // On Windows, Maven and kotlinc print the path of a file's URL.
        let plain =
            if self.is_windows { vec![format!("/{slashed}"), slashed, format!(r"{folder}\")] } else { vec![slashed] };
        plain.into_iter().flat_map(|it| [it.replace(' ', "%20"), it]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINUX: Spelling = Spelling { is_windows: false, ignore_case: false };
    const MACOS: Spelling = Spelling { is_windows: false, ignore_case: true };
    const WINDOWS: Spelling = Spelling::WINDOWS;

    fn read(spelling: Spelling, written: &str) -> Option<String> {
        spelling.read_from_shell(written, || r"D:\Temp\".into())
    }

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
            (WINDOWS, r"\\host\share\shop", "//host/share/shop/a", Some("a")),
        ] {
            assert_eq!(spelling.relative(base, path).as_deref(), expected, "{path} from {base}");
        }
    }

    #[test]
    fn git_bash_has_a_root_of_its_own() {
        for (written, meant) in [
            ("/c/my shop/src/A.java", Some(r"C:\my shop\src\A.java")),
            ("/D/shop/", Some(r"D:\shop\")),
            // `C:` alone would be the working folder on that drive.
            ("/c", Some(r"C:\")),
            ("/tmp/out.txt", Some(r"D:\Temp\out.txt")),
            ("C:/shop/a", Some("C:/shop/a")),
            (r"C:\shop\a", Some(r"C:\shop\a")),
            ("//host/share/a", Some("//host/share/a")),
            ("c/a", Some("c/a")),
            ("/config/a", None),
            ("/1/a", None),
            ("/", None),
        ] {
            assert_eq!(read(WINDOWS, written).as_deref(), meant, "{written}");
            assert_eq!(read(LINUX, written).as_deref(), Some(written));
        }
    }

    #[test]
    fn a_path_from_git_bashs_working_folder_lies_in_the_project() {
        let root = r"C:\Users\me\shop";
        let working_folder = WINDOWS.for_shell(root);
        assert_eq!(working_folder, "/c/Users/me/shop");
        let file = read(WINDOWS, &format!("{working_folder}/src/A.java")).unwrap();
        assert_eq!(WINDOWS.relative(root, &file).as_deref(), Some("src/A.java"));
        assert_eq!(WINDOWS.for_shell(r"\\?\D:\"), "/d");
        assert_eq!(WINDOWS.for_shell(r"\\host\share"), "//host/share");
        assert_eq!(MACOS.for_shell(r"/a:\b"), r"/a:\b");
    }
}
