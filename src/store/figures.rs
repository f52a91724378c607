//! The latest analysis of the coverage data, in a file that is written once and is safe to delete.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use tempfile::TempPath;

use super::{Store, unwritable};
use crate::failure::Failure;

const FOLDER: &str = "figures";
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
const TABLES: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE entries (name TEXT PRIMARY KEY, content BLOB NOT NULL);
";

/// It stays readable when another process replaces it.
pub struct FigureFile {
    database: Mutex<Connection>,
    path: PathBuf,
}

pub struct NewFigureFile {
    database: Connection,
    unnamed: TempPath,
    path: PathBuf,
}

impl Store {
    /// `key` stands for all that the figures depend on, and is fit to be a file's name.
    pub fn figure_file(&self, key: &str) -> Option<FigureFile> {
        FigureFile::open(&self.figure_path(key)).ok()
    }

    pub fn new_figure_file(&self, key: &str) -> Result<NewFigureFile> {
        let (folder, path) = (self.dir.join(FOLDER), self.figure_path(key));
        let start = || -> Result<_> {
            fs::create_dir_all(&folder)?;
            let unnamed = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
            let database = Connection::open(&unnamed)?;
            database.execute_batch(TABLES)?;
            Ok((database, unnamed))
        };
        let (database, unnamed) = start().map_err(|error| unwritable(&folder, error))?;
        Ok(NewFigureFile {
            database,
            unnamed,
            path,
        })
    }

    fn figure_path(&self, key: &str) -> PathBuf {
        self.dir.join(FOLDER).join(format!("{key}.sqlite"))
    }
}

impl NewFigureFile {
    pub fn put(&self, name: &str, content: &[u8]) -> Result<()> {
        let statement = (self.database).prepare_cached("INSERT INTO entries VALUES (?1, ?2)");
        let put = statement.and_then(|mut it| it.execute((name, content)));
        put.map(drop).map_err(|error| unwritable(&self.path, error))
    }

    /// Takes the place of all earlier ones.
    pub fn finish(self) -> Result<FigureFile> {
        let path = self.path.clone();
        let finish = || -> Result<FigureFile> {
            self.database.execute_batch("COMMIT")?;
            drop(self.database);
            // Where a file that is open cannot be replaced, it holds the same figures.
            if let Err(error) = self.unnamed.persist(&path)
                && !path.exists()
            {
                return Err(error.into());
            }
            Ok(FigureFile::open(&path)?)
        };
        let file = finish().map_err(|error| unwritable(&path, error))?;
        let others = path.parent().and_then(|folder| folder.read_dir().ok());
        for other in others.into_iter().flatten().flatten().map(|it| it.path()) {
            let is_finished = other.extension() == path.extension();
            if other != path && (is_finished || is_abandoned(&other)) {
                // One that stays is removed by the next analysis.
                let _ = fs::remove_file(other);
            }
        }
        Ok(file)
    }
}

/// As when an analysis is interrupted.
fn is_abandoned(file: &Path) -> bool {
    let written = file.metadata().and_then(|it| it.modified());
    written.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
}

impl FigureFile {
    fn open(path: &Path) -> rusqlite::Result<Self> {
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Ok(Self {
            database: Mutex::new(database),
            path: path.to_owned(),
        })
    }

    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let statement = database.prepare_cached("SELECT content FROM entries WHERE name = ?1");
        let content = statement.and_then(|mut it| it.query_row([name], |row| row.get(0)));
        content.optional().map_err(|error| self.damaged(error))
    }

    pub fn damaged(&self, error: impl std::fmt::Display) -> anyhow::Error {
        Failure::usage(
            format!("{} is damaged: {error}", self.path.display()),
            "Delete it. It is made again from the coverage data, which stays.",
        )
    }
}
