//! `mutations.csv`, as PIT writes it: no heading, and seven columns.

use anyhow::Result;

use super::Report;
use super::pit_xml::pit_status;

pub const PIT_CSV_FILE: &str = "mutations.csv";

impl Report {
    pub fn to_pit_csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for mutant in self.pit_mutants() {
            csv.write_record([
                mutant.file_name(),
                &mutant.class,
                &mutant.pit.mutator,
                &mutant.method,
                &mutant.line.to_string(),
                pit_status(mutant.verdict),
                mutant.killed_by.as_ref().map_or("none", |it| &it.pit_name),
            ])?;
        }
        Ok(csv.into_inner()?)
    }
}
