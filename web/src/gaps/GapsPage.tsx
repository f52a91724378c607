import type { Gaps } from "../api/types";
import { Icon, IconButton } from "../parts/Icon";
import { Awaited, Empty, Warning } from "../parts/Notices";
import { figure, isOnly, originOf } from "../parts/words";
import { useKeys } from "../state/keys";
import { go, link, usePlace } from "../state/place";
import { useCanRun, useConnection } from "../state/project";
import { useLoad, useSettled } from "../state/requests";
import { Figures } from "./Figures";
import { GapDetail } from "./GapDetail";
import { GapTable } from "./GapTable";

const PAGE = 50;

export function GapsPage() {
  const place = usePlace();
  const { view, offset } = place;
  const q = useSettled(place.q);
  const loaded = useLoad({ view, q, offset, limit: PAGE }, (backend, query) => backend.gaps(query));
  const { gaps = [], total = 0, basis } = loaded.data ?? {};
  const selected = gaps.find((it) => it.node.id === place.gap) ?? gaps[0];
  const move = (step: number) => {
    const next = selected && gaps[gaps.indexOf(selected) + step];
    if (next) go({ gap: next.node.id }, "replace");
  };
  useKeys({ j: () => move(1), k: () => move(-1) });

  return (
    <div className="gaps-page">
      <Figures />
      {basis && <Basis basis={basis} />}
      <div className="split">
        <section className="card" aria-label="Ranked gaps" aria-busy={loaded.loading}>
          <header>
            <h2>Ranked gaps</h2>
            <div className="search">
              <Icon name="search" />
              <input
                aria-label="Filter by name"
                placeholder="Filter by name"
                spellCheck={false}
                value={place.q}
                onChange={(it) => go({ q: it.target.value, offset: 0 }, "replace")}
              />
            </div>
            {gaps.length > 0 && (
              <span className="muted">
                {figure(offset + 1)}–{figure(offset + gaps.length)} of {figure(total)}
              </span>
            )}
            <div className="tools">
              <IconButton
                icon="previous"
                label="Previous gaps"
                disabled={offset === 0}
                onClick={() => go({ offset: Math.max(0, offset - PAGE) })}
              />
              <IconButton
                icon="next"
                label="Next gaps"
                disabled={offset + PAGE >= total}
                onClick={() => go({ offset: offset + PAGE })}
              />
            </div>
          </header>
          {selected ? (
            <GapTable gaps={gaps} selected={selected} />
          ) : !loaded.data ? (
            <Awaited loaded={loaded} />
          ) : q || offset ? (
            <Empty icon="search" title="No gap matches">
              <a href={link({ q: "", offset: 0 })}>Show all gaps</a>
            </Empty>
          ) : (
            <Empty icon="tick" title="No gaps">
              <p>Nothing is missed in this view.</p>
            </Empty>
          )}
        </section>
        {selected && <GapDetail key={selected.node.id} gap={selected} />}
      </div>
    </div>
  );
}

/** Says what counts as missed, where that is not simply what no test runs. */
function Basis({ basis }: { basis: Gaps["basis"] }) {
  const { view } = usePlace();
  const canUpload = useConnection().backend.actions !== null;
  const canRun = useCanRun();
  if (isOnly(view)) {
    return (
      <Warning>
        Only what {originOf(view)} covers and no other origin does counts as covered here.
      </Warning>
    );
  }
  if (basis === "coverage") return null;
  return (
    <Warning>
      <span>
        <strong>There is no coverage yet.</strong>{" "}
        {basis === "mutants"
          ? "The ranking goes by the mutants that the suite misses."
          : "Until there is, all code counts as missed."}
      </span>
      {canRun && (
        <a className="button primary" href={link({ page: "run", command: "coverage", target: "" })}>
          Measure the suite
        </a>
      )}
      {canUpload && (
        <a className="button" href={link({ page: "coverage" })}>
          Upload coverage
        </a>
      )}
    </Warning>
  );
}
