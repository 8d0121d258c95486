//! A service that runs one of the project's modules, and what the application is given there.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::dial::{self, Dial};
use super::dockerfile::{self, Stage};
use super::doubt::{self, Container};
use super::layout::name_of;
use super::module::Module;
use super::run::{Profiles, Run, key};
use super::service::Service;
use super::stack::{Read, folder_of, resolve};
use super::survey::Survey;
use super::variables::{self, Environment, Setting};
use crate::source::yaml::Node;
use crate::workspace::path;

pub struct App<'a> {
    pub service: &'a Service,
    pub module: &'a Module,
    pub run: Run,
    pub dials: Vec<Dial>,
    /// Why it may be given more than the files show. Completes "it ...".
    pub doubt: Option<&'static str>,
}

impl<'a> App<'a> {
    /// `scope` is the folder that the service's compose file serves.
    pub fn of(service: &'a Service, survey: &'a Survey<'_>, scope: &str) -> Option<Self> {
        let Survey { modules, read, settings, .. } = survey;
        let (module, stage) = if service.node.get(settings.app_key).is_some() {
            built(service, modules, read)?
        } else {
            prebuilt(service, modules, scope, read)?
        };
        // With the project's folder comes its `.env`, which the application may load.
        let copies_all =
            stage.iter().flat_map(|it| &it.copied).any(|paths| paths.starts_with(". ") || paths.starts_with("./ "));
        let has_folder = copies_all || service.mounts().any(|(source, _)| path::is_within(&module.folder, source));
        let mut environment =
            if has_folder && module.loads_env_file { module.env_file.clone() } else { Environment::new() };
        environment.extend(stage.iter().flat_map(|stage| stage.environment.clone()));
        environment.extend(service.environment.clone());
        let launch = launch(service, stage.as_ref(), &environment);
        let texts =
            environment.values().cloned().chain([Setting { value: launch.clone(), place: service.node.place.clone() }]);
        for (name, setting) in texts.flat_map(|text| options(&text)).collect::<Vec<_>>() {
            environment.retain(|other, _| key(other) != key(&name));
            environment.insert(name, setting);
        }
        let may_have_profiles =
            if service.node.get("build").is_some() { stage.is_none() } else { module.build_sets_profiles };
        let knows_profiles = !may_have_profiles || environment.keys().any(|name| key(name) == "springprofilesactive");
        let profiles = if knows_profiles { Profiles::Configured } else { Profiles::Unknown };
        let run = Run::new(&module.documents, &environment, profiles);
        let container = Container { service, stage: stage.as_ref(), launch: &launch, environment: &environment };
        let doubt = container.doubt(module).or_else(|| doubt::of_run(&run, module, modules));
        Some(Self { service, module, dials: dial::all_of(&run, settings), run, doubt })
    }
}

/// The module and the image of a service that Compose builds.
fn built<'a>(service: &Service, modules: &'a [Module], read: Read<'_>) -> Option<(&'a Module, Option<Stage>)> {
    let build = |key| service.node.get("build").and_then(|build| build.text_at(key));
    let context = build("context").or(build("folder")).unwrap_or_default();
    let file = resolve(context, build("dockerfile").unwrap_or("Dockerfile"));
    let given = |name: &str| service.node.get("build")?.get("args")?.text_at(name).map(str::to_owned);
    let text = build("dockerfile_inline").map(str::to_owned).or_else(|| read(&file).ok().flatten());
    let stage = text.and_then(|text| dockerfile::stage(&file, &text, build("target"), &given));
    Some((module_of(service, context, folder_of(&file), stage.as_ref(), modules)?, stage))
}

/// Those of a service whose image Jib, a buildpack or a script makes. The image must be called after the module, and
/// the service must set a variable that the module reads.
fn prebuilt<'a>(
    service: &Service,
    modules: &'a [Module],
    scope: &str,
    read: Read<'_>,
) -> Option<(&'a Module, Option<Stage>)> {
    let image = key(name_of(service.image().filter(|_| service.node.get("build").is_none())?.repository));
    let fit = |module: &'a Module| {
        let names =
            [Some(name_of(&module.folder).to_owned()), module.on_host.first()?.run.text("spring.application.name")];
        let names =
            names.into_iter().flatten().map(|name| key(&name)).filter(|it| !it.is_empty() && image.ends_with(it));
        Some((names.map(|name| name.len()).max()?, module))
            .filter(|_| service.environment.keys().any(|name| module.reads(name)))
    };
    let fits: Vec<_> = modules.iter().filter(|it| path::is_within(&it.folder, scope)).filter_map(fit).collect();
    let longest = fits.iter().map(|(length, _)| *length).max()?;
    let [(_, module)] = fits.into_iter().filter(|(length, _)| *length == longest).collect::<Vec<_>>()[..] else {
        return None;
    };
    let file = path::join(&module.folder, "Dockerfile");
    Some((module, read(&file).ok().flatten().and_then(|text| dockerfile::stage(&file, &text, None, &|_| None))))
}

/// The module beside its Dockerfile, the only one in its context, or the one that the service or its build names.
fn module_of<'a>(
    service: &Service,
    context: &str,
    beside: &str,
    stage: Option<&Stage>,
    modules: &'a [Module],
) -> Option<&'a Module> {
    let within = |folder: &str| modules.iter().filter(|it| path::is_within(&it.folder, folder)).collect::<Vec<_>>();
    let own = || path::with_parents(beside).take_while(|folder| folder.len() > context.len());
    let candidates = own().chain([context]).map(within).find(|found| !found.is_empty())?;
    let arguments = service.node.get("build").and_then(|build| build.get("args")).map_or(&[][..], Node::entries);
    let hints: [Vec<&str>; 3] = [
        stage.iter().flat_map(|stage| &stage.copied).flat_map(|paths| paths.split(['/', ' ', '"'])).collect(),
        arguments.iter().filter_map(|(_, value)| value.text()).flat_map(|value| value.split('/')).collect(),
        vec![&service.name, name_of(beside)],
    ];
    let only = |found: Vec<&'a Module>| if let [one] = found[..] { Some(one) } else { None };
    let is_named =
        |module: &Module, names: &[&str]| !module.folder.is_empty() && names.contains(&name_of(&module.folder));
    let named = |names: &Vec<&str>| only(candidates.iter().copied().filter(|it| is_named(it, names)).collect());
    hints
        .iter()
        .find_map(named)
        .or_else(|| candidates.iter().copied().find(|it| it.folder == context))
        .or_else(|| only(candidates))
}

/// The command line that starts the container, as far as it is written down.
fn launch(service: &Service, stage: Option<&Stage>, environment: &Environment) -> String {
    let own = |key| {
        let words = service.node.get(key)?.items().iter().filter_map(Node::text);
        Some(words.collect::<Vec<_>>().join(" "))
    };
    let (entrypoint, command) = stage.map_or(("", ""), |stage| (&stage.entrypoint, &stage.command));
    // An entrypoint in the compose file also drops the image's command.
    let command = own("command").or_else(|| own("entrypoint").is_none().then(|| command.to_owned()));
    let line = format!("{} {}", own("entrypoint").as_deref().unwrap_or(entrypoint), command.unwrap_or_default());
    // `${name}` in a line that no shell reads is a placeholder of Spring's, which may be set as well.
    variables::interpolate(&line, &|name| Some(environment.get(name)?.value.clone()))
}

/// The properties that `-Dname=value` and `--name=value` set in a command line or in `JAVA_OPTS`.
fn options(text: &Setting) -> Vec<(String, Setting)> {
    static OPTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:-D|--|export +|\b)([\w.-]+)=["']?([^\s"']*)"#).expect("the tests use this pattern")
    });
    let is_line = text.value.contains(' ') || text.value.starts_with('-');
    let mut found = Vec::new();
    let mut rest = if is_line { text.value.as_str() } else { "" };
    while let Some(option) = OPTION.captures(rest) {
        let name = option[1].replace("spring-boot.run.profiles", "spring.profiles.active");
        found.push((name, Setting { value: option[2].to_owned(), place: text.place.clone() }));
        // The value may be an option itself, as in `--args=--name=value`.
        rest = &rest
            [option.get(2).map_or(rest.len(), |it| if it.as_str().starts_with('-') { it.start() } else { it.end() })..];
    }
    found
}
