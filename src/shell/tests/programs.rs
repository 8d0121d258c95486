//! What runs beside the writes that are followed: git, other programs, and background jobs.

use super::Project;
use crate::shell::Effects;
use crate::shell::Runs;

#[track_caller]
fn expect<T: PartialEq + std::fmt::Debug>(read: fn(&Effects) -> T, expected: &T, commands: &[&str]) {
    let project = Project::new();
    for command in commands {
        assert_eq!(&read(&project.effects(command)), expected, "{command}");
    }
}

fn runs(effects: &Effects) -> (bool, bool) {
    (effects.runs != Runs::Nothing, effects.runs > Runs::Git)
}

#[test]
fn looking_runs_nothing() {
    let commands = [
        "git status; git diff HEAD~1; git -C src log -3; git show $C; git rev-parse HEAD; git ls-files; git --version",
        "git blame pom.xml; git grep -n a; git branch -a; git branch --contains x; git tag; git remote -v",
        "git stash list; git worktree list; git reflog -5; git config user.name; git config --get-regexp a b",
        "cat pom.xml | sort | uniq -c | cut -f1 | tr a b | head -3 | tail -1 | wc -l",
        "ls; rg a; jq . f; tree -L 2; diff a b; stat a; file a; pwd; which a; command -v a; echo a; sleep 1",
        "find . -name a -o -mtime -1; find $D -type f | xargs grep a; find . -size +1 -exec wc -l {} +",
        "sed -n '1,20p;/new/,/else/p' pom.xml; sed -e 's|we|e|g' -e '$d' pom.xml",
        "awk -F: '$3 > 1 || NR == 1 { print $1 }' pom.xml",
        "ls | while read -r f; do wc -l \"$f\"; done",
    ];
    expect(runs, &(false, false), &commands);
}

#[test]
fn git_alone_is_told_from_other_programs() {
    let by_git = [
        "git pull && git status | head",
        "git stash",
        "git stash -m list",
        "git branch -D a",
        "git config a b",
        "git checkout -b a",
        "git checkout main",
        "env A=1 git $COMMAND",
    ];
    expect(runs, &(true, false), &by_git);
    let by_others = [
        "git pull && ./mvnw test",
        "git diff > $F",
        "git diff --output=$F",
        "git rm $F",
        "git status; fi",
        "rm -r src",
        "git rebase -x make main",
        "git -c 'alias.a=!make' a",
        "sed -n 'w out' pom.xml",
        "sed 's/a/b/i;e' pom.xml",
        "sed 's/a/b/gw out' pom.xml",
        "sed -f edits pom.xml",
        "sed -n $S pom.xml",
        "awk '{ print > \"out\" }'",
        "awk '{ system($0) }'",
        "uniq a b",
        "find . -fprint out",
        "find . -newer a -exec rm {} +",
        "f=a; while ls; do [ $f = b ] && touch x; f=b; done",
    ];
    expect(runs, &(true, true), &by_others);
    assert_eq!(Project::new().writes("git log --output=out"), "out");
}

#[test]
fn git_calls_are_listed_without_the_options_of_git() {
    let command = "git -C src -c a=b pull --rebase $R; echo git add; git; sh -c 'git -c alias.s=stash s pop'";
    assert_eq!(Project::new().effects(command).git_calls, [vec!["pull", "--rebase", ""], vec!["stash", "pop"]]);
}

#[test]
fn a_build_is_no_script_unless_it_rewrites_sources() {
    for (command, is_script) in [
        ("./mvnw -q test -Dtest=FormatTest | tail; git add a", false),
        ("./gradlew spotlessApply test", true),
        ("./mvnw test && python3 a.py", true),
    ] {
        assert_eq!(Project::new().effects(command).runs == Runs::Anything, is_script, "{command}");
    }
}

#[test]
fn a_writer_in_the_background_is_left_running_unless_waited_for() {
    let left = [
        "./mvnw test &",
        "(sleep 1; touch a) & ls",
        "./a; wait; ./b &",
        "./a & ./b & wait $!",
        "(./a &); wait",
        "./a & disown; wait",
        "sh -c './a &'",
        "nohup ./a",
        "setsid ./a",
    ];
    expect(|effects| effects.leaves_running, &true, &left);
    let ended = ["./a && ./b", "./a; sleep 5 &", "./a & ./b & wait", "./a & p=$!; wait $p", "(./a & wait)"];
    expect(|effects| effects.leaves_running, &false, &ended);
}
