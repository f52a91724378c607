//! From a class's name to the file that declares it.

use std::path::PathBuf;

use super::{Language, Source};

/// The file in `dirs` that declares the class or the class around it, whatever the file is called.
pub fn find_source(dirs: &[PathBuf], binary_name: &str, encoding: &str) -> Option<PathBuf> {
    let (package, class) = binary_name.rsplit_once('.').unwrap_or(("", binary_name));
    let outermost = class.split('$').next().unwrap_or(class);
    let folders = dirs.iter().map(|dir| dir.join(package.replace('.', "/")));

    let mut by_name = folders
        .clone()
        .map(|folder| folder.join(format!("{outermost}.java")));
    if let Some(file) = by_name.find(|file| file.is_file()) {
        return Some(file);
    }

    let declares = |file: &PathBuf| {
        let mentions = std::fs::read(file)
            .ok()
            .and_then(|bytes| super::decode(&bytes, encoding).ok())
            .is_some_and(|text| text.contains(outermost) || text.contains("\\u"));
        mentions
            && Source::read(file, encoding).is_ok_and(|source| {
                source.declared_types().iter().any(|declared| {
                    let rest = binary_name.strip_prefix(declared.as_str());
                    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
                })
            })
    };
    // Neither compiler insists that folders follow packages, so the whole tree is the last resort.
    let neighbours = folders.flat_map(|folder| source_files(folder, 1));
    let everything = dirs
        .iter()
        .flat_map(|dir| source_files(dir.clone(), usize::MAX));
    neighbours.chain(everything).find(declares)
}

fn source_files(folder: PathBuf, depth: usize) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(folder)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| Language::knows(path) && path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_classes_in_files_and_folders_of_other_names() {
        let root = tempfile::tempdir().unwrap();
        let dirs = [root.path().to_owned()];
        std::fs::create_dir(dirs[0].join("p")).unwrap();
        let usual = dirs[0].join("p/A.java");
        let misplaced = dirs[0].join("Stray.java");
        std::fs::write(&usual, "package p; class A {} class B { Stray s; }").unwrap();
        std::fs::write(&misplaced, "package p; class Stray {}").unwrap();

        let find = |name| find_source(&dirs, name, "UTF-8");
        assert_eq!(find("p.A$Inner"), Some(usual.clone()));
        assert_eq!(find("p.B$1"), Some(usual));
        assert_eq!(find("p.Stray"), Some(misplaced));
        assert_eq!(find("q.A"), None);

        let kotlin = dirs[0].join("Several.kt");
        std::fs::write(&kotlin, "package p\nclass K {\n inner class I\n}\nobject O").unwrap();
        assert_eq!(find("p.K$I"), Some(kotlin.clone()));
        assert_eq!(find("p.O"), Some(kotlin));
    }
}
