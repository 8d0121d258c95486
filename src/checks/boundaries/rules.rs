//! The rules file. It is read on every write, so a line is checked but nothing is built from it yet.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::extensions;
use super::marks::{self, Marks};
use super::name::{self, MODULE, Name, Part};
use super::remedy::Remedy;
use super::selector::{Selected, Selector};
use crate::report::{Check, Finding, Position, Severity};
use crate::source::Language;
use crate::source::is_capitalized;
use crate::workspace::{EXTENSIONS_FILE, RULES_FILE};

pub(super) const PAGE: &str = "docs/rules.md";

pub(super) static UNREADABLE: Check = Check {
    code: "unreadable-rule",
    severity: Severity::Error,
    summary: "A line of the boundary rules cannot be read.",
    page: PAGE,
};

static UNUSED_EXCEPTION: Check =
    Check { code: "unused-exception", severity: Severity::Warning, summary: "A `!` rule lifts no ban.", page: PAGE };

static INEFFECTIVE_BAN: Check = Check {
    code: "ineffective-ban",
    severity: Severity::Warning,
    summary: "A ban covers less than it seems to.",
    page: PAGE,
};

#[derive(Debug, Default)]
pub struct Rules {
    text: String,
    /// Each once, however many lines share it.
    selectors: Vec<Selector>,
    lines: Vec<Line>,
}

/// The ranges point into `Rules::text`.
#[derive(Debug)]
struct Line {
    file: &'static str,
    marks: Marks,
    number: usize,
    selector: usize,
    allows: bool,
    /// Selector and name, without the reason.
    text: Range<usize>,
    name: Range<usize>,
    reason: Range<usize>,
}

struct Fields<'t> {
    selector: usize,
    allows: bool,
    name: &'t str,
    reason: &'t str,
    comment: &'t str,
}

/// One line of the rules file.
#[derive(Debug, Clone, Copy)]
pub struct Rule<'a> {
    pub file: &'static str,
    pub line: usize,
    /// Selector and name as written.
    pub text: &'a str,
    /// The name as written, without `!`.
    pub name: &'a str,
    /// Whether this is a `!` rule.
    pub allows: bool,
    pub reason: Option<&'a str>,
    /// Whether it stands under `# optional`: its layer need not exist.
    pub optional: bool,
    /// Whether it stands under `# warn`: it advises, and never refuses.
    pub warns: bool,
    /// For a name of the project's own.
    pub(super) remedy: Remedy,
    pub(super) selector: &'a Selector,
}

impl Rules {
    pub fn parse(text: &str) -> Result<Self, Vec<Finding>> {
        let mut rules = Self::default();
        rules.append(RULES_FILE, text, 1..)?;
        Ok(rules)
    }

    /// Adds the bans of the extensions file, whose text is `json`.
    pub fn extended(mut self, json: &str) -> Result<Self, Vec<Finding>> {
        let (text, numbers) = extensions::as_rules(json).map_err(|fault| vec![fault])?;
        self.append(EXTENSIONS_FILE, &text, numbers.into_iter())?;
        Ok(self)
    }

    fn append(
        &mut self,
        file: &'static str,
        text: &str,
        numbers: impl Iterator<Item = usize>,
    ) -> Result<(), Vec<Finding>> {
        let offset = self.text.len();
        self.text += text;
        let range = |part: &str| {
            let start = offset + part.as_ptr().addr() - text.as_ptr().addr();
            start..start + part.len()
        };
        let mut known_selectors = HashMap::new();
        let mut faults = Vec::new();
        let mut above = Marks::default();
        for (line, number) in text.lines().zip(numbers) {
            let line = line.trim_start_matches('\u{feff}').trim();
            // A comment that ends in a lone carriage return would swallow the rules after it.
            if line.is_empty() || (line.starts_with('#') && !line.contains('\r')) {
                above = if line.is_empty() { Marks::default() } else { above.with(line) };
                continue;
            }
            match self.split(line, &mut known_selectors) {
                Ok(Fields { selector, allows, name, reason, comment }) => {
                    let marks = above.with(comment);
                    let (name, reason) = (range(name), range(reason));
                    let text = range(line).start..name.end;
                    self.lines.push(Line { file, marks, number, selector, allows, text, name, reason });
                }
                Err(cause) => {
                    let finding = UNREADABLE.at(file, Position::line(number), cause);
                    faults.push(finding.with_excerpt(line, line.chars().count()));
                }
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    fn split<'t>(
        &mut self,
        line: &'t str,
        known_selectors: &mut HashMap<&'t str, usize>,
    ) -> Result<Fields<'t>, String> {
        if line.contains('\r') {
            return Err("lines end in a lone carriage return; save the file with LF or CRLF".to_owned());
        }
        let (selector, rest) = line.split_once('|').ok_or("no `|`: a rule is `<selector>|<name>[|<reason>]`")?;
        let (rest, comment) = marks::split_comment(rest);
        let (name, reason) = rest.split_once('|').unwrap_or((rest, &rest[rest.len()..]));
        let (selector, name) = (selector.trim_end(), name.trim());
        let (allows, name) = name.strip_prefix('!').map_or((false, name), |name| (true, name.trim_start()));
        if let Some(fault) = name::fault(name) {
            return Err(fault);
        }
        let selector = if let Some(&known) = known_selectors.get(selector) {
            known
        } else {
            self.selectors.push(Selector::parse(selector)?);
            known_selectors.insert(selector, self.selectors.len() - 1);
            self.selectors.len() - 1
        };
        if name.contains('{') && !self.selectors[selector].captures() {
            return Err(format!("the name uses `{MODULE}`, which the selector does not capture"));
        }
        Ok(Fields { selector, allows, name, reason, comment })
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Rule<'_>> {
        self.lines.iter().map(|line| self.rule(line))
    }

    fn rule(&self, line: &Line) -> Rule<'_> {
        Rule {
            file: line.file,
            optional: line.marks.optional,
            warns: line.marks.warns,
            remedy: if line.marks.is_of_modules || self.selectors[line.selector].captures() {
                Remedy::Module
            } else {
                Remedy::Layer
            },
            line: line.number,
            text: &self.text[line.text.clone()],
            name: &self.text[line.name.clone()],
            allows: line.allows,
            reason: Some(self.text[line.reason.clone()].trim()).filter(|reason| !reason.is_empty()),
            selector: &self.selectors[line.selector],
        }
    }

    /// False if the file at the root-relative `path` breaks no rule, whatever it holds.
    pub fn may_cover(&self, path: &str) -> bool {
        Language::of(path).is_some() && self.selectors.iter().any(|selector| selector.may_select(path))
    }

    /// As `may_cover`, for the rules that refuse.
    pub(super) fn may_refuse(&self, path: &str) -> bool {
        self.iter().any(|rule| !rule.allows && !rule.warns && rule.selector.may_select(path))
    }

    /// The rules that select a file, each with its name after `{module}` is filled in.
    pub(super) fn selecting(&self, path: &str, package: &str) -> Vec<(Rule<'_>, Cow<'_, str>)> {
        let selected: Vec<_> = self.selectors.iter().map(|selector| selector.select(path, package)).collect();
        let lines = self.lines.iter().filter_map(|line| Some((selected[line.selector]?, self.rule(line))));
        lines.map(|(selected, rule)| (rule, rule.name_in(selected))).collect()
    }

    /// Lines that can be read but do not do what their author meant.
    pub fn warnings(&self) -> Vec<Finding> {
        let warning = |rule: Rule| {
            let (check, message) = if rule.allows {
                let lifts = self.iter().any(|ban| !ban.allows && rule.follows(&ban) && rule.may_lift(&ban));
                let why = "a `!` lifts only earlier bans with the same selector, or whose name it begins with";
                (!lifts).then(|| (&UNUSED_EXCEPTION, format!("`!{}` lifts nothing: {why}", rule.name)))?
            } else {
                (&INEFFECTIVE_BAN, rule.shortfall()?)
            };
            let finding = check.at(rule.file, Position::line(rule.line), message);
            Some(finding.with_excerpt(rule.text, rule.text.chars().count()))
        };
        self.iter().filter_map(warning).collect()
    }
}

impl<'a> Rule<'a> {
    /// Whether the rule is about the file at the root-relative `path`, with this package (empty for none).
    pub fn selects(&self, path: &str, package: &str) -> bool {
        Language::of(path).is_some() && self.selector.select(path, package).is_some()
    }

    /// The selector, in its one spelling.
    pub fn selector(&self) -> &'a str {
        &self.selector.text
    }

    pub(super) fn selects_all_of(&self, narrow: &Rule<'_>) -> bool {
        self.selector.includes(narrow.selector)
    }

    pub(super) fn follows(&self, other: &Self) -> bool {
        self.line > other.line && self.file == other.file
    }

    fn name_in(&self, selected: Selected) -> Cow<'a, str> {
        selected.module.map_or(Cow::Borrowed(self.name), |module| Cow::Owned(self.name.replace(MODULE, module)))
    }

    pub(super) fn may_lift(&self, ban: &Self) -> bool {
        let (allowed, banned) = (Name::new(self.name), Name::new(ban.name));
        let overlap = name::may_overlap(allowed.parts(), banned.parts());
        if self.selector.text == ban.selector.text {
            return overlap;
        }
        let depends_on_module = self.name.contains(MODULE) || ban.name.contains(MODULE);
        let may_begin_with =
            depends_on_module && overlap && (1..=allowed.parts().len()).contains(&banned.parts().len());
        (may_begin_with || allowed.begins_with(&banned)) && self.selector.may_overlap(ban.selector)
    }

    fn shortfall(&self) -> Option<String> {
        if let Some(package) = self.name.strip_suffix(".*").filter(|package| !package.contains('*')) {
            return Some(format!(
                "`*` never matches a type, so this bans only the subpackages of `{package}`: \
                 write `{package}.` to ban all of it, or `{package}.*.` if that is meant"
            ));
        }
        matches!(Name::new(self.name).parts(), [Part::Word("java"), Part::Word("lang"), Part::Word(last)] if is_capitalized(last))
            .then(|| "the types of `java.lang` are always allowed; ban a member, as in `java.lang.System.exit`".to_owned())
    }
}
