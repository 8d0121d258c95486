//! One checkout's book, memos and copies, under one lock.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use super::folder::{folder, key};
use super::{Book, Copies, Memo, record};
use crate::workspace::{Root, store};

const BOOK: &str = "book.json";
/// A line for each event. They share the version of the book.
const MEMOS: &str = "memos.jsonl";

const MOST_MEMO_BYTES: u64 = 2 << 20;

pub struct Journal {
    pub copies: Copies,
    dir: PathBuf,
    _lock: Option<File>,
}

impl Journal {
    pub(super) fn folder(root: &Root) -> io::Result<PathBuf> {
        Ok(folder(root)?.join("trees").join(key(&root.dir)))
    }

    /// Waits for whoever has it open.
    pub fn open(root: &Root) -> io::Result<Self> {
        let journal = Self::peek(root)?;
        // A dirty file may be one that only its owner can read.
        store::private_dir(&journal.dir.join("copies"))?;
        Ok(Self { _lock: Some(record::lock(&journal.dir.join("lock"))?), ..journal })
    }

    /// For reading alone. It leaves no trace.
    pub fn peek(root: &Root) -> io::Result<Self> {
        let dir = Self::folder(root)?;
        Ok(Self { copies: Copies::at(dir.join("copies")), dir, _lock: None })
    }

    pub fn is_new(&self) -> bool {
        !self.dir.join(BOOK).exists()
    }

    pub fn note(&self, memos: &[Memo]) -> io::Result<()> {
        // The newline comes first, so that a line torn by a kill spoils no other.
        let line = format!("\n{}", serde_json::to_string(&(SystemTime::now(), memos))?);
        File::options().create(true).append(true).open(self.dir.join(MEMOS))?.write_all(line.as_bytes())
    }

    /// Whether so many memos have piled up that a look must take them in.
    pub fn is_full(&self) -> bool {
        self.dir.join(MEMOS).metadata().is_ok_and(|memos| memos.len() > MOST_MEMO_BYTES)
    }

    /// Whether a memo may speak of the act `id`, or the book. Neither is parsed.
    pub fn mentions(&self, id: &str) -> bool {
        let holds =
            |name: &&str| memchr::memmem::find(&fs::read(self.dir.join(name)).unwrap_or_default(), id.as_bytes());
        [MEMOS, BOOK].iter().any(|name| holds(name).is_some())
    }

    /// A damaged book is an error once, and then starts anew.
    pub fn book(&self) -> io::Result<Book> {
        let file = self.dir.join(BOOK);
        record::read(&file).inspect_err(|cause| {
            if cause.kind() == io::ErrorKind::InvalidData {
                fs::remove_file(&file).ok();
            }
        })
    }

    /// Those that `book` has not taken in.
    pub fn memos(&self, book: &Book) -> Vec<Memo> {
        let looked = book.sight.as_ref().map(|sight| sight.taken).filter(|taken| *taken <= SystemTime::now());
        let mut all = Vec::new();
        for line in fs::read(self.dir.join(MEMOS)).unwrap_or_default().split(|byte| *byte == b'\n') {
            match serde_json::from_slice::<(SystemTime, Vec<Memo>)>(line) {
                Ok((at, memos)) if Some(at) > looked => all.extend(memos),
                _ => {}
            }
        }
        all
    }

    /// Stores a book that has taken all memos in. Only the copies that it needs, of files that `may_copy`, stay.
    pub fn save(&self, book: &mut Book, may_copy: impl Fn(&str) -> bool) -> io::Result<()> {
        book.trim();
        self.amend(book)?;
        fs::remove_file(self.dir.join(MEMOS)).ok();
        let versions = book.versions().filter(|(file, _)| may_copy(file));
        self.copies.keep_only(&versions.filter_map(|(_, version)| version.digest()).collect::<HashSet<_>>());
        Ok(())
    }

    /// Stores a change to the accounts, and leaves the memos for the next look.
    pub fn amend(&self, book: &Book) -> io::Result<()> {
        record::write(&self.dir.join(BOOK), book)
    }
}
