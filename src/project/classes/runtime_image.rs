//! `lib/modules`, the file in which a JDK of release 9 or later keeps its own classes.
//!
//! It has a header of seven words, two tables of a word for each file, the files' attributes, the
//! strings that those point to, and then the files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const MAGIC: u32 = 0xCAFE_DADA;
const HEADER_BYTES: usize = 28;
const MAX_INDEX_BYTES: usize = 64 << 20;
const MAX_FILE_BYTES: u64 = 32 << 20;

// The kinds of attribute. Kind 0 ends a file's list.
const FOLDER: usize = 2;
const STEM: usize = 3;
const EXTENSION: usize = 4;
const OFFSET: usize = 5;
const COMPRESSED_SIZE: usize = 6;
const SIZE: usize = 7;

pub struct RuntimeImage {
    file: File,
    /// The offset and the size of each class file, by its path within its module.
    classes: HashMap<String, (u64, u64)>,
}

impl RuntimeImage {
    /// Compressed files, which only a trimmed runtime has, are left out.
    pub fn open(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let mut header = [0; HEADER_BYTES];
        file.read_exact(&mut header).ok()?;
        let word = |bytes: &[u8]| Some(u32::from_ne_bytes(bytes.get(..4)?.try_into().ok()?));
        let field = |at: usize| word(&header[at * 4..]).map(|it| it as usize);
        let (files, attribute_bytes, string_bytes) = (field(4)?, field(5)?, field(6)?);
        let index_bytes = files * 8 + attribute_bytes + string_bytes;
        if word(&header)? != MAGIC || index_bytes > MAX_INDEX_BYTES {
            return None;
        }
        let mut index = vec![0; index_bytes];
        file.read_exact(&mut index).ok()?;
        let (starts, rest) = index[files * 4..].split_at(files * 4);
        let (attributes, strings) = rest.split_at(attribute_bytes);
        let text = |at: u64| {
            let bytes = strings.get(at as usize..)?.split(|it| *it == 0).next()?;
            str::from_utf8(bytes).ok()
        };

        let mut classes = HashMap::with_capacity(files);
        for start in starts.chunks_exact(4) {
            let found = read_attributes(attributes.get(word(start)? as usize..)?)?;
            if text(found[EXTENSION]) == Some("class") && found[COMPRESSED_SIZE] == 0 {
                let path = format!("{}/{}.class", text(found[FOLDER])?, text(found[STEM])?);
                let offset = found[OFFSET].checked_add((HEADER_BYTES + index_bytes) as u64)?;
                classes.insert(path, (offset, found[SIZE].min(MAX_FILE_BYTES)));
            }
        }
        Some(Self { file, classes })
    }

    pub fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let (offset, size) = *self.classes.get(path)?;
        let mut bytes = vec![0; size as usize];
        self.file.seek(SeekFrom::Start(offset)).ok()?;
        self.file.read_exact(&mut bytes).ok()?;
        Some(bytes)
    }
}

/// Each starts with a byte that holds its kind and the length of its big-endian value.
fn read_attributes(mut bytes: &[u8]) -> Option<[u64; 32]> {
    let mut values = [0; 32];
    loop {
        let (head, rest) = bytes.split_first()?;
        let kind = usize::from(head >> 3);
        if kind == 0 {
            return Some(values);
        }
        let (value, rest) = rest.split_at_checked(usize::from(head & 7) + 1)?;
        values[kind] = value.iter().fold(0, |sum, it| sum << 8 | u64::from(*it));
        bytes = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytecode::ClassFile;
    use crate::project::jdk::find_jdk;

    #[test]
    fn a_class_of_the_jdk_in_use_is_found() {
        let home = find_jdk(None).unwrap().home;
        let mut image = RuntimeImage::open(&home.join("lib/modules")).unwrap();
        let class = ClassFile::skim(&image.read("java/util/ArrayList.class").unwrap()).unwrap();
        assert_eq!(class.superclass.as_deref(), Some("java/util/AbstractList"));
        assert!(image.read("java/util/Nothing.class").is_none());
        assert!(RuntimeImage::open(&home.join("release")).is_none());
    }
}
