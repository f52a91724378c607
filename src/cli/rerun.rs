//! What `mutate --mutant` takes from earlier runs: whole ids, and verdicts to compare with.

use anyhow::Result;

use crate::report::{EarlierVerdict, MutantVerdict, Report};
use crate::store::Store;

/// The latest runs that judged the mutants, the newest first.
pub struct EarlierRuns(Vec<Report>);

impl EarlierRuns {
    /// A prefix that is enough for `show` must be enough here, where every operator's ids compete.
    pub fn complete_ids(store: &Store, prefixes: &mut [String]) -> Result<Self> {
        if prefixes.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let mut reports = Vec::new();
        let mut missing: Vec<&String> = prefixes.iter().collect();
        for run in store.recent_runs()? {
            // A run whose folder was cleared away leaves nothing to compare with, which is no obstacle.
            let Ok(report) = Report::read(&store.run_dir(run)) else {
                continue;
            };
            let missing_before = missing.len();
            let judged =
                || (report.mutants.items.iter()).filter(|it| it.verdict != MutantVerdict::NotRun);
            missing.retain(|prefix| !judged().any(|it| it.id.starts_with(*prefix)));
            if missing.len() < missing_before {
                reports.push(report);
            }
            if missing.is_empty() {
                break;
            }
        }
        for prefix in prefixes {
            let whole = reports.iter().find_map(|report| {
                let mut found =
                    (report.mutants.items.iter()).filter(|it| it.id.starts_with(&**prefix));
                found.next().filter(|_| found.next().is_none())
            });
            if let Some(mutant) = whole {
                prefix.clone_from(&mutant.id);
            }
        }
        Ok(Self(reports))
    }

    pub fn compare(&self, rerun: &mut Report) {
        for mutant in &mut rerun.mutants.items {
            mutant.earlier = self.0.iter().find_map(|report| {
                let mut judged =
                    (report.mutants.items.iter()).filter(|it| it.verdict != MutantVerdict::NotRun);
                let then = judged.find(|it| it.id == mutant.id && it.module == mutant.module)?;
                let both = then.verdict.is_detected().zip(mutant.verdict.is_detected());
                Some(EarlierVerdict {
                    run: report.run.id.clone(),
                    verdict: then.verdict,
                    agrees: both.map(|(then, now)| then == now),
                })
            });
        }
    }
}
