//! Finds and reads the source file of a mutant.

use std::fs;
use std::path::{Path, PathBuf};

use super::Mutant;
use crate::bytecode::ClassFile;
use crate::bytecode::package_of;
use crate::syntax;

const MAX_SOURCE_BYTES: u64 = 16 << 20;

/// Where the main sources of a module are.
#[derive(Clone)]
pub struct Sources {
    folders: Vec<PathBuf>,
    encoding: String,
}

impl Sources {
    pub fn new(folders: &[PathBuf], encoding: &str) -> Self {
        Self {
            folders: folders.to_vec(),
            encoding: encoding.to_owned(),
        }
    }

    /// The file and its text, in which every line ends in LF.
    pub fn read(&self, mutant: &Mutant) -> Option<(PathBuf, String)> {
        self.read_file_of(&mutant.class, &mutant.source_file)
    }

    /// The same for a class, given the file name that the compiler recorded.
    pub fn read_file_of(&self, class: &str, source_file: &str) -> Option<(PathBuf, String)> {
        let path = self.find(class, source_file)?;
        self.text(&path).map(|text| (path, text))
    }

    /// The text of a class's Java file, if that lies where its package says.
    pub(super) fn java_of(&self, class: &ClassFile) -> Option<String> {
        let file = class
            .source_file
            .as_ref()
            .filter(|file| file.ends_with(".java"))?;
        let relative = Path::new(&*class.name).with_file_name(Path::new(&**file).file_name()?);
        self.folders
            .iter()
            .find_map(|folder| self.text(&folder.join(&relative)))
    }

    fn text(&self, path: &Path) -> Option<String> {
        fs::metadata(path)
            .ok()
            .filter(|file| file.len() <= MAX_SOURCE_BYTES)?;
        let decoded = syntax::decode(&fs::read(path).ok()?, &self.encoding).ok()?;
        let mut text = decoded.replace("\r\n", "\n").replace('\r', "\n");
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Some(text)
    }

    fn find(&self, class: &str, source_file: &str) -> Option<PathBuf> {
        let relative = in_package_of(class, source_file);
        let parts: Vec<_> = relative.iter().collect();
        // Kotlin's convention leaves the folders of a project's root package out.
        let is_kotlin = source_file.ends_with(".kt");
        let omitted = 0..if is_kotlin { parts.len() } else { 1 };
        omitted
            .map(|count| parts[count..].iter().collect::<PathBuf>())
            .flat_map(|ending| self.folders.iter().map(move |folder| folder.join(&ending)))
            .find(|path| path.is_file())
            .or_else(|| syntax::find_source(&self.folders, class, &self.encoding))
    }
}

/// The folder of the mutant's package, and the name of its file.
pub fn relative_path(mutant: &Mutant) -> PathBuf {
    in_package_of(&mutant.class, &mutant.source_file)
}

fn in_package_of(class: &str, source_file: &str) -> PathBuf {
    let package = package_of(class);
    package.split('.').chain([source_file]).collect()
}
