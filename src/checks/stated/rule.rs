//! The rules that a team has stated in its code, in the form in which they are judged and stored.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::modulith::Modules;
use super::pattern::{Packages, Text};
use crate::source::compiled::{Release, Way};
use crate::source::summary::{MemberKind, TypeKind};

#[derive(Default, Serialize, Deserialize)]
pub struct Stated {
    pub rules: Vec<Rule>,
    /// The classes that the rules name, which therefore exist.
    pub classes: BTreeSet<String>,
    /// The files that were read for them.
    pub sources: BTreeSet<String>,
    pub has_field_defaults: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Archunit,
    Modulith,
}

#[derive(Serialize, Deserialize)]
pub struct Rule {
    pub source: Source,
    pub path: String,
    pub line: u32,
    /// `LayeringTest.layers_point_down`.
    pub name: String,
    pub text: String,
    pub because: Option<String>,
    /// Or why it is left to the real test.
    pub body: Result<Body, String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Body {
    pub scope: Scope,
    pub clauses: Vec<Clause>,
    pub cycles: Option<Slices>,
    pub modules: Option<Modules>,
    /// The oldest ArchUnit that the build may use.
    pub release: Release,
    /// The lines of its frozen store.
    pub frozen: Option<Vec<String>>,
    /// From `archunit_ignore_patterns.txt`.
    pub ignored: Vec<String>,
}

/// The classes that a test imports.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Scope {
    /// The root-relative folders of their sources.
    pub folders: Vec<String>,
    pub test: Test,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Clause {
    pub subject: Subject,
    pub that: Test,
    /// What makes a subject a violation.
    pub fault: Test,
    /// It fails if it has no subject.
    pub needs_subject: bool,
    /// For a rule of several clauses, which this is.
    pub says: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Classes,
    Members,
    CodeUnits,
    Fields,
    Methods,
    Constructors,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Slices {
    pub pattern: Packages,
    /// On a use.
    pub ignored: Test,
}

/// A question about a class, a member or a use.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Package(Packages),
    /// Of a class, with its package. Of a use, that of the member which it reaches.
    Name(Text),
    SimpleName(Text),
    Modifier(String),
    PackagePrivate,
    Kind(TypeKind),
    Nested(Nested),
    IsConstructor,
    Imported,
    Annotated(Box<Test>),
    MetaAnnotated(Box<Test>),
    Implements(Box<Test>),
    AssignableTo(Box<Test>),
    AssignableFrom(String),
    /// It or a class around it.
    BelongsTo(Box<Test>),
    /// The class of a member, or the target of a use.
    Owner(Box<Test>),
    /// The class that a use stands in.
    Origin(Box<Test>),
    RawType(Box<Test>),
    Parameters(Vec<String>),
    Throws(Box<Test>),
    Has(Subject, Box<Test>),
    /// With no ways, any dependency on another class.
    Uses(Vec<Way>, Box<Test>),
    /// A use from one slice to another.
    Crosses(Packages),
    ToUpperPackage,
    /// A use of another class than the one that it stands in.
    ToAnother,
    /// An access to a member that its target does not just inherit.
    ToDeclared,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nested {
    Any,
    Member,
    Inner,
    Local,
    Anonymous,
}

impl Default for Test {
    fn default() -> Self {
        Self::always(true)
    }
}

impl Subject {
    pub fn takes(self, kind: MemberKind) -> bool {
        match self {
            Self::Classes => false,
            Self::Members => true,
            Self::CodeUnits => kind != MemberKind::Field,
            Self::Fields => kind == MemberKind::Field,
            Self::Methods => kind == MemberKind::Method,
            Self::Constructors => kind == MemberKind::Constructor,
        }
    }
}

impl Test {
    pub fn always(is_so: bool) -> Self {
        if is_so { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    #[must_use]
    pub fn negated(self) -> Self {
        if let Self::Not(inner) = self { *inner } else { Self::Not(Box::new(self)) }
    }

    pub fn owner(self) -> Self {
        Self::Owner(Box::new(self))
    }

    pub fn origin(self) -> Self {
        Self::Origin(Box::new(self))
    }

    pub fn depends(self) -> Self {
        Self::Uses(Vec::new(), Box::new(self))
    }

    /// Whether the sources can ever prove it to be `wanted`. They never prove that something is not there, since the
    /// compiler adds members and uses of its own.
    pub fn can_prove(&self, wanted: bool) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) if matches!(self, Self::All(_)) == wanted => {
                parts.iter().all(|it| it.can_prove(wanted))
            }
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|it| it.can_prove(wanted)),
            Self::Not(inner) => inner.can_prove(!wanted),
            Self::Has(_, inner) | Self::Uses(_, inner) => wanted && inner.can_prove(true),
            _ => true,
        }
    }

    /// Whether it asks what another file declares, so that a change there may change the answer.
    pub fn looks_further(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::looks_further),
            Self::Not(inner)
            | Self::Owner(inner)
            | Self::Origin(inner)
            | Self::Has(_, inner)
            | Self::Uses(_, inner) => inner.looks_further(),
            Self::RawType(inner) | Self::Throws(inner) | Self::BelongsTo(inner) => inner.looks_further(),
            Self::Package(_) | Self::Name(_) | Self::SimpleName(_) | Self::Parameters(_) | Self::IsConstructor => false,
            Self::Crosses(_) | Self::ToUpperPackage | Self::ToAnother | Self::ToDeclared => false,
            _ => true,
        }
    }

    /// Whether it follows supertypes or annotations, for which ArchUnit needs the classpath.
    pub fn needs_classpath(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::needs_classpath),
            Self::Not(inner) | Self::Origin(inner) | Self::Has(_, inner) | Self::Owner(inner) => {
                inner.needs_classpath()
            }
            Self::Uses(_, inner) | Self::RawType(inner) => inner.looks_further(),
            Self::MetaAnnotated(_) | Self::Implements(_) | Self::AssignableTo(_) | Self::AssignableFrom(_) => true,
            _ => false,
        }
    }
}
