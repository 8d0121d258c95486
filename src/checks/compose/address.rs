//! The hosts and ports that a configuration value names.

use std::fmt;

use super::variables::is_known;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    /// In lower case, and without the brackets of IPv6.
    pub host: String,
    pub port: Option<u16>,
}

impl Address {
    /// Whether, in a container, it is that container itself.
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    }
}

/// Without the user, password and path that the value may also hold, so that it is safe to show.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.port, self.host.contains(':')) {
            (None, _) => f.write_str(&self.host),
            (Some(port), true) => write!(f, "[{}]:{port}", self.host),
            (Some(port), false) => write!(f, "{}:{port}", self.host),
        }
    }
}

/// The addresses in a URL, a `host:port`, a bare host, or a list of those.
pub fn all_in(value: &str) -> Vec<Address> {
    let mut addresses = Vec::new();
    let mut urls = value.split("://");
    let start = urls.next().unwrap_or_default();
    // What stands before a `://` ends in its scheme. Oracle has `@` in that place.
    let parts: Vec<&str> = if value.contains("://") { urls.collect() } else { vec![start] };
    let last = parts.len() - 1;
    for (index, part) in parts.into_iter().enumerate() {
        let part = if index == last { part } else { part.rsplit_once([',', ' ', '\n']).map_or(part, |(url, _)| url) };
        let part = part.split(['?', ';']).next().unwrap_or_default();
        // A password may hold a comma or a slash, so all that precedes the last `@` is dropped first.
        let hosts = part.rsplit('@').next().unwrap_or_default().trim_start_matches('/');
        let hosts = hosts.split('/').next().unwrap_or_default();
        addresses.extend(hosts.split(',').filter_map(|one| parse(one.trim())));
    }
    addresses
}

fn parse(text: &str) -> Option<Address> {
    let (host, rest) = match text.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?,
        None => text.split_at(text.find(':').unwrap_or(text.len())),
    };
    let port = match rest.split(':').nth(1) {
        Some(digits) if is_known(digits) => Some(digits.parse().ok()?),
        _ => None,
    };
    let is_name = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c));
    is_name.then(|| Address { host: host.to_lowercase(), port })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_without_their_credentials() {
        for (value, expected) in [
            ("jdbc:postgresql://db:5432/shop?user=a@b", "db:5432"),
            ("jdbc:mysql://LOCALHOST/shop", "localhost"),
            ("jdbc:sqlserver://db:1433;databaseName=shop", "db:1433"),
            ("jdbc:oracle:thin:@db:1521:XE", "db:1521"),
            ("jdbc:oracle:thin:@//db:1521/XE", "db:1521"),
            ("mongodb://me:1,2/3@a:1,b:2/shop", "a:1 b:2"),
            ("PLAINTEXT://kafka:29092, HOST://localhost:9092", "kafka:29092 localhost:9092"),
            ("A://:9092,B://[::1]:9093/path", "[::1]:9093"),
            ("a:1, b:2", "a:1 b:2"),
            ("localhost", "localhost"),
            ("jdbc:h2:mem:shop", ""),
            ("http://\0:80", ""),
            ("", ""),
        ] {
            assert_eq!(
                all_in(value).iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
                expected,
                "{value}"
            );
        }
    }
}
