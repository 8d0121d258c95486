//! archhook inside the real Claude Code, driven by a scripted model. Linux only.
//!
//! ```sh
//! npm install --prefix ~/.cache/archhook/client @anthropic-ai/claude-code
//! ARCHHOOK_TEST_CLIENT=~/.cache/archhook/client/node_modules/.bin/claude cargo test --test real_client
//! ```
//!
//! Starting the client costs far more than a step does, so give each session many steps.

#![allow(clippy::unwrap_used, reason = "a panic is how a test and its helpers fail")]

#[path = "../projects/mod.rs"]
mod projects;
#[path = "../support/mod.rs"]
mod support;

mod build;
mod doctor;
mod edit_replay;
mod guard;
mod init;
mod install;
mod kit;
mod migration;
mod monorepo;
mod plugin;
mod rig;
mod schema;
mod settings;
mod silent;
mod spring;
mod stated;

// The Edit replay, which is compiled into this suite, takes its line diff from here.
#[path = "../../src/workspace"]
mod workspace {
    #[allow(dead_code, reason = "only the diff is needed")]
    pub mod text;
}
