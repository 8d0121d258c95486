//! Finds a writer's lines again in a file that an editor, a formatter or the person has gone over since.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::DiffTag;

use super::lines::{compare, has_words, squeezed};

/// How many lines near its old place are searched for one that was edited.
const NEAR: usize = 24;
/// Over how many lines one may have been wrapped.
const MOST_WRAPPED: usize = 4;

/// Indexes count the lines that the writer left, or those of the file now.
pub struct Traces<'a> {
    left: &'a [&'a [u8]],
    now: &'a [&'a [u8]],
    in_place: Vec<Option<usize>>,
    is_found: Vec<bool>,
    /// For each line now: whether it is new, and not yet known to be one that the writer left.
    is_unexplained: Vec<bool>,
    by_text: HashMap<Vec<u8>, Vec<usize>>,
}

impl<'a> Traces<'a> {
    /// `is_new` says whether the file now has more of a line than it had before the writer came.
    pub fn new(left: &'a [&'a [u8]], now: &'a [&'a [u8]], is_new: impl Fn(&[u8]) -> bool) -> Self {
        let [from, to] = [left, now].map(|lines| lines.iter().map(|line| squeezed(line)).collect::<Vec<_>>());
        let mut in_place = vec![None; left.len()];
        let mut is_unexplained: Vec<bool> = now.iter().map(|line| has_words(line) && is_new(line)).collect();
        let [from_lines, to_lines] = [&from, &to].map(|lines| lines.iter().map(Vec::as_slice).collect::<Vec<_>>());
        for (_, from, to) in compare(&from_lines, &to_lines, |line| line).filter(|(tag, ..)| *tag == DiffTag::Equal) {
            for (from, to) in from.zip(to) {
                (in_place[from], is_unexplained[to]) = (Some(to), false);
            }
        }
        let mut by_text = HashMap::<_, Vec<_>>::new();
        for (at, text) in to.into_iter().enumerate().filter(|(at, _)| is_unexplained[*at]) {
            by_text.entry(text).or_default().push(at);
        }
        Self { left, now, is_found: in_place.iter().map(Option::is_some).collect(), in_place, is_unexplained, by_text }
    }

    pub fn in_place(&self, line: usize) -> Option<usize> {
        self.in_place[line]
    }

    /// Where the line is now, if elsewhere: sorted among the imports, say.
    pub fn moved(&mut self, line: usize) -> Option<usize> {
        let same = self.by_text.get_mut(&squeezed(self.left[line])).filter(|_| !self.is_found[line])?;
        let at = same.pop().filter(|at| self.is_unexplained[*at])?;
        (self.is_found[line], self.is_unexplained[at]) = (true, false);
        Some(at)
    }

    /// The lines from `near` on that hold every word which one of the `made` lines, now lost, had added to `old`.
    pub fn edited(&mut self, made: Range<usize>, old: &[&[u8]], mut near: usize) -> Vec<usize> {
        let (old_words, mut found) = (words(old), Vec::new());
        for line in made {
            if self.is_found[line] || !has_words(self.left[line]) {
                near = self.in_place[line].map_or(near, |at| at + 1);
                continue;
            }
            let added = &words(&self.left[line..=line]) - &old_words;
            let Some(span) = self.span_holding(&added, near) else { continue };
            span.clone().for_each(|at| self.is_unexplained[at] = false);
            near = span.end;
            found.extend(span);
        }
        found
    }

    fn span_holding(&self, wanted: &HashSet<&[u8]>, near: usize) -> Option<Range<usize>> {
        let end = self.now.len().min(near + NEAR);
        let spans = (1..=MOST_WRAPPED).flat_map(|length| (near..end).map(move |start| start..start + length));
        let is_free =
            |span: &Range<usize>| self.is_unexplained.get(span.clone()).is_some_and(|it| !it.contains(&false));
        spans.filter(is_free).find(|span| !wanted.is_empty() && wanted.is_subset(&words(&self.now[span.clone()])))
    }
}

/// Names, numbers and single signs.
fn words<'a>(lines: &[&'a [u8]]) -> HashSet<&'a [u8]> {
    let is_letter = |byte: &u8| !byte.is_ascii_punctuation() && !byte.is_ascii_whitespace();
    let pieces = lines.iter().flat_map(|line| line.chunk_by(move |a, b| is_letter(a) && is_letter(b)));
    pieces.filter(|piece| !piece[0].is_ascii_whitespace()).collect()
}
