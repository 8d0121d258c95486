//! The kit's part of a project's policy.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::{Value, json};

use super::embedded;
use crate::claude::registration::cst_input;
use crate::policy::{Classes, Policy};

/// The keys that are about archhook's own repository.
const NOT_SHIPPED: [&str; 2] = ["doctor", "export"];
/// The keys beside the classes that the guides need.
const BLOCKS: [&str; 2] = ["spec_checklist", "subagent_context"];

/// The policy of a project that had none. `schema` is where its editors find the JSON Schema.
pub fn new_policy(schema: &str) -> Result<String> {
    let document = CstRootNode::parse(&embedded::POLICY.replace("\r\n", "\n"), &ParseOptions::default())?;
    let top = document.object_value().context("the kit's own policy is not an object")?;
    NOT_SHIPPED.iter().filter_map(|key| top.get(key)).for_each(|property| property.remove());
    top.get("$schema").context("the kit's own policy names no schema")?.set_value(schema.into());
    Ok(document.to_string())
}

/// A project's own policy `text`, which reads as `own`, with a class for each of the `arriving` files that has none.
/// Only the `first` export adds other blocks: after it, one that is absent was taken out on purpose.
pub fn add_to(text: &str, own: &Policy, arriving: &[&str], first: bool) -> Result<String> {
    let (kit, kit_json) = (embedded::policy()?, serde_json::from_str::<Value>(embedded::POLICY)?);
    let document = CstRootNode::parse(text, &ParseOptions::default())?;
    let top = document.object_value_or_create().context("it does not hold a JSON object")?;
    let skills = arriving.iter().filter_map(|file| file.strip_prefix(".claude/skills/")?.strip_suffix("/SKILL.md"));
    let agents = arriving.iter().filter_map(|file| file.strip_prefix(".claude/agents/")?.strip_suffix(".md"));
    let block = |key, list, kit, own| Block { key, list, kit, kit_json: &kit_json[key]["classes"], own };
    block("skill_classes", "skills", &kit.skill_classes, &own.skill_classes).enrol(&top, skills);
    block("agent_classes", "agents", &kit.agent_classes, &own.agent_classes).enrol(&top, agents);
    for key in BLOCKS.into_iter().filter(|key| first && top.get(key).is_none()) {
        top.append(key, cst_input(&kit_json[key]));
    }
    Ok(document.to_string())
}

/// The classes of skills, or those of agents.
struct Block<'a> {
    key: &'static str,
    /// The key under which a class lists its members.
    list: &'static str,
    kit: &'a Classes,
    kit_json: &'a Value,
    own: &'a Classes,
}

impl Block<'_> {
    fn enrol<'n>(&self, top: &CstObject, names: impl Iterator<Item = &'n str>) {
        for member in names.filter(|name| self.own.member(name).is_none()).filter_map(|name| self.kit.member(name)) {
            let classes = top.object_value_or_set(self.key).object_value_or_set("classes");
            if classes.get(member.class_name).is_none() {
                let mut empty = self.kit_json[member.class_name].clone();
                empty[self.list] = json!([]);
                empty.as_object_mut().and_then(|class| class.shift_remove("overrides"));
                classes.append(member.class_name, cst_input(&empty));
            }
            let class = classes.object_value_or_set(member.class_name);
            class.array_value_or_set(self.list).append(member.name.into());
            // A class of the same name may be the project's own, with another territory.
            let shared = &self.own.classes.get(member.class_name).unwrap_or(member.class).write_allow;
            if shared.as_deref().unwrap_or_default() != member.write_allow() {
                let overrides = class.object_value_or_set("overrides");
                if overrides.get(member.name).is_none() {
                    overrides.append(member.name, cst_input(&json!({"write_allow": member.write_allow()})));
                }
            }
        }
    }
}
