//! A project of 2,000 classes and 100 ArchUnit rules, which Maven can build.

use anyhow::Result;
use serde_json::json;

use crate::measure::Trial;
use crate::project::Project;
use crate::rows::hook;

const FEATURES: usize = 25;
/// Each may use the next.
const LAYERS: [&str; 4] = ["web", "service", "store", "model"];
const CLASSES: usize = 20;

const POM: &str = "<project><modelVersion>4.0.0</modelVersion><parent><groupId>org.springframework.boot</groupId>\
    <artifactId>spring-boot-starter-parent</artifactId><version>4.0.3</version></parent><artifactId>shop</artifactId>\
    <dependencies><dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit-junit6</artifactId>\
    <version>1.5.1</version><scope>test</scope></dependency></dependencies></project>\n";

fn name(layer: usize, number: usize) -> String {
    format!("C{number}{}", ["Controller", "Service", "Store", "Model"][layer])
}

fn path(feature: usize, layer: usize, number: usize) -> String {
    format!("src/main/java/com/acme/f{feature}/{}/{}.java", LAYERS[layer], name(layer, number))
}

/// Of about 60 lines. It uses the layer below it and, in the service layer, the next feature.
fn class(feature: usize, layer: usize, number: usize, more: &str) -> String {
    let below = (layer + 1 < LAYERS.len()).then(|| (feature, layer + 1, number));
    let beside = (layer == 1 && feature + 1 < FEATURES).then(|| (feature + 1, layer, (number + 1) % CLASSES));
    let used: Vec<_> = below.into_iter().chain(beside).collect();
    let imports: String =
        used.iter().map(|(f, l, n)| format!("import com.acme.f{f}.{}.{};\n", LAYERS[*l], name(*l, *n))).collect();
    let fields: String =
        used.iter().enumerate().map(|(at, (_, l, n))| format!("    private {} next{at};\n", name(*l, *n))).collect();
    let call = if used.is_empty() { "total" } else { "next0.sum0(items)" };
    let method = |at| {
        format!(
            "\n    public int sum{at}(List<String> items) {{\n        int total = 0;\n        for (String item : items) {{\n            \
             total += item.length();\n        }}\n        return total + {call};\n    }}\n"
        )
    };
    let (package, name, methods) = (LAYERS[layer], name(layer, number), (0..6).map(method).collect::<String>());
    format!(
        "package com.acme.f{feature}.{package};\n\n{imports}import java.util.List;\n\npublic class {name} {{\n{fields}{more}{methods}}}\n"
    )
}

fn rules(with_cycles: bool) -> String {
    let of_feature = |f: usize| {
        [
            format!(
                "noClasses().that().resideInAPackage(\"..f{f}.web..\").should().dependOnClassesThat().resideInAPackage(\"..store..\")"
            ),
            format!(
                "classes().that().resideInAPackage(\"..f{f}.service..\").should().haveSimpleNameEndingWith(\"Service\")"
            ),
            format!("fields().that().areDeclaredInClassesThat().resideInAPackage(\"..f{f}..\").should().bePrivate()"),
            format!(
                "noClasses().that().resideOutsideOfPackage(\"..f{f}..\").should().accessClassesThat().resideInAPackage(\"..f{f}.model..\")"
            ),
        ]
    };
    let mut all: Vec<String> = (0..FEATURES).flat_map(of_feature).collect();
    all[2] = "noClasses().should().dependOnClassesThat().areAnnotatedWith(Deprecated.class)".into();
    if with_cycles {
        all[3] = "slices().matching(\"com.acme.(*)..\").should().beFreeOfCycles()".into();
    }
    let fields: String = all
        .iter()
        .enumerate()
        .map(|(at, rule)| format!("    @ArchTest static final ArchRule rule{at} = {rule};\n"))
        .collect();
    format!(
        "package com.acme;\nimport static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.*;\n\
         import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;\n\
         import com.tngtech.archunit.junit.*;\nimport com.tngtech.archunit.lang.ArchRule;\n\
         @AnalyzeClasses(packages = \"com.acme\")\nclass ArchitectureTest {{\n{fields}}}\n"
    )
}

/// The write gives a service of a late feature `more` members.
pub fn write(project: &Project, with_cycles: bool, more: &str, expected: fn(&str) -> bool) -> Result<Trial> {
    for (feature, layer, number) in
        (0..FEATURES * LAYERS.len() * CLASSES).map(|at| (at / 80, at / CLASSES % 4, at % CLASSES))
    {
        project.write(&path(feature, layer, number), &class(feature, layer, number, ""))?;
    }
    project.write("pom.xml", POM)?;
    project.write(".gitignore", "target/\n")?;
    project.write("src/main/java/com/acme/App.java", "package com.acme;\n\nclass App {}\n")?;
    project.write("src/test/java/com/acme/ArchitectureTest.java", &rules(with_cycles))?;
    project.commit()?;
    project.prompt("Change a service")?;
    let input = json!({"file_path": project.root().join(path(20, 1, 0)), "content": class(20, 1, 0, more)});
    project.answer("PreToolUse", json!({"tool_name": "Write", "tool_input": input}))?;
    Ok(hook(project.pre_tool_use("Write", &input), expected))
}
