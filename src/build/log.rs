//! What a build's own output says went wrong.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::signs::{Obstacle, SIGNS, brief, shows};
use crate::workspace::spelling::Spelling;
use crate::workspace::text;

/// Both tools sum up at the end, and tests may print without limit.
const READ_BYTES: u64 = 16 << 20;
const LONGEST_ERROR: usize = 300;
const LAST_LINES: usize = 15;

/// javac as Maven and as Gradle print it, and kotlinc.
static COMPILER_ERROR: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let start = r"^\s*(\[ERROR\] |e: )?(?:file://)?(\S.*?\.(?:java|kt|kts|groovy|scala))";
    Regex::new(&format!(r"{start}:(?:\[| ?\()?(\d+)(?:[,:] ?\d+)?[\])]?:? (error: )?(.+)$")).ok()
});

#[derive(Default)]
pub struct Log(String);

impl Log {
    /// Paths under `root` are made relative.
    pub fn read(mut file: &File, root: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(READ_BYTES)))?;
        file.read_to_end(&mut bytes)?;
        Ok(Self::new(&text::decode(&bytes), root))
    }

    pub fn new(text: &str, root: &Path) -> Self {
        Self::spelled(Spelling::NATIVE, text, &root.to_string_lossy())
    }

    fn spelled(spelling: Spelling, text: &str, root: &str) -> Self {
        let text = anstream::adapter::strip_str(text).to_string();
        Self(spelling.in_logs(root).iter().fold(text, |text, start| text.replace(start, "")))
    }

    pub fn shows(&self, signs: &[String]) -> bool {
        shows(&self.0, signs)
    }

    /// Whether Surefire counts a test that ran.
    pub fn counts_tests(&self) -> bool {
        self.0.split("Tests run: ").skip(1).any(|count| !count.starts_with('0'))
    }

    /// Maven, told to go on after red tests, ends well and only says this.
    pub fn maven_error_with(&self, signs: &[String]) -> Option<&str> {
        self.0.lines().find(|line| line.starts_with("[ERROR]") && shows(line, signs))
    }

    /// Each as `path:line: message`, once.
    pub fn compiler_errors(&self) -> Vec<String> {
        let lines: Vec<&str> = self.0.lines().collect();
        let mut errors: Vec<(String, String)> = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            let Some((place, mut message)) = compiler_error(line) else { continue };
            if errors.iter().any(|(known, text)| *known == place && text.starts_with(&message)) {
                continue;
            }
            let following = lines[at + 1..].iter().take(5).take_while(|line| compiler_error(line).is_none());
            for detail in following.map(|line| line.trim_start_matches("[ERROR]").trim()) {
                if ["symbol:", "required:", "found:", "reason:"].iter().any(|key| detail.starts_with(key)) {
                    message += &format!("; {detail}");
                }
            }
            errors.push((place, message));
            if errors.len() == 100 {
                break;
            }
        }
        errors.into_iter().map(|(place, message)| format!("{place}: {}", brief(&message, LONGEST_ERROR))).collect()
    }

    pub fn compiler_obstacle(&self) -> Option<(Obstacle, &str)> {
        let is_compilers =
            |line: &&str| line.contains("class file has wrong version") || compiler_error(line).is_some();
        // A sign may also be the name of a class that the code gets wrong.
        self.0
            .lines()
            .filter(is_compilers)
            .filter_map(Obstacle::shown_by)
            .find(|(_, line)| !line.contains("Exception") && !line.contains("Error"))
    }

    /// The Gradle task that the build does not have.
    pub fn missing_task(&self) -> Option<&str> {
        let after = |start: &str| self.0.split_once(start)?.1.split('\'').next();
        after("Cannot locate tasks that match '")
            .or_else(|| after("Task '").filter(|_| self.0.contains("' not found in")))
    }

    /// Whether Gradle kept the earlier results of the tests in `project`.
    pub fn is_up_to_date(&self, project: &str) -> bool {
        self.0.contains(&format!("> Task {}:test UP-TO-DATE", project.trim_end_matches(':')))
    }

    /// The tool's own account of each step that failed.
    pub fn failed_steps(&self) -> Vec<String> {
        const MAVEN: [&str; 3] = ["Failed to execute goal", "The build could not read", "The projects in the reactor"];
        let mut steps = Vec::new();
        let mut lines = self.0.lines();
        while let Some(line) = lines.next() {
            let mut step = Vec::new();
            if line == "* What went wrong:" {
                step.extend(lines.by_ref().take_while(|line| !line.starts_with("* Try:")));
            } else if line.strip_prefix("[ERROR] ").is_some_and(|rest| MAVEN.iter().any(|it| rest.starts_with(it))) {
                for line in std::iter::once(line).chain(lines.by_ref()) {
                    let (said, help) = line.trim_start_matches("[ERROR]").split_once("-> [Help").unzip();
                    step.push(said.unwrap_or(line.trim_start_matches("[ERROR]")));
                    if help.is_some() && !line.contains(MAVEN[1]) {
                        break;
                    }
                }
            }
            let step: Vec<&str> = step.into_iter().map(str::trim).filter(|line| !line.is_empty()).collect();
            steps.extend((!step.is_empty()).then(|| step.join("\n")));
        }
        steps
    }

    /// For output of an unknown shape: its lines about errors, or else its end.
    pub fn gist(&self) -> String {
        let lines = || self.0.lines().map(str::trim).filter(|line| !is_advice(line));
        let is_error = |line: &&str| ["ERROR", "FAIL"].iter().any(|word| line.contains(word));
        let errors: Vec<&str> = lines().filter(is_error).collect();
        let is_from_maven = errors.iter().any(|line| line.starts_with("[ERROR]"));
        let chosen = if is_from_maven { errors } else { lines().filter(|line| !line.starts_with("at ")).collect() };
        let last = &chosen[chosen.len().saturating_sub(LAST_LINES)..];
        last.iter().map(|line| brief(line, LONGEST_ERROR)).collect::<Vec<_>>().join("\n")
    }

    /// A wrapper that cannot download its tool says so only in a stack trace.
    pub fn start(&self) -> &str {
        &self.0[..self.0.floor_char_boundary(8 << 10)]
    }
}

fn compiler_error(line: &str) -> Option<(String, String)> {
    let is_candidate = line.len() < 2000 && ["[ERROR] ", "e: ", "error: "].iter().any(|mark| line.contains(mark));
    let found = COMPILER_ERROR.as_ref().filter(|_| is_candidate)?.captures(line)?;
    let is_error = found.get(1).is_some() || found.get(4).is_some();
    (is_error && !shows(line, &SIGNS.compiler_failed))
        .then(|| (format!("{}:{}", found[2].replace('\\', "/"), &found[3]), found[5].into()))
}

fn is_advice(line: &str) -> bool {
    const ADVICE: [&str; 7] =
        ["-> [Help", "[Help ", "To see the full", "Re-run Maven", "For more information", "After correcting", "mvn <"];
    let said = line.trim_start_matches("[ERROR]").trim();
    said.is_empty() || ADVICE.iter().any(|advice| said.starts_with(advice))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_on_windows_name_files_as_the_project_does() {
        let text = "[ERROR] /C:/my shop/src/A.java:[3,5] no A\r\n\
                    C:\\my shop\\src\\B.java:4: error: no B\r\n\
                    e: file:///C:/my%20shop/src/C.kt:5:1 no C\r\n";
        let errors = Log::spelled(Spelling::WINDOWS, text, r"C:\my shop").compiler_errors();
        assert_eq!(errors, ["src/A.java:3: no A", "src/B.java:4: no B", "src/C.kt:5: no C"]);
    }
}
