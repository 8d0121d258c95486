//! A length of time on the command line.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

pub fn parse(text: &str) -> Result<Duration, String> {
    let length = text.to_lowercase().parse::<Span>().and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()));
    let length = length.ok().filter(|length| length.is_positive());
    length
        .map(|length| length.unsigned_abs())
        .ok_or_else(|| "write a number and a unit, as in 90s, 30m, 1h or 7d".into())
}
