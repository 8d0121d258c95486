//! The price table that a project may supply. archhook knows no prices of its own.

use serde::Deserialize;

use super::meter::Spend;
use crate::claude::transcript::Usage;
use crate::policy::Named;

pub const FILE: &str = "pricing.json";

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Prices {
    currency: Option<String>,
    /// Each key is a model's name, or a part of it.
    models: Named<Price>,
}

/// For a million tokens.
#[derive(Deserialize)]
struct Price {
    input: f64,
    output: f64,
    cache_write: f64,
    cache_read: f64,
}

impl Prices {
    /// `None` without a table.
    #[expect(clippy::cast_precision_loss, reason = "token counts are far below 2^52")]
    pub fn projection(&self, spend: &Spend) -> Option<String> {
        if self.models.is_empty() {
            return None;
        }
        let mut sum = 0.0;
        for (model, &Usage { input, output, cache_write, cache_read }) in &spend.by_model {
            let fitting = self.models.iter().filter(|(name, _)| model.contains(name));
            let Some((_, price)) = fitting.max_by_key(|(name, _)| name.len()) else {
                return Some(format!("unknown: {FILE} has no price for {model}"));
            };
            sum += input as f64 * price.input + output as f64 * price.output;
            sum += cache_write as f64 * price.cache_write + cache_read as f64 * price.cache_read;
        }
        Some(format!("{:.4} {}", sum / 1e6, self.currency.as_deref().unwrap_or("USD")))
    }
}
