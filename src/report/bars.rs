//! `--min-score` and `--max-survivors`, held against a run.

use super::{Bar, BarOutcome, Report};

impl Report {
    /// The report must have been tallied, and hold its settings.
    /// A shard leaves them to the merge.
    pub fn judge_bars(&mut self) {
        if self.shard.is_some() {
            return;
        }
        let mutants = &self.mutants;
        let missed = mutants.survived + mutants.uncovered;
        let judged = mutants.killed_before + missed;
        // The recorded score is cut to two decimals, and a bar may have more.
        let score = match judged {
            0 => 100.0,
            _ => (mutants.killed_before * 100) as f64 / judged as f64,
        };
        let outcome = |is_met| match (self.why_bars_cannot_be_judged(), is_met) {
            (Some(_), _) => BarOutcome::Undecided,
            (None, true) => BarOutcome::Met,
            (None, false) => BarOutcome::Missed,
        };
        let bar = |name: &str, limit, is_met| Bar {
            name: name.to_owned(),
            limit,
            outcome: outcome(is_met),
        };
        let (least, most) = (self.settings.min_score, self.settings.max_survivors);
        let bars = [
            least.map(|least| bar("min-score", least, score >= least)),
            most.map(|most| bar("max-survivors", most as f64, missed <= most)),
            self.bar_on_change(),
            self.bar_on_check(),
        ];
        self.bars = bars.into_iter().flatten().collect();
    }

    pub fn why_bars_cannot_be_judged(&self) -> Option<&'static str> {
        let mutants = &self.mutants;
        if self.runs_no_mutant() {
            Some("this selector runs no mutant")
        } else if !self.complete || mutants.not_run > 0 {
            Some("the run did not finish")
        } else if !self.skipped_modules.is_empty() {
            Some("a module was skipped")
        } else if mutants.unjudged > 0 && self.score.before.is_none() {
            Some("only tests that were set aside reach the mutants")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::MutantVerdict::{self, *};
    use crate::report::{MutantEntry, SkippedModule};
    use BarOutcome::{Met, Missed, Undecided};

    fn report(counts: &[(MutantVerdict, usize)]) -> Report {
        let mut report = Report::default();
        for &(verdict, count) in counts {
            let entry = MutantEntry {
                verdict,
                ..MutantEntry::default()
            };
            report.mutants.items.extend(vec![entry; count]);
        }
        report.tally();
        report
    }

    fn against(mut report: Report, min_score: f64) -> BarOutcome {
        report.settings.min_score = Some(min_score);
        report.judge_bars();
        report.bars[0].outcome
    }

    #[test]
    fn rounding_neither_passes_nor_fails_a_score() {
        let two_thirds = report(&[(Killed, 2), (Survived, 1)]);
        assert_eq!(two_thirds.score.before, Some(66.66));
        assert_eq!(against(two_thirds.clone(), 66.67), Missed);
        assert_eq!(against(two_thirds, 66.666), Met);
        assert_eq!(against(report(&[(Killed, 29), (Survived, 71)]), 29.0), Met);
    }

    #[test]
    fn a_partial_run_meets_no_bar_but_an_empty_one_does() {
        let mut skipping = report(&[(Killed, 1)]);
        skipping.skipped_modules.push(SkippedModule {
            module: String::new(),
            reason: String::new(),
        });
        let unfinished = report(&[(Killed, 9), (NotRun, 1)]);
        for partial in [skipping, unfinished, report(&[(Unjudged, 1)])] {
            assert_eq!(against(partial, 0.0), Undecided);
        }
        assert_eq!(against(report(&[(Silenced, 1)]), 100.0), Met);
    }
}
