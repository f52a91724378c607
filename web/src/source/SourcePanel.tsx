import { useState } from "react";
import type { Source } from "../api/types";
import { Mark } from "../parts/Mark";
import { Meter } from "../parts/Meter";
import { Name } from "../parts/Name";
import { Awaited, Warning } from "../parts/Notices";
import { STATES, count, fileName, percent } from "../parts/words";
import { keepInSight } from "../state/keys";
import { inGraph, link, usePlace } from "../state/place";
import { useLoad } from "../state/requests";
import { Listing } from "./Listing";

interface Props {
  className: string;
  /** The id of the method to scroll to, if `line` is 0. */
  method: string;
  line: number;
}

export function SourcePanel({ className, method, line }: Props) {
  const { view } = usePlace();
  const [showsMutants, setShowsMutants] = useState(true);
  const loaded = useLoad({ className, view }, async (backend) => ({
    className,
    source: await backend.source(className, view),
  }));
  if (loaded.data?.className !== className) return <Awaited loaded={loaded} />;
  const { source } = loaded.data;
  const { file, text, mutants, methods } = source;
  const own = methods.filter((it) => it.class === className && it.line > 0).map((it) => it.line);
  const start = methods.find((it) => it.id === method)?.line || (own.length && Math.min(...own));
  return (
    <section className="source" aria-label="Source">
      <header>
        <span className="path" title={file}>
          <b>{fileName(file)}</b> {file.slice(0, -fileName(file).length)}
        </span>
        {source.state === "no_data" && <span className="tag">No coverage</span>}
        {mutants.length > 0 && text !== null && (
          <label className="check">
            <input
              type="checkbox"
              checked={showsMutants}
              onChange={(it) => setShowsMutants(it.target.checked)}
            />
            {count(mutants.length, "surviving mutant")}
          </label>
        )}
      </header>
      {source.state === "stale" && (
        <Warning>The coverage is for another version of this file. Measure it again.</Warning>
      )}
      {text === null ? (
        <Methods methods={methods} selected={method} />
      ) : (
        <Listing key={file} {...{ source, text, showsMutants }} line={line || start} />
      )}
    </section>
  );
}

function Methods({ methods, selected }: { methods: Source["methods"]; selected: string }) {
  return (
    <div className="scrolls">
      <table className="rows" aria-label="Methods">
        <caption>There is no source for this class. These are its methods.</caption>
        <thead>
          <tr>
            <th>Method</th>
            <th className="figure">Line</th>
            <th className="figure">Complexity</th>
            <th className="figure">Instructions</th>
          </tr>
        </thead>
        <tbody>
          {methods.map(({ id, label, line, complexity, coverage, class: owner }) => (
            <tr key={id} aria-current={id === selected} ref={id === selected ? keepInSight : null}>
              <td className="wide">
                <a className="named" href={link(inGraph(id, owner))}>
                  <Mark state={coverage.state} />
                  <Name label={label} />
                </a>
              </td>
              <td className="figure">{line || "–"}</td>
              <td className="figure">{complexity}</td>
              <td className="figure">
                {coverage.counters ? (
                  <span className="metered">
                    {percent(coverage.counters.instruction)}
                    <Meter counter={coverage.counters.instruction} />
                  </span>
                ) : (
                  STATES[coverage.state].name
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
