//! A module's main and test classes: their content, and what each can use without calling it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use fixedbitset::FixedBitSet;

use super::digest::{Digest, Digester};
use crate::bytecode::opcode::{GETSTATIC, LDC, PUTSTATIC};
use crate::bytecode::{ClassFile, Member};
use crate::project::{Module, files_below, has_extension, slashed};

/// Code that names one of these can run or read classes where our loader does not see it.
const WAYS_AROUND_THE_LOADER: [&str; 7] = [
    "getSystemClassLoader",
    "getSystemResource",
    "getCodeSource",
    "java.class.path",
    "java/lang/Process",
    "java/lang/ProcessBuilder",
    "java/net/URLClassLoader",
];
/// Nothing can be cached in a constant of one of these types.
const UNCHANGING_TYPES: [&str; 5] = [
    "Ljava/lang/String;",
    "Ljava/math/BigDecimal;",
    "Ljava/math/BigInteger;",
    "Ljava/util/regex/Pattern;",
    "Lorg/slf4j/Logger;",
];

/// Classes by their place in [`Classes`], which stays the same while the list of names does.
pub type ClassSet = FixedBitSet;

pub struct Classes {
    /// Sorted by name.
    classes: Vec<Class>,
    /// Their string constants and whatever else in them could name a file.
    pub texts: BTreeSet<String>,
    /// The files in the class folders that are not classes, by their path from that folder.
    pub resources: Vec<(String, PathBuf)>,
}

#[derive(Default)]
pub struct Class {
    pub name: String,
    pub digest: Digest,
    pub is_test: bool,
    /// Its supertypes, the owners of the static fields that it uses, and its class literals.
    pub used_without_a_call: Vec<usize>,
    /// Every class that it names.
    pub named: Vec<usize>,
    pub has_initialiser: bool,
    /// Whether a static field of it can come to hold something after the initialiser has run.
    pub can_cache: bool,
    pub evades_the_loader: bool,
}

impl Classes {
    pub fn read(module: &Module) -> Self {
        let mut files: BTreeMap<String, Vec<(bool, PathBuf)>> = BTreeMap::new();
        let mut resources = Vec::new();
        let tests = module.test_classes.iter().map(|folder| (true, folder));
        for (is_test, folder) in tests.chain(module.classes.iter().map(|it| (false, it))) {
            for file in files_below(folder) {
                let path = slashed(folder, &file);
                match class_name(&path) {
                    Some(name) => files.entry(name).or_default().push((is_test, file)),
                    None => resources.push((path, file)),
                }
            }
        }
        let mut all = Self {
            classes: (files.keys().cloned())
                .map(|name| Class {
                    name,
                    ..Class::default()
                })
                .collect(),
            texts: BTreeSet::new(),
            resources,
        };
        for (index, copies) in files.values().enumerate() {
            let mut digester = Digester::default();
            for (is_test, file) in copies {
                let bytes = fs::read(file).unwrap_or_default();
                digester.part(&bytes);
                all.classes[index].is_test |= is_test;
                match ClassFile::parse(&bytes) {
                    Ok(parsed) => all.study(index, &parsed),
                    Err(_) => all.classes[index].evades_the_loader = true,
                }
            }
            all.classes[index].digest = digester.finish();
        }
        all
    }

    pub fn get(&self, index: usize) -> &Class {
        &self.classes[index]
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        (self.classes)
            .binary_search_by(|class| class.name.as_str().cmp(name))
            .ok()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|class| class.name.as_str())
    }

    pub fn none(&self) -> ClassSet {
        ClassSet::with_capacity(self.classes.len())
    }

    pub fn all(&self) -> ClassSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    /// Names that are not the module's are left out.
    pub fn set_of(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> ClassSet {
        let mut set = self.none();
        set.extend(
            names
                .into_iter()
                .filter_map(|it| self.index_of(it.as_ref())),
        );
        set
    }

    pub fn digest_of(&self, indexes: impl Iterator<Item = usize>) -> Digest {
        indexes.map(|index| self.classes[index].digest).collect()
    }

    fn study(&mut self, index: usize, file: &ClassFile) {
        let mut used: Vec<&str> = (file.superclass.iter().chain(&file.interfaces))
            .map(|name| &**name)
            .collect();
        let (mut has_initialiser, mut can_cache) = (false, false);
        for method in &file.methods {
            has_initialiser |= method.is_class_initialiser();
            for instruction in method.code.iter().flat_map(|code| &code.instructions) {
                match (instruction.opcode, instruction.constant()) {
                    (LDC, Some(at)) => used.extend(file.pool.class(at).map(|name| &**name)),
                    (opcode @ (GETSTATIC | PUTSTATIC), Some(at)) => {
                        let field = file.pool.member(at).ok();
                        used.extend(field.map(|field| field.owner));
                        can_cache |= opcode == PUTSTATIC
                            && !(method.is_class_initialiser() && field.is_some_and(is_unchanging));
                    }
                    _ => {}
                }
            }
        }
        let used = self.indexes_of(used.into_iter());
        let named = self.indexes_of(file.pool.classes());
        let paths = file.pool.texts().filter(|text| text.contains('.'));
        for text in file.pool.strings().chain(paths) {
            if !self.texts.contains(text) {
                self.texts.insert(text.to_owned());
            }
        }
        let class = &mut self.classes[index];
        class.used_without_a_call.extend(used);
        class.named.extend(named);
        class.has_initialiser |= has_initialiser;
        class.can_cache |= can_cache;
        class.evades_the_loader |=
            (file.pool.texts()).any(|text| WAYS_AROUND_THE_LOADER.contains(&text));
    }

    /// Takes internal names, and the descriptors of arrays.
    fn indexes_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> BTreeSet<usize> {
        let element = |name: &'a str| match name.trim_start_matches('[').strip_suffix(';') {
            Some(descriptor) => descriptor.strip_prefix('L').unwrap_or(descriptor),
            None => name,
        };
        let names: BTreeSet<&str> = names.map(element).collect();
        (names.iter())
            .filter_map(|name| self.index_of(&name.replace('/', ".")))
            .collect()
    }
}

/// `module-info`, and the classes of other releases, count as resources: no loader names them.
fn class_name(path: &str) -> Option<String> {
    let is_class = has_extension(Path::new(path), "class")
        && !path.starts_with("META-INF/")
        && !path.ends_with("-info.class");
    is_class.then(|| path[..path.len() - ".class".len()].replace('/', "."))
}

fn is_unchanging(field: Member) -> bool {
    field.descriptor.len() == 1
        || UNCHANGING_TYPES.contains(&field.descriptor)
        || field.name.starts_with("$SwitchMap$")
}
