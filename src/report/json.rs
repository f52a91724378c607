//! `report.json`, written and read back.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::{Report, SCHEMA_VERSION};
use crate::failure::Failure;

pub const REPORT_FILE: &str = "report.json";
const MAX_REPORT_BYTES: u64 = 1 << 30;

impl Report {
    pub fn to_json(&self) -> Result<Vec<u8>> {
        let mut json = serde_json::to_vec_pretty(self)?;
        json.push(b'\n');
        Ok(json)
    }

    /// The report in a run's folder, or in one that `--out` wrote.
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            schema_version: u32,
        }

        let path = folder.join(REPORT_FILE);
        let unreadable = |why: &dyn std::fmt::Display| {
            Failure::usage(
                format!("cannot read {}: {why}", path.display()),
                "Give --run a run's number or a folder that --out wrote, or start a new run.",
            )
        };
        let file = File::open(&path).map_err(|error| unreadable(&error))?;
        if file.metadata()?.len() > MAX_REPORT_BYTES {
            return Err(unreadable(&"it is larger than 1 GB"));
        }
        let mut bytes = Vec::new();
        let read = file.take(MAX_REPORT_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| unreadable(&error))?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);

        let Versioned { schema_version } =
            serde_json::from_str(&text).map_err(|error| unreadable(&error))?;
        if schema_version > SCHEMA_VERSION {
            return Err(Failure::usage(
                format!(
                    "{} has schema version {schema_version}, and this caseharden reads {SCHEMA_VERSION}",
                    path.display()
                ),
                "Upgrade caseharden.",
            ));
        }
        serde_json::from_str(&text).map_err(|error| unreadable(&error))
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
        if std::env::var_os("CASEHARDEN_UPDATE_SCHEMA").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap().replace('\r', "") == current,
            "docs/report.schema.json is stale: run `CASEHARDEN_UPDATE_SCHEMA=1 cargo test schema`"
        );
    }
}
