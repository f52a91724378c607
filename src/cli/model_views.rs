//! What a summary says of the models that were asked, and of their opinions.

use super::screen::{BOLD, CAUTION, DIM, PLAIN, Screen};
use super::summary::{brief, funnel, row};
use super::views::{count, duration};
use crate::bytecode::simple_name;
use crate::report::{ModelUse, Opinion, Report};

const MOST_FAILING_SHOWN: usize = 3;

/// A dry run's.
pub fn prompts(screen: &mut Screen, model_use: &ModelUse) {
    for it in &model_use.prompts {
        let temperature = it
            .temperature
            .map_or(String::new(), |it| format!(" at {it}"));
        screen.line(
            BOLD,
            format!(
                "── {}: {}, to {}{temperature}",
                simple_name(&it.class),
                it.prompt,
                it.model
            ),
        );
        screen.lines(PLAIN, "", &it.text).end();
    }
    let characters: usize = model_use
        .prompts
        .iter()
        .map(|it| it.text.chars().count())
        .sum();
    row(
        screen,
        "Prompts",
        format!(
            "{}, of {characters} characters in all",
            model_use.prompts.len()
        ),
    );
    screen.end().line(
        PLAIN,
        "This was a dry run: no model was asked. Later prompts depend on the replies.",
    );
}

pub fn rows(screen: &mut Screen, report: &Report) {
    let Some(model_use) = &report.model_use else {
        return;
    };
    funnel(screen, "Faults", &model_use.fault_funnel);
    let is_gap = |id: &String| {
        report
            .mutants
            .items
            .iter()
            .any(|it| it.id == *id && it.is_gap())
    };
    let unjudged = model_use
        .faults
        .iter()
        .filter(|it| it.opinion.equivalent.is_none() && is_gap(&it.mutant));
    if let unjudged @ 1.. = unjudged.count() {
        row(
            screen,
            "",
            format!(
                "{} got no judgement, and stayed in",
                count(unjudged, "surviving fault")
            ),
        );
    }
    let attempts = || model_use.attempts.iter();
    let failing = Vec::from_iter(attempts().flat_map(|it| &it.failing));
    for (position, test) in failing.iter().take(MOST_FAILING_SHOWN).enumerate() {
        let label = if position == 0 { "Failing" } else { "" };
        row(
            screen,
            label,
            format!("{}: {}", test.name, brief(&test.reason)),
        );
    }
    if !failing.is_empty() {
        let tests = count(failing.len(), "failing test");
        row(
            screen,
            "",
            format!("report.json has the text of {tests}, each wrong or a sign of a bug"),
        );
    }
    let about = if attempts().any(|it| it.tokens_estimated) {
        "about "
    } else {
        ""
    };
    let tokens: u64 = attempts()
        .map(|it| it.input_tokens + it.output_tokens)
        .sum();
    let mut parts = vec![
        count(attempts().map(|it| it.calls).sum(), "call"),
        format!("{about}{tokens} tokens"),
        format!(
            "{} of waiting",
            duration(attempts().map(|it| it.seconds).sum())
        ),
    ];
    let cost = attempts().map(|it| it.cost).sum::<Option<f64>>();
    parts.extend(
        cost.filter(|_| tokens > 0)
            .map(|it| format!("a cost of {it:.4}")),
    );
    row(screen, "Models", parts.join(", "));
    let without = report
        .proposals
        .iter()
        .filter(|it| it.adds_coverage == Some(false))
        .count();
    if without > 0 {
        row(
            screen,
            "Coverage",
            format!(
                "{without} of {} catch a fault and add none",
                report.proposals.len()
            ),
        );
    }
}

/// For one of the faults that a model wrote.
pub fn opinion(screen: &mut Screen, report: &Report, mutant: &str) {
    let faults = report.model_use.iter().flat_map(|it| &it.faults);
    let Some(Opinion {
        equivalent,
        relevant,
        reason,
    }) = faults
        .into_iter()
        .find(|it| it.mutant == mutant)
        .map(|it| &it.opinion)
    else {
        return;
    };
    let equivalent = equivalent.map(|it| if it { "equivalent" } else { "not equivalent" });
    let relevant = relevant.map(|it| {
        if it {
            "relevant to the concern"
        } else {
            "not relevant to the concern"
        }
    });
    let words = Vec::from_iter(equivalent.into_iter().chain(relevant)).join(", ");
    let words = if words.is_empty() {
        "none was given"
    } else {
        &words
    };
    screen.put(CAUTION, "  opinion  ").line(
        DIM,
        format!("{words}. {}", reason.as_deref().unwrap_or_default()).trim_end(),
    );
}

pub fn why_no_proposals(model_use: &ModelUse) -> Option<&'static str> {
    let is_dry_at = |stage: &str| {
        model_use
            .fault_funnel
            .iter()
            .any(|it| it.stage == stage && it.passed == 0)
    };
    match () {
        () if model_use.halt.is_some() => None,
        () if is_dry_at("differs") => Some("The model wrote no fault that compiles to other code."),
        () if is_dry_at("survives") => Some("The suite catches every fault that could be judged."),
        () if is_dry_at("not-equivalent") => {
            Some("A model holds each surviving fault to be equivalent.")
        }
        () if model_use.attempts.is_empty() => {
            Some("No class in scope has both a gap and a test class to extend.")
        }
        () => None,
    }
}
