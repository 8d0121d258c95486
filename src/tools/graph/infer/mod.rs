//! The rules that the code already obeys. Each source of ideas proposes; the code decides.

mod controllers;
mod evidence;
mod features;
mod groups;
mod layered;
mod stated;

use self::evidence::Standing;
use self::stated::Stated;
pub use self::stated::architecture_tests;
use super::code::Code;
use super::layers::Layer;
use crate::report::words;
use crate::workspace::Root;

const HEADER: &str = "\
# Inferred by `archhook init` from what the code already does. Edit freely: nothing rewrites this file.
# <selector>|<name>[|<reason>]   `..` is any packages, `*` is one, and `!` allows.
# The rules under a `warn` mark only advise. Delete the mark, and they refuse.
";

/// Its blank line ends the last `warn` mark, so that a rule which is appended refuses.
const FOOTER: &str = "\n# Your own rules go below.\n";

/// A ban with its exceptions.
struct Proposal {
    /// Proposals under one heading stand together.
    heading: String,
    lines: Vec<String>,
    claim: Claim,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// It is what such layers mean: it refuses, and a few files that break it are legacy.
    Meant,
    /// It may hold by chance: it warns, and one file that disagrees settles it.
    Chance,
}

/// The proposals that were kept.
struct Draft<'a> {
    code: &'a Code,
    stated: &'a Stated<'a>,
    /// Whether tests say what may depend on what. No guess may then overrule them, or add to them.
    defers: bool,
    refusing: Part,
    warning: Part,
    commented: usize,
}

#[derive(Default)]
struct Part {
    text: String,
    heading: String,
    rules: usize,
}

impl Draft<'_> {
    /// Whether it became a rule.
    fn offer(&mut self, proposal: Proposal) -> bool {
        let (standing, evidence) = match evidence::weigh(self.code, &proposal) {
            Some((Standing::Refuses, evidence)) if self.defers => (Standing::Warns, evidence),
            Some(weighed) if !self.defers => weighed,
            _ => return false,
        };
        let (part, mark) = match standing {
            Standing::Warns => (&mut self.warning, "# warn\n"),
            _ => (&mut self.refusing, ""),
        };
        if proposal.heading != part.heading {
            part.text += &format!("\n# {}\n{mark}", proposal.heading);
            part.heading = proposal.heading;
        }
        let is_off = matches!(standing, Standing::Off);
        part.text += &format!("# {evidence}:\n");
        part.text.extend(proposal.lines.iter().map(|line| format!("{}{line}\n", if is_off { "# " } else { "" })));
        *(if is_off { &mut self.commented } else { &mut part.rules }) += 1;
        !is_off
    }

    fn summary(&self, layers: &[Layer]) -> String {
        let mut summary = if layers.is_empty() {
            "Found no layers, so the rules keep only what holds today.".to_owned()
        } else {
            format!("Found layers ({}).", layered::names(layers).join(", "))
        };
        summary += &format!(" Inferred {}", words::count(self.refusing.rules, "rule"));
        if self.warning.rules > 0 {
            summary += &format!(", and {} more to warn only", self.warning.rules);
        }
        if self.commented > 0 {
            summary += &format!(". Commented out {} that the code breaks widely", self.commented);
        }
        summary += ".\n";
        if self.stated.uses_modulith {
            summary += "Spring Modulith says how modules may use each other, so nothing was inferred about that.\n";
        }
        if let Some(test) = self.stated.architecture_test {
            summary += &format!("{test} says what may depend on what, so the inferred layers only warn.\n");
        }
        summary
    }
}

/// The text of the rules file, and a few lines for the person on what was recognised. `files` are all of the project's.
pub fn rules(root: &Root, files: &[String], code: &Code, layers: &[Layer]) -> (String, String) {
    if code.files.is_empty() {
        return (HEADER.to_owned(), "There are no Java or Kotlin main sources to infer rules from.\n".to_owned());
    }
    let stated = &Stated::read(root, files, code);
    let (refusing, warning, defers) = (Part::default(), Part::default(), stated.architecture_test.is_some());
    let mut draft = Draft { code, stated, defers, refusing, warning, commented: 0 };
    let groups = groups::find(code, layers);
    // An exception lifts only the bans before it, so the sections with wide exceptions come first.
    if !stated.uses_modulith {
        features::propose_independence(&mut draft, layers);
        layered::propose_slices(&mut draft, &groups);
    }
    layered::propose(&mut draft, layers, &groups);
    controllers::propose(&mut draft, &groups);
    if draft.refusing.rules == 0 {
        // No architecture test allows this one.
        draft.defers = false;
        features::propose_no_test_code(&mut draft);
    }
    (format!("{HEADER}{}{}{FOOTER}", draft.refusing.text, draft.warning.text), draft.summary(layers))
}
