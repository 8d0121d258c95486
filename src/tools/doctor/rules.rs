//! Whether the boundary rules guard anything, and whether the code keeps them.

use super::Line;
use super::label::{BOUNDARIES, MAP, STATED, VIOLATIONS};
use crate::checks::boundaries::scan::{self, Scan};
use crate::checks::boundaries::{self, Rules};
use crate::checks::stated::{COPY_HEADING, survey};
use crate::policy::Policy;
use crate::project::Project;
use crate::report::{Finding, words};
use crate::source::{self, packages};
use crate::tools::blueprint;
use crate::tools::setup::application;
use crate::workspace::{RULES_FILE, text};

pub fn lines(project: &Project, policy: &Policy) -> Vec<Line> {
    let rules = match project.rules() {
        Ok(_) if project.has_no_rules() => {
            return vec![Line::of(&BOUNDARIES, none_written(project).into_iter().collect(), "")]
                .into_iter()
                .chain(stated(project, Vec::new()))
                .collect();
        }
        Ok(rules) => rules,
        Err(faults) => {
            return vec![
                Line::of(&BOUNDARIES, faults.to_vec(), ""),
                Line::unchecked(&VIOLATIONS, "the rules cannot be read"),
            ];
        }
    };
    let files = match project.files("", |_| true) {
        Ok(files) => scan::without_nested(files),
        Err(cause) => return vec![Line::unchecked(&BOUNDARIES, &cause), Line::unchecked(&VIOLATIONS, &cause)],
    };
    let (reach, mut scan) = rayon::join(|| reach(project, rules, &files), || Scan::of_whole(project, &files));
    let accepted = (!scan.accepted.is_empty()).then(|| format!(", {} in the baseline", scan.accepted.len()));
    let text = format!("none in {}{}", words::count(scan.files, "file"), accepted.unwrap_or_default());
    let of_team = scan.findings.extract_if(.., |finding| survey::is_ours(finding)).collect();
    [reach, Line::of(&VIOLATIONS, scan.findings, text)]
        .into_iter()
        .chain(stated(project, of_team))
        .chain(blueprint_drift(project, policy, rules))
        .collect()
}

/// A line of its own, which gates only where the policy says so: the real tests already do.
fn stated(project: &Project, mut findings: Vec<Finding>) -> Option<Line> {
    let counts = project.stated(&[]).ok()??.1.counts()?;
    let written = text::read(&project.root.guard_file(RULES_FILE)).ok().flatten().unwrap_or_default();
    if written.contains(COPY_HEADING) {
        let message = format!(
            "It holds a copy of the Spring Modulith rules, which goes stale. archhook now reads the annotations: \
             delete each section that starts with `{COPY_HEADING}`, then run `archhook baseline --grow`."
        );
        findings.push(STATED.warning(RULES_FILE, message));
    }
    Some(Line::of(&STATED, findings, counts))
}

pub fn none_written(project: &Project) -> Option<Finding> {
    let message = format!("{RULES_FILE} has no rule, so no import is refused. Run `archhook init`, or write one.");
    project.has_no_rules().then(|| BOUNDARIES.error(RULES_FILE, message))
}

fn reach(project: &Project, rules: &Rules, files: &[String]) -> Line {
    if rules.is_empty() {
        let text = if project.own_services().next().is_some() {
            "each service has its own"
        } else {
            "the team's own rules alone"
        };
        return Line::of(&BOUNDARIES, Vec::new(), text);
    }
    let mut coverage = scan::coverage(&project.root, rules, files);
    let optional = optional_packages(project);
    for rule in &mut coverage {
        rule.missing.take_if(|it| optional.iter().flatten().any(|package| packages::is_within(package, &it.package)));
    }
    let is_unused = !coverage.iter().any(|rule| rule.selects_a_file);
    // The empty packages that `new` writes for a blueprint are selected, and are no code.
    let may_be_new = is_unused || optional.is_some();
    let mut findings: Vec<Finding> = coverage.iter().filter_map(scan::Coverage::warning).collect();
    let count = words::count(rules.len(), "rule");
    if rules.iter().all(|rule| rule.allows) {
        findings.push(BOUNDARIES.error(RULES_FILE, "Every rule starts with `!`, so nothing is forbidden."));
    } else if may_be_new && !files.iter().any(|file| is_business_code(project, file)) {
        return Line::of(&BOUNDARIES, Vec::new(), format!("{count}, and no code under them yet"));
    } else if is_unused {
        let fix = "Correct the selectors, or delete the file and run `archhook init`";
        findings.push(BOUNDARIES.error(RULES_FILE, format!("No rule selects a file, so nothing is guarded. {fix}.")));
    }
    Line::of(&BOUNDARIES, findings, count)
}

/// Those that the rules' blueprint lets a project lack. A ban on one is no misspelling. `None` without a blueprint.
fn optional_packages(project: &Project) -> Option<Vec<String>> {
    let text = text::read(&project.root.guard_file(RULES_FILE)).ok()??;
    let (found, base) =
        (blueprint::find(&project.root, blueprint::origin(&text)?).ok()?, blueprint::package_of(&text)?);
    let of_roles = found.packages.map.iter().filter(|(role, _)| found.packages.is_optional(role));
    let of_features = found.modules.iter().filter(|module| module.feature.is_some());
    let of_features = of_features.flat_map(|module| blueprint::packages_of(&found, module));
    Some(of_roles.map(|(_, package)| package.as_str()).chain(of_features).map(|it| format!("{base}.{it}")).collect())
}

/// A new project has nothing but its application class.
fn is_business_code(project: &Project, file: &str) -> bool {
    let is_main = source::is_source(file) && boundaries::has_production_package(file) && !file.ends_with("-info.java");
    is_main && !file.to_lowercase().ends_with(".kts") && application::read(&project.root, file).is_none()
}

/// Only for rules that say which blueprint they came from. Rules of the project's own beside them are fine.
fn blueprint_drift(project: &Project, policy: &Policy, rules: &Rules) -> Option<Line> {
    let text = text::read(&project.root.guard_file(RULES_FILE)).ok()??;
    let id = blueprint::origin(&text)?;
    let package = blueprint::package_of(&text)?;
    let derived =
        blueprint::find(&project.root, id).and_then(|found| blueprint::rules(&found, package, &policy.boundary_map));
    let derived = match derived {
        Ok(derived) => Rules::parse(&derived.text).ok()?,
        Err(cause) => return Some(Line::unchecked(&MAP, cause)),
    };
    let lacking: Vec<_> = derived.iter().filter(|wanted| !rules.iter().any(|rule| rule.text == wanted.text)).collect();
    let warning = lacking.first().map(|first| {
        let (number, restore) = (
            words::count(lacking.len(), "rule"),
            format!("archhook boundary-map . --blueprint {id} --package {package}"),
        );
        MAP.warning(
            RULES_FILE,
            format!(
                "The file lacks {number} of its blueprint, such as `{}`. `{restore}` writes it afresh.",
                first.text
            ),
        )
    });
    Some(Line::of(&MAP, warning.into_iter().collect(), format!("from the blueprint {id}")))
}
