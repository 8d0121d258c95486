//! The comments of the rules file, and the two that change what a rule does.

#[derive(Debug, Default, Clone, Copy)]
pub struct Marks {
    pub optional: bool,
    pub warns: bool,
    /// The rules are a copy of Spring Modulith's.
    pub is_of_modules: bool,
}

impl Marks {
    /// These, and those that `comment` sets.
    pub fn with(self, comment: &str) -> Self {
        let comment = comment.trim_start_matches(['#', ' ', '\t']);
        let is = |word: &str, mark: &str| word.eq_ignore_ascii_case(mark);
        let first_word = comment.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        // A sentence such as "Warn the team before you change this" must not switch rules off.
        let phrases = comment.split(|c: char| !c.is_alphabetic() && !c.is_whitespace()).map(str::split_whitespace);
        let is_mark = |word: &str| is(word, "warn") || is(word, "optional");
        let marks = phrases.take_while(|words| is_mark(first_word) && words.clone().all(is_mark)).flatten();
        Self {
            optional: self.optional || is(first_word, "optional") || marks.clone().any(|word| is(word, "optional")),
            is_of_modules: self.is_of_modules || comment.starts_with("Spring Modulith"),
            warns: self.warns || marks.clone().any(|word| is(word, "warn")),
        }
    }
}

/// Parts what follows a rule's first `|` from its comment. In a reason a `#` is text, and in `Assert#fail` a mistake.
pub fn split_comment(rest: &str) -> (&str, &str) {
    let start = rest.find(['#', '|']).filter(|at| rest[*at..].starts_with('#') && rest[..*at].ends_with([' ', '\t']));
    rest.split_at(start.unwrap_or(rest.len()))
}
