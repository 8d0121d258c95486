//! What Stop costs after a change to one class, as a share of the whole build timed in the same run.
//!
//! `cargo bench --bench stop -- [maven|gradle] [--check]`. It needs the tool on `PATH`.

#![allow(clippy::print_stdout, reason = "the table is this program's result")]
#![allow(clippy::unwrap_used, reason = "a wrong answer ends the measurement")]

#[path = "../../tests/projects/mod.rs"]
mod projects;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use projects::{Tool, features};
use support::Scratch;

const ROUNDS: usize = 3;
const SERVICE: &str = "src/main/java/com/acme/shop/billing/BillingService.java";

struct Row {
    name: &'static str,
    /// For Maven.
    target: f64,
    is_red: bool,
    agent_runs_tests: bool,
}

const ROWS: [Row; 3] = [
    Row { name: "The agent has already run the tests", target: 0.03, is_red: false, agent_runs_tests: true },
    Row { name: "The change breaks its nearest test", target: 0.25, is_red: true, agent_runs_tests: false },
    Row { name: "The change is green", target: 0.55, is_red: false, agent_runs_tests: false },
];

struct Bench {
    shop: Scratch,
    tool: Tool,
    /// Makes each change one that no run has seen.
    changes: usize,
}

fn main() -> ExitCode {
    let given: Vec<String> = std::env::args().collect();
    let is_given = |word: &str| given.iter().any(|it| it == word);
    let mut all_met = true;
    for (tool, other) in [(Tool::Maven, "gradle"), (Tool::Gradle, "maven")] {
        if !is_given(other) {
            all_met &= Bench { shop: features::shop(tool), tool, changes: 0 }.measure();
        }
    }
    if all_met || !is_given("--check") { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// As on a developer's machine: no JVM flags, and a Gradle daemon.
fn environment() -> Vec<(&'static str, String)> {
    let own_home = ("MAVEN_OPTS", format!("-Duser.home={}", std::env::home_dir().unwrap().display()));
    projects::environment().into_iter().filter(|(name, _)| !name.ends_with("_OPTS")).chain([own_home]).collect()
}

impl Bench {
    fn measure(&mut self) -> bool {
        // Downloads, and starts the daemon.
        self.whole_build();
        let (mut whole, mut stops) = (Vec::new(), [const { Vec::new() }; ROWS.len()]);
        for _ in 0..ROUNDS {
            whole.push(self.whole_build());
            ROWS.iter().zip(&mut stops).for_each(|(row, times)| times.push(self.stop(row)));
        }
        if self.tool == Tool::Gradle {
            self.run("gradle --stop");
        }
        let (whole, mut all_met) = (median(whole), true);
        println!("{:?}: `{}` takes {whole:.1} s", self.tool, self.commands().0);
        for (row, seconds) in ROWS.iter().zip(stops.map(median)) {
            let is_met = seconds / whole <= row.target;
            let result = format!("target {}, {}", row.target, if is_met { "met" } else { "MISSED" });
            println!(
                "  {:<38} {seconds:>6.2} s {:>6.3}  {}",
                row.name,
                seconds / whole,
                if self.tool == Tool::Maven { &result } else { "" }
            );
            all_met &= is_met || self.tool == Tool::Gradle;
        }
        all_met
    }

    /// The yardstick, and what the agent runs.
    fn commands(&self) -> (&'static str, &'static str) {
        if self.tool == Tool::Maven {
            ("mvn verify", "mvn test | tail")
        } else {
            ("gradle check", "gradle test | tail")
        }
    }

    fn change(&self, is_red: bool, number: usize) {
        features::mutants()[usize::from(!is_red)].apply(&self.shop, self.tool);
        // A comment would leave the class file as it was, and Gradle would run nothing.
        let field = format!("  static final int CHANGE = {number};\n}}\n");
        self.shop.write(SERVICE, &(self.shop.read(SERVICE).trim_end().strip_suffix('}').unwrap().to_owned() + &field));
    }

    fn whole_build(&mut self) -> f64 {
        self.changes += 1;
        self.change(false, self.changes);
        let seconds = timed(|| self.run(self.commands().0));
        self.run("git checkout -q .");
        seconds
    }

    fn stop(&mut self, row: &Row) -> f64 {
        self.changes += 1;
        let host = self.host(&format!("s{}", self.changes));
        host.prompt("Change it");
        host.script(|| self.change(row.is_red, self.changes)).passes();
        if row.agent_runs_tests {
            host.bash(self.commands().1).passes();
        }
        let seconds =
            timed(|| if row.is_red { _ = host.stop().refuses("BillingServiceTest") } else { host.stop().is_silent() });
        self.run("git checkout -q .");
        seconds
    }

    fn host(&self, session: &str) -> support::Host<'_> {
        environment().iter().fold(self.shop.host().session(session), |host, (name, value)| host.env(name, value))
    }

    fn run(&self, script: &str) {
        Scratch::run(self.shop.command("bash").args(["-c", script]).envs(environment()), "").succeeds();
    }
}

fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
