use super::assert_forbidden;

const RULES: &str = ".|com.acme.infra.\n.|graphql.\n.|java.util.Date\n.|org.junit.Assert.fail\n.|kotlin.io.println
.|kotlinx.coroutines.runBlocking";
const REPO: &str = "com.acme.infra.Repo";

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    assert_forbidden(RULES, "A.kt", cases);
}

#[test]
fn imports_aliases_and_top_level_functions() {
    check(&[
        ("package a\nimport com.acme.infra.Repo as R\nimport b.C\nval r = R()", REPO),
        ("import com.`acme`.infra.`Repo`", REPO),
        ("import com.acme.infra.connect", "com.acme.infra.connect"),
        ("val c = com.acme.infra.connect()", "com.acme.infra.connect"),
        ("class A { val r = com.acme.infra.Repo() }", REPO),
        ("class A(@field:com.acme.infra.Repo val r: Int)", REPO),
        ("val r = 1..com.acme.infra.Repo.MAX", REPO),
        ("import org.junit.Assert as A\nfun f() = A.fail()", "org.junit.Assert.fail"),
        ("import java.util.*\nval d = Date()", "java.util.Date"),
        ("import java.util.*\nval d = f(::Date)", "java.util.Date"),
        ("import java.util.*\nimport my.Day as Date\nval d = Date()", ""),
        ("import java.util.*\nclass Date\nval d = Date()", ""),
        ("import java.util.*\ntypealias Date = Long\nval d: Date = 1", ""),
        ("import java.util.*\nfun <Date> f(d: Date) = d", ""),
        ("import kotlinx.coroutines.*\nfun f() = runBlocking { }", "kotlinx.coroutines.runBlocking"),
        ("fun f() { println(1) }", "kotlin.io.println"),
        ("fun println(n: Int) {}\nfun f() { println(1) }", ""),
    ]);
}

#[test]
fn templates_are_code_and_the_rest_of_a_string_is_not() {
    check(&[
        (r#"val s = "com.acme.infra.Repo \${com.acme.infra.Repo} $graphql.Query""#, ""),
        (r#"val s = "a ${f { "}" } + com.acme.infra.Repo.KEY} graphql.Query""#, REPO),
        (r#"val s = """graphql.Query \${com.acme.infra.Repo}""""; val t = "graphql.Query""#, REPO),
        (r#"val s = $$"${graphql.Query} $${com.acme.infra.Repo}""#, REPO),
        ("/* /* */ import graphql.Query */ fun `it's graphql.Query`() = com.acme.infra.Repo()", REPO),
    ]);
}

#[test]
fn a_variable_hides_a_package() {
    check(&[
        ("fun f() = graphql.schema.types", ""),
        ("fun f(graphql: B) = graphql.Query.n", ""),
        ("class A(val graphql: B) { fun f() = graphql.Query.n }", ""),
        ("fun f() { val com = g()\n com.acme.infra.connect() }", ""),
        ("val f = all.map { (a, graphql) -> graphql.Query.n }", ""),
        ("fun f() { for (graphql in all) { graphql.Query.n() } }", ""),
        ("fun f(graphql: B) { val q: graphql.Query = g() }", "graphql.Query"),
        ("fun f(graphql: B) {}\nfun g() = graphql.Query()", "graphql.Query"),
        ("fun g() = h(graphql = graphql.Query())", "graphql.Query"),
    ]);
}

#[test]
fn a_closed_layer_keeps_default_imports_and_receivers() {
    assert_forbidden(
        ".|*",
        "build.kts",
        &[
            ("import kotlin.collections.List\nval n = all.map { it.Total.x + order.line.price + order.line.MAX }", ""),
            ("val n = order.apply { this@apply.line.price }", ""),
            ("import kotlin.reflect.KClass", "kotlin.reflect.KClass"),
            ("val n = org.slf4j.logger()", "org.slf4j.logger"),
        ],
    );
    assert_forbidden(
        ".|a.*.*.",
        "A.kt",
        &[("import a.stock.reserve", ""), ("import a.stock.jpa.save", "a.stock.jpa.save")],
    );
}
