//! What `improve` and `generate` take from the map, and what they give it.

use std::sync::Arc;

use anyhow::Result;

use crate::coverage::{self, Checked};
use crate::events::Events;
use crate::failure::Failure;
use crate::map::{Basis, GapQuery};
use crate::patterns::Patterns;
use crate::pipeline::{self, MapSettings, Recording};
use crate::project::{Program, ProgramSettings, ProjectSettings};
use crate::report::Report;
use crate::stop::Stop;
use crate::store::Store;

pub const SUITES_ORIGIN: &str = "manual";
/// Of the proposals that are unit tests, and of those that are system tests.
const PROPOSALS_ORIGINS: [&str; 2] = ["unit", "system"];

/// The classes that hold the map's `count` worst gaps.
pub fn top_gaps(
    count: u32,
    project: &ProjectSettings,
    store: &Store,
    stop: &Stop,
    events: &Events,
) -> Result<Patterns> {
    let settings = ProgramSettings {
        project: project.clone(),
        inputs: Vec::new(),
        included_jars: Vec::new(),
    };
    let program = Arc::new(Program::load(&settings, store.dir(), stop, events)?);
    let map = pipeline::open_map(program, store, &MapSettings::default(), events)?;
    let query = GapQuery {
        limit: count as usize,
        ..GapQuery::default()
    };
    let gaps = match map.basis() {
        Basis::Nothing => Vec::new(),
        _ => map.gaps(&query)?.gaps,
    };
    if gaps.is_empty() {
        return Err(Failure::usage(
            "--top takes the map's worst gaps, and the map has none",
            "Measure the suite with `caseharden coverage run` or `caseharden mutate`, or leave out --top.",
        ));
    }
    let mut classes = Vec::from_iter(gaps.into_iter().map(|it| it.node.class));
    classes.sort_unstable();
    classes.dedup();
    Patterns::parse("--top", &classes)
}

pub fn recording(store: &Store) -> Result<Recording> {
    Ok(
        match coverage::origins_in(store)?
            .iter()
            .any(|it| !PROPOSALS_ORIGINS.contains(&it.as_str()))
        {
            true => Recording::Proposals,
            false => Recording::WithTheSuite,
        },
    )
}

/// The proposals stand whether or not the store has room for their coverage.
pub fn record(report: &mut Report, store: &Store, events: &Events) {
    let Some(recorded) = report.recorded.take() else {
        return;
    };
    let add = || {
        if let Some(suite) = recorded.suite {
            coverage::add_uploads(store, SUITES_ORIGIN, &[Checked::of_suite(suite)])?;
        }
        let label = format!("the proposals of run {}", report.run.id);
        for (origin, covered) in PROPOSALS_ORIGINS
            .into_iter()
            .zip([recorded.unit, recorded.system])
        {
            if let Some(covered) = covered {
                coverage::add_upload(store, origin, &label, &covered.to_bytes())?;
            }
        }
        anyhow::Ok(())
    };
    if let Err(error) = add() {
        events.warn(format!(
            "the proposals' coverage is not on the map: {error:#}"
        ));
    }
}
