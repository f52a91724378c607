//! Shows a mutant as an edit of one source line.
//!
//! Bytecode has lines but no columns. `outline` lists what the source does in the order in which it
//! is compiled, `matching` finds the mutant's instruction in that list, and `edits` writes the fault
//! in. Wherever one of them is unsure, the line is left as it is and `notes` says what changes.

mod edits;
mod matching;
mod notes;
mod outline;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use tree_sitter::{Parser, Tree};

use super::body::Body;
use super::discovery::Site;
use super::sources::{Sources, relative_path};
use super::{Catalog, Mutant, MutantNo};
use edits::Edit;
use outline::Outline;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineDiff {
    pub file: PathBuf,
    /// Where the changed token is. In a statement that spans lines, that may not be the mutant's line.
    pub line: u32,
    /// Without indentation, like `after`.
    pub before: String,
    pub after: String,
}

/// Reads each source file once.
pub struct Differ {
    sources: Sources,
    /// By package folder and file name. `None` if the file cannot be found or read.
    files: BTreeMap<PathBuf, Option<SourceFile>>,
}

impl Differ {
    pub fn new(source_dirs: &[PathBuf], encoding: &str) -> Differ {
        Self {
            sources: Sources::new(source_dirs, encoding),
            files: BTreeMap::new(),
        }
    }

    /// `None` if the source file, or the mutant's line in it, does not exist.
    pub fn diff(&mut self, catalog: &Catalog, no: MutantNo) -> Option<LineDiff> {
        let mutant = catalog.get(no);
        let (body, site) = catalog.locate(no)?;
        self.file(mutant)?.diff(&body, site)
    }

    fn file(&mut self, mutant: &Mutant) -> Option<&SourceFile> {
        let file = self.files.entry(relative_path(mutant)).or_insert_with(|| {
            let (path, text) = self.sources.read(mutant)?;
            Some(SourceFile::new(path, text))
        });
        file.as_ref()
    }
}

struct SourceFile {
    path: PathBuf,
    /// Every line ends in LF.
    text: String,
    line_starts: Vec<usize>,
    /// `None` for another language, or for Java that the parser does not fully understand.
    parsed: Option<(Tree, Outline)>,
}

impl SourceFile {
    fn new(path: PathBuf, text: String) -> Self {
        let later_starts = text.match_indices('\n').map(|(end, _)| end + 1);
        let is_java = path.extension().is_some_and(|ending| ending == "java");
        Self {
            path,
            line_starts: [0].into_iter().chain(later_starts).collect(),
            parsed: is_java.then(|| parse(&text)).flatten(),
            text,
        }
    }

    fn diff(&self, body: &Body, site: &Site) -> Option<LineDiff> {
        let at = site.positions[0];
        let found = self.parsed.as_ref().and_then(|(tree, outline)| {
            let operation = matching::find(outline, body, &site.positions)?;
            let node = tree
                .root_node()
                .descendant_for_byte_range(operation.bytes.start, operation.bytes.end)?;
            let edit = edits::write_in(site.fault, node, &self.text, body.compares_floats(at));
            Some((edit, edits::line_of_token(node)))
        });
        let (edit, line) = found.unwrap_or((None, body.line(at)));
        let (line, after) = match edit.and_then(|edit| self.apply(&edit)) {
            Some(edited) => edited,
            None => (
                line,
                format!(
                    "{} // {}",
                    self.text[self.line(line)?].trim(),
                    notes::describe(site.fault, body, at)
                ),
            ),
        };
        Some(LineDiff {
            file: self.path.clone(),
            line,
            before: self.text[self.line(line)?].trim().to_owned(),
            after: after.trim().to_owned(),
        })
    }

    /// The number and the new text of the edited line, if the edit stays within one.
    fn apply(&self, edit: &Edit) -> Option<(u32, String)> {
        let first = edit.replacements.first()?.0.start;
        let number = self.line_starts.partition_point(|start| *start <= first) as u32;
        let line = self.line(number)?;
        let (mut edited, mut copied) = (String::new(), line.start);
        for (bytes, replacement) in &edit.replacements {
            edited.extend([self.text.get(copied..bytes.start)?, replacement]);
            copied = bytes.end;
        }
        edited.push_str(self.text.get(copied..line.end)?.trim_end());
        if let Some(remark) = edit.remark {
            edited.extend([" // ", remark]);
        }
        Some((number, edited))
    }

    /// The bytes of a line, counted from 1, without its end.
    fn line(&self, number: u32) -> Option<Range<usize>> {
        let index = (number as usize).checked_sub(1)?;
        Some(*self.line_starts.get(index)?..self.line_starts.get(index + 1)? - 1)
    }
}

fn parse(text: &str) -> Option<(Tree, Outline)> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java_orchard::LANGUAGE.into())
        .ok()?;
    let tree = parser
        .parse(text, None)
        .filter(|tree| !tree.root_node().has_error())?;
    let outline = Outline::of(tree.root_node(), text)?;
    Some((tree, outline))
}
