import type { CoverageState, Graph } from "../api/types";
import { Mark } from "../parts/Mark";
import { STATES, count } from "../parts/words";
import { isMarkedEntry } from "./scene";

const ALWAYS: CoverageState[] = ["covered", "partial", "uncovered"];

function Line({ dashed, hollow }: { dashed?: boolean; hollow?: boolean }) {
  return (
    <svg className={`line-sample ${hollow ? "hollow" : ""}`} viewBox="0 0 26 10" aria-hidden>
      <path d="M0 5H18" strokeDasharray={dashed ? "4 3" : undefined} />
      <path d="M25 5L18 1.5V8.5Z" />
    </svg>
  );
}

/** Explains the looks that are in the graph. */
export function Legend({ graph }: { graph: Graph }) {
  const { nodes, edges, level } = graph;
  const states = (Object.keys(STATES) as CoverageState[]).filter(
    (state) =>
      ALWAYS.includes(state) ||
      nodes.some((it) => it.kind !== "bundle" && it.coverage.state === state),
  );
  const kinds = new Set<string>([...nodes, ...edges].map((it) => it.kind));
  const indirect = [
    "fallback",
    "lambda",
    "initialiser",
    "callback",
    "reflection",
    "bean",
    "binding",
    "event",
  ];
  return (
    <footer className="legend">
      <ul aria-label="Legend">
        {states.map((state) => (
          <li key={state} title={STATES[state].meaning}>
            <Mark state={state} kind={level} silent /> {STATES[state].name}
          </li>
        ))}
        {kinds.has("interface") && (
          <li>
            <Mark state="no_data" kind="interface" silent /> Interface
          </li>
        )}
        {kinds.has("bundle") && (
          <li>
            <Mark state="no_code" kind="bundle" silent /> Bundle
          </li>
        )}
        {nodes.some(isMarkedEntry) && (
          <li>
            <span className="entry-sample">▶</span> Entry point
          </li>
        )}
        {nodes.some((it) => it.survivors > 0) && (
          <li>
            <span className="survivor-sample">◆</span> Surviving mutants
          </li>
        )}
        {indirect.some((it) => kinds.has(it)) && (
          <li title="A lambda, an event, a callback or the like">
            <Line dashed /> Indirect
          </li>
        )}
        {(kinds.has("extends") || kinds.has("implements")) && (
          <li>
            <Line hollow /> Inherits
          </li>
        )}
        <li>Size is complexity</li>
        <li className="extent">
          {count(nodes.length, "node")}, {count(edges.length, "edge")}
        </li>
      </ul>
    </footer>
  );
}
