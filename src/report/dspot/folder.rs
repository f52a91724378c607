//! Writes the folder's files, class by class.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};

use super::{Amplification, Written};
use crate::failure::Failure;
use crate::report::Report;
use crate::store;
use crate::syntax::Source;

const REPORT: &str = "report.txt";
const ERRORS: &str = "errors_report.txt";

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum PitFormat {
    Xml,
    Csv,
}

pub struct Folder {
    pub path: PathBuf,
    /// The name of the project's folder.
    project: String,
    /// Those of `report.txt`.
    blocks: Vec<String>,
}

impl Folder {
    /// With `clean`, the folder is emptied first, unless it holds the project. One that lies
    /// among the `sources` is refused, since its classes would replace the user's own.
    pub fn open(path: &Path, root: &Path, sources: &[&Path], clean: bool) -> Result<Self> {
        store::write_files(path, &[])?;
        let real = dunce::canonicalize(path)?;
        let refusal = |cause: &str| {
            Failure::usage(
                format!("--output-path {} {cause}", path.display()),
                "Name a folder of its own, such as target/dspot/output.",
            )
        };
        if sources.iter().any(|it| real.starts_with(it)) {
            return Err(refusal(
                "lies among the sources, whose classes it would replace",
            ));
        }
        if clean {
            let here = dunce::canonicalize(".")?;
            if [root, &here]
                .iter()
                .chain(sources)
                .any(|it| it.starts_with(&real))
            {
                return Err(refusal(
                    "holds the project, its sources or the current folder, which --clean would delete",
                ));
            }
            fs::remove_dir_all(&real)
                .map_err(|error| refusal(&format!("cannot be emptied: {error}")))?;
            store::write_files(&real, &[])?;
        }
        Ok(Self {
            path: path.to_owned(),
            project: root
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            blocks: Vec::new(),
        })
    }

    pub fn write(&self, name: impl AsRef<Path>, content: &[u8]) -> Result<()> {
        store::write_file(&self.path.join(name), content)
    }

    /// Writes a class. If it lacks any line of the one that is there, that one is kept, under the path returned.
    pub fn replace(&self, class: &Written, encoding: &str) -> Result<Option<PathBuf>> {
        let path = self.path.join(&class.path);
        let earlier = Source::read_or_empty(&path, encoding)?;
        let lines = BTreeSet::from_iter(class.source.text().lines().map(str::trim).chain([""]));
        let loses_a_line = earlier.text().lines().any(|it| !lines.contains(it.trim()));
        let mut copies = (1..).map(|number| path.with_extension(format!("java.{number}.orig")));
        let copy = copies.find(|it| !it.exists()).filter(|_| loses_a_line);
        if let Some(copy) = &copy {
            store::write_file(copy, earlier.bytes())?;
        }
        store::write_file(&path, class.source.bytes())?;
        Ok(copy)
    }

    fn write_json(&self, name: &str, value: &Value) -> Result<()> {
        self.write(name, &serde_json::to_vec_pretty(value)?)
    }

    pub fn add(&mut self, amplification: &Amplification, format: PitFormat) -> Result<()> {
        let class = &amplification.class.name;
        self.write_json(&format!("{class}_report.json"), &amplification.to_json())?;
        if let Some(baseline) = amplification.baseline {
            let stem = format!("{}_test_criterion_report", class.replace('.', "_"));
            let write = |number: u32, run: &Report| match format {
                PitFormat::Xml => self.write(format!("{stem}_{number}.xml"), &run.to_pit_xml()),
                PitFormat::Csv => self.write(format!("{stem}_{number}.csv"), &run.to_pit_csv()?),
            };
            write(0, baseline)?;
            write(1, &amplification.kills_as_a_run())?;
        }
        self.add_time(class, amplification.report.timings.total_seconds)?;
        self.blocks.push(amplification.to_text());
        self.write(REPORT, self.summary().as_bytes())
    }

    /// The times of an earlier run's other classes stay.
    fn add_time(&self, class: &str, seconds: f64) -> Result<()> {
        let name = format!("{}.json", self.project);
        let earlier = fs::read(self.path.join(&name)).unwrap_or_default();
        let earlier: Value = serde_json::from_slice(&earlier).unwrap_or_default();
        let others = earlier["classTimes"].as_array().into_iter().flatten();
        let mut times = Vec::from_iter(
            others
                .filter(|it| it["fullQualifiedName"] != class)
                .cloned(),
        );
        times.push(json!({ "fullQualifiedName": class, "timeInMs": (seconds * 1000.0) as u64 }));
        self.write_json(
            &name,
            &json!({ "projectName": self.project, "classTimes": times }),
        )
    }

    pub fn summary(&self) -> String {
        self.blocks.join("\n")
    }

    /// With no error there is no file, and none of an earlier run.
    pub fn write_errors(&self, of_input: &[String], of_amplifying: &[String]) -> Result<()> {
        let kinds = [
            (of_input, "input error(s)"),
            (of_amplifying, "error(s) during amplification"),
        ];
        let kinds = kinds.into_iter().filter(|it| !it.0.is_empty());
        let text = String::from_iter(kinds.map(|(errors, kind)| {
            format!(
                "DSpot encountered {} {kind}.\n{}\n",
                errors.len(),
                errors.join("\n")
            )
        }));
        match text.is_empty() {
            true if self.path.join(ERRORS).exists() => Ok(fs::remove_file(self.path.join(ERRORS))?),
            true => Ok(()),
            false => self.write(ERRORS, text.as_bytes()),
        }
    }
}
