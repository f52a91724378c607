//! Lays the analysis out as the rows of a graph file.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Analysis;
use super::entries::Entries;
use super::hierarchy::{MethodId, TypeId};
use super::linker::{Cause, Group, Linker, Target};
use super::symbols::Symbol;
use crate::map::graph::{
    self, Barrier, ClassRow, Edge, EdgeKind, GroupRow, MethodRow, Node, Tables, Text, flags,
};

pub struct Layout<'a> {
    analysis: &'a Analysis<'a>,
    tables: Tables,
    texts: FxHashMap<Symbol, Text>,
    /// The node of each method. A forwarder has none.
    nodes: Vec<Option<Node>>,
}

impl<'a> Layout<'a> {
    pub fn new(analysis: &'a Analysis, linker: &Linker) -> Self {
        let mut layout = Self {
            analysis,
            tables: Tables::default(),
            texts: FxHashMap::default(),
            nodes: Vec::new(),
        };
        analysis
            .hierarchy
            .mapped()
            .for_each(|class| layout.add_class(class));
        layout.add_edges(linker);
        layout
    }

    fn text(&mut self, symbol: Symbol) -> Text {
        let (tables, symbols) = (&mut self.tables, self.analysis.symbols);
        *self
            .texts
            .entry(symbol)
            .or_insert_with(|| tables.add_text(&symbols.text(symbol)))
    }

    fn binary_name(&mut self, class: TypeId) -> Text {
        let name = self
            .analysis
            .symbols
            .text(self.analysis.hierarchy.name(class));
        self.tables.add_text(&name.replace('/', "."))
    }

    fn add_class(&mut self, id: TypeId) {
        let hierarchy = &self.analysis.hierarchy;
        let class = hierarchy.class(id);
        let is_supplied = self.analysis.framework.supplied[id as usize];
        let row = ClassRow {
            name: self.binary_name(id),
            source_file: class
                .source_file
                .map(|it| self.text(it))
                .unwrap_or_default(),
            first_method: self.tables.methods.len() as Node,
            flags: flags([
                (graph::INTERFACE, class.is_interface),
                (graph::GENERATED, class.is_generated),
                (graph::SUPPLIED, is_supplied),
            ]),
        };
        self.tables.classes.push(row);
        let parents = class.superclass.iter().chain(&class.interfaces);
        let parents = parents.filter_map(|it| hierarchy.find_mapped(*it));
        self.tables
            .inheritance
            .extend(parents.map(|parent| [id, parent]));
        for method in &class.methods {
            self.nodes
                .push((!method.is_forwarder).then_some(self.tables.methods.len() as Node));
            if method.is_forwarder {
                continue;
            }
            let row = MethodRow {
                class: id,
                name: self.text(method.signature.name),
                descriptor: self.text(method.signature.descriptor),
                entry_detail: Text::default(),
                first_outcome: self.tables.outcomes.len() as u32,
                complexity: method.complexity,
                flags: flags([
                    (graph::GENERATED, method.is_generated),
                    (graph::SUPPLIED, is_supplied && method.access.is_abstract),
                ]),
                line: method.line,
                entry: 0,
            };
            self.tables.methods.push(row);
            self.tables.outcomes.extend(&method.outcomes);
        }
    }

    /// A group of one method is passed over, and one of none is no target at all.
    fn add_edges(&mut self, linker: &Linker) {
        let mut of_groups = Vec::new();
        let mut group_nodes = Vec::with_capacity(linker.groups.len());
        for group in &linker.groups {
            let members = Vec::from_iter(
                group
                    .members
                    .iter()
                    .filter_map(|it| self.nodes[*it as usize]),
            );
            group_nodes.push(match members.as_slice() {
                [] => None,
                [only] => Some(*only),
                _ => {
                    let node = (self.tables.methods.len() + self.tables.groups.len()) as Node;
                    let row = self.group_row(group);
                    self.tables.groups.push(row);
                    of_groups.extend(
                        members
                            .into_iter()
                            .map(|it| (node, Edge::new(it, group.kind, 0))),
                    );
                    Some(node)
                }
            });
        }
        let of_methods = linker.links.iter().filter_map(|link| {
            let (to, kind) = match link.to {
                Target::Method(method) => (self.nodes[method as usize]?, EdgeKind::Direct),
                Target::Group(group) => (
                    group_nodes[group as usize]?,
                    linker.groups[group as usize].kind,
                ),
            };
            Some((
                self.nodes[link.from as usize]?,
                Edge::new(to, link.kind.unwrap_or(kind), link.line),
            ))
        });
        let mut edges: Vec<(Node, Edge)> = of_methods.chain(of_groups).collect();
        edges.dedup();
        self.tables.set_edges(&edges);
    }

    /// Nobody writes tests for what a generator wrote.
    pub fn add_barriers(&mut self, by_method: BTreeMap<MethodId, Vec<Barrier>>) {
        for (method, barriers) in by_method {
            let is_written = !self.analysis.hierarchy.method(method).is_generated;
            if let Some(node) = self.nodes[method as usize].filter(|_| is_written) {
                let placed = barriers.into_iter().map(|it| Barrier { node, ..it });
                self.tables.barriers.extend(placed);
            }
        }
    }

    fn group_row(&mut self, group: &Group) -> GroupRow {
        let hierarchy = &self.analysis.hierarchy;
        let (class, name, descriptor) = match group.cause {
            Cause::Virtual(receiver, signature) => (
                Some(receiver),
                self.text(signature.name),
                self.text(signature.descriptor),
            ),
            Cause::Implementations(method) => {
                let signature = hierarchy.method(method).signature;
                let name = format!("<{}>", self.analysis.symbols.text(signature.name));
                (
                    Some(hierarchy.owner(method)),
                    self.tables.add_text(&name),
                    self.text(signature.descriptor),
                )
            }
            other => {
                let (class, name) = match other {
                    Cause::Initialisers(class) => (Some(class), "<initialisers>"),
                    Cause::Callbacks(class) => (Some(class), "<callbacks>"),
                    Cause::Making(class) => (Some(class), "<reflection>"),
                    Cause::Binding(class, super::objects::Binding::Fields) => {
                        (Some(class), "<persistence>")
                    }
                    Cause::Binding(class, _) => (Some(class), "<binding>"),
                    _ => (None, "<beans>"),
                };
                (
                    class,
                    self.text(self.analysis.symbols.of(name)),
                    Text::default(),
                )
            }
        };
        let mapped = class.filter(|it| hierarchy.is_mapped(*it));
        GroupRow {
            class_name: match (mapped, class) {
                (Some(mapped), _) => self.tables.classes[mapped as usize].name,
                (None, Some(class)) => self.binary_name(class),
                (None, None) => Text::default(),
            },
            name,
            descriptor,
        }
    }

    fn reached_from(&self, entries: &Entries) -> FixedBitSet {
        let starts = (0..).zip(&entries.0).filter(|(_, entry)| entry.is_some());
        let starts = starts.filter_map(|(id, _): (MethodId, _)| self.nodes[id as usize]);
        let tables = &self.tables;
        graph::reach(tables.first_callees.len() - 1, starts, |node| {
            graph::edges_of(&tables.first_callees, &tables.callees, node)
        })
    }

    /// Of the methods that somebody wrote.
    pub fn share_reached_from(&self, entries: &Entries) -> f64 {
        let reached = self.reached_from(entries);
        let methods = self.tables.methods.iter().enumerate();
        let written =
            methods.filter(|(_, it)| it.complexity > 0 && it.flags & graph::GENERATED == 0);
        let written: Vec<bool> = written.map(|(node, _)| reached[node]).collect();
        written.iter().filter(|it| **it).count() as f64 / written.len().max(1) as f64
    }

    pub fn finish(mut self, entries: &Entries, is_library: bool) -> Tables {
        let reached = self.reached_from(entries);
        for (node, entry) in self.nodes.iter().zip(&entries.0) {
            let Some(node) = node.map(|it| it as usize) else {
                continue;
            };
            let detail = entry.as_ref().and_then(|it| it.detail.as_ref());
            let detail = detail
                .map(|it| self.tables.add_text(it))
                .unwrap_or_default();
            let row = &mut self.tables.methods[node];
            row.flags |= flags([(graph::REACHABLE, reached[node])]);
            row.entry = entry.as_ref().map_or(0, |it| it.kind as u16);
            row.entry_detail = detail;
        }
        self.tables.is_library = is_library;
        self.tables
    }
}
