//! Generated settings, put to archhook and to the client.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::declared::merge;
use super::generate::{Case, Dice, cases, jumble};
use super::oracle::Oracle;
use crate::doctor::lets_it_through;
use crate::support::breakage::healthy;
use crate::support::{INVOICE, SETTINGS, Scratch};

const GATE_FILES: usize = 200;
/// Every so many are also tried in a session of their own, with a forbidden write.
const SESSION_EVERY: usize = 10;
const FILES_FOR_EACH_SETTING: usize = 60;
const JUMBLES: usize = 1500;

/// As editors and shells save it.
fn saved(settings: &Value, dice: &mut Dice) -> Vec<u8> {
    let text = format!("{settings:#}\n");
    let utf16 = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match dice.below(40) {
        0..3 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        3 => utf16().flat_map(u16::to_le_bytes).collect(),
        4 => utf16().flat_map(u16::to_be_bytes).collect(),
        5 => format!("// ours\n{text}").into(),
        6 => text.replace("\n}\n", ",\n}\n").into(),
        _ => text.into(),
    }
}

fn running_registrations(oracle: &mut Oracle, content: &[u8]) -> usize {
    oracle.load(content);
    let is_ours = |hook: &&Value| hook["commandText"].as_str().unwrap().starts_with("archhook");
    oracle.listing()["hooks"].as_array().unwrap().iter().filter(is_ours).filter(|hook| hook["disabled"] != true).count()
}

/// Such a hook loads and never fires, which turns the gate red for another reason.
fn has_dead_condition(case: &Case) -> bool {
    let group = &case.file["hooks"].as_object().and_then(|events| events.values().next()).unwrap_or(&Value::Null)[0];
    group["hooks"][0]["if"].is_string()
}

#[test]
fn the_gate_is_green_exactly_where_the_client_runs_our_hooks() {
    let (shop, mut oracle, mut dice, cases) = (healthy(), Oracle::start(), Dice::new(), cases());
    let registered: Value = serde_json::from_str(&shop.read(SETTINGS)).unwrap();
    let all = running_registrations(&mut oracle, shop.read(SETTINGS).as_bytes());
    let (mut wrong, mut green) = (Vec::new(), 0);
    for number in 0..GATE_FILES {
        let mut added = json!({"aLaterKey": {"enabled": "yes"}});
        for is_meant_to_fit in [true, true, true, false] {
            let usable = |case: &&Case| case.is_meant_to_fit == is_meant_to_fit && !has_dead_condition(case);
            let choices: Vec<_> = dice.pick(&cases).iter().filter(usable).collect();
            merge(&mut added, &dice.pick(&choices).file);
        }
        let mut settings = registered.clone();
        merge(&mut settings, &added);
        let content = saved(&settings, &mut dice);
        std::fs::write(shop.path(SETTINGS), &content).unwrap();

        let is_on = running_registrations(&mut oracle, &content) == all;
        let gate = shop.archhook(&["doctor", "gate"]);
        if gate.code != Some(i32::from(!is_on)) {
            wrong.push(format!("{added}\nthe client runs our hooks: {is_on}\n{}", gate.stdout));
        }
        green += usize::from(is_on);
        if number % SESSION_EVERY == 0 && (is_on || oracle.load(&content).is_none()) {
            assert_eq!(lets_it_through(&shop), !is_on, "a session does not do as the client's list says: {added}");
            std::fs::remove_file(shop.path(INVOICE)).ok();
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!((GATE_FILES / 5..GATE_FILES * 4 / 5).contains(&green), "{green} green files are too one-sided a test");
}

/// `ARCHHOOK_SETTINGS=all` tries every case instead of a choice.
#[test]
fn schema_finds_a_file_skipped_exactly_where_the_client_skips_it() {
    let (mut dice, wants_all) = (Dice::new(), std::env::var("ARCHHOOK_SETTINGS").is_ok_and(|it| it == "all"));
    let mut files = Vec::new();
    for mut cases in cases() {
        while !wants_all && cases.len() > FILES_FOR_EACH_SETTING {
            cases.swap_remove(dice.below(cases.len()));
        }
        files.extend(cases.into_iter().map(|case| case.file));
    }
    files.extend((0..JUMBLES).map(|number| jumble(&mut dice, number % 5)));

    let (project, mut oracle) = (Scratch::empty(), Oracle::start());
    let mut skipped_by_client = BTreeSet::new();
    for (number, file) in files.iter_mut().enumerate() {
        // The client does not list a file from which it takes nothing.
        file["aLaterKey"] = true.into();
        project.write(&format!("{number}/{SETTINGS}"), &file.to_string());
        skipped_by_client.extend(oracle.load(file.to_string().as_bytes()).is_none().then_some(number));
    }
    let report = project.archhook(&["schema", ".", "--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let skipped_by_us: BTreeSet<usize> = findings
        .filter(|finding| finding["message"].as_str().unwrap().contains("skips this whole file"))
        .map(|finding| finding["path"].as_str().unwrap().split('/').next().unwrap().parse().unwrap())
        .collect();
    let describe =
        |number: &usize| format!("skipped by the client: {}, {}", skipped_by_client.contains(number), files[*number]);
    let wrong: Vec<_> = skipped_by_client.symmetric_difference(&skipped_by_us).map(describe).collect();
    assert!(wrong.is_empty(), "{} of {} differ:\n{}", wrong.len(), files.len(), wrong.join("\n"));
    assert!((files.len() / 5..files.len() * 4 / 5).contains(&skipped_by_us.len()));
    println!("{} files, of which the client skips {}", files.len(), skipped_by_us.len());
}
