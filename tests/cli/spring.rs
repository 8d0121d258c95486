//! The Spring checks that need a disk or git. Those on one file's text have unit tests.

use std::io::Write;

use serde_json::json;

use crate::support::breakage::healthy;
use crate::support::{POLICY, Scratch};

const BILLING: &str = "src/main/java/com/acme/app/Billing.java";
const CONFIG: &str = "src/main/java/com/acme/app/Config.java";
const SELF_CALL: &str = "package com.acme.app;\nimport org.springframework.scheduling.annotation.Async;\n\
    class Billing {\n  void charge() { mail(); }\n  @Async void mail() {}\n}\n";
const FIRST: &str = "src/main/resources/db/migration/V1__orders.sql";
const PROPERTIES: &str = "src/main/resources/application.yml";

#[test]
fn a_self_call_is_judged_by_the_configuration_as_it_is_now_at_every_checkpoint() {
    let shop = Scratch::shop(&[(CONFIG, "package com.acme.app;\n@Configuration class Config {}\n")]);
    let host = shop.host();
    host.prompt("Go");
    std::thread::sleep(std::time::Duration::from_millis(50));
    let propose = || host.propose("Write", &json!({"file_path": shop.path(BILLING), "content": SELF_CALL}));
    propose().passes();
    shop.write(CONFIG, "package com.acme.app;\n@Configuration @EnableAsync class Config {}\n");
    propose().refuses("Billing.java:4").says("proxy-self-call");
    host.script(|| shop.write(BILLING, SELF_CALL));
    host.stop().refuses("`charge` calls `mail`");
    assert_eq!(
        shop.archhook(&["spring", "--format", "json"]).exits(2).findings(),
        [format!("proxy-self-call {BILLING}:4")]
    );

    shop.write(BILLING, &SELF_CALL.replace("mail(); }", "mail(); } // archhook:allow it must block here"));
    shop.archhook(&["spring", "src"]).succeeds().prints("0 errors");
    shop.archhook(&["check"]).succeeds().prints("0 warnings");
    shop.write(BILLING, SELF_CALL);
    shop.write("pom.xml", "<project><build><plugins><plugin><artifactId>aspectj-maven-plugin</artifactId></plugin></plugins></build></project>");
    shop.archhook(&["spring"]).succeeds();
}

#[test]
fn a_switch_that_is_saved_in_place_into_a_modulith_application_counts() {
    let application = |marks: &str| format!("package com.acme.app;\n@Modulith {marks} class Config {{}}\n");
    let shop = Scratch::shop(&[(CONFIG, &application(""))]);
    let host = shop.host();
    host.prompt("Go");
    std::thread::sleep(std::time::Duration::from_millis(50));
    let propose = || host.propose("Write", &json!({"file_path": shop.path(BILLING), "content": SELF_CALL}));
    propose().passes();
    shop.write(CONFIG, &application("@EnableAsync"));
    propose().refuses("proxy-self-call");
}

#[test]
fn the_gate_looks_for_them_only_if_the_policy_asks() {
    let shop = healthy();
    shop.write(BILLING, &SELF_CALL.replace("@Async void", "@Async private void"));
    shop.archhook(&["doctor", "gate"]).succeeds();
    shop.write(POLICY, r#"{"doctor": {"gate": {"labels": ["Spring"]}}}"#);
    shop.archhook(&["doctor", "gate"]).exits(1).prints("has no effect on `mail`");
}

#[test]
fn what_nothing_enables_is_told_once_and_only_for_the_first_use() {
    let shop = Scratch::shop(&[]);
    let host = shop.host();
    host.prompt("Go");
    host.write(BILLING, SELF_CALL).is_silent();
    host.stop().passes().says("@EnableAsync");
    host.stop().is_silent();
    host.prompt("More");
    host.write(&BILLING.replace("Billing", "Mailing"), &SELF_CALL.replace("Billing", "Mailing")).is_silent();
    host.stop().is_silent();
}

#[test]
fn a_migration_of_the_default_branch_takes_the_persons_word() {
    let shop = Scratch::shop(&[(FIRST, "create table orders (id bigint);\n")]);
    shop.sh("git branch -m trunk && git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q && git remote set-head origin trunk && git checkout -qb work").succeeds();
    let host = shop.host();
    host.prompt("Go");
    let second = FIRST.replace("V1__orders", "V2__lines");
    host.write(&second, "a").passes();
    host.bash("git add -A && git commit -qm lines").passes();
    host.write(&second, "b").passes();
    host.write(&FIRST.replace("V1__orders", "V2_0__items"), "c").refuses("V2__lines.sql has the same version");
    host.bash(&format!("git mv {second} {}", second.replace("lines", "items"))).passes();
    host.write(FIRST, "create table orders (id bigint);\r\n").passes();
    for other_tools in [
        "docs/migration/V2__up.sql",
        "docs/migration/V2__down.sql",
        "src/main/resources/sql/V1__up.sql",
        "src/main/resources/sql/V1__down.sql",
    ] {
        host.write(other_tools, "a").passes();
    }
    host.stop().passes();

    host.prompt("More");
    host.script(|| shop.write(FIRST, "drop table orders;\n"));
    host.stop().refuses("changed a migration unasked");
    shop.archhook(&["guard", "restore"]).succeeds();
    host.stop().passes();
    shop.archhook(&["spring"]).succeeds().prints("0 errors");
    host.propose_bash(&format!("rm {FIRST}")).asks("origin/trunk");
    host.write(FIRST, "-- tidied\n").asks("V1__orders.sql");
}

fn with_boot(version: &str) -> Scratch {
    let pom = format!(
        "<project><parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId><version>{version}</version></parent><artifactId>shop</artifactId></project>"
    );
    let shop = Scratch::shop(&[("pom.xml", &pom), (PROPERTIES, "spring.redis.port: 1\n")]);
    let removed = |name: &str| json!({"name": name, "deprecation": {"level": "error", "replacement": name.replace("spring.", "spring.data.")}});
    let metadata = json!({"properties": [
        removed("spring.redis.host"), removed("spring.redis.port"), removed("spring.redis.client-name"),
        {"name": "spring.old", "deprecation": {"level": "warning"}},
    ]});
    let jar = "../.m2/repository/org/springframework/boot/spring-boot-autoconfigure/3.0.0/spring-boot-autoconfigure-3.0.0.jar";
    shop.write(jar, "");
    let mut archive = zip::ZipWriter::new(std::fs::File::create(shop.path(jar)).unwrap());
    archive
        .start_file("META-INF/spring-configuration-metadata.json", zip::write::SimpleFileOptions::default())
        .unwrap();
    archive.write_all(metadata.to_string().as_bytes()).unwrap();
    archive.finish().unwrap();
    shop
}

#[test]
fn a_removed_property_is_refused_when_new_unless_the_project_reads_it_itself() {
    let propose = |shop: &Scratch, more: &str| {
        shop.host().propose(
            "Write",
            &json!({"file_path": shop.path(PROPERTIES), "content": format!("spring.redis.port: 2\n{more}")}),
        )
    };
    let shop = with_boot("3.0.0");
    propose(&shop, "spring:\n  redis:\n    clientName: hunter2\n")
        .refuses("application.yml:4")
        .says("`spring.data.redis.client-name`")
        .never_says("hunter2");
    let converted =
        json!({"file_path": shop.path(&PROPERTIES.replace("yml", "properties")), "content": "spring.redis.port=1\n"});
    shop.host().propose("Write", &converted).is_silent();
    propose(&shop, "spring.old: 1\nspring.redis.hostname: a\n").is_silent();
    propose(&shop, "spring.redis.host: a\nurl: ${spring.redis.host}\n").is_silent();
    propose(&shop, "# archhook:allow Redisson reads it\nspring.redis.host: hunter2\n")
        .asks("Redisson")
        .never_says("hunter2");
    propose(&shop, "spring.redis.host: hunter2 # archhook:allow Redisson reads it\n")
        .asks("Redisson")
        .never_says("hunter2");
    shop.write(CONFIG, "@ConfigurationProperties(prefix = \"spring.redis\") class Config {}");
    propose(&shop, "spring.redis.host: a\n").is_silent();
    propose(&with_boot("2.7.0"), "spring.redis.host: a\n").is_silent();
}
