//! Classes and methods that an annotation marks as not to be mutated, with their lambdas.

use super::reachable;
use crate::bytecode::{Annotation, Annotations, Target};
use crate::mutants::Operator;
use crate::mutants::body::Body;

const DO_NOT_MUTATE: &str = "DoNotMutate;";
const MARKER_ENDINGS: [&str; 3] = ["Generated;", DO_NOT_MUTATE, "CoverageIgnore;"];

/// The methods that are marked against `operator`.
pub fn methods<'a, 'b>(bodies: &'b [Body<'a>], operator: Operator) -> Vec<&'b Body<'a>> {
    let marked = bodies.iter().filter(|body| forbids(body, operator));
    let named = |body: &Body<'a>| {
        body.positions()
            .flat_map(|at| body.methods_named_at(at))
            .collect()
    };
    reachable(bodies, marked.collect(), named, |body| {
        body.method.is_lambda()
    })
}

pub fn is_marked(annotations: &Annotations) -> bool {
    markers(annotations).next().is_some()
}

/// Descartes' `DoNotMutate` may list the ids that it forbids, and a method's overrides its class's.
fn forbids(body: &Body, operator: Operator) -> bool {
    let all = markers(&body.method.annotations).chain(markers(&body.class.annotations));
    let (listing, absolute): (Vec<_>, Vec<_>) = all.partition(|marker| {
        operator.replaces_the_body() && marker.descriptor.ends_with(DO_NOT_MUTATE)
    });
    !absolute.is_empty()
        || listing.first().is_some_and(|nearest| {
            nearest.strings.is_empty() || nearest.strings.iter().any(|id| &**id == operator.name())
        })
}

fn markers(annotations: &Annotations) -> impl Iterator<Item = &Annotation> {
    annotations.all.iter().filter(|it| {
        it.target == Target::Whole
            && it.type_path.is_none()
            && MARKER_ENDINGS
                .iter()
                .any(|ending| it.descriptor.ends_with(ending))
    })
}
