use crate::checks::boundaries::{Rules, new_violations};

#[test]
fn only_a_forbidden_name_that_the_file_did_not_refer_to_is_new() {
    let rules =
        Rules::parse(".|infra.\n.|java.util.Date\n.|java.util.Timer\n.|org.junit.Assert\n..domain..|lombok.").unwrap();
    for (before, after, expected) in [
        ("import infra.Repo; import a.B;", "import a.B;\n\nimport infra.Repo;", ""),
        ("import infra.Repo;", "import infra.Repo; class A { Repo r; infra.Repo.Row s; }", ""),
        ("class A { int n = infra.Repo.ONE; }", "import infra.Repo; class A { int n = Repo.TWO; }", ""),
        ("import infra.Repo;", "import static infra.Repo.KEY;", ""),
        ("import static infra.Repo.KEY;", "import infra.Repo;", ""),
        ("import infra.*; class A { Repo r; }", "import infra.Repo; class A { Repo r; }", ""),
        ("import java.util.*; class A { Date d; }", "import java.util.Date; class A { Date d; }", ""),
        ("import static org.junit.Assert.*; class A {{ fail(); }}", "import static org.junit.Assert.fail;", ""),
        ("import infra.*; class A { Repo r; }", "import infra.Repo; import infra.Cache;", "infra.Cache"),
        ("import infra.Repo;", "import infra.Repo; class A { infra.RepoX a; infra.RepoX b; }", "infra.RepoX"),
        ("import infra.Repo;", "import infra.Cache;", "infra.Cache"),
        ("import infra.Repo;", "import infra.*;", "infra.*"),
        ("// import infra.Repo;", "import infra.Repo;", "infra.Repo"),
        (
            "import java.util.*; class A { Date d; }",
            "import java.util.*; class A { Date d; Timer t; }",
            "java.util.Timer",
        ),
        ("import java.util.*; class A<Date> { Date d; }", "import java.util.*; class A { Date d; }", "java.util.Date"),
        ("package a.web; import lombok.Data;", "package a.domain; import lombok.Data;", "lombok.Data"),
    ] {
        let added = new_violations(&rules, "A.java", Some(before), after).unwrap();
        let names: Vec<_> = added.iter().map(|violation| violation.name.as_str()).collect();
        assert_eq!(names.join(" "), expected, "{before} -> {after}");
    }
    assert_eq!(new_violations(&rules, "A.java", None, "import infra.Repo;").unwrap().len(), 1);
}
