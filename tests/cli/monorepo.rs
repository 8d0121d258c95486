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

#[test]
fn export_and_init_in_a_service_keep_the_rules_that_it_shares() {
    let repo = Scratch::with(&[(RULES, "shop.domain..|org.springframework.\n")]);
    add_service(&repo, "backend", "shop");
    repo.sh("archhook init && archhook init backend && cd backend && archhook export .").succeeds().prints("shares");
    assert!(!repo.path(&format!("backend/{POLICY}")).exists() && repo.path(".claude/skills").exists());
    assert_guarded(&repo, "backend", "shop");

    repo.write("backend/.claude/archhook.local.json", r#"{"tests": {"enabled": false}}"#);
    for command in ["doctor", "schema"] {
        repo.sh(&format!("archhook {command} </dev/null")).succeeds().prints("ignores this file");
    }
}

#[test]
fn export_at_the_top_describes_the_rules_of_each_service() {
    let repo = two_services();
    repo.archhook(&["export", "."]).succeeds();
    let page = repo.read(".claude/rules/architecture.md");
    assert!(page.contains("In backend/: shop.") && page.contains("In services/mail/: post."), "{page}");
    repo.archhook(&["export", "."]).succeeds().prints("is up to date");
}

#[test]
fn an_unlisted_service_is_examined_and_gates_if_it_was_listed_under_another_name() {
    let repo = two_services();
    repo.archhook(INIT).succeeds();
    add_service(&repo, "bank", "pay");
    repo.archhook(&[INIT, &["bank"]].concat()).succeeds();
    repo.write("bank/src/main/java/pay/domain/Bad.java", "package pay.domain;\nimport org.springframework.A;\n");
    repo.archhook(&["doctor", "gate"]).succeeds().prints("does not list bank").prints("Bad.java");
    repo.sh("archhook init && mv bank till && archhook doctor gate")
        .exits(1)
        .prints("till/src/main/java/pay/domain/Bad");
}

#[test]
fn a_later_service_gets_its_own_rules_only_where_those_at_the_top_ban_nothing() {
    for (more, is_apart) in [
        ("**/src/main/**/*Controller.*|shop..*Repository", true),
        ("backend/src|lombok.", true),
        ("..api..|lombok.", false),
        ("**/src/main/**/*Controller.*|org.springframework..*Template", false),
    ] {
        let repo = Scratch::with(&[(RULES, &format!("shop.domain..|org.springframework.\n{more}\n"))]);
        add_service(&repo, "backend", "shop");
        repo.archhook(&["init"]).succeeds();
        add_service(&repo, "mail", "post");
        repo.archhook(&["init"]).succeeds().never_prints("ban nothing");
        assert_eq!(repo.path(&format!("mail/{RULES}")).exists(), is_apart, "{more}");
    }
    let repo = two_services();
    repo.write(RULES, "shop.domain..|org.springframework.\n");
    repo.write(POLICY, r#"{"services": ["backend", "services/mail"]}"#);
    for command in [&["init"][..], &["doctor", "gate"]] {
        repo.archhook(command).succeeds().prints("ban nothing in services/mail").never_prints("nothing in backend");
    }
}

#[test]
fn builds_are_found_at_any_depth_and_beside_one_at_the_top_but_not_among_samples() {
    for has_top_build in [false, true] {
        let repo = Scratch::with(&[]);
        if has_top_build {
            add_service(&repo, ".", "top");
        }
        for (folder, package) in [("src/orders", "shop"), ("apps/jvm/mail", "post"), ("tests/data/sample", "top")] {
            add_service(&repo, folder, package);
        }
        repo.sh(&format!("archhook {} && archhook doctor gate", INIT.join(" "))).succeeds().never_prints("sample:");
        assert_guarded(&repo, "src/orders", "shop");
        assert_guarded(&repo, "apps/jvm/mail", "post");
        assert_eq!(repo.path(RULES).exists(), has_top_build);
    }
}

#[test]
fn an_application_is_known_by_its_annotations_and_not_its_name() {
    let modules = "<modules><module>a</module><module>b</module><module>lib</module></modules>";
    let repo = Scratch::with(&[("pom.xml", &format!("<project><artifactId>all</artifactId>{modules}</project>"))]);
    for (folder, class) in [
        ("a", "@SpringBootConfiguration @EnableAutoConfiguration class Server {}"),
        ("b", "@EnableAutoConfiguration class Server { void main() { SpringApplication.run(); } }"),
        ("lib", "@EnableAutoConfiguration class Server {}"),
    ] {
        repo.write(&format!("{folder}/pom.xml"), &format!("<project><artifactId>{folder}</artifactId></project>"));
        repo.write(&format!("{folder}/src/main/java/{folder}/Server.java"), &format!("package {folder};\n{class}\n"));
    }
    repo.archhook(&["init"]).succeeds().prints("or in a, b.");
}

#[cfg(unix)]
#[test]
fn a_deep_service_that_shares_the_rules_is_built() {
    let repo = Scratch::with(&[]);
    add_service(&repo, "src/jvm/orders", "shop");
    repo.sh("archhook init && git add -A && git commit -qm hooks").succeeds();
    let host = repo.host();
    host.prompt("Go");
    host.write("src/jvm/orders/src/main/java/shop/domain/Item.java", "package shop.domain;\nclass Item { int a; }\n");
    host.stop().passes();
    assert!(repo.read("../builds").starts_with("orders "));
}

#[test]
fn the_person_hears_of_work_beside_the_service_where_the_session_started() {
    let repo = two_services();
    repo.sh("archhook init && git add -A && git commit -qm hooks").succeeds();
    let (host, sources) = (from(&repo, "backend"), "services/mail/src/main/java/post");
    repo.write(&format!("{sources}/Old.java"), "package post;\n");
    host.prompt("Go");
    host.script(|| {
        repo.write(&format!("{sources}/Done.java"), "package post;\n");
        repo.sh(&format!("git add {sources}/Done.java && git commit -qm done && rm {sources}/domain/Item.java"))
            .succeeds();
    });
    host.write(&format!("{sources}/New.java"), "package post;\n").passes();
    let told = host.stop();
    told.passes().tells_person("did not sweep or test").tells_person("New.java").tells_person("Done.java");
    assert!(!told.tells_person("Item.java").to_person.contains("Old.java"));
    host.prompt("Thanks");
    host.stop().is_silent();
}

#[test]
fn a_secret_is_one_from_every_start() {
    for (policy, glob) in [(POLICY.to_owned(), "backend/.env"), (format!("backend/{POLICY}"), ".env")] {
        let repo = two_services();
        repo.archhook(&["init"]).succeeds();
        let mut written: serde_json::Value = serde_json::from_str(&repo.read(&policy)).unwrap();
        written["guard"] = json!({"secret_paths": [glob]});
        repo.write(&policy, &written.to_string());
        repo.write("backend/.env", "A=1\n");
        for start in [".", "backend", "services/mail"] {
            let (host, file) = (from(&repo, start), repo.path("backend/.env"));
            host.propose_bash(&format!("cat '{}'", file.display())).refuses("is a secret");
            host.propose("Read", &json!({"file_path": file})).refuses("is a secret");
        }
    }
}
