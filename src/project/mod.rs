//! A project: its root, and its policy and rules, each read when first needed.

mod in_force;
pub mod index;
pub mod personal;
mod services;
mod signs;
mod sources;
pub mod stated;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use crate::checks::boundaries::Rules;
use crate::checks::stated::Stated;
use crate::policy::{self, Policy, Version};
use crate::report::{Finding, Position};
use crate::source::index::Index;
use crate::workspace::{Checkout, EXTENSIONS_FILE, POLICY_FILE, RULES_FILE, Root, env, files, path, text};

/// A guard file's content, or why it cannot be read.
pub type Loaded<T> = Result<T, Vec<Finding>>;

pub struct Project {
    pub root: Root,
    policy: OnceLock<Loaded<Policy>>,
    personal_policy: OnceLock<Loaded<Option<Policy>>>,
    rules: OnceLock<Loaded<Rules>>,
    stated: OnceLock<Option<(Index, Stated)>>,
    deck: OnceLock<Option<index::Deck>>,
    listed: OnceLock<Vec<String>>,
    services: OnceLock<Vec<(String, Self)>>,
    enclosing: OnceLock<Option<Box<Self>>>,
    /// Whether what last parsed stands in for a broken file. A person's command reports the fault instead.
    is_enforcing: bool,
    stand_in_policy: OnceLock<Policy>,
    stand_in_rules: OnceLock<Rules>,
    /// By root-relative folder: the `secret_paths` of the project that starts there, if one does.
    nested_secrets: Mutex<HashMap<String, Vec<String>>>,
}

impl Project {
    pub fn new(root: Root) -> Self {
        let (policy, personal_policy, rules, stand_in_policy, stand_in_rules, nested_secrets) = Default::default();
        Self {
            root,
            policy,
            personal_policy,
            rules,
            stated: OnceLock::new(),
            deck: OnceLock::new(),
            listed: OnceLock::new(),
            services: OnceLock::new(),
            enclosing: OnceLock::new(),
            is_enforcing: false,
            stand_in_policy,
            stand_in_rules,
            nested_secrets,
        }
    }

    /// As the hook sees it.
    pub fn enforcing(root: Root) -> Self {
        Self { is_enforcing: true, ..Self::new(root) }
    }

    /// One whose folder does not exist, for a check's tests.
    #[cfg(test)]
    pub fn of_texts(policy: &str, rules: &str) -> Self {
        let policy = policy::parse(POLICY_FILE, policy).map_err(|fault| vec![fault]).into();
        Self { policy, rules: Rules::parse(rules).into(), ..Self::new(Root::at(Path::new("/no/such/shop"))) }
    }

    /// The project that a person means by the existing `path`: the nearest one that is set up, else
    /// the checkout, else the folder itself.
    pub fn around(path: &Path) -> Self {
        let path = path::resolve(path);
        let home = env::project_dir().map(|dir| Root::at(&dir));
        Self::new(Root::holding(&path, home.as_ref()).unwrap_or_else(|| {
            let folder = path.ancestors().find(|dir| dir.is_dir()).unwrap_or(&path);
            let holds_client_files =
                |dir: &&Path| dir.join(".claude").is_dir() && Some(dir.join(".claude")) != env::client_dir();
            let top = Checkout::all_holding(folder).next().map(|checkout| checkout.top);
            let mut candidates =
                folder.ancestors().take_while(|dir| top.as_ref().is_none_or(|top| dir.starts_with(top)));
            Root::at(candidates.find(holds_client_files).or(top.as_deref()).unwrap_or(folder))
        }))
    }

    pub fn policy(&self) -> Result<&Policy, &[Finding]> {
        let load = || self.load(POLICY_FILE, |text| policy::parse(POLICY_FILE, text).map_err(|fault| vec![fault]));
        self.policy.get_or_init(load).as_ref().map_err(Vec::as_slice)
    }

    pub fn rules(&self) -> Result<&Rules, &[Finding]> {
        self.rules.get_or_init(|| self.extend(self.load(RULES_FILE, Rules::parse)?)).as_ref().map_err(Vec::as_slice)
    }

    /// `rules`, and the project's boundary extensions.
    pub fn extend(&self, rules: Rules) -> Loaded<Rules> {
        match self.load(EXTENSIONS_FILE, |text| Ok(Some(text.to_owned())))? {
            Some(json) => rules.extended(&json),
            None => Ok(rules),
        }
    }

    /// Reads the guard file `name`. A missing one holds the defaults.
    pub fn load<T: Default>(&self, name: &str, parse: impl FnOnce(&str) -> Loaded<T>) -> Loaded<T> {
        match text::read(&self.root.guard_file(name)) {
            Ok(Some(text)) => parse(&text),
            Ok(None) => Ok(T::default()),
            Err(cause) => Err(vec![policy::UNREADABLE.at(name, Position::START, format!("cannot be read: {cause}"))]),
        }
    }

    /// As [`files::list`], but the whole tree is walked only once, so a file that is added later is not among them.
    pub fn files(&self, folder: &str, wanted: impl Fn(&str) -> bool + Sync) -> anyhow::Result<Vec<String>> {
        if !folder.is_empty() {
            return files::list(&self.root, folder, wanted);
        }
        if self.listed.get().is_none() {
            self.listed.set(files::list(&self.root, "", |_| true)?).ok();
        }
        Ok(self.listed.get().into_iter().flatten().filter(|file| wanted(file)).cloned().collect())
    }

    /// Why the policy or the rules cannot be read.
    pub fn faults(&self) -> Vec<&Finding> {
        self.policy().err().into_iter().chain(self.rules().err()).flatten().collect()
    }

    /// The version that the policy asks for, if this binary is older.
    pub fn needs_newer_version(&self) -> Option<Version> {
        let required = match self.policy() {
            Ok(policy) => policy.required_version,
            Err(_) => self.load(POLICY_FILE, |text| Ok(policy::required_version(text))).ok()?,
        };
        required.filter(|required| *required > Version::current())
    }
}
