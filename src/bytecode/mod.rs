//! Class files: reading them, and splicing new instructions into their methods.
//!
//! A rewritten class differs from its original only in the edited Code attributes, in entries
//! appended to the constant pool, or in annotations cut out. Every other byte is copied, so nothing
//! that this module does not understand can be lost.

mod annotations;
mod class;
mod code;
pub mod descriptor;
mod frames;
mod instruction;
pub mod modified_utf8;
mod names;
pub mod opcode;
mod pool;
mod reader;
mod services;
mod simulate;
mod splice;
#[cfg(test)]
pub mod tests;

pub use annotations::{Annotation, Annotations, Extent, Target};
pub use class::{ClassFile, Method};
pub use code::Code;
pub use frames::Frame;
pub use instruction::{Instruction, Operand, Switch};
pub use names::{method_label, package_of, signature_label, simple_name};
pub use pool::{Literal, Member, PoolWriter};
pub use simulate::{fixed_effect, frames_before};
pub use splice::{Edit, Step, splice, straight_code};
