//! Redirections, and the content that they would leave in a file.

use super::Shell;
use super::state::{Flow, State};
use crate::shell::How;
use crate::shell::limits::Limited;
use crate::shell::syntax::{Access, Redirect, Target, Word};
use crate::shell::text::{known, unknown};
use crate::shell::world::Dir;

#[derive(Default)]
struct Streams {
    input: Option<String>,
    output: Output,
    /// A file may not open, and then the command is not run.
    may_fail: bool,
}

#[derive(Default, Clone, Copy)]
enum Output {
    #[default]
    Unchanged,
    Elsewhere,
    /// To the file of the write at this place in the list.
    File(usize),
}

impl Shell<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        run: impl FnOnce(&mut Self, State) -> Limited<Flow>,
    ) -> Limited<Flow> {
        let mut streams = Streams::default();
        for redirect in redirects {
            self.redirect(redirect, &mut streams, &mut state)?;
        }
        let unopened = Flow { ok: None, failed: streams.may_fail.then(|| state.clone()) };
        let outer_input = streams.input.map(|input| std::mem::replace(&mut self.input, input));
        let flow = match streams.output {
            Output::Unchanged => run(self, state)?,
            Output::Elsewhere => self.capture(false, |shell| run(shell, state))?.0,
            Output::File(place) => {
                let (flow, printed) = self.capture(true, |shell| run(shell, state))?;
                if let How::Replace(content) | How::Append(content) = &mut self.world.effects.writes[place].how {
                    *content = known(printed);
                }
                flow
            }
        };
        if let Some(input) = outer_input {
            self.input = input;
        }
        Ok(flow.or(unopened))
    }

    fn redirect(&mut self, redirect: &Redirect, streams: &mut Streams, state: &mut State) -> Limited<()> {
        let input = match &redirect.target {
            Target::Heredoc(body) => self.joined(body.get().map_or(&[], Vec::as_slice), state)?,
            Target::HereString(word) => self.joined(&word.pieces, state)? + "\n",
            Target::File(access, word) => {
                let file = self.file_name(word, state)?;
                streams.may_fail |= !self.can_open(*access, state.dir(), &file);
                if !matches!(access, Access::Read | Access::CopyInput) {
                    let output = self.open_for_writing(*access, state.dir(), &file);
                    if redirect.descriptor == 1 {
                        streams.output = output;
                    }
                    return Ok(());
                }
                self.world.read(state.dir(), &file);
                self.world.text(state.dir(), &file).unwrap_or_else(unknown)
            }
        };
        if redirect.descriptor == 0 {
            streams.input = Some(input);
        }
        Ok(())
    }

    fn can_open(&self, access: Access, dir: Dir, file: &str) -> bool {
        match access {
            Access::CopyInput | Access::CopyOutput if is_descriptor(file) => true,
            Access::Read | Access::CopyInput => self.world.can_read(dir, file),
            Access::Write if self.keeps_files && file != "/dev/null" => false,
            _ => self.world.can_write(dir, file),
        }
    }

    fn open_for_writing(&mut self, access: Access, dir: Dir, file: &str) -> Output {
        let how = match access {
            Access::CopyOutput if is_descriptor(file) => return Output::Elsewhere,
            Access::Append => How::Append(None),
            Access::ReadAndWrite => {
                self.world.read(dir, file);
                self.world.lose_track();
                How::Touch
            }
            _ => How::Replace(None),
        };
        let Some(path) = self.world.target(dir, file) else { return Output::Elsewhere };
        if how == How::Touch && path.exists() {
            return Output::Elsewhere;
        }
        self.world.write(path, how).map_or(Output::Elsewhere, Output::File)
    }

    /// Bash refuses a target that expands to several words.
    fn file_name(&mut self, word: &Word, state: &mut State) -> Limited<String> {
        let mut fields = self.fields(word, state)?;
        Ok(if fields.len() == 1 { fields.remove(0) } else { unknown() })
    }
}

fn is_descriptor(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}
