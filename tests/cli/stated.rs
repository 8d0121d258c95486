//! ArchUnit tests and Spring Modulith, read from the sources. The real tools are in the real-build suite.

use serde_json::json;

use crate::support::{Answer, POLICY, RULES, Scratch};

const TEST: &str = "src/test/java/shop/RulesTest.java";
const IMPORTS: &str = "package shop;\nimport static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.*;\n\
    import static com.tngtech.archunit.library.Architectures.*;\nimport static com.tngtech.archunit.library.freeze.FreezingArchRule.freeze;\n\
    import com.tngtech.archunit.core.importer.*;\nimport java.util.*;\n";
const NO_STORE: &str =
    r#"noClasses().that().resideInAPackage("..web..").should().dependOnClassesThat().resideInAPackage("..store..")"#;
const PAGE: &str = "src/main/java/shop/web/Page.java";
const USES_STORE: &str = "package shop.web;\nclass Page {\n  shop.store.Rows rows;\n}\n";

fn shop(tool: &str, files: &[(&str, &str)]) -> Scratch {
    let pom = format!(
        "<project><artifactId>shop</artifactId><dependencies><dependency><artifactId>{tool}</artifactId></dependency></dependencies></project>"
    );
    let own = [
        ("pom.xml", pom.as_str()),
        (POLICY, r#"{"tests": {"enabled": false}}"#),
        ("src/main/java/shop/App.java", "package shop;\n@SpringBootApplication class App {}\n"),
        ("src/main/java/shop/store/Rows.java", "package shop.store;\npublic class Rows {}\n"),
        (PAGE, "package shop.web;\nclass Page {}\n"),
    ];
    Scratch::with(&[&own[..], files].concat())
}

/// `members` may use `ALL`.
fn test_class(members: &str) -> String {
    format!(
        "{IMPORTS}class RulesTest {{\n  static final JavaClasses ALL = new ClassFileImporter().importPackages(\"shop\");\n{members}\n}}\n"
    )
}

fn with_rule(rule: &str) -> Scratch {
    shop("archunit", &[(TEST, &test_class(&format!("@Test void holds() {{ {rule}.check(ALL); }}")))])
}

fn propose(shop: &Scratch, file: &str, text: &str) -> Answer {
    shop.host().propose("Write", &json!({"file_path": shop.path(file), "content": text}))
}

#[test]
fn a_refusal_names_the_test_its_line_and_its_reason_at_every_checkpoint() {
    let shop = with_rule(&format!("{NO_STORE}.because(\"rows are \" + \"private\")"));
    let host = shop.host();
    host.prompt("Go");
    host.write(PAGE, USES_STORE)
        .refuses("RulesTest.holds")
        .says("RulesTest.java:9")
        .says("because rows are private")
        .says("Page.java:3");
    host.script(|| shop.write(PAGE, USES_STORE)).passes();
    host.stop().refuses("RulesTest.holds");
    assert_eq!(shop.archhook(&["check", ".", "--format", "json"]).exits(2).json()["findings"][0]["code"], "archunit");
    // It is old now.
    propose(&shop, PAGE, &USES_STORE.replace("rows;", "rows, more;")).passes();
    shop.archhook(&["baseline"]).succeeds();
    shop.archhook(&["check", "."]).succeeds();
}

#[test]
fn a_rule_is_read_through_constants_loops_and_helpers_and_left_alone_where_it_may_not_fail() {
    let ban = r#"noClasses().that().resideInAPackage("..web..").should().dependOnClassesThat().resideInAnyPackage"#;
    for (members, is_enforced) in [
        (format!("@Test void a() {{ for (var it : List.of(\"x\", \"store\")) {ban}(\"..%s..\".formatted(it)).check(ALL); }}"), true),
        (format!("@Test void a() {{ ban(\"x\", \"..store..\"); }} void ban(String... all) {{ {ban}(all).check(ALL); }}"), true),
        (format!("@Nested class In {{ @ParameterizedTest @ValueSource(strings = \"..store..\") void a(String it) {{ {ban}(it).check(ALL); }} }}"), true),
        (format!("// @Disabled\n@Test void a() {{ assertDoesNotThrow(() -> {NO_STORE}.check(ALL)); }}"), true),
        (r#"@Test void a() { onionArchitecture().adapter("a", "..web..").adapter("b", "..store..").withOptionalLayers(true).check(ALL); }"#.into(), true),
        (format!("@Test void a() {{ for (var it : List.of(\"x\", \"..store..\")) {{ if (it.equals(\"x\")) continue; {ban}(it).check(ALL); }} }}"), true),
        (format!("@Test void a() {{ com.tngtech.archunit.lang.CompositeArchRule.of({NO_STORE}).check(ALL); }}"), true),
        (format!("@Test void a() {{ String[] all = {{\"..store..\"}}; all[0] = \"x\"; {ban}(all).check(ALL); }}"), false),
        (format!("@Disabled @Test void a() {{ {NO_STORE}.check(ALL); }}"), false),
        (format!("@Test void a() {{ assertThrows(AssertionError.class, () -> {NO_STORE}.check(ALL)); }}"), false),
        (format!("@Test void a() {{ try {{ {NO_STORE}.check(ALL); }} catch (AssertionError known) {{}} }}"), false),
        (format!("@Test void a() {{ if (isCi()) return; {NO_STORE}.check(ALL); }}"), false),
        (format!("@Test void a() {{ assumeTrue(isCi()); {NO_STORE}.check(ALL); }}"), false),
        (format!("@Test void a() {{ {NO_STORE}.andShould(new ArchCondition<>(\"x\") {{}}).check(ALL); }}"), false),
        (format!("@Test void a() {{ freeze({NO_STORE}).check(ALL); }}"), false),
    ] {
        let shop = shop("archunit", &[(TEST, &test_class(&members))]);
        assert_eq!(propose(&shop, PAGE, USES_STORE).decision == "deny", is_enforced, "{members}");
        let listed = shop.archhook(&["rules", "--format", "json"]).json();
        assert_eq!((&listed["rules"][0]["enforced"], listed["rules"][0]["why_not"].is_null()), (&json!(is_enforced), is_enforced), "{members}");
    }
}

#[test]
fn kotlin_states_rules_and_is_held_to_them() {
    let test = format!(
        "{}\n@AnalyzeClasses(packagesOf = [App::class])\nclass RulesTest {{\n  private val layer = \"store\"\n\n  @ArchTest\n  val `web is thin` = {}\n}}\n",
        IMPORTS.replace("static ", "").replace(';', ""),
        NO_STORE.replace("..store..", "..${layer}..").replace(".should", "\n    .should"),
    );
    let shop = shop("archunit", &[("src/test/kotlin/shop/RulesTest.kt", &test)]);
    let view = |body: &str| format!("package shop.web\n\nimport shop.store.Rows\n\nclass View{body}\n");
    for (body, is_refused) in
        [("(private val rows: Rows)", true), (" {\n  fun all() = listOf(Rows())\n}", true), ("", false)]
    {
        let answer = propose(&shop, "src/main/kotlin/shop/web/View.kt", &view(body));
        assert_eq!(answer.to_model.contains("RulesTest.web is thin"), is_refused, "{body}");
    }
}

#[test]
fn rules_are_read_again_when_their_files_change_and_a_damaged_store_costs_nothing() {
    let shop = shop("junit", &[]);
    propose(&shop, PAGE, USES_STORE).passes();
    let host = shop.host();
    host.prompt("Add a rule");
    host.write(
        TEST,
        &test_class(&format!("@Test void a() {{ {}.check(ALL); }}", NO_STORE.replace("\"..store..\"", "Names.STORE"))),
    )
    .passes();
    for (store, is_refused) in [("..store..", true), ("..other..", false), ("shop.store", true)] {
        shop.write(
            "src/test/java/shop/Names.java",
            &format!("package shop;\ninterface Names {{ String STORE = \"{store}\"; }}"),
        );
        assert_eq!(propose(&shop, PAGE, USES_STORE).decision == "deny", is_refused, "{store}");
    }
    shop.sh("for file in .git/archhook/index/*; do truncate -s 40 $file; done").succeeds();
    propose(&shop, PAGE, USES_STORE).refuses("RulesTest.a");
}

#[test]
fn an_architecture_keeps_what_a_helper_adds_and_an_inherited_member_is_no_access() {
    let onion = r#"@Test void a() { var all = onionArchitecture().adapter("a", "..web..").adapter("b", "..store.."); spare(all); all.check(ALL); }
        void spare(OnionArchitecture it) { it.ignoreDependency("shop.web.Page", "shop.store.Rows"); }"#;
    let spared = shop("archunit", &[(TEST, &test_class(onion))]);
    propose(&spared, PAGE, USES_STORE).passes();
    propose(&spared, "src/main/java/shop/web/Other.java", &USES_STORE.replace("Page", "Other")).refuses("RulesTest.a");

    let shop = with_rule(
        r#"classes().that().resideInAPackage("..store..").should().onlyBeAccessed().byAnyPackage("..store..")"#,
    );
    shop.write(
        "src/main/java/shop/store/Rows.java",
        "package shop.store;\npublic class Rows extends Thread { public void own() {} }",
    );
    let calling = |method: &str| USES_STORE.replace("rows;", &format!("rows; void a() {{ rows.{method}(); }}"));
    propose(&shop, PAGE, &calling("start")).passes();
    propose(&shop, PAGE, &calling("own")).refuses("Rows.own");
}

#[test]
fn a_write_that_makes_another_file_wrong_is_refused() {
    let shop = with_rule("noClasses().should().dependOnClassesThat().areAnnotatedWith(Deprecated.class)");
    shop.write(PAGE, USES_STORE);
    propose(&shop, "src/main/java/shop/store/Rows.java", "package shop.store;\n@Deprecated public class Rows {}\n")
        .refuses("Page.java:3");
}

#[test]
fn a_frozen_violation_passes_and_the_person_hears_of_a_weaker_rule_or_a_fuller_store() {
    let shop = with_rule(&format!("freeze({NO_STORE})"));
    let key =
        "no classes that reside in a package '..web..' should depend on classes that reside in a package '..store..'";
    shop.write("archunit_store/stored.rules", &format!("{}=one\n", key.replace(' ', "\\ ")));
    let stored = "Field <shop.web.Page.rows> has type <shop.store.Rows> in (Page.java:0)\n";
    shop.write("archunit_store/one", stored);
    let host = shop.host();
    host.prompt("Go");
    host.write(PAGE, USES_STORE).passes();
    host.edit(PAGE, "rows;", "rows, more;").refuses("Page.more");
    host.stop().is_silent();
    host.prompt("Go on");
    host.write("archunit_store/one", &format!("{stored}{}", stored.replace(".rows", ".more"))).passes();
    host.edit(TEST, "@Test", "@Disabled @Test").passes();
    host.stop().passes().tells_person("froze 1 violation").tells_person("RulesTest.holds");
}

#[test]
fn an_exemption_on_the_line_or_the_import_spares_it() {
    let shop = with_rule(NO_STORE);
    for text in [
        USES_STORE.replace("rows;", "rows; // archhook:allow old"),
        "package shop.web;\n// archhook:allow as old\nimport shop.store.Rows;\nclass Page { Rows rows; }".into(),
    ] {
        propose(&shop, PAGE, &text).asks("old");
        shop.write(PAGE, &text);
        shop.archhook(&["check", "."]).succeeds().never_prints("exempts nothing");
    }
}

#[test]
fn modulith_is_followed_as_its_annotations_are_now() {
    let level = "src/main/java/shop/store/levels/Level.java";
    let shop = shop("spring-modulith-starter-core", &[(level, "package shop.store.levels;\npublic class Level {}\n")]);
    shop.archhook(&["init"]).succeeds().prints("Spring Modulith: 2 of 2 rules enforced");
    let uses_level = USES_STORE.replace("Rows", "levels.Level");
    propose(&shop, PAGE, &uses_level).refuses("internal to the module `store`");
    let api = "package shop.store.levels;\n@org.springframework.modulith.NamedInterface(\"api\") public interface Api { Level level(); }";
    shop.write("src/main/java/shop/store/levels/Api.java", api);
    propose(&shop, PAGE, &uses_level).passes();
    shop.write(
        "src/main/java/shop/web/package-info.java",
        "@ApplicationModule(allowedDependencies = \"store :: api\") package shop.web;",
    );
    propose(&shop, PAGE, USES_STORE).refuses("may use only store :: api");

    shop.write(PAGE, &uses_level);
    shop.write("src/main/java/shop/till/Till.java", "package shop.till;\npublic class Till { shop.web.Page page; }");
    let hold = "package shop.store;\nclass Hold { shop.till.Till till; }";
    propose(&shop, "src/main/java/shop/store/Hold.java", hold)
        .refuses("store -> till -> web (by Till.java) -> store (by Page.java)");
}

#[test]
fn doctor_counts_them_gates_on_none_and_says_how_to_drop_a_copy() {
    let shop = shop(
        "spring-modulith-starter-core",
        &[(TEST, &test_class(&format!("@Test void a() {{ {NO_STORE}.check(ALL); }}")))],
    );
    shop.archhook(&["init"]).succeeds().prints("ArchUnit: 1 of 1 rule enforced");
    shop.write(RULES, "# Spring Modulith: no cycles\nshop.store..|shop.web.\n");
    shop.write(PAGE, USES_STORE);
    shop.archhook(&["doctor", "gate"]).succeeds().prints("RulesTest.a").prints("delete each section");
    let of_store = shop.archhook(&["rules", "src/main/java/shop/store/Rows.java"]);
    of_store.succeeds().prints("shop.store..|shop.web.").never_prints("RulesTest");
}

#[test]
fn a_write_is_judged_by_the_files_as_they_are_now_however_they_were_saved() {
    let rules = r#"@Test void holds() {
        noClasses().should().dependOnClassesThat().areAnnotatedWith(Deprecated.class).check(ALL);
        com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices().matching("shop.(*)..").should().beFreeOfCycles().check(ALL); }"#;
    let (rows, mail) = ("src/main/java/shop/store/Rows.java", "src/main/java/shop/mail/Mail.java");
    let shop = shop("archunit", &[(TEST, &test_class(rules)), (mail, "package shop.mail;\npublic class Mail {}\n")]);
    shop.host().prompt("Go");
    let settle = || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        shop.archhook(&["index"]).succeeds();
        propose(&shop, PAGE, "package shop.web;\nclass Page { int n; }\n").passes();
    };
    let save_in_place = |file: &str, text: &str| std::fs::write(shop.path(file), text).unwrap();

    settle();
    save_in_place(rows, "package shop.store;\n@Deprecated public class Rows {}\n");
    propose(&shop, PAGE, USES_STORE).refuses("Deprecated");
    settle();
    save_in_place(rows, "package shop.store;\npublic class Rows { shop.mail.Mail mail; }\n");
    propose(&shop, PAGE, USES_STORE).passes();

    settle();
    save_in_place(mail, "package shop.mail;\npublic class Mail { shop.web.Page page; }\n");
    propose(&shop, PAGE, USES_STORE).refuses("web -> store").says("Mail.java");
    settle();
    std::fs::remove_dir_all(shop.path("src/main/java/shop/mail")).unwrap();
    propose(&shop, PAGE, USES_STORE).passes();

    settle();
    shop.write("src/main/java/shop/old/deep/Old.java", "package shop.old.deep;\n@Deprecated public class Old {}\n");
    propose(&shop, PAGE, "package shop.web;\nclass Page { shop.old.deep.Old old; }\n").refuses("Deprecated");
    settle();
    save_in_place(TEST, &test_class(&format!("@Test void holds() {{ {NO_STORE}.check(ALL); }}")));
    propose(&shop, PAGE, USES_STORE).refuses("..store..");
}

#[test]
fn a_modulith_starter_alone_holds_a_project_only_to_modules_that_it_keeps() {
    let reaching_in =
        |name: &str| format!("package shop.web;\nimport shop.store.sql.Query;\nclass {name} {{ Query query; }}\n");
    for (old_users, is_refused) in [(1, true), (4, false)] {
        let shop = shop(
            "spring-modulith-starter-core",
            &[("src/main/java/shop/store/sql/Query.java", "package shop.store.sql;\npublic class Query {}\n")],
        );
        (0..old_users)
            .for_each(|at| shop.write(&PAGE.replace("Page", &format!("Old{at}")), &reaching_in(&format!("Old{at}"))));
        let answer = propose(&shop, PAGE, &reaching_in("Page"));
        if is_refused {
            answer.refuses("internal")
        } else {
            answer.passes()
        };
    }
}
