//! Writes a class with one fault in its code and nothing else changed.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::body::Body;
use super::discovery::Site;
use super::fault::Fault;
use crate::bytecode::opcode::*;
use crate::bytecode::{
    ClassFile, Code, Edit, Instruction, PoolWriter, Step, splice, straight_code,
};

/// No fault can make a jump too long in a method of this many bytes, let alone the method itself.
const ALWAYS_FITS: usize = 30_000;

pub fn write(class: &ClassFile, site: &Site) -> Result<Vec<u8>> {
    let body = &site.body(class).context("its method has no code")?;
    let mut pool = PoolWriter::new(&body.class.pool);
    let code = match site.fault {
        Fault::ReplaceBody(stub) => {
            let instructions = stub.instructions(body, &mut pool)?;
            straight_code(body.code, &instructions, Fault::EXTRA_STACK, &mut pool)?
        }
        _ => {
            let plain = edit(body, site, &mut pool)?;
            splice(body.class, body.code, &plain, &mut pool).or_else(|reason| {
                let tight = overwriting_loads(body, site, &mut pool).ok_or(reason)?;
                splice(body.class, body.code, &tight, &mut pool)
            })?
        }
    };
    (body.class).rewritten(&pool, &BTreeMap::from([(site.method, code)]))
}

/// False if the method is so near the format's limits that it has no room for the fault.
pub fn fits(class: &ClassFile, site: &Site) -> bool {
    let keeps_its_length = matches!(
        site.fault,
        Fault::ShiftBoundary(_)
            | Fault::NegateJump(_)
            | Fault::SwapOperator(_)
            | Fault::DropNegation
    );
    let length = class.methods[site.method]
        .code
        .as_ref()
        .map_or(0, Code::length);
    length <= ALWAYS_FITS || keeps_its_length || write(class, site).is_ok()
}

fn edit(body: &Body, site: &Site, pool: &mut PoolWriter) -> Result<Edit> {
    let mut edit = Edit {
        extra_stack: Fault::EXTRA_STACK,
        ..Edit::default()
    };
    for &at in &site.positions {
        let instructions = site.fault.instructions(body, at, pool)?;
        edit.patches.insert(at, padded(body, at, instructions));
    }
    Ok(edit)
}

/// The edit for a replaced result that was only a variable or a constant, which need not be
/// pushed and popped first.
fn overwriting_loads(body: &Body, site: &Site, pool: &mut PoolWriter) -> Option<Edit> {
    let Fault::Return(value) = site.fault else {
        return None;
    };
    let mut edit = Edit {
        extra_stack: Fault::EXTRA_STACK,
        ..Edit::default()
    };
    for &at in &site.positions {
        (body.sole_predecessor(at)).filter(|opcode| matches!(*opcode, ACONST_NULL..=ALOAD))?;
        let pushed = padded(body, at - 1, value.push(pool).ok()?);
        edit.patches.insert(at - 1, pushed);
    }
    Some(edit)
}

/// Code that shrinks can lengthen the padding of a later switch, and with it a jump over that
/// switch. So a patch is never shorter than what it stands in for.
fn padded(body: &Body, at: usize, instructions: Vec<Instruction>) -> Vec<Step> {
    let length: usize = instructions.iter().map(Instruction::length).sum();
    let missing = body.code.encoded(at).len().saturating_sub(length);
    let padding = std::iter::repeat_n(Instruction::plain(NOP), missing);
    let all = instructions.into_iter().chain(padding);
    all.map(Step::New).collect()
}
