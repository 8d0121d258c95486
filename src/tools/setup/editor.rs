//! The JSON Schema that editors read for the policy. It belongs to the installed binary, so in a plain
//! checkout it is kept under `.git`, out of the team's tree.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::policy::{Policy, schema_of};
use crate::workspace::{POLICY_FILE, Root, store, text};

const NAME: &str = "extensions.schema.json";

/// The `$schema` of a new policy.
pub fn reference(root: &Root) -> String {
    if root.checkout.as_ref().is_some_and(|checkout| checkout.top.join(".git").is_dir()) {
        in_git_folder(root)
    } else {
        format!("./{NAME}")
    }
}

fn in_git_folder(root: &Root) -> String {
    let depth = Path::new(&root.prefix()).join(POLICY_FILE).components().count() - 1;
    format!("{}.git/archhook/{NAME}", "../".repeat(depth))
}

/// Writes this binary's schema where the policy's `$schema` points, if `init` chose that place. Says whether it did.
pub fn refresh_editor_schema(root: &Root) -> Result<bool> {
    let policy_file = root.dir.join(POLICY_FILE);
    let policy: Value = text::read(&policy_file)?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let file = match (policy["$schema"].as_str(), &root.checkout) {
        (Some(place), Some(checkout)) if place == in_git_folder(root) => {
            checkout.common_dir.join("archhook").join(NAME)
        }
        (Some(place), _) if place == format!("./{NAME}") => policy_file.with_file_name(NAME),
        _ => return Ok(false),
    };
    let schema = format!("{:#}\n", schema_of::<Policy>());
    let is_stale = text::read(&file)?.is_none_or(|existing| existing.replace("\r\n", "\n") != schema);
    if is_stale {
        store::write(&file, schema.as_bytes()).with_context(|| format!("{} cannot be written", file.display()))?;
    }
    Ok(is_stale)
}
