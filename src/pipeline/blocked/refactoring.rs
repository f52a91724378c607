//! The extractions for one main source, and its classes once they are made.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::Case;
use crate::bytecode::package_of;
use crate::jvm::{Compiler, SourceText};
use crate::map::BarrierKind;
use crate::mutants::ClassBytes;
use crate::project::{Module, has_extension, slashed};
use crate::report::Fate;
use crate::store::Edit;
use crate::syntax::{self, Extraction, Source};

#[derive(Clone)]
pub struct Refactoring {
    /// From the project's root, through no link.
    name: String,
    path: PathBuf,
    /// From a folder of sources.
    in_its_package: PathBuf,
    source: Arc<Source>,
    encoding: String,
    /// Each with the place of its case.
    pub extractions: Vec<(usize, Extraction)>,
}

impl Refactoring {
    /// `places` are those of the cases that share a file. The ones that get no extraction are closed.
    pub fn plan(
        root: &Path,
        module: &Module,
        cases: &mut [&mut Case],
        places: &[usize],
        compiler: &mut Compiler,
    ) -> Result<Option<Self>> {
        let mut refactoring = match Self::open(root, module, cases[places[0]]) {
            Ok(refactoring) => refactoring,
            Err(reason) => {
                places
                    .iter()
                    .for_each(|at| cases[*at].close(Fate::Refused, reason));
                return Ok(None);
            }
        };
        let barriers = places.iter().map(|at| cases[*at].barrier).map(|it| {
            let ending = match it.kind {
                BarrierKind::Digest | BarrierKind::Signature => "AfterCheck",
                BarrierKind::Network => "AfterResponse",
                BarrierKind::File => "AfterReading",
            };
            json!({"line": it.line, "lines": it.lines, "further": it.further, "ending": ending})
        });
        let text = syntax::decode(refactoring.source.bytes(), &module.encoding)?;
        let planned = compiler.extract(
            SourceText::new(&refactoring.path, &text),
            barriers.collect(),
        )?;
        for (&at, planned) in places.iter().zip(planned) {
            let lines = |it: &Extraction| it.first_line as u32..=it.last_line as u32;
            match planned {
                Err(reason) => cases[at].close(Fate::Refused, reason),
                Ok(it) if cases[at].mutated_lines.range(lines(&it)).next().is_none() => {
                    cases[at].close(
                        Fate::Refused,
                        "the part that could be extracted has no mutant",
                    );
                }
                Ok(extraction) => {
                    refactoring.extractions.push((at, extraction));
                    if let Err(message) = refactoring.compile(compiler)? {
                        refactoring.extractions.pop();
                        cases[at].close(
                            Fate::Refused,
                            format!("the result does not compile: {message}"),
                        );
                    }
                }
            }
        }
        Ok(Some(refactoring).filter(|it| !it.extractions.is_empty()))
    }

    fn open(root: &Path, module: &Module, case: &Case) -> Result<Self, &'static str> {
        let missing = "its source is not inside the project";
        let real = |path: &Path| dunce::canonicalize(path).map_err(|_| missing);
        let (path, root) = (real(&root.join(&case.entry.file))?, real(root)?);
        let file_name = path
            .file_name()
            .filter(|_| path.starts_with(&root))
            .ok_or(missing)?;
        if !has_extension(&path, "java") {
            return Err("only Java is refactored");
        }
        let source =
            Source::read(&path, &module.encoding).map_err(|_| "its source cannot be read")?;
        if !source.has_plain_lines() {
            return Err("its source is in UTF-16, or has lines that end in CR alone");
        }
        Ok(Self {
            name: slashed(&root, &path),
            in_its_package: PathBuf::from_iter(package_of(&case.entry.class).split('.'))
                .join(file_name),
            path,
            source: Arc::new(source),
            encoding: module.encoding.clone(),
            extractions: Vec::new(),
        })
    }

    fn bytes(&self) -> Vec<u8> {
        (self.source).with_extractions(&Vec::from_iter(self.extractions.iter().map(|it| &it.1)))
    }

    /// Its classes, or javac's first complaint.
    fn compile(&self, compiler: &mut Compiler) -> Result<Result<Vec<Arc<ClassBytes>>, String>> {
        let text = syntax::decode(&self.bytes(), &self.encoding)?;
        let compiled = compiler.compile(&[SourceText::new(&self.path, &text)])?;
        Ok(match compiled.errors.first() {
            Some(error) => Err(error.message.clone()),
            None => Ok(compiled.classes_of(0)?),
        })
    }

    /// Puts the changed source and its classes into these folders.
    pub fn lay_out(&self, sources: &Path, classes: &Path, compiler: &mut Compiler) -> Result<()> {
        let write = |path: PathBuf, bytes: &[u8]| {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, bytes)
        };
        write(sources.join(&self.in_its_package), &self.bytes())?;
        for class in self.compile(compiler)?.map_err(anyhow::Error::msg)? {
            write(
                classes.join(format!("{}.class", class.name.replace('.', "/"))),
                &class.bytes,
            )?;
        }
        Ok(())
    }

    pub fn edit(&self) -> Edit {
        Edit {
            name: self.name.clone(),
            before: self.source.bytes().to_vec(),
            after: self.bytes(),
        }
    }
}
