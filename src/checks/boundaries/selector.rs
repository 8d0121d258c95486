//! Which files a rule is about.

use super::name::{self, MODULE, Part};
use crate::source::Language;
use crate::workspace::glob::Glob;

/// Words that mark a source set as tests, as in `integrationTest`, `testFixtures` or `it`.
const TEST_WORDS: [&str; 5] = ["test", "tests", "it", "itest", "e2e"];

#[derive(Debug)]
pub struct Selector {
    /// One spelling for all the ways to write the same selector.
    pub text: String,
    target: Target,
}

#[derive(Debug)]
enum Target {
    Folder(Glob),
    /// A folder glob with `{module}`, which a plain glob cannot capture.
    ModuleFolder(Vec<Step>),
    Package(Vec<Step>),
}

#[derive(Debug)]
enum Step {
    Gap,
    One,
    Word(String),
    Glob(Glob),
    Module { prefix: String, suffix: String },
}

/// A selector's yes, with the segment that `{module}` stood for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Selected<'a> {
    pub module: Option<&'a str>,
}

impl Selector {
    pub fn parse(written: &str) -> Result<Self, String> {
        if written.is_empty() {
            return Err("the selector is missing; `.` selects every file".to_owned());
        }
        if written.starts_with(['"', '\'', '!']) {
            return Err(format!("the selector `{written}` must be written without quotes or `!`"));
        }
        if written.contains("..") { Self::package(written) } else { Self::folder(written) }
    }

    fn package(written: &str) -> Result<Self, String> {
        if let Some(fault) = name::fault(written) {
            return Err(format!("a selector with `..` is a package pattern, and {fault}"));
        }
        let steps = name::parts(written).into_iter().map(|part| match part {
            Part::Gap => Ok(Step::Gap),
            Part::One => Ok(Step::One),
            Part::Word(word) => Ok(Step::module(word).unwrap_or_else(|| Step::Word(word.to_owned()))),
            Part::Ending(ending) => Err(format!("a selector picks packages, and `*{ending}` stands for types")),
        });
        Ok(Self { text: written.to_owned(), target: Target::Package(steps.collect::<Result<_, _>>()?) })
    }

    fn folder(written: &str) -> Result<Self, String> {
        let segments = || written.split(['/', '\\']).filter(|segment| !matches!(*segment, "" | "."));
        let mut text = String::with_capacity(written.len());
        for segment in segments() {
            text.extend([if text.is_empty() { "" } else { "/" }, segment]);
        }
        if text.is_empty() {
            text.push('.');
        }
        if text.contains(['[', '{', '}']) {
            if let Some(fault) = Glob::new(&text).fault() {
                return Err(format!("the selector `{written}` is not a glob: {fault}"));
            }
            if text.contains(MODULE) {
                let steps = segments().map(|segment| match segment {
                    "**" => Step::Gap,
                    "*" => Step::One,
                    _ => Step::module(segment).unwrap_or_else(|| Step::Glob(Glob::new(segment))),
                });
                return Ok(Self { target: Target::ModuleFolder(steps.chain([Step::Gap]).collect()), text });
            }
        }
        Ok(Self { target: Target::Folder(Glob::new(&text)), text })
    }

    pub fn captures(&self) -> bool {
        self.text.contains(MODULE)
    }

    /// Whether the file at `path` is selected, given the right package line.
    pub fn may_select(&self, path: &str) -> bool {
        match self.target {
            Target::Package(_) => has_production_package(path),
            _ => self.select(path, "").is_some(),
        }
    }

    pub fn select<'a>(&self, path: &'a str, package: &'a str) -> Option<Selected<'a>> {
        match &self.target {
            Target::Folder(glob) => glob.covers(path).then(Selected::default),
            Target::ModuleFolder(steps) => {
                let segments: Vec<&str> = path.split('/').collect();
                // A file beside the modules is not itself a module.
                let is_folder = |module: &str| path.rsplit_once('/').is_some_and(|(folder, _)| folder.contains(module));
                follow(steps, &segments).filter(|selected| selected.module.is_some_and(is_folder))
            }
            Target::Package(steps) => {
                let segments: Vec<&str> = package.split('.').filter(|segment| !segment.is_empty()).collect();
                follow(steps, &segments).filter(|_| has_production_package(path))
            }
        }
    }

    /// False only if no file is selected by both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        match (&self.target, &other.target) {
            (Target::Package(_), Target::Package(_)) => {
                name::may_overlap(&name::parts(&self.text), &name::parts(&other.text))
            }
            (Target::Package(_), _) | (_, Target::Package(_)) => true,
            _ => self.plain_folders().zip(other.plain_folders()).all(|(a, b)| a.eq_ignore_ascii_case(b)),
        }
    }

    /// True only if it selects every file that `narrow` does.
    pub fn includes(&self, narrow: &Self) -> bool {
        const ANY: &str = "\u{1}";
        if self.text == narrow.text || self.captures() || narrow.captures() {
            return self.text == narrow.text;
        }
        // A gap stands for no segment, or for more than this selector can spell out.
        let mut depths = [0, self.text.len()].into_iter();
        match (&self.target, &narrow.target) {
            _ if self.text == "." => true,
            (Target::Package(wide), Target::Package(steps)) => depths.all(|depth| {
                let sample = steps.iter().flat_map(|step| match step {
                    Step::Gap => vec![ANY; depth],
                    Step::Word(word) => vec![word.as_str()],
                    _ => vec![ANY],
                });
                follow(wide, &sample.collect::<Vec<_>>()).is_some()
            }),
            (Target::Folder(wide), Target::Folder(_)) if !narrow.text.contains(['[', '{', '?']) => {
                depths.all(|depth| {
                    let folders = format!("{}/**/*", narrow.text).replace("**/", &"*/".repeat(depth));
                    wide.covers(&folders.replace('*', ANY))
                })
            }
            _ => false,
        }
    }

    fn plain_folders(&self) -> impl Iterator<Item = &str> {
        self.text.split('/').take_while(|segment| *segment != "." && !segment.contains(['*', '?', '[', '{']))
    }
}

impl Step {
    fn module(segment: &str) -> Option<Self> {
        let (prefix, suffix) = segment.split_once(MODULE)?;
        Some(Self::Module { prefix: prefix.to_owned(), suffix: suffix.to_owned() })
    }

    fn take<'a>(&self, segment: &'a str, so_far: Selected<'a>) -> Option<Selected<'a>> {
        match self {
            Self::Gap | Self::One => Some(so_far),
            Self::Word(word) => (word == segment).then_some(so_far),
            Self::Glob(glob) => glob.covers(segment).then_some(so_far),
            Self::Module { prefix, suffix } => {
                let module = segment.strip_prefix(prefix)?.strip_suffix(suffix)?;
                let agrees = !module.is_empty() && so_far.module.is_none_or(|earlier| earlier == module);
                agrees.then_some(Selected { module: Some(module) })
            }
        }
    }
}

/// Matches all of `segments`. Each gap takes as few as it can, and only the latest one is ever retried.
fn follow<'a>(steps: &[Step], segments: &[&'a str]) -> Option<Selected<'a>> {
    let (mut step, mut at, mut selected) = (0, 0, Selected::default());
    let mut retry = None;
    while let Some(segment) = segments.get(at) {
        if let Some(Step::Gap) = steps.get(step) {
            step += 1;
            retry = Some((step, at, selected));
        } else if let Some(taken) = steps.get(step).and_then(|step| step.take(segment, selected)) {
            (step, at, selected) = (step + 1, at + 1, taken);
        } else {
            (step, at, selected) = retry?;
            at += 1;
            retry = Some((step, at, selected));
        }
    }
    steps[step..].iter().all(|step| matches!(step, Step::Gap)).then_some(selected)
}

/// Whether `path` is Java or Kotlin outside the test source sets.
pub fn has_production_package(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language != Language::Rust) && !is_in_test_source_set(path)
}

fn is_in_test_source_set(path: &str) -> bool {
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders).split('/');
    let source_sets = folders.clone().zip(folders.skip(1)).filter(|(parent, _)| *parent == "src").map(|(_, set)| set);
    // Below `src/main`, folders are packages, whatever they are called.
    source_sets.take_while(|set| *set != "main" && !set.ends_with("Main")).any(names_tests)
}

fn names_tests(source_set: &str) -> bool {
    let mut words = String::new();
    let mut previous = ' ';
    for letter in source_set.chars() {
        if letter.is_uppercase() && !previous.is_uppercase() {
            words.push('-');
        }
        words.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    words.split(['-', '_']).any(|word| TEST_WORDS.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit())))
}
