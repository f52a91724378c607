//! Recognises sketches that use Mockito as no test would.

use super::{Sketch, Step};

impl Sketch {
    /// Whether a matcher has strayed from its stub, or an added call goes straight to a mock.
    pub fn misuses_a_mock(&self) -> bool {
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
