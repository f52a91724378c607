import type { GraphEdge, GraphNode } from "../api/types";
import { Mark } from "../parts/Mark";
import { Meter } from "../parts/Meter";
import { Name } from "../parts/Name";
import { EDGES, STATES, count, entryName, fraction, percent, total } from "../parts/words";

const COUNTERS = [
  ["instruction", "Instructions"],
  ["branch", "Branches"],
  ["line", "Lines"],
] as const;

export function Traits({ node }: { node: GraphNode }) {
  return (
    <>
      {node.entry && <span className="tag accent">▸ {entryName(node.entry)}</span>}
      {node.survivors > 0 && (
        <span className="tag stale">◆ {count(node.survivors, "surviving mutant")}</span>
      )}
      {node.generated && <span className="tag">generated</span>}
      {node.supplied && <span className="tag">supplied by a framework</span>}
      {!node.reachable && <span className="tag">no entry point reaches it</span>}
    </>
  );
}

export function NodeFacts({ node }: { node: GraphNode }) {
  const { state, counters } = node.coverage;
  return (
    <>
      <Name label={node.label} />
      <small>{node.class}</small>
      {node.kind === "bundle" ? (
        <p>One call with {count(node.targets ?? 0, "possible target")}.</p>
      ) : (
        <p className="named">
          <Mark state={state} kind={node.kind} silent /> {STATES[state].name} · complexity{" "}
          {node.complexity}
        </p>
      )}
      {counters ? (
        <div className="shares">
          {COUNTERS.filter(([key]) => total(counters[key]) > 0).map(([key, name]) => (
            <div key={key}>
              <span className="muted">{name}</span>
              <Meter counter={counters[key]} />
              <b className="figure">{percent(counters[key])}</b>
              <small className="figure">{fraction(counters[key])}</small>
            </div>
          ))}
        </div>
      ) : (
        node.kind !== "bundle" && <small>{STATES[state].meaning}.</small>
      )}
      <p className="tags">
        <Traits node={node} />
      </p>
    </>
  );
}

const MOST_LINES = 6;

export function EdgeFacts({ edge, from, to }: { edge: GraphEdge; from: GraphNode; to: GraphNode }) {
  const { lines, calls, kind } = edge;
  return (
    <>
      <Name label={from.label} />
      <p>
        <span className="tag accent">{EDGES[kind].name}</span> <Name label={to.label} />
      </p>
      <p>{EDGES[kind].why}</p>
      <small>
        {calls > 1 && `${count(calls, "call")}. `}
        {lines.length > 0 &&
          `Click to open line ${lines.slice(0, MOST_LINES).join(", ")}${lines.length > MOST_LINES ? "…" : "."}`}
      </small>
    </>
  );
}
