//! The names under which the archhook binary is run.

/// Besides a version, what the name of a downloaded binary holds.
const PLATFORM_WORDS: [&str; 16] = [
    "x86", "x64", "amd64", "arm64", "aarch64", "linux", "darwin", "macos", "apple", "windows", "pc", "unknown", "gnu",
    "musl", "msvc", "exe",
];

/// `archhook`, `archhook.exe`, `/opt/archhook-1.2-x86_64`, and npm's `archhook@latest`.
pub fn has_our_name(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let is_number = |word: &str| word.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit());
    let Some(rest) = name.strip_prefix("archhook") else { return false };
    let rest = rest.split_once('@').map_or(rest, |(before, _)| before);
    rest.split(['-', '_', '.']).all(|word| is_number(word) || PLATFORM_WORDS.contains(&word))
}
