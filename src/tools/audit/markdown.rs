//! Tables whose cells stay text, whatever they hold.

/// Nothing if there are no rows.
pub fn section<const N: usize>(title: &str, head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|text| cell(&text)).join(" | "));
    let body: String = rows.into_iter().map(line).collect();
    if body.is_empty() {
        return body;
    }
    format!("\n## {title}\n\n| {} |\n|{}\n{body}", head.join(" | "), "---|".repeat(N))
}

pub fn cell(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let mut safe = String::with_capacity(text.len());
    for (at, &letter) in letters.iter().enumerate() {
        let (before, after) =
            (letters[..at].last().copied().unwrap_or(' '), letters.get(at + 1).copied().unwrap_or(' '));
        match letter {
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '&' if !after.is_whitespace() && after != '&' => safe += "&amp;",
            '\\' | '|' | '`' | '*' | '~' | '$' => safe.extend(['\\', letter]),
            '_' if !(before.is_alphanumeric() && after.is_alphanumeric()) => safe += "\\_",
            '(' | '[' if before == ']' => safe.extend(['\\', letter]),
            ':' if after == '/' => safe += "\\:",
            _ if letter.is_control() => safe.push(' '),
            _ => safe.push(letter),
        }
    }
    safe
}

pub fn duration(millis: u64) -> String {
    match millis / 1000 {
        seconds @ 0..60 => format!("{seconds}.{} s", millis % 1000 / 100),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

pub fn iso(millis: u64) -> String {
    let time = i64::try_from(millis).ok().and_then(|millis| jiff::Timestamp::from_millisecond(millis).ok());
    format!("{:.3}", time.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn markup_is_escaped_and_plain_text_is_not() {
        assert_eq!(cell("a|b\n<b>*c*</b> [d](e)"), r"a\|b &lt;b&gt;\*c\*&lt;/b&gt; [d]\(e)");
        assert_eq!(cell("src/my_file.java (new) && [REDACTED]"), "src/my_file.java (new) && [REDACTED]");
    }
}
