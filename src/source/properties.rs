//! The `.properties` format, as `java.util.Properties` reads it, with Spring's separator of documents.

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub key: String,
    /// Without the blanks that end its line, which Java keeps and nobody means.
    pub value: String,
    pub line: usize,
    /// How many lines of `#---` stand before it.
    pub document: usize,
}

const BLANKS: [char; 3] = [' ', '\t', '\u{c}'];

/// In the order of the text, with escapes undone. Of two with one key, the last counts.
pub fn entries(text: &str) -> impl Iterator<Item = Entry> {
    let mut lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let mut document = 0;
    std::iter::from_fn(move || {
        let (first, number) = lines.find(|(line, _)| {
            document += usize::from(["#---", "!---"].contains(&line.trim_end()));
            line.trim_start_matches(BLANKS).starts_with(|first| !['#', '!'].contains(&first))
        })?;
        let mut line = first.trim_start_matches(BLANKS).to_owned();
        while ends_in_escape(&line) {
            line.pop();
            line.push_str(lines.next().map_or("", |(next, _)| next.trim_start_matches(BLANKS)));
        }
        let mut separators = line.match_indices(|c| ['=', ':'].contains(&c) || BLANKS.contains(&c));
        let end = separators.find(|(at, _)| !ends_in_escape(&line[..*at])).map_or(line.len(), |(at, _)| at);
        let rest = line[end..].trim_start_matches(BLANKS);
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_matches(BLANKS);
        Some(Entry { key: unescaped(&line[..end]), value: unescaped(value), line: number, document })
    })
}

fn ends_in_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}

fn unescaped(mut text: &str) -> String {
    // Two `\u` escapes may make one character.
    let mut units = Vec::new();
    while let Some((before, after)) = text.split_once('\\') {
        units.extend(before.encode_utf16());
        let unit = after.strip_prefix('u').and_then(|hex| u16::from_str_radix(hex.get(..4)?, 16).ok());
        let mut rest = after.chars();
        let escaped = rest.next().map(|c| match c {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'f' => '\u{c}',
            other => other,
        });
        units.extend(unit.map_or_else(|| String::from_iter(escaped).encode_utf16().collect(), |unit| vec![unit]));
        text = if unit.is_some() { &after[5..] } else { rest.as_str() };
    }
    units.extend(text.encode_utf16());
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str) -> Vec<String> {
        entries(text).map(|it| format!("{}.{} {}|{}", it.document, it.line, it.key, it.value)).collect()
    }

    #[test]
    fn every_separator_and_line_ending_is_read() {
        let text = "! note \\\r\n a.b = http\\://x:\\\r\n   80 \r\n\r\nc: d\re f=g\n #---\nalone\n#---\nlast=\\";
        assert_eq!(listed(text), ["0.2 a.b|http://x:80", "0.5 c|d", "0.6 e|f=g", "0.8 alone|", "1.10 last|"]);
    }

    #[test]
    fn escapes_are_undone_in_keys_and_values() {
        let text = r"no\ classes\:\ a\=b\\=C\:\\x\t\u00e9\uD83D\uDE00\uZZ\é";
        assert_eq!(listed(text), ["0.1 no classes: a=b\\|C:\\x\té😀uZZé"]);
    }
}
