//! Replaces some of the user's files: all of them or none, even if we are killed halfway.
//!
//! A journal names the files. Each one's new content is staged beside it, the journal is marked as
//! decided, and only then do the staged files take their places. The next command finishes a
//! journal that was decided, and discards one that was not.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{STATE_FOLDER, lock, state_folder, unwritable};
use crate::events::Events;
use crate::failure::Failure;
use crate::platform;
use crate::project::real_folder;

const LOCK: &str = "edits.lock";
const PLANNED: &str = "edits-planned.json";
const DECIDED: &str = "edits-decided.json";

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// From the project's root, through no link.
    pub name: String,
    /// Empty for a file that is to be made.
    #[serde(with = "as_base64")]
    pub before: Vec<u8>,
    #[serde(with = "as_base64")]
    pub after: Vec<u8>,
}

/// The right to edit a project's files, which one process has at a time.
pub struct Editor {
    root: PathBuf,
    state_dir: PathBuf,
    _turn: File,
}

/// An edit with its paths.
struct Site<'a> {
    edit: &'a Edit,
    target: PathBuf,
    staged: PathBuf,
}

impl Editor {
    pub fn open(root: &Path, events: &Events) -> Result<Self> {
        let state_dir = state_folder(root)?;
        let editor = Self {
            _turn: lock(&state_dir.join(LOCK))?,
            root: dunce::canonicalize(root)?,
            state_dir,
        };
        editor.recover(events)?;
        Ok(editor)
    }

    /// Settles what a killed process left, and writes nothing if there is no such thing.
    pub fn settle(root: &Path, events: &Events) -> Result<()> {
        let exists = |journal| root.join(STATE_FOLDER).join(journal).exists();
        if exists(PLANNED) || exists(DECIDED) {
            Self::open(root, events)?;
        }
        Ok(())
    }

    pub fn write(&self, edits: &[Edit]) -> Result<()> {
        if edits.is_empty() {
            return Ok(());
        }
        let sites = self.sites(edits);
        if sites.len() < edits.len() {
            let cause = "nothing was applied: a folder of the tests has just changed";
            return Err(Failure::usage(cause, "Apply again."));
        }
        let result = self.prepare(edits, &sites).and_then(|()| place_all(&sites));
        // If even the undoing failed, the journal holds the only way to a whole state.
        if result.is_ok() || !sites.iter().any(Site::is_half_written) {
            self.discard(&sites);
        }
        result
    }

    fn prepare(&self, edits: &[Edit], sites: &[Site]) -> Result<()> {
        let planned = self.state_dir.join(PLANNED);
        let journal = serde_json::to_vec(edits)?;
        (File::create_new(&planned).and_then(|file| write_durably(&file, &journal)))
            .map_err(|error| cannot_write(&planned.display().to_string(), &error))?;
        for site in sites {
            (site.stage()).map_err(|error| cannot_write(&site.edit.name, &error))?;
        }
        if let Some(site) = sites.iter().find(|it| it.content() != it.edit.before) {
            return Err(Failure::usage(
                format!("nothing was applied: {} has just changed", site.edit.name),
                "Apply again.",
            ));
        }
        fs::rename(&planned, self.state_dir.join(DECIDED))
            .map_err(|error| cannot_write(&planned.display().to_string(), &error))
    }

    fn recover(&self, events: &Events) -> Result<()> {
        // One that cannot be read was cut off as it was written, before anything was staged.
        let read = |journal| -> Vec<Edit> {
            let bytes = fs::read(self.state_dir.join(journal)).unwrap_or_default();
            serde_json::from_slice(&bytes).unwrap_or_default()
        };
        let (planned, decided) = (read(PLANNED), read(DECIDED));
        let mut sites = self.sites(&decided);
        let is_done = |site: &Site| site.content() == site.edit.after;
        let names = |sites: &[&Site]| {
            let names = sites.iter().map(|it| it.edit.name.as_str());
            names.collect::<Vec<_>>().join(", ")
        };
        let left: Vec<&Site> = sites.iter().filter(|it| !is_done(it)).collect();
        // Half a file is of no use to anyone, whatever has become of the others.
        for site in left.iter().filter(|it| it.is_half_written()) {
            (overwrite(&site.target, &site.edit.before))
                .map_err(|error| unwritable(&site.target, error))?;
        }
        let is_as_it_was = |it: &&Site| it.staged.is_file() && it.content() == it.edit.before;
        let (untouched, edited): (Vec<&Site>, Vec<_>) = left.into_iter().partition(is_as_it_was);
        if !edited.is_empty() {
            for site in sites.iter().filter(|it| is_done(it)) {
                (site.undo()).map_err(|error| unwritable(&site.target, error))?;
            }
            events.warn(format!(
                "an interrupted `apply` was undone, except in what has been edited since: {}",
                names(&edited)
            ));
        } else if !untouched.is_empty() {
            for site in &untouched {
                (site.place()).map_err(|error| unwritable(&site.target, error))?;
            }
            let names = names(&untouched);
            events.warn(format!("an interrupted `apply` was finished in {names}"));
        }
        sites.extend(self.sites(&planned));
        self.discard(&sites);
        Ok(())
    }

    /// A journal may have come with a checkout, so it reaches only source files inside the project.
    fn sites<'a>(&self, edits: &'a [Edit]) -> Vec<Site<'a>> {
        let sites = edits.iter().enumerate().filter_map(|(index, edit)| {
            let named = self.root.join(&edit.name);
            let folder = real_folder(named.parent()?).ok()?;
            let target = folder.join(named.file_name()?);
            let is_ours = folder.starts_with(&self.root)
                && ["java", "kt"].contains(&target.extension()?.to_str()?)
                && !target.is_symlink();
            is_ours.then(|| Site {
                edit,
                target,
                staged: folder.join(format!(".caseharden-staged-{index}")),
            })
        });
        sites.collect()
    }

    /// What cannot be deleted is not in anyone's way, or is tried again by the next command.
    fn discard(&self, sites: &[Site]) {
        let journals = [PLANNED, DECIDED].map(|it| self.state_dir.join(it));
        for path in sites.iter().map(|it| &it.staged).chain(&journals) {
            let _ = fs::remove_file(path);
        }
    }
}

fn place_all(sites: &[Site]) -> Result<()> {
    for (at, site) in sites.iter().enumerate() {
        if let Err(error) = site.place() {
            for site in sites[..=at]
                .iter()
                .filter(|it| it.content() != it.edit.before)
            {
                (site.undo()).map_err(|error| unwritable(&site.target, error))?;
            }
            return Err(cannot_write(&site.edit.name, &error));
        }
    }
    Ok(())
}

impl Site<'_> {
    fn content(&self) -> Vec<u8> {
        fs::read(&self.target).unwrap_or_default()
    }

    /// Only a file that is overwritten in place can be: it starts as new, and goes on as old.
    fn is_half_written(&self) -> bool {
        let (now, Edit { before, after, .. }) = (self.content(), self.edit);
        let new = now.iter().zip(after).take_while(|(a, b)| a == b).count();
        self.staged.is_file()
            && !before.is_empty()
            && now != *before
            && now != *after
            && now.len() >= before.len()
            && now[new..] == *before.get(new..).unwrap_or_default()
    }

    fn stage(&self) -> io::Result<()> {
        let original = fs::metadata(&self.target).ok();
        if (original.as_ref()).is_some_and(|it| it.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        // It may be left from a killed process whose journal has been deleted since.
        let _ = fs::remove_file(&self.staged);
        let folder = self.target.parent().unwrap_or(&self.target);
        fs::create_dir_all(folder)?;
        let staged = File::create_new(&self.staged)?;
        let model = original.clone().map_or_else(|| fs::metadata(folder), Ok)?;
        platform::copy_owner(&model, &staged);
        if let Some(original) = original {
            staged.set_permissions(original.permissions())?;
        }
        write_durably(&staged, &self.edit.after)
    }

    fn place(&self) -> io::Result<()> {
        // A new file under this name would part it from its hard links.
        match fs::metadata(&self.target).is_ok_and(|it| platform::has_other_names(&it)) {
            true => overwrite(&self.target, &self.edit.after),
            false => fs::rename(&self.staged, &self.target),
        }
    }

    /// In place, since that needs no room on a disk that is full.
    fn undo(&self) -> io::Result<()> {
        match self.edit.before.is_empty() {
            true => fs::remove_file(&self.target),
            false => overwrite(&self.target, &self.edit.before),
        }
    }
}

fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    write_durably(&file, content)?;
    file.set_len(content.len() as u64)
}

/// Some file systems tell of a full disk only when they are made to write.
fn write_durably(mut file: &File, content: &[u8]) -> io::Result<()> {
    file.write_all(content)?;
    file.sync_all()
}

fn cannot_write(name: &str, error: &io::Error) -> anyhow::Error {
    Failure::usage(
        format!("nothing was applied: cannot write {name}: {error}"),
        "Make the file and its folder writable, with room on their disk, then apply again.",
    )
}

mod as_base64 {
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        (BASE64_STANDARD.decode(String::deserialize(deserializer)?)).map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests;
