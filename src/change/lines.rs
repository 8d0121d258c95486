//! Takes one writer's change out of a file that others have changed since.
//!
//! A three-way merge would do, but that two changes on neighbouring lines are a conflict to it. Here a line is
//! removed only if that writer added it, so there are no conflicts, and nobody else's line can be lost.

use std::collections::HashMap;
use std::ops::Range;

use similar::DiffTag;

use super::traces::Traces;
use crate::workspace::text;

const CONFLICT: &[u8] = b"<<<<<<<";

/// A file's bytes, or `None` for no file.
pub type Bytes = Option<Vec<u8>>;

pub struct Undone {
    pub bytes: Bytes,
    /// Whether it lacks a line of the writer's that someone else has edited since. That will do for judging alone.
    pub took_edited_lines: bool,
}

/// `now` without what is left in it of the change from `before` to `after`.
pub fn undo(now: &Bytes, before: &Bytes, after: &Bytes) -> Undone {
    let exactly = |bytes: &Bytes| Undone { bytes: bytes.clone(), took_edited_lines: false };
    if is_same(now, after) {
        return exactly(before);
    }
    let (Some(current), Some(made)) = (now, after) else { return exactly(now) };
    let old = before.as_deref().unwrap_or_default();
    if is_same(now, before) || [current, old, made].iter().any(|bytes| bytes.contains(&0)) {
        return exactly(now);
    }
    let (undone, took_edited_lines) = undo_lines(&split(current), &split(old), &split(made));
    Undone { bytes: (before.is_some() || !undone.trim_ascii().is_empty()).then_some(undone), took_edited_lines }
}

fn undo_lines(now: &[&[u8]], before: &[&[u8]], after: &[&[u8]]) -> (Vec<u8>, bool) {
    let (in_before, in_after, mut in_now) = (Tally::of(before), Tally::of(after), Tally::of(now));
    let mut traces = Traces::new(after, now, |line| in_before.get(line) < in_now.get(line));
    let (mut is_dropped, mut replaced, mut took_edited_lines) = (vec![false; now.len()], Vec::new(), false);
    let mut next = 0;
    for (tag, made, old) in compare(after, before, without_ending) {
        let mut left: Vec<usize> = made.clone().filter_map(|line| traces.in_place(line)).collect();
        let (gap, start) = (next, left.first().copied().unwrap_or(next));
        next = left.last().map_or(next, |last| last + 1);
        if tag == DiffTag::Equal {
            continue;
        }
        left.extend(made.clone().filter_map(|line| traces.moved(line)));
        // A brace or a blank line that merely lines up with another proves nothing.
        let is_wordless = !after[made.clone()].iter().any(|line| has_words(line));
        let is_writers = |line: &[u8]| {
            let is_moved = in_after.get(line) <= in_before.get(line);
            (is_wordless || has_words(line)) && (is_moved || in_before.get(line) < in_now.get(line))
        };
        let edited = traces.edited(made.clone(), &before[old.clone()], gap);
        if made.is_empty() || !edited.is_empty() || left.iter().any(|line| is_writers(now[*line])) {
            left.iter().chain(&edited).for_each(|line| is_dropped[*line] = true);
            took_edited_lines |= !edited.is_empty();
            replaced.push((start, &before[old]));
        }
    }
    (0..now.len()).filter(|line| is_dropped[*line]).for_each(|line| in_now.remove(now[line]));
    replaced.retain(|(_, old)| old.iter().any(|line| in_now.get(line) < in_before.get(line)));

    let (mut undone, mut replaced) = (Vec::new(), replaced.into_iter().peekable());
    for (at, line) in now.iter().enumerate() {
        while let Some((_, old)) = replaced.next_if(|(start, _)| *start <= at) {
            old.iter().for_each(|line| push(&mut undone, line));
        }
        if !is_dropped[at] {
            push(&mut undone, line);
        }
    }
    replaced.flat_map(|(_, old)| old).for_each(|line| push(&mut undone, line));
    (undone, took_edited_lines)
}

/// Whether `now` has every line that the change from `before` to `after` added.
pub fn holds_all(now: &Bytes, before: &Bytes, after: &Bytes) -> bool {
    let [now, before, after] =
        [now, before, after].map(|bytes| Tally::of(&split(bytes.as_deref().unwrap_or_default())));
    after.0.iter().all(|(line, count)| *count <= before.get(line) || *count <= now.get(line))
}

/// How often each line occurs, however it is spaced.
struct Tally(HashMap<Vec<u8>, usize>);

impl Tally {
    fn of(lines: &[&[u8]]) -> Self {
        let mut counts = HashMap::new();
        lines.iter().for_each(|line| *counts.entry(squeezed(line)).or_default() += 1);
        Self(counts)
    }

    fn get(&self, line: &[u8]) -> usize {
        self.0.get(&squeezed(line)).copied().unwrap_or_default()
    }

    fn remove(&mut self, line: &[u8]) {
        self.0.entry(squeezed(line)).and_modify(|count| *count -= 1);
    }
}

pub(super) fn squeezed(line: &[u8]) -> Vec<u8> {
    line.iter().filter(|byte| !byte.is_ascii_whitespace()).copied().collect()
}

pub(super) fn compare(
    from: &[&[u8]],
    to: &[&[u8]],
    key: fn(&[u8]) -> &[u8],
) -> impl Iterator<Item = (DiffTag, Range<usize>, Range<usize>)> + use<> {
    let [from, to] = [from, to].map(|lines| lines.iter().map(|line| key(line)).collect::<Vec<_>>());
    text::diff(&from, &to, None).into_iter().map(|op| op.as_tag_tuple())
}

pub(super) fn has_words(line: &[u8]) -> bool {
    line.iter().any(|byte| !byte.is_ascii_punctuation() && !byte.is_ascii_whitespace())
}

fn split(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

fn push(text: &mut Vec<u8>, line: &[u8]) {
    if text.last().is_some_and(|last| *last != b'\n') {
        text.push(b'\n');
    }
    text.extend_from_slice(line);
}

/// Git may store a line with another ending than the working tree has.
fn without_ending(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// But for line endings.
pub fn is_same(a: &Bytes, b: &Bytes) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a == b };
    split(a).into_iter().map(without_ending).eq(split(b).into_iter().map(without_ending))
}

/// `text` with CRLF throughout, if `model` has that.
pub fn with_endings_of(model: &[u8], text: Vec<u8>) -> Vec<u8> {
    let ended: Vec<_> = split(model).into_iter().filter(|line| line.ends_with(b"\n")).collect();
    if ended.is_empty() || !ended.iter().all(|line| line.ends_with(b"\r\n")) {
        return text;
    }
    let with_crlf = |line: &[u8]| [without_ending(line), if line.ends_with(b"\n") { b"\r\n" } else { b"" }].concat();
    split(&text).into_iter().flat_map(with_crlf).collect()
}

/// `before` with that part of the change to `after` which the changes in `by_git`, each old and new, do not explain.
pub fn own_part(before: &[u8], after: &[u8], by_git: &[[Vec<u8>; 2]]) -> Vec<u8> {
    let (before, mut after) = (split(before), split(after));
    let was_in_conflict = before.iter().any(|line| line.starts_with(CONFLICT));
    let mut in_conflict = if was_in_conflict { Vec::new() } else { open_conflicts(&mut after) };
    // A conflict shows each side whole, also the lines that neither has changed.
    let known_to_git = Tally::of(&by_git.iter().flatten().flat_map(|text| split(text)).collect::<Vec<_>>());
    in_conflict.retain(|line| known_to_git.get(line) > 0);
    // For each line, how many more of it there are: in all, and by git's doing.
    let mut surplus = HashMap::<&[u8], [isize; 2]>::new();
    let of_git = by_git.iter().flat_map(|[old, new]| [(split(old), 1, -1), (split(new), 1, 1)]);
    for (lines, whose, sign) in of_git.chain([(in_conflict, 1, 1), (before.clone(), 0, -1), (after.clone(), 0, 1)]) {
        lines.iter().for_each(|line| surplus.entry(line.trim_ascii()).or_default()[whose] += sign);
    }
    let mut hunks: Vec<_> = compare(&before, &after, without_ending).enumerate().collect();
    // A line that both added, such as a brace, goes to the hunk that holds what git did not.
    let is_not_gits = |line: &&[u8]| surplus[line.trim_ascii()][1] == 0;
    hunks.sort_by_key(|(_, (_, old, new))| !before[old.clone()].iter().chain(&after[new.clone()]).any(is_not_gits));
    let mut is_own = |line: &[u8], sign: isize| {
        let Some([all, gits]) = surplus.get_mut(line.trim_ascii()) else { return false };
        let is_left = *all * sign > (*gits * sign).max(0);
        *all -= if is_left { sign } else { 0 };
        is_left
    };
    let mut parts = vec![Vec::new(); hunks.len()];
    for (at, (tag, old, new)) in hunks {
        let is_equal = tag == DiffTag::Equal;
        parts[at].extend(before[old].iter().filter(|line| is_equal || !is_own(line, -1)));
        parts[at].extend(after[new].iter().filter(|line| !is_equal && is_own(line, 1)));
    }
    let mut own = Vec::new();
    parts.into_iter().flatten().for_each(|line: &&[u8]| push(&mut own, line));
    own
}

/// Leaves the lines of both sides, without the markers and the common ancestor, and returns those lines.
fn open_conflicts<'a>(lines: &mut Vec<&'a [u8]>) -> Vec<&'a [u8]> {
    let (mut sides, mut in_conflict, mut in_ancestor) = (Vec::new(), false, false);
    lines.retain(|line| {
        match line.get(..CONFLICT.len()) {
            Some(CONFLICT) => in_conflict = true,
            Some(b"|||||||") if in_conflict => in_ancestor = true,
            Some(b"=======") if in_conflict => in_ancestor = false,
            Some(b">>>>>>>") if in_conflict => in_conflict = false,
            _ if in_ancestor => {}
            _ => {
                sides.extend(in_conflict.then_some(*line));
                return true;
            }
        }
        false
    });
    sides
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line, and `-` is no file.
    fn file(letters: &str) -> Bytes {
        (letters != "-").then(|| letters.bytes().flat_map(|letter| [letter, b'\n']).collect())
    }

    #[test]
    fn only_the_writers_lines_are_taken_out() {
        for (before, after, now, undone, case) in [
            ("ab", "aXb", "aXTb", "aTb", "a teammate adds the next line"),
            ("abc", "aXbc", "abcX", "abc", "an editor has sorted the lines"),
            ("ab", "aXb", "Tab", "Tab", "it was stashed"),
            ("abc", "aXc", "TaXcU", "TabcU", "a replacement"),
            ("abc", "aXc", "aPc", "aPc", "the person has rewritten the line"),
            ("abc", "ac", "acT", "abcT", "a deletion"),
            ("abc", "ac", "abcT", "abcT", "a deletion that was taken back"),
            ("abc", "bca", "bcaT", "abcT", "a move"),
            ("a}", "a}X}", "a}T}", "a}T}", "a like brace of another's stays"),
            ("ab", "aXb", "a<X=T>b", "a<=T>b", "a conflict"),
            ("-", "XY", "XYP", "P", "the person adds to a new file"),
            ("-", "XY", "X", "-", "nothing else is in a new file"),
            ("ab", "-", "-", "ab", "a removed file"),
            ("ab", "-", "abT", "abT", "a removed file that is back"),
            ("ab", "aXb", "-", "-", "another has removed the file"),
        ] {
            assert_eq!(undo(&file(now), &file(before), &file(after)).bytes, file(undone), "{case}");
        }
    }

    #[test]
    fn a_line_that_another_has_edited_is_the_writers_while_it_holds_all_that_they_added() {
        let bytes = |line: &str| Some(format!("a\n{line}\nb\n").into_bytes());
        let (before, after) = (bytes("class A {"), bytes("@lombok.Data class A {"));
        for now in ["@lombok.Data final class A { // mine", "@lombok.Data\nclass A {"] {
            let undone = undo(&bytes(now), &before, &after);
            assert!(undone.took_edited_lines && undone.bytes == before, "{now}");
        }
        assert_eq!(undo(&bytes("@lombok.Value class A {"), &before, &after).bytes, bytes("@lombok.Value class A {"));
    }

    #[test]
    fn what_git_explains_is_nobodys() {
        let text = |letters: &str| file(letters).unwrap();
        for (before, after, [old, new], own, case) in [
            ("aPb", "TaPbX", ["ab", "Tab"], "aPbX", "a pull over the person's edit, and a script"),
            ("aXb", "aXb", ["ab", "aXb"], "aXb", "git's change was there already"),
            ("ab", "abX", ["ab", "Tab"], "abX", "git's change did not happen"),
            ("a}b", "a}T}bX}", ["a}b", "a}T}b"], "a}bX}", "each has a brace"),
            ("abc", "Tb", ["abc", "Tbc"], "ab", "each removes a line"),
        ] {
            assert_eq!(own_part(&text(before), &text(after), &[[text(old), text(new)]]), text(own), "{case}");
        }
        let conflict = b"<<<<<<< ours\nO\n||||||| base\nb\n=======\nT\n>>>>>>> theirs\n";
        assert_eq!(own_part(b"O\n", conflict, &[[text("b"), text("T")]]), b"O\n");
    }

    #[test]
    fn neither_indentation_nor_line_endings_hide_a_line() {
        let bytes = |text: &str| Some(text.as_bytes().to_vec());
        let now = bytes("T\r\n  a\r\n  X\r\n");
        let undone = undo(&now, &bytes("a\nb\n"), &bytes("a\r\nX\r\n")).bytes.unwrap();
        assert_eq!(with_endings_of(&now.unwrap(), undone), b"T\r\n  a\r\nb\r\n");
    }
}
