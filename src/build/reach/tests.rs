use super::*;
use crate::source::index::Indexed;

const SPRING: &str = "import org.springframework.boot.test.context.SpringBootTest;";

/// Main classes and tests of one module, each in the package `shop.app` and named for its first type.
fn index(main: &[&str], tests: &[&str]) -> Index {
    let file = |set: &str, code: &str| {
        let words: Vec<&str> = code.split([' ', '(']).collect();
        let name = words.windows(2).find(|pair| ["class", "interface", "@interface"].contains(&pair[0])).unwrap()[1];
        Indexed::new(&format!("src/{set}/java/{name}.java"), &format!("package shop.app; {code}"))
    };
    Index::new(main.iter().map(|it| file("main", it)).chain(tests.iter().map(|it| file("test", it))))
}

/// The tests whose digest changes with the class `changed`.
fn affected(index: &Index, changed: &str) -> Vec<String> {
    let with_weight = |weight: u64| {
        let place = |file: &std::sync::Arc<Indexed>| {
            let is_test = file.path.starts_with("src/test");
            let weight = if file.path.ends_with(&format!("/{changed}.java")) { weight } else { 0 };
            Some(Place { module: 0, is_test, is_selectable: is_test, weight, is_changed: false })
        };
        let modules = vec![Plot { sees: [0].into(), named: ["shop.app.Named".into()].into(), ..Plot::default() }];
        survey(index, &Ground { modules, places: index.files().iter().map(place).collect(), is_woven: false })
    };
    let units = with_weight(1).into_iter().zip(with_weight(2)).filter(|(a, b)| a.digest != b.digest && !a.id.is_rest());
    units.map(|(unit, _)| unit.id.short().to_owned()).collect()
}

#[test]
fn a_plain_test_depends_on_what_it_reaches_and_on_what_a_resource_names() {
    let index = index(
        &[
            "class Order { int most = Limits.MOST; }",
            "class Limits { static final int MOST = 3; }",
            "class Mail {}",
            "class Named {}",
        ],
        &[
            "class OrderTest extends Base {}",
            "abstract class Base { @Test void a() { new Order(); } }",
            "class MailTest { @Test void a() { new Mail(); } }",
        ],
    );
    assert_eq!(affected(&index, "Limits"), ["OrderTest"]);
    assert_eq!(affected(&index, "Base"), ["OrderTest"]);
    assert_eq!(affected(&index, "Mail"), ["MailTest"]);
    assert_eq!(affected(&index, "Named"), ["MailTest", "OrderTest"]);
}

#[test]
fn a_spring_test_depends_on_what_its_context_could_load() {
    let index = index(
        &[
            "@RestController class Api { Port port; }",
            "@RestController class Other {}",
            "interface Port {}",
            "@Service class Adapter implements Port {}",
            "@Component class Gate implements Filter {}",
            "@ControllerAdvice class Advice {}",
            "@Entity class Row {}",
            "class Fill extends org.flywaydb.core.api.migration.BaseJavaMigration {}",
            "interface Rows extends JpaRepository<Row, Long> {}",
        ],
        &[
            "@WebMvcTest(Api.class) class WebTest { @Test void a() {} }",
            "@DataJpaTest class DataTest { @Test void a() {} }",
            &format!("{SPRING} @SpringBootTest @interface Whole {{}}"),
            "@Whole class AppTest { @Test void a() {} }",
            "class PlainTest { @Test void a() { new Api(); } }",
        ],
    );
    assert_eq!(affected(&index, "Adapter"), ["AppTest"]);
    assert_eq!(affected(&index, "Other"), ["AppTest"]);
    assert_eq!(affected(&index, "Row"), ["AppTest", "DataTest"]);
    assert_eq!(affected(&index, "Fill"), ["AppTest", "DataTest"]);
    for changed in ["Gate", "Advice"] {
        assert!(affected(&index, changed).contains(&"WebTest".to_owned()), "{changed}");
    }
}

#[test]
fn a_test_that_may_reach_anything_depends_on_everything() {
    let test = |imports: &str, name: &str, body: &str| {
        format!("{imports} class {name} {{ @Test void a() {{ new Order(); {body} }} }}")
    };
    let index = index(
        &["class Order {}", "class Far {}", "class Loader { Object a = Class.forName(name); }"],
        &[
            &test("", "ByNameTest", "new Loader();"),
            &test("", "FileTest", "Files.readString(it);"),
            &test("import shop.app.generated.Client;", "GeneratedTest", ""),
            &test("import com.tngtech.archunit.Any;", "LibraryTest", ""),
            "class NothingTest { @Test void a() {} }",
            &test("import org.mockito.Mock;", "PlainTest", ""),
        ],
    );
    assert_eq!(affected(&index, "Far"), ["ByNameTest", "FileTest", "GeneratedTest", "LibraryTest", "NothingTest"]);
}
