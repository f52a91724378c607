//! Results that a later run may reuse, in a database of their own that is always safe to delete.
//!
//! Entries lie on *shelves*. A shelf's key stands for everything that all its entries depend on, so
//! a change to any of that leads to another shelf, and the least recently used ones are dropped.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};

use super::{PATIENCE_WITH_OTHER_RUNS, unwritable};

/// A change to the tables gets a new name, so that versions of caseharden can share a folder.
const DATABASE: &str = "cache-1.sqlite";
/// Enough to go back and forth between a few branches and scopes.
const SHELVES_PER_OWNER: u32 = 8;
const TABLES: &str = "
    PRAGMA auto_vacuum = FULL;
    PRAGMA synchronous = OFF;
    PRAGMA foreign_keys = ON;
    CREATE TABLE IF NOT EXISTS shelves (
        key      TEXT    PRIMARY KEY,
        owner    TEXT    NOT NULL,
        last_use INTEGER NOT NULL
    );
    CREATE TABLE IF NOT EXISTS entries (
        shelf    TEXT NOT NULL REFERENCES shelves (key) ON DELETE CASCADE,
        name     TEXT NOT NULL,
        checksum BLOB NOT NULL,
        content  BLOB NOT NULL,
        PRIMARY KEY (shelf, name)
    );
";

/// Also true of the journal that lies beside it while it is written.
pub fn is_cache_file(path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| name.to_string_lossy().starts_with(DATABASE))
}

pub struct Shelf {
    database: Mutex<Connection>,
    path: PathBuf,
    key: String,
}

impl Shelf {
    /// Opens or starts the shelf with this key. An owner's shelves push out only each other.
    pub fn open(folder: &Path, owner: &str, key: &str) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
        let path = folder.join(DATABASE);
        let database = match connect(&path, owner, key) {
            Err(error) if is_damage(&error) && fs::remove_file(&path).is_ok() => {
                connect(&path, owner, key)
            }
            connected => connected,
        };
        Ok(Self {
            database: Mutex::new(database.map_err(|error| unwritable(&path, error))?),
            path,
            key: key.to_owned(),
        })
    }

    /// An entry that is damaged counts as absent.
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        let query = "SELECT checksum, content FROM entries WHERE shelf = ?1 AND name = ?2";
        let (checksum, content): ([u8; 32], Vec<u8>) = (self.database())
            .query_row(query, (&self.key, name), |row| row.try_into())
            .optional()
            .ok()??;
        (blake3::hash(&content) == checksum).then_some(content)
    }

    pub fn put(&self, entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<()> {
        let write = || -> rusqlite::Result<()> {
            let mut database = self.database();
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (name, content) in entries {
                transaction.execute(
                    "INSERT OR REPLACE INTO entries VALUES (?1, ?2, ?3, ?4)",
                    (&self.key, name, blake3::hash(&content).as_bytes(), content),
                )?;
            }
            transaction.commit()
        };
        write().map_err(|error| {
            if is_damage(&error) {
                // The next run starts a new file. If this one stays, that run says so too.
                let _ = fs::remove_file(&self.path);
            }
            unwritable(&self.path, error)
        })
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn connect(path: &Path, owner: &str, key: &str) -> rusqlite::Result<Connection> {
    let mut database = Connection::open(path)?;
    database.busy_timeout(PATIENCE_WITH_OTHER_RUNS)?;
    database.execute_batch(TABLES)?;
    let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute(
        "INSERT INTO shelves VALUES (?1, ?2, (SELECT coalesce(max(last_use), 0) + 1 FROM shelves))
         ON CONFLICT (key) DO UPDATE SET last_use = excluded.last_use",
        (key, owner),
    )?;
    transaction.execute(
        "DELETE FROM shelves WHERE key IN
         (SELECT key FROM shelves WHERE owner = ?1 ORDER BY last_use DESC LIMIT -1 OFFSET ?2)",
        (owner, SHELVES_PER_OWNER),
    )?;
    transaction.commit()?;
    Ok(database)
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(folder: &Path, owner: &str, key: &str) -> Shelf {
        let shelf = Shelf::open(folder, owner, key).unwrap();
        shelf.put([("name".to_owned(), key.into())]).unwrap();
        shelf
    }

    fn holds(folder: &Path, owner: &str, key: &str) -> bool {
        Shelf::open(folder, owner, key).unwrap().get("name") == Some(key.into())
    }

    #[test]
    fn only_an_owners_least_recently_used_shelf_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        filled(folder, "other", "theirs");
        for key in 0..SHELVES_PER_OWNER {
            filled(folder, "owner", &key.to_string());
        }
        assert!(holds(folder, "owner", "0"));

        filled(folder, "owner", "one too many");

        assert!(holds(folder, "other", "theirs") && holds(folder, "owner", "0"));
        assert!(!holds(folder, "owner", "1"));
    }

    #[test]
    fn damage_costs_only_what_was_stored() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = filled(folder.path(), "owner", "key");
        let change = "UPDATE entries SET content = x'00'";
        shelf.database().execute(change, ()).unwrap();
        assert_eq!(shelf.get("name"), None);

        drop(shelf);
        fs::write(folder.path().join(DATABASE), "not a database".repeat(100)).unwrap();
        filled(folder.path(), "owner", "key");
        assert!(holds(folder.path(), "owner", "key"));
    }
}
