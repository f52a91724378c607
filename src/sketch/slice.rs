//! Cuts a test of the suite into sketches: one for each call, with only what leads up to it.
//!
//! Which earlier calls matter is a guess from names and from the objects that they share. A wrong
//! guess gives another test, never a wrong one, since expected values are always observed anew.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::form::keep;
use super::{Host, Op, Script, Sketch, Step};

/// A longer sketch would not make a test that anyone wants to read.
const MOST_STEPS: usize = 120;

/// Set-up may have wired any fixture to any other, so they all count as this one object.
const FIXTURES: usize = usize::MAX;

const QUERIES: [&str; 19] = [
    "get", "is", "has", "opt", "to", "as", "size", "length", "contains", "equals", "similar",
    "query", "find", "count", "compare", "key", "names", "value", "hash",
];

/// The JDK's classes whose static methods change nothing but their arguments.
const HARMLESS_UTILITIES: [&str; 2] = ["java.util.Collections", "java.util.Arrays"];

/// Text that reaches beyond the test, whose `finally` or teardown a sketch does not keep.
const FAR_REACHING: [&str; 7] = [
    "System.set",
    "System.exit",
    "System.out",
    "System.err",
    ".setDefault(",
    "Thread",
    "Runtime.",
];

impl Script {
    pub fn sketches(&self, host: &Arc<Host>) -> Vec<Sketch> {
        let slicer = Slicer::new(&self.steps, host);
        let parent: Arc<str> = self.test.as_str().into();
        (0..self.steps.len())
            .filter(|at| slicer.is_worth_a_sketch(*at))
            .map(|at| keep(&self.steps[..=at], slicer.roots_for(at)))
            .filter(|steps| steps.len() <= MOST_STEPS)
            .map(|steps| Sketch {
                host: Arc::clone(host),
                parent: Arc::clone(&parent),
                steps,
                expected_exception: None,
                seed_fuel: None,
                edits: 0,
                has_platform_line_ends: false,
                left_out: Vec::new(),
            })
            .collect()
    }
}

struct Slicer<'a> {
    steps: &'a [Step],
    /// Neither it nor anything that it needs is ruled out.
    usable: Vec<bool>,
    is_used: Vec<bool>,
    /// It may run the project's code, if only behind one of the JDK's interfaces.
    beyond_jdk: Vec<bool>,
    /// The changeable objects that each step is or derives from, each by the first step to hold it.
    objects: Vec<BTreeSet<usize>>,
}

impl<'a> Slicer<'a> {
    fn new(steps: &'a [Step], host: &Host) -> Self {
        let mut slicer = Self {
            steps,
            usable: Vec::new(),
            beyond_jdk: Vec::new(),
            is_used: vec![false; steps.len()],
            objects: Vec::new(),
        };
        for (at, step) in steps.iter().enumerate() {
            let usable =
                !is_ruled_out(step, host) && step.inputs.iter().all(|it| slicer.usable[*it]);
            slicer.usable.push(usable);
            let brings_one =
                |input: &usize| slicer.beyond_jdk[*input] && steps[*input].ty.may_change();
            let is_own = step.member().is_some_and(|it| !it.owner.is_from_jdk())
                || matches!(step.op, Op::Verbatim(_));
            slicer
                .beyond_jdk
                .push(is_own || step.inputs.iter().any(brings_one));
            let mut objects = BTreeSet::new();
            for input in &step.inputs {
                slicer.is_used[*input] = true;
                // A stub changes its mock, whatever the stubbed call returns.
                if (steps[*input].ty.may_change() || step.is_mocking())
                    && steps[*input].op != Op::Host
                {
                    objects.extend(&slicer.objects[*input]);
                }
            }
            if matches!(step.op, Op::Read { .. } | Op::Write { .. }) && !step.is_constant() {
                let on_host = step.receiver().is_some_and(|it| steps[it].op == Op::Host);
                let first_use = steps.iter().position(|it| it.member() == step.member());
                objects.extend(if on_host { Some(FIXTURES) } else { first_use });
            } else if step.ty.may_change() && !step.is_constant() && step.literal().is_none() {
                objects.extend((step.op != Op::Host).then_some(at));
            }
            slicer.objects.push(objects);
        }
        slicer
    }

    fn is_worth_a_sketch(&self, at: usize) -> bool {
        let step = &self.steps[at];
        self.usable[at] && self.beyond_jdk[at] && step.is_call() && !step.is_mocking()
    }

    fn roots_for(&self, last: usize) -> Vec<usize> {
        let mut roots = vec![last];
        let mut needed = vec![false; last + 1];
        let mut objects = BTreeSet::new();
        needed[last] = true;
        for at in (0..=last).rev() {
            let step = &self.steps[at];
            if !needed[at] && self.usable[at] && self.affects(at, &objects) {
                needed[at] = true;
                roots.push(at);
            }
            if needed[at] {
                objects.extend(&self.objects[at]);
                step.inputs.iter().for_each(|input| needed[*input] = true);
            }
        }
        roots
    }

    fn affects(&self, at: usize, objects: &BTreeSet<usize>) -> bool {
        let step = &self.steps[at];
        if !step.may_act() {
            return false;
        }
        let is_statement = !self.is_used[at] && !step.checked && step.name.is_none();
        let is_on_scoped_mock = (self.objects[at].iter())
            .any(|it| *it != FIXTURES && opens_scoped_mock(&self.steps[*it]));
        if opens_scoped_mock(step) || (is_statement && step.is_mocking() && is_on_scoped_mock) {
            return true;
        }
        if !is_statement {
            // Its value was wanted, so it acts only if it is named so, and only on its receiver.
            let acts = step.member().is_some_and(|member| !is_query(&member.name));
            let receiver = step.receiver().map(|receiver| &self.objects[receiver]);
            return acts && receiver.is_some_and(|it| !it.is_disjoint(objects));
        }
        let on_host = step
            .receiver()
            .is_some_and(|it| self.steps[it].op == Op::Host);
        let is_global = step.member().is_some_and(|it| it.is_static) || on_host;
        let sets_up =
            is_global && !step.guarded && (step.ty.is_void() || self.objects[at].len() <= 1);
        (sets_up && matches!(step.op, Op::Call { .. })) || !self.objects[at].is_disjoint(objects)
    }
}

/// A mock of static methods or of constructors, which acts on all code until its `try` closes it.
fn opens_scoped_mock(step: &Step) -> bool {
    step.is_mocking() && step.closing_throws.is_some()
}

/// Whether a method is named as one that only looks.
pub fn is_query(name: &str) -> bool {
    let is_first_word = |rest: &str| !rest.starts_with(char::is_lowercase) || rest == "s";
    QUERIES
        .iter()
        .any(|query| name.strip_prefix(query).is_some_and(is_first_word))
}

/// Reflection, printing, threads and changes to the whole JVM have no place in a proposal.
fn is_ruled_out(step: &Step, host: &Host) -> bool {
    if let Op::Verbatim(verbatim) = &step.op {
        let text = verbatim.parts.concat();
        return !host.declaring.verbatims.contains(&verbatim.method)
            || FAR_REACHING.iter().any(|it| text.contains(it));
    }
    let Some(member) = step.member() else {
        return false;
    };
    let owner = member.owner.text();
    let changes_the_jvm = member.owner.is_from_jdk()
        && member.is_static
        && (step.ty.is_void()
            || member.name.starts_with("set")
            || member.name.starts_with("clear"))
        && !HARMLESS_UTILITIES.contains(&owner);
    let prints = owner == "java.lang.System" && member.parameters.is_none();
    let reflects = owner.starts_with("java.lang.reflect.");
    let spawns = [
        "java.lang.Thread",
        "java.lang.Runtime",
        "java.util.concurrent.Executors",
    ]
    .contains(&owner);
    changes_the_jvm || prints || reflects || spawns
}
