//! All that a test's result can depend on, other than the content of the module's own classes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::classes::Classes;
use super::data_files::data_files;
use super::digest::{Digest, Digester};
use crate::jvm::inherited_variables;
use crate::lab::Lab;
use crate::project::{Module, files_below, slashed};

/// A larger file is known by its size and date instead of its content.
const LARGEST_READ_BYTES: u64 = 64 << 20;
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
    digester.part(format!("{:?}", lab.allowances().texts()));
    let settings = settings(module, classes);
    digester.part(
        settings
            .join("\0")
            .replace(&*lab.project_root().to_string_lossy(), "."),
    );
    digester.digest(classes.names().map(|it| Digest::of(it.as_ref())).collect());
    for (name, file) in &classes.resources {
        digester.part(name).digest(match name.as_str() {
            "META-INF/MANIFEST.MF" => manifest(file),
            _ => content(file),
        });
    }
    for library in &module.libraries {
        digester.part(library.file_name().unwrap_or_default().as_encoded_bytes());
        digester.digest(tree(library, files_below(library)));
    }
    let data = data_files(module, lab.project_root(), classes, &settings);
    digester.digest(tree(lab.project_root(), data.into_iter()));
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
    (tests.jvm_args.iter().cloned())
        .chain(tests.properties.iter().map(assignment))
        .chain(tests.environment.iter().map(assignment))
        .chain(inherited.collect::<BTreeSet<_>>())
        .chain([
            format!("{:?} {:?}", tests.include_tags, tests.exclude_tags),
            tests.working_dir.to_string_lossy().into_owned(),
        ])
        .collect()
}

fn tree(root: &Path, files: impl Iterator<Item = PathBuf>) -> Digest {
    let mut digester = Digester::default();
    for file in files {
        digester.part(slashed(root, &file)).digest(content(&file));
    }
    digester.finish()
}

/// Without the time at which bnd wrote it, which is new after every edit to main code.
fn manifest(file: &Path) -> Digest {
    let bytes = fs::read(file).unwrap_or_default();
    let lines = bytes.split(|byte| *byte == b'\n');
    lines
        .filter(|line| !line.starts_with(b"Bnd-LastModified:"))
        .map(Digest::of)
        .collect()
}

fn content(file: &Path) -> Digest {
    match fs::metadata(file) {
        Ok(data) if data.len() > LARGEST_READ_BYTES => {
            Digest::of(format!("{} {:?}", data.len(), data.modified().ok()).as_bytes())
        }
        _ => Digest::of_file(file),
    }
}
