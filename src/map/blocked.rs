//! Blocked code as it is shown: each barrier with its names, and whether the tests get past it.

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;

use super::gaps::GapQuery;
use super::graph::{Barrier, BarrierKind, CallGraph, Node};
use super::names::{self, Typed};
use super::nodes::Painter;
use super::{Map, SCHEMA_VERSION};

#[derive(Serialize)]
pub struct BlockedList {
    pub schema_version: u32,
    pub total: usize,
    pub blocked: Vec<Blocked>,
}

#[derive(Serialize)]
pub struct Blocked {
    /// Of the method.
    pub id: String,
    pub label: String,
    pub class: String,
    pub line: u16,
    pub code: Option<String>,
    pub kind: BarrierKind,
    /// Whether the line has a call that must succeed, and not a condition.
    pub is_call: bool,
    pub call: String,
    pub through: Option<String>,
    pub collaborator: Option<String>,
    pub lines: Vec<u16>,
    pub complexity: u32,
    /// Whether any of `lines` has run. None where there is no coverage.
    pub passed: Option<bool>,
}

impl CallGraph {
    /// Each with the class, the name and the descriptor of its method.
    pub fn named_barriers(&self) -> impl Iterator<Item = ([&str; 3], &Barrier)> {
        (self.barriers().iter()).map(|it| (names::parts(self, it.node), it))
    }
}

impl Map {
    /// What no test gets past comes first, and then what has most behind it.
    pub fn blocked(&self, query: &GapQuery) -> Result<BlockedList> {
        let mut painter = Painter::new(self, &query.view)?;
        let (typed, mut found) = (Typed::new(&query.text), Vec::new());
        for ([class, method, _], barrier) in self.graph.named_barriers() {
            if typed.means(class, method) {
                found.push((is_passed(barrier, &mut painter)?, barrier));
            }
        }
        found.sort_by_key(|(passed, it)| (*passed == Some(true), Reverse(weight(it))));
        let page = found.iter().skip(query.offset).take(query.limit);
        Ok(BlockedList {
            schema_version: SCHEMA_VERSION,
            total: found.len(),
            blocked: page.map(|(passed, it)| self.show(it, *passed)).collect(),
        })
    }

    pub(super) fn blocked_in(&self, node: Node, painter: &mut Painter) -> Result<Vec<Blocked>> {
        let barriers = self.graph.barriers_in(node).iter();
        barriers
            .map(|it| Ok(self.show(it, is_passed(it, painter)?)))
            .collect()
    }

    /// The first that the tests do not get past on a path. Each method comes with the line on which
    /// the path goes on, but for the last, where any will do.
    pub(super) fn blocked_on(
        &self,
        path: impl Iterator<Item = (Node, Option<u16>)>,
        painter: &mut Painter,
    ) -> Result<Option<Blocked>> {
        for (node, onward) in path {
            let mut barriers = Vec::from_iter(self.graph.barriers_in(node));
            barriers.retain(|it| onward.is_none_or(|line| it.lines.contains(&line)));
            barriers.sort_by_key(|it| Reverse(weight(it)));
            for barrier in barriers {
                if let passed @ (None | Some(false)) = is_passed(barrier, painter)? {
                    return Ok(Some(self.show(barrier, passed)));
                }
            }
        }
        Ok(None)
    }

    fn show(&self, barrier: &Barrier, passed: Option<bool>) -> Blocked {
        let (graph, class) = (&self.graph, self.graph.method(barrier.node).class);
        let file = self.file_of(class);
        Blocked {
            id: names::id(graph, barrier.node),
            label: names::label(graph, barrier.node),
            class: graph.class_name(class).to_owned(),
            line: barrier.line,
            code: file.and_then(|it| it.line(barrier.line.into()).map(String::from)),
            kind: barrier.kind,
            is_call: barrier.is_call,
            call: barrier.call.clone(),
            through: barrier.through.clone(),
            collaborator: barrier.collaborator.clone(),
            lines: barrier.lines.clone(),
            complexity: barrier.complexity,
            passed,
        }
    }
}

fn weight(barrier: &Barrier) -> (u32, usize) {
    (barrier.complexity, barrier.lines.len())
}

fn is_passed(barrier: &Barrier, painter: &mut Painter) -> Result<Option<bool>> {
    Ok(painter.method(barrier.node)?.ok().map(|figures| {
        let mut run = figures.lines.iter().filter(|it| it.instruction.covered > 0);
        run.any(|it| {
            barrier
                .lines
                .iter()
                .any(|line| u32::from(*line) == it.number)
        })
    }))
}
