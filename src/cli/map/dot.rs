//! A query's answer in Graphviz's language.

use std::fmt::Write;

use super::tree;
use crate::map::{CoverageState, EdgeKind, Graph, NodeKind};

pub fn of(graph: &Graph) -> String {
    let mut dot = String::from(
        "digraph map {\n  rankdir=LR;\n  node [shape=box, style=filled, fillcolor=white];\n",
    );
    for node in &graph.nodes {
        let mut lines = vec![node.label.clone()];
        lines.extend((node.complexity > 0).then(|| format!("complexity {}", node.complexity)));
        lines.extend(tree::coverage(node.coverage).map(|(_, words)| words));
        let label = Vec::from_iter(lines.iter().map(|it| escaped(it))).join("\\n");
        let colour = match node.coverage.state {
            CoverageState::Covered => ", fillcolor=palegreen",
            CoverageState::Partial => ", fillcolor=khaki",
            CoverageState::Uncovered => ", fillcolor=lightpink",
            _ => "",
        };
        let shape = if node.kind == NodeKind::Interface {
            ", shape=ellipse"
        } else {
            ""
        };
        let _ = writeln!(
            dot,
            "  \"{}\" [label=\"{label}\"{colour}{shape}];",
            escaped(&node.id)
        );
    }
    for edge in &graph.edges {
        let look = match edge.kind {
            EdgeKind::Direct => String::new(),
            EdgeKind::Extends | EdgeKind::Implements => {
                format!(" [label={}, arrowhead=empty]", edge.kind.name())
            }
            kind => format!(" [label={}, style=dashed]", kind.name()),
        };
        let _ = writeln!(
            dot,
            "  \"{}\" -> \"{}\"{look};",
            escaped(&edge.from),
            escaped(&edge.to)
        );
    }
    dot + "}\n"
}

fn escaped(text: &str) -> String {
    let text = crate::cli::screen::disarm(text);
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
