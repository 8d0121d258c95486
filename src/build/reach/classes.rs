//! Which classes hold tests.

use crate::build::names;
use crate::build::signs::SIGNS;
use crate::source::index::{FileId, Index};
use crate::source::summary::{Annotation, Type, TypeKind};

pub struct TestClass {
    /// With its package.
    pub name: String,
    /// It has, nests or inherits a method that is marked as a test. Otherwise only its name suggests tests.
    pub has_marked_tests: bool,
}

pub fn in_file(index: &Index, file: FileId) -> Vec<TestClass> {
    let summary = index.summary(file);
    let is_concrete = |declared: &&Type| {
        matches!(declared.kind, TypeKind::Class | TypeKind::Record | TypeKind::Object)
            && !declared.name.contains('.')
            && !declared.modifiers.has("abstract")
    };
    let read = |declared: &Type| {
        let has_marked_tests = has_marked_tests(index, file, declared);
        let is_named = names::suggests_tests(&declared.name);
        (has_marked_tests || is_named).then(|| TestClass { name: summary.full_name(&declared.name), has_marked_tests })
    };
    summary.types.iter().filter(is_concrete).filter_map(read).collect()
}

fn has_marked_tests(index: &Index, file: FileId, declared: &Type) -> bool {
    let with_nested = |(file, outer): (FileId, &Type)| {
        let is_inside = |it: &&Type| it.name.strip_prefix(&outer.name).is_some_and(|rest| rest.starts_with('.'));
        let nested = index.summary(file).types.iter().filter(is_inside);
        nested.flat_map(|inner| index.lineage(file, inner)).collect::<Vec<_>>()
    };
    let lineage = index.lineage(file, declared);
    lineage.iter().copied().chain(lineage.iter().copied().flat_map(with_nested)).any(|(file, holder)| {
        let mut marks = holder.members.iter().flat_map(|member| &member.signature.annotations);
        marks.any(|mark| {
            is_test(mark) || index.resolve(file, &mark.name).iter().any(|(_, own)| own.annotations.iter().any(is_test))
        })
    })
}

pub fn is_test(mark: &Annotation) -> bool {
    SIGNS.test_annotations.iter().any(|known| known == mark.simple_name())
}
