//! The calls through which a class tells a search how near a run came to each way of its decisions.
//!
//! Each copies the operands that are on the stack and leaves it as it was, so no frame changes.

use std::collections::BTreeSet;

use anyhow::Result;

use super::put_before;
use super::runtime::{TRACE, call};
use crate::bytecode::opcode::*;
use crate::bytecode::{Edit, Instruction, PoolWriter, descriptor};
use crate::mutants::MethodRef;
use crate::mutants::body::Body;

/// As `Trace.CAPACITY`, with room for the largest method.
const MOST_TARGETS: usize = 1 << 15;
/// Two wide operands' copy, and two numbers.
const EXTRA_STACK: u16 = 4;
/// The JDK's methods that compare their receiver with their one argument, or look that up in it.
const COMPARISONS: [&str; 9] = [
    "equals",
    "equalsIgnoreCase",
    "compareTo",
    "startsWith",
    "endsWith",
    "contains",
    "containsKey",
    "get",
    "indexOf",
];

/// Something that a run can hit: a method's entry, a return, a handler, or one way of a decision.
#[derive(Clone, Debug)]
pub struct Target {
    /// A position among the traced methods.
    pub method: usize,
    pub line: u32,
    /// Shared by the targets that lead to the same code, as `<` and `==` do at a `<=`.
    pub branch: u32,
}

/// Numbers the targets of the methods that are given to it.
#[derive(Default)]
pub struct Tracer {
    pub methods: Vec<MethodRef>,
    /// By method, the target of its entry.
    pub entries: Vec<u32>,
    pub targets: Vec<Target>,
    /// For a class that is only asked what it compares its inputs with.
    pub makes_no_targets: bool,
}

impl Tracer {
    pub(super) fn add(
        &mut self,
        body: &Body,
        edit: &mut Edit,
        pool: &mut PoolWriter,
    ) -> Result<()> {
        if body.method.is_class_initialiser() {
            return Ok(());
        }
        edit.extra_stack = edit.extra_stack.max(EXTRA_STACK);
        let mut calls: Vec<(usize, Vec<Instruction>)> = Vec::new();
        for at in body.positions().filter(|at| compares_objects(body, *at)) {
            let operands = call(
                TRACE,
                "operands",
                "(Ljava/lang/Object;Ljava/lang/Object;)V",
                pool,
            )?;
            calls.push((at, vec![Instruction::plain(DUP2), operands]));
        }
        if !self.makes_no_targets && self.targets.len() < MOST_TARGETS {
            self.methods.push(MethodRef {
                class: body.class.binary_name(),
                method: body.method.name.to_string(),
                descriptor: body.method.descriptor.to_string(),
            });
            let entry = self.number(body, 0, &[0]);
            self.entries.push(entry);
            edit.prologue.extend(report("hit", "", &[entry], pool)?);
            // A call that throws hides the code after it as a decision would.
            let returns = Vec::from_iter(
                body.positions()
                    .filter(|at| body.instruction(*at).is_return()),
            );
            let first = self.targets.len() as u32;
            edit.prologue.extend(report(
                "choose",
                "",
                &[0, first, returns.len() as u32],
                pool,
            )?);
            for at in returns {
                let target = self.number(body, at, &[0]);
                calls.push((at, report("hit", "", &[target], pool)?));
            }
            for at in body.positions() {
                self.add_decision(body, at, &mut calls, pool)?;
            }
            let handlers = body.code.handlers.iter().map(|it| it.target);
            for at in BTreeSet::from_iter(handlers) {
                let target = self.number(body, at, &[0]);
                calls.push((after_new(body, at), report("hit", "", &[target], pool)?));
            }
        }
        for (at, instructions) in calls {
            instructions
                .iter()
                .rev()
                .for_each(|it| put_before(edit, at, it));
        }
        Ok(())
    }

    /// Makes a target for each way, which is given as the first way of its branch. Returns the first.
    fn number(&mut self, body: &Body, at: usize, ways: &[u32]) -> u32 {
        let first = self.targets.len() as u32;
        self.targets.extend(ways.iter().map(|way| Target {
            method: self.methods.len() - 1,
            line: body.line(at),
            branch: first + way,
        }));
        first
    }

    fn add_decision(
        &mut self,
        body: &Body,
        at: usize,
        calls: &mut Vec<(usize, Vec<Instruction>)>,
        pool: &mut PoolWriter,
    ) -> Result<()> {
        let (instruction, plain) = (body.instruction(at), Instruction::plain);
        if instruction.switch().is_some() {
            let arms = BTreeSet::from_iter(instruction.targets());
            let first = self.number(body, at, &Vec::from_iter(0..arms.len() as u32));
            let choose = report("choose", "I", &[first, arms.len() as u32], pool)?;
            calls.push((at, [vec![plain(DUP)], choose].concat()));
            for (target, arm) in (first..).zip(arms) {
                calls.push((after_new(body, arm), report("hit", "", &[target], pool)?));
            }
        }
        if !instruction.is_conditional_jump() {
            return Ok(());
        }
        // The runtime's ways are equal and unequal, or equal, less and greater.
        let ways: &[u32] = match instruction.opcode {
            IFLT | IFGE | IF_ICMPLT | IF_ICMPGE => &[0, 1, 0],
            IFGT | IFLE | IF_ICMPGT | IF_ICMPLE => &[0, 0, 2],
            _ => &[0, 1],
        };
        let numbers = [self.number(body, at, ways), ways.len() as u32];
        let objects = "Ljava/lang/Object;Ljava/lang/Object;";
        let wide = |kind: &str, pool: &mut PoolWriter| {
            let hold = call(TRACE, "hold", &format!("({kind})V"), pool)?;
            anyhow::Ok(vec![plain(DUP2_X2), hold, plain(DUP2_X2)])
        };
        let is_a_flag = body.declared_type_before(at) == Some("Z") && ways.len() == 2;
        let (place, copy, name, operands, count) =
            match (instruction.opcode, body.sole_predecessor(at)) {
                (IFNULL | IFNONNULL, _) => {
                    (at, vec![plain(DUP), plain(ACONST_NULL)], "same", objects, 1)
                }
                (IF_ACMPEQ | IF_ACMPNE, _) => (at, vec![plain(DUP2)], "same", objects, 1),
                (IF_ICMPEQ..=IF_ICMPLE, _) => (at, vec![plain(DUP2)], "ints", "II", 2),
                (_, Some(LCMP)) => (at - 1, wide("J", pool)?, "longs", "J", 2),
                (_, Some(DCMPL | DCMPG)) => (at - 1, wide("D", pool)?, "doubles", "D", 2),
                (_, Some(FCMPL | FCMPG)) => (at - 1, vec![plain(DUP2)], "floats", "FF", 2),
                _ if is_a_flag => (at, vec![plain(DUP)], "truth", "I", 1),
                _ => (at, vec![plain(DUP), plain(ICONST_0)], "ints", "II", 2),
            };
        calls.push((
            place,
            [copy, report(name, operands, &numbers[..count], pool)?].concat(),
        ));
        Ok(())
    }
}

/// Calls the runtime with the operands that are on the stack, followed by some numbers.
fn report(
    name: &str,
    operands: &str,
    numbers: &[u32],
    pool: &mut PoolWriter,
) -> Result<Vec<Instruction>> {
    let mut instructions = Vec::new();
    for number in numbers {
        instructions.push(Instruction::push_int(*number as i32, pool)?);
    }
    let descriptor = format!("({operands}{})V", "I".repeat(numbers.len()));
    instructions.push(call(TRACE, name, &descriptor, pool)?);
    Ok(instructions)
}

/// Frames name an object that is not yet constructed by where its `new` stands.
fn after_new(body: &Body, at: usize) -> usize {
    at + usize::from(body.opcode(at) == NEW)
}

fn compares_objects(body: &Body, at: usize) -> bool {
    body.call(at).is_some_and(|it| {
        let objects = 1 + usize::from(body.opcode(at) == INVOKESTATIC);
        let parameters = descriptor::parameters(it.descriptor).unwrap_or_default();
        it.owner.starts_with("java/")
            && COMPARISONS.contains(&it.name)
            && parameters.len() == objects
            && parameters.iter().all(|it| it.starts_with('L'))
    })
}
