//! Where a search gets stuck in one method, and which instructions lie behind each such place.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::taint::{Flow, falls_through};
use crate::bytecode::Code;
use crate::bytecode::opcode::*;

pub struct Region {
    /// The position of a jump, or of a call that fails.
    pub at: usize,
    /// That of the call responsible.
    pub origin: usize,
    pub behind: FixedBitSet,
}

pub struct Regions {
    /// What a search gets to.
    pub open: FixedBitSet,
    /// Only the outermost: one that lies behind another is part of its region.
    pub regions: Vec<Region>,
    /// The call responsible, if the method can return only behind these places.
    pub fails_by: Option<usize>,
}

pub fn regions(code: &Code, flow: &Flow, failing_calls: &BTreeSet<usize>) -> Regions {
    let (mut stuck, mut is_guessed) = (Vec::new(), false);
    let open = reach(code, &[0], |at, onward| {
        let (origin, closed) = match flow.jumps.get(&at) {
            _ if failing_calls.contains(&at) => (Some(at), vec![at + 1]),
            Some(jump) => {
                is_guessed |= jump.usually.is_none();
                (jump.origin, closed_ways(code, at, jump.usually))
            }
            None => return,
        };
        onward.retain(|it| !closed.contains(it));
        stuck.extend(origin.map(|origin| (at, origin, closed)));
    });
    stuck.sort();
    let regions = stuck.into_iter().map(|(at, origin, mut closed)| {
        closed.retain(|it| !open.contains(*it));
        let behind = reach(code, &closed, |_, onward| {
            onward.retain(|it| !open.contains(*it))
        });
        Region { at, origin, behind }
    });
    let regions: Vec<_> = regions.collect();
    let returns = |part: &FixedBitSet| part.ones().any(|it| code.instructions[it].is_return());
    let on_the_way = regions.iter().find(|it| returns(&it.behind));
    Regions {
        fails_by: on_the_way
            .filter(|_| !is_guessed && !returns(&open))
            .map(|it| it.origin),
        open,
        regions,
    }
}

/// Where it is not known which way a jump usually goes, the way with more code of its own is closed.
fn closed_ways(code: &Code, at: usize, is_usually_taken: Option<bool>) -> Vec<usize> {
    let jump = &code.instructions[at];
    let Some(target) = jump.jump_target() else {
        let default = jump.targets().next();
        return jump.targets().filter(|it| Some(*it) != default).collect();
    };
    let size_from =
        |start| reach(code, &[start], |_, onward| onward.retain(|it| *it != at)).count_ones(..);
    match is_usually_taken.unwrap_or_else(|| size_from(at + 1) > size_from(target)) {
        true => vec![at + 1],
        false => vec![target],
    }
}

/// `prune` is shown each position once, with those that may come next.
fn reach(
    code: &Code,
    starts: &[usize],
    mut prune: impl FnMut(usize, &mut Vec<usize>),
) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(code.instructions.len());
    let (mut pending, mut onward) = (starts.to_vec(), Vec::new());
    while let Some(at) = pending.pop() {
        let Some(instruction) = code.instructions.get(at).filter(|_| !reached.put(at)) else {
            continue;
        };
        onward.extend(
            instruction
                .targets()
                .chain(falls_through(instruction).then_some(at + 1)),
        );
        if instruction.is_call() || instruction.opcode == ATHROW {
            let handlers = code
                .handlers
                .iter()
                .filter(|it| it.start <= at && at < it.end);
            onward.extend(handlers.map(|it| it.target));
        }
        prune(at, &mut onward);
        pending.append(&mut onward);
    }
    reached
}
