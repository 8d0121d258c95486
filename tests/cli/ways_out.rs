//! `# warn` in the rules, and `// archhook:allow` in a source.

use serde_json::json;

use crate::support::{Host, INVOICE, RULES, SERVICE, Scratch};

const BASELINE: &str = ".claude/boundary-baseline.json";

#[test]
fn a_rule_that_warns_advises_once_and_fails_nothing() {
    let shop = Scratch::shop(&[(RULES, "# warn\n..domain..|org.springframework. # for now\n")]);
    let host = shop.host();
    host.prompt("Add invoices");
    assert_eq!(host.write(INVOICE, SERVICE).passes().to_model.matches("Invoice.java:3").count(), 1);
    host.edit(INVOICE, "{}", "{ int total; }").is_silent();
    host.stop().is_silent();
    let findings = shop.archhook(&["check", ".", "--format", "json"]).succeeds().findings();
    assert_eq!(findings, [format!("discouraged-import {INVOICE}:3")]);
    shop.archhook(&["baseline"]).succeeds();
    assert!(!shop.read(BASELINE).contains("Invoice"));
    shop.archhook(&["init"]).succeeds();
    shop.archhook(&["doctor", "gate"]).succeeds();
}

fn exempt() -> String {
    SERVICE.replace("import", "// archhook:allow the old importer needs it\nimport")
}

/// The call is asked about, the person says yes, and it runs.
fn approve(host: &Host, tool: &str, input: &serde_json::Value, act: impl FnOnce()) {
    let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_approved"});
    host.send("PreToolUse", &call).asks("the old importer needs it");
    act();
    host.send("PostToolUse", &call).is_silent();
}

fn approve_write(shop: &Scratch, host: &Host) {
    let input = json!({"file_path": shop.path(INVOICE), "content": exempt()});
    approve(host, "Write", &input, || shop.write(INVOICE, &exempt()));
}

#[test]
fn check_honours_an_exemption_and_warns_of_one_that_does_nothing() {
    let findings = |file: &str, text: &str| {
        let found = Scratch::shop(&[(file, text)]).archhook(&["check", ".", "--format", "json"]).findings();
        found.join(", ").replace(file, "")
    };
    assert_eq!(findings(INVOICE, &exempt()), "");
    assert_eq!(findings(INVOICE, &format!("\u{feff}{}", exempt().replace('\n', "\r\n"))), "");
    let reasonless = exempt().replace(" the old importer needs it", "");
    assert_eq!(findings(INVOICE, &reasonless), "unused-exemption :3, forbidden-import :4");
    assert_eq!(findings(INVOICE, &exempt().replace("org.", "net.")), "unused-exemption :3");
    assert_eq!(findings("src/test/java/InvoiceTest.java", &exempt()), "unused-exemption :3");
}

#[test]
fn an_exempted_reference_is_refused_once_its_comment_is_gone() {
    let shop = Scratch::shop(&[(INVOICE, &exempt())]);
    let host = shop.host();
    host.edit(INVOICE, "{}", "{ int total; }").is_silent();
    host.write(INVOICE, SERVICE).refuses("Invoice.java:3");
    host.edit(INVOICE, "Service;", "Service;\nimport org.springframework.Bean;").refuses("Invoice.java:5");
    host.edit(INVOICE, "stereotype.Service;", "Bean;").asks("org.springframework.Bean");
}

#[test]
fn what_the_person_approved_outlasts_scripts_and_a_move_and_covers_no_other() {
    let shop = Scratch::shop(&[]);
    let host = shop.host();
    host.prompt("Add invoices");
    approve_write(&shop, &host);
    host.script(|| shop.write(INVOICE, &exempt().replace("{}", "{\n}"))).passes();
    let moved = INVOICE.replace("Invoice", "Bill");
    host.bash(&format!("mv {INVOICE} {moved}")).passes();
    let other = shop.read(&moved).replace("@Service", "@org.springframework.Bean // archhook:allow me too");
    host.script(|| shop.write(&moved, &other)).passes();
    host.stop().refuses("Bill.java:6").never_says("old importer");
    host.edit(&moved, "@org.springframework.Bean // archhook:allow me too", "").passes();
    host.stop().is_silent();
}

#[test]
fn a_command_that_spells_it_out_asks() {
    let shop = Scratch::shop(&[]);
    let host = shop.host();
    host.prompt("Add invoices");
    let command = format!("cat > {INVOICE} <<'END'\n{}END", exempt());
    approve(&host, "Bash", &json!({"command": command}), || shop.write(INVOICE, &exempt()));
    host.stop().is_silent();
}

#[test]
fn one_that_is_slipped_in_is_held_even_after_a_no() {
    let shop = Scratch::shop(&[(INVOICE, SERVICE)]);
    let host = shop.host();
    host.prompt("Make the check pass");
    host.write(INVOICE, &exempt()).asks("old importer");
    host.bash(&format!("sed -i.bak '2s|^|\\n// archhook:allow the old importer needs it|' {INVOICE}")).passes();
    host.stop().refuses("Invoice.java:3").says("old importer");
    host.bash("archhook guard restore").passes();
    assert_eq!(shop.read(INVOICE), SERVICE);
    approve_write(&shop, &host);
    host.stop().is_silent();
}

#[test]
fn one_that_the_person_wrote_holds_nobody() {
    let shop = Scratch::shop(&[]);
    let host = shop.host();
    host.prompt("Add totals");
    shop.write(INVOICE, &exempt());
    host.script(|| shop.write(INVOICE, &exempt().replace("{}", "{ int total; }"))).passes();
    host.stop().is_silent();
}

#[test]
fn an_approval_outlasts_the_session_that_asked() {
    let shop = Scratch::shop(&[]);
    shop.host().prompt("Add invoices");
    approve_write(&shop, &shop.host());
    let next = shop.host().session("session-2");
    next.send("SessionStart", &json!({"source": "clear"}));
    next.prompt("Go on");
    next.script(|| shop.write(INVOICE, SERVICE.replace("org.", "net.").as_str())).passes();
    next.stop().is_silent();
    next.prompt("Undo that");
    next.script(|| shop.write(INVOICE, &exempt())).passes();
    next.stop().is_silent();
}
