//! What a mutant does to its instruction, and the code that does it unconditionally.

use anyhow::{Context, Result};

use super::body::Body;
use super::stub::Stub;
use crate::bytecode::opcode::*;
use crate::bytecode::{Instruction, Member, Operand, PoolWriter, Switch, descriptor};

/// A `u8` is the opcode that takes the instruction's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    ShiftBoundary(u8),
    NegateJump(u8),
    /// The condition is still evaluated.
    FixJump {
        is_taken: bool,
    },
    /// Every case goes to the default, and whatever went there goes to the first case.
    SwapCases,
    SwapOperator(u8),
    ReverseIncrement {
        local: u16,
        by: i16,
    },
    DropNegation,
    /// The receiver and the arguments are still evaluated.
    SkipCall,
    /// The original result is still evaluated.
    Return(Value),
    /// It lies at the first instruction, and stands in for all of them.
    ReplaceBody(Stub),
}

/// A result that replaces the real one. A `char` is the descriptor of a primitive type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Boolean(bool),
    BoxedBoolean(bool),
    Zero(char),
    BoxedZero(char),
    EmptyString,
    EmptyOptional,
    EmptyStream,
    EmptyList,
    EmptySet,
    EmptyMap,
    Null,
}

impl Fault {
    /// No fault needs more than this much stack beyond what its instruction had.
    pub const EXTRA_STACK: u16 = 2;

    /// What stands in for the instruction at `at`.
    pub fn instructions(
        self,
        body: &Body,
        at: usize,
        pool: &mut PoolWriter,
    ) -> Result<Vec<Instruction>> {
        let original = body.instruction(at);
        Ok(match self {
            Self::ShiftBoundary(opcode) | Self::NegateJump(opcode) | Self::SwapOperator(opcode) => {
                vec![Instruction::new(opcode, original.operand.clone())]
            }
            Self::ReverseIncrement { local, by } => match by.checked_neg() {
                Some(by) => vec![Instruction::new(IINC, Operand::Increment { local, by })],
                // The opposite of -32768 does not fit one instruction.
                None => [i16::MAX, 1]
                    .map(|by| Instruction::new(IINC, Operand::Increment { local, by }))
                    .into(),
            },
            Self::FixJump { is_taken } => {
                let has_two_operands = matches!(original.opcode, IF_ICMPEQ..=IF_ACMPNE);
                let mut fixed = vec![Instruction::plain(if has_two_operands {
                    POP2
                } else {
                    POP
                })];
                if is_taken {
                    // After a `goto`, the verifier would want a frame for the code that it cuts off.
                    fixed.push(Instruction::plain(ICONST_0));
                    fixed.push(Instruction::new(IFEQ, original.operand.clone()));
                }
                fixed
            }
            Self::SwapCases => {
                let swapped = original
                    .switch()
                    .and_then(swap_cases)
                    .context("no cases to swap")?;
                vec![Instruction::new(
                    original.opcode,
                    Operand::Switch(swapped.into()),
                )]
            }
            Self::ReplaceBody(stub) => stub.instructions(body, pool)?,
            Self::DropNegation => vec![Instruction::plain(NOP)],
            Self::SkipCall => {
                let call = body.call(at).context("only a call can be skipped")?;
                let mut operands = descriptor::parameters(call.descriptor)?;
                if original.opcode != INVOKESTATIC {
                    operands.insert(0, "Ljava/lang/Object;");
                }
                pop_all(operands)
            }
            Self::Return(value) => [
                vec![pop(body.result_type())],
                value.push(pool)?,
                vec![original.clone()],
            ]
            .concat(),
        })
    }
}

/// `None` if every case goes to the default.
pub fn swap_cases(switch: &Switch) -> Option<Switch> {
    let mut targets = switch.cases.iter().map(|(_, target)| *target);
    let first = targets.find(|target| *target != switch.default)?;
    let swap = |target| {
        if target == switch.default {
            first
        } else {
            switch.default
        }
    };
    Some(Switch {
        default: first,
        cases: switch
            .cases
            .iter()
            .map(|(key, target)| (*key, swap(*target)))
            .collect(),
    })
}

/// Two narrow values go with one instruction, so that the pops are seldom longer than the call.
fn pop_all(mut operands: Vec<&str>) -> Vec<Instruction> {
    let mut pops = Vec::new();
    while let Some(top) = operands.pop() {
        let takes_two_slots = descriptor::is_wide(top)
            || operands
                .pop_if(|below| !descriptor::is_wide(below))
                .is_some();
        pops.push(Instruction::plain(if takes_two_slots { POP2 } else { POP }));
    }
    pops
}

fn pop(descriptor: &str) -> Instruction {
    Instruction::plain(if descriptor::is_wide(descriptor) {
        POP2
    } else {
        POP
    })
}

impl Value {
    pub fn push(self, pool: &mut PoolWriter) -> Result<Vec<Instruction>> {
        const COLLECTIONS: &str = "java/util/Collections";
        let mut factory = |owner, name, result: &str| {
            let factory = Member {
                owner,
                name,
                descriptor: &format!("()L{result};"),
            };
            let index = pool.method(factory, self == Self::EmptyStream)?;
            anyhow::Ok(Instruction::new(INVOKESTATIC, Operand::Constant(index)))
        };
        Ok(vec![match self {
            Self::BoxedBoolean(value) => return Self::Boolean(value).push_boxed('Z', pool),
            Self::BoxedZero(primitive) => return Self::Zero(primitive).push_boxed(primitive, pool),
            Self::Boolean(true) => Instruction::plain(ICONST_1),
            Self::Zero('J') => Instruction::plain(LCONST_0),
            Self::Zero('F') => Instruction::plain(FCONST_0),
            Self::Zero('D') => Instruction::plain(DCONST_0),
            Self::Zero(_) | Self::Boolean(false) => Instruction::plain(ICONST_0),
            Self::Null => Instruction::plain(ACONST_NULL),
            Self::EmptyOptional => factory("java/util/Optional", "empty", "java/util/Optional")?,
            Self::EmptyStream => factory(
                "java/util/stream/Stream",
                "empty",
                "java/util/stream/Stream",
            )?,
            Self::EmptyList => factory(COLLECTIONS, "emptyList", "java/util/List")?,
            Self::EmptySet => factory(COLLECTIONS, "emptySet", "java/util/Set")?,
            Self::EmptyMap => factory(COLLECTIONS, "emptyMap", "java/util/Map")?,
            Self::EmptyString => Instruction::new(LDC, Operand::Constant(pool.string("")?)),
        }])
    }

    fn push_boxed(self, primitive: char, pool: &mut PoolWriter) -> Result<Vec<Instruction>> {
        Ok([self.push(pool)?, vec![boxing(primitive, pool)?]].concat())
    }
}

pub fn boxing(primitive: char, pool: &mut PoolWriter) -> Result<Instruction> {
    let owner = descriptor::box_of(primitive);
    let value_of = Member {
        owner,
        name: "valueOf",
        descriptor: &format!("({primitive})L{owner};"),
    };
    Instruction::call_static(value_of, pool)
}
