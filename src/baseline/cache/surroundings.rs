//! All that a test's result can depend on, other than the content of the module's own classes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

use super::classes::Classes;
use super::digest::{Digest, Digester};
use crate::jvm::inherited_variables;
use crate::lab::Lab;
use crate::project::{Module, files_below, has_extension, slashed};

/// A larger file is known by its size and date instead of its content.
const LARGEST_READ_BYTES: u64 = 64 << 20;
/// The names of files are looked for in resources up to this size.
const LARGEST_SEARCHED_BYTES: u64 = 256 << 10;
/// What libraries read from the working folder without being told to.
const CONVENTIONAL_NAMES: [&str; 4] = ["src", "config", "conf", ".env"];
const CONVENTIONAL_ENDINGS: [&str; 4] = ["properties", "conf", "yml", "yaml"];
const SOURCE_ENDINGS: [&str; 4] = ["java", "kt", "groovy", "scala"];
/// These change all the time, for reasons that no test cares about.
const NEVER_READ: [&str; 5] = [".caseharden", ".git", ".gradle", ".hg", "node_modules"];
/// These differ between shells and between CI jobs. They count only if a class names them.
const SHIFTING_VARIABLES: [&str; 9] = [
    "HOME",
    "HOSTNAME",
    "JAVA_HOME",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TERM",
    "USER",
    "USERNAME",
];

/// It holds no absolute path, so a checkout in another folder gets the same digest.
pub fn digest(lab: &Lab, classes: &Classes, excluded_tags: &[String]) -> Digest {
    let module = lab.module();
    let mut digester = Digester::default();
    let ourselves = env::current_exe().unwrap_or_default();
    digester.part(env!("CARGO_PKG_VERSION"));
    digester.digest(Digest::of_file(&ourselves));
    digester.part(&lab.jdk().version);
    digester.digest(Digest::of_file(&lab.jdk().home.join("release")));
    digester.part(format!("{:?} {excluded_tags:?}", lab.test_timeout()));
    let settings = settings(module, classes);
    digester.part(settings.join("\0"));
    digester.digest(classes.names().map(|it| Digest::of(it.as_ref())).collect());
    for (name, file) in &classes.resources {
        digester.part(name).digest(content(file));
    }
    for library in &module.libraries {
        digester.part(library.file_name().unwrap_or_default().as_encoded_bytes());
        digester.digest(tree(library, files_below(library)));
    }
    for place in places_that_tests_may_read(module, lab.project_root(), classes, &settings) {
        digester.part(slashed(&module.tests.working_dir, &place));
        digester.digest(tree(&place, data_below(&place, module)));
    }
    digester.finish()
}

fn settings(module: &Module, classes: &Classes) -> Vec<String> {
    let tests = &module.tests;
    let assignment = |(name, value): (&String, &String)| format!("{name}={value}");
    let inherited = inherited_variables()
        .filter(|(name, _)| {
            !SHIFTING_VARIABLES
                .iter()
                .any(|it| name == it && !classes.texts.contains(*it))
        })
        .map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let folder = module.dir.to_string_lossy();
    (tests.jvm_args.iter().cloned())
        .chain(tests.properties.iter().map(assignment))
        .chain(tests.environment.iter().map(assignment))
        .chain(inherited.collect::<BTreeSet<_>>())
        .chain([
            format!("{:?} {:?}", tests.include_tags, tests.exclude_tags),
            tests.working_dir.to_string_lossy().into_owned(),
        ])
        .map(|setting| setting.replace(&*folder, "."))
        .collect()
}

/// The source folders, and whatever in or above the working folder the project's code, resources or
/// settings name. The rest is left out, or every note and log there would empty the cache.
fn places_that_tests_may_read(
    module: &Module,
    project_root: &Path,
    classes: &Classes,
    settings: &[String],
) -> BTreeSet<PathBuf> {
    let resources: Vec<String> = (classes.resources.iter())
        .filter(|(_, file)| size(file) <= LARGEST_SEARCHED_BYTES)
        .filter_map(|(_, file)| Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned()))
        .collect();
    let texts = || classes.texts.iter().chain(settings).chain(&resources);
    let names: BTreeSet<&str> = (texts().flat_map(|text| text.split(['/', '\\'])))
        .chain(texts().flat_map(|text| text.split(|it| is_separator(it) || "/\\".contains(it))))
        .collect();
    let is_named = |path: &PathBuf| {
        let [name, stem] = [path.file_name(), path.file_stem()]
            .map(|part| part.unwrap_or_default().to_string_lossy());
        names.contains(&*name)
            || (names.contains(&*stem) && names.contains(&name[stem.len()..]))
            || CONVENTIONAL_NAMES.contains(&&*name)
            || CONVENTIONAL_ENDINGS
                .iter()
                .any(|it| has_extension(path, it))
    };
    let working_dir = &module.tests.working_dir;
    let entries = [working_dir, &module.dir].map(fs::read_dir);
    let inside = entries.into_iter().flatten().flatten().flatten();
    let above = (texts().flat_map(|text| text.split(is_separator)))
        .filter(|text| text.starts_with("../") && text.contains(char::is_alphanumeric))
        .map(|text| working_dir.join(text))
        .filter(|path| dunce::canonicalize(path).is_ok_and(|it| it.starts_with(project_root)));
    (inside.map(|entry| entry.path()).filter(is_named))
        .chain(above)
        .chain(module.sources.iter().chain(&module.test_sources).cloned())
        .collect()
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || "=:,;\"'<>".contains(character)
}

/// Without sources, which count through their classes, and without what builds and runs write.
fn data_below(place: &Path, module: &Module) -> impl Iterator<Item = PathBuf> {
    let below_any = |path: &Path, folders: [&[PathBuf]; 2]| {
        (folders.into_iter().flatten()).any(|folder| path.starts_with(folder))
    };
    let is_output = |path: &Path| {
        let mut folders = module.classes.iter().chain(&module.test_classes);
        NEVER_READ.iter().any(|name| path.ends_with(name))
            || folders.any(|folder| folder.starts_with(path))
            || (path.join("report.json").is_file() && path.join("reach.json").is_file())
    };
    let is_source = move |path: &Path| {
        SOURCE_ENDINGS.iter().any(|it| has_extension(path, it))
            && below_any(path, [&module.sources, &module.test_sources])
    };
    (WalkDir::new(place).follow_links(true).sort_by_file_name())
        .into_iter()
        .filter_entry(move |entry| !(entry.file_type().is_dir() && is_output(entry.path())))
        .flatten()
        .filter(move |entry| entry.file_type().is_file() && !is_source(entry.path()))
        .map(walkdir::DirEntry::into_path)
}

fn tree(root: &Path, files: impl Iterator<Item = PathBuf>) -> Digest {
    let mut digester = Digester::default();
    for file in files {
        digester.part(slashed(root, &file)).digest(content(&file));
    }
    digester.finish()
}

fn content(file: &Path) -> Digest {
    match fs::metadata(file) {
        Ok(data) if data.len() > LARGEST_READ_BYTES => {
            Digest::of(format!("{} {:?}", data.len(), data.modified().ok()).as_bytes())
        }
        _ => Digest::of_file(file),
    }
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |data| data.len())
}
