//! The packages and the pre-commit hooks, with the real Ruby, npm and pre-commit.

#![cfg(target_os = "linux")]

use crate::support::{ARCHHOOK, DIST, INVOICE, SERVICE, Scratch};

/// Has neither the archhook under test nor rustup's Cargo.
const SYSTEM_PATH: &str = "/usr/bin:/bin";

#[test]
fn the_formula_is_ruby_whatever_its_url_holds() {
    let machine = Scratch::empty();
    machine.write("binary", "#!/bin/sh\n");
    machine.release("binary", r#"--out out --url 'https://example.com/a "b" #{c\'"#).succeeds();
    machine.sh("ruby -wc out/archhook.rb").succeeds().prints("Syntax OK").never_prints("warning");
}

#[test]
fn the_windows_package_puts_the_binary_itself_where_npm_would_put_a_shim() {
    let machine = Scratch::empty();
    machine.write("binary", "#!/bin/sh\n");
    machine.release_for("x86_64-pc-windows-msvc", "binary", "--out out").succeeds();
    let install = "npm install --global --offline --prefix prefix ./out/archhook-win32-x64.tgz";
    machine.sh(install).exits(1).prints("EBADPLATFORM");
    machine.sh(&format!("{install} --force && cmp binary prefix/archhook.exe")).succeeds();
    assert!(!machine.path("prefix/bin/archhook").exists());
}

#[test]
fn the_pre_commit_hooks_install_the_release_of_their_tag_once() {
    let shop = Scratch::shop(&[]);
    shop.release(ARCHHOOK, "--out ../hooks/releases/download/v1.2.3").succeeds();
    let publish =
        "git init -q && git add dist .pre-commit-hooks.yaml && git commit -qm hooks && git tag -am tag v1.2.3";
    shop.sh(&format!("cd ../hooks && cp -R '{DIST}' '{DIST}/../.pre-commit-hooks.yaml' . && {publish}")).succeeds();
    let (repo, hooks) = (shop.home.join("hooks"), "[{id: archhook-check}, {id: archhook-schema}]");
    shop.write(
        ".pre-commit-config.yaml",
        &format!("repos: [{{repo: {}, rev: v1.2.3, hooks: {hooks}}}]", repo.display()),
    );
    shop.sh("pre-commit install").succeeds();
    let commit =
        || shop.sh(&format!("PATH={SYSTEM_PATH} && ! command -v archhook && git add -A && git commit -m more"));

    shop.write(INVOICE, SERVICE);
    commit().exits(1).prints("Installed archhook").prints("framework-free");
    shop.sh("rm -r ../hooks/releases").succeeds();
    shop.write(INVOICE, "package com.acme.domain;\nclass Invoice {}\n");
    shop.write(".claude/settings.json", "{,}");
    commit().exits(1).prints("settings.json:1").never_prints("framework-free");
    shop.write(".claude/settings.json", "{}");
    commit().succeeds().prints("Passed");
}
