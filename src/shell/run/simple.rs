//! Simple commands: assignments, then a name with its arguments.

use super::Shell;
use super::state::{Flow, State};
use crate::shell::limits::Limited;
use crate::shell::syntax::{Piece, Redirect, Word};
use crate::shell::text::{UNKNOWN, unknown};

const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Shell<'_> {
    pub(super) fn simple(&mut self, words: &[Word], redirects: &[Redirect], mut state: State) -> Limited<Flow> {
        let (assignments, words) = words.split_at(words.iter().take_while(|word| word.assigns().is_some()).count());
        let keyword = words.first().and_then(Word::bare).unwrap_or_default();
        let argv = self.arguments(keyword, words, &mut state)?;
        self.redirected(redirects, state, |shell, before| {
            let mut state = before.clone();
            for word in assignments {
                shell.assign(word, &mut state)?;
            }
            let Some((name, args)) = argv.split_first() else {
                let mut pieces = assignments.iter().flat_map(|word| &word.pieces);
                let may_fail = pieces.any(|piece| matches!(piece, Piece::Expansion { .. }));
                return Ok(Flow::new(state, if may_fail { None } else { Some(true) }));
            };
            for variable in assignments.iter().filter_map(Word::assigns) {
                state.export(variable);
            }
            let mut flow = match shell.function(name, args, &state)? {
                Some(flow) => flow,
                None if DECLARATIONS.contains(&keyword) => shell.declare(name, args, state),
                None => shell.builtin(name, args, state)?,
            };
            for variable in assignments.iter().filter_map(Word::assigns) {
                flow.restore(variable, &before);
            }
            Ok(flow)
        })
    }

    fn arguments(&mut self, keyword: &str, words: &[Word], state: &mut State) -> Limited<Vec<String>> {
        let mut argv = Vec::new();
        for word in words {
            if DECLARATIONS.contains(&keyword)
                && let Some(target) = word.assigns()
            {
                self.assign(word, state)?;
                argv.push(target.trim_end_matches('+').into());
            } else if keyword == "[[" {
                let pattern = self.pattern(&word.pieces, state)?;
                argv.push(if word.glob.is_some() { unknown() } else { pattern.replace('\\', "") });
            } else {
                argv.extend(self.fields(word, state)?);
            }
        }
        Ok(argv)
    }

    fn assign(&mut self, word: &Word, state: &mut State) -> Limited<()> {
        let target = word.assigns().unwrap_or_default();
        let name = target.split(['+', '[']).next().unwrap_or_default();
        let mut values = match (target.ends_with('+'), state.get_all(name)) {
            (true, Some(old)) => old.to_vec(),
            (true, None) => vec![unknown()],
            (false, _) => Vec::new(),
        };
        if let Some(Piece::Array(elements)) = word.pieces.last() {
            for element in elements.iter() {
                values.extend(self.fields(element, state)?);
            }
        } else {
            let mut pieces = word.pieces.clone();
            if let Some(Piece::Bare(text)) = pieces.first_mut() {
                *text = text[target.len() + 1..].into();
            }
            let value = self.joined(&pieces, state)?;
            values.resize(values.len().max(1), String::new());
            values[0].push_str(&value);
        }
        self.budget.text(values.iter().map(|value| size_of::<String>() + value.len()).sum())?;
        state.set_all(name, if target.contains('[') { vec![unknown()] } else { values });
        Ok(())
    }

    /// What is left of `export A=b` and its like once the assignments are made.
    fn declare(&mut self, keyword: &str, args: &[String], mut state: State) -> Flow {
        let (options, names): (Vec<_>, Vec<_>) = args.iter().partition(|arg| arg.starts_with('-'));
        let has = |letters: &[char]| options.iter().any(|option| option.contains(letters));
        for name in names {
            if has(&['n', 'i', 'l', 'u', 'A', UNKNOWN]) || name.contains('=') {
                state.forget(name.split('=').next().unwrap_or_default());
            } else if keyword == "export" || has(&['x']) {
                state.export(name);
            }
            if !matches!(keyword, "export" | "readonly") {
                self.locals.push(name.clone());
            }
        }
        Flow::ok(state)
    }
}
