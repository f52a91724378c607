//! The origins with their uploads, and a table by package for each view.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Counters, View};
use crate::store::Upload;

const DEFAULT_PACKAGE: &str = "(default package)";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub origins: Vec<Origin>,
    /// In the order of the views. Empty with no data.
    pub tables: Vec<Table>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub name: String,
    pub uploads: Vec<UploadSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UploadSummary {
    pub id: u32,
    pub label: String,
    pub kind: Kind,
    /// Seconds since 1970.
    pub added_at: i64,
    /// How many of the program's classes it has data for.
    pub classes: u32,
    /// For how many of those the data is about other bytes.
    pub stale: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Exec,
    Xml,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    pub view: View,
    pub total: Row,
    /// By name. Those with no code are left out.
    pub packages: Vec<Row>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub counters: Counters,
    /// Classes that are in no counter, because their data is stale.
    pub stale: u32,
}

/// A row in the making.
#[derive(Clone, Default)]
pub(super) struct Tally {
    counters: Counters,
    stale: usize,
}

impl Origin {
    /// An origin's uploads must come one after another.
    pub(in crate::coverage) fn add(origins: &mut Vec<Self>, name: &str, upload: UploadSummary) {
        match origins.last_mut().filter(|last| last.name == name) {
            Some(origin) => origin.uploads.push(upload),
            None => origins.push(Self {
                name: name.to_owned(),
                uploads: vec![upload],
            }),
        }
    }
}

impl UploadSummary {
    /// With no class counted yet.
    pub(in crate::coverage) fn of(upload: &Upload, is_exec: bool) -> Self {
        Self {
            id: upload.id,
            label: upload.label.clone(),
            kind: if is_exec { Kind::Exec } else { Kind::Xml },
            added_at: upload.added_at,
            classes: 0,
            stale: 0,
        }
    }
}

impl Tally {
    pub fn add(&mut self, counters: Counters, stale: usize) {
        self.counters = [self.counters, counters].into_iter().sum();
        self.stale += stale;
    }

    fn row(self, name: &str) -> Row {
        Row {
            name: name.to_owned(),
            counters: self.counters,
            stale: self.stale as u32,
        }
    }
}

impl Table {
    /// The packages' names have slashes.
    pub(super) fn of(view: View, tallies: BTreeMap<String, Tally>) -> Self {
        let (mut total, mut packages) = (Tally::default(), Vec::new());
        for (name, tally) in tallies {
            total.add(tally.counters, tally.stale);
            if tally.counters.instruction.total() > 0 || tally.stale > 0 {
                packages.push(match name.as_str() {
                    "" => tally.row(DEFAULT_PACKAGE),
                    name => tally.row(&name.replace('/', ".")),
                });
            }
        }
        Self {
            view,
            total: total.row("Total"),
            packages,
        }
    }
}
