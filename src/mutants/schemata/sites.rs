//! The code that stands in for a mutated instruction in the schemata.
//!
//! Where it can, a site hands its operands to a method of the runtime and goes on with the result,
//! which leaves the method's control flow as it was. Calls, switches, returned references and whole
//! bodies get a guard instead: a branch around the same code that the mutant has when it stands alone.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};

use super::runtime::{ARITHMETIC, BRANCHES, EFFECTS, INITIALISERS, JUMPS, NO_MUTANT, call};
use crate::bytecode::opcode::*;
use crate::bytecode::{Edit, Frame, Instruction, Operand, PoolWriter, Step, frames_before};
use crate::mutants::MutantNo;
use crate::mutants::body::Body;
use crate::mutants::discovery::Site;
use crate::mutants::fault::{Fault, Value};

const OBJECT: &str = "Ljava/lang/Object;";

/// Adds the sites of a method's mutants to its edit.
pub fn add(
    body: &Body,
    mutants: &[(MutantNo, &Site)],
    edit: &mut Edit,
    pool: &mut PoolWriter,
) -> Result<()> {
    let mut by_position: BTreeMap<usize, Vec<(u32, Fault)>> = BTreeMap::new();
    for (no, site) in mutants {
        if matches!(site.fault, Fault::ReplaceBody(_)) {
            edit.early_exits
                .extend(early_exit(body, *no, site.fault, pool)?);
            continue;
        }
        for at in &site.positions {
            by_position.entry(*at).or_default().push((no.0, site.fault));
        }
    }
    let frames = guard_frames(body, &by_position)?;
    let mut writer = Writer {
        body,
        frames,
        edit,
        pool,
    };
    for (at, faults) in by_position {
        if body.instruction(at).is_conditional_jump() {
            writer.jump(at, &faults)?;
            continue;
        }
        for (no, fault) in faults {
            match fault {
                Fault::SwapOperator(_) | Fault::DropNegation => writer.arithmetic(at, no)?,
                Fault::ReverseIncrement { local, by } => writer.increment(at, no, local, by)?,
                Fault::SkipCall => writer.void_call(at, no)?,
                Fault::Return(value) => writer.result(at, no, value)?,
                Fault::SwapCases => writer.switch(at, no)?,
                _ => bail!("{fault:?} cannot be switched at this instruction"),
            }
        }
        if body.instruction(at).is_return() {
            writer.put(at, Step::Original);
        }
    }
    Ok(())
}

/// The guard at a method's entry that leaves it by way of a stub.
fn early_exit(body: &Body, no: MutantNo, stub: Fault, pool: &mut PoolWriter) -> Result<[Step; 3]> {
    let mut skipped = stub.instructions(body, 0, pool)?;
    if body.method.is_class_initialiser() {
        skipped.insert(0, call(INITIALISERS, "leave", "()V", pool)?);
    }
    let frame = body
        .class
        .may_have_frames()
        .then(|| body.code.entry_frame.clone());
    Ok([
        Step::New(Instruction::push_int(no.0 as i32, pool)?),
        Step::New(call(EFFECTS, "isOn", "(I)Z", pool)?),
        Step::Unless {
            opcode: IFEQ,
            skipped,
            frame,
        },
    ])
}

/// The frames that guards need: where the original instruction starts, and after a skipped call.
fn guard_frames(
    body: &Body,
    faults: &BTreeMap<usize, Vec<(u32, Fault)>>,
) -> Result<BTreeMap<usize, Frame>> {
    if !body.class.may_have_frames() {
        return Ok(BTreeMap::new());
    }
    let mut positions = BTreeSet::new();
    for &at in faults.keys() {
        if matches!(body.opcode(at), ARETURN | TABLESWITCH | LOOKUPSWITCH) {
            positions.insert(at);
        } else if body.instruction(at).is_call() {
            positions.extend([at, at + 1]);
        }
    }
    match frames_before(body.class, body.code, &positions) {
        Err(_) if !body.class.must_have_frames() => Ok(BTreeMap::new()),
        frames => frames,
    }
}

struct Writer<'a> {
    body: &'a Body<'a>,
    frames: BTreeMap<usize, Frame>,
    edit: &'a mut Edit,
    pool: &'a mut PoolWriter,
}

impl Writer<'_> {
    fn put(&mut self, at: usize, step: Step) {
        self.edit.patches.entry(at).or_default().push(step);
    }

    fn put_new(&mut self, at: usize, opcode: u8, operand: Operand) {
        self.put(at, Step::New(Instruction::new(opcode, operand)));
    }

    fn put_int(&mut self, at: usize, value: i32) -> Result<()> {
        let push = Instruction::push_int(value, self.pool)?;
        self.put(at, Step::New(push));
        Ok(())
    }

    /// Calls the runtime with the operands that are on the stack, followed by mutant numbers.
    fn ask(
        &mut self,
        at: usize,
        (owner, name): (&str, &str),
        operands: &str,
        numbers: &[u32],
        result: &str,
    ) -> Result<()> {
        for no in numbers {
            self.put_int(at, *no as i32)?;
        }
        let descriptor = format!("({operands}{}){result}", "I".repeat(numbers.len()));
        let call = call(owner, name, &descriptor, self.pool)?;
        self.put(at, Step::New(call));
        Ok(())
    }

    fn jump(&mut self, at: usize, faults: &[(u32, Fault)]) -> Result<()> {
        let number = |is_wanted: &dyn Fn(&Fault) -> bool| {
            faults
                .iter()
                .find(|(_, fault)| is_wanted(fault))
                .map_or(NO_MUTANT, |(no, _)| *no)
        };
        let boundary = number(&|fault| matches!(fault, Fault::ShiftBoundary(_)));
        let negation = number(&|fault| matches!(fault, Fault::NegateJump(_)));

        // Conditional opcodes come in pairs: a condition, and then its opposite.
        let opcode = self.body.opcode(at);
        let distance = opcode - if opcode >= IFNULL { IFNULL } else { IFEQ };
        let (condition, is_opposite) = (opcode - distance % 2, distance % 2 == 1);
        let predecessor = self.body.sole_predecessor(at);
        let has_no_distance =
            self.body.compares_floats(at) || self.body.declared_type_before(at) == Some("Z");
        let two_objects = OBJECT.repeat(2);
        let mut asked_at = at;
        let (name, operands) = match condition {
            IFNULL => ("isNull", OBJECT),
            IF_ACMPEQ => ("same", two_objects.as_str()),
            IFEQ if has_no_distance => ("zero", "I"),
            IFLT if has_no_distance => ("negative", "I"),
            IFGT if has_no_distance => ("positive", "I"),
            IFEQ..=IFLE if predecessor == Some(LCMP) => {
                // The runtime takes the place of the comparison too, so that it sees both longs.
                asked_at = at - 1;
                (comparison(condition), "JJ")
            }
            IFEQ..=IFLE => {
                self.put_int(at, 0)?;
                (comparison(condition), "II")
            }
            _ => (comparison(condition), "II"),
        };
        let is_ordering = matches!(condition, IFLT | IFGT | IF_ICMPLT | IF_ICMPGT);
        let mut numbers = if is_ordering {
            vec![boundary, negation]
        } else {
            vec![negation]
        };
        // The mutants that fix the condition at true, and at false.
        let removals = [!is_opposite, is_opposite]
            .map(|is_taken| number(&|fault| *fault == Fault::FixJump { is_taken }));
        let mut owner = JUMPS;
        if removals != [NO_MUTANT; 2] {
            owner = BRANCHES;
            numbers.extend(removals);
            self.edit.extra_stack = self.edit.extra_stack.max(1 + numbers.len() as u16);
        }
        self.ask(asked_at, (owner, name), operands, &numbers, "Z")?;
        let target = self.body.instruction(at).operand.clone();
        self.put_new(at, if is_opposite { IFEQ } else { IFNE }, target);
        Ok(())
    }

    fn arithmetic(&mut self, at: usize, no: u32) -> Result<()> {
        let opcode = self.body.opcode(at);
        let (operation, type_number) = if opcode < ISHL {
            let index = usize::from(opcode - IADD);
            (
                ["add", "sub", "mul", "div", "rem", "neg"][index / 4],
                index % 4,
            )
        } else {
            let index = usize::from(opcode - ISHL);
            (
                ["shl", "shr", "ushr", "and", "or", "xor"][index / 2],
                index % 2,
            )
        };
        let (prefix, result) = [("i", "I"), ("l", "J"), ("f", "F"), ("d", "D")][type_number];
        let operands = match opcode {
            INEG..=DNEG => result.to_owned(),
            ISHL..=LUSHR => format!("{result}I"),
            _ => result.repeat(2),
        };
        self.ask(
            at,
            (ARITHMETIC, &format!("{prefix}{operation}")),
            &operands,
            &[no],
            result,
        )?;
        if self.body.opcode(at + 1) == AALOAD {
            // The message of a NullPointerException names the call that an array index came from,
            // but shows a computed index as "...". Adding zero keeps it computed.
            self.put_int(at, 0)?;
            self.put_new(at, IADD, Operand::None);
        }
        Ok(())
    }

    fn increment(&mut self, at: usize, no: u32, local: u16, by: i16) -> Result<()> {
        self.put_new(at, ILOAD, Operand::Local(local));
        self.put_int(at, by.into())?;
        self.ask(at, (ARITHMETIC, "iadd"), "II", &[no], "I")?;
        self.put_new(at, ISTORE, Operand::Local(local));
        Ok(())
    }

    /// It always infects, since no key keeps its target.
    fn switch(&mut self, at: usize, no: u32) -> Result<()> {
        self.ask(at, (EFFECTS, "isOn"), "", &[no], "Z")?;
        let swapped = Fault::SwapCases.instructions(self.body, at, self.pool)?;
        self.guard(at, swapped);
        self.put(at, Step::Original);
        Ok(())
    }

    fn void_call(&mut self, at: usize, no: u32) -> Result<()> {
        self.ask(at, (EFFECTS, "isOn"), "", &[no], "Z")?;
        let mut skipped = Fault::SkipCall.instructions(self.body, at, self.pool)?;
        self.body
            .code
            .instructions
            .get(at + 1)
            .context("the code ends in a call")?;
        skipped.push(Instruction::new(GOTO, Operand::Jump(at + 1)));
        self.guard(at, skipped);
        self.put(at, Step::Original);
        self.edit.frames.extend(
            self.frames
                .get(&(at + 1))
                .map(|frame| (at + 1, frame.clone())),
        );
        Ok(())
    }

    /// Leaves the result on the stack, for the next mutant of this return or for the return itself.
    fn result(&mut self, at: usize, no: u32, value: Value) -> Result<()> {
        let primitive = match value {
            Value::Boolean(true) => Some(("returnTrue", "I")),
            Value::Zero('J' | 'F' | 'D') => Some(("returnZero", self.body.result_type())),
            Value::Zero(_) | Value::Boolean(false) => Some(("returnZero", "I")),
            _ => None,
        };
        if let Some((name, primitive)) = primitive {
            return self.ask(at, (EFFECTS, name), primitive, &[no], primitive);
        }
        let (name, operand) = match value {
            Value::Null => ("replacesWithNull", OBJECT),
            Value::BoxedBoolean(true) => ("replacesWithTrue", OBJECT),
            Value::BoxedBoolean(false) => ("replacesWithFalse", OBJECT),
            _ => ("isOn", ""),
        };
        if operand == OBJECT {
            self.put_new(at, DUP, Operand::None);
        }
        self.ask(at, (EFFECTS, name), operand, &[no], "Z")?;
        let skipped = Fault::Return(value).instructions(self.body, at, self.pool)?;
        self.guard(at, skipped);
        Ok(())
    }

    /// Runs `skipped` only if the runtime has just answered true.
    fn guard(&mut self, at: usize, skipped: Vec<Instruction>) {
        let frame = self.frames.get(&at).cloned();
        self.put(
            at,
            Step::Unless {
                opcode: IFEQ,
                skipped,
                frame,
            },
        );
    }
}

fn comparison(condition: u8) -> &'static str {
    match condition {
        IFEQ | IF_ICMPEQ => "equal",
        IFLT | IF_ICMPLT => "less",
        _ => "greater",
    }
}
