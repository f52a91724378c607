//! Results that JSpecify's `@NullMarked` declares never to be null. A null checker, not a test,
//! is what catches a null there.

use std::iter::successors;

use crate::bytecode::{Annotations, ClassFile, Method};
use crate::mutants::class_path::ClassPath;

/// Ends the search in damaged classes that enclose each other.
const MAX_ENCLOSING_CLASSES: usize = 100;

/// The nearest of the class, its enclosing classes, its package and its module decides.
pub fn covers_class(class: &ClassFile, class_path: &ClassPath) -> bool {
    let classes = successors(Some(class), |inner| {
        class_path.get(inner.enclosing_class.as_ref()?)
    });
    let package = &class.name[..class.name.rfind('/').map_or(0, |slash| slash + 1)];
    (classes.take(MAX_ENCLOSING_CLASSES))
        .chain(class_path.get(&format!("{package}package-info")))
        .chain(class_path.get("module-info"))
        .find_map(|scope| marking(&scope.annotations))
        .unwrap_or(false)
}

pub fn forbids_null_result(method: &Method, is_class_marked: bool) -> bool {
    let annotations = &method.annotations;
    marking(annotations).unwrap_or(is_class_marked)
        && !has(annotations.declared(), "Nullable")
        && !has(annotations.on_result(), "Nullable")
}

fn marking(annotations: &Annotations) -> Option<bool> {
    if has(annotations.declared(), "NullUnmarked") {
        Some(false)
    } else {
        has(annotations.declared(), "NullMarked").then_some(true)
    }
}

fn has<'a>(mut annotations: impl Iterator<Item = &'a str>, simple_name: &str) -> bool {
    annotations.any(|descriptor| {
        descriptor.trim_end_matches(';').rsplit(['/', '$']).next() == Some(simple_name)
    })
}
