//! A method's instructions, with the questions that operators, filters and diffs ask about them.

use std::ops::{Range, RangeInclusive};

use crate::bytecode::opcode::*;
use crate::bytecode::{ClassFile, Code, Instruction, Literal, Member, Method, descriptor};

/// A question about a position beyond the end is answered with "no", so that a pattern can be
/// tried anywhere.
pub struct Body<'a> {
    pub class: &'a ClassFile,
    pub method: &'a Method,
    pub code: &'a Code,
    lines: Vec<u32>,
    joins: Vec<bool>,
    labels: Vec<bool>,
}

impl<'a> Body<'a> {
    /// `None` for an abstract or native method.
    pub fn of(class: &'a ClassFile, method: &'a Method) -> Option<Self> {
        let code = method.code.as_ref()?;
        let joins = joins(code);
        Some(Self {
            class,
            method,
            code,
            lines: lines(code),
            labels: labels(code, &joins),
            joins,
        })
    }

    pub fn all(class: &'a ClassFile) -> Vec<Self> {
        class
            .methods
            .iter()
            .filter_map(|method| Self::of(class, method))
            .collect()
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.code.instructions.len()
    }

    pub fn instruction(&self, at: usize) -> &'a Instruction {
        static BEYOND_THE_END: Instruction = Instruction::plain(NOP);
        self.code.instructions.get(at).unwrap_or(&BEYOND_THE_END)
    }

    pub fn opcode(&self, at: usize) -> u8 {
        self.instruction(at).opcode
    }

    /// Whether these opcodes follow each other from `at` on.
    pub fn has_run(&self, at: usize, opcodes: &[u8]) -> bool {
        (at..)
            .zip(opcodes)
            .all(|(position, opcode)| self.opcode(position) == *opcode)
    }

    pub fn line(&self, at: usize) -> u32 {
        self.lines[at]
    }

    /// From its lowest line to its highest. `None` if it has no line numbers.
    pub fn line_range(&self) -> Option<RangeInclusive<u32>> {
        let lines = self.code.lines.iter().map(|(_, line)| u32::from(*line));
        Some(lines.clone().min()?..=lines.max()?)
    }

    /// Whether a jump, a switch or an exception leads here.
    pub fn is_join(&self, at: usize) -> bool {
        self.joins.get(at) == Some(&true)
    }

    /// Whether anything in the class file refers to this position, even a debug table. PIT sees a
    /// label there, which counts in its indexes and which most of its idioms may not contain.
    pub fn has_label(&self, at: usize) -> bool {
        self.labels.get(at) == Some(&true)
    }

    pub fn has_no_labels(&self, mut positions: Range<usize>) -> bool {
        !positions.any(|at| self.has_label(at))
    }

    /// The method that is called here, other than by `invokedynamic`.
    pub fn call(&self, at: usize) -> Option<Member<'a>> {
        self.member(at).filter(|_| self.instruction(at).is_call())
    }

    pub fn calls(&self, at: usize, owner: &str, name: &str) -> bool {
        self.call(at)
            .is_some_and(|call| call.owner == owner && call.name == name)
    }

    pub fn calls_any_named(&self, at: usize, name: &str) -> bool {
        self.call(at).is_some_and(|call| call.name == name)
    }

    /// The field that is read or written here.
    pub fn field(&self, at: usize) -> Option<Member<'a>> {
        self.member(at)
            .filter(|_| matches!(self.opcode(at), GETSTATIC..=PUTFIELD))
    }

    fn member(&self, at: usize) -> Option<Member<'a>> {
        self.class
            .pool
            .member(self.instruction(at).constant()?)
            .ok()
    }

    /// The descriptor of the `invokedynamic` here, and the constants of its bootstrap method.
    pub fn dynamic_call(&self, at: usize) -> Option<(&'a str, &'a [u16])> {
        let index = self
            .instruction(at)
            .constant()
            .filter(|_| self.opcode(at) == INVOKEDYNAMIC)?;
        let (bootstrap, descriptor) = self.class.pool.dynamic_call(index).ok()?;
        Some((descriptor, self.class.bootstrap_arguments.get(bootstrap)?))
    }

    /// The methods that are called here, or turned into a lambda or a method reference.
    pub fn methods_named_at(&self, at: usize) -> impl Iterator<Item = Member<'a>> + use<'a> {
        let pool = &self.class.pool;
        let arguments = self
            .dynamic_call(at)
            .map_or(&[][..], |(_, arguments)| arguments);
        let handles = arguments
            .iter()
            .filter_map(|argument| pool.handle(*argument));
        self.call(at)
            .into_iter()
            .chain(handles.filter(|handle| handle.descriptor.starts_with('(')))
    }

    /// The constant that is pushed here.
    pub fn literal(&self, at: usize) -> Option<Literal<'a>> {
        let instruction = self.instruction(at);
        Some(match instruction.opcode {
            opcode @ ICONST_M1..=ICONST_5 => Literal::Int(i32::from(opcode) - i32::from(ICONST_0)),
            opcode @ (LCONST_0 | LCONST_1) => Literal::Long((opcode - LCONST_0).into()),
            opcode @ FCONST_0..=FCONST_2 => Literal::Float((opcode - FCONST_0).into()),
            opcode @ (DCONST_0 | DCONST_1) => Literal::Double((opcode - DCONST_0).into()),
            BIPUSH | SIPUSH => Literal::Int(instruction.value()?.into()),
            LDC | LDC2_W => self.class.pool.literal(instruction.constant()?)?,
            _ => return None,
        })
    }

    /// The opcode that must have run just before this position, if only one can have.
    pub fn sole_predecessor(&self, at: usize) -> Option<u8> {
        (at > 0 && !self.is_join(at)).then(|| self.opcode(at - 1))
    }

    /// Whether the jump here acts on a comparison of two floats or two doubles.
    pub fn compares_floats(&self, at: usize) -> bool {
        matches!(self.sole_predecessor(at), Some(FCMPL..=DCMPG))
    }

    /// The declared type of the value on top of the stack, where the previous instruction gives it.
    pub fn declared_type_before(&self, at: usize) -> Option<&'a str> {
        match self.sole_predecessor(at)? {
            INSTANCEOF => Some("Z"),
            GETSTATIC | GETFIELD => Some(self.field(at - 1)?.descriptor),
            ILOAD => self.variable(at - 1).map(|(_, descriptor)| descriptor),
            _ => Some(descriptor::result(self.call(at - 1)?.descriptor)),
        }
    }

    /// The name and the descriptor of the local that is used here, if the compiler recorded them.
    pub fn variable(&self, at: usize) -> Option<(&'a str, &'a str)> {
        let local = self.instruction(at).local()?;
        let mut variables = self.code.variables.iter();
        let found = variables.find(|variable| {
            variable.local == local && (variable.start..variable.end).contains(&at)
        })?;
        Some((&found.name, &found.descriptor))
    }

    pub fn result_type(&self) -> &'a str {
        descriptor::result(&self.method.descriptor)
    }

    pub fn is_named(&self, name: &str, descriptor: &str) -> bool {
        &*self.method.name == name && &*self.method.descriptor == descriptor
    }

    /// Whether `member` names this very method.
    pub fn is(&self, member: Member) -> bool {
        member.name == &*self.method.name
            && member.descriptor == &*self.method.descriptor
            && member.owner == &*self.class.name
    }
}

fn lines(code: &Code) -> Vec<u32> {
    let mut starts = vec![None; code.instructions.len()];
    for (position, line) in &code.lines {
        starts[*position] = Some(u32::from(*line));
    }
    let mut current = 0;
    starts
        .into_iter()
        .map(|start| {
            current = start.unwrap_or(current);
            current
        })
        .collect()
}

fn joins(code: &Code) -> Vec<bool> {
    let mut joins = vec![false; code.instructions.len() + 1];
    let jumps = code.instructions.iter().flat_map(Instruction::targets);
    for target in jumps.chain(code.handlers.iter().map(|handler| handler.target)) {
        joins[target] = true;
    }
    joins
}

fn labels(code: &Code, joins: &[bool]) -> Vec<bool> {
    const UNINITIALISED: u8 = 8;
    // PIT's class reader takes any byte of the frames that could mark an unconstructed object for
    // one that does, provided that the offset after it leads to a `new`.
    let unconstructed = (code.encoded_frames.windows(3).skip(2))
        .filter(|bytes| bytes[0] == UNINITIALISED)
        .filter_map(|bytes| code.position_at(u16::from_be_bytes([bytes[1], bytes[2]]).into()))
        .filter(|position| code.instructions[*position].opcode == NEW);
    let referred_to = unconstructed
        .chain(code.frames.keys().copied())
        .chain(code.lines.iter().map(|(position, _)| *position))
        .chain(
            code.handlers
                .iter()
                .flat_map(|handler| [handler.start, handler.end]),
        )
        .chain(
            code.variables
                .iter()
                .flat_map(|variable| [variable.start, variable.end]),
        )
        .chain(code.annotated_scopes.iter().copied());
    let mut labels = joins.to_vec();
    for position in referred_to {
        labels[position] = true;
    }
    labels
}
