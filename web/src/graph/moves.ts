// What the user can do with a node or an edge, from the canvas and from the table alike.

import type { GraphEdge, GraphNode } from "../api/types";
import { go, here } from "../state/place";

/** A bundle has no source, and opens into its targets or closes again. */
export function openNode(node: GraphNode) {
  if (node.kind !== "bundle") go({ node: node.id, source: node.class, line: 0 });
  else if (node.more > 0) expand(node);
  else collapse(node);
}

export const openCallSite = (edge: GraphEdge, from: GraphNode) =>
  go({ node: from.id, source: from.class, line: edge.lines[0] ?? 0 });

export const closeSource = () => go({ node: "", source: "", line: 0 });

export const startFrom = (id: string) => go({ root: [id], open: [] });

/** A node with more neighbours than fit, even when expanded, gets the graph to itself. */
export function expand({ id }: GraphNode) {
  const { open, limit } = here();
  if (open.includes(id)) go({ root: [id], open: [], depth: 1, limit: Math.min(5000, limit * 5) });
  else go({ open: [...open, id] });
}

export const collapse = ({ id }: GraphNode) => go({ open: here().open.filter((it) => it !== id) });
