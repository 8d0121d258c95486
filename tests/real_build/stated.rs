//! Real ArchUnit and real Spring Modulith judge the same writes as archhook. Each write is a class of its own, so one
//! build judges them all.

use std::collections::BTreeMap;

use serde_json::json;

use crate::projects::{self, Tool};
use crate::support::Scratch;

/// Ways to name `Target`, as the members of a class. Many leave nothing in the class file.
const USES: &[&str] = &[
    "Target field;",
    "Target[] array;",
    "java.util.List<? extends Target> bound;",
    "java.util.List<Target>[] genericArray;",
    "java.util.List<Target[]> arrayArgument;",
    "<T extends Target> void variable(T it) {}",
    "void parameter(Target it) {}",
    "void varargs(Target... all) {}",
    "Target result() { return null; }",
    "void thrown() throws Target.Failure {}",
    "void caught() { try { hashCode(); } catch (Target.Failure failure) {} }",
    "Object created() { return new Target(); }",
    "Object createdArray() { return new Target[3]; }",
    "Object typeArgument() { return new java.util.ArrayList<Target>(); }",
    "Object cast(Object it) { return (Target) it; }",
    "void castAndCall(Object it) { ((Target) it).run(); }",
    "String ofObject(Object it) { return ((Target) it).toString(); }",
    "void local() { Target it = null; }",
    "void inferred(Object it) { var target = (Target) it; target.run(); }",
    "boolean instance(Object it) { return it instanceof Target; }",
    "java.util.function.Predicate<Object> inLambda() { return it -> it instanceof Target; }",
    "Object literal() { return Target.class; }",
    "int constant() { return Target.LIMIT; }",
    "String text() { return Target.NAME.trim(); }",
    "Object staticField() { return Target.SHARED; }",
    "void staticCall() { Target.make(); }",
    "Runnable reference() { return Target::make; }",
    "java.util.function.Supplier<Object> constructorReference() { return Target::new; }",
    "void never() { if (false) { Target.make(); } }",
    "static final boolean OFF = 1 > 2; void switchedOff(int it) { if (it > 0 && OFF) { Target.make(); } }",
    "Object notChosen() { final boolean on = false; return on ? Target.make() : null; }",
    "boolean shortCut() { return Target.LIMIT < 0 && Target.make() == null; }",
    "void forEver() { while (true) { Target.make(); } }",
    "void closed(Object it) { try (Target target = (Target) it) {} }",
    "Object anonymous() { return new Target() {}; }",
    "static class Inner extends Target { void inherited() { run(); } }",
    "Target.Kind nested;",
    "int switched(Object it) { switch ((Target.Kind) it) { case ONE: return 1; default: return 0; } }",
    "@Target.Kept void kept() {}",
    "@Target.Dropped void dropped() {}",
    "@Target.OnType String typeUse() { return null; }",
    "void onLocal() { @Target.Kept int it = 0; }",
    "void onParameter(@Target.Kept int it) {}",
    "static class Target {} Target own = new Target();",
    "<Target> Target shadowed(Target it) { return it; }",
    "void variableCalledSo(String Target) { Target.trim(); }",
    "record Part(Target it) {}",
    "enum Choice { A { Object make() { return Target.make(); } }; abstract Object make(); }",
    "Object localClass() { class Local { Target it; } return new Local(); }",
];

/// Each may break a rule about declarations or a coding rule.
const DECLARATIONS: &[&str] = &[
    "private int state;",
    "private final int state = 0;",
    "interface Inner { int CONSTANT = 1; void run(); }",
    "enum Inner { A; Inner() {} }",
    "record Inner(int value) {}",
    "public static class Inner {}",
    "static class InnerImpl implements Runnable { public void run() {} }",
    "interface Inner extends Runnable {}",
    "static class Inner extends IllegalStateException {}",
    "static class InnerException extends RuntimeException { Object again() { return new RuntimeException(); } }",
    "Object generic() { return new Exception(); }",
    "Object anonymousException() { return new RuntimeException() {}; }",
    "void console() { System.err.println(); }",
    "void trace(IllegalStateException it) { it.printStackTrace(); }",
    "void traceTo(Exception it, java.io.PrintWriter out) { it.printStackTrace(out); }",
    "static final java.util.logging.Logger LOG = java.util.logging.Logger.getGlobal();",
    "Object today() { return java.time.LocalDate.now(); }",
    "Object todayBy(java.time.Clock clock) { return java.time.LocalDate.now(clock); }",
    "@org.springframework.beans.factory.annotation.Autowired final String injected = null;",
    "@Deprecated void old() {}",
    "@Deprecated public void old() {}",
    "@org.springframework.stereotype.Service static class Inner {}",
];

const TARGET: &str = "import java.lang.annotation.*;
public class Target implements AutoCloseable {
  public static final int LIMIT = 3; public static final String NAME = \"a\"; public static final Object SHARED = new Object();
  public static Target make() { return null; } public void run() {} public void close() {}
  public enum Kind { ONE } public static class Failure extends IllegalStateException {}
  public @interface Kept {} @Retention(RetentionPolicy.SOURCE) public @interface Dropped {}
  @java.lang.annotation.Target(ElementType.TYPE_USE) public @interface OnType {}
}";

const RULES: &[(&str, &str)] = &[
    (
        "depends",
        r#"noClasses().that().resideInAPackage("..web..").should().dependOnClassesThat().resideInAPackage("..internal..")"#,
    ),
    (
        "accesses",
        r#"noClasses().that().resideInAPackage("..web..").should().accessClassesThat().resideInAPackage("..api..")"#,
    ),
    (
        "topLevel",
        r#"noClasses().that().areTopLevelClasses().and().resideInAPackage("com.acme").should().dependOnClassesThat().haveSimpleName("Target")"#,
    ),
    ("cycles", r#"slices().matching("com.acme.(*)..").should().beFreeOfCycles()"#),
    (
        "layers",
        r#"layeredArchitecture().consideringAllDependencies().layer("Web").definedBy("..web..", "..store..", "com.acme")
            .layer("Service").definedBy("..service").whereLayer("Service").mayNotBeAccessedByAnyLayer()
            .ignoreDependency(resideInAPackage("..store.."), alwaysTrue())"#,
    ),
    ("finalFields", r#"fields().that().areDeclaredInClassesThat().resideInAPackage("..plain..").should().beFinal()"#),
    ("names", r#"noClasses().should().haveSimpleNameEndingWith("Impl")"#),
    ("runnables", r#"noClasses().that().resideInAPackage("..plain..").should().implement(Runnable.class)"#),
    (
        "exceptions",
        r#"classes().that().areAssignableTo(Throwable.class).and().resideInAPackage("..plain..").should().haveSimpleNameEndingWith("Exception")"#,
    ),
    (
        "constructors",
        r#"noConstructors().that().areDeclaredInClassesThat().resideInAPackage("..plain..").should().bePublic()"#,
    ),
    ("oldMethods", r"methods().that().areAnnotatedWith(Deprecated.class).should().bePublic()"),
    (
        "components",
        r"noClasses().that().areNestedClasses().should().beMetaAnnotatedWith(org.springframework.stereotype.Component.class)",
    ),
    ("clock", r#"noClasses().should().callMethod(java.time.LocalDate.class, "now")"#),
    ("streams", "NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS"),
    ("generic", "NO_CLASSES_SHOULD_THROW_GENERIC_EXCEPTIONS"),
    ("logging", "NO_CLASSES_SHOULD_USE_JAVA_UTIL_LOGGING"),
    ("injection", "NO_CLASSES_SHOULD_USE_FIELD_INJECTION"),
];

/// Writes what the real tool says of each rule to `target/found/NAME`.
fn test_class(imports: &[&str], tests: &[(String, String)]) -> String {
    let test = |(name, check): &(String, String)| {
        format!(
            "  @org.junit.jupiter.api.Test void {name}() {{ {check}; }}\n  \
             @org.junit.jupiter.api.Test void {name}Found() throws Exception {{ try {{ RulesTest.class.getDeclaredMethod(\"{name}\").invoke(this); }}\n    \
             catch (Exception failed) {{ java.nio.file.Files.writeString(java.nio.file.Path.of(\"target/found-{name}\"), failed.getCause().getMessage()); }} }}\n"
        )
    };
    let imports: String = imports.iter().map(|name| format!("import {name};\n")).collect();
    format!("package com.acme;\n{imports}class RulesTest {{\n{}}}\n", tests.iter().map(test).collect::<String>())
}

fn source(package: &str, name: &str, text: &str) -> (String, String) {
    let package = format!("com.acme.{package}");
    let package = package.trim_end_matches('.');
    (format!("src/main/java/{}/{name}.java", package.replace('.', "/")), format!("package {package};\n{text}\n"))
}

/// `service` uses `store`, so the way back is a cycle.
fn project(dependency: &str, test: &str) -> Scratch {
    let project = projects::sample("single", Tool::Maven, &[]);
    project.sh("rm -r src/test src/main/java/com/acme/{domain,Checkout.java}").succeeds();
    let mut files =
        ["service", "service.api", "service.internal"].map(|package| source(package, "Target", TARGET)).to_vec();
    files.push(source("store", "Row", "public class Row {}"));
    files.push(source("service", "Rows", "class Rows { com.acme.store.Row row; }"));
    files.push(source("web", "Page", "class Page {}"));
    files.push(source(
        "plain",
        "Plain",
        "class Plain { final int a = 0; @Deprecated public void b() {} static class AException extends Error {} }",
    ));
    files.iter().for_each(|(file, text)| project.write(file, text));
    project.write(
        "pom.xml",
        &project
            .read("pom.xml")
            .replace("</dependencies>", &format!("<dependency>{dependency}</dependency></dependencies>")),
    );
    project.write("src/test/resources/archunit.properties", "cycles.maxNumberOfDependenciesPerEdge=1000\n");
    project.write("src/test/java/com/acme/RulesTest.java", test);
    project
}

/// By the name of the class, which ends in a letter so that none is the start of another.
fn writes(places: &[(&str, &str)], declarations: &[&str]) -> BTreeMap<String, (String, String)> {
    let uses = places
        .iter()
        .flat_map(|(from, to)| USES.iter().map(move |member| (*from, format!("import com.acme.{to}.Target;"), member)));
    let all = uses.chain(declarations.iter().map(|member| ("plain", String::new(), member))).enumerate();
    all.map(|(number, (package, import, member))| {
        let name = format!("Write{number}x");
        (name.clone(), source(package, &name, &format!("{import}\nclass {name} {{\n{member}\n}}")))
    })
    .collect()
}

/// Every refusal must be a real failure of the rule that it names, and nine in ten of those must be refused.
fn compare(project: &Scratch, writes: &BTreeMap<String, (String, String)>, rules: &[&str]) {
    let host = project.host();
    host.prompt("Write");
    let propose = |(file, text): &(String, String)| {
        host.propose("Write", &json!({"file_path": project.path(file), "content": text}))
    };
    let answers: Vec<_> = writes.values().map(propose).collect();
    writes.values().for_each(|(file, text)| project.write(file, text));
    let build = projects::sh(project, "mvn -q test -Dtest='RulesTest#*Found'");
    build.succeeds();
    let (mut false_refusals, mut missed, mut real) = (Vec::new(), Vec::new(), 0);
    for rule in rules {
        let found = project.read(&format!("target/found-{rule}"));
        for ((name, (_, text)), answer) in writes.iter().zip(&answers) {
            let names_it = answer.to_model.contains(&format!("RulesTest.{rule} ")) || rules.len() == 1;
            real += usize::from(found.contains(name));
            match (answer.decision == "deny" && names_it, found.contains(name)) {
                (true, false) => false_refusals.push(format!("{rule}: {text}")),
                (false, true) => missed.push(format!("{rule}: {text}")),
                _ => {}
            }
        }
    }
    assert!(false_refusals.is_empty(), "{false_refusals:#?}");
    assert!(missed.len() * 10 <= real, "{} of {real} missed: {missed:#?}", missed.len());
}

#[test]
fn archunit_fails_on_all_that_is_refused() {
    let imports = [
        "static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.*",
        "static com.tngtech.archunit.library.Architectures.layeredArchitecture",
        "static com.tngtech.archunit.library.GeneralCodingRules.*",
        "static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices",
        "static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage",
        "static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue",
        "com.tngtech.archunit.core.importer.*",
    ];
    let classes =
        "new ClassFileImporter().withImportOption(new ImportOption.DoNotIncludeTests()).importPackages(\"com.acme\")";
    let tests: Vec<_> =
        RULES.iter().map(|(name, rule)| ((*name).to_owned(), format!("{rule}.check({classes})"))).collect();
    let places = [
        ("web", "service.internal"),
        ("web", "service.api"),
        ("web", "service"),
        ("store", "service"),
        ("", "service.api"),
    ];
    for version in ["1.2.1", "1.5.1"] {
        let dependency = format!(
            "<groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>{version}</version>"
        );
        let project = project(&dependency, &test_class(&imports, &tests));
        compare(&project, &writes(&places, DECLARATIONS), &RULES.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
}

#[test]
fn modulith_fails_on_all_that_is_refused() {
    let dependency = "<groupId>org.springframework.modulith</groupId><artifactId>spring-modulith-starter-core</artifactId><version>2.0.3</version>";
    let test = ("modules".to_owned(), "ApplicationModules.of(App.class).verify()".to_owned());
    let project = project(dependency, &test_class(&["org.springframework.modulith.core.ApplicationModules"], &[test]));
    for (package, annotation) in
        [("service.api", "NamedInterface"), ("web", "ApplicationModule(allowedDependencies = \"service :: api\")")]
    {
        let (file, text) = source(package, "package-info", "");
        project.write(&file, &format!("@org.springframework.modulith.{annotation}\n{text}"));
    }
    let places = [
        ("web", "service"),
        ("web", "service.api"),
        ("plain", "service.internal"),
        ("plain", "service"),
        ("store", "service"),
        ("", "service.internal"),
    ];
    compare(&project, &writes(&places, &[]), &["modules"]);
}
