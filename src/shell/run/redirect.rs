//! Redirections, and the content that they would leave in a file.

use brush_parser::ast::{self, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect};

use super::Shell;
use super::state::{Flow, State};
use crate::shell::How;
use crate::shell::limits::Limited;
use crate::shell::text::{known, unknown};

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
    pub(super) fn redirected<'r>(
        &mut self,
        redirects: impl Iterator<Item = &'r IoRedirect>,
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

    fn redirect(&mut self, redirect: &IoRedirect, streams: &mut Streams, state: &mut State) -> Limited<()> {
        let (descriptor, kind, target) = match redirect {
            IoRedirect::File(fd, kind, Target::Filename(word) | Target::Duplicate(word)) => (*fd, kind, word),
            IoRedirect::OutputAndError(word, true) => (None, &Kind::Append, word),
            IoRedirect::OutputAndError(word, false) => (None, &Kind::Write, word),
            IoRedirect::HereString(descriptor, word) => {
                let word = self.words.get(word);
                let text = self.joined(&word.pieces, state)? + if word.is_heredoc { "" } else { "\n" };
                if descriptor.unwrap_or(0) == 0 {
                    streams.input = Some(text);
                }
                return Ok(());
            }
            // `|&`, and forms that the lexer hands over as words.
            IoRedirect::File(..) | IoRedirect::HereDocument(..) => return Ok(()),
        };
        let file = self.file_name(target, state)?;
        let is_descriptor = file.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let how = match kind {
            Kind::Read | Kind::DuplicateInput => {
                let is_copy = is_descriptor && matches!(kind, Kind::DuplicateInput);
                streams.may_fail |= !is_copy && !self.world.can_read(state.dir(), &file);
                self.world.read(state.dir(), &file);
                if descriptor.unwrap_or(0) == 0 {
                    streams.input = Some(self.world.text(state.dir(), &file).unwrap_or_else(unknown));
                }
                return Ok(());
            }
            Kind::DuplicateOutput if is_descriptor => None,
            Kind::Write | Kind::Clobber | Kind::DuplicateOutput => Some(How::Replace(None)),
            Kind::Append => Some(How::Append(None)),
            Kind::ReadAndWrite => {
                streams.may_fail |= !self.world.can_write(state.dir(), &file);
                self.world.read(state.dir(), &file);
                self.world.lose_track();
                let new = self.world.target(state.dir(), &file).filter(|path| !path.exists());
                new.and_then(|path| self.world.write(path, How::Touch));
                return Ok(());
            }
        };
        if how.is_some() {
            let is_kept = self.keeps_files && matches!(kind, Kind::Write) && file != "/dev/null";
            streams.may_fail |= is_kept || !self.world.can_write(state.dir(), &file);
        }
        let place =
            how.and_then(|how| self.world.target(state.dir(), &file).and_then(|path| self.world.write(path, how)));
        if descriptor.unwrap_or(1) == 1 {
            streams.output = place.map_or(Output::Elsewhere, Output::File);
        }
        Ok(())
    }

    /// Bash refuses a target that expands to several words.
    fn file_name(&mut self, word: &ast::Word, state: &mut State) -> Limited<String> {
        let fields = self.fields(&self.words.get(word), state)?;
        Ok(<[String; 1]>::try_from(fields).map_or_else(|_| unknown(), |[file]| file))
    }
}
