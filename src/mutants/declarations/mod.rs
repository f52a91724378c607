//! Mutants that remove an annotation from a declaration.
//!
//! A compiler may write one annotation many times: on the declaration and again on its type, on a
//! bridge method, and on the field, the accessor and the constructor parameter of a record
//! component. Frameworks look in different places, so all the copies go together.

mod families;

use std::collections::BTreeMap;

use super::body::Body;
use super::class_path::ClassPath;
use super::filters::is_marked;
use super::{Operator, OperatorSet};
use crate::bytecode::{Annotation, Annotations, ClassFile, Extent, Method, Target, descriptor};

/// The kind of step in a type path that leads into a type argument.
const INTO_ARGUMENT: u8 = 3;

/// What bears an annotation in the source. A number is an index into the class's members of that
/// kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearer {
    Class,
    Component(usize),
    Field(usize),
    Method(usize),
    /// With the parameter's index in the source.
    Parameter(usize, u8),
}

/// One annotation of the source.
pub struct Removal {
    pub operator: Operator,
    pub bearer: Bearer,
    /// The simple name of its type.
    pub name: String,
    pub is_in_type_argument: bool,
    /// How many annotations that are alike in all of the above come before it.
    pub ordinal: usize,
    pub copies: Vec<Extent>,
}

impl Removal {
    /// The name and the descriptor of the annotated member. Both are empty for a class.
    pub fn member<'a>(&self, class: &'a ClassFile) -> (&'a str, &'a str) {
        let field = match self.bearer {
            Bearer::Class => return ("", ""),
            Bearer::Method(index) | Bearer::Parameter(index, _) => {
                return (&class.methods[index].name, &class.methods[index].descriptor);
            }
            Bearer::Component(index) => &class.components[index],
            Bearer::Field(index) => &class.fields[index],
        };
        (&field.name, &field.descriptor)
    }

    /// The first line of the annotated method: the nearest that a class file comes to telling.
    pub fn nearest_line(&self, class: &ClassFile) -> Option<u32> {
        let (Bearer::Method(index) | Bearer::Parameter(index, _)) = self.bearer else {
            return None;
        };
        Some(
            *Body::of(class, &class.methods[index])?
                .line_range()?
                .start(),
        )
    }

    pub fn description(&self, class: &ClassFile) -> String {
        let own_name = descriptor::simple_name(&class.name);
        let member = match self.member(class).0 {
            "<init>" => format!("constructor {own_name}"),
            name if matches!(self.bearer, Bearer::Field(_)) => format!("field {name}"),
            name if matches!(self.bearer, Bearer::Component(_)) => format!("component {name}"),
            name => format!("method {name}"),
        };
        let bearer = match self.bearer {
            Bearer::Class => format!("class {own_name}"),
            Bearer::Parameter(_, index) => {
                format!("parameter {} of {member}", u16::from(index) + 1)
            }
            _ => member,
        };
        let part = if self.is_in_type_argument {
            "a type argument of "
        } else {
            ""
        };
        format!("removed @{} from {part}{bearer}", self.name)
    }
}

pub fn removals(
    class: &ClassFile,
    class_path: &ClassPath,
    operators: &OperatorSet,
) -> Vec<Removal> {
    if !operators.iter().any(Operator::removes_an_annotation) || is_marked(&class.annotations) {
        return Vec::new();
    }
    // Within one bearer and part of its type, the order of the file is that of the source.
    let mut by_place: BTreeMap<_, Vec<Removal>> = BTreeMap::new();
    for (bearer, annotation) in annotations(class) {
        let path = annotation.type_path.clone().unwrap_or_default();
        // The twin of a declaration's annotation may lie inside an array type or a nested one.
        let is_in_type_argument = path.iter().any(|[kind, _]| *kind == INTO_ARGUMENT);
        let part = if is_in_type_argument {
            path
        } else {
            Vec::new()
        };
        let found = by_place.entry((bearer, part)).or_default();
        let repeated = annotation.contained.as_slice();
        let extents = if repeated.is_empty() {
            std::slice::from_ref(&annotation.extent)
        } else {
            repeated
        };
        for extent in extents {
            let remover = families::remover_of(&extent.descriptor, class_path);
            let Some(operator) = remover.filter(|one| operators.iter().any(|it| it == *one)) else {
                continue;
            };
            let is_copy = |known: &&mut Removal| class.are_equal(&known.copies[0], extent);
            match found.iter_mut().find(is_copy) {
                Some(known) => known.copies.push(extent.clone()),
                None => found.push(Removal {
                    operator,
                    bearer,
                    name: descriptor::simple_name(&extent.descriptor),
                    is_in_type_argument,
                    ordinal: 0,
                    copies: vec![extent.clone()],
                }),
            }
        }
    }
    let mut removals: Vec<_> = by_place.into_values().flatten().collect();
    let mut counts = BTreeMap::new();
    for removal in &mut removals {
        let likeness = (
            removal.bearer,
            removal.name.clone(),
            removal.is_in_type_argument,
        );
        let count = counts.entry(likeness).or_insert(0);
        removal.ordinal = *count;
        *count += 1;
    }
    removals
}

/// Every annotation that reflection sees, each with what bears it in the source.
fn annotations(class: &ClassFile) -> Vec<(Bearer, &Annotation)> {
    let mut holders: Vec<(Bearer, &Annotations)> = vec![(Bearer::Class, &class.annotations)];
    let components = class.components.iter().enumerate();
    holders.extend(components.map(|(index, it)| (Bearer::Component(index), &it.annotations)));
    let fields = class.fields.iter().enumerate();
    holders.extend(fields.map(|(index, it)| (Bearer::Field(index), &it.annotations)));
    for method in (class.methods.iter()).filter(|method| !is_marked(&method.annotations)) {
        let written = written_method(class, method);
        holders.extend(written.map(|index| (Bearer::Method(index), &method.annotations)));
    }
    let mut found = Vec::new();
    for (holder, annotations) in holders {
        for annotation in annotations.all.iter().filter(|one| one.is_visible) {
            let bearer = match (holder, annotation.target) {
                // javac 17 leaves a stray copy, meant for a field, on a compact constructor.
                (Bearer::Method(_), Target::Field) => continue,
                (_, Target::Whole | Target::Field) => holder,
                (Bearer::Method(method), Target::Parameter(index)) => {
                    Bearer::Parameter(method, index)
                }
                _ => continue,
            };
            let component = component_behind(class, bearer).map(Bearer::Component);
            found.push((component.unwrap_or(bearer), annotation));
        }
    }
    found
}

/// The index of the method itself, or of the one that it is a bridge to.
fn written_method(class: &ClassFile, method: &Method) -> Option<usize> {
    let descriptor = if method.is_synthetic() {
        let body = Body::of(class, method)?;
        let mut calls = body.positions().filter_map(|at| body.call(at));
        calls.find(|call| call.name == &*method.name)?.descriptor
    } else {
        &method.descriptor
    };
    (class.methods.iter()).position(|it| it.name == method.name && &*it.descriptor == descriptor)
}

/// The record component from which the compiler derives this member or parameter.
fn component_behind(class: &ClassFile, bearer: Bearer) -> Option<usize> {
    let named = |name: &str| class.components.iter().position(|it| &*it.name == name);
    match bearer {
        Bearer::Field(index) => named(&class.fields[index].name),
        Bearer::Method(index) => named(&class.methods[index].name)
            .filter(|_| class.methods[index].descriptor.starts_with("()")),
        Bearer::Parameter(method, index) => {
            let types: String = class.components.iter().map(|it| &*it.descriptor).collect();
            let method = &class.methods[method];
            let is_canonical =
                &*method.name == "<init>" && *method.descriptor == format!("({types})V");
            Some(usize::from(index)).filter(|index| is_canonical && *index < class.components.len())
        }
        Bearer::Class | Bearer::Component(_) => None,
    }
}
