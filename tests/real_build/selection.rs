//! What Stop asks of the real tools to run only some classes, and the words of theirs that it relies on.

use crate::projects::{self, ORDER, Tool};
use crate::support::Scratch;

const APP_TEST: &str = "src/test/java/com/acme/AppTest.java";
const JUNIT4: &str = "package com.acme;\npublic class OldTest { @org.junit.Test public void a() {} }\n";
const NESTED: &str = "package com.acme.domain;\nimport org.junit.jupiter.api.*;\n\
    class LinesTest { @Nested class Two { @Test void a() { Assertions.assertEquals(4, new Order(4, 1).total()); } } }\n";

fn reports(project: &Scratch) -> String {
    project
        .sh("find . -name 'TEST-*.xml' -printf '%f\\n' -delete | grep -o '[A-Za-z]*Test\\b' | sort -u | xargs")
        .stdout
        .trim()
        .into()
}

fn with_pom(project: &Scratch, old: &str, new: &str) {
    project.write("pom.xml", &project.read("pom.xml").replacen(old, new, 1));
}

#[test]
fn the_oldest_and_the_newest_surefire_leave_classes_out_and_say_what_is_expected() {
    for version in ["2.22.2", "3.5.6"] {
        let project =
            projects::sample("single", Tool::Maven, &[("src/test/java/com/acme/domain/LinesTest.java", NESTED)]);
        // Surefire 2 needs a JUnit of its time.
        let properties = format!("<maven-surefire-plugin.version>{version}</maven-surefire-plugin.version>");
        let junit = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><scope>test</scope></dependency>\
            <dependency><groupId>org.junit.platform</groupId><artifactId>junit-platform-launcher</artifactId><scope>test</scope></dependency>";
        with_pom(&project, "4.0.3", "3.5.0");
        with_pom(&project, "<dependencies>", &format!("<properties>{properties}</properties><dependencies>{junit}"));
        let host = projects::host(&project);
        host.prompt("Change it");
        host.edit(APP_TEST, "package", "// A\npackage").passes();
        host.stop().is_silent();
        assert_eq!(reports(&project), "AppTest", "{version}");

        host.prompt("Test it");
        host.write("src/test/java/com/acme/OldTest.java", JUNIT4).passes();
        host.stop().refuses("OldTest never ran");
        host.bash("rm src/test/java/com/acme/OldTest.java").passes();
        host.edit(ORDER, "price * quantity", "quantity == 1 ? 0 : price * quantity").passes();
        host.stop().refuses("LinesTest");
        host.edit(ORDER, "quantity == 1 ? 0 : price", "0 + price").passes();
        host.stop().is_silent();

        with_pom(&project, "<properties>", "<properties><skipTests>true</skipTests>");
        host.prompt("Change it");
        host.edit(ORDER, "0 + price", "price").passes();
        host.stop().passes().tells_person("skips its tests");
    }
}

#[test]
fn a_partial_run_of_gradle_leaves_a_later_full_one_whole() {
    let caches = "org.gradle.caching=true\norg.gradle.configuration-cache=true\n";
    let project = projects::sample("single", Tool::Gradle, &[("gradle.properties", caches)]);
    let host = projects::host(&project);
    for (file, class) in [(APP_TEST, "AppTest"), ("src/test/java/com/acme/domain/OrderTest.java", "OrderTest")] {
        host.prompt("Change it");
        host.edit(file, "package", "// A\npackage").passes();
        host.stop().is_silent();
        assert_eq!(reports(&project), class);
    }
    projects::sh(&project, "gradle test").succeeds();
    assert_eq!(reports(&project), "AppTest OrderTest");
}

#[test]
fn a_gradle_project_without_a_test_task_hides_no_other() {
    let project = projects::sample("single", Tool::Gradle, &[("docs/build.gradle", ""), ("docs/src/a.txt", "a")]);
    project.write("settings.gradle", &(project.read("settings.gradle") + "\ninclude 'docs'\n"));
    let host = projects::host(&project);
    host.prompt("Change it");
    host.write("docs/src/a.txt", "b").passes();
    host.stop().is_silent();
    host.prompt("Change both");
    host.write("docs/src/a.txt", "c").passes();
    host.edit(ORDER, "price * quantity", "price + quantity").passes();
    host.stop().refuses("OrderTest.total");
}

#[test]
fn a_module_that_is_only_an_annotation_processor_is_built_for_its_user() {
    let processor = "import java.util.Set;\nimport javax.annotation.processing.*;\nimport javax.lang.model.element.*;\n\
        @SupportedAnnotationTypes(\"*\") public class Gen extends AbstractProcessor {\n\
        public boolean process(Set<? extends TypeElement> a, RoundEnvironment b) { return false; } }\n";
    let pom = "<project><modelVersion>4.0.0</modelVersion><parent><groupId>com.acme</groupId><artifactId>shop</artifactId>\
        <version>1-SNAPSHOT</version></parent><artifactId>gen</artifactId></project>";
    let project =
        projects::sample("modules", Tool::Maven, &[("gen/pom.xml", pom), ("gen/src/main/java/Gen.java", processor)]);
    let uses = "<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><configuration><annotationProcessorPaths>\
        <path><groupId>com.acme</groupId><artifactId>gen</artifactId><version>1-SNAPSHOT</version></path></annotationProcessorPaths>\
        <annotationProcessors><a>Gen</a></annotationProcessors></configuration></plugin></plugins></build></project>";
    with_pom(&project, "<modules>", "<modules><module>gen</module>");
    project.write("domain/pom.xml", &project.read("domain/pom.xml").replace("</project>", uses));
    let (host, order) = (projects::host(&project), format!("domain/{ORDER}"));
    host.prompt("Change it");
    host.edit(&order, "price * quantity", "quantity * price").passes();
    host.stop().is_silent();
    host.prompt("Break it");
    host.edit("gen/src/main/java/Gen.java", "return false;", "throw new IllegalStateException(\"broken\");").passes();
    host.stop().refuses("broken");
}

#[test]
fn a_renamed_resource_is_there_once_and_a_deleted_one_is_gone() {
    let test = "package com.acme;\nclass DataTest { @org.junit.jupiter.api.Test void one() {\n\
        org.junit.jupiter.api.Assertions.assertEquals(1, new java.io.File(\"target/classes/data\").list().length); } }\n";
    let files = [("src/test/java/com/acme/DataTest.java", test), ("src/main/resources/data/a.sql", "")];
    let project = projects::sample("single", Tool::Maven, &files);
    projects::sh(&project, "mvn -q test-compile").succeeds();
    let host = projects::host(&project);
    host.prompt("Rename it");
    host.bash("cd src/main/resources/data && mv a.sql b.sql").passes();
    host.stop().is_silent();
    host.prompt("Delete it");
    host.bash("rm src/main/resources/data/b.sql").passes();
    host.stop().refuses("DataTest.one");
}
