//! A parsed class file, and the copy of it that has new method bodies.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::annotations::{Annotations, Extent};
use super::code::Code;
use super::descriptor;
use super::frames::Frame;
use super::pool::{Pool, PoolWriter};
use super::reader::{Put, Reader};
use super::services::{ProvidedService, provided_services};

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];
/// Where the constant pool's count lies, after the magic number and the version.
const POOL_COUNT: Range<usize> = 8..10;

const PUBLIC: u16 = 0x0001;
const PRIVATE: u16 = 0x0002;
const PROTECTED: u16 = 0x0004;
const STATIC: u16 = 0x0008;
const FINAL: u16 = 0x0010;
const BRIDGE: u16 = 0x0040;
const INTERFACE: u16 = 0x0200;
const ABSTRACT: u16 = 0x0400;
const SYNTHETIC: u16 = 0x1000;

/// How much of a class file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Whole,
    /// Without frames and local variables.
    Skim,
}

/// Names are internal ones, with slashes.
pub struct ClassFile {
    bytes: Vec<u8>,
    pool_end: usize,
    major_version: u16,
    access: u16,
    pub pool: Pool,
    pub name: Arc<str>,
    pub superclass: Option<Arc<str>>,
    pub interfaces: Vec<Arc<str>>,
    /// The supertypes with their type arguments, if they have any.
    pub signature: Option<Arc<str>>,
    pub fields: Vec<Field>,
    /// Those of a record.
    pub components: Vec<Field>,
    pub methods: Vec<Method>,
    pub source_file: Option<Arc<str>>,
    /// The text that maps the line numbers of inlined code back to their files.
    pub source_map: Option<String>,
    pub enclosing_class: Option<Arc<str>>,
    pub annotations: Annotations,
    pub is_deprecated: bool,
    /// For each bootstrap method, the constants that it is given.
    pub bootstrap_arguments: Vec<Vec<u16>>,
    /// The constant that holds each bootstrap method's handle.
    pub bootstrap_methods: Vec<u16>,
    /// Only a `module-info` has any.
    pub provided_services: Vec<ProvidedService>,
}

pub struct Field {
    /// Its modifiers, as the class file has them. A record component has none.
    pub access: u16,
    /// The value of a compile-time constant, spelt out.
    pub constant: Option<String>,
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
    pub annotations: Annotations,
    /// The type with its type arguments, if it has any.
    pub signature: Option<Arc<str>>,
}

pub struct Method {
    /// Its modifiers, as the class file has them.
    pub access: u16,
    pub name: Arc<str>,
    pub descriptor: Arc<str>,
    /// The descriptor with type arguments, if there are any.
    pub signature: Option<Arc<str>>,
    pub annotations: Annotations,
    pub is_deprecated: bool,
    pub code: Option<Code>,
    /// Where the length and the body of the Code attribute lie in the file.
    code_span: Range<usize>,
}

impl ClassFile {
    /// Any version is accepted whose constants and instructions are known. An error's text says
    /// what is wrong with "it", the file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes, Depth::Whole)
    }

    /// A quicker [`Self::parse`] for a class that is only looked at, and never rewritten.
    pub fn skim(bytes: &[u8]) -> Result<Self> {
        Self::read(bytes, Depth::Skim)
    }

    fn read(bytes: &[u8], depth: Depth) -> Result<Self> {
        ensure!(
            bytes.starts_with(&MAGIC),
            "it does not start like a class file"
        );
        let mut reader = Reader::new(bytes);
        let (_magic, _minor_version, major_version) =
            (reader.take(4)?, reader.u16()?, reader.u16()?);
        let pool = Pool::read(&mut reader)?;
        let pool_end = reader.position();
        let access = reader.u16()?;
        let name = pool.class(reader.u16()?)?.clone();
        let superclass = optional_class(&pool, reader.u16()?)?;
        let interfaces = reader.list(|r| pool.class(r.u16()?).cloned())?;
        let fields = reader.list(|r| {
            let access = r.u16()?;
            Ok(Field {
                access,
                ..Field::read(r, None, &pool)?
            })
        })?;
        let methods = reader.list(|r| Method::read(r, &name, &pool, depth))?;

        let (mut source_file, mut enclosing_class) = (None, None);
        let (mut components, mut source_map) = (Vec::new(), None);
        let (mut annotations, mut services) = (Annotations::default(), Vec::new());
        let (mut bootstraps, mut is_deprecated, mut signature) = (Vec::new(), false, None);
        for _ in 0..reader.u16()? {
            let (attribute, length_at, mut body) = attribute(&mut reader, &pool)?;
            match attribute {
                "Record" => components = body.list(|r| Field::read(r, Some(length_at), &pool))?,
                "SourceDebugExtension" => {
                    source_map = Some(String::from_utf8_lossy(body.rest()).into())
                }
                "SourceFile" => source_file = Some(pool.text(body.u16()?)?.clone()),
                "Signature" => signature = Some(pool.text(body.u16()?)?.clone()),
                "Deprecated" => is_deprecated = true,
                "Module" => services = provided_services(&mut body, &pool)?,
                "EnclosingMethod" => enclosing_class = optional_class(&pool, body.u16()?)?,
                "InnerClasses" => {
                    for [inner, outer, ..] in
                        body.list(|r| Ok([r.u16()?, r.u16()?, r.u16()?, r.u16()?]))?
                    {
                        if *pool.class(inner)? == name && outer != 0 {
                            enclosing_class = optional_class(&pool, outer)?;
                        }
                    }
                }
                "BootstrapMethods" => {
                    bootstraps = body.list(|r| Ok((r.u16()?, r.list(Reader::u16)?)))?;
                }
                other => annotations.add(other, &mut body, &[length_at], &pool)?,
            }
        }
        ensure!(reader.is_at_end(), "it has stray bytes at its end");
        let (bootstrap_methods, bootstrap_arguments) = bootstraps.into_iter().unzip();
        Ok(Self {
            bytes: bytes.to_vec(),
            pool_end,
            major_version,
            access,
            pool,
            name,
            superclass,
            interfaces,
            signature,
            fields,
            components,
            methods,
            source_file,
            source_map,
            enclosing_class,
            annotations,
            is_deprecated,
            bootstrap_arguments,
            bootstrap_methods,
            provided_services: services,
        })
    }

    /// An interface is too.
    pub fn is_abstract(&self) -> bool {
        self.access & ABSTRACT != 0
    }

    pub fn is_final(&self) -> bool {
        self.access & FINAL != 0
    }

    pub fn is_interface(&self) -> bool {
        self.access & INTERFACE != 0
    }

    /// A protected nested class is too.
    pub fn is_public(&self) -> bool {
        self.access & PUBLIC != 0
    }

    pub fn is_synthetic(&self) -> bool {
        self.access & SYNTHETIC != 0
    }

    /// The name as `Class.forName` takes it.
    pub fn binary_name(&self) -> String {
        self.name.replace('/', ".")
    }

    /// The Java release that it is compiled for.
    pub fn release(&self) -> u16 {
        self.major_version.saturating_sub(44)
    }

    /// Frames came with Java 6, which still verifies a method that lacks them.
    pub fn may_have_frames(&self) -> bool {
        self.major_version >= 50
    }

    pub fn must_have_frames(&self) -> bool {
        self.major_version > 50
    }

    /// The file with a grown pool and with spliced code for some methods, given by their index.
    pub fn rewritten(
        &self,
        pool: &PoolWriter,
        codes: &BTreeMap<usize, Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let (count, appended) = pool.additions();
        let mut out = self.bytes[..POOL_COUNT.start].to_vec();
        out.put_u16(count);
        out.extend(&self.bytes[POOL_COUNT.end..self.pool_end]);
        out.extend(appended);
        let mut copied = self.pool_end;
        for (method, code) in codes {
            let span = &self.methods[*method].code_span;
            out.extend(&self.bytes[copied..span.start]);
            out.put_sized(code)?;
            copied = span.end;
        }
        out.extend(&self.bytes[copied..]);
        Ok(out)
    }

    /// Whether two annotations have the same type and the same values.
    pub fn are_equal(&self, one: &Extent, other: &Extent) -> bool {
        self.bytes[one.contents.clone()] == self.bytes[other.contents.clone()]
    }

    /// The file with these annotations cut out. None of them may lie within another.
    pub fn without(&self, annotations: &[Extent]) -> Result<Vec<u8>> {
        let mut out = self.bytes.clone();
        let mut cuts = Vec::new();
        for extent in annotations {
            let cut = extent.start..extent.contents.end;
            let count = Reader::new(&out[extent.count_at..]).u16()? - 1;
            out[extent.count_at..][..2].copy_from_slice(&count.to_be_bytes());
            for &at in &extent.lengths_at {
                let length = Reader::new(&out[at..]).i32()? - cut.len() as i32;
                out[at..][..4].copy_from_slice(&length.to_be_bytes());
            }
            cuts.push(cut);
        }
        cuts.sort_by_key(|cut| cut.start);
        for cut in cuts.into_iter().rev() {
            out.drain(cut);
        }
        Ok(out)
    }
}

/// The next attribute's name, the place of its length, and its body.
fn attribute<'a, 'p>(
    reader: &mut Reader<'a>,
    pool: &'p Pool,
) -> Result<(&'p str, usize, Reader<'a>)> {
    Ok((
        pool.text(reader.u16()?)?,
        reader.position(),
        reader.sized_part()?,
    ))
}

fn optional_class(pool: &Pool, index: u16) -> Result<Option<Arc<str>>> {
    (index != 0).then(|| pool.class(index).cloned()).transpose()
}

impl Field {
    pub fn is_public(&self) -> bool {
        self.access & PUBLIC != 0
    }

    pub fn is_static(&self) -> bool {
        self.access & STATIC != 0
    }

    /// A record component lies within an attribute, whose length is at `outer_length_at`.
    fn read(reader: &mut Reader, outer_length_at: Option<usize>, pool: &Pool) -> Result<Self> {
        let mut field = Self {
            access: 0,
            constant: None,
            name: pool.text(reader.u16()?)?.clone(),
            descriptor: pool.text(reader.u16()?)?.clone(),
            annotations: Annotations::default(),
            signature: None,
        };
        for _ in 0..reader.u16()? {
            let (name, length_at, mut body) = attribute(reader, pool)?;
            let lengths_at: Vec<_> = outer_length_at.into_iter().chain([length_at]).collect();
            match name {
                "ConstantValue" => {
                    field.constant = pool.literal(body.u16()?).map(|it| format!("{it:?}"))
                }
                "Signature" => field.signature = Some(pool.text(body.u16()?)?.clone()),
                other => field.annotations.add(other, &mut body, &lengths_at, pool)?,
            }
        }
        Ok(field)
    }
}

impl Method {
    fn read(reader: &mut Reader, class: &Arc<str>, pool: &Pool, depth: Depth) -> Result<Self> {
        let mut method = Self {
            access: reader.u16()?,
            name: pool.text(reader.u16()?)?.clone(),
            descriptor: pool.text(reader.u16()?)?.clone(),
            signature: None,
            annotations: Annotations::default(),
            is_deprecated: false,
            code: None,
            code_span: 0..0,
        };
        descriptor::parameters(&method.descriptor)?;
        for _ in 0..reader.u16()? {
            let (name, start, mut body) = attribute(reader, pool)?;
            match name {
                "Code" => {
                    let entry_frame = match depth {
                        Depth::Whole => Frame::on_entry(class, &method)?,
                        Depth::Skim => Frame::default(),
                    };
                    let code = Code::read(body.rest(), entry_frame, pool, depth);
                    method.code = Some(code.with_context(|| format!("in method {}", method.name))?);
                    method.code_span = start..reader.position();
                }
                "Signature" => method.signature = Some(pool.text(body.u16()?)?.clone()),
                "Deprecated" => method.is_deprecated = true,
                // Before Java 5 this attribute stood for the access flag.
                "Synthetic" => method.access |= SYNTHETIC,
                other => method.annotations.add(other, &mut body, &[start], pool)?,
            }
        }
        Ok(method)
    }

    pub fn is_public(&self) -> bool {
        self.access & PUBLIC != 0
    }

    pub fn is_protected(&self) -> bool {
        self.access & PROTECTED != 0
    }

    pub fn is_final(&self) -> bool {
        self.access & FINAL != 0
    }

    pub fn is_abstract(&self) -> bool {
        self.access & ABSTRACT != 0
    }

    pub fn is_private(&self) -> bool {
        self.access & PRIVATE != 0
    }

    pub fn is_static(&self) -> bool {
        self.access & STATIC != 0
    }

    pub fn is_bridge(&self) -> bool {
        self.access & BRIDGE != 0
    }

    pub fn is_synthetic(&self) -> bool {
        self.access & SYNTHETIC != 0
    }

    pub fn is_class_initialiser(&self) -> bool {
        &*self.name == "<clinit>"
    }

    pub fn is_lambda(&self) -> bool {
        self.name.starts_with("lambda$")
    }
}
