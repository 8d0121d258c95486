//! What a blueprint puts into the guides: the page on where code goes, and the `paths` of the other rules.

use crate::tools::blueprint::{Blueprint, Layout};

pub const PAGE: &str = ".claude/rules/architecture.md";

/// How the `paths` of the rules end.
const SOURCES: &str = "/**/*.{java,kt}";

pub struct Place {
    pub role: String,
    /// Below the base package.
    pub package: String,
}

/// Each role or module with its package. A wildcard is no place to put code.
pub fn places(blueprint: &Blueprint) -> Vec<Place> {
    let roles = blueprint.packages.map.iter().map(|(role, package)| (role, package.as_str()));
    let modules = blueprint.modules.iter().filter_map(|module| Some((module.id.as_str(), module.package.as_deref()?)));
    let places = roles.chain(modules).filter(|(_, package)| !package.contains('*'));
    places.map(|(role, package)| Place { role: role.into(), package: package.into() }).collect()
}

pub fn page(blueprint: &Blueprint, base: &str) -> String {
    let every_source = ["**/src/main/**".to_owned()];
    let paths = if blueprint.architecture_paths.is_empty() { &every_source[..] } else { &blueprint.architecture_paths };
    let mut page = format!("---\npaths:\n{}---\n\n", paths.iter().map(|glob| list_item(glob)).collect::<String>());
    page += &format!("# Where code goes\n\nThe blueprint is {}: {}.\n", code(&blueprint.id), plain(&blueprint.name));
    page += &format!("{}\n\nThe base package is {}.\n", plain(&blueprint.description), code(base));
    if blueprint.build.layout == Layout::MultiModule {
        page += &module_table(blueprint);
    }
    let mut packages: Vec<(String, String)> = Vec::new();
    for Place { role, package } in places(blueprint) {
        if packages.iter().all(|(_, listed)| *listed != package) {
            packages.push((role, package));
        }
    }
    if !packages.is_empty() {
        page += "\n| Part | Package |\n|---|---|\n";
        page.extend(
            packages
                .iter()
                .map(|(role, package)| format!("| {} | {} |\n", plain(role), code(&format!("{base}.{package}")))),
        );
    }
    if packages.iter().any(|(_, package)| package.contains("{module}")) {
        page += "\n`{module}` stands for the name of one module, slice or adapter.\n";
    }
    page + "\nWhere the table has no package for a job, add one in the outermost layer that fits and name it after the job:\n\
            `rest`, `graphql`, `persistence`, `messaging`, `client`, `cache`, `search`, `ai`, `scheduler`, `security` or\n\
            `config`. The other rules load by those names. `.claude/forbidden-imports.txt` says what each part may use.\n"
}

fn module_table(blueprint: &Blueprint) -> String {
    let mut table = "\n| Build module | Folder | Depends on | Note |\n|---|---|---|---|\n".to_owned();
    for module in &blueprint.modules {
        let needs = match &module.depends_on[..] {
            [] => "nothing".to_owned(),
            ids if ids.iter().any(|id| id == "*") => "all the others".to_owned(),
            ids => plain(&ids.join(", ")),
        };
        let note = match (module.contains_main, &module.feature) {
            (true, _) => "has the main class".to_owned(),
            (false, Some(feature)) => format!("only with {}", plain(feature)),
            (false, None) => String::new(),
        };
        table += &format!("| {} | {} | {needs} | {note} |\n", plain(&module.id), code(&module.path));
    }
    table
}

/// A rule loads for a folder such as `**/persistence/**`. Where the project gives that role a package of
/// another name, the rule loads for that one too.
pub fn with_paths_of(places: &[Place], rule: &str) -> String {
    let mut fitted = String::new();
    for line in rule.split_inclusive('\n') {
        fitted += line;
        let folder = line.strip_prefix("  - \"**/").and_then(|rest| rest.strip_suffix("\"\n")?.strip_suffix(SOURCES));
        let Some(word) = folder else { continue };
        let has_word = |name: &str| name.split(['.', '-']).any(|segment| segment == word);
        for Place { package, .. } in places.iter().filter(|it| has_word(&it.role) && !has_word(&it.package)) {
            let item = list_item(&format!("**/{}{SOURCES}", package.replace("{module}", "*").replace('.', "/")));
            if !rule.contains(&item) && !fitted.contains(&item) {
                fitted += &item;
            }
        }
    }
    fitted
}

/// A JSON string is a YAML string too.
fn list_item(glob: &str) -> String {
    format!("  - {}\n", serde_json::Value::from(glob))
}

/// A blueprint's words on one line, so that they cannot end a table cell or become markup.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if matches!(letter, '\\' | '|' | '`' | '*' | '_' | '<' | '[' | '#' | '@') {
            plain.push('\\');
        }
        plain.push(letter);
    }
    plain
}

pub fn code(text: &str) -> String {
    if text.contains(['`', '|', '\n', '\r']) { plain(text) } else { format!("`{text}`") }
}
