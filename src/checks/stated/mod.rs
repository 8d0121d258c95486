//! The rules that a team has stated in its own code: ArchUnit tests and Spring Modulith. A write is refused only where
//! the real tool would surely fail, and only for what the write adds.

mod added;
mod answer;
mod archunit;
mod check;
mod cycles;
mod excuses;
mod ground;
mod judge;
mod modulith;
mod pattern;
mod read;
mod rule;
pub mod survey;
pub mod weakening;

use std::collections::BTreeSet;

pub use self::check::check;
pub use self::ground::Ground;
pub use self::modulith::{COPY_HEADING, Membership};
use self::read::Scripts;
pub use self::rule::{Rule, Source, Stated};
use crate::report::words;
use crate::source::compiled::{Read, World};
use crate::source::index::Index;

/// Following a long chain of calls takes more stack than a thread has by default.
const STACK: usize = 64 << 20;

pub fn read(index: &Index, read: Read<'_>, ground: &Ground<'_>) -> Stated {
    std::thread::scope(|scope| {
        let reader =
            std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || read_here(index, read, ground));
        reader.map_or_else(
            |_| read_here(index, read, ground),
            |it| it.join().unwrap_or_else(|bug| std::panic::resume_unwind(bug)),
        )
    })
}

fn read_here(index: &Index, read: Read<'_>, ground: &Ground<'_>) -> Stated {
    let none = BTreeSet::new();
    let world = World::new(index, read, &none, false);
    let scripts = Scripts::new(&world);
    let (found, classes) = read::find(&world, &scripts);
    let (verified, checked): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|it| it.rule.starts_with("ApplicationModules"));
    let mut rules: Vec<Rule> = checked.iter().map(|found| archunit::rule(&world, ground, found)).collect();
    rules.extend(modulith::rules(&world, &scripts, ground, &verified));
    rules.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    // Several classes may inherit one test.
    let mut seen = BTreeSet::new();
    rules.retain(|rule| seen.insert(postcard::to_allocvec(rule).unwrap_or_default()));
    let sources = scripts.files().map(|file| world.path(file).to_owned()).collect();
    Stated { rules, classes, sources, has_field_defaults: ground.has_field_defaults() }
}

impl Stated {
    pub fn world<'a>(&'a self, index: &'a Index, read: Read<'a>) -> World<'a> {
        World::new(index, read, &self.classes, self.has_field_defaults)
    }

    pub fn covers(&self, file: &str) -> bool {
        self.rules.iter().any(|rule| rule.body.as_ref().is_ok_and(|body| body.covers(file)))
    }

    /// `None` outside the applications whose modules are enforced.
    pub fn membership(&self, package: &str) -> Option<Membership> {
        self.rules.iter().find_map(|rule| rule.body.as_ref().ok()?.modules.as_ref()?.membership(package))
    }

    /// As in "ArchUnit: 19 of 21 rules enforced". `None` if there are none.
    pub fn counts(&self) -> Option<String> {
        let count = |(source, name): (Source, &str)| {
            let all: Vec<&Rule> = self.rules.iter().filter(|rule| rule.source == source).collect();
            let enforced = all.iter().filter(|rule| rule.body.is_ok()).count();
            (!all.is_empty()).then(|| format!("{name}: {enforced} of {} enforced", words::count(all.len(), "rule")))
        };
        let counts: Vec<String> = [(Source::Archunit, "ArchUnit"), (Source::Modulith, "Spring Modulith")]
            .into_iter()
            .filter_map(count)
            .collect();
        (!counts.is_empty()).then(|| counts.join("; "))
    }
}
