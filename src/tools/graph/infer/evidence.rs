//! What the code says about a proposed rule.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::{Claim, Proposal};
use crate::checks::boundaries::{Rules, forbidden_references};
use crate::report::words;
use crate::source::summary::simple_name;
use crate::tools::graph::code::{Code, File};
use crate::tools::graph::kinds::Kind;

/// So many classes of one sort that do the same follow a convention.
const FEWEST_IN_CONVENTION: usize = 3;

pub enum Standing {
    Refuses,
    Warns,
    /// Written as a comment.
    Off,
}

/// With the evidence, as a sentence. `None` if it is not worth a line.
pub fn weigh(code: &Code, proposal: &Proposal) -> Option<(Standing, String)> {
    let rules = Rules::parse(&proposal.lines.join("\n")).ok()?;
    let ban = rules.iter().next()?;
    let selected: Vec<&File> = code.files.iter().filter(|file| ban.selects(&file.path, &file.facts.package)).collect();
    // No rule sees into a file's own package, but what a controller does there still shows the convention.
    let ending = simple_name(ban.name).strip_prefix('*');
    let is_banned = |file: &&File| ending.is_some_and(|it| file.is(Kind::Repository) && file.name().ends_with(it));
    let repositories: HashSet<&str> = code.files.iter().filter(is_banned).map(File::name).collect();
    let breaks = |file: &&&File| {
        file.class.named_types.iter().any(|name| repositories.contains(name.as_str()))
            || !forbidden_references(&rules, &file.path, &file.facts).is_empty()
    };
    let breaking: Vec<&File> = selected.par_iter().filter(breaks).copied().collect();
    let (files, of) = (breaking.len(), selected.len());
    let all = words::count(of, "file");
    let are_few = files * 10 <= of || (files == 1 && of >= 3);
    Some(match proposal.claim {
        _ if of == 0 => return None,
        Claim::Chance if files > 0 => return None,
        Claim::Chance => (Standing::Warns, format!("0 of {all} break it, which may be chance")),
        Claim::Meant if files == 0 => (Standing::Refuses, format!("0 of {all} break it")),
        Claim::Meant => match convention(&selected, &breaking) {
            _ if !are_few => (Standing::Off, format!("Off, since {files} of {all} break it")),
            Some(usage) => (Standing::Off, format!("Off, since {usage} break it")),
            None => (Standing::Refuses, format!("Only {files} of {all} break it")),
        },
    })
}

/// The classes of one sort, by the last word of their names, of which most are `breaking`.
fn convention(selected: &[&File], breaking: &[&File]) -> Option<String> {
    let mut sorts = BTreeMap::<&str, usize>::new();
    for file in breaking {
        *sorts.entry(last_word(file.name())).or_default() += 1;
    }
    sorts.into_iter().find_map(|(word, files)| {
        let of = selected.iter().filter(|file| last_word(file.name()) == word).count();
        (files >= FEWEST_IN_CONVENTION && files * 2 >= of).then(|| format!("{files} of {of} classes named *{word}"))
    })
}

fn last_word(name: &str) -> &str {
    let name = name.strip_suffix("Impl").unwrap_or(name);
    &name[name.rfind(char::is_uppercase).unwrap_or(0)..]
}
