import { useLayoutEffect, useEffectEvent, useRef, useState } from "react";
import { Failure } from "../api/backend";
import { Icon } from "../parts/Icon";
import { Refused } from "../parts/Notices";
import { count } from "../parts/words";
import { useOverview } from "../state/project";
import { useAction } from "../state/requests";

const USUAL: Record<string, string> = {
  manual: "manual: hand-written tests",
  unit: "unit: generated unit tests",
  system: "system: end-to-end tests",
};

const megabytes = (bytes: number) => `${Number((bytes / 2 ** 20).toFixed(1))} MB`;

export function Upload() {
  const { origins, max_upload_bytes } = useOverview();
  const { act, busy, failure } = useAction();
  const [chosen, setChosen] = useState("manual");
  const [newName, setNewName] = useState("");
  const [isOver, setIsOver] = useState(false);
  const [added, setAdded] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const names = new Set([...Object.keys(USUAL), ...origins, ...(chosen ? [chosen] : [])]);

  async function upload(files: File[]) {
    if (files.length === 0) return;
    const origin = chosen || newName.trim();
    setAdded("");
    await act(async (actions) => {
      if (!origin) throw new Failure("The new origin has no name", "Name it, then add the file.");
      const large = files.find((it) => it.size > max_upload_bytes);
      if (large) {
        throw new Failure(
          `The file ${large.name} is over the limit of ${megabytes(max_upload_bytes)}`,
          "Add it with `caseharden coverage add`.",
        );
      }
      for (const [at, file] of files.entries()) {
        await actions.upload(origin, file);
        setAdded(`Added ${at === 0 ? file.name : count(at + 1, "file")} to ${origin}.`);
      }
    });
  }

  // The whole window takes a drop. A near miss would otherwise leave the page for the file.
  const dragged = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setIsOver(event.type === "dragover");
    if (event.type === "drop") void upload([...event.dataTransfer.files]);
  });
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => dragged(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return (
    <section className="card" aria-label="Add coverage">
      <header>
        <h2>Add coverage</h2>
      </header>
      <div className="fields">
        <label className="field">
          Its origin
          <select value={chosen} onChange={(it) => setChosen(it.target.value)}>
            {[...names].map((name) => (
              <option key={name} value={name}>
                {Object.hasOwn(USUAL, name) ? USUAL[name] : name}
              </option>
            ))}
            <option value="">A new origin…</option>
          </select>
        </label>
        {!chosen && (
          <label className="field">
            Name of the new origin
            <input value={newName} onChange={(it) => setNewName(it.target.value)} />
          </label>
        )}
        <div className={`drop ${isOver ? "over" : ""}`}>
          <button className="button" disabled={busy} onClick={() => picker.current?.click()}>
            {busy ? <span className="spinner" /> : <Icon name="upload" />} Choose files
          </button>
          <small>or drop JaCoCo exec files or XML reports here</small>
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              void upload([...(target.files ?? [])]);
              target.value = "";
            }}
          />
        </div>
        <p className="gain" role="status">
          {added}
        </p>
        <Refused failure={failure} />
      </div>
    </section>
  );
}
