//! Makes `shapes.json`: puts right and wrong values in every place of the settings, and notes what the client does.

use std::collections::BTreeMap;

use regex_lite::Regex;
use serde_json::{Map, Value, json};

use super::declared;
use super::oracle::Oracle;
use super::shape::{ANY_KEY, KINDS, entries, print, sample, sample_of, sample_of_variant, words};

const ODD_TEXTS: [&str; 9] = [" ", "odd text?!", "a*b", "dir/", "localhost:80", "/hook", "24:00", "1A", "http://a:b/"];
const UNKNOWN_KEY: &str = "keyThatNoClientKnows";
/// A number that is taken this far out has no bound.
const FAR: f64 = 1e15;
/// `/hooks/EVENT/0/hooks/0`
const HANDLER_DEPTH: usize = 5;
/// A shape that is longer than this is written once, however often it occurs.
const LONG: usize = 400;

#[test]
#[ignore = "writes shapes.json; `renew` in this folder runs it"]
fn renew() {
    let variable = |name| std::env::var(name).expect("run tests/real_client/settings/renew");
    let types = std::fs::read(variable("ARCHHOOK_SETTINGS_TYPES")).unwrap();
    let mut settings = declared::shapes(&serde_json::from_slice(&types).unwrap());
    let mut oracle = Oracle::start();
    let top = Place { file: json!({UNKNOWN_KEY: true}), pointer: String::new() };
    let event = settings["keys"]["hooks"].as_object_mut().unwrap().shift_remove("others").unwrap();
    for (key, shape) in settings["keys"].as_object_mut().unwrap() {
        measure(&mut oracle, &top.child(&top.file, key), shape);
    }
    settings["keys"]["hooks"]["keys"] = events(&mut oracle, &top.child(&top.file, "hooks"), &event);
    let shared = share(&mut settings);
    let all = json!({"client_version": variable("ARCHHOOK_CLIENT_VERSION"), "settings": settings, "shared": shared});
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/src/claude/settings/shapes.json");
    std::fs::write(file, print(&all, 0) + "\n").unwrap();
}

/// A place in a file that is sound but for what is put there.
struct Place {
    file: Value,
    pointer: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Dropped,
    FileSkipped,
}

impl Place {
    fn with(&self, value: &Value) -> Value {
        let Some((parent, last)) = self.pointer.rsplit_once('/') else { return value.clone() };
        let mut file = self.file.clone();
        match file.pointer_mut(parent).unwrap() {
            Value::Array(items) => *items = vec![value.clone()],
            object => object[last] = value.clone(),
        }
        file
    }

    fn child(&self, container: &Value, step: &str) -> Self {
        Self { file: self.with(container), pointer: format!("{}/{step}", self.pointer) }
    }

    fn fate(&self, oracle: &mut Oracle, value: &Value) -> Fate {
        let Some(loaded) = oracle.load(self.with(value).to_string().as_bytes()) else { return Fate::FileSkipped };
        let steps: Vec<_> = self.pointer.split('/').collect();
        let is_kept = if steps[1] == "hooks" && steps.len() > HANDLER_DEPTH {
            // In a hook, what counts is whether the hook is still there.
            loaded.pointer(&steps[..=HANDLER_DEPTH].join("/")).is_some()
        } else {
            let as_text = Value::from(value.to_string());
            loaded.pointer(&self.pointer).is_some_and(|got| got == value || *got == as_text)
        };
        if is_kept { Fate::Kept } else { Fate::Dropped }
    }
}

/// The trials at one place.
struct Trials<'a> {
    oracle: &'a mut Oracle,
    place: &'a Place,
    /// The client drops or rewrites even a right value here, so only a skipped file tells of a wrong one.
    is_blind: bool,
    /// For each sort of misfit that was seen, whether it costs the file.
    costs: BTreeMap<&'static str, bool>,
}

impl Trials<'_> {
    fn fits(&mut self, misfit: &'static str, value: impl Into<Value>) -> bool {
        let fate = self.place.fate(self.oracle, &value.into());
        let fits = fate == Fate::Kept || (fate == Fate::Dropped && self.is_blind);
        if !fits {
            *self.costs.entry(misfit).or_default() |= fate == Fate::FileSkipped;
        }
        fits
    }

    fn skips_file(&mut self, value: impl Into<Value>) -> bool {
        self.place.fate(self.oracle, &value.into()) == Fate::FileSkipped
    }

    fn number(&mut self, shape: &mut Value) {
        let start = sample_of("number", shape).as_f64().unwrap();
        let is_whole = !self.fits("value", start + 0.5) && !self.fits("value", start - 0.5);
        if is_whole {
            shape["whole"] = true.into();
        }
        match self.last_that_fits(start, -FAR) {
            Some(least) if !is_whole && self.fits("value", least - 0.5) => shape["above"] = number(least - 1.0),
            Some(least) => shape["least"] = number(least),
            None => {}
        }
        if let Some(most) = self.last_that_fits(start, FAR) {
            shape["most"] = number(most);
        }
    }

    fn last_that_fits(&mut self, mut inside: f64, mut outside: f64) -> Option<f64> {
        if self.fits("value", number(outside)) {
            return None;
        }
        while (outside - inside).abs() > 1.0 {
            let middle = f64::midpoint(inside, outside).floor();
            *(if self.fits("value", number(middle)) { &mut inside } else { &mut outside }) = middle;
        }
        Some(inside)
    }

    fn text(&mut self, shape: &mut Value) {
        if shape.get("values").is_some() && !self.fits("value", ODD_TEXTS[1]) {
            return;
        }
        remove(shape, "values");
        if !self.fits("value", "") {
            shape["filled"] = true.into();
        }
        let regex = |field: &str| shape[field].as_str().map(|pattern| Regex::new(pattern).unwrap());
        let (pattern, rejects) = (regex("pattern"), regex("rejects"));
        for text in ODD_TEXTS {
            let should_fit = pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
                && !rejects.as_ref().is_some_and(|rejects| rejects.is_match(text));
            let agrees = if should_fit { !self.skips_file(text) } else { !self.fits("value", text) };
            if !agrees && !should_fit && self.is_blind {
                // The form cannot be confirmed here, and nothing is lost without it.
                remove(shape, "pattern");
                remove(shape, "rejects");
                continue;
            }
            assert!(
                agrees,
                "hints.json needs the right form for {}: the client differs on {text:?}",
                self.place.pointer
            );
        }
    }

    fn list(&mut self, shape: &mut Value) {
        // The client leaves some empty lists out, and that loses nothing.
        if self.skips_file(json!([])) {
            self.costs.insert("value", true);
            shape["needs_items"] = true.into();
        }
        if let Some(items) = shape.get_mut("items") {
            measure(self.oracle, &self.place.child(&json!([]), "0"), items);
        }
    }

    fn object(&mut self, shape: &mut Value) {
        let union = shape.clone();
        let Some(tag) = union["tag"].as_str() else { return self.keys(shape, &sample_of("object", &union)) };
        shape["variants"].as_object_mut().unwrap().retain(|name, variant| {
            let least = sample_of_variant(&union, name, variant);
            let is_real = !self.skips_file(least.clone());
            if is_real {
                self.keys(variant, &least);
            }
            is_real
        });
        shape["keys"][tag]["values"] = entries(&shape["variants"]).into_iter().map(|(name, _)| name).collect();
        self.keys(shape, &sample_of("object", &union));
    }

    fn keys(&mut self, shape: &mut Value, least: &Value) {
        let adding = |key: &str, value: Value| {
            let mut object = least.clone();
            object[key] = value;
            object
        };
        let declared = shape["keys"].clone();
        if shape.get("others").is_none() && self.skips_file(adding(UNKNOWN_KEY, true.into())) {
            shape["closed"] = true.into();
        }
        for (name, key) in shape.get_mut("keys").and_then(Value::as_object_mut).into_iter().flatten() {
            let mut beside = least.clone();
            if let Some(needed) = key["needs"].as_str() {
                assert!(self.skips_file(adding(name, sample(key))), "{}/{name} needs no {needed}", self.place.pointer);
                beside = adding(needed, sample(&declared[needed]));
            }
            let if_missing = remove(key, "required").and_then(|_| self.cost_of_missing(least, name));
            let mut costs = trials(self.oracle, &self.place.child(&beside, name), key);
            if let Some(cost) = if_missing {
                key["required"] = true.into();
                costs.insert("missing", cost);
            }
            note_costs(key, &costs);
        }
        if let Some(others) = shape.get_mut("others") {
            measure(self.oracle, &self.place.child(least, ANY_KEY), others);
        }
    }

    /// Whether it costs the file; `None` if it costs nothing.
    fn cost_of_missing(&mut self, least: &Value, key: &str) -> Option<bool> {
        let mut without = least.clone();
        remove(&mut without, key);
        match self.place.fate(self.oracle, &without) {
            Fate::FileSkipped => Some(true),
            Fate::Dropped if self.place.fate(self.oracle, least) == Fate::Kept => Some(false),
            _ => None,
        }
    }
}

fn measure(oracle: &mut Oracle, place: &Place, shape: &mut Value) {
    let costs = trials(oracle, place, shape);
    note_costs(shape, &costs);
}

/// Corrects `shape` and its parts, and returns what its own misfits cost.
fn trials(oracle: &mut Oracle, place: &Place, shape: &mut Value) -> BTreeMap<&'static str, bool> {
    let declared = words(&shape["takes"]);
    if declared.contains(&"number".into()) {
        let kept = [1, 1_000, 100_000].into_iter().find(|start| place.fate(oracle, &json!(start)) == Fate::Kept);
        kept.filter(|start| *start != 1).inspect(|start| shape["example"] = (*start).into());
    }
    let fates: Vec<_> = declared.iter().map(|kind| place.fate(oracle, &sample_of(kind, shape))).collect();
    let has_right_value = fates.is_empty() || fates.iter().any(|fate| *fate != Fate::FileSkipped);
    assert!(has_right_value, "hints.json needs a right value for {}", place.pointer);
    let mut trials = Trials { oracle, place, is_blind: !fates.contains(&Fate::Kept), costs: BTreeMap::new() };
    let mut takes = Vec::new();
    for (kind, fate) in declared.iter().zip(fates).filter(|(_, fate)| *fate != Fate::FileSkipped) {
        let was_blind = std::mem::replace(&mut trials.is_blind, fate == Fate::Dropped);
        match kind.as_str() {
            "number" => trials.number(shape),
            "text" => trials.text(shape),
            "list" => trials.list(shape),
            "object" => trials.object(shape),
            _ => {}
        }
        trials.is_blind = was_blind;
        takes.push(kind.as_str());
    }
    for kind in KINDS {
        if !takes.contains(&kind) && trials.fits(kind, sample_of(kind, &Value::Null)) {
            takes.push(kind);
        }
    }
    shape["takes"] = json!(takes);
    trials.costs
}

fn note_costs(shape: &mut Value, costs: &BTreeMap<&'static str, bool>) {
    let is_strict = costs.values().filter(|skips| **skips).count() * 2 > costs.len();
    let exceptions: Vec<_> = costs.iter().filter(|(_, skips)| **skips != is_strict).map(|(misfit, _)| misfit).collect();
    if is_strict {
        shape["strict"] = true.into();
    }
    if !exceptions.is_empty() {
        shape["except"] = json!(exceptions);
    }
}

/// Events differ only in whether a broken hook costs the file, so one of each sort is measured.
fn events(oracle: &mut Oracle, hooks: &Place, declared: &Value) -> Value {
    let (mut sorts, mut events) = (BTreeMap::new(), Map::new());
    for event in oracle.listing()["eventCatalog"].as_array().unwrap() {
        let name = event["name"].as_str().unwrap();
        let place = hooks.child(&json!({}), name);
        let is_strict = place.fate(oracle, &json!([{"hooks": [{}]}])) == Fate::FileSkipped;
        let shape = sorts.entry(is_strict).or_insert_with(|| {
            let mut shape = declared.clone();
            measure(oracle, &place, &mut shape);
            shape
        });
        events.insert(name.into(), shape.clone());
    }
    events.into()
}

/// Takes the long shapes that occur several times out of `settings`, and returns them by name.
fn share(settings: &mut Value) -> Map<String, Value> {
    let (mut counts, mut shared) = (BTreeMap::<String, usize>::new(), Map::new());
    visit(settings, "", &mut |_, shape| *counts.entry(shape.to_string()).or_default() += 1);
    visit(settings, "", &mut |path, shape| {
        let text = shape.to_string();
        if text.len() > LONG && counts[&text] > 1 {
            let name = shared.iter().find(|(_, known)| *known == shape).map_or(path, |(name, _)| name).to_owned();
            shared.insert(name.clone(), std::mem::replace(shape, json!({"same_as": name})));
        }
    });
    shared
}

/// Each shape of a key that may be left out, or of an item or entry, before its parts.
fn visit(shape: &mut Value, path: &str, act: &mut impl FnMut(&str, &mut Value)) {
    for (field, part) in shape.as_object_mut().unwrap() {
        let parts: Vec<_> = match (field.as_str(), part) {
            ("keys" | "variants", Value::Object(parts)) => parts.iter_mut().collect(),
            ("items" | "others", part) => vec![(field, part)],
            _ => continue,
        };
        for (name, part) in parts {
            let path = format!("{path}/{name}");
            if field != "variants" && part.get("required").is_none() {
                act(&path, part);
            }
            visit(part, &path, act);
        }
    }
}

fn remove(shape: &mut Value, field: &str) -> Option<Value> {
    shape.as_object_mut().unwrap().shift_remove(field)
}

/// Without the `.0`, as the client gives it back.
fn number(whole: f64) -> Value {
    serde_json::from_str(&whole.to_string()).unwrap()
}
