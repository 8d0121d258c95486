//! All that is kept from one event to the next. `docs/policy.md` lists each file with its bound.

pub mod approvals;
mod blocks;
mod book;
mod copies;
mod folder;
pub mod index;
mod journal;
pub mod last_good;
pub mod log;
pub mod pause;
mod phases;
pub mod record;
pub mod restored;
mod session;
mod snapshot;
mod trail;
pub mod version1;
mod writers;

pub use blocks::{MOST_BLOCKS, Round};
pub use book::{Account, Act, Book, Listing, Mark, Memo, Origin, Progress, Reach, Sight, Step, Stray, Way};
pub use copies::{Copies, Room};
pub use folder::{folder, prune};
pub use journal::Journal;
pub use phases::Phases;
pub use session::Session;
pub use snapshot::{Blob, FileType, Revision, Snapshot, stamp, written};
pub use trail::Trail;
pub use writers::Writers;
