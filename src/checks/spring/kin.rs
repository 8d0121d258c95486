//! What a method may have from its supertypes, or through an annotation of the project's own.

use super::unit::{Method, Unit, is_marked};
use super::vocabulary::{Effect, WORDS};
use crate::source::summary::{Type, simple_name};

const MOST_GENERATIONS: usize = 4;

#[derive(Default)]
struct Ancestors {
    texts: Vec<String>,
    /// A superclass whose source is not at hand. A library's interface seldom overloads a method of the project's.
    has_unseen_class: bool,
}

impl Ancestors {
    fn of(method: Method<'_>) -> Self {
        let mut all = Self::default();
        all.add(method.unit, method.class, MOST_GENERATIONS);
        all
    }

    fn add(&mut self, unit: &Unit<'_>, class: &Type, generations: usize) {
        for parent in &class.supertypes {
            let Some((path, text)) = unit.source_of(&parent.name).filter(|_| generations > 0) else {
                self.has_unseen_class |= is_superclass(unit, &parent.name);
                continue;
            };
            let above = Unit::new(&path, &text, unit.around);
            let declared = above.summary().types.iter().find(|it| it.name == simple_name(&parent.name));
            declared.into_iter().for_each(|class| self.add(&above, class, generations - 1));
            self.texts.push(text);
        }
    }
}

fn is_superclass(unit: &Unit<'_>, name: &str) -> bool {
    if !unit.is_kotlin() {
        return unit.text.contains(&format!("extends {name}"));
    }
    // Its constructor is called, after any type arguments.
    unit.text.split(name).skip(1).any(|rest| {
        let line = rest.lines().next().unwrap_or_default();
        line.starts_with('(') || (line.starts_with('<') && line.contains(">("))
    })
}

/// Whether a supertype may have another method of the same name.
pub fn may_overload(method: Method<'_>) -> bool {
    let (ancestors, declared) = (Ancestors::of(method), format!(" {}(", method.name()));
    let overrides = method.signature().annotations.iter().any(|it| it.name == "Override")
        || method.unit.text.contains(&format!("override fun{declared}"));
    ancestors.has_unseen_class
        || ancestors.texts.iter().any(|text| text.matches(&declared).count() > usize::from(overrides))
}

/// Whether it may have the effect without saying so itself.
pub fn may_bring(method: Method<'_>, effect: Effect) -> bool {
    let mentions = |text: &String| WORDS.proxied.iter().any(|it| it.effect == effect && it.annotations.occur_in(text));
    let own = &method.signature().annotations;
    let is_composed = WORDS.proxied.iter().any(|it| it.effect == effect && is_marked(own, it.composed));
    let mut sources = own.iter().chain(&method.class.annotations).filter_map(|it| method.unit.source_of(&it.name));
    is_composed || sources.any(|(_, text)| mentions(&text)) || Ancestors::of(method).texts.iter().any(mentions)
}

pub fn has_unseen_superclass(method: Method<'_>) -> bool {
    Ancestors::of(method).has_unseen_class
}
