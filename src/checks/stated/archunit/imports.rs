//! Which classes a test imports.

use super::words::{self, Read, Steps, unknown};
use crate::checks::stated::ground::Classpath;
use crate::checks::stated::pattern::Text;
use crate::checks::stated::read::{Step, Value, spaced};
use crate::checks::stated::rule::{Scope, Test};
use crate::source::index::ARCHUNIT;
use crate::workspace::path;

pub fn scope(classes: &Value<'_>, classpath: &Classpath) -> Read<Scope> {
    let steps = classes.steps().filter(|_| classes.starts_with("ClassFileImporter"));
    let mut steps = Steps(steps.ok_or("the classes that it checks are worked out when the test runs")?);
    let (mut imported, mut filters, mut options) = (Vec::new(), Vec::new(), Vec::new());
    while let Ok(step) = steps.next() {
        let names = || {
            words::names(&step.arguments).map_err(|_| "the classes that it checks are worked out when the test runs")
        };
        match step.name.as_str() {
            "importPackages" => imported.extend(names()?.iter().map(|package| below(package))),
            "importPackagesOf" => {
                imported.extend(names()?.iter().map(|class| below(class.rsplit_once('.').unwrap_or_default().0)));
            }
            "importClasses" | "importClass" | "classes" => {
                imported.extend(names()?.iter().map(|class| Test::Name(Text::equals(class))));
            }
            "ClassFileImporter" | "withImportOption" | "withImportOptions" => options.extend(self::options(step)?),
            "that" => filters.extend(step.arguments.iter().map(words::class).collect::<Read<Vec<_>>>()?),
            "as" => {}
            _ => return Err(unknown(step)),
        }
    }
    let has = |option: &str| options.iter().any(|given| given == option);
    // Another module comes as a jar or as a folder, by the goal that is run.
    let others = classpath.needed.iter().filter(|_| !has("do not include jars") && !has("do not include archives"));
    let main =
        others.chain([&classpath.module]).filter(|_| !has("only include tests")).map(|it| path::join(it, "src/main"));
    let tests = (!has("do not include tests")).then(|| classpath.source_set.clone());
    filters.insert(0, Test::Any(imported));
    Ok(Scope { folders: main.chain(tests).collect(), test: Test::All(filters) })
}

/// ArchUnit makes a path of the name, in which two dots at the end do no harm.
fn below(package: &str) -> Test {
    Test::Package(format!("{}..", package.trim_end_matches('.')).into())
}

fn options(step: &Step<'_>) -> Read<Vec<String>> {
    let name = |option: Value<'_>| {
        let name = match &option {
            Value::Chain(steps) => spaced(&steps[0].name),
            Value::Class(class) if class.starts_with(ARCHUNIT) => {
                spaced(class.rsplit(['.', '$']).next().unwrap_or_default())
            }
            _ => String::new(),
        };
        let is_known = name.starts_with("do not include") || name == "only include tests";
        is_known.then_some(name).ok_or_else(|| "an import option is code of the project's own".to_owned())
    };
    step.arguments.iter().flat_map(Value::items).map(name).collect()
}
