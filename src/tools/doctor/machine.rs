//! The build, and the machine that it would run on. Nothing here starts a JVM.

use super::Line;
use super::label::{BUILD, HEAD, JAVA, PLATFORM, ROOT, SHADOWING, THREADS};
use crate::build;
use crate::policy::{Policy, Version};
use crate::project::Project;
use crate::source::spring::{self, Property};
use crate::tools::kit;
use crate::workspace::{POLICY_FILE, Root, env, git, text};

const FIRST_WITH_VIRTUAL_THREADS: u32 = 21;
const VIRTUAL: &str = "spring.threads.virtual.enabled";
const KEEP_ALIVE: &str = "spring.main.keep-alive";

pub fn lines(project: &Project, policy: &Policy) -> Vec<Line> {
    let root = &project.root;
    // The guides assume a platform. A project that has only the sensors may be on any.
    let has_guides = root.dir.join(kit::STAMP_FILE).exists();
    let mut lines =
        vec![build_tool(project), head(root), java(project), Line::note(&ROOT, root.dir.display().to_string())];
    lines.extend(shadowing(root));
    let of_guides = has_guides.then(|| policy.export.min_spring_boot.map_or("4.0".into(), |floor| floor.to_string()));
    lines.extend(platform(project, policy.doctor.platform.min_line.as_deref().or(of_guides.as_deref())));
    lines.extend(virtual_threads(project, has_guides));
    lines
}

fn build_tool(project: &Project) -> Line {
    match build::describe(project) {
        None => Line::note(&BUILD, "no Maven or Gradle build, so no tests run at Stop"),
        Some(build) if !build.runs_at_stop => Line::note(&BUILD, "tests.enabled is false, so no tests run at Stop"),
        Some(build) => {
            let message =
                format!("There is no wrapper and no {} on PATH, so no tests run at Stop. Install one.", build.program);
            Line::of(
                &BUILD,
                (!build.can_start).then(|| BUILD.error(POLICY_FILE, message)).into_iter().collect(),
                build.command,
            )
        }
    }
}

fn head(root: &Root) -> Line {
    match git::run(&root.dir, &["rev-parse", "--short", "--verify", "-q", "HEAD"], &[]) {
        _ if root.checkout.is_none() => Line::of(
            &HEAD,
            vec![HEAD.error(".", "This is no git repository, so nothing is swept or tested at Stop. Run `git init`.")],
            "",
        ),
        Ok(done) if done.status.success() => Line::of(&HEAD, Vec::new(), text::decode(&done.stdout).trim()),
        Ok(_) => Line::of(&HEAD, vec![HEAD.warning(".", "There is no commit yet.")], "none"),
        Err(cause) => Line::unchecked(&HEAD, cause),
    }
}

fn java(project: &Project) -> Line {
    let Some(home) = build::jdk_home() else {
        return Line::note(&JAVA, "none found; only the tests at Stop need one");
    };
    let Some((has, needs)) = build::jdk_shortfall(project, &home) else {
        return Line::note(&JAVA, home.display().to_string());
    };
    let message = format!(
        "The JDK in {} is Java {has}, too old for a build that needs {needs}, so no tests run at Stop. Set JAVA_HOME to a newer one.",
        home.display()
    );
    Line::of(&JAVA, vec![JAVA.warning(".", message)], format!("Java {has}"))
}

/// A personal skill outranks the project's, and with it goes what the team wrote.
fn shadowing(root: &Root) -> Option<Line> {
    let personal = env::client_dir().unwrap_or_default().join("skills");
    let skills = std::fs::read_dir(root.dir.join(".claude/skills")).ok()?.flatten().map(|skill| skill.file_name());
    let hidden = skills.filter(|name| personal.join(name).join("SKILL.md").is_file()).map(|name| {
        let message =
            format!("Your personal skill {} runs in its place. Rename or remove that.", personal.join(&name).display());
        SHADOWING.error(&format!(".claude/skills/{}/SKILL.md", name.display()), message)
    });
    Some(Line::of(&SHADOWING, hidden.collect(), "none"))
}

fn platform(project: &Project, floor: Option<&str>) -> Option<Line> {
    let version = build::spring_boot_version(project)?;
    let line = |text: &str| Version::try_from(text.split(['.', '-']).take(2).collect::<Vec<_>>().join(".")).ok();
    let is_older = floor.filter(|floor| line(&version).zip(line(floor)).is_some_and(|(own, floor)| own < floor));
    let warning =
        is_older.map(|floor| PLATFORM.warning(POLICY_FILE, format!("The project wants Spring Boot {floor} or later.")));
    Some(Line::of(&PLATFORM, warning.into_iter().collect(), format!("Spring Boot {version}")))
}

fn virtual_threads(project: &Project, are_expected: bool) -> Option<Line> {
    build::java_version(project).filter(|release| *release >= FIRST_WITH_VIRTUAL_THREADS)?;
    let configs = project.files("", spring::is_configuration).ok()?;
    let documents = |file: &String| spring::parse(file, &text::read(&project.root.dir.join(file)).ok()??).ok();
    let properties: Vec<_> = configs.iter().filter_map(documents).flatten().flat_map(|it| it.properties).collect();
    // A placeholder counts by its default.
    let is = |name: &str, value: &str| {
        let has_value = |it: &Property| it.value.trim_end_matches('}').to_lowercase().ends_with(value);
        properties.iter().any(|it| it.is(name) && has_value(it))
    };
    // A web server keeps the JVM alive with a thread of its own.
    let serves_web = || {
        let starters: Vec<&str> = serde_json::from_str(include_str!("web-starters.json")).unwrap_or_default();
        !is("spring.main.web-application-type", "none") && build::declares_dependency(project, &starters)
    };
    let warning = |message: String| vec![THREADS.warning(configs.first().map_or(".", String::as_str), message)];
    Some(match (is(VIRTUAL, "true"), is(KEEP_ALIVE, "true") || serves_web()) {
        (true, true) => Line::of(&THREADS, Vec::new(), "on"),
        (true, false) => Line::of(
            &THREADS,
            warning(format!("Virtual threads do not keep the JVM alive. Set {KEEP_ALIVE} to true.")),
            "on",
        ),
        (false, true) if are_expected => Line::of(&THREADS, warning(format!("Set {VIRTUAL} to true.")), "off"),
        (false, false) if are_expected => {
            Line::of(&THREADS, warning(format!("Set {VIRTUAL} and {KEEP_ALIVE} to true.")), "off")
        }
        (false, _) => Line::note(&THREADS, format!("off; {VIRTUAL} switches them on")),
    })
}
