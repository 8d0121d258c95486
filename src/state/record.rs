//! A piece of state in a JSON file of its own: read without a lock, changed under one, and versioned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::workspace::{store, text};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    state: T,
}

/// What is stored at `file`; the default if nothing is. Damage is an error of kind `InvalidData`.
pub fn read<T: DeserializeOwned + Default>(file: &Path) -> io::Result<T> {
    let Some(bytes) = text::read_bytes(file)? else { return Ok(T::default()) };
    let cause = match serde_json::from_slice::<Envelope<T>>(&bytes) {
        Ok(Envelope { version: VERSION, state }) => return Ok(state),
        Ok(_) => "another version of archhook wrote it".to_owned(),
        Err(cause) => cause.to_string(),
    };
    Err(io::Error::new(io::ErrorKind::InvalidData, format!("the state in {} is damaged: {cause}", file.display())))
}

/// Replaces what is stored, for state with a single writer.
pub fn write<T: Serialize>(file: &Path, state: &T) -> io::Result<()> {
    store::write(file, &serde_json::to_vec(&Envelope { version: VERSION, state })?)
}

/// Applies `change` under the file's lock. Damaged state is replaced by the default, so that it
/// fails only once: that one time, the change is stored and the damage is returned.
pub fn update<T, R>(file: &Path, change: impl FnOnce(&mut T) -> R) -> io::Result<R>
where
    T: Serialize + DeserializeOwned + Default,
{
    let _lock = lock(&file.with_extension("lock"))?;
    let (mut state, damage) = match read(file) {
        Ok(state) => (state, None),
        Err(damage) if damage.kind() == io::ErrorKind::InvalidData => (T::default(), Some(damage)),
        Err(cause) => return Err(cause),
    };
    let result = change(&mut state);
    write(file, &state)?;
    damage.map_or(Ok(result), Err)
}

/// Waits for the lock, which lasts until the file is dropped or the process dies.
pub fn lock(file: &Path) -> io::Result<File> {
    let open = || File::options().create(true).truncate(false).write(true).open(file);
    let handle = open().or_else(|_| fs::create_dir_all(file.parent().unwrap_or(file)).and_then(|()| open()))?;
    handle.lock()?;
    Ok(handle)
}

/// `id`, which comes from outside, as one harmless file name.
pub fn file_name(id: &str) -> PathBuf {
    let is_plain =
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain { id.into() } else { format!("_{}", &store::digest(id.as_bytes())[..32]).into() }
}
