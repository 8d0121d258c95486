//! Spring Boot's configuration files: their documents, the profiles that each needs, and their properties.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::yaml::{self, Node, Value};
use super::{Place, Unreadable, properties};

/// No real expression is longer, and this bounds the depth of its brackets.
const MAX_EXPRESSION_BYTES: usize = 256;

/// One that the application itself loads. A config server's files are for other applications.
pub fn is_configuration(file: &str) -> bool {
    let name = file.rsplit_once("src/main/resources/").map(|(_, name)| name.trim_start_matches("config/"));
    name.and_then(|name| name.rsplit_once('.')).is_some_and(|(stem, extension)| {
        (stem == "application" || (stem.starts_with("application-") && !stem.contains('/')))
            && ["properties", "yml", "yaml"].contains(&extension)
    })
}

#[derive(Debug, Clone)]
pub struct Property {
    /// As written, with `[0]` for an item of a list.
    pub name: String,
    /// With its placeholders. What the build fills in, `@name@`, is given as `${name}`.
    pub value: String,
    pub place: Place,
}

#[derive(Debug)]
pub struct Document {
    /// The profile in the name of its file.
    pub file_profile: Option<String>,
    pub properties: Vec<Property>,
}

impl Property {
    /// Whether it is `name`, or an item of that list.
    pub fn is(&self, name: &str) -> bool {
        canonical(self.list_name()) == canonical(name)
    }

    /// Its name without a last `[0]`.
    pub fn list_name(&self) -> &str {
        let item = self.name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        item.filter(|(_, index)| index.parse::<usize>().is_ok()).map_or(&self.name, |(list, _)| list)
    }
}

/// Spring takes `bootstrap-servers` and `bootstrapServers` as one name.
pub fn canonical(name: &str) -> String {
    name.chars().filter(|c| !['-', '_'].contains(c)).map(|c| c.to_ascii_lowercase()).collect()
}

impl Document {
    /// Expressions such as `dev & !cloud`, of which one must hold.
    fn conditions(&self) -> impl Iterator<Item = &str> {
        let is_condition = |it: &&Property| it.is("spring.config.activate.on-profile") || it.is("spring.profiles");
        self.properties.iter().filter(is_condition).map(|it| it.value.as_str()).filter(|it| !it.is_empty())
    }

    /// Every profile that has a say in whether it is read.
    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        let named = self.conditions().flat_map(|expression| expression.split([',', '|', '&', '!', '(', ')', ' ']));
        self.file_profile.as_deref().into_iter().chain(named.filter(|name| !name.is_empty()))
    }

    /// Whether Spring reads it with the profiles `active`, outside any cloud platform.
    pub fn is_active(&self, active: &[String]) -> bool {
        let mut conditions = self.conditions().peekable();
        let needs_cloud = |it: &Property| it.is("spring.config.activate.on-cloud-platform") && it.value != "none";
        self.file_profile.as_ref().is_none_or(|profile| active.contains(profile))
            && !self.properties.iter().any(needs_cloud)
            && (conditions.peek().is_none()
                || conditions.any(|it| it.len() <= MAX_EXPRESSION_BYTES && holds(it, active)))
    }
}

fn holds(expression: &str, active: &[String]) -> bool {
    let expression = expression.trim();
    let split_at = |operators: &[char]| {
        let mut depth = 0;
        let (at, _) = expression.char_indices().find(|(_, c)| {
            depth += i32::from(*c == '(') - i32::from(*c == ')');
            depth == 0 && operators.contains(c)
        })?;
        Some((&expression[..at], &expression[at + 1..]))
    };
    if let Some((left, right)) = split_at(&[',', '|']) {
        holds(left, active) || holds(right, active)
    } else if let Some((left, right)) = split_at(&['&']) {
        holds(left, active) && holds(right, active)
    } else if let Some(negated) = expression.strip_prefix('!') {
        !holds(negated, active)
    } else if let Some(inside) = expression.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        holds(inside, active)
    } else {
        active.iter().any(|profile| profile == expression)
    }
}

/// The documents of an `application.properties` or `application.yml`, or of a profile's.
pub fn parse(file: &str, text: &str) -> Result<Vec<Document>, Unreadable> {
    let name = file.rsplit('/').next().unwrap_or(file);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let text = with_build_tokens_as_placeholders(text);
    let documents = if extension == "properties" { listed(file, &text) } else { nested(file, &text)? };
    let file_profile = stem.strip_prefix("application-");
    let document = |properties| Document { file_profile: file_profile.map(str::to_owned), properties };
    Ok(documents.into_iter().map(document).collect())
}

/// The build replaces `@name@` before Spring reads the file; until then it is not YAML.
fn with_build_tokens_as_placeholders(text: &str) -> std::borrow::Cow<'_, str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([\s:=,/"'])@([\w.-]+)@"#).expect("the tests use this pattern"));
    if text.contains('@') { TOKEN.replace_all(text, "$1$${$2}") } else { text.into() }
}

fn listed(file: &str, text: &str) -> Vec<Vec<Property>> {
    let entries: Vec<_> = properties::entries(text).collect();
    let property = |it: &properties::Entry| Property {
        name: it.key.clone(),
        value: it.value.clone(),
        place: Place::line(file, it.line),
    };
    entries.chunk_by(|a, b| a.document == b.document).map(|document| document.iter().map(property).collect()).collect()
}

fn nested(file: &str, text: &str) -> Result<Vec<Vec<Property>>, Unreadable> {
    let flattened = |root: &Node| {
        let mut properties = Vec::new();
        flatten("", root, &mut properties);
        properties
    };
    Ok(yaml::parse(file, text)?.iter().map(flattened).collect())
}

fn flatten(name: &str, node: &Node, properties: &mut Vec<Property>) {
    match &node.value {
        Value::Map(entries) => {
            let dot = if name.is_empty() { "" } else { "." };
            for (key, child) in entries {
                flatten(&format!("{name}{dot}{key}"), child, properties);
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(&format!("{name}[{index}]"), item, properties);
            }
        }
        Value::Text(_) | Value::Null => {
            let value = node.text().unwrap_or_default().to_owned();
            properties.push(Property { name: name.to_owned(), value, place: node.place.clone() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(file: &str, text: &str) -> Vec<String> {
        let described = |document: &Document| {
            let each =
                document.properties.iter().map(|it| format!("{} {}={}", it.place.position.line, it.name, it.value));
            format!("{:?} {}", document.profiles().collect::<Vec<_>>(), each.collect::<Vec<_>>().join(", "))
        };
        parse(file, text).unwrap().iter().map(described).collect()
    }

    #[test]
    fn both_formats_give_documents_with_profiles_and_lines() {
        let yaml = "a:\n    b.c: [x]\nv: @project.version@\n---\nspring.config.activate.onProfile: dev\n";
        let expected = ["[] 2 a.b.c[0]=x, 3 v=${project.version}", "[\"dev\"] 5 spring.config.activate.onProfile=dev"];
        assert_eq!(lines("application.yml", yaml), expected);
        let expected = ["[\"ci\"] 1 a=${b}, 2 c=//me@x", "[\"ci\", \"d\"] 4 spring.profiles=!d"];
        assert_eq!(lines("application-ci.properties", "a=@b@\nc=//me@x\n#---\nspring.profiles=!d\n"), expected);
    }

    #[test]
    fn a_document_is_read_when_its_expression_holds() {
        let active = ["a".to_owned(), "b".to_owned()];
        for (expression, expected) in [
            ("a", true),
            ("c", false),
            ("'c, b'", true),
            ("[c, a]", true),
            ("'!a'", false),
            ("a & !c", true),
            ("(c | a) & (c | d)", false),
            ("'!(a & c)'", true),
        ] {
            let documents =
                parse("application.yml", &format!("spring.config.activate.on-profile: {expression}")).unwrap();
            assert_eq!(documents[0].is_active(&active), expected, "{expression}");
        }
        assert!(!parse("application-c.yml", "x: y").unwrap()[0].is_active(&active));
    }
}
