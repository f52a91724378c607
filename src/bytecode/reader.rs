//! Big-endian reading and writing, with every read checked against the end of the data.

use anyhow::{Result, anyhow};

pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.bytes.len()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.position..]
            .get(..count)
            .ok_or_else(|| anyhow!("it ends in the middle of a structure"))?;
        self.position += count;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    pub fn u8(&mut self) -> Result<u8> {
        Ok(u8::from_be_bytes(self.array()?))
    }

    pub fn i8(&mut self) -> Result<i8> {
        Ok(i8::from_be_bytes(self.array()?))
    }

    pub fn u16(&mut self) -> Result<u16> {
        Ok(u16::from_be_bytes(self.array()?))
    }

    pub fn i16(&mut self) -> Result<i16> {
        Ok(i16::from_be_bytes(self.array()?))
    }

    pub fn i32(&mut self) -> Result<i32> {
        Ok(i32::from_be_bytes(self.array()?))
    }

    /// Bytes that follow their own 32-bit length.
    pub fn sized(&mut self) -> Result<&'a [u8]> {
        let length = u32::from_be_bytes(self.array()?);
        self.take(length as usize)
    }

    /// Like [`Self::sized`], for reading on with positions that still count from this reader's start.
    pub fn sized_part(&mut self) -> Result<Self> {
        let length = self.sized()?.len();
        Ok(Self {
            bytes: &self.bytes[..self.position],
            position: self.position - length,
        })
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// Items that follow their own 16-bit count.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }
}

pub trait Put {
    fn put_u16(&mut self, value: u16);
    /// Writes an offset or a count, which the format holds in 16 bits.
    fn put_small(&mut self, value: usize) -> Result<()>;
    /// Writes bytes after their 32-bit length.
    fn put_sized(&mut self, bytes: &[u8]) -> Result<()>;
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, value: u16) {
        self.extend(value.to_be_bytes());
    }

    fn put_small(&mut self, value: usize) -> Result<()> {
        self.put_u16(u16::try_from(value).map_err(|_| anyhow!("a table would overflow"))?);
        Ok(())
    }

    fn put_sized(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend(u32::try_from(bytes.len())?.to_be_bytes());
        self.extend(bytes);
        Ok(())
    }
}
