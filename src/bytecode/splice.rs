//! Writes a method's Code attribute anew with instructions replaced or added.
//!
//! Jumps, handlers, lines, variable ranges and frames move with their instructions. Other
//! attributes inside Code, such as type annotations, are left out: they hold offsets that would
//! be wrong, and the JVM does not read them.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};

use super::class::ClassFile;
use super::code::{Code, MAX_LENGTH, Variable};
use super::frames::{self, Frame, Type};
use super::instruction::{Instruction, Operand};
use super::pool::PoolWriter;
use super::reader::Put;

/// Positions, including the jump targets of new instructions, are those of the original code.
#[derive(Default)]
pub struct Edit {
    /// Runs once on entry, outside every handler's range and ahead of every jump target.
    pub prologue: Vec<Instruction>,
    /// Follow the prologue. Each may leave the method before its own code starts.
    pub early_exits: Vec<Step>,
    /// What stands in for an instruction. Jumps to it arrive at the first step.
    pub patches: BTreeMap<usize, Vec<Step>>,
    /// For positions that only new jumps lead to. A frame that is declared there already stays.
    pub frames: BTreeMap<usize, Frame>,
    /// Runs when an exception would leave the method, with that exception on the stack.
    pub last_handler: Vec<Instruction>,
    /// How many more slots of stack the new instructions may need.
    pub extra_stack: u16,
}

pub enum Step {
    New(Instruction),
    /// The instruction that the patch stands in for.
    Original,
    /// Jumps over `skipped` if the condition `opcode` holds. `frame` describes where it lands.
    Unless {
        opcode: u8,
        skipped: Vec<Instruction>,
        frame: Option<Frame>,
    },
}

/// A distance that can be filled in once every instruction has its place.
struct Jump {
    from: usize,
    written_at: usize,
    wide: bool,
    target: usize,
}

#[derive(Default)]
struct Layout<'a> {
    bytes: Vec<u8>,
    jumps: Vec<Jump>,
    /// By position, the offset at which its patch starts. One more entry marks the end.
    starts: Vec<usize>,
    /// By position, the offset of the original instruction within its patch.
    originals: Vec<usize>,
    frames: BTreeMap<usize, &'a Frame>,
}

/// Gives the body of the new Code attribute. Fails if the method, one of its jumps or the constant
/// pool would outgrow the format.
pub fn splice(
    class: &ClassFile,
    code: &Code,
    edit: &Edit,
    pool: &mut PoolWriter,
) -> Result<Vec<u8>> {
    let caught = Frame {
        locals: Vec::new(),
        stack: vec![Type::Object("java/lang/Throwable".into())],
    };
    let mut layout = Layout::default();
    layout.put_all(&edit.prologue);
    layout.put_steps(code, 0, &edit.early_exits)?;
    for position in 0..code.instructions.len() {
        layout.put_position(code, edit, position)?;
    }
    layout.starts.push(layout.bytes.len());
    if !edit.last_handler.is_empty() {
        if class.may_have_frames() {
            layout.frames.insert(layout.bytes.len(), &caught);
        }
        layout.put_all(&edit.last_handler);
    }
    ensure!(
        layout.bytes.len() <= MAX_LENGTH,
        "the method would be longer than 64 KB"
    );
    layout.fill_in_jumps()?;

    let mut out = Vec::new();
    out.put_u16(code.max_stack.saturating_add(edit.extra_stack));
    out.put_u16(code.max_locals);
    out.put_sized(&layout.bytes)?;
    layout.write_handlers(code, edit, pool, &mut out)?;
    let mut tables = vec![
        ("LineNumberTable", layout.line_table(code)?),
        (
            "LocalVariableTable",
            layout.variable_table(&code.variables, pool)?,
        ),
        (
            "LocalVariableTypeTable",
            layout.variable_table(&code.generic_variables, pool)?,
        ),
        (
            "StackMapTable",
            frames::write(&layout.frames, &code.entry_frame, &layout.originals, pool)?,
        ),
    ];
    tables.retain(|(_, table)| !table.starts_with(&[0, 0]));
    out.put_small(tables.len())?;
    for (name, table) in tables {
        out.put_u16(pool.text(name)?);
        out.put_sized(&table)?;
    }
    Ok(out)
}

/// Gives the body of a Code attribute that has nothing of `code` but its locals and its first line.
/// The instructions must not jump.
pub fn straight_code(
    code: &Code,
    instructions: &[Instruction],
    max_stack: u16,
    pool: &mut PoolWriter,
) -> Result<Vec<u8>> {
    let mut layout = Layout::default();
    layout.put_all(instructions);
    let mut out = Vec::new();
    out.put_u16(max_stack);
    out.put_u16(code.max_locals);
    out.put_sized(&layout.bytes)?;
    let (handlers, attributes, line_entries, offset) = (0, 1, 1, 0);
    let line = code.lines.iter().map(|(_, line)| *line).min().unwrap_or(0);
    for number in [handlers, attributes, pool.text("LineNumberTable")?] {
        out.put_u16(number);
    }
    out.put_sized(
        [line_entries, offset, line]
            .map(u16::to_be_bytes)
            .as_flattened(),
    )?;
    Ok(out)
}

impl<'a> Layout<'a> {
    fn put(&mut self, instruction: &Instruction) {
        let from = self.bytes.len();
        instruction.write(&mut self.bytes, |written_at, wide, target| {
            self.jumps.push(Jump {
                from,
                written_at,
                wide,
                target,
            });
        });
    }

    fn put_all(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            self.put(instruction);
        }
    }

    fn put_position(&mut self, code: &'a Code, edit: &'a Edit, position: usize) -> Result<()> {
        let start = self.bytes.len();
        self.starts.push(start);
        self.originals.push(start);
        if let Some(frame) = code.frames.get(&position).or(edit.frames.get(&position)) {
            self.frames.insert(start, frame);
        }
        let Some(patch) = edit.patches.get(&position) else {
            self.put_original(code, position);
            return Ok(());
        };
        self.put_steps(code, position, patch)?;
        // An empty patch could put two frames at one offset, or leave a handler with no range.
        ensure!(self.bytes.len() > start, "a patch must hold an instruction");
        Ok(())
    }

    fn put_steps(&mut self, code: &Code, position: usize, steps: &'a [Step]) -> Result<()> {
        for step in steps {
            match step {
                Step::New(instruction) => self.put(instruction),
                Step::Original => self.put_original(code, position),
                Step::Unless {
                    opcode,
                    skipped,
                    frame,
                } => {
                    let from = self.bytes.len();
                    self.bytes.extend([*opcode, 0, 0]);
                    self.put_all(skipped);
                    let distance = i16::try_from(self.bytes.len() - from)?;
                    self.bytes[from + 1..from + 3].copy_from_slice(&distance.to_be_bytes());
                    self.frames
                        .extend(frame.as_ref().map(|frame| (self.bytes.len(), frame)));
                }
            }
        }
        Ok(())
    }

    fn put_original(&mut self, code: &Code, position: usize) {
        self.originals[position] = self.bytes.len();
        let (instruction, encoded) = (&code.instructions[position], code.encoded(position));
        match instruction.operand {
            // The file's own opcode keeps a `goto_w` wide.
            Operand::Jump(target) => self.put(&Instruction::new(encoded[0], Operand::Jump(target))),
            Operand::Switch(_) => self.put(instruction),
            _ => self.bytes.extend(encoded),
        }
    }

    fn fill_in_jumps(&mut self) -> Result<()> {
        for jump in &self.jumps {
            let distance = self.starts[jump.target] as i32 - jump.from as i32;
            let operand = &mut self.bytes[jump.written_at..];
            if jump.wide {
                operand[..4].copy_from_slice(&distance.to_be_bytes());
            } else {
                let distance = i16::try_from(distance)
                    .map_err(|_| anyhow!("a jump would be longer than 32 KB"))?;
                operand[..2].copy_from_slice(&distance.to_be_bytes());
            }
        }
        Ok(())
    }

    fn write_handlers(
        &self,
        code: &Code,
        edit: &Edit,
        pool: &mut PoolWriter,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let end = code.instructions.len();
        let own = code.handlers.iter().map(|handler| {
            (
                [handler.start, handler.end, handler.target],
                handler.catches.as_ref(),
            )
        });
        let last = (!edit.last_handler.is_empty()).then_some(([0, end, end], None));
        out.put_small(code.handlers.len() + usize::from(last.is_some()))?;
        for (positions, catches) in own.chain(last) {
            for position in positions {
                out.put_small(self.starts[position])?;
            }
            out.put_u16(catches.map_or(Ok(0), |class| pool.class(class))?);
        }
        Ok(())
    }

    /// The prologue belongs to the first line, and the parameters are in scope during it.
    fn debug_offset(&self, position: usize) -> usize {
        if position == 0 {
            0
        } else {
            self.starts[position]
        }
    }

    fn line_table(&self, code: &Code) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put_small(code.lines.len())?;
        for (position, line) in &code.lines {
            out.put_small(self.debug_offset(*position))?;
            out.put_u16(*line);
        }
        Ok(out)
    }

    fn variable_table(&self, variables: &[Variable], pool: &mut PoolWriter) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put_small(variables.len())?;
        for variable in variables {
            let start = self.debug_offset(variable.start);
            out.put_small(start)?;
            out.put_small(self.debug_offset(variable.end) - start)?;
            out.put_u16(pool.text(&variable.name)?);
            out.put_u16(pool.text(&variable.descriptor)?);
            out.put_u16(variable.local);
        }
        Ok(out)
    }
}
