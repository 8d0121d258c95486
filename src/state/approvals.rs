//! Settings that `init` or `uninstall` is about to write, so that a running session may load them.

use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::folder::{folder, key};
use super::record;
use crate::workspace::{Root, store};

#[derive(Serialize, Deserialize)]
struct Approval {
    content: Approved,
    at: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Approved {
    digest: String,
}

/// Empty content stands for the file's removal.
pub fn approve_settings(root: &Root, file: &str, content: &[u8]) -> io::Result<()> {
    let content = Approved { digest: store::digest(content) };
    record::write(&place(root, file)?, &Approval { content, at: SystemTime::now() })
}

pub fn approved_since(root: &Root, file: &str, content: &[u8], since: SystemTime) -> io::Result<bool> {
    let approval: Option<Approval> = record::read(&place(root, file)?)?;
    Ok(approval.is_some_and(|approval| approval.at >= since && approval.content.digest == store::digest(content)))
}

fn place(root: &Root, file: &str) -> io::Result<PathBuf> {
    Ok(folder(root)?.join("approved").join(key(&root.dir.join(file))))
}
