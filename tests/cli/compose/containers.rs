//! What the application is given in its container.

use super::{COMPOSE, CONFIG, assert_clean, bare, findings};
use crate::support::Scratch;

const LITERAL: &str = "spring.datasource.url: jdbc:postgresql://localhost/shop\n";
const JVM: &str = "FROM eclipse-temurin:21\nCOPY target/shop.jar /shop.jar\n";
const PROFILE: (&str, &str) =
    ("src/main/resources/application-docker.properties", "spring.datasource.url=jdbc:postgresql://db/shop\n");

fn stack(app: &str) -> String {
    format!("services:\n  app: {{{app}}}\n  db: {{image: 'postgres:17'}}\n")
}

fn built(keys: &str, dockerfile: &str, more: &[(&str, &str)]) -> Scratch {
    let (stack, dockerfile) = (stack(&format!("build: ., {keys}")), format!("{JVM}{dockerfile}"));
    bare(&[&[(COMPOSE, &*stack), (CONFIG, LITERAL), ("Dockerfile", &dockerfile)], more].concat())
}

#[test]
fn localhost_is_found_however_it_gets_there() {
    let in_config = [format!("compose-unset-address {CONFIG}:1")];
    assert_eq!(findings(&built("", "", &[PROFILE])), in_config);
    assert_eq!(findings(&built("", "ENV SPRING_DATASOURCE_URL=x\nFROM eclipse-temurin\n", &[])), in_config);
    let given = built("environment: {SPRING_DATASOURCE_URL: 'jdbc:postgresql://me:hunter2@127.0.0.1:5433/a'}", "", &[]);
    assert_eq!(findings(&given), [format!("compose-unset-address {COMPOSE}:2")]);
    given.archhook(&["compose"]).never_prints("hunter2");

    let cache = stack("build: .").replace("postgres", "redis");
    let scratch = built("", "", &[(COMPOSE, &cache), (CONFIG, "spring.data.redis.host: localhost\n")]);
    scratch.archhook(&["compose", "gate"]).exits(2).prints("Set SPRING_DATA_REDIS_HOST");
}

#[test]
fn the_database_may_stand_in_a_second_file() {
    let apps = ("docker/apps.yml", "services: {app: {build: .., depends_on: [db]}}\n");
    let scratch = bare(&[apps, ("docker/infra.yml", "services: {db: {image: 'postgres:17'}}\n"), (CONFIG, LITERAL)]);
    assert_eq!(findings(&scratch), [format!("compose-unset-address {CONFIG}:1")]);
}

#[test]
fn every_way_to_give_another_address_counts() {
    for (keys, dockerfile) in [
        ("environment: ['SPRING_PROFILES_ACTIVE=a,docker']", ""),
        ("environment: {spring.datasource.url: 'jdbc:postgresql://db/shop'}", ""),
        ("environment: {JAVA_TOOL_OPTIONS: -Dspring.profiles.active=docker}", ""),
        ("environment: {SPRING_PROFILES_ACTIVE: '${CHOSEN}'}", ""),
        ("environment: {SPRING_DATASOURCE_HIKARI_JDBCURL: 'jdbc:postgresql://db/shop'}", ""),
        ("command: ['--spring.profiles.active=docker']", "ENTRYPOINT [\"java\", \"-jar\", \"/shop.jar\"]"),
        ("command: ./gradlew bootRun --args=--spring.profiles.active=docker", ""),
        ("command: mvn spring-boot:run -Dspring-boot.run.profiles=docker", ""),
        (
            "environment: {MODE: docker}",
            "CMD [\"java\", \"-Dspring.profiles.active=${MODE}\", \"-jar\", \"/shop.jar\"]",
        ),
        ("", "ARG MODE=docker\r\nENV A=b \\\r\n    SPRING_PROFILES_ACTIVE=$MODE\r\n"),
    ] {
        assert_eq!(findings(&built(keys, dockerfile, &[PROFILE])), [""; 0], "{keys}{dockerfile}");
    }
}

#[test]
fn a_container_that_may_be_given_more_than_the_files_show_is_named_but_not_judged() {
    for (keys, dockerfile, cause) in [
        ("", "ENTRYPOINT [\"./start.sh\"]", "script"),
        ("", "FROM nginx", "script"),
        ("", "ENTRYPOINT [\"/entry\"]\nCMD [\"java\", \"-jar\", \"/shop.jar\"]", "script"),
        ("", "CMD sleep 1 && . /vars && java -jar /shop.jar", "script"),
        ("", "CMD [\"java\", \"@/jvm.args\", \"-jar\", \"/shop.jar\"]", "options from a file"),
        ("", "RUN sed -i s/localhost/db/ application.yml\nFROM openjdk", "while its image is built"),
        ("command: mvn package", "", "may not run the application"),
        ("volumes: ['./local.yml:/app/application.yml']", "", "files of configuration"),
        ("environment: {SPRING_CONFIG_IMPORT: 'configserver:http://config'}", "", "from elsewhere"),
        ("environment: [JAVA_OPTS]", "", "options"),
        ("network_mode: host", "", "localhost"),
    ] {
        built(keys, dockerfile, &[]).archhook(&["compose"]).prints("0 errors").prints("Not checked").prints(cause);
    }
}

#[test]
fn a_dockerfile_elsewhere_must_take_something_of_the_module() {
    let stack = stack("build: {context: ., dockerfile: docker/Dockerfile}");
    for (source, count) in [("docker/wiremock.jar", 0), ("target/shop.jar", 1), ("--from=build /a.jar", 1)] {
        let dockerfile = format!("FROM openjdk\nCOPY {source} /a.jar\nCMD exec java -jar /a.jar");
        let scratch = built("", "", &[(COMPOSE, &stack), ("docker/Dockerfile", &dockerfile)]);
        assert_eq!(findings(&scratch).len(), count, "{source}");
    }
}

#[test]
fn a_profile_may_come_from_a_library_but_not_from_another_application() {
    let (keys, profile) = ("environment: {SPRING_PROFILES_ACTIVE: docker}", format!("lib/{}", PROFILE.0));
    assert_clean(&built(keys, "", &[(&profile, PROFILE.1)]));
    assert_eq!(findings(&built(keys, "", &[(&profile, PROFILE.1), (&format!("lib/{CONFIG}"), "a: b")])).len(), 1);
}

#[test]
fn a_service_is_matched_with_its_own_module() {
    let modules =
        [("orders/src/main/resources/application.yml", LITERAL), ("web/src/main/resources/application.yml", "a: b")];
    for (app, dockerfile, is_orders) in [
        ("build: orders", "", true),
        ("build: web", "", false),
        ("build: .", "FROM openjdk\nCOPY orders/target/*.jar /a.jar", true),
        (
            "build: {context: ., args: [MODULE=web]}",
            "FROM openjdk\nARG MODULE\nCOPY $MODULE/target/*.jar /a.jar",
            false,
        ),
        ("build: .", "FROM openjdk", false),
        ("image: acme/shop-orders, environment: {SPRING_PROFILES_ACTIVE: a}", "", true),
        ("image: acme/shop-orders", "", false),
    ] {
        let scratch = bare(&[&modules[..], &[(COMPOSE, &stack(app)), ("Dockerfile", dockerfile)]].concat());
        let expected = if is_orders { format!("compose-unset-address {}:1", modules[0].0) } else { String::new() };
        assert_eq!(findings(&scratch).concat(), expected, "{app} {dockerfile}");
    }
}

#[test]
fn a_property_of_the_projects_own_blocks_only_with_a_default_and_a_dependency() {
    let with = |keys: &str, config: &str| {
        let stack = format!("{}  pay: {{image: pay, ports: ['8090:80']}}\n", stack(&format!("build: ., {keys}")));
        built("", "", &[(COMPOSE, &stack), (CONFIG, config)])
    };
    let defaulted = "pay.url: ${PAY_URL:http://localhost:8090}\n";
    assert_eq!(findings(&with("depends_on: [pay]", defaulted)), [format!("compose-unset-address {CONFIG}:1")]);
    assert_eq!(findings(&with("", defaulted)), [format!("compose-unsure {CONFIG}:1")]);
    assert_clean(&with("depends_on: [pay]", "pay.url: http://localhost:8090\n"));
    assert_clean(&with("depends_on: [pay]", &defaulted.replace("pay.url", "pay.redirect-url")));
}
