import { useEffect, useRef, useState } from "react";
import { Failure } from "../api/backend";
import type { Run } from "../api/types";
import { useCanRun, useConnection } from "../state/project";

const POLL_MILLISECONDS = 400;

/** The latest run, kept current while it lasts. Its end has everything loaded again. */
export function useRun(): Run["run"] {
  const { backend, revision, refresh, lose } = useConnection();
  const actions = useCanRun() ? backend.actions : null;
  const [run, setRun] = useState<Run["run"]>(null);
  const wasRunning = useRef(false);
  useEffect(() => {
    let isWanted = true;
    let timer = 0;
    async function poll() {
      try {
        const latest = (await actions?.run())?.run ?? null;
        if (!isWanted) return;
        setRun(latest);
        const isRunning = latest?.state === "running";
        if (isRunning) timer = setTimeout(poll, POLL_MILLISECONDS);
        else if (wasRunning.current) refresh();
        wasRunning.current = isRunning;
      } catch (thrown) {
        if (isWanted) lose(Failure.from(thrown));
      }
    }
    void poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [actions, revision, refresh, lose]);
  return run;
}
