//! What a file declares and refers to, apart from any rule.

use super::{Effort, Evidence, Language, Positions, Source, TooComplex};
use crate::report::Position;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Facts {
    /// In Rust, the module's path. Empty if there is none.
    pub package: String,
    /// The simple names of the types at the top level.
    pub types: Vec<String>,
    /// Imports and qualified names, in the order of the text.
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    /// A wildcard import ends in `*`.
    pub name: String,
    /// The start of `name` that is its package.
    pub package: String,
    pub position: Position,
}

/// Empty for a language that we do not know.
pub fn facts(path: &str, source: &str) -> Result<Facts, TooComplex> {
    let Some(file) = Source::open(path, source) else { return Ok(Facts::default()) };
    let found = file.find(Effort::Seeking(&[]), |mention| {
        let join = |len: usize| mention.segments[..len].join(file.language.separator());
        (mention.evidence == Evidence::Written).then(|| (join(mention.name_len), join(mention.package_len)))
    })?;
    let mut positions = Positions::new(source);
    let references = found.picked.into_iter().map(|(span, (name, package))| Reference {
        name,
        package,
        position: positions.advance_to(span.start),
    });
    Ok(Facts { references: references.collect(), types: found.types, package: file.package })
}

/// The package that the file declares: empty for none.
pub fn package_of(path: &str, source: &str) -> String {
    Source::open(path, source).map(|file| file.package).unwrap_or_default()
}

pub fn is_source(path: &str) -> bool {
    Language::of(path).is_some()
}
