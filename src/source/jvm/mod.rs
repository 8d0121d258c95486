//! References in Java and Kotlin. One quick pass over the tokens finds every dotted name; a syntax tree is
//! built only when a forbidden one might be a variable or a type of the file itself.

mod escapes;
mod java;
mod kotlin;
mod lexer;
mod outline;
mod resolve;
mod scope;
mod summarize;

use std::collections::HashSet;

use self::escapes::Unescaped;
use self::lexer::Lexer;
use self::outline::{Chain, Outline};
use self::resolve::Resolver;
pub use self::resolve::{is_kotlin_default, is_usual_root};
pub use self::scope::MAX_PARSE_SECONDS;
use self::scope::Scopes;
pub(super) use self::scope::parse;
pub use self::summarize::class_names;
pub(super) use self::summarize::{child, children, lines, written};
use super::{Effort, Found, Language, Mention, TooComplex};

pub struct File<'a> {
    language: Language,
    text: Unescaped<'a>,
    is_module_info: bool,
}

impl<'a> File<'a> {
    pub fn new(language: Language, path: &str, text: &'a str) -> Self {
        let text = if language == Language::Java { Unescaped::java(text) } else { Unescaped::verbatim(text) };
        Self { language, text, is_module_info: path.ends_with("module-info.java") }
    }

    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    pub fn package(&self) -> String {
        outline::package(self.text(), self.language)
    }

    pub fn find<T>(
        &self,
        package: &str,
        effort: Effort,
        mut judge: impl FnMut(Mention) -> Option<T>,
    ) -> Result<Found<T>, TooComplex> {
        let tokens: Vec<_> = Lexer::new(self.text(), self.language).collect();
        let outline = Outline::read(self.text(), &tokens, self.language);
        let resolver = Resolver::new(&outline, self.language, package, self.is_module_info);

        let mut picked = Vec::new();
        for import in &outline.imports {
            picked.extend(judge(resolve::mention_of(import)).map(|verdict| (import.span.clone(), verdict)));
        }
        let mut suspects = Vec::new();
        for chain in &outline.chains {
            resolver.read(chain, effort, |mention, reading| {
                suspects.extend(judge(mention).map(|verdict| (chain, reading, verdict)));
            });
        }
        let doubted = doubted_names(&outline, suspects.iter().map(|(chain, ..)| *chain), effort);
        if !doubted.is_empty() {
            let scopes = Scopes::read(self.text(), self.language, &outline, &doubted)?;
            suspects.retain(|(chain, reading, _)| scopes.confirms(outline.head(chain), chain, *reading));
        }
        picked.extend(suspects.into_iter().map(|(chain, _, verdict)| (chain.span.clone(), verdict)));

        for (span, _) in &mut picked {
            *span = self.text.original(span.start)..self.text.original(span.end);
        }
        Ok(Found { picked, types: outline.types.iter().map(|&name| name.to_owned()).collect() })
    }
}

/// The first words of the suspects that the file may declare. A name that is always followed by a dot is not declared.
fn doubted_names<'a, 'c>(
    outline: &Outline<'a>,
    suspects: impl Iterator<Item = &'c Chain>,
    effort: Effort,
) -> HashSet<&'a str> {
    let heads: HashSet<&str> = suspects.map(|chain| outline.head(chain)).collect();
    if heads.is_empty() || !effort.takes_shortcuts() {
        return heads;
    }
    let alone = outline.chains.iter().filter(|chain| chain.is_single()).map(|chain| outline.head(chain));
    alone.chain([scope::IMPLICIT_PARAMETER]).filter(|name| heads.contains(name)).collect()
}

/// The words, literals and punctuation of a source file or build script, without its comments. Groovy is read as Java.
pub fn tokens<'a>(path: &str, text: &'a str) -> Vec<&'a str> {
    let language = Language::of(path).unwrap_or(Language::Java);
    Lexer::new(text, language).filter_map(|token| text.get(token.start..token.end)).collect()
}
