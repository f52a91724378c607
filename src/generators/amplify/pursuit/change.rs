//! The selector `change`: each sketch that comes near the change is also run on the other version.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::{Interest, Pursuer, Pursuit};
use crate::baseline::Test;
use crate::lab::{Lab, SpareRunners, Variant};
use crate::mutants::{ClassBytes, Constant, MutantNo};
use crate::oracle::{
    Contrast, Counterpart, Ending, Meeting, Oracle, OracleSettings, Probe, Symptom,
};
use crate::polish::{Finding, smallest};
use crate::sketch::{Literal, Sketch};
use crate::stop::Stop;

/// Once a difference is there, most sketches show it. So few of a kind are worth minimising.
const ATTEMPTS_PER_KIND: usize = 3;
const MOST_ATTEMPTS: usize = 30;
/// Of those, for differences that come to no place of the change.
const MOST_STRAY_ATTEMPTS: usize = 6;
/// A change that mends a hang leaves the other version with any number of inputs that hang it.
const MOST_HANGS: usize = 6;
const DIGITS_OF_A_HUGE_NUMBER: usize = 6;

/// One stretch of changed code, or of a changed resource.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub name: String,
    /// The mutants by which a run on this version shows that it came there.
    pub here: BTreeSet<MutantNo>,
    /// The same in the other version's catalog.
    pub there: BTreeSet<MutantNo>,
    /// For a resource, the words of its changed lines.
    pub words: BTreeSet<String>,
}

pub struct ChangePursuit<'a> {
    pub other: &'a Lab,
    /// Classes that stand in for the other version's own.
    pub replacements: Vec<Arc<ClassBytes>>,
    pub spares: SpareRunners,
    pub places: &'a [Place],
    /// The mutants of the changed methods. None where a change can act without leaving such a trace.
    pub changed_code: Option<&'a BTreeSet<MutantNo>>,
    pub suggestions: &'a [Constant],
    /// The tests that only pass on the other version.
    pub broken_tests: &'a [Test],
    /// By class and method, the tests that only pass on this one.
    pub telling_tests: BTreeSet<(&'a str, &'a str)>,
}

impl Pursuit for ChangePursuit<'_> {
    fn pursuer<'a>(
        &'a self,
        hosts: &Variant,
        oracle: &'a OracleSettings,
        stop: &Stop,
    ) -> Result<Box<dyn Pursuer + 'a>> {
        let mut runner = self.spares.lend(self.other, stop);
        let mut variant = hosts.clone();
        variant
            .replacements
            .extend(self.replacements.iter().cloned());
        runner.as_mut().load(&variant)?;
        Ok(Box::new(ChangePursuer {
            pursuit: self,
            counterpart: Counterpart::new(runner, oracle),
            reached_there: BTreeSet::new(),
            hazards: BTreeSet::new(),
            hangs: 0,
            hangs_on_huge_numbers: false,
            attempts: BTreeMap::new(),
            found: BTreeSet::new(),
        }))
    }

    fn suggestions(&self) -> &[Constant] {
        self.suggestions
    }

    fn more_tests(&self) -> &[Test] {
        self.broken_tests
    }
}

/// What makes one difference another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    symptom: Symptom,
    places: BTreeSet<String>,
    mentions: usize,
    /// Only for a difference with no place.
    source: Option<String>,
}

struct ChangePursuer<'a> {
    pursuit: &'a ChangePursuit<'a>,
    counterpart: Counterpart<'a>,
    reached_there: BTreeSet<MutantNo>,
    /// The changed inputs of sketches that hung or ended the other version's JVM.
    hazards: BTreeSet<Literal>,
    hangs: usize,
    hangs_on_huge_numbers: bool,
    attempts: BTreeMap<Kind, usize>,
    found: BTreeSet<Kind>,
}

impl Pursuer for ChangePursuer<'_> {
    fn consider(
        &mut self,
        oracle: &mut Oracle,
        sketch: &Sketch,
        probe: &Probe,
    ) -> Result<Interest> {
        // An exception may have ended a changed method before its first mutant.
        let may_differ = probe.ending != Ending::Returned
            || (self.pursuit.changed_code)
                .is_none_or(|changed| probe.reached.iter().any(|no| changed.contains(no)));
        if !may_differ || self.may_hang(sketch) {
            return Ok(Interest::None);
        }
        let mut meeting = self.counterpart.glance(oracle, sketch)?;
        let mut sketch = sketch.clone();
        match meeting.there.ending {
            Ending::Fatal if meeting.here.ending.is_observed() => {
                self.hazards.extend(changed_inputs(&sketch).cloned());
                self.hangs += 1;
                self.hangs_on_huge_numbers |= holds_a_huge_number(&sketch);
            }
            Ending::BrokeAt(at) if sketch.steps[at].is_call() => {
                sketch = sketch.ending_at(at);
                meeting = self.counterpart.glance(oracle, &sketch)?;
            }
            _ => {}
        }

        let is_novel = self.comes_further_there(&meeting.there);
        let finding = match self.pursuit.place(&sketch, meeting) {
            Some(glimpse) if self.deserves_an_attempt(&glimpse) => {
                self.work_out(oracle, &sketch)?
            }
            _ => None,
        };
        Ok(match finding {
            Some(finding) => Interest::Found(Box::new(finding)),
            None if is_novel => Interest::Novel,
            None => Interest::None,
        })
    }
}

impl ChangePursuer<'_> {
    fn may_hang(&self, sketch: &Sketch) -> bool {
        sketch.edits > 0
            && (self.hangs >= MOST_HANGS
                || (self.hangs_on_huge_numbers && holds_a_huge_number(sketch))
                || changed_inputs(sketch).any(|it| self.hazards.contains(it)))
    }

    /// The search steers by this version alone, and knows nothing of code that has been removed.
    fn comes_further_there(&mut self, probe: &Probe) -> bool {
        let places = self.pursuit.places;
        let changed =
            (probe.infected.iter()).filter(|no| places.iter().any(|it| it.there.contains(no)));
        let before = self.reached_there.len();
        self.reached_there.extend(changed);
        self.reached_there.len() > before
    }

    fn deserves_an_attempt(&mut self, glimpse: &Finding) -> bool {
        let Some(kind) = kind_of(glimpse) else {
            return false;
        };
        let spent = |is_counted: &dyn Fn(&Kind) -> bool| -> usize {
            self.attempts
                .iter()
                .filter(|(it, _)| is_counted(it))
                .map(|(_, count)| count)
                .sum()
        };
        let deserves = (!self.found.contains(&kind) || self.pursuit.is_in_suite(&glimpse.sketch))
            && spent(&|it| *it == kind) < ATTEMPTS_PER_KIND
            && spent(&|_| true) < MOST_ATTEMPTS
            && (kind.source.is_none() || spent(&|it| it.source.is_some()) < MOST_STRAY_ATTEMPTS);
        if deserves {
            *self.attempts.entry(kind).or_default() += 1;
        }
        deserves
    }

    /// Confirms a difference and minimises its sketch. None if it then proves to be a known one.
    fn work_out(&mut self, oracle: &mut Oracle, sketch: &Sketch) -> Result<Option<Finding>> {
        oracle.drop_disturbing_observers(sketch)?;
        self.counterpart.start_afresh(oracle)?;
        let (pursuit, counterpart) = (self.pursuit, &mut self.counterpart);
        let mut prove = |sketch: &Sketch| -> Result<Option<Finding>> {
            Ok(pursuit.place(sketch, counterpart.prove(oracle, sketch)?))
        };
        let Some(first) = prove(sketch)? else {
            return Ok(None);
        };
        let side =
            |it: &Finding| (it.proof.contrast.as_ref()).map(|it| (it.symptom, it.passes_here));
        let wanted = side(&first);
        let mut finding = smallest(first, &mut |smaller| {
            Ok(prove(smaller)?
                .filter(|it| side(it) == wanted)
                .map(|it| it.proof))
        })?;

        let is_new = kind_of(&finding).is_some_and(|kind| self.found.insert(kind));
        let is_in_suite = pursuit.is_in_suite(sketch);
        if let Some(contrast) = &mut finding.proof.contrast {
            contrast.is_in_suite = is_in_suite;
        }
        Ok((is_new || is_in_suite).then_some(finding))
    }
}

impl ChangePursuit<'_> {
    /// The meeting's difference, if it has one, with the places that it may come from.
    fn place(&self, sketch: &Sketch, meeting: Meeting) -> Option<Finding> {
        let mut proof = meeting.proof?;
        let contrast = proof.contrast.as_mut()?;
        let words = words_in(sketch, contrast);
        let reaches = |probe: &Probe, sites: &BTreeSet<MutantNo>| {
            probe.reached.iter().any(|no| sites.contains(no))
        };
        let in_code = self.places.iter().filter(|it| it.words.is_empty());
        let reached = in_code
            .filter(|it| reaches(&meeting.here, &it.here) || reaches(&meeting.there, &it.there));
        let mentions = |place: &&Place| place.words.intersection(&words).count();
        let named = self
            .places
            .iter()
            .rev()
            .filter(|it| mentions(it) > 0)
            .max_by_key(mentions);
        contrast.mentions = named.as_ref().map_or(0, mentions);
        contrast.places = reached.chain(named).map(|it| it.name.clone()).collect();
        let sketch = sketch.clone();
        Some(Finding { sketch, proof })
    }

    fn is_in_suite(&self, sketch: &Sketch) -> bool {
        let test = (sketch.host.runs_in.as_str(), &*sketch.parent);
        self.telling_tests.contains(&test) && sketch.edits == 0
    }
}

fn kind_of(finding: &Finding) -> Option<Kind> {
    let contrast = finding.proof.contrast.as_ref()?;
    Some(Kind {
        symptom: contrast.symptom,
        places: contrast.places.clone(),
        mentions: contrast.mentions,
        source: contrast.places.is_empty().then(|| contrast.source.clone()),
    })
}

fn changed_inputs(sketch: &Sketch) -> impl Iterator<Item = &Literal> {
    let changed = sketch.steps.iter().filter(|step| step.amplified);
    changed.filter_map(|step| step.literal())
}

fn holds_a_huge_number(sketch: &Sketch) -> bool {
    inputs_as_text(sketch).any(|text| {
        text.split(|c: char| !c.is_ascii_digit())
            .any(|digits| digits.len() >= DIGITS_OF_A_HUGE_NUMBER)
    })
}

fn inputs_as_text(sketch: &Sketch) -> impl Iterator<Item = String> {
    sketch
        .steps
        .iter()
        .filter_map(|step| match step.literal()? {
            Literal::String(text) => Some(text.clone()),
            other => other.integer().map(|it| it.to_string()),
        })
}

/// The words of the sketch's inputs and of both values.
fn words_in(sketch: &Sketch, contrast: &Contrast) -> BTreeSet<String> {
    let texts = inputs_as_text(sketch).chain([contrast.here.clone(), contrast.there.clone()]);
    texts
        .flat_map(|text| Vec::from_iter(words_of(&text).map(str::to_owned)))
        .collect()
}

/// Dots, hyphens and underscores bind, so that a key such as `rate.north-east` is one word.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    words
        .map(|word| word.trim_end_matches(['.', '-']))
        .filter(|word| word.contains(char::is_alphanumeric))
}
