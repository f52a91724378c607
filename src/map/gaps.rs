//! The ranked gaps, each with its factors and the way to it.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError};

use anyhow::Result;
use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::blocked::Blocked;
use super::blockers::{Blocker, BlockerKind, Ways};
use super::changes::{Change, Changes};
use super::graph::{EdgeKind, Node};
use super::names::{self, Typed};
use super::nodes::{CoverageState, Entry, GraphNode, Item, Painter, entry_of};
use super::ranking::{Basis, Ranking};
use super::{Map, SCHEMA_VERSION};
use crate::coverage::View;

const NEAREST_ENTRY_POINTS: usize = 5;

#[derive(Default)]
pub struct GapQuery {
    pub view: View,
    /// A part of a name.
    pub text: String,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
pub struct Gaps {
    pub schema_version: u32,
    pub basis: Basis,
    pub total: usize,
    pub gaps: Vec<Gap>,
}

#[derive(Serialize)]
pub struct Gap {
    pub rank: usize,
    pub node: GraphNode,
    pub file: Option<String>,
    pub unlocks: u32,
    pub missed_complexity: u32,
    pub methods_behind: u32,
    pub crap: Option<f64>,
    pub critical: bool,
    pub entry_points: EntryPoints,
    pub change: Option<Change>,
    pub path: Vec<Step>,
    pub blocker: Option<Blocker>,
    /// On the path, or in the method itself.
    pub blocked: Option<Blocked>,
}

#[derive(Default, Serialize)]
pub struct EntryPoints {
    pub count: usize,
    pub nearest: Vec<EntryPoint>,
}

#[derive(Serialize)]
pub struct EntryPoint {
    pub id: String,
    pub label: String,
    pub entry: Option<Entry>,
}

#[derive(Serialize)]
pub struct Step {
    pub id: String,
    pub label: String,
    pub class: String,
    pub edge: Option<EdgeKind>,
    pub line: u16,
    pub state: CoverageState,
}

/// A method on a path, with the edge by which the path goes on.
type Stage = (Node, Option<(EdgeKind, u16)>);

impl Gaps {
    pub fn none() -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            basis: Basis::Nothing,
            total: 0,
            gaps: Vec::new(),
        }
    }
}

impl Map {
    pub fn gaps(&self, query: &GapQuery) -> Result<Gaps> {
        let mut painter = Painter::new(self, &query.view)?;
        let ranking = self.ranking(&query.view, &mut painter)?;
        let typed = Typed::new(&query.text);
        let ranked = (1..).zip(&ranking.gaps).filter(|(_, node)| {
            let [class, method, _] = names::parts(&self.graph, **node);
            typed.means(class, method)
        });
        let ranked: Vec<_> = ranked.collect();
        let page = ranked.iter().skip(query.offset).take(query.limit);
        let gaps = page.map(|(rank, node)| self.gap(*rank, **node, &ranking, &mut painter));
        Ok(Gaps {
            schema_version: SCHEMA_VERSION,
            basis: ranking.basis,
            total: ranked.len(),
            gaps: gaps.collect::<Result<_>>()?,
        })
    }

    fn ranking(&self, view: &View, painter: &mut Painter) -> Result<Arc<Ranking>> {
        let mut known = self.rankings.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(view) {
            known.insert(view.clone(), Arc::new(Ranking::of(self, painter)?));
        }
        Ok(known[view].clone())
    }

    fn gap(
        &self,
        rank: usize,
        node: Node,
        ranking: &Ranking,
        painter: &mut Painter,
    ) -> Result<Gap> {
        let (graph, place) = (&self.graph, node as usize);
        let shown = painter.node(Item::Node(node))?;
        let file = self.file_of(graph.method(node).class).map(|it| it.name);
        let changes = || {
            self.changes
                .get_or_init(|| Changes::below(&self.program.root))
        };
        let stages = self.path_to(node, ranking);
        let mut path = Vec::new();
        for (method, onward) in &stages {
            path.push(Step {
                id: names::id(graph, *method),
                label: names::label(graph, *method),
                class: names::parts(graph, *method)[0].to_owned(),
                edge: onward.map(|it| it.0),
                line: onward.map_or(graph.method(*method).line, |it| it.1),
                state: painter.of_method(*method)?.state,
            });
        }
        let on_the_way = stages
            .iter()
            .filter_map(|(it, onward)| Some((*it, Some(onward.as_ref()?.1))));
        let blocked = self.blocked_on(on_the_way.chain([(node, None)]), painter)?;
        let blocker = self.blocker(node, &stages, ranking, painter)?;
        Ok(Gap {
            rank,
            crap: shown.coverage.counters.map(|it| {
                let missed =
                    f64::from(it.instruction.missed) / f64::from(it.instruction.total().max(1));
                crap(shown.complexity, missed)
            }),
            change: file.as_ref().and_then(|it| changes().of(it)),
            file,
            node: shown,
            unlocks: ranking.unlocks[place],
            missed_complexity: ranking.missed[place],
            methods_behind: ranking.behind[place],
            critical: self.critical[place],
            entry_points: self.entry_points_of(node),
            blocker: blocker.map(|it| it.or_blocked(blocked.as_ref())),
            blocked,
            path,
        })
    }

    /// Empty if no entry point leads there.
    fn path_to(&self, gap: Node, ranking: &Ranking) -> Vec<Stage> {
        let (mut path, mut node) = (vec![(gap, None)], gap);
        while let Some(edge) = ranking.way_back[node as usize] {
            node = edge.other;
            if self.graph.group(node).is_none() {
                path.push((node, Some((edge.kind(), edge.line))));
            }
        }
        path.reverse();
        path.retain(|_| self.graph.method(node).entry != 0);
        path
    }

    fn entry_points_of(&self, gap: Node) -> EntryPoints {
        let graph = &self.graph;
        let mut seen = FixedBitSet::with_capacity(graph.node_count());
        seen.insert(gap as usize);
        let (mut pending, mut found) = (VecDeque::from([gap]), EntryPoints::default());
        while let Some(node) = pending.pop_front() {
            if graph
                .methods()
                .get(node as usize)
                .is_some_and(|it| it.entry != 0)
            {
                found.count += 1;
                found
                    .nearest
                    .extend((found.count <= NEAREST_ENTRY_POINTS).then(|| EntryPoint {
                        id: names::id(graph, node),
                        label: names::label(graph, node),
                        entry: entry_of(graph, node),
                    }));
            }
            let callers = graph.callers(node).iter().filter(|it| it.is_call());
            pending.extend(
                callers
                    .map(|it| it.other)
                    .filter(|it| !seen.put(*it as usize)),
            );
        }
        found
    }

    /// It lies in the last method of the path that has run.
    fn blocker(
        &self,
        gap: Node,
        path: &[Stage],
        ranking: &Ranking,
        painter: &mut Painter,
    ) -> Result<Option<Blocker>> {
        let graph = &self.graph;
        let alone = [(gap, None)];
        let stages = if path.is_empty() { &alone } else { path };
        let last_run = stages.iter().rfind(|(it, _)| ranking.has_run[*it as usize]);
        let (method, found) = match (last_run, path.first()) {
            _ if ranking.basis == Basis::Nothing => return Ok(None),
            (None, None) => return Ok(None),
            (None, Some((entry, _))) if ranking.is_unrun[*entry as usize] => (
                *entry,
                Some((BlockerKind::Entry, graph.method(*entry).line.into())),
            ),
            (None, Some(_)) => return Ok(None),
            (Some((method, onward)), _) => {
                let Ok(figures) = painter.method(*method)? else {
                    return Ok(None);
                };
                let ways = Ways::new(figures, graph.outcomes(*method));
                let found = match onward {
                    Some((EdgeKind::Binding, _)) => None,
                    Some((kind, line)) => Some(ways.blocker_of((*line).into())).filter(|it| {
                        it.0 != BlockerKind::Dispatch
                            || matches!(kind, EdgeKind::Dispatch | EdgeKind::Fallback)
                    }),
                    None => ways.worst_blocker(ranking.unlocked_by_calls(graph, gap)),
                };
                (*method, found)
            }
        };
        let class = graph.method(method).class;
        Ok(found.map(|(kind, line)| Blocker {
            kind,
            id: names::id(graph, method),
            class: graph.class_name(class).to_owned(),
            line,
            code: self
                .file_of(class)
                .and_then(|file| file.line(line).map(String::from)),
        }))
    }
}

/// Change Risk Anti-Patterns, to one decimal. `missed` is a share.
fn crap(complexity: u32, missed: f64) -> f64 {
    let complexity = f64::from(complexity);
    ((complexity.powi(2) * missed.powi(3) + complexity) * 10.0).round() / 10.0
}
