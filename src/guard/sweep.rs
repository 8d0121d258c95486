//! Judges what a turn left in the tree, however it got there.

use std::time::SystemTime;

use anyhow::Result;
use serde_json::Value;

use super::spec::{self, InUseCase, Steps};
use super::{Territory, checklist, place, protected};
use crate::policy::Policy;
use crate::policy::guard::Guard;
use crate::project::{Project, scan};
use crate::report::{Finding, Refusal};
use crate::turn::{self, Change, ChangeSet};
use crate::workspace::{AUDIT_DIR, GUARD_FILES, LOCAL_SETTINGS_FILE, glob, path, text};

/// The settings that bear on hooks. The client itself writes the others, such as a granted permission.
const HOOK_SETTINGS: &[&str] = &["hooks", "disableAllHooks", "env"];

pub struct Sweep<'a> {
    pub project: &'a Project,
    pub set: &'a ChangeSet,
    /// When the baseline was taken.
    pub since: SystemTime,
}

pub struct Found<'a> {
    /// Who may have made the changes. `None` is a writer that was free.
    pub writers: Vec<Option<Territory>>,
    pub strays: Vec<&'a Change>,
    pub guard_files: Vec<&'a Change>,
    pub specs: Vec<BrokenSpec<'a>>,
    pub imports: Vec<Finding>,
}

pub struct BrokenSpec<'a> {
    /// `None` for an approval that lacks its checklist, which is to be corrected and not undone.
    frozen: Option<&'a Change>,
    pub refusal: Refusal,
}

impl Found<'_> {
    /// With no shell run and no phase open, a change that no tool made is the person's.
    pub fn suspects_agent(&self) -> bool {
        !self.writers.is_empty()
    }

    pub fn to_undo(&self) -> Vec<&Change> {
        let guard_files = self.guard_files.iter().copied().filter(|_| self.suspects_agent());
        let frozen = self.specs.iter().filter_map(|broken| broken.frozen);
        let mut all: Vec<_> = self.strays.iter().copied().chain(guard_files).chain(frozen).collect();
        all.sort_by_key(|change| &change.path);
        all.dedup_by_key(|change| &change.path);
        all
    }
}

impl<'a> Sweep<'a> {
    /// `bystanders` may have written too, and are asked for only when something looks stray.
    pub fn run(
        &self,
        writers: Vec<Option<Territory>>,
        bystanders: impl FnOnce() -> Vec<Option<Territory>>,
    ) -> Result<Found<'a>> {
        let (guard_files, imports) = (self.guard_files()?, self.imports()?);
        let mut found = Found { writers: Vec::new(), strays: Vec::new(), guard_files, specs: Vec::new(), imports };
        writers
            .into_iter()
            .for_each(|writer| found.writers.extend((!found.writers.contains(&writer)).then_some(writer)));
        let Ok(policy) = self.project.policy() else { return Ok(found) };
        found.specs = self.specs(policy)?;
        if found.suspects_agent() {
            found.strays = self.strays(&found.writers, policy)?;
        }
        if !found.strays.is_empty() {
            let bystanders = bystanders();
            found.strays.retain(|change| !may_write(&bystanders, &change.path));
        }
        Ok(found)
    }

    /// The changes that no guard passed and that none of `writers` may make.
    fn strays(&self, writers: &[Option<Territory>], policy: &Policy) -> Result<Vec<&'a Change>> {
        let mut strays = Vec::new();
        for change in &self.set.changes {
            let file = change.path.as_str();
            let is_fine = may_write(writers, file) || GUARD_FILES.contains(&file) || is_exempt(file, policy);
            if !(is_fine || self.is_admitted(change)? || place::is_no_ones(&self.project.root, file)) {
                strays.push(change);
            }
        }
        Ok(strays)
    }

    fn imports(&self) -> Result<Vec<Finding>> {
        let Ok(rules) = self.project.rules() else { return Ok(Vec::new()) };
        let mut findings = Vec::new();
        for change in self.set.changes.iter().filter(|change| change.exists && rules.may_cover(&change.path)) {
            let Some(now) = self.now(change)? else { continue };
            // The earlier text costs a git process, and most files break nothing.
            if !scan::added(self.project, &change.path, None, &now).is_empty() {
                let before = if change.existed { self.before(change)? } else { self.before_move(change)? };
                findings.extend(scan::added(self.project, &change.path, before.as_deref(), &now));
            }
        }
        Ok(findings)
    }

    /// The text that the new file had under its old path, if it broke the rules there too.
    fn before_move(&self, new: &Change) -> Result<Option<String>> {
        let name = |change: &'_ Change| change.path.rsplit('/').next().map(str::to_owned);
        let Some(old) = self.set.changes.iter().find(|old| !old.exists && name(old) == name(new)) else {
            return Ok(None);
        };
        Ok(self.before(old)?.filter(|text| !scan::added(self.project, &old.path, None, text).is_empty()))
    }

    fn is_admitted(&self, change: &Change) -> Result<bool> {
        Ok(turn::admitted_since(&self.project.root, &change.path, change.digest.as_deref(), self.since)?)
    }

    /// The guard files that changed without a person's approval.
    fn guard_files(&self) -> Result<Vec<&'a Change>> {
        let mut changed = Vec::new();
        for change in GUARD_FILES.iter().filter_map(|file| self.set.get(file)) {
            let now = text::read_bytes(&self.project.root.dir.join(&change.path))?.unwrap_or_default();
            let is_clients = change.path == LOCAL_SETTINGS_FILE
                && hook_settings(self.before(change)?) == hook_settings(self.now(change)?);
            if !(is_clients
                || self.is_admitted(change)?
                || turn::approved_since(&self.project.root, &change.path, &now, self.since)?)
            {
                changed.push(change);
            }
        }
        Ok(changed)
    }

    /// The changes to folders that were frozen at the baseline, and the approvals without a sound checklist.
    fn specs(&self, policy: &Policy) -> Result<Vec<BrokenSpec<'a>>> {
        let guard = &policy.guard;
        let mut broken = Vec::new();
        for change in self.set.changes.iter().filter(|change| !is_exempt(&change.path, policy)) {
            let Some(place) = InUseCase::of(&change.path, guard).filter(|place| !place.is_exempt(guard)) else {
                continue;
            };
            let frozen = self.frozen_at_baseline(&place, guard)?.filter(|status| !spec::can_reopen(status, guard));
            let texts = if place.is_spec() { (self.before(change)?, self.now(change)?) } else { (None, None) };
            let refusal = match (&frozen, texts) {
                (Some(_), (Some(before), Some(now))) if spec::is_legal_change(&before, &now, Steps::Any, guard) => None,
                (Some(status), _) => Some(place.refusal(status, guard)),
                (None, (before, Some(now))) if !self.is_admitted(change)? => {
                    checklist::at_approval(&change.path, before.as_deref(), &now, policy)?
                }
                (None, _) => None,
            };
            broken.extend(refusal.map(|refusal| BrokenSpec { frozen: frozen.map(|_| change), refusal }));
        }
        Ok(broken)
    }

    fn frozen_at_baseline(&self, place: &InUseCase<'_>, guard: &Guard) -> Result<Option<String>> {
        let is_own_spec =
            |file: &str| InUseCase::of(file, guard).is_some_and(|it| it.folder == place.folder && it.is_spec());
        let removed = self.set.changes.iter().filter(|change| !change.exists && is_own_spec(&change.path));
        for file in place.specs(&self.project.root).into_iter().chain(removed.map(|change| change.path.clone())) {
            let then = match self.set.get(&file) {
                Some(change) => self.before(change)?,
                None => text::read(&self.project.root.dir.join(&file))?,
            };
            if let Some(status) = then.and_then(|spec| spec::frozen_status(&spec, guard)) {
                return Ok(Some(status));
            }
        }
        Ok(None)
    }

    fn before(&self, change: &Change) -> Result<Option<String>> {
        Ok(self.set.before(change)?.map(|bytes| text::decode(&bytes).into_owned()))
    }

    fn now(&self, change: &Change) -> Result<Option<String>> {
        Ok(text::read(&self.project.root.dir.join(&change.path))?)
    }
}

fn may_write(writers: &[Option<Territory>], file: &str) -> bool {
    writers.iter().any(|writer| writer.as_ref().is_none_or(|territory| territory.covers(file)))
}

fn is_exempt(file: &str, policy: &Policy) -> bool {
    path::is_within(file, AUDIT_DIR)
        || glob::list_covers(&policy.guard.sweep_exempt, file)
        || protected::is_persons_file(file, policy)
}

/// `None` for a file that is not JSON, which the client drops whole.
fn hook_settings(settings: Option<String>) -> Option<Vec<Value>> {
    let settings: Value = settings.map_or(Some(Value::Null), |text| serde_json::from_str(&text).ok())?;
    Some(HOOK_SETTINGS.iter().map(|key| settings[key].clone()).collect())
}
