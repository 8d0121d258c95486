//! What is measured.

#![allow(clippy::unnecessary_wraps, reason = "all rows have one signature")]

use anyhow::Result;
use serde_json::{Value, json};

use crate::measure::{Row, Trial, Yardstick};
use crate::project::{ARCHHOOK, Project};
use crate::{spring, stated};

const TRUE: Yardstick = Yardstick::Command(&["/bin/true"]);
const GIT_STATUS: Yardstick = Yardstick::Command(&["git", "status", "--porcelain"]);
const ORDER: &str = "src/main/java/com/acme/domain/model/Order.java";

pub const ROWS: &[Row] = &[
    Row { name: "idle event", yardstick: TRUE, target: 2.0, runs: 1000, prepare: idle_event },
    Row { name: "write verdict", yardstick: TRUE, target: 3.0, runs: 1000, prepare: write_verdict },
    Row { name: "shell verdict", yardstick: TRUE, target: 3.0, runs: 1000, prepare: shell_verdict },
    Row { name: "write that passes", yardstick: TRUE, target: 3.0, runs: 1000, prepare: passing_write },
    Row { name: "build command that passes", yardstick: TRUE, target: 3.0, runs: 1000, prepare: passing_command },
    Row { name: "refuse 200 lines of Java", yardstick: TRUE, target: 5.0, runs: 1000, prepare: refuse_java },
    Row { name: "refuse a skill file", yardstick: TRUE, target: 4.0, runs: 1000, prepare: refuse_skill },
    Row { name: "tool event, trail on", yardstick: TRUE, target: 4.0, runs: 1000, prepare: audited_event },
    Row { name: "prompt, 11,000 files", yardstick: GIT_STATUS, target: 1.5, runs: 50, prepare: prompt },
    Row { name: "Stop, 11,000 files", yardstick: GIT_STATUS, target: 1.5, runs: 50, prepare: stop },
    Row { name: "after a script, 11,000 files", yardstick: GIT_STATUS, target: 1.5, runs: 50, prepare: after_script },
    Row {
        name: "ArchUnit, a write passes",
        yardstick: TRUE,
        target: 10.0,
        runs: 200,
        prepare: |it| stated::write(it, false, "", str::is_empty),
    },
    Row {
        name: "ArchUnit, a write is refused",
        yardstick: TRUE,
        target: 10.0,
        runs: 200,
        prepare: |it| stated::write(it, false, "int open;", |answer| answer.contains("be private")),
    },
    Row {
        name: "ArchUnit, no cycle",
        yardstick: TRUE,
        target: 20.0,
        runs: 200,
        prepare: |it| stated::write(it, true, "", str::is_empty),
    },
    Row { name: "ArchUnit, a cycle of three", yardstick: TRUE, target: 20.0, runs: 200, prepare: cycle },
    Row {
        name: "ArchUnit, beside Maven",
        yardstick: Yardstick::Command(&["mvn", "test", "-q"]),
        target: 0.01,
        runs: 3,
        prepare: cycle,
    },
    Row {
        name: "Spring, a write passes",
        yardstick: TRUE,
        target: 6.0,
        runs: 200,
        prepare: |it| spring::write(it, "", str::is_empty),
    },
    Row {
        name: "Spring, a write is refused",
        yardstick: TRUE,
        target: 6.0,
        runs: 200,
        prepare: |it| {
            spring::write(it, "@Transactional private void hide() {}", |answer| answer.contains("is private"))
        },
    },
    Row {
        name: "Spring, 2,000 files",
        yardstick: Yardstick::Command(&[ARCHHOOK, "check"]),
        target: 5.0,
        runs: 10,
        prepare: spring::scan,
    },
    Row {
        name: "10,000 accepted files touched",
        yardstick: Yardstick::Tenth(|project| accepted_files_touched(project, 1_000)),
        target: 12.0,
        runs: 3,
        prepare: |project| accepted_files_touched(project, 10_000),
    },
    Row {
        name: "20,000 new files",
        yardstick: Yardstick::Tenth(|project| new_files(project, 2_000)),
        target: 12.0,
        runs: 3,
        prepare: |project| new_files(project, 20_000),
    },
];

pub fn hook(stdin: String, expected_stdout: fn(&str) -> bool) -> Trial {
    Trial { arguments: &["hook"], stdin, expected_stdout, before_each: Box::new(|_, _| Ok(())) }
}

fn cycle(project: &Project) -> Result<Trial> {
    stated::write(project, true, "private com.acme.f18.service.C1Service back;", |answer| answer.contains("no cycles"))
}

fn script() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "./generate"}})
}

fn stopping(project: &Project) -> String {
    project.event("Stop", json!({"background_tasks": []}))
}

fn is_stray(answer: &str) -> bool {
    answer.contains("\"deny\"") && answer.contains("outside its territory")
}

fn idle_event(project: &Project) -> Result<Trial> {
    let input = json!({"file_path": project.root().join("src/main/java/com/acme/App.java")});
    Ok(hook(project.pre_tool_use("Read", &input), str::is_empty))
}

fn write_verdict(project: &Project) -> Result<Trial> {
    project.prompt("/new-feature")?;
    let input = json!({"file_path": project.root().join("docker-compose.yml"), "content": "services: {}\n"});
    Ok(hook(project.pre_tool_use("Write", &input), is_stray))
}

fn shell_verdict(project: &Project) -> Result<Trial> {
    project.prompt("/new-feature")?;
    let input = json!({"command": "cd src && grep -rn Order . | head -5; sed -i 's/a/b/' ../pom.xml"});
    Ok(hook(project.pre_tool_use("Bash", &input), is_stray))
}

fn refuse_java(project: &Project) -> Result<Trial> {
    let input = json!({"file_path": project.root().join(ORDER), "content": spring_service()});
    let is_refused = |answer: &str| answer.contains("\"deny\"") && answer.contains("stereotype.Service");
    Ok(hook(project.pre_tool_use("Write", &input), is_refused))
}

fn refuse_skill(project: &Project) -> Result<Trial> {
    let content =
        "---\ndescription: Ships the service. Use when asked to deploy.\ndisable-model-invokation: true\n---\n";
    let input = json!({"file_path": project.root().join(".claude/skills/deploy/SKILL.md"), "content": content});
    Ok(hook(project.pre_tool_use("Write", &input), |answer| answer.contains("disable-model-invocation")))
}

fn audited_event(project: &Project) -> Result<Trial> {
    project.run(ARCHHOOK, &["audit", "enable"])?;
    project.prompt("/new-feature")?;
    project.write("docs/use-cases/notes.md", "Notes\n")?;
    let input = json!({"file_path": project.root().join("docs/use-cases/notes.md"), "content": "Notes\n"});
    Ok(hook(project.event("PostToolUse", json!({"tool_name": "Write", "tool_input": input})), str::is_empty))
}

fn prompt(project: &Project) -> Result<Trial> {
    project.grow()?;
    project.write("notes/dirty.md", "Not committed\n")?;
    Ok(hook(project.event("UserPromptSubmit", json!({"prompt": "What does this do?"})), str::is_empty))
}

fn passing_write(project: &Project) -> Result<Trial> {
    project.prompt("Change the application")?;
    let input =
        json!({"file_path": project.root().join("src/main/java/com/acme/App.java"), "content": "class App {}\n"});
    Ok(hook(project.pre_tool_use("Write", &input), str::is_empty))
}

fn passing_command(project: &Project) -> Result<Trial> {
    project.prompt("Run the tests")?;
    Ok(hook(project.pre_tool_use("Bash", &json!({"command": "./mvnw -q test | tail -20"})), str::is_empty))
}

fn stop(project: &Project) -> Result<Trial> {
    project.grow()?;
    let write_notes = |project: &Project, number| {
        project.prompt("Write some notes")?;
        for file in ["notes/a.md", "notes/b.md", "notes/c.md"] {
            let content = format!("Turn {number} in {file}\n");
            let call = json!({"tool_name": "Write", "tool_input": {"file_path": project.root().join(file), "content": content}});
            project.send("PreToolUse", call.clone())?;
            project.write(file, &content)?;
            project.send("PostToolUse", call)?;
        }
        Ok(())
    };
    Ok(Trial { before_each: Box::new(write_notes), ..hook(stopping(project), str::is_empty) })
}

fn after_script(project: &Project) -> Result<Trial> {
    project.grow()?;
    project.prompt("Generate the notes")?;
    let generate = |project: &Project, number| {
        project.send("PreToolUse", script())?;
        project.write("notes/a.md", &format!("Run {number}\n"))
    };
    Ok(Trial { before_each: Box::new(generate), ..hook(project.event("PostToolUse", script()), str::is_empty) })
}

/// The script's end is not heard, so that Stop does all of the work: finding the changes, and judging them.
fn accepted_files_touched(project: &Project, count: usize) -> Result<Trial> {
    let write_all = move |project: &Project, comment: &str| {
        (0..count).try_for_each(|class| {
            let package = format!("com.acme.domain.model.p{}", class / 50);
            let source =
                format!("package {package};\n\nimport org.springframework.Bean;\n\nclass C{class} {{}}\n{comment}");
            project.write(&format!("src/main/java/{}/C{class}.java", package.replace('.', "/")), &source)
        })
    };
    write_all(project, "")?;
    // The build is no part of this.
    project.write(".claude/archhook.local.json", r#"{"tests": {"enabled": false}}"#)?;
    project.run(ARCHHOOK, &["baseline", "--grow"])?;
    let touch_all = move |project: &Project, number| {
        project.commit()?;
        project.prompt("Add a licence to each file")?;
        project.send("PreToolUse", script())?;
        write_all(project, &format!("// Licence {number}\n"))
    };
    Ok(Trial { before_each: Box::new(touch_all), ..hook(stopping(project), str::is_empty) })
}

fn new_files(project: &Project, count: usize) -> Result<Trial> {
    let install = move |project: &Project, number| {
        std::fs::remove_dir_all(project.root().join("node_modules")).ok();
        project.answer("Stop", json!({}))?;
        project.prompt("/new-feature")?;
        project.send("PreToolUse", script())?;
        (0..count).try_for_each(|file| {
            project.write(&format!("node_modules/m{}/f{file}.js", file / 20), &format!("// {file} of {number}\n"))
        })
    };
    Ok(Trial { before_each: Box::new(install), ..hook(stopping(project), is_swept) })
}

fn is_swept(answer: &str) -> bool {
    answer.contains("\"block\"") && answer.contains("node_modules/m0/f0.js (new)")
}

/// 200 lines.
fn spring_service() -> String {
    let mut source = String::from(
        "package com.acme.domain.model;

import java.math.BigDecimal;
import java.util.List;
import org.springframework.stereotype.Service;

@Service
public class Order {
    private final List<Line> lines = List.of();
",
    );
    for tier in 1..=19 {
        source += &format!(
            "
    /** The total of the lines in tier {tier}. */
    public BigDecimal totalOfTier{tier}(BigDecimal discount) {{
        if (discount.signum() < 0) {{
            throw new IllegalArgumentException(\"Negative discount: \" + discount);
        }}
        return lines.stream()
                .filter(line -> line.tier() == {tier})
                .map(Line::price).reduce(discount.negate(), BigDecimal::add);
    }}
"
        );
    }
    source += "}\n";
    assert_eq!(source.lines().count(), 200);
    source
}
