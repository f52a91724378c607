import { useLayoutEffect, useRef } from "react";
import type { Run } from "../api/types";
import { Icon } from "../parts/Icon";
import { count, duration, figure } from "../parts/words";
import { link } from "../state/place";
import { useOverview } from "../state/project";

const STATES = {
  running: ["Running", "accent"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped", ""],
};

const SIGNS = { phase: "▸", warning: "!", found: "✓", output: "" };

interface Props {
  run: NonNullable<Run["run"]>;
  name: string;
  onStop(): void;
}

export function Progress({ run, name, onStop }: Props) {
  const { open_proposals } = useOverview();
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [run]);
  const { progress } = run;
  const [state, tone] = STATES[run.state];
  return (
    <>
      <header>
        <span className={`tag ${tone}`} role="status">
          {state}
        </span>
        <h2>
          {name} <span className="muted">· {run.class ?? "the whole project"}</span>
        </h2>
        <span className="muted">{duration(run.seconds)}</span>
        {run.state === "running" ? (
          <button className="button" onClick={onStop}>
            <Icon name="stop" /> Stop
          </button>
        ) : run.command === "improve" && open_proposals > 0 ? (
          <a className="button primary" href={link({ page: "review", proposal: "" })}>
            Review {count(open_proposals, "proposal")}
          </a>
        ) : (
          run.state === "done" && (
            <a className="button" href={link({ page: "gaps" })}>
              See the gaps
            </a>
          )
        )}
      </header>
      {run.state === "running" && (
        <div className="phase">
          <span className="spinner" />
          <b className="sentence">{run.phase || "Starting"}</b>
          {progress && (
            <>
              <progress aria-label={run.phase} value={progress.done} max={progress.total || 1} />
              <span className="muted">
                {figure(progress.done)} of {figure(progress.total)}
              </span>
            </>
          )}
        </div>
      )}
      <div
        className="log"
        role="log"
        aria-label="Log"
        tabIndex={0}
        ref={log}
        onScroll={({ currentTarget: it }) => {
          follows.current = it.scrollHeight - it.scrollTop - it.clientHeight < 24;
        }}
      >
        {run.log.map(({ kind, text }, at) => (
          <p key={at} className={`log-${kind}`}>
            <span aria-hidden>{SIGNS[kind]}</span>
            {text}
          </p>
        ))}
      </div>
    </>
  );
}
