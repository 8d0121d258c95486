//! The page of `graph`, in Chromium.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::Scratch;

/// Clicks through the page as a person would, and leaves what it saw as the page's only text.
const VISIT: &str = r##"<script>{
  const texts = (selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent);
  const click = (selector, text) => [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text)).click();
  const seen = { totals: texts("#totals"), boxes: texts("#map .name"), cuts: texts(".card li button") };
  seen.matrix = [...document.querySelectorAll("tbody tr")].map((row) => [...row.querySelectorAll("td")].map((it) => it.textContent));
  click("#map .toggle", "2 packages");
  seen.opened = texts("thead button");
  click("#map .name", "web");
  seen.used = texts("#map .box.used > .head > .name");
  click("td.cut button", "1");
  seen.imports = texts("#details .file b, #details .file li");
  seen.images = document.images.length;
  document.documentElement.textContent = `SEEN${JSON.stringify(seen).replace(/[<>]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`)}SEEN`;
}</script>"##;

#[test]
fn the_page_opens_a_part_names_the_cut_and_shows_its_imports_as_text() {
    let project = Scratch::with(&[
        (
            "src/main/java/shop/orders/web/Page.java",
            "package shop.orders.web;\nimport shop.stock.Level;\nclass Page {}",
        ),
        ("src/main/java/shop/orders/Order.java", "package shop.orders;\nimport shop.stock.Level;\nclass Order {}"),
        (
            "src/main/java/shop/stock/<!--<script><img src=x>.java",
            "package shop.stock;\nimport shop.orders.Order;\nclass Level {}",
        ),
    ]);
    project
        .write("../page.html", &(project.archhook(&["graph", "--format", "html"]).succeeds().stdout.clone() + VISIT));
    let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let quiet =
        "--disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let run = project
        .sh(&format!("chromium --headless {sandbox} {quiet} --user-data-dir=../browser --dump-dom ../page.html"));
    let seen: Value = serde_json::from_str(run.succeeds().stdout.split("SEEN").nth(1).unwrap()).unwrap();
    let expected = json!({
        "totals": ["3 files · 0 violations · 1 cycle"],
        "boxes": ["orders", "stock"],
        "cuts": ["Cut stock → orders 1 import"],
        "matrix": [["", "2"], ["1", ""]],
        "opened": ["orders (top)", "orders.web", "stock"],
        "used": ["stock"],
        "imports": ["<!--<script><img src=x>.java", "2: shop.orders.Order "],
        "images": 0,
    });
    assert_eq!(seen, expected);
}
