//! `.caseharden/`: an SQLite database with a format version, and a folder of files per run.

mod cache;
mod edits;
mod figures;
mod maps;
mod origins;
mod runs;

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use cache::{Shelf, is_cache_file};
pub use edits::{Edit, Editor};
pub use figures::{FigureFile, NewFigureFile};
pub use maps::write_map;
pub use origins::{NewUpload, Receipt, Upload};
pub use runs::{CHECK, NewRun, RunFile, RunKind, write_file, write_files};

use crate::failure::Failure;

const STATE_FOLDER: &str = ".caseharden";
const DATABASE: &str = "store.sqlite";
const PATIENCE_WITH_OTHER_RUNS: Duration = Duration::from_secs(60);

/// Entry N takes a store from format N to N + 1. One that was released is never edited.
const UPGRADES: [&str; 2] = [
    "
    CREATE TABLE runs (
        id         INTEGER PRIMARY KEY AUTOINCREMENT,
        command    TEXT    NOT NULL,
        generator  INTEGER NOT NULL,
        started_at INTEGER NOT NULL
    );
    CREATE TABLE proposals (
        id  TEXT    NOT NULL,
        run INTEGER NOT NULL REFERENCES runs (id),
        PRIMARY KEY (id, run)
    );
",
    "
    CREATE TABLE uploads (
        id       INTEGER PRIMARY KEY AUTOINCREMENT,
        origin   TEXT    NOT NULL,
        digest   TEXT    NOT NULL,
        label    TEXT    NOT NULL,
        added_at INTEGER NOT NULL,
        of_suite INTEGER NOT NULL,
        content  BLOB    NOT NULL
    );
    CREATE INDEX uploads_in_order ON uploads (origin, id);
",
];

pub struct Store {
    dir: PathBuf,
    database: Connection,
}

impl Store {
    /// Opens the project's store, and creates or upgrades it as needed.
    pub fn open(root: &Path) -> Result<Self> {
        let dir = state_folder(root)?;
        let path = dir.join(DATABASE);
        let database = Connection::open(&path).map_err(|error| unwritable(&path, error))?;
        let mut store = Self { dir, database };

        let format = store.upgrade().map_err(|error| store.unusable(error))?;
        if format > UPGRADES.len() {
            return Err(Failure::usage(
                format!(
                    "{} was written by a newer caseharden (format {format}; this one reads {}) \
                     and was left untouched",
                    store.dir.display(),
                    UPGRADES.len()
                ),
                "Upgrade caseharden, or move that folder away to start afresh.",
            ));
        }
        Ok(store)
    }

    /// For commands that only look: a project with no store does not get one.
    pub fn open_existing(root: &Path) -> Result<Option<Self>> {
        let exists = root.join(STATE_FOLDER).join(DATABASE).exists();
        exists.then(|| Self::open(root)).transpose()
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Returns the format that the store had. One that is current or newer is only read.
    fn upgrade(&mut self) -> rusqlite::Result<usize> {
        let format_of = |database: &Connection| {
            let version = |row: &rusqlite::Row| row.get::<_, u32>(0).map(|it| it as usize);
            database.pragma_query_value(None, "user_version", version)
        };
        self.database.busy_timeout(PATIENCE_WITH_OTHER_RUNS)?;
        let format = format_of(&self.database)?;
        if format >= UPGRADES.len() {
            return Ok(format);
        }
        let transaction = self
            .database
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have got there while this one waited for the lock.
        let format = format_of(&transaction)?;
        for (done, upgrade) in (1_u32..).zip(UPGRADES).skip(format) {
            transaction.execute_batch(upgrade)?;
            transaction.pragma_update(None, "user_version", done)?;
        }
        transaction.commit()?;
        Ok(format)
    }

    fn unusable(&self, error: rusqlite::Error) -> anyhow::Error {
        if error.sqlite_error_code() == Some(ErrorCode::DiskFull) {
            return unwritable(&self.dir.join(DATABASE), error);
        }
        Failure::usage(
            format!("cannot use {}: {error}", self.dir.join(DATABASE).display()),
            "Check that you may write to it. If it is damaged, delete it; the runs' folders stay, \
             and coverage has to be added again.",
        )
    }
}

fn state_folder(root: &Path) -> Result<PathBuf> {
    let dir = root.join(STATE_FOLDER);
    fs::create_dir_all(&dir).map_err(|error| unwritable(&dir, error))?;
    let ignore = dir.join(".gitignore");
    // An empty one is what a full disk leaves.
    if !fs::symlink_metadata(&ignore).is_ok_and(|it| it.len() > 0) {
        fs::write(&ignore, "*\n").map_err(|error| unwritable(&ignore, error))?;
    }
    Ok(dir)
}

/// Waits for the lock, which lasts as long as the file is open. It is only ever held for a moment.
fn lock(path: &Path) -> Result<File> {
    let file = File::options()
        .append(true)
        .read(true)
        .create(true)
        .open(path);
    let file = file.map_err(|error| unwritable(path, error))?;
    // Where files cannot be locked, one process at a time still works.
    let _ = file.lock();
    Ok(file)
}

fn unwritable(path: &Path, error: impl Display) -> anyhow::Error {
    Failure::usage(
        format!("cannot write {}: {error}", path.display()),
        "Check its permissions, and the free space on its disk.",
    )
}
