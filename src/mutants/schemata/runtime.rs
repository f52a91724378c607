//! What the rewriter knows of the Java package `caseharden.runtime`.

use anyhow::Result;

use crate::bytecode::{Instruction, Member, PoolWriter};

pub const ARITHMETIC: &str = "caseharden/runtime/Arithmetic";
pub const BRANCHES: &str = "caseharden/runtime/Branches";
pub const EFFECTS: &str = "caseharden/runtime/Effects";
pub const FUEL: &str = "caseharden/runtime/Fuel";
pub const INITIALISERS: &str = "caseharden/runtime/Initialisers";
pub const JUMPS: &str = "caseharden/runtime/Jumps";
pub const REACH: &str = "caseharden/runtime/Reach";
pub const TRACE: &str = "caseharden/runtime/Trace";

/// One less than `Switch.CAPACITY`.
pub const MAX_MUTANTS: usize = (1 << 20) - 1;

/// The number for an unused place at a site. It is never switched on.
pub const NO_MUTANT: u32 = MAX_MUTANTS as u32;

pub fn call(
    owner: &str,
    name: &str,
    descriptor: &str,
    pool: &mut PoolWriter,
) -> Result<Instruction> {
    Instruction::call_static(
        Member {
            owner,
            name,
            descriptor,
        },
        pool,
    )
}
