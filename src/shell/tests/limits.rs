//! Large commands are ordinary, and endless ones are refused by name.

use super::Project;
use crate::shell::Runs;
use crate::shell::{How, analyze};

fn nest(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

const BLOCKS: [(&str, &str); 9] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("cat <(", ")"),
    ("if ls; then ", "; fi"),
    ("for a in b; do ", "; done"),
    ("case a in a) ", " ;; esac"),
    ("eval ", ""),
];

#[test]
fn large_commands_are_followed() {
    let project = Project::new();
    let body = "    if (a > b) { run(\"it's ((( {\", $1x); }\n".repeat(50_000);
    let written = project.effects(&format!("cat > f <<'EOF'\n{body}EOF")).writes.remove(0);
    assert_eq!(written.how, How::Replace(Some(body)));
    assert_eq!(project.writes(&format!("cat > f <<EOF\n{}EOF", "a ${b} $(date) \"c\"\n".repeat(5_000))), "f");
    assert_eq!(project.writes(&format!("{}touch f", "echo a && ls | wc -l\n".repeat(5_000))), "f");
    assert_eq!(project.writes("for i in {1..999}; do for j in {1..999}; do echo $i; done; done; touch f"), "f");
    for (open, close) in BLOCKS {
        assert_eq!(project.writes(&nest(open, "touch f", close, 30)), "f", "{open}");
    }
}

#[test]
fn past_a_limit_the_answer_names_it() {
    let project = Project::new();
    let doubling = (1..30).fold("f0() { :; }".to_owned(), |all, n| format!("{all}; f{n}() {{ f{0}; f{0}; }}", n - 1));
    let mut cases = vec![
        ("x".repeat(9 << 20), "bytes"),
        ("a;".repeat(150_000), "words and operators"),
        ("echo {1..99999999999}".into(), "brace expansion"),
        (format!("echo {}", "{a,b}".repeat(40)), "the command is past"),
        (format!("a=xx; {}", "a=$a$a; ".repeat(60)), "expanded text"),
        (format!("{doubling}; f29"), "steps"),
        ("a='eval $a'; eval $a".into(), "nesting"),
    ];
    let others = [("${a:-", "}"), ("a=(", ")"), ("$((", "))"), ("@(", ")"), ("env ", ""), ("f() { ", "; }")];
    cases.extend(BLOCKS.iter().chain(&others).map(|(open, close)| (nest(open, "ls", close, 5_000), "nesting")));
    for (command, limit) in cases {
        let answer = analyze(&command, &project.root, &project.guard, false).err().map(|error| error.to_string());
        assert!(answer.as_ref().is_some_and(|text| text.contains(limit)), "{command:.40}: {answer:?}");
    }
}

#[test]
fn unclosed_blocks_and_long_chains_end() {
    let project = Project::new();
    let unclosed = BLOCKS.iter().map(|(open, _)| open.repeat(30));
    let chains = ["! ", "coproc ", "a && ", "[[ ! ", "function "].map(|link| link.repeat(20_000));
    for command in unclosed.chain(chains).chain(["(".repeat(30), ":(){ :|:& };:".into(), "while :; do :; done".into()])
    {
        assert_eq!(project.writes(&command), "", "{command:.40}");
    }
}

#[test]
fn a_search_stands_for_its_nearest_files_and_leaves_the_rest_to_the_sweep() {
    let project = Project::new();
    (0..1500).for_each(|number| std::fs::write(project.root.join(format!("src/b/{number}")), "").unwrap());
    let effects = project.effects("find src -delete");
    assert!(
        effects.writes.len() == 1000 && effects.runs != Runs::Nothing && effects.writes[0].path.ends_with("A.java")
    );
}
