//! The gate at Stop.

use serde_json::json;

use super::{COMPOSE, CONFIG, STACK, TEST, project};

#[test]
fn a_turn_is_held_for_what_it_broke_until_it_is_fixed() {
    let scratch = project(&[]);
    let host = scratch.host();
    host.prompt("Move the database to another port");
    host.edit(COMPOSE, "5432:5432", "5433:5432").passes();
    host.stop().refuses(&format!("{CONFIG}:3")).says("publishes 5433");
    host.edit(CONFIG, "localhost:5432", "localhost:5433").passes();
    host.stop().passes();
    assert!(!scratch.home.join("docker.log").exists(), "Docker is asked only where the policy says so");
}

#[test]
fn a_turn_that_takes_away_a_port_in_use_is_held() {
    let stack = "services:\n  cache:\n    image: redis\n    ports: ['6379:6379']\n";
    for ports in ["['6380:6379']", "[]"] {
        let scratch = project(&[(COMPOSE, stack), (CONFIG, "spring.data.redis.host: localhost\n")]);
        let host = scratch.host();
        host.prompt("Change the ports");
        host.edit(COMPOSE, "['6379:6379']", ports);
        host.stop().refuses("spring.data.redis.host leads to localhost:6379");
    }
}

#[test]
fn a_turn_that_shuts_the_host_out_of_a_broker_is_held() {
    let stack = "services:
  app: {build: ., environment: {SERVERS: 'broker:29092'}}
  broker:
    image: kafka
    ports: ['9092:9092']
    environment: {KAFKA_ADVERTISED_LISTENERS: 'A://broker:29092,B://localhost:9092'}
";
    let scratch = project(&[(COMPOSE, stack), (CONFIG, "spring.kafka.bootstrap-servers: ${SERVERS:localhost:9092}\n")]);
    let host = scratch.host();
    host.prompt("Tidy up");
    host.edit(COMPOSE, "B://localhost", "B://broker");
    host.stop().refuses("KAFKA_ADVERTISED_LISTENERS");
}

#[test]
fn a_change_to_the_dockerfile_is_judged_too() {
    let dockerfile = "FROM eclipse-temurin\nENV DB_URL=jdbc:postgresql://db/shop\n";
    let scratch = project(&[(COMPOSE, &STACK.replace("DB_URL", "OTHER")), ("Dockerfile", dockerfile)]);
    let host = scratch.host();
    host.prompt("Tidy up");
    host.write("Dockerfile", "FROM eclipse-temurin\n");
    host.stop().refuses("does not set DB_URL");
}

#[test]
fn moving_a_compose_file_does_not_make_its_faults_new() {
    let scratch = project(&[(COMPOSE, "services: {db: {image: 'postgres:16'}}\n")]);
    let host = scratch.host();
    host.prompt("Tidy up");
    host.bash("mkdir docker && git mv docker-compose.yml docker/compose.yaml");
    host.stop().passes();
}

#[test]
fn the_person_is_told_of_a_changed_compose_file_that_is_not_judged() {
    let scratch = project(&[]);
    let host = scratch.host();
    host.prompt("Add a file for production");
    host.write("docker-compose.prod.yml", &STACK.replace("postgres:17", "postgres:16"));
    host.stop().passes().tells_person("did not check docker-compose.prod.yml");
}

#[test]
fn an_older_fault_does_not_block_even_when_its_line_moves() {
    let scratch = project(&[(COMPOSE, &STACK.replace("5432:5432", "5433:5432"))]);
    let host = scratch.host();
    host.prompt("Add a comment");
    host.edit(CONFIG, "spring:", "# The shop\nspring:");
    host.stop().passes();

    host.bash(&format!("sed -i s/17/18/ {TEST} && git commit -qam newer"));
    host.stop().refuses("postgres:18").never_says("DB_URL");
}

#[test]
fn what_the_person_broke_before_the_prompt_does_not_block() {
    let scratch = project(&[]);
    scratch.write(COMPOSE, &STACK.replace("postgres:17", "postgres:16"));
    let host = scratch.host();
    host.prompt("Add a cache");
    host.edit(COMPOSE, "  db:", "  cache:\n    image: redis\n  db:");
    host.stop().passes();
}

#[test]
fn repairing_a_broken_file_is_not_blamed_for_what_it_uncovers() {
    let older = STACK.replace("postgres:17", "postgres:16");
    let scratch = project(&[(COMPOSE, &format!("{older} oops: ["))]);
    let host = scratch.host();
    host.prompt("Repair the compose file");
    host.write(COMPOSE, &older);
    host.stop().passes().tells_person("postgres:16");
}

#[test]
fn the_agent_is_let_go_after_three_blocks() {
    let scratch = project(&[]);
    let host = scratch.host();
    host.prompt("Upgrade");
    host.edit(COMPOSE, "postgres:17", "postgres:18");
    for _ in 0..3 {
        host.stop().refuses("postgres:18");
    }
    host.stop().passes().tells_person("postgres:18");
}

#[test]
fn registered_alone_the_gate_judges_everything_once_a_turn() {
    let scratch = project(&[(COMPOSE, &STACK.replace("postgres:17", "postgres:16"))]);
    let host = scratch.host().mode(&["compose", "gate"]);
    host.stop().refuses("postgres:16");
    host.send("Stop", &json!({"stop_hook_active": true})).is_silent();
}
