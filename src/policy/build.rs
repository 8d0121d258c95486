//! The build gate and the formatter.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Tests {
    /// Whether the tests run at Stop. Default: true.
    pub enabled: bool,
    /// Whether Stop runs the test classes that a change can affect, or all of each such module. Default: classes.
    pub select: Select,
    /// Maven's goals and options. Default: test -Djacoco.skip=true; for whole modules, verify -DskipITs -Djacoco.skip=true.
    pub stop_maven_args: Vec<String>,
    /// Gradle's tasks, then its options. Default: test.
    pub stop_gradle_args: Vec<String>,
    /// The build is ended this many seconds after the Stop. Keep it under the hook's own timeout. Default: 540.
    pub timeout_seconds: u32,
    /// Globs for further files that the tests depend on, such as "api/*.yaml".
    pub watch: Vec<String>,
    /// For how many minutes a running subagent that writes code may put the tests off. Default: 120.
    pub writer_agent_max_minutes: u32,
}

impl Default for Tests {
    fn default() -> Self {
        Self {
            enabled: true,
            select: Select::Classes,
            stop_maven_args: Vec::new(),
            stop_gradle_args: Vec::new(),
            timeout_seconds: 540,
            watch: Vec::new(),
            writer_agent_max_minutes: 120,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Select {
    Classes,
    Modules,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Build {
    /// Which build runs where the project has both. Default: the one with a wrapper, then Maven.
    pub tool: Option<Tool>,
    /// When the model hears of compile errors. Default: stop.
    pub compile: Compile,
    /// Seconds after which a compilation that follows a write is ended. Default: 150.
    pub compile_timeout_seconds: u32,
}

impl Default for Build {
    fn default() -> Self {
        Self { tool: None, compile: Compile::Stop, compile_timeout_seconds: 150 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    #[serde(alias = "Maven")]
    Maven,
    #[serde(alias = "Gradle")]
    Gradle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compile {
    /// With the tests, since the middle of a refactoring does not compile.
    Stop,
    /// Also after each batch of tool calls that wrote source files.
    Batch,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct BuildTools {
    /// Changes to the built-in settings of Maven and Gradle. Their order is the order of preference.
    pub tools: Vec<ToolSettings>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct ToolSettings {
    /// "maven" or "gradle".
    pub id: String,
    /// The wrapper's name on Unix, then on Windows. An empty list means the tool on PATH.
    pub wrapper: Option<Vec<String>>,
    /// Names of build files, added to the built-in ones.
    pub module_files: Vec<String>,
    /// The arguments that compile. {module} stands for the modules' folders, {task} for a task prefix such as ":app:".
    pub compile: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Format {
    /// Whether the build's own formatter runs on the changed files before the tests. Default: true.
    pub enabled: bool,
    /// Seconds after which the formatter is ended. Default: 75.
    pub timeout_seconds: u32,
}

impl Default for Format {
    fn default() -> Self {
        Self { enabled: true, timeout_seconds: 75 }
    }
}
