use crate::source::summary::{Summary, TypeName};

fn summary(path: &str, text: &str) -> Summary {
    crate::source::index::summarize(path, text)
}

/// One line for each type and member.
fn declarations(summary: &Summary) -> Vec<String> {
    let named = |it: &TypeName| [std::slice::from_ref(&it.name), &it.arguments].concat().join("+");
    let list = |types: &[TypeName]| types.iter().map(named).collect::<Vec<_>>().join(",");
    let types = summary.types.iter().map(|it| {
        let marks: String = it.annotations.iter().map(|it| format!("@{}({}) ", it.name, it.keys.join(","))).collect();
        format!("{:?} {marks}{:?} {}: {}", it.lines, it.kind, it.name, list(&it.supertypes))
    });
    let members = summary.all_members().map(|member| {
        let it = &member.signature;
        let marks: String = it.annotations.iter().map(|it| format!("@{} ", it.name)).collect();
        format!("{:?} {marks}{}({}): {}", member.lines, it.name, list(&it.parameters), list(it.own_type.as_slice()))
    });
    types.chain(members).collect()
}

#[test]
fn java_gives_its_declarations_on_their_lines() {
    let text = r#"package a.b;
import static c.D.*; /* class No {
} */
@Web({A.class, B.class}) @c.Tag(name = """
  secret""")
public final class Shop<T> extends Base<List<? extends T>> implements c.Api {
    private static final int[] A = {1, 2}, B[] = {{3}};
    double rate = 1.5e-3 + 10.25f; Class<?> of = Shop.class; Runnable r = () -> { class Local {} };
    @Test void run(Map<K, V[]> map, String... rest) throws E {
        record.go(); new x.y.Z("a.b.Hidden#make");
    }
    Shop(int a) {}
    enum Size { S(1) { void f() {} }, M; int n; }
    record Pair(int left) {}
}"#;
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let found = summary("Shop.java", &text);
        assert_eq!(
            declarations(&found),
            [
                "4..=15 @Web(value) @c.Tag(name) Class Shop: Base+T+List,c.Api",
                "13..=13 Enum Shop.Size: ",
                "14..=14 Record Shop.Pair: ",
                "7..=7 A(): int[]",
                "7..=7 B(): int[][]",
                "8..=8 rate(): double",
                "8..=8 of(): Class",
                "8..=8 r(): Runnable",
                "9..=11 @Test run(Map+K+V[],String[]): void",
                "12..=12 (int): ",
                "13..=13 S(): ",
                "13..=13 M(): ",
                "13..=13 n(): int",
                "14..=14 left(): int",
            ]
        );
        assert!(!found.is_broken && found.types[0].modifiers.has("final") && !found.types[0].modifiers.has("static"));
        assert_eq!(found.qualified, ["a.b.Hidden", "c.Api", "c.Tag", "x.y.Z"]);
        assert!(found.words.has("Local") && !found.words.has("No") && !format!("{found:?}").contains("secret"));
    }
}

#[test]
fn kotlin_gives_its_declarations_on_their_lines() {
    let text = r#"package a
import b.C as D
@Service("x")
class Shop(private val repo: Repo<Order>?, size: Int) : Base(size), Api by repo {
    val label = "$total of ${Tax.RATE}"
    @Test fun `adds up`(on: (Item) -> Unit): List<Int> {
        return listOf(1)
    }
    companion object {
        const val MOST: Int = 3
    }
}
data class Bare(val id: Long)
operator fun Bare.plus(other: Bare) = run { other }
typealias Shops = List<Shop>
annotation class Marker
"#;
    let found = summary("Shop.kt", text);
    assert_eq!(
        declarations(&found),
        [
            "3..=12 @Service(value) Class Shop: Base,Api",
            "9..=11 Object Shop.Companion: ",
            "13..=13 Class Bare: ",
            "15..=15 Alias Shops: ",
            "16..=16 Annotation Marker: ",
            "4..=4 (Repo+Order,Int): ",
            "4..=4 repo(): Repo+Order",
            "5..=5 label(): ",
            "6..=8 @Test adds up(+Unit+Item): List+Int",
            "10..=10 MOST(): Int",
            "13..=13 (Long): ",
            "13..=13 id(): Long",
            "14..=14 plus(Bare): ",
        ]
    );
    assert!(!found.is_broken && found.words.has("total") && found.words.has("Tax"));
    assert!(found.members[0].signature.modifiers.has("operator"));
}

#[test]
fn a_half_written_file_keeps_its_name_and_its_references() {
    let found = summary("A.java", "package p; import q.B; class A { void f( { C.go();");
    assert!(found.is_broken && found.top_level == ["A"] && found.words.has("C") && found.imports[0].name == "q.B");
}

#[test]
fn no_depth_of_nesting_overflows_the_stack() {
    let deep = format!("class A {{ {}B{} b; }}", "List<".repeat(20_000), ">".repeat(20_000));
    for text in [deep, "class A { ".repeat(20_000) + &"}".repeat(20_000)] {
        assert_eq!(summary("A.java", &text).top_level, ["A"]);
    }
}
