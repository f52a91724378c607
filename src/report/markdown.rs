//! A summary for a pull request. Whatever comes from the project stands in code spans and blocks, where
//! it makes no link, no mention and no markup.

use super::{BarOutcome, Check, Comparison, MutantEntry, Proposal, Report};
use crate::bytecode::simple_name;

pub const MARKDOWN_FILE: &str = "summary.md";
/// Each of the few sections gets as much, which keeps the whole within a comment on GitHub: 65,536.
const BYTES_OF_A_SECTION: usize = 12_000;
const BYTES_OF_PROPOSALS: usize = 30_000;
const GAPS_SHOWN: usize = 20;
const PROOFS_SHOWN: usize = 5;

impl Report {
    pub fn to_markdown(&self) -> Vec<u8> {
        let mut text = format!(
            "## caseharden\n\n{}\n",
            String::from_iter(self.figures().iter().map(|it| format!("- {it}\n")))
        );
        if let Some(check) = &self.check {
            text += &checked(check);
        }
        if let Some(comparison) = &self.comparison {
            text += &section(
                "Old tests that tell the versions apart",
                differing(comparison),
                usize::MAX,
                BYTES_OF_A_SECTION,
            );
        }
        let failing_here = self.comparison.iter().flat_map(|it| &it.failing_here);
        let proposals = Vec::from_iter(
            self.proposals
                .iter()
                .chain(failing_here)
                .map(|it| self.proposal(it)),
        );
        if !proposals.is_empty() {
            text += &section("Proposed tests", proposals, usize::MAX, BYTES_OF_PROPOSALS);
            text += "Each records what the code does today, so check its expected values.\n\n";
        }
        let suspects = self.suspects.iter().map(|it| {
            let heading = format!("{} at {}", tagged(&it.exception), tagged(&it.site));
            folded(&heading, &block("java", &it.addition.text))
        });
        text += &section(
            "Inputs that crash the code",
            suspects.collect(),
            usize::MAX,
            BYTES_OF_A_SECTION / 2,
        );
        let missed = self
            .worst_gaps()
            .into_iter()
            .filter(|it| self.catcher(it).is_none());
        text += &section(
            "Faults that the tests miss",
            missed.map(fault).collect(),
            GAPS_SHOWN,
            BYTES_OF_A_SECTION,
        );
        (text.trim_end().to_owned() + "\n").into_bytes()
    }

    fn figures(&self) -> Vec<String> {
        let (mutants, mut lines) = (&self.mutants, Vec::new());
        if let (Some(before), Some(after)) = (self.score.before, self.score.after) {
            let judged = mutants.killed_before + mutants.survived + mutants.uncovered;
            lines.push(format!(
                "The suite catches {} of {judged} faults: **{before}%**.",
                mutants.killed_before
            ));
            if mutants.killed_after > mutants.killed_before {
                lines.push(format!(
                    "With the proposals it catches {}: **{after}%**.",
                    mutants.killed_after
                ));
            }
        }
        lines.extend(self.coverage.map(|it| {
            let lines = it.lines;
            format!(
                "The suite covers {} of {} lines, and with the proposals {}.",
                lines.before, lines.total, lines.after
            )
        }));
        lines.extend(
            self.check
                .as_ref()
                .map(|it| format!("New or edited tests: {}.", it.tests.len())),
        );
        lines.extend(self.comparison.as_ref().map(|it| {
            format!(
                "Tests that tell this version from {}: {}.",
                span(&it.other),
                self.differences()
            )
        }));
        if lines.is_empty() && self.complete && mutants.total == 0 {
            lines.push("No code that could hold a fault is in scope.".to_owned());
        }
        for bar in &self.bars {
            let outcome = match bar.outcome {
                BarOutcome::Met => "met",
                BarOutcome::Missed => "**missed**",
                BarOutcome::Undecided => "**undecided**",
            };
            let limit = if bar.name == "fail-on" {
                String::new()
            } else {
                format!(" {}", bar.limit)
            };
            lines.push(format!(
                "The bar {} is {outcome}.",
                span(&format!("--{}{limit}", bar.name))
            ));
        }
        lines.extend(
            (self.proposals_waiting > 0)
                .then(|| format!("More proposals wait: {}.", self.proposals_waiting)),
        );
        let set_aside = self.tests.set_aside.len();
        lines.extend((set_aside > 0).then(|| format!("Tests that were set aside: {set_aside}.")));
        let is_partial = !self.complete || !self.skipped_modules.is_empty();
        let shard = self.shard.as_ref();
        lines.extend(shard.map(|it| format!("This is only shard {} of {}.", it.number, it.count)));
        lines.extend(is_partial.then(|| "This result is **partial**.".to_owned()));
        lines
    }

    fn proposal(&self, proposal: &Proposal) -> String {
        let faults = Vec::from_iter(self.proof(proposal).map(fault));
        let lines = proposal.covers.iter().map(|it| {
            format!(
                "{} {}\n\n",
                span(&format!("{}:{}", it.file, it.line)),
                span(it.code.as_deref().unwrap_or(&it.class))
            )
        });
        let (what, proofs) = match &proposal.difference {
            Some(it) => {
                let (observed, here, there) = (span(&it.observed), span(&it.here), span(&it.there));
                (
                    "Difference",
                    vec![format!(
                        "{observed} is {here} here, and {there} in the other version.\n\n"
                    )],
                )
            }
            None if faults.is_empty() => ("Covers", lines.collect()),
            None => ("Catches", faults),
        };
        let language = if proposal.file.ends_with(".kt") {
            "kotlin"
        } else {
            "java"
        };
        let proofs = listed(
            &format!("**{what}**"),
            proofs,
            PROOFS_SHOWN,
            BYTES_OF_A_SECTION / 4,
        );
        let heading = format!("{} {}", tagged(&proposal.id), tagged(&proposal.test_name()));
        folded(
            &heading,
            &(block(language, &proposal.addition.text) + &proofs),
        )
    }
}

fn checked(check: &Check) -> String {
    let tests = check.tests.iter().map(|test| {
        let name = span(&format!("{}.{}", simple_name(&test.class), test.method));
        let verdict = test.verdict.map_or("not judged", |it| it.name());
        let reason = test.reason.as_ref().map(|it| format!(": {}", span(it)));
        let proof = String::from_iter(test.catches.first().map(fault));
        format!(
            "{name} **{verdict}**{}\n\n{proof}",
            reason.unwrap_or_default()
        )
    });
    let lost = check.lost_kills.iter().map(|it| fault(&it.mutant));
    let sections = [
        ("Tests", tests.collect()),
        ("Faults that the tests no longer catch", lost.collect()),
        (
            "Missed faults on changed lines",
            check.survivors.iter().map(fault).collect(),
        ),
    ];
    String::from_iter(
        sections.map(|(title, items)| section(title, items, usize::MAX, BYTES_OF_A_SECTION)),
    )
}

fn differing(comparison: &Comparison) -> Vec<String> {
    let tests = comparison.existing.iter().map(|it| {
        let fails = if it.passes_here {
            "on the other version"
        } else {
            "here"
        };
        format!(
            "{} fails {fails}: {}\n\n",
            span(&format!("{}.{}", simple_name(&it.class), it.method)),
            span(&it.failure)
        )
    });
    tests.collect()
}

fn fault(mutant: &MutantEntry) -> String {
    let place = span(&format!("{}:{}", mutant.file, mutant.source_line()));
    match &mutant.diff {
        Some(diff) => format!(
            "{place}\n\n{}",
            block("diff", &format!("- {}\n+ {}", diff.before, diff.after))
        ),
        None => format!("{place} {}\n\n", span(&mutant.description)),
    }
}

fn section(title: &str, items: Vec<String>, most: usize, bytes: usize) -> String {
    listed(
        &format!("### {title} ({})", items.len()),
        items,
        most,
        bytes,
    )
}

/// As many as fit, and how many more there are. Nothing at all if there are none.
fn listed(heading: &str, items: Vec<String>, most: usize, bytes: usize) -> String {
    if items.is_empty() {
        return String::new();
    }
    let (mut text, mut left) = (format!("{heading}\n\n"), items.len());
    for item in items.iter().take(most) {
        if text.len() + item.len() <= bytes {
            text += item;
            left -= 1;
        }
    }
    if left > 0 {
        text += &format!("And {left} more, in `report.json`.\n\n");
    }
    text
}

fn folded(heading: &str, content: &str) -> String {
    format!("<details><summary>{heading}</summary>\n\n{content}</details>\n\n")
}

/// For a line of HTML, where Markdown's spans are not read.
fn tagged(text: &str) -> String {
    format!(
        "<code>{}</code>",
        quick_xml::escape::escape(on_one_line(text))
    )
}

fn span(text: &str) -> String {
    let text = on_one_line(text);
    let fence = fence_for(&text, 1);
    let space = if text.contains('`') || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{space}{text}{space}{fence}")
}

fn block(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n\n", text.trim_end())
}

fn on_one_line(text: &str) -> String {
    format!("{:.300}", text.replace(char::is_control, " "))
}

/// Longer than any run of backticks in the text.
fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Diff, MutantVerdict};

    #[test]
    fn no_text_ends_its_span_or_block() {
        assert_eq!(span("a`\n@b"), "`` a` @b ``");
        assert_eq!(
            block("java", "\n````\n# a"),
            "`````java\n\n````\n# a\n`````\n\n"
        );
        assert_eq!(tagged("</code>\n"), "<code>&lt;/code&gt; </code>");
    }

    #[test]
    fn a_huge_run_fits_a_comment() {
        let mut report = Report::default();
        let (before, after) = ("a".repeat(2000), "b".repeat(2000));
        let gap = MutantEntry {
            verdict: MutantVerdict::Survived,
            diff: Some(Diff {
                line: 1,
                before,
                after,
            }),
            ..MutantEntry::default()
        };
        report.mutants.items = vec![gap; 100];
        report.proposals = vec![Proposal::default(); 5000];
        let text = String::from_utf8(report.to_markdown()).unwrap();
        assert!(
            text.len() < 65_536 && text.contains("And 98 more"),
            "{}",
            text.len()
        );
    }
}
