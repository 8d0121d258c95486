//! Settings to try. The shapes give the places, and a right value for each; what goes wrong there is not theirs.

use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::shape::{ANY_KEY, entries, sample, sample_of, sample_of_variant, words};

/// The same throws on every run.
pub struct Dice(TestRunner);

impl Dice {
    pub fn new() -> Self {
        Self(TestRunner::deterministic())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        any::<usize>().new_tree(&mut self.0).unwrap().current() % bound
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}

/// A file that sets one thing.
pub struct Case {
    pub file: Value,
    pub is_meant_to_fit: bool,
}

fn odd_values() -> Vec<Value> {
    let scalars = json!([null, true, false, 0, -1, 2, 0.25, 7.5, 70_000, 1e20]);
    let texts = json!(["", "true", "false", "5", "some words", "a.b", "/some/path", "https://plugins.invalid/a"]);
    let compounds = json!([[], ["word"], [3], [null], [{}], {}, {"enabled": true}, {"type": "command"}]);
    [scalars, texts, compounds].into_iter().flat_map(|values| values.as_array().unwrap().clone()).collect()
}

/// For each setting at the top, and for each event: every odd value in every place below it.
pub fn cases() -> Vec<Vec<Case>> {
    let data: Value = serde_json::from_str(include_str!("../../../src/claude/settings/shapes.json")).unwrap();
    let keys = &data["settings"]["keys"];
    let under = |shape: &Value, wrap: &dyn Fn(Value) -> Value| {
        let found = values(shape, &data["shared"]).into_iter();
        found.map(|(value, is_meant_to_fit)| Case { file: wrap(value), is_meant_to_fit }).collect()
    };
    let settings = entries(keys).into_iter().filter(|(key, _)| key != "hooks");
    let mut all: Vec<_> = settings.map(|(key, shape)| under(&shape, &|value| json!({&key: value}))).collect();
    let events = entries(&keys["hooks"]["keys"]).into_iter();
    all.extend(events.map(|(event, shape)| under(&shape, &|value| json!({"hooks": {&event: value}}))));
    all
}

fn values(shape: &Value, shared: &Value) -> Vec<(Value, bool)> {
    let shape = shape["same_as"].as_str().map_or(shape, |name| &shared[name]);
    let mut all: Vec<_> = odd_values().into_iter().map(|value| (value, false)).collect();
    all.push((sample(shape), true));
    for word in words(&shape["values"]) {
        all.extend([(word.to_uppercase().into(), false), (word.into(), true)]);
    }
    for bound in ["above", "least", "most"].iter().filter_map(|bound| shape[bound].as_i64()) {
        all.extend([bound - 1, bound, bound + 1].map(|number| (number.into(), false)));
    }
    if let Some(items) = shape.get("items") {
        all.extend(values(items, shared).into_iter().map(|(item, fits)| (json!([item]), fits)));
    }
    let variants = entries(&shape["variants"]).into_iter();
    let variants = variants.map(|(name, variant)| (sample_of_variant(shape, &name, &variant), variant));
    for (least, object) in variants.chain([(sample_of("object", shape), shape.clone())]) {
        let others = object.get("others").map(|others| (ANY_KEY.to_owned(), others.clone()));
        let unknown = object.get("keys").map(|_| ("aLaterKey".to_owned(), json!({})));
        for (key, part) in entries(&object["keys"]).into_iter().chain(others).chain(unknown) {
            let mut without = least.clone();
            if without.as_object_mut().unwrap().shift_remove(&key).is_some() {
                all.push((without, false));
            }
            for (value, fits) in values(&part, shared) {
                let mut with = least.clone();
                with[&key] = value;
                all.push((with, fits));
            }
        }
    }
    all
}

/// The words of a registration in any order, as when hooks are pasted at the wrong level or parked.
pub fn jumble(dice: &mut Dice, depth: usize) -> Value {
    const KEYS: [&str; 8] = ["PreToolUse", "Stop", "hooks", "hooks", "matcher", "type", "env", "_parked"];
    let leaves = [json!(null), json!([]), json!("Bash"), json!({"type": "command", "command": "true"})];
    let mut object = json!({});
    for _ in 0..=dice.below(2) {
        let key = dice.pick(&KEYS);
        let is_leaf = depth == 0 || dice.below(4) == 0;
        let part = if is_leaf { dice.pick(&leaves).clone() } else { jumble(dice, depth - 1) };
        object[key] = if dice.below(3) == 0 { json!([part]) } else { part };
    }
    object
}
