//! The results as text.

use crate::measure::{Figures, Row, Yardstick};
use crate::project::{ARCHHOOK, Policy};

pub fn heading() -> String {
    columns(["row", "median", "yardstick", "median", "ratio", "spread", "target", "result"])
}

pub fn line(row: &Row, policy: Policy, figures: &Figures) -> String {
    let milliseconds = |seconds: f64| format!("{:.2} ms", seconds * 1000.0);
    let (low, high) = figures.spread;
    columns([
        &format!("{} ({policy:?})", row.name),
        &milliseconds(figures.archhook),
        &match row.yardstick {
            Yardstick::Command(line) => line[..line.len().min(2)].join(" ").replace(ARCHHOOK, "archhook"),
            Yardstick::Tenth(_) => "a tenth".into(),
        },
        &milliseconds(figures.yardstick),
        &format!("{:.2}x", figures.ratio()),
        &format!("{low:.2}-{high:.2}"),
        &format!("{}x", row.target),
        if figures.meets(row) { "met" } else { "MISSED" },
    ])
}

fn columns([name, ours, yardstick, theirs, ratio, spread, target, result]: [&str; 8]) -> String {
    format!("{name:<38} {ours:>10}  {yardstick:<12} {theirs:>10} {ratio:>7} {spread:>12} {target:>7}  {result}")
}
