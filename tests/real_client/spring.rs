//! The Spring checks and git safety, before the tool runs.

use crate::rig::Session;
use crate::rig::script::{bash, write};
use crate::support::{POLICY, Scratch};

const BILLING: &str = "src/main/java/com/acme/Billing.java";
const SELF_CALL: &str = "package com.acme;\nimport org.springframework.scheduling.annotation.Async;\n\
    class Billing {\n  void charge() { mail(); }\n  @Async void mail() {}\n}\n";
const ORDERS: &str = "src/main/java/com/acme/Orders.java";
const DUAL_WRITE: &str = "package com.acme;\nimport org.springframework.kafka.core.KafkaTemplate;\n\
    import org.springframework.transaction.annotation.Transactional;\n\
    class Orders {\n  KafkaTemplate<String, String> kafka;\n  @Transactional void place() { kafka.send(\"orders\", \"1\"); }\n}\n";

#[test]
fn a_self_call_is_refused_advice_comes_with_its_write_and_the_persons_edit_survives() {
    let application = "package com.acme;\n@SpringBootApplication @EnableAsync class App {}\n";
    let shop =
        Scratch::with(&[("src/main/java/com/acme/App.java", application), ("notes.md", "old\n"), (POLICY, "{}")]);
    shop.archhook(&["init"]).succeeds();
    shop.write("notes.md", "mine\n");
    let steps = [write(BILLING, SELF_CALL), write(ORDERS, DUAL_WRITE), bash("git reset --hard")];
    let outcome = Session::new(&shop.root).turn("Bill the orders", steps).run();

    assert!(outcome.calls[0].refused().contains("runs on the caller's thread") && !shop.path(BILLING).exists());
    outcome.calls[1].passed();
    assert_eq!(shop.read(ORDERS), DUAL_WRITE);
    let advice = outcome.context("main").into_iter().filter(|text| text.contains("outbox")).count();
    assert_eq!(advice, 1, "{outcome:?}");
    // Nobody is there to say yes.
    outcome.calls[2].refused();
    assert_eq!(shop.read("notes.md"), "mine\n");
}
