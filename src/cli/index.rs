//! `index`

use anyhow::Result;

use super::{Exit, output, targets};
use crate::project::index;
use crate::report::words;

pub fn run() -> Result<Exit> {
    let sources = index::load(&targets::here()?.root)?.files().len();
    output::line(&format!("The index holds {}.", words::count(sources, "file")));
    Ok(Exit::Fine)
}
