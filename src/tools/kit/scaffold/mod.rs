//! A new project that a team can push: an export, and a build laid out by its blueprint.

mod modules;
mod template;
mod values;

use anyhow::{Result, bail};

use self::modules::Module;
use self::template::Values;
use super::{Export, Request, target};
use crate::build::{self, Tool};
use crate::project::Project;
use crate::tools::graph::Progress;
use crate::tools::{audit, blueprint};
use crate::workspace::{AUDIT_DIR, Root, path};

pub struct Answers<'a> {
    pub blueprint: &'a str,
    pub package: &'a str,
    pub name: Option<&'a str>,
    pub tool: Tool,
    pub java: Option<u32>,
    pub spring_boot: Option<&'a str>,
    pub release: Option<&'a str>,
}

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("templates/", $name, ".template"))
    };
}

const WORKFLOW: &str = ".github/workflows/ci.yml";

/// Reads the folder and writes nothing. `source` is the project whose own blueprints count.
pub fn prepare(root: &Root, source: &Root, answers: &Answers<'_>, progress: Progress<'_>) -> Result<Export> {
    target::check_folder(root)?;
    if build::describe(&Project::new(root.clone())).is_some() || target::has_sources(root)? {
        bail!("{} has a build or sources already: `archhook export` fits the kit to those", root.dir.display());
    }
    let modules = modules::of(&blueprint::find(source, answers.blueprint)?)?;
    let values = values::of(answers, &modules)?;
    let request = Request {
        blueprint: Some(answers.blueprint.into()),
        package: Some(answers.package.into()),
        ..Request::default()
    };
    let mut export = super::prepare(root, source, &request, progress)?;

    let mut files = at_the_top(answers.tool, &values);
    for module in &modules {
        files.extend(of_module(module, answers, &values));
    }
    for (file, content) in files {
        if root.dir.join(&file).symlink_metadata().is_ok() {
            export.warnings.push(format!("Kept the {file} that was there, instead of the new project's."));
        } else {
            export.plan.set(&file, Some(content))?;
        }
    }
    for (file, list) in [(".gitignore", template!("gitignore")), (".gitattributes", template!("gitattributes"))] {
        export.add_lines(file, &values.fill(list).lines().collect::<Vec<_>>())?;
    }
    export.notes.push(values.fill(template!("next")).trim_end().to_owned());
    if !root.prefix().is_empty() {
        export.warnings.push(format!("GitHub runs {WORKFLOW} only if this folder is the top of its repository."));
    }
    Ok(export)
}

fn at_the_top(tool: Tool, values: &Values) -> Vec<(String, String)> {
    let (genesis, attributes) = (format!("{AUDIT_DIR}/GENESIS.md"), format!("{AUDIT_DIR}/.gitattributes"));
    let mut files = vec![
        ("README.md", template!("README.md")),
        ("Dockerfile", template!("Dockerfile")),
        (".dockerignore", template!("dockerignore")),
        (WORKFLOW, template!("ci.yml")),
        (&genesis, template!("GENESIS.md")),
        (&attributes, audit::ATTRIBUTES),
    ];
    files.extend((tool == Tool::Gradle).then_some(("settings.gradle", template!("settings.gradle"))));
    files.into_iter().map(|(file, template)| (file.to_owned(), values.fill(template))).collect()
}

fn of_module(module: &Module, answers: &Answers<'_>, shared: &Values) -> Vec<(String, String)> {
    let values = values::in_module(shared, module);
    let source =
        |set: &str, package: &str, name: &str| format!("src/{set}/java/{}/{name}.java", package.replace('.', "/"));
    let mut files = vec![match answers.tool {
        Tool::Maven => ("pom.xml".to_owned(), values.fill(template!("pom.xml"))),
        Tool::Gradle => ("build.gradle".to_owned(), values.fill(template!("build.gradle"))),
    }];
    if module.has_main {
        let application = [
            (source("main", answers.package, "Application"), template!("Application.java")),
            (source("test", answers.package, "ApplicationTest"), template!("ApplicationTest.java")),
            (source("test", answers.package, "ApplicationIT"), template!("ApplicationIT.java")),
            ("src/main/resources/application.properties".into(), template!("application.properties")),
        ];
        files.extend(application.map(|(file, template)| (file, values.fill(template))));
    }
    for package in module.packages.iter().map(|package| format!("{}.{package}", answers.package)) {
        let info = values.clone().with("package", &package).fill(template!("package-info.java"));
        files.push((source("main", &package, "package-info"), info));
    }
    files.into_iter().map(|(file, content)| (path::join(&module.folder, &file), content)).collect()
}
