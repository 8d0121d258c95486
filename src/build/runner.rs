//! Runs a build: one at a time in a checkout, and within its time.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::Tool;
use super::junit::{self, Failure, Results};
use super::log::Log;
use super::outcome::Outcome;
use super::signs::{Obstacle, SIGNS, shows};
use super::tool::Build;
use super::{quick, shelf};
use crate::workspace::process::{self, Ending};
use crate::workspace::store;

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

/// One run of the build.
#[derive(Clone)]
pub struct Job<'a> {
    /// Names the log.
    name: &'static str,
    arguments: Vec<String>,
    /// Further arguments, which someone who repeats the run does not need.
    pub unshown: Vec<String>,
    pub jvm_flags: Option<String>,
    budget: Budget,
    /// Whether a dependency that cannot be had may be the agent's doing.
    pub build_changed: bool,
    /// The run is cut once a report in one of the folders holds a failure that decides.
    pub watch: Option<(&'a [PathBuf], Decisive<'a>)>,
}

pub type Decisive<'a> = &'a dyn Fn(&Failure) -> bool;

impl Job<'_> {
    pub fn new(build: &Build<'_>, name: &'static str, arguments: Vec<String>, budget: Budget) -> Self {
        let jvm_flags = quick::flags(build, &arguments);
        Self { name, arguments, unshown: Vec::new(), jvm_flags, budget, build_changed: false, watch: None }
    }
}

/// The right to build in a checkout.
pub struct Runner<'a> {
    pub build: &'a Build<'a>,
    /// Holds this build's logs and records.
    pub dir: PathBuf,
    pub has_waited: bool,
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
        let mut has_waited = false;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Ok(Self { build, dir, has_waited, _lock: lock })),
                Err(TryLockError::Error(cause)) => return Err(cause),
                Err(TryLockError::WouldBlock) if budget.left().is_zero() => {
                    let obstacles = vec![budget.spent("another build was still running in this checkout")];
                    return Ok(Err(Box::new(Outcome { obstacles, ..Outcome::default() })));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
            }
            has_waited = true;
        }
    }

    /// Only the reports that this run wrote are read.
    pub fn run(&self, job: &Job<'_>) -> io::Result<Ran> {
        let build = self.build;
        let old_reports = junit::find(build);
        let is_fresh = |(file, written): &(PathBuf, SystemTime)| old_reports.get(file) != Some(written);
        let log = shelf::new_log(&self.dir, job.name);
        let mut outcome = Outcome { command: build.command_line(&job.arguments), log, ..Outcome::default() };
        let mut seen = junit::Reports::new();
        let mut has_shown_enough = || {
            let Some((folders, is_decisive)) = job.watch else { return false };
            let reports = folders.iter().flat_map(|folder| junit::find_in(folder)).filter(is_fresh);
            let new: Vec<_> =
                reports.filter(|(file, written)| seen.insert(file.clone(), *written) != Some(*written)).collect();
            junit::read(build.root, new.iter().map(|(file, _)| file)).failures().iter().any(is_decisive)
        };
        let launched = self.launch(job, &outcome.log, &mut has_shown_enough);
        shelf::shorten(&outcome.log).ok();
        let (ending, log) = match launched {
            Ok((ending, file)) => (ending, Log::read(&file, &build.root.dir)?),
            Err(obstacle) => {
                outcome.obstacles.push(obstacle);
                return Ok(Ran { outcome, results: Results::default(), log: Log::default(), is_whole: false });
            }
        };
        let status = if let Ending::Exited(status) = ending { Some(status) } else { None };
        let (has_failed, offline) = (status.is_some_and(|status| !status.success()), &build.tool.defaults().offline);
        if has_failed && job.arguments.iter().any(|it| offline.contains(it)) && log.shows(&SIGNS.needs_network) {
            let arguments = job.arguments.iter().filter(|it| !offline.contains(it)).cloned().collect();
            return self.run(&Job { arguments, ..job.clone() });
        }
        if job.jvm_flags.is_some() && log.shows(&SIGNS.flags_clash) {
            return self.run(&Job { jvm_flags: None, ..job.clone() });
        }
        let fresh: Vec<_> = junit::find(build).into_iter().filter(is_fresh).collect();
        let mut results = junit::read(build.root, fresh.iter().map(|(file, _)| file));
        if build.tool == Tool::Gradle && status.is_some() && !has_failed {
            results.take_retries_as_flaky();
        }
        outcome.failures = results.failures();
        if job.jvm_flags.is_some() && outcome.failures.iter().any(|it| shows(&it.message, &SIGNS.flags_noticed)) {
            return self.run(&Job { jvm_flags: None, ..job.clone() });
        }
        match ending {
            Ending::Exited(status) => outcome.read_log(&log, status, job.build_changed),
            Ending::TimedOut => outcome.obstacles.push(job.budget.spent("the build was ended")),
            Ending::Cut => {}
        }
        Ok(Ran { is_whole: status.is_some() && !outcome.is_broken(), outcome, results, log })
    }

    /// The log comes back open, so it can be read whole although it is cut or cleared away.
    fn launch(
        &self,
        job: &Job<'_>,
        log: &Path,
        has_shown_enough: &mut dyn FnMut() -> bool,
    ) -> Result<(Ending, File), (Obstacle, String)> {
        let program = self.build.program();
        let missing = || (Obstacle::Launch, format!("there is no wrapper, and no {program} on PATH"));
        let mut command = self.build.launcher().ok_or_else(missing)?;
        command.args(&job.arguments).args(&job.unshown).envs(job.jvm_flags.iter().map(|it| (quick::VARIABLE, it)));
        let mut run = || {
            let (written, read) = (File::create(log)?, File::open(log)?);
            io::Result::Ok((process::run_logged(&mut command, written, job.budget.left(), has_shown_enough)?, read))
        };
        run().map_err(|cause| {
            let script = self.build.wrapper().and_then(|wrapper| fs::read(wrapper).ok()).unwrap_or_default();
            let has_crlf = script.split(|byte| *byte == b'\n').next().is_some_and(|first| first.ends_with(b"\r"));
            let cause = if has_crlf { "it has Windows line endings".to_owned() } else { cause.to_string() };
            (Obstacle::Launch, format!("{program}: {cause}"))
        })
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
    /// It ran to its end, and nothing but tests has failed.
    pub is_whole: bool,
}
