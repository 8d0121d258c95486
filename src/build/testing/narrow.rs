//! Tells the build which classes to leave out. Naming the classes to run would override the project's own filters,
//! and miss every test that the index does not know.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde_json::json;

use super::plan::Plan;
use super::stage::{Order, Stage};
use crate::build::facts::Facts;
use crate::build::reach::{Unit, UnitId};
use crate::build::runner::Runner;
use crate::build::standing::Standing;
use crate::build::{Build, Tool, quick};
use crate::workspace::store;

/// With more plugins bound to its phases, a build takes longer to reach its tests than a Spring context to start.
const FEW_EXECUTIONS: usize = 3;

/// What the project's own settings leave to us.
#[derive(Clone, Copy, Default)]
pub struct Freedom {
    pub to_leave_out: bool,
    pub to_order: bool,
    /// The build does little beside the tests, so a second run is cheap.
    pub to_split: bool,
}

impl Freedom {
    pub fn in_build(build: &Build<'_>) -> Self {
        let goals = build.policy_goals();
        let to_split = build.tool.defaults().calls.testing.iter().skip(1).all(|later| !goals.contains(later));
        if build.tool == Tool::Gradle {
            let to_leave_out = !goals.iter().any(|word| word.starts_with("--tests"));
            return Self { to_leave_out, to_order: false, to_split: to_split && to_leave_out };
        }
        let settings = quick::maven_settings(build, &goals);
        let to_leave_out = !["excludesFile", "-Dtest=", "suiteXmlFile"].iter().any(|own| settings.contains(own));
        Self {
            to_leave_out,
            to_order: !settings.contains("runOrder"),
            to_split: to_split && to_leave_out && settings.matches("<execution>").count() <= FEW_EXECUTIONS,
        }
    }
}

/// A class that the build was seen not to run is never left out, so that it counts as soon as it does run.
pub fn left_out<'p>(plan: &'p Plan<'_>, standing: &Standing, stage: &Stage<'_>) -> Vec<&'p Unit> {
    let running: BTreeSet<&UnitId> = stage.units.iter().map(|unit| &unit.id).collect();
    let is_left =
        |unit: &&Unit| !unit.id.is_rest() && !running.contains(&unit.id) && !standing.of(&unit.id).is_idle(unit);
    plan.units.iter().filter(is_left).collect()
}

pub fn maven(runner: &Runner<'_>, stage: &Stage<'_>, left: &[&Unit]) -> io::Result<Vec<String>> {
    // The build cache would take a partial or cut run for a whole one, and gives no reports of its own.
    let mut arguments = vec!["-Dmaven.build.cache.enabled=false".to_owned()];
    arguments.extend(stage.order.map(|order| match order {
        Order::Alphabetical => "-Dsurefire.runOrder=alphabetical".to_owned(),
        Order::Reverse => "-Dsurefire.runOrder=reversealphabetical".to_owned(),
    }));
    // A pattern holds in every module, and for the end of any path.
    let ends = stage.units.iter().flat_map(|unit| {
        let class = unit.id.class.as_str();
        class.match_indices('.').map(|(dot, _)| &class[dot + 1..]).chain([class])
    });
    let kept: BTreeSet<&str> = ends.collect();
    let classes = left.iter().map(|unit| unit.id.class.as_str()).filter(|class| !kept.contains(class));
    let mut patterns: Vec<String> = classes.map(|class| format!("{}.java", class.replace('.', "/"))).collect();
    if patterns.is_empty() {
        return Ok(arguments);
    }
    // Any exclude takes the place of Surefire's default.
    if !Facts::of(runner.build).in_some_pom(|pom| pom.has_test_excludes) {
        patterns.push("**/*$*".into());
    }
    let file = runner.dir.join("left-out.txt");
    store::write(&file, patterns.join("\n").as_bytes())?;
    arguments.extend([format!("-Dsurefire.excludesFile={}", file.display()), "-DfailIfNoTests=false".into()]);
    Ok(arguments)
}

pub fn gradle(runner: &Runner<'_>, left: &[&Unit], fails_fast: bool, is_quick: bool) -> io::Result<Vec<String>> {
    let mut by_folder = BTreeMap::<String, Vec<String>>::new();
    for UnitId { module, class } in left.iter().map(|unit| &unit.id) {
        let folder = runner.build.root.dir.join(module).display().to_string();
        by_folder.entry(folder).or_default().push(class.replace('.', "/"));
    }
    let flags = if is_quick { &quick::FLAGS[..] } else { &[] };
    let plan = json!({"left": by_folder, "fails_fast": fails_fast, "flags": flags}).to_string();
    let (script, file) = (runner.dir.join("narrow.gradle"), runner.dir.join("plan.json"));
    store::write(&script, include_bytes!("narrow.gradle"))?;
    store::write(&file, plan.as_bytes())?;
    Ok(vec![
        format!("--init-script={}", script.display()),
        format!("-ParchhookPlan={}", file.display()),
        // A cached configuration must not outlive the plan.
        format!("-ParchhookDigest={}", &store::digest(plan.as_bytes())[..16]),
    ])
}
