//! Drops the mutants that no programmer should be asked to kill: those in code that the compiler
//! wrote, those that change nothing, and those in code that runs only once.
//!
//! The rules are those of PIT's default filters, down to their limits, so that both tools count
//! the same mutants. `kotlin`, `lombok` and `patterns` go further, where PIT lets generated code
//! through.

mod annotated;
mod equivalent;
mod finally;
mod generated;
mod guards;
mod initialiser;
mod kotlin;
mod logging;
mod lombok;
mod loops;
mod null_marked;
mod patterns;
mod resources;
mod stop_methods;
mod switches;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::body::Body;
use super::class_path::ClassPath;
use super::discovery::Proposal;
use super::{Operator, OperatorSet, Sources};
use crate::bytecode::{ClassFile, Member};

pub use annotated::is_marked;
pub use finally::merge_finally_copies;
pub use stop_methods::STOP_METHODS;

/// Finds the stretches of a method that belong to one compiler idiom.
type Idiom = fn(&Body) -> Vec<RangeInclusive<usize>>;

const IDIOMS: [Idiom; 10] = [
    guards::assertions,
    lombok::null_checks,
    lombok::clean_ups,
    patterns::constant_tests,
    patterns::component_switches,
    loops::for_each_plumbing,
    loops::for_counters,
    resources::closing_code,
    switches::string_dispatch,
    switches::enum_dispatch,
];

/// A method's name and descriptor.
type Signature<'a> = (&'a str, &'a str);

pub struct ClassFilter<'a> {
    operators: &'a OperatorSet,
    spared_methods: BTreeSet<Signature<'a>>,
    marked_methods: BTreeMap<Operator, BTreeSet<Signature<'a>>>,
    logging_lines: BTreeSet<u32>,
    is_null_marked: bool,
    /// For a Kotlin class, the lines of its own file. Generated code has line 0.
    kotlin_lines: Option<RangeInclusive<u32>>,
}

impl<'a> ClassFilter<'a> {
    pub fn new(
        class: &'a ClassFile,
        class_path: &ClassPath,
        sources: &Sources,
        operators: &'a OperatorSet,
    ) -> Self {
        let bodies = Body::all(class);
        let is_kotlin = kotlin::is_kotlin(class);
        let spared = [
            generated::methods(&bodies),
            initialiser::methods(&bodies),
            lombok::methods(&bodies, sources),
            bodies
                .iter()
                .filter(|body| is_kotlin && kotlin::is_generated_method(body))
                .collect(),
        ];
        let marked = |operator| {
            annotated::methods(&bodies, operator)
                .into_iter()
                .map(signature)
        };
        Self {
            operators,
            spared_methods: spared.into_iter().flatten().map(signature).collect(),
            marked_methods: operators
                .iter()
                .map(|it| (it, marked(it).collect()))
                .collect(),
            logging_lines: logging::lines(&bodies),
            is_null_marked: null_marked::covers_class(class, class_path),
            kotlin_lines: is_kotlin.then(|| 1..=kotlin::last_own_line(class).unwrap_or(u32::MAX)),
        }
    }

    pub fn apply(&self, body: &Body, mut proposals: Vec<Proposal>) -> Vec<Proposal> {
        let is_spared = self.spared_methods.contains(&signature(body));
        let in_idiom = if is_spared {
            Vec::new()
        } else {
            self.idioms(body)
        };
        proposals.retain(|proposal| {
            let is_wanted = if proposal.operator.replaces_the_body() {
                (!is_spared || stop_methods::is_asked_for(body, self.operators))
                    && !stop_methods::is_stopped(body, self.operators)
            } else {
                !is_spared
                    && !in_idiom[proposal.positions[0]]
                    && !self.spares_instruction(body, proposal)
            };
            is_wanted && !self.marked_methods[&proposal.operator].contains(&signature(body))
        });
        proposals
    }

    /// By position, whether the instruction belongs to an idiom.
    fn idioms(&self, body: &Body) -> Vec<bool> {
        let of_kotlin = self.kotlin_lines.as_ref().map(|_| kotlin::idioms as Idiom);
        let mut in_idiom = vec![false; body.positions().len()];
        for stretch in IDIOMS
            .into_iter()
            .chain(of_kotlin)
            .flat_map(|idiom| idiom(body))
        {
            in_idiom.get_mut(stretch).unwrap_or_default().fill(true);
        }
        in_idiom
    }

    fn spares_instruction(&self, body: &Body, proposal: &Proposal) -> bool {
        let at = proposal.positions[0];
        self.logging_lines.contains(&body.line(at))
            || equivalent::changes_nothing(body, at, proposal.operator)
            || (proposal.operator == Operator::NullReturns
                && null_marked::forbids_null_result(body.method, self.is_null_marked))
            || self.kotlin_lines.as_ref().is_some_and(|own| {
                !own.contains(&body.line(at)) || kotlin::is_generated_code(body, at, proposal.fault)
            })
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
