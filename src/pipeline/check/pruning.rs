//! Takes out of test sources, in memory, the tests that a compiler refuses, so that the rest can run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::files::{blanked, language_of, lines_of};
use crate::jvm::{Compiler, SourceText};
use crate::mutants::ClassBytes;
use crate::project::SourceProblem;
use crate::syntax::{Language, WrittenTest, decode};

/// A source, and what may be taken out of it.
pub struct Prunable {
    /// None once the whole file is gone.
    pub bytes: Option<Vec<u8>>,
    /// The tests that may go, and have not yet.
    pub tests: Vec<WrittenTest>,
    /// What it becomes if it fails outside them, as in a new helper.
    pub last_resort: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Pruning {
    pub files: BTreeMap<PathBuf, Prunable>,
    /// The files that are no longer as they were given.
    pub pruned: BTreeSet<PathBuf>,
    /// By class and method, the compiler's complaint.
    pub refused: BTreeMap<(String, String), String>,
    /// By file, the complaint about an import that went, until a test is found to need it.
    imports: BTreeMap<PathBuf, String>,
}

impl Pruning {
    /// Returns whether anything went, so that compiling again is worth while.
    pub fn prune(&mut self, problems: &[SourceProblem]) -> bool {
        let paths = BTreeSet::from_iter(problems.iter().map(|it| &it.file));
        let of = |path: &Path| Vec::from_iter(problems.iter().filter(|it| it.file == path));
        // One fault may raise errors far from itself, so the narrowest remedy comes first.
        for remedy in [Self::prune_parts, Self::prune_whole] {
            let pruned = paths.iter().filter(|path| remedy(self, path, &of(path)));
            let pruned = Vec::from_iter(pruned.map(|path| (*path).clone()));
            if !pruned.is_empty() {
                self.pruned.extend(pruned);
                return true;
            }
        }
        false
    }

    fn prune_parts(&mut self, path: &Path, problems: &[&SourceProblem]) -> bool {
        let Some(Prunable {
            bytes: Some(bytes),
            tests,
            ..
        }) = self.files.get_mut(path)
        else {
            return false;
        };
        let before = bytes.clone();
        let has_broken_syntax = tests.iter().any(|it| it.is_broken);
        tests.retain(|test| {
            let within = problems.iter().find(|it| test.lines.contains(&it.line));
            // After a syntax error, a compiler may lose its way until the end of the file.
            let problem = match has_broken_syntax {
                true => (problems.iter().find(|it| it.line >= *test.lines.start()))
                    .filter(|_| test.is_broken),
                false => within,
            };
            if let Some(problem) = problem {
                *bytes = blanked(bytes, &test.lines);
                (self.refused).insert((test.host.clone(), test.name.clone()), complaint(problem));
                self.imports.remove(path);
            }
            problem.is_none()
        });
        let has_refused_a_test = *bytes != before;
        for problem in problems
            .iter()
            .filter(|_| has_refused_a_test || !tests.is_empty())
        {
            let lines = lines_of(bytes);
            let line = lines.get((problem.line as usize).wrapping_sub(1));
            if line.is_some_and(|it| it.trim_ascii_start().starts_with(b"import ")) {
                *bytes = blanked(bytes, &(problem.line..=problem.line));
                if !has_refused_a_test {
                    self.imports.insert(path.to_owned(), complaint(problem));
                }
            }
        }
        *bytes != before
    }

    fn prune_whole(&mut self, path: &Path, problems: &[&SourceProblem]) -> bool {
        let Some(file) = self.files.get_mut(path) else {
            return false;
        };
        let had_some = !file.tests.is_empty() || self.pruned.contains(path);
        if !had_some || file.bytes == file.last_resort {
            return false;
        }
        for test in file.tests.drain(..) {
            let reason = format!("its file fails at {}", complaint(problems[0]));
            self.refused.insert((test.host, test.name), reason);
        }
        file.bytes.clone_from(&file.last_resort);
        self.imports.remove(path);
        true
    }

    /// Once all compiles. An import that no test needed still keeps the file's tests from building.
    pub fn settle(&mut self) {
        for (path, complaint) in std::mem::take(&mut self.imports) {
            for test in &self.files[&path].tests {
                let reason = format!("its file fails at {complaint}");
                (self.refused).insert((test.host.clone(), test.name.clone()), reason);
            }
        }
    }

    /// Compiles all the files, and again after each pruning. Gives their classes, or what is still wrong.
    pub fn compile(
        &mut self,
        compiler: &mut Compiler,
        encoding: &str,
    ) -> Result<Result<Vec<Arc<ClassBytes>>, Vec<SourceProblem>>> {
        loop {
            let mut texts = Vec::new();
            for (path, file) in &self.files {
                let encoding = match language_of(path) {
                    Some(Language::Kotlin) => "UTF-8",
                    _ => encoding,
                };
                if let Some(bytes) = &file.bytes {
                    texts.push((path, decode(bytes, encoding)?));
                }
            }
            if texts.is_empty() {
                return Ok(Ok(Vec::new()));
            }
            let sources = Vec::from_iter(texts.iter().map(|(path, it)| SourceText::new(path, it)));
            let compiled = compiler.compile(&sources)?;
            if compiled.errors.is_empty() {
                let classes = (0..sources.len()).map(|at| compiled.classes_of(at));
                let classes = classes.collect::<Result<Vec<_>>>()?.concat();
                self.settle();
                return Ok(Ok(classes));
            }
            let problems = compiled.errors.into_iter().map(|error| SourceProblem {
                file: error
                    .source
                    .map(|at| texts[at].0.clone())
                    .unwrap_or_default(),
                line: error.line,
                message: error.message,
            });
            let problems = Vec::from_iter(problems);
            if !self.prune(&problems) {
                return Ok(Err(problems));
            }
        }
    }
}

pub fn complaint(problem: &SourceProblem) -> String {
    let words = Vec::from_iter(problem.message.split_whitespace());
    format!("line {}: {:.300}", problem.line, words.join(" "))
}
