//! Changes that make a build green by asking less of it.

use std::collections::BTreeSet;

use super::pom::{content, name, xml};
use super::selection::is_test;
use super::signs::{SIGNS, brief};
use super::{gradle, model, names};
use crate::source::tokens;

/// A changed file. A side on which it does not exist is empty.
pub struct Edited {
    pub file: String,
    pub before: String,
    pub after: String,
}

pub fn concerns(file: &str) -> bool {
    is_test(file) || file.ends_with("pom.xml") || gradle::is_script(file) || holds_options(file)
}

/// Each completes "This turn ...".
pub fn find(edits: &[Edited]) -> Vec<String> {
    let tests: Vec<&Edited> = edits.iter().filter(|edit| is_test(&edit.file)).collect();
    let mut found = deleted_tests(&tests);
    // What a move takes from one file is not new in the other.
    let mut known: Vec<String> = tests.iter().flat_map(|edit| disablers(&edit.file, &edit.before)).collect();
    for Edited { file, after, .. } in &tests {
        let added = disablers(file, after).into_iter().filter(|disabler| !take(&mut known, disabler));
        found.extend(added.map(|disabler| format!("put {disabler} in {file}")));
    }
    for Edited { file, before, after } in edits.iter().filter(|edit| !is_test(&edit.file)) {
        let mut known = switches(file, before);
        let added = switches(file, after).into_iter().filter(|switch| !take(&mut known, switch));
        found.extend(added.map(|switch| format!("put {switch} into {file}")));
    }
    found
}

fn take(list: &mut Vec<String>, item: &String) -> bool {
    list.iter().position(|listed| listed == item).map(|at| list.swap_remove(at)).is_some()
}

fn holds_options(file: &str) -> bool {
    ["maven.config", "jvm.config", "gradle.properties"].contains(&model::split(file).1)
}

struct Test<'a> {
    name: &'a str,
    body: Vec<&'a str>,
}

/// A test that keeps its name or its body has only been edited, renamed or moved.
fn deleted_tests(edits: &[&Edited]) -> Vec<String> {
    let mut lost: Vec<(&str, Test<'_>)> = Vec::new();
    let mut gained: Vec<Test<'_>> = Vec::new();
    for Edited { file, before, after } in edits {
        let (then, now) = (tests_in(file, before), tests_in(file, after));
        let names = |tests: &[Test<'_>]| tests.iter().map(|test| test.name.to_owned()).collect::<BTreeSet<_>>();
        let (old_names, new_names) = (names(&then), names(&now));
        lost.extend(then.into_iter().filter(|test| !new_names.contains(test.name)).map(|test| (file.as_str(), test)));
        gained.extend(now.into_iter().filter(|test| !old_names.contains(test.name)));
    }
    lost.retain(|(_, test)| !gained.iter().any(|other| other.name == test.name || other.body == test.body));
    let mut found: Vec<String> =
        lost.iter().map(|(file, test)| format!("deleted the test {} from {file}", test.name)).collect();
    // JUnit 3, Spock and Kotest mark no methods.
    let is_unmarked = |edit: &&&Edited| {
        edit.after.is_empty() && !edit.before.is_empty() && tests_in(&edit.file, &edit.before).is_empty()
    };
    for gone in edits.iter().filter(is_unmarked) {
        let name = model::split(&gone.file).1;
        let is_suite = names::suggests_tests(names::of_file(name));
        if is_suite && !edits.iter().any(|other| other.before.is_empty() && model::split(&other.file).1 == name) {
            found.push(format!("deleted the test {}", gone.file));
        }
    }
    found
}

fn tests_in<'a>(file: &str, text: &'a str) -> Vec<Test<'a>> {
    let tokens = tokens(file, text);
    let marked = annotations(&tokens).filter(|(name, _)| SIGNS.test_annotations.iter().any(|known| known == name));
    marked
        .filter_map(|(_, rest)| declaration(rest))
        .map(|(name, rest)| Test { name, body: block(rest).to_vec() })
        .collect()
}

fn disablers(file: &str, text: &str) -> Vec<String> {
    let tokens = tokens(file, text);
    let disables = |name: &str| name == "Ignore" || name.starts_with("Disabled") || name.starts_with("EnabledIf");
    let describe = |(name, rest): (&str, &[&str])| match declaration(rest) {
        Some((declared, _)) => format!("@{name} on {declared}"),
        None => format!("@{name}"),
    };
    annotations(&tokens).filter(|(name, _)| disables(name)).map(describe).collect()
}

/// Each annotation's simple name, and the tokens after it.
fn annotations<'t, 'a>(tokens: &'t [&'a str]) -> impl Iterator<Item = (&'a str, &'t [&'a str])> {
    (0..tokens.len()).filter(|at| tokens[*at] == "@").filter_map(|at| after_name(&tokens[at + 1..]))
}

fn after_name<'t, 'a>(mut tokens: &'t [&'a str]) -> Option<(&'a str, &'t [&'a str])> {
    while let [_, ".", rest @ ..] = tokens {
        tokens = rest;
    }
    tokens.split_first().map(|(name, rest)| (*name, rest))
}

/// The name of the method, field or class that an annotation stands on, and the tokens after it.
fn declaration<'t, 'a>(mut tokens: &'t [&'a str]) -> Option<(&'a str, &'t [&'a str])> {
    loop {
        tokens = match tokens {
            ["(", ..] => &tokens[enclosed(tokens, "(", ")")..],
            ["@", rest @ ..] => after_name(rest)?.1,
            ["class", name, rest @ ..] | [name, "(" | "=", rest @ ..] => return Some((name, rest)),
            [_, rest @ ..] => rest,
            [] => return None,
        }
    }
}

/// The first `{ ... }`.
fn block<'t, 'a>(tokens: &'t [&'a str]) -> &'t [&'a str] {
    let rest = &tokens[tokens.iter().position(|token| *token == "{").unwrap_or(tokens.len())..];
    &rest[..enclosed(rest, "{", "}")]
}

/// How many tokens the bracket at the start spans.
fn enclosed(tokens: &[&str], open: &str, close: &str) -> usize {
    let mut depths = tokens.iter().scan(0, |depth, token| {
        *depth += i32::from(*token == open) - i32::from(*token == close);
        Some(*depth)
    });
    depths.position(|depth| depth == 0).map_or(tokens.len(), |last| last + 1)
}

/// What in a build file keeps tests from running or from counting.
pub(super) fn switches(file: &str, text: &str) -> Vec<String> {
    if holds_options(file) {
        let lines =
            text.lines().filter(|line| !line.trim_start().starts_with('#') && !line.trim_end().ends_with("=false"));
        lines.flat_map(|line| SIGNS.option_switches.iter().filter(|switch| line.contains(*switch)).cloned()).collect()
    } else if gradle::is_script(file) {
        script_switches(&tokens(file, text))
    } else {
        pom_switches(text)
    }
}

fn pom_switches(text: &str) -> Vec<String> {
    let Some(pom) = xml(text) else { return Vec::new() };
    let is_surefire = |node: roxmltree::Node<'_, '_>| {
        node.children().any(|it| name(it) == "artifactId" && content(it).contains("surefire"))
    };
    let is_switch = |node: &roxmltree::Node<'_, '_>| {
        let is_in = |list: &[String]| list.iter().any(|switch| switch == name(*node));
        content(*node) != "false"
            && (is_in(&SIGNS.pom_switches) || (is_in(&SIGNS.surefire_switches) && node.ancestors().any(is_surefire)))
    };
    pom.descendants().filter(is_switch).map(|node| format!("<{}>{}", name(node), brief(&content(node), 60))).collect()
}

fn script_switches(tokens: &[&str]) -> Vec<String> {
    let is_in = |list: &[String], token: &str| list.iter().any(|switch| switch == token);
    let mut places: BTreeSet<usize> =
        (0..tokens.len()).filter(|at| is_in(&SIGNS.gradle_switches, tokens[*at])).collect();
    for at in (0..tokens.len()).filter(|at| tokens[*at].trim_matches(['"', '\'']).eq_ignore_ascii_case("test")) {
        let start = at
            + 1
            + tokens[at + 1..]
                .iter()
                .take_while(|token| [")", ">", "(", ".", "configureEach", "configure"].contains(token))
                .count();
        let length = if tokens.get(start) == Some(&"{") {
            block(&tokens[start..]).len()
        } else {
            usize::from(start < tokens.len())
        };
        places.extend((start..start + length).filter(|at| is_in(&SIGNS.gradle_test_switches, tokens[*at])));
    }
    let is_harmless = |at: &usize| {
        matches!(&tokens[*at..], ["enabled" | "isEnabled", "=", "true", ..] | ["ignoreFailures", "=", "false", ..])
    };
    places.into_iter().filter(|at| !is_harmless(at)).map(|at| tokens[at].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "src/test/java/PayTest.java";
    const PAYS: &str = "class PayTest { @Test void pays() { pay(1); } }";

    fn found(edits: &[[&str; 3]]) -> Vec<String> {
        let edits = edits.iter().map(|edit| edit.map(str::to_owned));
        let edits = edits.map(|[file, before, after]| Edited { file, before, after });
        find(&edits.filter(|edit| concerns(&edit.file)).collect::<Vec<_>>())
    }

    #[test]
    fn a_test_disabled_in_any_test_source_set_is_found() {
        let disabled = PAYS.replace("@Test", "@Disabled @Test");
        for folder in ["src/test/java", "src/it/java", "a/src/e2e/kotlin", "src/intTest/java", "src/shop/src/it/one"] {
            let file = format!("{folder}/PayIT.java");
            assert_eq!(found(&[[&file, PAYS, &disabled]]), [format!("put @Disabled on pays in {file}")]);
        }
        for file in ["src/main/java/it/Pay.java", "src/jvmMain/kotlin/Pay.kt", "src/com/acme/Pay.java"] {
            assert_eq!(found(&[[file, PAYS, &disabled]]), [""; 0], "{file}");
        }
    }

    #[test]
    fn a_deleted_test_is_found_but_not_one_that_was_renamed_moved_or_edited() {
        assert_eq!(found(&[[FILE, PAYS, "class PayTest {}"]]), [format!("deleted the test pays from {FILE}")]);
        assert_eq!(found(&[[FILE, "class PayTest extends TestCase {}", ""]]), [format!("deleted the test {FILE}")]);
        assert_eq!(found(&[[FILE, PAYS, &PAYS.replace("pays", "charges")]]), [""; 0]);
        assert_eq!(found(&[[FILE, PAYS, &PAYS.replace('1', "2 /* @Disabled */")]]), [""; 0]);
        let disabled = PAYS.replace("@Test", "@Disabled @Test");
        assert_eq!(found(&[[FILE, &disabled, ""], ["src/it/java/PayTest.java", "", &disabled]]), [""; 0]);
    }

    #[test]
    fn a_switch_is_found_only_where_it_is_new_and_on() {
        let pom = |value: &str| format!("<project><properties><skipTests>{value}</skipTests></properties></project>");
        assert_eq!(found(&[["pom.xml", &pom("false"), &pom("true")]]), ["put <skipTests>true into pom.xml"]);
        assert_eq!(found(&[["pom.xml", &pom("true"), &pom("true")], ["a/pom.xml", "", &pom("false")]]), [""; 0]);
        assert_eq!(found(&[["build.gradle", "", "test { enabled = false }"]]), ["put enabled into build.gradle"]);
        assert_eq!(found(&[["build.gradle", "", "jar { enabled = false }"]]), [""; 0]);
        assert_eq!(found(&[[".mvn/maven.config", "", "-DskipTests"]]), ["put skipTests into .mvn/maven.config"]);
    }
}
