//! The facts about one event. Each is worked out when it is first asked for, and then shared.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use super::Mode;
use crate::claude::{Event, EventKind, Tool};
use crate::policy::Territory;
use crate::project::Project;
use crate::shell::{self, Effects, TooComplex};
use crate::state::{Session, pause};
use crate::workspace::{Root, env, path};

pub struct Context<'a> {
    pub event: &'a Event,
    pub mode: Mode,
    /// Resolved.
    pub cwd: PathBuf,
    /// The project that the session belongs to.
    pub home: Rc<Project>,
    pub started: SystemTime,
    /// Of whoever acts in this event.
    pub territory: OnceCell<Option<Territory>>,
    /// At Stop: the files that the turn changed.
    pub changed: OnceCell<Vec<String>>,
    /// False where no pause is to be found, and for what ignores one: a probe, or a command.
    pub may_be_paused: bool,
    projects: RefCell<Vec<Rc<Project>>>,
    working: OnceCell<Rc<Project>>,
    target: OnceCell<Option<Target>>,
    effects: OnceCell<Result<Effects, TooComplex>>,
}

/// A file that a call writes.
pub struct Target {
    /// For a file outside any, the one that the agent works in.
    pub project: Rc<Project>,
    /// Relative to that project's root, or absolute outside it.
    pub file: String,
    /// Where its links lead.
    pub target: PathBuf,
}

impl<'a> Context<'a> {
    /// `None` where no project is set up, so that the hook stays silent.
    pub fn new(event: &'a Event, mode: Mode) -> Option<Self> {
        let launch_dir = env::project_dir();
        let cwd =
            event.cwd.clone().map(path::from_client).or(launch_dir.clone()).or_else(|| std::env::current_dir().ok())?;
        let cwd = path::resolve(&std::path::absolute(cwd).ok()?);
        let launch = launch_dir.map(|dir| Root::at(&dir));
        let target = || changed_file(event).map(|file| path::resolve(&cwd.join(file)));
        let home = (launch.clone().filter(Root::is_set_up))
            .or_else(|| Root::holding(&cwd, None))
            .or_else(|| Root::holding(&target()?, None))
            .or_else(|| launch.clone().filter(|root| was_set_up(root, event)))
            // A named mode was registered on purpose, and some need neither rules nor a policy.
            .or_else(|| (mode != Mode::Hook).then(|| launch.unwrap_or_else(|| Root::at(&cwd))))?;
        let may_be_paused = event.probe.is_none() && pause::is_possible(&home);
        Some(Self { may_be_paused, ..Self::in_project(event, mode, home, cwd) })
    }

    pub fn in_project(event: &'a Event, mode: Mode, home: Root, cwd: PathBuf) -> Self {
        let (home, started) = (Rc::new(Project::enforcing(home)), SystemTime::now());
        let projects = RefCell::new(vec![home.clone()]);
        let (territory, changed, may_be_paused, working, target, effects) = Default::default();
        Self { event, mode, cwd, home, started, territory, changed, may_be_paused, projects, working, target, effects }
    }

    pub fn session(&self) -> io::Result<Session> {
        Session::new(&self.home.root, &self.event.session_id)
    }

    /// The session's project in the checkout that the agent works in.
    pub fn working_project(&self) -> Rc<Project> {
        self.working.get_or_init(|| self.twin_holding(&self.cwd).unwrap_or_else(|| self.home.clone())).clone()
    }

    /// The session's project in the checkout that holds the resolved `path`.
    pub fn twin_holding(&self, path: &Path) -> Option<Rc<Project>> {
        self.home.root.twin_holding(path).map(|root| self.project_at(root))
    }

    /// The project whose rules apply to the resolved `path`.
    pub fn project_holding(&self, path: &Path) -> Option<Rc<Project>> {
        Root::holding(path, Some(&self.home.root)).map(|root| self.project_at(root))
    }

    pub fn project_at(&self, root: Root) -> Rc<Project> {
        let mut projects = self.projects.borrow_mut();
        if let Some(known) = projects.iter().find(|known| known.root.dir == root.dir) {
            return known.clone();
        }
        let project = Rc::new(Project::enforcing(root));
        projects.push(project.clone());
        project
    }

    /// A file behind a link that leaves every project is known by its `spelled` path.
    pub fn locate(&self, spelled: &Path, target: &Path) -> Target {
        let in_project = |path: &Path| {
            let project = self.project_holding(path)?;
            Some((project.root.relative(path)?, project))
        };
        let outside = || (target.display().to_string(), self.working_project());
        let is_plain = !spelled.components().any(|part| part == std::path::Component::ParentDir);
        let (file, project) =
            in_project(target).or_else(|| is_plain.then(|| in_project(spelled))?).unwrap_or_else(outside);
        Target { project, file, target: target.to_owned() }
    }

    /// The file that this event's Write or Edit is about, before or after the call.
    pub fn tool_target(&self) -> Option<&Target> {
        let find = || {
            let spelled = self.cwd.join(changed_file(self.event)?);
            Some(self.locate(&spelled, &path::resolve(&spelled)))
        };
        self.target.get_or_init(find).as_ref()
    }

    /// As [`Self::tool_target`], if it lies in a project.
    pub fn file_write(&self) -> Option<&Target> {
        self.tool_target().filter(|write| Path::new(&write.file).is_relative())
    }

    /// What this event's `command` would do.
    pub fn effects(&self, command: &str) -> Result<&Effects, TooComplex> {
        let analyze = || {
            let project = self.working_project();
            let wants_reads = project.family().any(Project::has_secrets);
            shell::analyze(command, &self.cwd, &project.policy_in_force().guard, wants_reads)
        };
        self.effects.get_or_init(analyze).as_ref().map_err(|limit| *limit)
    }
}

/// A script that deletes the rules and the policy must not silence the Stop that would report it.
fn was_set_up(root: &Root, event: &Event) -> bool {
    matches!(event.kind, EventKind::Stop(_) | EventKind::SubagentStop | EventKind::SettingsChanged(_))
        && root.checkout.is_some()
        && Session::new(root, &event.session_id).is_ok_and(|session| session.dir.exists())
}

fn changed_file(event: &Event) -> Option<&Path> {
    let Tool::Change { path, .. } = &event.kind.call()?.tool else { return None };
    Some(path)
}
