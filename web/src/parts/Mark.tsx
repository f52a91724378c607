import type { CoverageState, GraphNode } from "../api/types";
import { DASHES, SHAPES, TINT, lookOf } from "./marks";
import { STATES } from "./words";

interface Props {
  state: CoverageState;
  kind?: GraphNode["kind"];
  /** Set where the words beside it say the same. */
  silent?: boolean;
}

export function Mark({ state, kind = "method", silent }: Props) {
  const { fill, colour, dashed, sign } = lookOf(kind, state);
  const shape = SHAPES[kind];
  return (
    <svg
      className="mark"
      viewBox="-11 -11 22 22"
      style={{ color: `var(${colour})` }}
      role="img"
      aria-hidden={silent}
      aria-label={kind === "bundle" ? "Bundle" : STATES[state].name}
    >
      <path
        d={shape.whole}
        fill={fill === "none" ? "none" : "currentColor"}
        fillOpacity={fill === "whole" ? 1 : TINT}
        stroke="currentColor"
        strokeDasharray={dashed ? DASHES.join(" ") : undefined}
      />
      {fill === "half" && <path d={shape.half} fill="currentColor" />}
      {sign && (
        <path
          d={sign}
          fill="none"
          strokeLinecap="round"
          stroke={fill === "whole" ? "var(--surface)" : "currentColor"}
        />
      )}
    </svg>
  );
}
