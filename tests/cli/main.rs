//! The binary, as people and Claude Code run it. Needs only git and bash.

#![allow(clippy::unwrap_used, reason = "a panic is how a test and its helpers fail")]

#[path = "../support/mod.rs"]
mod support;

mod audit;
mod baseline;
mod blueprints;
mod build;
mod check;
mod compose;
mod context;
mod cookbook;
mod dist;
mod doctor;
mod export;
mod git_safety;
mod graph;
mod guard;
mod hardening;
mod hook;
mod inference;
mod init;
mod migration;
mod modes;
mod monorepo;
mod new;
mod notice;
mod old_project;
mod schema;
mod selection;
mod settings;
mod shell;
mod spring;
mod stated;
mod stored;
mod sweep;
mod team;
mod turns;
mod ways_out;
mod weakened;
