//! `doctor gate --base`

use crate::support::breakage::healthy;
use crate::support::{INVOICE, POLICY, RULES, SERVICE, Scratch};

const BASELINE: &str = ".claude/boundary-baseline.json";

fn branch() -> Scratch {
    let shop = healthy();
    shop.sh("git checkout -qb work").succeeds();
    shop
}

fn edit(shop: &Scratch, file: &str, old: &str, new: &str) {
    assert!(shop.read(file).contains(old), "{old} in {}", shop.read(file));
    shop.write(file, &shop.read(file).replacen(old, new, 1));
}

fn add_to_policy(shop: &Scratch, keys: &str) {
    edit(shop, POLICY, "{", &format!("{{{keys},"));
}

fn annotations(shop: &Scratch) -> String {
    shop.archhook(&["doctor", "gate", "--base", "main", "--format", "github"]).succeeds().stdout.clone()
}

#[test]
fn each_way_to_enforce_less_is_annotated_and_leaves_the_gate_green() {
    type Row = (&'static str, &'static str, fn(&Scratch));
    let rows: [Row; 10] = [
        (RULES, "com.acme.infra.` is deleted", |shop| edit(shop, RULES, "..domain..|com.acme.infra.\n", "")),
        (RULES, "now only warns", |shop| edit(shop, RULES, "com.acme.infra.", "com.acme.infra. # warn")),
        (RULES, "new exception", |shop| edit(shop, RULES, "infra.\n", "infra.\n..domain..|!com.acme.infra.Repo\n")),
        (INVOICE, "the old importer", |shop| {
            shop.write(INVOICE, &SERVICE.replacen("import", "// archhook:allow the old importer\nimport", 1));
        }),
        (BASELINE, "Invoice.java", |shop| {
            shop.write(INVOICE, SERVICE);
            shop.archhook(&["baseline", "--grow"]).succeeds();
        }),
        (POLICY, "write `**`", |shop| edit(shop, POLICY, "\"docs/**\"", "\"**\"")),
        (POLICY, "tests.enabled", |shop| add_to_policy(shop, r#""tests": {"enabled": false}"#)),
        (POLICY, "no longer gates on Schema", |shop| {
            add_to_policy(shop, r#""doctor": {"gate": {"labels": ["Hook jar"]}}"#);
        }),
        (POLICY, "may now write anywhere", |shop| shop.write(POLICY, "{}")),
        ("app/.claude/forbidden-imports.txt", "rules of its own", |shop| {
            shop.write("app/.claude/forbidden-imports.txt", "..infra..|lombok.\n");
            shop.write("app/com/acme/domain/A.java", "package com.acme.domain;\nclass A {}\n");
        }),
    ];
    for (file, message, weaken) in rows {
        let shop = branch();
        weaken(&shop);
        let found = annotations(&shop);
        let is_it = |line: &str| line.starts_with(&format!("::warning file={file},")) && line.contains(message);
        assert!(found.lines().any(is_it), "{message}:\n{found}");
    }
}

#[test]
fn what_the_base_gained_since_and_what_only_moved_are_not() {
    let shop = healthy();
    shop.write(INVOICE, SERVICE);
    let order = "src/main/java/com/acme/domain/Order.java";
    edit(
        &shop,
        order,
        "import java.util.List;",
        "import java.util.List;\nimport com.acme.infra.Repo; // archhook:allow old",
    );
    shop.sh("archhook baseline --grow && git add -A && git commit -qm old && git branch work").succeeds();
    shop.sh(&format!("echo '..domain..|lombok.' >> {RULES} && git commit -qam more && git checkout -q work"))
        .succeeds();
    shop.sh("cd src/main/java/com/acme/domain && mkdir sale && git mv *.java sale && sed -i 's/acme.domain;/acme.domain.sale;/' sale/*").succeeds();
    shop.sh(&format!("archhook baseline && sed -i 's/$/\\r/' {RULES} {POLICY} && git add -A && git commit -qm move"))
        .succeeds();
    assert!(shop.read(BASELINE).contains("sale/Invoice.java"));
    assert_eq!(annotations(&shop), "");
    shop.archhook(&["doctor", "gate", "--base", "mian"]).exits(1).prints("no commit `mian`");
}

#[test]
fn a_skill_that_is_deleted_needs_no_class() {
    let shop = branch();
    edit(&shop, POLICY, r#"["design"]"#, "[]");
    assert!(shop.archhook(&["doctor", "--base", "main"]).stdout.contains("no longer lists design"));
    shop.sh("git rm -rq .claude/skills/design").succeeds();
    assert_eq!(annotations(&shop), "");
}

#[test]
fn the_policy_of_the_base_can_make_it_red() {
    let shop = healthy();
    add_to_policy(&shop, r#""doctor": {"gate": {"labels": ["Hooks", "Weakened"]}}"#);
    shop.sh("git commit -qam strict && git checkout -qb work && archhook doctor gate --base main").succeeds();
    edit(&shop, POLICY, r#", "Weakened""#, "");
    shop.archhook(&["doctor", "gate", "--base", "main"]).exits(1).prints("The gate fails: Weakened");
}

#[cfg(unix)]
#[test]
fn the_action_finds_the_base_of_a_shallow_merge_and_warns_if_it_cannot() {
    let shop = branch();
    shop.sh(&format!(
        "sed -i /infra/d {RULES} && git commit -qam less && git checkout -qb merged main && git merge -q --no-ff work"
    ))
    .succeeds();
    shop.sh("git clone -q --depth 1 \"file://$PWD\" ../job && git clone -q --depth 1 \"file://$PWD\" ../cut")
        .succeeds();
    let gate = concat!(
        "BASE=stale GITHUB_REF=refs/pull/1/merge GITHUB_SHA=$(git rev-parse HEAD) '",
        env!("CARGO_MANIFEST_DIR"),
        "/dist/action-gate'"
    );
    shop.sh(&format!("cd ../job && {gate}")).succeeds().prints("infra.` is deleted");
    shop.sh(&format!("cd ../cut && git remote remove origin && {gate}")).succeeds().prints("could not fetch");
}

#[test]
fn personal_overrides_are_ignored_in_every_clone_and_red_once_committed() {
    let shop = healthy();
    shop.sh("git clone -q . ../clone && cd ../clone && git check-ignore .claude/archhook.local.json").succeeds();
    shop.write(".claude/archhook.local.json", r#"{"tests": {"enabled": false}}"#);
    shop.archhook(&["doctor", "gate"]).succeeds();
    shop.sh("git add -f .claude && archhook doctor gate").exits(1).prints("git rm --cached");
}
