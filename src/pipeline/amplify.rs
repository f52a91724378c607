//! `amplify`, `generate` and `improve`: new tests for each module, under the selector that the user chose.

mod all;
mod coverage;
mod generation;
mod kills;
mod quarries;
mod recording;
mod shares;
mod waves;
mod workshop;

use anyhow::{Result, bail};

pub(super) use self::coverage::{HeadStart, cover, measure_coverage, wanted_lines};
pub(super) use self::generation::Generation;
pub use self::recording::Recording;
pub use self::shares::Generators;
pub(super) use self::workshop::{Workshop, timed};
use super::asking::Extension;
use super::session::{Timing, each_session};
use super::{Context, RunnerKind, build_runner};
use crate::coverage::Measure;
use crate::gate::Selector;
use crate::report::Report;

/// With the generators that the settings name.
pub fn generate(context: Context) -> Result<Report> {
    let asks_the_build = context.settings.runner == RunnerKind::Build;
    if asks_the_build {
        build_runner::require_a_build(context)?;
    }
    let mut generation = Generation::begin(context)?;
    let asks_a_model = context.settings.asking.is_last_resort;
    let mut extension = asks_a_model
        .then(|| Extension::begin(context))
        .transpose()?;
    let mut report = Report::default();
    each_session(context, Timing::Shared, &mut report, |session, report| {
        let generation = &mut generation;
        let mut cover = |measure| coverage::amplify(context, measure, generation, session, report);
        match context.settings.selector {
            Selector::Coverage => cover(Measure::Instructions),
            Selector::Lines => cover(Measure::Lines),
            Selector::All => all::amplify(context, generation, session, report),
            Selector::Kills => {
                kills::amplify(context, generation, extension.as_mut(), session, report)
            }
            Selector::Change => bail!("a run on two versions is for `compare` to make"),
        }
    })?;
    generation.finish(&mut report);
    extension.into_iter().for_each(|it| it.finish(&mut report));
    if asks_the_build {
        build_runner::confirm_claims(context, &mut report)?;
    }
    Ok(report)
}
