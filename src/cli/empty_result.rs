//! Why a run has no missed fault to show, or no proposal.

use super::summary::brief;
use super::{coverage_views, model_views};
use crate::report::{DECISIONS_FILE, Report, Stage};

pub fn why_no_gaps(report: &Report) -> &'static str {
    match (report.mutants.total, report.mutants.killed_before) {
        (0, _) if report.merge_base.is_some() => "The changes select no mutant.",
        (0, _) => "The code in scope has no place for a fault, or the chosen tests reach none.",
        (total, _) if total == report.mutants.silenced => "Every mutant in scope is silenced.",
        (_, 0) => "Only tests that were set aside reach the code in scope: mend those first.",
        _ => "The suite already catches every fault that could be judged.",
    }
}

pub fn why_no_proposals(report: &Report) -> String {
    let mutants = &report.mutants;
    if !report.complete {
        return "The run ended before a test had passed the gate.".to_owned();
    }
    if let Some(model_use) = &report.model_use {
        let reason = model_views::why_no_proposals(model_use).map(String::from);
        let otherwise = || "No test that a model wrote added anything.".to_owned();
        return reason
            .or_else(|| the_wall(&report.funnel))
            .unwrap_or_else(otherwise);
    }
    let gaps = mutants.survived + mutants.uncovered;
    if report.rejected.tests > 0 || (gaps > 0 && gaps == report.rejected.mutants) {
        return format!("What there is to offer has been rejected in {DECISIONS_FILE}.");
    }
    if report.runs_no_mutant() && mutants.total > 0 {
        let candidates = report.funnel.get(1..).unwrap_or_default();
        return the_wall(candidates)
            .unwrap_or_else(|| coverage_views::why_no_candidates(report).to_owned());
    }
    if gaps == 0 {
        return why_no_gaps(report).to_owned();
    }
    if mutants.survived == 0 && report.run.command == "amplify" {
        return "The missed faults are in code that no test reaches, so there was none to start from. `generate` needs none."
                .to_owned();
    }
    if let Some(aims) = report.funnel.first().filter(|it| it.passed == 0) {
        let reason = aims.commonest_reason.as_deref().unwrap_or_default();
        return format!("No test was found for a missed fault, most often because {reason}.");
    }
    the_wall(&report.funnel)
        .unwrap_or_else(|| "No variation of the suite's tests caught a missed fault.".to_owned())
}

/// Names the stage that nothing passed, if there is one.
fn the_wall(stages: &[Stage]) -> Option<String> {
    let stage = stages.iter().find(|it| it.entered > 0 && it.passed == 0)?;
    let reason = stage.commonest_reason.as_deref();
    let reason = reason.map_or(String::new(), |it| format!(", most often: {}", brief(it)));
    Some(format!(
        "Nothing passed the stage \"{}\"{reason}.",
        stage.stage
    ))
}
