//! Tests and Compose run the same version of each image.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::checks::{Fault, IMAGE_TAG};
use super::service::Service;
use super::variables::is_known;
use super::yaml::Place;
use crate::report::Position;

#[derive(Debug, PartialEq, Eq)]
pub struct Image<'a> {
    pub repository: &'a str,
    /// `None` where a digest or a variable decides.
    tag: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let name = reference.trim().split('@').next().unwrap_or_default();
        let (repository, tag) = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, "latest"));
        let repository = repository.trim_start_matches("index.docker.io/").trim_start_matches("docker.io/");
        let is_plain = is_known(tag) && !reference.contains(['@', '$']);
        Self { repository: repository.trim_start_matches("library/"), tag: is_plain.then_some(tag) }
    }
}

pub fn is_test_source(file: &str) -> bool {
    let in_tests = file.starts_with("src/test/") || file.contains("/src/test/");
    in_tests && matches!(file.rsplit('.').next(), Some("java" | "kt" | "groovy"))
}

/// The images that the test source `file` starts, against those of `services`.
pub fn check(services: &[Service], file: &str, source: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (offset, tested) in pinned(source) {
        let same_repository = services.iter().filter_map(|service| {
            let node = service.node.get("image")?;
            let image = Image::parse(node.text()?);
            (image.repository == tested.repository).then_some((service, &node.place, image.tag))
        });
        let candidates: Vec<_> = same_repository.collect();
        if let (Some(tag), Some((service, place, Some(composed)))) = (tested.tag, candidates.first())
            && candidates.iter().all(|(.., other)| other.is_some_and(|other| other != tag))
        {
            let name = tested.repository;
            let message = format!(
                "this test runs {name}:{tag}, but the service {} runs {name}:{composed} ({place}). Use one tag in both.",
                service.name
            );
            let here = Place { file: file.into(), position: Position::of_offset(source, offset) };
            faults.push(Fault::new(&IMAGE_TAG, &here, &format!("{name} {tag} {composed}"), message));
        }
    }
    faults
}

/// Each `DockerImageName.parse("…")` outside comments and strings, with its offset.
fn pinned(source: &str) -> Vec<(usize, Image<'_>)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let call =
            r#"DockerImageName\s*\.\s*parse\s*\(\s*"([^"\n]+)"\s*\)(\s*\.\s*withTag\s*\(\s*(?:"([^"$\n]+)"\s*\))?)?"#;
        let skipped = r#"//[^\n]*|(?s:/\*.*?\*/)|(?s:""".*?""")|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#;
        Regex::new(&format!("{call}|{skipped}")).expect("the tests use this pattern")
    });
    if !source.contains("DockerImageName") {
        return Vec::new();
    }
    let calls = TOKEN.captures_iter(source).filter_map(|token| {
        let reference = token.get(1)?;
        let mut image = Image::parse(reference.as_str());
        if token.get(2).is_some() {
            image.tag = token.get(3).map(|tag| tag.as_str());
        }
        Some((reference.start(), image))
    });
    calls.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_literal_image_in_code_is_pinned() {
        let source = r#"
            // DockerImageName.parse("a:1")
            /* DockerImageName.parse("a:2") */ char quote = '"'; String url = "http://x";
            var a = DockerImageName
                .parse( "docker.io/library/a:3" );
            var b = DockerImageName.parse("host:5000/b"), c = DockerImageName.parse("c").withTag("4");
            var d = DockerImageName.parse("d:" + TAG), e = DockerImageName.parse("e").withTag(TAG);
            var f = DockerImageName.parse("f:1@sha256:00"), g = DockerImageName.parse("g:$tag");"#;
        let found: Vec<_> = pinned(source).into_iter().map(|(_, image)| (image.repository, image.tag)).collect();
        let fixed = [("a", Some("3")), ("host:5000/b", Some("latest")), ("c", Some("4"))];
        assert_eq!(found, [fixed, [("e", None), ("f", None), ("g", None)]].concat());
    }
}
