//! Which sources may hold one of the few words that the index knows of every file.

use super::{Project, index};
use crate::source::index::Index;

/// A file that is saved in place may gain such a word unseen. These are the files that do.
const CONFIGURING: [&str; 2] = ["Configuration", "SpringBootApplication"];

impl Project {
    pub fn sources_that_may_say(&self, word: &str) -> Vec<String> {
        let saying = |index: &Index| index.saying(word).map(str::to_owned).collect();
        if let Some(Some((index, _))) = self.stated.get() {
            return saying(index);
        }
        let quickly = || {
            let glance = index::glance(&self.root).ok()??;
            CONFIGURING.iter().flat_map(|word| glance.index.saying(word)).for_each(drop);
            glance.was_right(&self.root).then_some(glance.index)
        };
        self.glanced
            .get_or_init(|| quickly().or_else(|| index::load(&self.root).ok()))
            .as_ref()
            .map(saying)
            .unwrap_or_default()
    }
}
