//! Flyway's versioned migrations: no two share a version, and one that may have been applied stays as it is.

use super::Scene;
use super::levelled::{self, Fault, Kind};
use crate::change::{Change, Content, Way};
use crate::policy::levels::Level;
use crate::report::{Refusal, Verdict};
use crate::workspace::{Root, branches, git, ignored, path, text};

static DUPLICATE: Kind =
    Kind::new("migration-duplicate", "Two migrations have one version.", |it| it.migration_duplicate);
static CHANGED: Kind =
    Kind::new("migration-changed", "A migration of the default branch changes.", |it| it.migration_changed);

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let (root, levels) = (&scene.project.root, &scene.project.policy_in_force().levels);
    let migrations: Vec<&Change> =
        scene.changes.iter().filter(|it| it.is_in_project() && is_versioned(&it.path)).collect();
    let mut faults = Vec::new();
    for change in &migrations {
        let text = change.after().text().ok().flatten().unwrap_or_default();
        let found = if change.existed {
            changed(root, change)
        } else {
            change.exists.then(|| duplicate(root, &change.path, &migrations)).flatten()
        };
        for fault in levelled::counted(found.into_iter().collect(), &change.path, text, levels) {
            // The person was asked about a write that was announced.
            let unasked = change.undoing(|origin| !matches!(origin.way, Way::Tool | Way::Command | Way::Formatter));
            match unasked.filter(|_| change.existed && !scene.is_proposed() && levels.migration_changed >= Level::Ask) {
                Some(undo) => {
                    let finding = fault.finding(&change.path, levels);
                    let reason = format!("{}:\n{finding}", scene.heading("changed a migration unasked"));
                    verdict.refuse(Refusal { undo: vec![undo], ..Refusal::of_findings(&[finding], reason) });
                }
                None => faults.push((*change, fault)),
            }
        }
    }
    levelled::report(scene, &faults, verdict);
}

pub fn is_versioned(file: &str) -> bool {
    version(file).is_some()
}

/// Flyway takes `1_0` and `01` for `1`.
fn version(file: &str) -> Option<Vec<&str>> {
    let (folder, name) = file.rsplit_once('/')?;
    let (stem, extension) = name.strip_prefix('V')?.rsplit_once('.')?;
    let is_named_place = ["migration", "flyway"].iter().any(|word| folder.to_lowercase().contains(word));
    let is_migration = match extension {
        "sql" | "SQL" => is_named_place || folder.contains("src/main/resources"),
        "java" | "kt" => is_named_place && folder.contains("src/main/"),
        _ => false,
    };
    let parts: Vec<&str> = stem.split("__").next()?.split(['.', '_']).collect();
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_output = path::with_parents(folder).any(ignored::is_output_folder);
    (is_migration && !is_output && parts.iter().all(is_number)).then(|| {
        let mut parts: Vec<&str> = parts.iter().map(|part| part.trim_start_matches('0')).collect();
        while parts.pop_if(|last| last.is_empty()).is_some() {}
        parts
    })
}

/// Flyway reads the folders below a location too. One named for a year or a release is taken as part of the same
/// location; `mysql` or `tenant` may be one of its own.
fn location(file: &str) -> &str {
    let groups = |folder: &str| {
        folder
            .rsplit('/')
            .next()
            .is_some_and(|name| name.trim_start_matches(['v', 'V']).starts_with(|it: char| it.is_ascii_digit()))
    };
    let folder = file.rsplit_once('/').unwrap_or_default().0;
    let mut top = folder;
    while let Some((parent, _)) = top.rsplit_once('/').filter(|_| groups(top)) {
        top = parent;
    }
    if top.ends_with("/db/migration") { top } else { folder }
}

/// `beside` are changes that are made with it.
pub fn duplicate(root: &Root, file: &str, beside: &[&Change]) -> Option<Fault> {
    let (own, place) = (version(file)?, location(file));
    let on_disk = walkdir::WalkDir::new(root.dir.join(place))
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter_map(|it| root.relative(it.path()));
    let stays = |other: &String| beside.iter().all(|change| change.path != *other || change.exists);
    let mut others = on_disk.filter(stays).chain(beside.iter().filter(|it| it.exists).map(|it| it.path.clone()));
    let twin =
        others.find(|other| other != file && location(other) == place && version(other).as_ref() == Some(&own))?;
    let name = path::relative(place.as_ref(), twin.as_ref()).unwrap_or(twin);
    let message = format!(
        "{name} has the same version, so Flyway will not start. Take the next free version; to rename a migration, use `git mv`."
    );
    Some(DUPLICATE.at(1, &name, message))
}

fn changed(root: &Root, change: &Change) -> Option<Fault> {
    let branch = branches::default_reference(&root.dir)?;
    let released = git::output(&root.dir, &["cat-file", "blob", &format!("{branch}:./{}", change.path)]).ok()?;
    // Flyway's checksum ignores line endings.
    let is_like = |text: &str, other: &str| text.lines().eq(other.lines());
    if let Content::Text(after) = change.after()
        && (is_like(after, &text::decode(&released))
            || change.before().text().is_ok_and(|it| it.is_some_and(|before| is_like(after, before))))
    {
        return None;
    }
    let message = format!(
        "This migration is on {branch}. Where it has been applied, Flyway will refuse to start once it is {}. Put the change in a new migration.",
        if change.exists { "changed" } else { "gone" }
    );
    Some(CHANGED.at(1, change.path.rsplit('/').next()?, message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;

    #[test]
    fn two_files_clash_only_with_one_version_in_one_location() {
        for (first, second, clashes) in [
            ("V1__a.sql", "V1__b.sql", true),
            ("V1_1__a.sql", "V01.1.0__b.sql", true),
            ("2025/V7__a.sql", "2026/V7__b.sql", true),
            ("V1__a.sql", "V10__b.sql", false),
            ("V1_1__a.sql", "V11__b.sql", false),
            ("mysql/V1__a.sql", "h2/V1__a.sql", false),
            ("V1__a.sql", "U1__a.sql", false),
            ("V1__a.sql", "V1__a.sql.conf", false),
            ("R__a.sql", "R__b.sql", false),
        ] {
            let [first, second] = [first, second].map(|name| format!("src/main/resources/db/migration/{name}"));
            let trial = Trial::new("", "").change(&first, None, Some("")).change(&second, None, Some(""));
            assert_eq!(trial.refusal(check, Action::Write).contains("same version"), clashes, "{second}");
        }
    }
}
