//! The few annotations that declare an architecture, with their arguments.

use crate::source;

const WANTED: [&str; 6] =
    ["ApplicationModule", "NamedInterface", "Modulith", "Modulithic", "PackageInfo", "SpringBootApplication"];

pub struct Annotation {
    pub name: &'static str,
    /// Each key with its strings, unquoted, and its words. An unnamed argument is under `value`.
    arguments: Vec<(String, Vec<String>)>,
}

impl Annotation {
    pub fn argument(&self, key: &str) -> Option<&[String]> {
        self.arguments.iter().find(|(name, _)| name == key).map(|(_, values)| values.as_slice())
    }
}

pub fn read(path: &str, text: &str) -> Vec<Annotation> {
    let marks = ["odulith", "ApplicationModule", "SpringBootApplication"];
    if !marks.iter().any(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some()) {
        return Vec::new();
    }
    let tokens = source::tokens(path, text);
    let starts = tokens.iter().enumerate().filter(|(_, token)| **token == "@");
    starts.filter_map(|(at, _)| annotation(&tokens[at + 1..])).collect()
}

fn annotation(mut tokens: &[&str]) -> Option<Annotation> {
    while let [_, ".", rest @ ..] = tokens {
        tokens = rest;
    }
    let (written, rest) = tokens.split_first()?;
    let name = WANTED.into_iter().find(|wanted| wanted == written)?;
    let mut arguments: Vec<(String, Vec<String>)> = Vec::new();
    let mut depth = 0;
    for (at, &token) in rest.iter().enumerate() {
        match token {
            "(" => depth += 1,
            _ if depth == 0 => break,
            ")" if depth == 1 => break,
            ")" => depth -= 1,
            "{" | "}" | "[" | "]" | "," | "." | "=" | "arrayOf" => {}
            key if rest.get(at + 1) == Some(&"=") => arguments.push((key.to_owned(), Vec::new())),
            value => {
                let value = value.trim_matches('"').to_owned();
                match arguments.last_mut() {
                    Some((_, values)) => values.push(value),
                    None => arguments.push(("value".to_owned(), vec![value])),
                }
            }
        }
    }
    Some(Annotation { name, arguments })
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn java_and_kotlin_arguments_are_read_alike() {
        let java = r#"@org.springframework.modulith.ApplicationModule(allowedDependencies = {"a", "b :: api"}, id = "x")
            package p;"#;
        let kotlin = r#"package p
            @ApplicationModule(allowedDependencies = ["a", "b :: api"], id = "x") class Metadata"#;
        for found in [read("package-info.java", java), read("Metadata.kt", kotlin)] {
            assert_eq!(found[0].argument("allowedDependencies").unwrap(), ["a", "b :: api"]);
            assert_eq!(found[0].argument("id").unwrap(), ["x"]);
        }
    }

    #[test]
    fn an_empty_list_differs_from_none_and_a_comment_declares_nothing() {
        let found = read("A.java", "// @Modulith\n@ApplicationModule(allowedDependencies = {}) class A {}");
        assert_eq!(found.len(), 1);
        assert!(found[0].argument("allowedDependencies").unwrap().is_empty());
        assert!(found[0].argument("type").is_none());
    }
}
