//! The violations that ArchUnit lets pass: frozen ones, and those that an ignore pattern matches. Both go by the text
//! of its messages, which we do not write, so whatever may be meant passes.

use std::collections::BTreeMap;

use super::judge::Violation;

/// ArchUnit's own words, which tell no message from another.
const COMMON: &str = "class method field constructor parameter calls gets sets type depends extends implements annotated \
                      annotation interface generic argument return throws references checks does have name reside package modifier";

/// Keeps those of one file's violations that are surely more than `stored`.
pub fn without_frozen(violations: Vec<Violation>, stored: &[String]) -> Vec<Violation> {
    let mut groups = BTreeMap::<(String, String), Vec<Violation>>::new();
    for violation in violations {
        // The compiler may number a class in another way, and the store ignores those numbers.
        let outermost = violation.class.split('$').next().unwrap_or_default().to_owned();
        groups.entry((outermost, violation.target.clone())).or_default().push(violation);
    }
    let beyond = |((class, target), mut group): ((String, String), Vec<Violation>)| {
        let names = |line: &&String| {
            [">", ".", "$"].iter().any(|end| line.contains(&format!("{class}{end}"))) && line.contains(&target)
        };
        let lines: Vec<&String> = stored.iter().filter(names).collect();
        let is_stored = |it: &Violation| lines.iter().any(|line| line.contains(&format!("{}.{}", it.class, it.member)));
        if group.len() <= lines.len() {
            group.clear();
        } else if !group.iter().all(is_stored) {
            group.retain(|it| !is_stored(it));
        }
        group
    };
    groups.into_iter().flat_map(beyond).collect()
}

/// `names` holds every name that the message may.
pub fn may_be_ignored(patterns: &[String], names: &str) -> bool {
    patterns.iter().any(|pattern| {
        let plain = pattern.replace("\\.", "\0").replace("\\$", "\u{1}").replace("\\Q", "").replace("\\E", "");
        // A class of characters, such as `\S`, is no name.
        let plain: String = plain
            .split('\\')
            .enumerate()
            .map(|(at, part)| format!("*{}", part.get(usize::from(at > 0)..).unwrap_or_default()))
            .collect();
        let pieces = plain.split(|letter: char| !letter.is_alphanumeric() && !"_\0\u{1}".contains(letter));
        let pieces = pieces.map(|piece| piece.replace('\0', ".").replace('\u{1}', "$"));
        let is_name = |piece: &String| {
            let may_be_prose =
                !piece.contains('.') && !piece.starts_with(char::is_uppercase) && pattern.contains([' ', '\\']);
            !may_be_prose && piece.len() > 3 && !COMMON.contains(&piece.to_lowercase())
        };
        let wanted: Vec<String> = pieces.filter(is_name).collect();
        let is_there = |piece: &String| names.contains(piece);
        let has_choices = pattern.contains(['|', '?', '[']);
        wanted.is_empty()
            || pattern.contains("(?")
            || if has_choices { wanted.iter().any(is_there) } else { wanted.iter().all(is_there) }
    })
}

#[cfg(test)]
mod tests {
    use super::may_be_ignored;

    #[test]
    fn a_pattern_excuses_whatever_holds_its_names() {
        let excuses =
            |pattern: &str| may_be_ignored(&[pattern.to_owned()], "shop.legacy.Card.age java.util.Date Card.java");
        assert!(
            [r".*shop\.legacy\..*", r"Method <\S+Card.age.*", ".*(Card|Other).*", ".*calls method.*"]
                .into_iter()
                .all(excuses)
        );
        assert!(![r".*shop\.generated\..*", r".*Card.*java\.sql.*"].into_iter().any(excuses));
    }
}
