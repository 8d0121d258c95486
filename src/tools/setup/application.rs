//! Which source files hold a Spring Boot application.

use crate::workspace::{Root, text};

pub const ANNOTATION: &str = "SpringBootApplication";
/// What [`ANNOTATION`] stands for. One of them alone is also found on plain configuration.
const PARTS: [&str; 2] = ["SpringBootConfiguration", "EnableAutoConfiguration"];
const STARTERS: [&str; 2] = ["SpringApplication", "runApplication"];

/// The text of the root-relative `file`, if that declares an application.
pub fn read(root: &Root, file: &str) -> Option<String> {
    text::read(&root.dir.join(file)).ok()?.filter(|source| is_declared_in(source))
}

fn is_declared_in(source: &str) -> bool {
    let has = |name: &str| source.contains(name) && source.lines().any(|line| is_annotated(line, name));
    let parts = PARTS.into_iter().filter(|name| has(name)).count();
    has(ANNOTATION) || parts == PARTS.len() || (parts > 0 && STARTERS.iter().any(|call| source.contains(call)))
}

fn is_annotated(line: &str, annotation: &str) -> bool {
    let code = line.split("//").next().unwrap_or_default().trim_start();
    let mut annotations = code.split('@').skip(1).filter_map(|rest| rest.split(['(', ' ', '\t']).next());
    !code.starts_with(['*', '/'])
        && annotations.any(|name| name.rsplit('.').next() == Some(annotation) && !code.contains("\"@"))
}
