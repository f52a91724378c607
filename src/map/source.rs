//! A class's source file, with the coverage and the surviving mutants of its lines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::Map;
use super::blocked::Blocked;
use super::graph::ClassId;
use super::nodes::{Item, NodeCoverage, Painter};
use super::verdicts::Mutant;
use crate::bytecode::{package_of, simple_name};
use crate::coverage::{ClassFigures, LineFigures, View};
use crate::mutants::Sources;
use crate::project::{Program, has_extension, slashed};

const SOURCE_ENDINGS: [&str; 4] = ["java", "kt", "groovy", "scala"];

#[derive(Serialize)]
pub struct Source {
    pub file: String,
    pub text: Option<String>,
    pub state: SourceState,
    pub lines: Vec<LineFigures>,
    methods: Vec<Method>,
    mutants: Vec<Mutant>,
    blocked: Vec<Blocked>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    Measured,
    Stale,
    NoData,
}

#[derive(Serialize)]
struct Method {
    id: String,
    label: String,
    class: String,
    line: u16,
    complexity: u32,
    coverage: NodeCoverage,
}

pub struct SourceFile {
    /// From the project's root.
    pub name: String,
    text: String,
    /// Since the program was loaded, so that the classes' line numbers no longer fit it.
    is_edited: bool,
}

impl SourceFile {
    /// `recorded` is the file's name as the class has it. That, like a link, can point anywhere,
    /// so only a source file that really lies in a source folder is found.
    pub fn find(program: &Program, class: &str, recorded: &str) -> Option<Self> {
        let recorded = Path::new(recorded)
            .file_name()
            .unwrap_or_default()
            .to_str()?;
        let usual = PathBuf::from_iter(package_of(class).split('.').chain([recorded]));
        let holds_it =
            |group: &&(Vec<PathBuf>, String)| group.0.iter().any(|it| it.join(&usual).is_file());
        let mut groups = program
            .sources
            .iter()
            .filter(holds_it)
            .chain(&program.sources);
        groups.find_map(|(folders, encoding)| {
            let (path, text) = Sources::new(folders, encoding).read_file_of(class, recorded)?;
            let real = dunce::canonicalize(&path).ok()?;
            let mut folders = folders.iter().filter_map(|it| dunce::canonicalize(it).ok());
            let is_source = SOURCE_ENDINGS.iter().any(|it| has_extension(&real, it));
            let name = slashed(&program.root, &path);
            let is_edited = real
                .metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|it| it > program.loaded_at);
            let file = Self {
                name,
                text,
                is_edited,
            };
            (is_source && folders.any(|it| real.starts_with(it))).then_some(file)
        })
    }

    /// Trimmed, and counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.text
            .lines()
            .nth(number.checked_sub(1)? as usize)
            .map(str::trim)
    }
}

impl Map {
    pub(super) fn file_of(&self, class: ClassId) -> Option<SourceFile> {
        SourceFile::find(
            &self.program,
            self.graph.class_name(class),
            self.recorded_file(class),
        )
    }

    fn recorded_file(&self, class: ClassId) -> &str {
        self.graph
            .text(self.graph.classes()[class as usize].source_file)
    }

    /// Equal for the classes of one source file. It is its package and its name, where that is recorded.
    fn file_key(&self, class: ClassId) -> (&str, &str) {
        let name = self.graph.class_name(class);
        let outermost = simple_name(name).split('$').next().unwrap_or(name);
        let recorded = Some(self.recorded_file(class)).filter(|it| !it.is_empty());
        (package_of(name), recorded.unwrap_or(outermost))
    }

    /// The binary names of the classes of each source file.
    pub fn classes_by_file(&self) -> Vec<Vec<&str>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for class in self.graph.class_ids() {
            files
                .entry(self.file_key(class))
                .or_default()
                .push(self.graph.class_name(class));
        }
        files.into_values().collect()
    }

    pub fn source(&self, class_name: &str, view: &View) -> Result<Source> {
        let graph = &self.graph;
        let class = self.require_class(class_name)?;
        let mut painter = Painter::new(self, view)?;
        let (key, file) = (self.file_key(class), self.file_of(class));
        let is_edited = file.as_ref().is_some_and(|it| it.is_edited);
        let state = match painter.figures(class)? {
            ClassFigures::NoData => SourceState::NoData,
            _ if is_edited => SourceState::Stale,
            ClassFigures::Stale => SourceState::Stale,
            ClassFigures::Measured(_) => SourceState::Measured,
        };
        let (mut lines, mut methods, mut mutants) =
            (BTreeMap::<u32, LineFigures>::new(), Vec::new(), Vec::new());
        let mut blocked = Vec::new();
        // A package's classes lie together, among those of the packages below it.
        let is_near = |it: &ClassId| graph.class_name(*it).starts_with(key.0);
        let first = (0..=class)
            .rev()
            .take_while(is_near)
            .last()
            .unwrap_or(class);
        let near = (first..graph.class_ids().end).take_while(is_near);
        for node in near
            .filter(|it| self.file_key(*it) == key)
            .flat_map(|it| graph.methods_of(it))
        {
            for line in painter.method(node)?.iter().flat_map(|it| &it.lines) {
                let add = |sum: &mut LineFigures| {
                    (sum.instruction, sum.branch) =
                        (sum.instruction + line.instruction, sum.branch + line.branch);
                };
                lines.entry(line.number).and_modify(add).or_insert(*line);
            }
            mutants.extend_from_slice(self.verdicts.survivors_in(node));
            blocked.extend(self.blocked_in(node, &mut painter)?);
            let shown = painter.node(Item::Node(node))?;
            methods.push(Method {
                id: shown.id,
                label: shown.label,
                class: shown.class,
                line: shown.line,
                complexity: shown.complexity,
                coverage: shown.coverage,
            });
        }
        if is_edited {
            lines.clear();
            mutants.clear();
            blocked.clear();
        }
        methods.sort_by_key(|it| it.line);
        mutants.sort_by_key(|it| it.line);
        let (file, text) = file.map_or((key.1.to_owned(), None), |it| (it.name, Some(it.text)));
        Ok(Source {
            file,
            text,
            state,
            lines: lines.into_values().collect(),
            methods,
            mutants,
            blocked,
        })
    }
}
