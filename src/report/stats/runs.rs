//! Gathers the reports of many folders, each run once.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::RunCounts;
use crate::events::Events;
use crate::failure::Failure;
use crate::report::{Ending, REPORT_FILE, Report};

/// Enough for a folder of CI jobs that each hold a `.caseharden/runs/`.
const DEEPEST: usize = 6;
const COMMANDS_WITHOUT_A_GENERATOR: [&str; 2] = ["mutate", "check"];

#[derive(Default)]
pub struct Runs {
    /// Without their mutants, which are most of a report.
    pub(super) reports: Vec<Report>,
    pub(super) counts: RunCounts,
    seen: BTreeSet<[u8; 32]>,
}

impl Runs {
    /// Adds a run's folder or its report, or else all the runs below a folder. Of those, one that
    /// cannot be read costs only a warning.
    pub fn add(&mut self, path: &Path, events: &Events) -> Result<()> {
        if let Some(folder) = path.parent().filter(|_| path.ends_with(REPORT_FILE)) {
            return self.add_one(Report::read(folder)?);
        }
        if path.join(REPORT_FILE).exists() {
            return self.add_one(Report::read(path)?);
        }
        let below = WalkDir::new(path).max_depth(DEEPEST).follow_links(true);
        let entries = below.sort_by_file_name().into_iter().flatten();
        let mut found = 0;
        for file in entries.filter(|it| it.file_name() == REPORT_FILE) {
            found += 1;
            match Report::read(file.path().parent().unwrap_or(path)) {
                Ok(report) => self.add_one(report)?,
                Err(error) => {
                    self.counts.unreadable += 1;
                    events.warn(format!("a run is left out: {error}"));
                }
            }
        }
        match found {
            0 => Err(Failure::usage(
                format!("there is no run in {}", path.display()),
                "Name a run's number, a folder that --out wrote, or a folder of those.",
            )),
            _ => Ok(()),
        }
    }

    /// Numbers repeat between machines, so a run is known by its content.
    fn add_one(&mut self, mut report: Report) -> Result<()> {
        report.mutants.items = Vec::new();
        report.methods = Vec::new();
        if !self.seen.insert(blake3::hash(&report.to_json()?).into()) {
            self.counts.duplicates += 1;
        } else if report.stop_reason == Ending::DryRun
            || COMMANDS_WITHOUT_A_GENERATOR.contains(&report.run.command.as_str())
        {
            self.counts.without_a_generator += 1;
        } else {
            self.counts.counted += 1;
            self.counts.incomplete += usize::from(!report.complete);
            self.reports.push(report);
        }
        Ok(())
    }
}
