//! Annotations: their types, their strings, and where in the file each one lies.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::pool::Pool;
use super::reader::Reader;

const MAX_NESTING: usize = 100;

const FIELD_TYPE: u8 = 0x13;
const RESULT_TYPE: u8 = 0x14;
const PARAMETER_TYPE: u8 = 0x16;

/// The annotations on a class, a field, a method or a record component.
#[derive(Default)]
pub struct Annotations {
    pub all: Vec<Annotation>,
}

#[derive(Clone)]
pub struct Annotation {
    pub descriptor: Arc<str>,
    /// Whether reflection sees it.
    pub is_visible: bool,
    pub target: Target,
    /// For a type annotation, the steps from the whole type to the annotated part: a kind and an
    /// index each.
    pub type_path: Option<Vec<[u8; 2]>>,
    /// Its string values, those in arrays included.
    pub strings: Vec<Arc<str>>,
    /// The name of the element that each of `strings` belongs to.
    pub string_names: Vec<Arc<str>>,
    /// Its other values, spelt out, and all those of the annotations in it.
    pub other_values: Vec<String>,
    /// The annotations in its arrays, as a container of repeated ones has them.
    pub contained: Vec<Extent>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// The declaration itself, or the type of a method's result.
    Whole,
    /// The type of a field or of a record component.
    Field,
    /// Counted as in the source.
    Parameter(u8),
    /// A type somewhere else, such as a supertype or a bound.
    Elsewhere,
}

/// Where an annotation lies in the file, and which numbers must shrink if it is cut out.
#[derive(Clone, Debug)]
pub struct Extent {
    pub descriptor: Arc<str>,
    /// Its type and its values. Copies of one annotation within a class are equal in these bytes.
    pub(super) contents: Range<usize>,
    /// Where its entry starts, with whatever precedes the contents.
    pub(super) start: usize,
    /// The 16-bit count of the list that it is in.
    pub(super) count_at: usize,
    /// The 32-bit lengths of the attributes around it.
    pub(super) lengths_at: Vec<usize>,
}

impl Annotations {
    /// The descriptors of those on the declaration itself, whether visible at run time or not.
    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.matching(|one| one.target == Target::Whole && one.type_path.is_none())
    }

    /// Type annotations on a method's result as a whole, not on its arguments or elements.
    pub fn on_result(&self) -> impl Iterator<Item = &str> {
        self.matching(|one| one.target == Target::Whole && one.type_path.as_deref() == Some(&[]))
    }

    fn matching(&self, is_wanted: fn(&Annotation) -> bool) -> impl Iterator<Item = &str> {
        let wanted = self.all.iter().filter(move |one| is_wanted(one));
        wanted.map(|one| &*one.descriptor)
    }

    /// Adds what the attribute holds, if it is one of the annotation attributes. `lengths_at`
    /// locates its length, and that of any attribute around it.
    pub(super) fn add(
        &mut self,
        attribute: &str,
        reader: &mut Reader,
        lengths_at: &[usize],
        pool: &Pool,
    ) -> Result<()> {
        let parser = Parser {
            pool,
            lengths_at,
            is_visible: attribute.starts_with("RuntimeVisible"),
        };
        match kind(attribute) {
            Some("Annotations") => self.all.extend(parser.list(reader, Target::Whole)?),
            Some("ParameterAnnotations") => {
                for index in 0..reader.u8()? {
                    self.all
                        .extend(parser.list(reader, Target::Parameter(index))?);
                }
            }
            Some("TypeAnnotations") => {
                let found = parser.type_annotations(reader)?;
                self.all.extend(found.into_iter().map(|(one, _)| one));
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
    let parser = Parser {
        pool,
        lengths_at: &[],
        is_visible: false,
    };
    let found = parser.type_annotations(&mut Reader::new(body))?;
    Ok(found.into_iter().flat_map(|(_, scopes)| scopes).collect())
}

struct Parser<'a> {
    pool: &'a Pool,
    lengths_at: &'a [usize],
    is_visible: bool,
}

impl Parser<'_> {
    fn list(&self, reader: &mut Reader, target: Target) -> Result<Vec<Annotation>> {
        let count_at = reader.position();
        reader.list(|r| {
            let annotation = self.annotation(r, r.position(), count_at, 0)?;
            Ok(Annotation {
                target,
                ..annotation
            })
        })
    }

    /// Each comes with the offsets at which its local variable, if it has one, comes and goes.
    fn type_annotations(&self, reader: &mut Reader) -> Result<Vec<(Annotation, Vec<usize>)>> {
        let count_at = reader.position();
        reader.list(|r| {
            let start = r.position();
            let (target, scopes) = type_target(r)?;
            let path: Result<_> = (0..r.u8()?).map(|_| r.array()).collect();
            let annotation = Annotation {
                target,
                type_path: Some(path?),
                ..self.annotation(r, start, count_at, 0)?
            };
            Ok((annotation, scopes))
        })
    }

    fn annotation(
        &self,
        reader: &mut Reader,
        start: usize,
        count_at: usize,
        depth: usize,
    ) -> Result<Annotation> {
        let contents = reader.position()..reader.position();
        let descriptor = self.pool.text(reader.u16()?)?.clone();
        let mut annotation = Annotation {
            descriptor: descriptor.clone(),
            is_visible: self.is_visible,
            target: Target::Whole,
            type_path: None,
            strings: Vec::new(),
            string_names: Vec::new(),
            other_values: Vec::new(),
            contained: Vec::new(),
            extent: Extent {
                descriptor,
                contents,
                start,
                count_at,
                lengths_at: self.lengths_at.to_vec(),
            },
        };
        for _ in 0..reader.u16()? {
            let name = self.pool.text(reader.u16()?)?;
            self.value(reader, &mut annotation, None, depth + 1)?;
            (annotation.string_names).resize(annotation.strings.len(), name.clone());
        }
        annotation.extent.contents.end = reader.position();
        Ok(annotation)
    }

    /// `count_at` locates the count of the array that the value is in.
    fn value(
        &self,
        reader: &mut Reader,
        owner: &mut Annotation,
        count_at: Option<usize>,
        depth: usize,
    ) -> Result<()> {
        ensure!(
            depth <= MAX_NESTING,
            "its annotations are nested more than {MAX_NESTING} deep"
        );
        let start = reader.position();
        match reader.u8()? {
            b'@' => {
                let inner = self.annotation(reader, start, count_at.unwrap_or(0), depth)?;
                owner.other_values.extend(
                    inner
                        .strings
                        .iter()
                        .map(|it| it.to_string())
                        .chain(inner.other_values),
                );
                owner.contained.extend(count_at.map(|_| inner.extent));
            }
            b'[' => {
                let count_at = Some(reader.position());
                reader.list(|r| self.value(r, owner, count_at, depth + 1))?;
            }
            b's' => owner.strings.push(self.pool.text(reader.u16()?)?.clone()),
            b'e' => {
                let (_type, name) = (reader.u16()?, reader.u16()?);
                owner.other_values.push(self.pool.text(name)?.to_string());
            }
            b'c' => owner
                .other_values
                .push(self.pool.text(reader.u16()?)?.to_string()),
            _ => owner
                .other_values
                .push(format!("{:?}", self.pool.literal(reader.u16()?))),
        }
        Ok(())
    }
}

fn type_target(reader: &mut Reader) -> Result<(Target, Vec<usize>)> {
    let length = match reader.u8()? {
        FIELD_TYPE => return Ok((Target::Field, Vec::new())),
        RESULT_TYPE => return Ok((Target::Whole, Vec::new())),
        PARAMETER_TYPE => return Ok((Target::Parameter(reader.u8()?), Vec::new())),
        0x40 | 0x41 => {
            let scopes = reader.list(|r| {
                let (start, length, _local) = (usize::from(r.u16()?), r.u16()?, r.u16()?);
                Ok([start, start + usize::from(length)])
            })?;
            return Ok((Target::Elsewhere, scopes.concat()));
        }
        0x15 => 0,
        0x00 | 0x01 => 1,
        0x10..=0x12 | 0x17 | 0x42..=0x46 => 2,
        0x47..=0x4b => 3,
        unknown => bail!("a type annotation has the unknown target {unknown}"),
    };
    reader.take(length)?;
    Ok((Target::Elsewhere, Vec::new()))
}
