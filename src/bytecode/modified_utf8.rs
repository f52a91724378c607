//! The text encoding of class files: UTF-8 applied to UTF-16 units, with NUL in two bytes.

use anyhow::{Result, bail};

/// A surrogate without its partner, which Java allows and Rust does not, becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.is_ascii() {
        return Ok(std::str::from_utf8(bytes)?.to_owned());
    }
    let tail = |byte: &u8| u16::from(byte & 0x3f);
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    loop {
        let (unit, length) = match rest {
            [] => return Ok(String::from_utf16_lossy(&units)),
            [a @ 0..=0x7f, ..] => (u16::from(*a), 1),
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (u16::from(a & 0x1f) << 6 | tail(b), 2),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => {
                (u16::from(a & 0x0f) << 12 | tail(b) << 6 | tail(c), 3)
            }
            _ => bail!("a name or a string in it is not validly encoded"),
        };
        units.push(unit);
        rest = &rest[length..];
    }
}

pub fn encode(text: &str) -> Vec<u8> {
    let tail = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    for unit in text.encode_utf16() {
        match unit {
            1..=0x7f => bytes.push(unit as u8),
            0 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, tail(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    bytes
}
