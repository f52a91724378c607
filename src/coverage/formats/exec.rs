//! JaCoCo's exec format: which probes of which classes were set.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Read};

use super::Flaw;
use crate::bytecode::modified_utf8;

const HEADER: [u8; 5] = [HEADER_BLOCK, 0xc0, 0xc0, 0x10, 0x07];
const HEADER_BLOCK: u8 = 0x01;
const SESSION_BLOCK: u8 = 0x10;
const CLASS_BLOCK: u8 = 0x11;
const DUMP_BLOCK: u8 = 0x40;
/// Only an agent sends it, to end its answer.
const DONE_BLOCK: u8 = 0x20;
const MEASURE_AGAIN: &str = "Delete the file, since JaCoCo's agent appends to it, and measure \
                             again. Let the JVM end by itself before you copy the file.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Execution {
    pub sessions: Vec<Session>,
    /// By the id of the class's bytes.
    pub classes: BTreeMap<u64, ClassData>,
}

/// One JVM's run, with its times in milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Session {
    pub start: i64,
    pub dump: i64,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClassData {
    /// The internal name.
    pub name: String,
    pub probe_count: u32,
    /// The lowest bit of a byte comes first.
    pub bits: Vec<u8>,
}

impl ClassData {
    pub fn new(name: String, probe_count: u32, set: impl IntoIterator<Item = u32>) -> Self {
        let mut bits = vec![0; probe_count.div_ceil(8) as usize];
        for probe in set {
            bits[probe as usize / 8] |= 1 << (probe % 8);
        }
        Self {
            name,
            probe_count,
            bits,
        }
    }

    /// Both must be about one class, as [`Execution::merge`] ensures.
    pub fn add(&mut self, other: &Self) {
        (self.bits.iter_mut().zip(&other.bits)).for_each(|(own, other)| *own |= other);
    }
}

impl Execution {
    /// Several files in a row are one file.
    pub fn read(bytes: &[u8]) -> Result<Self, Flaw> {
        let mut rest = bytes;
        let mut execution = Self::default();
        while let [kind, after @ ..] = rest {
            let at = bytes.len() - rest.len();
            rest = after;
            execution.read_block(*kind, &mut rest).map_err(|fault| {
                let cause = match fault {
                    Fault::Io(_) => format!("it is cut off, in the block at byte {at}"),
                    Fault::Damage => format!("it is damaged, in the block at byte {at}"),
                    Fault::Other(flaw) => return flaw,
                };
                Flaw::new(cause, MEASURE_AGAIN)
            })?;
        }
        Ok(execution)
    }

    fn read_block(&mut self, kind: u8, input: &mut impl Read) -> Result<(), Fault> {
        match kind {
            HEADER_BLOCK => match take(input)? {
                header if header == HEADER[1..] => {}
                [0xc0, 0xc0, high, low] => {
                    return Err(Fault::Other(Flaw::new(
                        format!(
                            "it is in version 0x{high:02x}{low:02x} of JaCoCo's exec format, \
                             not 0x1007"
                        ),
                        "Measure again with JaCoCo 0.7.5 or later, or add an XML report.",
                    )));
                }
                _ => return Err(Fault::Damage),
            },
            SESSION_BLOCK => self.sessions.push(Session {
                id: text(input)?,
                start: i64::from_be_bytes(take(input)?),
                dump: i64::from_be_bytes(take(input)?),
            }),
            CLASS_BLOCK => {
                let id = u64::from_be_bytes(take(input)?);
                let (name, probe_count) = (text(input)?, number(input)?);
                let class = ClassData {
                    name,
                    probe_count,
                    bits: take_many(input, probe_count.div_ceil(8).into())?,
                };
                self.add(id, class).map_err(Fault::Other)?;
            }
            _ => return Err(Fault::Damage),
        }
        Ok(())
    }

    pub fn merge(&mut self, other: Self) -> Result<(), Flaw> {
        self.sessions.extend(other.sessions);
        (other.classes.into_iter()).try_for_each(|(id, class)| self.add(id, class))
    }

    pub fn add(&mut self, id: u64, class: ClassData) -> Result<(), Flaw> {
        match self.classes.entry(id) {
            Entry::Vacant(place) => drop(place.insert(class)),
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                if (&known.name, known.probe_count) != (&class.name, class.probe_count) {
                    let cause = format!(
                        "it gives the class id {id:016x} to {:.200} with {} probes, and other \
                         data gives it to {:.200} with {}",
                        class.name, class.probe_count, known.name, known.probe_count
                    );
                    let next_step = "Measure with one version of JaCoCo. `caseharden coverage \
                                     remove ORIGIN` drops earlier data.";
                    return Err(Flaw::new(cause, next_step));
                }
                known.add(&class);
            }
        }
        Ok(())
    }

    /// Like JaCoCo, it leaves out the classes of which nothing ran.
    pub fn to_bytes(&self) -> Vec<u8> {
        let put_text = |bytes: &mut Vec<u8>, text: &str| {
            let encoded = modified_utf8::encode(text);
            bytes.extend((encoded.len() as u16).to_be_bytes());
            bytes.extend(encoded);
        };
        let mut bytes = HEADER.to_vec();
        for session in &self.sessions {
            bytes.push(SESSION_BLOCK);
            put_text(&mut bytes, &session.id);
            bytes.extend(session.start.to_be_bytes());
            bytes.extend(session.dump.to_be_bytes());
        }
        for (id, class) in &self.classes {
            if class.bits.iter().all(|byte| *byte == 0) {
                continue;
            }
            bytes.push(CLASS_BLOCK);
            bytes.extend(id.to_be_bytes());
            put_text(&mut bytes, &class.name);
            let mut count = class.probe_count;
            while count >= 0x80 {
                bytes.push(count as u8 | 0x80);
                count >>= 7;
            }
            bytes.push(count as u8);
            bytes.extend(&class.bits);
        }
        bytes
    }
}

/// Asks an agent for its data, and perhaps to forget it afterwards.
pub fn dump_request(reset: bool) -> Vec<u8> {
    [&HEADER[..], &[DUMP_BLOCK, 1, reset.into()]].concat()
}

/// An agent's answer to that. Anything else is [`io::ErrorKind::InvalidData`].
pub fn read_dump(input: &mut impl Read) -> io::Result<Execution> {
    let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    let mut execution = Execution::default();
    let mut is_first = true;
    loop {
        let block = match take(input)? {
            [kind] if is_first && kind != HEADER_BLOCK => Err(Fault::Damage),
            [DONE_BLOCK] => return Ok(execution),
            [kind] => execution.read_block(kind, input),
        };
        is_first = false;
        block.map_err(|fault| match fault {
            Fault::Io(error) => error,
            Fault::Damage => invalid("its answer is not JaCoCo's".to_owned()),
            Fault::Other(flaw) => invalid(flaw.cause),
        })?;
    }
}

/// JaCoCo's name for the bytes of a class: their CRC-64, with Java 9's version taken as Java 8's.
pub fn class_id(bytes: &[u8]) -> u64 {
    const TABLE: [u64; 256] = {
        let mut table = [0; 256];
        let mut step = 0;
        while step < 256 * 8 {
            let (index, is_first) = (step / 8, step % 8 == 0);
            let value = if is_first { index as u64 } else { table[index] };
            table[index] = (value >> 1) ^ ((value & 1) * 0xd800_0000_0000_0000);
            step += 1;
        }
        table
    };
    let sum = |start: u64, bytes: &[u8]| {
        let step = |sum: u64, byte: &u8| (sum >> 8) ^ TABLE[usize::from(sum as u8 ^ byte)];
        bytes.iter().fold(start, step)
    };
    match bytes.get(6..8) {
        Some([0, 53]) => sum(sum(sum(0, &bytes[..7]), &[52]), &bytes[8..]),
        _ => sum(0, bytes),
    }
}

enum Fault {
    Io(io::Error),
    Damage,
    Other(Flaw),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

fn take<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// A length that the input does not bear out takes no memory.
fn take_many(input: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match input.take(length).read_to_end(&mut bytes)? as u64 == length {
        true => Ok(bytes),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

fn text(input: &mut impl Read) -> Result<String, Fault> {
    let length = u16::from_be_bytes(take(input)?);
    let bytes = take_many(input, length.into())?;
    // Java writes NUL in two bytes.
    let text = modified_utf8::decode(&bytes).ok();
    text.filter(|_| !bytes.contains(&0)).ok_or(Fault::Damage)
}

/// Seven bits a byte, the lowest first. No class has more probes than four such bytes can count.
fn number(input: &mut impl Read) -> Result<u32, Fault> {
    let mut number = 0;
    for shift in [0, 7, 14, 21] {
        let [byte] = take(input)?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Fault::Damage)
}
