//! Drops the mutants that no programmer should be asked to kill: those in code that the compiler
//! wrote, those that change nothing, and those in code that runs only once.
//!
//! The rules are those of PIT's default filters, down to their limits, so that both tools count
//! the same mutants.

mod annotated;
mod equivalent;
mod finally;
mod generated;
mod guards;
mod initialiser;
mod logging;
mod loops;
mod null_marked;
mod resources;
mod stop_methods;
mod switches;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Operator;
use super::body::Body;
use super::class_path::ClassPath;
use super::discovery::Proposal;
use crate::bytecode::{ClassFile, Member};

pub use finally::merge_finally_copies;
pub use stop_methods::STOP_METHODS;

/// Finds the stretches of a method that belong to one compiler idiom.
type Idiom = fn(&Body) -> Vec<RangeInclusive<usize>>;

const IDIOMS: [Idiom; 7] = [
    guards::assertions,
    guards::lombok_null_checks,
    loops::for_each_plumbing,
    loops::for_counters,
    resources::closing_code,
    switches::string_dispatch,
    switches::enum_dispatch,
];

/// A method's name and descriptor.
type Signature<'a> = (&'a str, &'a str);

pub struct ClassFilter<'a> {
    spared_methods: BTreeSet<Signature<'a>>,
    spared_lines: BTreeSet<u32>,
    is_null_marked: bool,
}

impl<'a> ClassFilter<'a> {
    pub fn new(class: &'a ClassFile, class_path: &ClassPath) -> Self {
        let bodies = Body::all(class);
        let spared = [
            generated::methods(&bodies),
            annotated::methods(&bodies),
            initialiser::methods(&bodies),
        ];
        let mut spared_lines = logging::lines(&bodies);
        spared_lines.extend(generated::kotlin_line(class));
        Self {
            spared_methods: spared.into_iter().flatten().map(signature).collect(),
            spared_lines,
            is_null_marked: null_marked::covers_class(class, class_path),
        }
    }

    pub fn apply(&self, body: &Body, mut proposals: Vec<Proposal>) -> Vec<Proposal> {
        if proposals.is_empty() || self.spared_methods.contains(&signature(body)) {
            return Vec::new();
        }
        let mut in_idiom = vec![false; body.positions().len()];
        for stretch in IDIOMS.iter().flat_map(|idiom| idiom(body)) {
            in_idiom.get_mut(stretch).unwrap_or_default().fill(true);
        }
        let never_null = null_marked::forbids_null_result(body.method, self.is_null_marked);
        proposals.retain(|proposal| {
            let at = proposal.positions[0];
            let is_spared = in_idiom[at]
                || self.spared_lines.contains(&body.line(at))
                || equivalent::changes_nothing(body, at, proposal.operator)
                || (never_null && proposal.operator == Operator::NullReturns);
            !is_spared
        });
        proposals
    }
}

fn signature<'a>(body: &Body<'a>) -> Signature<'a> {
    (&body.method.name, &body.method.descriptor)
}

/// The roots, and every method of the class that can be reached from them by way of `next`.
fn reachable<'a, 'b>(
    bodies: &'b [Body<'a>],
    mut roots: Vec<&'b Body<'a>>,
    next: impl Fn(&Body<'a>) -> Vec<Member<'a>>,
    may_enter: impl Fn(&Body) -> bool,
) -> Vec<&'b Body<'a>> {
    let mut seen: BTreeSet<_> = roots.iter().map(|root| signature(root)).collect();
    let mut visited = 0;
    while let Some(caller) = roots.get(visited) {
        let callees = next(caller)
            .into_iter()
            .filter_map(|callee| bodies.iter().find(|body| body.is(callee)));
        roots.extend(callees.filter(|callee| may_enter(callee) && seen.insert(signature(callee))));
        visited += 1;
    }
    roots
}
