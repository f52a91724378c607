import { useState } from "react";
import type { Coverage, View } from "../api/types";
import { Choice } from "../parts/Choice";
import { figure, percent, total } from "../parts/words";

const UNITS = [
  ["line", "Lines"],
  ["branch", "Branches"],
  ["instruction", "Instructions"],
  ["method", "Methods"],
] as const;

/** For each origin, what it covers and how much of that no other does. */
export function Contributions({ coverage }: { coverage: Coverage }) {
  const [unit, setUnit] = useState<(typeof UNITS)[number][0]>("instruction");
  const counterIn = (view: View) =>
    coverage.tables.find((it) => it.view === view)?.total.counters[unit] ?? {
      covered: 0,
      missed: 0,
    };
  const combined = counterIn("combined");
  const width = (part: number) => ({ width: `${(100 * part) / (total(combined) || 1)}%` });
  return (
    <section className="card" aria-label="Contributions">
      <header>
        <h2>What each kind of testing contributes</h2>
        <Choice label="Counter" value={unit} options={[...UNITS]} onChange={setUnit} />
      </header>
      <div className="contributions">
        {coverage.origins.map(({ name }) => {
          const [all, only] = [counterIn(`origin:${name}`), counterIn(`only:${name}`)];
          return (
            <div key={name}>
              <b>{name}</b>
              <span className="bar" aria-hidden>
                <span className="shared" style={width(all.covered - only.covered)} />
                <span className="alone" style={width(only.covered)} />
              </span>
              <b className="figure">{percent(all)}</b>
              <span className="muted">{figure(only.covered)} by no other</span>
            </div>
          );
        })}
        <div>
          <b>Combined</b>
          <span className="bar" aria-hidden>
            <span className="together" style={width(combined.covered)} />
          </span>
          <b className="figure">{percent(combined)}</b>
          <span className="muted">{figure(combined.missed)} missed by all</span>
        </div>
        <p className="key muted" aria-hidden>
          <i className="shared" /> Another origin covers it too
          <i className="alone" /> Only this origin covers it
        </p>
      </div>
    </section>
  );
}
