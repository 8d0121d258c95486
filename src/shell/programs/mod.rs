//! What a program would do with its arguments.

mod call;
mod find;
mod git;
pub mod git_discards;
mod git_risks;
mod operands;
mod patch;
mod scripts;
mod table;
mod transfer;
mod wrappers;

use super::How;
use super::limits::{self, Limited};
use super::run::{Shell, State, Status};
use super::text::{self, UNKNOWN, basename, known, unknown};
use crate::policy::has_our_name;
use crate::shell::{BuildCall, Runs};
use call::Call;
use table::Action;
pub use table::Table;

const BUILD_TOOLS: [&str; 5] = ["mvn", "mvnw", "mvnd", "gradle", "gradlew"];
/// Parts of the names of goals and tasks that change a project's own files.
const REWRITING: [&str; 9] =
    ["apply", "format", "rewrite", "versions:", "generate", "license", "wrapper", "sortpom", "exec"];

fn only_builds(name: &str, args: &[String]) -> bool {
    let rewrites = |goal: String| REWRITING.iter().any(|part| goal.contains(part));
    BUILD_TOOLS.contains(&name)
        && !args.iter().filter(|arg| !arg.starts_with('-')).map(|goal| goal.to_lowercase()).any(rewrites)
}

impl Shell<'_> {
    pub fn program(&mut self, path: &str, args: &[String], state: &State) -> Limited<Status> {
        self.budget.steps(args.len())?;
        let name = if has_our_name(path) { "archhook" } else { basename(path).trim_end_matches(".exe") };
        let (name, args) = match (name, args) {
            ("npm" | "pnpm" | "yarn" | "bun", [verb, rest @ ..]) if matches!(&**verb, "exec" | "x" | "dlx") => {
                ("npx", rest)
            }
            other => other,
        };
        // `./install` is the project's own script.
        let is_standard = !path.contains('/') || path.contains("bin/") || name == "archhook";
        let shape = self.table.shape(name, args).filter(|shape| is_standard || shape.runs);
        let Some(shape) = shape else { return Ok(self.unlisted(name, args, state)) };
        let call = Call::new(&shape, args, state);
        let asks_for_help = call.has_any(&["--help", "--version"]) && !matches!(shape.does, Action::Own | Action::Git);
        if call.has(&shape.not_with) || asks_for_help {
            self.lose_track_to(name);
            return Ok(self.inspect());
        }
        let only_looks = call.only_looks();
        let does = if only_looks || call.is_idle() { Action::Inspect } else { shape.does };
        if let ([program], Action::Inspect, true) = (&call.operands[..], does, shape.locates)
            && !program.contains('/')
        {
            // The folder is not known, but what runs from it is.
            self.print(&format!("{UNKNOWN}/bin/{program}\n"))?;
            return Ok(None);
        }
        let mut read = if shape.reads && does != Action::Edit { call.files() } else { Vec::new() };
        if let Some(prefix) = shape.reads_prefixed {
            read.extend(call.prefixed(prefix));
        }
        for file in read {
            self.world.read(call.dir(), file);
        }
        for file in call.values(&shape.outputs).filter(|file| *file != "-" && !file.contains('#')) {
            self.write_operand(&call, file, How::Replace(None));
        }
        let known_writes = self.world.effects.writes.len();
        let status = self.act(does, &call, args)?;
        self.budget.steps(self.world.effects.writes.len() - known_writes)?;
        if shape.runs && !only_looks {
            self.lose_track_to(name);
        }
        self.world.effects.leaves_running |= shape.detaches;
        Ok(status)
    }

    fn unlisted(&mut self, name: &str, args: &[String], state: &State) -> Status {
        if BUILD_TOOLS.contains(&name) {
            self.world.effects.build_calls.push(BuildCall {
                program: name.to_owned(),
                dir: state.dir().map(Into::into),
                arguments: args.iter().map(|arg| known(arg).cloned().unwrap_or_default()).collect(),
                writes_before: self.world.effects.writes.len(),
                variables: state.exported_names().map(str::to_owned).collect(),
            });
        }
        if only_builds(name, args) {
            self.world.lose_track_to(Runs::Build);
        } else {
            self.lose_track_to(name);
        }
        self.inspect()
    }

    fn lose_track_to(&mut self, name: &str) {
        if git::is_subcommand(name) {
            self.world.lose_track_to(Runs::Git);
        } else {
            self.world.lose_track();
        }
    }

    fn unknown_program(&mut self) -> Status {
        self.world.lose_track();
        self.inspect()
    }

    fn inspect(&mut self) -> Status {
        self.print_unknown();
        None
    }

    fn act(&mut self, does: Action, call: &Call, args: &[String]) -> Limited<Status> {
        let succeeds = match does {
            Action::Inspect => return Ok(self.inspect()),
            Action::Prefix => return self.nested(|shell| shell.prefix(call)),
            Action::Shell => return self.nested(|shell| shell.new_shell(call)),
            Action::Xargs => return self.nested(|shell| shell.xargs(call)),
            Action::Find => return self.nested(|shell| shell.find(args, call.state)),
            Action::Git => return self.nested(|shell| shell.git(call)),
            Action::TopFolder => return self.top_folder(call),
            Action::Push => return Ok(self.push(call)),
            Action::Own => {
                // `npm exec` takes its own `--` out.
                let args = args.iter().skip_while(|arg| *arg == "--");
                self.world.effects.own_commands.push(args.map(|arg| arg.replace(UNKNOWN, "?")).collect());
                return Ok(self.inspect());
            }
            Action::Cat => return self.cat(call),
            Action::Restore => {
                self.restore(call);
                false
            }
            Action::Patch | Action::Apply => {
                self.patch(call);
                false
            }
            Action::Copy | Action::Move | Action::Link | Action::Sync => self.transfer(call),
            Action::Replace => self.write_operands(call, &How::Replace(None)),
            Action::Touch => self.write_operands(call, &How::Touch),
            Action::MakeFolder => self.write_operands(call, &How::MakeFolder),
            Action::Edit | Action::Remove => self.change_entries(call),
            Action::Tee => self.tee(call)?,
            Action::Echo => return self.answer(&text::echo(args)),
            Action::Printf => return self.answer(&text::printf(args, limits::BYTES.limit)),
            Action::Basename | Action::Dirname => {
                return self.answer(&(path_part(call).unwrap_or_else(unknown) + "\n"));
            }
        };
        if call.shape.runs || call.has_any(&["-v", "--verbose"]) {
            return Ok(self.inspect());
        }
        Ok(succeeds.then_some(true))
    }

    fn answer(&mut self, text: &str) -> Limited<Status> {
        self.print(text)?;
        Ok(Some(true))
    }

    fn cat(&mut self, call: &Call) -> Limited<Status> {
        if !call.options.is_empty() || !self.is_heard() {
            return Ok(self.inspect());
        }
        let mut status = Some(true);
        for file in if call.operands.is_empty() { &["-"] } else { &call.operands[..] } {
            let text = if *file == "-" { Some(self.take_input()) } else { self.world.text(call.dir(), file) };
            status = status.filter(|_| text.is_some());
            self.print(&text.unwrap_or_else(unknown))?;
        }
        Ok(status)
    }
}

fn path_part(call: &Call) -> Option<String> {
    let path = known(*call.operands.first()?).filter(|_| call.options.is_empty())?.trim_end_matches('/');
    let part = match (call.shape.does, &call.operands[1..]) {
        (_, _) if path.is_empty() => return None,
        (Action::Basename, []) => basename(path),
        (Action::Basename, [suffix]) => basename(path).strip_suffix(known(suffix)?).unwrap_or(basename(path)),
        (_, []) => path.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder }),
        _ => return None,
    };
    Some(part.into())
}
