//! The services that the policy of a monorepo lists.

use std::path::Path;

use super::Project;
use crate::build::Build;
use crate::change::Change;
use crate::policy::Policy;
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, path};

impl Project {
    /// Each with its root-relative folder. One that is not set up shares this project's rules and policy.
    pub fn services(&self) -> &[(String, Self)] {
        let service = |written: &String| {
            let root = Root::at(&self.root.dir.join(written.replace('\\', "/")));
            let folder = self.root.relative(&root.dir).filter(|folder| !folder.is_empty())?;
            Some((folder, Self { is_enforcing: self.is_enforcing, ..Self::new(root) }))
        };
        self.services.get_or_init(|| self.policy_in_force().services.iter().filter_map(service).collect())
    }

    /// Those with rules and a policy of their own.
    pub fn own_services(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.services().iter().filter(|(_, it)| it.root.is_set_up()).map(|(folder, it)| (folder.as_str(), it))
    }

    /// Itself first, in the folder "".
    pub fn with_own_services(&self) -> impl Iterator<Item = (&str, &Self)> {
        [("", self)].into_iter().chain(self.own_services())
    }

    /// The nearest project above this one in its checkout.
    pub fn enclosing(&self) -> Option<&Self> {
        let find = || {
            let parent = self.root.dir.parent().filter(|_| !self.root.prefix().is_empty())?;
            let root = Root::holding(parent, None).filter(|it| it.checkout == self.root.checkout)?;
            Some(Box::new(Self { is_enforcing: self.is_enforcing, ..Self::new(root) }))
        };
        self.enclosing.get_or_init(find).as_deref()
    }

    /// The projects of its monorepo, which are the same from a start in any of them. Itself first.
    pub fn family(&self) -> impl Iterator<Item = &Self> {
        let around = self.enclosing().into_iter().flat_map(Self::with_own_services);
        let others = around.filter(|(_, it)| it.root.dir != self.root.dir);
        self.with_own_services().chain(others).map(|(_, it)| it)
    }

    /// A service without one has that of the project around it.
    pub fn install_command(&self) -> Option<String> {
        let own = self.policy_in_force().install_command.as_deref().map(str::trim).filter(|it| !it.is_empty());
        own.map(str::to_owned).or_else(|| self.enclosing()?.install_command())
    }

    /// Those of `changes` that lie in it, as it names them.
    pub fn share_of(&self, changes: &[Change]) -> Vec<Change> {
        changes.iter().filter(|it| it.target.starts_with(&self.root.dir)).map(|it| it.seen_from(&self.root)).collect()
    }

    /// With those of its services, however deep they lie.
    pub fn all_builds<'a>(&'a self, policy: &'a Policy) -> Vec<Build<'a>> {
        Build::all_with(&self.root, policy, self.services().iter().map(|(folder, _)| folder.as_str()))
    }

    /// Those that are not a service's own.
    pub fn builds<'a>(&'a self, policy: &'a Policy) -> Vec<Build<'a>> {
        let mut builds = self.all_builds(policy);
        builds.retain(|build| !self.own_services().any(|(folder, _)| path::is_within(&build.folder, folder)));
        builds
    }

    /// As [`Root::guard_file_at`], and the settings that hold the hooks for a start in a service.
    pub fn guard_file_at(&self, target: &Path) -> Option<String> {
        self.root.guard_file_at(target).map(str::to_owned).or_else(|| {
            let settings = [SETTINGS_FILE, LOCAL_SETTINGS_FILE].into_iter().find(|name| target.ends_with(name))?;
            let (folder, _) = self.services().iter().find(|(_, it)| it.root.dir.join(settings) == target)?;
            Some(path::join(folder, settings))
        })
    }
}
