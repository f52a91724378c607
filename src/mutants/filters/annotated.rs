//! Classes and methods that an annotation marks as not to be mutated, with their lambdas.

use std::sync::Arc;

use super::reachable;
use crate::mutants::body::Body;

const MARKER_ENDINGS: [&str; 3] = ["Generated;", "DoNotMutate;", "CoverageIgnore;"];

pub fn methods<'a, 'b>(bodies: &'b [Body<'a>]) -> Vec<&'b Body<'a>> {
    let marked = bodies.iter().filter(|body| {
        has_marker(&body.class.annotations.declared)
            || has_marker(&body.method.annotations.declared)
    });
    let named = |body: &Body<'a>| {
        body.positions()
            .flat_map(|at| body.methods_named_at(at))
            .collect()
    };
    reachable(bodies, marked.collect(), named, |body| {
        body.method.is_lambda()
    })
}

fn has_marker(annotations: &[Arc<str>]) -> bool {
    annotations.iter().any(|annotation| {
        MARKER_ENDINGS
            .iter()
            .any(|ending| annotation.ends_with(ending))
    })
}
