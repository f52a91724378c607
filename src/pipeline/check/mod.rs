//! `check`: a verdict on each test that a change adds or edits, and what the change loses or leaves untested.

mod docket;
mod family;
mod files;
mod former;
mod gains;
mod hearing;
mod loading;
mod modules;
mod pruning;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use self::files::Choice;
use super::{Change, Settings};
use crate::events::Events;
use crate::failure::Failure;
use crate::report::{Check, CheckedTest, Finding, Report};
use crate::stop::Stop;

/// A context before there is a project, which `check` loads in its own way.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    pub root: &'a Path,
    pub state_dir: &'a Path,
    pub stop: &'a Stop,
    pub events: &'a Events,
}

pub fn check(request: Request) -> Result<Report> {
    let Request {
        settings,
        root,
        stop,
        ..
    } = request;
    if settings.since.is_none() && settings.scope.tests.is_empty() {
        return Err(Failure::usage(
            "check does not know which tests to judge",
            "Name a commit with --since REF, such as origin/main, or name tests with --test GLOB.",
        ));
    }
    let started = Instant::now();
    let change = settings
        .since
        .as_ref()
        .map(|it| Change::since(it, root))
        .transpose()?;
    let merge_base = change.as_ref().map(|it| it.merge_base.clone());
    let choice = Choice::new(&settings.scope.tests, merge_base.as_deref(), root)?;
    let (mut report, mut check) = (
        Report {
            merge_base,
            ..Report::default()
        },
        Check::default(),
    );

    if !choice.named.is_empty() || choice.changed.values().any(|it| it.now != it.then) {
        let ended = loading::load(request, &choice).and_then(|loaded| {
            report.timings.add("project", started.elapsed());
            modules::judge(
                request,
                &loaded,
                &choice,
                change.as_ref(),
                &mut check,
                &mut report,
            )
        });
        match (ended, stop.reason()) {
            (_, Some(reason)) => report.stop_reason = reason.into(),
            (ended, None) => ended?,
        }
    }
    finish(&mut check.tests);
    report.check = Some(check);
    Ok(report)
}

fn finish(tests: &mut [CheckedTest]) {
    tests.sort_by(|a, b| (&a.file, a.line, &a.class).cmp(&(&b.file, b.line, &b.class)));
    let faults =
        |test: &CheckedTest| BTreeSet::from_iter(test.catches.iter().map(|it| it.id.clone()));
    let all = Vec::from_iter(
        tests
            .iter()
            .map(|it| (format!("{}#{}", it.class, it.method), faults(it))),
    );
    for (at, test) in tests.iter_mut().enumerate() {
        let others = all.iter().enumerate().filter(|(other, _)| *other != at);
        let overlapping = others.filter(|(_, (_, faults))| !faults.is_disjoint(&all[at].1));
        test.overlaps = overlapping.map(|(_, (name, _))| name.clone()).collect();
        if test.verdict != Some(Finding::AddsCoverage) {
            test.covers.clear();
        }
        if test.verdict.is_none() {
            test.reason
                .get_or_insert_with(|| "the run was cut short".to_owned());
        }
    }
}
