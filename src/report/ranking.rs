//! Orders proposals by what they protect.

use std::cmp::Reverse;

use super::{Proposal, Report};

/// What a fault counts for before the tests that run past it are added.
const WORTH_OF_A_FAULT: u32 = 6;
/// The ways in which a test's text expects an exception.
const EXPECTING: [&str; 5] = ["Throws(", "ThrownBy(", "(expected", ".expect(", "} catch ("];

impl Report {
    /// Code that many tests run past is much used and looks tested, so a fault there is worse. A
    /// fault that only changes an error matters less than one that changes a result.
    pub fn rank_proposals(&mut self) {
        let worth = |proposal: &Proposal| {
            let faults = self.proof(proposal);
            let worth: u32 = faults
                .map(|it| WORTH_OF_A_FAULT + (it.tests_covering + 1).ilog2())
                .sum();
            match EXPECTING
                .iter()
                .any(|it| proposal.addition.text.contains(it))
            {
                true => worth / 3,
                false => worth,
            }
        };
        let mut proposals = self.proposals.clone();
        proposals.sort_by_cached_key(|it| Reverse((worth(it), it.added_instructions())));
        self.proposals = proposals;
    }
}
