//! ArchUnit's patterns for packages and names. Compiling one costs more than the rest of a verdict, so the usual ones
//! are compared as text.

use std::sync::OnceLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::source::packages;

/// What `..` stands for. It may also be nothing at all.
const ANY_PACKAGES: &str = r"(?:(?:^\w*)?\.(?:\w+\.)*(?:\w*$)?)?";

/// Such as `..service..` or `com.acme.(*)..`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Packages(String, OnceLock<Option<Regex>>);

impl From<String> for Packages {
    fn from(pattern: String) -> Self {
        Self(pattern, OnceLock::new())
    }
}

impl From<Packages> for String {
    fn from(pattern: Packages) -> Self {
        pattern.0
    }
}

fn is_plain(part: &str) -> bool {
    !part.is_empty()
        && !part.contains(['*', '(', '['])
        && !part.contains("..")
        && !part.starts_with('.')
        && !part.ends_with('.')
}

impl Packages {
    pub fn is_valid(&self) -> bool {
        self.0.chars().all(|it| it.is_ascii_alphanumeric() || "_.*()[]|".contains(it))
            && !self.0.contains("...")
            && self.regex().is_some()
    }

    pub fn matches(&self, package: &str) -> bool {
        let (inner, from_anywhere) = self.0.strip_prefix("..").map_or((&*self.0, false), |rest| (rest, true));
        let (inner, and_below) = inner.strip_suffix("..").map_or((inner, false), |rest| (rest, true));
        if is_plain(inner) {
            let fits = |rest: &str| if and_below { packages::is_within(rest, inner) } else { rest == inner };
            return fits(package)
                || (from_anywhere && package.match_indices('.').any(|(dot, _)| fits(&package[dot + 1..])));
        }
        self.may_match(package) && self.regex().is_some_and(|regex| regex.is_match(package))
    }

    /// What the groups take of `package`.
    pub fn slice(&self, package: &str) -> Option<String> {
        if let Some(base) = self.0.strip_suffix(".(*)..").filter(|base| is_plain(base)) {
            return packages::child_toward(package, base).map(|child| child[base.len() + 1..].to_owned());
        }
        let groups = self.regex().filter(|_| self.may_match(package))?.captures(package)?;
        Some(groups.iter().skip(1).flatten().map(|group| group.as_str()).collect::<Vec<_>>().join(" "))
            .filter(|it| !it.is_empty())
    }

    fn may_match(&self, package: &str) -> bool {
        self.0.contains('|') || self.0.split(['.', '*', '(', ')']).all(|word| package.contains(word))
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let piece =
                |text: &str| text.replace('[', "(?:").replace(']', ")").replace('*', r"\w+").replace('.', r"\.");
            let between_dots = |text: &str| text.split("(**)").map(piece).collect::<Vec<_>>().join(r"(\w+(?:\.\w+)*)");
            Regex::new(&format!(
                "^(?:{})$",
                self.0.split("..").map(between_dots).collect::<Vec<_>>().join(ANY_PACKAGES)
            ))
            .ok()
        };
        self.1.get_or_init(compile).as_ref()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Text {
    pub how: How,
    pub text: String,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Equals,
    Starts,
    Ends,
    Contains,
    Matches,
}

impl Text {
    /// `None` for a regular expression that Java reads and we do not, or read in another way.
    pub fn new(how: How, text: &str) -> Option<Self> {
        let new = |how, text: &str| Self { how, text: text.to_owned(), regex: OnceLock::new() };
        let is_word = |rest: &&str| rest.chars().all(char::is_alphanumeric);
        match text.strip_prefix(".*").filter(is_word) {
            _ if how != How::Matches => Some(new(how, text)),
            Some(end) => Some(new(How::Ends, end)),
            None => Some(new(how, text))
                .filter(|it| it.regex().is_some() && !["*+", "++", "?+", "&&"].iter().any(|it| text.contains(it))),
        }
    }

    pub fn equals(text: &str) -> Self {
        Self { how: How::Equals, text: text.to_owned(), regex: OnceLock::new() }
    }

    pub fn fits(&self, name: &str) -> bool {
        match self.how {
            How::Equals => name == self.text,
            How::Starts => name.starts_with(&self.text),
            How::Ends => name.ends_with(&self.text),
            How::Contains => name.contains(&self.text),
            How::Matches => self.regex().is_some_and(|regex| regex.is_match(name)),
        }
    }

    fn regex(&self) -> Option<&Regex> {
        self.regex.get_or_init(|| Regex::new(&format!("^(?:{})$", self.text)).ok()).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_the_regular_expression() {
        let packages = ["", "a", "a.web", "a.web.b", "web", "web.b", "a.webs", "a.xweb.b", "a.b.web.c.d"];
        for pattern in ["..web..", "..web", "web..", "a.web", "a..", "..b.web..", "a.(*).."]
            .map(|it| Packages::from(it.to_owned()))
        {
            for package in packages {
                let groups = pattern.regex().unwrap().captures(package);
                assert_eq!(pattern.matches(package), groups.is_some(), "{pattern:?} on {package}");
                assert_eq!(pattern.slice(package), groups.and_then(|it| Some(it.get(1)?.as_str().to_owned())));
            }
        }
        assert_eq!(Packages::from("a.(**)".to_owned()).slice("a.b.c").unwrap(), "b.c");
        assert!(Packages::from("..[web|api]..".to_owned()).matches("a.api.b"));
    }
}
