//! `schema`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, hook, output, stdin, targets};
use crate::checks::schema;
use crate::claude::EventName;
use crate::hook::Mode;
use crate::report::{Format, words};
use crate::tools::kit::inherited;
use crate::workspace::path;

/// Check skills, agents, rules, settings, .mcp.json and the policy
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook schema .\n  archhook schema .claude/skills/publish --format json")]
pub struct Args {
    /// Files or folders [default: the whole project, or the hook event on stdin]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.paths.is_empty()
        && let Some(payload) = stdin::payload()?
    {
        let is_about_a_file = memchr::memmem::find(&payload, br#""tool_input""#).is_some();
        let assumed = if is_about_a_file { EventName::PreToolUse } else { EventName::Stop };
        return Ok(hook::answer_as(Mode::Schema, &payload, assumed));
    }
    let groups = targets::by_project(&args.paths)?;
    let mut all = schema::Scan::default();
    for group in &groups {
        let mut scan = schema::scan(&group.project, &group.paths)?;
        inherited::excuse(&group.project.root, &mut scan.findings);
        all.findings.extend(scan.findings);
        let unread = group.project.unread_overrides().into_iter();
        all.findings.extend(unread.filter(|it| group.paths.iter().any(|given| path::is_within(&it.path, given))));
        all.files += scan.files;
    }
    Ok(output::findings(&all.findings, args.format, &groups[0].project.root, &words::count(all.files, "file")))
}
