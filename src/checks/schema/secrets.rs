//! Literal secrets in shared configuration. A finding says where one is, and never what it is.

use super::body::any_matches;
use super::checks::SECRET;
use super::sheet::Sheet;
use crate::claude::frontmatter::tree::{Entry, Node};
use crate::policy::instructions::SecretScan;
use crate::report::secret::{TOKEN_PREFIXES, names_secret};

const SCHEMES: [&str; 3] = ["bearer ", "basic ", "token "];
const PLACEHOLDERS: [&str; 9] =
    ["your", "xxx", "changeme", "change-me", "replace", "placeholder", "example", "...", "***"];
/// As in `postgresql://user:pass@host/db`.
const PASSWORD_SLOTS: [&str; 4] = ["pass", "password", "passwd", "pwd"];

/// Keys that end so say where or what a secret is.
const ABOUT_A_SECRET: [&str; 12] =
    ["url", "uri", "file", "path", "dir", "name", "type", "env", "endpoint", "header", "helper", "id"];

/// Looks through all that `entry` holds. `owner` is for the message.
pub fn check_entry(sheet: &mut Sheet<'_>, entry: &Entry, owner: &str) {
    let signs = Signs(&sheet.policy.mcp.secret_scan);
    let mut report = |node: &Node| {
        let message = format!("`{}` of {owner} holds a literal secret: write ${{VARIABLE}}, and rotate it", entry.key);
        sheet.add(&SECRET, node.position, message);
    };
    if entry.node.scalar().is_some_and(|value| signs.in_pair(&entry.key, value)) {
        report(&entry.node);
    }
    let mut flag = "";
    for item in entry.node.items() {
        let word = item.scalar().unwrap_or_default();
        if signs.in_pair(if word.starts_with('-') { "" } else { flag }, word) {
            report(item);
        }
        flag = if word.starts_with('-') && !word.contains('=') { word } else { "" };
    }
    for inner in entry.node.items().iter().chain([&entry.node]).flat_map(Node::entries) {
        check_entry(sheet, inner, owner);
    }
}

pub fn may_hold_one(line: &str) -> bool {
    Signs(&SecretScan::default()).in_pair("", line)
}

struct Signs<'a>(&'a SecretScan);

impl Signs<'_> {
    fn in_pair(&self, key: &str, value: &str) -> bool {
        let (literal, defaults) = without_variables(value);
        (self.is_secret_key(key) && is_literal(&literal) && !value.contains("${"))
            || self.in_text(&literal)
            || defaults.into_iter().any(|(variable, default)| {
                let is_secret = self.is_secret_key(variable) || self.is_secret_key(key);
                (is_secret && is_literal(default)) || self.in_text(default)
            })
    }

    fn is_secret_key(&self, key: &str) -> bool {
        let lower = key.to_ascii_lowercase();
        let by_house = || !key.is_empty() && any_matches(self.0.key_pattern.as_slice(), key);
        names_secret(key)
            || (!ABOUT_A_SECRET.iter().any(|end| lower.ends_with(end)) && !lower.ends_with("tokens") && by_house())
    }

    /// A token of a known shape, a password in an address, or `name=value` anywhere in `text`.
    fn in_text(&self, text: &str) -> bool {
        let words = || text.split(|c: char| c.is_whitespace() || "\"'&?;,".contains(c));
        let has_password = |word: &str| {
            let authority = word.split_once("://").and_then(|(_, rest)| rest.split('/').next());
            let password = authority.and_then(|authority| authority.rsplit_once('@')?.0.split_once(':'));
            password.is_some_and(|(_, it)| is_literal(it) && !PASSWORD_SLOTS.contains(&&*it.to_ascii_lowercase()))
        };
        let is_assigned = |(name, value): (&str, &str)| self.is_secret_key(name) && is_literal(value);
        let is_flagged = |(flag, value): (&str, &str)| {
            flag.starts_with("--") && !value.starts_with('-') && is_assigned((flag, value))
        };
        words().any(|word| has_password(word) || word.split_once('=').is_some_and(is_assigned))
            || words().zip(words().skip(1)).any(is_flagged)
            || text
                .split_once(": ")
                .is_some_and(|(name, value)| !name.trim().contains(' ') && is_assigned((name, value)))
            || text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).any(|word| self.is_token(word))
            || text.split_once("Bearer ").is_some_and(|(_, token)| token.len() >= 8 && is_literal(token))
    }

    fn is_token(&self, word: &str) -> bool {
        let prefixes = TOKEN_PREFIXES.iter().copied().chain(self.0.value_prefixes.iter().map(String::as_str));
        let looks_random =
            |rest: &str| rest.len() >= 8 && rest.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
        prefixes.filter_map(|prefix| word.strip_prefix(prefix)).any(|rest| looks_random(rest) && is_literal(rest))
    }
}

/// `text` with a `$` for each `${NAME}`, and each variable that has a default.
fn without_variables(text: &str) -> (String, Vec<(&str, &str)>) {
    let mut parts = text.split("${");
    let (mut literal, mut defaults) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for part in parts {
        let (variable, rest) = part.split_once('}').unwrap_or((part, ""));
        defaults.extend(variable.split_once(":-"));
        literal += "$";
        literal += rest;
    }
    (literal, defaults)
}

/// Not a placeholder, a reference, a switch or a path.
fn is_literal(value: &str) -> bool {
    let lower = value.trim().to_ascii_lowercase();
    let value = SCHEMES.iter().find_map(|scheme| lower.strip_prefix(scheme)).unwrap_or(&lower).trim();
    let is_reference =
        value.starts_with(['$', '<', '{', '%', '/', '~']) || value.starts_with("./") || value.starts_with("op://");
    value.len() >= 3
        && !is_reference
        && !matches!(value, "true" | "false" | "none" | "null" | "bearer" | "basic")
        && !PLACEHOLDERS.iter().any(|placeholder| value.starts_with(placeholder) || value.ends_with(placeholder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_what_only_looks_like_one() {
        let signs = Signs(&SecretScan::default());
        for (key, value, expected) in [
            ("Authorization", "Bearer abc123def456", true),
            ("X-Api-Key", "k9f8a7s6", true),
            ("DB_PASSWORD", "${DB_PASSWORD:-hunter2}", true),
            ("--token", "abcdef", true),
            ("", "--api-key=abcdef", true),
            ("", "Authorization: Bearer abc123def456", true),
            ("url", "https://host/mcp?apiKey=abc123&x=1", true),
            ("url", "postgres://app:hunter2@${HOST}/shop", true),
            ("URL", "${URL:-postgres://app:hunter2@db/shop}", true),
            ("command", "serve --password hunter2", true),
            ("OTHER", "ghp_A1b2C3d4E5f6G7h8", true),
            ("Authorization", "Bearer ${TOKEN}", false),
            ("API_KEY", "${API_KEY:-}", false),
            ("API_KEY", "<your key>", false),
            ("url", "postgres://app:${PASSWORD}@db:5432/shop", false),
            ("url", "${BASE:-https://example.com}/mcp?token=${TOKEN}", false),
            ("", "postgresql://user:pass@host/db", false),
            ("MAX_TOKENS", "4096", false),
            ("TOKEN_URL", "https://example.com/token", false),
            ("PASSWORD_FILE", "secrets/db", false),
            ("-e", "GITHUB_TOKEN", false),
            ("", "task-list", false),
            ("", "sk-learn-server", false),
            ("", "ssh://git@example.com:22/repo", false),
        ] {
            assert_eq!(signs.in_pair(key, value), expected, "{key}: {value}");
        }
    }
}
