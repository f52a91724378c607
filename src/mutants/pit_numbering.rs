//! The numbers by which PIT's reports locate an instruction, so that mutants can be matched up.

use super::body::Body;
use crate::bytecode::opcode::ATHROW;

pub struct PitNumbering {
    /// By position. PIT counts from 1, and counts labels, line entries and frames as well.
    indexes: Vec<u32>,
    /// By position. A block ends at a jump, a call, a return or a throw, and before a join.
    blocks: Vec<u32>,
}

impl PitNumbering {
    pub fn of(body: &Body) -> Self {
        let mut line_entries = vec![0; body.positions().len()];
        for (position, _) in &body.code.lines {
            line_entries[*position] += 1;
        }
        let (mut indexes, mut blocks) = (Vec::new(), Vec::new());
        let (mut index, mut block) = (0, 0);
        for at in body.positions() {
            let has_frame = body.code.frames.contains_key(&at);
            index += u32::from(body.has_label(at)) + line_entries[at] + u32::from(has_frame) + 1;
            block += u32::from(at > 0 && (body.is_join(at) || ends_block(body, at - 1)));
            indexes.push(index);
            blocks.push(block);
        }
        Self { indexes, blocks }
    }

    /// The order is part of a mutant's identity, and PIT's is that of a `java.util.HashSet`.
    pub fn indexes(&self, positions: &[usize]) -> Vec<u32> {
        let buckets = (positions.len() * 4)
            .div_ceil(3)
            .next_power_of_two()
            .max(16) as u32;
        let mut indexes: Vec<u32> = positions.iter().map(|at| self.indexes[*at]).collect();
        indexes.sort_by_key(|index| (index ^ index >> 16) % buckets);
        indexes
    }

    pub fn blocks(&self, positions: &[usize]) -> Vec<u32> {
        positions.iter().map(|at| self.blocks[*at]).collect()
    }
}

fn ends_block(body: &Body, at: usize) -> bool {
    let instruction = body.instruction(at);
    instruction.jump_target().is_some()
        || instruction.is_call()
        || instruction.is_return()
        || instruction.opcode == ATHROW
}
