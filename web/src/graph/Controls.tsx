import { simpleName } from "../api/names";
import type { Graph } from "../api/types";
import { Choice } from "../parts/Choice";
import { IconButton } from "../parts/Icon";
import { Search } from "../parts/Search";
import { figure } from "../parts/words";
import { MOST_DEPTH, go, usePlace } from "../state/place";
import { startFrom } from "./moves";

const LIMITS = [40, 75, 150, 300, 500, 1000];

function rootName(root: string, graph: Graph | null): string {
  const known = graph?.nodes.find((it) => it.id === root);
  const [owner = "", method] = root.split(/[#(]/);
  if (known || /[*?]/.test(root)) return known?.label ?? root;
  return method && graph?.level !== "class" ? `${simpleName(owner)}.${method}` : simpleName(owner);
}

export function Controls({ graph }: { graph: Graph | null }) {
  const { root, depth, direction, level, limit, generated, shape } = usePlace();
  return (
    <div className="controls" role="group" aria-label="Graph query">
      <Search label={`Start from a ${level}`} level={level} onPick={startFrom} />
      {root.length === 0 && <span className="chip fixed">Entry points</span>}
      {root.map((id) => (
        <span key={id} className="chip">
          <span title={id}>{rootName(id, graph)}</span>
          <IconButton
            icon="close"
            label={`Remove the root ${rootName(id, graph)}`}
            onClick={() => go({ root: root.filter((it) => it !== id), open: [] })}
          />
        </span>
      ))}
      <Choice
        label="Direction"
        value={direction}
        options={[
          ["callees", "Callees"],
          ["callers", "Callers"],
        ]}
        onChange={(it) => go({ direction: it, open: [] })}
      />
      <Choice
        label="Level"
        value={level}
        options={[
          ["method", "Methods"],
          ["class", "Classes"],
        ]}
        onChange={(it) => go({ level: it, open: [] })}
      />
      <div className="stepper" role="group" aria-label="Depth">
        <IconButton
          icon="minus"
          label="Less depth"
          disabled={depth <= 1}
          onClick={() => go({ depth: depth - 1 })}
        />
        <span aria-live="polite">Depth {depth}</span>
        <IconButton
          icon="plus"
          label="More depth"
          disabled={depth >= MOST_DEPTH}
          onClick={() => go({ depth: depth + 1 })}
        />
      </div>
      <select
        aria-label="Most nodes"
        value={limit}
        onChange={(it) => go({ limit: Number(it.target.value) })}
      >
        {[...new Set([...LIMITS, limit])].map((it) => (
          <option key={it} value={it}>
            ≤ {figure(it)} nodes
          </option>
        ))}
      </select>
      <label className="check" title="Code that the compiler, Lombok or MapStruct wrote">
        <input
          type="checkbox"
          checked={!generated}
          onChange={(it) => go({ generated: !it.target.checked })}
        />
        Hide generated
      </label>
      <Choice
        label="Show as"
        value={shape}
        options={[
          ["layers", "Layers"],
          ["forces", "Forces"],
          ["table", "Table"],
        ]}
        onChange={(it) => go({ shape: it })}
      />
    </div>
  );
}
