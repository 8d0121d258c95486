//! `demo`

use anyhow::Result;

use super::output::{self, BOLD, GREEN, RED, paint};
use super::{Exit, doctor};
use crate::tools::demo::{Demo, EXAMPLES};

pub fn run() -> Result<Exit> {
    let demo = Demo::set_up()?;
    output::line("A small Spring Boot project in a temporary folder, after `archhook init`.");
    output::line("Each answer below comes from the real hook.");
    for example in EXAMPLES {
        output::line(&format!("\n{}", paint(BOLD, example.title)));
        let reasons = demo.play(example)?;
        output::line(&if reasons.is_empty() { paint(GREEN, "  passed") } else { paint(RED, "  refused") });
        reasons.iter().flat_map(|reason| reason.lines()).for_each(|line| output::line(&format!("  | {line}")));
    }
    output::line(&format!("\n{}", paint(BOLD, "archhook doctor")));
    doctor::print(&demo.examine()?, false);
    Ok(Exit::Fine)
}
