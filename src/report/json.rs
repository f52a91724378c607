//! `report.json`, written and read back.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use super::{Report, SCHEMA_VERSION};
use crate::failure::Failure;

pub const REPORT_FILE: &str = "report.json";
const MAX_FILE_BYTES: u64 = 1 << 30;
/// The report, its `mutants` and their `items` are spread over lines, and so each mutant gets one.
const SPREAD_LEVELS: usize = 3;

impl Report {
    pub fn to_json(&self) -> Result<Vec<u8>> {
        to_bytes(self, SPREAD_LEVELS)
    }

    /// The report in a run's folder, or in one that `--out` wrote, without its reach.
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            schema_version: u32,
        }

        if folder.is_file() {
            return Err(unreadable(folder, "it is a file, and a run is a folder"));
        }
        let path = folder.join(REPORT_FILE);
        let text = read_text(&path)?;
        let Versioned { schema_version } = parse(&text, &path)?;
        if schema_version > SCHEMA_VERSION {
            return Err(Failure::usage(
                format!(
                    "{} has schema version {schema_version}, and this caseharden reads {SCHEMA_VERSION}",
                    path.display()
                ),
                "Upgrade caseharden.",
            ));
        }
        parse(&text, &path)
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => unreadable(path, "there is no such run"),
        _ => unreadable(path, error),
    })?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(unreadable(path, "it is larger than 1 GB"));
    }
    let mut bytes = Vec::new();
    let read = file.take(MAX_FILE_BYTES).read_to_end(&mut bytes);
    read.map_err(|error| unreadable(path, error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    serde_json::from_str(text).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, why: impl Display) -> anyhow::Error {
    Failure::usage(
        format!("cannot read {}: {why}", path.display()),
        "Give --run a run's number or a folder that --out wrote, or start a new run.",
    )
}

/// Only the outer `levels` are indented, since runs are kept for good.
pub fn to_bytes(value: &impl Serialize, levels: usize) -> Result<Vec<u8>> {
    let mut json = Vec::new();
    let layout = Layout {
        levels,
        depth: 0,
        is_empty: true,
    };
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut json, layout,
    ))?;
    json.push(b'\n');
    Ok(json)
}

struct Layout {
    levels: usize,
    depth: usize,
    /// Whether nothing has been written since the last opening bracket.
    is_empty: bool,
}

impl Layout {
    fn open(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        (self.depth, self.is_empty) = (self.depth + 1, true);
        out.write_all(bracket)
    }

    fn member(&mut self, out: &mut (impl Write + ?Sized), is_first: bool) -> io::Result<()> {
        self.is_empty = false;
        if !is_first {
            out.write_all(b",")?;
        }
        self.break_line(out, self.depth)
    }

    fn close(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        if !self.is_empty {
            self.break_line(out, self.depth - 1)?;
        }
        (self.depth, self.is_empty) = (self.depth - 1, false);
        out.write_all(bracket)
    }

    fn break_line(&self, out: &mut (impl Write + ?Sized), indents: usize) -> io::Result<()> {
        match self.depth <= self.levels {
            true => write!(out, "\n{}", "  ".repeat(indents)),
            false => Ok(()),
        }
    }
}

impl Formatter for Layout {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.member(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.member(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.depth <= self.levels {
            b": "
        } else {
            b":"
        })
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_schema_is_current() {
        let generator = schemars::generate::SchemaSettings::draft2020_12().for_serialize();
        let schema = generator.into_generator().into_root_schema_for::<Report>();
        let current = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/report.schema.json");
        if std::env::var_os("CASEHARDEN_UPDATE_DOCS").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap().replace('\r', "") == current,
            "docs/report.schema.json is stale: run `CASEHARDEN_UPDATE_DOCS=1 cargo test current`"
        );
    }
}
