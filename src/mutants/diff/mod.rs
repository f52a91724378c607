//! Shows a mutant as an edit of one source line.
//!
//! Bytecode has lines but no columns. `outline` lists what the source does in the order in which it
//! is compiled, `matching` finds the mutant's instruction in that list, and `edits` writes the fault
//! in. Wherever one of them is unsure, the line is left as it is and `notes` says what changes.

mod declarations;
mod edits;
mod kotlin;
mod matching;
mod notes;
mod outline;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use tree_sitter::Tree;

use super::body::Body;
use super::declarations::Removal;
use super::discovery::{Change, Site};
use super::fault::Fault;
use super::members;
use super::sources::{Sources, relative_path};
use super::{Catalog, Mutant, MutantNo};
use crate::bytecode::ClassFile;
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
        Self::of(Sources::new(source_dirs, encoding))
    }

    pub(super) fn of(sources: Sources) -> Self {
        Self {
            sources,
            files: BTreeMap::new(),
        }
    }

    /// `None` if the source file, or the mutant's line in it, does not exist.
    pub fn diff(&mut self, catalog: &Catalog, no: MutantNo) -> Option<LineDiff> {
        let mutant = catalog.get(no);
        let file = self.file(mutant)?;
        match catalog.locate(no)? {
            (class, Change::Code(site)) => file.diff_of_code(&site.body(class)?, site, mutant.line),
            (class, Change::Declaration(removal)) => file.diff_of_annotation(class, removal),
            (_, Change::Written(fault)) => Some(fault.diff.clone()),
        }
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

    fn diff_of_code(&self, body: &Body, site: &Site, line: u32) -> Option<LineDiff> {
        let found = self.parsed.as_ref().and_then(|(tree, outline)| {
            let root = tree.root_node();
            if let Fault::ReplaceBody(stub) = site.fault {
                return Some((
                    declarations::replace_body(root, &self.text, body, stub),
                    line,
                ));
            }
            let (at, operation) = matching::find(outline, body, &site.positions)?;
            let node =
                root.descendant_for_byte_range(operation.bytes.start, operation.bytes.end)?;
            let edit = edits::write_in(site.fault, node, &self.text, body, at);
            Some((edit, edits::line_of_token(node)))
        });
        let (edit, line) = found.unwrap_or((None, line));
        self.show(
            edit,
            line,
            &notes::describe(site.fault, body, site.positions[0]),
        )
    }

    fn diff_of_annotation(&self, class: &ClassFile, removal: &Removal) -> Option<LineDiff> {
        let found = match &self.parsed {
            Some((tree, _)) => {
                declarations::find_annotation(tree.root_node(), &self.text, class, removal)
                    .map(|node| node.byte_range())
            }
            None => kotlin::find_annotation(&self.text, class, removal),
        };
        let line = found
            .as_ref()
            .map(|bytes| self.line_at(bytes.start))
            .or(removal.nearest_line(class))?;
        let edit = found.map(|bytes| declarations::remove_annotation(bytes, &self.text));
        self.show(edit, line, &removal.description(class))
    }

    fn line_at(&self, byte: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= byte) as u32
    }

    /// Without an edit that stays within one line, `line` is shown with the note.
    fn show(&self, edit: Option<Edit>, line: u32, note: &str) -> Option<LineDiff> {
        let (line, after) = match edit.and_then(|edit| self.apply(&edit)) {
            Some(edited) => edited,
            None => (
                line,
                format!("{} // {note}", self.text[self.line(line)?].trim()),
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
        let number = self.line_at(edit.replacements.first()?.0.start);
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
    let tree = members::parse(text)?;
    let outline = Outline::of(tree.root_node(), text)?;
    Some((tree, outline))
}
