//! Opens, reports and closes the runs of one session.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use super::journal::{self, Entry, Note, Opening};
use super::meter::Meter;
use super::run::Run;
use super::{Trail, plans, prices, report, rows};
use crate::state::record;
use crate::workspace::{process, store, text};

const STATE_DIR: &str = ".state";
const JOURNAL: &str = "journal";
/// For a run whose client cannot be seen to be gone.
const ABANDONED_AFTER_MS: u64 = 12 * 3_600_000;

pub struct Recorder<'a> {
    trail: &'a Trail,
    journal: PathBuf,
}

impl Trail {
    pub fn recorder(&self, session_id: &str) -> Recorder<'_> {
        let journal = self.dir.join(STATE_DIR).join(record::file_name(session_id)).with_extension(JOURNAL);
        Recorder { trail: self, journal }
    }

    /// Writes the reports of runs that a crash may have cut off, and closes those that it surely did.
    pub fn recover(&self) -> io::Result<()> {
        let files = fs::read_dir(self.dir.join(STATE_DIR)).into_iter().flatten().flatten().map(|file| file.path());
        for journal in files.filter(|file| file.extension().is_some_and(|extension| extension == JOURNAL)) {
            let recorder = Recorder { trail: self, journal };
            if is_abandoned(&journal::read(&recorder.journal)?) {
                recorder.end_session()?;
            } else {
                recorder.report()?;
            }
        }
        Ok(())
    }

    fn lock(&self) -> io::Result<File> {
        let lock = record::lock(&self.dir.join(STATE_DIR).join("lock"))?;
        let ignore = self.dir.join(STATE_DIR).join(".gitignore");
        if !ignore.exists() {
            fs::write(ignore, "*\n")?;
        }
        Ok(lock)
    }
}

fn is_abandoned(entries: &[Entry]) -> bool {
    match entries {
        // A shell that ran the hook is gone at once, but is never the same one twice.
        [.., earlier, last] if earlier.parent == last.parent && last.parent.is_some_and(process::is_gone) => true,
        [.., last] => journal::now().saturating_sub(last.t) > ABANDONED_AFTER_MS,
        [] => false,
    }
}

impl Recorder<'_> {
    pub fn is_open(&self) -> bool {
        self.journal.exists()
    }

    pub fn opening(&self) -> io::Result<Option<Opening>> {
        match journal::first(&self.journal)? {
            Some(Entry { note: Note::Opened(opening), .. }) => Ok(Some(opening)),
            _ => Ok(None),
        }
    }

    /// Does nothing outside a run.
    pub fn note(&self, entry: &Entry) -> io::Result<()> {
        journal::append(&self.journal, entry, false)
    }

    /// Ends the open run unless `stays` says otherwise, and then starts the run that `next` gives.
    pub fn turn_over(&self, stays: impl Fn(&Opening) -> bool, next: impl FnOnce() -> Option<Entry>) -> io::Result<()> {
        let _lock = self.trail.lock()?;
        if self.opening()?.is_some_and(|opening| stays(&opening)) {
            return Ok(());
        }
        self.write(true)?;
        next().map_or(Ok(()), |entry| journal::append(&self.journal, &entry, true))
    }

    pub fn report(&self) -> io::Result<()> {
        let _lock = self.trail.lock()?;
        self.write(false)
    }

    pub fn end_session(&self) -> io::Result<()> {
        if self.is_open() {
            self.turn_over(|_| false, || None)?;
        }
        fs::remove_file(self.meter_file()).ok();
        Ok(())
    }

    fn meter_file(&self) -> PathBuf {
        self.journal.with_extension("meter")
    }

    fn write(&self, closes: bool) -> io::Result<()> {
        let entries = journal::read(&self.journal)?;
        // The transcripts still hold all that a damaged meter did.
        let mut meter: Meter = record::read(&self.meter_file()).unwrap_or_default();
        if let Some(run) = Run::of(&entries, &mut meter) {
            let trail = self.trail;
            let name = self.report_name(&run)?;
            let (prices, windows) = (trail.setting(prices::FILE).unwrap_or_default(), plans::read(trail));
            store::write(
                &trail.dir.join(&name),
                report::render(&run, &prices, &windows.unwrap_or_default()).as_bytes(),
            )?;
            if closes {
                trail.append(rows::NODES, &rows::of_steps(&run, &name))?;
                trail.append(rows::HISTORY, &[rows::of_run(&run, &name)])?;
                meter.reset();
            }
            record::write(&self.meter_file(), &meter)?;
        }
        if closes && self.is_open() { fs::remove_file(&self.journal) } else { Ok(()) }
    }

    fn report_name(&self, run: &Run) -> io::Result<String> {
        let stem = report::file_stem(run);
        let (mut name, mut number) = (format!("{stem}.md"), 1);
        while text::read(&self.trail.dir.join(&name))?.is_some_and(|other| !other.contains(&report::mark(run))) {
            number += 1;
            name = format!("{stem}-{number}.md");
        }
        Ok(name)
    }
}
