//! A class folder or an archive, as a list of named files.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use zip::ZipArchive;

use crate::failure::Failure;
use crate::project::files::{files_below, slashed};

const MAX_ARCHIVE_MEGABYTES: u64 = 1024;
const MAX_ENTRIES: usize = 1_000_000;
pub const MAX_FILE_MEGABYTES: u64 = 32;
const MAX_NESTED_JAR_MEGABYTES: u64 = 256;
const REMEDY: &str = "Build or copy it again, and give a jar, a war or a folder of classes.";

/// A copy is cheap, and reads by itself.
#[derive(Clone)]
pub struct Container {
    /// As messages name it.
    pub place: String,
    /// With `/` between their parts.
    pub names: Arc<[String]>,
    files: Files,
}

#[derive(Clone)]
enum Files {
    Folder(PathBuf),
    Archive(ZipArchive<Cursor<Arc<[u8]>>>),
}

impl Container {
    pub fn open(path: &Path) -> Result<Self> {
        let place = path.display().to_string();
        if path.is_dir() {
            return Ok(Self {
                place,
                names: files_below(path).map(|it| slashed(path, &it)).collect(),
                files: Files::Folder(path.to_owned()),
            });
        }
        let size = fs::metadata(path).map_or(0, |it| it.len());
        if size > MAX_ARCHIVE_MEGABYTES << 20 {
            return Err(too_large(&place, MAX_ARCHIVE_MEGABYTES));
        }
        let bytes = fs::read(path).map_err(|error| unreadable(&place, error))?;
        Self::of_archive(place, bytes)
    }

    fn of_archive(place: String, bytes: Vec<u8>) -> Result<Self> {
        let trouble = match bytes.as_slice() {
            [] => "it is empty",
            [b'P', b'K', ..] | [b'#', b'!', ..] => "it is damaged or cut off",
            [0xca, 0xfe, 0xba, 0xbe, ..] => "it is a single class; name its folder instead",
            _ => "it is not an archive",
        };
        let archive = ZipArchive::new(Cursor::new(Arc::from(bytes)))
            .map_err(|_| unreadable(&place, trouble))?;
        if archive.len() > MAX_ENTRIES {
            let cause = format!("{place} holds more than {MAX_ENTRIES} files");
            return Err(Failure::usage(
                cause,
                "Give only the application's own classes.",
            ));
        }
        let name = |index| archive.name_for_index(index).and_then(Result::ok);
        let names = (0..archive.len()).map(|it| name(it).unwrap_or_default().replace('\\', "/"));
        Ok(Self {
            place,
            names: names.collect(),
            files: Files::Archive(archive),
        })
    }

    pub fn is_archive(&self) -> bool {
        matches!(self.files, Files::Archive(_))
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        match &self.files {
            Files::Archive(archive) => archive.index_for_name(name),
            Files::Folder(_) => self.names.iter().position(|it| it == name),
        }
    }

    /// The jar at this place among `names`.
    pub fn nested(&mut self, index: usize) -> Result<Self> {
        let bytes = self.read_at_most(index, MAX_NESTED_JAR_MEGABYTES)?;
        Self::of_archive(self.place_of(index), bytes)
    }

    pub fn read(&mut self, index: usize) -> Result<Vec<u8>> {
        self.read_at_most(index, MAX_FILE_MEGABYTES)
    }

    pub fn place_of(&self, index: usize) -> String {
        let separator = if self.is_archive() { "!/" } else { "/" };
        format!("{}{separator}{}", self.place, self.names[index])
    }

    fn read_at_most(&mut self, index: usize, megabytes: u64) -> Result<Vec<u8>> {
        let read = match &mut self.files {
            Files::Folder(folder) => File::open(folder.join(&self.names[index]))
                .and_then(|file| bounded(file.metadata()?.len(), file, megabytes)),
            Files::Archive(archive) => read_entry(archive, index, megabytes),
        };
        read.map_err(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => too_large(&self.place_of(index), megabytes),
            _ if self.is_archive() => {
                unreadable(&self.place_of(index), format!("it is damaged ({error})"))
            }
            _ => unreadable(&self.place_of(index), error),
        })
    }
}

pub fn read_entry(
    archive: &mut ZipArchive<impl Read + Seek>,
    index: usize,
    megabytes: u64,
) -> io::Result<Vec<u8>> {
    let entry = archive.by_index(index)?;
    bounded(entry.size(), entry, megabytes)
}

/// An archive may understate a size, so the bytes are counted too.
fn bounded(stated_size: u64, file: impl Read, megabytes: u64) -> io::Result<Vec<u8>> {
    let most = megabytes << 20;
    if stated_size <= most {
        let mut bytes = Vec::with_capacity(stated_size as usize + 1);
        if file.take(most + 1).read_to_end(&mut bytes)? as u64 <= most {
            return Ok(bytes);
        }
    }
    Err(io::ErrorKind::FileTooLarge.into())
}

fn unreadable(place: &str, why: impl Display) -> anyhow::Error {
    Failure::usage(format!("cannot read {place}: {why}"), REMEDY)
}

fn too_large(place: &str, megabytes: u64) -> anyhow::Error {
    Failure::usage(
        format!("{place} is larger than the limit of {megabytes} MB"),
        "Give only the application's own classes, as a smaller jar or a folder.",
    )
}
