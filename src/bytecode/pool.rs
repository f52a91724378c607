//! The constant pool: looking entries up, and appending new ones without moving the old.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::reader::{Put, Reader};
use super::{modified_utf8, opcode};

const TEXT: u8 = 1;
const INT: u8 = 3;
const FLOAT: u8 = 4;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;
const METHOD_HANDLE: u8 = 15;
const METHOD_TYPE: u8 = 16;
const DYNAMIC_CONSTANT: u8 = 17;
const DYNAMIC_CALL: u8 = 18;
const MODULE: u8 = 19;
const PACKAGE: u8 = 20;

/// An entry with its tag and its raw contents.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Entry {
    /// Index 0, and the index after a long or a double.
    Unusable,
    Text(Arc<str>),
    Word(u8, [u8; 4]),
    DoubleWord(u8, [u8; 8]),
    Link(u8, u16),
    Pair(u8, u16, u16),
}

/// A field or a method as an instruction names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    /// The internal name, with slashes.
    pub owner: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

/// A constant that has a literal in Java.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal<'a> {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Text(&'a str),
}

pub struct Pool {
    entries: Vec<Entry>,
}

impl Pool {
    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut entries = Vec::with_capacity(count);
        entries.push(Entry::Unusable);
        while entries.len() < count {
            let tag = reader.u8()?;
            entries.push(match tag {
                TEXT => {
                    let length = reader.u16()?;
                    let bytes = reader.take(length.into())?;
                    Entry::Text(match str::from_utf8(bytes) {
                        Ok(text) if text.is_ascii() => text.into(),
                        _ => modified_utf8::decode(bytes)?.into(),
                    })
                }
                INT | FLOAT => Entry::Word(tag, reader.array()?),
                LONG | DOUBLE => Entry::DoubleWord(tag, reader.array()?),
                CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => Entry::Link(tag, reader.u16()?),
                FIELD | METHOD | INTERFACE_METHOD | NAME_AND_TYPE | DYNAMIC_CONSTANT
                | DYNAMIC_CALL => Entry::Pair(tag, reader.u16()?, reader.u16()?),
                METHOD_HANDLE => Entry::Pair(tag, reader.u8()?.into(), reader.u16()?),
                _ => bail!("its constant pool holds an entry of the unknown kind {tag}"),
            });
            if matches!(tag, LONG | DOUBLE) {
                entries.push(Entry::Unusable);
            }
        }
        ensure!(
            entries.len() == count,
            "its constant pool has the wrong size"
        );
        Ok(Self { entries })
    }

    fn entry(&self, index: u16) -> &Entry {
        self.entries
            .get(usize::from(index))
            .unwrap_or(&Entry::Unusable)
    }

    pub(super) fn text(&self, index: u16) -> Result<&Arc<str>> {
        match self.entry(index) {
            Entry::Text(text) => Ok(text),
            _ => bail!("constant {index} should be text"),
        }
    }

    /// Every name, descriptor and string, those in annotations too.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Text(text) => Some(&**text),
            _ => None,
        })
    }

    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.linked_texts(STRING)
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.linked_texts(CLASS)
    }

    fn linked_texts(&self, kind: u8) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(move |entry| match entry {
            Entry::Link(tag, text) if *tag == kind => Some(&**self.text(*text).ok()?),
            _ => None,
        })
    }

    /// An internal name, or the descriptor of an array type.
    pub fn class(&self, index: u16) -> Result<&Arc<str>> {
        match self.entry(index) {
            Entry::Link(CLASS, name) => self.text(*name),
            _ => bail!("constant {index} should be a class"),
        }
    }

    fn name_and_type(&self, index: u16) -> Result<(&str, &str)> {
        match self.entry(index) {
            Entry::Pair(NAME_AND_TYPE, name, descriptor) => {
                Ok((self.text(*name)?, self.text(*descriptor)?))
            }
            _ => bail!("constant {index} should be a name and a type"),
        }
    }

    pub fn member(&self, index: u16) -> Result<Member<'_>> {
        let Entry::Pair(FIELD | METHOD | INTERFACE_METHOD, owner, signature) = self.entry(index)
        else {
            bail!("constant {index} should be a field or a method");
        };
        let (name, descriptor) = self.name_and_type(*signature)?;
        Ok(Member {
            owner: self.class(*owner)?,
            name,
            descriptor,
        })
    }

    /// The bootstrap method's number and the descriptor of an `invokedynamic`.
    pub fn dynamic_call(&self, index: u16) -> Result<(usize, &str)> {
        match self.entry(index) {
            Entry::Pair(DYNAMIC_CALL, bootstrap, signature) => {
                Ok((usize::from(*bootstrap), self.name_and_type(*signature)?.1))
            }
            _ => bail!("constant {index} should be a dynamic call"),
        }
    }

    /// For a lambda, the name of the method that it implements.
    pub fn dynamic_name(&self, index: u16) -> Option<&str> {
        match self.entry(index) {
            Entry::Pair(DYNAMIC_CALL, _, signature) => Some(self.name_and_type(*signature).ok()?.0),
            _ => None,
        }
    }

    /// The instruction that the entry stands for, if it is a handle of a method. That of a
    /// constructor is `NEW`.
    pub fn handle_opcode(&self, index: u16) -> Option<u8> {
        match self.entry(index) {
            Entry::Pair(METHOD_HANDLE, 5, _) => Some(opcode::INVOKEVIRTUAL),
            Entry::Pair(METHOD_HANDLE, 6, _) => Some(opcode::INVOKESTATIC),
            Entry::Pair(METHOD_HANDLE, 7, _) => Some(opcode::INVOKESPECIAL),
            Entry::Pair(METHOD_HANDLE, 8, _) => Some(opcode::NEW),
            Entry::Pair(METHOD_HANDLE, 9, _) => Some(opcode::INVOKEINTERFACE),
            _ => None,
        }
    }

    /// What the entry points at, if it is a method handle.
    pub fn handle(&self, index: u16) -> Option<Member<'_>> {
        match self.entry(index) {
            Entry::Pair(METHOD_HANDLE, _, member) => self.member(*member).ok(),
            _ => None,
        }
    }

    pub fn literal(&self, index: u16) -> Option<Literal<'_>> {
        Some(match self.entry(index) {
            Entry::Word(INT, bytes) => Literal::Int(i32::from_be_bytes(*bytes)),
            Entry::Word(_, bytes) => Literal::Float(f32::from_be_bytes(*bytes)),
            Entry::DoubleWord(LONG, bytes) => Literal::Long(i64::from_be_bytes(*bytes)),
            Entry::DoubleWord(_, bytes) => Literal::Double(f64::from_be_bytes(*bytes)),
            Entry::Link(STRING, text) => Literal::Text(self.text(*text).ok()?),
            _ => return None,
        })
    }

    /// The descriptor of the value that `ldc` makes of the entry.
    pub(super) fn loaded_type(&self, index: u16) -> Result<&str> {
        Ok(match self.entry(index) {
            Entry::Word(INT, _) => "I",
            Entry::Word(..) => "F",
            Entry::DoubleWord(LONG, _) => "J",
            Entry::DoubleWord(..) => "D",
            Entry::Link(STRING, _) => "Ljava/lang/String;",
            Entry::Link(CLASS, _) => "Ljava/lang/Class;",
            Entry::Link(METHOD_TYPE, _) => "Ljava/lang/invoke/MethodType;",
            Entry::Pair(METHOD_HANDLE, ..) => "Ljava/lang/invoke/MethodHandle;",
            Entry::Pair(DYNAMIC_CONSTANT, _, signature) => self.name_and_type(*signature)?.1,
            _ => bail!("constant {index} cannot be loaded"),
        })
    }
}

/// Gives the index of any constant, appending it if the pool does not have it yet.
pub struct PoolWriter {
    indexes: HashMap<Entry, u16>,
    count: u16,
    appended: Vec<u8>,
}

impl PoolWriter {
    pub fn new(pool: &Pool) -> Self {
        Self {
            indexes: pool.entries.iter().cloned().zip(0..=u16::MAX).collect(),
            count: pool.entries.len() as u16,
            appended: Vec::new(),
        }
    }

    /// The size of the grown pool, and the bytes that follow its original entries.
    pub(super) fn additions(&self) -> (u16, &[u8]) {
        (self.count, &self.appended)
    }

    /// `write` gives the bytes of the entry, and is called only if it is new.
    fn index(&mut self, entry: Entry, write: impl FnOnce(&mut Vec<u8>)) -> Result<u16> {
        if let Some(index) = self.indexes.get(&entry) {
            return Ok(*index);
        }
        ensure!(self.count < u16::MAX, "the constant pool is full");
        write(&mut self.appended);
        self.indexes.insert(entry, self.count);
        self.count += 1;
        Ok(self.count - 1)
    }

    pub(super) fn text(&mut self, text: &str) -> Result<u16> {
        let encoded = modified_utf8::encode(text);
        let length = u16::try_from(encoded.len())?;
        self.index(Entry::Text(text.into()), |out| {
            out.push(TEXT);
            out.put_u16(length);
            out.extend(encoded);
        })
    }

    fn link(&mut self, tag: u8, text: &str) -> Result<u16> {
        let text = self.text(text)?;
        self.index(Entry::Link(tag, text), |out| {
            out.push(tag);
            out.put_u16(text);
        })
    }

    fn pair(&mut self, tag: u8, first: u16, second: u16) -> Result<u16> {
        self.index(Entry::Pair(tag, first, second), |out| {
            out.push(tag);
            out.put_u16(first);
            out.put_u16(second);
        })
    }

    pub fn class(&mut self, name: &str) -> Result<u16> {
        self.link(CLASS, name)
    }

    pub fn string(&mut self, text: &str) -> Result<u16> {
        self.link(STRING, text)
    }

    pub(super) fn int(&mut self, value: i32) -> Result<u16> {
        self.index(Entry::Word(INT, value.to_be_bytes()), |out| {
            out.push(INT);
            out.extend(value.to_be_bytes());
        })
    }

    pub fn method(&mut self, method: Member, of_interface: bool) -> Result<u16> {
        let owner = self.class(method.owner)?;
        let (name, descriptor) = (self.text(method.name)?, self.text(method.descriptor)?);
        let signature = self.pair(NAME_AND_TYPE, name, descriptor)?;
        self.pair(
            if of_interface {
                INTERFACE_METHOD
            } else {
                METHOD
            },
            owner,
            signature,
        )
    }
}
