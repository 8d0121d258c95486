//! Which test classes Stop runs, and what it makes of their reports, with a stand-in for Maven.

use crate::support::{Host, POLICY, Scratch};

/// Runs each Jupiter class `XTest` that is not left out. It fails while `X.java` holds RED, or `../flaky` exists.
const MAVEN: &str = r#"#!/bin/sh
echo "$*" >> ../builds
. ../behaviour
for word; do case $word in -Dsurefire.excludesFile=*) left=${word#*=} ;; -Dtest=*) only=${word#*=} ;; esac; done
echo ' T E S T S'
mkdir -p target/surefire-reports
for file in $(grep -rl --include='*Test.java' jupiter src/test | sort); do
  name=$(basename "$file" .java) result=
  grep -qsx "a/$name.java" "$left" && continue
  case $only in '' | "$name"*) ;; *) continue ;; esac
  echo "$name" >> ../ran
  if grep -qs RED "src/main/java/a/${name%Test}.java" || rm ../flaky 2> /dev/null; then result="<failure message='no'/>"; fi
  echo "<testsuite><testcase classname='a.$name' name='works'>$result</testcase></testsuite>" > "target/surefire-reports/TEST-a.$name.xml"
  if [ -n "$result" ] && [ -e ../slow ]; then sleep 600; fi
done
"#;

fn main_file(name: &str) -> String {
    format!("src/main/java/a/{name}.java")
}

fn test_of(name: &str) -> String {
    format!(
        "package a;\nimport org.junit.jupiter.api.Test;\nclass {name}Test {{ @Test void works() {{ new {name}(); }} }}\n"
    )
}

/// `Order` uses `Cart`, and `Mail` stands alone.
fn shop(policy: &str) -> Scratch {
    let shop = Scratch::with(&[
        ("mvnw", MAVEN),
        ("pom.xml", "<project><groupId>a</groupId><artifactId>shop</artifactId></project>"),
        (".gitignore", "target/\n"),
        (POLICY, policy),
        (&main_file("Cart"), "package a;\nclass Cart {\n  int size;\n}\n"),
        (
            &main_file("Order"),
            "package a;\nclass Order {\n  int size;\n  int count() {\n    return new Cart().size;\n  }\n}\n",
        ),
        (&main_file("Mail"), "package a;\nclass Mail {\n  int size;\n}\n"),
        ("src/main/resources/rates.csv", "1\n"),
        ("src/test/java/a/CartTest.java", &test_of("Cart")),
        ("src/test/java/a/OrderTest.java", &test_of("Order")),
        ("src/test/java/a/MailTest.java", &test_of("Mail")),
    ]);
    ["../behaviour", "../builds", "../ran"].iter().for_each(|file| shop.write(file, ""));
    shop
}

fn change(host: &Host, name: &str, comment: &str) {
    host.edit(&main_file(name), "package a;", &format!("package a; // {comment}")).passes();
}

fn turn<'a>(shop: &'a Scratch, name: &str, comment: &str) -> Host<'a> {
    let host = shop.host();
    host.prompt("Change it");
    change(&host, name, comment);
    host
}

/// The classes that have run since the last call.
fn ran(shop: &Scratch) -> String {
    let names = shop.read("../ran").replace("Test\n", " ");
    shop.write("../ran", "");
    names.trim().to_owned()
}

fn builds(shop: &Scratch) -> usize {
    shop.read("../builds").lines().count()
}

#[test]
fn only_the_classes_that_a_change_reaches_run_and_a_resource_reaches_all() {
    let shop = shop("{}");
    let host = turn(&shop, "Cart", "a");
    let explained = shop.archhook(&["tests", "--explain"]);
    explained
        .succeeds()
        .prints("a.CartTest: it refers to Cart.java")
        .prints("a.OrderTest: it reaches, in 2 steps")
        .never_prints("Mail");
    host.stop().is_silent();
    assert_eq!(ran(&shop), "Cart Order");
    shop.archhook(&["tests", "--explain"]).prints("no build");
    host.prompt("Go on");
    host.write("src/main/resources/rates.csv", "2\n").passes();
    host.stop().is_silent();
    assert_eq!((ran(&shop), builds(&shop)), ("Cart Mail Order".into(), 2));
}

#[test]
fn whole_modules_run_where_the_policy_asks() {
    let shop = shop(r#"{"tests": {"select": "modules"}}"#);
    let host = turn(&shop, "Mail", "a");
    host.bash("./mvnw test").passes();
    host.stop().is_silent();
    assert_eq!(ran(&shop), "Cart Mail Order Cart Mail Order");
    assert!(shop.read("../builds").ends_with("verify -DskipITs -Djacoco.skip=true\n"));
}

#[test]
fn the_agents_own_run_counts_for_the_classes_that_it_ran_as_stop_would() {
    for (command, left) in [
        ("./mvnw -q clean test 2>&1 | tail -3", ""),
        ("cd src/.. && timeout 60 ./mvnw verify", ""),
        ("echo >> src/main/java/a/Cart.java; sleep 0.1; ./mvnw -T1C -f pom.xml test", ""),
        ("./mvnw test -Dtest=CartTest", "Order"),
        ("./mvnw test -Dtest=CartTest#works", "Cart Order"),
        ("./mvnw test -Pfast", "Cart Order"),
        ("./mvnw test -Dshop.currency=USD", "Cart Order"),
        ("SPRING_PROFILES_ACTIVE=x ./mvnw test", "Cart Order"),
        ("./mvnw test; echo >> src/main/java/a/Cart.java", "Cart Order"),
        ("./mvnw test; rm src/main/resources/rates.csv", "Cart Mail Order"),
    ] {
        let shop = shop("{}");
        let host = turn(&shop, "Cart", "a");
        host.bash(command).passes();
        ran(&shop);
        host.stop().is_silent();
        assert_eq!((ran(&shop), builds(&shop)), (left.into(), 1 + usize::from(!left.is_empty())), "{command}");
    }
}

#[test]
fn a_failure_that_the_agent_saw_holds_it_with_no_build_unless_it_saw_it_before_its_change() {
    let shop = shop("{}");
    shop.sh("echo '// RED' >> src/main/java/a/Order.java && git commit -qam red").succeeds();
    let host = shop.host();
    host.prompt("Change it");
    host.bash("./mvnw test | tail").passes();
    change(&host, "Cart", "RED");
    host.bash("./mvnw test | tail").passes();
    host.stop().refuses("CartTest.works").never_says("OrderTest").tells_person("OrderTest");
    assert_eq!(builds(&shop), 2);
    host.give_up().passes();
    turn(&shop, "Mail", "a").stop().refuses("CartTest.works");
}

#[test]
fn a_failure_that_was_taken_back_is_no_excuse_for_the_next() {
    let shop = shop("{}");
    for number in 0..3 {
        let host = shop.host().session(&format!("window-{number}"));
        host.prompt("Change it");
        change(&host, "Mail", &format!("RED {number}"));
        host.stop().refuses("MailTest.works");
        shop.sh("git checkout -q .").succeeds();
    }
}

#[test]
fn stop_answers_at_the_first_failure_and_owes_the_rest() {
    let shop = shop("{}");
    shop.write("../slow", "");
    let host = turn(&shop, "Cart", "RED");
    change(&host, "Mail", "RED");
    host.stop().refuses("CartTest.works").says("Not run yet: 2");
    shop.sh("rm ../slow && git commit -qam theirs && git checkout -q HEAD~ src/main/java/a/Cart.java").succeeds();
    let other = shop.host().session("other");
    other.prompt("Change it");
    change(&other, "Order", "a");
    other.stop().refuses("MailTest.works");
}

#[test]
fn a_test_that_fails_and_then_passes_on_the_same_files_is_flaky() {
    for by_agent in [false, true] {
        let shop = shop("{}");
        shop.write("../flaky", "");
        let host = turn(&shop, "Mail", "a");
        host.stop().refuses("MailTest.works");
        if by_agent {
            host.bash("./mvnw test").passes();
        }
        host.stop().passes().tells_person("flaky").tells_person("MailTest.works");
        assert_eq!(builds(&shop), 2);
    }
}

#[test]
fn a_new_test_that_never_ran_holds_the_agent_unless_the_build_means_to_leave_it() {
    let junit4 = test_of("Mail").replace("jupiter.api.", "").replace("MailTest", "OldTest");
    for (name, text, cause) in [
        ("OldTest", junit4, Some("JUnit 4")),
        ("MailCheck", test_of("Mail").replace("MailTest", "MailCheck"), Some("Rename")),
        ("MailIT", test_of("Mail").replace("MailTest", "MailIT"), None),
    ] {
        let shop = shop("{}");
        let host = shop.host();
        host.prompt("Test it");
        host.write(&format!("src/test/java/a/{name}.java"), &text).passes();
        match cause {
            Some(cause) => _ = host.stop().refuses(&format!("{name} never ran")).says(cause),
            None => _ = host.stop().passes().tells_person(name),
        }
    }
}

#[test]
fn a_run_by_name_does_not_make_a_misnamed_test_run() {
    let shop = shop("{}");
    let report = "<testsuite><testcase classname='a.MailCheck' name='works'/></testsuite>";
    let forced =
        format!("mkdir -p target/surefire-reports; echo \"{report}\" > target/surefire-reports/TEST-a.MailCheck.xml");
    shop.write("../behaviour", &format!("case $* in *=MailCheck) {forced}; esac"));
    let host = shop.host();
    host.prompt("Test it");
    host.write("src/test/java/a/MailCheck.java", &test_of("Mail").replace("MailTest", "MailCheck")).passes();
    host.bash("./mvnw test -Dtest=MailCheck").passes();
    host.stop().refuses("MailCheck never ran");
}

#[test]
fn a_new_test_that_lies_out_of_the_builds_way_is_named() {
    let shop = shop("{}");
    let host = shop.host();
    host.prompt("Test it");
    host.write("src/test/groovy/a/MailSpec.groovy", "class MailSpec {}").passes();
    host.edit("src/test/java/a/MailTest.java", "{ @Test", "{ class Empty { @Test void a() {} } @Test").passes();
    host.stop().passes().tells_person("MailSpec").tells_person("MailTest.Empty");
}

#[test]
fn a_failure_that_the_agent_saw_appear_holds_it_though_no_reference_leads_there() {
    let shop = shop("{}");
    let host = shop.host();
    host.prompt("Change it");
    host.bash("./mvnw test").passes();
    change(&host, "Mail", "a");
    shop.write("../flaky", "");
    host.bash("./mvnw test").passes();
    host.stop().refuses("CartTest.works");
}

#[test]
fn the_persons_reports_count_though_they_commit_and_the_agent_overwrites_them() {
    let shop = shop("{}");
    shop.sh("echo '// RED' >> src/main/java/a/Order.java && sleep 0.1 && ./mvnw test && git commit -qam red")
        .succeeds();
    let host = turn(&shop, "Cart", "RED");
    host.bash("./mvnw test").passes();
    host.stop().refuses("CartTest.works").never_says("OrderTest");
    host.give_up().passes();
    turn(&shop, "Mail", "a").stop().refuses("CartTest.works");
}

#[test]
fn a_file_outside_src_counts_once_code_or_a_setting_names_it() {
    for (file, text, named) in [
        ("src/main/resources/application.properties", "spring.flyway.locations=filesystem:db\n", "db/V1.sql"),
        ("src/test/java/a/Docs.java", "class Docs { Path it = Path.of(\"docs/api.md\"); }", "docs/api.md"),
    ] {
        let shop = shop("{}");
        shop.write(file, text);
        let host = shop.host();
        for (changed, all) in [("docs/other.md", 0), (named, 1)] {
            host.prompt("Change it");
            host.write(changed, "a").passes();
            host.stop().is_silent();
            assert_eq!(builds(&shop), all, "{changed}");
        }
    }
}

#[test]
fn a_busy_port_is_the_machines_and_a_like_message_is_not() {
    for (thrown, holds) in [("java.net.BindException", false), ("a.TakenException", true)] {
        let shop = shop("{}");
        let case = format!(
            "<testcase classname='a.MailTest' name='works'><error type='{thrown}' message='Address already in use'/></testcase>"
        );
        let report = "target/surefire-reports/TEST-a.MailTest.xml";
        shop.write(
            "../behaviour",
            &format!("mkdir -p target/surefire-reports; echo \"<testsuite>{case}</testsuite>\" > {report}; exit"),
        );
        let answer = turn(&shop, "Mail", "a").stop();
        if holds {
            answer.refuses("MailTest")
        } else {
            answer.passes().tells_person("port")
        };
    }
}

#[test]
fn a_build_that_runs_no_test_is_not_called_green() {
    let shop = shop("{}");
    shop.write("../behaviour", "echo '[INFO] Tests are skipped.'; exit");
    turn(&shop, "Mail", "a").stop().passes().tells_person("skips its tests").tells_person("MailTest");
    for behaviour in ["echo '[INFO] Tests are skipped.'; exit", "exit"] {
        shop.write("../behaviour", behaviour);
        shop.archhook(&["tests"]).succeeds().never_prints("tests pass");
    }
}

#[test]
fn a_stale_copy_goes_with_the_results_that_it_had_a_part_in_and_a_plugins_file_stays() {
    let shop = shop("{}");
    shop.write("../behaviour", "mkdir -p target/classes; cp src/main/resources/* target/classes");
    shop.write("target/classes/git.properties", "");
    let host = shop.host();
    host.prompt("Rename it");
    for step in ["./mvnw test", "mv src/main/resources/rates.csv src/main/resources/a.csv"] {
        host.bash(step).passes();
    }
    for step in ["./mvnw test", "mv src/main/resources/a.csv src/main/resources/b.csv", "./mvnw test"] {
        host.bash(step).passes();
    }
    host.stop().is_silent();
    assert_eq!(shop.sh("ls target/classes").stdout, "b.csv\ngit.properties\n");
    assert_eq!(builds(&shop), 4);
}

#[test]
fn a_compile_error_holds_the_agent_only_if_its_change_can_have_caused_it() {
    let error = |message: &str| format!("echo \"[ERROR] $PWD/src/main/java/a/Order.java:[5,9] {message}\"; exit 1");
    for (name, old, new, message, holds) in [
        ("Mail", "int size", "long length", "cannot find symbol", false),
        ("Cart", "int size;", "int size; int more;", "cannot find symbol", false),
        ("Cart", "int size", "int length", "cannot find symbol", true),
        ("Cart", "int size", "int length", "';' expected", false),
        ("Cart", "int size", "long size", "incompatible types", true),
        ("Cart", "class Cart", "class Cart<T>", "wrong number of type arguments", true),
        ("Order", "int size;", "int size; // counted", "incompatible types", false),
        ("Order", "Cart().size", "Cart().length", "cannot find symbol", true),
    ] {
        let shop = shop("{}");
        shop.write("../behaviour", &error(message));
        let host = shop.host();
        host.prompt("Change it");
        host.edit(&main_file(name), old, new).passes();
        let answer = host.stop();
        if holds {
            answer.refuses("Order.java:5")
        } else {
            answer.passes().tells_person("Order.java:5")
        };
    }
}

#[test]
fn a_build_that_fails_unless_all_tests_run_gets_them_all() {
    let shop = shop("{}");
    let check = "case $* in *excludesFile*) echo '[ERROR] Failed to execute goal a: Coverage checks have not been met'; exit 1; esac";
    shop.write("../behaviour", check);
    for (comment, all) in [("a", 2), ("b", 3)] {
        turn(&shop, "Mail", comment).stop().is_silent();
        assert_eq!((ran(&shop), builds(&shop)), ("Cart Mail Order".into(), all));
    }
}

#[test]
fn doctor_names_a_jdk_that_is_too_old_and_stays_green() {
    let shop = shop("{}");
    shop.write(
        "pom.xml",
        "<project><artifactId>a</artifactId><properties><java.version>21</java.version></properties></project>",
    );
    shop.archhook(&["init"]).succeeds();
    shop.write("../jdk/release", "JAVA_VERSION=\"17.0.2\"\n");
    shop.sh("JAVA_HOME=~/jdk archhook doctor").succeeds().prints("is Java 17, too old for a build that needs 21");
    shop.write("../jdk/release", "JAVA_VERSION=\"25\"\n");
    shop.sh("JAVA_HOME=~/jdk archhook doctor").never_prints("too old");
}
