//! `find`, with the tests that go by name and type. Any other leaves its files unknown.

use std::path::PathBuf;

use crate::shell::How;
use crate::shell::disk::{Entry, MAX_FOLDER_FILES};
use crate::shell::limits::Limited;
use crate::shell::run::{Shell, State, Status};
use crate::shell::text::{basename, known, unknown};

const UNFOLLOWED_ACTIONS: [&str; 7] = ["-execdir", "-ok", "-okdir", "-fprint", "-fprint0", "-fprintf", "-fls"];

enum Test<'a> {
    Name(&'a str),
    NameInAnyCase(String),
    Path(&'a str),
    Type(Entry),
}

enum Step<'a> {
    Delete,
    Print(char),
    Exec { command: &'a [String], in_batches: bool },
}

#[derive(Default)]
struct Search<'a> {
    /// Each with whether it must hold or must fail.
    tests: Vec<(Test<'a>, bool)>,
    steps: Vec<Step<'a>>,
    min_depth: usize,
    max_depth: Option<usize>,
    is_unclear: bool,
}

struct Found {
    spelled: String,
    path: PathBuf,
    entry: Entry,
    depth: usize,
}

impl<'a> Search<'a> {
    fn parse(mut words: &'a [String]) -> Self {
        let (mut search, mut holds) = (Self::default(), true);
        while let Some(word) = words.split_off_first() {
            let mut value = || words.split_off_first().map_or("", String::as_str);
            let mut test = None;
            match word.as_str() {
                "!" | "-not" => {
                    holds = !holds;
                    continue;
                }
                "-a" | "-and" | "-depth" => {}
                "-name" => test = Some(Test::Name(value())),
                "-iname" => test = Some(Test::NameInAnyCase(value().to_lowercase())),
                "-path" | "-wholename" => test = Some(Test::Path(value())),
                "-type" => match value() {
                    "f" => test = Some(Test::Type(Entry::File)),
                    "d" => test = Some(Test::Type(Entry::Folder)),
                    _ => search.is_unclear = true,
                },
                "-maxdepth" => search.max_depth = Some(value().parse().unwrap_or(0)),
                "-mindepth" => search.min_depth = value().parse().unwrap_or(usize::MAX),
                "-delete" => search.steps.push(Step::Delete),
                "-print" => search.steps.push(Step::Print('\n')),
                "-print0" => search.steps.push(Step::Print('\0')),
                "-exec" => {
                    let end = words.iter().position(|word| word == ";" || word == "+").unwrap_or(words.len());
                    let in_batches = words.get(end).is_some_and(|word| word == "+");
                    search.steps.push(Step::Exec { command: &words[..end], in_batches });
                    words = words.get(end + 1..).unwrap_or_default();
                    // The command's status is a test for whatever follows.
                    search.is_unclear |= !words.is_empty();
                }
                _ => search.is_unclear = true,
            }
            search.is_unclear |= test.is_none() && !holds;
            search.tests.extend(test.map(|test| (test, holds)));
            holds = true;
        }
        if search.steps.is_empty() {
            search.steps.push(Step::Print('\n'));
        }
        search
    }
}

impl Shell<'_> {
    pub(super) fn find(&mut self, args: &[String], state: &State) -> Limited<Status> {
        let starts = args.iter().take_while(|arg| !arg.starts_with(['-', '!', '('])).count();
        let (here, search) = ([".".to_owned()], Search::parse(&args[starts..]));
        let starts = if starts == 0 { &here } else { &args[..starts] };
        let is_clear = !search.is_unclear && args.iter().all(|arg| known(arg).is_some());
        let is_needed = search.steps.iter().any(|step| self.needs_files(step));
        let mut found = if is_clear && is_needed { self.walk(&search, starts, state)? } else { None };
        if let Some(many) = found.as_mut().filter(|found| found.len() > MAX_FOLDER_FILES) {
            many.sort_by_key(|one| (one.entry == Entry::Folder, one.depth));
            many.truncate(MAX_FOLDER_FILES);
            self.world.lose_track();
        }
        let deletes_unknown = found.is_none() && search.steps.iter().any(|step| matches!(step, Step::Delete));
        if deletes_unknown || args.iter().any(|arg| UNFOLLOWED_ACTIONS.contains(&arg.as_str())) {
            self.world.lose_track();
        }
        let names = match &found {
            Some(all) => all.iter().map(|one| one.spelled.clone()).collect(),
            None => vec![unknown()],
        };
        for step in &search.steps {
            match step {
                Step::Delete => {
                    for one in found.iter().flatten() {
                        self.world.write(one.path.clone(), How::Remove);
                    }
                }
                Step::Print(end) => names.iter().try_for_each(|name| self.print(&format!("{name}{end}")))?,
                Step::Exec { command: [command @ .., _], in_batches: true } if !names.is_empty() => {
                    self.run(&[command, &names].concat(), state)?;
                }
                Step::Exec { command, .. } => self.run_for_each(command, &names, state)?,
            }
            self.budget.steps(names.len())?;
        }
        Ok(None)
    }

    fn run_for_each(&mut self, command: &[String], names: &[String], state: &State) -> Limited<()> {
        for name in names {
            let argv = self.filled(command, "{}", name)?;
            self.run(&argv, state)?;
            if !self.budget.may_unroll() {
                self.unknown_program();
                break;
            }
        }
        Ok(())
    }

    /// Most searches only look, and must not pay for a walk of the tree.
    fn needs_files(&self, step: &Step) -> bool {
        let writes = |name: &str| self.table.changes_files(name);
        match step {
            Step::Delete => true,
            Step::Print(_) => self.is_heard() && self.seen.bare_words.iter().any(|word| writes(word)),
            Step::Exec { command, .. } => self.world.wants_reads || command.iter().any(|word| writes(word)),
        }
    }

    fn walk(&mut self, search: &Search, starts: &[String], state: &State) -> Limited<Option<Vec<Found>>> {
        let (mut pending, mut found) = (Vec::new(), Vec::new());
        for start in starts.iter().rev() {
            let Some(path) = self.world.target_entry(state.dir(), start) else { return Ok(None) };
            pending.push(Found { spelled: start.clone(), entry: self.world.disk.entry(&path), path, depth: 0 });
        }
        while let Some(one) = pending.pop() {
            if one.entry == Entry::Folder && search.max_depth.is_none_or(|max| one.depth < max) {
                let entries = self.world.disk.list(&one.path).into_iter().rev().filter(|(name, _)| name != ".git");
                pending.extend(entries.map(|(name, entry)| {
                    let spelled = format!("{}/{name}", one.spelled.strip_suffix('/').unwrap_or(&one.spelled));
                    Found { spelled, path: one.path.join(name), entry, depth: one.depth + 1 }
                }));
            }
            if one.entry != Entry::Missing && one.depth >= search.min_depth && self.passes(search, &one)? {
                found.push(one);
            }
        }
        if self.world.disk.is_exhausted() {
            self.world.lose_track();
        }
        Ok(Some(found))
    }

    fn passes(&mut self, search: &Search, one: &Found) -> Limited<bool> {
        for (test, holds) in &search.tests {
            self.budget.text(one.spelled.len())?;
            let result = match test {
                Test::Name(pattern) => self.fits(pattern, basename(&one.spelled))?,
                Test::NameInAnyCase(pattern) => self.fits(pattern, &basename(&one.spelled).to_lowercase())?,
                Test::Path(pattern) => self.fits(pattern, &one.spelled)?,
                Test::Type(entry) => Some(one.entry == *entry),
            };
            if result != Some(*holds) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
