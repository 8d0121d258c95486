//! `spring`

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{Exit, output, targets};
use crate::checks::spring::scan;
use crate::report::{Finding, Format, words};
use crate::workspace::path;

/// Find the Spring mistakes that compile, pass the tests and fail in production, old ones too
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook spring\n  archhook spring src/main/java/com/acme/billing --format json")]
pub struct Args {
    /// Files or folders [default: the whole project]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (groups, mut all, mut files) = (targets::by_project(&args.paths)?, Vec::new(), 0);
    let whole = [String::new()];
    for group in &groups {
        let is_whole = group.paths.iter().any(String::is_empty);
        for (folder, project) in group.project.with_own_services().filter(|(folder, _)| is_whole || folder.is_empty()) {
            project.policy().map_err(|faults| anyhow!("{}", words::lines(faults, 3)))?;
            let (findings, checked) = scan::scan(project, if folder.is_empty() { &group.paths } else { &whole[..] })?;
            all.extend(findings.into_iter().map(|it| Finding { path: path::join(folder, &it.path), ..it }));
            files += checked;
        }
    }
    Ok(output::findings(&all, args.format, &groups[0].project.root, &words::count(files, "file")))
}
