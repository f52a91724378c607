//! `amplify` and `improve`: new tests for each module, under the selector that the user chose.

mod generation;
mod kills;
mod waves;
mod workshop;

use anyhow::Result;

pub(super) use self::generation::Generation;
pub(super) use self::workshop::{Errand, Workshop};
use super::Context;
use super::session::each_session;
use crate::report::Report;

pub fn amplify(context: Context) -> Result<Report> {
    let mut generation = Generation::begin(context)?;
    let mut report = Report::default();
    each_session(context, &mut report, |session, report| {
        kills::amplify(context, &mut generation, session, report)
    })?;
    generation.finish(&mut report);
    Ok(report)
}
