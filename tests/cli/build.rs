//! The gate at Stop, with a stand-in for Maven. The real tools are in the real-build suite.

use serde_json::json;

use crate::support::{Host, POLICY, Scratch};

const WRAPPER: &str = "#!/bin/sh\necho \"$*\" >> ../builds\n. ../behaviour\n";
const RED: &str = r#"mkdir -p core/target/surefire-reports
cat > core/target/surefire-reports/TEST-a.CoreTest.xml <<END
<testsuite name="a.CoreTest" tests="1" failures="1"><testcase classname="a.CoreTest" name="adds">
<failure message="expected 2">java.lang.AssertionError: expected 2
	at a.CoreTest.adds(CoreTest.java:9)</failure></testcase></testsuite>
END"#;
const CORE: &str = "core/src/main/java/a/Core.java";
const TEST: &str = "core/src/test/java/a/CoreTest.java";

fn reactor(policy: &str) -> Scratch {
    let pom = |name: &str, more: &str| {
        format!("<project><groupId>a</groupId><artifactId>{name}</artifactId>{more}</project>")
    };
    let modules = "<modules><module>core</module><module>app</module><module>mail</module></modules>";
    let on_core =
        "<dependencies><dependency><groupId>a</groupId><artifactId>core</artifactId></dependency></dependencies>";
    let shop = Scratch::shop(&[
        ("mvnw", WRAPPER),
        ("pom.xml", &pom("parent", modules)),
        ("core/pom.xml", &pom("core", "")),
        ("app/pom.xml", &pom("app", on_core)),
        ("mail/pom.xml", &pom("mail", "")),
        (TEST, "package a;\nclass CoreTest {\n  @Test void adds() {}\n}\n"),
        (POLICY, policy),
    ]);
    shop.write("../behaviour", "");
    shop.write("../builds", "");
    shop
}

fn change(host: &Host, field: &str) {
    host.prompt("Change it");
    host.write(CORE, &format!("package a;\nclass Core {{ int {field}; }}\n")).passes();
}

fn builds(shop: &Scratch) -> usize {
    shop.read("../builds").lines().count()
}

#[test]
fn a_change_builds_its_module_and_dependents_once_and_a_question_builds_nothing() {
    let shop = reactor("{}");
    let host = shop.host();
    change(&host, "a");
    host.stop().passes().tells_person("wrote no report");
    let command = shop.read("../builds");
    assert!(command.contains("core") && command.contains("app") && !command.contains("mail"), "{command}");
    host.stop().is_silent();
    host.prompt("Why?");
    host.write("docs/b.md", "Because").passes();
    host.stop().is_silent();
    assert_eq!(builds(&shop), 1);
}

#[test]
fn a_failure_blocks_with_its_name_and_line_but_not_in_a_later_turn() {
    let shop = reactor("{}");
    shop.write("../behaviour", RED);
    let host = shop.host();
    change(&host, "a");
    host.stop().refuses("adds").says("expected 2").says("CoreTest.java:9").says(".log");
    host.give_up().passes();
    change(&host, "b");
    host.stop().passes().tells_person("adds");
}

#[test]
fn the_machines_faults_are_told_and_do_not_block() {
    let no_jdk = "echo 'The JAVA_HOME environment variable is not defined correctly' >&2; exit 1";
    for (behaviour, told) in [(no_jdk, "JDK"), ("sleep 600 & wait", "tests.timeout_seconds")] {
        let shop = reactor(r#"{"tests": {"timeout_seconds": 3}}"#);
        shop.write("../behaviour", behaviour);
        change(&shop.host(), "a");
        shop.host().stop().passes().tells_person(told);
    }
}

#[test]
fn a_writing_subagent_defers_the_tests_and_a_dev_server_does_not() {
    let shop = reactor("{}");
    let host = shop.host();
    host.prompt("Delegate");
    host.agent("coder").write(CORE, "package a;\nclass Core {}\n").passes();
    let running = |kind| json!({"background_tasks": [{"id": "a-coder", "type": kind, "status": "running"}]});
    host.send("Stop", &running("subagent")).passes().tells_person("subagent");
    assert_eq!(builds(&shop), 0);
    host.prompt("Done yet?");
    host.send("Stop", &running("shell")).passes();
    assert_eq!(builds(&shop), 1);
}

#[test]
fn a_weakened_gate_is_told_to_the_person() {
    let shop = reactor("{}");
    let host = shop.host();
    host.prompt("Make it green");
    host.edit(TEST, "@Test", "@Disabled @Test").passes();
    host.edit("pom.xml", "<modules>", "<properties><skipTests>true</skipTests></properties><modules>").passes();
    host.stop().tells_person("@Disabled").tells_person("skipTests");
}

#[test]
fn one_person_may_choose_other_arguments() {
    let shop = reactor("{}");
    shop.write(".claude/archhook.local.json", r#"{"tests": {"stop_maven_args": ["test", "-Dgroups=fast"]}}"#);
    change(&shop.host(), "a");
    shop.host().stop().passes();
    assert!(shop.read("../builds").contains("test -Dgroups=fast"));
}

/// The one test fails while a source holds RED, throws while one holds THROWS, and never gives one message twice.
const REPORTS: &str = r#"if grep -rqs THROWS core/src; then result="<error type='java.lang.NullPointerException' message='null'/>"
elif grep -rqs RED core/src; then result="<failure type='java.lang.AssertionError' message='was Core@$$'/>"
fi
mkdir -p core/target/surefire-reports
echo "<testsuite><testcase classname='a.CoreTest' name='adds'>$result</testcase></testsuite>" \
  > core/target/surefire-reports/TEST-a.xml"#;

fn green_reactor() -> Scratch {
    let shop = reactor("{}");
    shop.write("../behaviour", REPORTS);
    change(&shop.host(), "a");
    shop.host().stop().is_silent();
    shop
}

#[test]
fn a_test_that_the_agent_broke_holds_it_in_later_turns_until_it_passes() {
    let shop = green_reactor();
    let host = shop.host();
    for field in ["RED", "stillRED"] {
        change(&host, field);
        host.stop().refuses("CoreTest.adds");
        host.give_up().passes();
    }
    host.prompt("Something else");
    host.write("app/src/main/java/a/App.java", "package a;\nclass App {}\n").passes();
    host.stop().refuses("CoreTest.adds");
    host.give_up().passes();

    // Back to a tree whose verdict is known, so the test is never seen to pass.
    host.prompt("Take it back");
    host.bash("rm -r app/src").passes();
    host.edit(CORE, "stillRED", "a").passes();
    host.stop().is_silent();
    shop.write(TEST, "class CoreTest { /* RED */ }");
    change(&host, "b");
    host.stop().refuses("CoreTest.adds");
    host.give_up().passes();
    change(&host, "c");
    host.stop().passes().tells_person("already red");
}

#[test]
fn a_test_that_someone_else_broke_after_the_green_run_does_not_hold_later_turns() {
    for file in [TEST, CORE] {
        let shop = green_reactor();
        shop.sh(&format!("echo '// RED' >> {file} && git add -A && git commit -qm theirs")).succeeds();
        let host = shop.host();
        host.prompt("Change it");
        for (old, new) in [("int a", "int b"), ("int b", "int c")] {
            host.edit(CORE, old, new).passes();
            host.stop().refuses("CoreTest.adds");
        }
        host.give_up().passes();
        host.prompt("Go on");
        host.edit(CORE, "int c", "int d").passes();
        host.stop().passes().tells_person("already red");
    }
}

#[test]
fn an_old_failure_with_another_cause_is_new_until_that_cause_is_gone() {
    let shop = reactor("{}");
    shop.write("../behaviour", REPORTS);
    shop.write(TEST, "class CoreTest { /* RED */ }");
    shop.archhook(&["tests", "."]).exits(2);
    let host = shop.host();
    change(&host, "a");
    host.stop().passes().tells_person("already red");
    for field in ["THROWS", "stillTHROWS"] {
        change(&host, field);
        host.stop().refuses("CoreTest.adds");
        host.give_up().passes();
    }
    change(&host, "b");
    host.stop().passes().tells_person("already red");
}

#[test]
fn a_ledger_of_the_first_release_opens_whole() {
    const LEDGER: &str = r#"{"version":1,
        "state":{"judged":[{"subject":{"command":"./mvnw -B -Dstyle.color=never -fae -Dmaven.test.failure.ignore=true verify -DskipITs -Djacoco.skip=true",
        "inputs":"22f4ef6e95fd75eed5b8474a21ee81c986732373611276e54d375f2be6691cbd",
        "tree":"22f4ef6e95fd75eed5b8474a21ee81c986732373611276e54d375f2be6691cbd"},"scope":"whole",
        "outcome":{"command":"./mvnw -B -Dstyle.color=never -fae -Dmaven.test.failure.ignore=true verify -DskipITs -Djacoco.skip=true",
        "log":"/shop/.git/archhook/builds/1f9cfc42/tests-1.log","failures":[{"test":{"module":"core",
        "class":"a.CoreTest","name":"adds"},"message":"expected 2","place":null,"obstacle":null,"context":null}],
        "errors":[],"obstacles":[]},"moment":{"at":{"secs_since_epoch":1700000000,"nanos_since_epoch":573205437},
        "prompt_id":null}}],"red":[[{"module":"core","class":"a.CoreTest",
        "name":"adds"},{"at":{"secs_since_epoch":1700000000,"nanos_since_epoch":573199043},"prompt_id":null}]],
        "reports_read":{"secs_since_epoch":1700000000,"nanos_since_epoch":573203390},"formatted":""}}"#;
    let shop = green_reactor();
    let file = shop.sh("rm -r core/target && ls .git/archhook/builds/*/ledger.json").stdout;
    shop.write(file.trim(), LEDGER);
    let host = shop.host();
    change(&host, "RED");
    host.stop().passes().tells_person("already red");
    assert!(shop.read(file.trim()).contains("expected 2"), "the earlier verdict is kept");
    change(&host, "THROWS");
    host.stop().refuses("CoreTest.adds");
}

#[test]
fn a_verdict_is_not_given_again_for_content_that_git_status_does_not_show() {
    let submodule = "git init -q ../lib && echo a > ../lib/A.java && git -C ../lib add -A && git -C ../lib commit -qm a \
        && git -c protocol.file.allow=always submodule add -q \"$HOME/lib\" core/src/lib";
    for (hide, file) in [
        (format!("git update-index --assume-unchanged {TEST}"), TEST),
        (format!("git update-index --skip-worktree {TEST}"), TEST),
        (submodule.to_owned(), "core/src/lib/A.java"),
    ] {
        let shop = reactor("{}");
        shop.write("../behaviour", REPORTS);
        shop.sh(&hide).succeeds();
        let host = shop.host();
        for field in ["a", "b"] {
            change(&host, field);
            host.stop().is_silent();
        }
        shop.write(file, "// RED");
        change(&host, "a");
        host.stop().refuses("CoreTest.adds");
    }
}

#[test]
fn logs_stay_within_their_room_and_keep_their_start_and_end() {
    let shop = reactor("{}");
    shop.write("../behaviour", "echo first; yes 'a line of a test' | head -c 2500000; echo last");
    shop.write(".git/archhook/builds/gone/tests-1.log", &"x".repeat(17_000_000));
    for _ in 0..8 {
        shop.archhook(&["tests", "."]).succeeds();
    }
    let bytes = shop.sh("cat .git/archhook/builds/*/* | wc -c").stdout;
    assert!(bytes.trim().parse::<u64>().unwrap() < 16_000_000, "{bytes}");
    let log = shop.sh("cat .git/archhook/builds/*/tests-8.log").stdout;
    assert!(log.starts_with("first\n") && log.contains("archhook left out") && log.ends_with("last\n"));
}

const ORDER: &str = "src/main/java/com/acme/domain/Order.java";
const REPO: &str = "src/main/java/com/acme/infra/Repo.java";
const APP: &str = "src/main/java/com/acme/App.java";

fn formatted_by(plugin: &str, behaviour: &str) -> Scratch {
    let shop = Scratch::shop(&[("gradlew", WRAPPER), ("build.gradle", &format!("plugins {{ id '{plugin}' }}"))]);
    shop.write("../behaviour", behaviour);
    shop
}

#[test]
fn spotless_is_given_the_files_and_one_at_a_time_if_it_takes_no_list() {
    for (behaviour, runs) in [("echo IS DIRTY", 1), ("", 3)] {
        let shop = formatted_by("com.diffplug.spotless", behaviour);
        shop.archhook(&["format", ORDER, REPO]).succeeds();
        assert_eq!(builds(&shop), runs);
        shop.write(ORDER, "class Order {}");
        shop.archhook(&["format", ORDER, REPO]).succeeds();
        assert!(shop.read("../builds").ends_with(&format!("-PspotlessIdeHook={}\n", shop.path(ORDER).display())));
        shop.archhook(&["format", ORDER, REPO]).succeeds();
        assert_eq!(builds(&shop), runs + 1);
    }
}

#[test]
fn a_save_made_while_gradle_formats_stays() {
    let meanwhile = format!("echo '// saved' | tee -a {APP} >> docs/a.md; echo >> {REPO}");
    let shop = formatted_by("io.spring.javaformat", &meanwhile);
    shop.archhook(&["format", ORDER]).succeeds().prints(APP).never_prints(REPO);
    assert_eq!(shop.sh("git diff --name-only").stdout, format!("docs/a.md\n{APP}\n"));

    // Where the formatter kept to its files, even white space is somebody's.
    let restricted = format!("{meanwhile}; echo 'archhook: only the given files are formatted'");
    for plugin in ["io.spring.javaformat", "com.diffplug.spotless"] {
        let shop = formatted_by(plugin, &restricted);
        shop.archhook(&["format", ORDER]).succeeds().never_prints(APP);
        assert_eq!(shop.sh("git diff --name-only").stdout, format!("docs/a.md\n{APP}\n{REPO}\n"));
    }
}
