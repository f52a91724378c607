//! The entries in which an analysis is kept, so that any one of them can be read alone.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Counters, LineFigures, View};
use crate::store::{FigureFile, NewFigureFile};

/// Goes up with any change to these entries, or to how they are worked out.
pub const FORMAT: u32 = 1;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    /// A [`Heading`].
    Heading,
    Summary,
    /// A list of [`FileName`].
    Files,
    /// A [`FileEntry`], by its position in that list.
    File(&'a View, usize),
    /// The reading of a class with nothing covered, by binary name.
    Blank(&'a str),
    /// A reading, or none if the class is stale. Without this entry, the class is as its blank.
    Class(&'a View, &'a str),
}

#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub origins: Vec<String>,
    pub warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct FileName {
    /// With slashes.
    pub package: String,
    pub name: Option<String>,
    /// Binary names.
    pub classes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct FileEntry {
    pub lines: Vec<LineFigures>,
    pub counters: Counters,
}

pub struct Writer(pub NewFigureFile);

pub struct Reader(pub FigureFile);

impl Entry<'_> {
    fn name(self) -> String {
        match self {
            Self::Heading => "heading".to_owned(),
            Self::Summary => "summary".to_owned(),
            Self::Files => "files".to_owned(),
            Self::File(view, position) => format!("file {view} {position}"),
            Self::Blank(class) => format!("blank {class}"),
            Self::Class(view, class) => format!("class {view} {class}"),
        }
    }
}

impl Writer {
    pub fn put(&self, entry: Entry, value: &impl Serialize) -> Result<()> {
        self.0.put(&entry.name(), &postcard::to_stdvec(value)?)
    }
}

impl Reader {
    pub fn find<T: DeserializeOwned>(&self, entry: Entry) -> Result<Option<T>> {
        let content = self.0.get(&entry.name())?;
        let value = content.map(|bytes| postcard::from_bytes(&bytes));
        value.transpose().map_err(|error| self.0.damaged(error))
    }

    pub fn get<T: DeserializeOwned>(&self, entry: Entry) -> Result<T> {
        let missing = || self.0.damaged(format!("it lacks `{}`", entry.name()));
        self.find(entry)?.ok_or_else(missing)
    }
}
