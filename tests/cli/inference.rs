//! The rules that a bare `init` infers.

use Outcome::{Passes, Refused, Warned};

use crate::support::{RULES, Scratch};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passes,
    Warned,
    Refused,
}

/// `class` is below `com.acme`, and so is each import that does not start with a library's name. What stands before
/// a last space, such as `@Service` or `interface`, goes before the class's name.
fn source(class: &str, imports: &[&str]) -> (String, String) {
    let (marks, class) = class.rsplit_once(' ').unwrap_or(("", class));
    let keyword = if marks.ends_with("interface") { "" } else { "class" };
    let full = format!("com.acme.{class}");
    let (package, name) = full.rsplit_once('.').unwrap();
    let import = |name: &&str| {
        let is_library = name.starts_with("org.") || name.starts_with("jakarta.");
        format!("import {}{name};\n", if is_library { "" } else { "com.acme." })
    };
    let imports: String = imports.iter().map(import).collect();
    let text = format!("package {package};\n{imports}{marks} {keyword} {name} {{}}\n");
    (format!("src/main/java/{}.java", full.replace('.', "/")), text)
}

fn adopted(classes: &[(&str, &[&str])], files: &[(&str, &str)]) -> Scratch {
    let project = Scratch::with(files);
    project.write("src/main/java/com/acme/App.java", "package com.acme;\n@SpringBootApplication class App {}\n");
    for (file, text) in classes.iter().map(|(class, imports)| source(class, imports)) {
        project.write(&file, &text);
    }
    let init = project.archhook(&["init"]);
    let baseline = std::fs::read_to_string(project.path(".claude/boundary-baseline.json")).unwrap_or_default();
    init.succeeds().prints(&format!("Accepted {} violation", baseline.matches("\"file\"").count()));
    project.archhook(&["doctor", "gate"]).succeeds().never_prints("⚠");
    project
}

/// Each user is a package or a class.
#[track_caller]
fn assert_verdicts(project: &Scratch, verdicts: &[(&str, &str, Outcome)]) {
    for (user, import, expected) in verdicts {
        let class = if user.contains(char::is_uppercase) { (*user).to_owned() } else { format!("{user}.Planted") };
        let (file, content) = source(&class, &[import]);
        let input = serde_json::json!({"file_path": project.path(&file), "content": content});
        let answer = project.host().propose("Write", &input);
        let outcome = match (answer.decision.is_empty(), answer.to_model.is_empty()) {
            (false, _) => Refused,
            (true, false) => Warned,
            (true, true) => Passes,
        };
        assert_eq!(outcome, *expected, "{user} -> {import}\n{}", project.read(RULES));
    }
}

const SPRING: &str = "org.springframework.stereotype.Service";

#[test]
fn a_domain_nested_in_the_application_is_recognised() {
    let project = adopted(
        &[
            ("application.domain.model.Account", &[]),
            ("application.domain.service.Transfer", &["application.port.Load"]),
            ("application.port.Load", &["application.domain.model.Account"]),
            ("adapter.in.web.AccountController", &["application.port.Load"]),
            ("adapter.out.persistence.entity.Row", &["jakarta.persistence.Entity"]),
        ],
        &[],
    );
    assert_verdicts(
        &project,
        &[
            ("application.domain.model", SPRING, Refused),
            ("application.domain.model", "application.port.Load", Warned),
            ("application.domain.service", "application.port.Load", Passes),
            ("application.port", "adapter.out.persistence.entity.Row", Refused),
            ("adapter.in.web", "adapter.out.persistence.entity.Row", Refused),
            ("adapter.out.persistence.entity", SPRING, Passes),
        ],
    );
}

#[test]
fn a_few_exceptions_go_into_the_baseline_and_many_switch_the_rule_off() {
    let jpa: &[&str] = &["jakarta.persistence.Entity"];
    let project = adopted(
        &[("domain.A", jpa), ("domain.B", jpa), ("domain.C", jpa), ("domain.D", &[SPRING]), ("web.Page", &[])],
        &[],
    );
    assert!(
        project.read(RULES).contains("# Off, since 3 of 4 files break it:\n# com.acme.domain..|jakarta.persistence.")
    );
    assert!(project.read(RULES).contains("# Only 1 of 4 files break it:\ncom.acme.domain..|org.springframework.|"));
    assert!(project.read(".claude/boundary-baseline.json").contains("domain/D.java"));
    assert_verdicts(
        &project,
        &[("domain", SPRING, Refused), ("domain", jpa[0], Passes), ("domain", "web.Page", Refused)],
    );
}

#[test]
fn layers_inside_slices_share_patterns_that_cover_the_next_slice() {
    let project = adopted(
        &[
            ("order.domain.Order", &[]),
            ("order.infrastructure.Orders", &["stock.domain.Item"]),
            ("stock.domain.Item", &[]),
            ("stock.infrastructure.Items", &[]),
        ],
        &[],
    );
    assert_verdicts(
        &project,
        &[
            ("billing.domain", SPRING, Refused),
            ("order.infrastructure.jpa", "order.infrastructure.Orders", Passes),
            ("order.infrastructure", "stock.infrastructure.Items", Warned),
            ("stock.domain", "order.domain.Order", Warned),
        ],
    );
}

#[test]
fn a_package_called_domain_that_only_groups_features_is_no_layer() {
    let project = adopted(&[("domain.user.controller.UserController", &[]), ("domain.user.service.Users", &[])], &[]);
    let to_web = ("domain.user.service", "domain.user.controller.UserController", Refused);
    assert_verdicts(&project, &[("domain.user.service", SPRING, Passes), to_web]);
}

#[test]
fn build_modules_and_kotlin_count_too() {
    let model = ("shop-domain/src/main/kotlin/Order.kt", "package com.acme.orders\nclass Order\n");
    let project = adopted(&[], &[model]);
    let content = format!("package com.acme.orders\nimport {SPRING}\n");
    project.host().write("shop-domain/src/main/kotlin/Line.kt", &content).refuses("shop-domain/src/main");
}

#[test]
fn what_may_hold_by_chance_only_warns() {
    let project = adopted(
        &[("owner.OwnerController", &["model.Person"]), ("vet.VetController", &[]), ("model.Person", &[])],
        &[],
    );
    assert_verdicts(
        &project,
        &[
            ("vet", "owner.Owner", Warned),
            ("model", "owner.Owner", Warned),
            ("billing", "owner.OwnerController", Refused),
            ("billing", "owner.Owner", Passes),
            ("vet", "model.Person", Passes),
            ("model", SPRING, Passes),
        ],
    );
}

#[test]
fn names_of_layers_that_stand_alone_make_no_architecture() {
    let project =
        adopted(&[("mail.queue.adapter.Smtp", &[]), ("pdf.model.Page", &[]), ("pdf.fonts.web.Woff", &[])], &[]);
    assert_verdicts(&project, &[("pdf.model", SPRING, Passes), ("pdf.model", "org.junit.Test", Refused)]);
}

const JPA: &str = "jakarta.persistence.Entity";

#[test]
fn a_domain_that_holds_the_entities_and_services_may_use_their_libraries() {
    let plain = ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J"].map(|name| format!("order.domain.{name}"));
    let mut classes: Vec<(&str, &[&str])> = plain.iter().map(|class| (class.as_str(), &[][..])).collect();
    classes.extend([("@Entity order.domain.Order", &[JPA][..]), ("@Service order.domain.Orders", &[SPRING])]);
    classes.push(("order.web.OrderController", &[]));
    let to_web = ("order.domain", "order.web.OrderForm", Refused);
    assert_verdicts(
        &adopted(&classes, &[]),
        &[("order.domain", JPA, Passes), ("order.domain", SPRING, Passes), to_web],
    );
}

#[test]
fn a_domain_of_data_classes_beside_the_services_makes_no_promise_about_spring() {
    let project = adopted(&[("domain.User", &[]), ("@Service service.UserService", &[SPRING])], &[]);
    assert_verdicts(&project, &[("domain", SPRING, Warned), ("domain", "service.UserService", Refused)]);
}

#[test]
fn what_all_classes_of_one_sort_do_is_a_convention_however_few_they_are() {
    let reader: &[&str] = &["infrastructure.Reader"];
    let others: Vec<String> = (0..30).map(|number| format!("application.Data{number}")).collect();
    let mut classes: Vec<(&str, &[&str])> = others.iter().map(|class| (class.as_str(), &[][..])).collect();
    classes.extend(["application.TagQuery", "application.UserQuery", "application.PostQuery"].map(|it| (it, reader)));
    classes.extend([("core.user.User", &[][..]), ("infrastructure.Reader", &[])]);
    let project = adopted(&classes, &[]);
    assert!(project.read(RULES).contains("# Off, since 3 of 3 classes named *Query break it:"));
    assert_verdicts(&project, &[("application", reader[0], Passes), ("core.user", "application.Data1", Refused)]);
}

#[test]
fn what_the_build_files_declare_is_allowed() {
    let in_module = |module: &str, class: &str| {
        let (file, text) = source(class, &[]);
        (format!("{module}/{file}"), text)
    };
    let sources = [
        in_module("app", "core.domain.Order"),
        in_module("app", "@Service core.service.Orders"),
        in_module("app", "core.web.OrderController"),
        in_module("db", "interface storage.OrderRepository"),
        in_module("shop-domain", "prices.Price"),
    ];
    for is_declared in [true, false] {
        let needs = |what: &str| format!("dependencies {{\n{}\n}}", if is_declared { what } else { "" });
        let app = needs("implementation(project(\":db\"))");
        let domain = needs("implementation(\"org.springframework:spring-context\")");
        let mut files: Vec<(&str, &str)> = sources.iter().map(|(file, text)| (&**file, &**text)).collect();
        files.push(("settings.gradle.kts", "include(\"app\", \"db\", \"shop-domain\")"));
        files.extend([("app/build.gradle.kts", &*app), ("shop-domain/build.gradle.kts", &*domain)]);
        let project = Scratch::with(&files);
        project.archhook(&["init"]).succeeds();
        let is_silent = |module: &str, class: &str, import: &str| {
            let (file, content) = source(class, &[import]);
            project.host().write(&format!("{module}/{file}"), &content).to_model.is_empty()
        };
        assert_eq!(is_silent("app", "core.domain.Line", "storage.OrderRepository"), is_declared);
        assert_eq!(is_silent("shop-domain", "prices.Tax", SPRING), is_declared);
        assert!(!is_silent("app", "core.web.LineController", "storage.OrderRepository"));
    }
}

#[test]
fn a_mapper_is_persistence_only_if_it_is_a_mybatis_mapper() {
    for (import, outcome) in [("org.apache.ibatis.annotations.Param", Refused), ("org.mapstruct.Mapper", Passes)] {
        let project = adopted(
            &[
                ("controller.BrandController", &["service.BrandService"]),
                ("@Service service.BrandService", &["mapper.BrandMapper"]),
                ("interface mapper.BrandMapper", &[import]),
            ],
            &[],
        );
        assert_verdicts(&project, &[("controller", "mapper.BrandMapper", outcome)]);
    }
}

#[test]
fn a_feature_with_a_layers_name_is_no_layer() {
    let project = adopted(
        &[
            ("application.LeaveController", &["person.PersonService"]),
            ("@Entity application.Leave", &[JPA]),
            ("person.web.PersonController", &[]),
            ("@Service person.PersonService", &[]),
            ("infrastructure.Mail", &[]),
        ],
        &[],
    );
    assert_verdicts(
        &project,
        &[
            ("application", "person.web.PersonForm", Passes),
            ("application", "infrastructure.Mail", Passes),
            ("person.LeaveService", "person.web.PersonForm", Refused),
            ("person.web.FormService", "person.web.dto.Field", Passes),
        ],
    );
}

#[test]
fn without_layers_classes_are_told_by_what_they_are() {
    let classes: [(&str, &[&str]); 3] =
        [("order.OrderController", &[]), ("@Service order.OrderService", &[]), ("interface stock.ItemRepository", &[])];
    let to_repository = |outcome| ("cart.CartController", "stock.ItemRepository", outcome);
    assert_verdicts(
        &adopted(&classes, &[]),
        &[
            to_repository(Refused),
            ("cart.CartService", "stock.ItemRepository", Passes),
            ("cart.CartService", "order.OrderController", Refused),
            ("cart.CartController", "order.OrderController", Passes),
        ],
    );
    // Within a package, no import shows it.
    let own = "package com.acme.stock;\nclass ItemController { ItemRepository items; }\n";
    let project = adopted(&classes, &[("src/main/java/com/acme/stock/ItemController.java", own)]);
    assert_verdicts(&project, &[to_repository(Passes)]);
}

#[test]
fn services_among_the_controllers_still_may_not_use_them() {
    let classes = ["api.cart.CartController", "@Service api.mail.MailService", "@Service api.A", "@Service api.B"];
    for count in [2, 4] {
        let project = adopted(&classes.map(|class| (class, &[][..]))[..count], &[]);
        assert_verdicts(&project, &[("api.mail.SmsService", "api.cart.CartController", Refused)]);
    }
}

const SLICES: &[(&str, &[&str])] = &[
    ("order.domain.Order", &[]),
    ("order.web.OrderController", &[]),
    ("order.infrastructure.Orders", &[]),
    ("stock.domain.Item", &[]),
    ("stock.infrastructure.Items", &[]),
];

#[test]
fn spring_modulith_is_not_copied_and_its_modules_are_left_to_it() {
    let test = "class ModulesTest { org.springframework.modulith.core.ApplicationModules modules; }";
    let rules = adopted(SLICES, &[("src/test/java/ModulesTest.java", test)]).read(RULES);
    assert!(rules.contains("com.acme.*.domain..|com.acme.order.web."), "{rules}");
    assert!(!rules.contains("{module}") && !rules.contains("com.acme.stock."), "{rules}");
}

#[test]
fn where_tests_say_what_may_depend_on_what_no_guess_refuses() {
    for (rule, is_stated) in [("layeredArchitecture()", true), ("classes().should().bePublic()", false)] {
        let test = format!("import com.tngtech.archunit.lang.ArchRule;\nclass ArchTest {{ Object rule = {rule}; }}");
        let rules = adopted(SLICES, &[("src/test/java/ArchTest.java", &test)]).read(RULES);
        let refusing = rules.split("\n# warn\n").next().unwrap();
        assert_eq!(refusing.contains("|com.acme."), !is_stated, "{rules}");
    }
}
