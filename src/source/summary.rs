//! What the index keeps of a Java or Kotlin file. Names are as written, and no literal is among them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub package: String,
    pub imports: Vec<Import>,
    /// The types at the top level, even where the file does not parse.
    pub top_level: Vec<String>,
    /// An outer type comes before those nested in it. Local and anonymous ones are left out.
    pub types: Vec<Type>,
    /// Kotlin's functions and properties at the top level.
    pub members: Vec<Member>,
    /// Those of the package, or of a Kotlin file.
    pub annotations: Vec<Annotation>,
    pub words: Words,
    /// Names that start with their package, in code or in a string.
    pub qualified: Vec<String>,
    /// Stands for all that is written outside its bodies, whatever the layout.
    pub outline: u64,
    /// Some declarations may be missing.
    pub is_broken: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// Without a wildcard's `.*`.
    pub name: String,
    pub is_wildcard: bool,
    pub is_static: bool,
    pub alias: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Type {
    /// `Outer.Inner`.
    pub name: String,
    pub kind: TypeKind,
    pub modifiers: Modifiers,
    pub annotations: Vec<Annotation>,
    pub supertypes: Vec<TypeName>,
    pub members: Vec<Member>,
    pub lines: RangeInclusive<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
    Object,
    Alias,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    pub signature: Signature,
    pub lines: RangeInclusive<u32>,
}

/// All that other files can see of a member.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// Empty for a constructor.
    pub name: String,
    pub kind: MemberKind,
    pub modifiers: Modifiers,
    pub annotations: Vec<Annotation>,
    /// Of a field, or of what a method returns. `None` where it is not written.
    pub own_type: Option<TypeName>,
    pub parameters: Vec<TypeName>,
    pub throws: Vec<TypeName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemberKind {
    Field,
    Method,
    Constructor,
    EnumConstant,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeName {
    /// With a `[]` for each dimension.
    pub name: String,
    /// Its type arguments, at any depth.
    pub arguments: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Annotation {
    pub name: String,
    /// The names of the arguments that it is given. One without a name is `value`.
    pub keys: Vec<String>,
}

/// Those that are written, and that some check asks for.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modifiers(u16);

const MODIFIERS: [&str; 14] = [
    "public",
    "protected",
    "private",
    "internal",
    "static",
    "final",
    "abstract",
    "default",
    "sealed",
    "open",
    "const",
    "inner",
    "operator",
    "lateinit",
];

impl Modifiers {
    fn bit(word: &str) -> u16 {
        MODIFIERS.iter().position(|known| *known == word).map_or(0, |at| 1 << at)
    }

    pub fn add(&mut self, word: &str) {
        self.0 |= Self::bit(word);
    }

    pub fn has(self, word: &str) -> bool {
        self.0 & Self::bit(word) != 0
    }
}

/// Each word of the code once. One string is quicker to load than hundreds.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Words(String);

impl Words {
    pub fn of<'a>(distinct: impl IntoIterator<Item = &'a str>) -> Self {
        Self(std::iter::once("").chain(distinct).flat_map(|word| [word, "\n"]).collect())
    }

    pub fn has(&self, word: &str) -> bool {
        memchr::memmem::find(self.0.as_bytes(), format!("\n{word}\n").as_bytes()).is_some()
    }

    /// Whether some word holds `part`.
    pub fn has_part(&self, part: &str) -> bool {
        self.0.contains(part)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split('\n').filter(|word| !word.is_empty())
    }
}

/// `C`, for `a.b.C`.
pub fn simple_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

impl Annotation {
    pub fn simple_name(&self) -> &str {
        simple_name(&self.name)
    }
}

impl Summary {
    pub fn all_members(&self) -> impl Iterator<Item = &Member> {
        self.types.iter().flat_map(|declared| &declared.members).chain(&self.members)
    }

    pub fn full_name(&self, name: &str) -> String {
        if self.package.is_empty() { name.to_owned() } else { format!("{}.{name}", self.package) }
    }
}
