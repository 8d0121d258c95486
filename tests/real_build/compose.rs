//! archhook reads compose files as Docker Compose does: its findings on a set of files must equal those
//! on the single plain file that `docker-compose config` makes of them. No engine is needed.

use crate::support::{Run, Scratch};

/// With these, the findings spell out the tag, the published ports and the variables of the service `db`.
const PROBES: &[(&str, &str)] = &[
    ("src/test/java/T.java", "class T { Object image = DockerImageName.parse(\"postgres:0\"); }"),
    (
        "src/main/resources/application.properties",
        "spring.datasource.url=jdbc:probe://db/probe\nspring.datasource.username=probe\n",
    ),
];

const PLAIN: &str = "services:
  db:
    image: postgres:1
    ports: ['1001:1']
    environment: {ADVERTISED_LISTENERS: 'db:1', POSTGRES_DB: plain, POSTGRES_USER: plain}
";

fn compose_config(scratch: &Scratch) -> Run {
    let program = which::which("docker-compose").expect("this test needs docker-compose 2.24 or later on PATH");
    let mut command = scratch.command(program.to_str().unwrap());
    command.env("DOCKER_HOST", format!("unix://{}/no-engine.sock", scratch.home.display()));
    Scratch::run(command.args(["--project-name", "shop", "config"]), "")
}

fn project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(&[PROBES, files].concat());
    scratch.write("../bin/docker", "#!/bin/sh\n");
    scratch
}

/// Without the places, which differ between the two forms.
fn messages(scratch: &Scratch) -> Vec<String> {
    let report = scratch.archhook(&["compose", "--format", "json"]).succeeds().json();
    let findings = report["findings"].as_array().unwrap().iter();
    let mut all: Vec<_> =
        findings.map(|finding| finding["message"].as_str().unwrap().split(" (").next().unwrap().to_owned()).collect();
    all.sort();
    all
}

#[track_caller]
fn assert_read_alike(files: &[(&str, &str)]) {
    let scratch = project(files);
    let config = compose_config(&scratch);
    let expected = messages(&project(&[("compose.yaml", &config.succeeds().stdout)]));
    for part in ["runs postgres:", "publishes", "POSTGRES_DB", "POSTGRES_USER"] {
        assert!(expected.iter().any(|message| message.contains(part)), "nothing shows {part:?}: {expected:#?}");
    }
    assert_eq!(messages(&scratch), expected, "{files:#?}");
}

#[test]
fn every_form_of_a_port() {
    let ports = "
      - 3000
      - 1001:1
      - 22:22
      - '8000-8002:9000-9002'
      - 127.0.0.1:5433:5432
      - '[::1]:6001:6001'
      - 127.0.0.1::7000
      - 6060:6060/udp
      - {target: 80, published: 8080}
      - target: 81
        published: '8181'
        host_ip: 127.0.0.1
      - target: 82
      - ${PORT:-4000}:4000";
    assert_read_alike(&[("compose.yaml", &PLAIN.replace(" ['1001:1']", ports))]);
}

#[test]
fn anchors_merge_keys_and_scalars() {
    let text = "\u{feff}x-a: &a {POSTGRES_DB: first, POSTGRES_USER: first}\r
x-b: &b {POSTGRES_DB: second, ADVERTISED_LISTENERS: 'db:1'}\r
x-db: &db\r
     image: postgres:2 # pinned\r
     ports: [1002:1]\r
services:\r
     db:\r
          <<: *db\r
          environment:\r
               <<: [*a, *b]\r
               POSTGRES_USER: >-\r
                    folded\r
                    text\r
";
    assert_read_alike(&[("docker-compose.yml", text)]);
    for scalar in ["yes", "true", "1.50", "0x10", "'007'", "2024_01"] {
        assert_read_alike(&[("compose.yaml", &PLAIN.replace("DB: plain", &format!("DB: {scalar}")))]);
    }
}

#[test]
fn override_files_and_their_tags() {
    for service in [
        "{image: 'postgres:3', ports: ['1003:1'], environment: [POSTGRES_DB=over]}",
        "{ports: !override ['1004:1']}",
        "{environment: {POSTGRES_PASSWORD: !reset null}}",
    ] {
        let base = PLAIN.replace("USER: plain", "USER: plain, POSTGRES_PASSWORD: x");
        let over = format!("services:\n  db: {service}\n");
        assert_read_alike(&[("compose.yaml", &base), ("compose.override.yaml", &over)]);
    }
}

#[test]
fn the_choice_of_files() {
    let tagged = |tag: &str| PLAIN.replace("postgres:1", &format!("postgres:1-{tag}"));
    let names = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
    let overrides = names.map(|name| name.replace(".y", ".override.y"));
    for skipped in 0..names.len() {
        let texts: Vec<_> = names[skipped..].iter().map(|name| (*name, tagged(name))).collect();
        assert_read_alike(&texts.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>());
        let texts: Vec<_> = overrides[skipped..].iter().map(|name| (name.as_str(), tagged(name))).collect();
        let files = texts.iter().map(|(name, text)| (*name, text.as_str())).chain([("compose.yaml", PLAIN)]);
        assert_read_alike(&files.collect::<Vec<_>>());
    }
    let list = (".env", "COMPOSE_FILE=compose.yaml:docker/dev.yml\n");
    assert_read_alike(&[("compose.yaml", PLAIN), ("docker/dev.yml", &tagged("dev")), list]);
}

#[test]
fn files_away_from_the_root_and_the_env_files_that_they_see() {
    let text = PLAIN.replace("postgres:1", "postgres:1-${A:-none}-${B:-none}");
    let files = [
        ("ops/base.yml", &*text),
        ("ops/.env", "A=near\nB=near\n"),
        ("ops/more.yml", "services: {db: {ports: ['1002:1']}}\n"),
    ];
    for list in
        ["COMPOSE_FILE=ops/base.yml:ops/more.yml", "COMPOSE_PATH_SEPARATOR=,\nCOMPOSE_FILE=ops/base.yml,ops/more.yml"]
    {
        assert_read_alike(&[&files[..], &[(".env", &format!("A=root\n{list}\n"))]].concat());
    }
}

#[test]
fn the_choice_of_profiles() {
    let other = PLAIN
        .replace("services:\n  db:", "  other:")
        .replace("plain", "other")
        .replace("ADVERTISED_LISTENERS: 'db:1', ", "");
    for (profiles, active) in [("[a]", "a,b"), ("['', a]", "")] {
        let text = format!(
            "services:\n{other}    profiles: [c]\n    hostname: db\n{}    profiles: {profiles}\n",
            &PLAIN[10..]
        );
        let scratch = project(&[("compose.yaml", &text), (".env", &format!("COMPOSE_PROFILES={active}\n"))]);
        compose_config(&scratch).succeeds().prints("POSTGRES_DB: plain").never_prints("other");
        let about_database: Vec<_> = messages(&scratch).into_iter().filter(|it| it.contains("POSTGRES_DB")).collect();
        assert!(matches!(&about_database[..], [one] if one.contains("service db")), "{about_database:?}");
    }
}

#[test]
fn variables_and_env_files() {
    let text = "services:
  db:
    image: postgres:${TAG:-${OTHER}}
    ports: ['${BINDING}']
    env_file: [a.env, {path: config/b.env}]
    environment:
      - ADVERTISED_LISTENERS=db:1
      - POSTGRES_DB=${EMPTY:-a}${EMPTY-b}${OTHER:+c}$QUOTED${SINGLE}
";
    let dot_env =
        "# Local\r\nexport OTHER = 5 # five\r\nEMPTY=\r\nBINDING: 1005:1\r\nQUOTED=\"x $OTHER\"\r\nSINGLE='#y'\r\n";
    let env_files =
        [("a.env", "POSTGRES_USER=a\nPOSTGRES_DB=a\nA=1\n"), ("config/b.env", "POSTGRES_USER=b${OTHER}$A\n")];
    assert_read_alike(&[&[("compose.yaml", text), (".env", dot_env)], &env_files[..]].concat());
}

#[test]
fn include_and_extends() {
    let included = PLAIN.replace("postgres:1", "postgres:${TAG}").replace("1001", "${PORT}");
    assert_read_alike(&[
        ("compose.yaml", "include: [infra/db.yml]\n"),
        (".env", "TAG=1-outer\n"),
        ("infra/db.yml", &included),
        ("infra/.env", "TAG=1-inner\nPORT=1006\n"),
    ]);
    let base = PLAIN.replace(", POSTGRES_USER: plain}", "}\n    env_file: user.env");
    assert_read_alike(&[
        ("compose.yaml", "services:\n  db:\n    extends: {file: infra/base.yml, service: db}\n    ports: ['1007:1']\n"),
        ("infra/base.yml", &base),
        ("infra/user.env", "POSTGRES_USER=extended\n"),
    ]);
}

#[test]
fn a_file_is_called_unreadable_only_if_compose_refuses_it() {
    for (text, is_refused) in [
        ("services:\n  db: {image: a, image: b}\n", true),
        ("services:\n\tdb: {image: a}\n", true),
        ("services:\n  db: *missing\n", true),
        ("services:\n  db: {extends: missing}\n", true),
        ("include: [missing.yml]\n", true),
        ("- db\n", true),
        ("services: {}\n", false),
        ("services:\n  db: {image: a}\n---\nservices:\n  db: {image: b}\n", false),
        ("services:\n  db: {image: a}\n---\n", true),
        ("services:\n  db:\n    image: a\n    command: [\n      'x'\n    ]\n", false),
        ("services:\n  db:\n    image: a\n    command: [\n    'x',\n  'y'\n]\n", false),
        ("services:\n  db:\n    image: a\n    command: \"x\n    y\"\n", false),
        ("services:\n  db:\n    image:\ta\n", false),
        ("x-a: &a {image: a}\nx-a2: &a {image: b}\nservices:\n  db: *a\n", false),
    ] {
        let scratch = project(&[("compose.yaml", text)]);
        let config = compose_config(&scratch);
        assert_eq!(config.code != Some(0), is_refused, "{text}{config:?}");
        let gate = scratch.archhook(&["compose", "gate"]);
        assert!(is_refused || gate.code == Some(0), "{text}{gate:?}");
    }
}
