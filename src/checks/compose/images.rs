//! Tests and Compose run the same version of each image.

use super::checks::{Fault, IMAGE_TAG, UNSURE};
use super::layout::module_of;
use super::service::Service;
use super::survey::Survey;
use super::variables::is_known;
use super::vocabulary::WORDS;

#[derive(Debug, PartialEq, Eq)]
pub struct Image<'a> {
    pub repository: &'a str,
    /// `None` where a variable, or a digest alone, decides.
    tag: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let name = reference.trim().split('@').next().unwrap_or_default();
        let tagged = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
        let (repository, tag) = tagged.unwrap_or((name, "latest"));
        let repository = repository.trim_start_matches("index.docker.io/").trim_start_matches("docker.io/");
        let is_plain = is_known(name) && (tagged.is_some() || !reference.contains('@'));
        Self { repository: repository.trim_start_matches("library/"), tag: is_plain.then_some(tag) }
    }

    /// Whether it is one of `names`, from whatever registry or publisher.
    pub fn is_one_of(&self, names: &[String]) -> bool {
        let is_it =
            |name: &String| self.repository.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('/'));
        names.iter().any(is_it)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// As `17` and `17.2-alpine` are.
    Alike,
    /// One tag names a version, and the other follows the newest.
    Floating,
    Different,
}

pub fn check(survey: &Survey<'_>) -> Vec<Fault> {
    let mut faults: Vec<Fault> = Vec::new();
    for pin in &survey.pins {
        let Image { repository, tag: Some(tag) } = Image::parse(&pin.reference) else { continue };
        let mut candidates = survey.nearest(module_of(&pin.place.file), |service| {
            // An image that is built here only bears that name.
            service.node.get("build").is_none()
                && service.image().is_some_and(|it| it.repository == repository)
                && !service.borrows_its_image()
        });
        let beside =
            survey.pins.iter().filter(|it| it.place.file == pin.place.file).map(|it| Image::parse(&it.reference));
        let tags: Vec<_> = beside.filter(|it| it.repository == repository).filter_map(|it| it.tag).collect();
        let compare = |service: &Service| {
            let Some(composed) = service.image().and_then(|image| image.tag) else { return Likeness::Alike };
            // A test that also starts this version means the other, as one of an upgrade does.
            let is_started_too = tags.iter().any(|other| likeness(other, composed) == Likeness::Alike);
            if is_started_too { Likeness::Alike } else { likeness(tag, composed) }
        };
        if candidates.iter().all(|service| compare(service) == Likeness::Alike) {
            continue;
        }
        let used = used_by(module_of(&pin.place.file), &candidates, survey);
        if used.is_empty() {
            candidates.retain(|service| !is_anothers(module_of(&pin.place.file), service, survey));
        } else {
            candidates = used;
        }
        let compared = candidates.into_iter().map(|it| (compare(it), it, it.image().and_then(|image| image.tag)));
        let (check, service, composed, advice) = match compared.min_by_key(|(likeness, ..)| *likeness) {
            Some((Likeness::Different, service, Some(composed))) => {
                (&IMAGE_TAG, service, composed, "Use one version in both")
            }
            Some((Likeness::Floating, service, Some(composed))) => {
                (&UNSURE, service, composed, "A tag without a version moves on by itself: name one version in both")
            }
            _ => continue,
        };
        let place = &service.node.get("image").unwrap_or(&service.node).place;
        let message = format!(
            "this test runs {repository}:{tag}, but the service {} runs {repository}:{composed} ({place}). {advice}.",
            service.name
        );
        let subject = format!("{repository} {:?} {:?}", versions(tag), versions(composed));
        let fault = Fault::new(check, &pin.place, &subject, message);
        // A floating tag is mended in one place, however many tests pin a version.
        if check == &IMAGE_TAG || faults.iter().all(|other| other.subject != fault.subject) {
            faults.push(fault);
        }
    }
    faults
}

/// Those of `services` to which the module in `folder` connects, from the host or from its container.
fn used_by<'a>(folder: &str, services: &[&'a Service], survey: &Survey<'_>) -> Vec<&'a Service> {
    let apps: Vec<_> = survey.serving(folder).flat_map(|setup| survey.apps(setup, setup.services())).collect();
    let inside = apps.iter().filter(|app| app.module.folder == folder).flat_map(|app| &app.dials);
    let runs = survey.modules.iter().filter(|module| module.folder == folder).flat_map(|module| &module.on_host);
    let addresses: Vec<_> = inside.chain(runs.flat_map(|run| &run.dials)).flat_map(|dial| &dial.addresses).collect();
    let is_used = |service: &&Service| {
        addresses.iter().any(|it| service.answers_to(&it.host) || service.is_reached_from_host(it, survey.settings))
    };
    services.iter().copied().filter(is_used).collect()
}

/// Whether `server` is there for a third party's service, such as an identity server, and not for the module in `folder`.
fn is_anothers(folder: &str, server: &Service, survey: &Survey<'_>) -> bool {
    let is_ours =
        |it: &Service| it.node.get("build").is_some() || it.environment.keys().any(|it| it.starts_with("SPRING"));
    let all = || survey.all_for(folder);
    let runs = || survey.modules.iter().filter(|module| module.folder == folder).flat_map(|module| &module.on_host);
    let mut dials = runs().flat_map(|run| &run.dials).filter(|dial| dial.connection.is_some());
    // The module names a server of this kind, and it is not this one.
    let goes_elsewhere = dials.any(|dial| dial.usual_port.is_some_and(|port| server.listens_on(port)));
    all().any(|it| it.is_client_of(server))
        && !all().any(|it| is_ours(it) && (it.is_client_of(server) || it.depends_on(server)))
        && !runs().any(|run| run.has_boot_support && !server.is_ignored_by_boot())
        && (goes_elsewhere || server.node.items_at("ports").is_empty())
}

fn likeness(a: &str, b: &str) -> Likeness {
    let (a, b) = (versions(a), versions(b));
    let differs = |prefix: &String| {
        let of = |all: &[Version]| all.iter().filter(|it| it.0 == *prefix).map(|it| it.1.clone()).collect::<Vec<_>>();
        of(&a).iter().zip(&of(&b)).any(|(a, b)| a.iter().zip(b).any(|(a, b)| a != b))
    };
    if WORDS.version_prefixes.iter().any(differs) {
        Likeness::Different
    } else if a.is_empty() == b.is_empty() {
        Likeness::Alike
    } else {
        Likeness::Floating
    }
}

/// What it is the version of, as `pg` is in `0.8.0-pg16`, and its numbers.
type Version = (String, Vec<u64>);

/// Those in a tag, without its flavour: in `16.1-debian-12`, the `12` is Debian's, and in `7.6.0-2`, the `2` counts builds.
fn versions(tag: &str) -> Vec<Version> {
    let (mut is_in_flavour, mut follows_release) = (false, false);
    let tag = tag.to_lowercase();
    let versions = tag.split(['-', '_']).filter_map(|part| {
        let (prefix, digits) = part.split_at(part.find(|c: char| c.is_ascii_digit()).unwrap_or(part.len()));
        let prefix = prefix.trim_start_matches('v').trim_end_matches('.');
        let numbers: Vec<u64> = digits.split('.').map_while(|number| number.parse().ok()).collect();
        let is_version = !numbers.is_empty() && WORDS.version_prefixes.iter().any(|known| known == prefix);
        let is_build = follows_release && prefix.is_empty() && numbers.len() == 1;
        follows_release = numbers.len() > 1;
        is_in_flavour |= !is_version || is_build;
        (is_version && !(is_in_flavour && prefix.is_empty())).then(|| (prefix.to_owned(), numbers))
    });
    versions.collect()
}

#[cfg(test)]
mod tests {
    use super::Likeness::{Alike, Different, Floating};
    use super::*;

    #[test]
    fn a_flavour_is_not_another_version() {
        for (a, b, expected) in [
            ("4.1.0-alpine", "4.1.0-management", Alike),
            ("17", "17.2-alpine3.20", Alike),
            ("17-alpine3.19", "17-alpine3.20", Alike),
            ("16.1.0-debian-11-r5", "16.1.0-debian-12-r0", Alike),
            ("7.6.0-1-ubi8", "7.6.0-2-ubi8", Alike),
            ("v1.0.1", "1.0", Alike),
            ("pg16", "0.8.0-pg16", Alike),
            ("2022-latest", "2022-CU14-ubuntu-22.04", Alike),
            ("latest", "management", Alike),
            ("latest", "17", Floating),
            ("7-alpine", "alpine3.20", Floating),
            ("17-alpine", "16-alpine", Different),
            ("8.4", "8.40", Different),
            ("1", "17", Different),
            ("16-3.4", "16-3.5", Different),
            ("0.8.0-pg17", "pg16", Different),
            ("RELEASE.2024-01-16T16-07-38Z", "RELEASE.2024-03-01T00-00-00Z", Different),
        ] {
            assert_eq!((likeness(a, b), likeness(b, a)), (expected, expected), "{a} {b}");
        }
    }

    #[test]
    fn a_tag_counts_before_a_digest_but_a_digest_alone_says_nothing() {
        for (reference, repository, tag) in [
            ("docker.io/library/a:1@sha256:00", "a", Some("1")),
            ("a@sha256:00", "a", None),
            ("host:5000/b", "host:5000/b", Some("latest")),
            ("a:1\0", "a", None),
        ] {
            assert_eq!(Image::parse(reference), Image { repository, tag });
        }
    }
}
