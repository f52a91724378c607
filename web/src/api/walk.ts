// Answers a graph query from the whole graph of a saved report.

import { Failure } from "./backend";
import { methodsNamed } from "./names";
import type { Graph, GraphNode, GraphQuery, Level } from "./types";

export function walker(graphs: Record<Level, Graph>, level: Level) {
  const whole = graphs[level];
  const nodes = new Map(whole.nodes.map((node) => [node.id, node]));
  const links = {
    callees: new Map<string, Set<string>>(),
    callers: new Map<string, Set<string>>(),
  };
  for (const { from, to } of whole.edges) {
    links.callees.set(from, (links.callees.get(from) ?? new Set<string>()).add(to));
    links.callers.set(to, (links.callers.get(to) ?? new Set<string>()).add(from));
  }
  const known = (ids: Iterable<string>) => [...ids].flatMap((id) => nodes.get(id) ?? []);

  function resolve(root: string): GraphNode[] {
    if (nodes.has(root)) return known([root]);
    const methods = graphs.method.nodes;
    const exact = methods.filter((it) => it.id === root || (it.class === root && !it.targets));
    const named = exact.length > 0 ? exact : methodsNamed(methods, root);
    const found = level === "method" ? named : known(named.map((it) => it.class));
    if (found.length > 0) return found;
    throw new Failure(`Nothing in the map is called ${root}`, "Search for a part of its name.");
  }

  return (query: GraphQuery): Graph => {
    const neighbours = (node: GraphNode) =>
      known(links[query.direction].get(node.id) ?? []).filter(
        (it) => query.generated || !it.generated,
      );
    const roots = new Set(
      query.root.length > 0 ? query.root.flatMap(resolve) : whole.nodes.filter((it) => it.entry),
    );
    const depths = new Map<GraphNode, number>();
    let isCut = false;
    const add = (node: GraphNode, depth: number) => {
      if (depths.has(node)) return;
      if (depths.size < query.limit) depths.set(node, depth);
      else isCut = true;
    };
    roots.forEach((root) => add(root, 0));
    // A map's iterator also visits what is added meanwhile, which makes it the queue.
    for (const [node, depth] of depths) {
      const isBundle = node.kind === "bundle";
      if (isBundle && roots.has(node)) neighbours(node).forEach((it) => add(it, depth));
      else if (!isBundle && depth < query.depth) {
        neighbours(node).forEach((it) => add(it, depth + 1));
      }
    }
    const ids = new Set([...depths.keys()].map((it) => it.id));
    return {
      schema_version: whole.schema_version,
      level,
      direction: query.direction,
      roots: [...roots].map((it) => it.id).filter((id) => ids.has(id)),
      nodes: [...depths].map(([node, depth]) => ({
        ...node,
        depth,
        more: neighbours(node).filter((it) => !ids.has(it.id)).length,
      })),
      edges: whole.edges.filter((it) => ids.has(it.from) && ids.has(it.to)),
      truncated: isCut ? `Only the nearest ${query.limit} nodes are shown.` : null,
    };
  };
}
