//! Services below the top of a repository.

use serde_json::json;

use crate::support::{Host, POLICY, RULES, SETTINGS, Scratch};

const WRAPPER: &str = "#!/bin/sh\necho \"$(basename \"$PWD\") $*\" >> \"$HOME/builds\"\n";
const INIT: &[&str] = &["init", "--blueprint", "hexagonal-single-module"];

fn add_service(repo: &Scratch, folder: &str, package: &str) {
    let sources = format!("{folder}/src/main/java/{package}");
    repo.write(&format!("{folder}/pom.xml"), &format!("<project><artifactId>{package}</artifactId></project>"));
    repo.write(&format!("{folder}/mvnw"), WRAPPER);
    repo.write(&format!("{sources}/App.java"), &format!("package {package};\n@SpringBootApplication class App {{}}\n"));
    repo.write(&format!("{sources}/domain/Item.java"), &format!("package {package}.domain;\nclass Item {{}}\n"));
}

fn two_services() -> Scratch {
    let repo = Scratch::with(&[("web/package.json", "{}")]);
    add_service(&repo, "backend", "shop");
    add_service(&repo, "services/mail", "post");
    repo
}

fn from<'a>(repo: &'a Scratch, start: &str) -> Host<'a> {
    repo.host()
        .session(&start.replace('/', "-"))
        .in_folder(start)
        .env("CLAUDE_PROJECT_DIR", &repo.path(start).to_string_lossy())
}

fn assert_guarded(repo: &Scratch, folder: &str, package: &str) {
    let content = format!("package {package}.domain;\nimport org.springframework.A;\nclass New {{}}\n");
    let write = json!({"file_path": repo.path(&format!("{folder}/src/main/java/{package}/domain/New.java")), "content": content});
    for start in [".", folder] {
        assert!(repo.read(&format!("{start}/{SETTINGS}")).contains("archhook"));
        from(repo, start).start().says(&format!("{package}.domain.."));
        from(repo, start).propose("Write", &write).refuses("org.springframework.A");
    }
}

#[test]
fn each_build_gets_rules_of_its_own_and_is_guarded_from_either_start() {
    let repo = two_services();
    Scratch::run(repo.command("git").arg("apply"), &repo.archhook(&[INIT, &["--dry-run"]].concat()).stdout).succeeds();
    repo.archhook(INIT).succeeds().prints("Nothing to change").prints("Proved").prints("backend, services/mail");
    assert!(!repo.path(RULES).exists() && !repo.read(&format!("backend/{RULES}")).contains("post"));
    assert_guarded(&repo, "backend", "shop");
    assert_guarded(&repo, "services/mail", "post");
    repo.archhook(&["log"]).prints("services/mail/src/main/java/post/domain/New.java:2");
    repo.archhook(&["rules"]).prints(&format!("services/mail/{RULES}"));
    repo.archhook(&["doctor", "gate"])
        .succeeds()
        .prints("backend: refused a forbidden import")
        .prints("services/mail: refused");

    repo.write(&format!("backend/{SETTINGS}"), "{}");
    repo.archhook(&["doctor", "gate"]).exits(1).prints(&format!("backend/{SETTINGS}"));
    repo.archhook(&["uninstall"]).succeeds();
    assert!(!repo.path(&format!("services/mail/{SETTINGS}")).exists());
}

#[cfg(unix)]
#[test]
fn from_the_top_a_service_is_built_by_its_own_policy() {
    let repo = two_services();
    repo.archhook(INIT).succeeds();
    repo.write(&format!("backend/{POLICY}"), r#"{"tests": {"stop_maven_args": ["verify", "-Pquick"]}}"#);
    repo.sh("git add -A && git commit -qm hooks").succeeds();
    let host = repo.host();
    host.prompt("Go");
    host.write("backend/src/main/java/shop/domain/Item.java", "package shop.domain;\nclass Item { int a; }\n").passes();
    host.stop().passes();
    let builds = repo.read("../builds");
    assert!(builds.starts_with("backend ") && builds.contains("-Pquick") && !builds.contains("mail"), "{builds}");
}

#[test]
fn rules_at_the_top_stay_in_force_and_a_new_service_is_a_warning_until_init() {
    let repo = Scratch::with(&[(RULES, "shop.domain..|org.springframework.\npost.domain..|org.springframework.\n")]);
    add_service(&repo, "backend", "shop");
    repo.archhook(&["init"]).succeeds();
    add_service(&repo, "mail", "post");
    repo.archhook(&["doctor", "gate"]).succeeds().prints("no hook when it starts in mail");
    repo.sh("cd backend && archhook init && archhook doctor gate").succeeds().never_prints("no hook");
    assert!(!repo.path(&format!("backend/{RULES}")).exists() && !repo.path(&format!("mail/{RULES}")).exists());
    assert_guarded(&repo, "mail", "post");

    let (host, settings) = (from(&repo, "backend"), format!("backend/{SETTINGS}"));
    host.start();
    host.propose("Write", &json!({"file_path": repo.path(&settings), "content": "{}"})).asks("only a person");
    repo.write(&settings, "{}");
    host.send("ConfigChange", &json!({"file_path": repo.path(&settings)})).refuses("archhook pause");
    repo.archhook(&["doctor", "gate"]).exits(1).prints(&settings);
}

#[test]
fn the_applications_of_one_build_share_its_rules() {
    let repo = two_services();
    let modules = "<modules><module>backend</module><module>services/mail</module></modules>";
    repo.write("pom.xml", &format!("<project><artifactId>all</artifactId>{modules}</project>"));
    repo.archhook(&[INIT, &["--package", "shop"]].concat()).succeeds();
    assert!(repo.path(RULES).exists() && !repo.path(&format!("backend/{RULES}")).exists());
    assert_guarded(&repo, "backend", "shop");
}
