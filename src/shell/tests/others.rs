//! Content, pushes, reads, globs and archhook's own commands.

use super::Project;
use crate::shell::Runs;
use crate::shell::{ForcePush, How};

#[test]
fn content_is_given_where_the_command_spells_it_out() {
    let project = Project::new();
    let (replace, append) = (|text: &str| How::Replace(Some(text.into())), |text: &str| How::Append(Some(text.into())));
    for (command, expected) in [
        ("echo a  'b c' > f", replace("a b c\n")),
        ("echo -ne 'a\\tb' >> f", append("a\tb")),
        ("printf '%s=%s\\n' a 1 b 2 > f", replace("a=1\nb=2\n")),
        ("cat > f <<'EOF'\n$a \\n \"b\"\nEOF", replace("$a \\n \"b\"\n")),
        ("a=1; cat <<-EOF | tee -a f\n\t$a \\$b \"c\" 'd'\n\tEOF", append("1 $b \"c\" 'd'\n")),
        ("{ echo a; echo b >&2; cat pom.xml; } > f", replace("a\npom.xml\n")),
        ("cp pom.xml f", replace("pom.xml\n")),
        (": > f", replace("")),
        ("./gen; cp pom.xml f", How::Replace(None)),
        ("echo $USER > f", How::Replace(None)),
        ("printf %05d 1 > f", How::Replace(None)),
        ("echo a | sort > f", How::Replace(None)),
        ("echo a 2> f", How::Replace(None)),
        ("exec > f; echo a", How::Replace(None)),
        ("{ ls > /dev/null && echo a; } > f", How::Replace(None)),
    ] {
        assert_eq!(project.effects(command).writes.pop().map(|write| write.how), Some(expected), "{command}");
    }
}

#[test]
fn a_force_push_is_seen_in_every_spelling() {
    let project = Project::with_policy(r#"{"force_push": {"long_flags": ["--force-with-lease", "--tags"]}}"#);
    for command in [
        "git push --force",
        "git status\ngit push -f origin main",
        "git push origin main -uf",
        "git -C . push origin +main",
        "git -c a=b --no-pager push origin +HEAD:main",
        "git push --mirror",
        "git push --mirr",
        "env A=1 /usr/bin/git push -f \"$R\" $B",
        "F=--force; git push $F",
        "git push origin \"+$B\"",
        "git -c alias.p='push -f' p",
        "git push --force-with-lease --force",
        "git push --tags",
        "git push --force-with-lease --all",
        "cd $D && git push -f",
        "git push origin +refs/heads/*:refs/heads/*",
    ] {
        assert_eq!(project.effects(command).force_pushes, [ForcePush::Forced], "{command}");
    }
    for command in ["git push origin --delete x", "git push -d o x", "git push origin :x"] {
        assert_eq!(project.effects(command).force_pushes, [ForcePush::Deletion], "{command}");
    }
    for command in [
        "git push origin main\nrm -f out.txt",
        "echo 'git push --force'",
        "git push -u origin fix-f",
        "git push -of o x",
        "git push --follow-tags --force-if-includes",
        "git push --dry-run",
        "git stash push -f",
        "git fetch -f o +a:b",
        "git commit -m 'git push -f'",
        "git push origin a+b:c",
    ] {
        assert_eq!(project.effects(command).force_pushes, [], "{command}");
    }
    for (command, dir, branches) in [
        ("sh -c 'git push --force-with-lease'", "", vec![]),
        ("git push --force-w origin HEAD", "", vec![]),
        ("git -C src push --force-with-lease=a:1 origin a HEAD:refs/heads/b", "src", vec!["a".into(), "b".into()]),
    ] {
        let expected = ForcePush::WithLease { dir: project.root.join(dir), branches };
        assert_eq!(project.effects(command).force_pushes, [expected], "{command}");
    }
}

#[test]
fn reads_are_found_where_the_policy_has_secrets() {
    let project =
        Project::with_policy(r#"{"secret_paths": ["**/*.env"], "secret_read_shapes": {"commands": ["view"]}}"#);
    for command in [
        "cat .env",
        "cat .e*",
        "head -n 1 docs/../.env",
        "grep pom.xml .env",
        "wc < .env",
        "source .env",
        ". ./.env",
        "echo $(sed -n p .env)",
        "cp .env /tmp/x",
        "dd if=.env",
        "view .env",
        "find . -name .env -exec cat {} +",
    ] {
        assert_eq!(project.effects(command).reads, [project.root.join(".env")], "{command}");
    }
    for command in ["ls .env", "grep .env", "sed -i s/a/b/ .env", "echo cat .env", "test -f .env"] {
        assert!(project.effects(command).reads.is_empty(), "{command}");
    }
    assert!(Project::new().effects("cat .env").reads.is_empty());
}

#[test]
fn unquoted_globs_are_listed_as_written() {
    let effects =
        Project::new().effects("grep -r --include=*.java --exclude='*.kt' \"a*\" b\\* .; [ a ]; [[ a = b* ]]; c=*");
    assert_eq!(effects.unquoted_globs, ["--include=*.java"]);
}

#[test]
fn own_commands_are_listed_with_their_arguments() {
    let effects =
        Project::new().effects("echo archhook init; sudo ./target/archhook uninstall; sh -c 'archhook init $D'");
    assert_eq!(effects.own_commands, [vec!["uninstall"], vec!["init", "?"]]);
}

#[test]
fn only_known_commands_with_known_targets_run_no_programs() {
    let project = Project::new();
    for command in ["", "git status && ls | grep a", "echo a > b 2>/dev/null", "cd src; cat A.java", "find . -name a"] {
        assert!(project.effects(command).runs == Runs::Nothing, "{command}");
    }
    for command in ["./mvnw test", "echo a > $F", "git pull", "echo 'a", "find . -newer a -delete", "eval $A"] {
        assert!(project.effects(command).runs != Runs::Nothing, "{command}");
    }
}
