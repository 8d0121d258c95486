//! Dotted package names as a tree.

use std::collections::BTreeMap;

/// Whether `package` is `parent` or lies below it.
pub fn is_within(package: &str, parent: &str) -> bool {
    package.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `a`, `a.b` and `a.b.c`, for `a.b.c`.
pub fn with_parents(package: &str) -> impl Iterator<Item = &str> {
    package.match_indices('.').map(|(end, _)| &package[..end]).chain([package])
}

/// The child of `parent` on the way to `package`, by its full name.
pub fn child_toward<'a>(package: &'a str, parent: &str) -> Option<&'a str> {
    with_parents(package).find(|step| step.len() > parent.len()).filter(|_| is_within(package, parent))
}

/// What the packages of each owner have in common. `com.acme` and `com.other` are two owners; `shop.web` and
/// `shop.domain` are one, since only a reversed domain name starts with so short a word.
pub fn bases(packages: &[&str]) -> Vec<String> {
    let mut common = BTreeMap::new();
    for &package in packages {
        let mut steps = with_parents(package);
        let first = steps.next().unwrap_or(package);
        let is_domain_name = first.len() <= 2 || ["com", "org", "net", "dev", "edu", "gov"].contains(&first);
        let owner = steps.next().filter(|_| is_domain_name).unwrap_or(first);
        let base: &mut &str = common.entry(owner).or_insert(package);
        *base = with_parents(base).filter(|step| is_within(package, step)).last().unwrap_or(owner);
    }
    common.into_values().map(str::to_owned).collect()
}
