//! A sketch, and the edits that keep one well formed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Host, Literal, Member, Op, Qualifier, Step, Subject, Type, is_query};

const MOST_STEP_SUBJECTS: usize = 4;
const MOST_FIXTURE_SUBJECTS: usize = 4;
/// Mocks are cheap to look at, and must not crowd out the other subjects.
const MORE_SUBJECTS_WITH_MOCKS: usize = 8;
/// What a call that the seed did not make is taken to burn.
const FUEL_OF_A_NEW_CALL: u64 = 1_000;
const FUEL_FROM_NOTHING: u64 = 5_000;
/// What is written to one of these, through whatever wraps it, is worth a look.
const SINKS: [&str; 3] = [
    "java.io.StringWriter",
    "java.io.ByteArrayOutputStream",
    "java.lang.StringBuilder",
];

/// A test as data. Its last step is the call that it is about; the others lead up to that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sketch {
    /// Whoever stores a sketch has to restore this.
    #[serde(skip)]
    pub host: Arc<Host>,
    /// The test of the suite that it came from. Empty if there is none.
    pub parent: Arc<str>,
    pub steps: Vec<Step>,
    /// An exception that the suite itself expects of this call.
    pub expected_exception: Option<Type>,
    /// What the sketch that it was varied from burnt.
    pub seed_fuel: Option<u64>,
    /// How many edits lie between it and the suite's test.
    pub edits: u32,
    /// The line ends in its expected texts are the platform's, and must be written as such.
    pub has_platform_line_ends: bool,
    /// The calls that an amplifier removed.
    pub left_out: Vec<Arc<Member>>,
}

impl Sketch {
    /// One that no test of the suite has a part in.
    pub fn from_nothing(host: Arc<Host>, steps: Vec<Step>) -> Self {
        Self {
            host,
            parent: Arc::default(),
            steps,
            expected_exception: None,
            seed_fuel: Some(FUEL_FROM_NOTHING),
            edits: 0,
            has_platform_line_ends: false,
            left_out: Vec::new(),
        }
    }

    pub fn is_from_nothing(&self) -> bool {
        self.parent.is_empty()
    }

    pub fn last(&self) -> usize {
        self.steps.len() - 1
    }

    pub fn last_step(&self) -> &Step {
        &self.steps[self.last()]
    }

    /// How many steps take each step as an input.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.steps.len()];
        for input in self.steps.iter().flat_map(|step| &step.inputs) {
            uses[*input] += 1;
        }
        uses
    }

    /// The steps before the last that are there for their effect alone.
    pub fn effects(&self) -> Vec<usize> {
        let uses = self.uses();
        (0..self.last()).filter(|at| uses[*at] == 0).collect()
    }

    /// The first step that takes this one.
    pub fn user_of(&self, at: usize) -> Option<usize> {
        (at + 1..self.steps.len()).find(|user| self.steps[*user].inputs.contains(&at))
    }

    /// Whether a step is the year of a date, which makes sense only near where it is.
    pub fn is_year(&self, at: usize) -> bool {
        let taker = self.user_of(at).and_then(|user| self.steps[user].member());
        let number = self.steps[at].literal().and_then(Literal::integer);
        taker.is_some_and(|it| it.owner.text().starts_with("java.time."))
            && number.is_some_and(|it| (1900..2200).contains(&it))
    }

    /// Whether a step is an array that can gain or lose elements and still go to the same method.
    pub fn is_resizable(&self, at: usize) -> bool {
        let parameter = self
            .user_of(at)
            .and_then(|user| self.steps[user].parameter_for(at));
        matches!(self.steps[at].op, Op::Array { spread } if !spread || !parameter.is_some_and(|it| it.is_contested))
    }

    pub fn uses_its_host(&self) -> bool {
        let is_own = |step: &Step| match &step.op {
            Op::Host | Op::Verbatim(_) => true,
            // A static field that set-up assigns, or a helper that may read one.
            Op::Read { qualifier, .. } | Op::Call { qualifier, .. } => {
                *qualifier == Qualifier::None && step.receiver().is_none() && !step.is_constant()
            }
            _ => false,
        };
        (self.host.uses_mocks && !self.is_from_nothing()) || self.steps.iter().any(is_own)
    }

    pub fn passes_null(&self) -> bool {
        self.steps
            .iter()
            .any(|it| it.literal() == Some(&Literal::Null))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(Step::text)
    }

    /// The names and literals that its source would have, in order.
    pub fn gist(&self) -> String {
        let words = self.steps.iter().filter_map(|step| match &step.op {
            Op::Value { literal } => Some(literal.source(&mut |ty| ty.simple_name().to_owned())),
            op => Some(op.member()?.name.clone()),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// Equal for sketches that do the same in the same host.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.host.runs_in.hash(&mut hasher);
        for step in &self.steps {
            step.inputs.hash(&mut hasher);
            match step.member() {
                Some(member) => {
                    (&member.owner, &member.name).hash(&mut hasher);
                    member
                        .parameters
                        .iter()
                        .flatten()
                        .for_each(|it| it.ty.hash(&mut hasher));
                }
                None => step.op.hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    /// Roughly how much there is to read.
    pub fn weight(&self) -> usize {
        let of_step = |step: &Step| match &step.op {
            Op::Value {
                literal: Literal::String(text),
            } => 1 + text.len() / 12,
            Op::Verbatim(verbatim) => 6 + verbatim.parts.concat().len() / 6,
            Op::New { member, .. } | Op::Call { member, .. } => {
                4 + usize::from(member.is_deprecated)
            }
            Op::Write { .. } => 4,
            Op::Host => 0,
            _ => 1,
        };
        self.steps.iter().map(of_step).sum()
    }

    /// What is looked at once it has run. The last step comes first.
    pub fn subjects(&self) -> Vec<Subject> {
        let last = self.last_step();
        let held_later = |at: usize| {
            let user = self.user_of(at).map(|user| &self.steps[user].op);
            matches!(user, Some(Op::Cast { implicit: true }))
        };
        let is_object = |at: &usize| {
            let step = &self.steps[*at];
            let made = matches!(
                step.op,
                Op::New { .. } | Op::Call { .. } | Op::Cast { .. } | Op::Array { spread: false }
            );
            let read = matches!(step.op, Op::Read { .. }) && !step.is_constant();
            (made || read) && step.ty.may_change() && !held_later(*at)
        };
        let uses = self.uses();
        let others = (0..self.last()).rev().filter(|at| {
            !last.inputs.contains(at)
                && uses[*at] > 0
                && (self.steps[*at].name.is_some()
                    || uses[*at] > 1
                    || SINKS.contains(&self.steps[*at].ty.text()))
        });
        let more = MORE_SUBJECTS_WITH_MOCKS * usize::from(self.host.uses_mocks);
        let steps: Vec<usize> = (last.inputs.iter().copied().chain(others))
            .filter(is_object)
            .take(MOST_STEP_SUBJECTS + more)
            .collect();
        let fixtures = (self.host.declaring.fixtures.iter())
            .filter(|it| it.ty.may_change())
            .filter(|it| {
                !steps
                    .iter()
                    .any(|at| self.steps[*at].member() == Some(&it.member))
            })
            .take(MOST_FIXTURE_SUBJECTS + more);
        let mut subjects = vec![Subject::Step(self.last())];
        subjects.extend(steps.iter().copied().map(Subject::Step));
        subjects.extend(fixtures.cloned().map(Subject::Fixture));
        subjects
    }

    /// Only the given steps and those that they need. The latest of them becomes the last.
    pub fn keeping(&self, roots: impl IntoIterator<Item = usize>) -> Self {
        Self {
            steps: keep(&self.steps, roots),
            ..self.with_no_steps()
        }
    }

    fn with_no_steps(&self) -> Self {
        Self {
            host: Arc::clone(&self.host),
            parent: Arc::clone(&self.parent),
            steps: Vec::new(),
            expected_exception: self.expected_exception.clone(),
            seed_fuel: self.seed_fuel,
            edits: self.edits,
            has_platform_line_ends: false,
            left_out: self.left_out.clone(),
        }
    }

    /// Without a step, the steps that need it, and those that only they needed. None if the last
    /// step needs it.
    pub fn without(&self, at: usize) -> Option<Self> {
        let mut gone = vec![false; self.steps.len()];
        for (position, step) in self.steps.iter().enumerate() {
            gone[position] = position == at || step.inputs.iter().any(|input| gone[*input]);
        }
        let roots = self.effects().into_iter().chain([self.last()]);
        (!gone[self.last()]).then(|| self.keeping(roots.filter(|root| !gone[*root])))
    }

    /// Cut off after an earlier step, which becomes the last.
    pub fn ending_at(&self, at: usize) -> Self {
        let effects = self.effects().into_iter().filter(|effect| *effect < at);
        Self {
            expected_exception: None,
            ..self.keeping(effects.chain([at]))
        }
    }

    /// With other inputs for one step, and without what is then no longer needed.
    pub fn with_inputs(&self, at: usize, inputs: Vec<usize>) -> Self {
        let roots = self.effects().into_iter().chain([self.last()]);
        let mut changed = self.clone();
        changed.steps[at].inputs = inputs;
        changed.keeping(roots)
    }

    /// With every use of one step turned to an earlier one.
    pub fn bypassing(&self, at: usize, earlier: usize) -> Self {
        let effects = self.effects().into_iter();
        let roots = effects.map(|it| if it == at { earlier } else { it });
        let mut changed = self.clone();
        for input in changed.steps.iter_mut().flat_map(|step| &mut step.inputs) {
            if *input == at {
                *input = earlier;
            }
        }
        if changed.steps[earlier].name.is_none() {
            changed.steps[earlier].name = self.steps[at].name.clone();
        }
        let roots: Vec<usize> = roots.filter(|root| self.steps[*root].may_act()).collect();
        changed.keeping(roots.into_iter().chain([self.last()]))
    }

    /// With a step that takes no inputs in the place of another.
    pub fn replacing(&self, at: usize, mut step: Step) -> Self {
        let old = &self.steps[at];
        if step.amplified {
            step.replaced = old.original();
        }
        step.guarded = old.guarded;
        let roots = self.effects().into_iter().chain([self.last()]);
        let mut changed = self.clone();
        changed.steps[at] = step;
        changed.keeping(roots)
    }

    /// With `head` for the steps before `at`, which it starts with. `rewire` may then change the
    /// inputs of each later step, given its old position. What is no longer needed goes.
    pub fn rewired(
        &self,
        at: usize,
        head: Vec<Step>,
        rewire: impl Fn(usize, &mut [usize]),
    ) -> Self {
        let added = head.len() - at;
        let moved = |old: usize| if old < at { old } else { old + added };
        let mut changed = Self {
            steps: head,
            ..self.with_no_steps()
        };
        for (old, step) in self.steps.iter().enumerate().skip(at) {
            let mut step = step.clone();
            step.inputs.iter_mut().for_each(|it| *it = moved(*it));
            rewire(old, &mut step.inputs);
            changed.steps.push(step);
        }
        let old_roots = self.effects().into_iter().chain([self.last()]).map(moved);
        changed.keeping(old_roots.chain(at..at + added))
    }

    /// With `steps`, which start with its own, up to a new last one. Its old last step stays if it is
    /// among them, and is needed or may have an effect.
    pub fn continued(&self, steps: Vec<Step>, last: usize) -> Self {
        let longer = Self {
            steps,
            expected_exception: None,
            seed_fuel: self.seed_fuel.map(|it| it.max(FUEL_OF_A_NEW_CALL)),
            ..self.with_no_steps()
        };
        let uses = longer.uses();
        let acts = |at: &usize| {
            let step = &longer.steps[*at];
            uses[*at] == 0 && step.may_act() && !step.member().is_some_and(|it| is_query(&it.name))
        };
        let roots = self
            .effects()
            .into_iter()
            .chain((self.last()..last).filter(acts));
        longer.keeping(roots.chain([last]))
    }

    /// Whether it would mean the same in any other test class of its package.
    pub fn is_portable(&self) -> bool {
        let own = self
            .host
            .declaring
            .class
            .split('$')
            .next()
            .unwrap_or_default();
        let is_bound = |step: &Step| {
            let class = match step.literal() {
                Some(Literal::Class(class)) => class,
                _ => &step.ty,
            };
            step.is_mocking()
                || class.text().contains(own)
                || class.text().contains('@')
                || step
                    .member()
                    .is_some_and(|it| it.owner.text().contains(own))
                || match &step.op {
                    Op::Host | Op::Verbatim(_) => true,
                    Op::Read {
                        qualifier, member, ..
                    }
                    | Op::Call { qualifier, member }
                    | Op::Write { qualifier, member } => {
                        member.is_static && *qualifier == Qualifier::None
                    }
                    _ => false,
                }
        };
        !self.steps.iter().any(is_bound)
    }

    /// Puts a step before the one at `at`.
    pub fn insert(&mut self, at: usize, step: Step) {
        for input in self.steps.iter_mut().flat_map(|step| &mut step.inputs) {
            *input += usize::from(*input >= at);
        }
        self.steps.insert(at, step);
    }
}

impl Step {
    /// Whether running it can do more than give a value.
    pub fn may_act(&self) -> bool {
        matches!(
            self.op,
            Op::Call { .. } | Op::Write { .. } | Op::Verbatim(_)
        )
    }
}

pub(super) fn keep(steps: &[Step], roots: impl IntoIterator<Item = usize>) -> Vec<Step> {
    let mut needed = vec![false; steps.len()];
    for root in roots {
        needed[root] = true;
    }
    for at in (0..steps.len()).rev() {
        if needed[at] {
            for input in &steps[at].inputs {
                needed[*input] = true;
            }
        }
    }
    let mut moved_to = vec![0; steps.len()];
    let mut kept = Vec::new();
    for (at, step) in steps.iter().enumerate().filter(|(at, _)| needed[*at]) {
        moved_to[at] = kept.len();
        let mut step = step.clone();
        step.inputs
            .iter_mut()
            .for_each(|input| *input = moved_to[*input]);
        kept.push(step);
    }
    kept
}
