import type { Graph, GraphEdge } from "../api/types";
import { ends } from "../api/walk";
import { Mark } from "../parts/Mark";
import { Meter } from "../parts/Meter";
import { Name } from "../parts/Name";
import { EDGES, STATES, entryName, percent } from "../parts/words";

import { expand, openCallSite, openNode } from "./moves";

const NAMED_EDGES = 3;

/** The graph's twin, for the keyboard and for screen readers. */
export function NodeTable({ graph, selected }: { graph: Graph; selected: string }) {
  const nodes = new Map(graph.nodes.map((it) => [it.id, it]));
  const arrivals = new Map(graph.nodes.map((it) => [it.id, [] as GraphEdge[]]));
  for (const edge of graph.edges) arrivals.get(ends(edge, graph)[1])?.push(edge);

  const arrival = (edge: GraphEdge) => {
    const [near, from] = [nodes.get(ends(edge, graph)[0]), nodes.get(edge.from)];
    if (!near || !from) return null;
    const { name, why } = EDGES[edge.kind];
    return (
      <button
        key={near.id + edge.kind}
        className="plain link"
        title={why}
        onClick={() => openCallSite(edge, from)}
      >
        {graph.direction === "callees" ? `${near.label} ${name} it` : `it ${name} ${near.label}`}
      </button>
    );
  };
  return (
    <div className="scrolls">
      <table className="rows node-table" aria-label="Nodes">
        <thead>
          <tr>
            <th className="figure">Depth</th>
            <th>{graph.level === "method" ? "Method" : "Class"}</th>
            <th>Coverage</th>
            <th className="figure">Complexity</th>
            <th className="figure">Mutants</th>
            <th>Here because</th>
            <th className="figure">More</th>
          </tr>
        </thead>
        <tbody>
          {graph.nodes
            .toSorted((a, b) => a.depth - b.depth)
            .map((node) => {
              const { state, counters } = node.coverage;
              const edges = arrivals.get(node.id) ?? [];
              return (
                <tr key={node.id} aria-current={node.id === selected}>
                  <td className="figure muted">{node.depth}</td>
                  <td className="wide">
                    <button className="plain named" onClick={() => openNode(node)}>
                      <Mark state={state} kind={node.kind} silent />
                      <Name label={node.label} />
                    </button>
                  </td>
                  <td>
                    {counters ? (
                      <span className="metered" title={STATES[state].name}>
                        {percent(counters.instruction)}
                        <Meter counter={counters.instruction} />
                      </span>
                    ) : (
                      <span className="muted">{STATES[state].name}</span>
                    )}
                  </td>
                  <td className="figure">{node.complexity}</td>
                  <td className="figure">{node.survivors || ""}</td>
                  <td className="wide">
                    <span className="stacked">
                      {node.entry && node.depth === 0 && <small>▸ {entryName(node.entry)}</small>}
                      {edges.slice(0, NAMED_EDGES).map(arrival)}
                      {edges.length > NAMED_EDGES && (
                        <details>
                          <summary>{edges.length - NAMED_EDGES} more</summary>
                          <span className="stacked">{edges.slice(NAMED_EDGES).map(arrival)}</span>
                        </details>
                      )}
                    </span>
                  </td>
                  <td className="figure">
                    {node.more > 0 && (
                      <button
                        className="plain tag accent"
                        aria-label={`Expand ${node.label}`}
                        onClick={() => expand(node)}
                      >
                        +{node.more}
                      </button>
                    )}
                  </td>
                </tr>
              );
            })}
        </tbody>
      </table>
    </div>
  );
}
