use super::{assert_forbidden, forbidden};
use crate::checks::boundaries::{Rules, violations};

#[test]
fn selectors_pick_files_by_folder_or_package() {
    for (selector, path, package, expected) in [
        ("domain", "domain/src/test/java/A.java", "", true),
        ("domain", "domain2/A.java", "", false),
        ("\u{feff} .\\src\\domain\\ ", "src/domain/A.java", "", true),
        ("./", "A.kt", "", true),
        (".", "A.md", "", false),
        ("**/model", "a/model/b/A.java", "", true),
        ("src/{module}", "src/order/A.java", "", true),
        ("src/{module}", "src/App.java", "", false),
        ("**/{module}-core/s?c", "a/order-core/src/A.java", "", true),
        ("..domain..", "x/A.java", "domain", true),
        ("..domain..", "domain/A.java", "a.domains", false),
        ("..domain", "A.java", "a.domain.b", false),
        ("a.*.web..", "A.kt", "a.b.web.c", true),
        ("a.{module}..", "A.java", "a", false),
        ("..", "src/main/java/a/src/test/A.java", "a.src.test", true),
        ("..", "src/latest/java/A.java", "a", true),
        ("..", "src/a.rs", "", false),
    ] {
        let rules = Rules::parse(&format!("{selector}|lombok.\r\n")).unwrap();
        assert_eq!(rules.iter().next().unwrap().selects(path, package), expected, "{selector} on {path}");
        assert!(rules.may_cover(path) || !expected, "{selector} on {path}");
    }
    let rules = Rules::parse("..|lombok.").unwrap();
    for set in ["test", "integrationTest", "testFixtures", "it", "commonTest", "integration-test", "e2e", "test21"] {
        assert!(!rules.may_cover(&format!("core/src/{set}/java/A.java")), "{set}");
    }
}

#[test]
fn names_cover_whole_segments() {
    for (name, import, expected) in [
        ("org.junit.Assert", "org.junit.AssertX", false),
        ("org.junit.Assert.", "org.junit.Assert", true),
        ("org.spring", "org.springframework.X", false),
        ("a.*.*.", "a.stock.Stock.Level", false),
        ("a.*.*.", "a.stock.*", false),
        ("a.*.*.", "a.stock.jpa.*", true),
        ("..internal..", "a.b.internal.X", true),
        ("..internal..", "static a.B.internal", false),
        ("a..Impl", "a.b.c.Impl", true),
        ("*", "java.lang.String", false),
        ("java.", "static java.lang.Math.max", false),
        ("*", "java.lang.reflect.Method", true),
        ("own", "own.pkg.B.Inner", false),
        ("own", "own.pkg.*", false),
        ("own", "own.pkg.sub.B", true),
    ] {
        let found = forbidden(&format!(".|{name}"), "A.java", &format!("package own.pkg; import {import};"));
        assert_eq!(!found.is_empty(), expected, "{name} on {import}");
    }
}

#[test]
fn an_exception_lifts_only_its_own_earlier_bans() {
    let rules = "..domain..|a.order.adapter.\n..domain..|spring.\n..model..|*\na.{module}..|a.*.*.
a.{module}..|!a.{module}.\n..service..|!spring.Service\n..domain..|!late.\n..domain..|late.";
    assert_forbidden(
        rules,
        "A.java",
        &[
            ("package a.order.domain; import a.order.adapter.Web;", "a.order.adapter.Web"),
            ("package a.order.domain; import a.order.port.Out; import a.stock.jpa.Row;", "a.stock.jpa.Row"),
            ("package a.order.domain.service; import spring.Service; import spring.Bean;", "spring.Bean"),
            ("package a.order.domain.service; import spring.*;", "spring.*"),
            ("package a.order.model; import a.order.port.Out;", "a.order.port.Out"),
            ("package a.order.domain; import late.X;", "late.X"),
        ],
    );
}

#[test]
fn the_message_names_rule_reason_and_what_is_allowed() {
    let rules = Rules::parse("# Layers\nmodel|* | Plain Java | only.\nmodel/|! java.").unwrap();
    let source = "import org.slf4j.Logger;";
    assert_eq!(
        violations(&rules, "model/M.java", source).unwrap()[0].finding("model/M.java", source).message,
        "`org.slf4j.Logger` is forbidden here by forbidden-imports.txt:2 (`model|*`): Plain Java | only. Allowed: java"
    );
}

#[test]
fn every_unreadable_line_is_named_with_its_cause() {
    let lines = [
        ("domain lombok.", "no `|`"),
        ("|lombok.", "selector is missing"),
        ("domain|!", "name is missing"),
        ("domain|lombok. why", "space"),
        ("domain|a.*impl", "whole segment"),
        ("domain|a.{module}", "does not capture"),
        ("{module}|a.{other}", "placeholder"),
        ("../domain|a", "package pattern"),
        ("do[main|a", "not a glob"),
        ("domain|a.B;", "`;`"),
        ("# Rules\rdomain|a", "carriage return"),
    ];
    let faults = Rules::parse(&lines.map(|(line, _)| line).join("\n")).unwrap_err();
    assert_eq!(faults.len(), lines.len());
    for ((fault, (_, cause)), number) in faults.iter().zip(lines).zip(1..) {
        assert!(fault.position.line == number && fault.message.contains(cause), "{fault}");
    }
}

#[test]
fn lines_without_effect_draw_a_warning() {
    let lines = [
        ("a|!x.", true),
        ("a|x.", false),
        ("a|!y.", true),
        ("a/b|!x.Y", false),
        ("c|!x.Y", true),
        ("m.{module}..|m.*.*.", false),
        ("m.{module}..|!m.{module}.", false),
        ("a|lombok.*", true),
        ("a|java.lang.Thread", true),
    ];
    let rules = Rules::parse(&lines.map(|(line, _)| line).join("\n")).unwrap();
    let warned: Vec<_> = rules.warnings().iter().map(|warning| warning.position.line).collect();
    assert_eq!(warned, (1..=lines.len()).filter(|number| lines[number - 1].1).collect::<Vec<_>>());
}

#[test]
fn a_warn_mark_lasts_until_a_blank_line_and_a_sentence_is_none() {
    let warns = |text: &str| Rules::parse(text).unwrap().iter().map(|rule| rule.warns).collect::<Vec<_>>();
    assert_eq!(warns("\u{feff}# warn\r\na|b\r\n# why\r\na|c\r\n\r\na|d\r\n"), [true, true, false]);
    assert_eq!(warns("a|b # warn\na|c"), [true, false]);
    for comment in ["#WARN", "# warn: it may be chance", "# optional, warn", "# warn\n# optional"] {
        assert_eq!(warns(&format!("{comment}\na|b")), [true], "{comment}");
    }
    for comment in ["# Warn the team before you change this", "# warning", "# do not warn", "# 1. warn"] {
        assert_eq!(warns(&format!("{comment}\na|b")), [false], "{comment}");
    }
}

#[test]
fn a_comment_may_follow_a_name_and_a_reason_keeps_its_hash() {
    let rules = Rules::parse("a|b # this | or that\na|!b.c\t#why\na|d|See #12 # and #13").unwrap();
    let read: Vec<_> = rules.iter().map(|rule| (rule.text, rule.reason)).collect();
    assert_eq!(read, [("a|b", None), ("a|!b.c", None), ("a|d", Some("See #12 # and #13"))]);
    assert!(Rules::parse("a|org.junit.Assert#fail").is_err() && Rules::parse("a| # no name").is_err());
}
