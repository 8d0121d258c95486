//! Spring's configuration files, and what their values come to with a given environment.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::variables::{Environment, UNKNOWN, split_at_closing_brace};
use super::yaml::{self, Node, Place, Unreadable, Value};

/// Placeholders that one value may lead to, which is also how a cycle ends.
const MAX_PLACEHOLDERS: usize = 64;

#[derive(Debug)]
pub struct Property {
    pub name: String,
    pub value: String,
    pub place: Place,
    /// The profile that it needs, from the file's name or its document.
    pub profile: Option<String>,
}

impl Property {
    /// The folder of the build module that it belongs to.
    pub fn module(&self) -> &str {
        self.place.file.split_once("src/main/").map_or("", |(module, _)| module.trim_end_matches('/'))
    }

    pub fn is(&self, name: &str) -> bool {
        is_same_name(&self.name, name)
    }
}

/// Spring takes `bootstrap-servers` and `bootstrapServers` as one name.
fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

pub fn parse(file: &str, text: &str) -> Result<Vec<Property>, Unreadable> {
    let name = file.rsplit('/').next().unwrap_or(file);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let documents = if extension == "properties" { properties(file, text) } else { yaml_documents(file, text)? };
    let mut all = Vec::new();
    for document in documents {
        let activation = |name: &str| {
            let name = name.trim_end_matches("[0]");
            is_same_name(name, "spring.config.activate.on-profile") || name == "spring.profiles"
        };
        let stated = document.iter().find(|(name, ..)| activation(name)).map(|(_, value, _)| value.as_str());
        let profile = stated.or(stem.strip_prefix("application-")).map(str::to_owned);
        all.extend(document.into_iter().map(|(name, value, place)| Property {
            name,
            value,
            place,
            profile: profile.clone(),
        }));
    }
    Ok(all)
}

type Document = Vec<(String, String, Place)>;

fn yaml_documents(file: &str, text: &str) -> Result<Vec<Document>, Unreadable> {
    // Maven replaces `@name@` before Spring reads the file; until then it is not YAML.
    static MAVEN_TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([:-] +)@([\w.-]+)@").expect("the tests use this pattern"));
    let text = MAVEN_TOKEN.replace_all(text, "$1$${$2}");
    let flattened = |root: &Node| {
        let mut document = Document::new();
        flatten("", root, &mut document);
        document
    };
    Ok(yaml::parse(file, &text)?.iter().map(flattened).collect())
}

fn flatten(name: &str, node: &Node, document: &mut Document) {
    match &node.value {
        Value::Map(entries) => {
            let dot = if name.is_empty() { "" } else { "." };
            for (key, child) in entries {
                flatten(&format!("{name}{dot}{key}"), child, document);
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(&format!("{name}[{index}]"), item, document);
            }
        }
        Value::Text(_) | Value::Null => {
            document.push((name.to_owned(), node.text().unwrap_or_default().to_owned(), node.place.clone()));
        }
    }
}

fn properties(file: &str, text: &str) -> Vec<Document> {
    let mut documents = Vec::new();
    let mut document = Document::new();
    let mut lines = text.lines().map(str::trim_start).zip(1..);
    while let Some((first, number)) = lines.next() {
        if ["#---", "!---"].contains(&first.trim_end()) {
            documents.push(std::mem::take(&mut document));
        }
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut line = first.to_owned();
        while (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
            line.pop();
            line.push_str(lines.next().map_or("", |(next, _)| next));
        }
        let (name, rest) = line.split_at(line.find(['=', ':', ' ', '\t']).unwrap_or(line.len()));
        let rest = rest.trim_start();
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim().replace("\\:", ":").replace("\\=", "=");
        document.push((name.to_owned(), value, Place::line(file, number)));
    }
    documents.push(document);
    documents
}

/// The configuration as one run of the application sees it.
pub struct View<'a> {
    pub all: &'a [Property],
    /// Empty for a run on the host that sets nothing.
    pub environment: &'a Environment,
    /// Other properties are looked up in this one's module and profile.
    pub from: &'a Property,
}

/// A value without placeholders.
#[derive(Debug, Default)]
pub struct Resolved {
    pub text: String,
    /// The names in the placeholders that fell back on their default.
    pub defaulted: Vec<String>,
    /// The values that came from the environment.
    pub supplied: Vec<String>,
    placeholders: usize,
}

impl View<'_> {
    pub fn own_value(&self) -> Resolved {
        let mut trace = Resolved::default();
        let supplied = self.variable(&self.from.name, &mut trace);
        let text = supplied.unwrap_or_else(|| self.expand(&self.from.value, &mut trace));
        Resolved { text, ..trace }
    }

    pub fn value_of(&self, name: &str) -> Option<String> {
        self.lookup(name, &mut Resolved::default())
    }

    fn lookup(&self, name: &str, trace: &mut Resolved) -> Option<String> {
        self.variable(name, trace).or_else(|| {
            let named = || self.all.iter().filter(|other| other.is(name) && other.module() == self.from.module());
            let in_profile = |profile: &Option<String>| named().rfind(|other| other.profile == *profile);
            let found = in_profile(&self.from.profile).or_else(|| in_profile(&None))?;
            Some(self.expand(&found.value, trace))
        })
    }

    /// The variable that sets `name`, in any of the spellings that Spring accepts.
    fn variable(&self, name: &str, trace: &mut Resolved) -> Option<String> {
        let upper = name.to_uppercase().replace(['.', '['], "_").replace(']', "");
        let spellings = [name.to_owned(), upper.replace('-', ""), upper.replace('-', "_")];
        let value = spellings.iter().find_map(|spelling| self.environment.get(spelling))?.value.clone();
        trace.supplied.push(value.clone());
        Some(value)
    }

    fn expand(&self, mut text: &str, trace: &mut Resolved) -> String {
        let mut result = String::new();
        while let Some((before, opened)) = text.split_once("${")
            && let Some((inside, rest)) = split_at_closing_brace(opened)
        {
            trace.placeholders += 1;
            if trace.placeholders > MAX_PLACEHOLDERS {
                return UNKNOWN.into();
            }
            let (name, default) = inside.split_once(':').map_or((inside, None), |(name, rest)| (name, Some(rest)));
            let value = self.lookup(name, trace).or_else(|| {
                let default = default?;
                trace.defaulted.push(name.to_owned());
                Some(self.expand(default, trace))
            });
            result += before;
            result += &value.unwrap_or_else(|| UNKNOWN.into());
            text = rest;
        }
        result + text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(file: &str, text: &str) -> Vec<String> {
        let line = |one: &Property| format!("{} {}={} {:?}", one.place.position.line, one.name, one.value, one.profile);
        parse(file, text).unwrap().iter().map(line).collect()
    }

    #[test]
    fn both_formats_give_properties_with_line_and_profile() {
        let yaml = "a:\n    b.c: [x]\nv: @project.version@\n---\nspring.config.activate.onProfile: dev\n";
        let expected = [
            "2 a.b.c[0]=x None",
            "3 v=${project.version} None",
            "5 spring.config.activate.onProfile=dev Some(\"dev\")",
        ];
        assert_eq!(listed("application.yml", yaml), expected);
        let properties = "! note\r\n a.b = http\\://x:\\\r\n   80\r\n\r\nc: d\r\ne f\r\n";
        let expected = ["2 a.b=http://x:80 Some(\"ci\")", "5 c=d Some(\"ci\")", "6 e=f Some(\"ci\")"];
        assert_eq!(listed("application-ci.properties", properties), expected);
    }

    #[test]
    fn a_placeholder_may_name_another_property_but_not_itself() {
        let all =
            parse("application.properties", "url=//${host:a}:${PORT:${p:1}}\nhost=b\nloop=${loop}${loop}").unwrap();
        let value = |index: usize| View { all: &all, environment: &Environment::new(), from: &all[index] }.own_value();
        assert_eq!(value(0).text, "//b:1");
        assert_eq!(value(0).defaulted, ["PORT", "p"]);
        assert_eq!(value(2).text, "\0");
    }
}
