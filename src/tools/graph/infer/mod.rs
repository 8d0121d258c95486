//! The rules that the code already obeys. Each source of ideas proposes; the code decides.

mod features;
mod layered;
mod modulith;

use rayon::prelude::*;

use super::code::Code;
use super::layers::Layer;
use crate::checks::boundaries::{Rules, forbidden_references};
use crate::report::words;
use crate::workspace::Root;

const HEADER: &str = "\
# Inferred by `archhook init` from what the code already does. Edit freely: nothing rewrites this file.
# <selector>|<name>[|<reason>]   `..` is any packages, `*` is one, and `!` allows.
";

/// A ban with its exceptions.
struct Proposal {
    /// Proposals under one heading stand together.
    heading: String,
    lines: Vec<String>,
    claim: Claim,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// The project states it, so it holds however many files break it.
    Declared,
    /// It is what such names mean: a few files that break it are legacy.
    Conventional,
    /// It may be chance, so one file that disagrees settles it.
    Observed,
}

enum Standing {
    Holds,
    Broken { files: usize, of: usize },
    Dropped,
}

/// The proposals that were kept, as the text of a rules file.
struct Draft<'a> {
    code: &'a Code,
    text: String,
    heading: String,
    enforced: usize,
    commented: usize,
}

impl Draft<'_> {
    /// Whether it became a rule.
    fn offer(&mut self, proposal: Proposal) -> bool {
        let standing = judge(self.code, &proposal);
        if !matches!(standing, Standing::Dropped) && proposal.heading != self.heading {
            self.text += &format!("\n# {}\n", proposal.heading);
            self.heading = proposal.heading;
        }
        match standing {
            Standing::Holds => {
                self.text.extend(proposal.lines.iter().map(|line| format!("{line}\n")));
                self.enforced += 1;
            }
            Standing::Broken { files, of } => {
                self.text += &format!("# Off, since {files} of {} break it:\n", words::count(of, "file"));
                self.text.extend(proposal.lines.iter().map(|line| format!("# {line}\n")));
                self.commented += 1;
            }
            Standing::Dropped => {}
        }
        matches!(standing, Standing::Holds)
    }
}

fn judge(code: &Code, proposal: &Proposal) -> Standing {
    let Ok(rules) = Rules::parse(&proposal.lines.join("\n")) else { return Standing::Dropped };
    let Some(ban) = rules.iter().next() else { return Standing::Dropped };
    let selected: Vec<_> = code.files.iter().filter(|file| ban.selects(&file.path, &file.facts.package)).collect();
    let files =
        selected.par_iter().filter(|file| !forbidden_references(&rules, &file.path, &file.facts).is_empty()).count();
    let of = selected.len();
    let are_few = files * 10 <= of || (files <= 5 && files * 3 <= of);
    match proposal.claim {
        _ if of == 0 => Standing::Dropped,
        Claim::Observed if files > 0 => Standing::Dropped,
        Claim::Conventional if !are_few => Standing::Broken { files, of },
        _ => Standing::Holds,
    }
}

/// The text of the rules file, and a few lines for the person on what was recognised.
pub fn rules(root: &Root, code: &Code, layers: &[Layer]) -> (String, String) {
    let mut draft = Draft { code, text: HEADER.to_owned(), heading: String::new(), enforced: 0, commented: 0 };
    if code.files.is_empty() {
        return (draft.text, "There are no Java or Kotlin main sources to infer rules from.\n".to_owned());
    }
    // An exception lifts only the bans before it, so the sections with exceptions come first.
    let mut found = Vec::new();
    let groups = layered::groups(code, layers);
    if modulith::is_used(root, code) {
        modulith::propose(root, &mut draft);
        found.push("Spring Modulith modules".to_owned());
    } else {
        features::propose_independence(&mut draft, layers);
        layered::propose_slices(&mut draft, &groups);
    }
    layered::propose(&mut draft, layers, &groups);
    features::propose_controllers(&mut draft, layers);
    if draft.enforced == 0 {
        features::propose_no_test_code(&mut draft);
    }
    found.extend((!layers.is_empty()).then(|| format!("layers ({})", layered::names(layers).join(", "))));
    let mut summary = if found.is_empty() {
        "Found no layers, so the rules keep only what holds today.".to_owned()
    } else {
        format!("Found {}.", found.join(" and "))
    };
    summary += &format!(" Inferred {}", words::count(draft.enforced, "rule"));
    if draft.commented > 0 {
        summary += &format!(", and commented out {} that the code breaks widely", draft.commented);
    }
    (draft.text, summary + ".\n")
}
