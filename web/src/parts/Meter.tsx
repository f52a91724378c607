import type { Counter } from "../api/types";
import { total } from "./words";

/** The covered share as a bar. The figure must stand beside it. */
export function Meter({ counter }: { counter: Counter }) {
  const width = (part: number) => ({ width: `${(100 * part) / (total(counter) || 1)}%` });
  const unsure = (counter.covered_at_most ?? counter.covered) - counter.covered;
  return (
    <span className="meter" aria-hidden>
      <span style={width(counter.covered)} />
      <span className="unsure" style={width(unsure)} />
    </span>
  );
}
