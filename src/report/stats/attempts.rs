//! What came of asking models for tests, and what it cost.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{distinct, identity, per, total};
use crate::report::{Attempt, Proposal, Report};

#[derive(Serialize)]
pub struct Attempts {
    pub all: AttemptFunnel,
    pub by_model: BTreeMap<String, AttemptFunnel>,
    pub by_prompt: BTreeMap<String, AttemptFunnel>,
}

#[derive(Serialize)]
pub struct AttemptFunnel {
    pub tests: Passage,
    /// Those with at least one test that came so far.
    pub attempts: Passage,
    /// The same for the test classes, over all of their attempts.
    pub classes: Passage,
    /// Why replies gave nothing to judge.
    pub flaws: BTreeMap<String, usize>,
    /// The different proposals, by which `spending` is divided.
    pub kept: usize,
    pub spending: Spending,
}

#[derive(Serialize)]
pub struct Passage {
    pub total: usize,
    pub built: usize,
    pub passed: usize,
    pub kept: usize,
}

#[derive(Serialize)]
pub struct Spending {
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub tokens_estimated: bool,
    /// Of the attempts that had a price. Null if none had.
    pub money: Option<f64>,
    pub attempts_without_price: usize,
    /// Spent waiting for models, summed over calls that may have overlapped.
    pub seconds: f64,
    pub tokens_per_kept: Option<f64>,
    pub money_per_kept: Option<f64>,
    pub seconds_per_kept: Option<f64>,
}

/// An attempt with its proposals.
type Made<'a> = (&'a Attempt, Vec<&'a Proposal>);

impl Attempts {
    pub(super) fn of(reports: &[&Report]) -> Option<Self> {
        let mut made: Vec<Made> = Vec::new();
        for report in reports {
            let attempts = report.model_use.iter().flat_map(|it| &it.attempts);
            for (place, attempt) in attempts.enumerate().filter(|(_, it)| it.role == "test") {
                let proposals = report.proposals.iter();
                let own = proposals.filter(|it| it.attempt == Some(place));
                made.push((attempt, own.collect()));
            }
        }
        let by = |key: fn(&Attempt) -> &String| {
            let mut groups: BTreeMap<&String, Vec<&Made>> = BTreeMap::new();
            for one in &made {
                groups.entry(key(one.0)).or_default().push(one);
            }
            let funnels = groups.into_iter();
            funnels
                .map(|(name, group)| (name.clone(), AttemptFunnel::of(&group)))
                .collect()
        };
        (!made.is_empty()).then(|| Self {
            all: AttemptFunnel::of(&Vec::from_iter(&made)),
            by_model: by(|it| &it.model),
            by_prompt: by(|it| &it.prompt),
        })
    }
}

impl AttemptFunnel {
    fn of(made: &[&Made]) -> Self {
        let attempts = Vec::from_iter(made.iter().map(|it| it.0));
        let all = || attempts.iter().copied();
        let kept = distinct(made.iter().flat_map(|it| &it.1).map(|it| identity(it)));
        let mut flaws = BTreeMap::new();
        for flaw in all().filter_map(|it| it.flaw.clone()) {
            *flaws.entry(flaw).or_default() += 1;
        }
        Self {
            tests: Passage::of(total(all().map(|it| it.tests)), |stage| {
                total(all().map(stage))
            }),
            attempts: Passage::of(attempts.len(), |stage| {
                all().filter(|it| stage(it) > 0).count()
            }),
            classes: Passage::of(distinct(all().map(test_class)), |stage| {
                distinct(all().filter(|it| stage(it) > 0).map(test_class))
            }),
            flaws,
            kept,
            spending: Spending::of(&attempts, kept),
        }
    }
}

fn test_class(attempt: &Attempt) -> &str {
    match attempt.file.as_str() {
        "" => &attempt.class,
        file => file,
    }
}

impl Passage {
    fn of(total: usize, count: impl Fn(fn(&Attempt) -> usize) -> usize) -> Self {
        Self {
            total,
            built: count(|it| it.built),
            passed: count(|it| it.passed),
            kept: count(|it| it.kept),
        }
    }
}

impl Spending {
    pub(super) fn of(attempts: &[&Attempt], kept: usize) -> Self {
        let all = || attempts.iter().copied();
        let tokens = |of: fn(&Attempt) -> u64| all().map(of).fold(0, u64::saturating_add);
        let input_tokens = tokens(|it| it.input_tokens);
        let output_tokens = tokens(|it| it.output_tokens);
        let money = all().filter_map(|it| it.cost).reduce(|a, b| a + b);
        let seconds = all().map(|it| it.seconds).sum();
        Self {
            calls: total(all().map(|it| it.calls)),
            input_tokens,
            output_tokens,
            tokens_estimated: all().any(|it| it.tokens_estimated),
            money,
            attempts_without_price: all().filter(|it| it.cost.is_none()).count(),
            seconds,
            tokens_per_kept: per(input_tokens as f64 + output_tokens as f64, kept),
            money_per_kept: money.and_then(|it| per(it, kept)),
            seconds_per_kept: per(seconds, kept),
        }
    }
}
