//! Real Spring Boot shows that what archhook refuses misbehaves, and that its nearest innocent twin does not.

use serde_json::json;

use crate::projects::{self, Tool};
use crate::support::{POLICY, Scratch};

const PROOF: [(&str, &str); 3] = [
    ("pom.xml", include_str!("spring/pom.xml")),
    ("src/main/java/com/acme/Witness.java", include_str!("spring/Witness.java")),
    ("src/main/java/com/acme/Proof.java", include_str!("spring/Proof.java")),
];

/// What `Proof.java` calls the effect, and its annotation.
const EFFECTS: [(&str, &str); 6] = [
    ("Transaction", "@org.springframework.transaction.annotation.Transactional"),
    (
        "NewTransaction",
        "@org.springframework.transaction.annotation.Transactional(propagation = Propagation.REQUIRES_NEW)",
    ),
    ("Async", "@org.springframework.scheduling.annotation.Async"),
    ("Cache", "@org.springframework.cache.annotation.Cacheable(cacheNames = \"all\", key = \"#root.targetClass\")"),
    ("Retry", "@org.springframework.resilience.annotation.Retryable(delay = 1)"),
    ("Security", "@org.springframework.security.access.prepost.PreAuthorize(\"denyAll\")"),
];

/// A bean's name and declaration, and whether the annotation `@A` has its effect when `run` is called.
const SHAPES: [(&str, &str, bool); 9] = [
    ("Public", "class Bean { @A public void run() { Witness.note(); } }", true),
    ("Protected", "class Bean { @A protected void run() { Witness.note(); } }", true),
    ("Private", "class Bean { public void run() { work(); } @A private void work() { Witness.note(); } }", false),
    ("Static", "class Bean { @A public static void run() { Witness.note(); } }", false),
    ("Final", "class Bean { @A public final void run() { Witness.note(); } }", false),
    ("FinalClass", "final class Bean { @A public void run() { Witness.note(); } }", false),
    ("SelfCall", "class Bean { public void run() { work(); } @A public void work() { Witness.note(); } }", false),
    ("BothMarked", "class Bean { @A public void run() { work(); } @A public void work() { Witness.note(); } }", true),
    (
        "ThroughProxy",
        "class Bean { @Autowired @Lazy Bean self; public void run() { self.work(); } @A public void work() { Witness.note(); } }",
        true,
    ),
];

/// Nobody else's transaction can surround a scheduled method.
const SCHEDULED: &str = "class Bean { NoteRepository notes = new NoteRepository();
    @org.springframework.scheduling.annotation.Scheduled(fixedRate = 1) @B public void run() { work(); }
    @A public void work() { notes.save(); notes.save(); }
    static class NoteRepository { void save() { Witness.note(); } } }";

/// Files that one start of the application is about, of which the last is written under the hook.
struct Case {
    name: String,
    files: Vec<(String, String)>,
    works: bool,
    is_refused: bool,
}

fn bean(effect: (&str, &str), shape: &str, declaration: &str, works: bool) -> Case {
    let name = format!("{}_{shape}", effect.0);
    let text = format!(
        "package com.acme;\nimport org.springframework.beans.factory.annotation.Autowired;\n\
         import org.springframework.context.annotation.Lazy;\n\
         import org.springframework.transaction.annotation.Propagation;\n\
         @org.springframework.stereotype.Service public {}\n",
        declaration.replace("@A ", &format!("{} ", effect.1)).replace("Bean", &name)
    );
    // The caller may be in a transaction, or have been checked, and then nothing is lost.
    let is_unknown = shape == "SelfCall" && ["Transaction", "Security"].contains(&effect.0);
    let files = vec![(format!("src/main/java/com/acme/{name}.java"), text)];
    Case { name, files, works, is_refused: !works && !is_unknown }
}

fn resources(name: &str, files: &[(&str, &str)], works: bool) -> Case {
    let files = files.iter().map(|(file, text)| (format!("src/main/resources/{file}"), (*text).to_owned())).collect();
    Case { name: name.to_owned(), files, works, is_refused: !works }
}

fn cases() -> Vec<Case> {
    let of_effect = |effect| SHAPES.map(|(shape, declaration, works)| bean(effect, shape, declaration, works));
    let mut cases: Vec<Case> = EFFECTS.into_iter().flat_map(of_effect).collect();
    cases.push(bean(EFFECTS[0], "Scheduled", &SCHEDULED.replace("@B", ""), false));
    cases.push(bean(EFFECTS[0], "ScheduledAndMarked", &SCHEDULED.replace("@B", "@A"), true));
    let with_interface = "class Bean implements Runnable { @A public final void run() { Witness.note(); } }";
    cases.extend([0, 3, 5].map(|at| bean(EFFECTS[at], "FinalWithInterface", with_interface, false)));
    let suspending = format!(
        "class Bean {{ @Autowired @Lazy Bean self; @A public void run() {{ self.work(); }}
        {}(propagation = Propagation.NOT_SUPPORTED) public void work() {{ Witness.note(); }} }}",
        EFFECTS[0].1
    );
    cases.push(bean(("NoTransaction", EFFECTS[0].1), "ThroughProxy", &suspending, true));
    cases.push(bean(("NoTransaction", EFFECTS[0].1), "SelfCall", &suspending.replace("self.work", "work"), false));

    let (first, second) = ("create table lines (id int);\n", "create table orders (id int);\n");
    for (name, other, works) in [("same", "V1", false), ("padded", "V01_0", false), ("next", "V1_1", true)] {
        let files = [format!("{name}/db/migration/V1__lines.sql"), format!("{name}/db/migration/{other}__orders.sql")];
        cases.push(resources(&format!("Flyway_{name}"), &[(&files[0], first), (&files[1], second)], works));
    }
    for (name, key, works) in
        [("removed", "spring.datasource.schema", false), ("current", "spring.sql.init.schema-locations", true)]
    {
        let (file, text) = (format!("application-{name}.properties"), format!("{key}=classpath:orders.sql\n"));
        cases.push(resources(&format!("Profile_{name}"), &[("orders.sql", second), (&file, &text)], works));
    }
    cases
}

#[test]
fn what_is_refused_misbehaves_on_real_boot_and_its_innocent_twin_does_not() {
    Tool::Maven.program();
    let project = Scratch::with(&[&PROOF[..], &[(".gitignore", "target/\n"), (POLICY, "{}\n")]].concat());
    // The metadata of the properties is in the jars that this downloads.
    projects::sh(&project, "mvn -B -q dependency:build-classpath -Dmdep.outputFile=target/jars").succeeds();
    let repository = std::env::home_dir().unwrap().join(".m2/repository");
    let host = project.host().env("MAVEN_ARGS", &format!("-Dmaven.repo.local={}", repository.display()));

    let cases = cases();
    for case in &cases {
        let ((file, text), earlier) = case.files.split_last().unwrap();
        earlier.iter().for_each(|(file, text)| project.write(file, text));
        let answer = host.propose("Write", &json!({"file_path": project.path(file), "content": text}));
        assert_eq!(answer.decision == "deny", case.is_refused, "{}: {answer:?}", case.name);
        project.write(file, text);
    }

    let names: Vec<&str> = cases.iter().map(|case| case.name.as_str()).collect();
    let start = "java -XX:TieredStopAtLevel=1 -cp \"target/classes:$(cat target/jars)\" com.acme.Proof";
    let run = projects::sh(&project, &format!("mvn -B -q compile && {start} {}", names.join(" ")));
    run.succeeds();
    for case in &cases {
        run.prints(&format!("[{} works: {}]", case.name, case.works));
    }
}
