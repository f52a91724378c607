import { simpleName } from "../api/names";
import type { Gap } from "../api/types";
import { Icon } from "../parts/Icon";
import { Mark } from "../parts/Mark";
import { Name } from "../parts/Name";
import { blockedBy, count, figure, moment, packageOf } from "../parts/words";
import { keepInSight } from "../state/keys";
import { go, link } from "../state/place";

/** The usual alarm. */
const HIGH_CRAP = 30;

const FACTORS = [
  ["Unlocks", "Its missed complexity, and that of the unrun methods which only it leads to"],
  ["Entries", "The entry points that reach it"],
  ["Mutants", "The mutants in it that the suite does not kill"],
  ["CRAP", `Complexity² × (1 − covered instructions)³ + complexity. Over ${HIGH_CRAP} is high`],
  ["Commits", "Commits to its file in the last 90 days"],
];

const NONE = <span className="faint">–</span>;

export function GapTable({ gaps, selected }: { gaps: Gap[]; selected: Gap }) {
  const most = Math.max(1, ...gaps.map((it) => it.unlocks));
  return (
    <div className="scrolls">
      <table className="rows selectable gap-table">
        <thead>
          <tr>
            <th className="figure" aria-label="Rank">
              #
            </th>
            <th>Method</th>
            {FACTORS.map(([name, meaning]) => (
              <th key={name} className="figure">
                <abbr title={meaning}>{name}</abbr>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {gaps.map((gap) => {
            const { node, crap, change } = gap;
            return (
              <tr
                key={node.id}
                aria-current={gap === selected}
                ref={gap === selected ? keepInSight : null}
                onClick={() => go({ gap: node.id })}
              >
                <td className="figure muted">{gap.rank}</td>
                <td className="wide">
                  <a className="named" href={link({ gap: node.id })}>
                    <Mark state={node.coverage.state} />
                    <span className="stacked">
                      <Name label={node.label} />
                      <small>
                        {gap.critical && <span className="tag bad">Critical</span>}
                        {gap.blocked && (
                          <span className="tag blocked" title={blockedBy(gap.blocked)}>
                            <Icon name="lock" /> Blocked: {gap.blocked.kind}
                          </span>
                        )}
                        <span className="if-wide">
                          {gap.methods_behind > 0 &&
                            `Leads to ${count(gap.methods_behind, "method")} · `}
                          {packageOf(node.class)}
                        </span>
                        <span className="if-narrow">{simpleName(node.class)}</span>
                      </small>
                    </span>
                  </a>
                </td>
                <td className="figure">
                  <span className="metered">
                    <b>{figure(gap.unlocks)}</b>
                    <span className="meter weight" aria-hidden>
                      <span style={{ width: `${(100 * gap.unlocks) / most}%` }} />
                    </span>
                  </span>
                </td>
                <td className="figure">
                  {gap.entry_points.count ? figure(gap.entry_points.count) : NONE}
                </td>
                <td className="figure">{node.survivors || NONE}</td>
                <td className={`figure ${(crap ?? 0) > HIGH_CRAP ? "high" : ""}`}>
                  {crap === null ? NONE : figure(Math.round(crap))}
                </td>
                <td
                  className="figure"
                  title={change?.commits ? `Last on ${moment(change.last)}` : undefined}
                >
                  {change?.commits || NONE}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
