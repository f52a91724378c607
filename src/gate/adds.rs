//! The third stage: a candidate adds something. What that means is up to the selector's rule.

use anyhow::Result;

use super::{Entrant, Objections};
use crate::lab::Lab;
use crate::stop::Stop;

pub trait Rule {
    /// Judges entrants that build and pass, and writes its proof into each that it lets through.
    fn check(&mut self, lab: &Lab, entrants: &mut [Entrant], stop: &Stop) -> Result<Objections>;

    /// Works out anew the proofs that depend on which other entrants there are, and objects to those
    /// that are left with none. It is asked before the closing stages, and again after them.
    fn reconsider(&mut self, entrants: &mut [Entrant]) -> Result<Objections> {
        Ok(vec![None; entrants.len()])
    }

    /// Has a last word on the stable entrants, which are now compiled together. Its objections
    /// count against `stable`.
    fn confirm(
        &mut self,
        _lab: &Lab,
        entrants: &mut [Entrant],
        _stop: &Stop,
    ) -> Result<Objections> {
        Ok(vec![None; entrants.len()])
    }
}
