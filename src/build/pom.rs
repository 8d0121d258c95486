//! What one `pom.xml` says, before inheritance and properties.

use std::collections::BTreeMap;

use roxmltree::{Document, Node, ParsingOptions};

#[derive(Debug, Default)]
pub struct Pom {
    pub id: Artifact,
    pub parent: Option<Artifact>,
    pub properties: BTreeMap<String, String>,
    pub modules: Vec<Listed>,
    pub references: Vec<(Role, Artifact)>,
    pub source_folders: Vec<String>,
    /// The compiler plugin's `release`, or else its `source`.
    pub compiler_release: Option<String>,
    pub packaging: Option<String>,
    /// Its archive holds classes that its sources do not.
    pub relocates: bool,
    /// Surefire has excludes of the project's, in place of its own.
    pub has_test_excludes: bool,
    /// It checks the formatting before any test runs.
    pub checks_format: bool,
}

#[derive(Debug, Default, Clone)]
pub struct Artifact {
    pub group: Option<String>,
    pub name: String,
    pub version: Option<String>,
    /// It has a classifier, or a type other than `jar`.
    pub is_attachment: bool,
    pub is_for_tests: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Dependency,
    Plugin,
    /// Only its version is set.
    Managed,
    /// An imported BOM, an annotation processor, a plugin's dependency and the like.
    Other,
}

#[derive(Debug)]
pub struct Listed {
    pub path: String,
    pub profile: Option<Profile>,
}

#[derive(Debug)]
pub struct Profile {
    pub id: String,
    pub may_activate_itself: bool,
}

pub fn xml(text: &str) -> Option<Document<'_>> {
    Document::parse_with_options(text.trim_start(), ParsingOptions { allow_dtd: true, ..Default::default() }).ok()
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn child<'a, 'i>(node: Node<'a, 'i>, wanted: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| name(*child) == wanted)
}

/// The text of an element, which a comment may have cut in two.
pub fn content(node: Node<'_, '_>) -> String {
    node.children().filter(Node::is_text).filter_map(|text| text.text()).collect::<String>().trim().to_owned()
}

pub fn value(node: Node<'_, '_>, wanted: &str) -> Option<String> {
    child(node, wanted).map(content)
}

fn is_inside(node: Node<'_, '_>, ancestor: &str) -> bool {
    node.ancestors().skip(1).any(|above| name(above) == ancestor)
}

impl Pom {
    pub fn parse(text: &str) -> Option<Self> {
        let document = xml(text)?;
        let project = document.root_element();
        let properties = child(project, "properties").into_iter().flat_map(|list| list.children());
        let mut pom = Self {
            id: artifact(project).unwrap_or_default(),
            parent: child(project, "parent").and_then(artifact),
            properties: properties.filter(Node::is_element).map(|key| (name(key).to_owned(), content(key))).collect(),
            packaging: value(project, "packaging"),
            ..Self::default()
        };
        for node in project.descendants().skip(1).filter(Node::is_element) {
            pom.read(node);
        }
        Some(pom)
    }

    fn read(&mut self, node: Node<'_, '_>) {
        let above: Vec<_> = node.ancestors().skip(1).take(2).collect();
        match (name(node), &above.iter().copied().map(name).collect::<Vec<_>>()[..]) {
            ("module", ["modules", owner @ ("project" | "profile")])
            | ("subproject", ["subprojects", owner @ ("project" | "profile")]) => {
                let profile = (*owner == "profile").then(|| profile(above[1]));
                self.modules.push(Listed { path: content(node), profile });
            }
            ("sourceDirectory" | "testSourceDirectory", ["build", _])
            | ("directory", ["resource" | "testResource", _])
            | ("source", ["sources", _])
            | ("sourceDir", ["sourceDirs", _])
            | ("inputSpec" | "protoSourceRoot" | "configLocation", ["configuration", _]) => {
                self.source_folders.push(content(node));
            }
            ("configuration", ["plugin", _])
                if value(above[0], "artifactId").is_some_and(|id| id == "maven-compiler-plugin") =>
            {
                self.compiler_release = value(node, "release").or_else(|| value(node, "source"));
            }
            ("relocation", ["relocations", _]) => self.relocates = true,
            ("excludes", ["configuration", _]) => self.has_test_excludes |= plugin_around(node).contains("surefire"),
            ("goal", ["goals", "execution"]) => self.checks_format |= checks_format(node, above[1]),
            ("parent" | "exclusion" | "relocation", _) => {}
            _ => self.references.extend(artifact(node).map(|artifact| (role(node), artifact))),
        }
    }
}

fn artifact(node: Node<'_, '_>) -> Option<Artifact> {
    Some(Artifact {
        name: value(node, "artifactId")?,
        group: value(node, "groupId"),
        version: value(node, "version"),
        is_for_tests: value(node, "scope").is_some_and(|scope| scope == "test"),
        is_attachment: child(node, "classifier").is_some() || value(node, "type").is_some_and(|kind| kind != "jar"),
    })
}

fn plugin_around(node: Node<'_, '_>) -> String {
    node.ancestors().find(|above| name(*above) == "plugin").and_then(|it| value(it, "artifactId")).unwrap_or_default()
}

fn checks_format(goal: Node<'_, '_>, execution: Node<'_, '_>) -> bool {
    const BEFORE_TESTS: [&str; 5] = ["validate", "initialize", "process-sources", "compile", "test-compile"];
    let own_phase = match (plugin_around(goal).as_str(), content(goal).as_str()) {
        ("spring-javaformat-maven-plugin", "validate") => "validate",
        ("spotless-maven-plugin", "check") => "verify",
        _ => return false,
    };
    BEFORE_TESTS.contains(&value(execution, "phase").as_deref().unwrap_or(own_phase))
        && !is_inside(goal, "profile")
        && !is_inside(goal, "pluginManagement")
}

fn role(node: Node<'_, '_>) -> Role {
    match name(node) {
        "dependency" if is_inside(node, "plugin") => Role::Other,
        "dependency" if value(node, "scope").is_some_and(|scope| scope == "import") => Role::Other,
        "dependency" if is_inside(node, "dependencyManagement") => Role::Managed,
        "dependency" => Role::Dependency,
        "plugin" => Role::Plugin,
        _ => Role::Other,
    }
}

fn profile(node: Node<'_, '_>) -> Profile {
    let conditions = child(node, "activation").into_iter().flat_map(|activation| activation.children());
    Profile {
        id: value(node, "id").unwrap_or_default(),
        may_activate_itself: conditions.filter(Node::is_element).any(|condition| content(condition) != "false"),
    }
}
