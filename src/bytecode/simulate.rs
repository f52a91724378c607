//! Works out the frame at any instruction by stepping on from the last declared one.
//!
//! Control joins only at declared frames, so no two types are ever merged and no class hierarchy
//! is needed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail, ensure};

use super::class::ClassFile;
use super::code::Code;
use super::descriptor;
use super::frames::{Frame, MAX_SLOTS_PER_METHOD, Type};
use super::instruction::{Instruction, Operand};
use super::opcode::*;

/// The frames with which the instructions at these positions start.
pub fn frames_before(
    class: &ClassFile,
    code: &Code,
    positions: &BTreeSet<usize>,
) -> Result<BTreeMap<usize, Frame>> {
    let (mut found, mut slots) = (BTreeMap::new(), 0);
    let (mut frame, mut reached) = (code.entry_frame.clone(), 0);
    for &position in positions {
        ensure!(
            position < code.instructions.len(),
            "the code runs past its end"
        );
        if let Some((declared_at, declared)) = code.frames.range(reached..=position).next_back() {
            (frame, reached) = (declared.clone(), *declared_at);
        }
        for passed in reached..position {
            frame.step(class, code, passed)?;
        }
        reached = position;
        slots += frame.locals.len() + frame.stack.len();
        ensure!(
            slots <= MAX_SLOTS_PER_METHOD,
            "its frames would hold more than {MAX_SLOTS_PER_METHOD} slots"
        );
        found.insert(position, frame.clone());
    }
    Ok(found)
}

/// For an instruction that its opcode describes in full: the slots that it pops, and the
/// descriptor of what it pushes.
pub fn fixed_effect(opcode: u8) -> Option<(usize, &'static str)> {
    // Arithmetic comes in runs of int, long, float and double, and bit operations in pairs.
    let numeric = |index: u8| ["I", "J", "F", "D"][usize::from(index)];
    let slots = |descriptor: &str| 1 + usize::from(descriptor::is_wide(descriptor));
    Some(match opcode {
        NOP | IINC => (0, "V"),
        ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH | ILOAD => (0, "I"),
        LCONST_0 | LCONST_1 | LLOAD => (0, "J"),
        FCONST_0..=FCONST_2 | FLOAD => (0, "F"),
        DCONST_0 | DCONST_1 | DLOAD => (0, "D"),
        IALOAD..=DALOAD => (2, numeric(opcode - IALOAD)),
        BALOAD..=SALOAD | L2I | D2I | FCMPL | FCMPG => (2, "I"),
        LASTORE | DASTORE => (4, "V"),
        IASTORE..=SASTORE => (3, "V"),
        POP | IFEQ..=IFLE | IFNULL | IFNONNULL | MONITORENTER | MONITOREXIT => (1, "V"),
        POP2 | IF_ICMPEQ..=IF_ACMPNE => (2, "V"),
        IADD..=DNEG => {
            let result = numeric((opcode - IADD) % 4);
            (slots(result) * if opcode < INEG { 2 } else { 1 }, result)
        }
        ISHL..=LXOR => {
            let result = numeric((opcode - ISHL) % 2);
            (
                slots(result) + if opcode < IAND { 1 } else { slots(result) },
                result,
            )
        }
        F2I | I2B..=I2S | ARRAYLENGTH | INSTANCEOF => (1, "I"),
        I2L | F2L => (1, "J"),
        I2F => (1, "F"),
        I2D | F2D => (1, "D"),
        L2F | D2F => (2, "F"),
        L2D => (2, "D"),
        D2L => (2, "J"),
        LCMP | DCMPL | DCMPG => (4, "I"),
        _ => return None,
    })
}

impl Frame {
    fn step(&mut self, class: &ClassFile, code: &Code, position: usize) -> Result<()> {
        let instruction = &code.instructions[position];
        if let Some((popped, pushed)) = fixed_effect(instruction.opcode) {
            self.pop(popped)?;
            self.push(pushed);
            return Ok(());
        }
        match (
            instruction.opcode,
            instruction.local(),
            instruction.constant(),
        ) {
            (ACONST_NULL, ..) => self.stack.push(Type::Null),
            (ALOAD, Some(local), _) => {
                let value = self.locals.get(usize::from(local));
                self.stack.push(
                    value
                        .ok_or_else(|| anyhow!("local {local} is read before it is set"))?
                        .clone(),
                );
            }
            (LSTORE | DSTORE, Some(local), _) => self.store(local.into(), 2)?,
            (ISTORE | FSTORE | ASTORE, Some(local), _) => self.store(local.into(), 1)?,
            (AALOAD, ..) => match &self.pop(2)?[0] {
                Type::Object(array) => self.push(array.strip_prefix('[').unwrap_or(array)),
                _ => self.stack.push(Type::Null),
            },
            (opcode @ DUP..=DUP2_X2, ..) => {
                let (copied, skipped) = (
                    usize::from(opcode - DUP) / 3 + 1,
                    usize::from(opcode - DUP) % 3,
                );
                let values = self.pop(copied + skipped)?;
                self.stack.extend_from_slice(&values[skipped..]);
                self.stack.extend(values);
            }
            (SWAP, ..) => {
                let values = self.pop(2)?;
                self.stack.extend(values.into_iter().rev());
            }
            (NEW, ..) => self.stack.push(Type::Uninitialised(position)),
            (NEWARRAY, ..) => {
                let Operand::Value(element @ 4..=11) = instruction.operand else {
                    bail!("an array has an unknown element type");
                };
                self.pop(1)?;
                self.push(["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"][element as usize - 4]);
            }
            (_, _, Some(index)) => self.step_with_constant(class, code, instruction, index)?,
            _ => bail!("no frame is declared after instruction {position}"),
        }
        Ok(())
    }

    fn step_with_constant(
        &mut self,
        class: &ClassFile,
        code: &Code,
        instruction: &Instruction,
        index: u16,
    ) -> Result<()> {
        let pool = &class.pool;
        match instruction.opcode {
            LDC | LDC2_W => self.push(pool.loaded_type(index)?),
            opcode @ GETSTATIC..=PUTFIELD => {
                let field = pool.member(index)?.descriptor;
                let receiver = usize::from(opcode >= GETFIELD);
                if matches!(opcode, GETSTATIC | GETFIELD) {
                    self.pop(receiver)?;
                    self.push(field);
                } else {
                    self.pop(receiver + 1 + usize::from(descriptor::is_wide(field)))?;
                }
            }
            INVOKEDYNAMIC => self.call(pool.dynamic_call(index)?.1, false).map(drop)?,
            opcode @ INVOKEVIRTUAL..=INVOKEINTERFACE => {
                let method = pool.member(index)?;
                let receiver = self.call(method.descriptor, opcode != INVOKESTATIC)?;
                if let Some(receiver) = receiver.filter(|_| method.name == "<init>") {
                    self.initialise(&receiver, class, code)?;
                }
            }
            ANEWARRAY => {
                let element = pool.class(index)?;
                self.pop(1)?;
                self.push(&if element.starts_with('[') {
                    format!("[{element}")
                } else {
                    format!("[L{element};")
                });
            }
            _ => {
                // What is left is checkcast and multianewarray, which both push the named type.
                self.pop(match instruction.operand {
                    Operand::ConstantAndCount(_, dimensions) => dimensions.into(),
                    _ => 1,
                })?;
                self.stack.push(Type::Object(pool.class(index)?.clone()));
            }
        }
        Ok(())
    }

    /// Returns the receiver.
    fn call(&mut self, method: &str, has_receiver: bool) -> Result<Option<Type>> {
        for parameter in descriptor::parameters(method)? {
            self.pop(1 + usize::from(descriptor::is_wide(parameter)))?;
        }
        let receiver = self.pop(has_receiver.into())?.pop();
        self.push(descriptor::result(method));
        Ok(receiver)
    }

    /// A constructor call makes every copy of its receiver usable.
    fn initialise(&mut self, receiver: &Type, class: &ClassFile, code: &Code) -> Result<()> {
        let name = match receiver {
            Type::Uninitialised(new) => class
                .pool
                .class(code.instructions[*new].constant().unwrap_or(0))?,
            _ => &class.name,
        };
        for slot in self
            .locals
            .iter_mut()
            .chain(&mut self.stack)
            .filter(|slot| *slot == receiver)
        {
            *slot = Type::Object(name.clone());
        }
        Ok(())
    }

    fn store(&mut self, local: usize, slots: usize) -> Result<()> {
        let values = self.pop(slots)?;
        if self.locals.len() < local + slots {
            self.locals.resize(local + slots, Type::Top);
        }
        if local > 0 && self.locals[local - 1].is_wide() {
            self.locals[local - 1] = Type::Top;
        }
        self.locals[local..local + slots].clone_from_slice(&values);
        Ok(())
    }

    fn pop(&mut self, slots: usize) -> Result<Vec<Type>> {
        ensure!(
            slots <= self.stack.len(),
            "an instruction pops more than the stack holds"
        );
        Ok(self.stack.split_off(self.stack.len() - slots))
    }

    fn push(&mut self, descriptor: &str) {
        if descriptor != "V" {
            Type::of(descriptor).push_onto(&mut self.stack);
        }
    }
}
