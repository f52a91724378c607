// Answers a graph query from a saved report's whole graph, as the server's src/map/query.rs would.

import { Failure } from "./backend";
import { named } from "./names";
import type { EntryKind, Graph, GraphEdge, GraphNode, GraphQuery, Level } from "./types";

/** With no root given, the entry points may take this part of the nodes. */
const NODES_PER_DEFAULT_ROOT = 16;
/** The most telling first. */
const ENTRY_KINDS: EntryKind[] = [
  "main",
  "request",
  "exception_handler",
  "scheduled",
  "listener",
  "lifecycle",
  "aspect",
  "service",
  "public_api",
];

export const inherits = ({ kind }: GraphEdge) => kind === "extends" || kind === "implements";

/** An edge's ends in the order in which a query walks it. */
export const ends = (edge: GraphEdge, { direction }: Pick<Graph, "direction">) =>
  direction === "callees" ? ([edge.from, edge.to] as const) : ([edge.to, edge.from] as const);

function edgesBy(end: "from" | "to", edges: GraphEdge[]) {
  const lists = new Map<string, GraphEdge[]>();
  for (const edge of edges) {
    if (!lists.has(edge[end])) lists.set(edge[end], []);
    lists.get(edge[end])?.push(edge);
  }
  return (id: string) => lists.get(id) ?? [];
}

export function walker(graphs: Record<Level, Graph>, level: Level) {
  const whole = graphs[level];
  const methods = graphs.method.nodes;
  const nodes = new Map(whole.nodes.map((node) => [node.id, node]));
  const edgesOf = { callees: edgesBy("from", whole.edges), callers: edgesBy("to", whole.edges) };
  const inheritance = graphs.class.edges.filter(inherits);
  const subtypes = edgesBy("to", inheritance);
  const known = (ids: string[]) => [...new Set(ids)].flatMap((id) => nodes.get(id) ?? []);

  function resolve(root: string): GraphNode[] {
    if (nodes.has(root)) return known([root]);
    const exact = methods.filter((it) => it.id === root || (it.class === root && !it.targets));
    const found =
      exact.length > 0 ? exact : named(root.includes("#") ? methods : whole.nodes, root);
    if (found.length > 0) return level === "method" ? found : known(found.map((it) => it.class));
    throw new Failure(`Nothing in this report is called ${root}`, "Search for a part of its name.");
  }

  /** The entry points of the most telling kind that lead to the most. */
  function entryPoints(): GraphNode[] {
    const onward = (id: string) => 1 + Math.min(edgesOf.callees(id).length, NODES_PER_DEFAULT_ROOT);
    const entries = whole.nodes.flatMap((node) => {
      if (!node.entry) return [];
      const reach = edgesOf.callees(node.id).reduce((sum, it) => sum + onward(it.to), 0);
      return { node, kind: ENTRY_KINDS.indexOf(node.entry.kind), reach };
    });
    return entries.sort((a, b) => a.kind - b.kind || b.reach - a.reach).map((it) => it.node);
  }

  /** The methods that implement an abstract one. */
  function bodies(node: GraphNode): GraphNode[] {
    if (node.kind !== "method" || node.coverage.state !== "no_code") return [];
    const classes = new Set([node.class]);
    for (const name of classes) subtypes(name).forEach((it) => classes.add(it.from));
    const namesakes = known([...classes].map((it) => `${it}#${node.method}${node.descriptor}`));
    return namesakes.filter((it) => it.coverage.state !== "no_code");
  }

  return (query: GraphQuery): Graph => {
    const isShown = (node: GraphNode) => query.generated || !node.generated;
    const steps = (node: GraphNode) => edgesOf[query.direction](node.id);
    const neighbours = (node: GraphNode) =>
      known(steps(node).map((it) => ends(it, query)[1])).filter(isShown);
    const depths = new Map<GraphNode, number>();
    const edges: GraphEdge[] = [];
    let truncated: string | null = null;
    const place = (node: GraphNode, depth: number) => {
      if (depths.has(node)) return;
      if (depths.size < query.limit) depths.set(node, depth);
      else
        truncated = `The graph is cut off at the limit of ${query.limit} nodes. Choose a smaller depth or a narrower root.`;
    };

    let roots = query.root.flatMap(resolve);
    if (roots.length === 0) {
      const all = entryPoints().filter(isShown);
      roots = all.slice(0, Math.ceil(query.limit / NODES_PER_DEFAULT_ROOT));
      if (roots.length < all.length) {
        truncated = `This starts from ${roots.length} of ${all.length} entry points. Name a root to see another part.`;
      }
    }
    if (roots.some(isShown)) roots = roots.filter(isShown);
    roots.forEach((root) => place(root, 0));
    for (const root of [...depths.keys()]) {
      for (const body of bodies(root)) {
        place(body, 0);
        edges.push({ from: root.id, to: body.id, kind: "dispatch", lines: [], calls: 1 });
      }
    }
    const rootIds = new Set([...depths.keys()].map((it) => it.id));
    for (const { from, to } of query.depth > 0 ? inheritance : []) {
      if (rootIds.has(from) || rootIds.has(to)) known([from, to]).forEach((it) => place(it, 1));
    }

    // A map's iterator also visits what is added meanwhile, which makes it the queue.
    for (const [node, depth] of depths) {
      if (depth >= query.depth || (node.kind === "bundle" && depth > 0)) continue;
      neighbours(node).forEach((it) => place(it, depth + 1));
      edges.push(...steps(node).filter((it) => !inherits(it)));
    }
    const ids = new Set([...depths.keys()].map((it) => it.id));
    const more = (node: GraphNode) => neighbours(node).filter((it) => !ids.has(it.id)).length;
    return {
      schema_version: whole.schema_version,
      level,
      direction: query.direction,
      roots: [...rootIds],
      nodes: [...depths].map(([node, depth]) => ({ ...node, depth, more: more(node) })),
      edges: [...edges, ...inheritance].filter((it) => ids.has(it.from) && ids.has(it.to)),
      truncated,
    };
  };
}
