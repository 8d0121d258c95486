//! The way to the machine: paths, files, git and child processes.

pub mod branches;
pub mod env;
pub mod files;
pub mod git;
pub mod glob;
pub mod ignored;
pub mod path;
pub mod process;
mod root;
pub mod spelling;
pub mod store;
pub mod text;
pub mod unseen;

pub use root::{Checkout, Root};

pub const RULES_FILE: &str = ".claude/forbidden-imports.txt";
pub const POLICY_FILE: &str = ".claude/schemas/extensions.json";
pub const BASELINE_FILE: &str = ".claude/boundary-baseline.json";
pub const EXTENSIONS_FILE: &str = ".claude/boundary-extensions.json";
pub const LOCAL_FILE: &str = ".claude/archhook.local.json";
pub const SETTINGS_FILE: &str = ".claude/settings.json";
pub const LOCAL_SETTINGS_FILE: &str = ".claude/settings.local.json";
pub const AUDIT_DIR: &str = ".claude/audit-usage";

/// The files that decide what is enforced. Only a person may change them.
pub const GUARD_FILES: [&str; 7] =
    [RULES_FILE, EXTENSIONS_FILE, POLICY_FILE, BASELINE_FILE, LOCAL_FILE, SETTINGS_FILE, LOCAL_SETTINGS_FILE];
