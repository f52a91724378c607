import { useState } from "react";
import type { Actions } from "../api/backend";
import type { Proposal, Proposals } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Icon } from "../parts/Icon";
import { Name } from "../parts/Name";
import { Awaited, Empty, Refused } from "../parts/Notices";
import { useKeys } from "../state/keys";
import { go, link, usePlace } from "../state/place";
import { useCanRun } from "../state/project";
import { useAction, useLoad } from "../state/requests";
import { Proof } from "./Proof";
import { ProposalList } from "./ProposalList";

export function ReviewPage() {
  const loaded = useLoad(null, (backend) => backend.proposals());
  const canRun = useCanRun();
  if (!loaded.data) return <Awaited loaded={loaded} />;
  const { proposals, run } = loaded.data;
  const first = proposals.find((it) => it.state === "open") ?? proposals[0];
  if (first) return <Review all={loaded.data} first={first} isCurrent={!loaded.loading} />;
  return (
    <Empty icon="shield" title="No proposals">
      <p>
        {run ? "The latest run found no test to add." : "No run has looked for tests yet."} A
        proposal is a new test, with the proof of what it catches.
      </p>
      {canRun && (
        <a className="button primary" href={link({ page: "run", command: "improve" })}>
          <Icon name="play" /> Find tests
        </a>
      )}
    </Empty>
  );
}

function Review({
  all,
  first,
  isCurrent,
}: {
  all: Proposals;
  first: Proposal;
  isCurrent: boolean;
}) {
  const { proposals } = all;
  const place = usePlace();
  const selected = proposals.find((it) => it.id === place.proposal) ?? first;
  const at = proposals.indexOf(selected);
  const { act, busy, failure, dismiss } = useAction();
  const [reason, setReason] = useState<string | null>(null);
  const [outcome, setOutcome] = useState("");
  const canWrite = useCanRun();
  const isOpen = canWrite && selected.state === "open";
  const isRejected = canWrite && selected.state === "rejected";
  const isReady = isCurrent && !busy;

  function select(proposal: Proposal | undefined) {
    dismiss();
    if (proposal) go({ proposal: proposal.id }, "replace");
  }
  async function decide(words: string, action: (actions: Actions) => Promise<Proposals>) {
    select(selected);
    setOutcome("");
    if (!(await act(action))) return;
    setOutcome(words);
    const rest = [...proposals.slice(at + 1), ...proposals.slice(0, at)];
    // Pressing on through the proposals must not run into a suspect, which fails.
    if (isOpen) select(rest.find((it) => it.state === "open" && it.kind === selected.kind));
  }
  const { id, test, file } = selected;
  const apply = () =>
    isOpen && isReady && decide(`Added ${test} to ${file}.`, (it) => it.apply(id));
  const askWhy = () => isOpen && setReason("");
  const reject = () => decide(`Rejected ${test}.`, (it) => it.reject(id, reason?.trim() ?? ""));
  const restore = () =>
    isRejected && isReady && decide(`Restored ${test}.`, (it) => it.restore(id));
  useKeys({
    j: () => select(proposals[at + 1]),
    k: () => select(proposals[at - 1]),
    a: apply,
    r: askWhy,
    u: restore,
  });

  return (
    <div className="split sidebar">
      <ProposalList all={all} selected={selected} onSelect={select} />
      <section className="card" aria-label="Selected proposal" aria-busy={!isReady}>
        <header>
          <h2>
            <Name label={test} />
          </h2>
          {isOpen && (
            <>
              <button className="button" disabled={busy} aria-keyshortcuts="r" onClick={askWhy}>
                Reject <kbd aria-hidden>r</kbd>
              </button>
              <button
                className="button primary"
                disabled={busy}
                aria-keyshortcuts="a"
                onClick={apply}
              >
                Apply <kbd aria-hidden>a</kbd>
              </button>
            </>
          )}
          {isRejected && (
            <button className="button" disabled={busy} aria-keyshortcuts="u" onClick={restore}>
              Restore <kbd aria-hidden>u</kbd>
            </button>
          )}
        </header>
        <Refused failure={failure} />
        <Proof key={id} proposal={selected} />
        <p className="outcome" role="status">
          {outcome}
        </p>
      </section>
      {reason !== null && (
        <Dialog
          title="Reject this proposal"
          confirm={{ name: "Reject", action: reject }}
          onClose={() => setReason(null)}
        >
          <p>
            <Name label={test} /> will not be offered again, unless you restore it.
          </p>
          <label className="field">
            Reason (optional)
            <input value={reason} onChange={(it) => setReason(it.target.value)} />
          </label>
        </Dialog>
      )}
    </div>
  );
}
