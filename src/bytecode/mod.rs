//! Class files: reading, splicing and frames.
