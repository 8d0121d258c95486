//! The kit's part of a project's policy.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::{Value, json};

use super::clashes::{agent_in, skill_in};
use super::embedded;
use crate::claude::registration::cst_input;
use crate::policy::{Class, Classes, Member, Policy};

/// The keys beside the classes that the guides need.
const BLOCKS: [&str; 2] = ["spec_checklist", "subagent_context"];
/// The class whose agents write the code, and so may not write the tests that judge it.
const JUDGED_CLASS: &str = "executor";

/// After the first export, a key that is absent was taken out on purpose, unless an older kit never wrote it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    First,
    Upgrade,
    Again,
}

pub struct Additions<'a> {
    /// The guides that may need a class.
    pub files: Vec<&'a str>,
    pub architecture_tests: &'a [String],
    pub occasion: Occasion,
}

/// The policy of a project that had none. `schema` is where its editors find the JSON Schema.
pub fn new_policy(schema: &str, additions: &Additions<'_>) -> Result<String> {
    let kit: Value = serde_json::from_str(embedded::POLICY)?;
    let start = json!({"$schema": schema, "required_version": kit["required_version"]});
    add_to(&format!("{start:#}\n"), &Policy::default(), additions)
}

/// A project's own policy `text`, which reads as `own`, with a class for each of the guides that has none.
pub fn add_to(text: &str, own: &Policy, additions: &Additions<'_>) -> Result<String> {
    let mut kit_json: Value = serde_json::from_str(embedded::POLICY)?;
    let territory = kit_json["agent_classes"]["classes"][JUDGED_CLASS]["write_allow"].as_array_mut();
    let spared = additions.architecture_tests.iter().map(|test| format!("!{}", globset::escape(test)).into());
    territory.context("the kit's own policy has no executor")?.extend(spared);
    let kit: Policy = serde_json::from_value(kit_json.clone())?;

    let document = CstRootNode::parse(text, &ParseOptions::default())?;
    let top = document.object_value_or_create().context("it does not hold a JSON object")?;
    let block =
        |key, list, name_in, kit, own| Block { key, list, name_in, kit, kit_json: &kit_json[key]["classes"], own };
    for block in [
        block("skill_classes", "skills", skill_in, &kit.skill_classes, &own.skill_classes),
        block("agent_classes", "agents", agent_in, &kit.agent_classes, &own.agent_classes),
    ] {
        block.enrol(&top, &additions.files);
        if additions.occasion != Occasion::Again {
            block.set_switches(&top);
        }
    }
    for key in BLOCKS.into_iter().filter(|key| additions.occasion == Occasion::First && top.get(key).is_none()) {
        top.append(key, cst_input(&kit_json[key]));
    }
    Ok(document.to_string())
}

/// The classes of skills, or those of agents.
struct Block<'a> {
    key: &'static str,
    /// The key under which a class lists its members.
    list: &'static str,
    name_in: fn(&str) -> Option<&str>,
    kit: &'a Classes,
    kit_json: &'a Value,
    own: &'a Classes,
}

impl Block<'_> {
    fn enrol(&self, top: &CstObject, files: &[&str]) {
        let names = files.iter().filter_map(|file| (self.name_in)(file));
        for member in names.filter(|name| self.own.member(name).is_none()).filter_map(|name| self.kit.member(name)) {
            let (classes, home) = (top.object_value_or_set(self.key).object_value_or_set("classes"), self.home(member));
            if classes.get(&home).is_none() {
                let mut empty = self.kit_json[member.class_name].clone();
                empty[self.list] = json!([]);
                empty.as_object_mut().and_then(|class| class.shift_remove("overrides"));
                classes.append(&home, cst_input(&empty));
            }
            let class = classes.object_value_or_set(&home);
            class.array_value_or_set(self.list).append(member.name.into());
            // A class of the same name may be the project's own, with another territory.
            let shared = &self.own.classes.get(&home).unwrap_or(member.class).write_allow;
            if shared.as_deref().unwrap_or_default() != member.write_allow() {
                let overrides = class.object_value_or_set("overrides");
                if overrides.get(member.name).is_none() {
                    overrides.append(member.name, cst_input(&json!({"write_allow": member.write_allow()})));
                }
            }
        }
    }

    /// A member can override its class's territory, but not what kind of class it is.
    fn home(&self, member: Member<'_>) -> String {
        let kind = |class: &Class| (class.design_phase, class.blocked_during_design, class.executor);
        let own = self.own.classes.get(member.class_name);
        let is_other = own.is_some_and(|own| !self.is_kits(own) && kind(own) != kind(member.class));
        format!("{}{}", if is_other { "kit-" } else { "" }, member.class_name)
    }

    fn is_kits(&self, class: &Class) -> bool {
        class.skills.iter().chain(&class.agents).all(|name| self.kit.member(name).is_some())
    }

    fn set_switches(&self, top: &CstObject) {
        let switch_on =
            |object: &CstObject, key: &str| drop(object.get(key).or_else(|| Some(object.append(key, true.into()))));
        let Some(block) = top.object_value(self.key) else { return };
        // Only a team that wrote classes of its own has asked for every skill or agent to be in one.
        if self.own.classes.iter().all(|(_, class)| self.is_kits(class)) {
            switch_on(&block, "allow_unclassed");
        }
        for (name, _) in self.kit.classes.iter().filter(|(_, class)| class.blocked_during_design) {
            let class = block.object_value("classes").and_then(|classes| classes.object_value(name));
            if let Some(class) = class.filter(|_| self.own.classes.get(name).is_some_and(|own| self.is_kits(own))) {
                switch_on(&class, "blocked_during_design");
            }
        }
    }
}
