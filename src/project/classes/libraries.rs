//! Finds single classes of the libraries and of the JDK, with no JVM.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::ClassSet;
use super::container::{Container, MAX_FILE_MEGABYTES, read_entry};
use super::runtime_image::RuntimeImage;
use crate::bytecode::ClassFile;
use crate::project::Jdk;

/// A library that cannot be read counts as missing, and its classes as unknown.
pub struct Libraries(Vec<Library>);

enum Library {
    Image(RuntimeImage),
    Folder(PathBuf),
    Jar(ZipArchive<BufReader<File>>),
    Nested(Container),
}

impl Libraries {
    pub(in crate::project) fn open(
        classes: &ClassSet,
        classpath: &[PathBuf],
        jdk: Option<&Jdk>,
    ) -> Self {
        let mut libraries = Vec::new();
        if let Some(jdk) = jdk {
            let image = RuntimeImage::open(&jdk.home.join("lib/modules")).map(Library::Image);
            libraries.extend(image.or_else(|| on_disk(&jdk.home.join("jre/lib/rt.jar"))));
        }
        libraries.extend(classpath.iter().filter_map(|entry| on_disk(entry)));
        for input in classes.inputs().iter().filter(|it| may_hold_jars(it)) {
            let Ok(mut outer) = Container::open(input) else {
                continue;
            };
            let names = outer.names.clone();
            let jars = (0..names.len()).filter(|index| names[*index].ends_with(".jar"));
            libraries.extend(jars.filter_map(|it| outer.nested(it).ok().map(Library::Nested)));
        }
        Self(libraries)
    }

    /// Takes an internal name.
    pub fn find(&mut self, class: &str) -> Option<ClassFile> {
        let file = format!("{class}.class");
        let bytes = self.0.iter_mut().find_map(|library| match library {
            Library::Image(image) => image.read(&file),
            Library::Folder(_) if class.contains('.') || class.starts_with('/') => None,
            Library::Folder(folder) => fs::read(folder.join(&file)).ok(),
            Library::Jar(jar) => {
                read_entry(jar, jar.index_for_name(&file)?, MAX_FILE_MEGABYTES).ok()
            }
            Library::Nested(jar) => jar.read(jar.index_of(&file)?).ok(),
        })?;
        ClassFile::skim(&bytes).ok()
    }
}

fn on_disk(path: &Path) -> Option<Library> {
    if path.is_dir() {
        return Some(Library::Folder(path.to_owned()));
    }
    let file = BufReader::new(File::open(path).ok()?);
    ZipArchive::new(file).ok().map(Library::Jar)
}

/// Looks only at an archive's list of names.
fn may_hold_jars(input: &Path) -> bool {
    match on_disk(input) {
        Some(Library::Jar(jar)) => jar.file_names().flatten().any(|it| it.ends_with(".jar")),
        _ => true,
    }
}
