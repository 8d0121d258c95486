//! The images that a test starts.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::layout;
use super::variables::UNKNOWN;
use super::vocabulary::WORDS;
use crate::report::Position;
use crate::source::spring::Property;
use crate::source::{Place, spring, tokens};

const STAND_IN_METHODS: [&str; 3] = ["asCompatibleSubstituteFor", "isCompatibleWith", "assertCompatibleWith"];

#[derive(Debug, Clone)]
pub struct Pin {
    /// Such as `postgres:17`. A part that cannot be told is [`UNKNOWN`].
    pub reference: String,
    pub place: Place,
}

/// Those in a source file, or in a file of settings.
pub fn all_in(file: &str, text: &str) -> Vec<Pin> {
    if !["Container", ":tc:", ":tc\\:", "IMAGE", "Image"].iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    if layout::is_settings(file) {
        let properties = spring::parse(file, text).unwrap_or_default().into_iter().flat_map(|it| it.properties);
        let pins = |it: Property| {
            in_address(&it.value).into_iter().map(move |reference| Pin { reference, place: it.place.clone() })
        };
        return properties.flat_map(pins).collect();
    }
    let tokens = tokens(file, text);
    let constants = constants(&tokens);
    let mut pins: Vec<Pin> = Vec::new();
    for at in 0..tokens.len() {
        let addressed = if tokens[at].starts_with(['"', '\'']) { in_address(tokens[at]) } else { Vec::new() };
        for reference in reference_at(&tokens[..at], &tokens[at..], &constants).into_iter().chain(addressed) {
            if pins.iter().any(|pin| pin.reference == reference) {
                continue;
            }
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
            let value = text_at(rest, &constants).map(|(text, _)| text).or_else(|| image_at(rest, &constants));
            constants.entry(name).and_modify(|earlier| *earlier = None).or_insert(value);
        }
    }
    constants
}

fn reference_at(before: &[&str], here: &[&str], constants: &Constants<'_>) -> Option<String> {
    match (before, here) {
        // What an image stands in for is not started.
        ([.., method, "("] | [.., method, "(", "new"], _) if STAND_IN_METHODS.contains(method) => None,
        (_, ["DockerImageName", ..] | [_, ".", "withTag", ..]) => tagged(image_at(here, constants)?),
        ([.., last], ["parse", "(", ..]) if *last != "." && is_parse_ours(before) => tagged(image_at(here, constants)?),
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
        _ => None,
    }
}

fn tagged(text: String) -> Option<String> {
    text.rsplit('/').next()?.contains(':').then_some(text)
}

/// What a `DockerImageName` at the start of `tokens` holds, after any `withTag`.
fn image_at(tokens: &[&str], constants: &Constants<'_>) -> Option<String> {
    let (name, rest) = match tokens {
        ["DockerImageName", ".", "parse", "(", rest @ ..]
        | ["new", "DockerImageName", "(", rest @ ..]
        | ["DockerImageName" | "parse", "(", rest @ ..] => {
            let (name, rest) = own_image_at(rest).or_else(|| text_at(rest, constants))?;
            (name, rest.strip_prefix(&[")"])?)
        }
        [constant, rest @ ..] if rest.starts_with(&[".", "withTag"]) => (constants.get(constant)?.clone()?, rest),
        _ => return None,
    };
    let [".", "withTag", "(", tag @ ..] = rest else { return Some(name) };
    let repository = tagged(name.clone()).and_then(|_| name.rsplit_once(':')).map_or(&*name, |(it, _)| it);
    Some(format!("{repository}:{}", text_at(tag, constants)?.0))
}

/// As [`text_at`], for `PostgreSQLContainer.IMAGE`.
fn own_image_at<'t, 'a>(tokens: &'t [&'a str]) -> Option<(String, &'t [&'a str])> {
    let [class, ".", "IMAGE", rest @ ..] = tokens else { return None };
    let images = WORDS.testcontainers_drivers.get(&class.strip_suffix("Container")?.to_lowercase())?;
    Some((images.first()?.clone(), rest))
}

/// Whether a bare `parse` after `before` is that of `DockerImageName`: it is imported, or given to a container.
fn is_parse_ours(before: &[&str]) -> bool {
    const LONGEST_CONSTRUCTOR: usize = 5;
    before.iter().rev().take(LONGEST_CONSTRUCTOR).any(|token| token.ends_with("Container"))
        || before.windows(4).any(|it| matches!(it, ["DockerImageName", ".", "parse" | "*", next] if *next != "("))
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
fn in_address(text: &str) -> Vec<String> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:jdbc|r2dbc):tc:(\w+):(?:([\w.-]+)://|//\S*TC_IMAGE_TAG=([\w.-]+))";
        Regex::new(pattern).expect("the tests use this pattern")
    });
    let Some(found) = text.contains(":tc:").then(|| ADDRESS.captures(text)).flatten() else { return Vec::new() };
    let tag = found.get(2).or(found.get(3)).map_or("", |tag| tag.as_str());
    let repositories = WORDS.testcontainers_drivers.get(&found[1]).into_iter().flatten();
    repositories.map(|repository| format!("{repository}:{tag}")).collect()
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
            (
                "T.java",
                "var a = new MySQLContainer<>(parse(\"a:1\")); var b = new DockerImageName(\"b:2\");",
                "a:1 b:2",
            ),
            ("T.java", "import static a.DockerImageName.parse; class T { Object a = parse(\"a:1\"); }", "a:1"),
            ("T.java", "var A = DockerImageName.parse(\"a\"); var b = A.withTag(\"1\");", "a:1"),
            ("T.java", "var a = DockerImageName.parse(PostgreSQLContainer.IMAGE).withTag(\"17\");", "postgres:17"),
            ("t.properties", "a=jdbc\\:tc\\:oracle\\:23\\:///a", "gvenzl/oracle-free:23 gvenzl/oracle-xe:23"),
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
            "MySQLContainer db; void a() { var b = LocalTime.parse(\"12:30\"); var c = parse(\"a:1\"); }",
            "String url = \"jdbc:tc:postgresql:///shop\";",
        ] {
            assert_eq!(references("T.java", text), "", "{text}");
        }
    }
}
