//! The open documents of one project, and the diagnostics and actions for each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use url::Url;

use super::document::Document;
use super::findings::{Findings, Gap};
use crate::bytecode::simple_name;
use crate::project::{real_folder, slashed};
use crate::report::{Level, Proposal};
use crate::syntax::Language;

pub const AMPLIFY: &str = "caseharden.amplify";
pub const GENERATE: &str = "caseharden.generate";
pub const MUTATE: &str = "caseharden.mutate";
pub const APPLY: &str = "caseharden.apply";
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;

pub struct Workspace {
    pub root: PathBuf,
    pub findings: Findings,
    /// By file, from the root.
    pub documents: BTreeMap<String, Document>,
}

impl Workspace {
    /// None for anything but a source file in the project.
    pub fn file_of(&self, uri: &str) -> Option<String> {
        let path = Url::parse(uri).ok()?.to_file_path().ok()?;
        let path = real_folder(path.parent()?).ok()?.join(path.file_name()?);
        (path.starts_with(&self.root) && Language::knows(&path)).then(|| slashed(&self.root, &path))
    }

    fn is_in_the_editor(&self, proposal: &Proposal) -> bool {
        self.documents
            .get(&proposal.file)
            .is_some_and(|it| it.holds(proposal))
    }

    /// Each with its row, and the proposal that catches it.
    fn gaps_in<'a>(
        &'a self,
        file: &str,
        document: &'a Document,
    ) -> impl Iterator<Item = (&'a Gap, u32, Option<&'a Proposal>)> {
        self.findings
            .gaps
            .get(file)
            .into_iter()
            .flatten()
            .filter_map(|gap| {
                let catcher = self
                    .findings
                    .proposals
                    .iter()
                    .find(|it| it.kills.contains(&gap.mutant));
                let row = document
                    .row_of(gap)
                    .filter(|_| !catcher.is_some_and(|it| self.is_in_the_editor(it)))?;
                Some((gap, row, catcher))
            })
    }

    fn proposals_for<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Proposal> {
        self.findings
            .proposals
            .iter()
            .filter(move |it| it.file == file && !self.is_in_the_editor(it))
    }

    pub fn diagnostics(&self, file: &str, document: &Document) -> Vec<Value> {
        let diagnostic = |row: u32, severity: u8, code: &str, message: String| json!({ "range": document.range(row), "severity": severity, "source": "caseharden", "code": code, "message": message });
        let gaps = self.gaps_in(file, document).map(|(gap, row, _)| {
            let rule = gap.remark.rule;
            let severity = if rule.level == Level::Note {
                INFORMATION
            } else {
                WARNING
            };
            diagnostic(
                row,
                severity,
                &gap.mutant,
                format!("{}: {}", rule.title, gap.remark.text),
            )
        });
        let proposals = self.proposals_for(file).map(|proposal| {
            let gaps = self
                .findings
                .gaps
                .values()
                .flatten()
                .filter(|it| proposal.kills.contains(&it.mutant));
            let proof =
                gaps.map(|it| format!("\nIt catches {}:{}", it.remark.file, it.remark.line));
            let message = format!(
                "Proposed: {}\n{}{}",
                proposal.addition.name,
                proposal.addition.text,
                String::from_iter(proof)
            );
            diagnostic(
                document.row_for(proposal),
                INFORMATION,
                &proposal.id,
                message,
            )
        });
        gaps.chain(proposals).collect()
    }

    pub fn actions(&self, file: &str, row: u32) -> Vec<Value> {
        let Some(document) = self.documents.get(file) else {
            return Vec::new();
        };
        let action = |title: String, kind: &str, command: &str, argument: &str| json!({ "title": title, "kind": kind, "command": { "title": title, "command": command, "arguments": [argument] } });
        let (test, class) = (document.test_at(row), document.class_at(row));
        let is_here =
            |other: u32| other == row || test.is_some_and(|it| it.lines.contains(&(other + 1)));
        let catchers = self
            .gaps_in(file, document)
            .filter(|it| it.1 == row)
            .filter_map(|it| it.2);
        let mut proposals = Vec::from_iter(
            catchers.chain(
                self.proposals_for(file)
                    .filter(|it| is_here(document.row_for(it))),
            ),
        );
        proposals.sort_by_key(|it| &it.id);
        proposals.dedup_by_key(|it| &it.id);
        let additions = proposals.iter().map(|it| {
            action(
                format!("Add the test {}", it.test_name()),
                "quickfix",
                APPLY,
                &it.id,
            )
        });
        let mut actions = Vec::from_iter(additions);
        // Editors keep a `source` action out of the menu at the cursor.
        let mut offer = |title: String, command, argument: &str| {
            actions.push(action(title, "refactor", command, argument))
        };
        match (test, class) {
            (Some(test), _) => offer(
                "Amplify this test".to_owned(),
                AMPLIFY,
                &format!("{}#{}", test.host, test.name),
            ),
            (None, Some(class)) if !document.tests.is_empty() => offer(
                format!("Amplify the tests of {}", simple_name(&class)),
                AMPLIFY,
                &class,
            ),
            (None, Some(class)) => {
                offer(
                    format!("Generate tests for {}", simple_name(&class)),
                    GENERATE,
                    &class,
                );
                offer(
                    format!("Find the missed faults of {}", simple_name(&class)),
                    MUTATE,
                    &class,
                );
            }
            (None, None) => {}
        }
        actions
    }
}
