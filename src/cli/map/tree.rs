//! A query's answer as an indented tree.

use std::collections::{BTreeMap, HashMap, HashSet};

use anstyle::Style;

use crate::cli::screen::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Screen};
use crate::cli::views::count;
use crate::map::{CoverageState, Direction, EdgeKind, Graph, GraphEdge, GraphNode, NodeCoverage};

/// Deeper nodes are set in no further.
const MAX_INDENT: usize = 40;

/// Each node is opened once, at its least depth.
pub fn of(graph: &Graph) -> Screen {
    let nodes: HashMap<&str, &GraphNode> = graph.nodes.iter().map(|it| (&*it.id, it)).collect();
    let mut children = BTreeMap::<&str, Vec<(&GraphNode, &GraphEdge)>>::new();
    for edge in &graph.edges {
        let (from, to) = (nodes[&*edge.from], nodes[&*edge.to]);
        let is_forwards = match edge.kind.is_inheritance() {
            true => from.depth <= to.depth,
            false => graph.direction == Direction::Callees,
        };
        let (parent, child) = if is_forwards { (from, to) } else { (to, from) };
        children.entry(&parent.id).or_default().push((child, edge));
    }

    for below in children.values_mut() {
        below.sort_by_key(|(_, edge)| edge.kind == EdgeKind::Binding);
    }

    let (mut screen, mut opened) = (Screen::default(), HashSet::new());
    let mut pending: Vec<_> = graph
        .roots
        .iter()
        .rev()
        .map(|it| (nodes[&**it], None, 0))
        .collect();
    while let Some((node, edge, depth)) = pending.pop() {
        let below = children.get(&*node.id).map_or(&[][..], Vec::as_slice);
        let is_opened_here = depth == node.depth && opened.insert(&node.id);
        screen.text("  ".repeat(MAX_INDENT.min(depth as usize)));
        row(&mut screen, node, edge);
        match (is_opened_here, below.is_empty(), node.more) {
            (false, false, _) => screen.line(DIM, "  (opened elsewhere)"),
            (_, _, 0) => screen.end(),
            (_, _, more) => screen.line(DIM, format!("  +{more} more")),
        };
        if is_opened_here {
            pending.extend(
                below
                    .iter()
                    .rev()
                    .map(|(child, edge)| (*child, Some(*edge), depth + 1)),
            );
        }
    }
    screen
}

fn row(screen: &mut Screen, node: &GraphNode, edge: Option<&GraphEdge>) {
    screen.put(if edge.is_none() { BOLD } else { PLAIN }, &node.label);
    let mut notes = Vec::new();
    if let Some(edge) = edge {
        let lines = Vec::from_iter(edge.lines.iter().map(u16::to_string));
        match edge.kind {
            EdgeKind::Extends | EdgeKind::Implements if edge.from == node.id => {
                notes.push("subtype".to_owned())
            }
            EdgeKind::Direct => {}
            kind => notes.push(kind.name()),
        }
        match (&node.method, lines.as_slice()) {
            (_, []) => {}
            (None, _) => notes.push(count(edge.calls, "call")),
            (_, [line]) => notes.push(format!("line {line}")),
            (_, lines) => notes.push(format!("lines {}", lines.join(" "))),
        }
    }
    notes.extend(node.entry.as_ref().and_then(|it| it.detail.clone()));
    match (node.supplied, node.complexity) {
        (true, _) => notes.push("supplied by framework".to_owned()),
        (_, 0) => {}
        (_, complexity) => notes.push(format!("complexity {complexity}")),
    }
    if !notes.is_empty() {
        screen.put(DIM, format!("  {}", notes.join(", ")));
    }
    if let Some((style, words)) = coverage(node.coverage) {
        screen.put(style, format!("  {words}"));
    }
    if node.survivors > 0 {
        screen.put(
            CAUTION,
            format!("  {}", count(node.survivors, "surviving mutant")),
        );
    }
}

pub fn coverage(coverage: NodeCoverage) -> Option<(Style, String)> {
    let instructions = coverage.counters.unwrap_or_default().instruction;
    let share = u64::from(instructions.covered) * 100 / u64::from(instructions.total().max(1));
    Some(match coverage.state {
        CoverageState::Covered => (GOOD, "covered".to_owned()),
        CoverageState::Partial if share == 100 => (CAUTION, "a branch missed".to_owned()),
        CoverageState::Partial => (CAUTION, format!("{share}% covered")),
        CoverageState::Uncovered => (BAD, "uncovered".to_owned()),
        CoverageState::Stale => (CAUTION, "stale".to_owned()),
        CoverageState::Filtered | CoverageState::NoCode | CoverageState::NoData => return None,
    })
}
