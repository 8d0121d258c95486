//! How one `compose` block compares less than an earlier one.

use super::settings::Settings;
use crate::policy::compose::{Compose, DatasourcePair};
use crate::policy::weakening::{Loss, newly_covered, of_lists, only_in};

pub fn losses(then: &Compose, now: &Compose) -> Vec<Loss> {
    let (old, new) = (Settings::of_block(then), Settings::of_block(now));
    let other_key = (old.app_key != new.app_key).then(|| format!("`{}`", old.app_key));
    let [old_pairs, new_pairs] = [&old, &new].map(|it| it.datasources.iter().flat_map(compared).collect::<Vec<_>>());
    of_lists([
        (newly_covered(new.config_patterns, old.config_patterns), "compose.app_config_globs", "no longer reads"),
        (other_key, "compose.app_service_key", "no longer knows the application by"),
        (
            only_in(old.advertised_suffixes, new.advertised_suffixes),
            "compose.advertised_env_suffixes",
            "no longer reads",
        ),
        (only_in(old.host_addresses, new.host_addresses), "compose.host_addresses", "no longer checks"),
        (only_in(new.browser_properties, old.browser_properties), "compose.browser_properties", "now exempts"),
        (only_in(&old_pairs, &new_pairs), "compose.datasource_pairs", "no longer compares"),
    ])
}

/// Its properties, and the images that they are compared with.
fn compared(pair: &DatasourcePair) -> Vec<String> {
    let images = pair.engines.iter().flat_map(|engine| engine.images.as_slice());
    let credentials = [&pair.username_property, &pair.password_property].into_iter().flatten().cloned();
    images.map(|image| format!("{} with {image}", pair.url_property)).chain(credentials).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_compared_with_the_built_in_values_where_it_is_silent() {
        for (key, value, is_loss) in [
            ("app_config_globs", r#"["none"]"#, true),
            ("app_config_globs", r#"["**/application*"]"#, false),
            ("app_service_key", r#""labels""#, true),
            ("app_service_key", r#""build""#, false),
            ("advertised_env_suffixes", "[]", true),
            ("advertised_env_suffixes", r#"["ADVERTISED_LISTENERS", "MORE"]"#, false),
            ("browser_properties", r#"["url"]"#, true),
            ("datasource_pairs", "[]", true),
        ] {
            let now = serde_json::from_str(&format!(r#"{{"{key}": {value}}}"#)).unwrap();
            let keys: String = losses(&Compose::default(), &now).into_iter().map(|loss| loss.key).collect();
            assert_eq!(keys, if is_loss { format!("compose.{key}") } else { String::new() }, "{value}");
        }
    }
}
