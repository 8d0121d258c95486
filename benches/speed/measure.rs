//! Times a row against its yardstick.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::project::{ARCHHOOK, Policy, Project};

/// One run in this many is added at the start, and not counted.
const WARM_UP: usize = 10;

/// The runs are also judged in this many consecutive parts, whose disagreement shows how noisy the machine is.
const PARTS: usize = 5;

pub struct Row {
    pub name: &'static str,
    pub yardstick: Yardstick,
    /// The highest acceptable ratio to the yardstick.
    pub target: f64,
    pub runs: usize,
    /// Prepares the project, and says what to run there.
    pub prepare: fn(&Project) -> Result<Trial>,
}

pub enum Yardstick {
    /// A command line, run in the row's project.
    Command(&'static [&'static str]),
    /// archhook itself, in a project that this prepares with a tenth of the work.
    Tenth(fn(&Project) -> Result<Trial>),
}

/// What happens before a run, off the clock. It is given the run's number.
pub type Step = Box<dyn Fn(&Project, usize) -> Result<()>>;

/// One run of archhook. It must answer the same way every time, and write nothing to stderr.
pub struct Trial {
    pub arguments: &'static [&'static str],
    pub stdin: String,
    pub expected_stdout: fn(&str) -> bool,
    pub before_each: Step,
}

pub struct Figures {
    /// The median, in seconds.
    pub archhook: f64,
    pub yardstick: f64,
    /// The lowest and the highest ratio among the parts.
    pub spread: (f64, f64),
}

impl Figures {
    pub fn ratio(&self) -> f64 {
        self.archhook / self.yardstick
    }

    pub fn meets(&self, row: &Row) -> bool {
        self.ratio() <= row.target
    }
}

pub fn measure(row: &Row, policy: Policy) -> Result<Figures> {
    let project = Project::new(policy)?;
    let trial = (row.prepare)(&project)?;
    // Setting the folder on each command could cost a `fork`, which would pad both times and flatter the ratio.
    std::env::set_current_dir(project.root())?;
    let mut yardstick: Box<dyn FnMut(usize) -> Result<f64>> = match row.yardstick {
        Yardstick::Command(line) => {
            let mut command = project.command(line[0], &line[1..])?;
            Box::new(move |_| {
                let run = spawn(&mut command, "")?;
                ensure!(run.exit_code == Some(0), "the yardstick failed: {run:?}");
                Ok(run.seconds)
            })
        }
        Yardstick::Tenth(prepare) => {
            let small = Project::new(policy)?;
            let trial = prepare(&small)?;
            Box::new(move |number| time(&small, &trial, number))
        }
    };

    // Taking turns exposes both to the same changes in the machine's load.
    let (mut ours, mut theirs, warm_up) = (Vec::new(), Vec::new(), row.runs / WARM_UP);
    for number in 0..warm_up + row.runs {
        ours.push(time(&project, &trial, number)?);
        theirs.push(yardstick(number)?);
    }
    std::env::set_current_dir(std::env::temp_dir())?;

    let (ours, theirs, part) = (&ours[warm_up..], &theirs[warm_up..], row.runs.div_ceil(PARTS));
    let ratios = ours.chunks(part).zip(theirs.chunks(part)).map(|(ours, theirs)| median(ours) / median(theirs));
    let spread = ratios.fold((f64::MAX, f64::MIN), |(low, high), ratio| (low.min(ratio), high.max(ratio)));
    Ok(Figures { archhook: median(ours), yardstick: median(theirs), spread })
}

fn time(project: &Project, trial: &Trial, number: usize) -> Result<f64> {
    (trial.before_each)(project, number)?;
    let run =
        spawn(project.command(ARCHHOOK, trial.arguments)?.env("CLAUDE_PROJECT_DIR", project.root()), &trial.stdin)?;
    let expected = run.exit_code == Some(0) && (trial.expected_stdout)(&run.stdout);
    ensure!(expected && run.stderr.is_empty(), "archhook gave an unexpected answer: {run:?}");
    Ok(run.seconds)
}

#[derive(Debug)]
struct Run {
    seconds: f64,
    exit_code: Option<i32>,
    stdout: String,
    stderr: String,
}

/// The streams are files, so that the clock covers the child's life and none of our own reading or writing.
fn spawn(command: &mut Command, input: &str) -> Result<Run> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

    let start = Instant::now();
    let status = command.status();
    let seconds = start.elapsed().as_secs_f64();

    let exit_code = status.with_context(|| format!("cannot run {command:?}"))?.code();
    Ok(Run { seconds, exit_code, stdout: contents(stdout)?, stderr: contents(stderr)? })
}

fn contents(mut file: File) -> Result<String> {
    let mut text = String::new();
    file.rewind()?;
    file.read_to_string(&mut text)?;
    Ok(text)
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}
