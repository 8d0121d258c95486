//! Notes each tool call that may write: who made it, what it may touch, and when it began and ended.

mod advice;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::{Context, Mode, books, pauses, phases};
use crate::change::look;
use crate::change::{Origin, Way, history, proposed};
use crate::checks::commands;
use crate::claude::{EventKind, Tool, ToolCall};
use crate::project::Project;
use crate::report::Verdict;
use crate::shell::{Effects, Runs};
use crate::state::{Act, Journal, Memo, Reach};
use crate::workspace::{Checkout, GUARD_FILES, path, store};

/// Between a command's end and our hearing of it.
const SLACK: Duration = Duration::from_secs(2);

/// How much of a command is searched for the path of a worktree.
const MOST_WORDS: usize = 200;

/// What one call may do.
struct Intent {
    way: Way,
    reach: Reach,
    git_calls: Vec<Vec<String>>,
    goes_on: bool,
    places: Vec<Footprint>,
}

/// Its part in one checkout. Paths are root-relative.
struct Footprint {
    project: Rc<Project>,
    writes: BTreeSet<String>,
}

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let hears_ends = context.mode == Mode::Hook;
    let is_paused = pauses::covers_event(context);
    match &context.event.kind {
        // What is written in a pause is nobody's, and must not fall to the call that began it.
        EventKind::AfterTool(call) | EventKind::ToolFailed(call) if is_paused => note_all(context, [call], Memo::Ended),
        EventKind::AfterBatch(calls) if is_paused => note_all(context, calls, Memo::Ended),
        _ if is_paused => Ok(()),
        EventKind::SubagentStart => books::enter(context, &context.working_project()),
        EventKind::BeforeTool(call) if verdict.refusals.is_empty() => begin(context, call, verdict),
        EventKind::AfterTool(call) | EventKind::ToolFailed(call) if hears_ends => end(context, call, verdict),
        EventKind::PermissionAsked(call) if hears_ends => note_all(context, [call], Memo::Waits),
        EventKind::AfterBatch(calls) if hears_ends => {
            calls.iter().try_for_each(|call| note_unannounced(context, call, verdict))?;
            // A call that was denied has no event of its own.
            note_all(context, calls, Memo::Ended)
        }
        _ => Ok(()),
    }
}

fn begin(context: &Context<'_>, call: &ToolCall, verdict: &mut Verdict) -> Result<()> {
    let Some(id) = id(context, call) else { return Ok(()) };
    let intent = intent(context, call);
    for place in &intent.places {
        books::enter(context, &place.project)?;
        // What the person has saved since the last look must not be taken for the script's, or lost with it.
        if intent.reach == Reach::Script || Journal::peek(&place.project.root)?.is_full() {
            books::look(context, &place.project, verdict, |_| ())?;
        }
        let mut act = act(context, &id, &intent, place, verdict)?;
        if context.mode == Mode::Hook {
            // No build starts fast enough for a file's time to lag behind this.
            act.began = if intent.reach == Reach::Build { context.started } else { context.started - look::TICK };
            act.is_waiting = !verdict.questions.is_empty();
        }
        let (journal, mut memos) = (Journal::open(&place.project.root)?, Vec::new());
        memos.extend((context.mode == Mode::Hook).then(|| Memo::Ended(id.clone())));
        memos.extend(look::glance(&place.project, &journal.copies, &place.writes));
        memos.push(Memo::Began(act));
        journal.note(&memos)?;
    }
    Ok(())
}

fn end(context: &Context<'_>, call: &ToolCall, verdict: &mut Verdict) -> Result<()> {
    let Some(id) = id(context, call) else { return Ok(()) };
    let mut intent = intent(context, call);
    // What a command has removed can no longer be found, so it may seem to write nothing.
    if intent.places.is_empty() && Journal::peek(&context.working_project().root)?.mentions(&id) {
        intent.place(context.working_project());
    }
    let ran_for = context.event.detail.duration_ms.map(Duration::from_millis);
    for place in &intent.places {
        if intent.git_calls.iter().any(|call| call.starts_with(&["worktree".into(), "add".into()])) {
            books::enter_new(context, &place.project)?;
        }
        let mut act = act(context, &id, &intent, place, verdict)?;
        // The person may have edited while the call waited for their permission.
        act.began = ran_for.and_then(|time| context.started.checked_sub(time + SLACK)).unwrap_or(act.began);
        if intent.way == Way::Tool {
            note_done(&place.project, act)?;
            continue;
        }
        Journal::open(&place.project.root)?.note(&[Memo::Began(act)])?;
        let session = context.session()?.id();
        let due = books::look(context, &place.project, verdict, |book| {
            book.end_act(&id, intent.goes_on);
            advice::due(&place.project, book.accounts.get(&session)?)
        })?;
        if let Some(due) = due {
            verdict.contain("advice on what it wrote", |verdict| advice::give(context, &place.project, due, verdict));
        }
    }
    Ok(())
}

/// For an act that has written its files and nothing else, which needs no look.
fn note_done(project: &Project, act: Act) -> Result<()> {
    let (journal, id) = (Journal::open(&project.root)?, act.id.clone());
    let mut memos = look::glance(project, &journal.copies, &act.files);
    memos.insert(0, Memo::Began(act));
    memos.push(Memo::Ended(id));
    Ok(journal.note(&memos)?)
}

/// Runs the formatter, whose changes to the root-relative `files` go with the agent's.
pub fn formatting<T>(context: &Context<'_>, project: &Project, files: &[String], run: impl FnOnce() -> T) -> Result<T> {
    let origin = Origin { agent_id: None, territory: None, way: Way::Formatter };
    let act = Act::new("formatter", &context.session()?.id(), origin, files.iter().cloned().collect());
    let journal = Journal::open(&project.root)?;
    let mut memos = look::glance(project, &journal.copies, files);
    memos.push(Memo::Began(act.clone()));
    journal.note(&memos)?;
    drop(journal);
    let result = run();
    note_done(project, act).map(|()| result)
}

/// A tool of an MCP server is heard of only here. It answers for the files that its input names.
fn note_unannounced(context: &Context<'_>, call: &ToolCall, verdict: &mut Verdict) -> Result<()> {
    let mut intent = Intent::new(Way::Script, Reach::Nothing);
    for file in call.possible_writes().iter().map(|name| context.cwd.join(name)).filter(|file| file.is_file()) {
        intent.add(context, &path::resolve(&file));
    }
    for place in intent.places.iter().filter(|place| !pauses::covers(context, &place.project)) {
        note_done(&place.project, act(context, &call.name, &intent, place, verdict)?)?;
    }
    Ok(())
}

fn note_all<'a>(
    context: &Context<'_>,
    calls: impl IntoIterator<Item = &'a ToolCall>,
    note: fn(String) -> Memo,
) -> Result<()> {
    let memos: Vec<Memo> = calls.into_iter().filter_map(|call| id(context, call)).map(note).collect();
    if !memos.is_empty() {
        books::checkouts(context)?.iter().try_for_each(|project| Journal::open(&project.root)?.note(&memos))?;
    }
    Ok(())
}

/// Not every event about a call carries the client's id for it.
pub fn id(context: &Context<'_>, call: &ToolCall) -> Option<String> {
    let subject = match &call.tool {
        Tool::Change { path, .. } => path.to_string_lossy(),
        Tool::Bash(command) => command.into(),
        Tool::PowerShell => call.purpose().unwrap_or_default().into(),
        _ => return None,
    };
    let event = context.event;
    Some(format!("{:x}", store::short_digest(&format!("{} {:?} {subject}", event.session_id, event.agent.id))))
}

fn act(context: &Context<'_>, id: &str, intent: &Intent, place: &Footprint, verdict: &mut Verdict) -> Result<Act> {
    let act =
        Act::new(id, &context.session()?.id(), phases::origin(context, intent.way, verdict), place.writes.clone());
    Ok(Act { reach: intent.reach, git_calls: intent.git_calls.clone(), ..act })
}

/// A call that writes nothing has no places.
fn intent(context: &Context<'_>, call: &ToolCall) -> Intent {
    let mut intent = Intent { goes_on: call.is_in_background, ..Intent::new(Way::Command, Reach::Script) };
    match &call.tool {
        Tool::Change { .. } => {
            (intent.way, intent.reach) = (Way::Tool, Reach::Nothing);
            if let Some(write) = context.tool_target() {
                intent.add(context, &write.project.root.dir.join(&write.file));
            }
        }
        Tool::Bash(command) => context.effects(command).into_iter().for_each(|effects| intent.follow(context, effects)),
        _ => {}
    }
    if intent.reach != Reach::Nothing {
        intent.place(context.home.clone());
        intent.place(context.working_project());
        if let Tool::Bash(command) = &call.tool {
            intent.add_worktrees_named_in(context, command);
        }
    }
    intent.places.retain(|place| !pauses::covers(context, &place.project));
    intent
}

impl Intent {
    fn new(way: Way, reach: Reach) -> Self {
        Self { way, reach, git_calls: Vec::new(), goes_on: false, places: Vec::new() }
    }

    fn follow(&mut self, context: &Context<'_>, effects: &Effects) {
        let root = &context.working_project().root;
        self.goes_on |= effects.leaves_running;
        self.git_calls.clone_from(&effects.git_calls);
        self.reach = match history::reach_of(&effects.git_calls, root) {
            _ if effects.runs == Runs::Anything || !effects.own_commands.is_empty() => Reach::Script,
            Reach::Nothing if effects.runs == Runs::Build => Reach::Build,
            // Git writes the person's lines anew, so a build's cannot be told by their time. And a named mode never
            // hears a call end, so there git would excuse all that follows.
            Reach::Git if effects.runs == Runs::Build || context.mode != Mode::Hook => Reach::Script,
            reach => reach,
        };
        proposed::writes(effects).into_iter().for_each(|(target, _)| self.add(context, target));
        if commands::loosening(effects).is_some_and(|name| name != "pause") {
            GUARD_FILES.iter().for_each(|name| self.add(context, &path::resolve(&root.dir.join(name))));
        }
    }

    fn add(&mut self, context: &Context<'_>, target: &Path) {
        let project = context.twin_holding(target).unwrap_or_else(|| context.working_project());
        if let Some(file) = look::watched_as(&project.root, target) {
            self.place(project).writes.insert(file);
        }
    }

    /// A command may go into a worktree, or make one, and run its programs there.
    fn add_worktrees_named_in(&mut self, context: &Context<'_>, command: &str) {
        let words = command.split(|letter: char| letter.is_whitespace() || "\"';&|()=".contains(letter));
        let paths = LazyCell::new(|| {
            words
                .take(MOST_WORDS)
                .filter_map(path::from_shell)
                .map(|word| path::resolve(&context.cwd.join(word)))
                .collect::<Vec<_>>()
        });
        for top in context.home.root.checkout.iter().flat_map(Checkout::worktrees) {
            let is_named = top.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy()));
            if is_named
                && paths.iter().any(|path| path.starts_with(&top))
                && let Some(project) = context.twin_holding(&top)
            {
                self.place(project);
            }
        }
    }

    fn place(&mut self, project: Rc<Project>) -> &mut Footprint {
        let at = self.places.iter().position(|place| Rc::ptr_eq(&place.project, &project)).unwrap_or_else(|| {
            self.places.push(Footprint { project, writes: BTreeSet::new() });
            self.places.len() - 1
        });
        &mut self.places[at]
    }
}
