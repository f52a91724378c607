//! A version's classes as text that says only what they do: no line numbers, no debug data and no
//! positions in a constant pool.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::bytecode::opcode::*;
use crate::bytecode::{Annotations, ClassFile, Code, Instruction, Literal, Method, Operand};
use crate::failure::Failure;
use crate::mutants::{Constant, MethodRef};
use crate::project::{files_below, has_extension, slashed};

/// Builds write their own time and place into these.
const MADE_BY_THE_BUILD: [&str; 5] = [
    "META-INF/MANIFEST.MF",
    "META-INF/build-info.properties",
    "META-INF/maven/",
    "git.properties",
    "module-info.class",
];

/// One version's main classes and resources.
#[derive(Default)]
pub struct Listing {
    /// By binary name: all that a class declares outside its methods.
    pub classes: BTreeMap<String, String>,
    pub methods: BTreeMap<MethodRef, Body>,
    /// By their path in the class folder.
    pub resources: BTreeMap<String, PathBuf>,
}

pub struct Body {
    /// Its modifiers, annotations and exception handlers.
    pub heading: String,
    pub lines: Vec<Line>,
    /// Whether it can take the place of an inherited method, so that its coming or going matters.
    pub may_override: bool,
}

/// One instruction.
pub struct Line {
    /// Without the numbers of locals and the targets of jumps, which move with any edit nearby.
    pub gist: String,
    pub exact: String,
    pub source_line: u32,
    pub uses: Option<Use>,
}

pub enum Use {
    Constant(Constant),
    /// By name and descriptor, which every override shares. A constructor goes by its class.
    Call(String),
    /// By name and descriptor, since an instruction may name a class that only inherits it.
    Field {
        key: String,
        is_static: bool,
        is_write: bool,
    },
}

pub fn call_key(class: &str, method: &str, descriptor: &str) -> String {
    match method {
        "<init>" => format!("{}{descriptor}", class.replace('/', ".")),
        _ => format!("{method}{descriptor}"),
    }
}

impl Listing {
    /// As for the JVM, the first folder that has a file wins.
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let mut files = BTreeMap::new();
        for folder in folders {
            for file in files_below(folder) {
                files.entry(slashed(folder, &file)).or_insert(file);
            }
        }
        let mut listing = Self::default();
        for (name, file) in files {
            let is_litter = name
                .rsplit('/')
                .next()
                .is_some_and(|it| it.starts_with("._"));
            if is_litter || MADE_BY_THE_BUILD.iter().any(|it| name.starts_with(it)) {
                continue;
            }
            if !has_extension(&file, "class") {
                listing.resources.insert(name, file);
            } else if !name.starts_with("META-INF/") {
                let class = fs::read(&file).context("it cannot be read");
                let class = class
                    .and_then(|it| ClassFile::parse(&it))
                    .map_err(|error| {
                        Failure::project(
                            format!("{} is not a usable class file: {error:#}", file.display()),
                            "Delete the file and build that version again.",
                        )
                    })?;
                listing.add(&class);
            }
        }
        Ok(listing)
    }

    pub fn of_class(class: &ClassFile) -> Self {
        let mut listing = Self::default();
        listing.add(class);
        listing
    }

    fn add(&mut self, class: &ClassFile) {
        let fields = class.fields.iter().map(|field| {
            let annotations = visible(&field.annotations);
            let (name, constant) = (&field.name, &field.constant);
            format!(
                "{} {name} {} {constant:?} {annotations}",
                field.access, field.descriptor
            )
        });
        let declared = format!(
            "{:?} {:?} {} {:?}",
            class.superclass,
            class.interfaces,
            visible(&class.annotations),
            BTreeSet::from_iter(fields),
        );
        self.classes.insert(class.binary_name(), declared);
        for method in &class.methods {
            let name = MethodRef {
                class: class.binary_name(),
                method: method.name.to_string(),
                descriptor: method.descriptor.to_string(),
            };
            self.methods.insert(name, Body::of(class, method));
        }
    }
}

fn visible(annotations: &Annotations) -> String {
    let seen_by_code = (annotations.all.iter())
        .filter(|it| it.is_visible && &*it.descriptor != "Ljava/lang/Deprecated;");
    seen_by_code
        .map(|it| {
            format!(
                "{:?}",
                (&it.descriptor, it.target, &it.strings, &it.other_values)
            )
        })
        .collect()
}

impl Body {
    fn of(class: &ClassFile, method: &Method) -> Self {
        let handlers = method.code.iter().flat_map(|code| &code.handlers);
        let handlers: Vec<_> = handlers
            .map(|it| (it.start, it.end, it.target, &it.catches))
            .collect();
        let annotations = visible(&method.annotations);
        let lines = method.code.iter().flat_map(|code| {
            let instructions = code.instructions.iter().enumerate();
            instructions.map(|(at, it)| Line::of(class, it, source_line(code, at)))
        });
        Self {
            heading: format!("{} {annotations} {handlers:?}", method.access),
            lines: lines.collect(),
            may_override: method.code.is_some()
                && !(method.is_private() || method.is_synthetic() || &*method.name == "<init>"),
        }
    }

    pub fn does_the_same_as(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.lines.iter(), other.lines.iter());
        self.heading == other.heading && ours.map(|it| &it.exact).eq(theirs.map(|it| &it.exact))
    }

    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.lines.iter().filter_map(|line| line.uses.as_ref())
    }
}

fn source_line(code: &Code, position: usize) -> u32 {
    let started = code.lines.iter().filter(|(start, _)| *start <= position);
    started.max().map_or(0, |(_, line)| u32::from(*line))
}

impl Line {
    fn of(class: &ClassFile, instruction: &Instruction, source_line: u32) -> Self {
        let opcode = instruction.opcode;
        let number = |value: i64| Some(Use::Constant(Constant::Int(value)));
        let (operand, position, uses) = match &instruction.operand {
            Operand::Constant(index) => {
                let (text, uses) = constant(class, opcode, *index);
                (text, String::new(), uses)
            }
            Operand::ConstantAndCount(index, count) => {
                let (text, uses) = constant(class, opcode, *index);
                (format!("{text} {count}"), String::new(), uses)
            }
            Operand::Value(value) => {
                let uses = number((*value).into()).filter(|_| opcode != NEWARRAY);
                (value.to_string(), String::new(), uses)
            }
            Operand::Increment { local, by } => (by.to_string(), local.to_string(), None),
            Operand::Switch(switch) => {
                let keys = Vec::from_iter(switch.cases.iter().map(|(key, _)| key));
                (format!("{keys:?}"), format!("{switch:?}"), None)
            }
            Operand::None if (ICONST_0..=ICONST_0 + 5).contains(&opcode) => (
                String::new(),
                String::new(),
                number((opcode - ICONST_0).into()),
            ),
            other => (String::new(), format!("{other:?}"), None),
        };
        let gist = format!("{opcode} {operand}");
        Self {
            exact: format!("{gist} {position}"),
            gist,
            source_line,
            uses,
        }
    }
}

/// An entry of the pool on one line, with all that it points at.
fn constant(class: &ClassFile, opcode: u8, index: u16) -> (String, Option<Use>) {
    let pool = &class.pool;
    if let Some(literal) = pool.literal(index) {
        return (format!("{literal:?}"), Some(Use::Constant(literal.into())));
    }
    if let Some(member) = pool.member(index).ok().or(pool.handle(index)) {
        let uses = match opcode {
            GETSTATIC..=PUTFIELD => Use::Field {
                key: format!("{} {}", member.name, member.descriptor),
                is_static: matches!(opcode, GETSTATIC | PUTSTATIC),
                is_write: matches!(opcode, PUTSTATIC | PUTFIELD),
            },
            _ => Use::Call(call_key(member.owner, member.name, member.descriptor)),
        };
        return (format!("{member:?}"), Some(uses));
    }
    if let Ok((bootstrap, descriptor)) = pool.dynamic_call(index)
        && opcode == INVOKEDYNAMIC
    {
        let arguments = class
            .bootstrap_arguments
            .get(bootstrap)
            .into_iter()
            .flatten();
        let (texts, uses): (Vec<_>, Vec<_>) = arguments.map(|it| constant(class, LDC, *it)).unzip();
        return (
            format!("{descriptor:?} {texts:?}"),
            uses.into_iter().flatten().next(),
        );
    }
    let name = pool.class(index).map(|it| it.replace('/', ".")).ok();
    // A class literal is how `ServiceLoader` is told the name of a resource.
    let uses = name.as_deref().filter(|_| opcode == LDC).map(Literal::Text);
    (format!("{name:?}"), uses.map(|it| Use::Constant(it.into())))
}
