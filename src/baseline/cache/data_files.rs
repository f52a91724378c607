//! The files outside the class folders that a module's tests may read.
//!
//! They are those in the source folders, those that libraries read by convention, and whatever the
//! project's code, resources or settings name. Taking every file would let each note and log in the
//! working folder empty the cache.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::classes::Classes;
use crate::project::{Module, has_extension};
use crate::store::is_cache_file;

/// The names of files are looked for in resources up to this size.
const LARGEST_SEARCHED_BYTES: u64 = 256 << 10;
const LONGEST_PATH_BYTES: usize = 1000;
const CONVENTIONAL_NAMES: [&str; 4] = ["src", "config", "conf", ".env"];
const CONVENTIONAL_ENDINGS: [&str; 4] = ["properties", "conf", "yml", "yaml"];
const SOURCE_ENDINGS: [&str; 4] = ["java", "kt", "groovy", "scala"];
/// These change all the time, for reasons that no test cares about.
const NEVER_READ: [&str; 5] = [".caseharden", ".git", ".gradle", ".hg", "node_modules"];

pub fn data_files(
    module: &Module,
    project_root: &Path,
    classes: &Classes,
    settings: &[String],
) -> BTreeSet<PathBuf> {
    let resources: Vec<String> = (classes.resources.iter())
        .filter(|(_, file)| {
            file.metadata()
                .is_ok_and(|it| it.len() <= LARGEST_SEARCHED_BYTES)
        })
        .filter_map(|(_, file)| Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned()))
        .collect();
    // A path may be a whole text with spaces in it, or one word of a longer text.
    let texts = || classes.texts.iter().chain(settings).chain(&resources);
    let values = settings.iter().filter_map(|it| Some(it.split_once('=')?.1));
    let paths: BTreeSet<&str> = (texts().map(String::as_str).chain(values))
        .chain(texts().flat_map(|text| text.split(is_separator)))
        .filter(|path| path.len() <= LONGEST_PATH_BYTES)
        .collect();
    let working_dir = &module.tests.working_dir;
    let spelled_out = (paths.iter().filter(|path| path.contains(['/', '\\'])))
        .map(|path| working_dir.join(path))
        .filter(|path| path.starts_with(project_root) && path.exists())
        .filter_map(|path| dunce::canonicalize(path).ok())
        .filter(|path| path.starts_with(project_root));
    let names: BTreeSet<&str> = paths.iter().flat_map(|it| it.split(['/', '\\'])).collect();
    let entries = [working_dir, &module.dir].map(fs::read_dir);
    let entries = entries.into_iter().flatten().flatten().flatten();
    let places: BTreeSet<PathBuf> = (entries.map(|entry| entry.path()))
        .filter(|path| is_named(path, &names))
        .chain(spelled_out)
        .chain(module.sources.iter().chain(&module.test_sources).cloned())
        .collect();
    places
        .iter()
        .flat_map(|place| data_below(place, module))
        .collect()
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || "=:,;\"'<>".contains(character)
}

fn is_named(path: &Path, names: &BTreeSet<&str>) -> bool {
    let [name, stem] =
        [path.file_name(), path.file_stem()].map(|part| part.unwrap_or_default().to_string_lossy());
    names.contains(&*name)
        || (names.contains(&*stem) && names.contains(&name[stem.len()..]))
        || CONVENTIONAL_NAMES.contains(&&*name)
        || CONVENTIONAL_ENDINGS
            .iter()
            .any(|it| has_extension(path, it))
}

/// Without sources, which count through their classes, and without what builds and runs write.
fn data_below(place: &Path, module: &Module) -> impl Iterator<Item = PathBuf> {
    let class_folders = || module.classes.iter().chain(&module.test_classes);
    let is_output = move |path: &Path| {
        NEVER_READ.iter().any(|name| path.ends_with(name))
            || class_folders().any(|folder| folder.starts_with(path) || path.starts_with(folder))
            || is_repository(path, module)
            || (path.join("report.json").is_file() && path.join("reach.json").is_file())
    };
    let is_data = move |path: &Path| {
        let is_source = SOURCE_ENDINGS.iter().any(|it| has_extension(path, it))
            && (module.sources.iter().chain(&module.test_sources)).any(|it| path.starts_with(it));
        !is_source && !is_cache_file(path) && !class_folders().any(|it| path.starts_with(it))
    };
    (WalkDir::new(place).follow_links(true).into_iter())
        .filter_entry(move |entry| !(entry.file_type().is_dir() && is_output(entry.path())))
        .flatten()
        .filter(move |entry| entry.file_type().is_file() && is_data(entry.path()))
        .map(walkdir::DirEntry::into_path)
}

/// CI often keeps Maven's local repository inside the project, and Surefire names it to the tests.
fn is_repository(folder: &Path, module: &Module) -> bool {
    let named = module.tests.properties.get("localRepository");
    named.is_some_and(|repository| folder == Path::new(repository))
}
