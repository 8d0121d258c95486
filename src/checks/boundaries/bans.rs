//! The rules that select one file, and their verdict on a name.

use std::borrow::Cow;

use super::name::{self, Name};
use super::rules::Rule;
use crate::source::jvm;
use crate::source::{Evidence, Language, Mention, Source};

pub struct Bans<'a> {
    bans: Vec<Entry<'a>>,
    exceptions: Vec<Entry<'a>>,
    own_package: Vec<&'a str>,
    language: Language,
}

pub struct Entry<'a> {
    pub rule: Rule<'a>,
    /// With `{module}` filled in.
    pub spelling: &'a str,
    name: Name<'a>,
}

impl Entry<'_> {
    fn lifts(&self, ban: &Self) -> bool {
        self.rule.follows(&ban.rule)
            && (self.rule.selector.text == ban.rule.selector.text || self.name.begins_with(&ban.name))
    }
}

impl<'a> Bans<'a> {
    pub fn new(selecting: &'a [(Rule<'a>, Cow<'a, str>)], package: &'a str, language: Language) -> Self {
        let entries = selecting.iter().map(|(rule, name)| Entry { rule: *rule, spelling: name, name: Name::new(name) });
        let (exceptions, mut bans): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.rule.allows);
        // The first ban decides, and one that only warns must not hide one that refuses.
        bans.sort_by_key(|ban| ban.rule.warns);
        let own_package = package.split(language.separator()).filter(|s| !s.is_empty()).collect();
        Self { bans, exceptions, own_package, language }
    }

    /// Drops the bans that the file cannot break, as it never writes their last word.
    pub fn narrow_to(&mut self, source: &Source) {
        self.bans.retain(|ban| ban.name.last_word().is_none_or(|word| source.may_hold(word)));
    }

    pub fn is_empty(&self) -> bool {
        self.bans.is_empty()
    }

    pub fn last_words(&self) -> Vec<&'a str> {
        self.bans.iter().filter_map(|ban| ban.name.last_word()).collect()
    }

    /// The first ban that the mention breaks, and how many of its segments make up the forbidden name.
    pub fn broken_by(&self, mention: Mention) -> Option<(&Entry<'a>, usize)> {
        let Mention { segments, package_len, .. } = mention;
        let package = &segments[..package_len];
        if package == self.own_package {
            return None;
        }
        self.bans.iter().find_map(|ban| {
            let depth = ban.name.depth_in(segments, package_len)?;
            let proven = match mention.evidence {
                Evidence::Written => true,
                // Only a ban on one type shows that a wildcard brings that type in.
                _ if ban.name.has_ending() => false,
                Evidence::Imported(supplied) => depth > supplied,
                Evidence::Guessed(supplied) => depth > supplied && ban.name.starts_with_word(),
            };
            let lifted = || {
                let mut exceptions = self.exceptions.iter();
                exceptions
                    .any(|exception| exception.name.depth_in(segments, package_len).is_some() && exception.lifts(ban))
            };
            (proven && !self.is_built_in(package, depth) && !lifted()).then_some((ban, depth.max(mention.name_len)))
        })
    }

    /// What a language imports by itself is free to use, short of a ban on one member of it.
    fn is_built_in(&self, package: &[&str], ban_depth: usize) -> bool {
        match self.language {
            Language::Rust => false,
            _ if package == ["java", "lang"] => ban_depth <= package.len() + 1,
            Language::Kotlin => ban_depth <= package.len() && jvm::is_kotlin_default(package),
            Language::Java => false,
        }
    }

    /// The names that `!` rules take out of `ban`.
    pub fn allowed_despite(&self, ban: &Entry) -> Vec<String> {
        let exceptions = self.exceptions.iter().filter(|exception| exception.lifts(ban));
        let relevant = exceptions.filter(|exception| name::may_overlap(exception.name.parts(), ban.name.parts()));
        relevant.map(|exception| exception.spelling.trim_end_matches('.').to_owned()).collect()
    }
}
