//! `amplify` and `improve`: new tests for each module, under the selector that the user chose.

mod all;
mod coverage;
mod generation;
mod kills;
mod waves;
mod workshop;

use anyhow::{Result, bail};

pub(super) use self::coverage::wanted_lines;
pub(super) use self::generation::Generation;
pub(super) use self::workshop::{Errand, Workshop, timed};
use super::session::{Timing, each_session};
use super::{Context, RunnerKind, build_runner};
use crate::coverage::Measure;
use crate::gate::Selector;
use crate::report::Report;

pub fn amplify(context: Context) -> Result<Report> {
    let asks_the_build = context.settings.runner == RunnerKind::Build;
    if asks_the_build {
        build_runner::require_a_build(context)?;
    }
    let mut generation = Generation::begin(context)?;
    let mut report = Report::default();
    each_session(context, Timing::Shared, &mut report, |session, report| {
        let generation = &mut generation;
        let mut cover = |measure| coverage::amplify(context, measure, generation, session, report);
        match context.settings.selector {
            Selector::Coverage => cover(Measure::Instructions),
            Selector::Lines => cover(Measure::Lines),
            Selector::All => all::amplify(context, generation, session, report),
            Selector::Kills => kills::amplify(context, generation, session, report),
            Selector::Change => bail!("a run on two versions is for `compare` to make"),
        }
    })?;
    generation.finish(&mut report);
    if asks_the_build {
        build_runner::confirm_claims(context, &mut report)?;
    }
    Ok(report)
}
