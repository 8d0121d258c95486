//! Runs a build: one at a time in a checkout, and within its time.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant, SystemTime};

use super::Tool;
use super::junit::{self, Results};
use super::log::Log;
use super::outcome::Outcome;
use super::shelf;
use super::signs::{Obstacle, SIGNS};
use super::tool::Build;
use crate::workspace::{process, store};

const LOCK_POLL: Duration = Duration::from_millis(25);

/// The time that some work may take, waiting included.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    ends: Instant,
    seconds: u32,
    /// The policy's key that sets it.
    key: &'static str,
}

impl Budget {
    pub fn new(started: SystemTime, seconds: u32, key: &'static str) -> Self {
        let left = Duration::from_secs(seconds.into()).saturating_sub(started.elapsed().unwrap_or_default());
        Self { ends: Instant::now() + left, seconds, key }
    }

    pub fn within(self, outer: Self) -> Self {
        if self.ends <= outer.ends { self } else { outer }
    }

    fn left(self) -> Duration {
        self.ends.saturating_duration_since(Instant::now())
    }

    fn spent(self, what: &str) -> (Obstacle, String) {
        (Obstacle::Timeout, format!("{what} at the timeout of {} s, which {} sets", self.seconds, self.key))
    }
}

/// The right to build in a checkout.
pub struct Runner<'a> {
    pub build: &'a Build<'a>,
    /// Holds this build's logs and records.
    pub dir: PathBuf,
    _lock: File,
}

impl<'a> Runner<'a> {
    /// Waits for any other build. If that outlasts the budget, the outcome says so.
    pub fn wait(build: &'a Build<'a>, budget: Budget) -> io::Result<Result<Self, Box<Outcome>>> {
        let root = build.root;
        let all = crate::state::folder(root)?.join("builds");
        let name = |dir: &Path| store::digest(dir.as_os_str().as_encoded_bytes())[..8].to_owned();
        let dir = all.join(name(&build.dir()));
        // A log holds whatever the tests print.
        store::private_dir(&dir)?;
        let checkout = root.checkout.as_ref().map_or(&root.dir, |checkout| &checkout.top);
        let lock = File::create(all.join(name(checkout) + ".lock"))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Ok(Self { build, dir, _lock: lock })),
                Err(TryLockError::Error(cause)) => return Err(cause),
                Err(TryLockError::WouldBlock) if budget.left().is_zero() => {
                    let obstacles = vec![budget.spent("another build was still running in this checkout")];
                    return Ok(Err(Box::new(Outcome { obstacles, ..Outcome::default() })));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
            }
        }
    }

    /// `job` names the log. Only the reports that this run wrote are read.
    pub fn run(&self, job: &str, arguments: &[String], budget: Budget, build_changed: bool) -> io::Result<Ran> {
        let build = self.build;
        let old_reports = junit::find(build);
        let log = shelf::new_log(&self.dir, job);
        let mut outcome = Outcome { command: build.command_line(arguments), log, ..Outcome::default() };
        let launched = self.launch(arguments, &outcome.log, budget);
        shelf::shorten(&outcome.log).ok();
        let (status, log) = match launched {
            Ok((status, file)) => (status, Log::read(&file, &build.root.dir)?),
            Err(obstacle) => {
                outcome.obstacles.push(obstacle);
                return Ok(Ran { outcome, results: Results::default(), log: Log::default() });
            }
        };
        let offline = &build.tool.defaults().offline;
        if !status.success() && arguments.iter().any(|it| offline.contains(it)) && log.shows(&SIGNS.needs_network) {
            let online: Vec<String> = arguments.iter().filter(|it| !offline.contains(it)).cloned().collect();
            return self.run(job, &online, budget, build_changed);
        }
        let reports = junit::find(build);
        let fresh = reports.iter().filter(|(file, written)| old_reports.get(*file) != Some(written));
        let mut results = junit::read(build.root, fresh.map(|(file, _)| file));
        if build.tool == Tool::Gradle && status.success() {
            // Gradle's retry plugin reports every attempt.
            results.failures.retain(|failure| !results.passed.contains(&failure.test));
        }
        outcome.failures.clone_from(&results.failures);
        outcome.read_log(&log, status, build_changed);
        Ok(Ran { outcome, results, log })
    }

    /// The log comes back open, so it can be read whole although it is cut or cleared away.
    fn launch(
        &self,
        arguments: &[String],
        log: &Path,
        budget: Budget,
    ) -> Result<(ExitStatus, File), (Obstacle, String)> {
        let program = self.build.program();
        let missing = || (Obstacle::Launch, format!("there is no wrapper, and no {program} on PATH"));
        let mut command = self.build.launcher().ok_or_else(missing)?;
        let mut run = || {
            let (written, read) = (File::create(log)?, File::open(log)?);
            let status = process::run_logged(command.args(arguments), written, budget.left())?;
            io::Result::Ok(status.map(|status| (status, read)))
        };
        let ended = run().map_err(|cause| {
            let script = self.build.wrapper().and_then(|wrapper| fs::read(wrapper).ok()).unwrap_or_default();
            let has_crlf = script.split(|byte| *byte == b'\n').next().is_some_and(|first| first.ends_with(b"\r"));
            let cause = if has_crlf { "it has Windows line endings".to_owned() } else { cause.to_string() };
            (Obstacle::Launch, format!("{program}: {cause}"))
        })?;
        ended.ok_or_else(|| budget.spent("the build was ended"))
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        shelf::make_room(self.dir.parent().unwrap_or(&self.dir));
    }
}

pub struct Ran {
    pub outcome: Outcome,
    pub results: Results,
    pub log: Log,
}
