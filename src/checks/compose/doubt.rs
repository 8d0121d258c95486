//! Why the files may not show what the application is given in a container. Each reason completes "it ...".

use super::dockerfile::Stage;
use super::layout::{self, name_of};
use super::module::Module;
use super::run::Run;
use super::service::Service;
use super::variables::{Environment, is_known};
use super::vocabulary::WORDS;
use crate::source::yaml::Node;
use crate::workspace::path;

pub struct Container<'a> {
    pub service: &'a Service,
    pub stage: Option<&'a Stage>,
    /// The command line that starts it.
    pub launch: &'a str,
    pub environment: &'a Environment,
}

impl Container<'_> {
    pub fn doubt(&self, module: &Module) -> Option<&'static str> {
        let service = self.service;
        let hosts = service.node.get("extra_hosts").into_iter().flat_map(Node::entries);
        if service.has_hidden_variables {
            Some("has an env_file that is not here")
        } else if !self.starts_jvm() {
            Some("may be started by a script")
        } else if self.only_builds() || !self.may_hold(module) {
            Some("may not run the application")
        } else if self.is_given_configuration() {
            Some("is given files of configuration")
        } else if self.stage.iter().flat_map(|it| &it.build_steps).any(|step| touches_configuration(step)) {
            Some("has its configuration changed while its image is built")
        } else if self.takes_options() {
            Some("takes options from a file, or from whoever starts it")
        } else if service.shares_network() || hosts.into_iter().any(|(name, _)| name.starts_with("localhost")) {
            Some("shares its localhost")
        } else {
            None
        }
    }

    /// With no script before it, which might set a variable and then start its arguments.
    fn starts_jvm(&self) -> bool {
        let words: Vec<_> = words(self.launch).collect();
        if words.first().is_none_or(|first| first.starts_with('-')) {
            return self.stage.is_none_or(|stage| WORDS.jvm_images.iter().any(|part| stage.base.contains(part)));
        }
        let Some(launcher) = words.iter().position(|word| is_one_of(&WORDS.launchers, word)) else { return false };
        let is_passed =
            |word: &str| word.starts_with('-') || word.contains('=') || is_one_of(&WORDS.before_launcher, word);
        let is_script = |word: &&str| layout::may_be_init_script(word) || ["source", "."].contains(word);
        let before = &words[..launcher];
        before.iter().find(|word| !is_passed(word)).is_none_or(|first| is_one_of(&WORDS.shell_commands, first))
            && !before.iter().any(is_script)
    }

    fn only_builds(&self) -> bool {
        let is_other_launcher = |word| is_one_of(&WORDS.launchers, word) && !is_one_of(&WORDS.build_tools, word);
        let runs = |word: &str| word.to_lowercase().ends_with("run") || word.contains(":run@");
        words(self.launch).any(|word| is_one_of(&WORDS.build_tools, word))
            && !words(self.launch).any(|word| is_other_launcher(word) || runs(word))
    }

    /// A Dockerfile that is not the module's own must take its sources, or something that a build has made.
    fn may_hold(&self, module: &Module) -> bool {
        let Some(stage) = self.stage.filter(|it| it.file != path::join(&module.folder, "Dockerfile")) else {
            return true;
        };
        let is_of_module = |source: &str| {
            let is_its = |part| ["src", "target", "build"].contains(&part) || part == name_of(&module.folder);
            let source = source.trim_start_matches(['.', '/']);
            source.is_empty()
                || source.starts_with('*')
                || source.starts_with("--from")
                || !is_known(source)
                || source.split('/').filter(|part| !part.is_empty()).any(is_its)
        };
        stage.copied.iter().any(|paths| words(paths).rev().skip(1).any(is_of_module))
            || self.service.mounts().any(|(source, _)| is_of_module(source) || path::is_within(&module.folder, source))
    }

    fn is_given_configuration(&self) -> bool {
        let is_configuration = |place: &str| {
            let name = name_of(place.trim_end_matches('/'));
            name == "config" || layout::is_env_file(name) || layout::is_application_file(name)
        };
        let copied = self.stage.into_iter().flat_map(|stage| &stage.copied).flat_map(|paths| words(paths));
        self.service.mounts().map(|(_, target)| target).chain(copied).any(is_configuration)
            || ["configs", "secrets"].iter().any(|key| self.service.node.get(key).is_some())
    }

    fn takes_options(&self) -> bool {
        let names_file = |line: &str| words(line).any(|word| word.starts_with('@') || word.contains("OptionsFile="));
        let mut options =
            self.environment.iter().filter(|(name, _)| name.ends_with("_OPTS") || name.ends_with("_OPTIONS"));
        names_file(self.launch) || options.any(|(_, setting)| !is_known(&setting.value) || names_file(&setting.value))
    }
}

pub fn of_run(run: &Run, module: &Module, modules: &[Module]) -> Option<&'static str> {
    // Of two files of one name on the class path, Boot reads the application's.
    let missing = || run.profiles().iter().filter(|profile| !module.has_file_for(profile));
    let mut libraries = modules.iter().filter(|other| module.may_use(other));
    if module.is_configured_outside || run.is_configured_outside() {
        Some("loads configuration from elsewhere")
    } else if libraries.any(|library| missing().any(|profile| library.has_file_for(profile))) {
        Some("may take a profile from another module")
    } else {
        None
    }
}

fn touches_configuration(step: &str) -> bool {
    step.contains("main/resources") || words(step).any(layout::is_application_file)
}

fn is_one_of(programs: &[String], word: &str) -> bool {
    programs.iter().any(|known| known == name_of(word))
}

/// Of a line in either form: for a shell, or as a JSON list.
fn words(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split([' ', '"', '\'', '[', ']', ',', ';']).filter(|word| !word.is_empty())
}
