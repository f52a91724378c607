//! A project with no build tool: the user names its folders and jars, and compiles it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{existing_folder, files_below, has_extension, modified};
use super::libraries::{TestLibrary, expand_classpath, test_libraries};
use super::patterns::PathFilter;
use super::{Jdk, Module, ProjectSettings, TestSettings};
use crate::failure::Failure;

/// A class file's major version, less this, is the Java release that it is for.
const MAJOR_VERSION_OFFSET: u32 = 44;

pub fn module(settings: &ProjectSettings, root: &Path, jdk: &Jdk) -> Result<Module> {
    let classes = class_folders("--classes", &settings.classes)?;
    let sources = folders("--sources", &settings.sources)?;
    let test_sources = folders("--test-sources", &settings.test_sources)?;
    let has_no_tests = !test_sources.is_empty()
        && test_sources
            .iter()
            .all(|it| files_below(it).next().is_none());
    let test_classes = match has_no_tests && !settings.test_classes.is_empty() {
        true => folders("--test-classes", &settings.test_classes)?,
        false => class_folders("--test-classes", &settings.test_classes)?,
    };
    refuse_stale(&sources, &classes)?;
    refuse_stale(&test_sources, &test_classes)?;
    release_of(&classes, jdk)?;

    // A class folder that is also listed as a library would be loaded unmutated.
    let mut libraries = expand_classpath("--classpath", &settings.classpath)?;
    libraries.retain(|entry| !classes.contains(entry) && !test_classes.contains(entry));
    let offered = PathFilter::of_test_patterns(&[], &[])?.classes_in(&test_classes);
    let name = root.file_name().unwrap_or(root.as_os_str());
    Ok(Module {
        name: name.to_string_lossy().into_owned(),
        dir: root.to_path_buf(),
        jdk: None,
        generated_sources: Vec::new(),
        release: release_of(
            if has_no_tests {
                &classes
            } else {
                &test_classes
            },
            jdk,
        )?,
        encoding: likely_encoding(sources.iter().chain(&test_sources)).to_string(),
        sources,
        test_sources,
        missing_test_sources: Vec::new(),
        classes,
        test_classes,
        libraries,
        compile_only: Vec::new(),
        javac_args: Vec::new(),
        kotlin: Default::default(),
        tests: TestSettings {
            classes: offered.into_iter().collect(),
            jvm_args: vec!["-ea".to_string()],
            working_dir: root.to_path_buf(),
            ..TestSettings::default()
        },
    })
}

/// With no build tool to fetch what is missing, the classpath has to hold all that runs the tests.
pub fn require_test_framework(module: &Module) -> Result<()> {
    let found = test_libraries(&module.libraries);
    let has = |wanted| found.iter().any(|(library, _)| *library == wanted);
    let frameworks = [
        TestLibrary::Jupiter,
        TestLibrary::Junit3,
        TestLibrary::Launcher,
        TestLibrary::Testng,
    ];
    if !frameworks.into_iter().any(has) {
        return Err(Failure::project(
            "the classpath holds no JUnit or TestNG",
            "Add the framework's jars, and the other libraries that the tests need, with --classpath.",
        ));
    }
    let missing: Vec<_> = [
        (TestLibrary::Launcher, "junit-platform-launcher"),
        (TestLibrary::JupiterEngine, "junit-jupiter-engine"),
    ]
    .into_iter()
    .filter(|(library, _)| has(TestLibrary::Jupiter) && !has(*library))
    .map(|(_, artifact)| artifact)
    .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(" and ");
    Err(Failure::project(
        format!("the classpath holds JUnit Jupiter, but lacks {missing} to run its tests"),
        format!(
            "Add {missing} of the same JUnit release, or junit-platform-console-standalone, to --classpath."
        ),
    ))
}

pub fn folders(flag: &str, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    given
        .iter()
        .map(|path| existing_folder(flag, path))
        .collect()
}

fn class_folders(flag: &str, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if given.is_empty() {
        return Err(Failure::usage(
            format!("a project with no build tool needs {flag}"),
            "Give both --classes and --test-classes; to add a jar to a Maven project, use --extra-classpath.",
        ));
    }
    let found = folders(flag, given)?;
    if class_files(&found).next().is_none() {
        return Err(Failure::project(
            format!("{flag}: there is no class file in {}", found[0].display()),
            "Compile the project, and name the folder that javac wrote to.",
        ));
    }
    Ok(found)
}

fn class_files(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let files = folders.iter().flat_map(|folder| files_below(folder));
    files.filter(|file| has_extension(file, "class"))
}

fn java_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    files_below(folder).filter(|file| has_extension(file, "java"))
}

/// A source need not yield a class of its own name, so one without is held against the newest class.
pub fn refuse_stale(sources: &[PathBuf], classes: &[PathBuf]) -> Result<()> {
    let newest = class_files(classes)
        .filter_map(|file| modified(&file))
        .max();
    for folder in sources {
        for source in java_files(folder) {
            let class = source.strip_prefix(folder)?.with_extension("class");
            let compiled = classes.iter().find_map(|dir| modified(&dir.join(&class)));
            if modified(&source) > compiled.or(newest) {
                return Err(Failure::project(
                    format!("the classes are stale: {} is newer", source.display()),
                    "Compile the project again; with a plain classpath there is no build tool to do it.",
                ));
            }
        }
    }
    Ok(())
}

/// The newest Java release that these classes were compiled for, if the JDK can load it.
fn release_of(classes: &[PathBuf], jdk: &Jdk) -> Result<Option<u32>> {
    let release_of_file = |path: PathBuf| {
        let mut header = [0; 8];
        File::open(&path).ok()?.read_exact(&mut header).ok()?;
        let major = u32::from(u16::from_be_bytes([header[6], header[7]]));
        let is_class = header.starts_with(b"\xCA\xFE\xBA\xBE");
        is_class.then_some((major.checked_sub(MAJOR_VERSION_OFFSET)?, path))
    };
    let newest = class_files(classes)
        .filter(|path| !path.ends_with("module-info.class"))
        .filter(|path| !path.iter().any(|part| part == "META-INF"))
        .filter_map(release_of_file)
        .max();
    match newest {
        Some((release, path)) if release > jdk.release => Err(Failure::project(
            format!(
                "{} is compiled for Java {release}, but the JDK at {} is Java {}",
                path.display(),
                jdk.home.display(),
                jdk.release
            ),
            format!("Name a JDK {release} or later with --java-home."),
        )),
        _ => Ok(newest.map(|(release, _)| release)),
    }
}

/// Latin-1 keeps every byte, so it is the safe reading of sources that are not UTF-8.
pub fn likely_encoding<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> &'static str {
    let all_utf_8 = folders
        .flat_map(|folder| java_files(folder))
        .filter_map(|file| fs::read(file).ok())
        .all(|bytes| str::from_utf8(&bytes).is_ok());
    if all_utf_8 { "UTF-8" } else { "ISO-8859-1" }
}
