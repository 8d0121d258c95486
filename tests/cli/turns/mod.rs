//! What a turn is held for, and what it is not, when git, other people and odd files are about.

mod faults;
mod git;
mod histories;
mod owed;
mod people;
mod places;
mod restore;

use crate::support::{POLICY, Scratch};

pub const ORDER: &str = "src/main/java/com/acme/domain/Order.java";
const COMPOSE: &str = "docker-compose.yml";
const RED_TEST: &str = "OrderTest.total";

/// Its tests fail while a source holds RED.
const MAVEN: &str = r#"#!/bin/sh
echo "$*" >> "$HOME/builds"
mkdir -p target && echo x > target/Order.class
if grep -Rqs --exclude-dir=.git --include='*.java' RED .; then echo '[ERROR] OrderTest.total failed'; exit 1; fi
"#;

const CLASSES: &str = r#"{"guard": {"secret_paths": ["token.txt"]},
    "skill_classes": {"classes": {
        "design": {"skills": ["design"], "write_allow": ["docs/**"]},
        "build": {"skills": ["implement"], "write_allow": ["src/**"]},
        "ops": {"skills": ["dockerize"], "write_allow": ["docker-compose.yml"]}}},
    "agent_classes": {"classes": {"code": {"agents": ["coder"], "executor": true, "write_allow": ["src/**"]}}}}"#;

/// A shop with a build. On its `PATH`, `append LINE FILE...` and `spring FILE...` write where no parser can see.
pub fn shop(files: &[(&str, &str)]) -> Scratch {
    let own = [("mvnw", MAVEN), ("pom.xml", "<project><artifactId>shop</artifactId></project>\n"), (POLICY, CLASSES)];
    let shop = Scratch::shop(&[&own, files].concat());
    let script = |name, body| shop.write(&format!("../bin/{name}"), &format!("#!/bin/sh\n{body}\n"));
    script("append", r#"line=$1; shift; for file; do echo "$line" >> "$file"; done"#);
    script("spring", r#"sed -i '1a import org.springframework.stereotype.Service;' "$@""#);
    script("quietly", r#"sh "$HOME/script""#);
    shop
}

/// A command that runs `script`, and names none of its files.
fn quietly(shop: &Scratch, script: &str) -> &'static str {
    shop.write("../script", script);
    "quietly"
}

/// Commits what `script` changes to the branch `theirs`, and leaves this tree alone.
fn teammate(shop: &Scratch, script: &str) {
    let enter = "{ test -d ../theirs || git worktree add -qb theirs ../theirs; } && cd ../theirs";
    shop.sh(&format!("{enter} && {script} && git add -A && git commit -qm theirs")).succeeds();
}

pub fn built(shop: &Scratch) -> bool {
    shop.path("../builds").exists()
}
