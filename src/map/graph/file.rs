//! A call graph's file: a header, and then its tables as they lie in memory, so that a query reads
//! only what it needs. It is a cache, and one that does not fit is made again.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Barrier, ClassId, ClassRow, Edge, GroupRow, MethodRow, Node, Outcome, Text};

const MAGIC: u64 = u64::from_le_bytes(*b"chmap\0\0\x02");
const TABLE_COUNT: usize = 11;
const ALIGNMENT: usize = 8;

#[derive(Clone, Copy)]
pub enum Table {
    Classes,
    Inheritance,
    Methods,
    Groups,
    Outcomes,
    FirstCallees,
    Callees,
    FirstCallers,
    Callers,
    Text,
    /// The only one that is encoded, and read whole.
    Barriers,
}

#[derive(Default)]
pub struct Tables {
    pub classes: Vec<ClassRow>,
    /// A class, and a mapped class that it extends or implements.
    pub inheritance: Vec<[ClassId; 2]>,
    pub methods: Vec<MethodRow>,
    pub groups: Vec<GroupRow>,
    pub outcomes: Vec<Outcome>,
    /// Where each node's edges start, and where the last one's end.
    pub first_callees: Vec<u32>,
    pub callees: Vec<Edge>,
    first_callers: Vec<u32>,
    callers: Vec<Edge>,
    text: String,
    /// In the order of their methods.
    pub barriers: Vec<Barrier>,
    pub is_library: bool,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Header {
    magic: u64,
    lengths: [u64; TABLE_COUNT],
    checksum: u32,
    is_library: u32,
}

impl Tables {
    pub fn add_text(&mut self, text: &str) -> Text {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let length = text.len() as u32;
        Text { start, length }
    }

    /// Takes each edge with its caller, once all nodes are there.
    pub fn set_edges(&mut self, edges: &[(Node, Edge)]) {
        let nodes = self.methods.len() + self.groups.len();
        (self.first_callees, self.callees) = by_node(nodes, edges.iter().copied());
        let reversed = edges
            .iter()
            .map(|(from, it)| (it.other, Edge::new(*from, it.kind(), it.line)));
        (self.first_callers, self.callers) = by_node(nodes, reversed);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let barriers = postcard::to_stdvec(&self.barriers).unwrap_or_default();
        let tables: [&[u8]; TABLE_COUNT] = [
            self.classes.as_bytes(),
            self.inheritance.as_bytes(),
            self.methods.as_bytes(),
            self.groups.as_bytes(),
            self.outcomes.as_bytes(),
            self.first_callees.as_bytes(),
            self.callees.as_bytes(),
            self.first_callers.as_bytes(),
            self.callers.as_bytes(),
            self.text.as_bytes(),
            &barriers,
        ];
        let mut bytes = vec![0; size_of::<Header>()];
        bytes.reserve(tables.iter().map(|it| it.len() + ALIGNMENT).sum());
        for table in tables {
            bytes.extend(table);
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        }
        let header = Header {
            magic: MAGIC,
            lengths: tables.map(|it| it.len() as u64),
            checksum: crc32fast::hash(&bytes[size_of::<Header>()..]),
            is_library: self.is_library.into(),
        };
        bytes[..size_of::<Header>()].copy_from_slice(header.as_bytes());
        bytes
    }
}

/// A counting sort, which keeps the order of each node's edges.
fn by_node(
    nodes: usize,
    edges: impl Iterator<Item = (Node, Edge)> + Clone,
) -> (Vec<u32>, Vec<Edge>) {
    let mut firsts = vec![0; nodes + 1];
    edges
        .clone()
        .for_each(|(node, _)| firsts[node as usize + 1] += 1);
    for node in 0..nodes {
        firsts[node + 1] += firsts[node];
    }
    let mut next = firsts.clone();
    let mut sorted = vec![zerocopy::FromZeros::new_zeroed(); firsts[nodes] as usize];
    for (node, edge) in edges {
        sorted[next[node as usize] as usize] = edge;
        next[node as usize] += 1;
    }
    (firsts, sorted)
}

pub struct GraphFile {
    bytes: Mmap,
    tables: Vec<Range<usize>>,
    pub is_library: bool,
}

impl GraphFile {
    /// None if it is missing or damaged.
    pub fn open(path: &Path) -> Option<Self> {
        // SAFETY: such a file is written under another name and renamed, and never changed after.
        let bytes = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
        let (header, rest) = Header::read_from_prefix(&bytes).ok()?;
        let (mut tables, mut start) = (Vec::new(), size_of::<Header>());
        for length in header.lengths {
            let end = start.checked_add(usize::try_from(length).ok()?)?;
            tables.push(start..end);
            start = end.checked_next_multiple_of(ALIGNMENT)?;
        }
        let is_whole = header.magic == MAGIC
            && start == bytes.len()
            && crc32fast::hash(rest) == header.checksum;
        is_whole.then_some(Self {
            bytes,
            tables,
            is_library: header.is_library != 0,
        })
    }

    pub fn rows<T: FromBytes + Immutable>(&self, table: Table) -> &[T] {
        let bytes = &self.bytes[self.tables[table as usize].clone()];
        <[T]>::ref_from_bytes(bytes).unwrap_or_default()
    }
}
