//! JaCoCo's figures for a run, and the lines that a proposal adds to them.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Proposal, Report, relative_path};
use crate::coverage::{AddedLine, Totals};
use crate::gate::Selector;
use crate::mutants::Sources;
use crate::project::Module;

/// JaCoCo's counters for the classes in scope.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub instructions: CoverageCounter,
    /// A line is covered if any of its instructions is.
    pub lines: CoverageCounter,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CoverageCounter {
    pub total: usize,
    /// Covered by the suite.
    pub before: usize,
    /// `before` and what the proposals add.
    pub after: usize,
}

/// A line on which a proposal covers instructions that neither the suite nor a better proposal does.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CoveredLine {
    /// The binary name.
    pub class: String,
    /// From the project's root, with forward slashes. Only its name if the source was not found.
    pub file: String,
    /// 0 in a class compiled without line numbers.
    pub line: u32,
    /// The line's text, if the source was found.
    pub code: Option<String>,
    /// How many it adds.
    pub instructions: usize,
    /// False if other instructions of the line were covered already.
    pub first_to_cover: bool,
}

impl Coverage {
    pub fn add_module(&mut self, suite: Totals) {
        for (ours, theirs) in [
            (&mut self.instructions, suite.instructions),
            (&mut self.lines, suite.lines),
        ] {
            ours.total += theirs.total;
            ours.before += theirs.covered;
        }
    }

    pub(super) fn tally(&mut self, proposals: &[Proposal]) {
        let instructions: usize = proposals.iter().map(Proposal::added_instructions).sum();
        let lines = proposals.iter().flat_map(|proposal| &proposal.covers);
        self.instructions.after = self.instructions.before + instructions;
        self.lines.after = self.lines.before + lines.filter(|it| it.first_to_cover).count();
    }
}

impl Report {
    /// Whether its selector has no use for verdicts, so that the mutants are only listed.
    pub fn runs_no_mutant(&self) -> bool {
        let selectors = [Selector::Coverage, Selector::Lines, Selector::All];
        selectors
            .iter()
            .any(|it| it.name() == self.settings.selector)
    }
}

impl Proposal {
    pub fn added_instructions(&self) -> usize {
        self.covers.iter().map(|line| line.instructions).sum()
    }
}

/// A proposal's proof as the report has it, with each line's text.
pub fn covered_lines(added: &[AddedLine], module: &Module, root: &Path) -> Vec<CoveredLine> {
    let sources = Sources::new(&module.sources, &module.encoding);
    let mut lines = Vec::new();
    for of_class in added.chunk_by(|a, b| a.class == b.class) {
        let (class, source_file) = (&of_class[0].class, &of_class[0].source_file);
        let (path, text) = sources.read_file_of(class, source_file).unzip();
        let file = path.map_or_else(|| source_file.clone(), |it| relative_path(root, &it));
        let code = |number: u32| text.as_ref()?.lines().nth(number.checked_sub(1)? as usize);
        lines.extend(of_class.iter().map(|line| CoveredLine {
            class: class.clone(),
            file: file.clone(),
            line: line.number,
            code: code(line.number).map(|it| it.trim().to_owned()),
            instructions: line.instructions as usize,
            first_to_cover: line.is_new,
        }));
    }
    lines
}
