//! Groups, conditions, loops and functions.

use super::Shell;
use super::state::{ARGUMENTS, Flow, State, merge};
use crate::shell::limits::Limited;
use crate::shell::syntax::{Branch, Chain, Compound, List, When, Word};
use crate::shell::text::{known, unknown};

impl Shell<'_> {
    pub(super) fn compound(&mut self, compound: &Compound, state: State) -> Limited<Flow> {
        match compound {
            Compound::Group(list) => self.list(list, Some(state)),
            Compound::Subshell(list) => {
                let status = self.subshell(|shell| shell.list(list, Some(state.clone())))?;
                Ok(Flow::new(state, status))
            }
            Compound::If(branches) => self.if_clause(branches, state),
            Compound::Case { subject, branches } => self.case_clause(subject, branches, state),
            Compound::For { variable, words, body } => {
                self.looping(|shell| shell.for_clause(variable, words.as_deref(), body, state))
            }
            Compound::While { condition, goes_on, body } => {
                self.looping(|shell| shell.while_clause(condition, *goes_on, body, state))
            }
        }
    }

    fn if_clause(&mut self, branches: &[(List, List)], state: State) -> Limited<Flow> {
        let (mut flow, mut untaken) = (Flow::default(), Some(state));
        for (condition, body) in branches {
            let test = self.list(condition, untaken)?;
            self.fork(&test);
            untaken = test.failed;
            flow = flow.or(self.list(body, test.ok)?);
        }
        Ok(flow.or(Flow { ok: untaken, failed: None }))
    }

    fn case_clause(&mut self, subject: &Word, branches: &[Branch], mut state: State) -> Limited<Flow> {
        let subject = self.joined(&subject.pieces, &mut state)?;
        let mut flow = Flow::default();
        for branch in branches {
            let fits = self.fits_any(&branch.patterns, &subject, &mut state)?;
            let test = Flow::new(state.clone(), fits);
            self.fork(&test);
            flow = flow.or(self.list(&branch.body, test.ok)?);
            if fits == Some(true) {
                if branch.falls_through {
                    self.world.lose_track();
                }
                return Ok(flow);
            }
        }
        Ok(flow.or(Flow::ok(state)))
    }

    fn fits_any(&mut self, patterns: &[Word], subject: &str, state: &mut State) -> Limited<Option<bool>> {
        let mut answer = Some(false);
        for pattern in patterns {
            let pattern = self.pattern(&pattern.pieces, state)?;
            match self.fits(&pattern, subject)? {
                Some(true) => return Ok(Some(true)),
                Some(false) => {}
                None => answer = None,
            }
        }
        Ok(answer)
    }

    fn looping(&mut self, run: impl FnOnce(&mut Self) -> Limited<Option<State>>) -> Limited<Flow> {
        let outer = (self.jumps.broke.take(), self.jumps.continued.take());
        let end = merge(run(self)?, self.jumps.broke.take());
        (self.jumps.broke, self.jumps.continued) = outer;
        Ok(Flow::unsure(end))
    }

    fn round(&mut self, body: &[Chain], state: Option<State>) -> Limited<Option<State>> {
        Ok(merge(self.list(body, state)?.either(), self.jumps.continued.take()))
    }

    fn for_clause(
        &mut self,
        variable: &str,
        words: Option<&[Word]>,
        body: &[Chain],
        mut state: State,
    ) -> Limited<Option<State>> {
        let mut values = Vec::new();
        for word in words.unwrap_or_default() {
            values.extend(self.fields(word, &mut state)?);
        }
        if words.is_none() {
            values = state.get_all(ARGUMENTS).map_or_else(|| vec![unknown()], <[String]>::to_vec);
        }
        let mut state = Some(state);
        for value in values {
            let Some(mut before) = state else { break };
            let is_last = !self.budget.may_unroll();
            let is_one_round = !is_last && known(&value).is_some();
            before.set(variable, if is_last { unknown() } else { value });
            state = self.round(body, Some(before.clone()))?;
            if !is_one_round {
                self.print_unknown();
                state = merge(state, Some(before));
            }
            if is_last {
                self.world.lose_track();
                break;
            }
        }
        Ok(state)
    }

    /// Goes round again only while it is reading known input.
    fn while_clause(
        &mut self,
        condition: &[Chain],
        goes_on: When,
        body: &[Chain],
        state: State,
    ) -> Limited<Option<State>> {
        let mut state = Some(state);
        loop {
            let (unread, writes, start) = (self.input.len(), self.world.effects.writes.len(), state.clone());
            let mut test = self.list(condition, state)?;
            let has_read = test.status().is_some() && self.input.len() < unread;
            let (inside, outside) = (test.take(goes_on), test.either());
            if inside.is_none() {
                return Ok(outside);
            }
            state = self.round(body, inside.clone())?;
            if !has_read || !self.budget.may_unroll() {
                // A round that changed nothing stands for all the later ones.
                let is_same = state.as_ref().zip(start.as_ref()).is_none_or(|(end, start)| end.keeps(start));
                if has_read || !is_same || self.world.effects.writes.len() > writes {
                    self.world.lose_track();
                }
                self.print_unknown();
                return Ok(merge(merge(state, inside), outside));
            }
        }
    }

    /// Calls the function `name`, if there is one. While it runs, its name is an unknown program.
    pub(super) fn function(&mut self, name: &str, args: &[String], caller: &State) -> Limited<Option<Flow>> {
        let Some((name, body)) = self.functions.remove_entry(name) else { return Ok(None) };
        let (outer_jumps, outer_locals) = (std::mem::take(&mut self.jumps), std::mem::take(&mut self.locals));
        let mut state = caller.clone();
        state.set_all(ARGUMENTS, args.to_vec());
        let flow = self.command(&body, state)?;
        let jumps = std::mem::replace(&mut self.jumps, outer_jumps);
        self.jumps.may_have_failed |= jumps.may_have_failed;
        let mut flow = flow.or(Flow::unsure(jumps.returned));
        flow.restore(ARGUMENTS, caller);
        for local in std::mem::replace(&mut self.locals, outer_locals) {
            flow.restore(&local, caller);
        }
        self.functions.insert(name, body);
        Ok(Some(flow))
    }
}
