//! The checks that need no Docker.

use super::{APPLICATION, COMPOSE, CONFIG, STACK, TEST, assert_clean, findings, project};
use crate::support::POLICY;

#[test]
fn a_sound_project_passes_the_gate_in_silence() {
    let scratch = project(&[]);
    scratch.archhook(&["compose"]).succeeds().prints("0 errors, 0 warnings");
    let gate = scratch.archhook(&["compose", "gate"]);
    assert_eq!((gate.code, gate.stdout + &gate.stderr), (Some(0), String::new()));
}

#[test]
fn no_compose_file_is_no_fault() {
    let scratch = project(&[]);
    scratch.sh("rm docker-compose.yml").succeeds();
    scratch.archhook(&["compose"]).succeeds().prints("no compose file");
    scratch.archhook(&["compose", "gate"]).succeeds();
}

#[test]
fn tests_and_compose_must_run_one_version() {
    let scratch = project(&[(COMPOSE, &STACK.replace("postgres:17", "docker.io/library/postgres:16@sha256:00"))]);
    assert_eq!(findings(&scratch), [format!("compose-image-tag {TEST}:1")]);
    scratch.archhook(&["compose", "gate"]).exits(2).prints("postgres:17").prints("postgres:16");
    scratch.write(COMPOSE, &STACK.replace("postgres:17", "postgres"));
    scratch.archhook(&["compose", "gate"]).succeeds().prints("compose-unsure").prints("postgres:latest");
    scratch.write(COMPOSE, &STACK.replace("postgres:17", "postgres:17.2-alpine"));
    assert_clean(&scratch);
    scratch.write(COMPOSE, &STACK.replace("postgres:17", "postgres@sha256:00"));
    assert_clean(&scratch);
}

#[test]
fn of_two_services_with_one_image_the_one_in_use_is_compared() {
    let other = |version: &str| format!("  other: {{image: 'postgres:{version}', ports: ['5433:5432']}}\n");
    assert_clean(&project(&[(COMPOSE, &format!("{STACK}{}", other("15")))]));
    let scratch = project(&[(COMPOSE, &(STACK.replace(":17", ":16") + &other("17")))]);
    scratch.archhook(&["compose", "gate"]).exits(2).prints("the service db runs postgres:16");
}

#[test]
fn a_broker_must_advertise_a_published_port_of_the_host() {
    let scratch = project(&[]);
    for (listeners, is_sound) in [
        ("IN://kafka:29092,OUT://localhost:9092", true),
        ("http://127.0.0.1:9092/path", true),
        ("localhost", true),
        ("OUT://${LAN_ADDRESS}:9092", true),
        ("IN://kafka:9092", false),
        ("OUT://localhost:29092", false),
    ] {
        let ports = "ports: [{target: 9092, published: 9092}]";
        let environment = format!("environment: ['KAFKA_ADVERTISED_LISTENERS={listeners}']");
        scratch.write(COMPOSE, &format!("{STACK}  kafka:\n    image: kafka\n    {ports}\n    {environment}\n"));
        let expected: &[_] = if is_sound { &[] } else { &["compose-advertised docker-compose.yml:13"] };
        assert_eq!(findings(&scratch), expected, "{listeners}");
    }
}

#[test]
fn a_default_must_reach_its_service_from_the_host() {
    let scratch = project(&[]);
    scratch.write(CONFIG, &APPLICATION.replace("localhost:5432", "localhost:5433"));
    assert_eq!(findings(&scratch), [format!("compose-host-default {CONFIG}:3")]);
    scratch.archhook(&["compose"]).prints("localhost:5433").prints("publishes 5432");
    scratch.write("src/main/resources/application-local.yml", APPLICATION);
    assert_clean(&scratch);
}

#[test]
fn a_stack_that_is_not_meant_for_runs_on_the_host_is_no_fault() {
    assert_clean(&project(&[(CONFIG, &APPLICATION.replace("localhost:5432", "db:5432"))]));
    assert_clean(&project(&[(COMPOSE, &STACK.replace("ports: [\"5432:5432\"]", "expose: [5432]"))]));
}

#[test]
fn a_port_that_a_person_sets_in_dot_env_may_reach_the_application_too() {
    let (stack, config) = (STACK.replace("5432:5432", "${PORT}:5432"), APPLICATION.replace("5432", "${PORT:5432}"));
    assert_clean(&project(&[(COMPOSE, &stack), (CONFIG, &config), (".env", "PORT=5433\n")]));
}

#[test]
fn a_broker_is_judged_by_who_uses_it() {
    let broker = |ports: &str| {
        format!(
            "services:\n  broker:\n    image: kafka\n    ports: ['{ports}']\n    environment: {{KAFKA_ADVERTISED_LISTENERS: 'A://broker:9092'}}\n"
        )
    };
    let app = "  app: {build: ., environment: {SPRING_KAFKA_BOOTSTRAP_SERVERS: 'broker:9092'}}\n";
    let viewer = "  viewer: {image: viewer, environment: {BROKERS: 'broker:9092'}}\n";
    for (stack, servers, expected) in [
        (broker("9092:9092") + viewer, "localhost:9092", "compose-advertised docker-compose.yml:5"),
        (broker("9092:9092") + app, "localhost:9092", ""),
        (broker("9092:9092"), "broker:9092", ""),
        (broker("9092:9092") + viewer, "", ""),
        (broker("9101:9101"), "", ""),
        (broker("9092:9092").replace("//broker", "//192.168.1.9"), "localhost:9092", ""),
    ] {
        let config = format!("spring.kafka.bootstrap-servers: '{servers}'");
        assert_eq!(findings(&project(&[(COMPOSE, &stack), (CONFIG, &config)])).concat(), expected, "{stack}{servers}");
    }
}

#[test]
fn a_container_must_not_keep_the_default_for_the_host() {
    let scratch = project(&[(COMPOSE, &STACK.replace("DB_URL", "DATABASE_URL"))]);
    assert_eq!(findings(&scratch), [format!("compose-unset-address {CONFIG}:3")]);
    scratch.archhook(&["compose"]).prints("does not set DB_URL");

    scratch.write(COMPOSE, &STACK.replace("DB_URL", "SPRING_DATASOURCE_URL"));
    assert_clean(&scratch);
    scratch.write(COMPOSE, &STACK.replace("DB_URL", "OTHER").replace("build: .", "build: .\n    env_file: secret.env"));
    assert_clean(&scratch);
}

#[test]
fn a_profile_for_containers_may_name_the_service() {
    let profile =
        ("src/main/resources/application-docker.properties", "spring.datasource.url=jdbc:postgresql://db:5432/shop");
    assert_clean(&project(&[(COMPOSE, &STACK.replace("DB_URL", "OTHER")), profile]));
}

#[test]
fn a_database_that_disagrees_is_a_warning_that_shows_no_password() {
    let scratch =
        project(&[(COMPOSE, &STACK.replace("DB: shop", "DB: store").replace(", POSTGRES_PASSWORD: hunter2", ""))]);
    let gate = scratch.archhook(&["compose", "gate"]);
    gate.succeeds().prints("POSTGRES_DB").prints("store").prints("has a password").never_prints("hunter2");
}

#[test]
fn an_older_policy_with_a_single_datasource_pair_is_read() {
    let policy = r#"{"compose": {"datasource_pairs": {"url_property": "spring.datasource.url", "variables": ["DB_URL"],
        "username_property": "spring.datasource.username", "engines": [{"images": ["postgres"], "username_env": "OWNER"}]}}}"#;
    let scratch = project(&[(POLICY, policy), (COMPOSE, &STACK.replace("POSTGRES_USER: shop", "OWNER: root"))]);
    scratch.archhook(&["compose"]).prints("compose-datasource").prints("OWNER");
}
