//! Skipping bans, words and the syntax tree must never change a verdict.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::checks::boundaries::bans::Bans;
use crate::checks::boundaries::violation::collect;
use crate::checks::boundaries::{Rules, violations};
use crate::source::{Effort, Source};

const RULES: &[&str] = &[
    ".|com.acme.infra.",
    ".|graphql",
    ".|java.util.Date",
    ".|org.junit.Assert.fail",
    ".|java.lang.System.exit",
    ".|kotlin.io.println",
    ".|..infra..",
    ".|com.*.*.",
    ".|com..*Api",
    "..domain..|*",
    ".|!com.acme.infra.Api",
];

/// `~` is a dot that gets disguised.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "package a~domain;", "import java~util~*;", "import com~acme~infra~*;", "import com~acme~infra~Api;",
    "import org~junit~Assert;", "import static org~junit~Assert~*;", "import module java~base;", "import my~Date;",
    "class A {", "class Date {}", "class B<Date> {", "void f(B graphql) {", "fun f(com: B) {", "val graphql = 1", "B com;",
    "Date d;", r"D\u0061te e;", "Assert~fail();", "fail();", "System~exit(1);", "println(1)", "graphql~Query~run();",
    r"gr\u0061phql~Query q;", "graphql~length();", "new com~acme~infra~Repo();", "com~acme~infra~connect()",
    "map { it~infra~Row }", "{", "}", "(", "\"", "\"\"\"", "${", "/*", "*/", "//", r"\u000a", "'", "`", "@", "é\u{fffd}",
];

#[test]
fn shortcuts_never_change_a_verdict() {
    let piece = (select(PIECES), select(&[".", " . ", "./* x */", "\n.", r"\u002e"][..]), select(&[" ", "\n"][..]));
    let source = prop::collection::vec(piece.prop_map(|(piece, dot, end)| piece.replace('~', dot) + end), 1..14);
    let cases = (subsequence(RULES, 1..5), select(&["A.java", "A.kt"][..]), source);
    let config = Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let refused = Cell::new(0);
    let outcome = TestRunner::new(config).run(&cases, |(rules, path, pieces)| {
        let (rules, text) = (Rules::parse(&rules.join("\n")).unwrap(), pieces.concat());
        let file = Source::open(path, &text).unwrap();
        let selecting = rules.selecting(path, &file.package);
        let exhaustive =
            collect(&Bans::new(&selecting, &file.package, file.language), &file, path, &text, Effort::Exhaustive)
                .unwrap()
                .violations;
        refused.set(refused.get() + usize::from(!exhaustive.is_empty()));
        prop_assert_eq!(violations(&rules, path, &text).unwrap(), exhaustive);
        Ok(())
    });
    outcome.unwrap();
    assert!(refused.get() > 500, "only {} cases broke a rule", refused.get());
}
