//! JVM flags that suit a short run: one compiler tier, a collector with no threads of its own, and no full collection
//! just because classes were loaded.

use super::Tool;
use super::tool::Build;
use crate::policy::build::Select;
use crate::workspace::{env, text};

/// Both Maven's JVM and the one that it forks read this, and a flag on their command line overrides it.
pub const VARIABLE: &str = "JAVA_TOOL_OPTIONS";

/// Each with the parts of the flags that would clash with it.
pub const FLAGS: [(&str, &[&str]); 3] = [
    ("-XX:TieredStopAtLevel=1", &["Tiered", "-Xint", "-Xcomp", "JVMCI"]),
    ("-XX:+UseSerialGC", &["GC", "-Xgcpolicy", "-XX:Flags", "-XX:VMOptionsFile"]),
    ("-XX:MetaspaceSize=256m", &["Metaspace"]),
];
const VARIABLES: [&str; 5] = [VARIABLE, "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "MAVEN_OPTS", "MAVEN_ARGS"];

/// The value for [`VARIABLE`]. Gradle's daemon outlives the run, so its script gives the flags to the tests alone.
pub fn flags(build: &Build<'_>, arguments: &[String]) -> Option<String> {
    if build.tool != Tool::Maven || build.policy.tests.select == Select::Modules {
        return None;
    }
    let ours = free_beside(&maven_settings(build, arguments));
    (!ours.is_empty()).then(|| env::var(VARIABLE).into_iter().chain([ours.join(" ")]).collect::<Vec<_>>().join(" "))
}

/// The text of every place in which the project or the person may configure Maven.
pub fn maven_settings(build: &Build<'_>, arguments: &[String]) -> String {
    let scripts = build.model().modules.into_iter().flat_map(|module| module.scripts);
    let files =
        scripts.chain([".mvn/jvm.config", ".mvn/maven.config"].map(String::from)).map(|it| build.dir().join(it));
    let personal =
        std::env::home_dir().into_iter().flat_map(|home| [home.join(".mavenrc"), home.join(".m2/settings.xml")]);
    let texts = files.chain(personal).filter_map(|file| text::read(&file).ok()?);
    texts.chain(VARIABLES.into_iter().filter_map(env::var)).chain(arguments.to_vec()).collect::<Vec<_>>().join(" ")
}

fn free_beside(settings: &str) -> Vec<&'static str> {
    let theirs: Vec<&str> =
        settings.split(|c: char| c.is_whitespace() || "<>\"'".contains(c)).filter(|it| it.contains("-X")).collect();
    let is_free = |clashing: &[&str]| !theirs.iter().any(|flag| clashing.iter().any(|part| flag.contains(part)));
    FLAGS.into_iter().filter(|(_, clashing)| is_free(clashing)).map(|(flag, _)| flag).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_gives_way_to_the_projects_own() {
        assert_eq!(free_beside("<argLine>-Xmx1g</argLine> <!-- GC -->").len(), 3);
        assert_eq!(
            free_beside("<argLine>-XX:+UseG1GC -XX:MaxMetaspaceSize=128m</argLine>"),
            ["-XX:TieredStopAtLevel=1"]
        );
        assert_eq!(free_beside("-DargLine=-XX:-TieredCompilation"), ["-XX:+UseSerialGC", "-XX:MetaspaceSize=256m"]);
    }
}
