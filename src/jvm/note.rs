//! What the guard in a runner has seen, as `caseharden.guard.Notes` writes it.

use std::fs::File;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

/// Something that code tried to do, and the guard refused.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Trip {
    /// Completes "it tries to".
    pub deed: String,
    /// The entries of `--allow` that would admit it.
    pub allow: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Note {
    Refused(Trip),
    /// A file of the project was changed or deleted in the runner's view.
    Changed(String),
    /// A new file was left in the view, or one was to be made where it cannot be. A star stands for
    /// a serial number.
    Created(String),
}

impl Trip {
    pub fn is_about_a_server(&self) -> bool {
        self.allow.iter().any(|it| it.starts_with("net:"))
    }
}

impl Note {
    pub fn trip(&self) -> Option<&Trip> {
        match self {
            Self::Refused(trip) => Some(trip),
            Self::Changed(_) | Self::Created(_) => None,
        }
    }
}

impl From<String> for Trip {
    fn from(line: String) -> Self {
        let mut fields = line.split('\t').skip(1).map(str::to_owned);
        Self {
            deed: fields.next().unwrap_or_default(),
            allow: fields.collect(),
        }
    }
}

impl From<Trip> for String {
    fn from(trip: Trip) -> Self {
        [vec!["refused".to_owned(), trip.deed], trip.allow]
            .concat()
            .join("\t")
    }
}

impl From<String> for Note {
    fn from(line: String) -> Self {
        match line.split_once('\t') {
            Some(("changed", file)) => Self::Changed(file.to_owned()),
            Some(("created", file)) => Self::Created(file.to_owned()),
            _ => Self::Refused(line.into()),
        }
    }
}

impl From<Note> for String {
    fn from(note: Note) -> Self {
        match note {
            Note::Refused(trip) => trip.into(),
            Note::Changed(file) => format!("changed\t{file}"),
            Note::Created(file) => format!("created\t{file}"),
        }
    }
}

/// The file to which one JVM adds its notes. It can be read even when that JVM has ended.
pub struct NoteFile {
    file: File,
    unread: Vec<u8>,
}

impl NoteFile {
    pub(super) fn new(file: File) -> Self {
        Self {
            file,
            unread: Vec::new(),
        }
    }

    /// Those since the last call. Where there are none, it costs one system call.
    pub fn take(&mut self) -> io::Result<Vec<Note>> {
        let mut block = [0; 1024];
        while let count @ 1.. = self.file.read(&mut block)? {
            self.unread.extend(&block[..count]);
        }
        let whole_lines = self.unread.iter().rposition(|byte| *byte == b'\n');
        let lines: Vec<u8> = (self.unread.drain(..whole_lines.map_or(0, |end| end + 1))).collect();
        let lines = String::from_utf8_lossy(&lines);
        Ok(lines.lines().map(|line| line.to_owned().into()).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_line_that_is_half_written_waits_for_its_end() {
        let mut written = tempfile::NamedTempFile::new().unwrap();
        let mut notes = NoteFile::new(written.reopen().unwrap());

        write!(written, "changed\tdata/a.txt\nrefused\trun l").unwrap();
        assert_eq!(notes.take().unwrap(), [Note::Changed("data/a.txt".into())]);
        writeln!(written, "s\texec").unwrap();
        let taken = notes.take().unwrap();

        assert_eq!(taken[0].trip().unwrap().allow, ["exec"]);
        assert_eq!(String::from(taken[0].clone()), "refused\trun ls\texec");
    }
}
