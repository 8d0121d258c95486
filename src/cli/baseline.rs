//! `baseline`

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::{Exit, output, targets};
use crate::checks::boundaries::baseline::Baseline;
use crate::checks::boundaries::scan;
use crate::report::{Finding, words};
use crate::workspace::unseen::Unseen;
use crate::workspace::{BASELINE_FILE, store, text};

const MOST_SHOWN: usize = 20;

/// Accept today's violations, so that only new ones fail; run again to drop those that were fixed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook baseline\n  archhook baseline --grow")]
pub struct Args {
    /// Also accept violations that an existing baseline does not hold
    #[arg(long)]
    grow: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let project = targets::here()?;
    let rules = project.rules().map_err(|faults| unreadable("the rules cannot be read", faults))?;
    ensure!(!project.has_no_rules(), "there are no boundary rules here: run `archhook init` first");
    let stored = text::read(&project.root.guard_file(BASELINE_FILE)).context(BASELINE_FILE)?;
    let unseen = Unseen::in_project(&project.root);
    ensure!(stored.is_some() || !unseen.holds(BASELINE_FILE), "{BASELINE_FILE} is not checked out, so it is unchanged");
    // After a conflict, both sides count: whatever either of them fixed then drops out as stale.
    let old = Baseline::parse_merged(stored.as_deref().unwrap_or_default())
        .map_err(|faults| unreadable("nothing was changed; repair or delete the baseline", &faults))?;

    let survey = scan::survey(&project, rules, &scan::own_files(&project.root)?);
    let unchecked: HashSet<&str> = survey.unchecked.iter().map(|fault| fault.path.as_str()).collect();
    let is_hidden = |file: &str| unchecked.contains(file) || unseen.holds(file);
    let mut comparison =
        old.compare(&survey.offenders, |file| project.root.dir.join(file).is_file() || is_hidden(file));
    // Their entries only look fixed.
    let hidden: Vec<_> = comparison.unused.extract_if(.., |entry| is_hidden(&entry.file)).cloned().collect();
    let hidden_count = hidden.len();
    comparison.kept.extend(hidden);
    let grows = args.grow || stored.is_none();
    let new = if grows { comparison.accepting_all() } else { Baseline::of(comparison.kept.clone()) };

    let json = new.to_json();
    if !args.dry_run && stored.is_none_or(|stored| !stored.lines().eq(json.lines())) {
        store::write(&project.root.dir.join(BASELINE_FILE), json.as_bytes()).context(BASELINE_FILE)?;
    }
    output::line(&format!(
        "{BASELINE_FILE} {} {}: {} added, {} removed.",
        if args.dry_run { "would accept" } else { "accepts" },
        words::count(new.len(), "violation"),
        if grows { comparison.new.len() } else { 0 },
        comparison.unused.len(),
    ));
    if hidden_count > 0 {
        output::line(&format!("Kept {} in files that cannot be seen here.", words::count(hidden_count, "violation")));
    }
    if !survey.unchecked.is_empty() {
        return Err(unreadable("some files cannot be checked, so their entries are unchanged", &survey.unchecked));
    }
    if grows || comparison.new.is_empty() {
        return Ok(Exit::Fine);
    }
    let left: Vec<_> = comparison.new.iter().map(|(file, found)| found.finding(&file.path, &file.text)).collect();
    output::line(&format!(
        "Not accepted: {}. Fix them, or run `archhook baseline --grow`.\n{}",
        words::count(left.len(), "new violation"),
        words::lines(&left, MOST_SHOWN)
    ));
    Ok(Exit::Refused)
}

fn unreadable(what: &str, faults: &[Finding]) -> anyhow::Error {
    anyhow::anyhow!("{what}:\n{}", words::lines(faults, MOST_SHOWN))
}
