//! The rows of a call graph, as they lie in its file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// A place among the methods, or after them among the groups.
pub type Node = u32;
/// A place among the classes, which are sorted by their internal names.
pub type ClassId = u32;

pub const INTERFACE: u32 = 1;
pub const GENERATED: u32 = 2;
pub const SUPPLIED: u32 = 4;
pub const REACHABLE: u32 = 8;

pub fn flags<const N: usize>(bits: [(u32, bool); N]) -> u32 {
    bits.iter()
        .filter(|(_, is_set)| *is_set)
        .map(|(bit, _)| bit)
        .sum()
}

/// A stretch of the graph's text.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Text {
    pub start: u32,
    pub length: u32,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct ClassRow {
    /// The binary name.
    pub name: Text,
    pub source_file: Text,
    pub first_method: Node,
    pub flags: u32,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct MethodRow {
    pub class: ClassId,
    pub name: Text,
    pub descriptor: Text,
    pub entry_detail: Text,
    pub first_outcome: u32,
    /// 0 if it has no code.
    pub complexity: u32,
    pub flags: u32,
    pub line: u16,
    /// An [`EntryKind`], or 0.
    pub entry: u16,
}

/// The targets that many edges share, such as all the methods that `Shape.area()` may run. Without
/// groups, a large program's virtual calls would need hundreds of millions of edges.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct GroupRow {
    pub class_name: Text,
    /// In angle brackets, unless it is the name of a method that is called.
    pub name: Text,
    pub descriptor: Text,
}

/// One way that a decision can go.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Outcome {
    pub line: u16,
    pub leads_to: u16,
}

/// A condition that no search can invert, or a call that none can make succeed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Barrier {
    pub node: Node,
    pub line: u16,
    pub is_call: bool,
    pub kind: BarrierKind,
    /// The library's method that is responsible, and the program's own that leads there.
    pub call: String,
    pub through: Option<String>,
    /// The binary name of a type whose mock would get a test past it.
    pub collaborator: Option<String>,
    /// The lines behind it, sorted, and those of them that have more such calls.
    pub lines: Vec<u16>,
    pub further: Vec<u16>,
    /// 1, plus that of the decisions behind it.
    pub complexity: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BarrierKind {
    /// A digest or a password hash.
    Digest,
    /// A signature, a MAC or a cipher.
    Signature,
    Network,
    File,
}

impl BarrierKind {
    /// Whether the value comes from arithmetic, and not from the world outside.
    pub fn is_computed(self) -> bool {
        matches!(self, Self::Digest | Self::Signature)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// As one of its ends sees it.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Edge {
    pub other: Node,
    kind: u16,
    /// In the caller.
    pub line: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    Direct,
    Dispatch,
    Fallback,
    Lambda,
    Initialiser,
    Callback,
    Reflection,
    Bean,
    Binding,
    Event,
    /// From an abstract method to its bodies. No code runs along it.
    Implementation,
    Extends,
    Implements,
}

/// The more telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Request = 1,
    Listener,
    Scheduled,
    Main,
    ExceptionHandler,
    Aspect,
    Lifecycle,
    Service,
    PublicApi,
}

impl EdgeKind {
    pub fn is_inheritance(self) -> bool {
        matches!(self, Self::Extends | Self::Implements)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Edge {
    pub fn new(other: Node, kind: EdgeKind, line: u16) -> Self {
        let kind = kind as u16;
        Self { other, kind, line }
    }

    pub fn kind(&self) -> EdgeKind {
        use EdgeKind::*;
        let stored = [
            Direct,
            Dispatch,
            Fallback,
            Lambda,
            Initialiser,
            Callback,
            Reflection,
            Bean,
            Binding,
            Event,
        ];
        stored
            .get(usize::from(self.kind))
            .copied()
            .unwrap_or(Implementation)
    }

    pub fn is_call(&self) -> bool {
        self.kind != EdgeKind::Implementation as u16
    }
}

impl MethodRow {
    pub fn entry_kind(&self) -> Option<EntryKind> {
        use EntryKind::*;
        let kinds = [
            Request,
            Listener,
            Scheduled,
            Main,
            ExceptionHandler,
            Aspect,
            Lifecycle,
            Service,
            PublicApi,
        ];
        kinds.into_iter().find(|kind| *kind as u16 == self.entry)
    }

    pub fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}
