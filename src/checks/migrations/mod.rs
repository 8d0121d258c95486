//! Flyway's versioned migrations: no two share a version, and one that may have been applied stays as it is.

use super::Scene;
use super::levelled::{self, Fault, Kind};
use crate::build;
use crate::change::{Change, Content, Way};
use crate::policy::levels::Level;
use crate::project::Project;
use crate::report::{Refusal, Verdict};
use crate::source::spring;
use crate::workspace::{branches, git, ignored, path, text};

static DUPLICATE: Kind =
    Kind::new("migration-duplicate", "Two migrations have one version.", |it| it.migration_duplicate);
static CHANGED: Kind =
    Kind::new("migration-changed", "A migration of the default branch changes.", |it| it.migration_changed);

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let levels = &scene.project.policy_in_force().levels;
    let migrations: Vec<&Change> =
        scene.changes.iter().filter(|it| it.is_in_project() && is_versioned(&it.path)).collect();
    let mut faults = Vec::new();
    for change in &migrations {
        let text = change.after().text().ok().flatten().unwrap_or_default();
        let found = changed(scene.project, change, &migrations).or_else(|| {
            (change.exists && !change.existed).then(|| duplicate(scene.project, &change.path, &migrations)).flatten()
        });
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

fn is_flyways_place(path: &str) -> bool {
    ["db/migration", "flyway"].iter().any(|word| path.to_lowercase().contains(word))
}

/// Other tools, and people, name their scripts in the same way.
fn is_read_by_flyway(project: &Project, file: &str) -> bool {
    is_flyways_place(file) || build::declares_dependency(project, &["flyway"])
}

/// Flyway takes `1_0` and `01` for `1`.
fn version(file: &str) -> Option<Vec<&str>> {
    let (folder, name) = file.rsplit_once('/')?;
    let (stem, extension) = name.strip_prefix('V')?.rsplit_once('.')?;
    let is_migration = match extension {
        "sql" | "SQL" => is_flyways_place(folder) || folder.contains("src/main/resources"),
        "java" | "kt" => (is_flyways_place(folder) || folder.contains("migration")) && folder.contains("src/main/"),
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

fn are_twins(file: &str, other: &str) -> bool {
    file != other && location(file) == location(other) && version(file) == version(other)
}

/// Then `5.7` and `8.0` may be alternatives.
fn names_locations(project: &Project) -> bool {
    let sets_them = |file: &String| {
        let text = text::read(&project.root.dir.join(file)).ok().flatten().unwrap_or_default();
        let mut properties = spring::parse(file, &text).into_iter().flatten().flat_map(|it| it.properties);
        properties.any(|it| it.list_name().ends_with("flyway.locations"))
    };
    project.files("", spring::is_configuration).is_ok_and(|all| all.iter().any(sets_them))
}

/// `beside` are changes that are made with it.
pub fn duplicate(project: &Project, file: &str, beside: &[&Change]) -> Option<Fault> {
    let (root, place) = (&project.root, location(file));
    // A rename adds no version.
    if !is_versioned(file) || beside.iter().any(|it| !it.exists && are_twins(file, &it.path)) {
        return None;
    }
    let on_disk = walkdir::WalkDir::new(root.dir.join(place))
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter_map(|it| root.relative(it.path()));
    let stays = |other: &String| beside.iter().all(|change| change.path != *other || change.exists);
    let mut others = on_disk.filter(stays).chain(beside.iter().filter(|it| it.exists).map(|it| it.path.clone()));
    let folder = |file: &str| file.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let is_together = |other: &str| folder(other) == folder(file) || !names_locations(project);
    let twin = others.find(|other| are_twins(file, other) && is_together(other))?;
    is_read_by_flyway(project, file).then_some(())?;
    let name = path::relative(place.as_ref(), twin.as_ref()).unwrap_or(twin);
    let message = format!(
        "{name} has the same version, so Flyway will not start. Take the next free version; to rename a migration, use `git mv`."
    );
    Some(DUPLICATE.at(1, &name, message))
}

fn changed(project: &Project, change: &Change, beside: &[&Change]) -> Option<Fault> {
    let (root, name) = (&project.root, change.path.rsplit('/').next()?);
    let is_moved = |it: &&Change| it.exists && are_twins(&change.path, &it.path) && it.path.ends_with(name);
    if !change.exists && beside.iter().any(is_moved) {
        return None;
    }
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
    is_read_by_flyway(project, &change.path).then(|| CHANGED.at(1, name, message))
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
