//! archhook's entries in the client's settings. Edits keep the rest of the file as it was typed.

pub mod notice;
mod ownership;

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

pub use self::ownership::{is_registration, is_simple, named_mode};
use crate::policy::has_our_name;

/// An event that `hook` must hear.
pub struct Wanted {
    pub event: &'static str,
    /// The matcher that is written. Empty for events that are registered without one.
    pub tools: &'static [&'static str],
    /// For the others, what a matcher must not leave out. Empty where the client ignores matchers.
    pub subjects: &'static [&'static str],
    /// Seconds, where the client's default will not do.
    pub timeout: Option<u64>,
}

const fn on(event: &'static str, tools: &'static [&'static str]) -> Wanted {
    Wanted { event, tools, subjects: &[], timeout: None }
}

const fn on_all(event: &'static str, subjects: &'static [&'static str]) -> Wanted {
    Wanted { event, tools: &[], subjects, timeout: None }
}

pub const STOP_SECONDS: u64 = 600;
/// With a shorter timeout, a busy machine or a call to git ends the hook before it answers.
pub const SAFE_SECONDS: f64 = 1.0;
/// With a shorter one, starting the process takes most of it.
const LEAST_SECONDS: f64 = 0.01;

pub const WANTED: &[Wanted] = &[
    on_all("SessionStart", &["startup"]),
    on("UserPromptSubmit", &[]),
    on_all("UserPromptExpansion", &["any-other-skill"]),
    on(
        "PreToolUse",
        &[
            "Write",
            "Edit",
            "MultiEdit",
            "NotebookEdit",
            "Bash",
            "PowerShell",
            "Skill",
            "Agent",
            "Read",
            "Grep",
            "AskUserQuestion",
        ],
    ),
    on("PostToolUse", &["Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "PowerShell", "AskUserQuestion"]),
    on_all("PostToolUseFailure", &["Bash"]),
    on("PostToolBatch", &[]),
    on_all("PermissionRequest", &["Write", "Edit", "Bash"]),
    on_all("PermissionDenied", &["Write", "Edit", "Bash"]),
    on_all("SubagentStart", &["general-purpose"]),
    on_all("SubagentStop", &["general-purpose"]),
    Wanted { event: "Stop", tools: &[], subjects: &[], timeout: Some(STOP_SECONDS) },
    on_all("StopFailure", &["rate_limit"]),
    on_all("PreCompact", &["manual", "auto"]),
    on_all("ConfigChange", &["project_settings", "local_settings"]),
    on_all("SessionEnd", &["clear", "other"]),
];

/// How `hook` is to be registered.
pub struct Registration {
    /// `archhook`, or the path of a binary.
    pub command: String,
    /// Whether a hook that fails to run blocks the tool call.
    pub fail_closed: bool,
    /// For a build that needs longer than usual.
    pub stop_seconds: Option<u64>,
    /// What the notice tells a teammate without the binary to run.
    pub install_command: Option<String>,
}

/// With the archhook on `PATH`.
impl Default for Registration {
    fn default() -> Self {
        Self { command: "archhook".into(), fail_closed: false, stop_seconds: None, install_command: None }
    }
}

/// The program that `handler` runs, and its arguments. Shell form counts too.
pub fn words(handler: &Value) -> Option<Vec<String>> {
    let command = handler["command"].as_str()?;
    match handler["args"].as_array() {
        Some(arguments) => {
            Some([command].into_iter().chain(arguments.iter().filter_map(Value::as_str)).map(str::to_owned).collect())
        }
        None => shlex::split(&command.replace('\\', "/")),
    }
}

/// Whether this entry of a handler keeps the client from waiting for its answer to every event.
pub fn silences(key: &str, value: &Value) -> bool {
    match key {
        "if" => !value.is_null(),
        "async" | "asyncRewake" => *value == true,
        "timeout" => value.as_f64().is_some_and(|seconds| seconds < LEAST_SECONDS),
        _ => false,
    }
}

/// Every handler of every event; none if `settings` is not JSON.
pub fn all_handlers(settings: &str) -> Vec<Value> {
    handlers_in(&serde_json::from_str(settings).unwrap_or_default()).cloned().collect()
}

pub fn handlers_in(settings: &Value) -> impl Iterator<Item = &Value> {
    let groups = settings["hooks"].as_object().into_iter().flatten().filter_map(|(_, groups)| groups.as_array());
    groups.flatten().filter_map(|group| group["hooks"].as_array()).flatten()
}

/// The arguments with which `handler` may run archhook. A wrapper or a longer command counts, since it may be
/// all that guards a project; only what [`is_registration`] may be changed.
pub fn archhook_arguments(handler: &Value) -> Option<Vec<String>> {
    let mut words = words(handler)?.into_iter();
    let (program, arguments) = (words.next()?, words.collect::<Vec<_>>());
    let name = program.rsplit(['/', '\\']).next()?.to_lowercase();
    let is_wrapper = name.starts_with("archhook") && arguments == ["hook"];
    (has_our_name(&program) || is_wrapper).then_some(arguments)
}

fn runs_hook(handler: &Value) -> bool {
    words(handler).is_some_and(|words| words.last().is_some_and(|last| last == "hook")) && is_registration(handler)
}

/// The command lines that mention archhook, and are the person's own.
pub fn lookalikes(settings: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for handler in all_handlers(settings) {
        let arguments = handler["args"].as_array().into_iter().flatten();
        let words: Vec<&str> = [&handler["command"]].into_iter().chain(arguments).filter_map(Value::as_str).collect();
        let line = words.join(" ");
        if line.contains("archhook") && !is_ours(&handler) && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

fn is_ours(handler: &Value) -> bool {
    is_registration(handler) || handler["command"].as_str().is_some_and(notice::is_notice)
}

/// `settings` with `hook` registered once on every event it needs.
pub fn register(settings: &str, registration: &Registration) -> Result<String> {
    let document = parse(settings)?;
    let top = document.object_value_or_create().context("it does not hold a JSON object")?;
    let hooks = top.object_value_or_create("hooks").context("\"hooks\" is not an object")?;
    for wanted in WANTED {
        let groups =
            hooks.array_value_or_create(wanted.event).with_context(|| format!("\"{}\" is not a list", wanted.event))?;
        let ours: Vec<_> = handlers(&hooks, wanted.event).into_iter().filter(|found| runs_hook(&found.value)).collect();
        let group = group(wanted, registration, ours.first().map(|found| &found.value));
        let up_to_date = matches!(&ours[..], [only]
            if only.value == group["hooks"][0] && only.matcher == group["matcher"]);
        if !up_to_date {
            ours.into_iter().for_each(Found::remove);
            groups.append(cst_input(&group));
        }
        if wanted.event == "SessionStart" && registration.command == "archhook" {
            set_notice(&handlers(&hooks, wanted.event), &groups, registration.install_command.as_deref());
        }
    }
    Ok(document.to_string())
}

fn set_notice(handlers: &[Found], groups: &CstArray, install_command: Option<&str>) {
    let wanted = Value::from(notice::command(install_command));
    let commands =
        || handlers.iter().filter_map(|it| Some((it.value["command"].as_str()?, it.handler.get("command")?)));
    if !commands().any(|(command, _)| notice::is_notice(command)) {
        groups.append(cst_input(&json!({"hooks": [{"type": "command", "command": wanted}]})));
    }
    for (_, property) in commands().filter(|(command, _)| notice::is_outdated(command, install_command)) {
        property.set_value(cst_input(&wanted));
    }
}

/// What a person added to the `existing` handler, such as a longer timeout, is kept.
fn group(wanted: &Wanted, registration: &Registration, existing: Option<&Value>) -> Value {
    let mut handler = existing.cloned().unwrap_or_else(|| json!({}));
    handler["type"] = "command".into();
    handler["command"] = registration.command.as_str().into();
    handler["args"] = json!(["hook"]);
    if let Some(fields) = handler.as_object_mut() {
        let is_safe = |timeout: &Value| timeout.as_f64().is_some_and(|seconds| seconds >= SAFE_SECONDS);
        fields.retain(|key, value| match key.as_str() {
            "timeout" => is_safe(value),
            // Whatever its value: a wrong one would cost the hook, or the file.
            _ => !silences(key, &Value::Bool(true)),
        });
    }
    let least = wanted.timeout.max(registration.stop_seconds.filter(|_| wanted.event == "Stop"));
    if let Some(seconds) = least.filter(|seconds| handler["timeout"].as_u64().is_none_or(|set| set < *seconds)) {
        handler["timeout"] = seconds.into();
    }
    if registration.fail_closed && wanted.event == "PreToolUse" {
        handler["onFailure"] = "block".into();
    }
    match wanted.tools {
        [] => json!({"hooks": [handler]}),
        tools => json!({"matcher": tools.join("|"), "hooks": [handler]}),
    }
}

/// `settings` without archhook's handlers, and without the lists that held nothing else.
pub fn unregister(settings: &str) -> Result<String> {
    remove_handlers(settings, is_ours)
}

pub fn remove_handlers(settings: &str, unwanted: impl Fn(&Value) -> bool) -> Result<String> {
    let document = parse(settings)?;
    let Some(property) = document.object_value().and_then(|top| top.get("hooks")) else { return Ok(settings.into()) };
    let Some(hooks) = property.object_value() else { return Ok(settings.into()) };
    let mut removed_any = false;
    for event in hooks.properties() {
        let found = handlers(&hooks, &event.decoded_name().unwrap_or_default());
        for handler in found.into_iter().filter(|handler| unwanted(&handler.value)) {
            handler.remove();
            removed_any = true;
            if event.array_value().is_some_and(|groups| groups.elements().is_empty()) {
                event.clone().remove();
            }
        }
    }
    if removed_any && hooks.properties().is_empty() {
        property.remove();
    }
    Ok(document.to_string())
}

/// A handler in the settings, and the group that holds it.
struct Found {
    value: Value,
    matcher: Value,
    handler: CstObject,
    group: CstObject,
}

impl Found {
    fn remove(self) {
        self.handler.remove();
        if self.group.array_value("hooks").is_some_and(|rest| rest.elements().is_empty()) {
            self.group.remove();
        }
    }
}

fn handlers(hooks: &CstObject, event: &str) -> Vec<Found> {
    let objects = |parent: &CstObject, key: &str| -> Vec<CstObject> {
        parent.array_value(key).iter().flat_map(CstArray::elements).filter_map(|node| node.as_object()).collect()
    };
    let mut found = Vec::new();
    for group in objects(hooks, event) {
        let matcher = group.get("matcher").and_then(|property| property.to_serde_value()).unwrap_or_default();
        found.extend(objects(&group, "hooks").into_iter().map(|handler| Found {
            value: handler.to_serde_value().unwrap_or_default(),
            matcher: matcher.clone(),
            handler,
            group: group.clone(),
        }));
    }
    found
}

fn parse(settings: &str) -> Result<CstRootNode> {
    // The client ignores a whole file that is not strict JSON, and our hooks with it.
    if !settings.trim().is_empty()
        && let Err(cause) = serde_json::from_str::<Value>(settings)
    {
        bail!("it is not valid JSON: {cause}");
    }
    Ok(CstRootNode::parse(settings, &ParseOptions::default())?)
}

pub fn cst_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(cst_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), cst_input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_plugin_registers_what_init_does() {
        let registration = Registration::default();
        crate::policy::assert_published("dist/plugin/hooks/hooks.json", &register("", &registration).unwrap());
        let manifest: Value =
            serde_json::from_str(include_str!("../../dist/plugin/.claude-plugin/plugin.json")).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }
}
