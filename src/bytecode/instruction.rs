//! Single instructions: decoding, encoding and the questions commonly asked of them.

use anyhow::{Result, anyhow, bail, ensure};

use super::opcode::*;
use super::pool::{Member, PoolWriter};
use super::reader::{Put, Reader};

/// An instruction in its general form: `iload_0` and `wide iload` are both `ILOAD`, `ldc_w` is
/// `LDC`, and `goto_w` is `GOTO`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: u8,
    pub operand: Operand,
}

/// Jumps name their target by *position*: its index in the method's list of instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    None,
    Local(u16),
    Increment {
        local: u16,
        by: i16,
    },
    /// The value of `bipush` or `sipush`, or the element type of `newarray`.
    Value(i16),
    Constant(u16),
    /// For `invokeinterface` and `multianewarray`.
    ConstantAndCount(u16, u8),
    Jump(usize),
    Switch(Box<Switch>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    pub default: usize,
    pub cases: Vec<(i32, usize)>,
}

impl Instruction {
    pub const fn new(opcode: u8, operand: Operand) -> Self {
        Self { opcode, operand }
    }

    pub const fn plain(opcode: u8) -> Self {
        Self::new(opcode, Operand::None)
    }

    /// The shortest instruction that pushes the value.
    pub fn push_int(value: i32, pool: &mut PoolWriter) -> Result<Self> {
        Ok(match i16::try_from(value) {
            Ok(small @ -1..=5) => Self::plain(ICONST_0.wrapping_add_signed(small as i8)),
            Ok(small @ -128..=127) => Self::new(BIPUSH, Operand::Value(small)),
            Ok(small) => Self::new(SIPUSH, Operand::Value(small)),
            Err(_) => Self::new(LDC, Operand::Constant(pool.int(value)?)),
        })
    }

    /// A call to a static method of a class, as opposed to one of an interface.
    pub fn call_static(method: Member, pool: &mut PoolWriter) -> Result<Self> {
        Ok(Self::new(
            INVOKESTATIC,
            Operand::Constant(pool.method(method, false)?),
        ))
    }

    pub fn is_conditional_jump(&self) -> bool {
        matches!(self.opcode, IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL)
    }

    pub fn is_return(&self) -> bool {
        matches!(self.opcode, IRETURN..=RETURN)
    }

    /// Any call but `invokedynamic`.
    pub fn is_call(&self) -> bool {
        matches!(self.opcode, INVOKEVIRTUAL..=INVOKEINTERFACE)
    }

    pub fn local(&self) -> Option<u16> {
        match self.operand {
            Operand::Local(local) | Operand::Increment { local, .. } => Some(local),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<u16> {
        match self.operand {
            Operand::Constant(index) | Operand::ConstantAndCount(index, _) => Some(index),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<i16> {
        match self.operand {
            Operand::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn jump_target(&self) -> Option<usize> {
        match self.operand {
            Operand::Jump(target) => Some(target),
            _ => None,
        }
    }

    pub fn switch(&self) -> Option<&Switch> {
        match &self.operand {
            Operand::Switch(switch) => Some(switch),
            _ => None,
        }
    }

    /// The bytes of its shortest encoding. A switch is counted with the most padding.
    pub fn length(&self) -> usize {
        let mut code = Vec::new();
        self.write(&mut code, |_, _, _| {});
        code.len()
    }

    /// Every position that the instruction may jump or switch to.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        let (first, cases) = match &self.operand {
            Operand::Switch(switch) => (Some(switch.default), switch.cases.as_slice()),
            _ => (self.jump_target(), [].as_slice()),
        };
        first.into_iter().chain(cases.iter().map(|case| case.1))
    }

    /// Decodes one instruction. Its targets are byte offsets until [`Self::retarget`] is applied.
    pub(super) fn read(code: &mut Reader) -> Result<Self> {
        let start = code.position();
        let target = |distance: i32| {
            start
                .checked_add_signed(distance as isize)
                .ok_or_else(|| anyhow!("a jump leads out of its method"))
        };
        let short_form = |first: u8, general: u8, opcode: u8| {
            Self::new(
                general + (opcode - first) / 4,
                Operand::Local(u16::from(opcode - first) % 4),
            )
        };
        let opcode = code.u8()?;
        let operand = match opcode {
            ILOAD_0..=ALOAD_3 => return Ok(short_form(ILOAD_0, ILOAD, opcode)),
            ISTORE_0..=ASTORE_3 => return Ok(short_form(ISTORE_0, ISTORE, opcode)),
            LDC_W => return Ok(Self::new(LDC, Operand::Constant(code.u16()?))),
            GOTO_W => return Ok(Self::new(GOTO, Operand::Jump(target(code.i32()?)?))),
            JSR_W => return Ok(Self::new(JSR, Operand::Jump(target(code.i32()?)?))),
            WIDE => return Self::read_wide(code),
            BIPUSH | NEWARRAY => Operand::Value(code.i8()?.into()),
            SIPUSH => Operand::Value(code.i16()?),
            LDC => Operand::Constant(code.u8()?.into()),
            ILOAD..=ALOAD | ISTORE..=ASTORE | RET => Operand::Local(code.u8()?.into()),
            IINC => Operand::Increment {
                local: code.u8()?.into(),
                by: code.i8()?.into(),
            },
            IFEQ..=JSR | IFNULL | IFNONNULL => Operand::Jump(target(code.i16()?.into())?),
            LDC2_W | GETSTATIC..=INVOKESTATIC | NEW | ANEWARRAY | CHECKCAST | INSTANCEOF => {
                Operand::Constant(code.u16()?)
            }
            MULTIANEWARRAY => Operand::ConstantAndCount(code.u16()?, code.u8()?),
            INVOKEINTERFACE | INVOKEDYNAMIC => {
                let operand = Operand::ConstantAndCount(code.u16()?, code.u8()?);
                code.u8()?;
                operand
            }
            TABLESWITCH | LOOKUPSWITCH => {
                code.take(switch_padding(start))?;
                let default = target(code.i32()?)?;
                let cases: Result<_> = if opcode == TABLESWITCH {
                    let keys = code.i32()?..=code.i32()?;
                    ensure!(!keys.is_empty(), "a table switch has no cases");
                    keys.map(|key| Ok((key, target(code.i32()?)?))).collect()
                } else {
                    (0..code.i32()?)
                        .map(|_| Ok((code.i32()?, target(code.i32()?)?)))
                        .collect()
                };
                Operand::Switch(Box::new(Switch {
                    default,
                    cases: cases?,
                }))
            }
            _ if opcode > JSR_W => bail!("it holds the unknown instruction {opcode}"),
            _ => Operand::None,
        };
        Ok(Self { opcode, operand })
    }

    fn read_wide(code: &mut Reader) -> Result<Self> {
        let opcode = code.u8()?;
        let operand = match opcode {
            IINC => Operand::Increment {
                local: code.u16()?,
                by: code.i16()?,
            },
            ILOAD..=ALOAD | ISTORE..=ASTORE | RET => Operand::Local(code.u16()?),
            _ => bail!("instruction {opcode} has no wide form"),
        };
        Ok(Self { opcode, operand })
    }

    pub(super) fn retarget(&mut self, new_target: impl Fn(usize) -> Result<usize>) -> Result<()> {
        match &mut self.operand {
            Operand::Jump(target) => *target = new_target(*target)?,
            Operand::Switch(switch) => {
                switch.default = new_target(switch.default)?;
                for (_, target) in &mut switch.cases {
                    *target = new_target(*target)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Appends the shortest encoding to a method's code. Distances are left as zero, and
    /// `on_jump` is told of each: where it lies, whether it has 32 bits, and its target.
    pub(super) fn write(&self, code: &mut Vec<u8>, mut on_jump: impl FnMut(usize, bool, usize)) {
        let opcode = self.opcode;
        match &self.operand {
            Operand::None => code.push(opcode),
            Operand::Local(local) => match (opcode, u8::try_from(*local)) {
                (ILOAD..=ALOAD, Ok(n @ 0..=3)) => code.push(ILOAD_0 + (opcode - ILOAD) * 4 + n),
                (ISTORE..=ASTORE, Ok(n @ 0..=3)) => code.push(ISTORE_0 + (opcode - ISTORE) * 4 + n),
                (_, Ok(n)) => code.extend([opcode, n]),
                (_, Err(_)) => {
                    code.extend([WIDE, opcode]);
                    code.put_u16(*local);
                }
            },
            Operand::Increment { local, by } => match (u8::try_from(*local), i8::try_from(*by)) {
                (Ok(local), Ok(by)) => code.extend([IINC, local, by as u8]),
                _ => {
                    code.extend([WIDE, IINC]);
                    code.put_u16(*local);
                    code.extend(by.to_be_bytes());
                }
            },
            Operand::Value(value) if opcode == SIPUSH => {
                code.push(opcode);
                code.extend(value.to_be_bytes());
            }
            Operand::Value(value) => code.extend([opcode, *value as u8]),
            Operand::Constant(index @ 0..=255) if opcode == LDC => code.extend([LDC, *index as u8]),
            Operand::Constant(index) => {
                code.push(if opcode == LDC { LDC_W } else { opcode });
                code.put_u16(*index);
            }
            Operand::ConstantAndCount(index, count) => {
                code.push(opcode);
                code.put_u16(*index);
                code.push(*count);
                if opcode != MULTIANEWARRAY {
                    code.push(0);
                }
            }
            Operand::Jump(target) => {
                let wide = matches!(opcode, GOTO_W | JSR_W);
                code.push(opcode);
                on_jump(code.len(), wide, *target);
                code.resize(code.len() + if wide { 4 } else { 2 }, 0);
            }
            Operand::Switch(switch) => switch.write(opcode, code, on_jump),
        }
    }
}

impl Switch {
    fn write(&self, opcode: u8, code: &mut Vec<u8>, mut on_jump: impl FnMut(usize, bool, usize)) {
        let mut put_target = |code: &mut Vec<u8>, target: usize| {
            on_jump(code.len(), true, target);
            code.extend([0; 4]);
        };
        let padding = switch_padding(code.len());
        code.push(opcode);
        code.resize(code.len() + padding, 0);
        put_target(code, self.default);
        if opcode == TABLESWITCH {
            for (key, _) in self.cases.first().into_iter().chain(self.cases.last()) {
                code.extend(key.to_be_bytes());
            }
        } else {
            code.extend((self.cases.len() as u32).to_be_bytes());
        }
        for (key, target) in &self.cases {
            if opcode == LOOKUPSWITCH {
                code.extend(key.to_be_bytes());
            }
            put_target(code, *target);
        }
    }
}

/// The operands of a switch start at a multiple of four.
fn switch_padding(offset: usize) -> usize {
    3 - offset % 4
}
