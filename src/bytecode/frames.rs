//! Stack map frames: the types that the verifier assumes wherever control may join.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::class::Method;
use super::code::Code;
use super::descriptor;
use super::pool::{Pool, PoolWriter};
use super::reader::{Put, Reader};

/// Frames are stored as differences, so a small table can stand for a vast number of slots.
pub(super) const MAX_SLOTS_PER_METHOD: usize = 1 << 22;

const SAME_WITH_ONE_VALUE: u8 = 64;
const SAME_WITH_ONE_VALUE_FAR: u8 = 247;
/// The kinds just below this one drop locals, and those just above it add some.
const SAME_FAR: u8 = 251;
const FULL: u8 = 255;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitialisedThis,
    /// An internal name, or the descriptor of an array type.
    Object(Arc<str>),
    /// Made by the `new` at this position, and not yet constructed.
    Uninitialised(usize),
}

/// One type for each slot: a long or a double is followed by `Top`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub(super) locals: Vec<Type>,
    pub(super) stack: Vec<Type>,
}

impl Type {
    pub(super) fn of(descriptor: &str) -> Self {
        match descriptor {
            "Z" | "B" | "C" | "S" | "I" => Self::Int,
            "F" => Self::Float,
            "D" => Self::Double,
            "J" => Self::Long,
            _ => Self::Object(
                descriptor::class_name(descriptor)
                    .unwrap_or(descriptor)
                    .into(),
            ),
        }
    }

    pub(super) fn is_wide(&self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    pub(super) fn push_onto(self, slots: &mut Vec<Type>) {
        let is_wide = self.is_wide();
        slots.push(self);
        if is_wide {
            slots.push(Self::Top);
        }
    }
}

impl Frame {
    pub(super) fn on_entry(class: &Arc<str>, method: &Method) -> Result<Self> {
        let mut locals = Vec::new();
        if &*method.name == "<init>" && &**class != "java/lang/Object" {
            locals.push(Type::UninitialisedThis);
        } else if !method.is_static() {
            locals.push(Type::Object(class.clone()));
        }
        for parameter in descriptor::parameters(&method.descriptor)? {
            Type::of(parameter).push_onto(&mut locals);
        }
        Ok(Self {
            locals,
            stack: Vec::new(),
        })
    }
}

/// Reads a StackMapTable into whole frames, by position.
pub(super) fn read(
    reader: &mut Reader,
    code: &Code,
    pool: &Pool,
) -> Result<BTreeMap<usize, Frame>> {
    let mut frames = BTreeMap::new();
    let mut locals = code.entry_frame.locals.clone();
    let (mut earliest_offset, mut slots) = (0, 0);
    for _ in 0..reader.u16()? {
        let kind = reader.u8()?;
        let gap = match kind {
            0..128 => u16::from(kind % SAME_WITH_ONE_VALUE),
            SAME_WITH_ONE_VALUE_FAR.. => reader.u16()?,
            _ => bail!("a frame is of the unknown kind {kind}"),
        };
        let mut stack = Vec::new();
        match kind {
            SAME_WITH_ONE_VALUE..128 | SAME_WITH_ONE_VALUE_FAR => {
                read_type(reader, code, pool)?.push_onto(&mut stack)
            }
            FULL => {
                locals.clear();
                for slots in [&mut locals, &mut stack] {
                    for _ in 0..reader.u16()? {
                        read_type(reader, code, pool)?.push_onto(slots);
                    }
                }
            }
            _ if kind > SAME_FAR => {
                for _ in SAME_FAR..kind {
                    read_type(reader, code, pool)?.push_onto(&mut locals);
                }
            }
            _ if kind > SAME_WITH_ONE_VALUE_FAR => {
                for _ in kind..SAME_FAR {
                    ensure!(
                        locals.pop().is_some(),
                        "a frame drops a local that does not exist"
                    );
                    locals.pop_if(|first_half| first_half.is_wide());
                }
            }
            _ => {}
        }
        slots += locals.len();
        ensure!(
            slots <= MAX_SLOTS_PER_METHOD,
            "its frames hold more than {MAX_SLOTS_PER_METHOD} slots"
        );
        let offset = earliest_offset + usize::from(gap);
        frames.insert(
            code.require_position(offset)?,
            Frame {
                locals: locals.clone(),
                stack,
            },
        );
        earliest_offset = offset + 1;
    }
    Ok(frames)
}

fn read_type(reader: &mut Reader, code: &Code, pool: &Pool) -> Result<Type> {
    Ok(match reader.u8()? {
        0 => Type::Top,
        1 => Type::Int,
        2 => Type::Float,
        3 => Type::Double,
        4 => Type::Long,
        5 => Type::Null,
        6 => Type::UninitialisedThis,
        7 => Type::Object(pool.class(reader.u16()?)?.clone()),
        8 => Type::Uninitialised(code.require_position(reader.u16()?.into())?),
        tag => bail!("a frame holds a type of the unknown kind {tag}"),
    })
}

/// Writes a StackMapTable for frames given by byte offset. `offsets` locates each position's `new`.
pub(super) fn write(
    frames: &BTreeMap<usize, &Frame>,
    entry: &Frame,
    offsets: &[usize],
    pool: &mut PoolWriter,
) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.put_small(frames.len())?;
    let (mut previous, mut earliest_offset) = (entry, 0);
    for (offset, frame) in frames {
        let gap = offset - earliest_offset;
        let stack = values(&frame.stack);
        if frame.locals == previous.locals && stack.len() <= 1 {
            match (gap < usize::from(SAME_WITH_ONE_VALUE), stack.is_empty()) {
                (true, true) => out.push(gap as u8),
                (true, false) => out.push(SAME_WITH_ONE_VALUE + gap as u8),
                (false, is_empty) => {
                    out.push(if is_empty {
                        SAME_FAR
                    } else {
                        SAME_WITH_ONE_VALUE_FAR
                    });
                    out.put_small(gap)?;
                }
            }
            write_types(&stack, offsets, pool, &mut out)?;
        } else {
            out.push(FULL);
            out.put_small(gap)?;
            for types in [values(&frame.locals), stack] {
                out.put_small(types.len())?;
                write_types(&types, offsets, pool, &mut out)?;
            }
        }
        (previous, earliest_offset) = (frame, offset + 1);
    }
    Ok(out)
}

/// The file lists a long or a double once, without its second slot.
fn values(slots: &[Type]) -> Vec<&Type> {
    let is_second_half = |slot: usize| slot > 0 && slots[slot - 1].is_wide();
    (0..slots.len())
        .filter(|slot| !is_second_half(*slot))
        .map(|slot| &slots[slot])
        .collect()
}

fn write_types(
    types: &[&Type],
    offsets: &[usize],
    pool: &mut PoolWriter,
    out: &mut Vec<u8>,
) -> Result<()> {
    for value in types {
        match value {
            Type::Top => out.push(0),
            Type::Int => out.push(1),
            Type::Float => out.push(2),
            Type::Double => out.push(3),
            Type::Long => out.push(4),
            Type::Null => out.push(5),
            Type::UninitialisedThis => out.push(6),
            Type::Object(name) => {
                out.push(7);
                out.put_u16(pool.class(name)?);
            }
            Type::Uninitialised(position) => {
                out.push(8);
                out.put_small(offsets[*position])?;
            }
        }
    }
    Ok(())
}
