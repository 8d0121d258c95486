//! Whether enforcement is really on, as a report of labelled lines.

mod gate;
mod hooks;
mod label;
mod line;
mod machine;
mod proof;
mod references;
mod rules;
mod sensors;
mod services;
mod sources;
mod weaker;

use anyhow::Result;

pub use gate::Report;
pub use line::{Line, Status};

use crate::checks::spring;
use crate::policy::Policy;
use crate::project::Project;
use crate::report::words;
use crate::state::pause;
use sources::Sources;

/// With `base`, a commit, it also says what has become weaker since.
pub fn examine(project: &Project, base: Option<&str>) -> Result<Report> {
    let defaults = Policy::default();
    let policy = project.policy().unwrap_or(&defaults);
    let (weaker, gates) = base.map(|base| weaker::line(project, policy, base)).transpose()?.unzip();
    // The probes mostly wait for processes, and the scans for the disk.
    let ((client, services), tree) =
        rayon::join(|| (of_client(project), services::lines(project, base)), || of_tree(project, policy));
    let mut lines: Vec<Line> = client.into_iter().chain(tree).chain(weaker).chain(services?).collect();
    let paused = |left| Line::note(&label::PAUSE, format!("for another {}, for you alone", words::duration(left)));
    lines.extend(pause::time_left(&project.root).map(paused));
    lines.extend(machine::lines(project, policy));
    Ok(Report::new(lines, policy, (gates == Some(true)).then_some(&label::WEAKENED)))
}

fn of_client(project: &Project) -> Vec<Line> {
    let sources = Sources::load(&project.root);
    let proof = proof::run(project, &project.root, &sources);
    vec![hooks::line(project, &sources, &proof), hooks::version(project, &proof.versions)]
}

fn of_tree(project: &Project, policy: &Policy) -> Vec<Line> {
    let mut lines = rules::lines(project, policy);
    lines.extend(sensors::lines(project));
    // It has no baseline, so it is looked at only where the team has asked for it.
    if gate::labels(policy).contains(&&label::SPRING) {
        lines.push(match spring::scan::scan(project, &[String::new()]) {
            Ok((findings, files)) => Line::of(&label::SPRING, findings, words::count(files, "file")),
            Err(cause) => Line::unchecked(&label::SPRING, cause),
        });
    }
    lines.extend(references::lines(project, policy));
    lines
}

/// What is off, as far as a few small files tell. For the start of a session, so no process is started.
pub fn glance(project: &Project) -> Vec<String> {
    let sources = Sources::load(&project.root);
    // Since this runs, a registration that cannot be found came by a flag of the client.
    let mut faults = if sources.ours().next().is_some() { hooks::faults(project, &sources) } else { Vec::new() };
    faults.extend(rules::none_written(project));
    faults.into_iter().filter(crate::report::Finding::is_error).map(|fault| fault.message).collect()
}
