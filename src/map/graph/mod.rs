//! The call graph as it is stored: classes, methods, and the edges between them.

mod file;
mod rows;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use fixedbitset::FixedBitSet;

pub use self::file::Tables;
pub use self::rows::*;

use self::file::{GraphFile, Table};
use super::analysis::{AnalysisSettings, analyse};
use crate::events::Events;
use crate::project::Program;
use crate::store::{self, Store};

pub struct CallGraph(GraphFile, OnceLock<Vec<Barrier>>);

impl CallGraph {
    /// The stored one if the program is as it was, and else a new one.
    pub fn of(
        program: &Program,
        settings: AnalysisSettings,
        store: &Store,
        events: &Events,
    ) -> Result<Self> {
        let key = format!("{} {settings:?} {}", program.fingerprint(), own_stamp());
        let path = store.map_path(&blake3::hash(key.as_bytes()).to_hex()[..32]);
        if let Some(file) = GraphFile::open(&path) {
            return Ok(Self(file, OnceLock::new()));
        }
        events.phase("Mapping the classes");
        store::write_map(&path, analyse(program, settings, events)?.to_bytes())?;
        Self::open(&path)
    }

    fn open(path: &Path) -> Result<Self> {
        let file = GraphFile::open(path).with_context(|| format!("cannot read {}", path.display()));
        Ok(Self(file?, OnceLock::new()))
    }

    /// Whether its public API counts as entry points.
    pub fn is_library(&self) -> bool {
        self.0.is_library
    }

    pub fn text(&self, text: Text) -> &str {
        let all: &[u8] = self.0.rows(Table::Text);
        str::from_utf8(&all[text.start as usize..][..text.length as usize]).unwrap_or_default()
    }

    pub fn classes(&self) -> &[ClassRow] {
        self.0.rows(Table::Classes)
    }

    pub fn class_ids(&self) -> Range<ClassId> {
        0..self.classes().len() as ClassId
    }

    pub fn class_name(&self, class: ClassId) -> &str {
        self.text(self.classes()[class as usize].name)
    }

    pub fn find_class(&self, name: &str) -> Option<ClassId> {
        fn internal(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().map(|it| if it == b'.' { b'/' } else { it })
        }
        let order = |row: &ClassRow| internal(self.text(row.name)).cmp(internal(name));
        self.classes()
            .binary_search_by(order)
            .ok()
            .map(|it| it as ClassId)
    }

    /// Each is a class and one of its direct supertypes.
    pub fn inheritance(&self) -> &[[ClassId; 2]] {
        self.0.rows(Table::Inheritance)
    }

    pub fn methods(&self) -> &[MethodRow] {
        self.0.rows(Table::Methods)
    }

    pub fn method_nodes(&self) -> Range<Node> {
        0..self.methods().len() as Node
    }

    pub fn method(&self, node: Node) -> &MethodRow {
        &self.methods()[node as usize]
    }

    pub fn methods_of(&self, class: ClassId) -> Range<Node> {
        let next = self.classes().get(class as usize + 1);
        let end = next.map_or(self.method_nodes().end, |it| it.first_method);
        self.classes()[class as usize].first_method..end
    }

    pub fn find_method(&self, class: ClassId, name: &str, descriptor: &str) -> Option<Node> {
        self.methods_of(class).find(|node| {
            let method = self.method(*node);
            self.text(method.name) == name && self.text(method.descriptor) == descriptor
        })
    }

    pub fn outcomes(&self, node: Node) -> &[Outcome] {
        let all: &[Outcome] = self.0.rows(Table::Outcomes);
        let next = self.methods().get(node as usize + 1);
        &all[self.method(node).first_outcome as usize
            ..next.map_or(all.len(), |it| it.first_outcome as usize)]
    }

    pub fn barriers(&self) -> &[Barrier] {
        let decode = || postcard::from_bytes(self.0.rows(Table::Barriers)).unwrap_or_default();
        self.1.get_or_init(decode)
    }

    pub fn barriers_in(&self, node: Node) -> &[Barrier] {
        let all = self.barriers();
        &all[all.partition_point(|it| it.node < node)..all.partition_point(|it| it.node <= node)]
    }

    /// Methods and groups.
    pub fn node_count(&self) -> usize {
        self.methods().len() + self.0.rows::<GroupRow>(Table::Groups).len()
    }

    /// None for a method.
    pub fn group(&self, node: Node) -> Option<&GroupRow> {
        let place = (node as usize).checked_sub(self.methods().len())?;
        self.0.rows(Table::Groups).get(place)
    }

    pub fn callees(&self, node: Node) -> &[Edge] {
        edges_of(
            self.0.rows(Table::FirstCallees),
            self.0.rows(Table::Callees),
            node,
        )
    }

    pub fn callers(&self, node: Node) -> &[Edge] {
        edges_of(
            self.0.rows(Table::FirstCallers),
            self.0.rows(Table::Callers),
            node,
        )
    }

    /// The methods that an edge to this node leads to.
    pub fn members(&self, node: Node) -> impl Iterator<Item = Node> {
        let members = self.group(node).map(|_| self.callees(node));
        let itself = members.is_none().then_some(node);
        members
            .into_iter()
            .flatten()
            .map(|it| it.other)
            .chain(itself)
    }

    pub fn entry_points(&self) -> impl Iterator<Item = Node> {
        self.method_nodes()
            .filter(|node| self.method(*node).entry != 0)
    }

    /// Each place in the code that leads to other mapped code counts once, however many targets it has.
    pub fn call_count(&self) -> usize {
        let edges = self.method_nodes().flat_map(|node| self.callees(node));
        edges.filter(|edge| edge.is_call()).count()
    }

    pub fn reach_from(&self, starts: impl Iterator<Item = Node>) -> FixedBitSet {
        reach(self.node_count(), starts, |node| self.callees(node))
    }
}

/// Another build of caseharden may analyse in another way.
fn own_stamp() -> String {
    let binary = std::env::current_exe().and_then(fs::metadata).ok();
    format!("{:?}", binary.map(|it| (it.len(), it.modified().ok())))
}

pub fn edges_of<'a>(firsts: &[u32], edges: &'a [Edge], node: Node) -> &'a [Edge] {
    &edges[firsts[node as usize] as usize..firsts[node as usize + 1] as usize]
}

pub fn reach<'a>(
    nodes: usize,
    starts: impl Iterator<Item = Node>,
    edges: impl Fn(Node) -> &'a [Edge],
) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(nodes);
    let mut pending: Vec<Node> = starts.filter(|it| !reached.put(*it as usize)).collect();
    while let Some(node) = pending.pop() {
        let next = edges(node)
            .iter()
            .filter(|it| it.is_call())
            .map(|it| it.other);
        pending.extend(next.filter(|it| !reached.put(*it as usize)));
    }
    reached
}
