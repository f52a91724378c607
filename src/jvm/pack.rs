//! Files of named blocks, which a JVM reads with no library.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// A count, then each block's name and bytes, each preceded by its length.
pub fn write(path: &Path, blocks: &[(&str, impl AsRef<[u8]>)]) -> io::Result<()> {
    let length = |count| u32::try_from(count).map_err(io::Error::other);
    let mut pack = BufWriter::new(File::create(path)?);
    pack.write_all(&length(blocks.len())?.to_be_bytes())?;
    for (name, bytes) in blocks {
        for block in [name.as_bytes(), bytes.as_ref()] {
            pack.write_all(&length(block.len())?.to_be_bytes())?;
            pack.write_all(block)?;
        }
    }
    pack.flush()
}
