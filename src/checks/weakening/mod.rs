//! Tells the person of changes that make a build green by asking less of it.

use super::{MOST_SHOWN, Scene};
use crate::build::weakening::{self, Edited};
use crate::report::{Verdict, words};

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let mut edits = Vec::new();
    scene.each(verdict, |change, _| {
        if weakening::concerns(&change.path) {
            let (before, after) = (change.before().text()?, change.after().text()?);
            let [before, after] = [before, after].map(|text| text.unwrap_or_default().to_owned());
            edits.push(Edited { file: change.path.clone(), before, after });
        }
        Ok(())
    });
    let found = weakening::find(&edits);
    if !found.is_empty() && scene.project.personal_policy().map_or(true, |policy| policy.tests.enabled) {
        verdict.tell_once(format!("archhook: the tests now ask less. This turn\n{}", words::lines(&found, MOST_SHOWN)));
    }
}
