//! The images that a test starts.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::layout;
use super::variables::UNKNOWN;
use super::vocabulary::WORDS;
use crate::report::Position;
use crate::source::{Place, spring, tokens};

#[derive(Debug, Clone)]
pub struct Pin {
    /// Such as `postgres:17`. A part that cannot be told is [`UNKNOWN`].
    pub reference: String,
    pub place: Place,
}

/// Those in a source file, or in a file of settings.
pub fn all_in(file: &str, text: &str) -> Vec<Pin> {
    if !["Container", ":tc:", "IMAGE", "Image"].iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    if layout::is_settings(file) {
        let properties = spring::parse(file, text).unwrap_or_default().into_iter().flat_map(|it| it.properties);
        return properties.filter_map(|it| Some(Pin { reference: in_address(&it.value)?, place: it.place })).collect();
    }
    let tokens = tokens(file, text);
    let constants = constants(&tokens);
    let mut pins: Vec<Pin> = Vec::new();
    for at in 0..tokens.len() {
        if let Some(reference) = reference_at(&tokens[..at], &tokens[at..], &constants)
            && pins.iter().all(|pin| pin.reference != reference)
        {
            let offset = tokens[at].as_ptr().addr() - text.as_ptr().addr();
            pins.push(Pin {
                reference,
                place: Place { file: file.into(), position: Position::of_offset(text, offset) },
            });
        }
    }
    pins
}

/// The names that are given one text, and only once.
type Constants<'a> = HashMap<&'a str, Option<String>>;

fn constants<'a>(tokens: &[&'a str]) -> Constants<'a> {
    let mut constants = Constants::new();
    for at in 0..tokens.len() {
        if let [name, "=", rest @ ..] | [name, ":", "String", "=", rest @ ..] = &tokens[at..] {
            let value = text_at(rest, &constants).map(|(text, _)| text);
            constants.entry(name).and_modify(|earlier| *earlier = None).or_insert(value);
        }
    }
    constants
}

fn reference_at(before: &[&str], here: &[&str], constants: &Constants<'_>) -> Option<String> {
    let tagged = |text: String| text.rsplit('/').next()?.contains(':').then_some(text);
    match (before, here) {
        // What an image stands in for is not started.
        ([.., "asCompatibleSubstituteFor" | "isCompatibleWith" | "assertCompatibleWith", "("], _) => None,
        (_, ["DockerImageName", ".", "parse", "(", rest @ ..]) => {
            let (name, rest) = text_at(rest, constants)?;
            let [")", ".", "withTag", "(", tag @ ..] = rest else { return tagged(name) };
            let repository = tagged(name.clone()).and_then(|_| name.rsplit_once(':')).map_or(&*name, |(it, _)| it);
            Some(format!("{repository}:{}", text_at(tag, constants)?.0))
        }
        (_, [class, rest @ ..]) if class.ends_with("Container") && class.starts_with(char::is_uppercase) => {
            let open = rest.iter().position(|it| ["(", ";", "="].contains(it))?;
            let ([] | ["<", .., ">"], ["(", arguments @ ..]) = rest.split_at(open) else { return None };
            tagged(text_at(arguments, constants)?.0)
        }
        (_, ["super", "(", rest @ ..]) if extends_container(before) => tagged(text_at(rest, constants)?.0),
        // A constant that tests in other files may use.
        (_, [name, "=", rest @ ..] | [name, ":", "String", "=", rest @ ..])
            if name.to_lowercase().contains("image") =>
        {
            tagged(text_at(rest, constants)?.0)
        }
        (_, [literal, ..]) if literal.starts_with(['"', '\'']) => in_address(literal),
        _ => None,
    }
}

/// Whether the class that `before` ends in is a container.
fn extends_container(before: &[&str]) -> bool {
    before.windows(2).rfind(|pair| pair[0] == "extends").is_some_and(|pair| pair[1].ends_with("Container"))
}

/// The text of the literals and constants that `+` joins at the start of `tokens`, and what follows them.
fn text_at<'t, 'a>(mut tokens: &'t [&'a str], constants: &Constants<'_>) -> Option<(String, &'t [&'a str])> {
    // Each constant may double the one before it.
    const MAX_BYTES: usize = 512;
    let constant = |name: &str| constants.get(name)?.clone();
    let mut text = String::new();
    loop {
        let (first, rest) = tokens.split_first()?;
        match first.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\''])) {
            Some(literal) => {
                let (plain, name) = literal.split_once('$').map_or((literal, None), |(it, name)| (it, Some(name)));
                text += plain;
                text.extend(name.map(|name| constant(name).unwrap_or_else(|| UNKNOWN.into())));
            }
            None => text += &constant(first)?,
        }
        match rest {
            _ if text.len() > MAX_BYTES => return None,
            ["+", more @ ..] => tokens = more,
            // Such as `.formatted(version)`.
            ["." | "(", ..] => return None,
            _ => return Some((text, rest)),
        }
    }
}

/// From `jdbc:tc:postgresql:17:///shop` or `r2dbc:tc:postgresql:///shop?TC_IMAGE_TAG=17`.
fn in_address(text: &str) -> Option<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:jdbc|r2dbc):tc:(\w+):(?:([\w.-]+)://|//\S*TC_IMAGE_TAG=([\w.-]+))";
        Regex::new(pattern).expect("the tests use this pattern")
    });
    let found = text.contains(":tc:").then(|| ADDRESS.captures(text))??;
    let repository = WORDS.testcontainers_drivers.get(&found[1])?;
    Some(format!("{repository}:{}", found.get(2).or(found.get(3))?.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn references(file: &str, text: &str) -> String {
        all_in(file, text).into_iter().map(|pin| pin.reference).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_image_is_found_however_a_test_names_it() {
        for (file, text, expected) in [
            (
                "T.java",
                "var a = DockerImageName\n.parse( \"a:3\" ), b = DockerImageName.parse(\"h:1/b\").withTag(\"4\");",
                "a:3 h:1/b:4",
            ),
            (
                "T.java",
                "PostgreSQLContainer<?> a = new PostgreSQLContainer<>(\"a:1\"), b = new KafkaContainer(\"b:2\");",
                "a:1 b:2",
            ),
            ("T.java", "String V = \"1\", A = \"a:\" + V; var a = new GenericContainer<>(A);", "a:1"),
            ("T.java", "String REDIS_IMAGE = \"a:1\", REDIS_HOST = \"a:6379\";", "a:1"),
            ("T.java", "@SpringBootTest(properties = \"url=jdbc:tc:mysql:8.4:///a\")", "mysql:8.4"),
            ("T.kt", "const val V: String = \"2\"\nval a = GenericContainer<Nothing>(\"a:$V\")", "a:2"),
            ("T.java", "class T extends MySQLContainer<T> { T() { super(\"a:1\"); } }", "a:1"),
            ("T.groovy", "def a = new MySQLContainer('a:1')", "a:1"),
            ("t.yml", "# a: jdbc:tc:mysql:5:///a\nb: r2dbc:tc:postgresql:///a?TC_IMAGE_TAG=17", "postgres:17"),
            ("t.properties", "a=jdbc\\:tc\\:x\nb=jdbc:tc:postgis:16-3.4://host/a", "postgis/postgis:16-3.4"),
        ] {
            assert_eq!(references(file, text), expected, "{text}");
        }
    }

    #[test]
    fn what_is_not_surely_started_is_no_pin() {
        for text in [
            "// new MySQLContainer(\"a:1\")\n/* DockerImageName.parse(\"a:2\") */",
            "var a = DockerImageName.parse(\"a:\" + tag()), b = DockerImageName.parse(\"b\").withTag(TAG);",
            "var a = new MySQLContainer(\"a:%s\".formatted(tag)), b = new MessageContainer(\"redis\");",
            "var a = mine.asCompatibleSubstituteFor(DockerImageName.parse(\"a:1\"));",
            "String a = \"a:1\"; a = other(); var b = new MySQLContainer(a);",
            "GenericContainer<?> cache; Object client = connect(\"redis:6379\");",
            "String url = \"jdbc:tc:postgresql:///shop\";",
        ] {
            assert_eq!(references("T.java", text), "", "{text}");
        }
    }
}
