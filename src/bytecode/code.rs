//! A method's Code attribute, with byte offsets turned into positions in its list of instructions.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::annotations::annotated_scopes;
use super::class::Depth;
use super::descriptor;
use super::frames::{self, Frame};
use super::instruction::Instruction;
use super::opcode::*;
use super::pool::Pool;
use super::reader::Reader;

/// The most bytes of instructions that a method may have.
pub(super) const MAX_LENGTH: usize = 65_535;

/// The end of a range may be the position one past the last instruction.
pub struct Code {
    pub(super) max_stack: u16,
    pub(super) max_locals: u16,
    bytes: Vec<u8>,
    /// The byte offset of each position.
    offsets: Vec<usize>,
    pub instructions: Vec<Instruction>,
    pub handlers: Vec<Handler>,
    /// Where source lines start, in the order of the file.
    pub lines: Vec<(usize, u16)>,
    pub variables: Vec<Variable>,
    /// The variables whose types are generic, once more, with their signatures.
    pub(super) generic_variables: Vec<Variable>,
    /// Where local variables with type annotations come and go.
    pub annotated_scopes: Vec<usize>,
    pub entry_frame: Frame,
    pub frames: BTreeMap<usize, Frame>,
    /// The frames as the file has them.
    pub encoded_frames: Vec<u8>,
}

pub struct Handler {
    pub start: usize,
    pub end: usize,
    pub target: usize,
    /// `None` catches everything, as for `finally`.
    pub catches: Option<Arc<str>>,
}

pub struct Variable {
    pub start: usize,
    pub end: usize,
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
    pub local: u16,
}

impl Code {
    pub(super) fn read(body: &[u8], entry_frame: Frame, pool: &Pool, depth: Depth) -> Result<Self> {
        let mut reader = Reader::new(body);
        let mut code = Self {
            max_stack: reader.u16()?,
            max_locals: reader.u16()?,
            bytes: reader.sized()?.to_vec(),
            offsets: Vec::new(),
            instructions: Vec::new(),
            handlers: Vec::new(),
            lines: Vec::new(),
            variables: Vec::new(),
            generic_variables: Vec::new(),
            annotated_scopes: Vec::new(),
            entry_frame,
            frames: BTreeMap::new(),
            encoded_frames: Vec::new(),
        };
        code.read_instructions(pool)?;
        code.handlers = reader.list(|r| code.read_handler(r, pool))?;
        for _ in 0..reader.u16()? {
            let (name, body) = (pool.text(reader.u16()?)?, reader.sized()?);
            if depth == Depth::Whole || &**name == "LineNumberTable" {
                code.read_attribute(name, body, pool)?;
            }
        }
        Ok(code)
    }

    fn read_instructions(&mut self, pool: &Pool) -> Result<()> {
        ensure!(
            (1..=MAX_LENGTH).contains(&self.bytes.len()),
            "the code has an impossible length"
        );
        let mut reader = Reader::new(&self.bytes);
        let mut instructions = Vec::new();
        while !reader.is_at_end() {
            self.offsets.push(reader.position());
            instructions.push(Instruction::read(&mut reader)?);
        }
        self.offsets.push(self.bytes.len());
        for instruction in &mut instructions {
            instruction.retarget(|offset| self.require_position(offset))?;
            check_constant(instruction, pool)?;
        }
        self.instructions = instructions;
        Ok(())
    }

    fn read_handler(&self, reader: &mut Reader, pool: &Pool) -> Result<Handler> {
        Ok(Handler {
            start: self.require_position(reader.u16()?.into())?,
            end: self.position_from(reader.u16()?.into()),
            target: self.require_position(reader.u16()?.into())?,
            catches: match reader.u16()? {
                0 => None,
                class => Some(pool.class(class)?.clone()),
            },
        })
    }

    fn read_attribute(&mut self, name: &str, body: &[u8], pool: &Pool) -> Result<()> {
        let mut reader = Reader::new(body);
        match name {
            "LineNumberTable" => {
                let lines = reader.list(|r| Ok((self.position_from(r.u16()?.into()), r.u16()?)))?;
                let end = self.instructions.len();
                self.lines
                    .extend(lines.into_iter().filter(|line| line.0 < end));
            }
            "LocalVariableTable" => {
                let variables = reader.list(|r| self.read_variable(r, pool))?;
                self.variables.extend(variables);
            }
            "LocalVariableTypeTable" => {
                let variables = reader.list(|r| self.read_variable(r, pool))?;
                self.generic_variables.extend(variables);
            }
            "StackMapTable" => {
                self.frames = frames::read(&mut reader, self, pool)?;
                self.encoded_frames = body.to_vec();
            }
            other => {
                for offset in annotated_scopes(other, body, pool)? {
                    self.annotated_scopes.push(self.position_from(offset));
                }
            }
        }
        Ok(())
    }

    fn read_variable(&self, reader: &mut Reader, pool: &Pool) -> Result<Variable> {
        let (start, length) = (usize::from(reader.u16()?), usize::from(reader.u16()?));
        Ok(Variable {
            start: self.position_from(start),
            end: self.position_from(start + length),
            name: pool.text(reader.u16()?)?.clone(),
            descriptor: pool.text(reader.u16()?)?.clone(),
            local: reader.u16()?,
        })
    }

    /// The position of the instruction that starts at a byte offset.
    pub fn position_at(&self, offset: usize) -> Option<usize> {
        self.offsets
            .binary_search(&offset)
            .ok()
            .filter(|_| offset < self.bytes.len())
    }

    pub(super) fn require_position(&self, offset: usize) -> Result<usize> {
        self.position_at(offset)
            .ok_or_else(|| anyhow!("no instruction starts at offset {offset}"))
    }

    /// The JVM tolerates debug tables that point between instructions, so we do too.
    fn position_from(&self, offset: usize) -> usize {
        self.offsets
            .partition_point(|start| *start < offset.min(self.bytes.len()))
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    /// An instruction as the file has it.
    pub fn encoded(&self, position: usize) -> &[u8] {
        &self.bytes[self.offsets[position]..self.offsets[position + 1]]
    }
}

/// Refusing a wrong constant here lets all later code take an instruction's operand for granted.
fn check_constant(instruction: &Instruction, pool: &Pool) -> Result<()> {
    let Some(index) = instruction.constant() else {
        return Ok(());
    };
    match instruction.opcode {
        LDC | LDC2_W => pool.loaded_type(index).map(drop),
        GETSTATIC..=PUTFIELD => pool.member(index).map(drop),
        INVOKEVIRTUAL..=INVOKEINTERFACE => {
            descriptor::parameters(pool.member(index)?.descriptor).map(drop)
        }
        INVOKEDYNAMIC => descriptor::parameters(pool.dynamic_call(index)?.1).map(drop),
        _ => pool.class(index).map(drop),
    }
}
