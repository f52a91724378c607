import { Choice } from "../parts/Choice";
import { isOnly, originOf } from "../parts/words";
import { go, usePlace } from "../state/place";
import { useOverview } from "../state/project";

/** Names that take more letters than this go into a menu. */
const ROOM = 22;

/** Chooses whose coverage every view shows. */
export function OriginSwitch() {
  const { origins } = useOverview();
  const { view } = usePlace();
  if (origins.length === 0) return null;
  const origin = originOf(view) ?? "";
  const show = (name: string, only = isOnly(view)) =>
    go({ view: name ? `${only ? "only" : "origin"}:${name}` : "combined", offset: 0 });
  const options = [["", "Combined"] as const, ...origins.map((it) => [it, it] as const)];
  return (
    <div className="origin-switch">
      {origins.join(" ").length <= ROOM ? (
        <Choice label="Origin" value={origin} options={options} onChange={show} />
      ) : (
        <select aria-label="Origin" value={origin} onChange={(it) => show(it.target.value)}>
          {options.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
      <label className="check" title="Count only what this origin covers and no other does">
        <input
          type="checkbox"
          disabled={!origin}
          checked={isOnly(view)}
          onChange={(it) => show(origin, it.target.checked)}
        />
        Only this origin
      </label>
    </div>
  );
}
