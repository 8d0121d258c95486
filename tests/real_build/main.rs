//! archhook with real Maven, Gradle and Docker Compose. `.ci/run` installs them.

#![allow(clippy::unwrap_used, reason = "a panic is how a test and its helpers fail")]

#[path = "../projects/mod.rs"]
mod projects;
#[path = "../support/mod.rs"]
mod support;

mod build;
mod compose;
mod kit;
mod oracle;
mod selection;
mod stated;
