//! Which branch is a repository's default one.

use std::path::Path;

use super::git;

/// Taken as default branches whatever the remote says.
const USUAL: [&str; 2] = ["main", "master"];

fn ask(dir: &Path, args: &[&str]) -> Option<String> {
    git::output(dir, args).map(|out| String::from_utf8_lossy(&out).trim().to_owned()).ok()
}

/// As the remote has it, such as `origin/main`, or else the local one.
pub fn default_reference(dir: &Path) -> Option<String> {
    let remote = USUAL.map(|name| format!("refs/remotes/origin/{name}"));
    let local = USUAL.map(|name| format!("refs/heads/{name}"));
    let wanted: Vec<&str> =
        ["refs/remotes/origin/HEAD"].into_iter().chain(remote.iter().chain(&local).map(String::as_str)).collect();
    let format = "--format=%(refname) %(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)";
    let listed = ask(dir, &[&["for-each-ref", format], &wanted[..]].concat())?;
    let find = |name: &&str| listed.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    wanted.iter().find_map(find).map(str::to_owned)
}

/// Whether a push to `branches`, or of the current one if none is named, surely leaves the default branch alone.
pub fn spare_default(dir: &Path, branches: &[String]) -> bool {
    let remote_heads =
        ask(dir, &["for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD"]).unwrap_or_default();
    let is_default = |branch: &str| {
        let branch = branch.trim_start_matches("refs/").trim_start_matches("heads/");
        branch.contains('*') || USUAL.contains(&branch) || remote_heads.lines().any(|head| head == branch)
    };
    let spares_current = || {
        // With push.default=upstream, the branch goes to one of another name.
        let pushed_to = ask(dir, &["rev-parse", "--abbrev-ref", "@{push}"]);
        ask(dir, &["symbolic-ref", "--short", "HEAD"]).is_some_and(|branch| !is_default(&branch))
            && pushed_to.is_none_or(|name| name.split_once('/').is_none_or(|(_, branch)| !is_default(branch)))
    };
    let spares =
        |branch: &String| if matches!(branch.as_str(), "HEAD" | "@") { spares_current() } else { !is_default(branch) };
    if branches.is_empty() { spares_current() } else { branches.iter().all(spares) }
}
