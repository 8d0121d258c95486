//! Rules from Spring Modulith's conventions and annotations.

use std::collections::BTreeSet;

use super::{Claim, Draft, Proposal, features};
use crate::build;
use crate::project::Project;
use crate::source::packages;
use crate::tools::graph::annotations::Annotation;
use crate::tools::graph::code::{self, Code, File};
use crate::tools::graph::layers::last_segment;
use crate::workspace::{Root, path, text};

const INTERNAL: &str = "That type is internal to its module. Use the module's top package or a named interface";

struct Module<'a> {
    package: &'a str,
    id: &'a str,
    declaration: Option<&'a Annotation>,
    interfaces: Vec<Interface<'a>>,
}

struct Interface<'a> {
    names: Vec<&'a str>,
    /// A package with its final dot, or a type.
    exposed: String,
}

impl Module<'_> {
    fn is_open(&self) -> bool {
        let kind = self.declaration.and_then(|declaration| declaration.argument("type"));
        kind.is_some_and(|words| words.iter().any(|word| word == "OPEN"))
    }
}

pub fn is_used(root: &Root, code: &Code) -> bool {
    code.refers_to("org.springframework.modulith")
        || build::declares_dependency(&Project::new(root.clone()), "spring-modulith")
}

pub fn propose(root: &Root, draft: &mut Draft) {
    let code = draft.code;
    let main_class =
        |file| ["Modulith", "Modulithic", "SpringBootApplication"].iter().find_map(|name| File::annotation(file, name));
    let mut applications: Vec<_> = code.files.iter().filter_map(|file| Some((file, main_class(file)?))).collect();
    applications.dedup_by_key(|(file, _)| &file.facts.package);
    for (file, annotation) in applications {
        let base = &file.facts.package;
        let only_annotated = detects_only_annotated(root, file);
        let modules = modules(code, base, only_annotated);
        if only_annotated {
            for module in modules.iter().filter(|module| !module.is_open()) {
                propose_internals_of(draft, base, module);
            }
        } else if !modules.is_empty() {
            propose_internals(draft, base, &modules);
        }
        let shared = annotation.argument("sharedModules").unwrap_or_default();
        for module in &modules {
            propose_allowed(draft, base, module, &modules, shared, only_annotated);
        }
        propose_no_cycles(draft, base, &modules);
    }
}

fn detects_only_annotated(root: &Root, application: &File) -> bool {
    let resources = path::join(code::module_of(&application.path).unwrap_or_default(), "src/main/resources");
    let read = |extension| text::read(&root.dir.join(&resources).join(format!("application.{extension}"))).ok()?;
    let states_it = |line: &str| !line.trim_start().starts_with('#') && line.contains("explicitly-annotated");
    ["properties", "yml", "yaml"].into_iter().filter_map(read).any(|settings| settings.lines().any(states_it))
}

fn modules<'a>(code: &'a Code, base: &'a str, only_annotated: bool) -> Vec<Module<'a>> {
    let declarations: Vec<(&str, &Annotation)> = code
        .within(base)
        .filter(|file| file.facts.package != base)
        .filter_map(|file| Some((file.facts.package.as_str(), file.annotation("ApplicationModule")?)))
        .collect();
    let mut all = if only_annotated { BTreeSet::new() } else { code.children(base) };
    all.extend(declarations.iter().map(|(package, _)| package));
    let module = |&package: &&'a str| {
        let declaration = declarations.iter().find(|(declared, _)| *declared == package).map(|(_, it)| *it);
        let id =
            declaration.and_then(|it| it.argument("id")?.first()).map_or(&package[base.len() + 1..], String::as_str);
        let owner = |file: &File| all.iter().rfind(|module| packages::is_within(&file.facts.package, module)).copied();
        let interfaces = code.within(package).filter(|file| owner(file) == Some(package)).filter_map(interface);
        Module { package, id, declaration, interfaces: interfaces.collect() }
    };
    all.iter().map(module).collect()
}

fn interface(file: &File) -> Option<Interface<'_>> {
    let annotation = file.annotation("NamedInterface")?;
    let package = &file.facts.package;
    let is_on_package = file.path.ends_with("package-info.java") || file.annotation("PackageInfo").is_some();
    let exposed = format!("{package}.{}", if is_on_package { "" } else { file.facts.types.first()? });
    let given = ["value", "name"].into_iter().filter_map(|key| annotation.argument(key)).flatten();
    let mut names: Vec<&str> = given.map(String::as_str).collect();
    if names.is_empty() {
        names.push(last_segment(package));
    }
    Some(Interface { names, exposed })
}

/// A package that is a named interface does not expose its own subpackages.
fn expose(code: &Code, selector: &str, interface: &Interface) -> Vec<String> {
    let mut lines = vec![format!("{selector}|!{}", interface.exposed)];
    if interface.exposed.strip_suffix('.').is_some_and(|package| !code.children(package).is_empty()) {
        lines.push(format!("{selector}|{}*.|{INTERNAL}", interface.exposed));
    }
    lines
}

fn propose_internals(draft: &mut Draft, base: &str, modules: &[Module]) {
    let everyone = format!("{base}..");
    let is_top = |module: &&Module| packages::child_toward(module.package, base) == Some(module.package);
    let mut lines = vec![format!("{everyone}|{base}.*.*.|{INTERNAL}")];
    for module in modules.iter().filter(is_top) {
        if module.is_open() {
            lines.push(format!("{everyone}|!{}.", module.package));
        } else {
            lines.extend(module.interfaces.iter().flat_map(|interface| expose(draft.code, &everyone, interface)));
        }
    }
    // An exception under another selector lifts only the bans that it begins with, so each narrower ban gets its own.
    let narrower = lines.iter().skip(1).filter_map(|line| line.split('|').nth(1).filter(|name| !name.starts_with('!')));
    let owners = narrower.filter_map(|name| Some(format!("{}..|!{name}", packages::child_toward(name, base)?)));
    lines.extend(owners.collect::<Vec<_>>());
    lines.push(format!("{base}.{{module}}..|!{base}.{{module}}.*."));
    let heading = "Spring Modulith: a module's subpackages are internal, but for named interfaces and open modules";
    draft.offer(Proposal { heading: heading.to_owned(), lines, claim: Claim::Conventional });
    for nested in modules.iter().filter(|module| !is_top(module) && !module.is_open()) {
        propose_internals_of(draft, base, nested);
    }
}

fn propose_internals_of(draft: &mut Draft, base: &str, module: &Module) {
    let (everyone, package) = (format!("{base}.."), module.package);
    let mut lines = vec![format!("{everyone}|{package}.*.|{INTERNAL}"), format!("{package}..|!{package}.*.")];
    lines.extend(module.interfaces.iter().map(|interface| format!("{everyone}|!{}", interface.exposed)));
    let heading = format!("Spring Modulith: the subpackages of `{}` are internal", module.id);
    draft.offer(Proposal { heading, lines, claim: Claim::Declared });
}

fn propose_allowed(
    draft: &mut Draft,
    base: &str,
    module: &Module,
    all: &[Module],
    shared: &[String],
    only_annotated: bool,
) {
    let Some(declared) = module.declaration.and_then(|it| it.argument("allowedDependencies")) else { return };
    let selector = format!("{}..", module.package);
    let reason = format!("`{}` may use only its allowedDependencies. Ask before adding one", module.id);
    let others = all.iter().filter(|other| other.package != module.package).map(|other| other.package.to_owned());
    let banned: Vec<String> = if only_annotated { others.collect() } else { vec![format!("{base}.*")] };
    let mut lines: Vec<String> = banned.iter().map(|name| format!("{selector}|{name}.|{reason}")).collect();

    let mut interfaces = Vec::new();
    let everything_shared = shared.iter().map(|id| (id.as_str(), Some("*")));
    let named = declared
        .iter()
        .map(|it| it.split_once("::").map_or((it.trim(), None), |(id, name)| (id.trim(), Some(name.trim()))));
    for (id, wanted) in named.chain(everything_shared) {
        let Some(other) = all.iter().find(|other| other.id == id) else { continue };
        if wanted.is_none_or(|name| name == "*") {
            lines.push(format!("{selector}|!{}.", other.package));
        }
        if wanted.is_none() && !other.is_open() && !other.interfaces.is_empty() {
            lines.push(format!("{selector}|{}.*.|{reason}", other.package));
        }
        interfaces.extend(other.interfaces.iter().filter(|it| wanted.is_some_and(|name| it.names.contains(&name))));
    }
    lines.extend(interfaces.into_iter().flat_map(|interface| expose(draft.code, &selector, interface)));
    lines.push(format!("{selector}|!{}.", module.package));
    let heading = format!("Spring Modulith: the allowedDependencies of `{}`", module.id);
    draft.offer(Proposal { heading, lines, claim: Claim::Declared });
}

/// Spring Modulith rejects cycles, unless an open module is part of them.
fn propose_no_cycles(draft: &mut Draft, base: &str, modules: &[Module]) {
    let is_closed = |package: &str| modules.iter().any(|module| module.package == package && !module.is_open());
    let uses = features::uses(draft.code, base);
    let reversible = uses.iter().filter(|(user, used)| is_closed(user) && is_closed(used));
    let pairs = reversible.map(|(user, used)| features::no_cycle(used, user)).collect();
    features::offer_pairs(draft, "Spring Modulith: no cycles", pairs);
}
