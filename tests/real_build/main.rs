//! archhook with real Maven, Gradle, Docker Compose, installers and a browser. `.ci/run` installs them.

#![allow(clippy::unwrap_used, reason = "a panic is how a test and its helpers fail")]

#[path = "../projects/mod.rs"]
mod projects;
#[path = "../support/mod.rs"]
mod support;

mod build;
mod compose;
mod dist;
mod graph;
mod kit;
mod new_project;
mod oracle;
mod selection;
mod spring;
mod stated;
