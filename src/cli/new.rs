//! `new`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, export, output};
use crate::build::Tool;
use crate::tools::kit::scaffold::{self, Answers};
use crate::workspace::Root;

/// Start a Spring Boot project from a blueprint: its build, CI workflow and Dockerfile, and all that `export` writes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  archhook new shop --blueprint hexagonal-single-module --package com.acme.shop")]
pub struct Args {
    /// The project's folder, which may have no build and no source yet
    dest: PathBuf,
    /// A built-in blueprint, or one under .claude/blueprints of the current project or of DEST
    #[arg(long, value_name = "ID")]
    blueprint: String,
    /// The base package, which is the build's group too
    #[arg(long, value_name = "PKG")]
    package: String,
    /// The name of the application and its artifact [default: the package's last part]
    #[arg(long)]
    name: Option<String>,
    /// Build with Gradle instead of Maven
    #[arg(long)]
    gradle: bool,
    /// The Java release [default: the newest with long-term support that the installed JDK can build]
    #[arg(long, value_name = "N")]
    java: Option<u32>,
    /// The version of Spring Boot [default: the one that this archhook was tested with]
    #[arg(long, value_name = "VERSION")]
    spring_boot: Option<String>,
    /// The folder of the archhook release that CI installs [default: the repository's variable ARCHHOOK_RELEASE]
    #[arg(long, value_name = "URL")]
    release: Option<String>,
    /// List the files and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = Root::at(&std::path::absolute(&args.dest)?);
    let answers = Answers {
        blueprint: &args.blueprint,
        package: &args.package,
        name: args.name.as_deref(),
        tool: if args.gradle { Tool::Gradle } else { Tool::Maven },
        java: args.java,
        spring_boot: args.spring_boot.as_deref(),
        release: args.release.as_deref(),
    };
    let source = export::blueprint_source(&root, Some(&args.blueprint))?;
    let prepared = scaffold::prepare(&root, &source, &answers, &output::progress);
    export::finish(prepared, &args.dest, args.dry_run, "Wrote the project")
}
