//! The handler that tells a teammate how to install archhook. It is a shell command, since it has to speak where
//! archhook cannot.

/// The notice of every release starts with this, and so every binary holds it.
pub(super) const START: &str =
    r#"command -v archhook >/dev/null 2>&1 || echo '{"systemMessage":"archhook is not on PATH"#;
const EFFECT: &str = ", so the architecture rules of this project are not enforced. To install it, ";
const END: &str = r#""}'"#;

const BY_TEAM: &str = "run your team's install_command: ";
/// With `./`, npm takes it for a file, and asks no registry for a stranger's package.
const BY_DEFAULT: &str =
    "download the .tgz for your machine from a release of archhook, and run: npm install --global ./archhook-*.tgz";
const BY_FIRST_RELEASE: &str = "run cargo install --path . in a clone of archhook, or put a release binary on PATH.";

/// It only ever shows `install_command`.
pub fn command(install_command: Option<&str>) -> String {
    match install_command {
        Some(install) => saying(&format!("{BY_TEAM}{install}")),
        None => saying(BY_DEFAULT),
    }
}

fn saying(advice: &str) -> String {
    format!("{START}{EFFECT}{}{END}", quoted(advice))
}

/// For a JSON string in single quotes. The usual escapes would not do: the `echo` of dash and of macOS reads `\\` and
/// `\n` itself, and the client expands `${CLAUDE_PROJECT_DIR}` before any shell does.
fn quoted(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit).map(char::from) {
        Ok('"') => r#"\""#.to_owned(),
        Ok(letter @ ' '..='~') if !r"'\$".contains(letter) => letter.to_string(),
        _ => format!(r"\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}

/// Whether `command` is the notice, in any words and with nothing added.
pub fn is_notice(command: &str) -> bool {
    command.strip_prefix(START).and_then(|rest| rest.split_once('\'')).is_some_and(|(_, after)| after.trim().is_empty())
}

/// Whether `existing` is a notice that should say something else. Words that a person put in give way only to the
/// team's `install_command`.
pub fn is_outdated(existing: &str, install_command: Option<&str>) -> bool {
    let is_generated =
        existing == saying(BY_FIRST_RELEASE) || existing.starts_with(saying(BY_TEAM).trim_end_matches(END));
    is_notice(existing) && existing != command(install_command) && (is_generated || install_command.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_ours_only_with_nothing_added() {
        assert!(is_notice(&command(None)) && is_notice(&command(Some("echo 'a'; b"))));
        assert!(!is_notice(&format!("{}; ./install 'all'", command(None))));
        assert!(!is_notice("command -v archhook >/dev/null || ./install"));
    }

    #[test]
    fn only_the_teams_command_replaces_a_persons_words() {
        let reworded = saying("see the wiki.");
        assert!(!is_outdated(&reworded, None) && is_outdated(&reworded, Some("make tools")));
        assert!(is_outdated(&command(Some("make tools")), None));
        assert!(!is_outdated(&command(Some("make tools")), Some("make tools")));
    }
}
