//! Files as text.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::time::Instant;

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// The largest file that is read whole.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Honours and drops a BOM. Bytes that are not UTF-8 become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    Ok(read_bytes(path)?.map(|bytes| decode(&bytes).into_owned()))
}

/// `None` also for a folder, and for a pipe or device, whose reading might never end.
pub fn read_bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match path.metadata() {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
        Ok(file) if !file.is_file() => Ok(None),
        Ok(file) if file.len() > MAX_FILE_BYTES => {
            let limit = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            Err(io::Error::new(io::ErrorKind::FileTooLarge, limit))
        }
        Ok(_) => std::fs::read(path).map(Some),
    }
}

/// As [`read_bytes`], but a symlink holds where it leads, as it does for git.
pub fn read_entry(path: &Path) -> io::Result<Option<Vec<u8>>> {
    path.read_link().map_or_else(|_| read_bytes(path), |to| Ok(Some(to.into_os_string().into_encoded_bytes())))
}

/// Whether what is appended to the file starts a line of its own.
pub fn ends_a_line(file: &mut std::fs::File) -> io::Result<bool> {
    use std::io::{Read, Seek, SeekFrom};
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    Ok(last == [b'\n'])
}

/// How to get from the lines `old` to the lines `new`. The library's own entry points would compile each of its
/// algorithms for each type of line.
pub fn diff(old: &[&[u8]], new: &[&[u8]], deadline: Option<Instant>) -> Vec<DiffOp> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline(&mut steps, old, 0..old.len(), new, 0..new.len(), deadline);
    steps.into_inner().into_inner().into_ops()
}
