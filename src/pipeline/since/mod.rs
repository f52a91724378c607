//! `--since`: what has changed since the merge base, and the mutants that this selects.

mod changed_tests;
mod git;
mod lines;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use changed_tests::ChangedTests;
pub use git::Repository;

use crate::bytecode::package_of;
use crate::bytecode::{ClassFile, Method};
use crate::failure::Failure;
use crate::mutants::{Catalog, Mutant, MutantNo, Sources};
use crate::project::Module;
use git::Difference;
use lines::Edit;

const MAX_SOURCE_BYTES: u64 = 16 << 20;
const SOURCE_ENDINGS: [&str; 4] = ["java", "kt", "groovy", "scala"];

/// The working tree against the merge base.
#[derive(Default)]
pub struct Change {
    pub merge_base: String,
    /// By present path, or by the last one if the file is gone.
    sources: BTreeMap<PathBuf, Edit>,
    /// Any of them may be a test's resource.
    other_files: Vec<PathBuf>,
}

impl Change {
    pub fn since(reference: &str, root: &Path) -> Result<Self> {
        let repository = Repository::around(root)?;
        let mut change = Self {
            merge_base: repository.merge_base(reference)?,
            ..Self::default()
        };
        for Difference { path, old } in repository.differences(&change.merge_base)? {
            if path.is_dir() {
                // A submodule, whose history is not ours to ask about.
                let files = walkdir::WalkDir::new(&path).into_iter().flatten();
                for file in files.filter(|it| is_source(it.path())) {
                    change.add_source(file.path(), &[])?;
                }
            } else if is_source(&path) {
                let old = old.map(|blob| repository.content(&blob)).transpose()?;
                change.add_source(&path, &old.unwrap_or_default())?;
            } else if may_be_a_resource(&path, root) {
                change.other_files.push(path);
            }
        }
        Ok(change)
    }

    fn add_source(&mut self, path: &Path, old: &[u8]) -> Result<()> {
        let unreadable = |why: &dyn std::fmt::Display| {
            Failure::usage(
                format!("--since cannot read {}: {why}", path.display()),
                "Have git ignore it, or leave --since out.",
            )
        };
        let new = match fs::metadata(path) {
            Ok(file) if file.len() > MAX_SOURCE_BYTES => {
                return Err(unreadable(&"it is larger than 16 MB"));
            }
            Ok(file) if file.is_file() => fs::read(path).map_err(|error| unreadable(&error))?,
            _ => Vec::new(),
        };
        // The project's encoding is not known yet. This one gives every byte a character of its own.
        let text = |bytes| encoding_rs::WINDOWS_1252.decode(bytes).0;
        let is_java = path.extension().is_some_and(|it| it == "java");
        let edit = Edit::between(&text(old), &text(&new), is_java);
        if !(edit.added.is_empty() && edit.removed.is_empty()) {
            self.sources.insert(path.to_owned(), edit);
        }
        Ok(())
    }

    pub fn has_edited(&self, source: &Path) -> bool {
        dunce::canonicalize(source).is_ok_and(|it| self.sources.contains_key(&it))
    }

    /// Whether it is worth loading the project.
    pub fn may_select_mutants(&self) -> bool {
        !(self.sources.is_empty() && self.other_files.is_empty())
    }

    /// The mutants on changed lines of main code.
    pub fn mutants_in(&self, module: &Module, catalog: &Catalog) -> BTreeSet<MutantNo> {
        let mut selected = BTreeSet::new();
        for mutants in catalog.mutants().chunk_by(|a, b| a.class == b.class) {
            let Mutant {
                class, source_file, ..
            } = &mutants[0];
            let Some(edit) = self.edit_of(class, source_file, &module.sources) else {
                continue;
            };
            let class = read_class(&module.classes, class);
            let touches_its_method = |mutant: &Mutant| {
                let mut methods = class.iter().flat_map(|it| &it.methods);
                let method = methods
                    .find(|it| *it.name == mutant.method && *it.descriptor == mutant.descriptor);
                let lines = method.and_then(lines_of).map(|it| edit.with_heading(it));
                lines.is_some_and(|it| edit.touched.range(it).next().is_some())
            };
            let is_selected = |it: &&Mutant| {
                // Without line numbers, any change of the file may be to this mutant.
                it.line == 0
                    || edit.touched.contains(&it.line)
                    || (it.operator.replaces_the_body() && touches_its_method(it))
            };
            selected.extend(mutants.iter().filter(is_selected).map(|it| it.no));
        }
        selected
    }

    /// The mutants on lines that name a changed constant.
    pub fn users_of_constants(&self, module: &Module, catalog: &Catalog) -> Vec<MutantNo> {
        let edits = self
            .sources
            .iter()
            .filter(|(path, _)| !is_below(path, &module.test_sources));
        let constants: BTreeSet<&str> = edits.flat_map(|(_, edit)| edit.constants()).collect();
        if constants.is_empty() {
            return Vec::new();
        }
        let sources = Sources::new(&module.sources, &module.encoding);
        let mut users = Vec::new();
        for mutants in catalog.mutants().chunk_by(|a, b| a.class == b.class) {
            let (_, text) = sources.read(&mutants[0]).unwrap_or_default();
            let names_one = |line: &str| lines::words(line).any(|word| constants.contains(word));
            let lines: BTreeSet<u32> = (1..)
                .zip(text.lines())
                .filter(|(_, line)| names_one(line))
                .map(|(number, _)| number)
                .collect();
            users.extend(
                mutants
                    .iter()
                    .filter(|it| lines.contains(&it.line))
                    .map(|it| it.no),
            );
        }
        users
    }

    /// The edit to the file that a class was compiled from.
    fn edit_of(&self, class: &str, source_file: &str, folders: &[PathBuf]) -> Option<&Edit> {
        let package = package_of(class);
        let relative: PathBuf = package.split('.').chain([source_file]).collect();
        let mut in_place = folders.iter().map(|folder| folder.join(&relative));
        if let Some(path) = in_place.find_map(|it| dunce::canonicalize(it).ok()) {
            return self.sources.get(&path);
        }
        // Folders need not follow packages, and the build may not have named every source folder.
        let is_it = |path: &Path| {
            path.ends_with(&relative) || (path.ends_with(source_file) && is_below(path, folders))
        };
        let mut sources = self.sources.iter();
        sources.find(|(path, _)| is_it(path)).map(|(_, edit)| edit)
    }
}

fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| SOURCE_ENDINGS.iter().any(|it| ending == *it))
}

/// Files at the root, in its hidden folders and in its documentation are not.
fn may_be_a_resource(path: &Path, root: &Path) -> bool {
    let folder = path.strip_prefix(root).ok().and_then(Path::parent);
    let first = folder.and_then(|it| it.iter().next());
    first.is_some_and(|name| !name.to_string_lossy().starts_with('.') && name != "docs")
}

fn is_below(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

fn read_class(folders: &[PathBuf], name: &str) -> Option<ClassFile> {
    let file = format!("{}.class", name.replace('.', "/"));
    let bytes = folders
        .iter()
        .find_map(|it| fs::read(it.join(&file)).ok())?;
    ClassFile::parse(&bytes).ok()
}

fn lines_of(method: &Method) -> Option<RangeInclusive<u32>> {
    let lines = method
        .code
        .as_ref()?
        .lines
        .iter()
        .map(|(_, it)| u32::from(*it));
    Some(lines.clone().min()?..=lines.max()?)
}
