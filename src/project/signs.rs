//! Which sources may hold one of the few words that the index knows of every file.

use super::Project;
use super::index::{self, Deck};
use crate::source::index::may_say;

impl Project {
    pub fn sources_that_may_say(&self, word: &str) -> Vec<String> {
        let is_candidate = may_say(word);
        if let Some(Some((index, _))) = self.stated.get() {
            return index.files().iter().filter(|it| is_candidate(&it.head)).map(|it| it.path.clone()).collect();
        }
        let cards = self.deck.get_or_init(|| self.quickest_deck()).iter().flat_map(Deck::cards);
        cards.filter(|it| is_candidate(&it.head)).map(|it| it.path.clone()).collect()
    }

    fn quickest_deck(&self) -> Option<Deck> {
        // A file that is saved in place may gain such a word unseen. Configurations do, and the application's class,
        // which always counts.
        let is_right = |deck: &Deck| deck.is_right_about(&self.root, may_say("Configuration"));
        let glanced = index::glanced_deck(&self.root).ok().flatten().filter(is_right);
        glanced.or_else(|| index::whole_deck(&self.root).ok())
    }
}
