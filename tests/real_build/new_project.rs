//! What `/init-project` leaves, built by the commands of its own workflow and Dockerfile.

use crate::projects::{self, Tool};
use crate::support::{Run, Scratch, workflow};

const UNTESTED: &str =
    "package com.acme.shop;\n\nclass Tax {\n    int on(int price) {\n        return price / 5;\n    }\n}\n";

fn new_project(blueprint: &str, tool: Tool) -> Scratch {
    let project = Scratch::with(&[]);
    let gradle = if tool == Tool::Gradle { "--gradle" } else { "" };
    sh(&project, &format!("archhook new . --blueprint {blueprint} --package com.acme.shop {gradle}")).succeeds();
    match tool {
        Tool::Maven => _ = sh(&project, "mvn -B -q -N wrapper:wrapper").succeeds(),
        // The real wrapper downloads Gradle, which Maven Central does not have.
        Tool::Gradle => project.write("gradlew", &format!("#!/bin/sh\nexec '{}' \"$@\"\n", tool.program().display())),
    }
    project.sh("git add -A && git commit -qm new && actionlint").succeeds();
    project
}

/// The wrapper keeps its download where it does for whoever runs the suite.
fn sh(project: &Scratch, script: &str) -> Run {
    let home = std::env::home_dir().unwrap();
    projects::sh(project, &format!("export MAVEN_USER_HOME='{}/.m2'\n{script}", home.display()))
}

fn ci(project: &Scratch) -> Run {
    sh(project, &workflow::scripts(project, "build").join("\n"))
}

#[track_caller]
fn assert_has(project: &Scratch, folder: &str, files: &[&str]) {
    assert_eq!(
        project.sh(&format!("cd {folder} && ls -r {}", files.join(" "))).succeeds().stdout.lines().count(),
        files.len()
    );
}

/// There is no engine, so this runs its commands and copies its files, and starts what would be in the image.
fn follow_the_dockerfile(project: &Scratch) {
    let mut script = "set -e; git clone -q . ../source; mkdir ../app; cd ../source\n".to_owned();
    for line in project.read("Dockerfile").lines() {
        if let Some(command) = line.strip_prefix("RUN ") {
            let words: Vec<&str> = command.split(' ').filter(|word| !word.starts_with("--mount")).collect();
            script += &format!("{}\n", words.join(" "));
        } else if let Some(paths) = line.strip_prefix("COPY --from=build /source/") {
            script += &format!("cp -R {}. ../app\n", paths.strip_suffix(" ./").unwrap());
        } else if let Some(list) = line.strip_prefix("ENTRYPOINT ") {
            let words: Vec<String> = serde_json::from_str(list).unwrap();
            let once = "JAVA_TOOL_OPTIONS='-Dspring.context.exit=onRefresh -XX:TieredStopAtLevel=1' SERVER_PORT=0";
            script += &format!("cd ../app; {once} {}\n", words.join(" "));
        }
    }
    sh(project, &script).succeeds().prints("Root WebApplicationContext: initialization completed");
}

#[test]
fn with_maven_and_modules_it_builds_passes_its_gate_and_starts_as_its_image_would() {
    let project = new_project("hexagonal", Tool::Maven);
    ci(&project).succeeds();
    let reports =
        ["surefire-reports/*ApplicationTest.xml", "failsafe-reports/*ApplicationIT.xml", "site/jacoco/index.html"];
    assert_has(&project, "bootstrap/target", &reports);
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    project.archhook(&["doctor", "gate"]).succeeds();
    follow_the_dockerfile(&project);
}

#[test]
fn with_maven_the_format_and_the_coverage_fail_the_build_and_stop_formats() {
    let project = new_project("layered", Tool::Maven);
    let (host, file) = (projects::host(&project), "src/main/java/com/acme/shop/Tax.java");
    let home = format!("{}/.m2", std::env::home_dir().unwrap().display());
    let host = host.env("MAVEN_USER_HOME", &home);
    host.prompt("Add a tax");
    host.write(file, &UNTESTED.replace("    ", " ")).passes();
    sh(&project, "./mvnw -B verify -DskipTests").exits(1).prints("format violations");
    host.stop().is_silent();
    assert_eq!(project.read(file), UNTESTED);
    ci(&project).exits(1).prints("lines covered ratio").prints("in com.acme.shop.ApplicationIT");
}

#[test]
fn with_gradle_it_builds_and_the_format_and_the_coverage_fail_it() {
    let project = new_project("onion", Tool::Gradle);
    ci(&project).succeeds();
    let reports = [
        "test-results/test/*.xml",
        "test-results/integrationTest/*IT.xml",
        "reports/jacoco/test/html/index.html",
        "libs/application.jar",
    ];
    assert_has(&project, "app/build", &reports);
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    project.write("app/src/main/java/com/acme/shop/Tax.java", &UNTESTED.replace("    ", " "));
    sh(&project, "./gradlew build --continue -x integrationTest")
        .exits(1)
        .prints("format violations")
        .prints("lines covered ratio");
}
