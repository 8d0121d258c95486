//! The application on the host, against its database.

use super::{COMPOSE, CONFIG, assert_clean, bare, findings};
use crate::support::Scratch;

const DATABASE: &str = "services:
  db:
    image: postgres:17
    ports: ['5432:5432']
    environment: {POSTGRES_DB: shop, POSTGRES_USER: shop, POSTGRES_PASSWORD: hunter2}
";
const ORDERS: &str =
    "spring.datasource: {url: 'jdbc:postgresql://localhost/orders', username: shop, password: hunter2}\n";

fn with(stack: &str, more: &[(&str, &str)]) -> Scratch {
    bare(&[&[(COMPOSE, stack), (CONFIG, ORDERS)], more].concat())
}

#[track_caller]
fn assert_disagrees(scratch: &Scratch) {
    assert_eq!(findings(scratch), [format!("compose-datasource {CONFIG}:1")]);
}

#[test]
fn an_init_script_counts_for_what_it_may_create() {
    let stack = format!("{DATABASE}    volumes: ['./init:/docker-entrypoint-initdb.d:ro']\n");
    assert_clean(&with(&stack, &[("init/01.sql", "CREATE DATABASE \"ORDERS\";")]));
    assert_disagrees(&with(&stack, &[("init/01.sql", "CREATE DATABASE old_orders;")]));
    assert_disagrees(&with(&stack, &[("init/01.sql", "-- orders\nCREATE TABLE orders (id int);")]));
    assert_clean(&with(&stack.replace("DB: shop", "DB: shop, NAMES: 'a,orders'"), &[("init/01.sh", "make $NAMES")]));
    assert_clean(&with(&format!("{DATABASE}  job: {{image: a, depends_on: [db], command: createdb orders}}\n"), &[]));
}

#[test]
fn the_mysql_driver_may_create_its_database() {
    let stack =
        DATABASE.replace("postgres", "mysql").replace("POSTGRES_DB", "MYSQL_DATABASE").replace("POSTGRES", "MYSQL");
    let config = ORDERS.replace("postgresql://localhost", "mysql://localhost:5432");
    assert_disagrees(&with(&stack, &[(CONFIG, &config)]));
    assert_clean(&with(&stack, &[(CONFIG, &config.replace("orders", "orders?createDatabaseIfNotExist=true"))]));
}

#[test]
fn boots_own_support_supplies_the_connection_where_it_is_on() {
    let pom = |scope: &str| {
        let dependency = format!("<artifactId>spring-boot-docker-compose</artifactId><scope>{scope}</scope>");
        format!("<project><dependencies><dependency>{dependency}</dependency></dependencies></project>")
    };
    let runtime = ("pom.xml", &*pom("runtime"));
    assert_clean(&with(DATABASE, &[runtime]));
    assert_clean(&with(&DATABASE.replace("5432:5432", "5433:5432"), &[runtime]));
    assert_clean(&with(
        DATABASE,
        &[("build.gradle.kts", "dependencies { developmentOnly(libs.spring.boot.docker.compose) }")],
    ));
    let catalog = ("gradle/libs.versions.toml", "[libraries]\ndev-stack = { module = 'a:spring-boot-docker-compose' }");
    assert_clean(&with(DATABASE, &[catalog, ("build.gradle", "dependencies { developmentOnly libs.dev.stack }")]));

    assert_disagrees(&with(DATABASE, &[catalog, ("build.gradle", "dependencies { implementation libs.web }")]));
    assert_disagrees(&with(DATABASE, &[("build.gradle", "// developmentOnly 'a:spring-boot-docker-compose'")]));
    assert_disagrees(&with(DATABASE, &[("pom.xml", &pom("test"))]));
    assert_disagrees(&with(DATABASE, &[runtime, (CONFIG, &format!("{ORDERS}spring.docker.compose.enabled: false"))]));
    assert_disagrees(&with(&format!("{DATABASE}    labels: [org.springframework.boot.ignore=true]\n"), &[runtime]));
}

#[test]
fn of_two_databases_on_one_port_the_active_one_is_compared() {
    let orders = DATABASE.replace("services:\n  db", "  orders").replace("DB: shop", "DB: orders");
    let stack = format!("{DATABASE}    profiles: [shop]\n{orders}    profiles: [orders]\n");
    let chosen = |name: &str| format!("{ORDERS}spring.docker.compose.profiles.active: {name}");
    assert_clean(&with(&stack, &[]));
    assert_clean(&with(&stack, &[(CONFIG, &chosen("orders"))]));
    assert_disagrees(&with(&stack, &[(CONFIG, &chosen("shop"))]));
    assert_disagrees(&with(&stack, &[(".env", "COMPOSE_PROFILES=shop\n")]));
}

#[test]
fn each_profile_of_a_developer_is_compared() {
    let right = ORDERS.replace("orders", "shop");
    let profile = |name: &str| format!("src/main/resources/application-{name}.yml");
    assert_clean(&with(DATABASE, &[(&profile("local"), &right)]));
    assert_clean(&with(DATABASE, &[(CONFIG, &right), (&profile("prod"), ORDERS)]));
    let scratch = with(DATABASE, &[(CONFIG, "a: b"), (&profile("a"), ORDERS), (&profile("b"), &right)]);
    assert_eq!(findings(&scratch), [format!("compose-datasource {}:1", profile("a"))]);
}

#[test]
fn the_credentials_of_the_pool_and_the_folder_config_count() {
    let right = ORDERS.replace("orders", "shop");
    assert_clean(&with(DATABASE, &[(CONFIG, &right.replace("password", "hikari.password"))]));
    assert_clean(&with(DATABASE, &[("config/application.yml", &right)]));
}

#[test]
fn another_password_is_told_but_not_shown() {
    let scratch = with(DATABASE, &[(CONFIG, &ORDERS.replace("orders", "shop").replace("hunter2", "hunter3"))]);
    scratch.archhook(&["compose", "gate"]).succeeds().prints("has another").never_prints("hunter");
}

#[test]
fn a_database_on_another_port_is_doubted_unless_it_belongs_to_another_service() {
    let moved = DATABASE.replace("5432:5432", "5433:5432");
    assert_eq!(findings(&with(&moved, &[])), [format!("compose-unsure {CONFIG}:1")]);
    assert_clean(&with(&format!("{moved}  login: {{image: a, environment: {{DB_ADDR: db}}}}\n"), &[]));
}
