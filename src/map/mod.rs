//! The map: a program's call graph, with complexity, coverage and mutants on it.

mod analysis;
mod blocked;
mod blockers;
mod changes;
mod gaps;
mod graph;
mod names;
mod neighbours;
mod nodes;
mod query;
mod ranking;
mod source;
mod verdicts;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use fixedbitset::FixedBitSet;
use serde::Serialize;

pub use analysis::{Algorithm, AnalysisSettings, EntryPoints};
pub use blocked::{Blocked, BlockedList};
pub use blockers::{Blocker, BlockerKind};
pub use gaps::{Gap, GapQuery, Gaps};
pub use graph::{Barrier, BarrierKind, CallGraph, EdgeKind};
pub use nodes::{CoverageState, GraphNode, NodeCoverage, NodeKind};
pub use query::{Direction, Graph, GraphEdge, Level, Query};
pub use ranking::Basis;
pub use source::{Source, SourceFile, SourceState};
pub use verdicts::{Mutant, MutantDiff, Verdicts};

use self::changes::Changes;
use self::nodes::Item;
use self::ranking::Ranking;
use crate::coverage::{Figures, Row, View};
use crate::failure::Failure;
use crate::patterns::Patterns;
use crate::project::Program;

/// Of the JSON that describes a map. It changes only when a field is removed or changes its meaning.
pub const SCHEMA_VERSION: u32 = 1;

pub struct Map {
    pub program: Arc<Program>,
    pub figures: Figures,
    graph: CallGraph,
    algorithm: Algorithm,
    verdicts: Verdicts,
    /// What the `--critical` roots reach.
    critical: FixedBitSet,
    rankings: Mutex<HashMap<View, Arc<Ranking>>>,
    changes: OnceLock<Changes>,
    summary: OnceLock<Arc<Summary>>,
}

#[derive(Serialize)]
pub struct Summary {
    pub name: String,
    pub analysis: Algorithm,
    /// Whether its public API counts as entry points.
    pub is_library: bool,
    pub classes: usize,
    pub methods: usize,
    pub calls: usize,
    pub entry_points: usize,
    /// How many places have blocked code behind them.
    pub blocked: usize,
    pub origins: Vec<String>,
    pub coverage: Option<Row>,
    pub survivors: Option<usize>,
    /// How many methods ran in any origin, and the ids of those that no entry point leads to.
    pub methods_run: usize,
    pub run_but_unreachable: Vec<String>,
}

impl Map {
    pub fn new(
        program: Arc<Program>,
        graph: CallGraph,
        algorithm: Algorithm,
        figures: Figures,
        verdicts: Verdicts,
        critical: &Patterns,
    ) -> Result<Self> {
        let mut roots = Vec::new();
        for pattern in critical.iter() {
            roots.extend(names::methods_matching(&graph, pattern)?);
        }
        Ok(Self {
            critical: graph.reach_from(roots.into_iter()),
            program,
            figures,
            graph,
            algorithm,
            verdicts,
            rankings: Mutex::default(),
            changes: OnceLock::new(),
            summary: OnceLock::new(),
        })
    }

    pub fn summary(&self) -> Result<Arc<Summary>> {
        if self.summary.get().is_none() {
            let _ = self.summary.set(Arc::new(self.sum_up()?));
        }
        Ok(self.summary.wait().clone())
    }

    fn sum_up(&self) -> Result<Summary> {
        let graph = &self.graph;
        let tables = self.figures.summary()?.tables;
        let (mut methods_run, mut run_but_unreachable) = (0, Vec::new());
        let mut painter = nodes::Painter::new(self, &View::Combined)?;
        for node in graph.method_nodes().filter(|_| !tables.is_empty()) {
            if painter.of_method(node)?.has_run() {
                methods_run += 1;
                if !graph.method(node).is(graph::REACHABLE) {
                    run_but_unreachable.push(names::id(graph, node));
                }
            }
        }
        Ok(Summary {
            name: self.program.name.clone(),
            analysis: self.algorithm,
            is_library: graph.is_library(),
            classes: graph.classes().len(),
            methods: graph.methods().len(),
            calls: graph.call_count(),
            entry_points: graph.entry_points().count(),
            blocked: graph.barriers().len(),
            origins: self.figures.origins().to_vec(),
            coverage: tables.into_iter().next().map(|it| it.total),
            survivors: self.verdicts.survivor_count(),
            methods_run,
            run_but_unreachable,
        })
    }

    /// Of every method and class.
    pub fn coverage_by_id(&self, view: &View) -> Result<HashMap<String, NodeCoverage>> {
        let (graph, mut painter) = (&self.graph, nodes::Painter::new(self, view)?);
        let items = graph
            .method_nodes()
            .map(Item::Node)
            .chain(graph.class_ids().map(Item::Class));
        items
            .map(|item| painter.node(item).map(|it| (it.id, it.coverage)))
            .collect()
    }

    /// Takes a binary name.
    pub fn require_class(&self, name: &str) -> Result<graph::ClassId> {
        self.graph.find_class(name).ok_or_else(|| {
            Failure::usage(
                format!("the map has no class {name:.200}"),
                "Give a binary name, such as shop.Cart$Line.",
            )
        })
    }
}
