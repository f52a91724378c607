//! Annotations, read only for their types. Their values are stepped over.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::pool::Pool;
use super::reader::Reader;

const MAX_NESTING: usize = 100;

/// The descriptors of the annotations on a class or a method, whether visible at run time or not.
#[derive(Default)]
pub struct Annotations {
    pub declared: Vec<Arc<str>>,
    pub on_parameters: Vec<Arc<str>>,
    /// Type annotations on a method's result as a whole, not on its arguments or elements.
    pub on_result: Vec<Arc<str>>,
}

impl Annotations {
    /// Adds what the attribute holds, if it is one of the annotation attributes.
    pub(super) fn add(&mut self, attribute: &str, body: &[u8], pool: &Pool) -> Result<()> {
        let reader = &mut Reader::new(body);
        match kind(attribute) {
            Some("Annotations") => self
                .declared
                .extend(reader.list(|r| annotation(r, pool, 0))?),
            Some("ParameterAnnotations") => {
                for _ in 0..reader.u8()? {
                    self.on_parameters
                        .extend(reader.list(|r| annotation(r, pool, 0))?);
                }
            }
            Some("TypeAnnotations") => {
                let found = reader.list(|r| type_annotation(r, pool))?;
                let on_result = found.into_iter().filter(|found| found.is_on_result);
                self.on_result
                    .extend(on_result.map(|found| found.descriptor));
            }
            _ => {}
        }
        Ok(())
    }
}

fn kind(attribute: &str) -> Option<&str> {
    attribute
        .strip_prefix("RuntimeVisible")
        .or(attribute.strip_prefix("RuntimeInvisible"))
}

/// The byte offsets at which annotated local variables come and go, if this attribute of a
/// method's code holds type annotations.
pub(super) fn annotated_scopes(attribute: &str, body: &[u8], pool: &Pool) -> Result<Vec<usize>> {
    if kind(attribute) != Some("TypeAnnotations") {
        return Ok(Vec::new());
    }
    let found = Reader::new(body).list(|r| type_annotation(r, pool))?;
    Ok(found
        .into_iter()
        .flat_map(|found| found.scopes)
        .flatten()
        .collect())
}

struct TypeAnnotation {
    descriptor: Arc<str>,
    is_on_result: bool,
    scopes: Vec<[usize; 2]>,
}

fn type_annotation(reader: &mut Reader, pool: &Pool) -> Result<TypeAnnotation> {
    const METHOD_RESULT: u8 = 0x14;
    let target = reader.u8()?;
    let mut scopes = Vec::new();
    let target_length = match target {
        0x13..=0x15 => 0,
        0x00 | 0x01 | 0x16 => 1,
        0x10..=0x12 | 0x17 | 0x42..=0x46 => 2,
        0x47..=0x4b => 3,
        0x40 | 0x41 => {
            scopes = reader.list(|r| {
                let (start, length, _local) = (usize::from(r.u16()?), r.u16()?, r.u16()?);
                Ok([start, start + usize::from(length)])
            })?;
            0
        }
        _ => bail!("a type annotation has the unknown target {target}"),
    };
    reader.take(target_length)?;
    let path_length = usize::from(reader.u8()?);
    reader.take(2 * path_length)?;
    Ok(TypeAnnotation {
        descriptor: annotation(reader, pool, 0)?,
        is_on_result: target == METHOD_RESULT && path_length == 0,
        scopes,
    })
}

fn annotation(reader: &mut Reader, pool: &Pool, depth: usize) -> Result<Arc<str>> {
    let descriptor = pool.text(reader.u16()?)?.clone();
    reader.list(|r| {
        r.u16()?;
        skip_value(r, pool, depth + 1)
    })?;
    Ok(descriptor)
}

fn skip_value(reader: &mut Reader, pool: &Pool, depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_NESTING,
        "its annotations are nested more than {MAX_NESTING} deep"
    );
    match reader.u8()? {
        b'@' => annotation(reader, pool, depth).map(drop),
        b'[' => reader.list(|r| skip_value(r, pool, depth + 1)).map(drop),
        b'e' => reader.take(4).map(drop),
        _ => reader.take(2).map(drop),
    }
}
