import type { FormEvent } from "react";
import type { Run, RunRequest } from "../api/types";
import { Icon, IconButton } from "../parts/Icon";
import { Empty, Refused } from "../parts/Notices";
import { Search } from "../parts/Search";
import { go, usePlace } from "../state/place";
import { useAction } from "../state/requests";
import { Progress } from "./Progress";

const COMMANDS: Record<RunRequest["command"], [name: string, meaning: string]> = {
  improve: ["Find tests", "Proposes tests for the faults that the suite misses."],
  mutate: ["Score the suite", "Makes small faults, and lists those that no test catches."],
  coverage: ["Measure coverage", "Runs the whole suite under JaCoCo, as the origin manual."],
};

export function RunPage({ run }: { run: Run["run"] }) {
  const { command, target } = usePlace();
  const { act, busy, failure } = useAction();
  const takesClass = command !== "coverage";
  function start(event: FormEvent) {
    event.preventDefault();
    void act((it) => it.start({ command, class: (takesClass && target) || null }));
  }
  return (
    <div className="split sidebar">
      <form className="card" aria-label="Start a run" onSubmit={start}>
        <header>
          <h2>Start a run</h2>
        </header>
        <div className="fields">
          <div role="radiogroup" aria-label="What to do" className="options">
            {(Object.keys(COMMANDS) as RunRequest["command"][]).map((it) => (
              <label key={it}>
                <input
                  type="radio"
                  name="command"
                  checked={it === command}
                  onChange={() => go({ command: it }, "replace")}
                />
                <span>
                  <b>{COMMANDS[it][0]}</b>
                  <small>{COMMANDS[it][1]}</small>
                </span>
              </label>
            ))}
          </div>
          {takesClass && (
            <>
              <h3>On</h3>
              {target ? (
                <span className="chip">
                  <span title={target}>{target}</span>
                  <IconButton
                    icon="close"
                    label="Run on the whole project"
                    onClick={() => go({ target: "" })}
                  />
                </span>
              ) : (
                <p>The whole project</p>
              )}
              <Search label="Choose a class" level="class" onPick={(id) => go({ target: id })} />
            </>
          )}
          <button className="button primary" disabled={busy || run?.state === "running"}>
            <Icon name="play" /> Start
          </button>
          <small>A run changes nothing in your sources. It goes on if you leave this view.</small>
          <Refused failure={failure} />
        </div>
      </form>
      <section className="card" aria-label="Latest run">
        {run ? (
          <Progress
            run={run}
            name={COMMANDS[run.command][0]}
            onStop={() => act((it) => it.stop())}
          />
        ) : (
          <Empty icon="play" title="No run yet">
            <p>A run that you start here shows its progress and its findings as they come.</p>
          </Empty>
        )}
      </section>
    </div>
  );
}
