import { useState } from "react";
import type { Origin } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Refused } from "../parts/Notices";
import { count, figure, moment } from "../parts/words";
import { useConnection } from "../state/project";
import { useAction } from "../state/requests";

export function Origins({ origins }: { origins: Origin[] }) {
  const canWrite = useConnection().backend.actions !== null;
  const { act, busy, failure } = useAction();
  const [doomed, setDoomed] = useState<Origin | null>(null);
  return (
    <section className="card" aria-label="Uploads">
      <header>
        <h2>Uploads</h2>
      </header>
      <Refused failure={failure} />
      {origins.length === 0 && <p className="fields muted">None yet.</p>}
      {origins.map((origin) => (
        <div key={origin.name} className="origin">
          <header>
            <h3>{origin.name}</h3>
            {canWrite && (
              <button
                className="plain link"
                aria-label={`Remove ${origin.name}`}
                disabled={busy}
                onClick={() => setDoomed(origin)}
              >
                Remove
              </button>
            )}
          </header>
          <ul>
            {origin.uploads.map((it) => (
              <li key={it.id}>
                <span className="stacked">
                  <span title={it.label}>{it.label}</span>
                  <small>
                    {count(it.classes, "class", "classes")} · {moment(it.added_at)}
                  </small>
                </span>
                {it.stale > 0 && <span className="tag stale">{figure(it.stale)} stale</span>}
                <span className="tag">{it.kind === "xml" ? "XML" : "exec"}</span>
              </li>
            ))}
          </ul>
        </div>
      ))}
      {doomed && (
        <Dialog
          title={`Remove the origin ${doomed.name}?`}
          confirm={{ name: "Remove", action: () => act((it) => it.removeOrigin(doomed.name)) }}
          onClose={() => setDoomed(null)}
        >
          <p>
            This drops the data of {count(doomed.uploads.length, "upload")} from the store. Your own
            files stay as they are.
          </p>
        </Dialog>
      )}
    </section>
  );
}
