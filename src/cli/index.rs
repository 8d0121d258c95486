//! `index`

use anyhow::Result;

use super::{Exit, output, targets};
use crate::project::index;
use crate::report::words;
use crate::state;
use crate::workspace::store;

pub fn run() -> Result<Exit> {
    let root = targets::here()?.root;
    store::private_dir(&state::folder(&root)?)?;
    let sources = index::load(&root)?.files().len();
    output::line(&format!("The index holds {}.", words::count(sources, "file")));
    Ok(Exit::Fine)
}
