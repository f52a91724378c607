import { Fragment, type ReactNode, useState } from "react";
import type { Counters, Coverage, Row } from "../api/types";
import { Meter } from "../parts/Meter";
import { figure, fraction, isOnly, percent, total, viewName } from "../parts/words";
import { link, usePlace } from "../state/place";

const COUNTERS: [keyof Counters, string][] = [
  ["instruction", "Instructions"],
  ["branch", "Branches"],
  ["line", "Lines"],
  ["complexity", "Complexity"],
  ["method", "Methods"],
  ["class", "Classes"],
];

const AT_FIRST = 100;

/** JaCoCo's six counters for each origin, and by package for the chosen view. */
export function CounterTables({ tables }: { tables: Coverage["tables"] }) {
  const { view } = usePlace();
  const [showsAll, setShowsAll] = useState(false);
  const packages = tables.find((it) => it.view === view)?.packages ?? [];
  const totals = tables.filter((it) => !isOnly(it.view) || it.view === view);
  return (
    <>
      <Table title="By origin" first="Origin">
        {totals.map((it) => (
          <Cells key={it.view} row={it.total} isCurrent={it.view === view}>
            <a href={link({ view: it.view })}>{viewName(it.view)}</a>
          </Cells>
        ))}
      </Table>
      <Table title={`By package · ${viewName(view)}`} first="Package">
        {packages.slice(0, showsAll ? undefined : AT_FIRST).map((row) => (
          <Cells key={row.name} row={row}>
            {/^[^\s(]+$/.test(row.name) ? (
              <a
                title={`Show the classes of ${row.name} in the graph`}
                href={link({
                  page: "graph",
                  level: "class",
                  root: [`${row.name}.*`],
                  open: [],
                  depth: 1,
                  source: "",
                })}
              >
                {row.name.split(/(?<=\.)/).map((part, at) => (
                  <Fragment key={at}>
                    {part}
                    <wbr />
                  </Fragment>
                ))}
              </a>
            ) : (
              row.name || "(default package)"
            )}
          </Cells>
        ))}
        {!showsAll && packages.length > AT_FIRST && (
          <tr>
            <td colSpan={COUNTERS.length + 1}>
              <button className="plain link" onClick={() => setShowsAll(true)}>
                Show all {figure(packages.length)} packages
              </button>
            </td>
          </tr>
        )}
      </Table>
    </>
  );
}

function Table({ title, first, children }: { title: string; first: string; children: ReactNode }) {
  return (
    <section className="card">
      <header>
        <h2>{title}</h2>
      </header>
      <table className="rows counters" aria-label={title}>
        <thead>
          <tr>
            <th>{first}</th>
            {COUNTERS.map(([key, name]) => (
              <th key={key}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

function Cells(props: { row: Row; isCurrent?: boolean; children: ReactNode }) {
  const { counters, stale } = props.row;
  return (
    <tr aria-current={props.isCurrent}>
      <th scope="row">
        {props.children}{" "}
        {stale > 0 && (
          <span
            className="tag stale"
            title="Classes in no counter: their data is for another build"
          >
            {figure(stale)} stale
          </span>
        )}
      </th>
      {COUNTERS.map(([key]) => (
        <td key={key}>
          {total(counters[key]) === 0 ? (
            <span className="muted">n/a</span>
          ) : (
            <>
              <b>{percent(counters[key])}</b> <small>{fraction(counters[key], "/")}</small>
              <Meter counter={counters[key]} />
            </>
          )}
        </td>
      ))}
    </tr>
  );
}
