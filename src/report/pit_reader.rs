//! Reads a `mutations.xml` or `mutations.csv` that PIT wrote.
//!
//! PIT escapes text by the rules of XML 1.1 under a 1.0 heading, and its elements have changed over
//! the years, so nothing is validated that is not needed.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::events::Event;

use super::MutantVerdict;
use crate::failure::Failure;

const MAX_BYTES: u64 = 256 << 20;
/// PIT's own files have four levels.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PitMutation {
    pub class: String,
    pub method: String,
    pub line: u32,
    pub mutator: String,
    /// CSV has neither this nor `indexes`.
    pub descriptor: Option<String>,
    pub indexes: Vec<u32>,
    /// `None` where PIT gave up on the mutant or never got to it.
    pub verdict: Option<MutantVerdict>,
    pub killing_test: Option<String>,
}

pub fn read_pit_report(path: &Path) -> Result<Vec<PitMutation>> {
    let read = || {
        let file = File::open(path)?;
        ensure!(
            file.metadata()?.len() <= MAX_BYTES,
            "it is larger than 256 MB"
        );
        let mut bytes = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        // A byte order mark switches this to UTF-16.
        parse(&encoding_rs::UTF_8.decode(&bytes).0)
    };
    read().map_err(|error| {
        Failure::usage(
            format!(
                "cannot read {} as a report of PIT's: {error:#}",
                path.display()
            ),
            "Give --baseline-report the mutations.xml or mutations.csv of a finished run.",
        )
    })
}

fn parse(text: &str) -> Result<Vec<PitMutation>> {
    match text.trim_start().starts_with('<') {
        true => parse_xml(text),
        false => parse_csv(text),
    }
}

fn parse_xml(xml: &str) -> Result<Vec<PitMutation>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut mutations, mut mutation) = (Vec::new(), PitMutation::default());
    let (mut text, mut depth) = (String::new(), 0);
    loop {
        let event = reader
            .read_event()
            .with_context(|| format!("at byte {}", reader.error_position()))?;
        match event {
            Event::Start(element) => {
                let name = element.local_name().into_inner();
                ensure!(
                    depth > 0 || name == "mutations",
                    "its root is <{name:.40}>, not <mutations>"
                );
                ensure!(depth < MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
                if name == "mutation" {
                    let status = element.try_get_attribute("status")?;
                    mutation.verdict = status.and_then(|it| verdict(&it.value));
                }
                text.clear();
                depth += 1;
            }
            Event::Text(part) => text.push_str(&part),
            Event::CData(part) => text.push_str(&part),
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(character)) => text.push(character),
                _ => text.push_str(
                    quick_xml::escape::resolve_predefined_entity(&name).unwrap_or("\u{fffd}"),
                ),
            },
            Event::End(_) if depth == 1 => return Ok(mutations),
            Event::End(element) => {
                match element.local_name().into_inner() {
                    "mutation" => mutations.push(std::mem::take(&mut mutation)),
                    name => mutation.set(name, text.trim())?,
                }
                depth -= 1;
            }
            Event::Eof => bail!("it ends before </mutations>"),
            _ => {}
        }
    }
}

impl PitMutation {
    fn set(&mut self, element: &str, text: &str) -> Result<()> {
        let number = || {
            text.parse()
                .with_context(|| format!("<{element}> holds {text:.40}"))
        };
        let name = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        match element {
            "mutatedClass" => self.class = text.to_owned(),
            "mutatedMethod" => self.method = text.to_owned(),
            "methodDescription" => self.descriptor = Some(text.to_owned()),
            "lineNumber" => self.line = number()?,
            "mutator" => self.mutator = text.to_owned(),
            "index" => self.indexes.push(number()?),
            "killingTest" => self.killing_test = name(text),
            "killingTests" => self.killing_test = text.split('|').next().and_then(name),
            _ => {}
        }
        Ok(())
    }
}

/// A spreadsheet may have saved it, with a heading or another delimiter.
fn parse_csv(text: &str) -> Result<Vec<PitMutation>> {
    for delimiter in *b",;\t" {
        let mut reader = csv::ReaderBuilder::new();
        reader
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .trim(csv::Trim::All);
        let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
        let mutations: Vec<_> = rows.filter_map(|row| csv_row(&row)).collect();
        if !mutations.is_empty() {
            return Ok(mutations);
        }
    }
    bail!("no row has a file, a class, a mutator, a method, a line and a status")
}

fn csv_row(row: &csv::StringRecord) -> Option<PitMutation> {
    let killing_test = row.get(6).filter(|name| !matches!(*name, "" | "none"));
    Some(PitMutation {
        class: row.get(1)?.to_owned(),
        mutator: row.get(2)?.to_owned(),
        method: row.get(3)?.to_owned(),
        line: row.get(4)?.parse().ok()?,
        verdict: verdict(row.get(5)?),
        killing_test: killing_test.map(str::to_owned),
        ..PitMutation::default()
    })
}

/// PIT counts `RUN_ERROR` and `NON_VIABLE` as detected, though they may be its own failures.
fn verdict(status: &str) -> Option<MutantVerdict> {
    match status {
        "KILLED" | "MEMORY_ERROR" => Some(MutantVerdict::Killed),
        "TIMED_OUT" => Some(MutantVerdict::TimedOut),
        "SURVIVED" => Some(MutantVerdict::Survived),
        "NO_COVERAGE" => Some(MutantVerdict::Uncovered),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::report::{Killer, MutantEntry, Report};

    #[test]
    fn a_full_matrix_with_the_escapes_of_xml_1_1_is_read() {
        let xml = "<?xml version='1.0'?>\r\n<mutations>\r\n<mutation status='KILLED'>\
            <mutatedMethod>&lt;init&gt;</mutatedMethod><index>4</index>\
            <killingTests>a.T.b[&#1;&#0;]|a.T.c</killingTests><succeedingTests/></mutation></mutations>";
        let expected = PitMutation {
            method: "<init>".to_owned(),
            indexes: vec![4],
            verdict: Some(MutantVerdict::Killed),
            killing_test: Some("a.T.b[\u{1}\u{fffd}]".to_owned()),
            ..PitMutation::default()
        };
        assert_eq!(parse(xml).unwrap(), [expected]);
    }

    #[test]
    fn what_is_not_a_whole_report_is_refused() {
        let deep = "<mutations>".repeat(100_000);
        for (text, why) in [
            ("", "no row"),
            ("<html/>", "root"),
            ("<mutations><mutation/>", "ends before"),
            (&deep, "nested"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(why), "{why}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_name_survives_both_formats(name in "a[a-zé<>&'\",;| ]{0,12}z", line: u32) {
            let mut report = Report::default();
            report.mutants.items.push(MutantEntry {
                method: name.clone(),
                line,
                killed_by: Some(Killer { class: String::new(), method: String::new(), pit_name: name.clone(), failure: None }),
                ..MutantEntry::default()
            });
            for bytes in [report.to_pit_xml(), report.to_pit_csv().unwrap()] {
                let read = parse(&String::from_utf8(bytes).unwrap()).unwrap().remove(0);
                prop_assert_eq!((&read.method, read.line, read.killing_test.as_ref()), (&name, line, Some(&name)));
            }
        }
    }
}
