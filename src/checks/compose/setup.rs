//! Which compose files a project has, which of them go together, and whom each serves.

use std::collections::BTreeSet;

use super::layout::{self, name_of};
use super::service::Service;
use super::stack::{self, Read, Stack, Start, folder_of};
use super::variables::Lookup;
use super::vocabulary::is_for_elsewhere;
use crate::workspace::path;

/// Each is read and judged with its base.
const MAX_OVERLAYS: usize = 16;

/// How sure it is that developers start it. The surest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// By `spring.docker.compose.file`.
    Named,
    /// What `docker compose up` starts in the folder that it serves.
    Usual,
    /// The same, in a folder below, such as `docker`.
    Below,
    /// A file with a name of its own, which stands alone.
    Guessed,
    /// Another way to start the same services. It is not judged, but what works with it is no fault.
    Spare,
}

pub struct Setup {
    pub stack: Stack,
    pub rank: Rank,
    /// The folder whose modules it serves.
    pub scope: String,
    /// Its services with each file laid over them that is made for that.
    pub overlaid: Vec<Vec<Service>>,
}

impl Setup {
    /// None if it cannot be read.
    pub fn services(&self) -> &[Service] {
        self.stack.services.as_deref().unwrap_or_default()
    }

    pub fn main_file(&self) -> &str {
        self.stack.files.first().map_or("", String::as_str)
    }

    pub fn is_judged(&self) -> bool {
        self.rank != Rank::Spare
    }
}

pub struct Finder<'a> {
    pub read: Read<'a>,
    pub shell: Lookup<'a>,
    /// The folders of modules and of other projects.
    pub projects: BTreeSet<&'a str>,
}

impl Finder<'_> {
    /// `named` has each module with the files that its configuration names, and `candidates` what else may be one.
    pub fn find(&self, named: &[(&str, Vec<String>)], candidates: &[&str]) -> Vec<Setup> {
        let mut setups: Vec<_> =
            named.iter().map(|(module, files)| self.setup(Start::Files(files), module, Rank::Named)).collect();
        let (usual, others): (Vec<&str>, Vec<&str>) =
            candidates.iter().filter(|file| self.is_for_developers(file)).partition(|it| layout::has_usual_name(it));
        // A project's `.env` may name its files.
        let folders: BTreeSet<_> =
            usual.iter().map(|file| folder_of(file)).chain(self.projects.iter().copied()).chain([""]).collect();
        for folder in folders {
            let scope = self.scope_of(folder);
            let setup = self.setup(Start::In(folder), scope, if scope == folder { Rank::Usual } else { Rank::Below });
            setups.extend(Some(setup).filter(|setup| !setup.stack.files.is_empty()));
        }
        let mut overlays = Vec::new();
        for file in others {
            if setups.iter().any(|setup| setup.stack.looked_at.contains(file)) || !self.is_compose(file) {
                continue;
            }
            let alone = self.setup(Start::Files(&[file.to_owned()]), self.scope_of(folder_of(file)), Rank::Guessed);
            if alone.services().iter().any(Service::is_incomplete) {
                overlays.push(alone);
            } else {
                let is_rival = |other: &Setup| other.rank < Rank::Guessed && shares_services(other, &alone);
                let rank = if setups.iter().any(is_rival) { Rank::Spare } else { Rank::Guessed };
                setups.push(Setup { rank, ..alone });
            }
        }
        drop_parts(&mut setups);
        for at in 0..setups.len() {
            let setup = &setups[at];
            let over = overlays.iter().filter(|it| shares_services(setup, it)).map(|overlay| [setup, overlay]);
            // Of two files with names of their own, either may be the base of the other.
            let is_base =
                |it: &&Setup| [it.rank, setup.rank] == [Rank::Guessed; 2] && it.main_file() != setup.main_file();
            let under = setups.iter().filter(is_base).filter(|it| shares_services(setup, it)).map(|base| [base, setup]);
            let lists: Vec<_> = over
                .chain(under)
                .take(MAX_OVERLAYS)
                .map(|pair| pair.map(|it| it.stack.files.clone()).concat())
                .collect();
            let services =
                |files: &Vec<String>| self.setup(Start::Files(files), &setup.scope, Rank::Spare).stack.services.ok();
            setups[at].overlaid = lists.iter().filter_map(services).collect();
        }
        setups
    }

    /// Whether its path does not set it aside for production, tests or examples.
    fn is_for_developers(&self, file: &str) -> bool {
        !is_for_elsewhere(&file[self.scope_of(folder_of(file)).len()..])
    }

    /// One that cannot be read counts if its name says so.
    pub fn is_compose(&self, file: &str) -> bool {
        (self.read)(file).map_or_else(
            |_| name_of(file).contains("compose"),
            |text| text.is_some_and(|text| layout::looks_like_compose(&text)),
        )
    }

    /// The nearest folder that is a project or holds one.
    fn scope_of<'f>(&self, folder: &'f str) -> &'f str {
        let holds_project = |above: &&str| self.projects.iter().any(|project| path::is_within(project, above));
        path::with_parents(folder).find(holds_project).unwrap_or_default()
    }

    fn setup(&self, start: Start<'_>, scope: &str, rank: Rank) -> Setup {
        // The shell's choice of files is for the folder that it stands in.
        let is_at_root = matches!(start, Start::In(""));
        let shell = |name: &str| (self.shell)(name).filter(|_| is_at_root || name != "COMPOSE_FILE");
        let stack = stack::load(start, scope, self.read, &shell);
        Setup { stack, rank, scope: scope.to_owned(), overlaid: Vec::new() }
    }
}

fn shares_services(a: &Setup, b: &Setup) -> bool {
    a.scope == b.scope && a.services().iter().any(|one| b.services().iter().any(|other| one.name == other.name))
}

/// A file that another setup includes, extends or lists is judged there, where its variables are known.
fn drop_parts(setups: &mut Vec<Setup>) {
    let mut at = 0;
    while let Some(setup) = setups.get(at) {
        let holds_it = |(index, other): (usize, &Setup)| {
            index != at && other.scope == setup.scope && other.stack.looked_at.contains(setup.main_file())
        };
        if setup.rank > Rank::Usual && setups.iter().enumerate().any(holds_it) {
            setups.remove(at);
        } else {
            at += 1;
        }
    }
}
