//! Small text files that people write or save from a spreadsheet.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::files::decode_leniently;
use crate::failure::Failure;

const MOST_MEGABYTES: u64 = 8;

/// In UTF-8, in UTF-16 with a byte order mark, or in Latin-1.
pub fn read_text_file(path: &Path) -> Result<String> {
    let unreadable = |why: &dyn std::fmt::Display, next_step: &str| {
        Failure::usage(format!("cannot read {}: {why}", path.display()), next_step)
    };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|it| it.take((MOST_MEGABYTES << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            unreadable(&error, "Check that it is a file, and that you may read it.")
        })?;
    if bytes.len() as u64 > MOST_MEGABYTES << 20 {
        let why = format!("it is larger than {MOST_MEGABYTES} MB");
        return Err(unreadable(&why, "Check that it is the right file."));
    }
    let text = decode_leniently(&bytes);
    if text.contains('\0') {
        return Err(unreadable(
            &"it is not plain text",
            "Save it as text in UTF-8.",
        ));
    }
    Ok(text.into_owned())
}
