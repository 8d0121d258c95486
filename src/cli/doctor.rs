//! `doctor`

use anyhow::Result;

use super::output::{self, GREEN, RED, YELLOW, paint};
use super::{Exit, targets};
use crate::report::{self, Finding, Format, Position, words};
use crate::tools::doctor::{self, Line, Report, Status};

const MOST_SHOWN: usize = 6;

/// Prove that enforcement is on, by firing at the hooks as they are registered
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  archhook doctor\n  archhook doctor gate --base origin/main\n  archhook doctor gate --format sarif > archhook.sarif"
)]
pub struct Args {
    #[arg(value_enum)]
    action: Option<Action>,
    /// Also report what has become weaker since the branch left this commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// For CI: exit 1 if a gating line is red
    Gate,
}

pub fn run(args: &Args) -> Result<Exit> {
    let project = targets::here()?;
    let report = doctor::examine(&project, args.base.as_deref())?;
    let is_gate = args.action == Some(Action::Gate);
    if args.format == Format::Text {
        print(&report, is_gate);
    } else {
        let findings: Vec<Finding> = report.lines.iter().flat_map(|line| line.findings.clone()).collect();
        output::data(&report::render(&findings, args.format, &project.root.prefix()));
    }
    Ok(if is_gate && !report.passes_gate() { Exit::CouldNotRun } else { Exit::Fine })
}

pub(super) fn print(report: &Report, is_gate: bool) {
    report.lines.iter().for_each(print_line);
    let names = |gating: bool| {
        report
            .red()
            .filter(|line| report.gates(line) == gating)
            .map(|line| line.label.name)
            .collect::<Vec<_>>()
            .join(", ")
    };
    output::line(&match (names(true).as_str(), names(false).as_str()) {
        ("", "") if report.is_paused() => {
            paint(YELLOW, "Enforcement is set up, but paused here. `archhook resume` ends that.")
        }
        ("", "") => paint(GREEN, "Enforcement is on."),
        ("", others) if is_gate => paint(YELLOW, &format!("The gate passes, but these lines are red: {others}.")),
        ("", others) => paint(RED, &format!("Red: {others}.")),
        (gating, _) if is_gate => paint(RED, &format!("The gate fails: {gating}.")),
        (gating, others) => paint(RED, &format!("Red: {}.", format!("{gating}, {others}").trim_end_matches(", "))),
    });
}

fn print_line(line: &Line) {
    let mark = match line.status {
        Status::Error => "❌",
        Status::Warning => "⚠️",
        Status::Ok => "✅",
        Status::Note => "⚪",
    };
    output::line(&format!("  {:.<22} {mark} {}", format!("{} ", line.label.name), line.text));
    let describe = |finding: &Finding| match finding.path.as_str() {
        "." => finding.message.clone(),
        file if finding.position == Position::START => format!("{file}: {}", finding.message),
        _ => finding.to_string(),
    };
    let details: Vec<String> = line.findings.iter().map(describe).collect();
    words::lines(&details, MOST_SHOWN).lines().for_each(|detail| output::line(&format!("      {detail}")));
}
