//! Where builds keep their logs and records, and how much room those get: under 16 MB for a repository.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::workspace::store;

const ROOM_FOR_LOGS: u64 = 8 << 20;
const ROOM_FOR_RECORDS: u64 = 6 << 20;
pub const LARGEST_RECORD: usize = 2 << 20;
/// What is kept of either end of a long log.
const LOG_END: u64 = 1 << 20;
const KEPT_LOGS: usize = 10;

/// A verdict that is given again still names its own log, so the last few are kept.
pub fn new_log(dir: &Path, job: &str) -> PathBuf {
    let number = |entry: fs::DirEntry| {
        entry.file_name().to_str()?.strip_prefix(job)?.strip_prefix('-')?.strip_suffix(".log")?.parse().ok()
    };
    let log = |number: u64| dir.join(format!("{job}-{number}.log"));
    let mut numbers: Vec<u64> = fs::read_dir(dir).into_iter().flatten().flatten().filter_map(number).collect();
    numbers.sort_unstable();
    for old in numbers.iter().rev().skip(KEPT_LOGS - 1) {
        fs::remove_file(log(*old)).ok();
    }
    log(numbers.last().map_or(1, |last| last.saturating_add(1)))
}

/// Cuts a long log to its start and its end.
pub fn shorten(log: &Path) -> io::Result<()> {
    let mut file = File::open(log)?;
    let length = file.metadata()?.len();
    if length <= 2 * LOG_END {
        return Ok(());
    }
    let mut kept = Vec::new();
    (&file).take(LOG_END).read_to_end(&mut kept)?;
    kept.extend(format!("\n[archhook left out {} bytes here]\n", length - 2 * LOG_END).bytes());
    file.seek(SeekFrom::Start(length - LOG_END))?;
    file.take(LOG_END).read_to_end(&mut kept)?;
    store::write(log, &kept)
}

/// Removes the oldest files of all `builds` that do not fit. Logs have their own room, so they push no ledger out.
pub fn make_room(builds: &Path) {
    let mut files = Vec::new();
    // The locks lie above the builds' folders.
    for entry in walkdir::WalkDir::new(builds).min_depth(2).into_iter().flatten() {
        if let Some(found) = entry.metadata().ok().filter(|found| found.is_file()) {
            files.push((Reverse(found.modified().ok()), found.len(), entry.into_path()));
        }
    }
    files.sort();
    let (mut for_logs, mut for_records) = (ROOM_FOR_LOGS, ROOM_FOR_RECORDS);
    for (_, length, file) in files {
        let room = if file.extension().is_some_and(|it| it == "log") { &mut for_logs } else { &mut for_records };
        match room.checked_sub(length) {
            Some(rest) => *room = rest,
            None => drop(fs::remove_file(file)),
        }
    }
}
