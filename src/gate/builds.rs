//! The first stage: a candidate's final text compiles in its file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Candidate, Entrant, Objections, by_file, standing};
use crate::jvm::{Compiler, SourceText};
use crate::lab::{Base, Variant};
use crate::mutants::ClassBytes;
use crate::syntax::{Edited, HouseStyle, Language, Source};

/// The classes of one test source.
#[derive(Clone, Default)]
pub struct Built(pub Arc<Vec<Arc<ClassBytes>>>);

impl Built {
    pub fn on(&self, base: Base) -> Variant {
        Variant {
            base,
            replacements: self.0.to_vec(),
        }
    }
}

/// The test sources as they were when the gate first needed them.
pub struct Files {
    encoding: String,
    sources: BTreeMap<PathBuf, Source>,
    made_from: BTreeMap<PathBuf, PathBuf>,
}

/// A test source with some entrants in it.
pub struct Draft {
    pub path: PathBuf,
    pub edited: Edited,
    /// Positions among the entrants, in the order of `edited.lines`.
    pub members: Vec<usize>,
}

impl Files {
    pub fn new(encoding: &str) -> Self {
        Self {
            encoding: encoding.to_owned(),
            sources: BTreeMap::new(),
            made_from: BTreeMap::new(),
        }
    }

    /// One for each file that an entrant without an objection goes into.
    pub fn drafts(&self, entrants: &[Entrant], objections: &mut Objections) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for (path, members) in by_file(standing(entrants, objections)) {
            let additions: Vec<_> = members
                .iter()
                .map(|it| &entrants[*it].candidate.addition)
                .collect();
            match self.sources[&path].with(&additions) {
                Ok(edited) => drafts.push(Draft {
                    path,
                    edited,
                    members,
                }),
                Err(error) => members.iter().for_each(|it| {
                    objections[*it] = Some(format!("it has no place in its file: {error:#}"))
                }),
            }
        }
        drafts
    }

    /// Of a file that has been opened.
    pub fn source(&self, path: &Path) -> &Source {
        &self.sources[path]
    }

    /// The habits that the tests in a file follow. Those of a new class are its model's.
    pub fn style(&self, path: &Path, host: &str) -> HouseStyle {
        let model = self.made_from.get(path).map_or(path, PathBuf::as_path);
        self.source(model).style(host)
    }

    /// Opens the file of a new class, which need not exist, and is made from `model`.
    pub fn open_new(&mut self, path: &Path, model: &Path) -> Result<()> {
        if !self.sources.contains_key(path) {
            let source = Source::read_or_empty(path, &self.encoding)?;
            self.sources.insert(path.to_owned(), source);
        }
        self.made_from.insert(path.to_owned(), model.to_owned());
        Ok(())
    }

    fn open(&mut self, candidate: &Candidate) -> Result<()> {
        if !self.sources.contains_key(&candidate.file) {
            (self.sources).insert(candidate.file.clone(), candidate.source(&self.encoding)?);
        }
        Ok(())
    }
}

impl Draft {
    pub fn edit(&self) -> (PathBuf, Vec<u8>) {
        (self.path.clone(), self.edited.bytes.clone())
    }

    /// The entrants that wrote a line, or need the import on it.
    pub fn blamed_for(&self, line: u32, entrants: &[Entrant]) -> Vec<usize> {
        let import = self.edited.import_lines.iter().find(|(at, _)| *at == line);
        let is_author = |(member, lines): &(&usize, &std::ops::RangeInclusive<u32>)| {
            lines.contains(&line)
                || import.is_some_and(|(_, it)| {
                    entrants[**member].candidate.addition.imports.contains(it)
                })
        };
        self.members
            .iter()
            .zip(&self.edited.lines)
            .filter(is_author)
            .map(|(it, _)| *it)
            .collect()
    }

    /// An error in an old line, which compiled before, can only come from the new ones together.
    fn suspected_of(&self, line: u32, entrants: &[Entrant]) -> Vec<usize> {
        let authors = self.blamed_for(line, entrants);
        if authors.is_empty() {
            self.members.clone()
        } else {
            authors
        }
    }
}

/// Compiles all files at once, and again without the entrants that errors point at, until clean.
pub fn check(
    files: &mut Files,
    entrants: &mut [Entrant],
    compiler: &mut Compiler,
) -> Result<Objections> {
    for entrant in entrants.iter() {
        files.open(&entrant.candidate)?;
    }
    let mut objections = vec![None; entrants.len()];
    loop {
        let drafts = files.drafts(entrants, &mut objections);
        if drafts.is_empty() {
            return Ok(objections);
        }
        let texts: Vec<_> = drafts
            .iter()
            .map(|it| SourceText::new(&it.path, &it.edited.text))
            .collect();
        let compiled = compiler.compile(&texts)?;
        for error in &compiled.errors {
            let drafts = error.source.map_or(&drafts[..], |it| &drafts[it..=it]);
            for member in drafts
                .iter()
                .flat_map(|draft| draft.suspected_of(error.line, entrants))
            {
                let message = error
                    .message
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                let compiler = Language::of(&entrants[member].candidate.file).compiler();
                objections[member].get_or_insert(format!("{compiler} refuses it: {message}"));
            }
        }
        if compiled.errors.is_empty() {
            for (index, draft) in drafts.iter().enumerate() {
                let built = Built(Arc::new(compiled.classes_of(index)?));
                draft
                    .members
                    .iter()
                    .for_each(|member| entrants[*member].built = built.clone());
            }
            return Ok(objections);
        }
    }
}
