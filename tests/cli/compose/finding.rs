//! Which compose files are found, and whom each is compared with.

use super::{COMPOSE, CONFIG, STACK, TEST, assert_clean, bare, findings, project};

const OLDER: &str = "services: {db: {image: 'postgres:16'}}\n";
const SAME: &str = "services: {db: {image: 'postgres:17'}}\n";

#[test]
fn a_compose_file_is_found_where_projects_keep_it() {
    let named = |value: &str| (CONFIG, format!("spring.docker.compose.file: {value}\n"));
    let nothing = || ("README.md", String::new());
    for (file, (other, text)) in [
        ("infra/local.yml", named("./infra/local.yml")),
        ("infra/local.yml", named("[infra/local.yml]")),
        ("infra/local.yml", named("${FILE:file:infra/local.yml}")),
        ("src/main/resources/local.yml", named("classpath:local.yml")),
        ("infra/local.yml", (".env", "\u{feff}COMPOSE_FILE=\"infra/local.yml\"\r\n".into())),
        ("infra/local.yml", ("config/application.properties", "spring.docker.compose.file=infra/local.yml".into())),
        ("deploy/local/compose.yaml", nothing()),
        ("docker-compose-dev.yml", nothing()),
        ("src/main/docker/services.yml", nothing()),
    ] {
        let scratch = bare(&[(file, SAME), (other, &text)]);
        let host = scratch.host();
        host.prompt("Go back a version");
        host.edit(file, ":17", ":16");
        host.stop().refuses(TEST).says(file);
        scratch.archhook(&["compose"]).prints(&format!("Checked {file}: 1 error"));
    }
}

#[test]
fn a_file_that_is_for_something_else_is_named_but_not_judged() {
    for file in ["examples/a/compose.yaml", "docker-compose.prod.yml", "src/test/resources/compose.yaml"] {
        let scratch = bare(&[(file, OLDER)]);
        assert_clean(&scratch);
        scratch.archhook(&["compose"]).prints(&format!("Not checked: {file}"));
    }
    assert_clean(&bare(&[("web/package.json", "{}"), ("web/compose.yaml", OLDER)]));
    assert_clean(&project(&[("docker/compose.yaml", OLDER), ("docker/prometheus.yml", "global: [\n")]));
}

#[test]
fn a_module_is_compared_with_its_own_file_before_the_one_above() {
    let test = |image: &str| format!("class T {{ Object db = new GenericContainer<>(\"{image}\"); }}");
    let scratch = project(&[
        ("orders/docker/compose.yaml", OLDER),
        ("orders/src/test/java/T.java", &test("postgres:16")),
        ("cache/compose.yaml", "services: {cache: {image: redis}}\n"),
        ("cache/src/test/java/T.java", &test("postgres:15")),
        ("billing/compose.yaml", "services: {charts: {image: grafana}}\n"),
        ("billing/src/test/java/T.java", &test("postgres:16")),
    ]);
    assert_eq!(findings(&scratch), ["compose-image-tag billing/src/test/java/T.java:1"]);
}

#[test]
fn only_the_applications_own_server_is_compared_with_its_tests() {
    let with = |more: &str| format!("services:\n  db: {{image: 'postgres:16'{more}}}\n");
    let client = "}\n  sonar: {image: sonarqube, environment: {URL: 'jdbc:postgresql://db/sonar'}";
    assert_clean(&bare(&[(COMPOSE, &with(client))]));
    assert_clean(&bare(&[(COMPOSE, &with(", command: psql -h a, depends_on: [a]}\n  a: {image: pgvector/pgvector"))]));
    let both =
        "class T { Object a = new GenericContainer(\"postgres:16\"), b = new GenericContainer(\"postgres:17\"); }";
    assert_clean(&bare(&[(COMPOSE, OLDER), (TEST, both)]));
    let shared = bare(&[(COMPOSE, &with(&format!(", ports: ['5432:5432']{client}")))]);
    assert_eq!(findings(&shared), [format!("compose-image-tag {TEST}:1")]);
}

#[test]
fn the_file_that_the_application_names_comes_before_the_usual_one() {
    let config = (CONFIG, "spring.docker.compose.file: local.yml\n");
    assert_eq!(findings(&project(&[config, ("local.yml", OLDER)])), [format!("compose-image-tag {TEST}:1")]);
    assert_eq!(findings(&project(&[config])), [format!("compose-unchecked {CONFIG}:1")]);
}

#[test]
fn a_file_that_is_laid_over_another_may_complete_it() {
    let scratch = project(&[(COMPOSE, &STACK.replace("DB_URL", "OTHER"))]);
    scratch.write("docker-compose.dev.yml", "services: {app: {environment: {MORE: x}}}\n");
    assert_eq!(findings(&scratch), [format!("compose-unset-address {CONFIG}:3")]);
    scratch.write("docker-compose.dev.yml", "services: {app: {environment: {DB_URL: 'jdbc:postgresql://db/shop'}}}\n");
    assert_clean(&scratch);
}

#[test]
fn a_file_with_a_name_of_its_own_that_cannot_be_read_does_not_block() {
    let scratch = bare(&[("docker/infra.yml", "services:\n  {{name}}: [\n")]);
    scratch.archhook(&["compose", "gate"]).succeeds().prints("compose-unchecked").prints("docker/infra.yml");
}

#[test]
fn docker_is_asked_about_the_file_that_was_found() {
    let scratch = bare(&[("docker/infra.yml", SAME)]);
    assert_clean(&scratch);
    assert_eq!(scratch.read("../docker.log"), "compose -f docker/infra.yml ps -a --format json\n");
}
