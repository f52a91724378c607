import type { Backend } from "../api/backend";
import type { Graph, GraphEdge, GraphQuery } from "../api/types";
import { ends } from "../api/walk";

const keyOf = (edge: GraphEdge) => JSON.stringify([edge.from, edge.to, edge.kind]);

/**
 * The answer to a query, with the neighbours of each opened node. Those are asked for apart, so
 * that the node keeps its depth and they do not count against the query's limit.
 */
export async function expanded(
  backend: Backend,
  query: GraphQuery,
  open: string[],
): Promise<Graph> {
  const [base, ...parts] = await Promise.all([
    backend.graph(query),
    // An address may name a node that the map no longer has.
    ...open.map((id) => backend.graph({ ...query, root: [id], depth: 1 }).catch(() => null)),
  ]);
  const nodes = new Map(base.nodes.map((it) => [it.id, it]));
  const edges = new Map(base.edges.map((it) => [keyOf(it), it]));
  open.forEach((id, at) => {
    const [opened, part] = [nodes.get(id), parts[at]];
    if (!opened || !part) return;
    const steps = part.edges.map((edge) => ends(edge, part));
    const next = new Set(steps.filter(([near]) => near === id).map(([, far]) => far));
    for (const node of part.nodes) {
      if (node.id === id) nodes.set(id, { ...opened, more: node.more });
      else if (next.has(node.id) && !nodes.has(node.id)) {
        nodes.set(node.id, { ...node, depth: opened.depth + 1 });
      }
    }
    for (const edge of part.edges) {
      if (nodes.has(edge.from) && nodes.has(edge.to)) edges.set(keyOf(edge), edge);
    }
  });
  return { ...base, nodes: [...nodes.values()], edges: [...edges.values()] };
}
