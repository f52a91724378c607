//! Mockito in a sketch: its stubs, and the uses of it that no test would make.

use super::{Member, Op, Sketch, Step};

impl Sketch {
    /// Whether a matcher has strayed from its stub, or an added call goes straight to a mock.
    pub fn misuses_a_mock(&self) -> bool {
        if self.acts_on_a_mock() {
            return true;
        }
        if !self.steps.iter().any(Step::is_mocking) {
            return false;
        }
        let uses = self.uses();
        let is_stubbed = |call: usize| {
            let mut around = self
                .user_of(call)
                .into_iter()
                .chain(self.steps[call].receiver());
            self.steps[call].is_mocking() || around.any(|it| self.steps[it].is_mocking())
        };
        let strays = |at: usize| {
            let mut takers = std::iter::successors(self.user_of(at), |it| self.user_of(*it));
            let call = takers.find(|it| self.steps[*it].is_call());
            !call.is_some_and(|call| is_stubbed(call) && (at..call).all(|it| uses[it] > 0))
        };
        let is_a_mock = |at: usize| {
            let is_same = |it: usize| {
                it == at || (!self.steps[at].is_call() && self.steps[it].op == self.steps[at].op)
            };
            (0..self.steps.len()).any(|call| {
                let is_in_a_stub = self
                    .user_of(call)
                    .is_some_and(|it| is_named(&self.steps[it], "when"));
                is_in_a_stub && self.steps[call].receiver().is_some_and(is_same)
            })
        };
        let is_idle = |at: usize| {
            let step = &self.steps[at];
            step.amplified
                && uses[at] == 0
                && step.is_call()
                && step.receiver().is_some_and(is_a_mock)
        };
        (0..self.steps.len()).any(|at| {
            (is_a_matcher(&self.steps[at]) && strays(at)) || (at != self.last() && is_idle(at))
        })
    }

    /// Such a call runs none of the project's code.
    fn acts_on_a_mock(&self) -> bool {
        let is_a_mock = |step: &Step| {
            let mut fixtures = self.host.declaring.fixtures.iter();
            let mut is_mock =
                |member: &Member| fixtures.any(|it| it.is_mock && it.member.is_same(member));
            step.makes_a_mock() || (!step.is_call() && step.member().is_some_and(|it| is_mock(it)))
        };
        self.steps.iter().enumerate().any(|(at, step)| {
            step.amplified
                && step.is_call()
                && step.receiver().is_some_and(|it| is_a_mock(&self.steps[it]))
                && !self
                    .user_of(at)
                    .is_some_and(|it| self.steps[it].is_mocking())
        })
    }
}

fn is_named(step: &Step, name: &str) -> bool {
    step.is_mocking()
        && step
            .member()
            .is_some_and(|it| it.name == name && it.is_static)
}

fn is_a_matcher(step: &Step) -> bool {
    step.is_mocking()
        && step
            .member()
            .is_some_and(|it| it.owner.text().ends_with("Matchers"))
}

impl Step {
    /// Whether it gives a new mock.
    pub fn makes_a_mock(&self) -> bool {
        is_named(self, "mock")
    }
}

/// Whether the step at `at` only says which call a stub is for: it is `when`, its call or a matcher.
pub fn opens_a_stub(steps: &[Step], at: usize) -> bool {
    let is_in_when =
        || (steps[at + 1..].iter()).any(|it| it.inputs.contains(&at) && is_named(it, "when"));
    (steps[at].is_mocking() && !steps[at].makes_a_mock()) || (steps[at].is_call() && is_in_when())
}

impl Sketch {
    pub fn has_mocks(&self) -> bool {
        let mut fixtures = self.host.declaring.fixtures.iter();
        self.steps.iter().any(Step::makes_a_mock)
            || (fixtures.any(|it| it.is_mock) && self.uses_its_host())
    }

    /// With each stub's `when` right before its answer, so that the two are written as one statement.
    /// None if one of them is no longer whole.
    pub fn with_whole_stubs(self) -> Option<Self> {
        let steps = &self.steps;
        if !steps.iter().any(|it| is_named(it, "when")) {
            return Some(self);
        }
        let (uses, mut order) = (self.uses(), Vec::new());
        let is_held_back = |at: usize| uses[at] > 0 && opens_a_stub(steps, at);
        for at in (0..steps.len()).filter(|at| !is_held_back(*at)) {
            let first = order.len();
            let mut waiting = vec![at];
            while let Some(next) = waiting.pop() {
                order.push(next);
                waiting.extend(steps[next].inputs.iter().filter(|it| is_held_back(**it)));
            }
            order[first..].sort_unstable();
        }
        let is_whole = |(at, step): (usize, &Step)| {
            if !is_named(step, "when") {
                return true;
            }
            let call = &steps[step.inputs[0]];
            let is_a_mock =
                |it: usize| steps[it].makes_a_mock() || matches!(steps[it].op, Op::Read { .. });
            let matchers = call
                .arguments()
                .iter()
                .filter(|it| is_a_matcher(&steps[**it]));
            uses[at] == 1
                && uses[step.inputs[0]] == 1
                && call.receiver().is_some_and(is_a_mock)
                && [0, call.arguments().len()].contains(&matchers.count())
        };
        if order.len() != steps.len() || !steps.iter().enumerate().all(is_whole) {
            return None;
        }
        let mut moved_to = vec![0; steps.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(new, old)| moved_to[*old] = new);
        let moved = |old: &usize| Step {
            inputs: steps[*old].inputs.iter().map(|it| moved_to[*it]).collect(),
            ..steps[*old].clone()
        };
        let steps = order.iter().map(moved).collect();
        Some(Self { steps, ..self })
    }
}
