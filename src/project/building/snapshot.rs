//! The state of a set of files at one moment, to be compared by content with a later one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    length: u64,
    /// Nanoseconds since 1970.
    modified: u64,
    /// `None` where the content is in doubt, so that it equals no other.
    hash: Option<String>,
}

impl Stamp {
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.hash.is_some() && self.hash == other.hash
    }
}

/// Files that do not exist are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, Stamp>);

impl Snapshot {
    /// Reads only the files whose size or time differs from that in `earlier`.
    pub fn take(files: impl IntoIterator<Item = PathBuf>, earlier: &Self) -> Self {
        let entry = |path: PathBuf| {
            let metadata = fs::metadata(&path).ok()?;
            let (length, modified) = (metadata.len(), nanoseconds(metadata.modified().ok()?));
            let known = earlier
                .get(&path)
                .filter(|known| known.length == length && known.modified == modified);
            let hash = known.and_then(|known| known.hash.clone());
            let stamp = Stamp {
                length,
                modified,
                hash: hash.or_else(|| Some(hash_of(&path))),
            };
            Some((path.to_string_lossy().into_owned(), stamp))
        };
        Self(files.into_iter().filter_map(entry).collect())
    }

    /// A build that began at `start` may have read either version of a file saved since then.
    pub fn doubting_changes_since(mut self, start: SystemTime, earlier: &Self) -> Self {
        let during = nanoseconds(start)..=nanoseconds(SystemTime::now());
        for (path, stamp) in &mut self.0 {
            let as_before = earlier
                .0
                .get(path)
                .is_some_and(|it| it.has_content_of(stamp));
            if during.contains(&stamp.modified) && !as_before {
                stamp.hash = None;
            }
        }
        self
    }

    pub fn with(mut self, overriding: Self) -> Self {
        self.0.extend(overriding.0);
        self
    }

    pub fn get(&self, path: &Path) -> Option<&Stamp> {
        self.0.get(path.to_string_lossy().as_ref())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(Path::new)
    }

    pub fn agrees_on(&self, other: &Self, path: &Path) -> bool {
        let stamps = self.get(path).zip(other.get(path));
        stamps.is_some_and(|(ours, theirs)| ours.has_content_of(theirs))
    }

    /// The files that were changed, added or deleted between the two.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Path> {
        let only_theirs = other.paths().filter(|path| self.get(path).is_none());
        let ours = self.paths().filter(|path| !self.agrees_on(other, path));
        ours.chain(only_theirs)
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    u64::try_from(since.as_nanos()).unwrap_or(u64::MAX)
}

/// Of a folder, or a file that cannot be read, only the existence counts.
fn hash_of(path: &Path) -> String {
    let mut hasher = blake3::Hasher::new();
    let read = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
    read.map_or_else(
        |_| String::new(),
        |()| hasher.finalize().to_hex()[..32].to_string(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;

    #[test]
    fn a_file_saved_during_a_build_still_counts_as_changed_afterwards() {
        let (_guard, dir) = tree(&[("A.java", "class A {}")]);
        let take = |earlier: &Snapshot| Snapshot::take([dir.join("A.java")], earlier);
        let none = Snapshot::default();

        let doubted = take(&none).doubting_changes_since(UNIX_EPOCH, &none);
        assert_eq!(take(&doubted).differences(&doubted).count(), 1);

        let saved_unchanged = take(&none).doubting_changes_since(UNIX_EPOCH, &take(&none));
        assert_eq!(take(&none).differences(&saved_unchanged).count(), 0);
    }
}
