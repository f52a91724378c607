//! What a sketch's own steps cover, without the observers that a look at it would call.

use anyhow::Result;

use super::probe::Request;
use crate::coverage::Probes;
use crate::lab::Runner;
use crate::sketch::Sketch;

/// The runner has JaCoCo's variant loaded. That burns no fuel, so the sketch must be known to end.
pub fn probes_of(sketch: &Sketch, runner: &mut Runner) -> Result<Probes> {
    let mut request = Request::new(sketch, &[]);
    request.bare = !sketch.uses_its_host();
    request.look_at_nothing();
    let ending = request
        .send(runner, sketch.host.one_at_a_time, false)?
        .ending;
    let probes = Probes::take(runner)?;
    Ok(match ending.is_observed() {
        true => probes,
        false => Probes::default(),
    })
}
