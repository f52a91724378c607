//! One sketch sent to a runner, and what the runner saw.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::jvm::Reply;
use crate::lab::Runner;
use crate::mutants::MutantNo;
use crate::sketch::{Access, Expected, Literal, Op, Sketch, Step, Subject, Type};

/// Method entries and loop turns. A sketch that needs more would make a slow test.
pub(super) const MOST_FUEL: u64 = 400_000;
/// An endless loop often gets slower as it goes, so a sketch gets only a multiple of what its seed burnt.
const FUEL_FACTOR: u64 = 8;
const LEAST_FUEL: u64 = 3_000;
/// For what fuel cannot end, such as a deadlock or a long computation in a library.
pub(super) const PATIENCE: Duration = Duration::from_secs(4);
/// A seed may be the first to start a mocking library or an application context.
pub(super) const FIRST_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub(super) struct Request<'a> {
    class: &'a str,
    driver: &'a str,
    mocks: bool,
    steps: Vec<StepForRunner<'a>>,
    subjects: Vec<(Detail<'a>, Type)>,
    /// The steps whose objects a verification could name as arguments.
    nameable: Vec<(usize, &'a Type)>,
    /// The steps to close in the end.
    resources: Vec<usize>,
    watch: &'a [MutantNo],
    fuel: u64,
    pub focus: [u32; 2],
    /// Observers not to call.
    pub skipped: Vec<String>,
    /// Send the observations even if no mutant changes them.
    pub report: bool,
    /// Call the observers in the opposite order.
    pub reversed: bool,
    /// Look at the subjects just before the last step.
    pub without_last: bool,
    /// Also run in another locale and time zone, to find what varies with them.
    pub elsewhere: bool,
    /// The host may be left out, where its framework would cost more than the sketch.
    pub bare: bool,
    /// Sum the observations up in one number.
    pub fingerprint: bool,
}

pub(super) type StepForRunner<'a> = (&'static str, Detail<'a>, &'a [usize]);

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Detail<'a> {
    Literal(&'a Literal),
    Type(&'a Type),
    Key(String),
    Step(usize),
    Lambda(&'a Type, u8),
}

impl<'a> Request<'a> {
    pub fn new(sketch: &'a Sketch, watch: &'a [MutantNo]) -> Self {
        let subjects = sketch.subjects().into_iter().map(|subject| match subject {
            Subject::Step(at) => (Detail::Step(at), sketch.steps[at].ty.clone()),
            Subject::Fixture(fixture) => (Detail::Key(fixture.member.key()), fixture.ty),
        });
        Self {
            class: &sketch.host.runs_in,
            driver: sketch.driver(),
            mocks: sketch.host.uses_mocks,
            steps: sketch.steps.iter().map(step_for_runner).collect(),
            subjects: subjects.collect(),
            nameable: nameable(sketch),
            resources: (0..sketch.steps.len())
                .filter(|at| sketch.steps[*at].closing_throws.is_some())
                .collect(),
            watch,
            fuel: sketch
                .seed_fuel
                .map_or(MOST_FUEL, |it| MOST_FUEL.min(it * FUEL_FACTOR + LEAST_FUEL)),
            focus: [0, 0],
            skipped: Vec::new(),
            report: false,
            reversed: false,
            without_last: false,
            elsewhere: false,
            bare: false,
            fingerprint: false,
        }
    }

    /// Only the steps run, and no observer after them.
    pub fn look_at_nothing(&mut self) {
        self.subjects.clear();
    }

    pub fn send(
        &mut self,
        runner: &mut Runner,
        one_at_a_time: bool,
        is_warm: bool,
    ) -> Result<Probe> {
        let patience = if is_warm { PATIENCE } else { FIRST_PATIENCE };
        let reply = runner.alone_if(one_at_a_time, |runner| {
            runner.request("sketch", self, patience)
        })?;
        let Reply::Answer::<Probe>(probe) = reply else {
            return Ok(Probe::default());
        };
        if probe.spoiled {
            runner.reload()?;
            if self.fuel < MOST_FUEL {
                // The initialiser may only have run out of fuel.
                self.fuel = MOST_FUEL;
                return self.send(runner, one_at_a_time, false);
            }
        }
        Ok(probe)
    }
}

fn nameable(sketch: &Sketch) -> Vec<(usize, &Type)> {
    if !sketch.host.uses_mocks {
        return Vec::new();
    }
    let can_be_held = |(at, step): &(usize, &Step)| {
        let user = sketch.user_of(*at).map(|user| &sketch.steps[user].op);
        let is_value = matches!(
            step.op,
            Op::New { .. }
                | Op::Call { .. }
                | Op::Read { .. }
                | Op::Cast { .. }
                | Op::Array { spread: false }
        );
        is_value
            && step.ty.may_change()
            && user.map_or(*at == sketch.last(), |it| {
                *it != Op::Cast { implicit: true }
            })
    };
    let steps = sketch.steps.iter().enumerate().filter(can_be_held);
    steps.map(|(at, step)| (at, &step.ty)).collect()
}

pub(super) fn step_for_runner(step: &Step) -> StepForRunner<'_> {
    let (kind, detail) = match &step.op {
        Op::Value { literal } => ("value", Detail::Literal(literal)),
        Op::Host => ("host", Detail::Type(&step.ty)),
        Op::New { member, .. } => ("new", Detail::Key(member.key())),
        Op::Call { member, .. } => ("call", Detail::Key(member.key())),
        Op::Read { member, .. } => ("read", Detail::Key(member.key())),
        Op::Write { member, .. } => ("write", Detail::Key(member.key())),
        Op::Array { .. } => ("array", Detail::Type(&step.ty)),
        Op::Cast { .. } => ("cast", Detail::Type(&step.ty)),
        Op::Lambda { arity, .. } => ("lambda", Detail::Lambda(&step.ty, *arity)),
        Op::Verbatim(it) => (
            "verbatim",
            Detail::Key(format!("{}#{}(*)", it.owner, it.method)),
        ),
    };
    (kind, detail, &step.inputs)
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Probe {
    pub ending: Ending,
    /// On the original code, sorted; the host's set-up and the observers count.
    pub reached: Vec<MutantNo>,
    pub infected: Vec<MutantNo>,
    /// For the comparisons in focus, the operands that came closest to equal.
    pub closest: Vec<(MutantNo, i64, i64)>,
    pub fuel: u64,
    /// A class failed to initialise, and is of no more use in this loader.
    spoiled: bool,
    /// If it was asked for. Two runs that observed the same have the same.
    pub(super) fingerprint: Option<i64>,
    pub(super) observations: Vec<Observation>,
    pub(super) differences: Vec<Difference>,
}

/// How a sketch ended on the original code.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Returned,
    /// The last step threw.
    Threw {
        class: Type,
        /// The class that made the exception.
        thrower: String,
        /// The innermost frame outside the JDK, as a stack trace writes it.
        site: String,
        /// The JVM raised it, on a null reference or the like.
        by_jvm: bool,
    },
    /// An earlier step threw.
    BrokeAt(usize),
    /// The host's own set-up or teardown failed.
    HostFailed(String),
    /// It ran out of fuel, stack or memory.
    Exhausted,
    /// It tripped a guard, or would change a file of the project that the suite leaves alone.
    Refused,
    /// It ended or hung its runner.
    #[default]
    Fatal,
}

impl Ending {
    pub fn is_observed(&self) -> bool {
        matches!(self, Self::Returned | Self::Threw { .. })
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Observation {
    /// A position among the sketch's subjects.
    pub subject: usize,
    /// The observation whose object this one looks into.
    pub parent: Option<usize>,
    pub access: Option<Access>,
    #[serde(rename = "type")]
    pub ty: Type,
    pub expected: Expected,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Doubt {
    /// Another run on the original code gave another value.
    Varies,
    /// It shows the order of an unordered collection.
    Order,
    Path,
    Clock,
    /// It repeats a message that the JDK wrote.
    Foreign,
}

#[derive(Debug, Deserialize)]
pub(super) struct Difference {
    pub mutant: MutantNo,
    /// The sketch throws under it, so a test fails whatever it asserts.
    pub crashes: bool,
    /// Observations by position, with the value under the mutant if there is a plain one.
    pub changed: Vec<(usize, Option<Expected>)>,
}

impl Probe {
    /// The project's own observers that it called.
    pub(super) fn observers(&self) -> BTreeSet<String> {
        let accesses = self.observations.iter().filter_map(|it| it.access.as_ref());
        accesses
            .filter_map(Access::observer)
            .map(str::to_owned)
            .collect()
    }
}
