//! The audit trail: what each run of a skill or agent did and spent. It never blocks.

pub mod genesis;
mod journal;
mod markdown;
mod meter;
mod pieces;
mod plans;
mod prices;
mod redact;
mod report;
mod rows;
mod run;
mod session;
mod summary;

use std::io;
use std::path::{Path, PathBuf};

pub use self::journal::{Entry, Note, Opening, Pause};
pub use self::pieces::{PieceKind, opens_run};
pub use self::redact::Redactor;
pub use self::session::Recorder;
pub use self::summary::summary;
use crate::policy::{self, UNREADABLE};
use crate::project::{Loaded, Project};
use crate::report::{Finding, Position};
use crate::workspace::{AUDIT_DIR, POLICY_FILE, Root, store, text};

/// The trail's `.gitattributes`. Git keeps no empty folder, and two branches that each add rows should merge.
pub const ATTRIBUTES: &str = "*.jsonl merge=union\n";

/// The folder of a trail that is switched on.
pub struct Trail {
    dir: PathBuf,
}

/// What `doctor` says about a trail.
pub struct Health {
    pub reports: usize,
    /// Those of `pricing.json`, and of the patterns to redact.
    pub faults: Vec<Finding>,
    /// The faults of `audited.json`; `None` without that file.
    pub overrides: Option<Vec<Finding>>,
    /// The faults of `plan-limits.json`; `None` without that file.
    pub plan_limits: Option<Vec<Finding>>,
}

/// `None` if the trail is off.
pub fn health(project: &Project) -> Option<Health> {
    let trail = Trail::of(&project.root)?;
    let is_report = |file: &PathBuf| file.extension().is_some_and(|it| it == "md") && !file.ends_with("GENESIS.md");
    let files = std::fs::read_dir(&trail.dir).into_iter().flatten().flatten();
    let has = |name: &str| trail.dir.join(name).exists();
    let patterns = project.policy().map(|policy| redact::faults(&policy.audit.redact)).unwrap_or_default();
    let mut faults = trail.setting::<prices::Prices>(prices::FILE).err().unwrap_or_default();
    faults.extend(patterns.into_iter().map(|message| UNREADABLE.at(POLICY_FILE, Position::START, message)));
    Some(Health {
        reports: files.map(|file| file.path()).filter(is_report).count(),
        faults,
        overrides: has(pieces::OVERRIDES_FILE).then(|| pieces::override_faults(&trail, project)),
        plan_limits: has(plans::FILE).then(|| plans::read(&trail).err().unwrap_or_default()),
    })
}

impl Trail {
    /// `None` if the trail is off.
    pub fn of(root: &Root) -> Option<Self> {
        Some(Self { dir: folder(root) }).filter(|trail| trail.dir.is_dir())
    }

    /// Switches the trail on, and returns its folder.
    pub fn enable(root: &Root) -> io::Result<PathBuf> {
        let dir = folder(root);
        let attributes = dir.join(".gitattributes");
        if !attributes.exists() {
            store::write(&attributes, ATTRIBUTES.as_bytes())?;
        }
        Ok(dir)
    }

    /// Also outside a run, where most refusals happen.
    pub fn count_refusal(&self, rules: &[String], call: Option<&str>) -> io::Result<()> {
        let row = |rule| rows::row(journal::now(), "refusal", &[("rule", rule), ("call", &call.unwrap_or_default())]);
        self.append(rows::REFUSALS, &rules.iter().map(|rule| row(rule)).collect::<Vec<_>>())
    }

    /// One of the JSON files that a project keeps in the folder. A missing one holds the defaults.
    fn setting<T: serde::de::DeserializeOwned + Default>(&self, name: &str) -> Loaded<T> {
        let text = text::read(&self.dir.join(name));
        let text = text.map_err(|cause| vec![fault(name, format!("cannot be read: {cause}"))])?;
        policy::parse(&format!("{AUDIT_DIR}/{name}"), &text.unwrap_or_default()).map_err(|fault| vec![fault])
    }
}

fn fault(name: &str, message: String) -> Finding {
    UNREADABLE.at(&format!("{AUDIT_DIR}/{name}"), Position::START, message)
}

/// A worktree is thrown away with all that it holds, so its runs go to the main checkout.
fn folder(root: &Root) -> PathBuf {
    let linked = root.checkout.as_ref().filter(|it| it.git_dir != it.common_dir && it.common_dir.ends_with(".git"));
    let main = linked.and_then(|checkout| checkout.common_dir.parent()).map(|top: &Path| top.join(root.prefix()));
    main.as_ref().unwrap_or(&root.dir).join(AUDIT_DIR)
}
