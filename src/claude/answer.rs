//! The JSON with which a hook answers. It never says `allow`, which would skip the person's own
//! permission prompt.

use serde_json::{Map, Value, json};

use super::EventName;
use crate::report::{Refusal, Verdict};

/// `None` when there is nothing to say.
pub fn render(event: EventName, verdict: &Verdict) -> Option<String> {
    let mut answer = Map::new();
    let mut specific = Map::new();
    let mut context = verdict.for_model.clone();
    let refusal = joined(&verdict.reasons());
    match event {
        EventName::PreToolUse => {
            let decision =
                refusal.map(|reason| ("deny", reason)).or(joined(&verdict.questions).map(|why| ("ask", why)));
            if let Some((decision, reason)) = decision {
                specific.insert("permissionDecision".into(), decision.into());
                specific.insert("permissionDecisionReason".into(), reason.into());
            }
        }
        // A block here would end the turn without a Stop.
        EventName::PostToolBatch => context.extend(refusal),
        _ => {
            if let Some(reason) = refusal {
                answer.insert("decision".into(), "block".into());
                answer.insert("reason".into(), reason.into());
            }
        }
    }
    if let Some(context) = joined(&context) {
        specific.insert("additionalContext".into(), context.into());
    }
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), json!(event));
        answer.insert("hookSpecificOutput".into(), specific.into());
    }
    if !verdict.for_person.is_empty() {
        answer.insert("systemMessage".into(), verdict.for_person.join("\n").into());
    }
    (!answer.is_empty()).then(|| Value::Object(answer).to_string())
}

/// An answer that only tells the person something.
pub fn notice(text: &str) -> String {
    json!({"systemMessage": text}).to_string()
}

/// Reads a hook's answer back, as the client would. Output that is not JSON says nothing.
pub fn read(stdout: &[u8]) -> Verdict {
    let answer: Value = serde_json::from_slice(stdout).unwrap_or_default();
    let specific = &answer["hookSpecificOutput"];
    let text = |value: &Value| value.as_str().map(str::to_owned).into_iter().collect::<Vec<_>>();
    let reason = |decision: &str| {
        let decided = specific["hookEventName"] == "PreToolUse" && specific["permissionDecision"] == decision;
        if decided { text(&specific["permissionDecisionReason"]) } else { Vec::new() }
    };
    let reasons = if answer["decision"] == "block" { text(&answer["reason"]) } else { reason("deny") };
    Verdict {
        refusals: reasons.into_iter().map(|reason| Refusal { reason, ..Refusal::default() }).collect(),
        questions: reason("ask"),
        for_model: text(&specific["additionalContext"]),
        for_person: text(&answer["systemMessage"]),
        ..Verdict::default()
    }
}

fn joined(texts: &[String]) -> Option<String> {
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}
