//! A shop of ten features and 34 test classes, and ways to break it.

use serde::Deserialize;

use super::{Tool, files_of, with_files};
use crate::support::Scratch;

const FEATURES: [&str; 10] =
    ["Billing", "Catalog", "Customer", "Delivery", "Invoice", "Parcel", "Payment", "Refund", "Review", "Stock"];

/// Each file with `__feature__` in its path is there once for each feature.
pub fn shop(tool: Tool) -> Scratch {
    let mut files = Vec::new();
    for (file, text) in files_of("features/project", tool) {
        for feature in if file.contains("__feature__") { &FEATURES[..] } else { &FEATURES[..1] } {
            let stamp =
                |text: &str| text.replace("__Feature__", feature).replace("__feature__", &feature.to_lowercase());
            files.push((stamp(&file), stamp(&text)));
        }
    }
    with_files(&files, &[])
}

#[derive(Deserialize)]
pub struct Mutant {
    pub name: String,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Edit {
    Replace { file: String, old: String, new: String },
    Write { file: String, content: String },
    Delete { file: String },
}

/// The first breaks the nearest test of one class, and the second changes that class and breaks nothing.
pub fn mutants() -> Vec<Mutant> {
    serde_json::from_str(include_str!("features/mutants.json")).unwrap()
}

impl Mutant {
    pub fn apply(&self, shop: &Scratch, tool: Tool) {
        for edit in &self.edits {
            match edit {
                Edit::Replace { file, .. } if !tool.reads(file) => {}
                Edit::Replace { file, old, new } => {
                    let text = shop.read(file);
                    assert!(text.contains(old), "{}: {file} has no {old}", self.name);
                    shop.write(file, &text.replacen(old, new, 1));
                }
                Edit::Write { file, content } => shop.write(file, content),
                Edit::Delete { file } => std::fs::remove_file(shop.path(file)).unwrap(),
            }
        }
    }
}
