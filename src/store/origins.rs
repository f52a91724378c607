//! Coverage data by origin. Each upload is kept as it came, whichever classes it is about.

use std::time::SystemTime;

use anyhow::Result;
use rusqlite::{Row, Transaction, TransactionBehavior};

use super::Store;

const COLUMNS: &str = "id, origin, label, added_at, digest, of_suite";

pub struct NewUpload<'a> {
    pub label: &'a str,
    pub content: &'a [u8],
    /// It takes the place of the origin's earlier measurement of the suite.
    pub of_suite: bool,
}

pub struct Upload {
    pub id: u32,
    pub origin: String,
    pub label: String,
    /// Seconds since 1970.
    pub added_at: i64,
    pub digest: String,
    pub of_suite: bool,
}

/// Where an upload's content is now.
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    pub id: u32,
    /// False if the origin held these very bytes already.
    pub is_new: bool,
}

impl Store {
    /// Adds all or none. `admit` can refuse them, and no other process adds any while it decides.
    pub fn add_uploads(
        &self,
        origin: &str,
        uploads: &[NewUpload],
        admit: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<Receipt>> {
        let transaction =
            Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate);
        let transaction = transaction.map_err(|error| self.unusable(error))?;
        admit()?;
        let add = || {
            let receipts = uploads.iter().map(|it| insert(&transaction, origin, it));
            let receipts = receipts.collect::<rusqlite::Result<_>>()?;
            transaction.commit().map(|()| receipts)
        };
        add().map_err(|error| self.unusable(error))
    }

    /// By origin, and then oldest first.
    pub fn uploads(&self) -> Result<Vec<Upload>> {
        let read = || -> rusqlite::Result<_> {
            let query = format!("SELECT {COLUMNS} FROM uploads ORDER BY origin, id");
            (self.database.prepare(&query)?.query_map((), upload)?).collect()
        };
        read().map_err(|error| self.unusable(error))
    }

    /// In the same order, as they were at one moment, with one content in memory at a time.
    pub fn each_upload(&self, mut visit: impl FnMut(Upload, &[u8]) -> Result<()>) -> Result<()> {
        let unusable = |error| self.unusable(error);
        let query = format!("SELECT {COLUMNS}, content FROM uploads ORDER BY origin, id");
        let mut statement = self.database.prepare(&query).map_err(unusable)?;
        let mut rows = statement.query(()).map_err(unusable)?;
        while let Some(row) = rows.next().map_err(unusable)? {
            let content = row.get_ref("content").and_then(|it| Ok(it.as_blob()?));
            visit(upload(row).map_err(unusable)?, content.map_err(unusable)?)?;
        }
        Ok(())
    }

    /// Returns how many uploads it had.
    pub fn remove_origin(&self, origin: &str) -> Result<usize> {
        let removed = (self.database).execute("DELETE FROM uploads WHERE origin = ?1", [origin]);
        removed.map_err(|error| self.unusable(error))
    }
}

fn insert(store: &Transaction, origin: &str, upload: &NewUpload) -> rusqlite::Result<Receipt> {
    let digest = blake3::hash(upload.content).to_hex();
    let key = (origin, digest.as_str());
    if upload.of_suite {
        let earlier = "DELETE FROM uploads WHERE origin = ?1 AND digest != ?2 AND of_suite";
        store.execute(earlier, key)?;
    }
    let same = "SELECT max(id) FROM uploads WHERE origin = ?1 AND digest = ?2";
    if let Some(id) = store.query_row(same, key, |row| row.get(0))? {
        return Ok(Receipt { id, is_new: false });
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let id = store.query_row(
        "INSERT INTO uploads (origin, digest, label, added_at, of_suite, content)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING id",
        (
            origin,
            digest.as_str(),
            upload.label,
            now.as_secs().cast_signed(),
            upload.of_suite,
            upload.content,
        ),
        |row| row.get(0),
    )?;
    Ok(Receipt { id, is_new: true })
}

fn upload(row: &Row) -> rusqlite::Result<Upload> {
    Ok(Upload {
        id: row.get(0)?,
        origin: row.get(1)?,
        label: row.get(2)?,
        added_at: row.get(3)?,
        digest: row.get(4)?,
        of_suite: row.get(5)?,
    })
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::super::{DATABASE, UPGRADES, state_folder};
    use super::*;

    fn add(store: &Store, origin: &str, content: &str, of_suite: bool) -> Receipt {
        let upload = NewUpload {
            label: content,
            content: content.as_bytes(),
            of_suite,
        };
        store.add_uploads(origin, &[upload], || Ok(())).unwrap()[0]
    }

    fn labels(store: &Store) -> Vec<String> {
        let uploads = store.uploads().unwrap();
        uploads.into_iter().map(|it| it.label).collect()
    }

    #[test]
    fn a_store_of_the_first_format_keeps_its_runs_and_takes_uploads() {
        let root = tempfile::tempdir().unwrap();
        let old = Connection::open(state_folder(root.path()).unwrap().join(DATABASE)).unwrap();
        old.execute_batch(UPGRADES[0]).unwrap();
        old.execute_batch("PRAGMA user_version = 1; INSERT INTO runs VALUES (7, 'mutate', 0, 1)")
            .unwrap();

        let store = Store::open(root.path()).unwrap();
        add(&store, "unit", "data", false);

        assert_eq!(labels(&store), ["data"]);
        let run = (store.database).query_row("SELECT id FROM runs", (), |row| row.get(0));
        assert_eq!(run, Ok(7));
    }

    #[test]
    fn only_an_origins_own_measurement_of_the_suite_is_replaced() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::open(root.path()).unwrap();
        add(&store, "a", "file", false);
        add(&store, "a", "first", true);
        add(&store, "b", "other", true);

        assert!(add(&store, "a", "second", true).is_new);
        assert!(!add(&store, "a", "second", true).is_new);

        assert_eq!(labels(&store), ["file", "second", "other"]);
    }
}
