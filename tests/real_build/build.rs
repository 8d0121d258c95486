//! The gate at Stop, with real Maven and Gradle.

use crate::projects::{self, ORDER, Tool};
use crate::support::{POLICY, Scratch};

const TOOLS: [Tool; 2] = [Tool::Maven, Tool::Gradle];

#[test]
fn compile_errors_and_context_failures_come_back_as_their_cause() {
    for tool in TOOLS {
        let project = projects::sample("single", tool, &[]);
        let host = projects::host(&project);
        host.prompt("Change it");
        host.edit(ORDER, "price * quantity", "price * amount").passes();
        host.stop().refuses("Order.java:5").says("amount");

        host.edit(ORDER, "price * amount", "quantity * price").passes();
        host.write("src/main/resources/application.properties", "").passes();
        let answer = host.stop();
        answer.refuses("chargesInEuros").says("Could not resolve placeholder 'shop.currency'");
        assert!(answer.to_model.len() < 4000, "{answer:?}");
    }
}

#[test]
fn a_change_tests_the_modules_that_depend_on_it_and_no_others() {
    for tool in TOOLS {
        let project = projects::sample("modules", tool, &[]);
        let host = projects::host(&project);
        host.prompt("Give a discount");
        // Right for the domain's own test, and wrong for the application's.
        host.edit(&format!("domain/{ORDER}"), "price * quantity", "Math.min(price * quantity, 6)").passes();
        host.stop().refuses("showsTheTotal").says("ReceiptTest.java:");
        assert_eq!(project.sh("find adapters -name 'TEST-*.xml'").stdout, "");
    }
}

#[test]
fn a_test_that_was_red_before_does_not_block_or_hide_a_later_module() {
    for tool in TOOLS {
        let project = projects::sample("modules", tool, &[]);
        project
            .sh("sed -i 's/assertEquals(6/assertEquals(7/' domain/src/test/java/com/acme/domain/OrderTest.java")
            .succeeds();
        projects::sh(&project, "git commit -qam red && archhook tests .").exits(2);
        let (host, order) = (projects::host(&project), format!("domain/{ORDER}"));
        host.prompt("Tidy up");
        host.edit(&order, "price * quantity", "quantity * price").passes();
        host.stop().passes().tells_person("OrderTest");
        host.prompt("Give a discount");
        host.edit(&order, "quantity * price", "Math.min(price * quantity, 6)").passes();
        host.stop().refuses("showsTheTotal");
    }
}

#[test]
fn batch_compilation_tells_the_model_without_blocking() {
    for tool in TOOLS {
        let project = projects::sample("single", tool, &[(POLICY, r#"{"build": {"compile": "batch"}}"#)]);
        projects::host(&project).edit(ORDER, "price * quantity", "price * amount").passes().says("Order.java:5");
    }
}

/// The plugins come from Maven Central, as the samples' dependencies do.
fn with_gradle_plugin(artifact: &str, id: &str, configuration: &str) -> Scratch {
    let project =
        projects::sample("single", Tool::Gradle, &[("gradle.properties", "org.gradle.configuration-cache=true")]);
    let classpath =
        format!("buildscript {{ repositories {{ mavenCentral() }}; dependencies {{ classpath '{artifact}' }} }}");
    let script = project.read("build.gradle");
    project.write("build.gradle", &format!("{classpath}\n{script}\napply plugin: '{id}'\n{configuration}\n"));
    project
}

fn with_maven_plugin(group: &str, artifact: &str, version: &str, configuration: &str) -> Scratch {
    let project = projects::sample("single", Tool::Maven, &[]);
    let plugin = format!(
        "<build><plugins><plugin><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>\
         <configuration>{configuration}</configuration></plugin></plugins></build></project>"
    );
    project.write("pom.xml", &project.read("pom.xml").replace("</project>", &plugin));
    project
}

#[test]
fn spotless_runs_where_only_a_child_module_has_it() {
    let project = projects::sample("modules", Tool::Maven, &[(POLICY, r#"{"tests": {"enabled": false}}"#)]);
    let plugin = "<build><plugins><plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId>\
        <version>2.44.5</version><configuration><java><trimTrailingWhitespace/></java></configuration></plugin></plugins></build>";
    project.write("app/pom.xml", &project.read("app/pom.xml").replace("</project>", &format!("{plugin}</project>")));
    let host = projects::host(&project);
    host.prompt("Add two");
    for module in ["app", "domain"] {
        host.write(&format!("{module}/src/main/java/New.java"), "class New {}  \n").passes();
    }
    host.stop().is_silent();
    assert_eq!(project.read("app/src/main/java/New.java"), "class New {}\n");
    assert_eq!(project.read("domain/src/main/java/New.java"), "class New {}  \n");
}

#[test]
fn the_builds_formatter_rewrites_only_what_the_turn_changed() {
    const CHECKOUT: &str = "src/main/java/com/acme/Checkout.java";
    let spotless = |version: &str| {
        let artifact = format!("com.diffplug.spotless:spotless-plugin-gradle:{version}");
        with_gradle_plugin(&artifact, "com.diffplug.spotless", "spotless { java { trimTrailingWhitespace() } }")
    };
    for project in [
        with_maven_plugin("io.spring.javaformat", "spring-javaformat-maven-plugin", "0.0.47", ""),
        with_maven_plugin(
            "com.diffplug.spotless",
            "spotless-maven-plugin",
            "2.44.5",
            "<java><trimTrailingWhitespace/></java>",
        ),
        with_gradle_plugin("io.spring.javaformat:spring-javaformat-gradle-plugin:0.0.47", "io.spring.javaformat", ""),
        // The first takes one file at a time, and the second a list.
        spotless("7.0.2"),
        spotless("8.2.0"),
    ] {
        project.write(POLICY, r#"{"tests": {"enabled": false}, "format": {"timeout_seconds": 500}}"#);
        project.sh("sed -i '1s/$/  /' src/main/java/com/acme/App.java && git commit -qam formatter").succeeds();
        let host = projects::host(&project);
        host.prompt("Tidy up");
        for file in [ORDER, CHECKOUT] {
            host.edit(file, "package com.acme", "// Tidy  \npackage com.acme").passes();
        }
        host.stop().is_silent();
        assert!([ORDER, CHECKOUT].iter().all(|file| project.read(file).starts_with("// Tidy\n")));
        assert_eq!(project.sh("git diff --name-only").stdout, format!("{CHECKOUT}\n{ORDER}\n"));
    }
}
