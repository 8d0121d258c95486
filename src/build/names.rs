//! What the name of a class says about the tests in it.

/// Surefire runs these unless it is told others.
pub fn is_usual(name: &str) -> bool {
    name.starts_with("Test") || ends_in_test(name)
}

/// Failsafe runs these.
pub fn is_integration(name: &str) -> bool {
    name.starts_with("IT") || name.ends_with("IT") || name.ends_with("ITCase")
}

/// For JUnit 3, Spock and Kotest, which mark no methods.
pub fn suggests_tests(name: &str) -> bool {
    ends_in_test(name) || name.ends_with("Spec") || name.ends_with("IT")
}

fn ends_in_test(name: &str) -> bool {
    ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end))
}

/// The name of the class that a source file is called after.
pub fn of_file(file: &str) -> &str {
    super::model::split(file).1.split('.').next().unwrap_or_default()
}
