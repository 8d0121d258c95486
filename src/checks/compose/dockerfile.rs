//! What a Dockerfile says about the container of its image.

use super::variables::{self, Environment, Lookup, Setting, UNKNOWN};
use crate::source::Place;

/// A stage, with what it has from the stages that it builds on.
#[derive(Debug, Clone, Default)]
pub struct Stage {
    name: String,
    /// The image that it starts from.
    pub base: String,
    pub environment: Environment,
    pub entrypoint: String,
    pub command: String,
    /// The arguments of each `COPY` and `ADD`.
    pub copied: Vec<String>,
    /// Those of each `RUN`, `COPY` and `ADD` up to its end, in any stage: one may make what this one takes.
    pub build_steps: Vec<String>,
    step_count: usize,
    pub file: String,
}

/// The stage `target`, or else the last. `given` has the arguments of the build.
pub fn stage(file: &str, text: &str, target: Option<&str>, given: Lookup<'_>) -> Option<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    let mut arguments = Environment::new();
    let mut steps = Vec::new();
    for (line, instruction) in instructions(text) {
        let (keyword, rest) = instruction.split_once(char::is_whitespace).unwrap_or((&instruction, ""));
        let lookup = |name: &str| {
            let own = stages.last().and_then(|stage| stage.environment.get(name));
            Some(own.or_else(|| arguments.get(name))?.value.clone())
        };
        let (raw, place) = (rest.trim().to_owned(), Place::line(file, line));
        let expanded = variables::interpolate(&raw, &lookup);
        let setting = |value: String| Setting { value, place: place.clone() };
        let keyword = keyword.to_uppercase();
        steps.extend(["RUN", "COPY", "ADD"].contains(&&*keyword).then(|| expanded.clone()));
        match (keyword.as_str(), stages.last_mut()) {
            ("FROM", _) => stages.push(Stage { file: file.to_owned(), ..next_stage(&expanded, &stages) }),
            ("ARG", _) => {
                for (name, default) in assignments(&expanded) {
                    arguments.extend(given(&name).or(default).map(|value| (name, setting(value))));
                }
            }
            ("ENV", Some(stage)) => {
                let pairs = match expanded.split_once(char::is_whitespace).filter(|(name, _)| !name.contains('=')) {
                    Some((name, value)) => vec![(name.to_owned(), Some(value.trim().trim_matches(['"', '\'']).into()))],
                    None => assignments(&expanded),
                };
                let known = |value: Option<String>| setting(value.unwrap_or_else(|| UNKNOWN.into()));
                stage.environment.extend(pairs.into_iter().map(|(name, value)| (name, known(value))));
            }
            ("ENTRYPOINT", Some(stage)) => stage.entrypoint = raw,
            ("CMD", Some(stage)) => stage.command = raw,
            ("COPY" | "ADD", Some(stage)) => stage.copied.push(expanded),
            _ => {}
        }
        stages.last_mut().into_iter().for_each(|stage| stage.step_count = steps.len());
    }
    let stage = stages.into_iter().rfind(|stage| target.is_none_or(|name| stage.name.eq_ignore_ascii_case(name)))?;
    steps.truncate(stage.step_count);
    Some(Stage { build_steps: steps, ..stage })
}

/// From `--platform=x image AS name`.
fn next_stage(arguments: &str, earlier: &[Stage]) -> Stage {
    let mut words = arguments.split_whitespace().filter(|word| !word.starts_with("--"));
    let (base, name) = (words.next().unwrap_or_default(), words.nth(1).unwrap_or_default());
    let inherited = earlier.iter().rfind(|stage| stage.name.eq_ignore_ascii_case(base)).cloned();
    Stage { name: name.to_owned(), ..inherited.unwrap_or_else(|| Stage { base: base.to_owned(), ..Stage::default() }) }
}

fn assignments(text: &str) -> Vec<(String, Option<String>)> {
    let pair = |word: String| match word.split_once('=') {
        Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
        None => (word, None),
    };
    shlex::Shlex::new(text).map(pair).collect()
}

/// Each with the number of its first line, and its continued lines joined.
fn instructions(text: &str) -> impl Iterator<Item = (usize, String)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut instruction = first.to_owned();
        while instruction.ends_with('\\') {
            instruction.pop();
            instruction.push(' ');
            instruction.push_str(lines.next().map_or("", |(_, next)| next));
        }
        Some((number, instruction))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_stage_that_runs_gives_variables() {
        let text = "ARG JAVA=21\r\nFROM maven AS build\nENV GONE=1\nfrom --platform=x temurin:${JAVA} as base\n\
            ARG HOST=a\nARG PORT=1\nENV OLD two words\nFROM base AS last\nENV A=\"$HOST:$PORT x\" \\\r\n # note\n  B=$NO\n\
            CMD [\"java\"]\n";
        let given = |name: &str| (name == "HOST").then(|| "db".to_owned());
        let variables = |target| {
            let stage = stage("Dockerfile", text, target, &given).unwrap();
            let each = stage.environment.iter().map(|(name, setting)| format!(" {name}={}", setting.value));
            stage.base.clone() + &each.collect::<String>()
        };
        assert_eq!(variables(None), "temurin:21 A=db:1 x B=\0 OLD=two words");
        assert_eq!(variables(Some("BUILD")), "maven GONE=1");
    }
}
