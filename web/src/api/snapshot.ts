import { type Backend, Failure } from "./backend";
import { distanceFrom, search } from "./names";
import { walker } from "./walk";
import type { Level, NodeCoverage, Snapshot, View } from "./types";

/** Names come from the user's classes, and one may be `constructor`. */
function own<T>(record: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Answers from a saved report as the server would. */
export function savedReport(snapshot: Snapshot): Backend {
  const walkers: Partial<Record<Level, ReturnType<typeof walker>>> = {};
  const viewOf = (view: View) => {
    const found = own(snapshot.views, view);
    if (found) return found;
    throw new Failure(`This report has no view ${view}`, "Choose the combined coverage.");
  };
  const seenIn =
    (view: View) =>
    <T extends { id: string; coverage: NodeCoverage }>(node: T): T => ({
      ...node,
      coverage: own(viewOf(view).nodes, node.id) ?? node.coverage,
    });

  return {
    savedAt: snapshot.made_at,
    actions: null,
    overview: async () => snapshot.overview,
    coverage: async () => snapshot.coverage,
    proposals: async () => snapshot.proposals,

    async search(q, level) {
      const methods = level === "method" ? snapshot.graphs.method.nodes : [];
      return { matches: search([...snapshot.graphs.class.nodes, ...methods], q) };
    },

    async gaps({ view, q, offset, limit }) {
      const all = viewOf(view).gaps;
      const distance = distanceFrom(q);
      const kept = all.gaps.filter(({ node }) =>
        [null, node.method].some((it) => distance(node.class, it) < Infinity),
      );
      return { ...all, total: kept.length, gaps: kept.slice(offset, offset + limit) };
    },

    async graph(query) {
      const walk = (walkers[query.level] ??= walker(snapshot.graphs, query.level));
      const graph = walk(query);
      return { ...graph, nodes: graph.nodes.map(seenIn(query.view)) };
    },

    async source(className, view) {
      const key = own(snapshot.files, className) ?? "";
      const source = own(snapshot.sources, key);
      if (!source) {
        throw new Failure(
          `This report has no source for ${className}`,
          "Run `caseharden serve` in the project to see it.",
        );
      }
      const methods = source.methods.map(seenIn(view));
      return { ...source, ...own(viewOf(view).sources, key), methods };
    },
  };
}
