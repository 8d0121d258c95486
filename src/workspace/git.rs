//! Runs `git`, without ever taking its index lock.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Root, path, process, text};

/// Under the 30 s that the client gives a prompt's hooks.
const TIME_LIMIT: Duration = Duration::from_secs(25);

/// Set when git itself runs us, as in a pre-commit hook. They would point at the wrong checkout.
const INHERITED: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// What a successful `git` printed.
pub fn output(dir: &Path, args: &[&str]) -> Result<Vec<u8>> {
    output_with_input(dir, args, &[])
}

pub fn output_with_input(dir: &Path, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let done = run(dir, args, input)?;
    if !done.status.success() {
        let cause = String::from_utf8_lossy(&done.stderr);
        bail!("git {} failed: {}", args.first().unwrap_or(&""), cause.lines().next().unwrap_or("no reason given"));
    }
    Ok(done.stdout)
}

/// For commands whose exit code is the answer.
pub fn run(dir: &Path, args: &[&str], input: &[u8]) -> Result<std::process::Output> {
    let mut command = Command::new("git");
    command.arg("-C").arg(dir).args(args).env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C");
    for name in INHERITED {
        command.env_remove(name);
    }
    process::capture(&mut command, input, TIME_LIMIT).context("git could not be run")
}

/// The fields of output made with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = String> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(|f| String::from_utf8_lossy(f).into_owned())
}

/// One entry of a diff made with `--raw -z --no-renames`. Each pair has the old, then the new.
pub struct RawChange {
    pub file: String,
    pub modes: [String; 2],
    pub ids: [String; 2],
    pub is_in_conflict: bool,
}

pub fn raw_changes(output: &[u8]) -> Vec<RawChange> {
    let change = |[header, file]: &[String; 2]| {
        let parts: Vec<String> = header.trim_start_matches(':').split(' ').map(str::to_owned).collect();
        let [old_mode, new_mode, old, new, status] = <[String; 5]>::try_from(parts).ok()?;
        Some(RawChange {
            file: file.clone(),
            modes: [old_mode, new_mode],
            ids: [old, new],
            is_in_conflict: status == "U",
        })
    };
    fields(output).collect::<Vec<_>>().as_chunks().0.iter().filter_map(change).collect()
}

/// Git takes a bare number for a stash only in `git stash` itself.
pub fn stash_name(word: &str) -> String {
    if word.parse::<u32>().is_ok() { format!("stash@{{{word}}}") } else { word.to_owned() }
}

/// The id that git would give each of the regular files among `files`, after its own line-ending rules.
pub fn blob_ids<'a>(root: &Root, files: impl Iterator<Item = &'a str>) -> Result<BTreeMap<String, String>> {
    let is_regular = |file: &&str| root.dir.join(file).symlink_metadata().is_ok_and(|found| found.is_file());
    let files: Vec<&str> = files.filter(is_regular).collect();
    let Some(checkout) = root.checkout.as_ref().filter(|_| !files.is_empty()) else { return Ok(BTreeMap::new()) };
    let prefix = root.prefix();
    let quote = |file: &&str| {
        format!("\"{}\"\n", path::join(&prefix, file).replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
    };
    let list: String = files.iter().map(quote).collect();
    let ids = output_with_input(&checkout.top, &["hash-object", "--stdin-paths"], list.as_bytes())?;
    Ok(files.into_iter().map(str::to_owned).zip(String::from_utf8_lossy(&ids).lines().map(str::to_owned)).collect())
}

/// The content of each blob, by id, as git stores it. One that is missing is left out.
pub fn blobs<'a>(dir: &Path, ids: impl Iterator<Item = &'a str>) -> Result<HashMap<String, Vec<u8>>> {
    let list: String = ids.map(|id| format!("{id}\n")).collect();
    let output = output_with_input(dir, &["cat-file", "--batch"], list.as_bytes())?;
    let (mut found, mut rest) = (HashMap::new(), &output[..]);
    while let Some(end) = memchr::memchr(b'\n', rest) {
        let header = String::from_utf8_lossy(&rest[..end]);
        rest = &rest[end + 1..];
        if let [id, _, size] = header.split(' ').collect::<Vec<_>>()[..] {
            let (content, after) = rest.split_at_checked(size.parse()?).context("git cat-file was cut short")?;
            found.insert(id.to_owned(), content.to_vec());
            rest = after.get(1..).unwrap_or_default();
        }
    }
    Ok(found)
}

/// The values of `key` in any section of one configuration file, for where a process would cost too much.
pub fn config_values(config: &Path, key: &str) -> Vec<String> {
    let config = text::read(config).ok().flatten().unwrap_or_default();
    let settings = config.lines().filter_map(|line| line.split_once('='));
    let wanted = settings.filter(|(name, _)| name.trim().eq_ignore_ascii_case(key));
    wanted.map(|(_, value)| value.trim().trim_matches('"').to_owned()).collect()
}

/// `None` on a detached head. It starts no process, unless the references are in a reftable.
pub fn branch(root: &Root) -> Option<String> {
    let head = text::read(&root.checkout.as_ref()?.git_dir.join("HEAD")).ok()??;
    match head.trim().strip_prefix("ref: refs/heads/")? {
        ".invalid" => Some(text::decode(&output(&root.dir, &["symbolic-ref", "--short", "HEAD"]).ok()?).trim().into()),
        name => Some(name.to_owned()),
    }
}

/// Whether git may run a program of the project's own, such as a formatter before each commit.
pub fn has_hooks(root: &Root) -> bool {
    let Some(checkout) = &root.checkout else { return false };
    let mut hooks = std::fs::read_dir(checkout.common_dir.join("hooks")).into_iter().flatten().flatten();
    let configs = [Some(checkout.common_dir.join("config")), std::env::home_dir().map(|home| home.join(".gitconfig"))];
    hooks.any(|hook| hook.path().extension().is_none())
        || configs.iter().flatten().any(|config| !config_values(config, "hookspath").is_empty())
}
