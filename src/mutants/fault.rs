//! What a mutant does to its instruction, and the code that does it unconditionally.

use anyhow::{Context, Result};

use super::body::Body;
use crate::bytecode::opcode::*;
use crate::bytecode::{Instruction, Member, Operand, PoolWriter, descriptor};

/// A `u8` is the opcode that takes the instruction's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    ShiftBoundary(u8),
    NegateJump(u8),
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
            Self::DropNegation => vec![Instruction::plain(NOP)],
            Self::SkipCall => {
                let call = body.call(at).context("only a call can be skipped")?;
                let arguments = descriptor::parameters(call.descriptor)?;
                let receiver = if original.opcode == INVOKESTATIC {
                    NOP
                } else {
                    POP
                };
                arguments
                    .into_iter()
                    .rev()
                    .map(pop)
                    .chain([Instruction::plain(receiver)])
                    .collect()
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

fn pop(descriptor: &str) -> Instruction {
    Instruction::plain(if descriptor::is_wide(descriptor) {
        POP2
    } else {
        POP
    })
}

impl Value {
    fn push(self, pool: &mut PoolWriter) -> Result<Vec<Instruction>> {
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
        let owner = match primitive {
            'Z' => "java/lang/Boolean",
            'C' => "java/lang/Character",
            'S' => "java/lang/Short",
            'J' => "java/lang/Long",
            'F' => "java/lang/Float",
            'D' => "java/lang/Double",
            _ => "java/lang/Integer",
        };
        let value_of = Member {
            owner,
            name: "valueOf",
            descriptor: &format!("({primitive})L{owner};"),
        };
        let mut instructions = self.push(pool)?;
        instructions.push(Instruction::call_static(value_of, pool)?);
        Ok(instructions)
    }
}
