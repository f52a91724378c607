//! Draws seeded edits to a project's main code, tests and resources.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::java::{self, JavaEdit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Main(JavaEdit),
    Test(JavaEdit),
    AddClass,
    AddResource,
    ChangeResource,
    DeleteResource,
}

pub const KINDS: [Kind; 15] = [
    Kind::Main(JavaEdit::ChangeNumber),
    Kind::Main(JavaEdit::ChangeOperator),
    Kind::Main(JavaEdit::ChangeString),
    Kind::Main(JavaEdit::DeleteStatement),
    Kind::Main(JavaEdit::ShiftLines),
    Kind::Test(JavaEdit::ChangeNumber),
    Kind::Test(JavaEdit::RemoveAssertion),
    Kind::Test(JavaEdit::WeakenAssertion),
    Kind::Test(JavaEdit::DeleteTest),
    Kind::Test(JavaEdit::DisableTest),
    Kind::Test(JavaEdit::DuplicateTest),
    Kind::AddClass,
    Kind::AddResource,
    Kind::ChangeResource,
    Kind::DeleteResource,
];

pub struct Folders {
    pub main: Vec<PathBuf>,
    pub tests: Vec<PathBuf>,
    pub resources: Vec<PathBuf>,
}

/// A change to one file. A content of `None` is a file that does not exist.
pub struct Edit {
    pub kind: Kind,
    pub file: PathBuf,
    pub line: usize,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Edit {
    pub fn apply(&self) -> Result<()> {
        put(&self.file, self.after.as_deref())
    }

    pub fn undo(&self) -> Result<()> {
        put(&self.file, self.before.as_deref())
    }
}

fn put(file: &Path, content: Option<&[u8]>) -> Result<()> {
    match content {
        Some(content) => {
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            Ok(fs::write(file, content)?)
        }
        None => Ok(fs::remove_file(file)?),
    }
}

pub struct Drawer {
    folders: Folders,
    random: ChaCha8Rng,
    /// The kinds are dealt like cards, so that a short series has them all.
    deck: Vec<Kind>,
    drawn: usize,
}

impl Drawer {
    pub fn new(folders: Folders, seed: u64) -> Self {
        Self {
            folders,
            random: ChaCha8Rng::seed_from_u64(seed),
            deck: Vec::new(),
            drawn: 0,
        }
    }

    /// An edit to the files as they are now.
    pub fn draw(&mut self) -> Result<Edit> {
        self.drawn += 1;
        for _ in 0..2 * KINDS.len() {
            if self.deck.is_empty() {
                self.deck = KINDS.to_vec();
                self.deck.shuffle(&mut self.random);
            }
            let kind = self.deck.remove(0);
            for file in self.shuffled_files(kind) {
                if let Some(edit) = self.edit_at(kind, file)? {
                    return Ok(edit);
                }
            }
        }
        bail!("the project has nothing to edit")
    }

    /// For a new resource, the folders that could take it.
    fn shuffled_files(&mut self, kind: Kind) -> Vec<PathBuf> {
        let Folders {
            main,
            tests,
            resources,
        } = &self.folders;
        let is_java = |file: &PathBuf| {
            let is_descriptor = file.to_string_lossy().ends_with("-info.java");
            file.extension().is_some_and(|it| it == "java") && !is_descriptor
        };
        let mut files = match kind {
            Kind::Main(_) | Kind::AddClass => files_in(main).filter(is_java).collect(),
            Kind::Test(_) => files_in(tests).filter(is_java).collect(),
            Kind::ChangeResource | Kind::DeleteResource => files_in(resources).collect(),
            Kind::AddResource => resources.clone(),
        };
        files.shuffle(&mut self.random);
        files
    }

    /// `None` if `path` has no place for this kind.
    fn edit_at(&mut self, kind: Kind, path: PathBuf) -> Result<Option<Edit>> {
        let number = self.drawn;
        let added = |file, content| Edit {
            kind,
            file,
            line: 1,
            before: None,
            after: Some(content),
        };
        let changed = |before: &[u8], line, after| Edit {
            kind,
            file: path.clone(),
            line,
            before: Some(before.to_vec()),
            after,
        };
        Ok(match kind {
            Kind::Main(edit) | Kind::Test(edit) => {
                let source = fs::read(&path)?;
                let splices = edit.splices(&source, number);
                let splice = splices.choose(&mut self.random);
                splice.map(|it| changed(&source, it.line, Some(it.applied_to(&source))))
            }
            Kind::AddClass => {
                let name = format!("Added{number}");
                let class = java::class_beside(&fs::read(&path)?, &name);
                Some(added(path.with_file_name(format!("{name}.java")), class))
            }
            Kind::AddResource => Some(added(
                path.join(format!("added{number}.properties")),
                "limit=1\n".into(),
            )),
            Kind::ChangeResource => {
                let content = fs::read(&path)?;
                let places = places_to_change(&content);
                places.choose(&mut self.random).map(|&(line, at)| {
                    let mut after = content.clone();
                    after[at] = next_of_its_kind(after[at]);
                    changed(&content, line, Some(after))
                })
            }
            Kind::DeleteResource => Some(changed(&fs::read(&path)?, 1, None)),
        })
    }
}

fn files_in(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let entries = folders
        .iter()
        .flat_map(|it| walkdir::WalkDir::new(it).sort_by_file_name());
    entries
        .flatten()
        .filter(|it| it.file_type().is_file())
        .map(|it| it.into_path())
}

/// The number of each line that is no comment, and the offset of its last letter or digit, which
/// in most formats is part of a value.
fn places_to_change(content: &[u8]) -> Vec<(usize, usize)> {
    let (mut places, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(content.split_inclusive(|it| *it == b'\n')) {
        let last = line.iter().rposition(u8::is_ascii_alphanumeric);
        places.extend(
            last.filter(|_| !line.starts_with(b"#"))
                .map(|at| (number, start + at)),
        );
        start += line.len();
    }
    places
}

fn next_of_its_kind(character: u8) -> u8 {
    match character {
        b'9' => b'0',
        b'z' => b'a',
        b'Z' => b'A',
        _ => character + 1,
    }
}
