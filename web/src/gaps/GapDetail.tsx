import { useState } from "react";
import type { Blocker, Gap } from "../api/types";
import { Icon } from "../parts/Icon";
import { Mark } from "../parts/Mark";
import { Name } from "../parts/Name";
import { EDGES, blockedBy, count, entryName, figure } from "../parts/words";
import { FindTests } from "../run/FindTests";
import { Code } from "../source/Code";
import { SourcePanel } from "../source/SourcePanel";
import { inGraph, link } from "../state/place";

const BLOCKERS: Record<Exclude<Blocker["kind"], "blocked">, string> = {
  condition: "The tests do not take every branch of this condition",
  dispatch: "This call runs, but never with this target",
  exception: "No test gets to this line, and no condition explains it",
  entry: "No test runs this entry point",
};

const NAMED_ENTRIES = 2;

interface Spot {
  id: string;
  class: string;
  line: number;
}

/** How to get to a gap, what stops the tests on the way, and the source of either. */
export function GapDetail({ gap }: { gap: Gap }) {
  const { node, blocker, blocked, path, entry_points } = gap;
  const line = [blocked, blocker].find((it) => it?.id === node.id)?.line ?? 0;
  const own = { id: node.id, class: node.class, line };
  const [spot, show] = useState<Spot>(own);
  const entry = entry_points.nearest.find((it) => it.id === path[0]?.id)?.entry;
  const others = entry_points.nearest.filter((it) => it.id !== path[0]?.id).slice(0, NAMED_ENTRIES);
  const unnamed = entry_points.count - others.length - (entry ? 1 : 0);
  const stop = blocker && blocker.kind !== "blocked" && (
    <div className="blocker">
      <button className="plain" onClick={() => show(blocker)}>
        <Icon name="warning" />
        {BLOCKERS[blocker.kind]}
        {blocker.line > 0 && <span className="muted">line {blocker.line}</span>}
      </button>
      {blocker.code && blocker.kind !== "entry" && <Code text={blocker.code.trim()} />}
    </div>
  );
  const barrier = blocked && (
    <div className="blocker">
      <button className="plain" onClick={() => show(blocked)}>
        <Icon name="lock" />
        {blockedBy(blocked)}
        <span className="muted">line {blocked.line}</span>
      </button>
      {blocked.code && <Code text={blocked.code} />}
    </div>
  );
  return (
    <section className="card gap-detail" aria-label="Selected gap">
      <header>
        <h2>
          <Name label={node.label} />
        </h2>
        <a
          className="button"
          href={link({ ...inGraph(node.id, node.class), direction: "callees" })}
        >
          <Icon name="graph" /> Show in graph
        </a>
        <FindTests className={node.class} />
      </header>
      <div className="way">
        <p className="muted">
          Complexity {figure(node.complexity)}, of which the tests miss{" "}
          {figure(gap.missed_complexity)}
          {gap.methods_behind > 0 &&
            `. It is the only way to ${count(gap.methods_behind, "unrun method")}`}
          . {path.length === 0 && "No entry point reaches it, so it may be dead code."}
        </p>
        <ol aria-label="Path from an entry point">
          {path.map((step, at) => (
            <li key={step.id}>
              <button
                className="plain step"
                aria-current={step.id === spot.id}
                onClick={() => show(step.id === node.id ? own : step)}
              >
                <Mark state={step.state} />
                <Name label={step.label} />
                {at === 0 && (
                  <span className="tag">{entry ? entryName(entry) : "entry point"}</span>
                )}
                {step.edge && (
                  <small>
                    {step.line > 0 && `line ${step.line} `}
                    {EDGES[step.edge].name}
                  </small>
                )}
              </button>
              {blocker?.id === step.id && stop}
              {blocked?.id === step.id && barrier}
            </li>
          ))}
        </ol>
        {!path.some((it) => it.id === blocker?.id) && stop}
        {!path.some((it) => it.id === blocked?.id) && barrier}
        {others.length > 0 && (
          <p className="others muted">
            Also reached from
            {others.map((it) => (
              <a
                key={it.id}
                className="tag"
                title={it.label}
                href={link(inGraph(it.id, it.id.split("#")[0] ?? ""))}
              >
                {it.entry?.detail ?? it.label}
              </a>
            ))}
            {unnamed > 0 && (
              <a href={link({ ...inGraph(node.id, node.class), direction: "callers" })}>
                and {figure(unnamed)} more
              </a>
            )}
          </p>
        )}
      </div>
      <SourcePanel className={spot.class} method={spot.id} line={spot.line} />
    </section>
  );
}
