//! Takes secrets out of text before it is stored.

use regex_lite::Regex;

use crate::policy::audit::Redact;
use crate::report::secret::{SECRET_ENDINGS, TOKEN_PREFIXES};

const MOST_CHARACTERS: usize = 300;
/// Enough that a secret which starts in the part that is kept is seen whole.
const SEARCHED_CHARACTERS: usize = 4000;

/// `None` if one of the project's patterns cannot be used: then no text is safe to keep.
pub struct Redactor(Option<Vec<Regex>>);

impl Redactor {
    pub fn new(own: &Redact) -> Self {
        Self(usual_patterns(own).iter().chain(&own.patterns).map(|pattern| Regex::new(pattern).ok()).collect())
    }

    /// One short line without secrets.
    pub fn clean(&self, text: &str) -> String {
        let Some(secrets) = &self.0 else { return "[withheld: run archhook doctor]".to_owned() };
        let mut text: String = text.chars().take(SEARCHED_CHARACTERS).collect();
        for secret in secrets {
            text = secret.replace_all(&text, "${1}[REDACTED]").into_owned();
        }
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

fn usual_patterns(own: &Redact) -> [String; 7] {
    let endings = SECRET_ENDINGS.map(|ending| ending.replace("key", "[_.-]?key")).join("|");
    let name = format!("(?:{endings}|[_.-](?:pass|pwd|pat))");
    let value = r#"(?:\\?"[^"]*"?|'[^']*'?|[^\s"'&]+)"#;
    let own_prefixes = own.value_prefixes.iter().map(String::as_str).filter(|prefix| !prefix.is_empty());
    let prefixes: Vec<String> = TOKEN_PREFIXES.into_iter().chain(own_prefixes).map(regex_lite::escape).collect();
    [
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*".to_owned(),
        format!(r#"(?i)({name}\\?["']?\s*[:=]\s*)(?:(?:bearer|basic|token|digest)\s+)?{value}"#),
        format!(r"(?i)(\s--?[\w-]*{name}\s+){value}"),
        r"(?i)(\bbearer\s+)[\w.+/=~-]{6,}".to_owned(),
        r"(://[^/\s:@]*:)[^\s/]+@".to_owned(),
        r#"(\s(?:-u|--user)[\s=]+["']?[^\s:]+:)\S+"#.to_owned(),
        format!(r"(^|[^\w-])(?:{})[\w.+/=-]{{6,}}", prefixes.join("|")),
    ]
}

pub fn faults(own: &Redact) -> Vec<String> {
    let fault = |pattern: &String| Some(format!("audit.redact.patterns: {pattern:?}: {}", Regex::new(pattern).err()?));
    own.patterns.iter().filter_map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::{Redact, Redactor};

    fn clean(text: &str, own: &Redact) -> String {
        Redactor::new(own).clean(text)
    }

    #[test]
    fn secrets_go_in_every_usual_spelling() {
        for text in [
            "curl -H 'Authorization: Bearer hunter2hunter2' localhost",
            r#"{"password": "my hunter2"}"#,
            r#"-d "{\"api_key\":\"hunter2\"}""#,
            "DB_PASS=hunter2 ./run",
            "./mvnw -Dspring.datasource.password=hunter2",
            "tool --api-key hunter2",
            "psql postgres://app:hunter2@db/shop",
            "curl -u app:hunter2 localhost",
            "open https://example.com/?a=1&token=hunter2",
            "use sk-hunter2hunter2",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
        ] {
            let cleaned = clean(text, &Redact::default());
            assert!(!cleaned.contains("hunter2") && cleaned.contains("[REDACTED]"), "{cleaned}");
        }
    }

    #[test]
    fn ordinary_words_stay() {
        let own = Redact { value_prefixes: vec!["sk-".into()], ..Redact::default() };
        let text = "add a task-list-view for the password reset, with 300 tokens";
        assert_eq!(clean(text, &own), text);
    }

    #[test]
    fn a_pattern_of_the_project_keeps_its_first_group_and_a_broken_one_keeps_nothing() {
        let own = |pattern: &str| Redact { patterns: vec![pattern.into()], ..Redact::default() };
        assert_eq!(clean("card 1234 used", &own(r"(card )\d+")), "card [REDACTED] used");
        assert!(!clean("card 1234 used", &own("(card")).contains("1234"));
    }
}
