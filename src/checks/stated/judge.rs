//! What a file surely breaks.

use std::collections::BTreeSet;

use super::answer::{Asker, Thing};
use super::cycles::{Cycles, Slicer};
use super::excuses;
use super::rule::{Body, Clause, Rule, Stated, Subject};
use crate::source::compiled::{Class, Compiled, Truth, Ty, Use, Way, World};
use crate::source::index::FileId;
use crate::workspace::path;

#[derive(Clone)]
pub struct Violation {
    /// A place in [`Stated::rules`].
    pub rule: usize,
    pub path: String,
    pub line: u32,
    pub class: String,
    /// Empty where it is about the class as a whole.
    pub member: String,
    /// The class that it uses, if that is the fault.
    pub target: String,
    /// What it does, as in `OrderService.total calls Clock.now`.
    pub what: String,
    /// For a rule that demands several things, which.
    pub says: String,
    /// The edge with which it closes a cycle.
    pub edge: Option<(String, String)>,
}

pub struct Judge<'a> {
    pub world: &'a World<'a>,
    /// Those that are in force, each with its place.
    rules: Vec<(usize, Asker<'a>, Option<Cycles<'a>>)>,
}

impl<'a> Judge<'a> {
    pub fn new(stated: &'a Stated, world: &'a World<'a>) -> Self {
        let in_force = |(at, rule): (usize, &'a Rule)| {
            let asker = Asker { world, body: rule.body.as_ref().ok()? };
            let slicer: Option<Slicer<'a>> = match (&asker.body.cycles, &asker.body.modules) {
                (Some(slices), _) => Some(Box::new(|package| slices.pattern.slice(package))),
                (_, Some(modules)) if modules.forbids_cycles() => Some(Box::new(|package| modules.slice(package))),
                _ => None,
            };
            Some((
                at,
                asker,
                slicer.map(|slicer| Cycles::new(asker, slicer, asker.body.cycles.as_ref().map(|it| &it.ignored))),
            ))
        };
        Self { world, rules: stated.rules.iter().enumerate().filter_map(in_force).collect() }
    }

    pub fn violations(&self, file: FileId) -> Vec<Violation> {
        let path = self.world.path(file);
        let mut covering = self.rules.iter().filter(|(_, asker, _)| asker.body.covers(path)).peekable();
        if covering.peek().is_none() {
            return Vec::new();
        }
        let compiled = self.world.compile(file);
        covering
            .flat_map(|(rule, asker, cycles)| {
                Case { rule: *rule, asker: *asker, path, file }.judge(&compiled, cycles.as_ref())
            })
            .collect()
    }

    /// Whether the edge of `violation` lies on a cycle here.
    pub fn has_cycle_of(&self, violation: &Violation) -> bool {
        let cycles =
            self.rules.iter().find(|(rule, ..)| *rule == violation.rule).and_then(|(.., cycles)| cycles.as_ref());
        cycles.zip(violation.edge.as_ref()).is_some_and(|(cycles, (from, to))| cycles.is_in_cycle(from, to))
    }

    /// The clauses that need a subject, each with its rule's place.
    pub fn needing_subjects(&self) -> impl Iterator<Item = (usize, Asker<'a>, &'a Clause)> {
        let of_rule = |(rule, asker, _): &(usize, Asker<'a>, _)| {
            let (rule, asker) = (*rule, *asker);
            asker.body.clauses.iter().filter(|clause| clause.needs_subject).map(move |clause| (rule, asker, clause))
        };
        self.rules.iter().flat_map(of_rule)
    }
}

impl Body {
    pub fn covers(&self, file: &str) -> bool {
        self.scope.folders.iter().any(|folder| path::is_within(file, folder))
    }
}

/// One rule on one file.
struct Case<'a> {
    rule: usize,
    asker: Asker<'a>,
    path: &'a str,
    file: FileId,
}

impl Case<'_> {
    fn judge(&self, compiled: &Compiled, cycles: Option<&Cycles<'_>>) -> Vec<Violation> {
        let (asker, mut found) = (self.asker, Vec::new());
        for class in compiled.classes.iter().filter(|class| asker.is_imported(&class.ty) == Truth::Yes) {
            asker.body.clauses.iter().for_each(|clause| self.clause(clause, class, &mut found));
            for (thing, says) in asker.body.modules.iter().flat_map(|modules| modules.faults(asker, class)) {
                found.push(Violation { says, ..self.violation(thing, class) });
            }
            found.extend(cycles.iter().flat_map(|cycles| self.cycles(cycles, class)));
        }
        // ArchUnit counts the same thing on one line once.
        let mut seen = BTreeSet::new();
        found.retain(|it| seen.insert((it.what.clone(), it.line)));
        if !asker.body.ignored.is_empty() {
            let imports: Vec<&str> =
                asker.world.index.summary(self.file).imports.iter().map(|it| it.name.as_str()).collect();
            let names = |it: &Violation| {
                format!("{}.{} {} {} {} java.lang.", it.class, it.member, it.what, self.path, imports.join(" "))
            };
            found.retain(|it| it.edge.is_none() && !excuses::may_be_ignored(&asker.body.ignored, &names(it)));
        }
        match &asker.body.frozen {
            Some(stored) => excuses::without_frozen(found, stored),
            None => found,
        }
    }

    fn clause(&self, clause: &Clause, class: &Class, found: &mut Vec<Violation>) {
        let whole = (clause.subject == Subject::Classes).then_some(Thing::Class(&class.ty, Some(class)));
        let members =
            class.members.iter().filter(|it| clause.subject.takes(it.kind)).map(|it| Thing::Member(&class.ty, it));
        let is = |test, thing| self.asker.ask(test, thing) == Truth::Yes;
        for subject in whole.into_iter().chain(members).filter(|it| is(&clause.that, *it) && is(&clause.fault, *it)) {
            let mut things = Vec::new();
            if whole.is_some() {
                self.asker.witnesses(&clause.fault, class, true, &mut things);
            }
            things.extend(things.is_empty().then_some(subject));
            found.extend(
                things.into_iter().map(|thing| Violation { says: clause.says.clone(), ..self.violation(thing, class) }),
            );
        }
    }

    fn cycles(&self, cycles: &Cycles<'_>, class: &Class) -> Vec<Violation> {
        let mut seen = BTreeSet::new();
        let edges = class.uses.iter().filter_map(|found| Some((found, cycles.edge(&class.ty, found)?)));
        let closing = |(found, (from, to)): (&Use, (String, String))| {
            let step = |(slice, file): (String, FileId)| {
                format!(" -> {slice} (by {})", self.asker.world.path(file).rsplit('/').next().unwrap_or_default())
            };
            let way: String = cycles.way_back(&from, &to)?.into_iter().map(step).collect();
            let says = format!("no cycles, and this closes {from} -> {to}{way}");
            Some(Violation { says, edge: Some((from, to)), ..self.violation(Thing::Use(&class.ty, found), class) })
        };
        edges.filter(|(_, edge)| seen.insert(edge.clone())).filter_map(closing).collect()
    }

    fn violation(&self, thing: Thing<'_>, class: &Class) -> Violation {
        let (line, member, target) = match thing {
            Thing::Class(..) => (class.line, "", ""),
            Thing::Member(_, member) => (member.line, member.name.as_str(), ""),
            Thing::Use(_, found) => (found.line, found.within.as_str(), found.target.name.as_str()),
        };
        let what = format!(
            "`{}`{}",
            titled(&class.ty, member),
            if let Thing::Use(_, found) = thing { deed(found) } else { String::new() }
        );
        let (class, member, target) = (class.ty.name.clone(), member.to_owned(), target.to_owned());
        Violation {
            rule: self.rule,
            path: self.path.to_owned(),
            line,
            class,
            member,
            target,
            what,
            says: String::new(),
            edge: None,
        }
    }
}

fn titled(ty: &Ty, member: &str) -> String {
    let class = ty.name.rsplit('.').next().unwrap_or_default();
    match member {
        "" => class.to_owned(),
        "<init>" => format!("{class}()"),
        _ => format!("{class}.{member}"),
    }
}

fn deed(found: &Use) -> String {
    let verb = match found.way {
        Way::Declares | Way::Names => return format!(" depends on `{}`", found.target.name),
        Way::Creates => return format!(" creates `{}`", found.target.name),
        Way::Calls | Way::Refers => "calls",
        Way::Gets => "reads",
        Way::Sets => "sets",
    };
    format!(" {verb} `{}.{}`", found.target.name, found.name)
}
