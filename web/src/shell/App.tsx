import { useCallback, useEffect, useMemo, useState } from "react";
import type { Backend, Failure } from "../api/backend";
import { CoveragePage } from "../coverage/CoveragePage";
import { GapsPage } from "../gaps/GapsPage";
import { GraphPage } from "../graph/GraphPage";
import { Awaited, Empty, Prose } from "../parts/Notices";
import { originOf } from "../parts/words";
import { ReviewPage } from "../review/ReviewPage";
import { RunPage } from "../run/RunPage";
import { useRun } from "../run/watch";
import { go, usePlace } from "../state/place";
import { ConnectionContext, OverviewContext, useCanRun, useOverview } from "../state/project";
import { useLoad } from "../state/requests";
import { PAGES, TopBar } from "./TopBar";

export function App({ backend }: { backend: Backend }) {
  const [revision, setRevision] = useState(0);
  const [lost, lose] = useState<Failure | null>(null);
  const refresh = useCallback(() => setRevision((it) => it + 1), []);
  const connection = useMemo(
    () => ({ backend, revision, refresh, lose }),
    [backend, revision, refresh],
  );
  if (lost) {
    return (
      <main role="alert">
        <Empty icon="warning" title={lost.message}>
          <p>
            <Prose text={lost.nextStep} />
          </p>
          <button className="button" onClick={() => lose(null)}>
            Try again
          </button>
        </Empty>
      </main>
    );
  }
  return (
    <ConnectionContext value={connection}>
      <Project />
    </ConnectionContext>
  );
}

function Project() {
  const overview = useLoad(null, (backend) => backend.overview());
  if (!overview.data) return <Awaited loaded={overview} />;
  return (
    <OverviewContext value={overview.data}>
      <Pages />
    </OverviewContext>
  );
}

function Pages() {
  const { name, origins, is_project } = useOverview();
  const place = usePlace();
  const run = useRun();
  const offered = { gaps: true, graph: true, coverage: true, review: is_project, run: useCanRun() };
  const page = offered[place.page] ? place.page : "gaps";
  const origin = originOf(place.view);
  const isGone = origin !== null && !origins.includes(origin);
  useEffect(() => {
    if (isGone) go({ view: "combined" }, "replace");
  }, [isGone]);
  useEffect(() => {
    document.title = `${PAGES[page]} · ${name} · caseharden`;
  }, [page, name]);
  return (
    <>
      <TopBar page={page} offered={offered} isRunning={run?.state === "running"} />
      <main aria-label={PAGES[page]}>
        {page === "gaps" && <GapsPage />}
        {page === "graph" && <GraphPage />}
        {page === "coverage" && <CoveragePage />}
        {page === "review" && <ReviewPage />}
        {page === "run" && <RunPage run={run} />}
      </main>
    </>
  );
}
