//! The release, the install script, and how the GitHub action and the pre-commit hooks install.

#![cfg(target_os = "linux")]

use crate::support::{ARCHHOOK, DIST, Scratch};

const STAND_IN: &str = "#!/bin/sh\n[ \"$1\" != --version ] || echo archhook 0.0.1\n";

/// With a release in `out` whose binary is `script`.
pub fn release_of(script: &str) -> Scratch {
    let machine = Scratch::empty();
    machine.write("binary", script);
    machine.release("binary", "--out out").succeeds();
    machine
}

#[test]
fn the_archive_installs_a_binary_that_works_with_completions_and_man_pages() {
    let machine = Scratch::empty();
    machine.release(ARCHHOOK, "--out out").succeeds();
    machine.sh("sh out/install.sh out").succeeds();
    machine.sh("~/.local/bin/archhook init --local --blueprint onion --package shop").succeeds().prints("Proved");
    assert!(machine.read("../.local/share/bash-completion/completions/archhook").contains("boundary-map"));
    assert!(machine.read("../.local/share/man/man1/archhook-init.1").contains("blueprint"));
}

#[test]
fn packing_does_not_depend_on_the_time_or_the_umask() {
    let machine = release_of(STAND_IN);
    let again = format!("touch -d yesterday binary && umask 077 && '{DIST}/release' --binary binary --out again");
    machine.sh(&format!("{again} && cmp out/*.tar.gz again/*.tar.gz && cmp out/*.tgz again/*.tgz")).succeeds();
}

#[test]
fn a_bad_archive_leaves_the_installed_binary_alone() {
    let damaged = release_of(STAND_IN);
    damaged.sh("echo >> out/*.tar.gz").succeeds();
    let unchecked = release_of(STAND_IN);
    unchecked.sh("rm out/*.sha256").succeeds();
    let foreign = release_of("#!/bin/sh\n[ \"$1\" != --version ]\n");
    for (machine, cause) in
        [(damaged, "does not match"), (unchecked, "sha256 cannot be read"), (foreign, "does not run")]
    {
        machine.write("opt/bin/archhook", "old");
        machine.sh("sh out/install.sh --prefix opt out").exits(1).prints(cause);
        assert_eq!(machine.sh("ls -A opt/bin && cat opt/bin/archhook").stdout, "archhook\nold");
    }
}

#[test]
fn the_installer_says_when_another_archhook_comes_first() {
    release_of(STAND_IN).sh("sh out/install.sh out").succeeds().prints("comes first on PATH");
}

#[test]
fn the_action_installs_the_release_of_its_tag() {
    let machine = release_of(STAND_IN);
    let job = "RUNNER_TEMP=$PWD/temp GITHUB_PATH=path GITHUB_SERVER_URL=$PWD ACTION_REPOSITORY=team/archhook ACTION_REF=v0.0.1";
    machine.sh("mkdir -p team/archhook/releases/download && mv out team/archhook/releases/download/v0.0.1").succeeds();
    machine.sh(&format!("{job} '{DIST}/action-install'")).succeeds();
    machine.sh("\"$(cat path)/archhook\" --version").succeeds().prints("archhook 0.0.1");
}

#[test]
fn the_formula_names_each_archive_in_the_folder_with_its_checksum() {
    let machine = release_of(STAND_IN);
    assert!(machine.read("out/archhook.rb").contains("/my%20shop/out/archhook-"));
    machine.write("binary", "#!/bin/sh\n");
    machine.release_for("aarch64-apple-darwin", "binary", "--out out --url https://example.com/v1/").succeeds();
    let (formula, archive) = (machine.read("out/archhook.rb"), "archhook-aarch64-apple-darwin.tar.gz");
    let sum = &machine.sh(&format!("sha256sum out/{archive}")).stdout[..64];
    let words = formula.split_whitespace().collect::<Vec<_>>().join(" ");
    let macos =
        format!(r#"on_macos do on_arm do url "https://example.com/v1/{archive}" sha256 "{sum}" end end on_linux"#);
    assert!(words.contains(&macos) && words.contains(env!("CARGO_PKG_VERSION")), "{formula}");
    assert!(machine.path("out/archhook-darwin-arm64.tgz").exists());
}

#[test]
fn a_pre_commit_hook_takes_the_archhook_on_path_then_a_release_then_cargo() {
    let machine = release_of(STAND_IN);
    machine.sh(&format!("git init -q hooks && cp -R '{DIST}' hooks")).succeeds();
    let hook = "hooks/dist/pre-commit --version";
    machine.sh(hook).succeeds().prints(env!("CARGO_PKG_VERSION"));
    let without_one = |setting: &str| machine.sh(&format!("PATH=~/bin:/usr/bin:/bin {setting} {hook}"));

    machine.write("../bin/cargo", "#!/bin/sh\nexit 101\n");
    without_one("").exits(1).prints("nothing was checked");
    without_one(r#"ARCHHOOK_RELEASE="$PWD/out""#).succeeds().prints("archhook 0.0.1");
    machine.sh("rm -r hooks/target").succeeds();
    machine.write("../bin/cargo", "#!/bin/sh\nmkdir -p \"$6/bin\" && cp ../binary \"$6/bin/archhook\"\n");
    without_one("ARCHHOOK_RELEASE=/no/such/folder").succeeds().prints("archhook 0.0.1");
}
