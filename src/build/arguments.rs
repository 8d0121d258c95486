//! The command lines of a build.

use super::Tool;
use super::model::Scope;
use super::tool::Build;
use crate::policy::build::Select;

impl Build<'_> {
    /// What the policy asks to be run at Stop; empty if it leaves that to us.
    pub fn policy_goals(&self) -> Vec<String> {
        let tests = &self.policy.tests;
        given_or(if self.tool == Tool::Maven { &tests.stop_maven_args } else { &tests.stop_gradle_args }, &[])
    }

    pub fn goals(&self, needs_packaging: bool) -> Vec<String> {
        let (own, defaults) = (self.policy_goals(), self.tool.defaults());
        match self.policy.tests.select {
            _ if !own.is_empty() => own,
            Select::Modules => defaults.test_modules.clone(),
            Select::Classes if needs_packaging => defaults.test_packaged.clone(),
            Select::Classes => defaults.test.clone(),
        }
    }

    pub fn test_arguments(&self, scope: &Scope, needs_packaging: bool) -> Vec<String> {
        let mut goals = self.goals(needs_packaging);
        let has = |goals: &[String], options: &[&str]| goals.iter().any(|goal| options.contains(&goal.as_str()));
        match (scope, self.tool) {
            (Scope::Modules(names), Tool::Maven) if !has(&goals, &["-pl", "--projects"]) => {
                goals.splice(..0, ["-pl".into(), join(names), "-am".into()]);
            }
            // `--tests` belongs to the one task before it.
            (Scope::Modules(_), Tool::Gradle) if !has(&goals, &["--tests"]) => {
                let tasks = goals.iter().take_while(|goal| !goal.starts_with('-')).count();
                let in_each = |task: &String| {
                    let prefixes = if task.contains(':') { vec![String::new()] } else { task_prefixes(scope) };
                    prefixes.into_iter().map(|prefix| prefix + task).collect::<Vec<_>>()
                };
                let qualified: Vec<String> = goals[..tasks].iter().flat_map(in_each).collect();
                goals.splice(..tasks, qualified);
            }
            _ => {}
        }
        self.with_options(&self.tool.defaults().keep_going, goals)
    }

    pub fn compile_arguments(&self, scope: &Scope) -> Vec<String> {
        let template = given_or(self.settings().map_or(&[], |own| &own.compile), &self.tool.defaults().compile);
        let mut arguments: Vec<String> = Vec::new();
        for word in template {
            match scope {
                _ if word.contains("{task}") => {
                    arguments.extend(task_prefixes(scope).iter().map(|prefix| word.replace("{task}", prefix)));
                }
                Scope::Modules(names) => arguments.push(word.replace("{module}", &join(names))),
                // The option that takes the modules goes with them.
                Scope::Whole if word == "{module}" => drop(arguments.pop()),
                Scope::Whole if word.contains("{module}") || word == "-am" => {}
                Scope::Whole => arguments.push(word),
            }
        }
        self.with_options(&[], arguments)
    }

    /// Puts our own options first, but for those that `arguments` set themselves.
    pub fn with_options(&self, options: &[String], arguments: Vec<String>) -> Vec<String> {
        let key = |option: &str| option.split('=').next().unwrap_or_default().to_owned();
        let ours = self.tool.defaults().always.iter().chain(options);
        let ours = ours.filter(|option| !arguments.iter().any(|given| key(given) == key(option)));
        [ours.cloned().collect(), arguments].concat()
    }

    /// As a person would type it at the root.
    pub fn command_line(&self, arguments: &[String]) -> String {
        let quote = |word: &String| {
            let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=.,:/+".contains(c));
            if is_plain { word.clone() } else { shlex::try_quote(word).map_or_else(|_| word.clone(), Into::into) }
        };
        let line = [self.program()].iter().chain(arguments).map(quote).collect::<Vec<_>>().join(" ");
        if self.folder.is_empty() { line } else { format!("cd {} && {line}", quote(&self.folder)) }
    }
}

/// One entry that holds a whole command line, such as `"verify -DskipITs"`, is taken as a shell would.
fn given_or(given: &[String], default: &[String]) -> Vec<String> {
    match given {
        [] => default.to_vec(),
        [line] => shlex::split(line).unwrap_or_else(|| given.to_vec()),
        _ => given.to_vec(),
    }
}

fn join(names: &std::collections::BTreeSet<String>) -> String {
    names.iter().map(String::as_str).collect::<Vec<_>>().join(",")
}

fn task_prefixes(scope: &Scope) -> Vec<String> {
    match scope {
        Scope::Whole => vec![String::new()],
        Scope::Modules(names) => names.iter().map(|name| format!("{}:", name.trim_end_matches(':'))).collect(),
    }
}
