//! The client loads hooks only from the folder where it starts.

use crate::rig::Session;
use crate::rig::script::write;
use crate::support::Scratch;

const FORBIDDEN: &str = "package shop.domain;\nimport org.springframework.stereotype.Service;\nclass Tax {}\n";

#[test]
fn a_forbidden_write_is_refused_from_a_start_at_the_top_and_from_one_in_the_service() {
    let repo = Scratch::with(&[
        ("web/package.json", "{}"),
        ("backend/pom.xml", "<project><artifactId>shop</artifactId></project>"),
        ("backend/src/main/java/shop/App.java", "package shop;\n@SpringBootApplication class App {}\n"),
        ("backend/src/main/java/shop/domain/Item.java", "package shop.domain;\nclass Item {}\n"),
    ]);
    repo.archhook(&["init", "--blueprint", "hexagonal-single-module"]).succeeds();
    let tax = repo.path("backend/src/main/java/shop/domain/Tax.java");
    for start in [repo.root.clone(), repo.path("backend")] {
        let outcome = Session::new(&start).turn("Add a tax", [write(tax.to_str().unwrap(), FORBIDDEN)]).run();
        assert!(outcome.calls[0].refused().contains("org.springframework.stereotype.Service"));
        assert!(!tax.exists() && outcome.context("main").iter().any(|text| text.contains("shop.domain..")));
    }
}
