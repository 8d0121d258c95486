//! Groups, conditions, loops and functions.

use brush_parser::ast::{
    CaseClauseCommand, CaseItemPostAction, CompoundCommand, CompoundList, ForClauseCommand, IfClauseCommand,
    RedirectList, WhileOrUntilClauseCommand,
};

use super::Shell;
use super::state::{ARGUMENTS, Flow, State, merge};
use crate::shell::limits::Limited;
use crate::shell::text::{known, unknown};

impl Shell<'_> {
    pub(super) fn compound(
        &mut self,
        command: &CompoundCommand,
        redirects: Option<&RedirectList>,
        state: State,
    ) -> Limited<Flow> {
        let redirects = redirects.iter().flat_map(|list| &list.0);
        self.redirected(redirects, state, |shell, state| shell.nested(|shell| shell.block(command, state)))
    }

    fn block(&mut self, command: &CompoundCommand, state: State) -> Limited<Flow> {
        match command {
            CompoundCommand::BraceGroup(group) => self.list(&group.list, Some(state)),
            CompoundCommand::Subshell(group) => {
                let status = self.subshell(|shell| shell.list(&group.list, Some(state.clone())))?;
                Ok(Flow::new(state, status))
            }
            CompoundCommand::IfClause(clause) => self.if_clause(clause, state),
            CompoundCommand::CaseClause(clause) => self.case_clause(clause, state),
            CompoundCommand::ForClause(clause) => self.looping(|shell| shell.for_clause(clause, state)),
            CompoundCommand::WhileClause(clause) => self.looping(|shell| shell.while_clause(clause, true, state)),
            CompoundCommand::UntilClause(clause) => self.looping(|shell| shell.while_clause(clause, false, state)),
            // The lexer hands these over as simple commands and plain loops.
            CompoundCommand::Arithmetic(_)
            | CompoundCommand::ArithmeticForClause(_)
            | CompoundCommand::Coprocess(_) => Ok(Flow::new(state, None)),
        }
    }

    fn if_clause(&mut self, clause: &IfClauseCommand, state: State) -> Limited<Flow> {
        let others = clause.elses.iter().flatten().map(|branch| (branch.condition.as_ref(), &branch.body));
        let (mut flow, mut untaken) = (Flow::default(), Some(state));
        for (condition, body) in std::iter::once((Some(&clause.condition), &clause.then)).chain(others) {
            let test = match condition {
                Some(condition) => self.list(condition, untaken)?,
                None => Flow { ok: untaken, failed: None },
            };
            self.fork(&test);
            untaken = test.failed;
            flow = flow.or(self.list(body, test.ok)?);
        }
        Ok(flow.or(Flow { ok: untaken, failed: None }))
    }

    fn case_clause(&mut self, clause: &CaseClauseCommand, mut state: State) -> Limited<Flow> {
        let subject = self.joined(&self.words.get(&clause.value).pieces, &mut state)?;
        let mut flow = Flow::default();
        for branch in &clause.cases {
            let mut fits = Some(false);
            for pattern in &branch.patterns {
                let pattern = self.pattern(&self.words.get(pattern).pieces, &mut state)?;
                fits = match (fits, self.fits(&pattern, &subject)?) {
                    (Some(true), _) | (_, Some(true)) => Some(true),
                    (a, b) => a.and(b),
                };
            }
            let test = Flow::new(state.clone(), fits);
            self.fork(&test);
            flow = flow.or(if let Some(body) = &branch.cmd { self.list(body, test.ok)? } else { test });
            if fits == Some(true) {
                if !matches!(branch.post_action, CaseItemPostAction::ExitCase) {
                    self.world.lose_track();
                }
                return Ok(flow);
            }
        }
        Ok(flow.or(Flow::ok(state)))
    }

    fn looping(&mut self, run: impl FnOnce(&mut Self) -> Limited<Option<State>>) -> Limited<Flow> {
        let outer = (self.jumps.broke.take(), self.jumps.continued.take());
        let end = merge(run(self)?, self.jumps.broke.take());
        (self.jumps.broke, self.jumps.continued) = outer;
        Ok(end.map_or_else(Flow::default, |state| Flow::new(state, None)))
    }

    fn round(&mut self, body: &CompoundList, state: Option<State>) -> Limited<Option<State>> {
        Ok(merge(self.list(body, state)?.either(), self.jumps.continued.take()))
    }

    fn for_clause(&mut self, clause: &ForClauseCommand, mut state: State) -> Limited<Option<State>> {
        let mut values = Vec::new();
        for word in clause.values.iter().flatten() {
            values.extend(self.fields(&self.words.get(word), &mut state)?);
        }
        if clause.values.is_none() {
            values = state.get_all(ARGUMENTS).map_or_else(|| vec![unknown()], <[String]>::to_vec);
        }
        let mut state = Some(state);
        for value in values {
            let Some(mut before) = state else { break };
            let is_last = !self.budget.may_unroll();
            let is_one_round = !is_last && known(&value).is_some();
            before.set(&clause.variable_name, if is_last { unknown() } else { value });
            state = self.round(&clause.body.list, Some(before.clone()))?;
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
        clause: &WhileOrUntilClauseCommand,
        goes_on: bool,
        state: State,
    ) -> Limited<Option<State>> {
        let mut state = Some(state);
        loop {
            let (unread, writes, start) = (self.input.len(), self.world.effects.writes.len(), state.clone());
            let test = self.list(&clause.0, state)?;
            let has_read = test.status().is_some() && self.input.len() < unread;
            let (inside, outside) = if goes_on { (test.ok, test.failed) } else { (test.failed, test.ok) };
            if inside.is_none() {
                return Ok(outside);
            }
            state = self.round(&clause.1.list, inside.clone())?;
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
        let flow = self.compound(&body.0, body.1.as_ref(), state)?;
        let jumps = std::mem::replace(&mut self.jumps, outer_jumps);
        self.jumps.may_have_failed |= jumps.may_have_failed;
        let mut flow = flow.or(Flow::unsure(jumps.returned));
        for local in std::mem::replace(&mut self.locals, outer_locals).iter().map(String::as_str).chain([ARGUMENTS]) {
            flow.restore(local, caller);
        }
        self.functions.insert(name, body);
        Ok(Some(flow))
    }
}
