//! Kotlin's declarations, and the calls in its code that name their class.

use super::{Class, Compiled, Known, Marks, Member, Truth, Ty, Use, Way, World};
use crate::source::index::FileId;
use crate::source::summary::{self, MemberKind, Type, TypeKind, TypeName};
use crate::source::{is_capitalized, tokens};

pub fn compile(world: &World<'_>, file: FileId, text: &str) -> Compiled {
    let summary = world.index.summary(file);
    let types = summary.types.iter().enumerate().filter(|(_, declared)| declared.kind != TypeKind::Alias);
    let mut classes: Vec<Class> =
        types.map(|(at, declared)| Reader { world, file, declared }.class(world.own(file, at))).collect();
    let tokens = tokens(world.path(file), text);
    let (mut line, mut counted, mut braces, mut brackets, mut last_opened) = (1, 0, Vec::new(), Vec::new(), None);
    for (at, token) in tokens.iter().enumerate() {
        let start = token.as_ptr().addr() - text.as_ptr().addr();
        line += u32::try_from(text[counted..start].matches('\n').count()).unwrap_or_default();
        counted = start;
        match *token {
            "(" => brackets.push(at),
            ")" => last_opened = brackets.pop(),
            "{" => braces.push(is_block(&tokens, at, last_opened)),
            "}" => _ = braces.pop(),
            _ => {}
        }
        let Some((owner, declared)) = classes.iter().enumerate().rev().find_map(|(at, class)| {
            Some((at, world.declaration(&class.ty)?.1)).filter(|(_, declared)| declared.lines.contains(&line))
        }) else {
            continue;
        };
        let member =
            declared.members.iter().find(|it| it.lines.contains(&line) && it.signature.kind != MemberKind::Constructor);
        // Beyond the bodies of its class and its function lie lambdas and objects, which may become classes of their own.
        let bodies = declared.name.split('.').count()
            + usize::from(member.is_some_and(|it| it.signature.kind == MemberKind::Method));
        let is_direct = braces.iter().filter(|is_block| !**is_block).count() <= bodies;
        if let Some(member) = member.filter(|_| is_direct) {
            let found = Reader { world, file, declared }.call(&tokens, at, &member.signature.name, line);
            classes[owner].uses.extend(found);
        }
    }
    Compiled { classes, is_broken: summary.is_broken }
}

/// Whether the brace at `at` opens the block of a statement. `opened` is where the last brackets began.
fn is_block(tokens: &[&str], at: usize, opened: Option<usize>) -> bool {
    let before = |at: usize| at.checked_sub(1).map_or("", |at| tokens[at]);
    match (before(at), opened) {
        // A constant may switch the block off.
        (")", Some(open)) if before(open) == "if" => !tokens[open..at]
            .iter()
            .any(|it| *it == "false" || (it.len() > 1 && is_capitalized(it) && !it.contains(char::is_lowercase))),
        (")", Some(open)) => ["for", "while", "when", "catch"].contains(&before(open)),
        (word, _) => ["else", "try", "finally", "do", "when"].contains(&word),
    }
}

struct Reader<'a> {
    world: &'a World<'a>,
    file: FileId,
    declared: &'a Type,
}

impl Reader<'_> {
    /// Kotlin's own types and value classes turn into others.
    fn ty(&self, name: &str) -> Ty {
        let ty = self.world.resolve(self.file, &self.declared.name, name);
        let is_inlined = ty.file().is_some_and(|file| self.world.index.summary(file).words.has("JvmInline"));
        let is_ours_but_unseen = matches!(ty.known, Known::Named)
            && self.world.is_ours(&ty.name)
            && self.world.index.declaring(&ty.name).is_some();
        if is_inlined || is_ours_but_unseen || ty.name.starts_with("kotlin") { Ty::unknown() } else { ty }
    }

    fn class(&self, ty: Ty) -> Class {
        let declared = self.declared;
        let line = *declared.lines.start();
        let mut uses = self.uses(declared.supertypes.iter(), &declared.annotations, "", line);
        let mut members = Vec::new();
        for summary::Member { signature, lines } in &declared.members {
            let (name, line) = (&signature.name, *lines.start());
            // Without a target, the annotation of a property may go where no Java tool looks.
            let is_placed =
                |it: &&summary::Annotation| signature.kind != MemberKind::Field || self.ty(&it.name).file().is_none();
            let annotations: Vec<_> = signature.annotations.iter().filter(is_placed).cloned().collect();
            let is_erased = signature.kind == MemberKind::Field
                && signature.modifiers.has("private")
                && lines.start() != lines.end();
            let types = signature.own_type.iter().filter(|_| !is_erased).chain(&signature.parameters);
            uses.extend(self.uses(types, &annotations, name, line));
            if signature.kind == MemberKind::Method && !signature.modifiers.has("internal") {
                let written: Vec<Ty> = annotations.iter().map(|it| self.ty(&it.name)).collect();
                let mut marks = Marks {
                    modifiers: signature.modifiers,
                    annotations: self.world.kept(&written),
                    ..Marks::default()
                };
                marks.read_as_kotlin();
                // An override has the visibility of what it overrides, and the compiler adds `@NotNull`.
                marks.doubt(if declared.supertypes.is_empty() || signature.modifiers.has("private") {
                    &[]
                } else {
                    &["public", "protected"]
                });
                let (kind, name) = (MemberKind::Method, name.clone());
                members.push(Member {
                    kind,
                    name,
                    marks,
                    own_type: None,
                    parameters: None,
                    throws: vec![Ty::unknown()],
                    line,
                });
            } else if signature.modifiers.has("lateinit") {
                let (kind, name) = (MemberKind::Field, name.clone());
                let mut marks = Marks::unknown();
                // With a target such as `@set:`, an annotation is not the field's.
                let has_targets =
                    ["set", "get", "setparam"].iter().any(|it| self.world.text(self.file).contains(&format!("@{it}:")));
                marks.annotations.extend(annotations.iter().filter(|_| !has_targets).map(|it| self.ty(&it.name)));
                let own_type = signature.own_type.as_ref().map(|it| self.ty(&it.name));
                members.push(Member { kind, name, marks, own_type, parameters: None, throws: Vec::new(), line });
            }
        }
        Class { ty, line, members, uses }
    }

    fn uses<'t>(
        &self,
        types: impl Iterator<Item = &'t TypeName>,
        annotations: &[summary::Annotation],
        within: &str,
        line: u32,
    ) -> Vec<Use> {
        let names = types.flat_map(|it| it.arguments.iter().filter(|_| it.name != "Array").chain([&it.name]));
        let kept = annotations.iter().map(|it| self.ty(&it.name)).filter(|ty| self.world.retains(ty) == Truth::Yes);
        names
            .map(|name| self.ty(name))
            .chain(kept)
            .filter_map(|ty| Use::new(Way::Declares, &ty, within, line))
            .collect()
    }

    /// `Order(..)`, or `Clock.now(..)` on a Java class. A library's may be a function, and a companion's is another class's.
    fn call(&self, tokens: &[&str], at: usize, within: &str, line: u32) -> Option<Use> {
        let prints = matches!(tokens[at..], ["println" | "print", "(", ..])
            && at > 0
            && ![".", "fun", "::"].contains(&tokens[at - 1]);
        let is_own = |name: &str| {
            self.declared.members.iter().any(|it| it.signature.name == name) || !self.declared.supertypes.is_empty()
        };
        if (prints && !is_own(tokens[at])) || matches!(tokens[at..], ["System", ".", "out" | "err", ..]) {
            let system = self.world.named("java.lang.System", None);
            return Some(Use {
                name: if prints { "out" } else { tokens[at + 2] }.into(),
                ..Use::new(Way::Gets, &system, within, line)?
            });
        }
        if !is_capitalized(tokens[at])
            || [".", "@", ":", "::", "fun", "class", ","].contains(tokens.get(at.checked_sub(1)?)?)
        {
            return None;
        }
        let ty = self.ty(tokens[at]);
        let is_java = ty.name.starts_with("java.") || ty.file().is_some_and(|file| !self.world.is_kotlin(file));
        let kind = self.world.shape(&ty).kind;
        let is_class = kind == Some(TypeKind::Class) && !self.may_be_invoked(&ty);
        let (way, name, rest) = match &tokens[at + 1..] {
            ["(", rest @ ..] if is_class => (Way::Creates, "<init>", rest),
            [".", name, "(", rest @ ..] if is_java && !is_capitalized(name) => (Way::Calls, *name, rest),
            [".", name, "(", ..] if kind == Some(TypeKind::Object) && !is_capitalized(name) => {
                return Use::new(Way::Names, &ty, within, line);
            }
            _ => return None,
        };
        // One unknown argument stands for any number, and a default may add some to none.
        let arguments =
            if rest.first() == Some(&")") && is_java { Vec::new() } else { vec![Ty::new("", Known::SomeLibrary)] };
        Some(Use { name: name.to_owned(), arguments, ..Use::new(way, &ty, within, line)? })
    }

    fn may_be_invoked(&self, ty: &Ty) -> bool {
        ty.file().is_some_and(|file| self.world.index.summary(file).words.has("invoke"))
    }
}
