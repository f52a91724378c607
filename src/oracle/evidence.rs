//! Which of a probe's observations a test may assert, and which mutants each would catch.

use std::collections::BTreeMap;

use super::OracleSettings;
pub(super) use super::crash::ends_as_declared;
use super::probe::{Doubt, Observation, Probe};
use crate::mutants::MutantNo;
use crate::sketch::{Access, Check, Expected, Literal, Sketch};

/// A longer expected text is more than a reviewer can check.
const LONGEST_TEXT: usize = 240;

pub struct Evidence {
    /// By observation; None where it must not be asserted.
    pub checks: Vec<Option<Check>>,
    pub effects: BTreeMap<MutantNo, Effect>,
    pub max_assertions: Option<usize>,
}

/// What a mutant does to a sketch.
pub enum Effect {
    Crashes,
    /// The checks that it fails, at least one.
    Fails(Vec<usize>),
}

impl Evidence {
    /// None if the sketch makes no test: it did not end well, or it crashed the code.
    pub fn of(sketch: &Sketch, probe: &Probe, settings: &OracleSettings) -> Option<Self> {
        if probe.observations.is_empty() && probe.differences.is_empty()
            || !ends_as_declared(sketch, &probe.ending, settings)
        {
            return None;
        }
        let mut checks: Vec<Option<Check>> = Vec::new();
        let mut trusted = Vec::new();
        for (check, observation) in checks_of(sketch, probe)
            .into_iter()
            .zip(&probe.observations)
        {
            let stands_on_trust = observation.parent.is_none_or(|parent| trusted[parent]);
            trusted.push(stands_on_trust && is_trusted(sketch, observation, settings));
            // That an object is there says too little to be a test.
            checks.push(
                (trusted[checks.len()] && check.expected != Expected::Present).then_some(check),
            );
        }
        let effects = probe.differences.iter().filter_map(|difference| {
            let fails = |(at, seen): &&(usize, Option<Expected>)| {
                checks[*at]
                    .as_ref()
                    .is_some_and(|check| !is_close(&check.expected, seen.as_ref(), settings.delta))
            };
            let failed: Vec<usize> = difference
                .changed
                .iter()
                .filter(fails)
                .map(|(at, _)| *at)
                .collect();
            match difference.crashes {
                true => Some((difference.mutant, Effect::Crashes)),
                false => (!failed.is_empty()).then_some((difference.mutant, Effect::Fails(failed))),
            }
        });
        let effects = effects.collect();
        Some(Self {
            checks,
            effects,
            max_assertions: settings.max_assertions,
        })
    }

    pub fn caught(&self) -> Vec<MutantNo> {
        self.effects.keys().copied().collect()
    }

    pub fn caught_by(&self, checks: &[Check]) -> Vec<MutantNo> {
        let is_kept = |at: &usize| {
            self.checks[*at]
                .as_ref()
                .is_some_and(|it| checks.contains(it))
        };
        let caught = self.effects.iter().filter(|(_, effect)| match effect {
            Effect::Crashes => true,
            Effect::Fails(failed) => failed.iter().any(is_kept),
        });
        caught.map(|(mutant, _)| *mutant).collect()
    }
}

/// Every observation of a probe as a check, whether or not it can be trusted.
pub fn checks_of(sketch: &Sketch, probe: &Probe) -> Vec<Check> {
    let subjects = sketch.subjects();
    let mut checks: Vec<Check> = Vec::new();
    for observation in &probe.observations {
        let mut path = observation
            .parent
            .map_or_else(Vec::new, |parent| checks[parent].path.clone());
        path.extend(observation.access.clone());
        checks.push(Check {
            subject: subjects[observation.subject].clone(),
            path,
            ty: observation.ty.clone(),
            expected: observation.expected.clone(),
        });
    }
    checks
}

/// Whether two probes of one sketch saw the same wherever both looked at a steady value.
pub fn agree(sketch: &Sketch, one: &Probe, other: &Probe) -> bool {
    let steady = |probe: &Probe| -> BTreeMap<String, Expected> {
        let all = checks_of(sketch, probe)
            .into_iter()
            .zip(&probe.observations);
        all.filter(|(_, observation)| !observation.doubts.contains(&Doubt::Varies))
            .map(|(check, observation)| {
                let kind = std::mem::discriminant(&check.expected);
                let is_whole = observation.access.is_none().then_some(kind);
                (
                    format!("{} {:?} {is_whole:?}", observation.subject, check.path),
                    check.expected,
                )
            })
            .collect()
    };
    let other = steady(other);
    steady(one)
        .iter()
        .all(|(key, value)| other.get(key).is_none_or(|it| it == value))
}

fn is_trusted(sketch: &Sketch, observation: &Observation, settings: &OracleSettings) -> bool {
    let length: usize = observation.expected.texts().iter().map(|it| it.len()).sum();
    length <= LONGEST_TEXT && is_steady(sketch, observation, settings)
}

/// Whether a value belongs to the code, and not to this run or machine.
pub(super) fn is_steady(
    sketch: &Sketch,
    observation: &Observation,
    settings: &OracleSettings,
) -> bool {
    let is_excused = |doubt: &Doubt| *doubt == Doubt::Path && settings.assert_paths;
    let mut texts = observation.expected.texts();
    texts.extend(observation.access.iter().flat_map(Access::texts));
    let called = match &observation.access {
        Some(access) => access.name(),
        None if observation.subject == 0 => sketch.last_step().member().map_or("", |it| &it.name),
        None => "",
    };
    observation.doubts.iter().all(is_excused)
        && !called.to_lowercase().contains("hashcode")
        && !texts.iter().any(|text| holds_identity_hash(text))
}

/// As in `Object.toString`, or in the name that the JVM gives a lambda or a proxy.
fn holds_identity_hash(text: &str) -> bool {
    let after_at = text.match_indices('@').any(|(at, _)| {
        let rest = &text[at + 1..];
        let word = rest
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        let is_domain = rest[word.len()..]
            .strip_prefix('.')
            .is_some_and(|it| it.starts_with(char::is_alphabetic));
        (5..=8).contains(&word.len()) && word.chars().all(|c| c.is_ascii_hexdigit()) && !is_domain
    });
    after_at
        || text.contains("$$Lambda")
        || text.contains("$Proxy")
        || text.contains("$MockitoMock")
}

/// Whether an assertion with this delta would take `seen` for `expected`.
pub(super) fn is_close(expected: &Expected, seen: Option<&Expected>, delta: f64) -> bool {
    match (expected, seen) {
        (Expected::Elements(ours), Some(Expected::Elements(theirs))) => {
            let pairs = ours.iter().zip(theirs);
            ours.len() == theirs.len()
                && pairs
                    .into_iter()
                    .all(|(a, b)| a == b || is_close(a, Some(b), delta))
        }
        _ => {
            let decimal = |it: &Expected| it.literal().and_then(Literal::decimal);
            let pair = decimal(expected).zip(seen.and_then(decimal));
            pair.is_some_and(|(a, b)| (a - b).abs() <= delta)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identity_hashes_are_told_from_addresses() {
        assert!(holds_identity_hash("[Cart@1b6d3586, x]"));
        assert!(holds_identity_hash("[I@4e25154f"));
        assert!(!holds_identity_hash("ann@decade.org"));
        assert!(!holds_identity_hash("3 @ 12"));
    }

    #[test]
    fn a_difference_within_the_delta_proves_nothing() {
        let double = |text: &str| Expected::Literal(Literal::Double(text.to_owned()));
        assert!(is_close(&double("0.0"), Some(&double("-0.0")), 1e-9));
        assert!(is_close(&double("1.0"), Some(&double("1.05")), 0.1));
        assert!(!is_close(&double("1.0"), Some(&double("1.05")), 1e-9));
        assert!(!is_close(&double("1.0"), Some(&double("NaN")), 0.1));
        assert!(!is_close(&double("1.0"), None, 0.1));
    }
}
