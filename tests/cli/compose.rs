//! The compose gate. Docker is a stand-in that prints what each test gives it.

mod containers;
mod databases;
mod finding;
mod live;
mod reading;
mod turn;
mod wiring;

use serde_json::Value;

use crate::support::Scratch;

const COMPOSE: &str = "docker-compose.yml";
const CONFIG: &str = "src/main/resources/application.yml";
const TEST: &str = "src/test/java/ShopTest.java";

const STACK: &str = "\
services:
  app:
    build: .
    environment:
      DB_URL: jdbc:postgresql://db:5432/shop
  db:
    image: postgres:17 # the same as in production
    ports: [\"5432:5432\"]
    environment: {POSTGRES_DB: shop, POSTGRES_USER: shop, POSTGRES_PASSWORD: hunter2}
";
const APPLICATION: &str = "\
spring:
  datasource:
    url: ${DB_URL:jdbc:postgresql://localhost:5432/shop}
    username: shop
    password: ${DB_PASSWORD:hunter2}
";

const DOCKER: &str = r#"#!/bin/sh
echo "$*" >> "$HOME/docker.log"
case "$*" in
  "compose "*"ps -a --format json") cat "$HOME/ours" ;;
  "ps --format {{json .}}") cat "$HOME/all" ;;
  *) exit 64 ;;
esac
"#;

/// An application and a database that agree, with no container yet, and `files` on top.
fn project(files: &[(&str, &str)]) -> Scratch {
    let test = "class ShopTest { Object image = DockerImageName.parse(\"postgres:17\"); }\n";
    let scratch = Scratch::shop(&[&[(COMPOSE, STACK), (CONFIG, APPLICATION), (TEST, test)], files].concat());
    scratch.write("../bin/docker", DOCKER);
    docker_shows(&scratch, &[], &[]);
    scratch
}

/// The same with `files` alone: no compose file at the root, and no configuration.
fn bare(files: &[(&str, &str)]) -> Scratch {
    let scratch = project(&[]);
    scratch.sh(&format!("git rm -q {COMPOSE} {CONFIG}")).succeeds();
    files.iter().for_each(|(file, text)| scratch.write(file, text));
    scratch.sh("git add -A && git commit -qm layout").succeeds();
    scratch
}

fn docker_shows(scratch: &Scratch, ours: &[Value], all: &[Value]) {
    for (file, containers) in [("../ours", ours), ("../all", all)] {
        scratch
            .write(file, &containers.iter().map(|container| container.to_string() + "\n").collect::<Vec<_>>().concat());
    }
}

/// Each as `code path:line`.
fn findings(scratch: &Scratch) -> Vec<String> {
    let report = scratch.archhook(&["compose", "--format", "json"]).succeeds().json();
    let brief = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap();
        format!("{} {}:{}", text("code"), text("path"), finding["line"])
    };
    report["findings"].as_array().unwrap().iter().map(brief).collect()
}

#[track_caller]
fn assert_clean(scratch: &Scratch) {
    assert_eq!(findings(scratch), [""; 0]);
}
