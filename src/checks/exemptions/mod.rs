//! An exemption in a source is the person's to grant.

use super::Scene;
use crate::change::{Change, Origin, Way};
use crate::report::{Grant, Refusal, Subject, Verdict};
use crate::source::exemptions::{self, Exemption, MARK};
use crate::source::is_source;

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    for change in scene.changes.iter().filter(|it| it.exists && it.is_in_project() && exemptions::may_be_in(&it.path)) {
        // A file that cannot be read is told by the checks that it might be exempt from.
        let Ok(Some(text)) = change.after().text() else { continue };
        if !scene.is_proposed() && needs_no_record(change) {
            continue;
        }
        for Added { line, covered_line, grant } in added(change, text) {
            let place = format!("{}:{line}", change.path);
            let subject = Subject { line: Some(line), ..Subject::new("exemption").in_file(&change.path) };
            if scene.is_proposed() {
                let code = text.lines().nth(covered_line - 1).unwrap_or_default();
                let ends: &[char] = if is_source(&change.path) { &['"'] } else { &['=', ':', '\'', ' '] };
                verdict.ask(subject, question(&place, code, ends, &grant.reason));
                verdict.grants.push(grant);
            } else {
                let reason = format!(
                    "{}:\n{place}: `{MARK} {}`\nTake it out. If it is needed, put it back with Edit, which asks the person.",
                    scene.heading("added an exemption that the person was not asked about"),
                    grant.reason
                );
                let undo = change.undoing(|origin| !is_asked_about(origin)).into_iter().collect();
                verdict.refuse(Refusal { undo, unless: Some(grant), ..Refusal::about([subject], reason) });
            }
        }
    }
}

/// The line and the reason of each that `change` adds.
pub fn new_in(change: &Change) -> Vec<(usize, String)> {
    let text = exemptions::may_be_in(&change.path).then(|| change.after().text().ok().flatten()).flatten();
    added(change, text.unwrap_or_default()).into_iter().map(|it| (it.line, it.grant.reason)).collect()
}

fn question(place: &str, code: &str, ends: &[char], reason: &str) -> String {
    const MOST_QUOTED: usize = 160;
    let code = code.split(MARK).next().unwrap_or_default().trim().trim_end_matches("//").trim_end();
    // A literal, or a property's value, may be a secret.
    let code: String = code.chars().take_while(|letter| !ends.contains(letter)).take(MOST_QUOTED).collect();
    format!("archhook: {place} exempts `{code}` from the rules, which only a person may approve. Reason: \"{reason}\"")
}

/// A file tool cannot add one to a file unasked. A new file may be a copy that passed for a move.
fn needs_no_record(change: &Change) -> bool {
    change.existed && change.origins.iter().all(is_asked_about)
}

fn is_asked_about(origin: &Origin) -> bool {
    matches!(origin.way, Way::Tool | Way::Formatter)
}

struct Added {
    line: usize,
    covered_line: usize,
    grant: Grant,
}

/// The exemptions in `text` that the file did not have, for these names, here or where it was moved from.
fn added(change: &Change, text: &str) -> Vec<Added> {
    let read = |text: &str| -> Vec<Added> {
        let all = exemptions::read(&change.path, text).into_iter().filter(|it| !it.reason.is_empty());
        let added = |Exemption { line, reason, covered_line, names }| Added {
            line,
            covered_line,
            grant: Grant { file: change.path.clone(), target: change.target.clone(), reason, names },
        };
        all.map(added).collect()
    };
    let mut new = read(text);
    if new.is_empty() {
        return new;
    }
    let Ok(before) = change.before().text() else { return Vec::new() };
    let mut old = read(before.or_else(|| Some(&change.moved_from()?.text)).unwrap_or_default());
    // Equal ones pair first, or a narrow one could use up the wide one beside it.
    for is_kept in [Grant::eq, Grant::includes] {
        new.retain(|it| old.iter().position(|old| is_kept(&old.grant, &it.grant)).map(|at| old.remove(at)).is_none());
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;

    const EXEMPT: &str = "// archhook:allow the old importer\nimport a.B;\nclass A {}\n";

    fn questions(before: Option<&str>, after: &str) -> Vec<String> {
        Trial::new("", "").change("A.java", before, Some(after)).judge(check, Action::Write).questions
    }

    #[test]
    fn a_new_one_asks_with_its_line_and_its_reason() {
        let asked = questions(None, EXEMPT);
        assert!(asked[0].contains("A.java:1 exempts `import a.B;`") && asked[0].contains("\"the old importer\""));
        assert!(!questions(None, "a.B.c(\"hunter2\"); // archhook:allow old")[0].contains("hunter2"));
    }

    #[test]
    fn one_that_is_moved_widened_copied_or_reworded_asks_again() {
        for after in [
            EXEMPT.replace("import a.B;", "import a.C;\nimport a.B;"),
            EXEMPT.replace("a.B;", "a.B; import a.C;"),
            EXEMPT.replace("a.B;", "a.*;"),
            EXEMPT.replace("old", "new"),
            EXEMPT.repeat(2),
        ] {
            assert_eq!(questions(Some(EXEMPT), &after).len(), 1, "{after}");
        }
    }

    #[test]
    fn one_that_stays_goes_or_gives_no_reason_asks_nothing() {
        for after in [
            format!("package p;\n\n{}", EXEMPT.replace('\n', "\r\n")),
            EXEMPT.replace(" importer", "\n// importer"),
            "import a.B; // archhook:allow the old importer\n".to_owned(),
            "// archhook:allow\nimport a.C;\n".to_owned(),
        ] {
            assert_eq!(questions(Some(EXEMPT), &after), [""; 0], "{after}");
        }
    }

    #[test]
    fn the_sweep_holds_a_script_and_not_a_file_tool() {
        let trial = || Trial::new("", "").change("A.java", Some(""), Some(EXEMPT));
        assert!(trial().refusal(check, Action::Swept).contains("A.java:1"));
        assert_eq!(trial().by(&[], Way::Tool).judge(check, Action::Swept), Verdict::default());
    }
}
