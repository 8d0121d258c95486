//! What applies while the policy or the rules cannot be read: what last could be, or else the defaults.

use std::io;
use std::path::Path;

use super::Project;
use crate::checks::boundaries::Rules;
use crate::policy::{self, Policy, Version};
use crate::state::{self, last_good};
use crate::workspace::{AUDIT_DIR, POLICY_FILE, RULES_FILE, Root, glob, path, text};

impl Project {
    pub fn policy_in_force(&self) -> &Policy {
        let last_good = || policy::parse(POLICY_FILE, &self.last_good(POLICY_FILE)).unwrap_or_default();
        self.policy().unwrap_or_else(|_| self.stand_in_policy.get_or_init(last_good))
    }

    pub fn rules_in_force(&self) -> &Rules {
        // It may be the extensions alone that are broken.
        let last_good = || {
            let rules = self.load(RULES_FILE, Rules::parse).or_else(|_| Rules::parse(&self.last_good(RULES_FILE)));
            rules.unwrap_or_default()
        };
        self.rules().unwrap_or_else(|_| self.stand_in_rules.get_or_init(last_good))
    }

    pub(super) fn last_good(&self, file: &str) -> String {
        if self.is_enforcing { last_good::read(&self.root, file) } else { String::new() }
    }

    pub fn keep_last_good(&self) -> io::Result<()> {
        for (file, is_good) in [(POLICY_FILE, self.policy().is_ok()), (RULES_FILE, self.rules().is_ok())] {
            if is_good {
                last_good::keep(&self.root, file, &text::read(&self.root.guard_file(file))?.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// What the person must know if the project cannot be enforced as it is written.
    pub fn trouble(&self) -> Option<String> {
        if let Some(required) = self.needs_newer_version() {
            return Some(format!(
                "archhook {} is older than this project's required_version {required}: some checks may be off until \
                 you upgrade it.",
                Version::current()
            ));
        }
        let fault = *self.faults().first()?;
        let stand_in = if self.last_good(&fault.path).is_empty() { "without it" } else { "by its last good version" };
        Some(format!("archhook refuses writes until this is repaired, and checks the rest {stand_in}: {fault}"))
    }

    pub fn has_secrets(&self) -> bool {
        !self.policy_in_force().guard.secret_paths.is_empty()
    }

    /// Whether `guard.secret_paths` covers the root-relative `file`.
    pub fn is_secret(&self, file: &str) -> bool {
        glob::list_covers(&self.policy_in_force().guard.secret_paths, file)
    }

    /// As [`Self::is_secret`], but also by a project nested in this one or around it. With no policy to go by, any file may be.
    pub fn may_be_secret(&self, file: &str) -> bool {
        let is_to = |top: &Self| top.root.relative(&self.root.dir.join(file)).is_some_and(|it| top.is_secret(&it));
        if self.enclosing().is_some_and(is_to) {
            return true;
        }
        let Ok(mut known) = self.nested_secrets.lock() else { return true };
        let mut folders = std::iter::once(0).chain(file.match_indices('/').map(|(slash, _)| slash + 1));
        folders.any(|end| {
            let globs = known.entry(file[..end].to_owned()).or_insert_with_key(|folder| self.secrets_in(folder));
            glob::list_covers(globs, &file[end..])
        })
    }

    fn secrets_in(&self, folder: &str) -> Vec<String> {
        let nested = self.root.dir.join(folder);
        if !folder.is_empty() && !nested.join(POLICY_FILE).exists() {
            return Vec::new();
        }
        let nested = (!folder.is_empty()).then(|| Self::new(Root::at(&nested)));
        let project = nested.as_ref().unwrap_or(self);
        if project.policy().is_err() && project.last_good(POLICY_FILE).is_empty() {
            return vec!["**".into()];
        }
        project.policy_in_force().guard.secret_paths.clone()
    }

    /// Whether `project_config` lists the root-relative `file`.
    pub fn is_persons_file(&self, file: &str) -> bool {
        self.policy_in_force().project_config.files.iter().any(|(_, owned)| {
            let base = if owned.base == "audit" { AUDIT_DIR } else { "" };
            path::is_same(file, &path::join(base, owned.path.trim_start_matches("./")))
        })
    }

    pub fn is_sweep_exempt(&self, file: &str) -> bool {
        glob::list_covers(&self.policy_in_force().guard.sweep_exempt, file) || self.is_persons_file(file)
    }

    pub fn holds_state_at(&self, target: &Path) -> bool {
        state::folder(&self.root).is_ok_and(|state| target.starts_with(state))
    }
}
