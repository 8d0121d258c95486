//! A service with the annotations that the Spring checks look at.

use anyhow::Result;
use serde_json::json;

use crate::measure::Trial;
use crate::project::Project;
use crate::rows::hook;

const FEATURES: usize = 500;
const WEB: &str = "adapter.in.web";
const STORE: &str = "adapter.out.persistence";

fn path(package: &str, name: &str) -> String {
    format!("src/main/java/com/acme/{}/{name}.java", package.replace('.', "/"))
}

fn class(package: &str, head: &str, member: impl Fn(usize) -> String) -> String {
    format!(
        "package com.acme.{package};\n\nimport java.util.List;\n{head}{}}}\n",
        (0..6).map(member).collect::<String>()
    )
}

/// Of about 60 lines, with `more` members.
fn adapter(feature: usize, more: &str) -> String {
    let head = format!(
        "import org.springframework.stereotype.Component;\n\
         import org.springframework.transaction.annotation.Transactional;\n\n\
         @Component\nclass Adapter{feature} {{\n    private Item{feature}Repository items;\n{more}"
    );
    class(STORE, &head, |at| {
        format!(
            "\n    @Transactional\n    public int rename{at}(List<Long> ids, String name) {{\n        \
             var found = items.findAllById(ids);\n        for (var item : found) {{\n            item.rename(name);\n        \
             }}\n        return items.saveAll(found).size();\n    }}\n"
        )
    })
}

/// 2,000 files: for each feature a controller, a model, a repository and a transactional adapter.
fn grow(project: &Project) -> Result<()> {
    for feature in 0..FEATURES {
        let web =
            format!("import org.springframework.web.bind.annotation.*;\n\n@RestController\nclass Api{feature} {{\n");
        let handler = |at| {
            format!(
                "\n    @GetMapping(\"/{at}/{{id}}\")\n    List<String> show{at}(@PathVariable String id) {{\n        return List.of(id);\n    }}\n"
            )
        };
        project.write(&path(WEB, &format!("Api{feature}")), &class(WEB, &web, handler))?;
        let getter = |at| format!("\n    List<String> part{at}() {{\n        return List.of();\n    }}\n");
        let model = class("domain.model", &format!("\npublic class Item{feature} {{\n"), getter);
        project.write(&path("domain.model", &format!("Item{feature}")), &model)?;
        let head = format!(
            "import org.springframework.data.repository.Repository;\n\ninterface Item{feature}Repository extends Repository<Row, Long> {{\n"
        );
        let queries = class(STORE, &head, |at| format!("    List<Row> findByPart{at}(String part);\n"));
        project.write(&path(STORE, &format!("Item{feature}Repository")), &queries)?;
        project.write(&path(STORE, &format!("Adapter{feature}")), &adapter(feature, ""))?;
    }
    project.commit()
}

pub fn write(project: &Project, more: &str, expected: fn(&str) -> bool) -> Result<Trial> {
    grow(project)?;
    project.prompt("Change an adapter")?;
    let input = json!({"file_path": project.root().join(path(STORE, "Adapter7")), "content": adapter(7, more)});
    project.answer("PreToolUse", json!({"tool_name": "Write", "tool_input": input}))?;
    Ok(hook(project.pre_tool_use("Write", &input), expected))
}

pub fn scan(project: &Project) -> Result<Trial> {
    grow(project)?;
    let loop_of_queries = "    void each(List<Long> ids) { for (Long id : ids) { items.findById(id); } }\n";
    project.write(&path(STORE, "Adapter7"), &adapter(7, loop_of_queries))?;
    let is_found = |answer: &str| answer.matches("query-in-loop").count() == 1;
    Ok(Trial { arguments: &["spring", "--format", "json"], ..hook(String::new(), is_found) })
}
