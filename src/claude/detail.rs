//! What an event says besides the facts that checks decide on: the words for the audit trail. A field
//! of an unexpected type counts as absent, so that none of this can keep an event from being judged.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::ToolCall;

#[derive(Debug, Default)]
pub struct Detail {
    /// Why a tool or the API failed, or why a permission was denied.
    pub cause: Option<String>,
    /// What was typed after a `/command`.
    pub arguments: Option<String>,
    /// How long a tool ran, without hooks and permission prompts.
    pub duration_ms: Option<u64>,
}

pub(super) fn lenient<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

impl ToolCall {
    /// The few words that say what a call was for: a skill's arguments, an agent's task, an address.
    pub fn purpose(&self) -> Option<String> {
        let input: Value = lenient(self.input.as_deref())?;
        let keys = ["args", "command", "description", "url", "query", "pattern"];
        keys.iter().find_map(|key| input[key].as_str()).map(str::to_owned)
    }

    pub fn asks_person(&self) -> bool {
        self.name == "AskUserQuestion"
    }

    /// Each question that this call puts to the person, with the answer once there is one.
    pub fn questions(&self) -> Vec<(String, Option<String>)> {
        let [input, response] =
            [&self.input, &self.response].map(|raw| lenient::<Value>(raw.as_deref()).unwrap_or_default());
        let asked = input["questions"].as_array().into_iter().flatten().filter_map(|one| one["question"].as_str());
        let answer = |question: &str| [&response, &input].iter().find_map(|side| side["answers"][question].as_str());
        asked.map(|question| (question.to_owned(), answer(question).map(str::to_owned))).collect()
    }
}
