//! The shell's own syntax.

use super::{Project, expect, expect_all};

#[test]
fn every_redirection_that_writes() {
    expect_all(
        "pom.xml",
        &[
            "echo x > pom.xml",
            "echo x>>pom.xml",
            "echo b >| pom.xml",
            "echo b &> pom.xml",
            "echo b &>> pom.xml",
            "ls 2> pom.xml",
            "ls >& pom.xml",
            "> pom.xml",
            "exec 3> pom.xml",
            ">pom.xml echo x",
            "{ echo; } > pom.xml",
            "cat <<EOF > pom.xml\nx\nEOF",
            "cat <<< x > 'pom'\".xml\"",
            "echo x > \\\n pom.xml",
            "[[ a ]] > pom.xml",
            "echo 99999999999> pom.xml",
            "echo x > docs/../pom.xml",
            "echo x > $'pom.xml'",
        ],
    );
}

#[test]
fn text_that_only_looks_like_a_write() {
    expect_all(
        "",
        &[
            "./mvnw -q test >/dev/null 2>&1",
            "echo x >&2",
            "exec 3>&-",
            "grep -rn 'List<String> lines' src",
            "sed -n '/->/p' pom.xml",
            "ls # > pom.xml",
            "echo a \\> b",
            "echo \"a > b\"",
            "cat < pom.xml",
            "cat 3<> pom.xml",
            "if (( 4 > 3 )); then echo y; fi; [[ b > a ]]",
            "echo $((4 > 3)) $(( (1) > 2 ))",
            "[[ (a > b) && c < d ]]",
            "for ((i = 3; i > 0; i--)); do echo $i; done",
            "echo ${x:-a > b}",
            "echo rm pom.xml",
            "f() { rm pom.xml; }",
            "cat <<'EOF'\n$(rm pom.xml) `rm pom.xml`\nEOF",
            "cat <<-EOF\n\trm pom.xml\n\t\\$(rm pom.xml)\n\tEOF",
            "python3 - <<EOF\nif a > b: pass\nEOF",
            "cat <<A <<B\nrm pom.xml\nA\nrm pom.xml\nB",
            "cat <<EOF\nrm pom.xml",
            "git commit -m \"$(cat <<'EOF'\n1) don't \"`rm pom.xml`\" > a (\nEOF\n)\"",
            "git commit -m \"$(cat <<'EOF'\na > b\nEOF)\"",
            "diff <(ls) <(ls src)",
            "echo '$(rm pom.xml)'",
        ],
    );
}

#[test]
fn a_command_is_found_wherever_it_stands() {
    expect_all(
        "-pom.xml",
        &[
            "ls\nrm pom.xml",
            "ls; rm pom.xml &",
            "ls && rm pom.xml",
            "ls || rm pom.xml",
            "ls |& rm pom.xml",
            "! rm pom.xml",
            "( (rm pom.xml) )",
            "((ls); rm pom.xml)",
            "if ls; then :; elif ls; then :; else rm pom.xml; fi",
            "while ls; do rm pom.xml; done",
            "until ls; do rm pom.xml; done",
            "for ((;;)) do rm pom.xml; done",
            "case $1 in (a|if) ;; *) rm pom.xml;; esac",
            "echo $(case a in a) rm pom.xml;; esac)",
            "echo `rm pom.xml`",
            "echo \"a $(echo \"$(rm pom.xml)\")\"",
            "x=$(rm pom.xml)",
            "cat <(rm pom.xml)",
            "ls > >(rm pom.xml)",
            "cat <<EOF\n$(rm pom.xml)\nEOF",
            "cat <<EOF; rm pom.xml\nx\nEOF",
            "cat <<EOF\nx\nEOF\nrm pom.xml",
            "f() { rm \"$1\"; }; f pom.xml",
            "function f {\n rm \"$@\"\n}\nf pom.xml",
            "time -p rm pom.xml",
            "[[ -n $(rm pom.xml) ]]",
            "coproc rm pom.xml",
            "coproc name { rm pom.xml; }",
            "for a in b; { rm pom.xml; }",
            "if (ls) then { rm pom.xml; } fi",
            "function f() ( rm pom.xml ); f",
            "[[ a =~ (#|b) ]] || rm pom.xml",
            "cat <<EOF |\nrm pom.xml\nEOF\nsh",
            "select a in b; do rm pom.xml; done",
            "echo done fi; \\rm pom.xml",
            "f() { f; rm pom.xml; }; f",
            "echo $(( $(rm pom.xml) + 1 ))",
            "for f\nin pom.xml\ndo rm $f; done",
        ],
    );
}

#[test]
fn shells_and_prefixes_are_looked_through() {
    expect_all(
        "-pom.xml",
        &[
            "bash -lc 'rm pom.xml'",
            "sh -euo pipefail -c \"rm pom.xml\"",
            "bash <<'EOF'\nrm pom.xml\nEOF",
            "bash -s pom.xml <<< 'rm $1'",
            "echo 'rm pom.xml' | sh",
            "sh -c 'rm \"$1\"' _ pom.xml",
            "eval 'rm' pom.xml",
            "sh -c \"sh -c 'rm pom.xml'\"",
            "sh -c \"echo $UNSET; rm pom.xml\"",
            "A=1 B=2 rm pom.xml",
            "/bin/rm pom.xml",
            "env -u X LC_ALL=C rm pom.xml",
            "env -C src rm ../pom.xml",
            "env -S 'rm -f' pom.xml",
            "command rm pom.xml",
            "sudo -u root -- rm pom.xml",
            "timeout -s KILL 5 nice -n 3 nohup rm pom.xml",
            "exec rm pom.xml",
            "echo pom.xml | xargs rm",
            "echo pom | xargs -I% rm %.xml",
            "ls | xargs -n1 rm pom.xml",
            "F=pom.xml sh -c 'rm $F'",
            "export F=pom.xml; sh -c 'rm $F'",
        ],
    );
    expect_all(
        "",
        &["command -v rm pom.xml", "bash -n -c 'rm pom.xml'", "bash x.sh rm pom.xml", "F=pom.xml; sh -c 'rm $F'"],
    );
}

#[test]
fn the_working_folder_is_followed() {
    expect(&[
        ("cd docs && echo x > b.md", "docs/b.md"),
        ("cd docs; echo x > ../pom.xml", "pom.xml"),
        ("cd /tmp && echo x > y", ""),
        ("cd; echo x > y", ""),
        ("(cd docs); cd src | cat; cd src & touch y", "y"),
        ("cd docs; cd -; touch y", "y"),
        ("pushd docs; pushd ../src; touch x; popd; touch y; popd; touch z", "src/x docs/y z"),
        ("mkdir -p docs/x/y && cd docs/x\ntouch z", "docs/x/y/ docs/x/z"),
        ("cd nowhere && touch y", ""),
        ("cd nowhere; touch y", "y"),
        ("cd docs || exit 1; touch y", "docs/y"),
        ("git clone u docs/u && cd docs/u && touch y", "docs/u/y"),
        ("cd $D; touch y", ""),
        ("cd \"$(mktemp -d)\" && touch y", ""),
        ("if ls; then cd docs; fi; touch y", ""),
        ("ls && cd docs; touch y", ""),
        ("cd docs/link; touch x; cd ..; touch y", "src/b/x docs/y"),
        ("cd docs; cd \"$(git rev-parse --show-toplevel)\"; touch y", "y"),
        ("f() { cd docs; }; f; eval cd ..; builtin cd src; touch y", "src/y"),
    ]);
}

#[test]
fn variables_braces_and_globs_are_expanded() {
    expect(&[
        ("S=src; echo x > $S/a.txt", "src/a.txt"),
        ("S=src; S=docs touch ${S}/x $S/y", "src/x src/y"),
        ("A='x y'; touch $A \"$A\"", "x y x y"),
        ("A=(x 'y z'); A+=(w); touch \"${A[@]}\"", "x y z w"),
        ("touch $PWD/x \"$(pwd)/y\" ~+/z ~/w", "x y z"),
        (
            "f=src/A.java; touch ${f%.*}.kt ${f##*/} ${f/A/B} $(dirname $f)/$(basename $f .java)",
            "src/A.kt A.java src/B.java src/A",
        ),
        ("touch {a,b{c,d}}.x {08..10} '{e,f}' {g}", "a.x bc.x bd.x 08 09 10 {e,f} {g}"),
        ("rm src/*.java src/*/[A-C].* *.xm?", "-src/A.java -src/b/B.java -pom.xml"),
        ("rm -f * '*.xml' src/*.none", "-pom.xml"),
        ("for f in src/*.java x; do touch $f.new; done", "src/A.java.new x.new"),
        ("printf '%s\\n' a b | while IFS= read -r f; do touch \"$f\"; done", "a b"),
        ("f() { local d=src; }; d=docs; f; touch $d/x", "docs/x"),
    ]);
}

#[test]
fn what_cannot_be_resolved_is_no_write() {
    expect_all(
        "",
        &[
            "d=$(mktemp -d); echo x > \"$d/f\"; rm -rf \"$d\"",
            "echo x > $OUT",
            "touch src/$(date).txt",
            "$CMD pom.xml",
            "f=pom.xml; read f; rm $f",
            "f=pom.xml; if ls; then f=x; fi; rm $f",
            "f=pom.xml; unset f; rm $f",
            "f=pom.xml; . ./env.sh; rm $f",
            "i=1; ((i++)); touch $i",
            "rm ${F:-pom.xml}",
            "IFS=.; f=pom.xml; rm $f",
            "cp pom.xml docs/a.md --target-directory=$D",
            "ls | xargs rm",
            "rm !(pom.xml) src/@(A).java",
        ],
    );
}

#[test]
fn a_branch_that_cannot_be_taken_writes_nothing() {
    expect_all(
        "",
        &[
            "false && rm pom.xml",
            "true || rm pom.xml",
            "exit 0; rm pom.xml",
            "[ -f pom.xml ] || touch pom.xml",
            "if [[ ! -d src ]]; then touch x; fi",
            "case a in b) touch x;; a) ;; *) touch y;; esac",
            "for f in pom.xml; do [ $f = pom.xml ] && continue; rm $f; done",
            "f() { return; rm pom.xml; }; f",
        ],
    );
}

/// The ways to write `fallback` only if `COMMAND` fails.
const ON_FAILURE: [&str; 7] = [
    "COMMAND || touch fallback",
    "true && COMMAND && true || touch fallback",
    "if ! COMMAND; then touch fallback; fi",
    "if COMMAND; then :; else touch fallback; fi",
    "until COMMAND; do touch fallback; done",
    "(COMMAND || exit 1; true) || touch fallback",
    "f() { COMMAND || exit; }; (f) || touch fallback",
];

#[track_caller]
fn expect_fallback(is_expected: bool, commands: &[&str]) {
    let project = Project::new();
    for command in commands {
        for way in ON_FAILURE {
            let command = way.replace("COMMAND", command);
            assert_eq!(project.writes(&command).contains("fallback"), is_expected, "{command}");
        }
    }
}

#[test]
fn the_branch_behind_a_write_that_can_fail_counts() {
    let redirects = [
        "echo x > {a,b}",
        "echo x > none/a",
        "echo x >> docs",
        "echo x 2> pom.xml/a",
        "echo x > $F",
        "echo x > ''",
        "echo x > /dev/full",
        ": < none",
        ": <> none/a",
        "> none/a",
        "{ true; } > none/a",
        "{ set -C; echo x > pom.xml; }",
    ];
    expect_fallback(true, &redirects);
    let writers = [
        "touch a none/a",
        "tee docs <<< x",
        "mkdir docs",
        "mkdir a/b",
        "mkdir -p pom.xml/a",
        "rm none",
        "rm -f docs",
        "cp none a",
        "cp docs a",
        "cp pom.xml none/a",
        "cp pom.xml",
        "mv none a",
        "mv docs docs/a",
        "ln -s a pom.xml",
        "dd if=none of=a",
        "git mv pom.xml a",
        "sh -c fi",
    ];
    expect_fallback(true, &writers);
}

#[test]
fn the_branch_behind_a_write_that_succeeds_does_not_count() {
    let commands = [
        "echo x > docs/b.md 2>&1",
        "echo x >> pom.xml 2> /dev/null",
        "echo x > docs/link/a",
        ": < pom.xml <&0 <<< x",
        "{ mkdir -p a/b && echo x > a/b/c; }",
        "touch a docs",
        "tee a /dev/null <<< x",
        "mkdir a",
        "mkdir -p docs",
        "rm pom.xml",
        "rm -rf none docs *.none",
        "cp pom.xml docs",
        "cp -r src/. docs",
        "mv docs a",
        "ln -sf a pom.xml",
    ];
    expect_fallback(false, &commands);
}

#[test]
fn bash_runs_the_lines_before_a_syntax_error() {
    expect(&[("touch a\ntouch b; fi\ntouch c", "a"), ("touch a\ntouch b 'c", "a"), ("touch a; echo $(", "")]);
    let broken =
        ["while a; done; done", "{ }", "if a; then fi", "a && ;", "a; ;", "(a) b", "f() a", "a >", "echo $(fi)"];
    for line in broken {
        expect(&[(&format!("touch a\ntouch b; {line}"), "a")]);
    }
    // These are read only as they run.
    expect(&[("touch a; echo `fi`", "a"), ("cat > a <<EOF\n$(touch b) $(fi\nEOF\ntouch c", "a b c")]);
}
