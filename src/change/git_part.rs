//! One command may both write and use git. This tells the two apart, line by line.

use std::time::SystemTime;

use anyhow::Result;

use super::Way;
use super::contents::Contents;
use super::history::{Diff, History};
use super::lines;
use super::look::{self, Claim, Look};
use super::writer::Writer;
use crate::state::{Reach, Revision};
use crate::workspace::{path, text};

impl Look<'_> {
    /// That of the innermost repository.
    pub fn history(&self, file: &str) -> Option<&History> {
        self.histories.iter().rev().find(|(repo, _)| path::is_within(file, repo)).map(|(_, history)| history)
    }

    /// Takes what git brought out of each claim.
    pub fn subtract_git(&mut self) {
        let (contents, mut claims) = (self.contents(), std::mem::take(&mut self.claims));
        for claim in &claims {
            contents.expect(&claim.file, &claim.before);
            self.brought(claim).flatten().for_each(|revision| contents.expect(&claim.file, &revision));
        }
        claims.retain_mut(|claim| {
            let by_git: Vec<_> = self.brought(claim).collect();
            // What cannot be told apart from git's work is not blamed.
            !self.is_aborted(claim)
                && (by_git.is_empty() || self.keep_own_part(claim, &by_git, &contents).unwrap_or(false))
        });
        self.claims = claims;
    }

    /// What a program wrote and git then took out of the tree, to a stash or another branch, may come back.
    pub fn claim_what_was_put_away(&self) -> Vec<Claim> {
        // Only a script has had a look just before it, so that what it put away is not the person's.
        if !self.acts.iter().any(|act| act.reach == Reach::Script) {
            return Vec::new();
        }
        let (contents, mut candidates) = (self.contents(), Vec::new());
        for history in self.histories.values() {
            for (file, diff, in_head) in history.put_away() {
                let Writer::Known(session, origin) = self.writer(&file, SystemTime::now(), true) else { continue };
                let [before, after] = revisions(&diff);
                let at_look = self.latest.get(&file).or(self.then.dirty.get(&file)).cloned();
                let mut others: Vec<_> = history.brought_uncommitted(&file).map(revisions).collect();
                others.push([before.clone(), at_look.unwrap_or_else(|| Revision::of_blob(in_head.as_ref()))]);
                others.iter().flatten().chain([&after]).for_each(|revision| contents.expect(&file, revision));
                candidates.push((Claim { file, before, after, session, origin }, others));
            }
        }
        candidates.retain_mut(|(claim, others)| self.keep_own_part(claim, others, &contents).unwrap_or(false));
        candidates.into_iter().map(|(claim, _)| claim).collect()
    }

    fn contents(&self) -> Contents {
        Contents::new(&self.project.root.dir, vec![self.copies.clone()])
    }

    fn brought(&self, Claim { file, origin, .. }: &Claim) -> impl Iterator<Item = [Revision; 2]> + use<> {
        let history = self.history(file).filter(|_| origin.way != Way::Tool);
        history.iter().flat_map(|history| history.brought(file)).map(revisions).collect::<Vec<_>>().into_iter()
    }

    /// Giving a merge up leaves no trace, but that its files are as in HEAD again.
    fn is_aborted(&self, Claim { file, origin, .. }: &Claim) -> bool {
        let was_given_up = |history: &History| history.was_given_up && !history.committed.contains(file);
        origin.way != Way::Tool && !self.status.dirty.contains_key(file) && self.history(file).is_some_and(was_given_up)
    }

    /// Whether anything is left of the claim without the changes of `others`.
    fn keep_own_part(&self, claim: &mut Claim, others: &[[Revision; 2]], contents: &Contents) -> Result<bool> {
        let read = |revision: &Revision| contents.read(&claim.file, revision);
        let on_disk = || text::read_entry(&self.project.root.dir.join(&claim.file));
        let (before, whole) = (read(&claim.before)?.unwrap_or_default(), read(&claim.after).or_else(|_| on_disk())?);
        let mut texts = Vec::new();
        for [old, new] in others {
            texts.push([read(old)?.unwrap_or_default(), read(new)?.unwrap_or_default()]);
        }
        let own = Some(lines::own_part(&before, whole.as_deref().unwrap_or_default(), &texts));
        if lines::is_same(&Some(before), &own) {
            return Ok(false);
        }
        let room = look::room(self.project, &claim.file, false);
        match own.filter(|own| whole.is_some() || !own.is_empty()) {
            own if own == whole && !matches!(claim.after, Revision::Git(_)) => {}
            own => claim.after = own.map_or(Revision::Nothing, |own| Revision::Seen(self.copies.keep(&own, room))),
        }
        Ok(true)
    }
}

fn revisions(Diff { old, new }: &Diff) -> [Revision; 2] {
    [old, new].map(|blob| Revision::of_blob(blob.as_ref()))
}
