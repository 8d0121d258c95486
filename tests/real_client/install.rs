//! From the packed npm package to a refusal, on a machine without Rust.

use std::path::PathBuf;

use crate::rig::Session;
use crate::rig::script::write;
use crate::support::{ARCHHOOK, INVOICE, SERVICE, Scratch};

#[test]
fn the_npm_package_needs_no_rust_and_leaves_no_node_between_the_client_and_the_hook() {
    let project = Scratch::shop(&[]);
    project.release(ARCHHOOK, "--out ../release").succeeds();
    let (tools, bin) = (project.home.join("tools"), project.home.join("prefix/bin"));
    std::fs::create_dir(&tools).unwrap();
    for tool in ["git", "node", "npm"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
    }
    let only_tools = format!("PATH='{}:{}'", bin.display(), tools.display());
    let install = "npm install --global --prefix ../prefix --offline --ignore-scripts ./archhook-*.tgz";
    project.sh(&format!("{only_tools} && cd ../release && {install}")).succeeds();

    let content = |file: PathBuf| std::fs::read(file).unwrap();
    assert!(content(bin.join("archhook")) == content(ARCHHOOK.into()), "the command on PATH is not the binary");
    std::fs::remove_file(tools.join("node")).unwrap();
    project.sh(&format!("{only_tools} && archhook init")).succeeds().prints("Proved").never_prints("not on PATH");

    let session = Session::new(&project.root).only_path(&[&bin, &tools]);
    let outcome = session.turn("Add invoices", [write(INVOICE, SERVICE)]).run();
    assert!(outcome.calls[0].refused().contains("framework-free"));
    assert!(!project.path(INVOICE).exists());
    assert!(outcome.system_messages.iter().all(|message| !message.contains("not on PATH")), "{outcome:?}");
}
