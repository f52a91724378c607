//! Finished runs: a row each, a folder each under `runs/`, and a copy of the newest in `latest/`.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, Transaction, TransactionBehavior};

use super::{Store, lock, unwritable};
use crate::failure::Failure;

/// A run of this command is about a few tests, so it never stands for the project as its latest run.
pub const CHECK: &str = "check";
const RECENT_RUNS: usize = 10;

pub struct NewRun {
    pub command: String,
    pub is_generator: bool,
    pub started_at: u64,
    pub proposal_ids: Vec<String>,
}

pub struct RunFile {
    pub name: &'static str,
    pub content: Vec<u8>,
}

#[derive(Clone, Copy)]
pub enum RunKind {
    Any,
    Generator,
    Mutate,
}

impl Store {
    /// Numbers the run, and keeps the files that `render` makes for that number.
    pub fn add_run(
        &self,
        run: &NewRun,
        render: impl FnOnce(u32) -> Result<Vec<RunFile>>,
    ) -> Result<Vec<RunFile>> {
        let _turn = lock(&self.dir.join("runs.lock"))?;
        let (transaction, id) = self.insert(run).map_err(|error| self.unusable(error))?;
        let files = render(id)?;
        // All is written aside first, so that a full disk or a kill leaves the earlier runs whole.
        let staging = self.dir.join("staging");
        let [own, latest, former] = ["run", "latest", "former"].map(|it| staging.join(it));
        let publish = || {
            write_files(&own, &files)?;
            write_files(&latest, &files)?;
            move_folder(&own, &self.run_dir(id))?;
            if let Err(error) = transaction.commit() {
                move_folder(&self.run_dir(id), &own)?;
                return Err(self.unusable(error));
            }
            if run.command == CHECK {
                return Ok(());
            }
            if self.latest_dir().symlink_metadata().is_ok() {
                move_folder(&self.latest_dir(), &former)?;
            }
            move_folder(&latest, &self.latest_dir())
        };
        // It is there beforehand only if a run was killed.
        let _ = fs::remove_dir_all(&staging);
        let published = publish();
        let _ = fs::remove_dir_all(&staging);
        published.map(|()| files)
    }

    fn insert(&self, run: &NewRun) -> rusqlite::Result<(Transaction<'_>, u32)> {
        let transaction =
            Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate)?;
        let mut id = self.number("SELECT max(id) FROM runs", ())?.unwrap_or(0) + 1;
        // Folders outlive a database that was deleted.
        while self.run_dir(id).exists() {
            id += 1;
        }
        transaction.execute(
            "INSERT INTO runs (id, command, generator, started_at) VALUES (?1, ?2, ?3, ?4)",
            (id, &run.command, run.is_generator, run.started_at as i64),
        )?;
        for proposal in &run.proposal_ids {
            let insert = "INSERT OR IGNORE INTO proposals (id, run) VALUES (?1, ?2)";
            transaction.execute(insert, (proposal, id))?;
        }
        Ok((transaction, id))
    }

    pub fn run_dir(&self, id: u32) -> PathBuf {
        self.runs_dir().join(id.to_string())
    }

    pub fn runs_dir(&self) -> PathBuf {
        self.dir.join("runs")
    }

    pub fn latest_dir(&self) -> PathBuf {
        self.dir.join("latest")
    }

    pub fn latest_run(&self, kind: RunKind) -> Result<Option<u32>> {
        let generator = match kind {
            RunKind::Any => None,
            RunKind::Generator => Some(true),
            RunKind::Mutate => Some(false),
        };
        let query =
            "SELECT max(id) FROM runs WHERE command != ?2 AND (?1 IS NULL OR generator = ?1)";
        self.number(query, (generator, CHECK))
            .map_err(|error| self.unusable(error))
    }

    /// The last few runs, and the latest of each kind however old it is, newest first.
    pub fn recent_runs(&self) -> Result<Vec<u32>> {
        let query = "SELECT id FROM runs WHERE command != ?1 ORDER BY id DESC LIMIT ?2";
        let read = || {
            self.database
                .prepare(query)?
                .query_map((CHECK, RECENT_RUNS as u32), |row| row.get(0))?
                .collect::<rusqlite::Result<BTreeSet<u32>>>()
        };
        let mut runs = read().map_err(|error| self.unusable(error))?;
        runs.extend(self.latest_run(RunKind::Generator)?);
        runs.extend(self.latest_run(RunKind::Mutate)?);
        Ok(runs.into_iter().rev().collect())
    }

    /// The last few, newest first.
    pub fn recent_generator_runs(&self) -> Result<Vec<u32>> {
        let query = "SELECT id FROM runs WHERE generator ORDER BY id DESC LIMIT ?1";
        let read = || {
            self.database
                .prepare(query)?
                .query_map([RECENT_RUNS as u32], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()
        };
        read().map_err(|error| self.unusable(error))
    }

    /// The newest run with a proposal whose id starts with `prefix`.
    pub fn latest_run_proposing(&self, prefix: &str) -> Result<Option<u32>> {
        let query = "SELECT max(run) FROM proposals WHERE substr(id, 1, length(?1)) = ?1";
        self.number(query, [prefix])
            .map_err(|error| self.unusable(error))
    }

    fn number(&self, query: &str, parameters: impl Params) -> rusqlite::Result<Option<u32>> {
        let found = self.database.query_row(query, parameters, |row| row.get(0));
        found.optional().map(Option::flatten)
    }
}

fn move_folder(from: &Path, to: &Path) -> Result<()> {
    let parent = fs::create_dir_all(to.parent().unwrap_or(to));
    (parent.and_then(|()| fs::rename(from, to))).map_err(|error| unwritable(to, error))
}

/// Each file is renamed into place, so that a reader never sees half of one and a link of its
/// name is replaced, not followed.
pub fn write_files(folder: &Path, files: &[RunFile]) -> Result<()> {
    if folder.is_file() {
        return Err(Failure::usage(
            format!("cannot write into {}: it is a file", folder.display()),
            "Name a folder.",
        ));
    }
    fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    for file in files {
        write_file(&folder.join(file.name), &file.content)?;
    }
    Ok(())
}

pub fn write_file(target: &Path, content: &[u8]) -> Result<()> {
    let folder = target.parent().unwrap_or(target);
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let create = |path: &Path| fs::File::create_new(path);
        let mut staged = tempfile::Builder::new().make_in(folder, create)?;
        staged.write_all(content)?;
        staged.persist(target)?;
        Ok(())
    };
    write().map_err(|error| unwritable(target, error))
}
