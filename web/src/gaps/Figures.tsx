import type { ReactNode } from "react";
import { Meter } from "../parts/Meter";
import { count, figure, fraction, percent, viewName } from "../parts/words";
import { link, usePlace } from "../state/place";
import { useOverview } from "../state/project";
import { useLoad } from "../state/requests";

const COUNTERS = [
  ["line", "Lines"],
  ["branch", "Branches"],
  ["method", "Methods"],
] as const;

/** The project at a glance, in the chosen view. */
export function Figures() {
  const overview = useOverview();
  const { view } = usePlace();
  const isCombined = view === "combined";
  const tables = useLoad(isCombined, async (it) =>
    isCombined ? [] : (await it.coverage()).tables,
  );
  const row = isCombined ? overview.coverage : tables.data?.find((it) => it.view === view)?.total;
  const { survivors, open_proposals } = overview;
  return (
    <dl className="figures card" aria-label="Overview">
      {COUNTERS.map(([key, name]) => (
        <Figure
          key={key}
          name={isCombined ? `${name} covered` : `${name} · ${viewName(view)}`}
          value={row ? percent(row.counters[key]) : "–"}
          note={row ? fraction(row.counters[key]) : "not measured"}
        >
          {row && <Meter counter={row.counters[key]} />}
        </Figure>
      ))}
      <Figure
        name="Classes"
        value={figure(overview.classes)}
        note={count(overview.methods, "method")}
      >
        <small>
          {row?.stale ? (
            <a href={link({ page: "coverage" })}>{figure(row.stale)} with stale coverage</a>
          ) : (
            count(overview.entry_points, "entry point")
          )}
        </small>
      </Figure>
      {overview.is_project && (
        <Figure
          name="Surviving mutants"
          value={survivors === null ? "–" : figure(survivors)}
          note={survivors === null ? "not judged" : ""}
        >
          <small>
            {open_proposals > 0 ? (
              <a href={link({ page: "review" })}>{count(open_proposals, "proposal")} to review</a>
            ) : (
              "No proposals to review"
            )}
          </small>
        </Figure>
      )}
    </dl>
  );
}

function Figure(props: { name: string; value: string; note: string; children: ReactNode }) {
  return (
    <div>
      <dt>{props.name}</dt>
      <dd>
        <p>
          <b>{props.value}</b> <small>{props.note}</small>
        </p>
        {props.children}
      </dd>
    </div>
  );
}
