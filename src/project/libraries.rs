//! What a classpath holds: its entries as the user writes them, and the test frameworks on it.

use std::env;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::files::{existing_folder, has_extension};
use crate::failure::Failure;

/// The entries behind a flag's values, each of which may be a list in the system's own form, and
/// may end in `*` for all the jars of a folder.
pub fn expand_classpath(flag: &str, values: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for value in values {
        let listed: Vec<PathBuf> = if value.exists() {
            vec![value.clone()]
        } else {
            env::split_paths(value).collect()
        };
        for entry in listed.iter().filter(|entry| !entry.as_os_str().is_empty()) {
            if entry.ends_with("*") {
                entries.extend(jars_in(&existing_folder(flag, &entry.with_file_name("."))?));
                continue;
            }
            entries.push(dunce::canonicalize(entry).map_err(|error| {
                Failure::usage(
                    format!("{flag}: {}: {error}", entry.display()),
                    "Give jars and class folders that exist, or 'folder/*' for a folder's jars.",
                )
            })?);
        }
    }
    Ok(entries)
}

pub fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut jars: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| has_extension(path, "jar"))
        .collect();
    jars.sort();
    jars
}

/// A part of a test framework, known by a class that only it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestLibrary {
    Junit3,
    Junit4,
    Jupiter,
    JupiterEngine,
    VintageEngine,
    Launcher,
    Testng,
}

const TEST_LIBRARIES: [(TestLibrary, &str); 7] = [
    (TestLibrary::Jupiter, "org/junit/jupiter/api/Test.class"),
    (TestLibrary::Junit4, "org/junit/Test.class"),
    (TestLibrary::Junit3, "junit/framework/TestCase.class"),
    (TestLibrary::Testng, "org/testng/TestNG.class"),
    (
        TestLibrary::JupiterEngine,
        "org/junit/jupiter/engine/JupiterTestEngine.class",
    ),
    (
        TestLibrary::VintageEngine,
        "org/junit/vintage/engine/VintageTestEngine.class",
    ),
    (
        TestLibrary::Launcher,
        "org/junit/platform/launcher/Launcher.class",
    ),
];

impl TestLibrary {
    pub fn name(self) -> &'static str {
        match self {
            Self::Junit3 => "JUnit 3",
            Self::Junit4 => "JUnit 4",
            Self::Jupiter => "JUnit Jupiter",
            Self::JupiterEngine => "Jupiter engine",
            Self::VintageEngine => "Vintage engine",
            Self::Launcher => "Platform launcher",
            Self::Testng => "TestNG",
        }
    }
}

/// The test libraries on a classpath, each with the first entry that holds it.
pub fn test_libraries(classpath: &[PathBuf]) -> Vec<(TestLibrary, &Path)> {
    let mut holders = [None; TEST_LIBRARIES.len()];
    for entry in classpath {
        let jar = File::open(entry).ok();
        let jar = jar.and_then(|file| zip::ZipArchive::new(BufReader::new(file)).ok());
        for (holder, (_, class)) in holders.iter_mut().zip(TEST_LIBRARIES) {
            let holds = match &jar {
                Some(jar) => jar.index_for_name(class).is_some(),
                None => entry.join(class).is_file(),
            };
            if holds {
                holder.get_or_insert(entry.as_path());
            }
        }
    }
    let libraries = TEST_LIBRARIES.into_iter().zip(holders);
    libraries
        .filter_map(|((library, _), holder)| Some((library, holder?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::files::tests::tree;

    #[test]
    fn a_list_and_a_star_expand_in_order() {
        let (_guard, root) = tree(&[
            ("lib/b.jar", ""),
            ("lib/a.JAR", ""),
            ("lib/notes.txt", ""),
            ("z.jar", ""),
        ]);
        let list = env::join_paths([root.join("z.jar"), root.join("lib/*")]).unwrap();
        assert_eq!(
            expand_classpath("--classpath", &[list.into()]).unwrap(),
            ["z.jar", "lib/a.JAR", "lib/b.jar"].map(|name| root.join(name))
        );
    }
}
