//! What a compiler surely makes of a source file: its classes, their members, and what these depend on. ArchUnit and
//! Spring Modulith judge bytecode, so whatever the text cannot prove is left out, or marked as unknown.

mod java;
mod kotlin;
mod library;
mod lookup;
mod shape;
mod world;

use std::ops::Not;

use serde::{Deserialize, Serialize};

pub use self::shape::{Marks, Nesting, Shape};
pub use self::world::{Known, Read, Ty, World};
use super::summary::MemberKind;

/// In the order in which `min` is "and", and `max` is "or".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unknown,
    Yes,
}

impl From<bool> for Truth {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unknown => Self::Unknown,
            Self::Yes => Self::No,
        }
    }
}

impl Truth {
    pub fn any(all: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::No;
        for truth in all {
            best = best.max(truth);
            if best == Self::Yes {
                break;
            }
        }
        best
    }

    pub fn all(all: impl IntoIterator<Item = Self>) -> Self {
        !Self::any(all.into_iter().map(Not::not))
    }
}

#[derive(Default)]
pub struct Compiled {
    pub classes: Vec<Class>,
    /// The text does not parse, so even this may be wrong.
    pub is_broken: bool,
}

/// The compiler may add members and uses, but drops none of these.
pub struct Class {
    pub ty: Ty,
    pub line: u32,
    pub members: Vec<Member>,
    pub uses: Vec<Use>,
}

pub struct Member {
    /// Never an enum's constant, which is a field.
    pub kind: MemberKind,
    /// `<init>` for a constructor.
    pub name: String,
    pub marks: Marks,
    /// Of a field, or of what a method returns.
    pub own_type: Option<Ty>,
    /// `None` where the compiler adds some.
    pub parameters: Option<Vec<Ty>>,
    pub throws: Vec<Ty>,
    pub line: u32,
}

pub struct Use {
    pub way: Way,
    /// Never an array or a primitive.
    pub target: Ty,
    /// The field or method of the target; empty for the type itself.
    pub name: String,
    /// The types of a call's arguments, or the type of a field.
    pub arguments: Vec<Ty>,
    /// The member that it stands in; empty for the class itself.
    pub within: String,
    pub line: u32,
    /// The first ArchUnit that sees it.
    pub since: Release,
}

/// Major and minor.
pub type Release = (u32, u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    /// In a signature, a supertype or an annotation.
    Declares,
    /// `instanceof`, a class literal or a `catch`.
    Names,
    Calls,
    Creates,
    /// A method reference.
    Refers,
    Gets,
    Sets,
}

impl Use {
    fn new(way: Way, target: &Ty, within: &str, line: u32) -> Option<Self> {
        let target = target.component().clone();
        let is_sure = matches!(target.known, Known::Own(..) | Known::Named);
        // Earlier releases see few of these.
        let since = if matches!(way, Way::Declares | Way::Names) { (0, 23) } else { (0, 0) };
        let (name, arguments) = Default::default();
        is_sure.then(|| Self { way, target, name, arguments, within: within.to_owned(), line, since })
    }
}
