import type { Proposal } from "../api/types";
import { Warning } from "../parts/Notices";
import { count, fileName } from "../parts/words";
import { Code, Diff } from "../source/Code";
import { inGraph, link } from "../state/place";

function unindented(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split(/\r?\n/);
  const indents = lines.filter((it) => it.trim()).map((it) => it.search(/\S/));
  return lines.map((it) => it.slice(Math.min(...indents))).join("\n");
}

function Site({ site }: { site: { class: string; file: string; line: number } }) {
  return (
    <a href={link({ ...inGraph(site.class, site.class, site.line), depth: 1, node: "" })}>
      {fileName(site.file)}:{site.line}
    </a>
  );
}

/** A proposal's test, and what shows that it is worth having. */
export function Proof({ proposal }: { proposal: Proposal }) {
  const { kills, covers, difference, crash, state, reason } = proposal;
  return (
    <div className="scrolls proof">
      {state === "rejected" && <Warning>Rejected{reason ? `: ${reason}` : "."}</Warning>}
      {proposal.kind === "suspect" && (
        <Warning>This test shows a crash, so it fails until the code is mended.</Warning>
      )}
      <h3>The test</h3>
      <div className="exhibit">
        <header>
          <span>
            {state === "applied" ? "Applied to" : "Goes into"} {proposal.file}
          </span>
          {proposal.passed_project_build && <span className="tag good">Passed in your build</span>}
        </header>
        <Code text={unindented(proposal.text)} />
      </div>
      <small>
        Made by {proposal.generator}
        {proposal.from && ` from ${proposal.from}`}.
        {!crash && " It records what the code does today, so check its expected values."}
      </small>

      {kills.length > 0 && <h3>It catches {count(kills.length, "fault")} that the suite misses</h3>}
      {kills.map((mutant) => (
        <div key={mutant.id} className="exhibit">
          <header>
            <Site site={mutant} />
            <span>{mutant.description}</span>
          </header>
          {mutant.diff && <Diff {...mutant.diff} />}
        </div>
      ))}

      {covers.length > 0 && (
        <>
          <h3>It covers {count(covers.length, "more line")}</h3>
          <dl className="exhibit facts">
            {covers.map((it) => (
              <div key={`${it.file}:${it.line}`}>
                <dt>
                  <Site site={it} />
                </dt>
                <dd>{it.code?.trim()}</dd>
              </div>
            ))}
          </dl>
        </>
      )}
      {difference && (
        <Facts
          title="It tells the two versions apart"
          facts={{ Observed: difference.observed, Here: difference.here, There: difference.there }}
        />
      )}
      {crash && (
        <Facts title="The crash" facts={{ Exception: crash.exception, "Thrown at": crash.site }} />
      )}
    </div>
  );
}

function Facts({ title, facts }: { title: string; facts: Record<string, string> }) {
  return (
    <>
      <h3>{title}</h3>
      <dl className="exhibit facts">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
