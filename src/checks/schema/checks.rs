//! Every check of `schema`. The table in `docs/schema.md` is made from this one.

use crate::report::Check;
use crate::report::Severity::{Error, Warning};

macro_rules! checks {
    ($($name:ident: $code:literal, $severity:ident, $summary:literal;)*) => {
        $(pub static $name: Check = Check { code: $code, severity: $severity, summary: $summary, page: "docs/schema.md" };)*
        #[cfg(test)]
        pub static ALL: &[&Check] = &[$(&$name),*];
    };
}

checks! {
    FILE_UNREADABLE: "file-unreadable", Error, "The file is binary, too large, not valid JSON, or cannot be opened.";
    NEVER_LOADED: "file-never-loaded", Error, "Claude Code does not load a file of this name, or in this place.";
    CANNOT_START: "cannot-start", Error, "A skill or agent is not loaded from its folder or under its name, or has no tool.";
    NOBODY_MAY_START: "nobody-may-start", Warning, "A skill is closed both to the person and to the model.";
    AGENT_MISSING: "agent-missing", Warning, "A skill forks into an agent that does not exist.";
    NAME_SHARED: "name-shared", Warning, "Two agents have one name, and only one is loaded.";
    FRONTMATTER_LOST: "frontmatter-lost", Error, "Claude Code reads none of the frontmatter.";
    FRONTMATTER_CUT: "frontmatter-cut", Error, "`---` in a value ends the frontmatter, and the later fields are lost.";
    LENIENT_YAML: "yaml-lenient", Warning, "Claude Code reads this frontmatter, but it is not YAML.";
    REPEATED_KEY: "key-repeated", Warning, "A key is set twice, and only the last counts.";
    NEAR_MISS: "key-near-miss", Error, "A key is a misspelling of a real one, or another kind of file's name for it.";
    UNKNOWN_KEY: "key-unknown", Warning, "Claude Code ignores this key.";
    NOT_PERSONAL: "key-not-personal", Warning, "`archhook.local.json` does not take this key.";
    KEY_MISSING: "key-missing", Error, "A key that Claude Code needs is missing.";
    WRONG_VALUE: "value-wrong", Error, "A value has the wrong type, or is a misspelling of a real one.";
    UNKNOWN_VALUE: "value-unknown", Warning,
        "A tool, model, event or other value is not one that Claude Code is known to have.";
    VALUE_IGNORED: "value-ignored", Warning, "Claude Code ignores or replaces this value, and loads the rest.";
    VALUE_CUT: "value-cut", Error, "An unquoted ` #` cuts a description short.";
    DESCRIPTION: "description-weak", Warning,
        "The description is missing, a bare caption, too long, or does not say when to use it.";
    RULE_WITHOUT_PATHS: "rule-without-paths", Warning, "A rule has no `paths`, so it is in every conversation.";
    BUILT_IN_NAME: "name-built-in", Warning, "A skill has the name of a built-in command.";
    RELATIVE_INJECTION: "injection-relative-path", Warning,
        "An injected command reads a path that depends on the working directory.";
    ARGUMENTS_MISSPELT: "arguments-misspelt", Warning, "A placeholder looks like `$ARGUMENTS`, and is not replaced.";
    HOUSE_RULE: "house-rule", Error, "A rule that the project's policy states is broken.";
    CLASS: "class", Error, "A skill or agent is in no class or in several, or a class is incomplete.";
    HOOK_SHAPE: "hook-shape", Error, "Claude Code drops this hook.";
    NEVER_FIRES: "hook-never-fires", Error, "A matcher or an `if` can never match.";
    MATCHER_IGNORED: "matcher-ignored", Warning, "This event ignores matchers, so the hook runs every time.";
    NOT_EXPANDED: "variable-not-expanded", Error,
        "A hook in exec form holds a variable that only a shell would expand.";
    HOOKS_NOT_READ: "hooks-not-read", Warning, "Hooks stand in a file that Claude Code does not read.";
    SCRIPT_MISSING: "script-missing", Warning, "A hook starts a script that is gone, or is not executable.";
    PATH_UNQUOTED: "path-unquoted", Warning, "A hook leaves the project's path unquoted, and that holds a space.";
    RULE_INEFFECTIVE: "permission-ineffective", Warning, "A `deny` or `ask` rule can never match.";
    SECRET: "secret", Error, "A shared file holds a literal secret.";
    BAD_GLOB: "glob-invalid", Error, "A glob cannot be compiled, so it matches nothing.";
    BAD_PATTERN: "pattern-invalid", Warning,
        "A regular expression in the policy cannot be compiled, so it is not applied.";
}
