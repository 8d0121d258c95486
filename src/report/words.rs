//! Small pieces of wording that many messages share.

use std::fmt::Display;
use std::time::Duration;

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "45 s", "59 min", "3 h 20 min".
pub fn duration(length: Duration) -> String {
    let minutes = (length.as_secs() + 30) / 60;
    match (length.as_secs(), minutes / 60, minutes % 60) {
        (seconds @ ..120, ..) => format!("{seconds} s"),
        (_, 0, _) => format!("{minutes} min"),
        (_, hours, 0) => format!("{hours} h"),
        (_, hours, minutes) => format!("{hours} h {minutes} min"),
    }
}

/// Each heading once, with its lines indented below it. About `most` lines are shown, and at least one of each group.
pub fn grouped(lines: impl IntoIterator<Item = (String, String)>, most: usize) -> String {
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for (heading, line) in lines {
        match groups.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, lines)) => lines.push(line),
            None => groups.push((heading, vec![line])),
        }
    }
    let each = (most / groups.len().max(1)).max(1);
    let block = |(heading, own): &(String, Vec<String>)| {
        format!("{heading}\n  {}", self::lines(own, each).replace('\n', "\n  "))
    };
    self::lines(&groups.iter().map(block).collect::<Vec<_>>(), most)
}

/// One item a line. A model pays for every token, so a long list ends in a count.
pub fn lines<T: Display>(items: &[T], most: usize) -> String {
    let mut lines: Vec<String> = items.iter().take(most).map(ToString::to_string).collect();
    if items.len() > most {
        lines.push(format!("... and {} more", items.len() - most));
    }
    lines.join("\n")
}
