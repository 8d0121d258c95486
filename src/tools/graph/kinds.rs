//! What a class is, by its annotations, its supertypes and its name.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::source::summary::simple_name;
use crate::source::{self, Facts, is_capitalized, packages};

/// The first that fits decides.
pub static SIGNS: LazyLock<Vec<Signs>> =
    LazyLock::new(|| serde_json::from_str(include_str!("kinds.json")).expect("kinds.json is read by the tests"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Controller,
    Repository,
    Entity,
    Service,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signs {
    pub kind: Kind,
    annotations: Vec<String>,
    /// How their names end.
    #[serde(default)]
    supertypes: Vec<String>,
    /// Types or packages.
    #[serde(default)]
    imports: Vec<String>,
    /// Of a name that tells the kind by itself.
    #[serde(default)]
    pub endings: Vec<String>,
    /// Of names that tell it in some projects.
    pub possible_endings: Vec<String>,
}

impl Signs {
    fn is_imported(&self, facts: &Facts) -> bool {
        self.imports.iter().any(|wanted| facts.references.iter().any(|it| packages::is_within(&it.name, wanted)))
    }
}

#[derive(Default)]
pub struct Class {
    pub kind: Option<Kind>,
    pub is_interface: bool,
    /// For a controller, the types that it names: those of its own package need no import.
    pub named_types: Vec<String>,
}

/// Of the file's first type.
pub fn read(path: &str, text: &str, facts: &Facts) -> Class {
    let Some(name) = facts.types.first() else { return Class::default() };
    if !may_have_kind(text, name, facts) {
        return Class::default();
    }
    let tokens = source::tokens(path, text);
    let Header { annotations, keyword, supertypes } = header(&tokens, name);
    let is_marked = |signs: &&Signs| {
        signs.annotations.iter().any(|wanted| annotations.contains(&wanted.as_str()))
            || signs.supertypes.iter().any(|ending| supertypes.iter().any(|supertype| supertype.ends_with(ending)))
            || signs.is_imported(facts)
    };
    let is_named = |signs: &&Signs| signs.endings.iter().any(|ending| name.ends_with(ending));
    let kind = SIGNS.iter().find(is_marked).or_else(|| SIGNS.iter().find(is_named)).map(|signs| signs.kind);
    let types = tokens.iter().filter(|token| kind == Some(Kind::Controller) && is_capitalized(token));
    Class { kind, is_interface: keyword == "interface", named_types: types.map(ToString::to_string).collect() }
}

/// Spares most files a second reading.
fn may_have_kind(text: &str, name: &str, facts: &Facts) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '.';
    let annotation = |at: usize| simple_name(text[at + 1..].split(|it| !is_in_name(it)).next().unwrap_or_default());
    let marks = memchr::memchr_iter(b'@', text.as_bytes());
    let annotations: BTreeSet<&str> = marks.map(annotation).collect();
    SIGNS.iter().any(|signs| {
        let is_brought_in =
            |ending: &String| facts.references.iter().any(|it| it.name.ends_with(ending) || it.name.ends_with('*'));
        signs.endings.iter().chain(&signs.possible_endings).any(|ending| name.ends_with(ending))
            || signs.annotations.iter().any(|wanted| annotations.contains(wanted.as_str()))
            || signs.supertypes.iter().any(is_brought_in)
            || signs.is_imported(facts)
    })
}

#[derive(Default)]
struct Header<'a> {
    annotations: Vec<&'a str>,
    keyword: &'a str,
    supertypes: Vec<&'a str>,
}

/// What stands around `name` where it is declared, outside any brackets.
fn header<'a>(tokens: &[&'a str], name: &str) -> Header<'a> {
    const KEYWORDS: [&str; 5] = ["class", "interface", "record", "enum", "object"];
    let (mut header, mut depth, mut previous) = (Header::default(), 0_usize, "");
    for &token in tokens {
        let is_past_name = !header.keyword.is_empty();
        match token {
            "(" | "<" => depth += 1,
            ")" | ">" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            _ if is_past_name && (token == "{" || KEYWORDS.contains(&token)) => break,
            // The package of a qualified annotation.
            _ if previous == "@" && !is_capitalized(token) => continue,
            _ if previous == "@" => header.annotations.extend((!is_past_name).then_some(token)),
            _ if is_past_name => header.supertypes.push(token),
            _ if token == name && KEYWORDS.contains(&previous) => header.keyword = previous,
            _ => {}
        }
        previous = token;
    }
    header
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_told_by_its_own_header_or_else_by_its_name() {
        for (path, text, kind) in [
            ("A.java", "@RequestMapping({\"/a\"}) @a.b.RestController class A {}", Some(Kind::Controller)),
            ("A.java", "import a.JpaRepository; interface A extends JpaRepository<B, Long> {}", Some(Kind::Repository)),
            ("A.java", "import org.apache.ibatis.annotations.*; interface A {}", Some(Kind::Repository)),
            ("A.java", "@Entity class GitRepository {}", Some(Kind::Entity)),
            ("A.java", "interface OrderDao {}", Some(Kind::Repository)),
            ("A.java", "import org.mapstruct.Mapper; @Mapper interface OrderMapper {}", None),
            ("A.java", "// @Service\nclass A extends B<Repository> { @Service class C {} }", None),
            ("A.kt", "@Service\nclass A(val orders: OrderRepository) : B()", Some(Kind::Service)),
            ("A.kt", "class A(val id: Long)\n@Entity class B : Repository", None),
        ] {
            assert_eq!(read(path, text, &source::facts(path, text).unwrap()).kind, kind, "{text}");
        }
    }
}
