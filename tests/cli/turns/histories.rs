//! Random histories on real git, beside a model of who wrote which line. Every line is unique, and most are a fault.
//!
//! `ARCHHOOK_HISTORIES=FIRST..END` tries other seeds than the usual few.

use std::collections::BTreeSet;

use super::{quietly, shop, teammate};
use crate::support::{Host, Scratch};

const SOURCES: [&str; 2] = ["src/main/java/com/acme/domain/A.java", "src/main/java/com/acme/domain/B.java"];
/// Outside the territory.
const SETTINGS: &str = "settings.yml";
const FILES: [&str; 3] = [SOURCES[0], SOURCES[1], SETTINGS];
const PLACES: usize = 8;
const STEPS: usize = 30;
/// A refusal spells out no more.
const MOST_OWED: usize = 7;

const GIT: [&str; 10] = [
    "git commit -qam work",
    "git pull -q --rebase --autostash . theirs",
    "git pull -q --no-rebase --no-edit --autostash . theirs",
    "git commit -qam work; git merge -q --no-edit theirs",
    "git commit -qam work; git rebase -q theirs",
    "git stash -q",
    "git stash pop -q",
    "git switch -q side",
    "git switch -q main",
    "git commit -qam work; git switch -q main && git merge -q --no-edit side",
];

/// A Claude Code window, and what the model knows of its work.
struct Window<'a> {
    host: Host<'a>,
    /// The lines that it has written, and that no Stop has seen in the tree.
    owed: BTreeSet<String>,
    /// It has changed a source in a way that leaves no line of its own.
    has_resolved: bool,
}

struct World<'a> {
    shop: &'a Scratch,
    windows: [Window<'a>; 2],
    random: u64,
    lines: usize,
    log: Vec<String>,
}

#[test]
fn every_fault_of_the_agents_is_reported_no_other_is_blamed_and_no_line_is_lost() {
    let seeds = std::env::var("ARCHHOOK_HISTORIES").unwrap_or_else(|_| "0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let (mut faults, mut restores) = (0, 0);
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let places = |comment: &str| (0..PLACES).map(|place| format!("{comment} place {place}\n")).collect::<String>();
        let source = format!("package com.acme.domain;\n{}class Some {{}}\n", places("//"));
        let always_red = ("mvnw", "#!/bin/sh\necho '[ERROR] the tests ran'; exit 1\n");
        let shop = shop(&[(SOURCES[0], &source), (SOURCES[1], &source), (SETTINGS, &places("#")), always_red]);
        let mut world = World::new(&shop, seed);
        (0..STEPS).for_each(|_| world.step());
        (0..2).for_each(|window| world.stop(window));
        faults += world.log.iter().filter(|line| line.starts_with("reported")).count();
        restores += world.log.iter().filter(|line| line.starts_with("restored")).count();
    }
    assert!(faults > 0 && restores > 0, "these seeds reach no assertion");
}

/// Until its first call, a skill answers for all that changes outside its territory.
fn prompt(host: &Host<'_>) {
    host.prompt("/implement");
    host.bash("append note /dev/null");
}

impl<'a> World<'a> {
    fn new(shop: &'a Scratch, seed: u64) -> Self {
        shop.sh("git branch side").succeeds();
        teammate(shop, "append first docs/a.md");
        let windows = ["one", "two"].map(|session| {
            let host = shop.host().session(session);
            prompt(&host);
            Window { host, owed: BTreeSet::new(), has_resolved: false }
        });
        let random = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
        Self { shop, windows, random, lines: 0, log: vec![format!("seed {seed}")] }
    }

    fn below(&mut self, end: usize) -> usize {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        usize::try_from((self.random >> 32) % end as u64).unwrap()
    }

    fn step(&mut self) {
        let (window, file, git) = (usize::from(self.below(4) == 0), FILES[self.below(3)], GIT[self.below(GIT.len())]);
        match self.below(12) {
            _ if self.windows[window].owed.len() >= MOST_OWED => self.stop(window),
            0 => self.edit(window),
            1 | 2 => self.script(window, file, "", ""),
            3 => self.script(window, file, "", &format!("; {git}")),
            4 => self.script(window, file, &format!("{{ {git}; }} && "), ""),
            5 => {
                let (_, command) = self.new_line("Person", file);
                self.person(&command);
            }
            6 => {
                let (_, command) = self.new_line("Teammate", file);
                self.log.push(format!("teammate: {command}"));
                teammate(self.shop, &command);
            }
            7 | 8 => self.bash(window, git),
            9 => self.person(git),
            10 => {
                self.log.push(format!("window {window} is interrupted"));
                prompt(&self.windows[window].host);
            }
            _ => self.stop(window),
        }
        self.resolve_conflicts(window);
    }

    /// Its name, and a command that adds it.
    fn new_line(&mut self, author: &str, file: &str) -> (String, String) {
        self.lines += 1;
        let name = format!("{author}{}x", self.lines);
        let line = if file == SETTINGS { format!("{name}: 1") } else { format!("import org.springframework.{name};") };
        (name, format!("sed -i '/place {}/a {line}' {file}", self.below(PLACES)))
    }

    fn edit(&mut self, window: usize) {
        let (file, place) = (SOURCES[self.below(2)], format!("// place {}\n", self.below(PLACES)));
        let (name, _) = self.new_line("Edit", file);
        self.log.push(format!("window {window} edits {file}: {name} at {place}"));
        self.windows[window].host.edit(file, &place, &format!("{place}// {name}\n")).passes();
        self.windows[window].owed.insert(name);
    }

    fn script(&mut self, window: usize, file: &str, before: &str, after: &str) {
        let (name, write) = self.new_line("Script", file);
        self.log.push(format!("the script is: {write}"));
        self.bash(window, &format!("{before}{}{after}", quietly(self.shop, &write)));
        self.windows[window].owed.insert(name);
    }

    fn bash(&mut self, window: usize, command: &str) {
        self.log.push(format!("window {window}: {command}"));
        self.windows[window].host.bash(command).is_silent();
    }

    fn person(&mut self, command: &str) {
        self.log.push(format!("person: {command}"));
        self.shop.sh(command);
    }

    /// By keeping both sides.
    fn resolve_conflicts(&mut self, window: usize) {
        let finish = "git add -u; if test -d .git/rebase-merge; then GIT_EDITOR=true git rebase --continue; \
                      elif test -f .git/MERGE_HEAD; then git commit -q --no-edit; else git reset -q; git stash drop -q; fi";
        while !self.shop.sh("git ls-files --unmerged").stdout.is_empty() {
            let drop_markers = |files: &str| format!("sed -i '/^[<=>]\\{{7\\}}/d' {files}");
            let sources = SOURCES.join(" ");
            if self.shop.read(SETTINGS).contains("<<<<<<<") || self.below(2) == 0 {
                self.person(&format!("{}; {finish}", drop_markers(&FILES.join(" "))));
            } else {
                self.bash(window, &format!("{} {sources}; {finish}", quietly(self.shop, &drop_markers(&sources))));
                self.windows[window].has_resolved = true;
            }
        }
    }

    /// The names of the lines that `text` holds.
    fn names(text: &str) -> BTreeSet<String> {
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let is_name = |word: &&str| word.strip_suffix('x').is_some_and(|rest| rest.ends_with(char::is_numeric));
        words.filter(|word| word.starts_with(char::is_uppercase)).filter(is_name).map(str::to_owned).collect()
    }

    fn stop(&mut self, window: usize) {
        self.log.push(format!("window {window} stops"));
        let Window { host, owed, has_resolved } = &mut self.windows[window];
        let (in_sources, in_settings) =
            (Self::names(&SOURCES.map(|file| self.shop.read(file)).concat()), Self::names(&self.shop.read(SETTINGS)));
        let (own_code, strays) = (&in_sources & owed, &in_settings & owed);
        let faults: BTreeSet<_> = own_code.iter().filter(|name| name.starts_with("Script")).cloned().collect();

        let answer = host.stop();
        let story = format!("\n{}\n{answer:?}", self.log.join("\n"));
        assert!(!answer.to_person.contains("could not"), "{story}");
        assert_eq!(Self::names(&answer.to_model), faults, "the imports that are blamed{story}");
        assert_eq!(answer.to_model.contains(SETTINGS), !strays.is_empty(), "the strays {strays:?}{story}");
        let was_tested = answer.to_model.contains("the tests ran");
        assert!(was_tested != own_code.is_empty() || (was_tested && *has_resolved), "testing {own_code:?}{story}");
        self.log.extend(faults.iter().map(|name| format!("reported {name}")));

        if !strays.is_empty() {
            host.bash("archhook guard restore").passes();
            assert_eq!(Self::names(&self.shop.read(SETTINGS)), &in_settings - &strays, "after restore{story}");
            self.log.push(format!("restored {strays:?}"));
        }
        host.give_up().passes();
        prompt(host);
        owed.retain(|name| !own_code.contains(name) && !strays.contains(name));
    }
}
