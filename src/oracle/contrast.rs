//! Tells two versions of the code apart by what one sketch shows of each.

mod sighting;

use std::collections::BTreeSet;
use std::mem;

use anyhow::Result;

use self::sighting::{Sighting, shown, subject_label};
use super::evidence::ends_as_declared;
use super::{Ending, Oracle, OracleSettings, Probe, Proof};
use crate::lab::Runner;
use crate::sketch::{Check, Sketch, Subject};

/// What comes of using a class or a member that a version does not have.
const LINKAGE_FAILURES: [&str; 13] = [
    "AbstractMethodError",
    "ClassNotFoundException",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
    "InstantiationError",
    "LinkageError",
    "NoClassDefFoundError",
    "NoSuchFieldError",
    "NoSuchFieldException",
    "NoSuchMethodError",
    "NoSuchMethodException",
    "UnsupportedClassVersionError",
    "VerifyError",
];

/// Takes an exception's name, or a message that may quote one.
pub fn is_linkage_failure(text: &str) -> bool {
    let mut after_package = text.split("java.lang.").skip(1);
    after_package.any(|rest| LINKAGE_FAILURES.iter().any(|name| rest.starts_with(name)))
}

/// One thing that a test looks at, as each version gives it.
#[derive(Clone, Debug)]
pub struct Contrast {
    /// Such as `total(…).getAmount()`.
    pub observed: String,
    pub here: String,
    pub there: String,
    /// Whether the test expects this version's value, and not the other's.
    pub passes_here: bool,
    pub symptom: Symptom,
    /// The name of the project's method that gives the value.
    pub source: String,
    /// The places of the change that the test runs or names. The pursuer fills them in.
    pub places: BTreeSet<String>,
    /// How many words of a changed resource's lines the test's inputs and values hold.
    pub mentions: usize,
    /// A test of the suite asserts it already.
    pub is_in_suite: bool,
    /// How the final text fails on the version that it does not expect. The gate fills it in.
    pub failure: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    OtherValue,
    /// Only one version throws.
    Throws,
    OtherException,
    /// This version throws what it does not declare.
    CrashesHere,
}

/// The other version, on a runner that has its schemata and the hosts' copies loaded.
pub struct Counterpart<'a> {
    runner: Box<dyn AsMut<Runner> + 'a>,
    settings: &'a OracleSettings,
    warm_hosts: BTreeSet<(String, bool)>,
    /// The first sketch that ran to its end on it.
    warm_up: Option<Sketch>,
}

/// One sketch's run on both versions.
pub struct Meeting {
    pub here: Probe,
    pub there: Probe,
    /// Its contrast says how they differ, if they do in a way that can be trusted.
    pub proof: Option<Proof>,
}

impl<'a> Counterpart<'a> {
    pub fn new(runner: impl AsMut<Runner> + 'a, settings: &'a OracleSettings) -> Self {
        Self {
            runner: Box::new(runner),
            settings,
            warm_hosts: BTreeSet::new(),
            warm_up: None,
        }
    }

    /// The quick look of a search. Its proof may lack checks.
    pub fn glance(&mut self, oracle: &mut Oracle, sketch: &Sketch) -> Result<Meeting> {
        let bare = !sketch.uses_its_host();
        // Most sketches show nothing, and a fingerprint says so at a fraction of a report's cost.
        let summary = |oracle: &mut Oracle| {
            oracle.look(sketch, |it| {
                (it.bare, it.report, it.fingerprint) = (bare, false, true)
            })
        };
        let warm = self.warm_hosts.clone();
        let (here, there) = (summary(oracle)?, self.with_oracle(oracle, summary)?);
        if there.ending.is_observed() {
            self.warm_up.get_or_insert_with(|| sketch.clone());
        } else if there.ending == Ending::Fatal
            && let Some(harmless) = self.warm_up.clone()
        {
            // A cold JVM is waited for much longer, and inputs that hang tend to come in a row.
            self.with_oracle(oracle, |it| it.look(&harmless, |_| {}))?;
            self.warm_hosts = warm;
        }
        let is_same = ending(&here) == ending(&there) && here.fingerprint == there.fingerprint;
        if is_same || !there.ending.is_observed() {
            return Ok(Meeting {
                here,
                there,
                proof: None,
            });
        }
        self.meet(oracle, sketch, |it| it.look(sketch, |it| it.bare = bare))
    }

    /// Runs the sketch inside its host, and chooses the checks that fail on one version.
    pub fn prove(&mut self, oracle: &mut Oracle, sketch: &Sketch) -> Result<Meeting> {
        let look = |it: &mut Oracle| it.look(sketch, |it| it.elsewhere = true);
        let mut meeting = self.meet(oracle, sketch, look)?;
        if let Some(proof) = meeting.proof.as_mut().filter(|it| it.checks.is_empty())
            && let Some(contrast) = &mut proof.contrast
        {
            // The other version throws, so any check will do, and so will none.
            let (described, value) = match contrast.passes_here {
                true => (oracle.describe(sketch)?, &mut contrast.here),
                false => {
                    let described = self.with_oracle(oracle, |it| it.describe(sketch))?;
                    (described, &mut contrast.there)
                }
            };
            if let Some(described) = described {
                let last = Subject::Step(sketch.last());
                if let Some(check) = described.checks.iter().find(|it| it.subject == last) {
                    *value = sighting::result_of(check);
                }
                (proof.checks, proof.cost) = (described.checks, described.cost);
            }
        }
        Ok(meeting)
    }

    /// Gives both versions a fresh loader. They have run different sketches, and what those left
    /// in static fields is no difference between them.
    pub fn start_afresh(&mut self, oracle: &mut Oracle) -> Result<()> {
        oracle.warm_hosts.clear();
        self.warm_hosts.clear();
        oracle.runner.reload()?;
        (*self.runner).as_mut().reload()
    }

    fn meet(
        &mut self,
        oracle: &mut Oracle,
        sketch: &Sketch,
        look: impl Fn(&mut Oracle) -> Result<Probe>,
    ) -> Result<Meeting> {
        let here = look(oracle)?;
        let there = match here.ending.is_observed() {
            true => self.with_oracle(oracle, look)?,
            false => Probe::default(),
        };
        let proof = tell_apart(sketch, &here, &there, self.settings);
        Ok(Meeting { here, there, proof })
    }

    fn with_oracle<R>(&mut self, ours: &Oracle, work: impl FnOnce(&mut Oracle) -> R) -> R {
        let mut oracle = Oracle::new((*self.runner).as_mut(), self.settings, 0..0);
        oracle.disturbing.clone_from(&ours.disturbing);
        mem::swap(&mut oracle.warm_hosts, &mut self.warm_hosts);
        let result = work(&mut oracle);
        self.warm_hosts = oracle.warm_hosts;
        result
    }
}

fn tell_apart(
    sketch: &Sketch,
    here: &Probe,
    there: &Probe,
    settings: &OracleSettings,
) -> Option<Proof> {
    if sketch.misuses_a_mock() {
        return None;
    }
    let (our_end, their_end) = (ending(here)?, ending(there)?);
    let is_declared = |probe: &Probe| ends_as_declared(sketch, &probe.ending, settings);
    let (ours, theirs) = (
        Sighting::of(sketch, here, settings),
        Sighting::of(sketch, there, settings),
    );
    let proof = |checks: Vec<Check>, cost, contrast| Proof {
        checks,
        kills: Vec::new(),
        cost,
        contrast: Some(contrast),
    };
    let of_endings = |symptom, passes_here| Contrast {
        observed: subject_label(sketch, &Subject::Step(sketch.last())),
        here: our_end.clone(),
        there: their_end.clone(),
        passes_here,
        symptom,
        source: sighting::source(sketch, &Subject::Step(sketch.last()), &[]),
        places: BTreeSet::new(),
        mentions: 0,
        is_in_suite: false,
        failure: String::new(),
    };
    let both_throw = here.ending != Ending::Returned && there.ending != Ending::Returned;

    if our_end != their_end {
        let (symptom, passes_here) = match (is_declared(here), is_declared(there)) {
            (false, false) => return None,
            (false, true) => (Symptom::CrashesHere, false),
            (true, _) if both_throw => (Symptom::OtherException, true),
            (true, _) => (Symptom::Throws, true),
        };
        let (passing, failing) = match passes_here {
            true => (&ours, &theirs),
            false => (&theirs, &ours),
        };
        let mut checks = Vec::from_iter(passing.thrown());
        if both_throw {
            // An expected class also takes its subclasses, and then only the details differ.
            let detail = passing.against(failing, settings.delta);
            checks.extend(detail.map(|it| it.check));
        }
        return Some(proof(checks, 2, of_endings(symptom, passes_here)));
    }
    if !is_declared(here) {
        return None;
    }

    let (mismatch, passes_here) = match ours.against(&theirs, settings.delta) {
        Some(mismatch) => (mismatch, true),
        None => (theirs.against(&ours, settings.delta)?, false),
    };
    let mut values = [shown(&mismatch.check.expected), mismatch.other];
    if !passes_here {
        values.reverse();
    }
    let [here, there] = values;
    let symptom = match both_throw && mismatch.check.subject == Subject::Step(sketch.last()) {
        true => Symptom::OtherException,
        false => Symptom::OtherValue,
    };
    let contrast = Contrast {
        observed: sighting::label(sketch, &mismatch.check),
        source: sighting::source(sketch, &mismatch.check.subject, &mismatch.check.path),
        here,
        there,
        ..of_endings(symptom, passes_here)
    };
    let checks = ours.thrown().into_iter().chain([mismatch.check]).collect();
    Some(proof(checks, mismatch.cost, contrast))
}

/// None for an ending that says nothing about behaviour, such as a missing member, a hang, or
/// Mockito's complaint about a stub.
fn ending(probe: &Probe) -> Option<String> {
    match &probe.ending {
        Ending::Returned => Some("returns".to_owned()),
        Ending::Threw { class, .. } if class.text().starts_with("org.mockito.") => None,
        Ending::Threw { class, .. } if !is_linkage_failure(class.text()) => {
            Some(format!("throws {}", class.text()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_member_is_recognised_also_where_an_assertion_quotes_it() {
        assert!(is_linkage_failure("java.lang.NoSuchMethodError"));
        assert!(is_linkage_failure(
            "expected: <java.lang.IllegalStateException> but was: <java.lang.NoClassDefFoundError>"
        ));
        assert!(!is_linkage_failure("java.util.NoSuchElementException"));
        assert!(!is_linkage_failure("shop.LinkageError"));
    }
}
