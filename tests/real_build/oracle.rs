//! The full suite is the oracle for what Stop selects: Stop must hold exactly the mutants that it fails on.
//!
//! `ARCHHOOK_MUTANTS` is `all`, or the seed that chooses a handful.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::projects::features::{self, Mutant};
use crate::projects::{self, Tool};

const HANDFUL: usize = 5;

fn chosen() -> Vec<Mutant> {
    let (mut all, given) = (features::mutants(), std::env::var("ARCHHOOK_MUTANTS").unwrap_or("1".into()));
    if given != "all" {
        all.sort_by_key(|mutant| BuildHasherDefault::<DefaultHasher>::new().hash_one((&given, &mutant.name)));
        all.truncate(HANDFUL);
    }
    all
}

fn stop_agrees_with_the_full_suite(tool: Tool, full_suite: &str) {
    let (shop, twin) = (features::shop(tool), features::shop(tool));
    projects::warm_up(&shop);
    let (mut wrong, mut red) = (Vec::new(), 0);
    for (number, mutant) in chosen().iter().enumerate() {
        let host = projects::host(&shop).session(&format!("mutant-{number}"));
        host.prompt("Change it");
        host.script(|| mutant.apply(&shop, tool)).passes();
        let answer = host.stop();
        mutant.apply(&twin, tool);
        let is_red = projects::sh(&twin, full_suite).code != Some(0);
        red += usize::from(is_red);
        if is_red != (answer.decision == "deny") {
            wrong.push(format!("{}: the suite is red: {is_red}, and Stop says {answer:?}", mutant.name));
        }
        for project in [&shop, &twin] {
            project.sh("git checkout -q . && git clean -qfd").succeeds();
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(red > 0, "no mutant of this seed is red");
}

#[test]
fn with_maven() {
    stop_agrees_with_the_full_suite(
        Tool::Maven,
        "rm -rf target && JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 mvn -q test",
    );
}

#[test]
fn with_gradle() {
    stop_agrees_with_the_full_suite(Tool::Gradle, "gradle -q clean test");
}
