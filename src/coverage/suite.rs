//! Runs the suite on JaCoCo's variant, each class from a fresh loader.

use anyhow::Result;

use super::Probes;
use crate::events::Events;
use crate::lab::{Base, Lab, Outcome, Runner, Variant};
use crate::stop::Stop;

pub struct TestClass<'a> {
    pub name: &'a str,
    /// The only ones to run, if the class has others that are no part of the suite.
    pub methods: Option<Vec<&'a str>>,
}

/// None if `stop` came first.
pub fn probes_of_suite(
    lab: &Lab,
    classes: &[TestClass],
    stop: &Stop,
    events: &Events,
) -> Result<Option<Probes>> {
    let results = lab.run(classes, stop, run)?;
    let mut all = Probes::default();
    for (class, result) in classes.iter().zip(results) {
        let Some((probes, failure)) = result else {
            return Ok(None);
        };
        if let Some((method, outcome)) = failure {
            events.warn(format!(
                "The suite's coverage may be understated: with JaCoCo's probes, {}#{method} {outcome}",
                class.name
            ));
        }
        all.add(&probes);
    }
    Ok(Some(all))
}

/// With the first test that failed, which can happen where a test reflects on the members that
/// JaCoCo adds.
fn run(runner: &mut Runner, class: &TestClass) -> Result<(Probes, Option<(String, Outcome)>)> {
    runner.load(&Variant {
        base: Base::Jacoco,
        replacements: Vec::new(),
    })?;
    let outcomes = match &class.methods {
        None => runner.run_class(class.name)?,
        Some(methods) => {
            let mut outcomes = Vec::new();
            for method in methods {
                let trial = runner.run_method(class.name, method, false)?;
                outcomes.push(((*method).to_owned(), trial.outcome));
            }
            outcomes
        }
    };
    let failure = outcomes.into_iter().find(|(_, it)| it.is_failure());
    Ok((Probes::take(runner)?, failure))
}
