//! The kinds of finding that the compose gate reports.

use crate::report::{Check, Finding, Severity};
use crate::source::Place;

const fn check(code: &'static str, severity: Severity, summary: &'static str) -> Check {
    Check { code, severity, summary, page: "docs/compose.md" }
}

use Severity::{Error, Warning};

pub static UNREADABLE: Check = check("compose-unreadable", Error, "The compose file cannot be read.");
pub static UNCHECKED: Check = check("compose-unchecked", Warning, "A part of the compose checks could not run.");
pub static DOWN: Check = check("compose-down", Error, "A container is not running, or is unhealthy.");
pub static NOT_UP: Check = check("compose-not-up", Warning, "A service is starting, stopped or without a container.");
pub static PORT_TAKEN: Check = check("compose-port-taken", Error, "Another container holds a port of this project.");
pub static PORT_BUSY: Check =
    check("compose-port-busy", Warning, "Another container holds a port that this project will need when it starts.");
pub static IMAGE_TAG: Check =
    check("compose-image-tag", Error, "The tests and Compose run different versions of an image.");
pub static ADVERTISED: Check =
    check("compose-advertised", Error, "A service advertises no address that the host can reach.");
pub static HOST_DEFAULT: Check = check(
    "compose-host-default",
    Error,
    "An address does not reach its service when the application runs on the host.",
);
pub static UNSET_ADDRESS: Check =
    check("compose-unset-address", Error, "The application's container keeps an address that is meant for the host.");
pub static DATASOURCE: Check =
    check("compose-datasource", Warning, "The application and its database disagree on name, user or password.");
pub static UNSURE: Check = check("compose-unsure", Warning, "This looks like a fault, but the files cannot settle it.");
static UNCOVERED: Check =
    check("compose-uncovered", Warning, "A fault came to light when an unreadable compose file was repaired.");

/// A finding, and what it is about in words that stay the same when files are moved or reordered.
#[derive(Debug, Clone)]
pub struct Fault {
    pub finding: Finding,
    pub subject: String,
}

impl Fault {
    pub fn new(check: &'static Check, place: &Place, subject: &str, message: String) -> Self {
        Self { finding: finding(check, place, message), subject: format!("{} {subject}", check.code) }
    }
}

pub fn finding(check: &'static Check, place: &Place, message: String) -> Finding {
    check.at(&place.file, place.position, message)
}

/// `finding` as a warning.
pub fn uncovered(finding: Finding) -> Finding {
    Finding { check: &UNCOVERED, ..finding }
}
