//! Decides whether the class folders match the sources, and has the build put right those that do not.
//!
//! Maven goes by file times alone, and leaves the copies of deleted files behind. We go by content,
//! and take away what is out of date before Maven starts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::inputs::{Half, Inputs, Product, is_left_by_a_tool};
use super::snapshot::Snapshot;
use crate::project::files::{files_below, has_extension, modified};

/// The files of each class folder, and those that it is made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents(BTreeMap<PathBuf, Folder>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Folder {
    inputs: Snapshot,
    outputs: Snapshot,
}

impl Folder {
    /// Tests and later phases add files to a class folder, which harm nothing unless they are classes.
    fn first_difference<'a>(&'a self, compiled: &'a Self) -> Option<&'a Path> {
        let outputs = self.outputs.differences(&compiled.outputs);
        let outputs =
            outputs.filter(|it| has_extension(it, "class") || compiled.outputs.get(it).is_some());
        self.inputs
            .differences(&compiled.inputs)
            .chain(outputs)
            .next()
    }
}

impl Contents {
    pub fn read(halves: &[Half], state_dir: &Path, earlier: &Self) -> Result<Self> {
        let mut folders = BTreeMap::new();
        for half in halves {
            let earlier = earlier.of(half);
            let folder = Folder {
                inputs: Snapshot::take(Inputs::of(half)?.files(state_dir), &earlier.inputs),
                outputs: Snapshot::take(files_below(&half.set.output), &earlier.outputs),
            };
            folders.insert(half.set.output.clone(), folder);
        }
        Ok(Self(folders))
    }

    /// For the contents after a build that began at `start`, when they were `before`.
    pub fn doubting_changes_since(mut self, start: SystemTime, before: &Self) -> Self {
        for (output, folder) in &mut self.0 {
            let before = before.0.get(output).unwrap_or(&EMPTY);
            let inputs = std::mem::take(&mut folder.inputs);
            folder.inputs = inputs.doubting_changes_since(start, &before.inputs);
        }
        self
    }

    fn of(&self, half: &Half) -> &Folder {
        self.0.get(&half.set.output).unwrap_or(&EMPTY)
    }

    /// A file that is not as it was when the project was `compiled`.
    pub fn first_difference<'a>(&'a self, compiled: &'a Self) -> Option<&'a Path> {
        self.0.iter().find_map(|(output, folder)| {
            folder.first_difference(compiled.0.get(output).unwrap_or(&EMPTY))
        })
    }

    /// Deletes the classes and copies that have to be made again: those of the folders that
    /// changed and of all that are compiled against them, or of every folder. Files that no
    /// known input accounts for stay, since the build might not bring them back.
    pub fn remove_outdated(&self, compiled: &Self, halves: &[Half], every: bool) -> Result<()> {
        let mut outdated: BTreeSet<&PathBuf> = BTreeSet::new();
        for half in halves {
            let (now, then) = (self.of(half), compiled.of(half));
            if !every
                && now.first_difference(then).is_none()
                && !half.upstream.iter().any(|it| outdated.contains(it))
            {
                continue;
            }
            outdated.insert(&half.set.output);
            let inputs = Inputs::of(half)?;
            let known = || now.inputs.paths().chain(then.inputs.paths());
            let products: BTreeSet<_> = known()
                .flat_map(|input| inputs.products(input))
                .map(|(Product::Class(path) | Product::Copy(path))| path)
                .collect();
            for output in now.outputs.paths() {
                let is_made = products.contains(output) || products.contains(&outer_class(output));
                // A resource folder may lie inside the class folder, and then holds the only copy.
                if is_made && now.inputs.get(output).is_none() {
                    fs::remove_file(output)
                        .with_context(|| format!("cannot delete {}", output.display()))?;
                }
            }
        }
        Ok(())
    }

    /// Why the classes cannot be used as they are, although the user's own build may have run since
    /// they were `compiled`.
    pub fn objection(&self, compiled: &Self, halves: &[Half]) -> Result<Option<String>> {
        for half in halves {
            let (now, then) = (self.of(half), compiled.of(half));
            if now.first_difference(then).is_none() {
                continue;
            }
            let inputs = Inputs::of(half)?;
            let judge = Judge::new(half, now, then);
            for input in now.inputs.paths().chain(then.inputs.paths()) {
                if let Some(objection) = judge.objection(input, &inputs.products(input)) {
                    return Ok(Some(format!("{} {objection}", input.display())));
                }
            }
        }
        Ok(None)
    }
}

static EMPTY: LazyLock<Folder> = LazyLock::new(Folder::default);

/// `a/B.class` for `a/B$1.class`; any other path as it is.
fn outer_class(output: &Path) -> PathBuf {
    let name = output.file_name().unwrap_or_default().to_string_lossy();
    match name.split_once('$') {
        Some((outer, _)) if has_extension(output, "class") => {
            output.with_file_name(format!("{outer}.class"))
        }
        _ => output.to_path_buf(),
    }
}

/// Holds each input of a folder against its products.
struct Judge<'a> {
    now: &'a Folder,
    then: &'a Folder,
    newest_class: Option<SystemTime>,
    generates_sources: bool,
}

impl<'a> Judge<'a> {
    const CHANGED: &'static str = "has changed since it was compiled";

    fn new(half: &Half, now: &'a Folder, then: &'a Folder) -> Self {
        let classes = now.outputs.paths().filter(|it| has_extension(it, "class"));
        let mut roots = half.set.roots.iter();
        Self {
            now,
            then,
            newest_class: classes.filter_map(modified).max(),
            generates_sources: roots.any(|root| {
                root.starts_with(&half.build_dir) && files_below(root).next().is_some()
            }),
        }
    }

    fn objection(&self, input: &Path, products: &[Product]) -> Option<&'static str> {
        if products.is_empty() {
            let is_new = !self.is_as_compiled(input) && modified(input) > self.newest_class;
            return (self.generates_sources && is_new).then_some(Self::CHANGED);
        }
        products.iter().find_map(|it| self.objection_to(input, it))
    }

    fn is_as_compiled(&self, input: &Path) -> bool {
        self.now.inputs.agrees_on(&self.then.inputs, input)
    }

    fn objection_to(&self, input: &Path, product: &Product) -> Option<&'static str> {
        let (Product::Class(output) | Product::Copy(output)) = product;
        let (stamp, earlier_stamp) = (self.now.outputs.get(output), self.then.outputs.get(output));
        if self.now.inputs.get(input).is_none() {
            return stamp.map(|_| "was deleted, but what was made from it is still there");
        }
        if !output.exists() {
            let is_due = match product {
                Product::Copy(_) => {
                    !is_left_by_a_tool(input)
                        && (earlier_stamp.is_some() || !self.is_as_compiled(input))
                }
                Product::Class(_) => {
                    earlier_stamp.is_some()
                        || (!self.is_as_compiled(input) && modified(input) > self.newest_class)
                }
            };
            return is_due.then_some("has not been compiled");
        }
        let is_stale = if self.is_as_compiled(input) {
            !self.now.outputs.agrees_on(&self.then.outputs, output)
                && modified(input) > modified(output)
        } else {
            let was_known = self.then.inputs.get(input).is_some();
            (was_known && stamp.is_some() && stamp == earlier_stamp)
                || modified(input) > modified(output)
        };
        is_stale.then_some(Self::CHANGED)
    }
}

#[cfg(test)]
mod tests;
