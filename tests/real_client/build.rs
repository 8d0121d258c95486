//! The gate at Stop, with the real build tools.

use std::time::Duration;

use serde_json::json;

use crate::projects::{self, ORDER, Tool};
use crate::rig::script::{background_agent, bash, edit, read, say, tool};
use crate::rig::{MAIN, Session};
use crate::support::Scratch;

/// A session whose hooks can build.
pub fn session(project: &Scratch, tool: Tool) -> Session {
    let session =
        Session::new(&project.root).on_path(tool.program().parent().unwrap()).timeout(Duration::from_mins(10));
    projects::environment().iter().fold(session, |session, (name, value)| session.env(name, value))
}

fn a_broken_test_holds_the_turn_until_it_is_fixed(tool: Tool) {
    let project = projects::sample("single", tool, &[]);
    project.archhook(&["init"]).succeeds();
    projects::warm_up(&project);
    let log_time = || bash("stat -c %y $(find .git/archhook -name 'tests*.log')");
    let change = [
        read(ORDER),
        edit(ORDER, "price * quantity", "price + quantity"),
        say("Done."),
        edit(ORDER, "price + quantity", "quantity * price"),
        say("Fixed."),
    ];
    let outcome = session(&project, tool)
        .turn("Change the total", change)
        .turn("What is the total?", [log_time(), say("A product.")])
        .turn("Thanks", [log_time()])
        .run();

    let [held] = outcome.stop_feedback(MAIN)[..] else { panic!("{:?}", outcome.hooks) };
    assert!(held.contains("total") && held.contains("OrderTest.java:10"), "{held}");
    assert_eq!(outcome.calls[3].passed(), outcome.calls[4].passed());
    assert_eq!(outcome.system_messages, [""; 0]);
}

#[test]
fn maven_holds_a_broken_test() {
    a_broken_test_holds_the_turn_until_it_is_fixed(Tool::Maven);
}

#[test]
fn gradle_holds_a_broken_test() {
    a_broken_test_holds_the_turn_until_it_is_fixed(Tool::Gradle);
}

#[test]
fn the_agents_own_run_of_the_tests_saves_the_second_jvm() {
    let wrapper = "#!/bin/sh\necho \"$*\" >> ../starts\nexec mvn -o \"$@\"\n";
    let project = projects::sample("single", Tool::Maven, &[]);
    project.archhook(&["init"]).succeeds();
    projects::warm_up(&project);
    project.write("mvnw", wrapper);
    let steps = [read(ORDER), edit(ORDER, "price * quantity", "quantity * price"), bash("./mvnw test"), say("Done.")];
    let broken = [
        edit(ORDER, "quantity * price", "price + quantity"),
        bash("./mvnw -q test 2>&1 | tail -5"),
        say("Done."),
        edit(ORDER, "price + quantity", "quantity * price"),
        say("Taken back."),
    ];
    let outcome = session(&project, Tool::Maven).turn("Change the total", steps).turn("And again", broken).run();

    let [held] = outcome.stop_feedback(MAIN)[..] else { panic!("{:?}", outcome.hooks) };
    assert!(held.contains("OrderTest.total"), "{held}");
    assert_eq!(project.read("../starts"), "test\n-q test\n");
    assert_eq!(outcome.system_messages, [""; 0]);
}

#[test]
fn a_pull_over_the_persons_edit_and_a_subagents_message_hide_no_broken_test() {
    let project = projects::sample("single", Tool::Maven, &[]);
    project.archhook(&["init"]).succeeds();
    let teammate = format!("git switch -qc theirs && sed -i '1i // theirs' {ORDER} && git commit -qam theirs");
    let who = "git config user.name Test && git config user.email test@example.com";
    project.sh(&format!("{who} && git add -A && git commit -qm init && {teammate} && git switch -q main")).succeeds();
    project.sh(&format!("echo '// mine' >> {ORDER}")).succeeds();
    projects::warm_up(&project);
    let sent = project.home.join("sent");
    let steps = [
        bash("git pull -q --rebase --autostash . theirs"),
        read(ORDER),
        edit(ORDER, "price * quantity", "price + quantity"),
        background_agent("general-purpose", "HELPER: read the POM, and report"),
        bash(&format!("until test -e {}; do sleep 0.2; done; sleep 2", sent.display())),
        say("Done."),
        edit(ORDER, "price + quantity", "quantity * price"),
        say("Fixed."),
    ];
    let message = tool("SendMessage", json!({"to": "main", "summary": "The POM", "message": "I have read the POM."}));
    let outcome = session(&project, Tool::Maven)
        .turn("Pull, then change the total", steps)
        .subagent("HELPER", [message, bash(&format!("touch {}", sent.display()))])
        .run();

    let of_main = outcome.requests.iter().filter(|request| request.thread.as_deref() == Some(MAIN));
    let heard: Vec<String> = of_main.map(|request| request.news.concat()).collect();
    let first = |text: &str| heard.iter().position(|news| news.contains(text)).unwrap_or_else(|| panic!("{heard:#?}"));
    assert!(first("<agent-message") < first("OrderTest.total"));
    let [held] = outcome.stop_feedback(MAIN)[..] else { panic!("{:?}", outcome.hooks) };
    assert!(held.contains("OrderTest.total") && held.contains("OrderTest.java:10"), "{held}");
    assert_eq!(outcome.system_messages, [""; 0]);
    let order = project.read(ORDER);
    assert!(["// theirs", "// mine", "quantity * price"].iter().all(|line| order.contains(line)), "{order}");
}
