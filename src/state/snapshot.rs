//! One file's content at one moment.

use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Copies, Room};
use crate::workspace::{store, text};

/// A file of this size is read even where no copy is made. A larger one is then told apart by its size and time.
const ALWAYS_READ_BYTES: u64 = 1 << 20;

/// A file may change again within one tick of the file system's clock and keep its stamp.
const COARSEST_TICK: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Revision {
    Nothing,
    Git(Blob),
    #[serde(rename = "copy")]
    Seen(Snapshot),
}

/// A file in a commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub id: String,
    pub kind: FileType,
    /// The root-relative folder of the submodule that holds it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub repo: String,
}

/// A file on the disk. Its content can be had again only if it is among the [`Copies`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub digest: String,
    pub kind: FileType,
    /// While this stays the same, the file need not be read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stamp: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileType {
    File,
    Executable,
    /// Its content is where it leads.
    Link,
    /// Too large, or not readable.
    Unread,
}

impl Revision {
    /// What is at `path` now, with a copy if there is `room`. `known` spares reading a file that has not changed.
    pub fn of_file(path: &Path, known: Option<&Self>, copies: &Copies, room: Room) -> Self {
        let Some(metadata) = path.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink()) else {
            return Self::Nothing;
        };
        let stamp = stamp(&metadata);
        if let Some(Self::Seen(known)) = known
            && known.stamp.as_ref() == Some(&stamp)
        {
            return Self::Seen(known.clone());
        }
        let was_read = matches!(known, Some(Self::Seen(known)) if known.kind != FileType::Unread);
        let is_read = metadata.len() <= ALWAYS_READ_BYTES || was_read || copies.fits(metadata.len(), room);
        let snapshot = match is_read.then(|| text::read_entry(path).ok().flatten()).flatten() {
            Some(content) => copies.keep(&content, room).of_type(file_type(&metadata)),
            None => Snapshot::unread(&format!("{} {:?}", metadata.len(), metadata.modified().ok())),
        };
        let is_settled = written(&metadata) + COARSEST_TICK < SystemTime::now();
        Self::Seen(Snapshot { stamp: is_settled.then_some(stamp), ..snapshot })
    }

    pub fn of_blob(blob: Option<&Blob>) -> Self {
        blob.cloned().map_or(Self::Nothing, Self::Git)
    }

    /// A file that was there, and of which no more is known.
    pub fn unknown() -> Self {
        Self::Seen(Snapshot::unread(""))
    }

    pub fn exists(&self) -> bool {
        !matches!(self, Self::Nothing)
    }

    pub fn digest(&self) -> Option<&str> {
        if let Self::Seen(snapshot) = self { Some(&snapshot.digest) } else { None }
    }

    /// False also where only their content could tell.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => true,
            (Self::Git(own), Self::Git(other)) => own.id == other.id,
            (Self::Seen(own), Self::Seen(other)) => own.digest == other.digest,
            _ => false,
        }
    }

    pub fn file_type(&self) -> Option<FileType> {
        match self {
            Self::Nothing => None,
            Self::Git(Blob { kind, .. }) | Self::Seen(Snapshot { kind, .. }) => Some(*kind),
        }
    }
}

impl Snapshot {
    pub fn with_digest(digest: &str) -> Self {
        Self { digest: digest.to_owned(), kind: FileType::File, stamp: None }
    }

    pub fn of_type(self, kind: FileType) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn of(content: &[u8]) -> Self {
        Self::with_digest(&store::digest(content))
    }

    fn unread(description: &str) -> Self {
        Self::of(format!("unread {description}").as_bytes()).of_type(FileType::Unread)
    }
}

impl Blob {
    /// `None` for the modes of an absent file and of a submodule.
    pub fn new(repo: &str, mode: &str, id: &str) -> Option<Self> {
        let kind = match mode {
            "100644" => FileType::File,
            "100755" => FileType::Executable,
            "120000" => FileType::Link,
            _ => return None,
        };
        Some(Self { id: id.to_owned(), kind, repo: repo.to_owned() })
    }
}

/// Changes whenever the file does.
#[cfg(unix)]
pub fn stamp(file: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{} {} {}.{}", file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

#[cfg(windows)]
pub fn stamp(file: &Metadata) -> String {
    format!("{} {:?}", file.len(), file.modified().ok())
}

/// When the file was last written or renamed. Unlike its modification time, no program can set this back.
pub fn written(file: &Metadata) -> SystemTime {
    #[cfg(unix)]
    let (seconds, nanoseconds) = {
        use std::os::unix::fs::MetadataExt;
        (file.ctime().unsigned_abs(), file.ctime_nsec().unsigned_abs())
    };
    #[cfg(windows)]
    let (seconds, nanoseconds) = {
        let time = file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        time.map_or((0, 0), |time| (time.as_secs(), time.subsec_nanos().into()))
    };
    // A file system that counts whole seconds rounds down.
    let rest = if nanoseconds == 0 { COARSEST_TICK } else { Duration::from_nanos(nanoseconds) };
    SystemTime::UNIX_EPOCH + Duration::from_secs(seconds) + rest
}

fn file_type(file: &Metadata) -> FileType {
    #[cfg(unix)]
    if file.is_file() && std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0 {
        return FileType::Executable;
    }
    if file.is_symlink() { FileType::Link } else { FileType::File }
}

impl FileType {
    /// Makes a file of this kind at `path`, where no link stands.
    #[cfg_attr(windows, expect(clippy::unused_self, reason = "git for Windows makes plain files of all kinds"))]
    pub fn create(self, path: &Path, content: &[u8]) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::ffi::OsStrExt;
            use std::os::unix::fs::PermissionsExt;
            if self == Self::Link {
                std::fs::remove_file(path).or_else(|_| std::fs::create_dir_all(path.parent().unwrap_or(path)))?;
                return std::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(content), path);
            }
            store::write(path, content)?;
            let mode = path.metadata()?.permissions().mode();
            let mode = if self == Self::Executable { mode | (mode & 0o444) >> 2 } else { mode & !0o111 };
            std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode))
        }
        #[cfg(windows)]
        store::write(path, content)
    }
}
