//! Makes one mutant of the copies that a compiler makes of a `finally` block: one for each way out
//! of the `try`, and one in a handler that catches everything.

use std::collections::{BTreeMap, BTreeSet};

use crate::bytecode::opcode::ATHROW;
use crate::mutants::body::Body;
use crate::mutants::discovery::Proposal;
use crate::mutants::pit_numbering::PitNumbering;

/// Proposals that are alike and on one line are taken for copies if exactly one of them lies in
/// such a handler. With two there, nothing tells which copy belongs to which.
pub fn merge_finally_copies(
    body: &Body,
    numbering: &PitNumbering,
    proposals: Vec<Proposal>,
) -> Vec<Proposal> {
    let in_handlers = positions_in_catch_all_handlers(body);
    if in_handlers.is_empty() {
        return proposals;
    }
    let mut groups: BTreeMap<_, Vec<Proposal>> = BTreeMap::new();
    for proposal in proposals {
        let likeness = (
            body.line(proposal.positions[0]),
            proposal.operator,
            proposal.description.clone(),
        );
        groups.entry(likeness).or_default().push(proposal);
    }
    let mut merged = Vec::new();
    for mut group in groups.into_values() {
        let positions: Vec<_> = group.iter().map(|proposal| proposal.positions[0]).collect();
        let blocks = numbering.blocks(&positions);
        let are_copies = positions.iter().filter(|at| in_handlers.contains(at)).count() == 1
            && blocks.iter().any(|block| *block != blocks[0])
            // A whole try statement on one line can put different instructions into one group.
            && group.iter().all(|proposal| proposal.fault == group[0].fault);
        if are_copies {
            group.truncate(1);
            group[0].positions = positions;
        }
        merged.extend(group);
    }
    merged.sort_by_key(|proposal| (proposal.positions[0], proposal.operator));
    merged
}

/// A handler is taken to end at its first return or throw.
fn positions_in_catch_all_handlers(body: &Body) -> BTreeSet<usize> {
    let mut positions = BTreeSet::new();
    for handler in body
        .code
        .handlers
        .iter()
        .filter(|handler| handler.catches.is_none())
    {
        for at in handler.target..body.positions().end {
            if !positions.insert(at)
                || body.instruction(at).is_return()
                || body.opcode(at) == ATHROW
            {
                break;
            }
        }
    }
    positions
}
