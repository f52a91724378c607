//! Mutants that a team has chosen not to hear about, by a comment or in its configuration.

mod comments;
mod rule;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::sources::{Sources, relative_path};
use super::{Catalog, Differ, Mutant, MutantNo};
use rule::{Directive, Target};

pub use comments::MARKER;
pub use rule::SilenceRule;

const NEAR_MISSES: [&str; 3] = [
    "caseharden: ignore",
    "/* caseharden:ignore",
    "/*caseharden:ignore",
];

pub struct Silencer {
    sources: Sources,
    differ: Differ,
    /// Each with whether it has matched a mutant.
    rules: Vec<(SilenceRule, bool)>,
    /// By package folder and file name.
    files: BTreeMap<PathBuf, SilencedFile>,
}

struct SilencedFile {
    path: PathBuf,
    comments: BTreeMap<u32, Vec<Directive>>,
    /// By line, why a comment silences nothing.
    mistakes: Vec<(u32, String)>,
}

impl Silencer {
    pub fn new(source_dirs: &[PathBuf], encoding: &str, rules: &[SilenceRule]) -> Self {
        Self {
            sources: Sources::new(source_dirs, encoding),
            differ: Differ::new(source_dirs, encoding),
            rules: rules.iter().map(|rule| (rule.clone(), false)).collect(),
            files: BTreeMap::new(),
        }
    }

    /// The texts of the rules that have matched a mutant so far.
    pub fn matched_rules(&self) -> impl Iterator<Item = &str> {
        let matched = self.rules.iter().filter(|(_, has_matched)| *has_matched);
        matched.map(|(rule, _)| rule.text())
    }

    /// About the comments, in the files read so far, that were meant to silence something and do not.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.files.values().flat_map(|file| {
            let path = file.path.display();
            (file.mistakes.iter()).map(move |(line, why)| {
                format!("{path}:{line}: the comment silences nothing: {why}")
            })
        })
    }

    /// Why the mutant is silenced, if it is. In a statement that spans lines, both the mutant's
    /// own line and the line of its diff count.
    pub fn reason(&mut self, catalog: &Catalog, no: MutantNo) -> Option<String> {
        let mutant = catalog.get(no);
        let file = (self.files.entry(relative_path(mutant)))
            .or_insert_with(|| SilencedFile::read(&self.sources, mutant));
        let names_file = |rule: &SilenceRule| matches!(&rule.target, Target::Line(named, _) if file.path.ends_with(named));
        let mut lines = vec![mutant.line];
        // A diff needs the file parsed, which most files can be spared.
        if !file.comments.is_empty() || self.rules.iter().any(|(rule, _)| names_file(rule)) {
            lines.extend(self.differ.diff(catalog, no).map(|diff| diff.line));
        }

        let mut reason = (lines.iter().filter_map(|line| file.comments.get(line)))
            .flatten()
            .find(|directive| directive.covers(mutant.operator))
            .map(|directive| match directive.reason.as_str() {
                "" => "no reason given".to_owned(),
                given => given.to_owned(),
            });
        for (rule, has_matched) in &mut self.rules {
            let is_target = match &rule.target {
                Target::Id(id) => *id == mutant.id,
                Target::Line(_, line) => {
                    names_file(rule)
                        && lines.contains(line)
                        && rule.directive.covers(mutant.operator)
                }
            };
            if is_target {
                *has_matched = true;
                reason.get_or_insert_with(|| rule.directive.reason.clone());
            }
        }
        reason
    }
}

impl SilencedFile {
    fn read(sources: &Sources, mutant: &Mutant) -> Self {
        let (path, text) = (sources.read(mutant)).unwrap_or((relative_path(mutant), String::new()));
        let mut comments: BTreeMap<u32, Vec<Directive>> = BTreeMap::new();
        let near_misses = (1..)
            .zip(text.lines())
            .filter(|(_, line)| NEAR_MISSES.iter().any(|it| line.contains(it)));
        let mut mistakes: Vec<_> = near_misses
            .map(|(number, _)| (number, format!("write `// {MARKER} REASON`")))
            .collect();
        if text.contains(MARKER) {
            let is_kotlin = path.extension().is_some_and(|ending| ending == "kt");
            for (line, texts) in comments::directives(&text, is_kotlin) {
                for text in texts {
                    match Directive::parse(text) {
                        Ok(directive) => comments.entry(line).or_default().push(directive),
                        Err(error) => mistakes.push((line, error.to_string())),
                    }
                }
            }
        }
        Self {
            path,
            comments,
            mistakes,
        }
    }
}
