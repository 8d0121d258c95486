//! A scratch project, and the events that Claude Code would send for what happens in it.

#![allow(dead_code, reason = "each suite uses a part of it")]

mod answer;
pub mod breakage;
mod host;
pub mod nerviz;
mod scratch;
pub mod workflow;

pub use answer::{Answer, Run};
pub use host::Host;
pub use scratch::Scratch;

pub const ARCHHOOK: &str = env!("CARGO_BIN_EXE_archhook");
pub const DIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/dist");
pub const RULES: &str = ".claude/forbidden-imports.txt";
pub const POLICY: &str = ".claude/schemas/extensions.json";
pub const SETTINGS: &str = ".claude/settings.json";

/// An `install_command` with all that a shell, its `echo`, JSON or the client might take for its own.
pub const AWKWARD_COMMAND: &str =
    "npm i -g \"$(echo 'a')\" `touch ran`'; touch ran; ' ${CLAUDE_PROJECT_DIR} C:\\new\\\\c \\\n  ‘é’ 🙂 100%s!";

pub const BLUEPRINTS: [&str; 9] = [
    "layered",
    "hexagonal-single-module",
    "clean-architecture-single-module",
    "onion-single-module",
    "vertical-slice",
    "modular-monolith",
    "hexagonal",
    "clean-architecture-multi-module",
    "onion",
];

/// A class of the domain of [`Scratch::shop`] that breaks its first rule, on line 3.
pub const INVOICE: &str = "src/main/java/com/acme/domain/Invoice.java";
pub const SERVICE: &str =
    "package com.acme.domain;\n\nimport org.springframework.stereotype.Service;\n\n@Service\nclass Invoice {}\n";

/// A design skill and a builder, and an agent that may write only tests.
pub const CLASSES: &[(&str, &str)] = &[
    (
        POLICY,
        r#"{"skill_classes": {"classes": {
              "design": {"skills": ["design"], "design_phase": true, "write_allow": ["docs/**"]},
              "build": {"skills": ["builder"], "blocked_during_design": true, "write_allow": ["src/**"]}}},
            "agent_classes": {"classes": {"testing": {"agents": ["tester"], "write_allow": ["src/test/**"]}}}}"#,
    ),
    (
        ".claude/skills/design/SKILL.md",
        "---\ndescription: Writes a spec. Use when a feature is new.\n---\nDesign it.\n",
    ),
    (
        ".claude/skills/builder/SKILL.md",
        "---\ndescription: Writes the code. Use when a spec is done.\n---\nBuild it.\n",
    ),
    (
        ".claude/agents/tester.md",
        "---\nname: tester\ndescription: Writes tests. Use when code has none.\n---\nTest it.\n",
    ),
];
