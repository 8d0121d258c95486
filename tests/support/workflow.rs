//! The CI workflow of a new project.

use serde_json::Value;

use super::Scratch;

pub const FILE: &str = ".github/workflows/ci.yml";

/// The steps of `job` that run a script.
pub fn scripts(project: &Scratch, job: &str) -> Vec<String> {
    let workflow: Value = serde_saphyr::from_str(&project.read(FILE)).unwrap();
    let steps = workflow["jobs"][job]["steps"].as_array().unwrap();
    steps.iter().filter_map(|step| Some(format!("set -eo pipefail\n{}", step["run"].as_str()?))).collect()
}
