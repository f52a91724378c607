import type { Proposal, Proposals } from "../api/types";
import { count, labelParts, moment } from "../parts/words";
import { keepInSight } from "../state/keys";

interface Props {
  all: Proposals;
  selected: Proposal;
  onSelect(proposal: Proposal): void;
}

/** Rounded down, as on the command line. */
const scored = (share: number) => `${(Math.floor(share * 10 + 1e-9) / 10).toFixed(1)}%`;

function claim({ kills, covers, difference, crash }: Proposal): string {
  if (crash) return "shows a crash";
  if (difference) return "tells two versions apart";
  if (kills.length > 0) return `catches ${count(kills.length, "fault")}`;
  return `covers ${count(covers.length, "line")}`;
}

export function ProposalList({ all, selected, onSelect }: Props) {
  const { proposals, score, run } = all;
  const open = proposals.filter((it) => it.state === "open");
  const suspects = open.filter((it) => it.kind === "suspect").length;
  return (
    <section className="card" aria-label="Proposals">
      <header>
        <h2>Proposals</h2>
        <span className="muted">
          {open.length - suspects} open{suspects > 0 && `, ${count(suspects, "suspect")}`}
        </span>
      </header>
      {score.before !== null && score.after !== null && (
        <p className="score">
          <span className="muted">Mutation score, with all of them</span>
          <b>
            {scored(score.before)} → <span className="gain">{scored(score.after)}</span>
          </b>
        </p>
      )}
      <ul className="scrolls proposals">
        {proposals.map((it) => {
          const [owner, name] = labelParts(it.test);
          return (
            <li key={it.id} ref={it === selected ? keepInSight : null}>
              <button
                className={`plain ${it.state}`}
                aria-current={it === selected}
                onClick={() => onSelect(it)}
              >
                <span className="stacked">
                  <b title={name}>{name}</b>
                  <small>
                    {owner.slice(0, -1)} · {claim(it)}
                  </small>
                </span>
                {it.kind === "suspect" && <span className="tag bad">Suspect</span>}
                {it.state === "applied" && <span className="tag good">Applied</span>}
                {it.state === "rejected" && <span className="tag">Rejected</span>}
              </button>
            </li>
          );
        })}
      </ul>
      {run && (
        <footer>
          From <code>{run.command}</code> on {moment(run.started_at)}
        </footer>
      )}
    </section>
  );
}
