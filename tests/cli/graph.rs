//! `graph`

use serde_json::Value;

use crate::support::{INVOICE, POLICY, RULES, SERVICE, Scratch};

fn tangled() -> Scratch {
    Scratch::shop(&[
        (INVOICE, SERVICE),
        ("src/main/java/com/acme/domain/<b>.java", "package com.acme.domain;\nimport com.acme.infra.Repo;\n"),
        ("src/main/java/com/acme/infra/Orders.java", "package com.acme.infra;\nimport com.acme.domain.Order;\n"),
        ("src/test/java/com/acme/web/PageTest.java", "package com.acme.web;\nimport com.acme.domain.Order;\n"),
    ])
}

#[test]
fn edges_violations_and_cycles_show_in_every_format() {
    let shop = tangled();
    let graph = |format| shop.archhook(&["graph", "--format", format]);
    let text = graph("text");
    text.succeeds().prints("6 files, 2 violations, 1 cycle").prints("infra (1, 1 forbidden)").never_prints("web");
    text.prints("org.springframework (1, 1 forbidden)").prints("Cycle: domain, infra");
    text.prints("Cheapest to cut: domain -> infra (1, 1 forbidden)");
    graph("mermaid").prints("n0 -.->|\"1, 1 forbidden\"| n1").prints("linkStyle 0 stroke");
    graph("dot").prints("n0 -> n1 [label=\"1, 1 forbidden\", color=red");
}

/// The data of the page, from which its script draws.
struct Page(Value);

impl Page {
    fn of(project: &Scratch, flags: &[&str]) -> Self {
        let run = project.archhook(&[&["graph", "--format", "html"], flags].concat());
        let (_, rest) = run.succeeds().stdout.split_once(r#"type="application/json">"#).unwrap();
        Self(serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap())
    }

    fn all(&self, key: &str) -> &[Value] {
        self.0[key].as_array().unwrap()
    }

    /// Labels in the place of numbers.
    fn named(&self, parts: &Value) -> String {
        match parts {
            Value::Array(all) => format!("[{}]", all.iter().map(|it| self.named(it)).collect::<Vec<_>>().join(" ")),
            id => self.0["parts"][usize::try_from(id.as_u64().unwrap()).unwrap()]["label"].as_str().unwrap().into(),
        }
    }

    fn edge(&self, edge: &Value) -> String {
        format!("{} > {}", self.named(&edge["from"]), self.named(&edge["to"]))
    }

    fn cuts(&self) -> Vec<String> {
        let cycles = self.all("parts").iter().flat_map(|part| part["cycles"].as_array().unwrap());
        cycles.flat_map(|cycle| cycle["cuts"].as_array().unwrap()).map(|cut| self.edge(cut)).collect()
    }
}

/// A class below `shop`, with a field of each class that it `uses`.
fn add(project: &Scratch, module: &str, class: &str, uses: &[&str]) {
    let (package, name) = class.rsplit_once('.').unwrap();
    let imports: String = uses.iter().map(|used| format!("import shop.{used};\n")).collect();
    let fields: String =
        uses.iter().zip(0..).map(|(it, at)| format!("{} f{at}; ", it.rsplit('.').next().unwrap())).collect();
    let file = format!("{module}/src/main/java/shop/{}.java", class.replace('.', "/"));
    project.write(&file, &format!("package shop.{package};\n{imports}public class {name} {{ {fields}}}\n"));
}

#[test]
fn the_page_asks_for_no_other_file_and_keeps_names_as_text() {
    let shop = tangled();
    shop.archhook(&["graph", "--format", "html"]).never_prints("<b>").never_prints("://").prints("default-src 'none'");
    let page = Page::of(&shop, &[]);
    assert!(page.all("files").contains(&"src/main/java/com/acme/domain/<b>.java".into()));
    assert_eq!(page.cuts(), ["domain > infra"]);
}

#[test]
fn the_page_starts_with_build_modules_even_where_they_share_a_package() {
    let project = Scratch::with(&[]);
    add(&project, "admin", "config.Admin", &["config.Base", "web.Page"]);
    add(&project, "admin", "web.Page", &["model.Item"]);
    add(&project, "common", "config.Base", &[]);
    add(&project, "libs/store", "model.Item", &["config.Base"]);
    let page = Page::of(&project, &[]);
    assert_eq!(page.named(&page.0["parts"][0]["rows"]), "[[[admin]] [[store]] [[common]]]");
    assert_eq!(page.named(&page.0["parts"][0]["arrows"]), "[[admin store] [store common]]");
    let links: Vec<String> = page.all("links").iter().map(|link| page.edge(link)).collect();
    assert_eq!(links, ["admin/config > admin/web", "admin/config > common", "admin/web > store", "store > common"]);
    assert!(page.cuts().is_empty());
    assert!(page.0["caveats"][0].as_str().unwrap().contains("no rules"));

    let by_package = Page::of(&project, &["--depth", "2"]);
    assert_eq!((by_package.cuts().len(), &by_package.0["depth"]), (1, &2.into()));
}

#[test]
fn packages_within_one_modulith_module_are_no_cycle() {
    let application = "package shop;\n@SpringBootApplication public class App {}\n";
    let project = Scratch::with(&[("src/main/java/shop/App.java", application)]);
    add(&project, ".", "orders.Orders", &["orders.domain.Order", "stock.Stock"]);
    add(&project, ".", "orders.domain.Order", &["orders.Orders", "stock.Stock"]);
    add(&project, ".", "orders.web.Page", &["orders.domain.Order"]);
    add(&project, ".", "stock.Stock", &[]);
    project.archhook(&["graph"]).prints("1 cycle");
    assert_eq!(Page::of(&project, &[]).cuts().len(), 1);

    let dependency =
        "<groupId>org.springframework.modulith</groupId><artifactId>spring-modulith-starter-core</artifactId>";
    project.write(
        "pom.xml",
        &format!("<project><dependencies><dependency>{dependency}</dependency></dependencies></project>"),
    );
    project.archhook(&["graph"]).prints("0 violations, 0 cycles");
    project.archhook(&["graph", "--depth", "2", "--format", "dot"]).prints("orders.domain").never_prints("dashed");
    assert!(Page::of(&project, &[]).cuts().is_empty());

    add(&project, ".", "stock.Stock", &["orders.web.Page"]);
    let text = project.archhook(&["graph"]);
    text.prints("1 cycle").prints("Cheapest to cut: stock -> orders (1, 1 forbidden)");
    assert_eq!(Page::of(&project, &[]).cuts(), ["stock > orders"]);
}

#[test]
fn the_top_of_a_monorepo_points_to_its_services() {
    let (mail, store) = (format!("mail/{RULES}"), format!("store/{RULES}"));
    let repo = Scratch::with(&[(POLICY, r#"{"services": ["mail", "store"]}"#), (&mail, ""), (&store, "")]);
    add(&repo, "mail", "post.Letter", &[]);
    repo.archhook(&["graph"]).exits(1).prints("run `archhook graph` in mail or store").never_prints("no Java");
    repo.archhook(&["graph", "mail"]).succeeds().prints("1 file");
}

#[test]
fn a_folder_without_sources_is_an_error() {
    Scratch::with(&[]).archhook(&["graph"]).exits(1).prints("no Java or Kotlin");
}
