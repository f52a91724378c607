//! A class's figures under each selector: as JSON, as a block of `report.txt`, and for the collector.

use serde_json::{Value, json};

use super::Amplification;
use crate::coverage::MethodLines;
use crate::report::{CoverageCounter, Killer, MutantEntry, MutantVerdict, Proposal, Report};
use crate::syntax::MethodText;

/// The ways in which a statement of ours checks something.
const CHECKING: [&str; 5] = ["assert", "Assert", "verify", "then(", ".expect"];

impl Amplification<'_> {
    fn selector(&self) -> &str {
        &self.report.settings.selector
    }

    fn killed_by_the_suite(&self) -> impl Iterator<Item = &MutantEntry> {
        let items = self.baseline.into_iter().flat_map(|it| &it.mutants.items);
        items.filter(|it| it.verdict == MutantVerdict::Killed)
    }

    fn killed_by_the_class(&self) -> usize {
        let killers = self
            .killed_by_the_suite()
            .filter_map(|it| it.killed_by.as_ref());
        killers
            .filter(|it| it.class.split('$').next() == Some(&self.class.name))
            .count()
    }

    fn new_kills(&self) -> usize {
        self.report.mutants.killed_after - self.report.mutants.killed_before
    }

    fn instructions(&self) -> CoverageCounter {
        self.report.coverage.unwrap_or_default().instructions
    }

    pub fn to_json(&self) -> Value {
        let (name, originals) = (&self.class.name, self.class.tests.len());
        let (proposals, counts) = (&self.report.proposals, &self.report.line_counts);
        let cases = |more: &dyn Fn(&Proposal) -> Value| {
            let case = |it: &Proposal| {
                let mut case = json!({
                    "name": it.addition.name,
                    "nbAssertionAdded": self.assertions_added(it),
                    "nbInputAdded": it.edits,
                });
                for (key, value) in more(it).as_object().into_iter().flatten() {
                    case[key] = value.clone();
                }
                case
            };
            Vec::from_iter(proposals.iter().map(case))
        };
        let lines_of = |it: &Proposal| counts.proposals.get(&it.id).map_or(&[][..], |it| it);
        let CoverageCounter {
            total,
            before,
            after,
        } = self.instructions();
        match self.selector() {
            "kills" => json!({
                "nbMutantKilledOriginally": self.killed_by_the_class(),
                "name": name,
                "nbOriginalTestCases": originals,
                "nbNewMutantKilled": self.new_kills(),
                "testCases": cases(&|it| {
                    let killed = self.report.proof(it).map(|it| json!({ "ID": it.pit.mutator, "lineNumber": it.line, "locationMethod": it.method }));
                    json!({ "nbMutantKilled": it.kills.len(), "mutantsKilled": Vec::from_iter(killed) })
                }),
            }),
            "coverage" => json!({
                "name": name,
                "nbOriginalTestCases": originals,
                "initialInstructionCovered": before,
                "initialInstructionTotal": total,
                "percentageinitialInstructionCovered": percent(before, total),
                "amplifiedInstructionCovered": after,
                "amplifiedInstructionTotal": total,
                "percentageamplifiedInstructionCovered": percent(after, total),
                "testCases": cases(&|it| {
                    let covered: u32 = lines_of(it).iter().flat_map(|it| &it.covered).sum();
                    json!({ "instructionCovered": covered, "instructionTotal": total })
                }),
            }),
            "lines" => {
                let mut report = json!({
                    "initialCoverage": coverage(&counts.suite),
                    "amplifiedCoverage": improvement(&counts.together, &counts.suite),
                    "fullCoverageAfterAmplification": coverage(&counts.together),
                });
                if !proposals.is_empty() {
                    report["testCases"] = json!(cases(&|it| json!({
                        "coverageImprovement": improvement(lines_of(it), &counts.suite),
                        "fullCoverage": coverage(lines_of(it)),
                    })));
                }
                report
            }
            "change" => json!({
                "name": name,
                "nbOriginalTestCases": originals,
                "nbTestAmplified": proposals.len(),
                "testCases": Vec::from_iter(proposals.iter().map(|it| json!({
                    "name": it.addition.name,
                    "nbInputAmplification": it.edits,
                    "nbAssertionAmplification": self.assertions_added(it),
                }))),
            }),
            _ => json!({}),
        }
    }

    /// A test that only expects an exception has one.
    fn assertions_added(&self, proposal: &Proposal) -> usize {
        let text = &proposal.addition.text;
        let statements = MethodText::parse(text)
            .map(|it| it.statements())
            .unwrap_or_default();
        let checks = statements
            .into_iter()
            .filter(|it| CHECKING.iter().any(|word| text[it.clone()].contains(word)));
        if self.report.settings.keep_assertions {
            0
        } else {
            checks.count().max(1)
        }
    }

    pub fn to_text(&self) -> String {
        let tests = self.report.proposals.len();
        match self.selector() {
            "kills" => format!(
                "Test class that has been amplified: {}\nThe original test suite kills {} mutants\n\
                 The amplification results with {tests} new tests\nit kills {} more mutants\n",
                self.class.name,
                self.killed_by_the_suite().count(),
                self.new_kills()
            ),
            "coverage" => {
                let CoverageCounter {
                    total,
                    before,
                    after,
                } = self.instructions();
                format!(
                    "Initial instruction coverage: {before} / {total}\n{:.2}%\nAmplification results with {tests} amplified tests.\n\
                     Amplified instruction coverage: {after} / {total}\n{:.2}%\n",
                    percent(before, total),
                    percent(after, total)
                )
            }
            "change" => {
                let failures = self.report.proposals.iter().map(|it| {
                    let failure = it.difference.as_ref().map_or("", |it| &it.failure);
                    format!(
                        "{}({}): {}\n",
                        it.addition.name,
                        it.addition.host,
                        failure.replace('\n', " ")
                    )
                });
                format!(
                    "{tests} amplified test fails on the new versions.\n{}",
                    String::from_iter(failures)
                )
            }
            _ => format!("Amplification results with {tests} new tests.\n"),
        }
    }

    /// Each with its name for one class, and that for the sum over all.
    pub fn totals(&self) -> Vec<(&'static str, &'static str, usize)> {
        let CoverageCounter {
            total,
            before,
            after,
        } = self.instructions();
        match self.selector() {
            "kills" => vec![
                (
                    "originalKilledMutants",
                    "totalOriginalKilledMutants",
                    self.killed_by_the_class(),
                ),
                ("NewMutantKilled", "totalNewMutantKilled", self.new_kills()),
            ],
            "coverage" => vec![
                ("initialCoverage", "totalInitialCoverage", before),
                ("ampCoverage", "totalAmpCoverage", after),
                ("totalCoverage", "totalCovAcrossAllTests", total),
            ],
            _ => Vec::new(),
        }
    }

    /// The mutants that the new tests kill, as a run of only those tests would report them.
    pub(super) fn kills_as_a_run(&self) -> Report {
        let kills = self.report.proposals.iter().flat_map(|proposal| {
            let (class, method) = (&proposal.addition.host, &proposal.addition.name);
            self.report.proof(proposal).map(move |it| MutantEntry {
                verdict: MutantVerdict::Killed,
                tests_run: 1,
                killed_by: Some(Killer {
                    class: class.clone(),
                    method: method.clone(),
                    pit_name: format!("{class}.{method}({class})"),
                    failure: None,
                }),
                ..it.clone()
            })
        });
        let mut run = Report::default();
        run.mutants.items = kills.collect();
        run
    }
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

fn coverage(methods: &[MethodLines]) -> Value {
    let lines = methods.iter().map(|it| (it, json!(it.covered)));
    json!({ "instructionsProjectCoverageMap": by_class(lines) })
}

/// Only the methods that have a line with more.
fn improvement(methods: &[MethodLines], before: &[MethodLines]) -> Value {
    let gains = methods.iter().zip(before).filter_map(|(now, then)| {
        let pairs = now.covered.iter().zip(&then.covered);
        let gains = Vec::from_iter(pairs.map(|(now, then)| i64::from(*now) - i64::from(*then)));
        gains.iter().any(|it| *it > 0).then(|| (now, json!(gains)))
    });
    json!({ "instructionImprovement": by_class(gains) })
}

/// A later overload has its descriptor in its key.
fn by_class<'a>(methods: impl Iterator<Item = (&'a MethodLines, Value)>) -> Value {
    let mut classes = json!({});
    for (it, lines) in methods {
        let known = &mut classes[&it.class]["methodCoverageMap"];
        let descriptor = if known.get(&it.method).is_some() {
            &it.descriptor
        } else {
            ""
        };
        known[format!("{}{descriptor}", it.method)] =
            json!({ "lineCoverage": lines, "methodDescriptor": it.descriptor });
    }
    json!({ "classCoverageMaps": classes })
}
