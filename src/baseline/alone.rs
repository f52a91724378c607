//! Tries one mutant as a person would: that one edit, and whole test classes in a new JVM.
//!
//! Nothing here uses the schemata, fuel or a bypass, so it can settle a doubt about any of them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::attempt::{Attempt, Ending, Fault, Loader};
use super::judge::{Detection, Evidence};
use super::suite::Suite;
use crate::lab::{Base, Lab, Runner, Variant};
use crate::mutants::MutantNo;

/// Stands in for the time of a control: a new JVM has yet to load its test framework.
const START_UP: Duration = Duration::from_secs(2);

static ORIGINAL: Variant = Variant {
    base: Base::Original,
    replacements: Vec::new(),
};

/// `classes` are the tests of one root each. As in the baseline, each gets a loader of its own.
pub fn try_classes(
    suite: &Suite,
    lab: &Lab,
    no: MutantNo,
    classes: &[Vec<usize>],
    runner: &mut Runner,
) -> Result<(Option<Detection>, Evidence)> {
    let variant = Variant {
        base: Base::Original,
        replacements: vec![Arc::new(lab.catalog().alone(no)?)],
    };
    let mut evidence = Evidence {
        batches: 0,
        entered: None,
        is_in_doubt: false,
    };
    let mut detected = None;
    runner.retire();
    for tests in classes {
        evidence.batches += 1;
        let faulty = Attempt {
            loader: Loader::Fresh(&variant),
            fault: Fault::InVariant,
            tests,
            through_framework: true,
            may_keep_set_up: false,
            control_took: START_UP,
        };
        let detection = match faulty.run(suite, runner, lab.test_timeout())?.ending {
            Ending::Passed => continue,
            Ending::Incomplete => None,
            Ending::Refused => {
                evidence.is_in_doubt = true;
                runner.retire();
                continue;
            }
            Ending::Failed {
                test,
                outcome,
                trace,
                ..
            } => Some(Detection::new(test, outcome, trace)),
            Ending::Lost(outcome) => Some(Detection::new(tests[0], outcome, Vec::new())),
        };
        // The control follows the same classes, in case it was one of them that broke this one.
        runner.retire();
        if !passes_without_fault(suite, lab, &classes[..evidence.batches], runner)? {
            evidence.is_in_doubt = true;
        } else if detection.is_some() {
            detected = detection;
            break;
        }
        runner.retire();
    }
    runner.retire();
    Ok((detected, evidence))
}

/// Whether the last of the classes passes.
fn passes_without_fault(
    suite: &Suite,
    lab: &Lab,
    classes: &[Vec<usize>],
    runner: &mut Runner,
) -> Result<bool> {
    let mut passed = false;
    for tests in classes {
        let control = Attempt {
            loader: Loader::Fresh(&ORIGINAL),
            fault: Fault::None,
            tests,
            through_framework: true,
            may_keep_set_up: false,
            control_took: START_UP,
        };
        let ending = control.run(suite, runner, lab.test_timeout())?.ending;
        passed = matches!(ending, Ending::Passed);
    }
    Ok(passed)
}
