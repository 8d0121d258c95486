use super::{assert_forbidden, forbidden};
use crate::checks::boundaries::{Rules, violations};
use crate::report::Position;
use crate::source::facts;

const RULES: &str = ".|com.acme.infra.\n.|lombok.\n.|graphql.\n.|java.util.Date\n.|java.util.Map.Entry
.|org.junit.Assert.fail\n.|java.lang.System.exit";
const REPO: &str = "com.acme.infra.Repo";
const DATE: &str = "java.util.Date";

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    assert_forbidden(RULES, "A.java", cases);
}

#[test]
fn imports_and_qualified_names_are_references() {
    check(&[
        ("import com.acme.infra.Repo; class A { Repo r = Repo.of(); }", REPO),
        ("import static com.acme.infra.Repo.KEY;", "com.acme.infra.Repo.KEY"),
        ("import com.acme.infra.*; class A { Repo r; }", "com.acme.infra.*"),
        ("import com .\n /* why */ acme . // x\n infra.Repo;", REPO),
        ("import com.acme.infrastructure.Clock; import java.util.DateX;", ""),
        ("@lombok.Data class A {}", "lombok.Data"),
        ("class A { void f() { lombok.val x = 1; } }", "lombok.val"),
        ("class A { List<com.acme.infra.Repo> all; }", REPO),
        ("class A { Object k = com.acme.infra.Repo.KEY.trim(); }", REPO),
        ("class A { Object k = com.acme.infra.Repo.class; }", REPO),
        ("class A { Object k = com.acme.infra.Repo::new; }", REPO),
        ("class A { Object k = com.acme.infra.DAO.of(); }", "com.acme.infra.DAO"),
        ("class A { void f(com.acme.infra.Repo... all) {} }", REPO),
        ("class A { com.acme.infra.@Size(max = 1) @lombok.NonNull Repo r; }", "com.acme.infra.Repo lombok.NonNull"),
        ("class A { Object k = this.lombok.Data, l = f().graphql.X; }", ""),
    ]);
}

#[test]
fn comments_and_literals_are_not() {
    check(&[
        ("/*/ import lombok.Data; */ // import lombok.Data;", ""),
        ("class A { String s = \"\\\" lombok.Data\", t = \"\"\"\n\\\"\"\" lombok.Data\"\"\"; }", ""),
        ("class A { char c = '\"', d = '\\''; String s = \"\\\\\"; lombok.Data e; }", "lombok.Data"),
        ("/* /* */ import lombok.Data;", "lombok.Data"),
        ("// old\rimport lombok.Data;", "lombok.Data"),
    ]);
}

#[test]
fn a_wildcard_brings_in_a_banned_type_unless_it_is_hidden() {
    check(&[
        ("import java.util.*; class A { Date a; Date b; }", DATE),
        ("import java.util.*; class A { long t = Date.parse(s); }", DATE),
        ("import java.util.*; class A { Object t = (Date) o; }", DATE),
        ("import module java.base; class A { Date a; }", DATE),
        ("import java.util.*; class A { List<String> l; }", ""),
        ("import java.util.*; import java.sql.Date; class A { Date a; }", ""),
        ("import java.util.*; class A { java.sql.Date a; }", ""),
        ("import java.util.*; class A { Date a; record Date(int d) {} }", ""),
        ("import java.util.*; class A<Date> { Date a; }", ""),
        ("import java.util.*; class A { <Date> Date f(Date a) {} }", ""),
        ("import java.util.*; class A { <Date> void f(Date a) {} Date b; }", DATE),
        ("import java.util.*; class A { class B { class Date {} } Date b; }", DATE),
        ("import java.util.*; enum A { Date; int f(A a) { switch (a) { case Date: return Date.ordinal(); } } }", ""),
        ("import java.util.*; class A { int Date() { return Date(); } }", ""),
    ]);
}

#[test]
fn members_and_nested_types_are_reached_through_imports() {
    let fail = "org.junit.Assert.fail";
    check(&[
        ("import org.junit.Assert; class A { void f() { Assert.fail(); } }", fail),
        ("import org.junit.Assert; class A { Runnable r = Assert::fail; }", fail),
        ("import org.junit.Assert; class A { void f() { Assert.<T>fail(); } }", fail),
        ("import org.junit.Assert; class A { void f() { Assert.assertTrue(x); } }", ""),
        ("import org.junit.*; class A { void f() { Assert.fail(); } }", fail),
        ("import static org.junit.Assert.*; class A { void f() { fail(); } }", fail),
        ("import static org.junit.Assert.*; class A { void f() { fail(); } void fail() {} }", ""),
        ("import java.util.Map; class A { Map.Entry<K, V> e; }", "java.util.Map.Entry"),
        ("import java.util.Map.*; class A { Entry<K, V> e; }", "java.util.Map.Entry"),
        ("class A { void f() { System.exit(1); } }", "java.lang.System.exit"),
        ("import my.System; class A { void f() { System.exit(1); } }", ""),
    ]);
}

#[test]
fn a_variable_hides_a_package_in_expressions_within_its_scope() {
    let hit = "graphql.Query";
    check(&[
        ("class A { int f(String graphql) { return graphql.length(); } }", ""),
        ("class A extends B { int f() { return graphql.size + graphql.MAX + graphql.MAX.get(); } }", ""),
        ("class A { int f(B graphql) { return graphql.Query.n; } }", ""),
        ("class A { int f(B... graphql) { return graphql.Query.n; } }", ""),
        ("class A { Object f(B graphql) { return graphql.Query::n; } }", ""),
        ("class A { int f() { return graphql.Query.n; } B graphql; }", ""),
        ("record A(B graphql) { int f() { return graphql.Query.n; } }", ""),
        ("class A { F f = graphql -> graphql.Query.n, g = (x, graphql) -> graphql.Query.n; }", ""),
        ("class A { void f() { for (B graphql : all) graphql.Query.n(); } }", ""),
        ("class A { void f() { try (B graphql = g()) { graphql.Query.n(); } } }", ""),
        ("class A { void f() { try {} catch (E graphql) { graphql.Query.n(); } } }", ""),
        ("class A { void f() { if (o instanceof B graphql) graphql.Query.n(); } }", ""),
        ("class A { void f() { if (!(o instanceof B(C graphql))) return; graphql.Query.n(); } }", ""),
        ("class A { void f() { switch (o) { case B graphql -> graphql.Query.n(); } } }", ""),
        ("import static a.B.graphql; class A { int n = graphql.Query.n; }", ""),
        ("class A { void f(B graphql) { graphql.Query q; } }", hit),
        ("class A { void f(B graphql) { List<graphql.Query> q; } }", hit),
        ("class A { void f(B graphql) { g((graphql.Query) q); } }", hit),
        ("class A { void f(B graphql) {} int n = graphql.Query.n; }", hit),
        ("class A { void f() { graphql.Query.n(); B graphql; } }", hit),
        ("class A { void f() { { B graphql; } graphql.Query.n(); } }", hit),
        ("class A { void f() { if (o instanceof B graphql) {} else graphql.Query.n(); } }", hit),
        ("class A { void f() { switch (o) { case B graphql -> {} default -> graphql.Query.n(); } } }", hit),
        ("class A { void graphql() { graphql.Query.n(); } }", hit),
    ]);
}

#[test]
fn half_written_and_misencoded_files_are_still_read() {
    check(&[
        ("import com.acme.infra.Repo\nimport lombok.\nimport graphql.X", "com.acme.infra.Repo lombok.* graphql.X"),
        ("class A { void f( { String s = \"open;\n new com.acme.infra.Repo(", REPO),
        ("import java.util.*; class A { void f() { Date d = ", DATE),
        ("class A { int f(B graphql) { if (x) { return graphql.Query.n", ""),
        ("class A { int f(B graphql) { int x = ; g(graphql.Query.n, ", ""),
        (
            "class Caf\u{fffd} { int f(B\u{fffd} graphql) { return graphql.Query.n; } lombok.D\u{fffd} d; }",
            "lombok.D\u{fffd}",
        ),
    ]);
}

#[test]
fn unicode_escapes_are_decoded_and_positions_stay_original() {
    check(&[
        (r"import \u006combo\uuu006b.Data;", "lombok.Data"),
        (r"// \u000a import lombok.Data;", "lombok.Data"),
        (r"// \\u000a import lombok.Data;", ""),
        (r"import lom\u200bbok.Data;", "lombok.Data"),
    ]);
    let source = "// \\u000a\r\n/* \\u00e9é */ @\\u006combok.Data class A {}\r\n";
    let finding = violations(&Rules::parse(RULES).unwrap(), "A.java", source).unwrap()[0].finding("A.java", source);
    assert_eq!(finding.position, Position { line: 2, column: 16 });
    let excerpt = finding.excerpt.unwrap();
    assert_eq!((excerpt.line.as_str(), excerpt.width), (source.lines().nth(1).unwrap(), 16));
}

#[test]
fn module_and_package_descriptors_refer_only_to_types() {
    let module = "module m { requires graphql.java; exports com.acme.infra to x; uses com.acme.infra.Repo; }";
    assert_eq!(forbidden(RULES, "module-info.java", module), REPO);
    assert_eq!(forbidden("a..|lombok", "package-info.java", "@lombok.X(Y.class) package a.b;"), "lombok.X");
    assert_eq!(forbidden(".|java.sql", "A.java", "import module java.sql;"), "java.sql.*");
}

#[test]
fn large_and_deep_files_are_ordinary() {
    let fields = "java.util.List<String> a = f(\"lombok.Data\");\n".repeat(20_000);
    assert_eq!(forbidden(RULES, "A.java", &format!("class A {{ {fields} lombok.Data d; }}")), "lombok.Data");
    let (open, close) = ("(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(
        forbidden(RULES, "A.java", &format!("import java.util.*; class A {{ Object o = {open}new Date(){close}; }}")),
        DATE
    );
}

#[test]
fn facts_give_package_types_and_references() {
    let source = "package a.b;\nimport c.*;\nclass A { class Inner {} d.e.Far.Near n = x.y(); }\nrecord B() {}";
    let facts = facts("A.java", source).unwrap();
    assert_eq!((facts.package.as_str(), facts.types.join(" ").as_str()), ("a.b", "A B"));
    let references: Vec<_> = facts.references.iter().map(|r| (&*r.name, &*r.package, r.position.line)).collect();
    assert_eq!(references, [("c.*", "c", 2), ("d.e.Far", "d.e", 3)]);
}
